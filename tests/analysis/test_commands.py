import pytest

from plantrack.analysis.language import commands


@pytest.mark.parametrize(
    ("text", "names_one"),
    [("run the Tests", True), ("⚠️lint fails", True), ("the latest one", False)],
)
def test_the_screen_for_checks_takes_whole_words(text, names_one):
    assert commands.may_name_check(text) is names_one
