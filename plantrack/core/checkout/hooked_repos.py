"""The repositories in which a hook has run, so that `forget` can find its copies from anywhere."""

from __future__ import annotations

import os
from zlib import crc32

from ..base import files
from ..base.userdir import user_dir


def _folder() -> str:
    return os.path.join(user_dir(), "repositories")


def add(root: str) -> None:
    path = os.path.join(_folder(), f"{crc32(os.fsencode(root)):08x}")
    if not os.path.exists(path):
        try:
            os.makedirs(user_dir(), mode=0o700, exist_ok=True)
        except OSError:
            return  # A sandbox may forbid it.
        files.save_cache(path, os.fsencode(root))


def load() -> list[str]:
    paths = (os.path.join(_folder(), name) for name in files.names_in(_folder()))
    return [os.fsdecode(files.read_bytes(path)) for path in paths]
