"""The real agent programs, each in the `repo` fixture and talking to `mock`."""

import pytest

from tests.real.mock import Mock
from tests.real.programs import Claude, Codex, Copilot, Gemini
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
