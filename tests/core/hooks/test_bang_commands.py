"""A `!` line in Claude Code, when the transcript is written after the hook has started."""

import json
import shutil
import subprocess

import pytest

from plantrack.core.hooks import bang_commands, briefing, ending
from plantrack.core.hooks.call import Hook
from tests.real.programs import require


class Terminal:
    """Runs the real alias. What the host owes the transcript arrives one record a pause."""

    def __init__(self, repo, folder):
        self.repo, self.owed, self.pauses = repo, [], 0
        self.env_file, self.transcript = folder / "env.sh", folder / "session.jsonl"
        self.transcript.touch()
        bang_commands.prepare(self.hook(), str(self.env_file))

    def hook(self):
        payload = {"session_id": "s1", "transcript_path": str(self.transcript)}
        return Hook(self.repo, payload, "claude")

    def run(self, line, shell="bash"):
        require(shutil.which(shell), shell)
        script = f"set -C; source {self.env_file} && eval '{line}'"
        done = subprocess.run([shell, "-c", script], capture_output=True, text=True, check=True)
        assert done.stderr == ""
        return done.stdout

    def type(self, line, shell="bash"):
        output = self.run(line, shell)
        self.owe(f"<bash-input>{line}</bash-input>")
        self.owe(f"<bash-stdout>{output}</bash-stdout>")

    def owe(self, content, kind="user"):
        self.owed.append({"type": kind, "uuid": str(content), "message": {"content": content}})

    def write(self, count):
        with self.transcript.open("a") as file:
            file.writelines(json.dumps(record) + "\n" for record in self.owed[:count])
        del self.owed[:count]

    def sleep(self, _seconds):
        self.pauses += 1
        self.write(1)

    def monotonic(self):
        return self.pauses * 0.1

    def told(self, handle=ending.on_stop):
        hook = self.hook()
        handle(hook)
        hook.finish()
        return json.loads(hook.answer("hook-stop") or "{}").get("systemMessage", "")


@pytest.fixture
def terminal(installed, human, tmp_path, monkeypatch):
    made = Terminal(human.repo, tmp_path)
    made.told(briefing.open_claim)
    monkeypatch.setattr(bang_commands, "time", made)
    return made


@pytest.mark.parametrize("shell", ["bash", "zsh"])
@pytest.mark.parametrize("handle", [ending.on_stop, ending.on_end])
def test_the_hook_waits_for_each_line_that_was_typed(terminal, shell, handle):
    terminal.type("bug one", shell)
    terminal.owe(bang_commands.MARK, kind="api-request-blob")
    terminal.type("decide two", shell)

    assert terminal.told(handle).splitlines() == [
        "[PlanTrack] Bug b1 noted: one",
        "[PlanTrack] Decision d1 recorded: two",
    ]
    assert terminal.pauses == 5


def test_no_other_turn_waits(terminal):
    terminal.run("echo hello")
    assert terminal.told() == ""

    terminal.type("bug one")
    terminal.write(2)
    assert terminal.told() == "[PlanTrack] Bug b1 noted: one"

    terminal.owe([{"type": "tool_result", "content": terminal.run("bug the agents own")}])
    terminal.write(1)
    assert terminal.told() == ""
    assert terminal.pauses == 0


def test_a_line_that_is_too_late_is_saved_by_the_next_hook(terminal):
    terminal.type("bug one")
    late, terminal.owed = terminal.owed, []

    assert "it is saved once it reaches the transcript" in terminal.told()
    terminal.owed, terminal.pauses = late, 0
    terminal.write(2)
    assert terminal.told() == "[PlanTrack] Bug b1 noted: one"
    assert terminal.pauses == 0


def test_a_long_turn_does_not_bury_the_line(terminal):
    terminal.type("bug one")
    terminal.owe("picture " * 600_000, kind="attachment")
    terminal.write(3)

    assert terminal.transcript.stat().st_size > 9_000_000
    assert terminal.told() == "[PlanTrack] Bug b1 noted: one"


def test_the_repositorys_path_stays_text_in_the_alias(installed, human, tmp_path, monkeypatch):
    human.folder = installed.rename(tmp_path / "l'app $(touch ran)")
    monkeypatch.chdir(human.folder)
    terminal = Terminal(human.repo, tmp_path)
    terminal.told(briefing.open_claim)
    monkeypatch.setattr(bang_commands, "time", terminal)

    terminal.type("bug one")

    assert terminal.told() == "[PlanTrack] Bug b1 noted: one"
    assert not (human.folder / "ran").exists()
