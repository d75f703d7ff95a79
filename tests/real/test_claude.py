import json
import shutil

import pytest

from tests.real.facts import tokens_of
from tests.real.mock import SUMMARY, say, shell, text_of, tool, write
from tests.real.programs import require
from tests.support.journal import unsigned

HEADER = "[PlanTrack] The project's journal."


@pytest.fixture(autouse=True)
def installed(repo, plantrack, git):
    plantrack("init")
    git("add", "-A")
    git("commit", "-qm", "Install PlanTrack")


def blocks_in(request):
    """Each state block in a request, up to the line that the host puts after it."""
    pieces = text_of(request["messages"]).split(HEADER)[1:]
    return [HEADER + piece.split("\n\n")[0].split("\n</system-reminder>")[0] for piece in pieces]


def test_the_block_comes_back_after_a_compaction(claude, plantrack, mock, repo):
    claude.run("hello")
    claude.run("/pt bug the avatar is lost --blocker", resume=True)
    assert "avatar" not in mock.everything

    claude.run("/compact", resume=True)
    claude.run("go on", resume=True)

    assert SUMMARY in mock.last
    assert "Blockers, before anything else:\n- b1 the avatar is lost" in mock.last
    activity = (repo / ".plantrack/local/activity.jsonl").read_text().splitlines()
    assert [
        one["chars"] > 0 for one in map(json.loads, activity) if one.get("source") == "compact"
    ] == [True]
    (archive,) = (repo / ".plantrack/local/transcripts").iterdir()
    assert '"hello"' in archive.read_text()


def test_a_plan_survives_a_compaction_in_a_crowded_journal(claude, plantrack, mock, repo):
    (repo / "plan.md").write_text(
        "# Login\nGoal: people sign in with Google\n\nDone when:\n- a new user sees the dashboard\n"
        "- logout ends the session\n\n## OAuth\n- [ ] callback route\n- [ ] token refresh\n"
    )
    plantrack("plan", "import", "plan.md", "--yes")
    noise = [
        {"ts": "2026-01-01T00:00:00+00:00", "kind": "decision", "id": f"d{n}", "text": "so " * 30}
        for n in range(1, 201)
    ]
    (repo / ".plantrack/events.jsonl").write_text("".join(json.dumps(one) + "\n" for one in noise))

    # One process throughout: a resumed one would get the block from its own start.
    with claude.terminal() as terminal:
        mock.play(
            write(repo / "oauth.py", "ok = True\n"),
            shell("./plantrack task done k1 --run 'test -f oauth.py'"),
            say("the route is written"),
        )
        terminal.type("write the callback")
        terminal.wait_for_text("the route is written")
        terminal.type("/pt checkpoint the refresh needs a clock")
        terminal.wait_for_text("Checkpoint cp1 saved")
        terminal.type("/compact")
        terminal.wait_for_text("Compacted")
        before = len(mock.turns)
        terminal.type("go on")
        terminal.wait_until(lambda: len(mock.turns) > before)

    (block,) = blocks_in(mock.turns[-1])
    assert SUMMARY in mock.last
    assert 2500 < len(block) <= 3000
    for line in (
        "- p1 Login | goal: people sign in with Google",
        "- c1 a new user sees the dashboard",
        "- c2 logout ends the session",
        "- k2 token refresh",
        "the refresh needs a clock",
        "- last request: write the callback",
        "- files edited, latest first: oauth.py",
        "more: `./plantrack decisions`",
    ):
        assert line in block
    assert "callback route" not in block


@pytest.mark.parametrize("login_shell", ["bash", "zsh"])
def test_a_bug_typed_in_shell_mode_is_saved_once_word_for_word(
    claude, plantrack, git, mock, login_shell
):
    require(shutil.which(login_shell), login_shell)
    claude.env["SHELL"] = shutil.which(login_shell)

    with claude.terminal() as terminal:
        terminal.type("!bug l'avatar (mobile) > x")
        terminal.wait_for_text("Bug b1 noted")
        terminal.type("!decide use `touch y`; touch z")
        terminal.wait_for_text("Decision d1 recorded")
        terminal.type("/pt bug a silent one")
        terminal.wait_for_text("Bug b2 noted")
        mock.play(shell("check() { echo helper-$1; }; check ran"), shell("bug forged"), say("fin"))
        terminal.type("go on")
        terminal.wait_until(lambda: not mock.steps)
        terminal.pause(1)
        terminal.quit("/exit")

    bugs = json.loads(plantrack("bugs", "--json").stdout)["bugs"]
    assert [(bug["text"], bug["by"]) for bug in bugs] == [
        ("l'avatar (mobile) > x", "human"),
        ("a silent one", "human"),
    ]
    assert unsigned(plantrack("decisions").stdout) == "d1 use `touch y`; touch z\n"
    assert git("status", "--porcelain") == ""
    assert "helper-ran" in mock.last
    assert "a silent one" not in mock.everything


def test_the_reminder_of_a_retro_is_for_the_person_alone(claude, plantrack, repo, mock):
    plantrack("decide", "cookies, not JWT")
    (repo / ".plantrack/local/retro.json").write_text('{"last_run": "2020-01-01T00:00:00Z"}')

    with claude.terminal() as terminal:
        terminal.wait_for_text("a retro is due")
        terminal.type("hello")
        terminal.wait_until(lambda: mock.turns)

    assert "- d1 cookies, not JWT" in mock.last
    assert "retro is due" not in mock.everything


def test_a_sessions_metrics_equal_its_script(claude, plantrack, repo):
    plantrack("task", "add", "write the form")

    claude.run(
        "build it",
        tool(
            "Agent",
            description="look",
            prompt="look around",
            subagent_type="general-purpose",
            run_in_background=False,
        ),
        say("the subagent's answer"),
        write(repo / "form.py", "print(1)\n"),
        shell("git add form.py && git commit -qm 'Add the form'"),
        shell("./plantrack task done k1 --commit HEAD"),
        say("done"),
    )

    metrics = json.loads(plantrack("wrap", "--json").stdout)["metrics"]
    wanted = {
        "tokens": tokens_of(replies=6),
        "context_peak": 140,
        "subagents": 1,
        "commits": 1,
        "tasks_closed": 1,
        "compactions": 0,
        "handoff": "full",
        "health": 100,
    }
    assert {key: metrics[key] for key in wanted} == wanted


def test_a_private_installation_reaches_the_model(claude, plantrack, git, mock):
    plantrack("uninstall")
    git("commit", "-qam", "Remove PlanTrack")
    plantrack("init", "--private")

    claude.run("/pt decide cookies, not JWT")
    claude.run("hello")

    assert "- d1 cookies, not JWT" in mock.last
    assert "only a person verifies" in mock.last
    assert git("status", "--porcelain") == ""


def test_the_status_line_shows_in_the_terminal(claude, plantrack):
    plantrack("init", "--statusline")
    plantrack("focus", "signup page")

    with claude.terminal(ready="t1 signup page") as terminal:
        terminal.type("/pt bug cards are refused --blocker")
        terminal.wait_for_text("Bug b1")
        terminal.type("hello")
        terminal.wait_for_text("1 blocker")
