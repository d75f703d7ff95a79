"""Work that came back after it was handed over, and the check that would have caught it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import partial
from itertools import takewhile

from plantrack.analysis.language import commands, cues
from plantrack.analysis.language.sentences import mentions
from plantrack.analysis.records import sessions
from plantrack.core.base.text import plural
from plantrack.core.shell import kinds
from plantrack.core.shell.checks import DONE
from plantrack.instructions.rules import Rule
from plantrack.retro.finding import Finding
from plantrack.retro.inbox.records import Details
from plantrack.retro.project import Project
from plantrack.retro.recognisers import Returned, Skipped, Unfixed
from plantrack.retro.signs import gates, habits
from plantrack.retro.signs.returns import Return, checks_in, fails_still, returns, since_last_edit

_KEY = "comeback:checks"
_LEAST = 3
_RECENT_CALLS = 1000  # enough to tell which checks a project usually runs
_JOBS = ("all", "format", "lint", "types", "build", "test")  # in the order in which to run them
_HOW = {
    "ci": "CI failed",
    "reported": "you reported a failing check",
    "run": "you ran a check yourself",
    "asked": "you had to ask for a check",
}


def _jobs_named(text: str) -> set[str]:
    """The jobs whose programs or tasks the text names, as in "lint is red" or `--- FAIL: Test`."""
    names = {job: "|".join(" ".join(words).split()) for job, words in kinds.JOBS.items()}
    return {job for job in _JOBS[1:] if re.search(rf"(?i)(?<![a-z])(?:{names[job]})", text)}


def _catchers(one: Return) -> list[list[str]]:
    """The commands that would have caught this failure: the checks that the agent ran next and that
    failed, or that do the job which the failure names."""
    if one.how == "run":
        return [words for words in commands.parse(one.words) if commands.is_check(words)]
    if one.how == "asked":
        return checks_in(one.answer)
    named = _jobs_named(one.words)
    before_the_mend = takewhile(lambda call: not call.edited, one.answer)
    failed = checks_in(call for call in before_the_mend if call.outcome == "error")
    of_the_job = [
        words
        for words in checks_in(one.answer)
        if commands.job(words) in named or commands.job(words) == "all"
    ]
    return failed + of_the_job


def _usual_check(job: str, votes: Counter[str], project: Project) -> str:
    """The command with most votes for this job (lint, test…), a project's own task by preference.
    Empty if it covers only a small part of what the project checks."""
    (first, most), *_ = votes.most_common()
    tasks = [name for name in votes if 2 * votes[name] >= most and commands.is_task(name.split())]
    name = max(tasks, key=votes.__getitem__, default=first)
    ran = [words for words in project.once(_recent_checks) if commands.job(words) == job]
    share = sum(commands.name(words) == name for words in ran) / max(len(ran), 1)
    is_whole = commands.takes_many_targets(name.split()) or share >= 0.2 or not ran
    return name if is_whole else ""


def _recent_checks(project: Project) -> list[list[str]]:
    return checks_in(project.calls[-_RECENT_CALLS:])


def _checks_for(found: list[Return], project: Project) -> list[str]:
    """Up to three commands that would have caught these failures: one for each job that failed at
    least twice."""
    failures: Counter[str] = Counter()
    votes: dict[str, Counter[str]] = defaultdict(Counter)
    for one in found:
        catchers = {commands.name(words): commands.job(words) for words in _catchers(one)}
        failures.update(set(catchers.values()))
        for name, job in catchers.items():
            votes[job][name] += 3 if mentions(one.words, name) else 1
    jobs = [job for job in _JOBS if failures[job] >= max(2, len(found) / 5)]
    chosen = (
        _usual_check(job, votes[job], project) for job in (["all"] if "all" in jobs else jobs)
    )
    return list(filter(None, chosen))[:3]


def _asks_for(check: str, rule: Rule) -> bool:
    return commands.covers_jobs(rule.duty.checks if rule.duty else (), check)


def _gate(finding: Finding, names: list[str], before: str, project: Project) -> Finding:
    checks = [gates.whole(name, project) for name in names]
    finding.type, finding.fix = "gate", gates.worded(checks, before)
    finding.details = Details(check=" && ".join(checks), before=before)
    finding.is_said_by = partial(_asks_for, finding.details.check)
    return finding


def _recurs(found: list[Return]) -> bool:
    insisted = sum(
        one.how == "run" or one.moment.kind == "correction" or cues.has("insists", one.words)
        for one in found
    )
    return sessions(one.moment for one in found) >= 2 and (len(found) >= _LEAST or insisted >= 2)


def _is_of_another_job(one: Return, names: list[str]) -> bool:
    """Whether the failure is of a job (lint, test…) that none of the named checks does."""
    jobs = {commands.job(name.split()) for name in names}
    own = _jobs_named(one.words) | set(map(commands.job, _catchers(one)))
    return "all" not in jobs and jobs.isdisjoint(own)


def _came_back(project: Project) -> Iterator[Finding]:
    found = project.once(returns)
    names = _checks_for(found, project)
    if names:
        found = [one for one in found if not _is_of_another_job(one, names)]
    if not _recurs(found):
        return
    hows = Counter(one.how for one in found)
    story = ", ".join(f"{_HOW[how]} {plural(count, 'time')}" for how, count in hows.most_common())
    is_mostly_ci = 2 * hows["ci"] > len(found)
    finding = Finding(
        key=_KEY,
        title="Checks fail after a push"
        if is_mostly_ci
        else "Work comes back with its checks failing or not run",
        moments=[one.moment for one in found],
        recogniser=Returned(names),
        notes=[f"{story[0].upper()}{story[1:]}."],
    )
    pushes = habits.matching({"command": ["git", "push"]}, project.calls) if hows["ci"] else []
    before = "git push" if len(pushes) >= 2 else DONE
    yield _gate(finding, names, before, project) if names else finding


def _skipped(project: Project) -> Iterator[Finding]:
    """Propose a gate for the written rule about checks that is skipped most, if it is skipped at
    least a quarter of the time."""
    found = []
    for duty, since in dict.fromkeys((one.duty, one.since) for one in project.rules if one.duty):
        recogniser = Skipped(list(duty.checks), duty.before)
        moments = recogniser.occurrences(project.since(since))
        least = max(_LEAST, len(recogniser.opportunities(project.since(since))) / 4)
        if len(moments) >= least and sessions(moments) >= 2:
            found.append((moments, recogniser))
    if found:
        moments, recogniser = max(found, key=lambda one: len(one[0]))
        title = f"The checks that a rule asks for were skipped {plural(len(moments), 'time')}"
        finding = Finding(_KEY, title, moments, recogniser=recogniser)
        yield _gate(finding, recogniser.checks, recogniser.before or DONE, project)


def _untried(project: Project) -> Iterator[Finding]:
    """Propose a rule when the person keeps reporting that a change does not work, and the agent had
    run nothing to try it."""
    of_checks = {one.moment for one in project.once(returns)}
    reports = [
        moment
        for moment in project.moments
        if fails_still(moment) and "edited" in moment.signs and "resent" not in moment.signs
        if moment not in of_checks
    ]
    again = Counter(moment.session for moment in reports if "persists" in moment.signs)
    moments = [moment for moment in reports if again[moment.session] >= 2]
    ran_nothing = [
        not any(
            commands.parse(call.command) for call in since_last_edit(one, project.history) or []
        )
        for one in moments
    ]
    if len(moments) >= _LEAST and 2 * sum(ran_nothing) > len(moments):
        yield Finding(
            key="loop:unchecked",
            title="Fixes are handed back untried, and you report again that they do not work",
            moments=moments,
            fix="When a fix is reported as not working, reproduce the failure yourself before "
            "changing anything else, and do not call it fixed until you have seen it work. If you "
            "cannot check it, say so.",
            recogniser=Unfixed(),
            steps=None,
            notes=[f"The agent had run nothing on its change in {sum(ran_nothing)} of them."],
        )


def find(project: Project) -> Iterator[Finding]:
    yield from _came_back(project)
    yield from _skipped(project)
    yield from _untried(project)
