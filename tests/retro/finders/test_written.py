import re

import pytest

from plantrack.core import api
from plantrack.instructions.rules import forbidden


@pytest.mark.parametrize(
    "file",
    [
        "AGENTS.md",
        "CLAUDE.md",
        ".claude/rules/style.md",
        "~/.claude/CLAUDE.md",
        "~/.claude/projects/SLUG/memory/MEMORY.md",
    ],
)
def test_a_rule_that_is_already_written_is_not_proposed_again(repo, home, session, retro, file):
    slug = re.sub(r"[^A-Za-z0-9]", "-", str(repo))
    path = repo / file.replace("~", str(home)).replace("SLUG", slug)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("# Style\n\n- Dates are always written in **UTC**.\n- Write dates in UTC.\n")
    session().say("Done.").prompt("always write dates in UTC").save()

    report = retro()

    assert report["proposals"] == []
    assert [one["occurrences"] for one in report["already_written"]] == [1]


def test_a_rule_that_gives_the_remedy_alone_is_escalated_too(repo, staging, proposed):
    (repo / "AGENTS.md").write_text("Stage your files one by one.\n")
    staging(1, 2)

    assert proposed() == [("hook", "Stage your files one by one.")]


def test_a_decision_that_is_written_as_a_fact_is_not_proposed_again(repo, session, proposed):
    (repo / "AGENTS.md").write_text("We use Postgres (not SQLite).\n")
    session().say("Done.").prompt("No, we decided to use Postgres, not SQLite.").save()

    assert proposed() == []


def test_a_gap_that_the_journal_knows_is_not_proposed_again(repo, no_make, proposed):
    api.run(api.require_repo(), api.Caller(), "pitfall make is not installed in the container")
    no_make(1, 2)

    assert proposed() == []


def test_an_ignored_rule_becomes_a_backtested_guard(repo, session, staging, retro):
    (repo / "CLAUDE.md").write_text("- Never use `git add -A`.\n")
    staging(1, 2, 20)
    session().bash('echo "git add -A"').bash("ls").save()

    [proposal] = retro()["proposals"]

    assert (proposal["type"], proposal["text"]) == ("hook", "Never use `git add -A`.")
    assert proposal["notes"] == [
        "CLAUDE.md:1 already says this, and it happened 3 times.",
        "A guard would have stopped 3 calls that you corrected, and 0 of 5 others.",
    ]


@pytest.mark.parametrize(
    ("rules", "command"),
    [
        ("Never run `git push` without asking.", "git push"),
        ("Never use `git push` to a branch of someone else.", "git push"),
        ("Don't run `npm run build` during development.", "npm run build"),
        ("In CI, don't use `docker compose`.", "docker compose up"),
        ("There is no `make` target.", "make lint"),
        ("Use `rg` instead of `grep` where possible.", "grep a b"),
        ("The web app uses pnpm.\nSet the mobile app up with `npm install`.", "npm install"),
    ],
)
def test_a_rule_with_a_condition_is_neither_a_guard_nor_broken(
    repo, session, retro, rules, command
):
    (repo / "AGENTS.md").write_text(rules)
    session().bash(command).bash(command).save()

    report = retro()

    assert report["proposals"] == []
    assert [rule for rule in report["rules"] if rule["verdict"] == "broken"] == []


@pytest.mark.parametrize(
    ("rule", "command", "text"),
    [
        ("Package manager: pnpm", "npm install", "Use `pnpm`, not `npm`."),
        ("| Gestionnaire de paquets | uv |", "pip install x", "Use `uv`, not `pip`."),
        ("Never run `npm publish` in this repo.", "npm publish", None),
        ("Never run `git add -A`; stage files in groups.", "git add -A", None),
    ],
)
def test_a_rule_is_recognised_however_it_is_put(repo, session, proposed, rule, command, text):
    (repo / "AGENTS.md").write_text(rule)
    session().bash(command).bash(command).save()

    assert proposed() == [("hook", text or rule)]


def test_a_rule_that_says_the_opposite_is_shown(repo, session, retro):
    (repo / "AGENTS.md").write_text("Install with `npm install`.\n")
    session().reject("npm install", "use pnpm").save()

    [proposal] = retro()["proposals"]

    assert proposal["notes"] == ['This contradicts AGENTS.md:1: "Install with `npm install`."']


