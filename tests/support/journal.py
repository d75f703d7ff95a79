"""Fixtures that drive the journal: in this process, or through the vendored engine."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from plantrack.core import api
from plantrack.core.base.errors import PlanTrackError
from plantrack.install import setup
from tests.support import bytecode


class Person:
    """Types commands in one checkout: a line as in a prompt, or several words as in a shell."""

    def __init__(self, folder, agent=False, session=""):
        self.folder = folder
        self.caller = api.Caller(agent, session=session)

    @property
    def repo(self):
        return api.require_repo(self.folder)

    @property
    def state(self):
        return api.load_state(self.repo)

    def reply(self, *typed):
        return api.run(self.repo, self.caller, typed[0] if len(typed) == 1 else list(typed))

    def __call__(self, *typed):
        return unsigned(self.reply(*typed).text)

    def do(self, *lines):
        for line in lines:
            self(line)

    def data(self, *typed):
        return self.reply(*typed).data

    def refused(self, *typed):
        before = api.read_events(self.repo)
        with pytest.raises(PlanTrackError) as refusal:
            self(*typed)
        assert api.read_events(self.repo) == before
        return str(refusal.value)

    @property
    def block(self):
        """The block's lines, after its header."""
        return self.data("status")["block"].splitlines()[1:]


def install(folder, **options):
    repo = api.require_repo(folder)
    changes = setup.init(repo, **options)
    repo.prepare()
    changes.apply()
    assert changes.problems == []
    bytecode.provide(Path(repo.root))
    return changes


def unsigned(text):
    """A listing without the date and the author that end its lines."""
    return re.sub(r"(?m) — (?:\d{4}-\d\d-\d\d|\?)(?:, .*)?$", "", text)


def call_hook(folder, name, host="", env=None, python=sys.executable, **payload):
    """Run a hook as by hand. Returns its JSON answer, or its text."""
    done = subprocess.run(
        [python, "-S", ".claude/hooks/pt.py", f"hook-{name}", *filter(None, [host])],
        cwd=folder,
        env={**os.environ, **(env or {})},
        input=json.dumps(payload),
        capture_output=True,
        encoding="utf-8",
    )
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout) if done.stdout.startswith("{") else done.stdout


@pytest.fixture
def human(repo):
    return Person(repo)


@pytest.fixture
def agent(repo):
    return Person(repo, agent=True)


@pytest.fixture
def installed(repo, git):
    install(repo)
    git("add", "-A")
    git("commit", "-qm", "Install PlanTrack")
    return repo


@pytest.fixture
def hook(installed):
    failures = installed / ".plantrack" / "local" / "failures.jsonl"

    def call(name, host="", fails=False, **more):
        answer = call_hook(installed, name, host, **more)
        assert failures.exists() == fails, failures.exists() and failures.read_text()
        return answer

    return call


def break_module(folder, path):
    """Make one module of the vendored engine fail as it is imported."""
    bundle = folder / ".claude/hooks/plantrack_engine/engine.txt"
    before, head, rest = bundle.read_text().partition(f"\n#### {path}\n")
    bundle.write_text(before + head + "1 / 0\n" + rest[rest.index("\n#### ") :])
