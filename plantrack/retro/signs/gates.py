"""What a gate would have done to a project's past calls, and where a required check was skipped."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import chain

import msgspec

from plantrack.analysis.language import commands
from plantrack.analysis.language.sentences import listed
from plantrack.analysis.records import Call
from plantrack.core.checkout.contents import is_code
from plantrack.core.shell import checks, patterns, writes
from plantrack.core.shell.checks import DONE
from plantrack.core.shell.line import Line
from plantrack.core.shell.places import Places
from plantrack.core.shell.replay import Replay, added_worktrees
from plantrack.instructions.rules import Duty
from plantrack.retro.inbox.records import Backtest
from plantrack.retro.project import Project
from plantrack.retro.signs.habits import runs_elsewhere
from plantrack.retro.signs.returns import checks_in, returns

_NOUNS = {"git push": ("push", "pushes"), "git commit": ("commit", "commits")}
_RECENT_RUNS = 120


class _Occasion(msgspec.Struct, frozen=True, gc=False):
    call: Call  # the one that is gated, or a turn's last edit
    passed: bool
    hidden: bool  # the check had run, in a way that hid its result
    lacks_file: bool = False  # that is why it did not pass


class _Branches:
    """The files that each branch's work changed, as far as calls name them."""

    def __init__(self, gate: checks.Gate, project: Project) -> None:
        self._gate, self._sessions = gate, project.history.sessions
        self._changed: dict[str, set[str]] = defaultdict(set)
        self._started: dict[str, str] = {}  # by session, the branch that it made last

    def of(self, call: Call) -> set[str]:
        session = self._sessions.get(call.session)
        branch = self._started.get(call.session) or (session.branch if session else "")
        return self._changed[call.session if branch in ("", "main", "master") else branch]

    def ran(self, call: Call, line: Line, where: Places) -> None:
        """Record what a shell call did: a new branch, and the files that it wrote or staged by
        name."""
        for run in line.runs:
            starts = run.command.name in ("git checkout", "git switch") and run.words[2:3]
            if starts and run.words[2] in ("-b", "-c") and run.words[3:]:
                earlier = self.of(call) if call.session not in self._started else set()
                self._started[call.session] = run.words[3]
                self.of(call).update(earlier)
            if run.command.name == "git add":
                found = (where.absolute(run.folder, path) for path in run.command.operands)
                places = (where.locate(path) for path in found if path)
                self.of(call).update(place.path for place in places if place)
        self.of(call).update(place.path for _, place in writes.named_places(line, where))

    def judged(self, call: Call, passed: bool, hidden: bool) -> _Occasion:
        gate, changed = self._gate, self.of(call)
        if gate.when and not any(checks.matches(gate.when, path) for path in changed):
            return _Occasion(call, True, False)
        has_file = any(checks.matches(gate.changed, path) for path in changed)
        if gate.changed and changed and not has_file:
            return _Occasion(call, False, False, lacks_file=True)
        return _Occasion(call, passed, hidden)


def _replay(gate: checks.Gate, project: Project) -> Iterator[_Occasion]:
    """Replay the project's calls through the gate, and yield each gated call or turn with whether
    it would have passed."""
    replay, roots = Replay(gate), {call.root for call in project.calls}
    branches, is_about_files = _Branches(gate, project), bool(gate.changed or gate.when)
    turns: dict[tuple[str, int], _Occasion] = {}
    for call in (call for call in project.calls if call.outcome in ("ok", "error")):
        where, is_edit = Places(call.cwd, roots), False
        has_edited = call.kind == "edit" and call.outcome == "ok"
        for path in call.target.splitlines() if has_edited else ():
            if place := where.locate(where.absolute("", path) or call.root):
                branches.of(call).add(place.path)
                if gate.before != DONE or is_code(place.path):
                    replay.edited(place.checkout)
                    is_edit = True
        is_needed = is_about_files or "worktree" in call.command
        if call.command and (is_needed or replay.concerns(call.command)):
            line = commands.read(call.command, call.shell)
            if is_about_files:
                branches.ran(call, line, where)
            if replay.is_gated(line, where):
                unmet = replay.unmet(line, where)
                hidden = all(one.flaw or replay.has_run(one.checkout) for one in unmet)
                yield branches.judged(call, not unmet, hidden)
            replay.ran(line, where, call.outcome == "ok")
            roots.update(added_worktrees(line, where))
        if gate.before != DONE:
            continue
        turn = call.file, project.history.previous_prompt(call.file, call.line)
        if is_edit or turn in turns:
            last = call if is_edit else turns[turn].call
            passed, hidden = replay.has_passed(last.root), replay.has_run(last.root)
            turns[turn] = branches.judged(last, passed, hidden)
    yield from turns.values()