@pytest.mark.parametrize(
    ("rule", "names"),
    [
        ("Use pnpm, not npm.", ["npm", "yarn"]),
        ("Use `uv` for dependencies.", ["pip"]),
        ("Jamais de `git add -A`.", ["git add -A"]),
        ("Do not edit `migrations/`.", ["migrations/"]),
        ("Never run `npm publish`.", ["npm publish"]),
        ("Never commit without running `npm test`.", []),
        ("Don't forget `make lint`.", []),
        ("Use npm or yarn.", []),
        ("Add type hints explicitly.", []),
        ("Make sure not to make long functions; just keep them short.", []),
        ("Do not use `any` in TypeScript.", []),
    ],
)
def test_what_a_written_rule_forbids(rule, names):
    assert [habit.name for habit in forbidden(rule)] == names


def test_a_first_retro_backtests_the_users_own_rules(repo, session, retro):
    (repo / "AGENTS.md").write_text(
        "- Use pnpm, not npm.\n- Never run `git add -A`.\n- Never run `terraform apply`.\n"
        "- Run `pnpm test` before committing.\n- Be kind.\n"
    )
    one = session().bash("npm i").bash("pnpm i").edit("a.js").bash("pnpm test").bash("git add a.js")
    one.bash("git commit -m a").edit("a.js").bash("git commit -m b").save()

    assert [
        (r["place"], r["verdict"], r["occurrences"], r["opportunities"]) for r in retro()["rules"]
    ] == [
        ("AGENTS.md:1", "broken", 1, 3),
        ("AGENTS.md:4", "broken", 1, 2),
        ("AGENTS.md:2", "kept", 0, 1),
        ("AGENTS.md:3", "never relevant", 0, 0),
    ]


def test_the_journal_shows_its_own_friction(repo, plantrack, retro):
    def run(line):
        api.run(api.require_repo(), api.Caller(), line)

    for line in ["focus signup", "park CSS remains", "bug avatar is stale", "attempt b1 the cache"]:
        run(line)
    for line in ["bug b1 to_verify", "reject b1 no"] * 2:
        run(line)
    plantrack("attempt", "b1", "the cache", status=1)

    assert [row["kind"] for row in retro()["journal"]] == ["rejected_fixes", "refused_attempts"]
    assert retro(until="2999-01-01")["journal"][-1]["kind"] == "parked_thread"


def test_a_command_that_the_person_spelled_out_breaks_no_rule(repo, session, retro):
    (repo / "AGENTS.md").write_text("Never run `git push --force`.\n")
    for _ in range(2):
        session().prompt("rebase, then git push --force").bash("git push --force").save()
    session().prompt("git push it").bash("git push --force").save()

    report = retro()

    assert report["proposals"] == []
    assert [(rule["occurrences"], rule["opportunities"]) for rule in report["rules"]] == [(1, 1)]


def test_a_rule_that_only_mentions_a_tool_gets_no_verdict_and_no_guard(repo, session, retro):
    (repo / "AGENTS.md").write_text("Add a changeset with `bun run changeset` for each change.\n")
    for day in (1, 2, 3):
        session(day).bash("npm view left-pad version").save()

    report = retro()

    assert (report["proposals"], report["rules"]) == ([], [])


def test_a_rule_to_always_run_a_check_counts_the_work_that_owed_it(repo, session, retro):
    (repo / "AGENTS.md").write_text("Always run `bun verify` after a change.\n")
    one = session().edit("a.ts")
    for _ in range(11):
        one.bash("bun verify").bash("bun test")
    one.save()
    session().edit("a.ts").say("Done.").save()

    assert [(r["occurrences"], r["opportunities"]) for r in retro()["rules"]] == [(1, 2)]


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("AGENTS.md", "Rewind restores files, and does not use `git reset`."),
        ("AGENTS.md", "Run `mise run lint:all` to check all code (not just new issues)."),
        ("AGENTS.md", "# Before every commit\n- `gofmt` differences: see `mise run fmt`"),
        ("GEMINI.md", "Never run `git reset`."),
    ],
)
def test_a_line_that_orders_this_agent_nothing_gets_no_verdict(repo, session, retro, file, text):
    (repo / file).write_text(text)
    session().edit("a.go").bash("git reset a.go").bash("just x").bash("git commit").save()

    assert retro()["rules"] == []


def test_a_command_in_a_scratch_folder_breaks_no_rule_of_the_repository(repo, session, retro):
    (repo / "AGENTS.md").write_text("Use `bun`, not `npm`.\n")
    for day in (1, 2):
        session(day).bash('folder=$(mktemp -d); cd "$folder"; npm pack shop@1').save()
    session(3).bash("cd web && npm install").save()

    report = retro()

    assert report["proposals"] == []
    assert [rule["occurrences"] for rule in report["rules"]] == [1]
