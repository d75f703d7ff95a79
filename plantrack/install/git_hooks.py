"""Install and remove git's pre-commit and post-commit hooks, and keep other tools' hooks
working."""

import os
import sys
from pathlib import Path

from plantrack.core.checkout import installed_package
from plantrack.core.setup.git_hooks import (
    CHAIN,
    FRAMEWORK,
    MADE,
    NAMES,
    RUNNER,
    SHEBANG,
    START,
    HooksFolder,
    call,
    calls_our_chain,
    home,
    hooks_folder,
    is_installed,
    is_shell,
    kept_as,
    moves_aside,
    with_our_lines,
    without,
)
from plantrack.core.version import VERSION
from plantrack.install import engine
from plantrack.install.changes import Changes


def put(changes: Changes) -> None:
    repo, where = changes.repo, hooks_folder(changes.repo)
    if not engine.is_newer(engine.version_in(home(repo)), VERSION):
        engine.put(changes, home(repo))
        changes.write(home(repo) / "hook", RUNNER)
        changes.write(installed_package.record_path(repo), sys.executable + "\n")
    if where.is_global or where.folder == Path(os.devnull):
        if not all(is_installed(repo, name) for name in NAMES):
            changes.notes.append(manual_instructions(where))
        return
    for name in NAMES:
        with changes.reporting(where.folder / name):
            _put_one(changes, where, name)
            # Husky takes over at the next `npm install`, here or on a teammate's clone.
            if not (where.is_husky or changes.private) and _husky(changes).folder.parent.is_dir():
                _put_one(changes, _husky(changes), name)


def _husky(changes: Changes) -> HooksFolder:
    return HooksFolder(changes.root / ".husky" / "_")


def manual_instructions(where: HooksFolder) -> str:
    return (
        f"Git's hooks lie in {where.folder}, which is not this repository's, so they were left "
        f"alone. To share notes and guard commits, add to its pre-commit:\n{call('pre-commit')}\n"
        "and the same to its post-commit, with that name."
    )


def _put_one(changes: Changes, where: HooksFolder, name: str) -> None:
    script = where.folder / name
    if where.is_husky and not changes.private:
        above = where.folder.parent / name
        ours = with_our_lines(changes.read(above) or SHEBANG + MADE, name)
        changes.write(above, ours, executable=not above.exists())
        return
    text = changes.read(script)
    if text and FRAMEWORK in text:
        # The pre-commit framework rewrites its own script, and also runs NAME.legacy.
        changes.write(script, without(text))
        script = where.folder / f"{name}.legacy"
        text = changes.read(script)
    foreign = text is not None and "/plantrack/hook" not in text and not is_shell(script, text)
    if text is None and script.is_symlink():
        foreign = True
    if foreign and changes.private and script in changes.tracked:
        changes.notes.append(f"{changes.name(script)} is tracked by git, so it was left alone.")
    elif foreign:
        if not calls_our_chain(script):
            changes.moves += moves_aside(script)
            changes.put_in_place_of_moved(script, with_our_lines(SHEBANG + MADE + CHAIN, name))
    elif text is None or START in text or "/plantrack/hook" not in text:
        changes.write(script, with_our_lines(text or SHEBANG + MADE, name), executable=True)


def remove(changes: Changes) -> None:
    repo, where = changes.repo, hooks_folder(changes.repo)
    places = [HooksFolder(Path(repo.common_dir, "hooks")), _husky(changes)]
    if not where.is_global:
        places.append(where)
    for one in {one.folder: one for one in places}.values():
        for script in (path for name in NAMES for path in one.scripts(name) if path.is_file()):
            with changes.reporting(script):
                _remove_one(changes, script)
    engine.remove(changes, home(repo))
    changes.write(home(repo) / "hook", None)
    changes.write(installed_package.record_path(repo), None)


def _remove_one(changes: Changes, script: Path) -> None:
    text = without(changes.read(script) or "")
    kept = kept_as(script)
    if text == SHEBANG + MADE + CHAIN and os.path.lexists(kept):
        changes.moves.append((kept, script))
    else:
        changes.write(script, None if text.replace(CHAIN, "") == SHEBANG + MADE else text)
