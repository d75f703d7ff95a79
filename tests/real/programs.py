"""Drive the real, pinned agent programs: a cleared environment, a dummy key, a loopback mock."""

import contextlib
import json
import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pexpect
import pyte
import pytest

BIN = Path(__file__).parents[2] / ".ci" / "tools" / "node_modules" / ".bin"
PROGRAMS = ["claude", "codex", "gemini", "copilot", "opencode", "opencode2", "pi"]  # as fixtures
KEY = "dummy-key-for-the-loopback-mock"
PATIENCE = 120
ROWS, COLUMNS = 50, 160
# Colours, queries and keyboard modes draw nothing, and pyte misreads the newer ones.
UNSEEN = re.compile(rb"\x1b\[(?:[<=>][0-?]*[ -/]*[@-~]|[0-?]*[ -/]*[cmnpqu])")
UNFINISHED = re.compile(rb"\x1b(?:\[[ -?]*)?\Z|\Z")


def require(found, what, remedy="npm install --prefix .ci/tools"):
    if not found:
        reason = f"{what} is not installed: run `{remedy}`"
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(reason)


class Program:
    name = ""
    package = ""  # for a program whose command another package has too

    def __init__(self, repo, home, mock):
        self.path = BIN.parent / self.package if self.package else BIN / self.name
        require(self.path.exists() and shutil.which("node"), self.name)
        self.repo, self.home, self.mock = repo, home, mock
        folders = [Path(sys.executable).parent, Path(shutil.which("node")).parent]
        self.env = {
            "HOME": str(home),
            "PLANTRACK_HOME": str(home / "plantrack"),
            "PATH": os.pathsep.join([*map(str, folders), "/usr/bin", "/bin"]),
            "SHELL": "/bin/bash",
            "LANG": "C.UTF-8",
            "TERM": "xterm-256color",
            "HTTP_PROXY": mock.url,
            "HTTPS_PROXY": mock.url,
            "NO_PROXY": "127.0.0.1",
        }

    def _run(self, arguments, steps, cwd):
        self.mock.play(*steps)
        done = subprocess.run(
            [self.path, *arguments],
            cwd=cwd or self.repo,
            env=self.env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            timeout=PATIENCE,
        )
        assert not self.mock.steps, f"steps left unplayed:\n{done.stdout}{done.stderr}"
        return done.stdout + done.stderr

    def install_plugin(self):
        self.command("plugin", "marketplace", "add", str(BIN.parents[3]))
        self.command("plugin", "install" if self.name == "claude" else "add", "plantrack@plantrack")

    def command(self, *arguments):
        """A command of the program that calls no model, and must succeed."""
        done = subprocess.run(
            [self.path, *arguments],
            cwd=self.repo,
            env=self.env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=PATIENCE,
        )
        assert done.returncode == 0, done.stdout + done.stderr

    @contextlib.contextmanager
    def _terminal(self, arguments, ready):
        child = pexpect.spawn(
            str(self.path), arguments, cwd=self.repo, env=self.env, dimensions=(ROWS, COLUMNS)
        )
        try:
            terminal = Terminal(child)
            terminal.wait_for_text(ready)
            yield terminal
        finally:
            try:
                child.close(force=True)
            except pexpect.ExceptionPexpect:  # Killed, but slow to die on a busy disk.
                child.wait()


class Terminal:
    """The programs redraw only the cells that changed, so their output is read through a screen."""

    def __init__(self, child):
        self._child = child
        self._screen = pyte.Screen(COLUMNS, ROWS)
        self._stream = pyte.ByteStream(self._screen)
        self._unfinished = b""
        self._lines = [""] * ROWS
        self._frames = [""]

    def type(self, line):
        """The first key on its own, as a person's comes: that is what enters shell mode."""
        for keys in filter(None, (line[:1], line[1:])):
            self.pause(0.1)
            drawn = len(self._frames)
            self._child.send(keys.encode())
            self.wait_until(lambda drawn=drawn: len(self._frames) > drawn)
            self.pause(0.3)
        self._child.send(b"\r")
        self.pause(0.4)

    def press(self, keys):
        self.pause(0.5)
        self._child.send(keys.encode())

    def pause(self, seconds):
        end = time.monotonic() + seconds
        while time.monotonic() < end:
            try:
                self._draw(self._child.read_nonblocking(65536, timeout=0.05))
            except pexpect.TIMEOUT:
                continue
            except pexpect.EOF:
                time.sleep(0.05)

    def _draw(self, data):
        data = self._unfinished + data
        cut = UNFINISHED.search(data).start()
        self._unfinished = data[cut:]
        self._stream.feed(UNSEEN.sub(b"", data[:cut]))
        while self._screen.dirty:
            row = self._screen.dirty.pop()
            self._lines[row] = "".join(self._screen.buffer[row][at].data for at in range(COLUMNS))
        frame = "\n".join(self._lines)
        if frame != self._frames[-1]:
            self._frames.append(frame)

    def wait_until(self, condition):
        end = time.monotonic() + PATIENCE / 2
        while not condition():
            assert time.monotonic() < end, f"timed out; the screen:\n{self._frames[-1].rstrip()}"
            self.pause(0.1)

    def wait_for_text(self, text):
        """In any frame so far, however it is wrapped."""
        wanted = re.compile(r"\s*".join(map(re.escape, text.split())))
        self.wait_until(lambda: any(map(wanted.search, self._frames)))

    def quit(self, command):
        self.type(command)
        self.wait_until(lambda: not self._child.isalive())


