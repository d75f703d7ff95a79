"""A retro that remembers earlier ones says what a first one would."""

from datetime import UTC, datetime, timedelta

import pytest

from plantrack.retro.detectors import failures


@pytest.fixture
def kept(home):
    return lambda: list(home.glob("plantrack/facts/moments-*.cache"))


@pytest.fixture
def found(retro):
    def run(**flags):
        report = retro(**flags)
        return [(one["text"], one["quotes"]) for one in report["proposals"] + report["patterns"]]

    return run


@pytest.fixture
def afresh(found, kept):
    def run(**flags):
        for path in kept():
            path.unlink()
        return found(**flags)

    return run


def failing(session, days):
    return session(days).bash("python check.py", "bash: python: command not found", 127)


def test_only_new_errors_are_examined(session, staging, found, afresh, monkeypatch):
    staging(1, 2, 3)
    for days in (1, 2, 3):
        failing(session, days).bash("python3 check.py").say("Done.").save()
    first = found()
    remedy, examined = failures.remedy, []
    monkeypatch.setattr(failures, "remedy", lambda *args: examined.append(args) or remedy(*args))

    assert len(first) == 2
    assert (found(), examined) == (first, [])
    failing(session, 4).bash("python3 check.py").save()
    warm = found()
    assert len(examined) == 1
    assert warm == afresh()


def test_what_worked_is_found_when_a_session_goes_on(session, found, afresh):
    sessions = [failing(session, days) for days in (1, 2, 3)]
    for one in sessions:
        one.save()
    assert "python3" not in found()[0][0]
    for one in sessions:
        one.bash("python3 check.py").say("Done.").save()

    warm = found()
    assert "python3" in warm[0][0]
    assert warm == afresh()


def test_an_earlier_window_knows_nothing_of_what_came_after_it(session, found, afresh):
    for days in (1.01, 1.02, 1.03):
        failing(session, days).wait(hours=3).bash("python3 check.py").say("Done.").save()
    until = (datetime.now(UTC) - timedelta(days=1)).isoformat()
    assert "python3" in found()[0][0]

    warm = found(until=until)
    assert "python3" not in warm[0][0]
    assert warm == afresh(until=until)


def test_a_damaged_memory_is_made_again(staging, found, kept):
    staging(1, 2, 3)
    first = found()
    [path] = kept()
    path.write_bytes(path.read_bytes().replace(b"git add", b"git rm "))

    assert first and found() == first


def test_forget_drops_the_memory(staging, found, kept, plantrack):
    staging(1, 2, 3)
    found()
    assert kept()
    plantrack("forget", "--project", ".", "--yes")

    assert not kept()
