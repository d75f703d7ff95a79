"""Accepted fixes, as the real programs meet them."""

import json
import subprocess
import sys
from datetime import UTC, datetime, timedelta

import pytest

from plantrack.hosts import HOSTS
from tests.real.mock import shell
from tests.real.programs import BIN, PROGRAMS
from tests.support.claude import Session

RULE = "Never run `git add -A` or `git add .`: stage the files that you changed, by name."


def test_three_weeks_from_a_friction_to_a_guard_that_worked(repo, claude, mock, plantrack, git):
    def day(number):
        return datetime.now(UTC) + timedelta(days=number)

    def week(days, careless):
        for number in days:
            session = Session(cwd=repo, start=day(number)).prompt("go on").edit("cart.py")
            if careless:
                session.bash("git add -A").prompt("no, stage files by name")
            session.bash("git add cart.py").say("Committed.").save()

    def retro(until):
        return json.loads(plantrack("retro", "--json", "--until", day(until).isoformat()).stdout)

    def proposals(report):
        return [(one["id"], one["type"], one["text"]) for one in report["proposals"]]

    def verdicts(report):
        return [(fix["id"], fix["verdict"]) for fix in report["effect"]]

    def age_the_journal(days):
        """A week passes for the accepted fixes, and for the transcripts."""
        files = [*repo.glob(".plantrack/*/*.jsonl"), *claude.transcripts.rglob("*.jsonl")]
        for file in files:
            records = [json.loads(line) for line in file.read_text().splitlines()]
            for record in records:
                for key in record.keys() & {"ts", "timestamp"}:
                    moment = datetime.fromisoformat(record[key]) - timedelta(days=days)
                    record[key] = moment.isoformat(timespec="milliseconds")
            file.unlink()
            file.write_text(
                "".join(json.dumps(one, separators=(",", ":")) + "\n" for one in records)
            )
        plantrack("forget", "--yes", "--all")

    plantrack("init")
    week([-5, -4, -3, -2], careless=True)
    assert proposals(retro(0)) == [("f1", "rule", RULE)]
    plantrack("retro", "accept", "f1")
    claude.run("hello")
    assert RULE in mock.last

    week([1, 2, 3, 4], careless=True)
    age_the_journal(7)
    second = retro(0)
    assert verdicts(second) == [("f1", "still happening")]
    assert proposals(second) == [("f2", "hook", RULE)]
    assert (
        "stopped 8 calls that you corrected, and 0 of 8 others"
        in second["proposals"][0]["notes"][-1]
    )
    assert "Accepted f2" in claude.run("/pt retro accept f2")

    (repo / ".env").write_text("not for git\n")
    claude.run("stage it", shell("cd . && git add -A"), shell('echo "git add -A" > said'))
    assert git("diff", "--cached", "--name-only") == ""
    assert any("hook error" in line and RULE in line for line in mock.last.splitlines())
    assert (repo / "said").read_text() == "git add -A\n"
    assert verdicts(retro(0.01)) == [("f2", "too early to tell")]
    story = json.loads(plantrack("retro", "show", "f2", "--json").stdout)["effect"]
    assert (story["replaces"], story["stopped"], len(story["stops"])) == ("f1", 1, 1)
    assert "It has stopped an agent once." in " ".join(
        plantrack("retro", "show", "f2").stdout.split()
    )

    week([1, 2, 2.5, 3, 3.5, 4, 5, 6], careless=False)
    third = retro(7)
    assert verdicts(third) == [("f2", "worked")]
    assert proposals(third) == []


def test_a_correction_given_to_two_hosts_is_one_rule_that_reaches_all_three(
    repo, claude, codex, gemini, mock, plantrack
):
    for program, said in ((codex, "no, never git add -A"), (claude, "non, pas de add -A")):
        program.run("commit this", shell("git add -A"))
        program.run(said, resume=True)

    [proposal] = json.loads(plantrack("retro", "--json").stdout)["proposals"]
    plantrack("retro", "accept", proposal["id"])

    assert [quote["source"]["host"] for quote in proposal["quotes"]] == ["codex", "claude"]
    for program in (claude, codex, gemini):
        program.run("hello")
        assert RULE in mock.last, program.name


