"""The same failure in several sessions. It has a fix only where the facts show what works."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from plantrack.analysis.language import commands, cues
from plantrack.analysis.language.sentences import code_words, listed, mentions
from plantrack.analysis.language.subjects import Subject, grouped, same_thing, subject
from plantrack.analysis.records import Call, digest, in_order, sessions
from plantrack.core.base.text import one_line
from plantrack.core.shell.commands import program
from plantrack.instructions.rules import Rule
from plantrack.retro.finding import Finding
from plantrack.retro.inbox.records import PERSONAL, TEAM, Details
from plantrack.retro.project import Project
from plantrack.retro.recognisers import Failed
from plantrack.retro.signs.failures import COMMIT_REFUSED, Failure, commonest, failures
from plantrack.retro.signs.remedies import NEXT_CALLS, Remedy, hides_failure, remedy

# Causes that lie in the machine or the checkout. Each new session meets them again.
_MISSING = ("program", "module", "service", "setup")
_SET_UP = (*_MISSING, "busy", "timeout")
_PATTERN_SESSIONS = 3  # any command fails twice in the same way, sooner or later
_PATTERN_MINUTES = 0.5
_HOOK_FAILED = re.compile(r"(?m)^(\S.*?)\.{4,}Failed$")


@dataclass
class _Group:
    failures: list[Failure]
    remedies: dict[Failure, Remedy]  # what worked after each, where something did

    @property
    def first(self) -> Failure:
        return self.failures[0]

    def agreed(self) -> list[Remedy]:
        """The remedy that worked in most sessions, once for each session. Empty unless it worked in
        two, or in one when the cause is something missing from the machine."""
        failing = {one.actor for one in self.failures}
        votes: dict[tuple[str, str], dict[str, Remedy]] = defaultdict(dict)
        for failure, way in self.remedies.items():
            if way.worked not in failing:
                for name in way.names:
                    votes[way.kind, name].setdefault(failure.call.session, way)
        best = max(votes.values(), key=len, default={})
        least = 1 if self.first.cause.kind in _MISSING else 2
        return list(best.values()) if len(best) >= least else []

    def steps(self) -> list[str]:
        """The preparing commands that mended the failure in two sessions, or else the commonest
        one. An install comes first."""
        spellings: dict[str, list[str]] = defaultdict(list)
        for way in self.remedies.values():
            if way.kind == "steps":
                for name, spelled in zip(way.names, way.worked.splitlines(), strict=True):
                    spellings[name].append(spelled)
        usual = sorted(spellings, key=lambda name: -len(spellings[name]))
        kept = [name for name in usual[:3] if len(spellings[name]) >= 2] or usual[:1]
        kept.sort(key=lambda name: "install" not in name)
        return [min(spellings[name], key=len) for name in kept]


def _by_cause(project: Project) -> Iterator[_Group]:
    """Group the project's failures by cause: the same key, or the same program with a message that
    differs in a few words."""
    exact: dict[tuple[str, str], list[Failure]] = defaultdict(list)
    for one in project.once(failures):
        # A vague message means another thing for each program that prints it.
        is_vague = one.cause.kind in ("other", "usage", "setup") and one.key == one.cause.signature
        exact[one.key, one.program if is_vague else ""].append(one)

    def about(alike: list[Failure]) -> Subject:
        is_loose = alike[0].cause.kind == "other" and alike[0].call.kind != "read"
        return subject(re.sub(r"<\w+>", "", alike[0].key)) if is_loose else frozenset()

    def same(one: list[Failure], other: list[Failure]) -> bool:
        are_hooks = one[0].moment.kind == other[0].moment.kind == "denial"
        are_kin = are_hooks or one[0].program == other[0].program
        return are_kin and same_thing(about(one), about(other), least=3)

    for parts in grouped(sorted(exact.values(), key=len, reverse=True), about, same):
        members = [one for part in parts for one in part]
        if len(members) > 1 or members[0].cause.kind in _SET_UP or members[0].call.kind == "other":
            ways = {one: remedy(one.call, project.history) for one in members}
            yield _Group(members, {one: way for one, way in ways.items() if way})


def _by_remedy(groups: Iterator[_Group]) -> list[_Group]:
    """Merge the groups of failures that the same preparing step, or the same other program,
    mends."""
    merged: list[_Group] = []
    by_way: dict[str, _Group] = {}
    for group in sorted(groups, key=lambda group: -len(group.failures)):
        agreed, ways = group.agreed(), []
        has_other_tool = any(way.kind == "tool" for way in group.remedies.values())
        if group.first.actor.startswith("mcp__") and has_other_tool:
            ways = [group.first.actor]
        elif agreed and agreed[0].kind == "steps":
            ways = ["steps of " + step.partition(" ")[0] for step in group.steps()]
        elif agreed and agreed[0].kind == "instead":
            ways = [agreed[0].worked, "in place of " + agreed[0].failed]
        home = next((by_way[way] for way in ways if way in by_way), group)
        if home is group:
            merged.append(group)
        else:
            home.failures += group.failures
            home.remedies |= group.remedies
        by_way |= dict.fromkeys(ways, home)
    return merged


def _with_message(group: list[Failure], most: int = 1) -> str:
    phrases = commonest((one.cause.phrase for one in group if one.cause.is_message), most)
    return f" with {listed(phrases, 'or')}" if phrases else ""


def _who(group: list[Failure]) -> str:
    """What failed, as the subject of a sentence: a command, a tool or an MCP server. If the error
    does not tell which command of a line failed, each one that all the calls ran."""
    first, actor = group[0], commonest(one.actor for one in group)[0]
    if first.call.kind == "read":
        return f"Reading `{first.key.partition(': ')[0]}`"
    if actor.startswith("mcp__"):
        return f"The `{actor.removeprefix('mcp__')}` MCP server"
    if not first.call.command:
        return f"The {actor} tool"
    ran = [[commands.name(words) for words in commands.parse(one.call.command)] for one in group]
    always = [name for name in dict.fromkeys(ran[0]) if all(name in names for names in ran)]
    suspects = [name for name in always if not commands.is_search(name.split())]
    is_named = subject(actor.rpartition(" ")[2]) & subject(first.cause.line)
    if is_named or not suspects or first.cause.kind == "timeout":
        return f"`{actor}`"
    return listed(suspects, "or")


def _in_place_of(missing: str, way: Remedy) -> str:
    words = way.worked.split()
    for at, word in enumerate(words):
        if program(word).rstrip("0123456789.") == missing.rstrip("0123456789."):
            return f"run `{' '.join(words[: at + 1])}` instead."
    if way.failed == missing:
        return f"run `{way.worked}` instead."
    # `uv run pytest` takes the place of `python -m pytest`, and not of `python`.
    return f"run `{way.worked}`, not `{way.failed}`."


def _from_remedy(group: _Group, agreed: list[Remedy]) -> str:
    every, cause = group.failures, group.first.cause
    way = max(agreed, key=lambda way: (agreed.count(way), len(way.worked)))
    if way.kind == "steps" and cause.port:
        service = f"The service on port {cause.port}"
        return f"{service} is not always up: start it with {listed(group.steps())}."
    if way.kind == "steps":
        who = _who(every) if len({one.actor for one in every}) == 1 else "a command"
        steps = listed(group.steps())
        return f"If {who} fails here{_with_message(every, 2)}, run {steps}, then try again."
    if way.kind == "tool":
        advice = f"do not retry it: use `{way.names[0]}` in the shell instead"
        return f"If {_who(every).replace('The', 'the', 1)} fails{_with_message(every)}, {advice}."
    if way.kind == "flags":
        command = way.names[0].removesuffix(way.failed).strip()
        other = f": use `{way.worked}` instead" if way.worked and agreed.count(way) > 1 else ""
        return f"`{command}` does not take `{way.failed}` here{other}."
    if group.first.call.kind == "skill":
        return f"There is no skill `{way.failed}`: its name is `{way.worked}`."
    if cause.kind == "program":
        return f"`{cause.name}` is not on the PATH here: {_in_place_of(cause.name, way)}"
    own = [one for one, other in group.remedies.items() if other.failed == way.failed]
    return f"`{way.failed}` fails here{_with_message(own)}: run `{way.worked}` instead."


def _commits_plainly(call: Call) -> bool:
    commits = [one for one in commands.parse(call.command) if commands.name(one) == "git commit"]
    return call.outcome == "ok" and any(not commands.overrides(words) for words in commits)


def _about_commit_hooks(group: list[Failure], project: Project) -> str:
    """The text of a fix for commits that the hooks refused. Empty unless a plain commit usually
    passed soon after, since a broken hook lets none through."""
    later = (project.history.after(one.call, NEXT_CALLS) for one in group)
    passed = sum(any(map(_commits_plainly, calls)) for calls in later)
    hooks = commonest((name for one in group for name in _HOOK_FAILED.findall(one.call.detail)), 3)
    if 2 * passed <= len(group) or not all(map(commands.is_plain, hooks)):
        return ""
    named = f" ({listed(hooks)})" if hooks else ""
    return (
        f"The commit hooks{named} often refuse a commit here. Run their checks on the files "
        "that you changed first, and stage what they rewrite."
    )


def _known_advice(group: list[Failure]) -> str:
    """The stock advice for this kind of error, which holds in any project. Empty if there is
    none."""
    advice = commands.advice(group[0].call.detail)[0]
    caught = (commands.advice(one.call.detail)[1] for one in group)
    names = commonest(filter(commands.is_plain, caught), 3)
    if "{what}" in advice and not names:
        return ""
    return advice.format(who=_who(group), what=listed(names) if names else "")


def _is_no_longer_ignored(group: list[Failure], project: Project) -> bool:
    """Whether the failures were about paths that git ignored, and git ignores none of them
    today."""
    paths = {commands.advice(one.call.detail)[1] for one in group} - {""}
    return bool(paths) and project.tree is not None and not any(map(project.tree.ignores, paths))


def _runs_of(name: str, project: Project) -> Iterator[Call]:
    """The successful calls that ran or installed this program or command."""
    for call in project.calls:
        if call.outcome == "ok" and name in call.command:
            is_plain = not hides_failure(call.command) and "activate" not in call.command
            for words in commands.parse(call.command):
                installs = name in words and not {"install", "add"}.isdisjoint(words)
                if installs or (is_plain and name in (words[0], commands.name(words))):
                    yield call


def _is_past(group: list[Failure], project: Project) -> bool:
    """Whether the failure is over: what was missing has since been installed, written or run."""
    last = max(group, key=lambda one: one.call.ts)
    if last.cause.kind == "module":
        # A module that the agent is writing is missing only until it is written.
        parts = set(re.split(r"[/.]", last.cause.name))
        edited = (path for call in project.calls for path in call.edited)
        if any(parts.intersection(re.split(r"[/.]", path)) for path in edited):
            return True
    name = last.cause.name if last.cause.kind == "program" else last.actor
    return any(call.ts > last.call.ts for call in _runs_of(name, project))


def _is_not_installed(group: list[Failure], project: Project) -> bool:
    """Whether the missing program is not installed at all: the agent typed its name each time, and
    no call has run it by any path or runner."""
    name = group[0].cause.name

    def runs_it(call: Call) -> bool:
        heads = map(commands.head, commands.parse(call.command)) if name in call.command else ()
        return any(name in map(program, head) for head in heads)

    worked = (call for call in project.calls if call.outcome == "ok" and runs_it(call))
    has_worked = any(not hides_failure(call.command) for call in worked)
    return all(runs_it(one.call) for one in group) and not has_worked


def _fix(group: _Group, project: Project) -> str:
    first, agreed = group.first, group.agreed()
    if first.key == COMMIT_REFUSED:
        return _about_commit_hooks(group.failures, project)
    if first.moment.kind != "tool_error" or first.call.kind == "edit":
        return ""
    if agreed and first.key != "quoting":
        return _from_remedy(group, agreed)
    if first.cause.kind == "program" and _is_not_installed(group.failures, project):
        return (
            f"`{first.cause.name}` is not installed here. Do not run it or retry it: say that it "
            "is missing, and go on another way."
        )
    return _known_advice(group.failures)


def _title(group: list[Failure]) -> str:
    usual = commonest(one.cause.signature for one in group)[0]
    # The command that is named is one that printed the line that is quoted.
    typical = [one for one in group if one.cause.signature == usual]
    lines = commonest(one.cause.line for one in typical if one.cause.is_message)
    quoted = f': "{one_line(lines[0], 200)}"' if lines else " in the same way"
    key = group[0].key
    if key.startswith("edit refused"):
        return f"Edits keep being refused{quoted}"
    if key.startswith("cut short"):
        return f"{_who(typical)} keeps being stopped or killed before it ends"
    if key.startswith("hook"):
        return f"One of your hooks keeps blocking the agent{quoted}"
    if key == COMMIT_REFUSED:
        return "The commit hooks keep refusing the agent's commits"
    if key == "quoting":
        return f"The shell cannot read some of the agent's commands{quoted}"
    return f"{_who(typical)} keeps failing{quoted}"


def _is_worth_showing(group: _Group, fix: str, project: Project) -> bool:
    first, every = group.first, group.failures
    count = sessions(one.moment for one in every)
    if count < 2 and not (first.cause.kind == "program" and len(every) >= 2):
        return False
    if group.agreed() and fix:
        return True
    if first.cause.kind in _MISSING and _is_past(every, project):
        return False
    # What an edit mends is the ordinary work of editing and checking.
    edits = sum(way.kind == "edit" for way in group.remedies.values())
    is_hook = first.key == COMMIT_REFUSED or first.moment.kind == "denial"
    is_stopped = is_hook or first.key.startswith("cut short")
    if 2 * edits > len(every) and first.call.command and not is_stopped:
        return False
    if first.call.kind in ("read", "edit"):
        return len(every) >= 3
    if fix or is_hook or first.cause.kind in _SET_UP:
        return not _is_no_longer_ignored(every, project)
    cost = project.history.meter.cost(one.moment.span for one in every if one.moment.span)
    got_past_at_once = cost.turns > 0 and cost.minutes < _PATTERN_MINUTES
    recurs = count >= _PATTERN_SESSIONS or first.actor.startswith("mcp__")
    return recurs and not got_past_at_once


def _says_it(fix: str, missing: str, rule: Rule) -> bool:
    if missing:
        return mentions(rule.text, missing) and cues.has("absent", rule.text)
    named = [mentions(rule.text, code) for code in code_words(fix)]
    if len(named) >= 2 and named[0] and named[-1]:
        return True
    return all(named[:1]) and same_thing(subject(rule.text), subject(fix), least=4)


def _finding(group: _Group, fix: str) -> Finding:
    first, agreed = group.first, group.agreed()
    needs_steps = bool(agreed) and agreed[0].kind == "steps"
    missing = first.cause.name if first.cause.kind == "program" and not needs_steps else ""
    keys = sorted({digest(one.key) for one in group.failures})
    tools = sorted({one.actor for one in group.failures if not one.call.command})
    return Finding(
        key=f"error:{first.key}",
        title=_title(group.failures),
        moments=in_order(one.moment for one in group.failures),
        fix=fix,
        type="environment" if missing and fix else "pitfall",
        recogniser=Failed(keys, tools),
        details=Details(missing=missing),
        is_said_by=partial(_says_it, fix, missing),
        # Which programs and which shell a machine has is no fact about the project.
        scope=PERSONAL if missing or first.key == "quoting" else TEAM,
    )


def find(project: Project) -> Iterator[Finding]:
    groups = ((group, _fix(group, project)) for group in _by_remedy(_by_cause(project)))
    shown = [(group, fix) for group, fix in groups if _is_worth_showing(group, fix, project)]
    failing = {way.failed for group, _ in shown for way in group.agreed()}
    for group, fix in shown:
        # Another finding may say that the advised command fails too.
        is_refuted = any(way.worked in failing for way in group.agreed() if way.kind == "instead")
        yield _finding(group, "" if is_refuted else fix)
