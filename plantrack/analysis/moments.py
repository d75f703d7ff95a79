"""Moments: each prompt, failed call, refusal and typed command of a history, in its context."""

from functools import cache

from plantrack.analysis.causes import call_cause
from plantrack.analysis.history import History
from plantrack.analysis.records import Call, Moment, Source, Span, digest, in_order
from plantrack.core.base.files import Json
from plantrack.core.base.text import one_line

# How many calls back a person's remark may reach.
RECENT_CALLS = 8
_MARKS = {"interruption": "i-", "shell": "s-", "command": "m-"}
_FAILED = {"error": "tool_error", "denied": "denial", "interrupted": "call"}


def call_id(call: Call) -> str:
    return "c-" + digest(call.id)


def _source(row: Json) -> Source:
    return Source(row["host"], row["session"], row["file"], row["line"], row["ts"])


def _result(call: Call) -> Source:
    return Source(call.host, call.session, call.file, call.result_line, call.result_ts)


def _recent(history: History, file: str, line: int) -> tuple[Call, ...]:
    return tuple(history.calls_in(file, history.previous_prompt(file, line), line)[-RECENT_CALLS:])


def _until_next_prompt(history: History, file: str, line: int) -> Span:
    return Span(file, line, history.next_prompt(file, line) - 1)


@cache
def _signs(names: str) -> frozenset[str]:
    return frozenset(names.split())


def _prompt(history: History, row: Json) -> Moment:
    calls = _recent(history, row["file"], row["line"])
    said = (row["said"] or "").rpartition("[…]")[2]
    return Moment(
        id="p-" + digest(row["id"]),
        kind="correction" if row["correction"] else "prompt",
        source=_source(row),
        project=row["project"] or "",
        text=row["text"],
        setting=said,
        calls=calls,
        signs=_signs(row["signs"]),
        span=_until_next_prompt(history, row["file"], row["line"]),
        said=said,
    )


def _failure(history: History, call: Call) -> Moment:
    """The moment of a failed call. Its span runs to the tool's next success, or to the next
    prompt."""
    last = history.next_prompt(call.file, call.result_line) - 1
    later = (c for c in history.after(call, 50) if c.tool == call.tool and c.outcome == "ok")
    last = min(last, next((one.line for one in later), last))
    cause = call_cause(call)
    text = cause.line or one_line(call.detail, 200) or one_line(call.action, 200)
    group = "e-" + digest(call.tool, cause.signature) if call.outcome == "error" else ""
    return Moment(
        id=call_id(call),
        kind=_FAILED[call.outcome],
        source=_result(call),
        project=call.project,
        text=text,
        calls=(call,),
        span=Span(call.file, call.result_line, last),
        group=group,
    )


def _rejection(history: History, call: Call) -> Moment:
    return Moment(
        id=call_id(call),
        kind="rejection",
        source=_result(call),
        project=call.project,
        text=call.detail,
        calls=(call,),
        span=_until_next_prompt(history, call.file, call.result_line),
        group="r-" + digest(call.tool, call.action),
    )


def _mark(history: History, row: Json) -> Moment:
    calls = _recent(history, row["file"], row["line"])
    kind = row["kind"]
    # A command run by hand costs the agent's answer to the next prompt, which brings its output.
    start = history.next_prompt(row["file"], row["line"]) if kind == "shell" else row["line"]
    return Moment(
        id=_MARKS[kind] + digest(row["id"]),
        kind=kind,
        source=_source(row),
        project=row["project"] or "",
        text={"shell": row["text"], "command": f"/{row['text']}"}.get(kind, ""),
        setting="writing its answer",
        calls=calls,
        span=_until_next_prompt(history, row["file"], start),
    )


def call_moment(call: Call) -> Moment:
    """Wrap any call as a moment, so that it can be cited as evidence."""
    source = Source(call.host, call.session, call.file, call.line, call.ts)
    text = one_line(call.action[:1000], 200)
    return Moment(call_id(call), "call", source, call.project, text, calls=(call,))


def moments(history: History) -> list[Moment]:
    """Every moment but the calls that went well, oldest first."""
    return in_order(
        [
            *(_prompt(history, row) for row in history.prompts),
            *(_failure(history, call) for call in history.calls if call.outcome in _FAILED),
            *(_rejection(history, call) for call in history.calls if call.outcome == "rejected"),
            *(_mark(history, row) for row in history.marks if row["kind"] in _MARKS),
        ]
    )
