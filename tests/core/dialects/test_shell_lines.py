import json

from plantrack.core import dialects


def gemini_says(key, text):
    return {"id": key, "timestamp": "2026", "type": "user", "content": [{"text": text}]}


def gemini_ran(key, command):
    return gemini_says(key, f"I ran the following shell command:\n```sh\n{command}\n```\nno")


def test_a_line_typed_twice_counts_twice_and_a_compressions_copy_does_not():
    records = [
        gemini_ran("first", "close"),
        gemini_says("summary", "<state_snapshot>so far</state_snapshot>"),
        gemini_ran("copy", "close"),
        {"$patch": {}},
        gemini_ran("second", "close"),
    ]
    transcript = "".join(json.dumps(record) + "\n" for record in records).encode()

    assert [line[0] for line in dialects.named("gemini").shell_lines(transcript)] == [
        "first",
        "second",
    ]


def test_records_of_an_unknown_shape_are_passed_by():
    odd = b'{"payload": ["user_shell"], "content": [], "message": "<bash-", "type": "user"}\n'

    assert not any(dialects.named(host).shell_lines(odd) for host in (*dialects.NAMES, "other"))
