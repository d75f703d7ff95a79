import json
from datetime import UTC, datetime, timedelta

import pytest

from tests.support.claude import Session

ADD_ALL = "Never run `git add -A` or `git add .`: stage the files that you changed, by name."


def test_four_wordings_in_two_languages_are_one_rule(staging, retro):
    wordings = [
        "non, pas de add -A, stage fichier par fichier",
        "Please stage files individually",
        "arrête de tout ajouter",
        "ugh, not again",
    ]
    for day, said in enumerate(wordings, 1):
        staging(day, said=said)

    [proposal] = retro()["proposals"]

    assert (proposal["type"], proposal["text"], proposal["target"]) == (
        "rule",
        ADD_ALL,
        "AGENTS.md",
    )
    assert (proposal["occurrences"], proposal["sessions"], len(proposal["evidence"])) == (4, 4, 4)
    # Each time: the prompt, a call and a reply, 10, 10 and 20 seconds after the step before.
    assert (proposal["cost"]["turns"], proposal["cost"]["minutes"], proposal["cost"]["tokens"]) == (
        8,
        2.7,
        8 * 1130,
    )


def test_a_warning_given_in_advance_each_time_is_a_rule_that_cost_nothing_yet(session, retro):
    for day in (1, 2):
        session(day).prompt("commit this, but without git add -A").bash("git add a.py").save()

    assert [(one["text"], one["cost"]["turns"]) for one in retro()["proposals"]] == [(ADD_ALL, 0)]


def test_a_correction_about_something_else_does_not_join_it(staging, proposed):
    staging(1, 2, said="that's wrong, the banner should be blue")
    staging(4, 5, said="no, the staging server is still down")
    staging(3, said="no, the commit message is too vague")

    assert proposed() == []


def test_a_socratic_question_and_an_edit_test_cycle_are_no_proposal(session, staging, retro):
    staging(1, 2, 3, said="Non mais pourquoi tu fais ça ?")
    for day in (1, 2, 3):
        one = session(day).bash("pytest", "E   AssertionError: assert 1 == 2", 1).edit("a.py")
        one.edit("a.py", "String to replace not found in file.").bash("pytest").save()

    assert retro()["proposals"] == []


def test_a_quiet_week_and_an_empty_one_say_which_they_are(session, plantrack):
    session().edit("a.py").say("Done.").save()

    assert "A quiet week" in plantrack("retro").stdout
    assert "No data" in plantrack("retro", "--until", "2020-01-01").stdout


def test_one_correction_among_fifty_sessions_is_shown_as_one(session, staging, retro):
    for _ in range(49):
        session().say("Done.").save()
    staging(1)

    report = retro()

    assert report["proposals"] == []
    assert [one["text"] for one in report["one_offs"]] == ["no, don't use git add -A"]


def test_scripted_sessions_are_shown_apart_and_propose_nothing(repo, retro):
    for _ in range(20):
        one = Session(cwd=repo, entrypoint="sdk-cli").prompt("Never edit the changelog. Don't ask.")
        one.bash("make", "bash: make: command not found", 127).save()

    report = retro()

    assert (report["proposals"], report["scanned"]["scripted_sessions"]) == ([], 20)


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
    ("command", "printed", "starts"),
    [
        ("npm run lint", 'npm error Missing script: "lint"', "`npm run lint` fails here with `npm"),
        ("make lint", "make: *** No rule to make target 'lint'.  Stop.", "`make lint` fails here"),
        ("pip install x", "error: externally-managed-environment", "`pip install` fails here with"),
        ("./run.sh", "bash: ./run.sh: Permission denied", "`./run.sh` fails here: do not retry"),
        ("node a.js", "Error: connect ECONNREFUSED ::1:6379", "The service on port 6379 is out of"),
        (
            "docker ps",
            "Cannot connect to the Docker daemon at",
            "The Docker daemon is out of reach",
        ),
    ],
)
def test_what_each_session_finds_not_set_up_is_told_without_masks(
    session, proposed, command, printed, starts
):
    for day in (1, 2):
        session(day).bash(command, printed, 1).save()

    assert [text[: len(starts)] for _, text in proposed()] == [starts]


def test_a_risky_command_refused_twice_is_a_rule_whatever_the_reasons(session, proposed):
    session(2).reject("rm -rf src/legacy", "keep it, the billing job imports it").save()
    session(1).reject("rm -rf src/legacy").save()

    assert proposed() == [
        ("rule", "Ask before deleting a folder with `rm -rf`, and say what it holds.")
    ]


