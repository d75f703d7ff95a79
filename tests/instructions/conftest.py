import pytest

from plantrack.instructions.review import Instructions
from plantrack.instructions.tree import Tree


@pytest.fixture
def read(repo):
    """Write these files, and read the repository's instructions."""

    def run(files):
        for name, text in files.items():
            (repo / name).parent.mkdir(parents=True, exist_ok=True)
            (repo / name).write_bytes(text.encode())
        return Instructions(Tree(repo))

    return run


@pytest.fixture
def commit(git):
    def run(*options):
        git("add", "-A")
        git("commit", "-m", "work", *options)

    return run
