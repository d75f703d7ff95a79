"""The moments at which work came back: a check failed, or the person had to ask for one."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import takewhile
from sys import maxsize as END

from plantrack.analysis.causes import cause
from plantrack.analysis.history import History
from plantrack.analysis.language import commands, cues
from plantrack.analysis.language.sentences import is_negative, mentions, sentences
from plantrack.analysis.language.subjects import terms
from plantrack.analysis.records import Call, Moment
from plantrack.retro.project import Project

_SHORT_PROMPT = 160  # characters
_SHORT_SENTENCE = 12  # terms
_ANSWER_CALLS = 40
_LOOKS = 5  # the agent may look around before it does as it was asked
_CHECK_OUTPUT = re.compile(r"(?m)--- FAIL|\(fail\)|^FAILED |\.\w+:\d+:\d+:|\.{4}Failed")
_FAILED_JOB = re.compile(r"(?m)^(?:([^\t\n]*)\tfail\t|X (.*))")


@dataclass(frozen=True, slots=True)
class Return:
    moment: Moment
    how: str  # ci, reported (by the person), run (by hand) or asked (for a check that was not run)
    words: str  # that may name the check
    answer: list[Call]  # what the agent did next


def checks_in(calls: Iterable[Call]) -> list[list[str]]:
    """The words of each check or formatter that these calls ran."""
    near = (call.command for call in calls if commands.may_name_check(call.command))
    ran = (words for script in near for words in commands.parse(script))
    found = [words for words in ran if commands.is_check(words) or commands.is_formatter(words)]
    return [words for words in found if commands.is_plain(commands.name(words))]


def since_last_edit(moment: Moment, history: History) -> list[Call] | None:
    """The calls between the agent's last edit and this moment. None if it had made no edit."""
    calls = history.calls_in(moment.file, 0, moment.source.line - 1)
    later = list(takewhile(lambda call: call.kind != "edit", reversed(calls)))
    return later[::-1] if len(later) < len(calls) else None


def _says_it_fails(sentence: str) -> bool:
    if not cues.has("check", sentence) or len(terms(sentence)) > _SHORT_SENTENCE:
        return False
    said = cues.without("hypothetical", sentence)
    asks_to_mend = len(terms(sentence)) <= 3 and cues.has("mend", said)
    return (asks_to_mend or cues.has("broken", said)) and not cues.has("intended", said)


def _report(moment: Moment) -> str:
    """The words in which a prompt says that a check fails, or the output of one that it pastes."""
    told = [part for part in sentences(moment.text)[:4] if _says_it_fails(part)]
    if told:
        return " ".join(told)
    pasted = _CHECK_OUTPUT.search(moment.text)
    return moment.text if pasted and cause(moment.text, "check").kind == "code" else ""


def _asks_for_a_check(moment: Moment, answer: list[Call], history: History) -> bool:
    """Whether the person had to ask for a check that the agent had not run on its change."""
    if len(moment.text) > _SHORT_PROMPT or "acted" not in moment.signs:
        return False
    if moment.kind != "correction" and is_negative(moment.text):
        return False
    asks = cues.has("asks_check", moment.text)
    names = map(commands.name, checks_in(takewhile(lambda call: not call.edited, answer)))
    wanted = {name for name in names if asks or mentions(moment.text, name.split()[-1])}
    since = since_last_edit(moment, history) if wanted else None
    return since is not None and not wanted <= set(map(commands.name, checks_in(since)))


def _from_ci(moment: Moment, history: History) -> Return | None:
    call = moment.calls[0]
    jobs = ["".join(row) for row in _FAILED_JOB.findall(call.detail)]
    if not jobs or not any(map(commands.reports_ci, commands.parse(call.command))):
        return None
    return Return(moment, "ci", " ".join(jobs), history.after(call, _ANSWER_CALLS))


def _return(moment: Moment, history: History) -> Return | None:
    span = moment.span
    if span is None or span.first == END or "resent" in moment.signs:
        return None
    if moment.kind == "tool_error":
        return _from_ci(moment, history)
    answer = history.calls_in(span.file, span.first, span.last)[:_ANSWER_CALLS]
    if moment.kind == "shell" and any(map(commands.is_check, commands.parse(moment.text))):
        return Return(moment, "run", moment.text, answer)
    if moment.kind not in ("prompt", "correction") or not moment.typed:
        return None
    if words := _report(moment):
        in_ci = re.search(r"(?i)\b(?:ci|actions|pipeline|pr)\b|/pull/", words)
        return Return(moment, "ci" if in_ci else "reported", words, answer)
    if _asks_for_a_check(moment, answer[:_LOOKS], history):
        return Return(moment, "asked", moment.text, answer[:_LOOKS])
    return None


def returns(project: Project) -> list[Return]:
    """The moments at which work came back with a failing or missing check. A failed CI run counts
    once, however often the agent looks at it before its next edit."""
    found, seen = [], set()
    for moment in project.moments:
        one = _return(moment, project.history)
        if one and moment.kind == "tool_error":
            calls = project.history.calls_in(moment.file, 0, moment.source.line)
            run = moment.file, sum(call.kind == "edit" for call in calls)
            if run in seen:
                continue
            seen.add(run)
        if one:
            found.append(one)
    return found


def fails_still(moment: Moment) -> bool:
    """Whether the person reports that the agent's change does not work."""
    reports = not moment.signs.isdisjoint({"persists", "symptom", "pasted_error"})
    return moment.kind == "correction" and reports