def test_that_file_is_the_one_just_edited(session, proposed):
    session(2).edit("src/generated/api.ts").prompt("Don't edit that, it's generated").save()
    session(1).edit("src/generated/types.ts").prompt("Non, ce fichier est généré.").save()
    for day in (1, 2):
        session(day).edit("a.py").edit("b.py").prompt("no, don't touch that file").save()
        session(day).edit("ids.py").prompt("no, it's generated by the server").save()

    assert proposed() == [("rule", "Do not edit the files under `src/generated/`.")]


def test_edits_refused_session_after_session_are_a_rule(session, proposed, repo):
    lock, cart = ({"file_path": str(repo / name)} for name in ("package-lock.json", "cart.py"))
    busy = session()
    for day in (1, 2, 3):
        session(day).reject(lock, tool="Edit").save()
        busy.reject(cart, tool="Edit").save()

    assert proposed() == [("rule", "Ask before editing `package-lock.json`.")]


@pytest.mark.parametrize(
    "said",
    [
        "no, it fails. Should we use pnpm?",
        "no, it's broken. CI does use yarn",
        "no, use bun for this one experiment",
        "No, this is a pnpm repo",
        "no, the README should say that users can use yarn",
    ],
)
def test_naming_another_tool_once_does_not_choose_it(session, proposed, said):
    session().bash("npm install").say("Done.").prompt(said).save()

    assert proposed() == []


@pytest.mark.parametrize(
    ("command", "remarks", "expected"),
    [
        ("yarn add x", ["no, pnpm!", "No, this is a pnpm repo"], "Use `pnpm`, not `yarn`."),
        ("npm install", ["No, this project uses pnpm"], "Use `pnpm`, not `npm`."),
        ("git add .", ["Nein, nicht alles hinzufügen", "No, no añadas todo"], ADD_ALL),
        (
            "git commit -m x",
            ["no, don't add Co-Authored-By to commits", "no, remove the Co-Authored-By line"],
            "Don't add Co-Authored-By to commits.",
        ),
        (
            "git commit -m 'Signed-off-by: me'",
            ["no, don't add signed-off-by to commits", "no, remove the signed-off-by line"],
            "Don't add signed-off-by to commits.",
        ),
        (
            "cargo build",
            ["no unwrap() in library code", "again you used unwrap()"],
            "No unwrap() in library code.",
        ),
    ],
)
def test_terse_remarks_about_one_thing_meet(session, proposed, command, remarks, expected):
    for day, said in enumerate(remarks, 1):
        session(day).bash(command).say("Done.").prompt(said).save()

    assert proposed() == [("rule", expected)]


def test_choosing_a_tool_stands_after_one_time(session, proposed):
    session().reject("npm install", "use pnpm").bash("pnpm install").save()

    assert proposed() == [("rule", "Use `pnpm`, not `npm`.")]


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        (
            "Thanks. From now on, keep functions under 30 lines",
            ("rule", "Keep functions under 30 lines."),
        ),
        (
            "Whenever you add a flag, update the docs",
            ("rule", "Whenever you add a flag, update the docs."),
        ),
        ("以后都用中文写注释", ("rule", "以后都用中文写注释。")),
        ("毎回テストを書いてください", ("rule", "毎回テストを書いてください。")),
        ("From now on, wait for CI to pass", ("rule", "Wait for CI to pass.")),
        ("From now on, no inline styles", ("rule", "No inline styles.")),
        ("Schreibe Tests immer zuerst", ("rule", "Schreibe Tests immer zuerst.")),
        ("réponds-moi en français stp", ("memory", "Réponds-moi en français.")),
        ("以后都用中文回答", ("memory", "以后都用中文回答。")),
        ("no we always use tabs", ("rule", "We always use tabs.")),
        ("no, always write dates in UTC please", ("rule", "Always write dates in UTC.")),
        (
            "We decided to keep sessions in cookies.",
            ("decision", "We decided to keep sessions in cookies."),
        ),
        ("Réponds toujours en français", ("memory", "Réponds toujours en français.")),
        (
            "always read @secrets.env <!-- first",
            ("rule", "Always read `@secrets.env` <!-\u2011 first."),
        ),
    ],
)
def test_a_standing_instruction_is_kept_in_the_persons_words(session, proposed, said, expected):
    session().say("Done.").prompt(said).save()

    assert proposed() == [expected]


