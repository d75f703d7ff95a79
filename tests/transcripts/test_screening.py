import random

from plantrack.core.base import redact as rules
from plantrack.transcripts import screening

JOINTS = [*"_-.=:\"'\\]@é\n/?&", "--", " ", " ", " ", " is ", " -p", " -u ", "word", "api", "KEY"]
VALUES = ["a1B2c3D4e5", "0a1b2c3d4e5f0a1b" * 2, "AAAAAAAA11111111", "b-", "Ünï2ödé9xx", "user:"]


def test_screening_hides_exactly_what_redaction_does():
    hints = [*rules._ISSUED, *(hint for pattern in rules.PATTERNS for hint in pattern.hints)]
    hints += ["password", "TOKEN", "\x1b[1m", "xK9mQ2vL8pR4tY7w", "\n value: ", "</"]
    chance, hidden = random.Random(7), 0
    for _ in range(20_000):
        text = "".join(
            chance.choice(chance.choice([hints, JOINTS, JOINTS, VALUES]))
            for _ in range(chance.randint(2, 9))
        )
        expected = rules.redact(text)
        hidden += expected != text

        assert screening.redact(text) == expected
    assert hidden > 500


def test_a_private_key_with_no_end_is_hidden():
    assert (
        screening.redact("a\n-----BEGIN RSA " + "PRIVATE KEY-----\nMIIEvQ2bx9Kp7w")
        == "a\n[REDACTED]"
    )


def test_a_class_ignores_case_only_where_that_changes_it():
    wide = r"\x{80}-\x{10FFFF}"

    assert screening.loosened(r"(?i)\w[\d!][\da-f]") == (
        f"(?i:(?-i:[0-9A-Za-z_{wide}])(?-i:[0-9{wide}!])[0-9{wide}a-f])"
    )


def test_loosening_drops_what_a_native_engine_lacks():
    assert screening.loosened(r"(?i)(?<![(a])\b(?P<v>[x(?=]{2,400})y{1,3}\Z") == (
        r"(?i:(?:[x(?=]{2,})y{1,3}\z)"
    )
