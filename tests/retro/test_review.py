"""`retro review` and the offer of a reading, in a real terminal of 80 by 24."""

import json
import os
import sys
import time

import pexpect
import pyte
import pytest

from plantrack.core import api
from tests.support.claude import Session

DOWN, UP, ENTER, CLEAR = "\x1b[B", "\x1b[A", "\r", "\x15"


class Screen:
    def __init__(self, *words, cwd=None):
        env = os.environ | {"TERM": "xterm-256color"}
        command = ["-m", "plantrack", "retro", "review", *words]
        self.child = pexpect.spawn(sys.executable, command, env=env, dimensions=(24, 80), cwd=cwd)
        self.screen = pyte.Screen(80, 24)
        self.stream = pyte.ByteStream(self.screen)

    def shows(self, text):
        end = time.monotonic() + 60
        while text not in "\n".join(self.screen.display):
            assert time.monotonic() < end, "\n".join(self.screen.display)
            try:
                self.stream.feed(self.child.read_nonblocking(65536, timeout=0.1))
            except pexpect.TIMEOUT:
                continue
        return self

    def press(self, keys, then):
        self.child.send(keys)
        return self.shows(then)


def test_without_a_terminal_it_names_the_commands_and_yes_accepts(staging, plantrack):
    staging(1, 2)

    assert "retro accept ID" in plantrack("retro", "review", status=1).stderr
    assert "Accepted f1" in plantrack("retro", "review", "--yes").stdout


def test_each_key_decides_or_changes_a_finding(repo, staging, no_make, session, plantrack):
    staging(1, 2, said="no, don't use git add -A [red]now[/red] \x1b[31m")
    no_make(1, 2)
    for day in (1, 2, 3):
        session(day).say("Ok.").prompt("bump the version, tag it and publish the wheel").save()
    ids = {
        one["type"]: one["id"]
        for one in json.loads(plantrack("retro", "--json").stdout)["proposals"]
    }
    assert ids == {"rule": "f1", "command": "f2", "environment": "f3"}

    screen = Screen().shows("Never run").shows("+++ AGENTS.md")
    screen.press("  ", "[red]now[/red]")
    screen.press("e", "Word the fix").press(f"{CLEAR}Stage by name.{ENTER}", "Changed")
    screen.press("t", "Which type").press(DOWN + ENTER, "f1 decision").press("a", "f1 is accepted")
    screen.press("n", "Name the command").press(f"{CLEAR}ship{ENTER}", "/ship")
    screen.press("a", "f2 is accepted").press("s", "scope: team")
    screen.press("r", "Why not?").press(f"it is coming{ENTER}", "f3 is rejected")
    screen.press("u", "f3 is open").press("q", "1 finding left")

    assert [one.text for one in api.load_state(api.require_repo()).decisions.live()] == [
        "Stage by name."
    ]
    assert (repo / ".claude/skills/ship/SKILL.md").exists()


@pytest.mark.usefixtures("repo")
def test_every_project_is_reviewed_from_any_folder(home, git, tmp_path):
    git("init", "-q", tmp_path / "blog")
    Session(cwd=tmp_path / "blog").prompt("go").prompt("from now on, write dates in UTC").save()

    screen = Screen("--all-projects", cwd=home).shows("f1 rule blog").press("a", "f1 is accepted")
    assert "Write dates in UTC." in (tmp_path / "blog/AGENTS.md").read_text()

    screen.press("u", "f1 is open").press("q", "1 finding left")
    assert not (tmp_path / "blog/AGENTS.md").exists()
