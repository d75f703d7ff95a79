"""Match what was typed against a command's usage line.

A shell hands over words, and a prompt one line. That line is never split as a shell would split
it: free text stays as it was typed, and only known flags at its end are flags.
"""

from __future__ import annotations

import re
from typing import Any

from .base import limits
from .base.errors import Refusal

_QUOTES = {'"': '"', "'": "'", "“": "”", "«": "»"}


class Words:
    """A command split into words. `text` gives back a range of them as it was typed."""

    def __init__(self, typed: str | list[str]) -> None:
        self.line = typed if isinstance(typed, str) else None
        # A flag's value in double quotes is one word, even when it holds a flag's name.
        found = [*re.finditer(r'"[^"\n]*"(?!\S)|\S+', typed)] if isinstance(typed, str) else []
        self._spans = [match.span() for match in found]
        self.words = [match[0] for match in found] if isinstance(typed, str) else typed

    def text(self, start: int, end: int) -> str:
        if self.line is None or start >= end:
            return " ".join(self.words[start:end]).strip()
        text = self.line[self._spans[start][0] : self._spans[end - 1][1]]
        inner, closing = text[1:-1], _QUOTES.get(text[0], "")
        quoted = len(text) > 1 and text[-1] == closing and closing not in inner
        return inner.strip() if quoted else text


class Flag:
    def __init__(self, usage: str) -> None:
        spellings, _, value = usage.removesuffix("...").strip("[]").partition(" ")
        self.spellings = spellings.split("|")
        long = next(name for name in self.spellings if name.startswith("--"))
        self.key = {"from": "quote", "all": "everything"}.get(long[2:], long[2:].replace("-", "_"))
        self.value = value
        self.repeats = usage.endswith("]...")


