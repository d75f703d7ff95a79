"""Read a person's sentences: what they are about, what they forbid, how they would be kept."""

import re
from dataclasses import replace
from functools import lru_cache

from plantrack.core.redact import redact
from plantrack.core.text import one_line
from plantrack.retro.language import commands, cues
from plantrack.retro.language.commands import Habit
from plantrack.retro.signals.corrections import PASTED

_CODE = re.compile(
    r"`([^`\n]+)`|(?<![\w`])(--?[A-Za-z][\w-]*|\w[\w-]*(?:[._/][\w*-]+)+/?|\w+/|\w+\(\)"
    r"|[A-Z][a-z]+(?:-[A-Za-z]+){2,})"  # a trailer or a header: Co-Authored-By
)
_CJK = r"[\u3040-\u30ff\u4e00-\u9fff]"


def own_words(text: str) -> str:
    """A prompt without what was pasted into it."""
    return re.sub(PASTED, "", text).strip()


def sentences(text: str) -> list[str]:
    parts = re.split(r"(?<=[.!?])(?<! \.)(?<!e\.g\.)\s+|(?<=[。！？])|\n", own_words(text))
    return [line for part in parts if (line := one_line(part).strip("-*\\ "))]


def is_question(sentence: str) -> bool:
    return sentence.rstrip("!. ").endswith(("?", "？"))


def code_words(text: str) -> list[str]:
    """Flags, paths, identifiers and whatever stands in backticks."""
    return [quoted or bare for quoted, bare in _CODE.findall(text)]


@lru_cache(maxsize=65536)
def subjects(text: str) -> frozenset[str]:
    """The words that say what a text is about, less their endings."""
    folded = cues.fold(text)
    words = re.findall(r"[^\W_]{3,}", re.sub(_CJK, " ", folded))
    kept = [word for word in words if not cues.whole("common").fullmatch(word)]
    stems = [re.sub(r"(?<=\w{3})(?:ing|ed|es|s|e)$", "", word) for word in kept]
    return frozenset([*stems, *re.findall(f"(?=({_CJK}{{2}}))", folded)])


def alike(one: frozenset[str], other: frozenset[str], least: int = 1) -> bool:
    """Whether the shorter of two texts is mostly in the other, and the other adds little."""
    shared, (fewer, more) = len(one & other), sorted((len(one), len(other)))
    return shared >= least and 3 * shared >= 2 * fewer and 3 * shared >= more


def _mentions(text: str, phrase: str) -> list[re.Match[str]]:
    if phrase not in text:
        return []  # Most phrases are absent, and each would compile an expression.
    return list(re.finditer(rf"(?<![a-z0-9_-]){re.escape(phrase)}(?![a-z0-9_-])", text))


def mentions(text: str, phrase: str) -> bool:
    return bool(_mentions(cues.fold(text), cues.fold(phrase)))


def follows(cue: str, text: str, phrase: str, reach: int = 4) -> bool:
    """Whether the phrase comes within `reach` words after a cue, in the same clause."""
    folded = cues.fold(text)
    for mention in _mentions(folded, cues.fold(phrase)):
        clause = re.split(r"[,;:!?。、\n]|\. | - ", folded[: mention.start()])[-1]
        if any(
            len(re.findall(r"\w\S*", clause[hit.end() :])) <= reach
            for hit in cues.find(cue, clause)
        ):
            return True
    return False


def ends_phrase(text: str, name: str) -> bool:
    """Whether the name is a noun: "don't touch the api", and not "the api response"."""
    folded = cues.fold(text).replace("`", "")
    ends = (mention.end() for mention in _mentions(folded, cues.fold(name)))
    return any(cues.has("whole_path", folded[end:].removeprefix("/")) for end in ends)


def forbids(text: str, phrase: str, reach: int = 4) -> bool:
    """Whether the text says not to use the phrase: "pas de add -A", "pnpm, not npm"."""
    # "Don't forget X" and "never commit without X" ask for it.
    wanted = follows("insists", text, phrase)
    return not wanted and follows("negation", text, phrase, reach)


def asks_to_run(text: str, command: str) -> bool:
    """Whether a prompt spells a command out, and not to complain of it."""
    return " " in command and any(
        mentions(part, command)
        and not cues.has("negation", part)
        and not cues.has("reproach", part)
        for part in sentences(text)
    )


def _refuses(words: list[str]) -> bool:
    """Whether an opening "no" is a sigh. To drop any other would turn a ban into its opposite."""
    sentence = " ".join(words)
    if not words[1].replace("'", "").rstrip(",").isalpha() or words[2].lower() == "of":
        return False
    return cues.has("refusal", sentence) and not cues.has("remark", sentence)


