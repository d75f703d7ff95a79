"""Written rules: the commands and paths that they forbid, and the checks that they ask for."""

import re
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property

from plantrack.analysis.language import commands, cues
from plantrack.analysis.language.commands import Habit
from plantrack.analysis.language.sentences import (
    code_words,
    follows,
    forbids,
    is_negative,
    is_question,
    mentions,
)
from plantrack.core.shell import patterns


@dataclass(frozen=True)
class Duty:
    """Checks that must have run since the last edit."""

    checks: tuple[str, ...]
    before: str  # a command, such as `git push`, or "" for the end of the work


@dataclass(frozen=True)
class Rule:
    """Something that the agent is already told."""

    place: str  # AGENTS.md:12, or an entry's id
    text: str
    heading: str = ""  # of its section, which may say when it holds
    in_use: frozenset[str] = frozenset()  # the programs that any of the project's lines call for
    hosts: tuple[str, ...] = ()  # the only ones that read it, unless all may
    since: datetime | None = None  # when it was written, where git or the journal shows that
    # An accepted fix knows its id, and what it forbids.
    fix: str = ""
    habit: Habit | None = None
    condition: str = ""  # the line that introduces its list: "Before you push:"
    last: int = 0  # its last line, where it stands in a file
    is_scoped: bool = False  # its file holds for some paths only, which a command seldom shows

    @property
    def file(self) -> str:
        return self.place.rpartition(":")[0]

    @property
    def first(self) -> int:
        return int(self.place.rpartition(":")[2])

    @cached_property
    def is_limited(self) -> bool:
        """Whether what stands above it says that it holds only sometimes."""
        condition = cues.without("everywhere", self.condition)
        if cues.has("condition", condition) or cues.has("limit", condition):
            return True
        heading = cues.without("everywhere", self.heading)
        return any(cues.has("opens_limit", text.lstrip("*_ ")) for text in (condition, heading))

    @cached_property
    def forbids(self) -> list[Habit]:
        if self.habit:
            return [self.habit]
        if self.is_scoped:
            return []
        text = self.text
        if cues.has("lists_bans", self.condition or self.heading) and not is_negative(text):
            text = f"Never run {text}" if text.startswith("`") else f"Never {text}"
        # "The web app uses pnpm" does not rule out the `npm install` of another line.
        return [
            replace(habit, asks=habit.asks or self.is_limited)
            for habit in forbidden(text)
            if not habit.instead or habit.name not in self.in_use or mentions(self.text, habit.name)
        ]

    @cached_property
    def duty(self) -> Duty | None:
        if self.is_scoped or not (checks := _checks(self.text)) or self._has_only_if():
            return None
        for sentence in sentences_of(self.text):
            before = _occasion(sentence)
            if before is not None:
                return Duty(_checks(sentence) or checks, before)
        # Under such a line, "Lint errors: run `x`" is advice, and no step.
        is_step = _STEP.fullmatch(self.text) or _RUN.match(self.text)
        for above in (self.condition, self.heading) if is_step else ():
            if (before := _occasion(above)) is not None:
                return Duty(checks, before)
        # "Always run the tests with `pytest -x`" says how, and not when.
        always = re.search(r"(?i)\balways run:? `", self.text)
        if always and not cues.has("negation", self.text) and not self.is_limited:
            return Duty(checks, "")
        return None

    @cached_property
    def duty_in_words(self) -> Duty | None:
        """The checks that the rule asks for in words, as "Before committing, ensure that tests
        pass" does. They are jobs, such as `test`, and not commands."""
        if self.duty or self.is_scoped or self._has_only_if():
            return None
        for sentence in sentences_of(self.text):
            before = _occasion(sentence)
            is_step = cues.has("imperative", sentence) or "pass" in sentence
            if before is None and is_step:
                before = _occasion(self.condition or self.heading)
            jobs = tuple(job for job, words in _JOBS.items() if re.search(words, sentence.lower()))
            if before is not None and jobs and re.search(r"(?i)\b(?:run|pass|succeed)", sentence):
                return None if is_negative(sentence) else Duty(jobs, before)
        return None

    def _has_only_if(self) -> bool:
        condition = re.sub(r"(?i)\bif you (?:skip|forget|don't|do not)\b", "", self.condition)
        return cues.has("only_if", self.text) or cues.has("only_if", condition)


