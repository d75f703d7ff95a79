import pytest

from plantrack.cli.stats_run import plain_selection
from tests.support.claude import Session


def test_the_quick_way_in_and_typers_print_the_same(plantrack):
    Session().prompt("go").say("Done.").save()
    quick, by_typer = ["--all-projects"], ["--all-projects", "--days", "14"]

    assert (plain_selection(quick) is None, plain_selection(by_typer) is None) == (False, True)
    assert plantrack("stats", *quick).stdout == plantrack("stats", *by_typer).stdout


@pytest.mark.parametrize("words", [["--help"], ["--all-projects", "--json"], ["x"]])
def test_anything_else_is_left_to_typer(words):
    assert plain_selection(words) is None
