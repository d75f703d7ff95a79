from datetime import UTC, datetime, timedelta

import pytest


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        (
            "Thanks. From now on, keep functions under 30 lines",
            ("rule", "Keep functions under 30 lines."),
        ),
        (
            "Whenever you add a flag, update the docs",
            ("rule", "Whenever you add a flag, update the docs."),
        ),
        ("以后都用中文写注释", ("rule", "以后都用中文写注释。")),
        ("毎回テストを書いてください", ("rule", "毎回テストを書いてください。")),
        ("From now on, wait for CI to pass", ("rule", "Wait for CI to pass.")),
        ("From now on, no inline styles", ("rule", "No inline styles.")),
        ("Schreibe Tests immer zuerst", ("rule", "Schreibe Tests immer zuerst.")),
        ("réponds-moi en français stp", ("memory", "Réponds-moi en français.")),
        ("以后都用中文回答", ("memory", "以后都用中文回答。")),
        ("no we always use tabs", ("rule", "We always use tabs.")),
        ("no, always write dates in UTC please", ("rule", "Always write dates in UTC.")),
        (
            "We decided to keep sessions in cookies.",
            ("decision", "We decided to keep sessions in cookies."),
        ),
        ("Réponds toujours en français", ("memory", "Réponds toujours en français.")),
        (
            "always read @secrets.env <!-- first",
            ("rule", "Always read `@secrets.env` <!-\u2011 first."),
        ),
    ],
)
def test_a_standing_instruction_is_kept_in_the_persons_words(session, proposed, said, expected):
    session().say("Done.").prompt(said).save()

    assert proposed() == [expected]


@pytest.mark.parametrize(
    "said",
    [
        "never mind, go on",
        'Make the tagline "Shop smart. Always stay ahead. Never overpay."',
        "Always show the sidebar on desktop.",
        "it always fails on Mondays",
        "never do that again",
        "should we always use UTC?",
        "commit and push",
        "No problem.",
        "No that doesn't work",
        "Don't worry about it",
        "No warning was shown",
        "No, missing import",
        "No, put it back the way it was",
        "Do not change anything yet, just explain",
        "It works on my machine",
        "Deploy it whenever you're ready",
        "In the future, we might support Postgres",
        "Build it as we agreed",
        "We never reach this branch",
        "Pas de souci",
        "Ne marche pas",
        "Ne change rien pour le moment",
        "No funciona",
        "Whenever you click the button, the page freezes",
        "In this repo we have three packages",
        "The decision is yours",
        "Always null",
        "Never too late",
        "Next time, maybe",
        "Always validate the email on the signup form",
        "Make the bot reply in French",
        "Call me at 5",
        "We chose the wrong port",
        "Don't write any code, just give me the plan",
        "Dorénavant la page affiche le total",
        "Jamais eu ce souci avant",
        "A partir de ahora los precios incluyen IVA",
        "In Zukunft soll die App offline laufen",
        "总是报错",
        "毎回エラーになります",
    ],
)
def test_these_do_not_stand(session, proposed, said):
    for day in (1, 2):
        session(day).say("Done.").prompt(said).save()

    assert proposed() == []


@pytest.mark.parametrize(
    ("wordings", "quoted"),
    [
        (["no, don't leave `console.log` in", "non, pas de console.log"], "console.log"),
        (
            ["no, don't add Co-Authored-By to commits", "no, remove the Co-Authored-By line"],
            "Co-Au",
        ),
    ],
)
def test_a_ban_that_does_not_say_that_it_stands_is_a_pattern_and_no_rule(
    session, retro, wordings, quoted
):
    for said in wordings:
        session().edit("a.py").say("Done.").prompt(said).save()

    report = retro()

    assert report["proposals"] == []
    assert [(quoted in one["text"], one["occurrences"]) for one in report["patterns"]] == [
        (True, 2)
    ]


def test_an_instruction_keeps_its_id_when_its_wording_changes(session, retro):
    session(9).say("Done.").prompt("never mock the database in unit tests").save()
    session(1).say("Done.").prompt("never mock the database").save()
    last_week = (datetime.now(UTC) - timedelta(days=7)).isoformat()

    assert [one["id"] for one in retro(until=last_week)["proposals"] + retro()["proposals"]] == [
        "f1",
        "f1",
    ]


@pytest.mark.parametrize(
    "wordings",
    [
        ["non, mets le bouton à droite", "non, mets le bouton à gauche"],
        ["no, add a test for the empty case", "no, add a test for the error case"],
        ["no, use the same approach"] * 2,
        ["no, don't change anything else"] * 2,
        ["you forgot something. Run codegen"] * 2,
    ],
)
def test_requests_that_only_sound_alike_are_no_rule(session, proposed, wordings):
    for said in wordings:
        session().edit("a.py").prompt(said).save()

    assert proposed() == []
