import pytest

from plantrack.core.base.text import one_line


def test_a_missing_program_is_one_environment_gap(no_make, retro):
    no_make(1, 2)

    [proposal] = retro()["proposals"]

    assert (proposal["type"], proposal["occurrences"]) == ("environment", 2)
    assert proposal["text"].startswith("`make` is not installed here.")


def test_a_gap_that_was_since_filled_is_no_proposal(no_make, session, proposed):
    no_make(2, 3)
    session(1).bash("make test").save()

    assert proposed() == []


@pytest.mark.parametrize(
    ("failed", "worked", "instead"),
    [
        ("python app.py", "python3 app.py", "python3"),
        ("pytest -x", "uv run pytest -x", "uv run pytest"),
        (
            "pytest -x",
            "source .venv/bin/activate && pytest -x",
            "source .venv/bin/activate && pytest",
        ),
    ],
)
def test_the_way_that_worked_is_in_the_fix(session, proposed, failed, worked, instead):
    name = failed.split()[0]
    for day in (1, 2):
        session(day).bash(failed, f"zsh: command not found: {name}", 127).bash(worked).save()

    assert proposed() == [
        ("environment", f"`{name}` is not on the PATH here: run `{instead}` instead.")
    ]


def test_a_command_that_only_works_from_a_subfolder_is_a_pitfall(session, proposed):
    for day in (1, 2):
        session(day).bash("npm test", "npm error Missing script: test", 1).bash(
            "cd web && npm test"
        ).save()

    assert proposed() == [
        (
            "pitfall",
            "`npm test` fails here with `npm error Missing script: test`: "
            "run `cd web && npm test` instead.",
        )
    ]


@pytest.mark.parametrize(
    ("command", "printed"),
    [
        ("npm run lint", 'npm error Missing script: "lint"'),
        ("make lint", "make: *** No rule to make target 'lint'.  Stop."),
        ("pip install x", "error: externally-managed-environment"),
        ("./run.sh", "bash: ./run.sh: Permission denied"),
        ("docker ps", "Cannot connect to the Docker daemon at"),
        ("pnpm dev", "Error: listen EADDRINUSE: address already in use :::3000"),
        ("npm run dev", "Command timed out after 2m 0.0s"),
    ],
)
def test_what_is_not_set_up_is_a_pattern_while_nothing_has_worked(session, retro, command, printed):
    for day in (1, 2):
        session(day).bash(command, printed, 1).save()

    report = retro()

    assert report["proposals"] == []
    assert [one["text"].partition("failing: ")[2] for one in report["patterns"]] == [
        f'"{one_line(printed)}"'
    ]


@pytest.mark.parametrize(
    ("failed", "printed", "then", "text"),
    [
        (
            "node a.js",
            "Error: connect ECONNREFUSED ::1:5432",
            ["docker compose up -d db", "node a.js"],
            "The service on port 5432 is not always up: start it with `docker compose up -d db`.",
        ),
        (
            "pnpm test",
            "sh: vitest: command not found",
            ["pnpm install", "pnpm test"],
            "If `pnpm test` fails here with `vitest: command not found`, run `pnpm install`, "
            "then try again.",
        ),
        (
            "php artisan migrate",
            "Error: no host",
            ["docker compose exec web php artisan migrate"],
            "`php artisan migrate` fails here with `Error: no host`: "
            "run `docker compose exec web php artisan migrate` instead.",
        ),
        ("node a.js", "Error: locked", ["rm -rf data", "node a.js"], None),
    ],
)
def test_what_each_session_had_to_find_out_is_a_pitfall(
    session, proposed, failed, printed, then, text
):
    for day in (1, 2):
        one = session(day).bash(failed, printed, 1)
        for command in then:
            one.bash(command)
        one.save()

    assert proposed() == [("pitfall", text)] * bool(text)


def test_two_wrong_guesses_at_one_command_are_one_fix(session, proposed):
    for day in (1, 2):
        one = session(day).bash("python -m pytest", "bash: python: command not found", 127)
        one.bash("python3 -m pytest", "No module named pytest", 1).bash("uv run pytest").save()

    assert proposed() == [
        (
            "environment",
            "`python` is not on the PATH here: run `uv run pytest`, not `python -m pytest`.",
        )
    ]


def test_what_an_edit_mended_is_no_pitfall(session, proposed):
    for day in (1, 2):
        one = session(day).bash("python3 a.py", "ValueError: bad row", 1)
        one.edit("a.py").bash("python a.py").save()

    assert proposed() == []


@pytest.mark.parametrize(
    ("command", "missing", "then"),
    [
        ("ssh prod htop", "htop", "ls"),
        ("docker exec app curl x", "curl", "ls"),
        ('git commit -m "use `cart`"', "cart", "ls"),
        ("python3 a.py", "EOF", "ls"),
        ('"" a.py', "", "ls"),
        ("gh pr list", "gh", "brew install gh"),
    ],
)
def test_these_are_no_gap_of_this_machine(session, proposed, command, missing, then):
    for day in (1, 2):
        session(day).bash(command, f"bash: {missing}: command not found", 127).bash(then).save()

    assert proposed() == []


def test_a_timeout_is_a_pattern_unless_an_edit_ended_it(session, retro):
    for day in (1, 2):
        session(day).bash("pytest", "Command timed out", 143).edit("a.py").bash("pytest").save()
        session(day).bash("cargo build", "Command timed out", 143).bash("cargo build").save()

    assert [one["text"].partition(" keeps")[0] for one in retro()["patterns"]] == ["`cargo build`"]