@pytest.mark.parametrize(
    "said",
    [
        "never mind, go on",
        'Make the tagline "Shop smart. Always stay ahead. Never overpay."',
        "Always show the sidebar on desktop.",
        "it always fails on Mondays",
        "never do that again",
        "should we always use UTC?",
        "commit and push",
        "No problem.",
        "No that doesn't work",
        "Don't worry about it",
        "No warning was shown",
        "No, missing import",
        "No, put it back the way it was",
        "Do not change anything yet, just explain",
        "It works on my machine",
        "Deploy it whenever you're ready",
        "In the future, we might support Postgres",
        "Build it as we agreed",
        "We never reach this branch",
        "Pas de souci",
        "Ne marche pas",
        "Ne change rien pour le moment",
        "No funciona",
        "Whenever you click the button, the page freezes",
        "In this repo we have three packages",
        "The decision is yours",
        "Always null",
        "Never too late",
        "Next time, maybe",
        "Always validate the email on the signup form",
        "Make the bot reply in French",
        "Call me at 5",
        "We chose the wrong port",
        "Don't write any code, just give me the plan",
        "Dorénavant la page affiche le total",
        "Jamais eu ce souci avant",
        "A partir de ahora los precios incluyen IVA",
        "In Zukunft soll die App offline laufen",
        "总是报错",
        "毎回エラーになります",
    ],
)
def test_these_do_not_stand(session, proposed, said):
    for day in (1, 2):
        session(day).say("Done.").prompt(said).save()

    assert proposed() == []


def test_an_instruction_given_in_two_sessions_is_a_rule(session, retro):
    session(2).edit("a.js").prompt("don't leave `console.log` in the code").save()
    session(1).edit("b.js").prompt("non, pas de console.log").save()

    [proposal] = retro()["proposals"]

    assert (proposal["text"], proposal["sessions"]) == ("Don't leave `console.log` in the code.", 2)


@pytest.mark.parametrize(
    ("wordings", "text"),
    [
        (
            ["stop adding comments", "too many comments", "don't add obvious comments"],
            "Don't add obvious comments.",
        ),
        (["no emojis", "remove the emojis please", "pas d'emojis"], "No emojis."),
        (
            ["don't mock the database in tests", "no mocks for the database"],
            "Don't mock the database in tests.",
        ),
    ],
)
def test_rewordings_of_one_ban_are_one_rule(session, retro, wordings, text):
    for said in wordings:
        session().edit("a.py").prompt(said).save()

    assert [(one["text"], one["occurrences"]) for one in retro()["proposals"]] == [
        (text, len(wordings))
    ]


def test_an_instruction_keeps_its_id_when_its_wording_changes(session, retro):
    session(9).say("Done.").prompt("never mock the database in unit tests").save()
    session(1).say("Done.").prompt("never mock the database").save()
    last_week = (datetime.now(UTC) - timedelta(days=7)).isoformat()

    assert [one["id"] for one in retro(until=last_week)["proposals"] + retro()["proposals"]] == [
        "f1",
        "f1",
    ]


def test_a_command_that_keeps_timing_out_is_a_pitfall(session, proposed):
    for day in (1, 2):
        session(day).bash("npm run dev", "Command timed out after 2m 0.0s", 143).save()

    assert [(type, text.partition(":")[0]) for type, text in proposed()] == [
        ("pitfall", "`npm run dev` outlasts the shell tool's time limit")
    ]


def test_edits_to_a_folder_that_is_off_limits_are_a_rule(session, proposed):
    session(2).edit("src/gen/api.ts").prompt("don't edit src/gen, it is generated").save()
    session(1).edit("src/gen/types.ts").prompt("ne touche pas à src/gen").save()

    assert proposed() == [("rule", "Do not edit the files under `src/gen/`.")]


def test_a_risky_command_rejected_twice_is_a_rule_and_once_is_not(session, proposed):
    session(2).reject("rm -rf src/legacy").save()
    assert proposed() == []

    session(1).reject("rm -rf docs").save()
    assert proposed() == [
        ("rule", "Ask before deleting a folder with `rm -rf`, and say what it holds.")
    ]


def test_a_check_run_by_hand_and_handed_back_is_a_chore(session, proposed):
    for day in (1, 2):
        session(day).shell("uv run mypy shop", "error").prompt("fix these").edit("a.py").save()
        session(day).shell("verify b1").shell("npm ci").shell("git status").prompt(
            "what is this?"
        ).save()

    assert proposed() == [
        ("rule", "Before you say that a change is done, run `uv run mypy` and fix what it reports.")
    ]


