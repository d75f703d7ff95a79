import pytest

from plantrack.analysis.causes import cause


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


GRADLE = "FAILURE: Build failed with an exception.\n\n* What went wrong:\n{}\n\n* Try:\n> Run it"


@pytest.mark.parametrize(
    ("output", "kind", "signature"),
    [
        (
            GRADLE.format("A problem occurred.\n> No plugin.\n   > Java 17 is needed"),
            "other",
            "Java <n> is needed",
        ),
        (
            "e: file:///a/Main.kt:2:5 Unresolved reference 'x'.\n" + GRADLE.format("It failed."),
            "code",
            "Unresolved reference 'x'.",
        ),
        (
            "[ERROR] COMPILATION ERROR : \n[ERROR] /a/A.java:[12,5] cannot find symbol",
            "code",
            "cannot find symbol",
        ),
        (
            "  ● Test suite failed to run\n\n    Cannot find module 'msw' from 'a.ts'",
            "module",
            "Cannot find module 'msw'",
        ),
        ("  ● Test suite failed to run\n\n    Unexpected token", "code", "Unexpected token"),
        ("web:check: > tsc\nweb:check: a.ts(1,5): error TS1: No.", "code", "error TS1: No."),
        ("apps/web build: sh: tsup: command not found", "program", "tsup: command not found"),
        ("#8 1.20 ERROR: No such wheel\nERROR: failed to solve", "other", "ERROR: No such wheel"),
        ("Failed to compile.\n\n./a.tsx:12:5\nType error: No 'x'.", "code", "Type error: No 'x'."),
        ("$ node a.js\nset PORT\nerror Command failed with exit code 1.", "other", "set PORT"),
        ("thread 'a' panicked at src/a.rs:9:5:\nempty cart", "code", "empty cart"),
        ("a.c:3:15: warning: unused\nb.c:2:5: error: expected ';'", "code", "error: expected ';'"),
        ("  ✓ rejects invalid input\n  1) adds:\n     expected 4 to equal 3", "code", "adds:"),
        ("check missing keys......Passed\nruff-format......Failed", "code", "ruff-format"),
        ("AssertionError: 3 != 4\nFAILED (failures=1)", "code", "AssertionError: <n> != <n>"),
        ('  File "a.py", line 3\n    x()\nshop.NoStock: empty', "exception", "shop.NoStock: empty"),
        ("On branch main\nnothing to commit, working tree clean", "other", "nothing to commit"),
        ("Error: connect ECONNREFUSED 127.0.0.1:6379", "service", "port 6379: connection refused"),
        (
            "Error: listen EADDRINUSE: address already in use :::80",
            "busy",
            "port 80: already in use",
        ),
        ("Request failed with status code 404", "other", "Request failed with status code 404"),
    ],
)
def test_a_banner_a_warning_or_a_passing_check_is_not_the_cause(output, kind, signature):
    found = cause(output, "build")

    assert (found.kind, found.signature) == (kind, signature)
