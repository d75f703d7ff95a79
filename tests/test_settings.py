import re
import tomllib
from pathlib import Path

import msgspec
import pytest

from plantrack import settings
from plantrack.core.base.errors import PlanTrackError


def write(data):
    settings.path().parent.mkdir()
    settings.path().write_bytes(data)


def test_the_file_changes_only_what_it_names():
    write(b"\xef\xbb\xbf[llm]\r\ntimeout = 5\r\n")

    assert settings.load() == settings.Settings(llm=settings.Llm(timeout=5))


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"[llm]\nmodle = 'x'", "unknown field `modle`"),
        (b"[retro]\nrules_budget = 0", "at `retro.rules_budget`"),
        (b"[prices.x]\ninput = 1", "missing required field `output`"),
        (b"[prices.x]\ninput = nan\noutput = 1", "input"),
        (b"[llm", "Expected ']'"),
        (b"\xff", "utf-8"),
    ],
)
def test_a_mistake_is_named_with_its_file(data, cause):
    write(data)

    with pytest.raises(PlanTrackError) as caught:
        settings.load()
    assert cause in caught.value.message
    assert str(settings.path()) in caught.value.message


def test_the_manuals_examples_are_valid_and_its_defaults_true():
    manual = (Path(__file__).parents[1] / "docs" / "settings.md").read_text(encoding="utf-8")
    blocks = re.findall(r"(?s)```toml\n(.*?)```", manual)
    defaults, *others = (msgspec.convert(tomllib.loads(one), settings.Settings) for one in blocks)

    assert defaults == settings.Settings()
    assert [list(one.prices or one.projects) for one in others] == [["my-model"], ["~/old/shop"]]
