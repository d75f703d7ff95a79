"""Scripts and tasks that the instructions tell the agent to run, and that nothing defines."""

import posixpath
import re
import tomllib
from collections.abc import Callable, Iterator
from functools import cache

from plantrack.analysis.language.sentences import forbids
from plantrack.core.base import files
from plantrack.core.shell import flow
from plantrack.core.shell.line import Run
from plantrack.hosts.base import read
from plantrack.instructions.documents import Document, Line
from plantrack.instructions.faults import Fault
from plantrack.instructions.paths import Tree

# The names that a runner knows here. None where they cannot all be listed.
Tasks = set[str] | None
_TASK = re.compile(r"[A-Za-z][\w:-]*")
_SCRIPT = re.compile(r"(?:\./)?\w[\w./-]*\.(?:sh|py|js|mjs|ts|rb)")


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


def _missing(run: Run, tree: Tree, folder: str) -> str:
    """Why the command cannot work, if that is certain."""
    command = run.command
    script = command.words[0]
    is_path = "/" in script and (script != run.words[0] or script.startswith("./"))
    if is_path and _SCRIPT.fullmatch(script) and tree.lacks(script, folder):
        return f"there is no `{script}`"
    runner, task = " ".join(command.name.split(" ")[:2]), "".join(command.tasks[:1])
    # Without `run`, the word may be a subcommand or a program, unless it has a colon.
    is_surely_a_task = " " not in runner or "run" in command.head or ":" in task
    if runner not in _RUNNERS or not is_surely_a_task or not _TASK.fullmatch(task):
        return ""
    lister, source = _RUNNERS[runner]
    known = _known(lister, tree)
    if known is None or task in known or task.isupper():
        return ""
    return f"no {source} has `{task}`" if " " not in source else f"`{task}` is no {source}"


def _scripts(line: Line) -> list[str]:
    if line.fence is None:
        quoted = re.findall(r"`([^`]+)`", line.text)
        return [code for code in quoted if not forbids(line.text, code, reach=2)]
    # In a block with no language, "make sure" is a sentence.
    prose = line.fence == "" and len(line.text.partition("#")[0].split()) > 3
    return [line.text.removeprefix("$ ")] if line.is_shell and not prose else []


def faults(document: Document, tree: Tree) -> Iterator[Fault]:
    for line in document.lines:
        for run in (run for one in _scripts(line) for run in flow.read(one).runs):
            if why := _missing(run, tree, posixpath.dirname(line.file)):
                typed = " ".join(run.words[:4])
                yield Fault("dead_command", line.place, f"`{typed}` cannot run: {why}.")
