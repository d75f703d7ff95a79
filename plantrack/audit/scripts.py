"""Scripts and tasks that the instructions tell the agent to run, and that nothing defines."""

import posixpath
import re
import tomllib
from collections.abc import Callable, Iterator
from functools import cache

from plantrack.audit.documents import Document, Line
from plantrack.audit.faults import Fault
from plantrack.audit.paths import Tree
from plantrack.core.base import files, shell_words
from plantrack.core.base.guard_patterns import operands
from plantrack.hosts.base import read
from plantrack.retro.language.sentences import forbids

# The names that a runner knows here. None where they cannot all be listed.
Tasks = set[str] | None
_TASK = re.compile(r"[A-Za-z][\w:-]*")
_SCRIPT = re.compile(r"(?:\./)?\w[\w./-]*\.(?:sh|py|js|mjs|ts|rb)")
_INTERPRETERS = ("sh", "bash", "python", "python3", "node", "ruby", "tsx", "bun")


def _texts(tree: Tree, *names: str) -> list[str]:
    return [read(tree.root / path) for name in names for path in tree.named(name)]


def _npm(tree: Tree) -> Tasks:
    """Some package managers also run the programs of a dependency."""
    found: set[str] = set()
    for text in _texts(tree, "package.json"):
        if (package := files.parse_object(text.encode())) is None:
            return None
        for key in ("scripts", "dependencies", "devDependencies"):
            found.update(package[key] if isinstance(package.get(key), dict) else ())
    return found | {"tsc"} if found else None


def _make(tree: Tree) -> Tasks:
    included = [path for path in tree.files if path.endswith(".mk")]
    texts = _texts(tree, "Makefile", "makefile", "GNUmakefile")
    text = "\n".join([*texts, *(read(tree.root / path) for path in included)])
    heads = re.findall(r"(?m)^([^\s#=:][^#=:\n]*):(?!=)", text)
    made = tree.has("CMakeLists.txt") or tree.has("configure.ac")
    if made or any(
        word == "%" or re.fullmatch(r"\$\S+", word) for one in heads for word in one.split()
    ):
        return None
    return {word for head in heads for word in head.split()}


def _just(tree: Tree) -> Tasks:
    text = "\n".join(_texts(tree, "justfile", "Justfile", ".justfile"))
    if not text or re.search(r"(?m)^(?:import|mod)\b", text):
        return None
    return set(re.findall(r"(?m)^(?:alias |@)?([\w-]+)[^\n]*:", text))


def _mise(tree: Tree) -> Tasks:
    found = {
        re.sub(r"(?:/_default)?(?:\.\w+)?$", "", inside[1], count=1).replace("/", ":")
        for path in tree.files
        if (inside := re.search(r"(?:^|/)\.?mise[-/]tasks/(.+)", path))
    }
    for text in _texts(tree, "mise.toml", ".mise.toml"):
        try:
            found.update(tomllib.loads(text).get("tasks", {}))
        except (ValueError, TypeError):
            return None
        if re.search(r"(?m)^(?:alias|includes)\b", text):
            return None
    return found or None


_RUNNERS: dict[str, tuple[Callable[[Tree], Tasks], str]] = {
    **dict.fromkeys(("npm run", "pnpm run", "yarn run", "bun run"), (_npm, "package.json")),
    "make": (_make, "Makefile"),
    "just": (_just, "justfile"),
    "mise run": (_mise, "task of mise"),
}


@cache
def _known(lister: Callable[[Tree], Tasks], tree: Tree) -> Tasks:
    return lister(tree)


def _missing(words: list[str], tree: Tree, folder: str) -> str:
    """Why the command cannot work, if that is certain."""
    named = [words[0], *(word for word in operands(words) if "=" not in word)]
    script = named[named[0] in _INTERPRETERS and len(named) > 1]
    is_path = "/" in script and (script != words[0] or script.startswith("./"))
    if is_path and _SCRIPT.fullmatch(script) and tree.lacks(script, folder):
        return f"there is no `{script}`"
    # These three take a script without `run`, but only a name with a colon is surely one.
    if named[0] in ("pnpm", "yarn", "bun") and ":" in "".join(named[1:2]):
        named.insert(1, "run")
    for runner, (lister, source) in _RUNNERS.items():
        size = len(runner.split())
        task = "".join(named[size : size + 1]) if named[:size] == runner.split() else ""
        known = _known(lister, tree) if _TASK.fullmatch(task) else None
        if known is not None and task not in known and not task.isupper():
            return f"no {source} has `{task}`" if " " not in source else f"`{task}` is no {source}"
    return ""


def _scripts(line: Line) -> list[str]:
    if line.fence is None:
        quoted = re.findall(r"`([^`]+)`", line.text)
        return [code for code in quoted if not forbids(line.text, code, reach=2)]
    # In a block with no language, "make sure" is a sentence.
    prose = line.fence == "" and len(line.text.partition("#")[0].split()) > 3
    return [line.text.removeprefix("$ ")] if line.is_shell and not prose else []


def faults(document: Document, tree: Tree) -> Iterator[Fault]:
    for line in document.lines:
        for words in (words for one in _scripts(line) for words in shell_words.commands(one)):
            if why := _missing(words, tree, posixpath.dirname(line.file)):
                yield Fault(
                    "dead_command", line.place, f"`{' '.join(words[:4])}` cannot run: {why}."
                )