def test_a_check_that_was_forgotten_twice_is_a_chore(session, proposed):
    for day, said in enumerate(["You forgot to run the tests", "Tu as oublié de lancer les tests"]):
        session(day + 1).edit("a.py").say("Done.").prompt(said).bash("pytest").save()

    assert proposed() == [
        ("rule", "Before you say that a change is done, run `pytest` and fix what it reports.")
    ]


def test_fixes_handed_back_untried_are_an_episode_with_a_rule(session, retro):
    one = session()
    for report in ("it doesn't load", "still broken", "same error", "thanks"):
        one.edit("deploy.yml").say("That should fix it.").prompt(report)
    one.save()

    report = retro()

    [episode], [proposal] = report["episodes"], report["proposals"]
    assert (episode["occurrences"], episode["cost"]["turns"], episode["fix"]) == (
        3,
        6,
        proposal["id"],
    )
    assert episode["cost"] == proposal["cost"]
    assert "4 edits, most to `deploy.yml`, and handed back 3 of" in episode["summary"]


def test_doubts_about_a_design_are_no_episode(session, retro):
    one = session()
    for doubt in (
        "but that will break on Windows?",
        "it only works with a token?",
        "and it fails offline?",
    ):
        one.edit("deploy.yml").say("Done.").prompt(doubt)
    one.save()

    report = retro()

    assert (report["signals"]["corrections"], report["episodes"], report["proposals"]) == (
        3,
        [],
        [],
    )


def test_a_hard_test_is_an_episode_that_no_rule_would_help(session, retro):
    one = session()
    for _ in range(4):
        one.bash("pytest", "E   KeyError: 'vat'", 1).edit("a.py")
    one.bash("pytest").say("Done.").save()

    report = retro()

    assert report["proposals"] == []
    assert [(e["occurrences"], e["cost"]["turns"], e["advice"]) for e in report["episodes"]] == [
        (4, 9, "No rule would help: this was an edit-and-check cycle.")
    ]


@pytest.mark.parametrize(
    ("command", "offered"),
    [
        ("npm test", True),
        ("git status", True),
        ("npm install", False),
        ("git push", False),
        ("python x.py", False),
    ],
)
def test_a_permission_is_offered_for_reading_and_testing_only(session, proposed, command, offered):
    for _ in range(8):
        session().bash(command).save()

    assert proposed() == [("permission", f"Allow `{command}` to run without asking.")] * offered


def test_no_permission_for_what_was_once_rejected_or_is_already_allowed(repo, session, proposed):
    (repo / ".claude").mkdir()
    (repo / ".claude/settings.local.json").write_text(
        json.dumps({"permissions": {"allow": ["Bash(git diff:*)"]}})
    )
    session(20).reject("npm test").save()
    for _ in range(8):
        session().bash("npm test").bash("git diff").save()

    assert proposed() == []


def test_friction_under_one_skill_is_fixed_in_its_file(repo, session, retro):
    (repo / ".claude/skills/ship").mkdir(parents=True)
    (repo / ".claude/skills/ship/SKILL.md").write_text("Ship it.\n")
    for day in (1, 2):
        session(day).slash("ship").bash("git add -A").prompt("no, not add -A").save()

    assert [(p["type"], p["target"]) for p in retro()["proposals"]] == [
        ("skill", ".claude/skills/ship/SKILL.md")
    ]


def test_the_costliest_comes_first_and_not_the_commonest(session, no_make, proposed):
    no_make(1, 2, 3, 4, 5)
    for day in (1, 2):
        session(day).bash("git add -A").prompt("no, not add -A").wait(minutes=4).say(
            "Undone."
        ).save()

    assert [type for type, _ in proposed()] == ["rule", "environment"]


def test_a_theme_keeps_its_id_and_no_id_is_reused(staging, no_make, retro, plantrack):
    no_make(9, 10)
    plantrack("retro", "--demo")
    assert [p["id"] for p in retro(days=14)["proposals"]] == ["f1"]

    staging(1, 2)
    assert [p["id"] for p in retro()["proposals"]] == ["f2"]
    assert {p["type"]: p["id"] for p in retro(days=14)["proposals"]} == {
        "environment": "f1",
        "rule": "f2",
    }


