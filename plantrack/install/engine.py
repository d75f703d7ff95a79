"""The vendored copy of `core`, with its launcher."""

import re
from pathlib import Path

from plantrack.core.setup import bundle
from plantrack.core.setup.bundle import PACKAGE
from plantrack.install.changes import Changes


def _present(folder: Path) -> list[Path]:
    return [path for path in sorted((folder / PACKAGE).rglob("*")) if path.is_file()]


def put(changes: Changes, folder: Path) -> None:
    package, wanted = folder / PACKAGE, bundle.contents()
    shown = changes.name(package) + "/"
    with changes.reporting(package):
        for name, text in wanted.items():
            is_launcher = name == "pt.py"
            put_generated(changes, folder / name, text, is_launcher, "" if is_launcher else shown)
        # Remove stale files: earlier releases had one for each module. Keep the bytecode only if
        # the bundle is unchanged.
        is_current = changes.real(folder / bundle.BUNDLE) not in changes.pending
        for path in _present(folder):
            is_cache = is_current and path.parent == package / "__pycache__"
            if not is_cache and path.relative_to(folder).as_posix() not in wanted:
                changes.write(path, None, shown_as=shown)


def put_generated(
    changes: Changes, path: Path | str, text: str, executable: bool = False, shown_as: str = ""
) -> None:
    """Plan to write a generated file. One that differs only in line endings keeps its text."""
    before = changes.read(path)
    same = before is not None and before.replace("\r\n", "\n") == text
    changes.write(path, before if same else text, executable, shown_as)


def remove(changes: Changes, folder: Path) -> None:
    shown = changes.name(folder / PACKAGE) + "/"
    with changes.reporting(folder / PACKAGE):
        for path in _present(folder):
            changes.write(path, None, shown_as=shown)
        if bundle.MARK in (changes.read(folder / "pt.py") or ""):
            changes.write(folder / "pt.py", None)


def version_in(folder: Path) -> str | None:
    try:
        found = re.search(r'VERSION = "([\w.+-]+)"', (folder / PACKAGE / "version.py").read_text())
    except (OSError, ValueError):
        return None
    return found[1] if found else None


def is_newer(version: str | None, than: str) -> bool:
    def numbers(text: str) -> list[int]:
        return [int(part) for part in re.findall(r"\d+", text)[:3]]

    return version is not None and numbers(version) > numbers(than)


def is_old_launcher(text: str) -> bool:
    """Whether a launcher's text is that of PlanTrack 1.x, which was a single file."""
    return bundle.MARK not in text and "PlanTrack" in text and "hook-context" in text
