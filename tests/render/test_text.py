"""Stats in a terminal and in Markdown, and the helpers behind them."""

import json
import os
import subprocess
import sys
from datetime import UTC, datetime, timedelta

import pexpect
import pytest
from markdown_it import MarkdownIt
from rich.cells import cell_len

from plantrack.render import figures
from plantrack.render.escape import md, md_code
from tests.support.claude import Session

HOSTILE = [
    "<script>alert(1)</script>",
    "a | b",
    "![x](http://example.com/x.png) [y](z)",
    "`a` ``b`` **c** _d_ ~~e~~ \\",
    "# title",
    "1. item",
    "- item",
    "&lt; @someone #12",
]


def parsed(markdown):
    return MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(markdown)


@pytest.mark.parametrize("text", HOSTILE)
def test_markdown_shows_just_the_text(text):
    paragraph, inline, _ = parsed(md(text))
    assert paragraph.type == "paragraph_open"
    assert [(one.type, one.content.replace("\u200b", "")) for one in inline.children] == [
        ("text", text)
    ]
    [span] = parsed(md_code(text))[1].children
    assert (span.type, span.content) == ("code_inline", text)


@pytest.mark.parametrize(
    ("write", "value", "expected"),
    [
        (figures.count, 9_999, "9,999"),
        (figures.count, 12_440, "12.4k"),
        (figures.count, 999_600, "1.0M"),
        (figures.dollars, 0.001, "<$0.01"),
        (figures.dollars, None, "–"),
        (figures.duration, 0.5, "30 s"),
        (figures.duration, 119.7, "2 h 00"),
        (figures.sparkline, [0, 1, None, 7], "·▂·█"),
        (figures.sparkline, [1] * 14 + [7] * 14, "▂" * 7 + "█" * 7),
    ],
)
def test_figures(write, value, expected):
    assert write(value) == expected


@pytest.fixture
def awkward():
    """Long, wide and hostile names, and large numbers, in both windows."""
    for number, days in enumerate([1, 2, 20]):
        start = datetime.now(UTC) - timedelta(days=days)
        session = Session(cwd=f"/work/{'商店' * 30}{number}", start=start).prompt("go")
        session.fields["gitBranch"] = "\x1b[2J" + "枝" * 60
        session.model = f"[bold]\x1b]0;title\x07a|b{'x' * 90}"
        session.tool("\x1b[31m:smile: <b>" + "y" * 90, {}, "no", error=True)
        session.say("a", cache_read=10**12 if days < 20 else 1).save()


@pytest.mark.parametrize(
    "by", [None, "day", "project", "host", "model", "tool", "session", "branch", "spend"]
)
def test_the_screen_fits_80_columns_and_passes_no_escape(plantrack, awkward, by):
    shown = plantrack("stats", *(["--by", by] if by else [])).stdout

    assert max(map(cell_len, shown.splitlines())) <= 80
    assert "\x1b" not in shown
    assert "[bold]" in shown
    assert len(shown.splitlines()) < 45


def test_the_markdown_keeps_its_tables_whole(plantrack, awkward):
    tokens = parsed(plantrack("stats", "--md", "-").stdout)
    spans = [child for token in tokens for child in token.children or ()]

    assert {span.type for span in spans} == {"text"}
    assert f"[bold]a|b{'x' * 90}" in [span.content for span in spans]


def test_the_markdown_quotes_a_prompt_only_when_sessions_are_asked_for(plantrack):
    Session().prompt("draft the layoffs memo").say("Ok.").save()

    assert "layoffs" not in plantrack("stats", "--md", "-").stdout
    assert "layoffs" in plantrack("stats", "--md", "-", "--by", "session").stdout


def test_changes_are_against_the_window_before(plantrack):
    for start, errors in (("2026-02-20", 1), ("2026-03-10", 0), ("2026-03-11", 0)):
        Session(start=f"{start}T10:00:00Z").prompt("go").bash("a").bash("b", code=errors).save()
    lines = [
        line.split() for line in plantrack("stats", "--until", "2026-03-14").stdout.split("\n")
    ]

    assert ["Sessions", "2", "1", "+1", "·········██···"] in lines
    assert ["Tool", "error", "rate", "0.0%", "50.0%", "−50.0", "pt", "·" * 14] in lines


@pytest.mark.parametrize(
    ("sessions", "calls", "change"), [(2, 20, "+36"), (5, 3, "+50%"), (5, 60, "+290")]
)
def test_a_small_base_gives_no_percentage(plantrack, sessions, calls, change):
    for start, count in (("2026-02-20", 2), ("2026-03-10", calls)) * sessions:
        session = Session(start=f"{start}T10:00:00Z").prompt("go")
        for _ in range(count):
            session.bash("ls")
        session.save()

    shown = plantrack("stats", "--until", "2026-03-14").stdout

    [line] = [line for line in shown.splitlines() if "Tool calls" in line]
    assert line.split()[4] == change


@pytest.mark.parametrize("colour", [True, False])
def test_a_terminal_gets_colour_and_progress_unless_it_declines(colour):
    with Session().prompt("go").save().open("a") as file:
        file.write('{"type":"progress"}\n' * 2_000_000)
    environment = os.environ | {"TERM": "xterm"} | ({} if colour else {"NO_COLOR": "1"})
    shown = pexpect.run(f"{sys.executable} -m plantrack stats", env=environment, timeout=120)

    assert b"Sessions" in shown
    assert (b"\x1b[" in shown, b"Reading transcripts" in shown) == (colour, colour)


def test_a_locale_without_unicode_gets_its_report(plantrack):
    shown = plantrack("stats", "--demo", env={"PYTHONIOENCODING": "ascii"}, process=True).stdout

    assert "Sessions" in shown


def test_hooked_sessions_and_accepted_fixes_are_shown(plantrack, repo):
    plantrack("init")
    plantrack("bug", "the cart is empty")
    for name in ("a", "b", "c"):
        session = Session(name, repo).prompt("commit").bash("git add -A").say("Done.")
        session.prompt("No, never use git add -A").save()
    for hook in ("hook-context", "hook-end"):
        payload = json.dumps({"session_id": "a", "source": "compact", "cwd": str(repo)})
        command = [sys.executable, ".claude/hooks/pt.py", hook]
        subprocess.run(command, input=payload, text=True, check=True, capture_output=True)
    plantrack("retro")
    plantrack("retro", "accept", "f1")
    found = json.loads(plantrack("stats", "--json").stdout)
    shown = plantrack("stats").stdout

    [session] = found["sessions"]
    assert (session["session"], session["context_peak"], session["health"]) == ("a", 1_110, 100)
    assert [(fix["id"], fix["before"]["occurrences"]) for fix in found["fixes"]] == [("f1", 3)]
    counted = ("blocks_injected", "blocks_after_compaction", "fixes_accepted")
    assert [found["journal"][key] for key in counted] == [1, 1, 1]
    assert "too early to tell" in shown
    assert "Latest sessions" in shown
    assert "too early to tell" in plantrack("stats", "--md", "-").stdout
    assert "too early to tell" in plantrack("stats", "--html", "-").stdout
