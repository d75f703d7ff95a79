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
import pytest

BIN = Path(__file__).parents[2] / ".ci" / "tools" / "node_modules" / ".bin"
KEY = "dummy-key-for-the-loopback-mock"
PATIENCE = 120


def require(found, what):
    if not found:
        reason = f"{what} is not installed: run `npm install --prefix .ci/tools`"
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(reason)


class Program:
    name = ""

    def __init__(self, repo, home, mock):
        require((BIN / self.name).exists() and shutil.which("node"), self.name)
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
            [BIN / self.name, *arguments],
            cwd=cwd or self.repo,
            env=self.env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            timeout=PATIENCE,
        )
        assert not self.mock.steps, f"steps left unplayed:\n{done.stdout}{done.stderr}"
        return done.stdout + done.stderr

    @contextlib.contextmanager
    def _terminal(self, arguments, ready):
        child = pexpect.spawn(
            str(BIN / self.name), arguments, cwd=self.repo, env=self.env, dimensions=(50, 160)
        )
        try:
            terminal = Terminal(child)
            terminal.wait_for_text(ready)
            yield terminal
        finally:
            child.close(force=True)


class Terminal:
    def __init__(self, child):
        self._child = child
        self._shown = b""

    @property
    def screen(self):
        """All that was ever drawn, without escapes or white space."""
        text = self._shown.decode("utf-8", "replace")
        return re.sub(r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b]*|\s", "", text)

    def type(self, line):
        """The first key on its own, as a person's comes: that is what enters shell mode."""
        for keys in (line[:1], line[1:], "\r"):
            self._child.send(keys.encode())
            self.pause(0.5)

    def pause(self, seconds):
        end = time.monotonic() + seconds
        while time.monotonic() < end:
            try:
                self._shown += self._child.read_nonblocking(65536, timeout=0.05)
            except pexpect.TIMEOUT:
                continue
            except pexpect.EOF:
                time.sleep(0.05)

    def wait_until(self, condition):
        end = time.monotonic() + PATIENCE / 2
        while not condition():
            assert time.monotonic() < end, f"timed out; the screen ends: {self.screen[-1500:]}"
            self.pause(0.1)

    def wait_for_text(self, text):
        self.wait_until(lambda: text.replace(" ", "") in self.screen)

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

    def terminal(self):
        return self._terminal(self._options, "Type your message")

    @property
    def transcripts(self):
        return self.home / ".gemini" / "tmp"
