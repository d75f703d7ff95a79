import pytest

from plantrack.cli.stats_run import plain_options


def test_the_quick_way_in_and_typers_print_the_same(plantrack):
    quick = ["--demo", "--json", "--days", "9", "--until", "2026-03-01", "--host", "claude"]
    by_typer = ["--demo", "--json", "--days=9", "--until=2026-03-01", "--host=claude"]

    assert (plain_options(quick) is None, plain_options(by_typer) is None) == (False, True)
    assert plantrack("stats", *quick).stdout == plantrack("stats", *by_typer).stdout


@pytest.mark.parametrize(
    "words", [["--help"], ["--days"], ["--days", "x"], ["--until", "--json"], ["--md", "a"], ["x"]]
)
def test_anything_unusual_is_left_to_typer(words):
    assert plain_options(words) is None
