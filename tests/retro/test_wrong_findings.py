"""Without a model, the retro says only what is proven. Each of these was once said wrongly."""

import json

import pytest

from tests.support.journal import Person


@pytest.fixture
def shown(retro):
    """The text of every proposal and pattern."""
    return lambda: [one["text"] for key in ("proposals", "patterns") for one in retro()[key]]


def test_bare_rejections_and_a_mention_of_a_package_choose_no_tool(repo, session, shown):
    for day in (2, 3):
        session(day).reject("pnpm build").save()
    session(1).bash("pnpm build").say("Done.").prompt("no, it's the npm package").save()

    assert [text for text in shown() if "Use `npm`" in text] == []


def test_no_rule_sends_the_agent_to_a_tool_that_the_lock_file_rules_out(repo, session, shown):
    (repo / "pnpm-lock.yaml").write_text("")
    session().reject("pnpm install", "use npm").save()

    assert shown() == []


def test_a_way_round_a_broken_hook_is_no_rule_and_the_hook_gets_no_advice(session, retro):
    for day in (1, 2, 3):
        one = session(day).bash("git commit -m a", "pre-commit: No such hook config", 1)
        one.say("It failed.").prompt("no verify").bash("git commit --no-verify -m a").save()

    report = retro()

    assert report["proposals"] == []
    assert [one["text"] for one in report["patterns"]] == [
        "The commit hooks keep refusing the agent's commits"
    ]


def test_a_command_that_the_owner_also_asks_for_is_not_banned(session, shown):
    for day in (2, 3):
        session(day).reject("git push --force").save()
    session(1).prompt("reword it and force push").bash("git push --force").save()

    assert shown() == []


def test_a_line_of_a_pasted_template_is_a_routine_and_no_rule(session, retro):
    for day in (1, 2, 3):
        brief = f"Fix issue {day}.\nRead the contributing guide first.\nDO NOT HALLUCINATE."
        session(day).prompt(brief).say("Done.").save()

    report = retro()

    assert [one["type"] for one in report["proposals"] if one["type"] != "command"] == []
    assert len(report["proposals"] + report["patterns"]) == 1


def test_a_gate_cites_only_what_its_check_would_have_caught(session, retro):
    for day in (1, 2, 3):
        session(day).edit("a.py").say("Done.").prompt("the tests fail").bash("pytest").save()
    for day, said in ((4, "the coverage checks fail"), (5, "CI is failing on the bump PR")):
        session(day).prompt(said).edit("b.py").bash("pytest").save()

    assert [(one["check"], one["occurrences"]) for one in retro()["proposals"]] == [("pytest", 3)]


def test_a_check_that_merely_ran_next_is_no_gate(session, retro):
    for day in (1, 2, 3):
        one = session(day).edit("a.js").say("Done.").prompt("CI is failing")
        one.edit("a.js").bash("npm run test:workflow").save()

    assert retro()["proposals"] == []


@pytest.mark.parametrize(("more", "mode"), [("", "bypassPermissions"), (" spec" * 300, "default")])
def test_nobody_typed_what_an_orchestrator_sent(session, shown, more, mode):
    for day in (1, 2, 3, 4):
        one = session(day)
        one.records.clear()
        said = f"Execute the review workflow, then report the result.\nStory {day}.{more}"
        one.prompt(said, permissionMode=mode).say("Done.").save()

    assert shown() == []


def test_a_word_or_a_chain_of_commands_is_no_pattern(session, shown):
    for day in (1, 2, 3, 4):
        one = session(day).say("Ok.").prompt("続けて").say("Ok.").prompt("コミットして")
        one.slash("plan").bash("ls").slash("build").bash("ls")
        one.prompt(f"/Users/a/Pictures/Screen Shots/Shot-{day}.png").say("I see.").save()

    assert shown() == []


def test_a_step_that_had_just_been_taken_is_no_remedy(session, retro):
    missing = "error: Cannot find module '@shop/codegen'"
    for day in (1, 2):
        one = session(day).bash("bun run build:core").bash("bun test", missing, 1)
        one.bash("bun run build:core").bash("bun test | tail").save()

    assert retro()["proposals"] == []


def test_a_tool_that_runs_in_a_workspace_is_not_called_not_installed(session, shown):
    session(3).bash("cd web && npx vitest run").save()
    for day in (1, 2):
        session(day).bash("vitest run", "bash: vitest: command not found", 127).save()

    assert shown() == ['`vitest run` keeps failing: "bash: vitest: command not found"']


def test_a_flag_beside_the_real_mistake_is_not_blamed(session, retro):
    for day in (1, 2):
        one = session(day).bash("gh pr view --json x", "error: --json: no field named x", 1)
        one.bash("gh pr view").save()

    assert retro()["proposals"] == []


