"""Give the engine's copies their bytecode: compiling it anew is most of a first hook's time."""

import os
import subprocess
import sys

_HOMES = (".claude/hooks", ".git/plantrack")
IMPORT_ALL = """
import plantrack_engine
for path in plantrack_engine.sources().keys() - {"__init__.py", "setup/loader.py"}:
    __import__("plantrack_engine." + path[:-3].removesuffix("/__init__").replace("/", "."))
"""
_compiled = {}  # by bundle: the files of `__pycache__`


def provide(checkout):
    for home in (checkout / one for one in _HOMES):
        bundle = home / "plantrack_engine" / "engine.txt"
        cache = bundle.with_name("__pycache__")
        if not bundle.exists() or any(cache.glob("*.pyc")):
            continue
        os.utime(bundle, (0, 0))  # Bytecode holds for a bundle of one time and size.
        text = bundle.read_bytes()
        if text not in _compiled:
            subprocess.run([sys.executable, "-SEc", IMPORT_ALL], cwd=home, check=True)
            _compiled[text] = {one.name: one.read_bytes() for one in cache.iterdir()}
        cache.mkdir(exist_ok=True)
        for name, data in _compiled[text].items():
            (cache / name).write_bytes(data)