class Claude(Program):
    name = "claude"

    def __init__(self, repo, home, mock):
        super().__init__(repo, home, mock)
        self.env |= {
            "ANTHROPIC_BASE_URL": mock.url,
            "ANTHROPIC_API_KEY": KEY,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        }
        settings = {
            "hasCompletedOnboarding": True,
            "customApiKeyResponses": {"approved": [KEY[-20:]], "rejected": []},
            "projects": {str(repo): {"hasTrustDialogAccepted": True}},
        }
        (home / ".claude.json").write_text(json.dumps(settings))
        self._allow = ["--permission-mode", "default", "--allowedTools", "Bash,Read,Write,Edit"]

    def run(self, prompt, *steps, resume=False, cwd=None):
        """One headless turn, in which the model plays `steps`. Returns what was printed."""
        return self._run([*self._allow, *["--continue"] * resume, "-p", prompt], steps, cwd)

    def allow_nothing(self):
        """A call that would ask for permission is then refused."""
        del self._allow[2:]

    def terminal(self, ready="for shortcuts"):
        return self._terminal(self._allow, ready)

    @property
    def transcripts(self):
        return self.home / ".claude" / "projects"


class Codex(Program):
    name = "codex"

    def __init__(self, repo, home, mock):
        super().__init__(repo, home, mock)
        self.env |= {"CODEX_HOME": str(home / ".codex"), "MOCK_KEY": KEY}
        (home / ".codex").mkdir(exist_ok=True)
        (home / ".codex" / "config.toml").write_text(
            'model_provider = "mock"\ncheck_for_update_on_startup = false\n'
            '[model_providers.mock]\nname = "mock"\nenv_key = "MOCK_KEY"\nwire_api = "responses"\n'
            f'base_url = "{mock.url}/v1"\n'
            # While a command runs, the sandbox puts a `.git` in each folder that it may write to.
            # In /tmp, that would make a repository of every other test's folder.
            "[sandbox_workspace_write]\nexclude_slash_tmp = true\n"
            f'[projects.{json.dumps(str(repo))}]\ntrust_level = "trusted"\n'
        )

    def run(self, prompt, *steps, resume=False, cwd=None, trust_hooks=True, options=()):
        trust = ["--dangerously-bypass-hook-trust"] * trust_hooks
        again = ["resume", "--last"] * resume
        return self._run(["exec", *trust, *options, *again, prompt], steps, cwd)

    @contextlib.contextmanager
    def terminal(self):
        """Trusts the project's hooks, as a user would in the review."""
        with self._terminal(["--no-daemon"], "Trust all and continue") as terminal:
            terminal.pause(1)
            terminal.type("2")
            terminal.pause(1)
            yield terminal

    @property
    def transcripts(self):
        return self.home / ".codex" / "sessions"


class Gemini(Program):
    name = "gemini"

    def __init__(self, repo, home, mock):
        super().__init__(repo, home, mock)
        self.env |= {
            "GEMINI_API_KEY": KEY,
            "GOOGLE_GEMINI_BASE_URL": mock.url,
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
            "GEMINI_CLI_NO_RELAUNCH": "true",
        }
        self.configure()
        self._options = ["--yolo", "-m", "gemini-2.5-pro"]

    def configure(self, **more):
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        }
        (self.home / ".gemini").mkdir(exist_ok=True)
        (self.home / ".gemini" / "settings.json").write_text(json.dumps(settings | more))

    def run(self, prompt, *steps, resume=False, cwd=None):
        again = ["--resume", "latest"] * resume
        return self._run([*self._options, *again, "-p", prompt], steps, cwd)

    @contextlib.contextmanager
    def terminal(self):
        """The input box is drawn early, and queues its lines until the start hook has been run."""
        with self._terminal(self._options, "Type your message") as terminal:
            terminal.wait_until(lambda: any(self.repo.glob(".plantrack/local/sessions/*")))
            terminal.pause(1)
            yield terminal

    @property
    def transcripts(self):
        return self.home / ".gemini" / "tmp"


