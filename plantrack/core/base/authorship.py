"""Tell a program's text from a person's by its shape, where the host does not say who wrote it.

Programs put what they send in an *envelope*: an element with a compound name, such as
`<task-notification>`. New ones appear with most releases, so the shape counts, not the name.
"""

from __future__ import annotations

import re

_ENVELOPE = re.compile(r"\s*<([a-z]+(?:[-_][a-z]+)+)(?:\s[^<>]*)?>")
# Envelope names that hold a person's own words, or an error that they pasted.
_PERSONS = re.compile(r"pasted|user_(?:query|input|message|request)|error|stack")
_RELAYED = re.compile(r"[^\n<]{1,200}:\s*\n<(?!error)[a-z-]+-(?:message|notification) [a-z_-]+=")
_NOTICE = re.compile(r"\s*<(?:[a-z]+-notification>|teammate-message )")  # may have words after it
_ROLE = re.compile(r"[^\n]{0,40}\b[Yy]ou are ")
_ENVELOPE_ON_A_LINE = re.compile(r"^<[a-z]+(?:[-_][a-z]+)+>", re.MULTILINE)
_BRIEF = re.compile(r'<(?!command-)[a-z_-]+[-_](?:message|delegation|task)(?: [\w-]+="[^"]*")*>')
_TAG = re.compile(r"</?[a-z_-]+(?:\s[^<>]*)?>")
_SUBJECT = re.compile(r'"(?:subject|summary|description|message)":\s*"((?:[^"\\]|\\.)+)"')
# What the Codex app and its editor extension put before the request.
_REQUEST = re.compile(r"^## My request(?: for Codex)?:", re.MULTILINE)
_APP_CONTEXT = re.compile(r"# [^\n]{1,80}:[ \r]*\n|<[a-z]+[-_]")
_WITHOUT_WORDS = ("# Files mentioned by the user", "# Context from my IDE setup")


def is_sent_by_a_program(text: str) -> bool:
    """Whether the text is nothing but envelopes, or passes one on from a named sender."""
    if "<" not in text:
        return False
    if _RELAYED.match(text) or _NOTICE.match(text):
        return True
    return not text[_after_envelopes(text) :].strip()


def _after_envelopes(text: str) -> int:
    """Where the envelopes at the start of a text end."""
    position = 0
    while opening := _ENVELOPE.match(text, position):
        closing = f"</{opening[1]}>"
        end = text.find(closing, opening.end())
        if end < 0 or _PERSONS.match(opening[1]):
            break
        position = end + len(closing)
    return position


def is_a_programs_brief(text: str) -> bool:
    """Whether a session's first text gives the model a role, and data in an envelope."""
    return bool(_ROLE.match(text) and _ENVELOPE_ON_A_LINE.search(text))


def first_line_of_brief(text: str) -> str:
    """The first line or subject of a task that another agent sent, such as a `<teammate-message>`.
    Empty for other texts."""
    opening = _BRIEF.search(text, 0, 2_000)
    if opening is None or (opening.start() and not is_sent_by_a_program(text)):
        return ""
    body = _TAG.sub("", text[opening.end() :]).strip()
    if body.startswith("{"):
        subject = _SUBJECT.search(body)
        return subject[1] if subject else ""
    return body.partition("\n")[0].lstrip("# ")


def without_app_context(message: str) -> str:
    """The person's words, without the files, tabs or selections that an app put before them."""
    message = message.strip()
    marker = _REQUEST.search(message)
    if marker is None or (marker.start() and not _APP_CONTEXT.match(message)):
        return message
    request = message[marker.end() :].strip()
    if request or message.startswith(_WITHOUT_WORDS):
        return request
    return message[: marker.start()].strip()  # such as comments on a diff, with nothing added


def request_in(prompt: str) -> str:
    """What the person asked for in a prompt. Empty if a program wrote all of it."""
    if is_sent_by_a_program(prompt):
        return ""
    return without_app_context(prompt[_after_envelopes(prompt) :])
