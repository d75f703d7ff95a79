"""The same failure, grouped by its cause, with what then worked.

A failure that an edit mended is the ordinary work of an edit-and-check cycle, and so is an edit
tool's complaint: neither is a finding.
"""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache

from plantrack.analysis.causes import Cause, call_cause
from plantrack.analysis.history import History
from plantrack.analysis.language import commands, cues
from plantrack.analysis.language.sentences import code_words, listed, mentions
from plantrack.analysis.language.subjects import Subject, grouped, same_thing, subject
from plantrack.analysis.records import Call, Moment, digest, in_order, sessions
from plantrack.core.base.text import one_line, plural
from plantrack.core.shell.commands import program as program_of
from plantrack.instructions.rules import Rule
from plantrack.retro.detectors import paths
from plantrack.retro.detectors.base import Finding, Means, Project, Recogniser
from plantrack.retro.signals.remedies import Remedy, culprit, hides_failure, remedy

_MISSING = ("program", "module", "service")
_HOOK_FAILED = re.compile(r"(?m)^(\S.*?)\.{4,}Failed$")
_COMMIT_HOOK = re.compile(r"(?i)\.{4}Failed|husky|lefthook|lint-staged|pre-commit|commit-msg")


@dataclass(frozen=True, slots=True, eq=False)
class _Failure:
    moment: Moment
    cause: Cause
    actor: str  # the command, tool or server that failed
    key: str  # what its repeats share
    remedy: Remedy | None

    @property
    def call(self) -> Call:
        return self.moment.calls[0]

    @property
    def program(self) -> str:
        return self.actor.partition(" ")[0]


def _is_about_here(call: Call, cause: Cause) -> bool:
    """Another machine's gap is not, nor is text that bad quoting made the shell run."""
    misquoted = cause.name and (cause.name.isupper() or f"`{cause.name}`" in call.command)
    return not misquoted and not any(map(commands.is_remote, commands.parse(call.command)))


def _actor(call: Call) -> str:
    if call.command:
        return commands.name(words) if (words := culprit(call)) else ""
    return "__".join(call.tool.split("__")[:2])


def _is_cut_short(call: Call, cause: Cause) -> bool:
    killed = call.exit_code in (137, 143) and cause.kind == "silent"
    return killed or call.outcome == "interrupted"


def _key(call: Call, cause: Cause, actor: str) -> str:
    """What a failure is grouped by. Empty for one that says nothing of the next session."""
    ran = commands.parse(call.command)
    if _is_cut_short(call, cause):
        return f"cut short: {actor}" if actor and call.command else ""
    if call.outcome == "denied":
        theirs = "hook" in cause.line and "plantrack" not in call.detail.lower()
        return f"hook: {cause.signature}" if theirs else ""
    if any(commands.name(w) == "git commit" for w in ran) and _COMMIT_HOOK.search(call.detail):
        return "commit refused"
    if call.kind in ("plan", "ask") or cause.kind == "silent" or not actor:
        return ""
    if call.kind == "edit":
        return "" if commands.is_slip(call.detail) else f"edit refused: {cause.signature[:24]}"
    if any(map(commands.reports_ci, ran)) or not _is_about_here(call, cause):
        return ""
    if call.kind == "read":
        # A file that cannot be read says something about its like, and not about the tool.
        folder, name = posixpath.split(call.relative(call.target))
        inside = call.relative(call.target) != call.target
        kin = posixpath.join(folder, "*" + posixpath.splitext(name)[1])
        return f"{kin}: {cause.signature[:40]}" if inside else ""
    if cause.kind == "quoting":
        return "quoting"
    if cause.kind == "code":
        # Only the very same complaint, about the same place, says more than that code has faults.
        return re.sub(r"\d+(?:\.\d+)?", "", cause.line)
    return "skill" if call.kind == "skill" and "nknown" in cause.line else cause.signature


def _examined(moment: Moment, history: History) -> tuple[Cause, str, str, Remedy | None] | None:
    call = moment.calls[0]
    cause, actor = call_cause(call), _actor(call)
    key = _key(call, cause, actor)
    return (cause, actor, key, remedy(call, history)) if key else None


def _failures(project: Project) -> list[_Failure]:
    wrong_paths = project.derived(paths.misses)
    return [
        _Failure(moment, *found)
        for moment in project.of_kind("tool_error", "denial", "call")
        if moment.id not in wrong_paths and (found := _examined(moment, project.history))
    ]