def sentences_of(text: str) -> list[str]:
    return re.split(r"(?<=[.!?])(?<! \.)(?<!\.\.)(?<!e\.g\.)\s+|(?<=[。！？])", text)


def _checks(text: str) -> tuple[str, ...]:
    found = (
        commands.name(words)
        for code in dict.fromkeys(code_words(text))
        for words in commands.parse(code)
        if commands.is_check(words) or commands.is_formatter(words)
        if not forbids(text, code, reach=2)
    )
    return tuple(dict.fromkeys(found))


def _occasion(text: str) -> str | None:
    """The command before which the text wants something done: "" for the end of the work, and None
    if it names no occasion."""
    return next((command for cue, command in _OCCASIONS.items() if cues.has(cue, text)), None)


# Commands, perhaps with a box to tick before them and a remark after them.
_STEP = re.compile(r"(?:\[.\] )?`[^`]+`(?:(?:,| and|, and) `[^`]+`)*[^`]*")
_RUN = re.compile(r"(?i)(?:\[.\] )?(?:always |first,? |then )?(?:run|ensure|make sure|\w+ with)\b")
_JOBS = {"test": r"\btests\b|\btest suite", "lint": r"\blint", "types": r"\btype[- ]?check"}
_COMMIT_ONLY_FLAGS = ("--no-verify", "--amend")
_NO_PUSH = re.compile(
    r"(?:never|dont|do not) (?:commit or |directly |`?git )*push`? (?:\w+ )?to (?:the )?"
    r"`?(main|master)"
)
_OCCASIONS = {
    "before_commit": "git commit",
    "before_push": "git push",
    "before_review": "gh pr create",
    "before_done": "",
}


def _names_tool(text: str, tool: str) -> bool:
    return f"`{tool}" in text if tool in commands.EVERYDAY else mentions(text, tool)


def prefers(text: str, wanted: str, other: str) -> bool:
    """Whether the text asks for one tool in place of another: "use pnpm", "pnpm, not npm"."""
    if not _names_tool(text, wanted) or forbids(text, wanted, reach=2):
        return False
    chosen = follows("use", text, wanted, reach=0) and not cues.has("others_use", text)
    return chosen or forbids(text, other, reach=2)


def _declares(rule: str, tool: str) -> bool:
    """Whether a line gives the tool as the project's, and no other: "Package manager: pnpm"."""
    alone = not any(mentions(rule, other) for other in commands.rivals(tool) if other != "python")
    named = cues.has("chosen_tool", rule) and _names_tool(rule, tool)
    return named and alone and not forbids(rule, tool, reach=2)


def only_names(text: str, tool: str) -> bool:
    """Whether a short remark names the tool as the one to use, with no complaint about it: "it's a
    pnpm repo"."""
    complains = is_question(text) or any(cues.has(name, text) for name in ("symptom", "persists"))
    brief = len(text.split()) <= 10
    return brief and not complains and _names_tool(text, tool) and not forbids(text, tool, reach=2)


def _replaces(rule: str, wanted: str, other: str) -> bool:
    if not _names_tool(rule, other) and (other != "python" or not mentions(rule, other)):
        # "Run `bun run changeset`" asks for one command, and chooses no tool.
        alone = not re.search(rf"\b{wanted} (?:run|x|exec)\b|`{wanted} [\w-]", rule)
        chosen = (alone and prefers(rule, wanted, other)) or _declares(rule, wanted)
        return other in commands.displaced_by(wanted) and chosen
    # "Not `npm publish`" is about one subcommand, and not about the tool.
    partly = re.search(rf"`{other} [\w-]", rule)
    return (
        not partly
        and _names_tool(rule, wanted)
        and forbids(rule, other, reach=1)
        and not forbids(rule, wanted, reach=1)
    )


