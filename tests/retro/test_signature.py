import pytest

from plantrack.retro.signature import cause


@pytest.mark.parametrize(
    ("output", "signature"),
    [
        ("Exit code 127\n/bin/bash: line 2: make: command not found", "make: command not found"),
        ("Exit code 127\n(eval):1: command not found: make", "make: command not found"),
        ("> build\n> make\n\nsh: 1: make: not found", "make: command not found"),
        ("bash: ligne 1: make : commande introuvable", "make: command not found"),
        ("'make' is not recognized as an internal or external command,", "make: command not found"),
        (
            "Exit code 1\n==== test session starts ====\nplatform linux\n"
            "E   KeyError: 'vat'\n== 1 failed ==",
            "KeyError: 'vat'",
        ),
        (
            'Traceback (most recent call last):\n  File "/a/b.py", line 3\n'
            "ValueError: bad row 12 in /tmp/x/y.csv",
            "ValueError: bad row <n> in <path>",
        ),
        (
            "Exit code 128\nfatal: bad object 9fceb02d0ae598e95dc970b74767f19372d61af8",
            "fatal: bad object <id>",
        ),
        ("=== RUN   TestCart\n--- FAIL: TestCart (0.01s)\nFAIL", "FAIL: TestCart"),
        (
            "\x1b[31msrc/a.ts(3,9): error TS2304: Cannot find name 'x'.\x1b[0m",
            "error TS2304: Cannot find name 'x'.",
        ),
        ("Exit code 1", "grep failed with no message"),
    ],
)
def test_a_signature_names_the_cause(output, signature):
    assert cause(output, "grep").signature == signature


def test_a_built_in_tools_error_has_one_spelling():
    said = "String to replace not found in file.\nString: make: command not found"

    assert cause(f"<tool_use_error>{said}</tool_use_error>") == cause(said)
    assert cause(said).signature == "String to replace not found in file."
