import pytest

from plantrack.stats.recall import search
from plantrack.stats.titles import titles
from tests.support.claude import Session
from tests.support.facts import rows, stored, write_lines

TEAMMATE = '<teammate-message teammate_id="lead" summary="a > b">\n{}\n</teammate-message>'


def test_a_codex_session_has_its_last_name_which_is_searchable(home):
    records = [
        {"type": "session_meta", "payload": {"id": "t", "cwd": "/home/dev/shop"}},
        {"type": "event_msg", "payload": {"type": "user_message", "message": "go"}},
    ]
    write_lines(home / ".codex/sessions/2026/03/02/rollout-t.jsonl", records)
    assert titles(stored(), ["t"]) == {"t": "go"}

    names = [("t", "First try"), ("t", "Avatar upload ghp_" + "a1B2" * 9), ("gone", "Avatar")]
    entries = [{"id": id, "thread_name": name} for id, name in names]
    index = write_lines(home / ".codex/session_index.jsonl", [*entries, [], {"id": "t"}])

    [hit] = search(stored(), "avatar", 10)
    assert hit["title"] == hit["text"] == "Avatar upload [REDACTED]"
    assert (hit["source"]["file"], hit["source"]["line"]) == (str(index), 2)
    assert hit["resume"] == "cd /home/dev/shop && codex resume t"


def test_a_session_may_be_given_an_earlier_name_again():
    session = Session("s").prompt("go")
    session.records += [{"type": "custom-title", "customTitle": name} for name in "ABA"]
    session.save()

    assert titles(stored(), ["s"]) == {"s": "A"}


@pytest.mark.parametrize(
    "first",
    [
        TEAMMATE.format("Build the sidebar\nUse the store."),
        TEAMMATE.format("## Build the sidebar\n"),
        TEAMMATE.format('{"type":"task_assignment","subject":"Build the sidebar"}'),
        '<scheduled-task name="nightly">Build the sidebar</scheduled-task>',
    ],
)
def test_a_session_that_another_agent_starts_is_titled_by_the_first_line(first):
    Session("s").prompt(first).say("On it.").prompt(TEAMMATE.format("Now stop.")).save()

    assert titles(stored(), ["s"]) == {"s": "Build the sidebar"}
    assert rows(stored().prompts, "text") == []


def test_a_teammates_message_does_not_name_a_persons_session():
    Session("s").prompt("plan the release").say("Ok.").prompt(TEAMMATE.format("Done.")).save()

    assert titles(stored(), ["s"]) == {"s": "plan the release"}
