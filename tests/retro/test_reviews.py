import json
import os

import pytest

# It answers only for its own host, as an Enterprise server's repository would be found.
GH = """case "$*" in
  "repo view"*) echo '{"url": "https://git.example.com/team/shop"}' ;;
  *"--hostname git.example.com"*after=50) cat "$0.more" ;;
  *"--hostname git.example.com -f owner=team -f name=shop"*) cat "$0.json" ;;
  *) exit 1 ;;
esac"""


@pytest.fixture
def gh(tmp_path, monkeypatch):
    """A `gh` that prints the given pull requests, each a list of (author, comment)."""
    folder = tmp_path / "bin"
    folder.mkdir()
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")

    def install(*requests, script=GH):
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

        def page(number, first):
            threads = [thread(number, at, *one) for at, one in enumerate(requests[number])]
            more = {"hasNextPage": len(threads) > first + 50, "endCursor": str(first + 50)}
            threads = {"nodes": threads[first : first + 50], "pageInfo": more}
            return {"number": number, "author": {"login": "author"}, "reviewThreads": threads}

        first = {"pullRequests": {"nodes": [page(number, 0) for number in range(len(requests))]}}
        more = {"pullRequest": page(0, 50) if requests else None}
        for name, answer in (("gh.json", first), ("gh.more", more)):
            (folder / name).write_text(json.dumps({"data": {"repository": answer}}))
        (folder / "gh").write_text(f"#!/bin/sh\n{script}\n")
        (folder / "gh").chmod(0o755)

    return install


def test_a_recurring_review_comment_is_a_proposal(repo, gh, plantrack):
    key = "ghp_" + "a1b2" * 9
    noise = [("bot", "Add a docstring here."), ("author", "Keep this shim around.")]
    gh(
        [
            *noise * 30,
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
