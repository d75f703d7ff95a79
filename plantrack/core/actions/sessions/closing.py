"""The end of a session: the closing steps of its type, with every figure taken from facts."""

from __future__ import annotations

from ... import runner
from ...base.errors import Refusal
from ...base.files import Json
from ...base.text import one_line, plural
from ...checkout import config
from ...checkout.caller import Caller
from ...checkout.live_sessions import Claim
from ...checkout.repo import Repo
from ...model import events
from ...model.entries import Task
from ...model.state import Event, State
from ...recall import block
from ...topics.checkpoints import checkpoint_event
from ...topics.commands import Reply, Usage, line
from . import history
from .history import Session

_PRODUCED = {"decision": "decision", "bug": "bug", "pitfall": "pitfall"}


def wrap(
    repo: Repo, caller: Caller, claim: Claim, usage: Usage | None, said: dict[str, str]
) -> Reply:
    session = history.load(repo)[claim.session]
    settings = config.load(repo)
    steps = settings["session_types"][block.session_type(settings, claim.data)]["closing"]
    metrics = {**session.summary(), "status": "wrapped"}
    if usage and "metrics" in steps:
        metrics.update(usage(session.id, session.facts["transcript"]))
    why = " ".join(filter(None, [said.get("reason"), said.get("why")]))
    edited = claim.data.get("files", [])

    def decide(state: State, who: Caller) -> Reply:
        worked = bool(edited or metrics["commits"])
        batch = _backlog(state, who, session, why, worked) if "backlog" in steps else []
        report = {
            "produced": _produced(state, session, metrics, edited),
            "pattern": _pattern(session, metrics),
            "keep": one_line(said.get("keep", "")) or _to_keep(state, session),
            "next": one_line(said.get("next", "")) or _next_goal(state, who),
        }
        if "checkpoint" in steps:
            note = f"Last session: {report['produced']}. Next: {report['next']}"
            batch.append(checkpoint_event(state, who, note))
        figures = {key: value for key, value in metrics.items() if key != "transcript"}
        batch.append(events.new("wrap", text=why, metrics=figures, report=report))
        data = {"metrics": metrics, "report": report, "why": why or None, "steps": steps}
        return Reply(_report_text(metrics, report, steps, why, usage is not None), batch, data)

    author = Caller(caller.agent, caller.host, session.id, caller.cli)
    reply = runner.transact(repo, author, decide)
    claim.close("wrapped")
    return reply


def _backlog(state: State, caller: Caller, session: Session, why: str, worked: bool) -> list[Event]:
    """Check that each task touched in the session is closed or has a note, and that one was closed
    if any work was due. If not, refuse, unless `why` gives a reason. Returns the events that add
    `why` as a note to the tasks that lack one."""
    moves = [one for one in session.written("task_status") if not one.get("imported")]
    last = {events.text(event, "ref"): event for event in moves}
    thread = state.active_thread(caller)
    held = [thread.task] if thread and worked else []
    touched = state.tasks.some(list(dict.fromkeys([*last, *held])))
    stale = [one for one in touched if one.is_open and not last.get(one.uid, {}).get("text")]
    none_closed = not any(not task.is_open for task in touched)
    expected = bool(touched) or (worked and bool(state.next_tasks()))
    if not why and (stale or (expected and none_closed)):
        raise _unfinished(state, stale, none_closed)
    return [events.new("task_status", ref=task.uid, text=why) for task in stale]


def _unfinished(state: State, stale: list[Task], none_closed: bool) -> Refusal:
    lines = ["No task was closed in this session."] if none_closed else []
    lines += ["Touched, and not updated since:"] if stale else []
    lines += [f"  {line(state, task, task.status)}" for task in stale]
    remedy = "Close them with `task done`, say where they stand with `task note`, or say why."
    return Refusal("\n".join(lines), remedy if stale else "Say why.", command="wrap -m WHY")


