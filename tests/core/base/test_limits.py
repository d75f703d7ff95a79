"""Inputs far beyond real use are read, or refused at a stated limit."""

import random

import pytest

from plantrack.core import api
from plantrack.core.actions.plans import reading
from plantrack.core.base import limits
from plantrack.core.base.errors import Refusal
from plantrack.core.base.redact import MASK, redact
from plantrack.core.shell import flow

PIECES = [
    *"()[]{}<>|&;'\"`$\\#*_-=:@/~ \t\r\n\0é\ud800",
    *["$(", "$((", "<<E\n", "E\n", "case x in ", ";;", "esac", "[[ ", "cd ", "eval ", "sh -c "],
    *["${", "@{", "if ", "f(){ f;f;};f ", "x=$x$x; ", "! ", "@'\n", "find -exec ", "trap "],
    *["\n# ", "\n## Phase 1", "\n- ", "\n    - [x] ", "**", "```", "<!--", "-->", "| task |"],
    *["Goal:", "Done when:", "(done)", "---\n", "sudo ", "timeout ", "\x1b[1m", "word", " is "],
    *["password", "API_KEY", "--token ", "://", "eyJ", "curl -u ", "hunter2x", "value: "],
]


def test_the_parsers_take_any_text():
    draw, commands, phases, hidden = random.Random(3), 0, 0, 0
    for _ in range(6000):
        text = "".join(draw.choices(PIECES, k=draw.randint(1, 40)))

        found, kept = flow.read(text, draw.choice([flow.BASH, flow.POWERSHELL])).runs, redact(text)
        phases += len(reading.outline(text)["phases"])

        assert all(run.words for run in found)
        assert kept == text or MASK in kept
        commands, hidden = commands + len(found), hidden + (kept != text)
    assert min(commands, phases, hidden) > 50


@pytest.mark.parametrize("piece", PIECES, ids=ascii)
def test_the_parsers_take_one_piece_thousands_of_times(piece):
    text = piece * 3000

    for shell in (flow.BASH, flow.POWERSHELL):
        assert all(run.words for run in flow.read(text, shell).runs)
    assert len(redact(text)) <= len(text) * 2
    phases = reading.outline(f"- [ ] first\n\n- [ ] a{text}b")["phases"]
    assert phases[0]["tasks"][0]["text"] == "first"


def test_a_token_that_never_ends_hides_no_later_secret_from_view():
    text = "_eyJhbGciOi" * 20_000

    assert redact(f"{text} password=hunter2x").endswith(f" password={MASK}")


@pytest.mark.parametrize("start", ["/pt bug ", "/pt ", "!decide ", "/pt retro reject f1 "])
def test_a_huge_prompt_command_is_refused_and_not_saved(hook, human, start):
    said = hook("prompt", prompt=start + "word " * 1_000_000)["reason"]

    assert "characters, and the limit is 50,000." in said
    assert api.read_events(human.repo) == []


def test_a_note_just_under_the_limit_is_kept_whole(human):
    text = "x" * (limits.TEXT - len("bug "))

    human(f"bug {text}")

    assert human.data("bugs")["bugs"][0]["text"] == text
    assert "at most 200 options" in human.refused("bug " + "--low " * 201 + "x")


def test_a_plan_line_may_hold_any_number_of_spaces():
    [phase] = reading.outline(f"# Cart{' ' * 100_000}page\n- [ ] a{' ' * 100_000}b")["phases"]

    assert (phase["title"], phase["tasks"][0]["text"]) == ("Cart page", "a b")


def test_a_plan_nested_without_end_is_refused_at_its_line():
    with pytest.raises(Refusal, match="line 51 is nested over 50 levels"):
        reading.outline("".join(f"{'  ' * depth}- task\n" for depth in range(1200)))


def test_ten_thousand_tasks_are_imported_once(repo, human):
    (repo / "plan.md").write_text("# Big\n" + "".join(f"- [ ] task {n}\n" for n in range(10_000)))

    assert human.data("plan import plan.md --yes")["changes"] == 10_001
    assert human.data("plan import plan.md --yes")["changes"] == 0
