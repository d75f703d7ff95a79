"""Find the files that an import names."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Mapping

from plantrack.codemap import languages
from plantrack.codemap.languages import Language
from plantrack.codemap.outline import Outline

_ALIASES = ("@/", "~/", "#/")


class Modules:
    def __init__(self, outlines: Mapping[str, Outline]) -> None:
        # By family: the files that a path without its extension stands for, and each ending of it.
        self._stems: dict[tuple[str, str], list[str]] = defaultdict(list)
        self._endings: dict[tuple[str, str], list[str]] = defaultdict(list)
        self._packages: set[str] = set()
        self._found: dict[tuple[str, str, str], list[str]] = {}
        self.peers: dict[tuple[str, str], list[str]] = defaultdict(list)  # by family and folder
        self._manifests = {
            outline.module: posixpath.dirname(path)
            for path, outline in outlines.items()
            if outline.module
        }
        self._crates = {name.replace("-", "_"): path for name, path in self._manifests.items()}
        for path in sorted(outlines):
            if language := languages.of(path):
                self._add(path, language)

    def _add(self, path: str, language: Language) -> None:
        stem, folder = posixpath.splitext(path)[0], posixpath.dirname(path)
        self.peers[language.family, folder].append(path)
        is_index = posixpath.basename(stem) in language.index
        if is_index:
            self._packages.add(folder)
        for name in (stem, folder) if is_index else (stem,):
            self._stems[language.family, name].append(path)
            parts = name.split("/")
            for start in range(len(parts)):
                self._endings[language.family, "/".join(parts[start:])].append(name)

    def find(self, module: str, importer: str, language: Language) -> list[str]:
        """The project's files that an import of `module` in `importer` names. Empty for an outside
        module."""
        key = (module, posixpath.dirname(importer), language.name)
        if module.startswith(("self", "super")):
            key = (module, importer, language.name)
        if key not in self._found:
            self._found[key] = self._search(module, importer, language)
        return self._found[key]

    def _search(self, module: str, importer: str, language: Language) -> list[str]:
        folder = posixpath.dirname(importer)
        if language.folders:
            return self._folder(module, language)
        if language.includes:
            return self._included(module, importer, language)
        is_path = "/" in module or languages.of(module) is not None
        if module.startswith(("./", "../")) or (
            module in (".", "..") and "index" in language.index
        ):
            return self._at(posixpath.join(folder, module), language)
        if module.startswith("."):
            name = module.lstrip(".")
            up = [".."] * (len(module) - len(name) - 1)
            return self._at(posixpath.join(folder, *up, name.replace(".", "/")), language)
        if module.startswith(_ALIASES):
            return self._nearest(_stem(module[2:]), importer, language, anywhere=True)
        if is_path:
            beside = self._at(posixpath.join(folder, module), language)
            return beside or self._nearest(_stem(module), importer, language)
        return self._dotted(re.split(r"::|[.\\]", module), importer, language)

    def _included(self, module: str, importer: str, language: Language) -> list[str]:
        """The header file that a C `#include` names. `"cart.h"` is never the `cart.c` beside it."""
        name = module.strip("<>")
        beside = posixpath.normpath(posixpath.join(posixpath.dirname(importer), name))
        if module.startswith("<") and "/" not in name:
            # `<time.h>` is the system's, unless the project publishes a header of that name.
            name = f"include/{name}"
        elif beside in self._at(beside, language):
            return [beside]
        name = posixpath.normpath(name)
        stems = self._endings.get((language.family, _stem(name)), [])
        paths = [path for stem in stems for path in self._stems[language.family, stem]]
        named = [path for path in paths if path.endswith(name)]
        return sorted(named, key=lambda path: (-shared(path, importer), len(path)))[:1]

    def _dotted(self, parts: list[str], importer: str, language: Language) -> list[str]:
        if parts[0] in ("self", "super"):
            own = posixpath.splitext(importer)[0]
            own = posixpath.dirname(own) if posixpath.basename(own) in language.index else own
            steps = [{"self": ".", "super": ".."}.get(part, part) for part in parts]
            return self._at(posixpath.join(own, *steps), language)
        if language.manifest and parts[0] in self._crates:
            return self._at(posixpath.join(self._crates[parts[0]], "src", *parts[1:]), language)
        if parts[0] == "crate":
            parts = ["src", *parts[1:]]
        found = self._nearest("/".join(parts), importer, language)
        if not found and language.reach == "anywhere" and len(parts) > 2:
            # A namespace's first name often stands for a folder of another name, such as `src`.
            return self._nearest("/".join(parts[1:]), importer, language)
        return found

    def _at(self, path: str, language: Language) -> list[str]:
        path = posixpath.normpath(path)
        path = "" if path == "." else path
        stems = self._stems
        return stems.get((language.family, path)) or stems.get((language.family, _stem(path)), [])

    def _nearest(
        self, ending: str, importer: str, language: Language, anywhere: bool = False
    ) -> list[str]:
        stems = self._endings.get((language.family, ending), [])
        if language.reach == "file" and not anywhere:
            # `import json` is not the `json.py` of some package: a root is no package itself.
            roots = {stem: stem.removesuffix(ending).rstrip("/") for stem in stems}
            stems = [stem for stem in stems if not roots[stem] or roots[stem] not in self._packages]
        if not stems:
            return []
        best = max(stems, key=lambda stem: (shared(stem, importer), -len(stem)))
        return self._stems[language.family, best]

    def _folder(self, module: str, language: Language) -> list[str]:
        for name in sorted(self._manifests, key=len, reverse=True):
            if f"{module}/".startswith(f"{name}/"):
                folder = f"{self._manifests[name]}{module.removeprefix(name)}".strip("/")
                return self.peers.get((language.family, folder), [])
        return []


def _stem(path: str) -> str:
    return posixpath.splitext(path)[0] if languages.of(path) else path


def shared(one: str, other: str) -> int:
    """How many leading parts two paths have in common."""
    return len(posixpath.commonprefix([one.split("/"), other.split("/")]))
