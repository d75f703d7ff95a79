from datetime import UTC, datetime

import pytest

from plantrack.instructions.markdown import rules_in
from plantrack.instructions.rules import Duty


def rules(text):
    return list(rules_in(text, "AGENTS.md"))


def test_a_rule_keeps_its_lines_its_heading_and_its_condition():
    text = (
        "\ufeff---\r\nname: shop\r\n---\r\nPull requests\r\n---\r\n\r\n"
        "When you open one:\r\n\r\n- **Answer** each review comment,\r\n  and resolve it.\r\n"
        "  - Quote the commit.\r\n\r\n<!-- an aside\r\nof two lines -->\r\n"
        "<important>\r\nNever squash.\r\nKeep `**/*.ts` tidy.\r\n</important>\r\n"
        "~~~md\r\n```\r\n# No heading\r\n~~~\r\nSign your commits.\r\n"
    )

    found = [(one.first, one.last, one.text, one.condition) for one in rules(text)]

    assert found == [
        (7, 7, "When you open one:", ""),
        (9, 10, "Answer each review comment, and resolve it.", "When you open one:"),
        (11, 11, "Quote the commit.", "Answer each review comment, and resolve it."),
        (16, 16, "Never squash.", ""),
        (17, 17, "Keep `**/*.ts` tidy.", ""),
        (23, 23, "Sign your commits.", ""),
    ]
    assert {one.heading for one in rules(text)} == {"Pull requests"}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("<!-- never closed\n\nSign your commits.", ["<!-- never closed", "Sign your commits."]),
        ("<!-- why --> Sign your commits.", ["Sign your commits."]),
        ("Start with `<!--`.\n\nEnd with `-->`.", ["Start with `<!--`.", "End with `-->`."]),
        ("<!-- plantrack:start -->\nRun the journal.\n<!-- plantrack:end -->", []),
    ],
)
def test_only_a_whole_comment_is_left_out(text, expected):
    assert [one.text for one in rules(text)] == expected


@pytest.mark.parametrize("piece", ["<!--", "<!--\n", "[", "`a", "> ", "- ", "a/", "| a\n", "**a"])
def test_a_file_of_one_piece_of_markup_is_read(read, piece):
    files = read({"AGENTS.md": piece * (40_000 // len(piece))})

    assert {fault.kind for fault in files.faults()} == {"too_large"}


@pytest.mark.parametrize(
    ("text", "is_outright"),
    [
        ("Never run `git stash`.", True),
        ("Never run `git stash` or `git clean`, because other agents share the checkout.", True),
        ("**Do not** use `git stash` in this repo: commit instead.", True),
        ("Never:\n- `git stash`", True),
        ("## Don't\n- Run `git stash`", True),
        ("Avoid `make types` between edits.", False),
        ("Do not run `make types` repeatedly.", False),
        ("Don't run `cargo build` just to check types.", False),
        ("Never run `git stash` with a dirty index.", False),
        ("Do not put `mise run build` in `terminals`.", False),
        ("Evals are run with `pnpm test-ai` (not `pnpm test`).", False),
        ("Never run `git commit --amend` after a PR has been created.", False),
        ("While the dev server runs:\n- Never run `npm run build`.", False),
        ("## When releasing\nNever run `git stash`.", False),
        ("Never run `git push --force`\non a shared branch.", False),
    ],
)
def test_a_ban_is_outright_only_if_nothing_limits_it(text, is_outright):
    assert {not habit.asks for rule in rules(text) for habit in rule.forbids} == {is_outright}


@pytest.mark.parametrize(
    ("text", "duty"),
    [
        ("Before committing, ensure:\n- `make lint` passes", Duty(("make lint",), "git commit")),
        ("Before you push:\n```sh\nmake test\n```", Duty(("make test",), "git push")),
        (
            "- Run `make lint` before\n  you push. `make test` is slow.",
            Duty(("make lint",), "git push"),
        ),
        ("Before committing, ensure that the tests pass.", Duty(("test",), "git commit")),
        (
            "# Before you push\nCI fails if you skip this:\n- `make test`",
            Duty(("make test",), "git push"),
        ),
        ("# Before you push\n- Test failures: run `make test` again.", None),
        ("If you changed the API:\n- Run `make test` before you push.", None),
        ("When changing the API, run `make test` before you push.", None),
    ],
)
def test_what_a_rule_wants_run_and_when(text, duty):
    last = rules(text)[-1]

    assert (last.duty or last.duty_in_words) == duty


def test_git_shows_since_when_each_rule_has_stood(read, commit):
    old, new = "- Keep every function short enough to read at once.\n", "- Sign your commits.\n"
    read({"AGENTS.md": old})
    commit("--date", "2026-01-05T00:00:00Z")
    read({"AGENTS.md": new + old})
    commit("--date", "2026-03-01T00:00:00Z")

    files = read({"AGENTS.md": new + old + "- Use tabs here.\n", "CLAUDE.md": "Use spaces."})

    since = {one.text[:4]: one.since for one in files.rules if one.file == "AGENTS.md"}
    assert since["Keep"] == datetime(2026, 1, 5, tzinfo=UTC)
    assert since["Sign"] == datetime(2026, 3, 1, tzinfo=UTC)
    assert (datetime.now(UTC) - since["Use "]).days == 0
    assert [one.since for one in files.rules if one.file == "CLAUDE.md"] == [None]
