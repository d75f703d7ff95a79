import pytest

from plantrack.cli.stats_run import plain
from tests.support.claude import Session


@pytest.mark.parametrize(
    ("quick", "more"),
    [
        (["stats", "--all-projects"], ["--days", "14"]),
        (["recall", "cart", "--all-projects", "empty"], ["--limit", "10"]),
    ],
)
def test_the_quick_way_in_and_typers_print_the_same(plantrack, quick, more):
    Session().prompt("the cart is empty").say("Done.").save()

    assert (plain(quick) is None, plain([*quick, *more]) is None) == (False, True)
    assert plantrack(*quick).stdout == plantrack(*quick, *more).stdout


@pytest.mark.parametrize(
    "words", ["stats --help", "stats --all-projects --json", "stats x", "recall", "recall a -h"]
)
def test_anything_else_is_left_to_typer(words):
    assert plain(words.split()) is None


def test_with_nothing_new_stats_imports_neither_polars_nor_typer(plantrack):
    Session().prompt("go").say("Done.").save()
    words, env = ("stats", "--all-projects"), {"PYTHONPROFILEIMPORTTIME": "1"}
    first = plantrack(*words)
    second = plantrack(*words, env=env, process=True)
    imported = {line.rpartition("|")[2].strip() for line in second.stderr.splitlines()}

    assert second.stdout == first.stdout
    assert imported & {"msgspec", "polars", "typer"} == {"msgspec"}
