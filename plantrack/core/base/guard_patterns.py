"""The declarative patterns of guards: command words and path globs, never code.

    {"command": ["git", "add"], "any": ["-A", "--all"]}   a program, its subcommands, an argument
    {"command": ["rm"], "all": ["-r", "-f"]}              or several arguments together
    {"paths": ["migrations/**"]}                          an edit to one of these files

A pattern may have come from a pulled journal: one of the wrong shape matches nothing.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase

from .shell_words import commands, program

# Options that stand before a subcommand and take a value, as in `git -C shop add`.
_VALUED = {
    "-C",
    "-c",
    "--git-dir",
    "--work-tree",
    "--prefix",
    "--cwd",
    "--dir",
    "--filter",
    "--context",
}
_SPELLINGS: dict[str, list[tuple[str, ...]]] = {
    "git push": [("--force", "-f")],
    "git commit": [("--no-verify", "-n")],
    "git add": [("-A", "--all", ".")],
    "git clean": [("--force", "-f")],
}
_LOOK_UPS = {"help", "version", "view", "info", "show", "search"}


def _strings(value: object) -> list[str]:
    ok = isinstance(value, list) and all(isinstance(item, str) for item in value)
    return list(value) if ok and isinstance(value, list) else []


def operands(words: list[str]) -> list[str]:
    """A command's arguments that are no options: its subcommands come first."""
    found: list[str] = []
    for before, word in zip(words, words[1:]):
        if not word.startswith("-") and (found or before not in _VALUED):
            found.append(word)
    return found


def has_argument(words: list[str], wanted: str) -> bool:
    """Whether the command has this argument: `-f` is in `-rf`, `--force` in `--force=1`."""
    for word in words[1:]:
        if word == wanted or (wanted.startswith("--") and word.startswith(wanted + "=")):
            return True
        if _is_short(wanted) and _is_short(word) and set(wanted) <= set(word):
            return True
    return False


def _is_short(word: str) -> bool:
    return word.startswith("-") and word[1:].isalpha() and len(word) <= 5


def words_match(pattern: Mapping[str, object], words: list[str]) -> bool:
    """Whether one simple command is the pattern's."""
    head, wanted = _strings(pattern.get("command")), pattern.get("any")
    if not head or program(words[0]) != program(head[0]):
        return False
    if operands(words)[: len(head) - 1] != head[1:]:
        return False
    if not all(has_argument(words, one) for one in _strings(pattern.get("all"))):
        return False
    if wanted:
        return any(has_argument(words, one) for one in _strings(wanted))
    return not _only_asks(words, whole_program=len(head) == 1)


def _only_asks(words: list[str], whole_program: bool) -> bool:
    """To ask a program for its version, its help or a look-up is not to work with it."""
    if "--help" in words or words[1:] in (["--version"], ["-v"], ["-V"], ["-h"]):
        return True
    return whole_program and any(one in _LOOK_UPS for one in operands(words)[:1])


def path_matches(glob: str, path: str) -> bool:
    """Match a repository-relative path as git does.

    `*` stays within a folder and `**` crosses them, a folder stands for all that it holds, and
    a glob with no slash matches at any depth.
    """
    parts = path.replace("\\", "/").split("/")
    wanted = [part for part in glob.split("/") if part not in ("", ".")]
    if not wanted:
        return False
    if "/" not in glob.rstrip("/"):
        wanted.insert(0, "**")
    reached = {0}
    for part in wanted:
        if part == "**":
            reached = set(range(min(reached), len(parts) + 1))
        else:
            # Equal names first: `app/[id]/page.tsx` is a path, and no character class.
            reached = {
                at + 1
                for at in reached
                if at < len(parts) and (parts[at] == part or fnmatchcase(parts[at], part))
            }
        if not reached:
            return False
    return True


def matches(
    pattern: Mapping[str, object], command: str | None = None, paths: Iterable[str] = ()
) -> bool:
    """Whether a shell command, or an edit to these paths, is what the pattern describes."""
    if not isinstance(pattern, Mapping):
        return False
    head = _strings(pattern.get("command"))
    if command and head and program(head[0]) in command:
        return any(words_match(pattern, words) for words in commands(command))
    globs = _strings(pattern.get("paths"))
    return any(path_matches(glob, path) for path in paths for glob in globs)


def parse(typed: str) -> dict[str, list[str]] | None:
    """The pattern of one command as a person types it. None for anything else."""
    found = commands(typed)
    if len(found) != 1 or any(sign in typed for sign in "*$`<>|;&"):
        return None
    words = found[0]
    flags = [word for word in words[1:] if word.startswith("-")]
    head = [words[0], *operands(words)]
    if head == ["git", "add", "."]:
        head, flags = head[:2], ["."]
    # The remote may have any name.
    if head[:2] == ["git", "push"] and len(head) == 4 and not flags:
        return {"command": head[:2], "any": [head[3], f"HEAD:{head[3]}"]}
    if len(flags) == 1 and _is_short(flags[0]) and len(flags[0]) > 2 and head[0] in ("rm", "git"):
        flags = [f"-{letter}" for letter in flags[0][1:]]
    if len(flags) != 1:
        return {"command": head, "all": flags} if flags else {"command": head}
    same = next((one for one in _SPELLINGS.get(" ".join(head[:2]), ()) if flags[0] in one), ())
    return {"command": head, "any": list(dict.fromkeys([*flags, *same]))}


def describe(pattern: Mapping[str, object]) -> str:
    """The pattern as a person would type it: its command, or its first glob."""
    head = _strings(pattern.get("command"))
    head += _strings(pattern.get("all"))
    return " ".join(head + _strings(pattern.get("any"))[:1] or _strings(pattern.get("paths"))[:1])
