import json
import os

import pytest


@pytest.fixture
def gh(tmp_path, monkeypatch):
    """A `gh` that prints the given pull requests, each a list of (author, comment)."""
    folder = tmp_path / "bin"
    folder.mkdir()
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")

    def install(*requests, script='cat "$0.json"'):
        def thread(number, at, login, body):
            author = {"login": login, "__typename": "Bot" if login == "bot" else "User"}
            url = f"https://example.com/pull/{number}#{at}"
            comment = {
                "author": author,
                "body": body,
                "path": "a.py",
                "url": url,
                "createdAt": "2026-01-01T00:00:00Z",
            }
            return {"comments": {"nodes": [comment]}}

        nodes = [
            {
                "number": number,
                "author": {"login": "author"},
                "reviewThreads": {
                    "nodes": [thread(number, at, *one) for at, one in enumerate(comments)]
                },
            }
            for number, comments in enumerate(requests)
        ]
        (folder / "gh.json").write_text(
            json.dumps({"data": {"repository": {"pullRequests": {"nodes": nodes}}}})
        )
        (folder / "gh").write_text(f"#!/bin/sh\n{script}\n")
        (folder / "gh").chmod(0o755)

    return install


def test_a_recurring_review_comment_is_a_proposal(repo, gh, plantrack):
    key = "ghp_" + "a1b2" * 9
    noise = [("bot", "Add a docstring here."), ("author", "Keep this shim around.")]
    gh(
        [
            ("reviewer", f"Please add a changelog entry. Leaked: {key}"),
            ("reviewer", "Always close files."),
            *noise,
        ],
        [("reviewer", "nit: could you add a changelog entry?"), *noise],
    )

    printed = plantrack("retro", "--reviews", "--json").stdout

    [proposal] = json.loads(printed)["proposals"]
    assert (proposal["text"], proposal["occurrences"]) == ("Add a changelog entry.", 2)
    assert "a1b2" not in printed
    assert "changelog entry" in plantrack("evidence", proposal["evidence"][0]).stdout


def test_the_retro_goes_on_when_gh_fails(staging, gh, plantrack):
    staging(1, 2)
    gh(script="echo 'not logged in' >&2; exit 4")

    done = plantrack("retro", "--reviews")

    assert "`gh` failed: not logged in" in done.stderr
    assert "git add -A" in done.stdout
