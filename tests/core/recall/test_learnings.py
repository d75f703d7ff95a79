import pytest

from plantrack.core import api
from plantrack.core.recall import learnings
from plantrack.learnings.write import Draft, save


def learn(title, *touches, **points):
    return save(api.require_repo(), api.Caller(), Draft(title, list(touches), **points)).stem


def delivered(path, seen=()):
    return learnings.deliver(api.require_repo(), [path], list(seen))


@pytest.mark.parametrize("touch", ["src/client.go", "*.go", "src", "retryMax", "src/client.go:Do"])
def test_a_learning_comes_with_its_file_alone(repo, touch):
    (repo / "src").mkdir()
    (repo / "src/client.go").write_text("var retryMax = 4\n")
    id = learn("Few retries", touch, decided=["Keep 4."])

    [(key, text)] = delivered("src/client.go")

    assert key == id
    assert text.endswith("\n  Decided: Keep 4.")
    assert delivered("README.md") == []
    assert delivered("src/client.go", seen=[id]) == []


def test_a_decision_with_touches_is_delivered_too(repo):
    api.run(api.require_repo(), api.Caller(), "decide no tabs --touches README.md")

    assert [text for _, text in delivered("README.md")] == ["Decision d1: no tabs"]


def test_what_exceeds_the_budget_is_named_and_counts_as_handed_over(repo):
    for number in range(12):
        learn(f"Lesson {number}", "README.md", decided=["word " * 400])

    found = delivered("README.md")

    assert len(found) == 12
    assert sum(len(text) for _, text in found) <= learnings.BUDGET
    assert "10 more: `plantrack learnings README.md`" in [text for _, text in found]


def test_a_file_written_by_hand_on_windows_is_read():
    text = (
        "---\r\ntitle: Few: four\r\ncost:\r\n  tokens: 12\r\ntouches: [a.go, 'b/*']\r\n---\r\n"
        "## Tried and ruled out\r\n* Ten, for\r\n  one customer\r\n"
    )

    found = learnings.parse(text, "x")

    assert (found["title"], found["tokens"], found["touches"], found["ruled_out"]) == (
        "Few: four",
        12,
        ["a.go", "b/*"],
        ["Ten, for one customer"],
    )
