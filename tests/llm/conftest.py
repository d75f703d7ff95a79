import json
import os
import sys

import pytest

from plantrack import settings
from plantrack.llm import client
from tests.support.messages_api import MessagesApi


@pytest.fixture
def server(monkeypatch):
    api = MessagesApi()
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    yield api
    api.close()


@pytest.fixture
def other_server():
    api = MessagesApi()
    yield api
    api.close()


@pytest.fixture
def anthropic(server, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "dummy")
    monkeypatch.setenv("ANTHROPIC_BASE_URL", server.url)
    return server


@pytest.fixture
def configure():
    def write(text):
        settings.path().parent.mkdir(exist_ok=True)
        settings.path().write_text(text)

    return write


@pytest.fixture
def pauses(monkeypatch):
    """The seconds for which the client would have slept."""
    slept = []
    monkeypatch.setattr(client, "time", type("Clock", (), {"sleep": slept.append}))
    return slept


@pytest.fixture
def fake_claude(tmp_path, monkeypatch):
    """Install a `claude` that answers at once. Returns the file in which it notes its last call."""

    def install(**status):
        program = tmp_path / "claude"
        program.write_text(
            f"#!{sys.executable}\n"
            "import json, pathlib, sys\n"
            "if sys.argv[1] == 'auth':\n"
            f"    sys.exit(print({json.dumps(status)!r}))\n"
            "files = {one.name: one.read_text() for one in pathlib.Path().iterdir()}\n"
            "call = {'arguments': sys.argv[1:], 'files': files, 'input': sys.stdin.read()}\n"
            f"pathlib.Path({str(tmp_path / 'call.json')!r}).write_text(json.dumps(call))\n"
            "print(json.dumps({'structured_output': {'proposals': []}}))\n"
        )
        program.chmod(0o755)
        monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
        return tmp_path / "call.json"

    return install
