import json

import pytest

CLIENT = """package shop

var (
\tdefaultRetryWait = 30
\tdefaultRetryMax  = 4
)

func (c *Client) Do(req *Request) error {
\treturn c.send(req, defaultRetryMax)
}

func Close() {
\tlog("bye")
}
"""
WHY = "Keep defaultRetryMax = 4: ten retries can hold one call for an hour."


@pytest.fixture
def edit(repo, git):
    (repo / "client.go").write_text(CLIENT)
    git("add", ".")
    git("commit", "-qm", "Add the client")

    def change(old, new):
        (repo / "client.go").write_text((repo / "client.go").read_text().replace(old, new))

    return change


@pytest.fixture
def conflicts(plantrack):
    def run():
        report = json.loads(plantrack("check-diff", "--json").stdout)
        return [
            (one["file"], one["line"], one["change"], one["reason"]) for one in report["conflicts"]
        ]

    return run


@pytest.mark.parametrize(
    ("words", "reason"),
    [
        (["learn", "Retries", "--touches", "client.go", "--decided", WHY], WHY),
        (["learn", "Few retries", "--touches", "defaultRetryMax"], "Few retries"),
        (
            ["learn", "The retry count stays at 4", "--touches", "*.go"],
            "The retry count stays at 4",
        ),
        (["decide", WHY], WHY),
        (["pitfall", WHY, "--touches", "client.go"], WHY),
    ],
)
def test_a_changed_value_is_caught_and_an_unrelated_edit_is_not(
    edit, plantrack, conflicts, words, reason
):
    plantrack(*words)
    edit('log("bye")', 'log("bye", defaultRetryMax, 4)')
    edit("= 30", "= 60")
    edit("defaultRetryMax  =", "defaultRetryMax =")
    assert conflicts() == []

    edit("= 4", "= 10")
    assert conflicts() == [("client.go", 5, "changes defaultRetryMax from 4 to 10", reason)]


def test_it_advises_unless_strict_and_sees_the_branchs_commits(edit, plantrack, git):
    plantrack("learn", "Retries", "--touches", "client.go", "--decided", WHY)
    git("switch", "-qc", "more-retries")
    edit("= 4", "= 10")
    git("commit", "-qam", "Retry more")

    printed = plantrack("check-diff").stdout

    assert "client.go:5: changes defaultRetryMax from 4 to 10" in printed
    assert "(Dev, " in printed
    assert WHY in printed
    plantrack("check-diff", "--strict", status=1)


def test_a_superseding_learning_settles_the_conflict(edit, plantrack, conflicts):
    plantrack("learn", "Few retries", "--touches", "client.go", "--decided", WHY)
    edit("= 4", "= 10")
    plantrack(
        "learn", "More", "--supersedes", "few-retries", "--decided", "defaultRetryMax = 10 now."
    )

    assert conflicts() == []


def test_a_touched_function_is_caught_when_its_body_changes(edit, plantrack, conflicts):
    plantrack("learn", "Do never wraps errors", "--touches", "client.go:Client.Do")
    edit('"bye"', '"ciao"')
    assert conflicts() == []

    edit("return c.send(req, defaultRetryMax)", "return wrap(c.send(req, defaultRetryMax))")
    assert conflicts() == [("client.go", 9, "changes Do", "Do never wraps errors")]


def test_what_was_ruled_out_is_caught_in_a_new_file(edit, repo, plantrack, conflicts):
    plantrack("learn", "Sessions", "--touches", "auth/**", "--ruled-out", "`jwt`: no logout")
    (repo / "auth").mkdir()
    (repo / "auth/a.py").write_text("import os\nimport jwt\n")

    assert conflicts() == [
        ("auth/a.py", 2, "brings in jwt", "Tried and ruled out: `jwt`: no logout")
    ]


@pytest.mark.parametrize(
    "line",
    [
        "MAX_TRIES: int = {}",
        "export const MAX_TRIES = {};",
        "  private static final int MAX_TRIES = {}; // tries",
        "#define MAX_TRIES {}",
        '  "MAX_TRIES": {},',
        "MAX_TRIES: {}",
        "pub const MAX_TRIES: u32 = {};",
        "MAX_TRIES <- {}",
    ],
)
def test_values_are_read_in_many_languages(repo, git, plantrack, conflicts, line):
    (repo / "é f").write_text(line.format(4) + "\r\n")
    git("add", ".")
    git("commit", "-qm", "Add")
    plantrack("learn", "Few", "--touches", "MAX_TRIES")
    (repo / "é f").write_text(line.format(10) + "\r\n")

    assert conflicts() == [("é f", 1, "changes MAX_TRIES from 4 to 10", "Few")]