def _produced(state: State, session: Session, metrics: Json, edited: list[str]) -> str:
    counts = [(metrics["commits"], "commit", ""), (metrics["tasks_closed"], "task", " closed")]
    moved = {events.text(one, "ref") for one in session.written("bug_status", status="to_verify")}
    fixed = [bug for bug in state.bugs.some([*moved]) if bug.status in ("to_verify", "validated")]
    counts += [(len(fixed), "bug", " fixed")]
    counts += [(len(session.written(kind)), noun, " noted") for kind, noun in _PRODUCED.items()]
    parts = [plural(count, noun) + verb for count, noun, verb in counts if count]
    if edited:
        names = ", ".join(edited[-3:]) + (", …" if len(edited) > 3 else "")
        parts.append(f"edits to {one_line(names, 120)}")
    return ", ".join(parts) or "nothing that the journal saw"


def _pattern(session: Session, metrics: Json) -> str:
    """Describe the session's most frequent setback, as in "a fix was rejected 2 times"."""
    seen = [
        (metrics["rejected_fixes"], "a fix was rejected"),
        (session.count("attempt_refused"), "a failed attempt was proposed again"),
        (session.count("guard_stop"), "a guard stopped the agent"),
        (session.count("commit_blocked"), "a commit held a parked thread's files"),
        (metrics["compactions"], "the context was compacted"),
        (metrics.get("tool_errors") or 0, "a tool call failed"),
    ]
    count, what = max(seen, key=lambda one: one[0])
    return (
        f"{what} {'once' if count == 1 else f'{count} times'}" if count else "no friction recorded"
    )


def _to_keep(state: State, session: Session) -> str:
    """The session's lesson: its latest pitfall, or else rejected fix, or else decision."""
    rejections = session.written("bug_status", rejected=True)
    for found in (session.written("pitfall"), rejections, session.written("decision")):
        for event in reversed(found):
            entry = state.entry(events.text(event, "ref") or event["uid"])
            if entry and not entry.retracted:
                return one_line(f"{state.label(entry)} {events.text(event)}", 200)
    return "nothing new was noted"


def _next_goal(state: State, caller: Caller) -> str:
    bugs = [bug for bug in state.bugs.live() if bug.status != "to_verify"]
    blockers = [bug for bug in bugs if bug.severity == "blocker"]
    for entry in (*blockers, *state.next_tasks(), state.active_thread(caller), *bugs):
        if entry:
            return one_line(f"{state.label(entry)} {entry.text}", 200)
    return "nothing is waiting"


def _report_text(
    metrics: Json, report: dict[str, str], steps: list[str], why: str, measured: bool
) -> str:
    lines = [one_line(f"Session {metrics['session'][:8]} ({metrics['type']}) is wrapped.")]
    if "metrics" in steps:
        lines.append(
            f"{metrics['minutes']:g} min, {plural(metrics['commits'], 'commit')}, "
            f"{plural(metrics['tasks_closed'], 'task')} closed, "
            f"{plural(metrics['compactions'], 'compaction')}, handoff {metrics['handoff']}, "
            f"health {metrics['health']}/100"
        )
        lines.append(_tokens(metrics, measured))
    lines += [f"Backlog: {one_line(why)}"] if why else []
    if "report" in steps:
        labels = ("Produced", "Pattern seen", "Point to keep", "Next goal")
        lines += [f"{label}: {text}" for label, text in zip(labels, report.values())]
    return "\n".join(lines)


def _tokens(metrics: Json, measured: bool) -> str:
    tokens = metrics.get("tokens")
    if not tokens:
        return "Tokens: " + ("its transcript has none." if measured else "see `plantrack stats`.")
    return (
        f"{sum(tokens.values()):,} tokens ({tokens['output']:,} output), context peak "
        f"{metrics['context_peak']:,}, {plural(metrics['subagents'], 'subagent')}"
    )