class Copilot(Program):
    name = "copilot"

    def __init__(self, repo, home, mock):
        super().__init__(repo, home, mock)
        self.env |= {
            # It unpacks itself at its first start, which one folder for all tests spares.
            "XDG_CACHE_HOME": str(BIN.parent / ".cache"),
            "COPILOT_OFFLINE": "true",
            "COPILOT_AUTO_UPDATE": "false",
            "COPILOT_PROVIDER_BASE_URL": f"{mock.url}/v1",
            "COPILOT_PROVIDER_API_KEY": KEY,
            "COPILOT_MODEL": "gpt-4.1",
        }
        (home / ".copilot").mkdir(exist_ok=True)
        (home / ".copilot" / "config.json").write_text(json.dumps({"trustedFolders": [str(repo)]}))

    def run(self, prompt, *steps, resume=False, cwd=None):
        return self._run(["--allow-all-tools", *["--continue"] * resume, "-p", prompt], steps, cwd)

    @contextlib.contextmanager
    def terminal(self):
        with self._terminal([], "? help") as terminal:
            terminal.pause(2)
            yield terminal

    @property
    def transcripts(self):
        return self.home / ".copilot" / "session-state"


class OpenCode(Program):
    name = "opencode"
    package = "opencode-ai/bin/opencode.exe"
    _options = ()

    def __init__(self, repo, home, mock):
        super().__init__(repo, home, mock)
        self.env |= {
            "OPENCODE_DISABLE_AUTOUPDATE": "1",
            "OPENCODE_DISABLE_MODELS_FETCH": "1",
            "npm_config_offline": "true",  # It installs its plugins' types at each start.
        }
        self.configure()

    def configure(self, **more):
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{self.mock.url}/v1", "apiKey": KEY},
            "models": {"gpt-4.1": {"limit": {"context": 200_000, "output": 8_000}}},
        }
        settings = {"model": "mock/gpt-4.1", "provider": {"mock": provider}, "snapshot": False}
        (self.home / ".config/opencode").mkdir(parents=True, exist_ok=True)
        (self.home / ".config/opencode/opencode.json").write_text(json.dumps(settings | more))

    def run(self, prompt, *steps, resume=False, cwd=None, options=()):
        again = ["--continue"] * resume
        return self._run(["run", *self._options, *again, *options, prompt], steps, cwd)

    @contextlib.contextmanager
    def terminal(self):
        with self._terminal(list(self._options), "gpt-4.1") as terminal:
            terminal.pause(1)
            yield terminal

    @property
    def transcripts(self):
        return self.home / ".local/share/opencode"


class OpenCode2(OpenCode):
    package = "@opencode/cli/bin/opencode.exe"
    _options = ("--standalone",)  # Else it leaves a server running.


class Pi(Program):
    name = "pi"

    def __init__(self, repo, home, mock):
        super().__init__(repo, home, mock)
        self.env["PATH"] = f"{BIN.parents[1]}/.venv/node/bin{os.pathsep}{self.env['PATH']}"
        version = subprocess.check_output(["node", "-v"], env=self.env, text=True)
        require([*map(int, re.findall(r"\d+", version))] >= [22, 19], "Node 22.19", ".ci/run")
        self.env |= {"PI_OFFLINE": "1", "NODE_COMPILE_CACHE": str(BIN.parent / ".cache/node")}
        provider = {"baseUrl": f"{mock.url}/v1", "api": "openai-completions", "apiKey": KEY}
        defaults = {"defaultProvider": "mock", "defaultModel": "gpt-4.1"}
        settings = {
            "models": {"providers": {"mock": provider | {"models": [{"id": "gpt-4.1"}]}}},
            "settings": defaults | {"compaction": {"keepRecentTokens": 1}},
            "trust": {str(repo): True},
        }
        (home / ".pi/agent").mkdir(parents=True, exist_ok=True)
        for name, content in settings.items():
            (home / f".pi/agent/{name}.json").write_text(json.dumps(content))

    def run(self, prompt, *steps, resume=False, cwd=None, options=()):
        return self._run([*["--continue"] * resume, *options, "-p", prompt], steps, cwd)

    @contextlib.contextmanager
    def terminal(self):
        with self._terminal([], "plantrack.js") as terminal:
            yield terminal

    @property
    def transcripts(self):
        return self.home / ".pi/agent/sessions"
