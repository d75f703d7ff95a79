"""Windows' Python under Wine, as `.ci/windows` sets it up.

Git for Windows does not run there. A stand-in `git.exe` relays each call to Linux's git, so git's
own hooks, and the alias that starts ours, are not tested on Windows.
"""

import io
import json
import os
import re
import shutil
import socketserver
import subprocess
import threading
import zipfile
from pathlib import Path

import pytest

from tests.real.programs import require

ROOT = Path(__file__).parents[2]
TOOLS = ROOT / ".ci/tools/.venv/windows"


def on_windows(path):
    return "Z:" + str(path).replace("/", "\\")


def on_linux(word):
    return word[2:].replace("\\", "/") if re.match(r"(?i)z:[/\\]", word) else word


class _Git(socketserver.StreamRequestHandler):
    def handle(self):
        words, folder, variables, given = json.loads(self.rfile.readline())
        done = subprocess.run(
            ["git", *map(on_linux, words)],
            cwd=on_linux(folder),
            env=os.environ | {name: on_linux(value) for name, value in variables.items()},
            input=given.encode("latin-1"),
            capture_output=True,
            timeout=60,
        )
        printed = re.sub(rb"(?m)^/", b"Z:/", done.stdout) if "rev-parse" in words else done.stdout
        answer = done.returncode, printed.decode("latin-1"), done.stderr.decode("latin-1")
        self.wfile.write(json.dumps(answer).encode())


def _git_exe():
    """A launcher, a `#!` line and a zipped script, as pip makes a command on Windows."""
    script = io.BytesIO()
    with zipfile.ZipFile(script, "w") as archive:
        archive.write(Path(__file__).with_name("git_relay.py"), "__main__.py")
    launcher = (TOOLS / "python/Lib/site-packages/distlib/t64.exe").read_bytes()
    line = f'#!"{on_windows(TOOLS / "python/python.exe")}" -S\n'
    return launcher + line.encode() + script.getvalue()


class Windows:
    def __init__(self, folder, env):
        self.folder, self.env = folder, env

    def python(self, *words, stdin="", status=0):
        """Run Python in the repository, and return all that it printed."""
        done = subprocess.run(
            ["wine", TOOLS / "python/python.exe", *words],
            cwd=self.folder,
            env=self.env,
            input=stdin.encode(),
            capture_output=True,
            timeout=300,
        )
        printed = (done.stdout + done.stderr).decode(errors="replace").replace("\r\n", "\n")
        assert done.returncode == status, printed
        return printed

    def plantrack(self, *words, status=0):
        return self.python("-m", "plantrack", *words, status=status)

    def hook(self, name, host="claude", **payload):
        payload = {"session_id": "s", "cwd": on_windows(self.folder), **payload}
        launcher = ("-S", r".claude\hooks\pt.py", f"hook-{name}", host)
        return self.python(*launcher, stdin=json.dumps(payload, ensure_ascii=False))


@pytest.fixture
def windows(repo, home, git, monkeypatch):
    """A repository as Git for Windows makes one, in a folder with a space and an accent."""
    require(shutil.which("wine") and (TOOLS / "ready").exists(), "Windows' Python", ".ci/run")
    folder = repo.rename(repo.with_name("mon café"))
    monkeypatch.chdir(folder)
    for setting in ("core.autocrlf true", "core.filemode false", "core.symlinks false"):
        git("config", *setting.split())
    (home / "git.exe").write_bytes(_git_exe())
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), _Git) as relay:
        threading.Thread(target=relay.serve_forever, args=(0.05,), daemon=True).start()
        programs = (home, TOOLS / "python", TOOLS / "python/Library/bin")
        env = {
            "PATH": os.defpath,
            "LANG": "C.UTF-8",
            "HOME": str(home),
            "WINEPREFIX": str(TOOLS / "prefix"),
            "WINEDEBUG": "-all",
            "WINEDLLOVERRIDES": "mscoree,mshtml=",
            "WINEPATH": ";".join(map(on_windows, programs)),
            "RELAY_PORT": str(relay.server_address[1]),
            "PYTHONPATH": on_windows(ROOT),
            "PLANTRACK_HOME": on_windows(home / "plantrack"),
            "CLAUDE_CONFIG_DIR": on_windows(home / ".claude"),
            "XDG_DATA_HOME": on_windows(home / ".local/share"),
        }
        # Wine's services would inherit the pipes of a command that starts them, and keep them open.
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        with subprocess.Popen(["wine", "cmd"], env=env, stdin=subprocess.PIPE, **quiet):
            subprocess.run(["wine", "cmd", "/c", "exit"], env=env, check=True, **quiet)
            yield Windows(folder, env)
        relay.shutdown()
