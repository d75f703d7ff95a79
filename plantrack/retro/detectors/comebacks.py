"""Work that came back after it was handed over, and the check that would have caught it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import takewhile
from sys import maxsize as END

from plantrack.analysis.causes import cause
from plantrack.analysis.history import History
from plantrack.analysis.language import commands, cues
from plantrack.analysis.language.sentences import is_negative, listed, mentions, sentences
from plantrack.analysis.language.subjects import same_thing, subject, terms
from plantrack.analysis.records import Call, Moment, in_order, sessions
from plantrack.core.base.text import plural
from plantrack.core.shell.checks import DONE
from plantrack.instructions.rules import Rule
from plantrack.retro.detectors import objections
from plantrack.retro.detectors.base import Chance, Finding, Means, Project, Recogniser

KEY = "comeback:checks"
_SHORT = 160
_SENTENCE_TERMS = 12
_ANSWER_CALLS = 40
_SAMPLED = 200
_LOOKS = 5  # the agent may look around before it does as it was asked
_JOBS = ("all", "format", "lint", "types", "build", "test")
_NAMES_JOB = {
    "lint": r"lint|ruff|clippy",
    "test": r"test|--- fail|\(fail\)",
    "build": r"build|compil",
    "types": r"type ?check|mypy|\btsc\b|pyright",
    "format": r"\bfmt\b|format|prettier",
}
_CHECK_OUTPUT = re.compile(r"(?m)--- FAIL|\(fail\)|^FAILED |\.\w+:\d+:\d+:|\.{4}Failed")
_FAILED_JOB = re.compile(r"(?m)^.*(?:\tfail\t|^X ).*$")
_TRIES = ("curl", "wget", "http", "playwright", "cypress")
_REPRODUCE = (
    "When a fix is reported as not working, reproduce the failure yourself before changing "
    "anything else, and do not call it fixed until you have seen it work. If you cannot check it, "
    "say so."
)


@dataclass(frozen=True, slots=True)
class _Return:
    moment: Moment
    how: str  # ci, reported (by the person), run (by hand) or asked (for a check that was not run)
    words: str  # that may name the check
    answer: list[list[str]]  # the checks that were run next


def _checks(calls: Iterable[Call]) -> list[list[str]]:
    near = (call.command for call in calls if commands.may_name_check(call.command))
    ran = (words for script in near for words in commands.parse(script))
    found = [words for words in ran if commands.is_check(words) or commands.is_formatter(words)]
    return [words for words in found if commands.is_plain(commands.name(words))]


def _since_last_edit(moment: Moment, history: History) -> list[Call] | None:
    """The calls between the agent's last edit and this moment. None if it had made no edit."""
    calls = history.calls_in(moment.source.file, 0, moment.source.line - 1)
    last = next((at for at in range(len(calls) - 1, -1, -1) if calls[at].kind == "edit"), None)
    return None if last is None else calls[last + 1 :]


def _says_it_fails(sentence: str) -> bool:
    if not cues.has("check", sentence) or len(terms(sentence)) > _SENTENCE_TERMS:
        return False
    said = cues.without("hypothetical", sentence)
    brief = len(terms(sentence)) <= 3 and cues.has("mend", said)
    return (brief or cues.has("broken", said)) and not cues.has("intended", said)


def _report(moment: Moment) -> str:
    """The words in which a prompt says that a check fails, or the output of one that it pastes."""
    told = [part for part in sentences(moment.text)[:4] if _says_it_fails(part)]
    if told:
        return " ".join(told)
    pasted = _CHECK_OUTPUT.search(moment.text)
    return moment.text if pasted and cause(moment.text, "check").kind == "code" else ""


def _asked(moment: Moment, answer: list[Call], history: History) -> bool:
    """Whether the person had to ask for a check that the agent had not run on its change."""
    if len(moment.text) > _SHORT or "acted" not in moment.signs:
        return False
    if moment.kind != "correction" and is_negative(moment.text):
        return False
    asks = cues.has("asks_check", moment.text)
    if not asks and not commands.may_name_check(moment.text):
        return False
    acts = list(takewhile(lambda call: not call.edited, answer[:_LOOKS]))
    names = [commands.name(words) for words in _checks(acts)]
    wanted = {name for name in names if asks or mentions(moment.text, name.split()[-1])}
    since = _since_last_edit(moment, history) if wanted else None
    return since is not None and not wanted <= set(map(commands.name, _checks(since)))


