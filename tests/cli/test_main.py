import json
import re
import subprocess
import sys

import pytest

from plantrack.core import command_table
from plantrack.core.base.error_handler import guarded


def test_help_fits_one_screen_and_leads_with_the_everyday_commands(plantrack):
    shown, everything = plantrack("--help").stdout, plantrack("help", "--all").stdout

    assert re.findall(r"(?m)^  ([a-z]+) ", shown) == [
        "init",
        "stats",
        "retro",
        "bug",
        "decide",
        "focus",
        "park",
    ]
    assert len(shown.splitlines()) <= 24 and max(map(len, shown.splitlines())) <= 80
    assert "plantrack help --all" in shown
    assert {*command_table.COMMANDS, "doctor"} < set(re.findall(r"(?m)^  ([a-z]+) ", everything))


@pytest.mark.parametrize("command", ["init", "retro accept"])
def test_a_flag_is_shown_with_no_type(plantrack, command):
    assert "bool" not in plantrack(*command.split(), "--help").stdout


def test_a_journal_command_has_help_and_saves_nothing_for_it(plantrack, repo):
    assert "plantrack bug TEXT... [--low] [--high] [--blocker]" in plantrack("bug", "--help").stdout
    assert "task done ID [--run COMMAND...]" in plantrack("task", "done", "k1", "-h").stdout
    assert not (repo / ".plantrack").exists()


@pytest.mark.parametrize(("words", "absent"), [(["bug", "x"], {"typer"}), (["--help"], set())])
def test_nothing_heavy_is_imported_for_a_journal_command_or_help(repo, words, absent):
    command = [sys.executable, "-X", "importtime", "-m", "plantrack", *words]
    done = subprocess.run(command, capture_output=True, text=True, check=True)

    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "plantrack.core.cli" in imported
    assert not imported & {"polars", "anthropic", *absent}


def test_exit_statuses_and_streams(plantrack, repo):
    assert json.loads(plantrack("bug", "x", "--json").stdout)["id"] == "b1"
    assert plantrack("verify", "b1", "--json", status=1).stdout == ""
    assert plantrack("attempt", "b1", status=2).stdout == ""
    plantrack("nonsense", status=2)


def test_outside_a_repository_a_command_says_where_to_go(plantrack):
    assert "Go to your project" in plantrack("bug", "x", status=1).stderr


@pytest.mark.parametrize(
    ("env", "by"),
    [
        ({}, "human"),
        ({"CLAUDECODE": "1", "CLAUDE_CODE_SESSION_ID": "s1"}, "agent"),
        ({"CLAUDECODE": "1"}, "human"),
        ({"OPENCODE": "1", "AGENT": "1"}, "agent"),
        ({"PI_CODING_AGENT": "true"}, "agent"),
        ({"GEMINI_CLI": "1"}, "agent"),
        ({"CODEX_THREAD_ID": "t", "CODEX_CI": "1"}, "agent"),
        ({"CODEX_THREAD_ID": "t"}, "human"),
        ({"PLANTRACK_AGENT": "1"}, "agent"),
    ],
)
def test_the_environment_says_who_is_calling(plantrack, repo, env, by):
    assert json.loads(plantrack("decide", "x", "--json", env=env).stdout)["events"][0]["by"] == by


@pytest.mark.parametrize(
    ("error", "status", "said"),
    [
        (KeyboardInterrupt(), 130, "plantrack: Interrupted.\n"),
        (
            PermissionError(13, "Permission denied", "a.md"),
            1,
            "plantrack: Permission denied: a.md\n",
        ),
        (KeyError("x"), 1, "plantrack: Internal error, KeyError: 'x'\n"),
    ],
)
def test_any_failure_becomes_a_message(capsys, error, status, said):
    def fail():
        raise error

    assert guarded(fail) == status
    assert capsys.readouterr().err.startswith(said)


def test_a_reader_that_leaves_early_causes_no_noise(plantrack, repo):
    plantrack("bug", "x")
    words = [sys.executable, "-m", "plantrack", "bugs"]
    process = subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE)

    process.stdout.close()

    assert (process.stderr.read(), process.wait()) == (b"", 0)


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("deci", ["decide", "decisions"]),
        ("verify ", ["b1"]),
        ("bug b1 to", ["to_verify"]),
        ("bug x --bl", ["--blocker"]),
        ("task d", ["done"]),
    ],
)
def test_the_shell_completes_commands_ids_and_flags(plantrack, repo, typed, offered):
    plantrack("bug", "x")
    line = f"plantrack {typed}"
    env = {
        "_PLANTRACK_COMPLETE": "complete_bash",
        "COMP_WORDS": line,
        "COMP_CWORD": str(line.count(" ")),
    }

    assert plantrack(env=env).stdout.split() == offered
