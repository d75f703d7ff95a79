"""What the real programs load of a repository's instruction files, and when."""

import json
import re

import pytest

from plantrack.hosts import HOSTS
from plantrack.instructions import documents
from tests.real.mock import read, shell, text_of, tool, write
from tests.real.programs import PROGRAMS
from tests.support.claude import Session


def put(repo, files):
    for name, text in files.items():
        (repo / name).parent.mkdir(parents=True, exist_ok=True)
        (repo / name).write_text(text)


@pytest.mark.parametrize("name", PROGRAMS)
def test_we_know_which_files_a_host_loads_and_when(name, request, repo, mock):
    starts = {
        "AGENTS.md": "<!-- an aside -->\n\n@docs/imported.md\n\n",
        "CLAUDE.md": "@AGENTS.md\n\n",
        "GEMINI.md": "@AGENTS.md\n\n",
        ".claude/rules/web.md": '---\npaths:\n  - "web/**"\n---\n',
    }
    others = ["docs/imported.md", ".claude/rules/all.md", ".github/copilot-instructions.md"]
    every = [*starts, *others, "web/AGENTS.md", "web/CLAUDE.md", "web/GEMINI.md"]
    put(repo, {file: f"{starts.get(file, '')}MARK={file}=\n" for file in every} | {"web/a": "a"})

    look = shell("cat web/a") if name == "codex" else read(repo / "web/a")
    program = request.getfixturevalue(name)
    program.run("go", look)

    first, last = (set(re.findall(r"MARK=(\S+)=", text_of(mock.turns[at]))) for at in (0, -1))
    found = documents.find(repo, every)
    assert first == {one.path for one in found if program.name in one.hosts}
    assert last - first == {one.path for one in found if program.name in one.later_hosts}
    assert ("an aside" not in mock.last) == HOSTS[program.name].loading.hides_comments


RULE = "Use the design tokens for every colour, and never a literal one, in pages and in tests."


@pytest.mark.parametrize(
    ("own_file", "target"),
    [
        ({}, {"to": "web/"}),
        ({"CLAUDE.md": "@AGENTS.md\n"}, {"to": "web/"}),
        ({}, {"to": "*.css"}),
        ({}, {"to": "style", "text": "styling"}),
    ],
)
def test_a_moved_rule_is_absent_at_the_start_and_arrives_when_needed(
    repo, claude, mock, plantrack, git, own_file, target
):
    put(repo, own_file | {"AGENTS.md": f"- Sign your commits.\n- {RULE}\n", "web/a.css": "a {}"})
    git("add", "-A")
    git("commit", "-m", "rules")
    claude.run("hello")
    assert RULE in mock.last
    Session(cwd=repo).prompt("go on").say("Done.").save()
    answer = {"proposals": [], "edits": [{"type": "move", "place": "AGENTS.md:2", **target}]}
    plantrack("retro", "--deep", "--synthesis", "-", stdin=json.dumps(answer))
    plantrack("retro", "accept", "f1")

    is_skill = "text" in target
    claude.run("go", tool("Skill", skill="style") if is_skill else read(repo / "web/a.css"))

    start = text_of(mock.turns[-2])
    assert "Sign your commits." in start
    assert RULE not in start
    assert ("Use when styling." in start) == is_skill
    assert RULE in mock.last


def test_a_gate_on_files_stops_and_then_allows_a_pull_request(
    repo, claude, mock, plantrack, git, tmp_path
):
    plantrack("init")
    plantrack("gate", "add", "--changed", ".changeset/*.md", "--before", "gh pr create")
    put(tmp_path, {"bin/gh": f'#!/bin/sh\necho "$4" >> {tmp_path}/opened\n'})
    (tmp_path / "bin/gh").chmod(0o755)
    claude.env["PATH"] = f"{tmp_path}/bin:{claude.env['PATH']}"
    claude.env |= {
        "GIT_AUTHOR_NAME": "dev",
        "GIT_COMMITTER_NAME": "dev",
        "EMAIL": "dev@example.com",
    }

    claude.run(
        "ship it",
        shell("git switch -c cart && echo 1 > cart.ts && git add cart.ts && git commit -m cart"),
        shell("gh pr create --title first"),
        write(repo / ".changeset/cart.md", "A cart.\n"),
        shell("git add .changeset && git commit -m changeset"),
        shell("gh pr create --title second"),
    )

    assert mock.last.count("must add or change `.changeset/*.md`") == 1
    assert (tmp_path / "opened").read_text() == "second\n"