def _returned(moment: Moment, history: History) -> tuple[str, str, list[list[str]]] | None:
    """How the work came back at this moment, if it did: the rest of a `_Return`."""
    span = moment.span
    if span is None or span.first == END or "resent" in moment.signs:
        return None
    if moment.kind == "tool_error":
        call = moment.calls[0]
        rows = [row[0] for row in _FAILED_JOB.finditer(call.detail)]
        if not rows or not any(map(commands.reports_ci, commands.parse(call.command))):
            return None
        names = " ".join(row.partition("\t")[0] for row in rows)
        return "ci", names, _checks(history.after(call, _ANSWER_CALLS))
    if moment.kind == "shell":
        ran = [words for words in commands.parse(moment.text) if commands.is_check(words)]
        return ("run", moment.text, ran) if ran else None
    if moment.kind not in ("prompt", "correction"):
        return None
    answer = history.calls_in(span.file, span.first, span.last)[:_ANSWER_CALLS]
    if words := _report(moment):
        in_ci = re.search(r"(?i)\b(?:ci|actions|pipeline|pr)\b|/pull/", words)
        return "ci" if in_ci else "reported", words, _checks(answer)
    if _asked(moment, answer, history):
        return "asked", moment.text, _checks(answer[:_LOOKS])
    return None


def _returns(project: Project) -> list[_Return]:
    found = ((moment, _returned(moment, project.history)) for moment in project.moments)
    return [_Return(moment, *how) for moment, how in found if how]


class Returned(Recogniser, tag="comeback", frozen=True):
    checks: list[str]  # those that the fix asks for

    def occurrences(self, project: Project) -> Iterable[Moment]:
        return [one.moment for one in project.derived(_returns)]

    def at_risk(self, project: Project) -> set[str]:
        return {call.session for call in project.calls if call.kind == "edit"}


class Chore(Recogniser, tag="chore", frozen=True):
    """As format 1 stored it: one check that the person ran, asked for or named."""

    command: str

    def occurrences(self, project: Project) -> Iterable[Moment]:
        needed = [
            one.moment
            for one in project.derived(_returns)
            if self.command in map(commands.name, one.answer)
        ]
        named = [m for m in project.moments if m.typed and mentions(m.text, self.command)]
        return in_order(needed + named)

    def at_risk(self, project: Project) -> set[str]:
        return {moment.session for moment in project.moments if moment.typed}


def _fails_still(moment: Moment) -> bool:
    return moment.kind == "correction" and bool(
        moment.signs & {"persists", "symptom", "pasted_error"}
    )


class Unfixed(Recogniser, tag="loop", frozen=True):
    def occurrences(self, project: Project) -> Iterable[Moment]:
        return filter(_fails_still, project.moments)

    def chances(self, project: Project) -> Iterable[Chance]:
        """Each answer to the agent's work is one."""
        answers = [moment for moment in project.moments if "after_work" in moment.signs]
        return [Chance(m.source.ts, m.session, _fails_still(m)) for m in answers]


RECOGNISERS: tuple[type[Recogniser], ...] = (Returned, Chore, Unfixed)


def _catchers(returns: list[_Return], project: Project) -> list[str]:
    """For each job that failed twice, the command with which it was then checked."""
    jobs: Counter[str] = Counter()
    votes: dict[str, Counter[str]] = defaultdict(Counter)
    for one in returns:
        named = {job for job, words in _NAMES_JOB.items() if re.search(words, one.words.lower())}
        ran = {commands.name(words): words for words in one.answer}
        for name, words in ran.items():
            spelled_out = mentions(one.words, name)
            votes[commands.job(words)][name] += 3 if spelled_out else 1
            if spelled_out or one.how in ("asked", "run"):
                named.add(commands.job(words))
        # With no job named, it was the one that the agent checked first.
        jobs.update(named or [commands.job(words) for words in one.answer[:1]])
    chosen = [job for job in _JOBS if jobs[job] >= max(2, len(returns) / 5) and votes[job]]
    names = [
        name for job in (["all"] if "all" in chosen else chosen) for name in _usual(votes[job])
    ]
    return [whole(name, project) for name in names[:3] if _is_main(name, project)]


