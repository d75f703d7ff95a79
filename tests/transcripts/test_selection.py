from pathlib import Path

import pytest

from plantrack.transcripts import Selection


def edges(window):
    return tuple(window.as_json().values())


def test_a_date_means_that_whole_day_in_the_users_zone(monkeypatch):
    monkeypatch.setenv("TZ", "America/Los_Angeles")
    window = Selection(until="2026-03-10").window()

    # Clocks went forward on 8 March, and both windows still start at midnight.
    assert edges(window) == ("2026-03-04T08:00:00Z", "2026-03-11T07:00:00Z")
    assert edges(window.previous()) == ("2026-02-25T08:00:00Z", "2026-03-04T08:00:00Z")


@pytest.mark.parametrize("until", ["2026-03-10T13:00", "2026-03-10T12:00Z", "2026-03-10 14:00+02"])
def test_a_time_without_a_zone_is_the_users(monkeypatch, until):
    monkeypatch.setenv("TZ", "Europe/Paris")

    assert edges(Selection(days=1, until=until).window())[1] == "2026-03-10T12:00:00Z"


def test_given_transcripts_have_no_window_unless_one_is_asked_for():
    assert edges(Selection(transcripts=(Path(),)).window()) == (None, None)
    assert None not in edges(Selection(transcripts=(Path(),), days=3).window())


@pytest.mark.parametrize(
    ("flags", "status", "said"),
    [
        (["--until", "01/02/2026"], 2, "Write a date such as"),
        (["--until", "0001-01-01"], 2, "Write a date such as"),
        (["--days", "0"], 2, "Give 1 to"),
        (["--host", "aider"], 2, "claude, codex, gemini"),
        (["--demo", "--transcripts", "."], 2, "Give one of them"),
        (["--json", "--md", "x"], 2, "Give one of them"),
        (["--transcripts", "nowhere"], 1, "nowhere does not exist"),
        (["--demo", "--html", "."], 1, "Cannot write"),
    ],
)
def test_a_wrong_flag_names_its_remedy(plantrack, flags, status, said):
    assert said in plantrack("stats", *flags, status=status).stderr
