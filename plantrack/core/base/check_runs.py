"""What a shell script shows about a check: whether it runs it, and whether its failure would count.

Nothing here runs a command. The hooks and the retro's backtests share this one reading.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from . import shell_words
from .shell_words import Call, program

# These run the words that follow them, to the same effect.
_RUNNERS = r"(?:(?:uv|poetry|pipenv|pdm|hatch) run|(?:pnpm|bundle|mise) exec|npx|bunx|uvx) "
_RUNNERS += r"|python[\d.]* -m "
_SCRIPTS = ("npm", "pnpm", "yarn", "bun", "mise")
# With one of these, a check does nothing or only a part of its work.
_PARTIAL = {"--help", "-h", "--version", "--dry-run", "--collect-only", "--co", "--list", "--lf"}
_PARTIAL |= {"--last-failed", "--filter", "-k", "-run", "-t", "--grep", "--only", "--if-present"}
_WRITERS = {"rm", "mv", "cp", "touch", "patch", "truncate", "apply_patch"}


def plain(words: Sequence[str]) -> list[str]:
    """One spelling for `pytest` and `uv run pytest`, and for `npm test` and `npm run test`."""
    line = "\0".join([program(words[0]), *words[1:]]) + "\0"
    runners = f"^(?:{_RUNNERS})+".replace(" ", "\0")
    found = re.sub(runners, "", line).split("\0")[:-1] or list(words)
    # `bun test` is bun's own runner, and `bun run test` the project's script.
    if found[0] in _SCRIPTS and found[1:2] == ["run"] and found[::2][:2] != ["bun", "test"]:
        del found[1]
    return found


def parts(check: str) -> list[list[str]]:
    """The commands of a check, each of which must pass."""
    return [words for words in shell_words.commands(check) if words[0] != "cd"]


def runs(words: list[str], check: list[str]) -> bool:
    """Whether a command is the whole check: it may add options, and no file or test's name."""
    ran, wanted = plain(words), plain(check)
    if ran[0] != wanted[0] or any(word not in ran for word in wanted):
        return False
    added = [(before, word) for before, word in zip(ran, ran[1:]) if word not in wanted]
    return all(
        word.partition("=")[0] not in _PARTIAL
        if word.startswith("-")
        else word.isdigit() or word == "." or (word.isalpha() and before.startswith("-"))
        for before, word in added
    )


def writes(call: Call) -> bool:
    """Whether a command plainly changes a file that may be the project's."""
    name = program(call.words[0]) if call.words else ""
    in_place = name in ("sed", "perl") and any(re.match(r"-\w*i", word) for word in call.words)
    given = call.words[1:] if in_place or name in _WRITERS else []
    return any(not word.startswith(("-", "/dev/", "/tmp/", "$")) for word in call.written + given)


class Script:
    def __init__(self, text: str) -> None:
        self.calls = shell_words.calls(text)

    def places(self, check: list[str]) -> list[int]:
        return [at for at, call in enumerate(self.calls) if call.words and runs(call.words, check)]

    def _options(self, until: int) -> str:
        return " ".join(
            " ".join(one.words) for one in self.calls[:until] if one.words[:1] == ["set"]
        )

    def _links(self, first: int, last: int) -> Iterator[str]:
        """What joins each command to the next. Those in a `$( )` are no part of the line."""
        return (call.then for call in self.calls[first:last] if call.then != "$")

    def depends(self, last: int, check: int) -> bool:
        """Whether a later command runs only if the check passed. Past the last command, it is
        whether the script ends well only then."""
        options = self._options(check)
        before = list(self._links(0, check))[-1:]
        if self.calls[check].then == "$" or before == ["||"]:
            return False
        links = list(self._links(check, last))
        if last == len(self.calls) and links[-1] in ("", ";"):
            links.pop()
        piped = "pipefail" in options
        while links[:1] == ["|"] and piped:
            links.pop(0)
        if re.search(r"set -\w*e", options) and links[:1] == [";"]:
            return True
        # In `check && git log | head`, the pipe is the later command's own.
        return links[:1] != ["|"] and set(links) <= {"&&", "|"}

    def proves(self, check: list[str], last: int | None = None) -> bool:
        """Whether the check has passed, on the files as they then are, once this command is
        reached. With none given: once the script has ended well."""
        end = len(self.calls) if last is None else last
        return any(
            self.depends(end, at) and not any(map(writes, self.calls[at + 1 : end]))
            for at in self.places(check)
            if at < end
        )
