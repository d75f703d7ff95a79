"""A finding lasts until it is decided or has stopped happening, whoever found it."""

import json
from datetime import UTC, datetime, timedelta

import pytest

from plantrack.retro import report
from plantrack.retro.period import Period
from plantrack.transcripts import Selection, load
from tests.support.claude import Session


def days_on(days):
    return (datetime.now(UTC) + timedelta(days=days)).isoformat()


def listed(found):
    return [(one["id"], one["new"]) for one in found["proposals"]]


def test_someone_back_after_six_weeks_misses_nothing(staging, no_make, retro):
    staging(43, 44)
    assert listed(retro(until=days_on(-42))) == [("f1", True)]
    no_make(30, 31)

    assert sorted(listed(retro())) == [("f1", False), ("f2", True)]
    assert sorted(listed(retro())) == [("f1", False), ("f2", False)]
    assert listed(retro(days=35)) == [("f2", False)]


def test_a_finding_outlasts_the_90_days_in_which_repeats_count(staging, retro):
    staging(1, 2)
    retro()

    for days in (120, 400):
        [kept] = retro(until=days_on(days))["proposals"]
        assert (kept["id"], kept["occurrences"]) == ("f1", 2)


@pytest.mark.parametrize(("sessions", "count"), [(19, 1), (20, 0)])
def test_it_has_stopped_after_enough_sessions_however_few_the_days(
    staging, session, retro, sessions, count
):
    staging(2, 3)
    for number in range(sessions):
        session(1 - number / 100).bash("git add a.py").save()

    assert len(retro()["proposals"]) == count


@pytest.fixture
def answer(plantrack):
    def give(make):
        [digest] = json.loads(plantrack("retro", "--brief", "--deep").stdout)["projects"]
        plantrack("retro", "--deep", "--synthesis", "-", stdin=json.dumps(make(digest)))

    return give


def worded(digest, text="Stage files by name."):
    return {"proposals": [{"type": "rule", "text": text, "evidence": [digest["drafts"][0]["id"]]}]}


def test_a_models_wording_lasts_and_takes_the_later_moments(staging, retro, answer):
    staging(20, 21)
    answer(worded)
    staging(1)

    [kept] = retro()["proposals"]

    assert (kept["text"], kept["found_by"], kept["occurrences"]) == (
        "Stage files by name.",
        "model",
        3,
    )


def test_a_models_dropping_lasts(staging, retro, answer):
    staging(20, 21)
    answer(
        lambda d: {
            "proposals": [],
            "dropped": [{"evidence": [d["drafts"][0]["id"]], "reason": "Fine."}],
        }
    )
    staging(1, 2, 3)

    assert retro()["proposals"] == []


def test_a_models_finding_stops_only_in_sessions_that_a_model_has_read(
    staging, session, retro, answer
):
    staging(20, 21)
    answer(worded)
    for day in range(19):
        session(day + 0.5).prompt("next").save()
        session(day + 0.6).prompt("next").save()
    assert len(retro()["proposals"]) == 1

    answer(lambda digest: {"proposals": []})
    assert retro()["proposals"] == []


def test_a_models_fix_that_names_a_dead_script_is_kept_without_it(repo, staging, retro, answer):
    (repo / "package.json").write_text('{"scripts": {"test": "jest"}}')
    staging(1, 2)
    answer(lambda digest: worded(digest, "Stage with `npm run stage`."))

    found = retro()

    assert found["proposals"] == []
    assert "no package.json has `stage`" in found["patterns"][0]["notes"][0]


def test_a_finding_of_wrongly_placed_sessions_goes_with_them(repo, home, retro, plantrack):
    (home / "plantrack").mkdir()
    (home / "plantrack/settings.toml").write_text(f'[projects]\n"/clients/acme" = "{repo}"')
    Session(cwd="/clients/acme").prompt("go").prompt("from now on, always ask Acme first").save()
    assert listed(retro()) == [("f1", True)]

    (home / "plantrack/settings.toml").unlink()
    assert retro()["proposals"] == []
    assert "no proposal f1" in plantrack("retro", "accept", "f1", status=1).stderr


@pytest.mark.parametrize("scope", [["--all"], ["--project", "."], ["--older-than", 10]])
def test_forget_leaves_no_word_of_a_finding(home, staging, answer, plantrack, scope):
    staging(20, 1, said="no, don't use git add -A, quokka")
    answer(lambda digest: worded(digest, "Stage by name, said the quokka."))
    history = home / "plantrack/retro/history.json"
    assert history.read_text().count("quokka") >= 3

    plantrack("forget", *scope, "--yes")
    assert history.read_text().count("quokka") == (1 if "--older-than" in scope else 0)


def test_a_retro_that_is_under_way_keeps_nothing_after_forget(home, staging, plantrack):
    staging(1, 2, said="no, don't use git add -A, quokka")
    period = Period(load(Selection(), "all"))
    plantrack("forget", "--all", "--yes")

    with pytest.raises(Exception, match="`forget` ran meanwhile"):
        report.retro(period)
    assert not (home / "plantrack/retro/history.json").exists()
