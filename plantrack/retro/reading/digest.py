"""Each moment as one short line with its context, for a model to read.

A line holds what a person typed, the names of commands and files, and an error's message. It holds
no output of a program, and no text that a command writes into a file.
"""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import pairwise

from plantrack.analysis.causes import call_cause
from plantrack.analysis.history import History
from plantrack.analysis.language import commands
from plantrack.analysis.language.sentences import own_words, without_home
from plantrack.analysis.records import Call, Moment
from plantrack.core.base.text import one_line
from plantrack.core.shell import kinds
from plantrack.core.shell.line import Run
from plantrack.retro.signs.failures import says_nothing
from plantrack.retro.signs.remedies import NEXT_CALLS

# In bytes, which follow tokens in every script.
_TYPED, _REPEATED, _SAID, _CALL, _ERROR, _TURN = 420, 1500, 110, 110, 170, 150
_BRIEFLY_TYPED = 300
_SAME_START = 100  # characters by which a repeated prompt is known
_PLAIN_WORD = re.compile(r"[\w@%+=:./\\*~^\[\]-]{1,120}")
# What follows these programs is text to write, or a script.
_TAKE_TEXT = kinds.names("""
    echo, printf, sed, awk, perl, yq, tr, write-output, write-host, set-content, add-content""")
_TAKE_DATA = ("-c", "-e", "-d", "--data", "--data-raw", "--eval")
_FAILED = {"tool_error": "failed", "denial": "blocked", "call": "stopped"}
_LABELS = {"shell": "ran by hand", "review": "reviewer", "interruption": "interrupted"}


def restored(text: str) -> str:
    """Turn `＠` back into `@` in a model's answer. `short` replaced it in the digest."""
    return text.replace("＠", "@")


def short(text: str, size: int, end: int = 0) -> str:
    """Shorten the text to one line of about `size` bytes, keeping its last `end` bytes.

    Hosts replace `@notes.md` in a prompt with that file, so it is written `＠notes.md`.
    """
    line = re.sub(r"(?<![A-Za-z0-9])@(?=[/~.]|[\w/-]*\.\w)", "＠", without_home(one_line(text)))
    data = line.encode()
    if len(data) > size:
        data = data[: size - end] + "…".encode() + data[len(data) - end :]
    return data.decode(errors="ignore")


def _local(text: str, call: Call) -> str:
    return text.replace(f"{call.root}/", "") if call.root else text


def _outline(run: Run) -> str:
    """A command's words, with `…` for each that may be data."""
    words, kept = run.words, run.words[:1]
    for before, word in pairwise(words):
        is_text = run.command.name in _TAKE_TEXT and not re.fullmatch(r"-+[a-z]+", word)
        is_data = is_text or before in _TAKE_DATA or not _PLAIN_WORD.fullmatch(word)
        if not is_data or kept[-1] != "…":
            kept.append("…" if is_data else word)
    return " ".join(kept)


def _command(script: str, shell: str = "bash", root: str = "") -> str:
    runs = [run for run in commands.read(script, shell).runs if run.words != ["cd", root]]
    return "".join(_outline(run) + (" | " if run.is_piped else "; ") for run in runs).rstrip("; ")


def _call(call: Call, size: int = _CALL) -> str:
    if call.command:
        return "$ " + short(_local(_command(call.command, call.shell, call.root), call), size)
    named = call.action[:2000] if call.kind in ("edit", "read", "search", "skill", "agent") else ""
    return short(f"{call.tool} {_local(named, call)}", size)


def _worked_next(failed: Call, history: History) -> str:
    """Describe what worked after the failed call: the next successful call, and the next of the
    same tool. A plain retry is left out."""
    later = [call for call in history.after(failed, NEXT_CALLS) if call.outcome == "ok"]
    alike = [call for call in later if call.tool == failed.tool]
    found = dict.fromkeys(_call(call, 80) for call in [*later[:1], *alike[:1]])
    return "; ".join(text for text in found if text != _call(failed, 80))


def _turn(moment: Moment, history: History) -> list[Call]:
    """The calls with which the agent answered, up to the person's next prompt or command."""
    if moment.span is None:
        return []
    marks = (one["line"] for one in history.marks_in(moment.file) if one["kind"] == "command")
    last = min([moment.span.last, *(line for line in marks if line > moment.source.line)])
    return history.calls_in(moment.file, moment.source.line, last)


