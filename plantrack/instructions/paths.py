"""Paths that the instructions name, and that the repository does not have.

Much that looks like a path is a branch, a package, or a file that a program makes. So one counts
only where git once had it, or where the folder above it is there and no code names it.
"""

import posixpath
import re
from collections.abc import Iterator

from plantrack.instructions import mentions
from plantrack.instructions.documents import Document
from plantrack.instructions.faults import Fault
from plantrack.instructions.passages import Passage
from plantrack.instructions.tree import Tree

_BARE = re.compile(r"(?<![\w/.@~:-])[\w-]+/[\w./-]+\.\w{1,5}\b")
_PATH = re.compile(r"(?:\.{1,2}/)*\.?\w[\w.+-]*(?:/[\w.+-]+)*/?")
_LINE_OR_GLOB = re.compile(r"(?:[:#].*|/\*\*?(?:/\*)?(?:\.\w+)?)$")
_HAS_TYPE = re.compile(r"\w\.[A-Za-z]\w{0,9}$")
_PLACEHOLDER = re.compile(
    r"(?i:(?<![a-z])(?:foo|bar|baz|xxx+|xyz|your|my|path/to|new|name|some))(?![a-z])"
    r"|\.\.\.|YYYY|NNN|\b[XN]\b|[a-z]Name\b"
)
_SOURCE_FOLDERS = ("src", "packages", "apps", "crates", "internal", "cmd")
_MOST_CHARACTERS = 200


def is_placeholder(named: str) -> bool:
    return _PLACEHOLDER.search(named) is not None


def _places(named: str, document: Document) -> list[str]:
    """The paths that the name may mean: relative to the document's folder, or to any folder above
    it."""
    folders = [posixpath.dirname(document.path), document.folder]
    while folders[-1]:
        folders.append(posixpath.dirname(folders[-1]))
    return list(dict.fromkeys(posixpath.normpath(posixpath.join(one, named)) for one in folders))


def _is_missing(named: str, document: Document, tree: Tree) -> bool:
    folders = {posixpath.dirname(document.path), document.folder}
    if named.startswith("..") and tree.has(re.sub(r"^(?:\.\./)+", "", named).rstrip("/")):
        return False
    return all(tree.lacks(named, folder) for folder in folders)


def _former(named: str, document: Document, tree: Tree) -> list[str]:
    """The paths that git once had, and that the name surely meant."""
    exact = [place for place in _places(named, document) if place in tree.former(place)]
    if exact or "/" not in named.rstrip("/"):
        return exact[:1]
    former = tree.former(posixpath.normpath(named))
    # Code that says `shop/testing` imports it, from wherever the package keeps it today.
    is_import = former and not _HAS_TYPE.search(named) and tree.is_named_by_code(named)
    return [] if is_import else former


def _is_likely_meant(named: str, document: Document, tree: Tree) -> bool:
    """Whether a name that git never had is still probably meant as a path of this repository."""
    path = posixpath.normpath(named)
    parent, name = posixpath.split(path)
    if not parent:
        own = (one for one in tree.former(name) if one.startswith(document.folder))
        return bool(_HAS_TYPE.search(name)) and any(own) and not tree.is_named_by_code(name)
    # Tools keep their state, and people their own settings, in hidden folders.
    is_hidden = re.search(r"(?:^|/)\.(?!github/|\./)", path)
    is_there = any(posixpath.dirname(place) in tree.paths for place in _places(named, document))
    is_there = is_there or ("/" in parent and tree.has(parent))
    is_path = bool(_HAS_TYPE.search(name)) or named.endswith("/")
    # With neither, `docs/typos` is a branch, `lib/pq` a package and `app/cart/Total` a class.
    is_path = is_path or (name.islower() and ("/" in parent or parent in _SOURCE_FOLDERS))
    last_two = "/".join(path.split("/")[-2:])
    return is_there and is_path and not is_hidden and not tree.is_named_by_code(last_two)


def _respelled(named: str, old: str, new: str, document: Document) -> str:
    """The new path, written from the same folder as the old one was."""
    slash = "/" if named.endswith("/") else ""
    start = old.removesuffix(posixpath.normpath(named))
    folder = posixpath.dirname(document.path)
    if named.startswith("..") or (start == f"{folder}/" and not new.startswith(start)):
        return posixpath.relpath(new, folder or ".") + slash
    return ("./" if named.startswith("./") else "") + new.removeprefix(start) + slash


def fate(named: str, document: Document, tree: Tree) -> tuple[str, bool]:
    """What git's history says of a missing path: its new name (or ""), and whether it was
    deleted."""
    former = _former(named, document, tree)
    if len(former) != 1:
        return "", False
    new = tree.renamed(former[0])
    if new:
        return _respelled(named, former[0], new, document), False
    return "", not tree.named(posixpath.basename(former[0]))


def _fault(named: str, passage: Passage, document: Document, tree: Tree) -> Fault:
    renamed, is_deleted = fate(named, document, tree)
    alike = tree.named(posixpath.basename(named.rstrip("/")))
    hint = f" There is a `{alike[0]}`." if len(alike) == 1 else ""
    hint = f" It was renamed to `{renamed}`." if renamed else hint
    text = f"`{named}` does not exist.{hint}"
    return Fault("dead_path", passage.place, text, named, renamed, is_deleted)


def _paths_among(candidates: list[str]) -> list[str]:
    plain = (_LINE_OR_GLOB.sub("", one) for one in candidates if len(one) <= _MOST_CHARACTERS)
    return [one for one in plain if _PATH.fullmatch(one) and not is_placeholder(one)]


def _is_claimed(named: str, passage: Passage) -> bool:
    is_label = any(label in passage.source for label in (f"[{named}]", f"[`{named}`]"))
    is_path = "/" in named or bool(_HAS_TYPE.search(named))
    return is_path and not is_label and not mentions.is_gone_or_made(named, passage)


def _dead(passage: Passage, is_doubtful: bool, document: Document, tree: Tree) -> Iterator[str]:
    links = [one for one in passage.links if not re.match(r"\w+:", one)]
    imports = [one for one in passage.imports if one.endswith(".md")]
    for named in _paths_among(links + imports):
        if ("/" in named or "." in named) and _is_missing(named, document, tree):
            yield named
    if mentions.is_example(passage):
        return
    for named in _paths_among(passage.code_spans + _BARE.findall(passage.prose)):
        if not _is_claimed(named, passage) or tree.may_hold(named, document.folder):
            continue
        is_unsure = is_doubtful or mentions.is_unsure(named, passage)
        is_likely = not is_unsure and _is_likely_meant(named, document, tree)
        if (is_likely or _former(named, document, tree)) and _is_missing(named, document, tree):
            yield named
    # A command may make its arguments, so only a file that git once had counts among them.
    words = [word for line in mentions.commands_in(passage) for word in line.split()[1:]]
    for named in _paths_among([word for word in words if "/" in word and _HAS_TYPE.search(word)]):
        if not _is_claimed(named, passage) or tree.may_hold(named, document.folder):
            continue
        if _former(named, document, tree) and _is_missing(named, document, tree):
            yield named


def faults(document: Document, tree: Tree) -> Iterator[Fault]:
    for passage, is_doubtful in mentions.about_this_repository(document):
        for named in dict.fromkeys(_dead(passage, is_doubtful, document, tree)):
            yield _fault(named, passage, document, tree)