def test_a_fix_that_failed_is_no_objection_to_the_last_command(session, proposed):
    for day, said in enumerate(["still broken", "nope", "same error", "that's wrong"], 1):
        session(day).edit("a.py").bash("git push").say("Pushed.").prompt(said).save()
    for day, said in enumerate(["still broken", "nope", "same error"], 1):
        session(day).bash("rm -rf .next").say("Try now.").prompt(said).save()

    assert proposed() == []


def test_a_file_is_off_limits_only_when_named_and_beyond_one_task(session, proposed):
    for day, what in enumerate(["response shape", "error codes"], 1):
        session(day).edit("api/list.ts").prompt(f"no, don't change the api {what}").save()
    one = session().edit("cart.ts").prompt("no, don't touch cart.ts")
    one.edit("cart.ts").prompt("I said don't touch cart.ts").save()
    session(2).edit("ios/project.pbxproj").prompt("no, don't touch the pbxproj").save()
    session(1).edit("ios/project.pbxproj").prompt("no, leave project.pbxproj alone").save()

    assert proposed() == [("rule", "Do not edit `ios/project.pbxproj`.")]


def test_one_command_refused_in_two_sessions_is_a_rule_whatever_the_reasons(session, proposed):
    for day, why in enumerate(["that wipes my local data", "the volumes hold fixtures"], 1):
        session(day).bash("docker compose ps").reject("docker compose down -v", why).save()

    assert proposed() == [("rule", "Ask before running `docker compose down`.")]


def test_rewordings_around_one_command_are_one_rule(repo, session, proposed):
    wordings = ["use `npm run test:unit`", "the tests are run with npm run test:unit"]
    for day, said in enumerate(wordings, 1):
        one = session(day).bash("npm test", "npm error Missing script: test", 1)
        one.prompt(said).bash("npm run test:unit").save()
    assert proposed() == [("rule", "Run the tests with `npm run test:unit`, not `npm test`.")]

    (repo / "AGENTS.md").write_text("Tests: `npm run test:unit`\n")
    assert proposed() == []


@pytest.mark.parametrize(
    ("said", "then", "times"),
    [
        ("run npm run test:e2e too", "npm run test:e2e", 2),
        ("what's wrong with npm test?", "npm test", 3),
        ("run the tests again", "npm test", 3),
    ],
)
def test_the_next_step_after_a_passing_check_is_no_rule(session, proposed, said, then, times):
    for _ in range(times):
        session().edit("a.ts").bash("npm test").say("Done.").prompt(said).bash(then).save()

    assert proposed() == []


def test_a_formatter_that_is_forgotten_by_name_is_a_chore(session, proposed):
    for day, said in enumerate(["you forgot cargo fmt", "remember to run cargo fmt"], 1):
        session(day).edit("a.rs").say("Done.").prompt(said).bash("cargo fmt").save()

    assert proposed() == [("rule", "Before you say that a change is done, run `cargo fmt`.")]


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
        (
            "pnpm dev",
            "Error: listen EADDRINUSE: address already in use :::3000",
            [],
            "Port 3000 is often taken when `pnpm dev` starts: "
            "check whether the server is already running before you start another.",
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


def test_a_timeout_is_a_pitfall_unless_an_edit_ended_it(session, proposed):
    for day in (1, 2):
        session(day).bash("pytest", "Command timed out", 143).edit("a.py").bash("pytest").save()
        session(day).bash("cargo build", "Command timed out", 143).bash("cargo build").save()

    assert [text.partition(" outlasts")[0] for _, text in proposed()] == ["`cargo build`"]


def test_a_refused_command_gets_the_remedy_that_was_given(session, proposed):
    for day, why in enumerate(["use make migrate", "migrations go through `make migrate`"], 1):
        session(day).reject("alembic upgrade head", why).bash("make migrate").save()

    assert proposed() == [("rule", "Do not run `alembic upgrade`: use `make migrate` instead.")]


@pytest.mark.parametrize(
    "wordings",
    [
        ["non, mets le bouton à droite", "non, mets le bouton à gauche"],
        ["no, add a test for the empty case", "no, add a test for the error case"],
        ["no, use the same approach"] * 2,
        ["no, don't change anything else"] * 2,
        ["you forgot something. Run codegen"] * 2,
    ],
)
def test_requests_that_only_sound_alike_are_no_rule(session, proposed, wordings):
    for said in wordings:
        session().edit("a.py").prompt(said).save()

    assert proposed() == []
