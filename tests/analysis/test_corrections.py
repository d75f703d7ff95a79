import pytest

from plantrack.analysis.corrections import corrections
from plantrack.analysis.language import cues
from plantrack.transcripts import Selection, load


def found(session):
    session.save()
    return corrections(load(Selection()))["text"].to_list()


@pytest.mark.parametrize(
    "text",
    [
        "no",
        "we already have a helper for that",
        "the badge is still not showing",
        "Fine, but the total must include VAT",
        "do we really need a new table for that?",
        "TypeError: cart is undefined\n    at render (cart.js:4)",
        "ça ne marche toujours pas",
        "je t'avais dit de garder l'ancien nom",
        "Das funktioniert immer noch nicht",
        "sigue sin funcionar",
        "o carrinho ainda está vazio",
        "还是不行，同样的错误",
        "まだエラーが出ます",
    ],
)
def test_pushing_back_on_finished_work_is_a_correction(session, text):
    assert found(session().edit("cart.py").say("Fixed.").prompt(text)) == [text]


@pytest.mark.parametrize(
    ("said", "text"),
    [
        ("Did it show a warning?", "No warning was shown"),
        ("Shall I add a test too?", "no"),
        ("Done.", "great, now add a footer that doesn't scroll"),
        ("Done.", "add a retry when it fails"),
        ("Pronto.", "adicione um botão no rodapé"),
        ("Done.", "summarise this log\n```\nyou forgot the key, still waiting\n```"),
    ],
)
def test_answers_and_new_requests_are_not(session, said, text):
    assert found(session().say(said).prompt(text)) == []


def test_a_bug_report_that_opens_a_session_is_not(session):
    opening = session()
    opening.records.clear()

    assert found(opening.prompt("no, the login is still broken").say("Looking.")) == []


def test_plain_words_count_after_an_interruption_unless_they_say_to_go_on(session):
    one = session().bash("ls").interrupt().prompt("continue").bash("ls").interrupt()

    assert found(one.prompt("start with the footer")) == ["start with the footer"]


def test_plain_words_count_when_the_agent_concedes(session):
    one = session().edit("a.py").prompt("prices are in cents").say("You're right, I missed that.")

    assert found(one) == ["prices are in cents"]


def test_a_text_is_folded_alike_in_python_and_in_polars():
    import polars as pl

    text = "L’Été, DON'T  déjà ｘ？ まだ it's"

    assert pl.select(cues.folded(pl.lit(text))).item() == cues.fold(text)
    assert cues.fold(text).startswith("l ete, dont deja x?")


def test_the_portuguese_no_is_no_refusal(session, retro):
    session().edit("a.css").say("Feito.").prompt("no rodapé, coloca o logo").save()

    assert retro()["signals"]["corrections"] == 0
