"""Find the stored guards and gates that do not do what the person meant."""

import os
import re
from collections.abc import Iterator

from plantrack.core.base.text import one_line
from plantrack.core.checkout.repo import Repo
from plantrack.core.enforcement.disk import Disk
from plantrack.core.journal import replay
from plantrack.core.model.entries import Gate, Guard
from plantrack.core.shell import checks, commands, patterns


def faults(repo: Repo) -> Iterator[tuple[str, str]]:
    """Yield a message and a remedy for each faulty guard or gate."""
    state = replay.load(repo)
    for guard in state.guards.live():
        if (
            fault := _path_guard_fault(guard, repo)
            if "paths" in guard.pattern
            else _command_guard_fault(guard)
        ):
            id = state.label(guard)
            yield f"Guard {id} {fault}", f"Run `plantrack guard remove {id}`, and add it again."
    for gate in state.gates.live():
        if fault := _gate_fault(gate, repo):
            id = state.label(gate)
            yield f"Gate {id} {fault}", f"Run `plantrack gate remove {id}`, and add it again."


def _path_guard_fault(guard: Guard, repo: Repo) -> str:
    for glob in patterns.strings(guard.pattern["paths"]):
        first = glob.lstrip("/").partition("/")[0]
        is_anchored = "*" in first or os.path.lexists(os.path.join(repo.root, first))
        is_absolute = glob.startswith("/") and "/" in glob[1:] and not is_anchored
        if is_absolute or re.match(r"[A-Za-z]:/", glob):
            return f"names the absolute path `{one_line(glob)}`, and stops nothing."
        if re.search(r"\{.*,.*\}", glob):
            return f"has braces in `{one_line(glob)}`, and stops nothing."
    return ""


def _command_guard_fault(guard: Guard) -> str:
    """What is wrong with a command guard, as the end of a sentence, or "" if nothing is. Releases
    up to 2.1 stored guards without variables, wrappers and the values of options."""
    pattern = patterns.Pattern(guard.pattern, guard.text)
    stored = one_line(patterns.describe(guard.pattern))
    if not pattern.forms:
        return "has a pattern that cannot be read, and stops nothing."
    words = patterns.strings(guard.pattern.get("command"))
    added = [word for key in ("any", "all") for word in patterns.strings(guard.pattern.get(key))]
    # The usual message holds the command as it was typed.
    usual = re.fullmatch(r"Do not run `(.*)`\.", guard.text)
    for typed in [usual[1]] if usual else re.findall(r"`([^`]+)`", guard.text):
        meant = patterns.of_typed(typed)
        is_wider = pattern.is_in(typed) and not meant.is_in(stored)
        has_lost_its_start = bool(meant.forms) and typed.split()[0] != words[0]
        if (usual and (is_wider or not pattern.is_in(typed))) or (is_wider and has_lost_its_start):
            return f"was typed as `{one_line(typed)}`, and stored as `{stored}`."
    if lacking := patterns.lacking_values(words + added) if added else []:
        return f"was stored as `{stored}`, and stops `{lacking[0]}` with any value."
    module = guard.text.partition(" ")[0]
    if commands.usual_program(stored) == "python" and commands.Command([module]).tool.is_known:
        return f"stops every `{stored}`: `-m {one_line(guard.text, 60)}` was taken for its reason."
    return ""


def _gate_fault(entry: Gate, repo: Repo) -> str:
    gate, where = checks.Gate(entry.check, entry.before), Disk(repo, repo.root)
    if (entry.check or not entry.changed) and not checks.can_be_watched(entry.check):
        return f"has a check whose result cannot be watched: `{one_line(entry.check)}`."
    if entry.before != checks.DONE and not gate.pattern.forms:
        return f"stands before `{one_line(entry.before)}`, which is not one plain command."
    if commands.usual_program(entry.check) == "python" and entry.text:
        return f"asks for `{entry.check}` alone: `-m {one_line(entry.text, 60)}` became its reason."
    for part in gate.parts:
        if where.locate(where.absolute(part.folder) or "/") is None:
            return f"runs `{one_line(part.text)}` outside this repository, and can never open."
        markers = part.run.command.tool.project
        projects = where.projects(repo.root, markers) if markers and part.folder == "." else None
        if projects and "." not in projects and len(projects) > 1:
            return (
                f"asks for `{one_line(part.text)}` at the root, which has no {markers[0]}. "
                f"Name its folder, as in `cd {min(projects)} && {one_line(part.text)}`."
            )
    return ""
