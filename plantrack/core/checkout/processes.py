"""Find the agent's program, and tell later whether it still runs."""

from __future__ import annotations

import os

from ..base import files

_SHELLS = ("sh", "bash", "dash", "zsh", "fish", "ksh", "env", "timeout", "git")
_PROC = "/proc"


def _describe(pid: int) -> tuple[str, int, str] | None:
    """A process's name, parent and start time. None if it is gone, or cannot be seen."""
    try:
        return _from_proc(pid) if os.path.isdir(_PROC) else _from_ps(pid)
    except (OSError, IndexError, ValueError):
        return None


def _from_proc(pid: int) -> tuple[str, int, str] | None:
    name, _, rest = files.read_text(f"{_PROC}/{pid}/stat").partition("(")[2].rpartition(")")
    fields = rest.split()
    return None if fields[0] == "Z" else (name, int(fields[1]), fields[19])


def _from_ps(pid: int) -> tuple[str, int, str] | None:
    """`_describe` through `ps`, for macOS and the BSDs."""
    if os.name == "nt":
        return None
    import subprocess

    columns = [word for name in ("stat", "ppid", "lstart", "comm") for word in ("-o", f"{name}=")]
    done = subprocess.run(
        ["ps", *columns, "-p", str(int(pid))],
        env={"PATH": os.defpath, "LC_ALL": "C", "TZ": "UTC"},
        capture_output=True,
    )
    state, parent, *started, program = os.fsdecode(done.stdout).strip().split(None, 7)
    if state.startswith("Z"):
        return None
    return os.path.basename(program).lstrip("-"), int(parent), " ".join(started)


def _namespace() -> str:
    """This process's pid namespace, or "". A pid has no meaning in another container or sandbox."""
    link = f"{_PROC}/self/ns/pid"
    return os.readlink(link) if os.path.islink(link) else ""


def host_process() -> list[object] | None:
    """Identify the agent's program, as [namespace, pid, start time]: the hook's nearest ancestor
    that is not a shell. None if there is none, and on Windows."""
    if os.name == "nt":
        return None
    pid = os.getppid()
    while pid > 1 and (found := _describe(pid)):
        if found[0] not in _SHELLS:
            return [_namespace(), pid, found[2]]
        pid = found[1]
    return None


def is_running(process: object) -> bool | None:
    """Whether a process that `host_process` identified still runs. None if that cannot be told."""
    if not isinstance(process, list) or len(process) != 3 or process[0] != _namespace():
        return None
    found = _describe(process[1])
    if found is None and _describe(os.getpid()) is None:
        return None  # A sandbox hides every process.
    return found is not None and found[2] == process[2]