def _sampled_checks(project: Project) -> list[list[str]]:
    shell = (call for call in project.calls if call.kind == "shell")
    near = [call for call in shell if commands.may_name_check(call.target[:200])]
    return _checks(near[:: len(near) // _SAMPLED + 1])


def _is_main(name: str, project: Project) -> bool:
    """The tests of one small part of a project are no gate for every change to it."""
    job, program = commands.job(name.split()), name.partition(" ")[0]
    alike = [words for words in project.derived(_sampled_checks) if commands.job(words) == job]
    own = sum(words[0] == program or commands.name(words) == name for words in alike)
    return commands.takes_many_targets(name.split()) or 5 * own >= len(alike)


def _usual(votes: Counter[str]) -> list[str]:
    """The project's own task, which its CI runs too. Failing that, the tool of each language."""
    (first, most), *others = votes.most_common()
    tasks = [
        name for name, n in votes.most_common() if 2 * n >= most and commands.is_task(name.split())
    ]
    if tasks and (tasks[0] == first or commands.takes_many_targets(tasks[0].split())):
        return tasks[:1]
    tool = first.split()[-1]
    return [first, *(name for name, n in others[:1] if n >= max(3, most / 2) and tool not in name)]


def whole(name: str, project: Project) -> str:
    """The command as it checks the whole project: `go test ./...`, and not one test of it."""
    if commands.is_task(name.split()):
        return name
    calls = [call for call in project.calls if name in call.command][-_ANSWER_CALLS * 3 :]
    ran = Counter(
        commands.spelled(words) for words in _checks(calls) if commands.name(words) == name
    )
    general = re.compile(rf"{re.escape(name)}(?: (?:-[a-zA-Z]|\.|\./\.\.\.|run))*")
    return next((one for one, _ in ran.most_common() if general.fullmatch(one)), name)


def worded(checks: list[str], before: str) -> str:
    when = {DONE: "say that a change is done", "git push": "push", "git commit": "commit"}
    then = " and fix what it reports" if len(checks) == 1 else ", and fix what they report"
    then = "" if all(commands.is_formatter(check.split()) for check in checks) else then
    return f"Before you {when.get(before, f'run `{before}`')}, run {listed(checks)}{then}."


def _checks_finding(project: Project) -> Finding | None:
    returns = project.derived(_returns)
    moments = [one.moment for one in returns]
    insisted = sum(
        one.how == "run" or one.moment.kind == "correction" or cues.has("insists", one.words)
        for one in returns
    )
    if sessions(moments) < 2 or (len(moments) < 3 and insisted < 2):
        return None
    checks = _catchers(returns, project)
    since = [_since_last_edit(moment, project.history) for moment in moments]
    ran = [
        " ".join(commands.spelled(w) for w in _checks(calls))
        for calls in since
        if calls is not None
    ]
    names = [commands.name(check.split()) for check in checks]
    skipped = sum(any(name not in run for name in names) for run in ran)
    hows = Counter(one.how for one in returns)
    pushes = objections.matching({"command": ["git", "push"]}, project.calls) if hows["ci"] else []
    before = "git push" if len(pushes) >= 2 else DONE
    told = {
        "ci": "CI failed",
        "reported": "you reported a failing check",
        "run": "you ran a check yourself",
        "asked": "you had to ask for a check",
    }
    story = ", ".join(f"{told[how]} {plural(n, 'time')}" for how, n in hows.most_common())
    notes = [f"{story[0].upper()}{story[1:]}."]
    if skipped:
        notes.append(f"In {skipped} of these, the agent had not run it all since its last edit.")
    return Finding(
        key=KEY,
        title="Checks fail after a push"
        if 2 * hows["ci"] > len(returns)
        else "Work comes back with its checks failing or not run",
        moments=moments,
        fix=worded(checks, before) if checks else "",
        type="gate" if checks else "rule",
        recogniser=Returned(names),
        means=Means(check=" && ".join(checks), before=before),
        notes=notes,
    )


def _tries(call: Call) -> bool:
    """Whether the call could show that a change works."""
    ran = commands.parse(call.command)
    checks = any(commands.is_check(words) or words[0] in _TRIES for words in ran)
    runs = any(words[0].startswith(("./", "python", "node")) or "run" in words[:2] for words in ran)
    return checks or runs or "browser" in call.tool.lower()


def is_untried(moment: Moment, history: History) -> bool:
    """Whether the change that this report answers was never tried after its last edit."""
    since = _since_last_edit(moment, history) if "edited" in moment.signs else None
    return since is not None and not any(map(_tries, since))


def _unfixed_finding(project: Project) -> Finding | None:
    checks = {one.moment for one in project.derived(_returns)}
    reports = [m for m in project.moments if _fails_still(m) and m not in checks]
    reports = [m for m in reports if "after_work" in m.signs and "resent" not in m.signs]
    again = Counter(moment.session for moment in reports if "persists" in moment.signs)
    moments = [moment for moment in reports if again[moment.session] >= 2]
    if len(moments) < 3:
        return None
    untried = sum(is_untried(moment, project.history) for moment in moments)
    fix = _REPRODUCE if untried >= 2 and 2 * untried >= len(moments) else ""
    if not fix and sessions(moments) < 2:
        return None
    return Finding(
        key="loop:unchecked",
        title="Fixes are handed back, and you report again and again that they do not work",
        moments=moments,
        fix=fix,
        recogniser=Unfixed(),
        steps=None,
        notes=[f"The agent had not tried its change in {untried} of them."] if untried else [],
    )


def find(project: Project) -> Iterator[Finding]:
    yield from filter(None, (_checks_finding(project), _unfixed_finding(project)))


def covers(rule: Rule, finding: Finding) -> bool:
    if not isinstance(finding.recogniser, Returned):
        return same_thing(subject(rule.text), subject(_REPRODUCE), least=4)
    return commands.covers_jobs(rule.duty.checks if rule.duty else (), finding.means.check)
