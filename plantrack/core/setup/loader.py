"""Import the engine's modules from `engine.txt`, and keep their bytecode in `__pycache__`."""

import os
import sys

_FOLDER = os.path.dirname(__file__)
_BUNDLE = os.path.join(_FOLDER, "engine.txt")
_STAT = os.stat(_BUNDLE)
with open(_BUNDLE, encoding="utf-8") as _file:
    _file.readline()
    _WORDS = _file.readline().split()
_SIZES = dict(zip(_WORDS[::2], map(int, _WORDS[1::2])))


def sources() -> dict[str, str]:
    with open(_BUNDLE, encoding="utf-8") as file:
        return dict(part.split("\n", 1) for part in file.read().split("\n#### ")[1:])


# The types of this module's own loader and spec: importing importlib would slow each hook.
class _Loader(type(__spec__.loader)):  # type: ignore[misc]
    @classmethod
    def find_spec(cls, name: str, *_: object) -> object:
        top, _dot, rest = name.partition(".")
        inside = rest.replace(".", "/")
        found = _SIZES.keys() & {f"{inside}.py", f"{inside}/__init__.py"}
        if top != __name__ or not found:
            return None
        loader = cls(name, os.path.join(_FOLDER, f"{rest}.py"))
        loader.inside = found.pop()
        return type(__spec__)(name, loader, is_package=loader.inside.endswith("__init__.py"))

    def path_stats(self, path: str) -> dict[str, int]:
        return {"mtime": _STAT.st_mtime_ns // 1000 + _STAT.st_size, "size": _SIZES[self.inside]}

    def get_data(self, path: str) -> object:
        return sources()[self.inside].encode() if path == self.path else super().get_data(path)


sys.meta_path.insert(0, _Loader)  # type: ignore[arg-type]