def as_instruction(sentence: str) -> str:
    """The person's sentence without its sighs: "no, I told you, use tabs" is "Use tabs."."""
    words = sentence.split()
    filler = cues.whole("filler")
    while True:
        lengths = range(min(8, len(words) - 2), 0, -1)
        starts = ((n, cues.fold(" ".join(words[:n])).strip(",.:;!- ")) for n in lengths)
        drop = next((n for n, start in starts if not start or filler.fullmatch(start)), 0)
        # "No, use tabs" and "no use tabs" sigh, and "No tabs" forbids.
        bare_no = drop == 1 and words[0].lower() == "no"
        waits = drop == 1 and words[0].lower() == "wait" and words[1] in ("for", "until")
        if not drop or waits or (bare_no and not _refuses(words)):
            break
        words = words[drop:]
    text = re.sub(r"(?i)[, ]+(please|thanks|stp|I told you)$", "", " ".join(words).rstrip("!.。 "))
    first = text.split(" ", 1)[0]
    is_tool = first in commands.TOOLS and first not in commands.EVERYDAY
    if (first.isalpha() or "'" in first or first.endswith("-moi")) and not is_tool:
        text = text[:1].upper() + text[1:]
    return text + ("。" if re.search(_CJK + "$", text) else ".")


def _orders_for_good(sentence: str) -> bool:
    """A symptom or a feature may start with "always" too, so a way of working must follow."""
    rest = cues.without("lasting", sentence)
    return rest != cues.fold(sentence) and cues.has(
        "work", as_instruction(rest.strip(" ,:") + " .")
    )


def is_standing(sentence: str) -> bool:
    """Whether an instruction is meant to hold beyond the task at hand."""
    lasting = any(cues.has(name, sentence) for name in ("standing", "decision", "personal"))
    lasting = lasting or _orders_for_good(sentence)
    return lasting and not any(cues.has(name, sentence) for name in ("not_standing", "remark"))


def is_negative(sentence: str) -> bool:
    """Whether a sentence forbids something. "Use tabs, not spaces" asks for tabs."""
    return cues.has("bans", sentence) and not cues.has("insists", sentence)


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
    """Whether a short remark holds up a tool, with no complaint about it: "it's a pnpm repo"."""
    complains = is_question(text) or any(cues.has(name, text) for name in ("symptom", "persists"))
    brief = len(text.split()) <= 10
    return brief and not complains and _names_tool(text, tool) and not forbids(text, tool, reach=2)


def _replaces(rule: str, wanted: str, other: str) -> bool:
    if not mentions(rule, other):
        displaced = other in commands.displaced_by(wanted)
        return displaced and (prefers(rule, wanted, other) or _declares(rule, wanted))
    # "Not `npm publish`" is about one subcommand, and not about the tool.
    partly = re.search(rf"`{other} [\w-]", rule)
    return (
        not partly
        and _names_tool(rule, wanted)
        and forbids(rule, other, reach=1)
        and not forbids(rule, wanted, reach=1)
    )


def _is_scoped(rule: str, habit: Habit) -> bool:
    """Whether the ban holds in some places only: "no `npm run build` during development"."""
    if habit.instead:
        # "Use uv for dependencies" says what the tool is for.
        return cues.has("if_possible", rule)
    words = habit.pattern.get("command", [])[-1:]
    clauses = re.split(r"[;:(—]|[.!] | - ", cues.without("everywhere", rule))
    own = [clause for clause in clauses if any(mentions(clause, word) for word in words)]
    return any(cues.has("scope", re.sub("`[^`]*`", "", clause)) for clause in own[:1])


def forbidden(rule: str) -> list[Habit]:
    """The commands and paths that a written rule forbids."""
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
        named = any(forbids(rule, spelling) for spelling in [habit.name, *spellings] if spellings)
        named |= cues.has(f"instead of {habit.name}", rule, "topics") and not is_negative(rule)
        if named or ("any" not in habit.pattern and cues.has(habit.name, rule, "topics")):
            found.append(habit)
    for code in code_words(rule):
        words = code.split()
        if not words or not commands.is_plain(code) or any(habit.covers(words) for habit in found):
            continue
        if (
            len(words) == 1
            and re.search("[/.]", code)
            and follows("hands_off", rule, code, reach=3)
        ):
            found.append(Habit(code, {"paths": [code]}, rule))
        elif (
            forbids(rule, code, reach=2)
            and not follows("absent", rule, code, 0)
            and (commands.is_known(words) or follows("run", rule, code, 0))
        ):
            head = commands.head(words)
            flags = [word for word in words if word.startswith("-")]
            if len(words) == len(head) + len(flags) and len(flags) <= 1:
                pattern = {"command": head} | ({"any": flags} if flags else {})
                found.append(Habit(code, pattern, rule))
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


def inert(text: str) -> str:
    """A fix's text as one line that can neither close a marked section nor import a file."""
    line = one_line(redact(text)).replace("<!--", "<!-\u2011").replace("-->", "\u2011->")
    # Outside backticks, hosts replace `@path` with that file's content.
    parts = re.split(r"(`[^`]*`)", line)
    parts[::2] = [re.sub(r"(?<![\w`])@[\w./~-]*\w", r"`\g<0>`", part) for part in parts[::2]]
    return "".join(parts)