def _hashed(project: Project) -> list[tuple[str, Moment]]:
    return [(digest(one.key), one.moment) for one in project.derived(_failures)]


class Failed(Recogniser, tag="failure", frozen=True):
    keys: list[str]  # hashes of what the failures are grouped by
    tools: list[str]  # the programs and tools that met them

    def occurrences(self, project: Project) -> Iterable[Moment]:
        keys = set(self.keys)
        return [moment for key, moment in project.derived(_hashed) if key in keys]

    def at_risk(self, project: Project) -> set[str]:
        """A fix may steer the agent to another program, so for one, any shell call is a chance."""
        prefixes = tuple(self.tools)
        return {
            call.session for call in project.calls if call.command or call.tool.startswith(prefixes)
        }


class Signed(Recogniser, tag="error", frozen=True):
    """As format 1 stored it: the hash of one signature, in which all modules were Python's."""

    signature: str

    def occurrences(self, project: Project) -> Iterable[Moment]:
        def hashes(cause: Cause) -> tuple[str, str]:
            return digest(cause.signature), digest(f"No module named '{cause.name}'")

        errors = project.of_kind("tool_error")
        return [one for one in errors if self.signature in hashes(call_cause(one.calls[0]))]

    def at_risk(self, project: Project) -> set[str]:
        return {call.session for call in project.calls if call.command}


RECOGNISERS: tuple[type[Recogniser], ...] = (Failed, Signed)


def _by_cause(failures: list[_Failure]) -> list[list[_Failure]]:
    """Failures with one key, then those whose messages differ in a few words."""
    exact: dict[tuple[str, str], list[_Failure]] = defaultdict(list)
    for one in failures:
        # A vague message means one thing for each program that prints it.
        vague = one.cause.kind in ("other", "usage", "setup") and one.key == one.cause.signature
        exact[one.key, one.program if vague else ""].append(one)

    @cache
    def words(key: str) -> Subject:
        return subject(re.sub(r"<\w+>", "", key))

    def about(group: list[_Failure]) -> Subject:
        loose = group[0].cause.kind == "other" and group[0].call.kind != "read"
        return words(group[0].key) if loose else frozenset()

    def same(one: list[_Failure], other: list[_Failure]) -> bool:
        kin = one[0].call.kind == other[0].call.kind and one[0].moment.kind == other[0].moment.kind
        # Two programs that use like words need not mean the same.
        if one[0].moment.kind == "tool_error" and one[0].key != other[0].key:
            kin = kin and one[0].program == other[0].program
        return kin and same_thing(about(one), about(other), least=3)

    largest_first = sorted(exact.values(), key=len, reverse=True)
    return [
        [one for part in parts for one in part] for parts in grouped(largest_first, about, same)
    ]


def _agreed(group: list[_Failure]) -> list[Remedy]:
    """The remedies of one kind that worked in two sessions. For a plain gap, one is enough."""
    failing = {one.actor for one in group}
    votes: dict[tuple[str, str], dict[str, Remedy]] = defaultdict(dict)
    for one in group:
        found = one.remedy
        # What fails in the same way is no way out.
        if found and not (found.kind == "instead" and found.worked in failing):
            for name in found.names:
                votes[found.kind, name].setdefault(one.call.session, found)
    least = 1 if group[0].cause.kind in (*_MISSING, "setup", "usage") else 2
    best = max(votes.values(), key=len, default={})
    return list(best.values()) if len(best) >= least else []


def _steps(group: list[_Failure]) -> list[str]:
    """The steps that came first, in their order: those of two sessions, or else the commonest."""
    ways = [one.remedy for one in group if one.remedy and one.remedy.kind == "steps"]
    spellings: dict[str, list[str]] = defaultdict(list)
    for way in ways:
        for name, spelled in zip(way.names, way.worked.splitlines(), strict=True):
            spellings[name].append(spelled)
    usual = sorted(spellings, key=lambda name: -len(spellings[name]))
    kept = [name for name in usual[:3] if len(spellings[name]) >= 2] or usual[:1]
    return [
        min(spellings[name], key=len) for name in sorted(kept, key=lambda n: "install" not in n)
    ]


