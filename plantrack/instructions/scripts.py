"""Scripts and tasks that the instructions tell the agent to run, and that nothing defines."""

import posixpath
import re
import tomllib
from collections.abc import Callable, Iterator
from functools import cache

from plantrack.core.base import files, git
from plantrack.core.shell import flow
from plantrack.core.shell.line import Run
from plantrack.hosts.base import read
from plantrack.instructions import mentions, paths
from plantrack.instructions.documents import Document
from plantrack.instructions.faults import Fault
from plantrack.instructions.passages import Passage
from plantrack.instructions.tree import Tree

# The names that a runner knows here. None where they cannot all be listed.
Tasks = set[str] | None
_TASK = re.compile(r"[A-Za-z](?:[\w:-]*[A-Za-z0-9])?")  # The shell reads `test:<name>` as `test:`.
_MAKEFILES = ("Makefile", "makefile", "GNUmakefile")
_JUSTFILES = ("justfile", "Justfile", ".justfile")
_SCRIPT = re.compile(r"(?:\./)?\w[\w./-]*\.(?:sh|py|js|mjs|ts|rb)")


def _texts(tree: Tree, *names: str) -> list[str]:
    return [read(tree.root / path) for name in names for path in tree.named(name)]


def _npm(tree: Tree) -> Tasks:
    """The names that `npm run` and its like may be given: every package.json's scripts and
    dependencies, since some package managers run a dependency's program too. None if unknown."""
    found: set[str] = set()
    for text in _texts(tree, "package.json"):
        if (package := files.parse_object(text.encode())) is None:
            return None
        for key in ("scripts", "dependencies", "devDependencies"):
            found.update(package[key] if isinstance(package.get(key), dict) else ())
    return found | {"tsc"} if found else None


def _make(tree: Tree) -> Tasks:
    included = [path for path in tree.files if path.endswith((".mk", ".make"))]
    texts = _texts(tree, *_MAKEFILES)
    text = "\n".join([*texts, *(read(tree.root / path) for path in included)])
    targets = " ".join(re.findall(r"(?m)^([^\s#=:][^#=:\n]*):(?!=)", text)).split()
    includes = " ".join(re.findall(r"(?m)^-?include\s+(.*)", text)).split()
    is_generated = tree.has("CMakeLists.txt") or tree.has("configure.ac") or "$(eval" in text
    is_partly_seen = any(posixpath.normpath(one) not in included for one in includes)
    # `%.o` makes files, and `test-%` or `$(TARGETS)` stands for names that we cannot list.
    has_patterns = any(re.fullmatch(r"[\w-]*%[\w-]*|[\w-]*\$[^./]+", one) for one in targets)
    if is_generated or is_partly_seen or has_patterns:
        return None
    return set(targets) if texts or tree.had("Makefile") else None


def _just(tree: Tree) -> Tasks:
    text = "\n".join(_texts(tree, *_JUSTFILES))
    if not text or re.search(r"(?m)^(?:import|mod)\b", text):
        return None
    return set(re.findall(r"(?m)^(?:alias |@)?([\w-]+)[^\n]*:", text))


def _mise(tree: Tree) -> Tasks:
    found = {
        re.sub(r"(?:/_default)?(?:\.\w+)?$", "", inside[1], count=1).replace("/", ":")
        for path in tree.files
        if (inside := re.search(r"(?:^|/)\.?mise[-/]tasks/(.+)", path))
    }
    settings = [path for path in tree.files if re.search(r"mise[\w./-]*\.toml$", path)]
    for text in (read(tree.root / path) for path in settings):
        try:
            found.update(tomllib.loads(text).get("tasks", {}))
        except (ValueError, TypeError):
            return None
        if re.search(r"(?m)^(?:alias|includes)\b", text):
            return None
    return found or None


