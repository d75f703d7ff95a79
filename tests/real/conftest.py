"""The real agent programs, each in the `repo` fixture and talking to `mock`."""

import pytest

from tests.real.mock import Mock
from tests.real.programs import PROGRAMS, Claude, Codex, Copilot, Gemini, OpenCode, OpenCode2, Pi
from tests.support.journal import human

__all__ = ["human"]


@pytest.fixture
def mock():
    server = Mock()
    yield server
    server.close()


@pytest.fixture
def claude(repo, home, mock):
    return Claude(repo, home, mock)


@pytest.fixture
def codex(repo, home, mock):
    return Codex(repo, home, mock)


@pytest.fixture
def gemini(repo, home, mock):
    return Gemini(repo, home, mock)


@pytest.fixture
def copilot(repo, home, mock):
    return Copilot(repo, home, mock)


@pytest.fixture
def opencode(repo, home, mock):
    return OpenCode(repo, home, mock)


@pytest.fixture
def opencode2(repo, home, mock):
    return OpenCode2(repo, home, mock)


@pytest.fixture
def pi(repo, home, mock):
    return Pi(repo, home, mock)


@pytest.fixture(params=PROGRAMS)
def program(request, repo, plantrack):
    """Each program in turn, after an `init` that has had to notice it."""
    found = request.getfixturevalue(request.param)
    plantrack("init")
    return found