def test_a_command_is_never_advised_in_its_own_place(session, retro):
    for day in (1, 2, 3):
        session(day).bash("bun test", "error: Missing DB_URL", 1).bash("bun test a.test.ts").save()

    report = retro()

    [found] = report["proposals"] + report["patterns"]
    assert "Missing DB_URL" in found["text"]
    assert "instead" not in found["text"]


def test_two_fixes_never_each_advise_what_the_other_says_fails(session, proposed):
    for day in (1, 2):
        session(day).bash("bun test", "error: Missing DB_URL", 1).bash("bun run test").save()
        session(day).bash("bun run test", "fatal: turbo is lost", 1).bash("bun test").save()

    assert [text for _, text in proposed() if "instead" in text] == []


@pytest.mark.parametrize(
    ("printed", "line"),
    [
        ("error: Cannot find module '@shop/core' from 'a.ts'", None),
        ("error: 1Password: failed to fill whole buffer", None),
        (
            "(pass) handles an error\nerror: Missing DB_URL\n(pass) fails well",
            "error: Missing DB_URL",
        ),
    ],
)
def test_an_error_is_quoted_by_its_real_line(session, retro, printed, line):
    for day in (1, 2, 3):
        session(day).bash("bun start", printed, 1).save()

    report = retro()

    [found] = report["proposals"] + report["patterns"]
    assert {quote["text"] for quote in found["quotes"]} == {line or printed}


def test_a_fix_for_the_team_names_no_home_folder(session, proposed):
    for day in (1, 2):
        one = session(day).bash("pytest", "bash: pytest: command not found", 127)
        one.bash("/home/dev/.venvs/shop/bin/pytest").save()

    assert proposed() == [
        ("environment", "`pytest` is not on the PATH here: run `~/.venvs/shop/bin/pytest` instead.")
    ]


def test_a_refused_edit_and_a_killed_command_are_patterns_and_a_slip_is_none(session, retro):
    for day in (1, 2, 3):
        one = (
            session(day)
            .edit("a.md", f"Unverified citation in part {day}")
            .bash("xcodebuild", "", 143)
        )
        one.edit("a.py", "String to replace not found in file.").save()

    assert sorted(one["text"].partition(":")[0] for one in retro()["patterns"]) == [
        "Edits keep being refused",
        "`xcodebuild` keeps being stopped or killed before it ends",
    ]


def test_of_several_commands_the_one_that_every_failure_ran_is_blamed(session, retro):
    for day, command in enumerate(["make lint && make test"] * 2 + ["make lint"], 1):
        session(day).bash(command, "a.go:1:1: returns an interface", 1).save()

    assert retro()["patterns"][0]["text"].startswith("`make lint` keeps failing")


def test_a_command_is_named_only_with_an_error_that_it_printed(session, retro):
    missing = "ModuleNotFoundError: No module named 'flask'"
    for day, python in enumerate(["python3", "python3", "python3.12", "python3.11"], 1):
        session(day).bash(f"{python} app.py", missing, 1).bash(".venv/bin/python app.py").save()
    for day in (5, 6, 7):
        one = session(day).bash("python app.py", "zsh: command not found: python", 127)
        one.bash(".venv/bin/python app.py").save()

    [proposal] = retro()["proposals"]

    assert proposal["occurrences"] == 7
    assert proposal["theme"] == f'`python3` keeps failing: "{missing}"'
    assert proposal["text"] == "`python` fails here: run `.venv/bin/python` instead."


def test_of_two_commands_in_one_call_neither_is_blamed_on_a_guess(session, retro):
    for day in (1, 2, 3):
        session(day).bash("bun run build && bun publish", "error: the licence is missing", 1).save()

    assert retro()["patterns"][0]["text"].startswith("`bun run build` or `bun publish` keeps")


def test_like_words_of_two_programs_are_two_causes(session, retro):
    for day in (1, 2):
        session(day).bash("rm -r build", "rm: cache directory is not empty yet", 1).save()
        session(day).bash("git clone x", "fatal: cache directory exists, not empty", 1).save()

    assert retro()["patterns"] == []


@pytest.mark.parametrize(("days", "found"), [((1, 1, 2), 0), ((1, 2, 3), 1)])
def test_a_commands_failure_with_no_fix_needs_three_sessions(session, retro, days, found):
    for day in set(days):
        one = session(day)
        for _ in range(days.count(day)):
            one.bash("vault read key", "Unable to reach the secrets API", 1)
        one.save()

    assert len(retro()["patterns"]) == found


def test_a_heading_is_no_cause(session, retro):
    for day, why in enumerate(["the cart is nil", "no such scheme", "signing is off"], 1):
        session(day).bash("xcodebuild test", f"Testing failed:\n\t{why}", 65).save()

    assert retro()["patterns"] == []


def test_a_flag_that_two_subcommands_refuse_is_not_said_of_the_whole_tool(session, proposed):
    for day, command in enumerate(["shopctl db status", "shopctl status"], 1):
        one = session(day).bash(f"{command} --short", "Error: unknown flag: --short", 1)
        one.bash(command).save()

    assert proposed() == []


def test_a_failing_test_is_no_evidence_for_an_install(session, proposed):
    failures = {
        "bun run typecheck": "bash: line 1: tsc: command not found",
        "bun test cli.test.ts": 'Expected to contain: "Unknown arguments"',
    }
    for day, (command, printed) in enumerate(failures.items(), 1):
        session(day).bash(command, printed, 1).bash("bun install").bash(command).save()

    assert proposed() == []


def test_a_runners_options_stay_in_the_command_that_worked(session, proposed):
    for day in (1, 2):
        one = session(day).bash("python3 a.py", "ModuleNotFoundError: No module named 'yaml'", 1)
        one.bash("uv run --with pyyaml python3 a.py").save()

    [(_, text)] = proposed()

    assert text.endswith("run `uv run --with pyyaml python3` instead.")
