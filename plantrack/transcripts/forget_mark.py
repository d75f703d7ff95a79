"""A mark that each `forget` changes, so that a run which began earlier does not store its facts.

`forget` changes the mark first, and then deletes. A run reads the mark before it loads facts, and
compares it after it has written a file, or while it holds that file's lock.
"""

import os
from pathlib import Path

from plantrack.core.base import files
from plantrack.core.base.userdir import user_dir


def _path() -> str:
    return str(Path(user_dir(), "forgotten"))


def current() -> str:
    return files.read_text(_path())


def change() -> None:
    files.replace(_path(), os.urandom(8).hex().encode(), 0o600)