def test_an_outage_of_the_host_is_no_failure_of_the_command(session, shown):
    for day in (1, 2, 3):
        outage = "The safety classifier is temporarily unavailable, so Bash cannot be checked"
        session(day).tool("Bash", {"command": "git log"}, outage, error=True).save()

    assert shown() == []


def test_one_run_of_ci_counts_once_however_often_it_is_polled(session, retro):
    for day in (1, 2, 3):
        one = session(day).edit("a.py").bash("git push")
        for _ in range(20):
            one.bash("gh pr checks", "lint\tfail\t1m\thttps://ci.example", 1)
        one.bash("ruff check").save()

    assert [one["occurrences"] for one in retro()["proposals"]] == [3]


@pytest.mark.parametrize(("ignored", "count"), [("docs/\n", 1), ("", 0)])
def test_advice_about_an_ignored_folder_lasts_while_it_is_ignored(
    repo, session, shown, ignored, count
):
    (repo / ".gitignore").write_text(ignored)
    for day in (1, 2):
        printed = "The following paths are ignored by one of your .gitignore files:\ndocs"
        session(day).bash("git add docs", printed, 1).save()

    assert len(shown()) == count


def test_a_request_about_a_file_that_was_since_deleted_is_dropped(repo, git, session, shown):
    (repo / "docs").mkdir()
    (repo / "docs/review.md").write_text("x")
    git("add", ".")
    git("commit", "-qm", "Add the review")
    for day in (1, 2, 3):
        session(day).prompt("mark the finished row in docs/review.md").say("Done.").save()
    assert len(shown()) == 1

    git("rm", "-q", "docs/review.md")
    git("commit", "-qm", "Delete the review")
    assert shown() == []


def test_a_saved_command_is_a_whole_sentence_and_counts_only_its_own_repeats(session, retro):
    routine = "commit, push, create a PR, monitor the pr and then merge"
    for day, said in enumerate([routine] * 3 + ["Create a PR"] * 6, 1):
        session(day).say("Ok.").prompt(said).say("Done.").save()

    [saved] = retro()["proposals"]

    assert (saved["text"], saved["occurrences"]) == (
        routine.capitalize().replace("a pr", "a PR") + ".",
        3,
    )


def test_a_shells_start_up_warning_is_not_the_cause(session, retro):
    warning = "/home/dev/.rc/start-17.sh: line 3: _setup: command not found"
    for day, command in enumerate(["ruff check", "mypy .", "go vet"], 1):
        one = session(day).bash(command, f"{warning}\nerror: wrong {command}", 1)
        one.bash("vault read", f"{warning}\nUnable to reach the secrets API", 1).save()

    assert [one["text"] for one in retro()["patterns"]] == [
        '`vault` keeps failing: "Unable to reach the secrets API"'
    ]


def test_a_request_that_the_instructions_hold_is_already_written(repo, session, retro):
    (repo / "AGENTS.md").write_text(
        "- After opening a PR, check review comments and answer them.\n"
    )
    for day in (1, 2, 3):
        session(day).say("Ok.").prompt("check the review comments").say("Done.").save()

    report = retro()

    assert report["proposals"] + report["patterns"] == []
    assert [one["place"] for one in report["already_written"]] == ["AGENTS.md:1"]


def test_a_permission_needs_a_real_question_and_is_rejected_for_good(session, retro, plantrack):
    for _ in range(8):
        session(9).bash("git diff").approve("npm test").save()
    [asked] = retro()["proposals"]
    plantrack("retro", "reject", asked["id"], "-m", "unsafe")
    for _ in range(30):
        session(1).approve("npm test").save()

    assert "`npm test`" in asked["text"]
    assert retro()["proposals"] == []


@pytest.mark.parametrize("hooked", [True, False])
def test_a_missing_program_stays_on_that_machine(
    repo, home, git, no_make, retro, plantrack, tmp_path, hooked
):
    if hooked:
        plantrack("init")
    no_make(1, 2)
    [gap] = retro()["proposals"]
    plantrack("retro", "accept", gap["id"])
    plantrack("bug", "a shared note")
    plantrack("share")
    git("add", "-A")
    git("commit", "-qm", "Work")
    git("clone", "-q", repo, tmp_path / "mate")

    own = Person(repo)("status") if hooked else (home / ".claude/CLAUDE.md").read_text()
    assert (gap["type"], gap["scope"]) == ("environment", "personal")
    assert "`make` is not installed" in own
    assert "`make`" not in git("log", "-p", "--", ".plantrack", "*.md")
    assert "a shared note" in Person(tmp_path / "mate")("status")
    assert len(json.loads(plantrack("retro", "effect", "--json").stdout)["fixes"]) == 1
    plantrack("retro", "undo", gap["id"])
    assert "`make`" not in Person(repo)("status")
    assert not (home / ".claude/CLAUDE.md").exists()