def _by_remedy(groups: list[list[_Failure]]) -> list[list[_Failure]]:
    """Causes that one step or one program gets round are one finding."""
    merged: list[list[_Failure]] = []
    by_way: dict[str, list[_Failure]] = {}
    for group in sorted(groups, key=len, reverse=True):
        first, ways = group[0], []
        if first.actor.startswith("mcp__") and any(
            o.remedy and o.remedy.kind == "tool" for o in group
        ):
            ways = [first.actor]
        elif (agreed := _agreed(group)) and agreed[0].kind == "steps":
            ways = ["steps of " + step.partition(" ")[0] for step in _steps(group)]
        elif agreed and agreed[0].kind == "instead":
            # One program gets one advice, though several ways round it have worked.
            ways = [agreed[0].worked, "in place of " + agreed[0].failed]
        home = next((by_way[way] for way in ways if way in by_way), None)
        if home is None:
            merged.append(home := [])
        home += group
        by_way |= dict.fromkeys(ways, home)
    return merged


def _commonest(values: Iterable[str], most: int = 1) -> list[str]:
    return [value for value, _ in Counter(filter(None, values)).most_common(most)]


def _with(group: list[_Failure], most: int = 1) -> str:
    phrases = _commonest((one.cause.phrase for one in group), most)
    return f" with {listed(phrases, 'or')}" if phrases else ""


def _who(group: list[_Failure], hedged: bool = False) -> str:
    """What failed. If `hedged`, each command that may have, where the message does not say."""
    actor = _commonest(one.actor for one in group)[0]
    if group[0].call.kind == "read":
        return f"Reading `{group[0].key.partition(': ')[0]}`"
    if actor.startswith("mcp__"):
        return f"The `{actor.removeprefix('mcp__')}` MCP server"
    if not group[0].call.command:
        return f"The {actor} tool"
    # Of `a && b`, the one that failed is the one that every failing call ran.
    first, *rest = (commands.parse(one.call.command) for one in group)
    always = set(map(commands.name, first)).intersection(*(map(commands.name, x) for x in rest))
    named = subject(actor.rpartition(" ")[2]) & subject(group[0].cause.line)
    acting = (commands.name(words) for words in first if not commands.is_search(words))
    suspects = [name for name in dict.fromkeys(acting) if name in always]
    if hedged and not named and len(suspects) > 1:
        return listed(suspects, "or")
    return f"`{always.pop() if len(always) == 1 else actor}`"


def _service(cause: Cause) -> str:
    if "Docker daemon" in cause.signature:
        return "The Docker daemon"
    return f"The service on port {cause.port}" if cause.port else "A service that the project needs"


def _in_place_of(missing: str, way: Remedy) -> str:
    words = way.worked.split()
    for at, word in enumerate(words):
        if program_of(word).rstrip("0123456789.") == missing.rstrip("0123456789."):
            return f"run `{' '.join(words[: at + 1])}` instead."
    # `uv run pytest` takes the place of `python -m pytest`, and not of `python`.
    whole = way.failed != missing
    return f"run `{way.worked}`, not `{way.failed}`." if whole else f"run `{way.worked}` instead."


def _from_remedy(group: list[_Failure], agreed: list[Remedy]) -> str:
    cause, kind = group[0].cause, agreed[0].kind
    way = max(agreed, key=lambda way: (agreed.count(way), len(way.worked)))
    if kind == "steps":
        steps = _steps(group)
        if cause.kind == "service":
            return f"{_service(cause)} is not always up: start it with {listed(steps)}."
        who = _who(group) if len({one.actor for one in group}) == 1 else "a command"
        return f"If {who} fails here{_with(group, 2)}, run {listed(steps)}, then try again."
    if kind == "tool":
        who = _who(group).replace("The", "the", 1)
        advice = f"do not retry it: use `{way.names[0]}` in the shell instead"
        return f"If {who} fails{_with(group)}, {advice}."
    if kind == "flags":
        command = way.names[0].removesuffix(way.failed).strip()
        other = f": use `{way.worked}` instead" if way.worked else ""
        return f"`{command}` does not take `{way.failed}` here{other}."
    if group[0].call.kind == "skill":
        return f"There is no skill `{way.failed}`: its name is `{way.worked}`."
    if cause.kind == "program":
        return f"`{cause.name}` is not on the PATH here: {_in_place_of(cause.name, way)}"
    own = [one for one in group if one.remedy and one.remedy.failed == way.failed]
    return f"`{way.failed}` fails here{_with(own)}: run `{way.worked}` instead."