def test_a_fetched_branch_that_changes_the_same_symbol_is_reported(edit, plantrack, git):
    for branch, old, new in (("retries", "= 4", "= 6"), ("goodbye", '"bye"', '"ciao"')):
        git("switch", "-qc", branch, "main")
        edit(old, new)
        git("commit", "-qam", branch)
        git("update-ref", f"refs/remotes/origin/{branch}", "HEAD")
    git("switch", "-q", "main")
    edit("= 4", "= 10")

    assert json.loads(plantrack("check-diff", "--json").stdout)["overlaps"] == [
        {
            "file": "client.go",
            "line": 5,
            "symbol": "defaultRetryMax",
            "branch": "origin/retries",
            "author": "Dev",
        }
    ]


def test_an_unknown_base_is_refused(repo, plantrack):
    assert "--base nope is no commit" in plantrack("check-diff", "--base", "nope", status=1).stderr


@pytest.mark.parametrize(
    ("before", "after", "flags", "change"),
    [
        (
            "def connect(url, pool_size: int = 10, tls=True):\n    pass\n",
            "def connect(url, pool_size: int = 50, tls=True):\n    pass\n",
            ["--touches", "code", "--decided", "pool_size above 10 exhausts the database"],
            "changes pool_size from 10 to 50",
        ),
        (
            "connect(url, { poolSize: 10, tls: true })\n",
            "connect(url, { poolSize: 10, tls: false })\n",
            ["--touches", "code", "--decided", "poolSize stays 10"],
            None,
        ),
        (
            "start()\nconnect(url, pool_size=10)\n",
            "start()\n",
            ["--touches", "code", "--decided", "pool_size stays 10"],
            None,
        ),
        (
            "import os\n",
            "import os\nfrom tenacity import retry\n",
            ["--touches", "code", "--ruled-out", "Tenacity, which hides each retry"],
            "brings in tenacity",
        ),
        (
            "class Job\n{\n  public void Run(int times)\n  {\n    Go();\n  }\n}\n",
            "class Job\n{\n  public void Run(int times)\n  {\n    Stop();\n  }\n}\n",
            ["--touches", "code:Run", "--decided", "It is synchronous"],
            "changes Run",
        ),
        (
            "def send():\n    # once\n    post()\n",
            "def send():\n    # only once\n    post()\n",
            ["--touches", "code:send", "--decided", "It is idempotent"],
            None,
        ),
    ],
)
def test_arguments_imports_braces_and_comments(
    repo, git, plantrack, conflicts, before, after, flags, change
):
    (repo / "code").write_text(before)
    git("add", ".")
    git("commit", "-qm", "Add the code")
    plantrack("learn", "A lesson", *flags)

    (repo / "code").write_text(after)

    assert [one[2] for one in conflicts()] == ([change] if change else [])


def test_each_of_hundreds_of_learnings_meets_its_own_file(repo, git, plantrack):
    (repo / ".plantrack/learnings").mkdir(parents=True)
    for n in range(300):
        (repo / f"{n}.py").write_text(f"retry_{n} = 4\nother_{n} = 4\n")
        touches = f"{n}.py" if n % 2 else f"retry_{n}"
        learning = f"---\ntitle: Keep retry_{n} at 4\ntouches: {touches}\n---\n"
        (repo / f".plantrack/learnings/{n}.md").write_text(learning)
    git("add", "-A")
    git("commit", "-qm", "Learn")
    for n in range(300):
        (repo / f"{n}.py").write_text(f"retry_{n} = 5\nother_{n} = 5\n")

    found = json.loads(plantrack("check-diff", "--json").stdout)["conflicts"]

    assert sorted((one["file"], one["line"], one["id"]) for one in found) == sorted(
        (f"{n}.py", 1, str(n)) for n in range(300)
    )


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.py", "retry_codes = [\n    429,\n    503,\n]\nif x in retry_codes:\n    f(404)\n"),
        ("a.ts", "const retry_codes = new Set([\n  429,\n  503,\n])\nuse(\n  404,\n)\n"),
        ("a.yml", "retry_codes:\n- 429\n- 503\nother_codes:\n- 404\n"),
    ],
)
def test_a_change_within_a_value_of_several_lines_is_caught(
    repo, git, plantrack, conflicts, path, text
):
    (repo / path).write_text(text)
    git("add", ".")
    git("commit", "-qm", "Add the codes")
    plantrack("decide", "never add to `retry_codes`")
    (repo / path).write_text(text.replace("404", "410"))
    assert conflicts() == []

    (repo / path).write_text(text.replace("503", "500"))
    assert conflicts() == [
        (path, 3, "changes the value of retry_codes", "never add to `retry_codes`")
    ]
