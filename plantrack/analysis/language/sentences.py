"""Read a person's sentences: what they ask or forbid, and how they would be kept as a rule."""

import re
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

from plantrack.analysis.language import commands, cues
from plantrack.analysis.language.subjects import CJK
from plantrack.core.base.redact import redact
from plantrack.core.base.text import one_line

_CODE = re.compile(
    r"`([^`\n]+)`|(?<![\w`])(--?[A-Za-z][\w-]*|\w[\w-]*(?:[._/][\w*-]+)+/?|\w+/|\w+\(\)"
    r"|[A-Z][a-z]+(?:-[A-Za-z]+){2,})"  # a trailer or a header: Co-Authored-By
)
# Code blocks, quotations, and lines that are indented or laid out as a log's are.
PASTED = r"(?s:```.*?(?:```|$))|(?m:^(?:>|\s{2,}|\t|\$ |[\[{}│⎿+|#]|\d\d[:-]|at \S+ ?\().*$)"
_PASTED = re.compile(PASTED)
_HOME = re.compile(r"(?i)(?<![\w/.])(?:(?:[a-z]:)?[/\\](?:home|users)[/\\][\w.-]+|/root)(?![\w.-])")


def own_words(text: str) -> str:
    """A prompt without what was pasted into it."""
    return _PASTED.sub("", text).strip()


@lru_cache(maxsize=32768)
def sentences(text: str) -> list[str]:
    parts = re.split(r"(?<=[.!?])(?<! \.)(?<!e\.g\.)\s+|(?<=[。！？])|\n", own_words(text))
    return [line for part in parts if (line := one_line(part).strip("-*\\ "))]


def is_question(sentence: str) -> bool:
    return sentence.rstrip("!. ").endswith(("?", "？"))


def code_words(text: str) -> list[str]:
    """The words of the text that look like code: flags, paths, identifiers and anything in
    backticks."""
    return [quoted or bare for quoted, bare in _CODE.findall(text)]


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
    """Whether the sentence's opening "no" is an interjection, as in "no use tabs", and not a ban,
    as in "no tabs"."""
    sentence = " ".join(words)
    if not words[1].replace("'", "").rstrip(",").isalpha() or words[2].lower() == "of":
        return False
    return cues.has("refusal", sentence) and not cues.has("remark", sentence)


def as_instruction(sentence: str) -> str:
    """Turn a person's sentence into a rule by dropping its fillers: "no, I told you, use tabs"
    becomes "Use tabs." """
    words = sentence.split()
    filler = cues.whole("filler")
    while True:
        lengths = range(min(8, len(words) - 2), 0, -1)
        starts = ((n, cues.fold(" ".join(words[:n])).strip(",.:;!- ")) for n in lengths)
        drop = next((n for n, start in starts if not start or filler.fullmatch(start)), 0)
        # In "No, use tabs" the "no" is a filler, and in "No tabs" it forbids.
        bare_no = drop == 1 and words[0].lower() == "no"
        waits = drop == 1 and words[0].lower() == "wait" and words[1] in ("for", "until")
        if not drop or waits or (bare_no and not _refuses(words)):
            break
        words = words[drop:]
    text = re.sub(r"(?i)[, ]+(please|thanks|stp|I told you)$", "", " ".join(words).rstrip("!.。 "))
    first = text.split(" ", 1)[0]
    is_tool = first in commands.TOOLS and first not in commands.EVERYDAY
    if (first.rstrip(",").isalpha() or "'" in first or first.endswith("-moi")) and not is_tool:
        text = text[:1].upper() + text[1:]
    return text + ("。" if re.search(CJK + "$", text) else ".")


def _orders_for_good(sentence: str) -> bool:
    """Whether the sentence has "always" or "never" and then a way of working. "It always crashes"
    does not."""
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


def without_home(text: str) -> str:
    """The text with `~` for anyone's home folder, whose name is personal."""
    home = str(Path.home())
    return _HOME.sub("~", text.replace(home + "/", "~/") if len(home) > 1 else text)


def inert(text: str, mentions: bool = False) -> str:
    """Make a fix's text safe to write into an instruction file: one redacted line that cannot close
    a marked section. Unless `mentions` is set, `@path` is quoted, so that it imports nothing."""
    line = one_line(without_home(redact(text)))
    line = line.replace("<!--", "<!-\u2011").replace("-->", "\u2011->")
    if mentions:
        return line
    # Outside backticks, hosts replace `@path` with that file's content.
    parts = re.split(r"(`[^`]*`)", line)
    parts[::2] = [re.sub(r"(?<![\w`])@[\w./~-]*\w", r"`\g<0>`", part) for part in parts[::2]]
    return "".join(parts)


def listed(names: Iterable[str], last: str = "and") -> str:
    """Code words as prose: `a`, `b` and `c`."""
    *first, final = (f"`{name}`" for name in names)
    return f"{', '.join(first)} {last} {final}" if first else final