def _from_cause(group: list[_Failure]) -> str:
    """The fix for a failure that nothing got round, where its message says enough."""
    first, cause, who = group[0], group[0].cause, _who(group)
    if first.key == "commit refused":
        hooks = _commonest((n for one in group for n in _HOOK_FAILED.findall(one.call.detail)), 3)
        named = f" ({listed(hooks)})" if hooks and all(map(commands.is_plain, hooks)) else ""
        return (
            f"The commit hooks{named} often refuse a commit here. Run their checks on the files "
            "that you changed first, and stage what they rewrite."
        )
    if first.key == "skill":
        names = _commonest((o.call.target for o in group if commands.is_plain(o.call.target)), 3)
        return (
            f"There is no skill {listed(names, 'or')} here: call only those that are listed."
            if names
            else ""
        )
    if first.moment.kind != "tool_error" or first.call.kind == "edit":
        return ""
    if advice := commands.advice(first.call.detail)[0]:
        caught = (commands.advice(one.call.detail)[1] for one in group)
        what = _commonest(filter(commands.is_plain, caught), 3)
        if what or "{what}" not in advice:
            return advice.format(who=who, what=listed(what) if what else "")
    port = f"Port {cause.port}" if cause.port else "Its port"
    return {
        "busy": f"{port} is often taken when {who} starts: check whether the server is already "
        "running before you start another.",
        "setup": f"{who} fails here{_with(group)}: do not retry it, and look up how this project "
        "does it.",
        "program": f"`{cause.name}` is not installed here. Do not run it or retry it: say that it "
        "is missing, and go on another way.",
        "module": f"The module `{cause.name}` is not installed here. Ask before installing it, or "
        "do without it.",
        "service": f"{_service(cause)} is out of reach here. Say so instead of retrying.",
        "timeout": f"{who} outlasts the shell tool's time limit: run it in the background, or "
        "with a longer timeout.",
    }.get(cause.kind, "")


def _is_past(group: list[_Failure], project: Project) -> bool:
    """Whether a gap was since filled: the program was installed, or its command ran as it was."""
    last = max(group, key=lambda one: one.call.ts)
    name = last.cause.name
    if last.cause.kind == "module":
        # A module that the agent is writing is missing only until it is written.
        parts = set(re.split(r"[/.]", name))
        if any(parts & set(re.split(r"[/.]", p)) for call in project.calls for p in call.edited):
            return True
    needle = name if last.cause.kind == "program" else last.actor
    for call in project.calls:
        if call.outcome == "ok" and needle in call.command and call.ts > last.call.ts:
            for words in commands.parse(call.command):
                if name in words and {"install", "add"} & set(words):
                    return True
                plain = not hides_failure(call.command) and not re.search(
                    r"activate|\w=", call.command
                )
                if plain and commands.name(words) == last.actor:
                    return True
    return False


def _cause(call: Call, history: History) -> Cause:
    return call_cause(call)


def _particular(cause: Cause, causes: list[Cause]) -> str:
    """The cause's phrase, with what tells it from other errors. `…` stands for any text."""
    if cause.phrase and cause.line.endswith("....Failed"):
        return f"{cause.phrase}…Failed"  # pre-commit prints the hook's name when it passes too.
    alike = [other.line for other in causes if other.phrase == cause.phrase]
    names = [set(re.findall(r"[/\\]([\w.-]*\w)(?![\w./\\-]*\w)", line)) for line in alike]
    shared = min(set.intersection(*names), default="")
    if not cause.phrase or not shared or shared in cause.phrase:
        return cause.phrase
    return "…".join(sorted((cause.phrase, shared), key=cause.line.find))


def remembered(moments: list[Moment], history: History) -> list[str]:
    """The few parts of their messages by which nearly all of these failures can be known."""
    causes = [_cause(one.calls[0], history) for one in moments if one.kind == "tool_error"]
    # That a file is missing or a command timed out says nothing of which.
    telling = [c for c in causes if c.kind != "timeout" and not paths.ABSENT.search(c.phrase)]
    examples = {cause.phrase: cause for cause in telling}
    particular = {phrase: _particular(cause, telling) for phrase, cause in examples.items()}
    phrases = [particular[cause.phrase] for cause in telling]
    usual = _commonest(phrases, 4)
    return usual if 5 * sum(phrase in usual for phrase in phrases) >= 4 * len(moments) else []