def _what_it_did(calls: list[Call]) -> str:
    """The files that a turn edited, and the commands that it ran in their order."""
    done = [call for call in calls if call.outcome in ("ok", "error")]
    files = dict.fromkeys(path.rpartition("/")[2] for call in done for path in call.edited)
    ran = (words for call in done for words in commands.parse(call.command))
    acting = (words for words in ran if not commands.is_search(words))
    names = dict.fromkeys(commands.name(one) for one in acting if not commands.is_read_only(one))
    edited = "edited " + short(", ".join(files), _TURN // 2) if files else ""
    run = "ran " + short(", ".join(names), _TURN, _TURN // 2) if names else ""
    return "; ".join(filter(None, (edited, run)))


def _of_failure(moment: Moment, history: History, brief: bool) -> dict[str, str]:
    call, cause = moment.calls[0], call_cause(moment.calls[0])
    return {
        _FAILED[moment.kind]: _call(call),
        "error": short(_local(cause.line, call), _ERROR) if cause.is_message else "",
        "then worked": "" if brief else _worked_next(call, history),
    }


def _of_prompt(moment: Moment, history: History, size: int) -> dict[str, str]:
    label = _LABELS.get(moment.kind, "typed")
    if "untyped" in moment.signs:
        label = "sent, perhaps by a program"
    text = _command(moment.text) if moment.kind == "shell" else moment.text
    if moment.kind == "interruption":
        text = _call(moment.calls[-1]) if moment.calls else "the agent's answer"
    return {
        "agent had said": short(moment.said, _SAID, _SAID),
        label: short(text, size, size // 3),
        "agent then": _what_it_did(_turn(moment, history)),
    }


def _joined(parts: dict[str, str]) -> str:
    return " | ".join(f"{label}: {text}" for label, text in parts.items() if text)


def brief_line(moment: Moment, history: History) -> str:
    """The moment's line for `--llm`. It leaves out what the agent said and what the person
    pasted."""
    if moment.kind in _FAILED:
        return _joined(_of_failure(moment, history, brief=True))
    said = short(own_words(moment.text), _BRIEFLY_TYPED)
    call = _call(moment.calls[-1]) if moment.calls else ""
    if moment.kind == "rejection":
        return _joined({"rejected": call, "reason": said})
    return _joined({_LABELS.get(moment.kind, "typed"): said, "after": call})


def _is_noise(moment: Moment, history: History) -> bool:
    if moment.kind == "command":
        # `/clear` and `/context` set the agent to no work.
        return not history.is_answered(moment.file, moment.source.line)
    return moment.kind == "tool_error" and says_nothing(moment)


def worth_reading(moments: Iterable[Moment], history: History) -> list[Moment]:
    """The moments that a model should read: without noise such as `/clear`, and with only the first
    of the identical failures in one turn."""
    kept, seen = [], set()
    for moment in moments:
        if moment.kind in _FAILED:
            turn = moment.file, history.previous_prompt(moment.file, moment.source.line)
            failure = turn, _call(moment.calls[0]), call_cause(moment.calls[0]).signature
            if failure in seen:
                continue
            seen.add(failure)
        if not _is_noise(moment, history):
            kept.append(moment)
    return kept


def lines(moments: list[Moment], history: History) -> list[tuple[Moment, str]]:
    """Pair each moment with its line of the digest. A long prompt that recurs is given whole the
    first time, and then shortened, with the id of the first."""

    def start(moment: Moment) -> str:
        return one_line(moment.text)[:_SAME_START]

    long = [one for one in moments if one.kind == "prompt" and len(one.text) > _SAME_START]
    counts = Counter(map(start, long))
    firsts = {start(moment): moment for moment in reversed(long) if counts[start(moment)] > 1}
    found = []
    for moment in moments:
        first = firsts.get(start(moment))
        if moment.kind in _FAILED:
            parts = _of_failure(moment, history, brief=False)
        elif moment.kind == "rejection":
            parts = {"rejected": _call(moment.calls[0]), "reason": short(moment.text, _TYPED, 100)}
        elif first and first is not moment:
            parts = _of_prompt(moment, history, 2 * _SAME_START) | {"starts like": first.id}
        else:
            parts = _of_prompt(moment, history, _REPEATED if first else _TYPED)
        found.append((moment, _joined(parts)))
    return found
