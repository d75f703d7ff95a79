"""What a person typed is read, or they are told why it was not."""

import pytest

from plantrack.core.base.redact import NOTICE
from plantrack.core.recall import learnings


def test_the_author_of_a_redacted_note_is_told(human, repo, plantrack):
    (repo / "plan.md").write_text("# Deploy\n- [ ] set DB_PASSWORD=hunter2x\n")

    assert human("bug DB_PASSWORD=hunter2x is refused").splitlines() == [
        "Bug b1 noted: DB_PASSWORD=[REDACTED] is refused",
        NOTICE,
    ]
    assert human("plan import plan.md --yes").endswith(NOTICE)
    assert NOTICE in plantrack("learn", "Use PASS=hunter2x", "--touches", "README.md").stdout
    assert NOTICE not in human("decide use credentials: 'include' in fetch")


@pytest.mark.parametrize("typed", [["decide x --pni"], ["decide", "x", "--pni"]])
def test_a_misspelt_option_is_named(human, typed):
    assert "\n--pni was kept as text: it is no option of `decide TEXT" in human(*typed)


def test_a_misplaced_option_is_named(human):
    assert "\n--touches was kept as text" in human("decide x --touches a.go # the client")


@pytest.mark.parametrize(
    "typed",
    [
        ["decide x --touches a.go, `b.go`"],
        ["decide x --touches {a,b}.go"],
        ["decide", "x", "--touches", "a.go,b.go  # both clients"],
    ],
)
def test_touches_may_be_listed_as_people_list_them(human, typed):
    assert human.reply(*typed).events[0]["touches"] == ["a.go", "b.go"]


@pytest.mark.parametrize(
    "touches",
    [
        " a.go, b.go",
        ' ["a.go", b.go]  # both',
        '  # the clients\n  - `a.go`\n  - "b.go"  # the old one',
    ],
)
def test_so_may_those_of_a_learning_written_by_hand(repo, human, touches):
    (repo / ".plantrack/learnings").mkdir(parents=True)
    (repo / ".plantrack/learnings/a.md").write_text(f"---\ntitle: A\ntouches:{touches}\n---\n")

    assert learnings.load(human.repo)[0]["touches"] == ["a.go", "b.go"]


def test_settings_that_do_not_parse_are_named_where_a_person_looks(installed, human, hook):
    (installed / ".plantrack/config.json").write_text('{"archive": false,\n}')

    for said in (human("config"), hook("context", session_id="s1")["systemMessage"]):
        assert ".plantrack/config.json: It is no JSON object (" in said
        assert "none of its settings applies" in said
