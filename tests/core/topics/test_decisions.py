from plantrack.core import api
from plantrack.core.recall import hook_cache


def test_a_superseded_decision_leaves_the_block_and_stays_in_history(human):
    human.do("decide use JWT", "decide use cookies --supersedes d1")

    assert human.block[1:] == ["- d2 use cookies"]
    assert human("decisions --all") == "d1 [superseded by d2] use JWT\nd2 use cookies"
    assert "already superseded by d2" in human.refused("decide x --supersedes d1")


def test_an_agent_changes_its_own_entries_and_not_a_persons(human, agent):
    human("decide use cookies")
    agent.do("decide tabs", "decide spaces --supersedes d2", "amend d3 four spaces")

    for line in ("decide use JWT --supersedes d1", "amend d1 use JWT", "retract d1 -m no"):
        assert agent.refused(line).startswith("Only a person may")
    assert human("decisions") == "d1 use cookies\nd3 four spaces (agent)"


def test_retracting_a_decision_brings_back_what_it_replaced(human):
    human.do("decide one", "decide two --supersedes d1", "decide three --supersedes d2")

    human("retract d2 -m a slip")
    assert human("decisions") == "d3 three"
    human("retract d3 -m another")
    assert human("decisions") == "d1 one"
    assert [line.split()[2] for line in human("log d3").splitlines()] == ["decision", "retract"]


def test_touches_are_stored_from_the_root(human, repo):
    (repo / "src").mkdir()
    (repo / "src" / "http.go").touch()
    human.folder = repo / "src"

    human("decide four retries --touches http.go:retryMax --touches *.sql --touches backoff")

    (entry,) = hook_cache.touching(human.repo)
    assert entry["touches"] == ["src/http.go:retryMax", "*.sql", "backoff"]


def test_a_pitfall_lasts_until_its_bug_is_settled_or_it_is_closed(human):
    human.do("bug no make", "pitfall use just --until b1", "piege the cache ignores the locale")

    human("bug b1 wont_fix -m we use just")
    assert human("pitfalls") == "pg2 the cache ignores the locale"
    human.do("bug b1 open", "pitfall close pg2")
    assert human("pitfalls") == "pg1 [until b1] use just"


def test_a_question_is_recalled_until_a_person_answers(human, agent):
    agent("question which region?")

    assert human.block[1] == "- q1 which region? (agent)"
    assert agent.refused("answer q1 Paris").startswith("Only a person")
    human("answer q1 Paris")
    assert human.block == []
    assert human("search paris") == "q1 [question, settled] which region? (agent) | Paris"


def test_a_note_is_filed_once(human):
    human.do("btw l'écran est figé", "note later: dark mode", "file n1 bug", "file n2 task")

    assert human("search ecran fige").splitlines()[0] == "b1 [bug] l'écran est figé"
    assert "[ ] k1 later: dark mode" in human("plan")
    assert human("inbox") == "The inbox is empty."
    assert human.refused("file n1 decision").startswith("n1 is already filed.")


def test_two_fixes_of_one_name_are_both_kept_and_undone_by_uid(human):
    fixes = [api.new_event("fix", id="f1", text=text, data={"type": "rule"}) for text in "ab"]
    undo = api.new_event("fix_undone", ref=fixes[0]["uid"])

    api.append(human.repo, human.caller, lambda state: [*fixes, undo])

    assert [(fix.text, fix.is_open, fix.data) for fix in human.state.fixes] == [
        ("a", False, {"type": "rule"}),
        ("b", True, {"type": "rule"}),
    ]


def test_what_a_person_reworded_is_theirs(human, agent):
    agent("decide prices are floats")
    human("amend d1 prices are in cents")

    assert human("decisions") == "d1 prices are in cents"
    assert "Only a person" in agent.refused("retract d1 -m outdated")