def _title(group: list[_Failure]) -> str:
    first, usual = group[0], _commonest(one.cause.signature for one in group)[0]
    # The command that is named is one that printed the line that is quoted.
    typical = [one for one in group if one.cause.signature == usual]
    who = _who(typical, hedged=first.cause.kind != "timeout")
    line = one_line("".join(_commonest(one.cause.line for one in typical)), 200)
    if first.key.startswith("edit refused"):
        return f'Edits keep being refused: "{line}"'
    if first.key.startswith("cut short"):
        return f"{who} keeps being stopped or killed before it ends"
    if first.moment.kind == "denial":
        return f'One of your hooks keeps blocking the agent: "{line}"'
    if first.key == "commit refused":
        return "The commit hooks keep refusing the agent's commits"
    if first.key == "quoting":
        return f'The shell cannot read some of the agent\'s commands: "{line}"'
    return f'{who} keeps failing: "{line}"'


def _finding(group: list[_Failure], project: Project) -> Finding | None:
    first, moments = group[0], in_order(one.moment for one in group)
    cause, agreed = first.cause, _agreed(group)
    edited = sum(bool(one.remedy and one.remedy.kind == "edit") for one in group)
    if sessions(moments) < 2 and not (cause.kind == "program" and len(group) >= 2):
        return None
    # A file that was too large, or a stopped command, costs too little for two to matter.
    cut_short = first.key.startswith("cut short")
    if (cut_short or first.call.kind in ("read", "edit")) and len(group) < 3:
        return None
    # A slip with one of the host's own tools is not the project's to mend, unless it is constant.
    own_tool = first.call.kind not in ("shell", "read", "edit", "search", "skill")
    own_tool = own_tool and not first.actor.startswith("mcp__")
    if own_tool and sessions(moments) < 3:
        return None
    special = first.key in ("commit refused", "quoting") or first.moment.kind != "tool_error"
    special = special or cut_short or first.call.kind == "edit"
    if not (agreed or special) and 2 * edited > len(group):
        return None
    if not (agreed or special) and cause.kind == "code" and sessions(moments) < 3:
        return None
    if not agreed and cause.kind in (*_MISSING, "setup") and _is_past(group, project):
        return None
    fix = _from_remedy(group, agreed) if agreed and not special else _from_cause(group)
    # Any command fails twice in the same way, sooner or later.
    if not (fix or special) and first.call.command and sessions(moments) < 3:
        return None
    gap = cause.kind in _MISSING and not (agreed and agreed[0].kind == "steps")
    gap = gap and not (agreed and cause.kind != "program")
    retried = sum(bool(one.remedy and one.remedy.kind == "again") for one in group)
    notes = [f"A later try worked {plural(retried, 'time')}."] if retried and not fix else []
    return Finding(
        key=f"error:{first.key}",
        title=_title(group),
        moments=moments,
        fix=fix,
        type="environment" if gap else "pitfall",
        recogniser=Failed(
            sorted({digest(one.key) for one in group}),
            sorted({one.actor for one in group if not one.call.command}),
        ),
        means=Means(missing=cause.name if gap else ""),
        notes=notes,
    )


def find(project: Project) -> Iterator[Finding]:
    groups = _by_remedy(_by_cause(project.derived(_failures)))
    found = [(group, finding) for group in groups if (finding := _finding(group, project))]
    failing = {agreed[0].failed for group, _ in found if (agreed := _agreed(group))}
    for group, finding in found:
        agreed = _agreed(group)
        if agreed and agreed[0].kind == "instead" and agreed[0].worked in failing:
            finding.fix = ""  # Another finding says that this way fails too.
        yield finding


def covers(rule: Rule, finding: Finding) -> bool:
    if missing := finding.means.missing:
        return mentions(rule.text, missing) and cues.has("absent", rule.text)
    named = code_words(finding.fix)
    if len(named) >= 2 and all(mentions(rule.text, code) for code in (named[0], named[-1])):
        return True
    about_it = all(mentions(rule.text, code) for code in named[:1])
    return about_it and same_thing(subject(rule.text), subject(finding.fix), least=4)