# For each runner: what lists its tasks, the files that define them, and their name in a message.
_RUNNERS: dict[str, tuple[Callable[[Tree], Tasks], tuple[str, ...], str]] = {
    **dict.fromkeys(
        ("npm run", "pnpm run", "yarn run", "bun run"), (_npm, ("package.json",), "package.json")
    ),
    "make": (_make, _MAKEFILES, "Makefile"),
    "just": (_just, _JUSTFILES, "justfile"),
    "mise run": (_mise, ("mise.toml", ".mise.toml"), "task of mise"),
}


@cache
def _known(lister: Callable[[Tree], Tasks], tree: Tree) -> Tasks:
    return lister(tree)


def _was_deleted(task: str, sources: tuple[str, ...], tree: Tree) -> bool:
    """Whether git shows that the task was deleted: the last commit to touch its definition removed
    it, and added no other task, which would suggest a rename."""
    defines = rf'^[[:space:]]*("|\[tasks\."?)?{task}"?[]:]'
    files = [f":(glob)**/{name}" for name in sources]
    options = ("-1", "--patch", "--unified=0", "--format=", f"-G{defines}")
    patch = git.value(str(tree.root), "log", *options, "--", *files)
    signs = re.findall(r"""(?m)^([-+])(?: *"|\[tasks\."?)?([\w:-]+?)"?(?:]|:(?!\w))""", patch)
    removed, added = ({name for own, name in signs if own == sign} for sign in "-+")
    return task in removed and added <= removed


def _missing_file(run: Run, passage: Passage, document: Document, tree: Tree) -> Fault | None:
    script = run.command.words[0]
    is_run = script != run.words[0] or script.startswith(("./", "scripts/"))
    if "/" not in script or not is_run or not _SCRIPT.fullmatch(script):
        return None
    if paths.is_placeholder(script) or not tree.lacks(script, document.folder):
        return None
    renamed, is_deleted = paths.fate(script, document, tree)
    why = f"it was renamed to `{renamed}`" if renamed else f"there is no `{script}`"
    text = f"`{' '.join(run.words[:4])}` cannot run: {why}."
    return Fault("dead_command", passage.place, text, script, renamed, is_deleted)


def _missing_task(run: Run, passage: Passage, tree: Tree) -> Fault | None:
    command = run.command
    runner, task = " ".join(command.name.split(" ")[:2]), "".join(command.tasks[:1])
    if runner not in _RUNNERS or not _TASK.fullmatch(task) or task.isupper():
        return None
    lister, sources, source = _RUNNERS[runner]
    # An option that we do not know may have taken the word, and `--file` may name any file.
    chosen = command.values("--file") + command.values("--justfile")
    is_unsure = command.has_unknown_options or command.has("--if-present")
    if is_unsure or any(posixpath.basename(one) not in sources for one in chosen):
        return None
    known = _known(lister, tree)
    if known is None or task in known or paths.is_placeholder(task):
        return None
    is_deleted = _was_deleted(task, sources, tree)
    # Without `run`, the word may be a subcommand or a program, unless it has a colon.
    if " " in runner and "run" not in command.head and ":" not in task and not is_deleted:
        return None
    why = f"`{task}` is no {source}" if " " in source else f"no {source} has `{task}`"
    text = f"`{' '.join(run.words[:4])}` cannot run: {why}."
    return Fault("dead_command", passage.place, text, task, is_deleted=is_deleted)


def _is_outside(run: Run, tree: Tree) -> bool:
    folder = posixpath.normpath(run.folder or ".")
    return folder != "." and not tree.has(folder)


def faults(document: Document, tree: Tree) -> Iterator[Fault]:
    left = 0  # the block of code whose `cd` has left the repository
    for passage, is_doubtful in mentions.about_this_repository(document):
        if mentions.is_example(passage) or (left and passage.block == left):
            continue
        for line in mentions.commands_in(passage):
            # A command at the end shows in which folder the line leaves the shell.
            runs = flow.read(f"{line}\n:").runs
            if any(_is_outside(run, tree) for run in runs):
                left = passage.block
                continue
            for run in runs:
                fault = _missing_file(run, passage, document, tree)
                fault = fault or _missing_task(run, passage, tree)
                if fault and (fault.is_deleted or fault.renamed or not is_doubtful):
                    yield fault
