"""Signals: the moments of a history that may show something going wrong."""

from plantrack.core import shell
from plantrack.core.text import one_line
from plantrack.retro.language import commands
from plantrack.retro.model import Call, Json, Signal, Source, Span, digest
from plantrack.retro.signals.causes import Cause, cause
from plantrack.retro.signals.corrections import WEIGHTS
from plantrack.retro.signals.history import History

# How many calls back a person's remark may reach.
RECENT_CALLS = 8


def action(call: Call) -> str:
    """What a call does, without its tool's name."""
    files = call.kind in ("edit", "read")
    return ", ".join(map(call.relative, call.target.splitlines())) if files else call.target


def describe(call: Call) -> str:
    return one_line(f"{call.tool}: {action(call)}" if call.target else call.tool, 200)


def call_cause(call: Call) -> Cause:
    ran = commands.parse(call.command) or shell.commands(call.command)
    return cause(call.detail, commands.name(ran[-1]) if ran else "")


def error_id(call: Call) -> str:
    return "e-" + digest(call.tool, call_cause(call).signature)


def _source(row: Json) -> Source:
    return Source(row["host"], row["session"], row["file"], row["line"], row["ts"])


def _result(call: Call) -> Source:
    return Source(call.host, call.session, call.file, call.result_line, call.result_ts)


def _recent(history: History, file: str, line: int) -> tuple[Call, ...]:
    return tuple(history.calls_in(file, history.previous_prompt(file, line), line)[-RECENT_CALLS:])


def _until_next_prompt(history: History, file: str, line: int) -> Span:
    return Span(file, line, history.next_prompt(file, line) - 1)


def _prompt(history: History, row: Json) -> Signal:
    calls = _recent(history, row["file"], row["line"])
    said = one_line((row["said"] or "").rpartition("[…]")[2], 200)
    return Signal(
        id="p-" + digest(row["id"]),
        kind="correction" if row["correction"] else "prompt",
        source=_source(row),
        project=row["project"] or "",
        text=row["text"],
        doing_before=describe(calls[-1]) if calls else said,
        calls=calls,
        signs=frozenset(name for name in (*WEIGHTS, "resent", "acted") if row[name]),
        span=_until_next_prompt(history, row["file"], row["line"]),
    )


def _error(history: History, call: Call) -> Signal:
    """An error costs the turns up to the tool's next success, within the same request."""
    last = history.next_prompt(call.file, call.result_line) - 1
    later = history.calls_in(call.file, call.result_line, last)
    last = next((c.line for c in later if c.tool == call.tool and c.outcome == "ok"), last)
    return Signal(
        id=error_id(call),
        kind="tool_error",
        source=_result(call),
        project=call.project,
        text=call_cause(call).signature,
        doing_before=describe(call),
        calls=(call,),
        span=Span(call.file, call.result_line, last),
    )


def _rejection(history: History, call: Call) -> Signal:
    return Signal(
        id="r-" + digest(call.tool, action(call)),
        kind="rejection",
        source=_result(call),
        project=call.project,
        text=call.detail,
        doing_before=describe(call),
        calls=(call,),
        span=_until_next_prompt(history, call.file, call.result_line),
    )


def _mark(history: History, row: Json) -> Signal:
    calls = _recent(history, row["file"], row["line"])
    by_hand = row["kind"] == "shell"
    # What a check run by hand cost is the answer to the prompt that hands its output back.
    start = history.next_prompt(row["file"], row["line"]) if by_hand else row["line"]
    return Signal(
        id=("s-" if by_hand else "i-") + digest(row["id"]),
        kind=row["kind"],
        source=_source(row),
        project=row["project"] or "",
        text=row["text"] if by_hand else "",
        doing_before=describe(calls[-1]) if calls else "writing its answer",
        calls=calls,
        span=_until_next_prompt(history, row["file"], start),
    )


def call_signal(call: Call) -> Signal:
    """An ordinary call, as evidence of a habit."""
    source = Source(call.host, call.session, call.file, call.line, call.ts)
    text = one_line(action(call), 200)
    return Signal(
        "c-" + digest(call.id), "call", source, call.project, text, describe(call), (call,)
    )


def in_order(signals: list[Signal]) -> list[Signal]:
    return sorted(signals, key=lambda s: (s.source.ts, s.source.file, s.source.line, s.id))


def signals(history: History) -> list[Signal]:
    """Every prompt, error, rejection, interruption and hand-run command, oldest first."""
    marks = [row for row in history.marks if row["kind"] in ("interruption", "shell")]
    return in_order(
        [
            *(_prompt(history, row) for row in history.prompts),
            *(_error(history, call) for call in history.calls if call.outcome == "error"),
            *(_rejection(history, call) for call in history.calls if call.outcome == "rejected"),
            *(_mark(history, row) for row in marks),
        ]
    )
