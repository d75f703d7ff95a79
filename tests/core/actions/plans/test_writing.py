from hypothesis import given, settings
from hypothesis import strategies as st

from plantrack.core.actions.plans import reading, writing
from tests.support.journal import Person

PIECES = [
    "a",
    "é",
    "Goal:",
    "Notes",
    "Tasks",
    "Phase 1",
    "Phase:",
    "Group:",
    "(done)",
    "(background)",
    "[x]",
    "**b**",
    "`c`",
    "\\",
    "#",
    "<!--",
    "-->",
    "~~",
    "- evidence: e",
    ". Done when",
    "✅",
    "|",
    ":",
    "1.",
    ">",
]
TEXT = st.lists(st.sampled_from(PIECES), min_size=1, max_size=3).map(" ".join)
MAYBE = st.just("") | TEXT
TASK = st.fixed_dictionaries(
    {
        "text": TEXT,
        "group": MAYBE,
        "note": MAYBE,
        "tags": st.sampled_from([[], ["background", "subagent"]]),
        "state": st.sampled_from(["planned", "in_progress", "done", "cancelled"]),
        "proofs": st.just([]),
    }
)
PHASE = st.fixed_dictionaries(
    {
        "id": st.just("p1"),
        "title": TEXT,
        "goal": MAYBE,
        "status": st.sampled_from(["planned", "active", "done"]),
        "criteria": st.lists(
            st.fixed_dictionaries({"text": TEXT, "proofs": st.just([])}), max_size=2
        ),
        "tasks": st.lists(TASK, max_size=3),
        "decisions": st.lists(st.fixed_dictionaries({"text": TEXT}), max_size=1),
    }
)


def words_of(phase):
    return [
        phase["title"],
        phase["goal"],
        [one["text"] for one in phase["criteria"]],
        [[one[key] for key in ("text", "group", "note", "tags")] for one in phase["tasks"]],
        [one["text"] if isinstance(one, dict) else one for one in phase["decisions"]],
    ]


@settings(derandomize=True, database=None, max_examples=400, deadline=None)
@given(st.lists(PHASE, min_size=1, max_size=2))
def test_any_text_survives_an_export(phases):
    read = reading.outline(writing.markdown(phases))

    assert [words_of(one) for one in read["phases"]] == [words_of(one) for one in phases]
    assert read["left_out"] == []


def test_an_export_imports_back_the_same_here_and_in_another_repository(human, repo, git, tmp_path):
    human.do(
        "task add a loose one", "phase add Setup", "task add repo", "task done k2 --commit HEAD"
    )
    human.do(
        "phase done p1", "phase add Login --goal sign in --criterion it works --criterion fast"
    )
    human.do("task add route --group OAuth --subagent", "task add SOAP", "task add mail")
    human.do("task done k3 --run echo 6 passed", "task cancel k4 -m too old", "task start k5")
    human.do("criterion met c1", "decide cookies, not JWT", "phase add Later")
    git("init", "-q", str(tmp_path / "other"))
    other = Person(tmp_path / "other")

    human("plan export")
    other("plan", "import", str(repo / "progress.md"), "--yes")

    assert human("plan import progress.md --yes").startswith("Nothing new")
    assert other("plan export -") + "\n" == (repo / "progress.md").read_text()
    assert "claimed in an imported plan: `echo 6 passed` passed" in other("plan")


def test_an_export_replaces_no_file_of_the_users(human, repo):
    human("task add one")
    (repo / "progress.md").write_text("mine")

    assert "is not an export" in human.refused("plan export")
    human.do("plan export --force", "plan export")
