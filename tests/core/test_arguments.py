import pytest

from plantrack.core import command_table
from plantrack.core.base.errors import Refusal


@pytest.mark.parametrize(
    ("typed", "arguments"),
    [
        ("bug l'avatar (mobile) > x", {"text": "l'avatar (mobile) > x"}),
        ('bug it says "no  way" twice --high', {"text": 'it says "no  way" twice', "high": True}),
        ("bug the --low flag is ignored", {"text": "the --low flag is ignored"}),
        ("bug --low is ignored", {"text": "--low is ignored"}),
        ("bug git commit -m fails", {"text": "git commit -m fails"}),
        ("bug line one\n  line two", {"text": "line one\n  line two"}),
        ('bug "quoted whole"', {"text": "quoted whole"}),
        ('bug "a" differs from "b"', {"text": '"a" differs from "b"'}),
        ("bug b1 open", {"entry_id": "b1", "choice": "open"}),
        ("bug b1 opens twice", {"text": "b1 opens twice"}),
        ("bug menu open", {"text": "menu open"}),
        ("bug b1 open crashes", {"text": "b1 open crashes"}),
        (
            "bug b1 wont_fix -m it's fine",
            {"entry_id": "b1", "choice": "wont_fix", "why": "it's fine"},
        ),
        ("decide x --touches a.py --touches b:f", {"text": "x", "touches": ["a.py", "b:f"]}),
        ("decide never pass --touches to it again", {"text": "never pass --touches to it again"}),
        ("piege close calls are slow", {"text": "close calls are slow"}),
        (
            "step g1 open it --attendu trois onglets",
            {"guide": "g1", "text": "open it", "expect": "trois onglets"},
        ),
        (["bug", "--blocker", "it fails"], {"text": "it fails", "blocker": True}),
        (["bug", "crashes", "with", "--verbose"], {"text": "crashes with --verbose"}),
        (["bug", "--", "--low"], {"text": "--low"}),
        (["bug", "--force is ignored"], {"text": "--force is ignored"}),
        (["reject", "b1", "--why=not it"], {"entry_id": "b1", "why": "not it"}),
    ],
)
def test_free_text_stays_whole_and_only_known_flags_at_its_end_are_flags(typed, arguments):
    assert command_table.parse(typed).arguments == arguments


@pytest.mark.parametrize(
    "typed",
    [
        ["bug"],
        ["bug", "it fails", "--hihg"],
        ["bugs", "--nope"],
        ["reject", "b1", "-m"],
        ["file", "n1", "x"],
    ],
)
def test_wrong_usage_has_status_two_and_shows_the_usage(typed):
    with pytest.raises(Refusal) as refusal:
        command_table.parse(typed)

    assert refusal.value.status == 2
    assert f"{typed[0]} " in str(refusal.value).partition("Usage:")[2]
