"""The vendored copy of `core`, with its launcher."""

import re
from pathlib import Path

from plantrack import core
from plantrack.install import texts
from plantrack.install.changes import Changes

PACKAGE = "plantrack_engine"


def _sources() -> dict[str, str]:
    folder = Path(core.__file__).parent
    found = {
        path.relative_to(folder).as_posix(): texts.PYTHON_HEADER + path.read_text("utf-8")
        for path in sorted(folder.rglob("*.py"))
    }
    return {
        **found,
        ".gitattributes": "* linguist-generated linguist-vendored\n",
        # A project's own ignore rules must not drop a module.
        ".gitignore": "!*\n__pycache__/\n",
    }


def _present(folder: Path) -> list[Path]:
    return [path for path in sorted((folder / PACKAGE).rglob("*")) if path.is_file()]


def _source_of(path: Path) -> Path:
    """A module's bytecode goes when the module does, or its folder would stay behind."""
    if path.suffix != ".pyc":
        return path
    return path.parent.parent / f"{path.name.partition('.')[0]}.py"


def put(changes: Changes, folder: Path) -> None:
    package, wanted = folder / PACKAGE, _sources()
    shown = changes.name(package) + "/"
    with changes.reporting(package):
        for name, text in wanted.items():
            put_generated(changes, package / name, text, shown_as=shown)
        for path in _present(folder):
            source = _source_of(path)
            if source.suffix == ".py" and source.relative_to(package).as_posix() not in wanted:
                changes.write(path, None, shown_as=shown)
        put_generated(changes, folder / "pt.py", texts.LAUNCHER, executable=True)


def put_generated(
    changes: Changes, path: Path | str, text: str, executable: bool = False, shown_as: str = ""
) -> None:
    """A file that git checked out with other line endings has not changed."""
    before = changes.read(path)
    same = before is not None and before.replace("\r\n", "\n") == text
    changes.write(path, before if same else text, executable, shown_as)


def remove(changes: Changes, folder: Path) -> None:
    shown = changes.name(folder / PACKAGE) + "/"
    with changes.reporting(folder / PACKAGE):
        for path in _present(folder):
            changes.write(path, None, shown_as=shown)
        if texts.MARK in (changes.read(folder / "pt.py") or ""):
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
    """PlanTrack 1.x was this one file."""
    return texts.MARK not in text and "PlanTrack" in text and "hook-context" in text