class Grammar:
    def __init__(self, usage: str) -> None:
        self.usage = usage
        parts = re.findall(r"\[[^\]]*\](?:\.\.\.)?|\S+", usage + " [--json]")[1:]
        self.flags = {
            spelling: flag
            for flag in (Flag(part) for part in parts if part.startswith("[-"))
            for spelling in flag.spellings
        }
        self.slots = [part for part in parts if not part.startswith("[-")]
        self.doubt = ""  # after `parse`: a word of the text that may have been meant as an option

    def parse(self, typed: Words) -> dict[str, Any] | None:
        """Match the words against this usage line. Returns the arguments by name, or None if they
        do not fit."""
        words, found = typed.words, dict[str, Any]()
        if sum(word.partition("=")[0] in self.flags for word in words) > limits.OPTIONS:
            raise Refusal(f"A command takes at most {limits.OPTIONS} options.", status=2)
        at = 1
        for slot in self.slots:
            name = slot.strip("[].")
            at = self._leading_flags(typed, at, found)
            if "..." in slot:
                return self._with_text(typed, at, slot, found)
            word = words[at] if at < len(words) and not words[at].startswith("-") else None
            if word is None and slot.startswith("["):
                continue
            if word is None or (not name.isupper() and word.lower() not in name.split("|")):
                return None
            if name.isupper():
                found[_key(name)] = typed.text(at, at + 1)
            elif "|" in name:
                found["choice"] = word.lower()
            at += 1
        return found if self._trailing_flags(typed, at, found) else None

    def _with_text(
        self, typed: Words, at: int, slot: str, found: dict[str, Any]
    ) -> dict[str, Any] | None:
        words = typed.words
        if typed.line is None and words[at : at + 1] == ["--"]:
            at, end = at + 1, len(words)
        else:
            end = next(
                end
                for end in range(at, len(words) + 1)
                if self._trailing_flags(typed, end, dict(found))
                and not _is_commands_own(slot, words[at:end], words[end : end + 2])
            )
            self._trailing_flags(typed, end, found)
            if typed.line is None:
                self._refuse_stray_flag(words[at:end])
            self.doubt = self._doubt(typed, words[at:end])
        text = typed.text(at, end)
        if text:
            found[_key(slot.strip("[]."))] = text
        return found if text or slot.startswith("[") else None

    def _doubt(self, typed: Words, text: list[str]) -> str:
        """A warning about a word of the free text that looks like a misspelt or misplaced option,
        or "". It is not an error, because free text may mention options."""
        for at, word in enumerate(text):
            spelling = word.partition("=")[0]
            if not re.fullmatch(r"--[a-z][\w-]*", spelling):
                continue
            if self._flag_named(typed, spelling):
                return f"{spelling} was kept as text: an option goes last, with only its value."
            if at >= len(text) - 2 and spelling not in self.flags:
                return f"{spelling} was kept as text: it is no option of `{self.usage}`."
        return ""

    def _refuse_stray_flag(self, text: list[str]) -> None:
        """Refuse a word that looks like an option, if it starts the text or stands outside the
        quoted text, as in `bug "it fails" --hihg`."""
        quoted = any(" " in word for word in text)
        for word in text if quoted else text[:1]:
            if re.fullmatch(r"--?[a-z][\w-]*(=.*)?", word):
                known = word.partition("=")[0] in self.flags
                raise Refusal(
                    f"{word} lacks its value, or is misplaced." if known else f"No option {word}.",
                    f"Usage: {self.usage}\nText that starts with a dash goes after `--`.",
                    status=2,
                )

    def _leading_flags(self, typed: Words, at: int, found: dict[str, Any]) -> int:
        """Read the flags that start at word `at` into `found`, and return the index after them.
        Only a shell's command may have flags before its text, each with a value of one word."""
        while typed.line is None and at < len(typed.words):
            after = self._flag(typed, at, found, greedy=False)
            if after is None:
                break
            at = after
        return at

    def _trailing_flags(self, typed: Words, at: int, found: dict[str, Any]) -> bool:
        """Read the flags from word `at` on into `found`. Returns whether all those words were
        flags."""
        while at < len(typed.words):
            after = self._flag(typed, at, found, greedy=True)
            if after is None:
                return False
            at = after
        return True

    def _flag_named(self, typed: Words, spelling: str) -> Flag | None:
        """The flag with this spelling, or None. In a prompt's free text `--json` is not a flag,
        because a prompt is never answered in JSON."""
        is_text = spelling == "--json" and typed.line is not None and "..." in self.usage
        return None if is_text else self.flags.get(spelling)

    def _flag(self, typed: Words, at: int, found: dict[str, Any], greedy: bool) -> int | None:
        """Read the flag at word `at` into `found`, and return the index after it. None if there is
        no valid flag there."""
        words = typed.words
        spelling, joined, value = words[at].partition("=")
        flag = self._flag_named(typed, spelling)
        if flag is None or (joined and not flag.value):
            return None
        end = at + 1
        if flag.value and not joined:
            if end == len(words):
                return None
            end += 1
            while flag.repeats and words[end - 1].endswith(",") and end < len(words):
                end += 1  # `--touches a.go, b.go`
            while greedy and "..." in flag.value and end < len(words):
                if self._flag_named(typed, words[end].partition("=")[0]):
                    break
                end += 1
            value = typed.text(at + 1, end)
        if flag.repeats:
            found[flag.key] = [*found.get(flag.key, []), value]
        else:
            found[flag.key] = value if flag.value else True
        return end


def _is_commands_own(slot: str, typed: list[str], following: list[str]) -> bool:
    """Whether a following `-m` belongs to the command being guarded, as in `guard add python -m pip
    install`, and does not start the reason. Refuses if it could be either."""
    if slot.strip("[].") not in ("COMMAND", "CHECK") or not typed or following[:1] != ["-m"]:
        return False
    from .shell import patterns

    is_own = patterns.continues_with(typed, following)
    if is_own is None:
        raise Refusal(
            f"`{' '.join(following)}` could be a part of the command, or start your reason.",
            "Put the command in double quotes, or give the reason after --why.",
            status=2,
        )
    return is_own


def _key(slot: str) -> str:
    """The name of the parameter that takes a slot: `TEXT` → `text`, `TITLE|ID` → `title`."""
    name = slot.partition("|")[0].lower()
    return "entry_id" if name == "id" else name
