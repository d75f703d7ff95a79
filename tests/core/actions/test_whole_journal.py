import json


def test_reading_creates_nothing(human, repo):
    for line in ("status", "bugs", "threads", "log", "search x", "plan", "config", "sessions"):
        human(line)

    assert sorted(path.name for path in repo.iterdir()) == [".git", "README.md"]


def test_the_log_is_one_stream_of_versioned_events(human):
    human.do("bug é", "amend b1 è")

    first, second = map(json.loads, human("log --jsonl").splitlines())

    assert (first["v"], first["clock"], first["text"]) == (1, 1, "é")
    assert (second["clock"], second["ref"], second["author"]) == (2, first["uid"], "Dev")


def test_a_personal_setting_overrides_the_teams(human, git):
    human("config handoff semi --shared")
    human("config handoff semi+")

    assert human.data("config handoff") == {"settings": {"handoff": "semi+"}}
    assert git("status", "--porcelain", "-uall") == "?? .plantrack/config.json\n"


def test_a_wrong_setting_is_refused_and_an_agent_changes_none(human, agent):
    assert human.refused("config handoff some").startswith("handoff must be one of no, semi")
    assert human.refused("config colour on").startswith("There is no setting colour.")
    assert human.refused("config map maybe") == "map must be on or off."
    assert agent.refused("config handoff no").startswith("Only a person may change a setting.")
