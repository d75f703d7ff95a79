"""Each moment as one short line with its context, for a model to read.

A line holds no file content, and no output of a call that succeeded.
"""

import re

from plantrack.analysis.history import History
from plantrack.analysis.language.sentences import without_home
from plantrack.analysis.records import Call, Moment
from plantrack.core.base.files import Json
from plantrack.core.base.text import one_line
from plantrack.retro.signals.remedies import NEXT_CALLS

# In bytes, which follow tokens in every script. The longest line takes about 200 tokens.
_TYPED, _SAID, _CALL, _ERROR = 420, 110, 110, 170
# What a script writes into a file, or hands to an interpreter, is file content.
_BODY = re.compile(r"""(?s)<<.*|(?<=\s-[ce]\s)["'].*|(?<=echo\s).*>.*|(?<=printf\s).*>.*""")


def defused(text: str) -> str:
    """Hosts replace `@path` in a prompt with that file's content."""
    return re.sub(r"(?<![A-Za-z0-9])@", "＠", text)


def restored(text: str) -> str:
    return text.replace("＠", "@")


def short(text: str, size: int, end: int = 0) -> str:
    """One line of about `size` bytes, of which the last `end` are the text's own end."""
    data = defused(without_home(one_line(text))).encode()
    if len(data) > size:
        data = data[: size - end] + "…".encode() + data[len(data) - end :]
    return data.decode(errors="ignore")


def _local(text: str, call: Call) -> str:
    root = call.root
    return text.replace(f"cd {root} && ", "").replace(f"{root}/", "") if root else text


def _call(call: Call, size: int = _CALL) -> str:
    if call.command:
        return "$ " + short(_BODY.sub("…", _local(call.command[:2000], call)), size)
    named = "" if call.kind == "plan" else _local(call.action[:2000], call)
    return f"{defused(call.tool)} {short(named, size)}".strip()


def _last_calls(calls: tuple[Call, ...]) -> str:
    """Reading says less than acting about what the person answers."""
    acts = [call for call in calls if call.kind not in ("read", "search")] or calls
    return "; ".join(list(dict.fromkeys(_call(call, 60) for call in acts))[-2:])


def _worked_next(failed: Call, history: History) -> str:
    later = [call for call in history.after(failed, NEXT_CALLS) if call.outcome == "ok"]
    alike = [call for call in later if call.kind == failed.kind and call.tool == failed.tool]
    found = dict.fromkeys(_call(call, 80) for call in [*later[:1], *alike[:1]])
    return "; ".join(found)


def line(moment: Moment, history: History) -> str:
    """What happened, then its context, each part after its label."""
    if moment.kind in ("tool_error", "denial", "call"):
        call = moment.calls[0]
        label = {"tool_error": "failed", "denial": "blocked", "call": "stopped"}[moment.kind]
        parts = {
            label: _call(call),
            "error": short(_local(moment.text, call), _ERROR),
            "then worked": _worked_next(call, history),
        }
    elif moment.kind == "rejection":
        parts = {"rejected": _call(moment.calls[0]), "reason": short(moment.text, _TYPED, 100)}
    else:
        label = {"shell": "ran by hand", "review": "reviewer", "interruption": "interrupted"}.get(
            moment.kind, "typed"
        )
        parts = {
            label: short(moment.text, _TYPED, 140) or "the agent",
            "agent had said": short(moment.said, _SAID, _SAID),
            "agent had done": _last_calls(moment.calls),
        }
    return " | ".join(f"{label}: {text}" for label, text in parts.items() if text)


def row(moment: Moment, history: History) -> Json:
    text = line(moment, history)
    return {"id": moment.id, "kind": moment.kind, "text": text, "source": moment.source.json()}
