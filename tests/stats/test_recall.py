import json

import pytest

from plantrack.stats.recall import search
from tests.support.claude import Session
from tests.support.facts import stored


def hits(query):
    return [(hit["kind"], hit["text"]) for hit in search(stored(), query, 10)]


@pytest.fixture
def past():
    session = Session("s", start="2025-01-01T10:00:00Z").prompt("The websocket test is flaky")
    session.bash("pytest -k reconnect", "ECONNREFUSED 127.0.0.1:6379", code=1)
    session.say("Redis was not running.").reject("rm -rf cache", "keep the fixtures")
    session.prompt("数据库连接超时了，请修复").prompt("ログイン画面のエラーを直して").prompt(
        "Le café est cassé"
    )
    return session.save()


@pytest.mark.parametrize(
    ("query", "kind", "start"),
    [
        ("flaky websocket", "prompt", "The websocket"),
        ("why was the websocket test flaky?", "prompt", "The websocket"),
        ("REDIS", "reply", "Redis"),
        ("reconnect", "command", "pytest"),
        ("econnrefused 6379", "error", "Exit code 1"),
        ("fixtures", "prompt", "keep the"),
        *(
            (typo, "prompt", "The web")
            for typo in ("websockte", "webscket", "webbsocket", "wabsocket")
        ),
        ("连接超时", "prompt", "数据库"),
        ("数据库超时", "prompt", "数据库"),
        ("ﾛｸﾞｲﾝ エラー", "prompt", "ログイン"),
        ("cafe casse", "prompt", "Le café"),
        ("(redis) [.*", "reply", "Redis"),
    ],
)
def test_a_past_moment_is_found(past, query, kind, start):
    assert [(found, text[: len(start)]) for found, text in hits(query)] == [(kind, start)]


def test_what_was_never_said_is_not_found(past):
    assert hits("kubernetes") == hits("kubernetes ingress test") == hits("图片上传") == []


def test_the_phrase_ranks_first_and_a_repeat_shows_once():
    texts = ["the total of the cart is off", "fix the cart total", "a cart", "fix the cart total"]
    for text in texts:
        Session().prompt(text).save()

    assert [text for _, text in hits("cart total")] == [texts[1], texts[0]]


def test_a_hit_says_when_what_and_how_to_resume_and_outlives_its_transcript(past, plantrack):
    shown = plantrack("recall", "redis").stdout
    past.unlink()
    [hit] = json.loads(plantrack("recall", "redis", "--json").stdout)["hits"]

    assert shown.splitlines() == [
        "2025-01-01  The websocket test is flaky  shop · claude · s",
        "  reply   Redis was not running.",
        "  resume  cd /home/dev/shop && claude --resume s",
    ]
    assert (hit["text"], hit["resume"]) == ("Redis was not running.", None)
    where = {"host": "claude", "session": "s", "file": str(past), "line": 4}
    assert hit["source"] == where | {"ts": "2025-01-01T10:00:40Z"}


def test_a_long_text_is_shown_around_the_match_and_stays_text(plantrack):
    session = Session("$(id)", cwd="/tmp/a b").prompt("go")
    session.bash("make", "é " * 900 + "\x1b]0;x\x07segfault here" + " z" * 900, code=1).save()
    shown = plantrack("recall", "segfault").stdout

    assert "segfault here" in shown
    assert len(shown) < 450
    assert "\x1b" not in shown
    assert "cd '/tmp/a b' && claude --resume '$(id)'" in shown


@pytest.mark.parametrize("query", ["", "?!", "x" * 2_001])
def test_a_query_with_no_word_or_too_many_is_refused(plantrack, query):
    plantrack("recall", query, status=2)


def test_with_no_transcript_there_is_no_hit(plantrack):
    assert json.loads(plantrack("recall", "cart", "--json").stdout)["hits"] == []


@pytest.mark.parametrize(
    "spellings",
    [
        ("İstanbul", "istanbul", "ISTANBUL", "i\u0307stanbul"),
        ("ＡＢＣＤ", "abcd"),
        ("ısı", "ISI"),
        ("Maß", "MASS"),
        ("été", "e\u0301te\u0301"),
        ("ﾛｸﾞ", "ログ"),
        ("ΟΔΟΣ", "οδος"),
    ],
)
def test_a_word_is_found_however_either_side_spells_it(spellings):
    for spelling in spellings:
        Session().prompt("ﬃ … " * 200 + f"the {spelling} one" + " z" * 200).save()
    facts = stored()

    for spelling in spellings:
        excerpts = [hit["excerpt"] for hit in search(facts, spelling, 10)]
        assert len(excerpts) == len(spellings)
        assert all(any(f"the {one} one" in text for text in excerpts) for one in spellings)


def test_a_session_begun_in_the_parent_folder_is_resumed_there(repo, plantrack):
    session = Session("s", cwd=repo.parent).prompt("which project is slow?")
    session.cwd = str(repo)
    session.prompt("profile the checkout").save()

    [hit] = json.loads(plantrack("recall", "profile", "--json").stdout)["hits"]

    assert hit["resume"] == f"cd {repo.parent} && claude --resume s"
