import pytest

from plantrack.cli import everyday
from tests.support.claude import Session


@pytest.mark.parametrize(
    ("quick", "more"),
    [
        (["stats", "--all-projects"], ["--days", "14"]),
        (["recall", "cart", "--all-projects", "empty"], ["--limit", "10"]),
        (["retro", "--all-projects"], ["--days", "7"]),
    ],
)
def test_the_quick_way_in_and_typers_print_the_same(plantrack, capsys, quick, more):
    Session().prompt("the cart is empty").say("Done.").save()

    assert (everyday.run(quick), everyday.run([*quick, *more])) == (True, False)
    assert capsys.readouterr().out == plantrack(*quick, *more).stdout


@pytest.mark.parametrize(
    "words",
    [
        "stats --help",
        "stats --all-projects --json",
        "stats x",
        "recall",
        "recall a -h",
        "retro effect",
    ],
)
def test_anything_else_is_left_to_typer(words):
    assert not everyday.run(words.split())


def test_with_nothing_new_stats_imports_neither_polars_nor_typer(plantrack):
    Session().prompt("go").say("Done.").save()
    words, env = ("stats", "--all-projects"), {"PYTHONPROFILEIMPORTTIME": "1"}
    first = plantrack(*words)
    second = plantrack(*words, env=env, process=True)
    imported = {line.rpartition("|")[2].strip() for line in second.stderr.splitlines()}

    assert second.stdout == first.stdout
    assert imported & {"msgspec", "polars", "typer"} == {"msgspec"}