def names_a_file(globs: list[str], project: Project) -> bool:
    """Whether a glob matches a file in the checkout or one that the agent edited. A changeset, for
    example, exists only until a release."""
    edited = (path for call in project.calls for path in call.edited)
    paths = chain(project.tree.files if project.tree else (), edited)
    return any(checks.matches(globs, path) for path in paths)


def was_run(part: checks.Part, project: Project) -> bool:
    """Whether the agent ever ran this part of a check whole."""
    screen = part.screen()
    for call in project.calls:
        if call.command and patterns.may_match(screen, call.command):
            line, where = commands.read(call.command, call.shell), Places(call.cwd, [call.root])
            if any(attempt.is_whole for attempt in checks.attempts([part], line, where)):
                return True
    return False


def backtest(gate: checks.Gate, project: Project) -> Backtest:
    met, before = sorted(_replay(gate, project), key=lambda one: one.call.ts), gate.before
    by_session: dict[str, list[_Occasion]] = defaultdict(list)
    for one in met:
        by_session[one.call.session].append(one)
    # Work that comes back is put down to the last time that it was handed over.
    earlier = (
        [one for one in by_session[moment.session] if one.call.ts < moment.source.ts]
        for moment in (one.moment for one in project.once(returns))
    )
    back = len({found[-1].call.id for found in earlier if found and not found[-1].passed})
    stopped = [one for one in met if not one.passed]
    noun = ("turn that changed code", "turns that changed code") if before == DONE else None
    noun = noun or _NOUNS.get(before, (f"run of `{before}`", f"runs of `{before}`"))
    hidden = sum(one.hidden for one in stopped)
    lacking = sum(one.lacks_file for one in stopped)
    said = (
        [f"{lacking:,} showed no change to {checks.any_of(gate.changed)}"] if gate.changed else []
    )
    if gate.check:
        hid = f" ({hidden:,} had a run that hid its result)" if hidden else ""
        said.append(f"{len(stopped) - lacking:,} had no passing check{hid}")
    else:
        back = 0  # What comes back is a failed check, which such a gate would not have caught.
    came_back = ""
    if back:
        came_back = f"; {back:,} of those came back"
    elif stopped and gate.check:
        came_back = "; none came back in its own session"
    when = f" after a change to {checks.any_of(gate.when)}" if gate.when else ""
    summary = f"Of {len(met):,} {noun[len(met) != 1]}, {' and '.join(said)}{when}{came_back}."
    return Backtest(back, len(stopped) - back, len(met) - back, summary)


def _changes_code(call: Call) -> bool:
    inside = [path for path in call.edited if not path.startswith("/")]
    return call.outcome == "ok" and any(map(is_code, inside))


def occasions(duty: Duty, project: Project) -> Iterator[tuple[Call, bool]]:
    """Each call that the checks had to come before, and whether one of them was skipped.

    With no such command, it is each session's last edit. A check counts as run when any check
    of the same job was, and only a session that edited code owes one.
    """
    jobs = {commands.job(check.split()) for check in duty.checks}
    words = {duty.before.rpartition(" ")[2], *jobs, "test", "verify", "check"} - {""}
    words |= {check.split()[-1] for check in duty.checks}
    owed: dict[str, tuple[Call, set[str]]] = {}
    for call in project.calls:
        if call.kind == "edit" and _changes_code(call):
            owed[call.session] = call, set(jobs)
        elif call.session in owed and any(word in call.command for word in words):
            for ran in commands.parse(call.command) if call.outcome in ("ok", "error") else ():
                if commands.name(ran) == duty.before and call.session in owed:
                    if not runs_elsewhere(commands.read(call.command, call.shell).runs[-1], call):
                        yield call, bool(owed.pop(call.session)[1])
                elif call.session in owed:
                    job = commands.job(ran)
                    owed[call.session][1].difference_update(jobs if job == "all" else [job])
    if not duty.before:
        yield from ((edit, bool(left)) for edit, left in owed.values())


def whole(name: str, project: Project) -> str:
    """The way in which the agent usually runs this check on the whole project: `go test ./...` for
    `go test`."""
    if commands.is_task(name.split()):
        return name
    calls = [call for call in project.calls if name in call.command][-_RECENT_RUNS:]
    ran = Counter(
        commands.spelled(words) for words in checks_in(calls) if commands.name(words) == name
    )
    general = re.compile(rf"{re.escape(name)}(?: (?:-[a-zA-Z]|\.|\./\.\.\.|run))*")
    return next((one for one, _ in ran.most_common() if general.fullmatch(one)), name)


def worded(checks: list[str], before: str) -> str:
    when = {DONE: "say that a change is done", "git push": "push", "git commit": "commit"}
    then = " and fix what it reports" if len(checks) == 1 else ", and fix what they report"
    then = "" if all(commands.is_formatter(check.split()) for check in checks) else then
    return f"Before you {when.get(before, f'run `{before}`')}, run {listed(checks)}{then}."