def test_a_lesson_from_opencodes_sessions_stops_the_same_command_in_pi_and_claude(
    repo, opencode2, pi, claude, mock, plantrack, git
):
    plantrack("init")
    for said in ("no, never git add -A", "no, not add -A: stage files by name"):
        opencode2.run("commit this", shell("git add -A"))
        opencode2.run(said, resume=True)
    git("reset", "-q")

    [proposal] = json.loads(plantrack("retro", "--json").stdout)["proposals"]
    plantrack("retro", "accept", proposal["id"], "--as", "hook")

    assert {quote["source"]["host"] for quote in proposal["quotes"]} == {"opencode"}
    (repo / ".env").write_text("not for git\n")
    for program in (pi, claude):
        program.run("stage it", shell("git add -A"))
        assert f"{RULE} (guard" in mock.last, program.name
        assert git("diff", "--cached", "--name-only") == ""


def test_a_permission_lets_claude_run_that_command_and_no_other(repo, claude, plantrack):
    (repo / "Makefile").write_text("test:\n\ttouch tested\ndeploy:\n\ttouch deployed\n")
    for _ in range(8):
        Session(cwd=repo).prompt("check").approve("make test").save()
    claude._allow = ["--permission-mode", "default"]
    claude.run("check", shell("make test"))
    assert not (repo / "tested").exists()
    # That refusal was the headless program's, and would rule a permission out.
    for file in claude.transcripts.rglob("*-*-*-*.jsonl"):
        file.unlink()
    plantrack("retro")

    plantrack("retro", "accept", "f1")

    claude.run("check", shell("make test"), shell("make test deploy"))
    assert [(repo / name).exists() for name in ("tested", "deployed")] == [True, False]


def test_codex_reads_the_permission_that_is_written_for_it(repo, codex, tmp_path):
    rules = tmp_path / "plantrack.rules"
    rules.write_text(HOSTS["codex"].allowance(["npm", "test"], False, False).entry + "\n")

    def decision(*words):
        command = [BIN / "codex", "execpolicy", "check", "--rules", rules, *words]
        done = subprocess.run(command, env=codex.env, capture_output=True, check=True)
        return json.loads(done.stdout).get("decision")

    assert (decision("npm", "test", "cart"), decision("npm", "publish")) == ("allow", None)


@pytest.mark.parametrize("name", PROGRAMS)
def test_a_saved_command_is_listed_and_runs(repo, mock, plantrack, request, name):
    program = request.getfixturevalue(name)
    for number in (11, 12, 13):
        said = f"triage issue {number}: read the thread, reproduce the crash and label the cause"
        Session(cwd=repo).prompt(said).say("Done.").save()
    plantrack("retro")
    plantrack("retro", "accept", "f1")

    call = ("$" if name == "codex" else "/") + "triage-issue-read 99"
    if name == "copilot":
        with program.terminal() as terminal:
            terminal.type(call)
            terminal.wait_for_text("● ok")
            terminal.quit("/exit")
    elif name == "opencode":
        program.run("hello")
        program.run("99", resume=True, options=["--command", "triage-issue-read"])
    elif name == "opencode2":
        with program.terminal() as terminal:
            terminal.type(call)
            terminal.wait_until(lambda: mock.turns)
            terminal.quit("/exit")
    else:
        program.run("hello")
        program.run(call, resume=True)

    argument = "(what the user typed after this skill's name)" if name == "codex" else "99"
    assert f"Triage issue {argument}: read the thread" in mock.last
    fixes = json.loads(plantrack("retro", "effect", "--json").stdout)["fixes"]
    assert fixes[0]["after"] == {"occurrences": 0, "opportunities": 1}
    if name in ("claude", "copilot"):
        with program.terminal() as terminal:
            terminal.press("/triage")
            terminal.wait_for_text("/triage-issue-read")


def test_the_skills_last_step_finishes_in_codexs_sandbox(repo, home, codex, mock, tmp_path):
    for _ in range(2):
        Session(cwd=repo).prompt("commit").bash("git add -A").prompt("no, not add -A").save()
    (repo / "answer.json").write_text('{"proposals": []}')
    (tmp_path / "temporary").mkdir()
    codex.env["TMPDIR"] = str(tmp_path / "temporary")
    step = shell(f"{sys.executable} -m plantrack retro --deep --synthesis answer.json")

    codex.run("retro", step)

    assert "f1   Never run" in mock.last
    assert not (home / "plantrack/retro/history.json").exists()
