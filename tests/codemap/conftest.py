import textwrap

import pytest

from plantrack.codemap import index
from plantrack.core.checkout.repo import require


@pytest.fixture
def write(repo):
    def files(texts):
        for name, text in texts.items():
            (repo / name).parent.mkdir(parents=True, exist_ok=True)
            (repo / name).write_text(textwrap.dedent(text).lstrip("\n"))

    return files


@pytest.fixture
def links(write):
    """Write files, and give each link of the fresh map as `CALLER -> FILE:TARGET`."""

    def found(texts, least=2):
        write(texts)
        with index.fresh(require()) as database:
            rows = database.execute("SELECT * FROM links WHERE certainty >= ?", (least,))
            return sorted({f"{row[2] or row[0]} -> {row[3]}:{row[4]}" for row in rows})

    return found