def _is_outright(sentence: str, word: str) -> bool:
    """Whether a sentence bans a command with nothing added, other than a reason or a remedy.

    There is no listing the ways to limit a ban ("between edits", "on a dirty tree"), so any other
    word after the command counts as one.
    """
    folded = cues.fold(sentence)
    spans = (span for span in re.finditer(r"`[^`]*`", folded) if mentions(span[0], word))
    named = next(spans, None) or re.search(rf"(?<![\w-]){re.escape(word.lower())}(?!\w)", folded)
    before = re.sub("`[^`]*`", " ", folded[: named.start()] if named else folded)
    before = cues.without("everywhere", before)
    after = re.sub("`[^`]*`", " ", folded[named.end() :] if named else "")
    rest = re.split(r"[;:(—–]|[.!](?: |$)| --? |, (?!or |and |nor )", after)[0]
    rest = cues.without("everywhere", rest)
    if reason := cues.find("reason", rest):
        rest = rest[: reason[0].start()]
    is_order = cues.has("bans", before) or cues.has("imperative", before) or not named
    is_order = is_order or cues.has("lasting", before) or not sentence.isascii()
    is_limited = cues.has("scope", before) or cues.has("limit", before)
    added = set(re.findall(r"\w+", rest)) - cues.words("adds_nothing")
    return is_order and not is_limited and not added


def _is_scoped(rule: str, habit: Habit) -> bool:
    """Whether the ban holds only sometimes: "no `npm run build` during development"."""
    if habit.instead:
        # "Use uv for dependencies" says what the tool is for.
        return cues.has("if_possible", rule) or cues.has("opens_limit", rule)
    if "paths" in habit.pattern:
        return cues.has("limit", rule)
    words = habit.pattern.get("any", [])[:1] + habit.pattern["command"][-1:]
    for word in words:
        for sentence in sentences_of(rule):
            if mentions(sentence, word) and cues.has("negation", sentence):
                return not _is_outright(sentence, word)
    return cues.has("limit", rule)


def forbidden(rule: str) -> list[Habit]:
    """The commands and paths that a written rule forbids."""
    # "Rewind does not use `git reset`" describes the product.
    rule, said = re.sub(r"(?i)\bdoes(?: not|n't)\b", "does", rule), rule
    if branch := _NO_PUSH.search(cues.fold(rule)):
        typed = f"git push origin {branch[1]}"
        asks = cues.has("condition", cues.fold(rule).replace(branch[0], ""))
        return [Habit(typed, patterns.stored(typed) or {}, said, asks)]
    found = [
        commands.swap(program, rival)
        for rival in commands.TOOLS
        if rival in rule
        for program in commands.rivals(rival)
        if _replaces(rule, rival, program)
    ]
    for habit in commands.HABITS:
        spellings = [
            " ".join([habit.pattern["command"][-1], flag]) for flag in habit.pattern.get("any", [])
        ]
        # Only git's commit has these two, and "force-push" is its own name.
        spellings += [one for one in habit.pattern.get("any", []) if one in _COMMIT_ONLY_FLAGS]
        spellings += ["force-push", "force push"] if habit.name == "git push --force" else []
        named = any(forbids(rule, spelling) for spelling in [habit.name, *spellings] if spellings)
        named |= cues.has(f"instead of {habit.name}", rule, "topics") and not is_negative(rule)
        if named or ("any" not in habit.pattern and cues.has(habit.name, rule, "topics")):
            found.append(habit)
    for code in dict.fromkeys(code_words(rule)):
        words = code.split()
        if not words or not commands.is_plain(code) or any(habit.covers(words) for habit in found):
            continue
        if (
            len(words) == 1
            and re.search("[/.]", code)
            and follows("hands_off", rule, code, reach=3)
        ):
            found.append(Habit(code, {"paths": [code]}, said))
        elif (
            forbids(rule, code, reach=2)
            and not follows("absent", rule, code, 0)
            and (commands.is_known(words) or follows("run", rule, code, 0))
        ):
            head = commands.head(words)
            flags = [word for word in words if word.startswith("-")]
            if len(words) == len(head) + len(flags) and len(flags) <= 1:
                pattern = {"command": head} | ({"any": flags} if flags else {})
                found.append(Habit(code, pattern, said))
    # "Never push without asking" and "never push to main" hold only sometimes.
    conditional = cues.has("condition", rule)
    return [
        replace(
            habit,
            asks=conditional
            or _is_scoped(rule, habit)
            or (habit.asks and "any" not in habit.pattern),
        )
        for habit in found
    ]


def calls_for(rule: Rule, name: str) -> bool:
    """Whether the rule tells the agent to run this."""
    if forbids(rule.text, name) or is_negative(rule.text):
        return False
    in_code = any(mentions(code, name) for code in code_words(rule.text))
    return in_code or follows("use", rule.text, name, reach=0)
