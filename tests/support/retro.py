"""Fixtures that write sessions in the scratch repository, and run a retro of them."""

import json
from datetime import UTC, datetime, timedelta

import pytest

from plantrack.retro import report
from plantrack.retro.period import Period
from plantrack.transcripts import Selection, load
from tests.support.claude import Session


@pytest.fixture
def session(repo):
    """A session in the repository, so many days ago, that opens with a request."""

    def start(days_ago=1.0, **fields):
        began = datetime.now(UTC) - timedelta(days=days_ago)
        return Session(cwd=repo, start=began, **fields).prompt("go on")

    return start


@pytest.fixture
def retro():
    """The retro's JSON, from within this process."""

    def run(**flags):
        return json.loads(json.dumps(report.retro(Period(load(Selection(**flags), "all")))))

    return run


@pytest.fixture
def proposed(retro):
    return lambda **flags: [(one["type"], one["text"]) for one in retro(**flags)["proposals"]]


@pytest.fixture
def staging(session):
    """Sessions in which the agent stages everything, and is told not to."""

    def write(*days_ago, said="no, don't use git add -A"):
        for days in days_ago:
            one = session(days).edit("cart.py").bash("cd shop && git add -A").say("Committed.")
            one.prompt(said).bash("git add cart.py").say("Sorry.").save()

    return write


@pytest.fixture
def no_make(session):
    def write(*days_ago):
        for days in days_ago:
            session(days).bash("make test", "bash: make: command not found", 127).say("Hm.").save()

    return write
