"""Each command that sends to a model, run by a person and by an agent."""

import os
import sys
from datetime import UTC, datetime, timedelta

import pexpect
import pytest

from plantrack.llm import consent
from plantrack.llm.recipient import Recipient
from tests.support.claude import Session

AGENT = {"CLAUDECODE": "1", "CLAUDE_CODE_SESSION_ID": "s1"}
DEEP, LLM, MAP = "retro --deep --yes", "retro --llm", "map build --deep --yes"


@pytest.fixture
def sends(repo, anthropic, other_server, plantrack):
    """Whether a command sends anything, once there is something new to send."""
    runs = []

    def answer(request):
        summary = {"path": f"m{len(runs)}.py", "summary": "A module."}
        return {"proposals": [], "summaries": [summary]}

    anthropic.answer = answer

    def run(command, status=0, **env):
        runs.append(command)
        began = datetime.now(UTC) - timedelta(hours=len(runs))
        one = Session(cwd=repo, start=began).prompt("go").edit("a.py").say("Done.")
        one.prompt(f"no, that's wrong, use plan {len(runs)}").save()
        (repo / f"m{len(runs)}.py").write_text("def f(): ...")
        before = len(anthropic.requests + other_server.requests)
        run.told = plantrack(*command.split(), env=env, status=status).stderr
        return len(anthropic.requests + other_server.requests) > before

    return run


@pytest.mark.parametrize(("command", "refused"), [(DEEP, 1), (LLM, 0), (MAP, 1)])
def test_an_agent_sends_only_to_a_recipient_that_a_person_approved(
    sends, anthropic, other_server, command, refused
):
    for _ in range(2):
        assert not sends(command, refused, **AGENT)
        assert "Only a person can agree" in sends.told
        assert "--yes" not in sends.told
        assert "consent" not in sends.told

    assert sends(command)
    assert sends(command, **AGENT)
    assert sends(command, ANTHROPIC_BASE_URL=f"{anthropic.url}/", **AGENT)
    assert not sends(command, refused, ANTHROPIC_BASE_URL=other_server.url, **AGENT)
    assert other_server.url in sends.told


def test_a_person_is_asked_again_about_a_new_address_or_route(
    sends, anthropic, other_server, configure
):
    configure('[deep]\nmodel = "house-model"')
    assert sends(DEEP)
    assert sends("retro --deep")

    assert not sends("retro --deep", 1, ANTHROPIC_BASE_URL=other_server.url)
    assert not sends("retro --deep --via openai", 1, OPENAI_BASE_URL=anthropic.url)
    assert sends(f"{DEEP} --via openai", OPENAI_BASE_URL=anthropic.url)


def test_consent_to_less_is_no_consent_to_more(sends):
    assert sends(LLM)
    assert sends(MAP)
    assert not sends(DEEP, 1, **AGENT)
    assert not sends("retro --deep", 1)
    assert not sends("map build --deep", 1)


def test_consent_to_the_sessions_covers_the_corrections_and_not_the_code(sends):
    assert sends(DEEP)
    assert sends(LLM, **AGENT)
    assert not sends(MAP, 1, **AGENT)


def test_what_release_2_1_stored_is_no_consent(sends, home):
    (home / "plantrack/retro").mkdir(parents=True)
    (home / "plantrack/retro/consent.json").write_text('{"api":true,"claude":true}')

    assert not sends("retro --deep", 1)


def test_the_setting_gives_consent(sends, configure):
    configure("[deep]\nconsent = true")

    assert sends("retro --deep", **AGENT)


@pytest.mark.parametrize(
    ("env", "answer", "requests"), [({}, "y", 1), ({}, "n", 0), (AGENT, "y", 0)]
)
def test_on_a_terminal_only_a_person_is_asked(sends, anthropic, env, answer, requests):
    sends("retro")
    command = ["-m", "plantrack", "retro", "--deep"]

    shown = pexpect.run(
        " ".join([sys.executable, *command]),
        events={r"Send it\?": f"{answer}\n"},
        env=os.environ | env,
        timeout=60,
    )

    assert (b"Send it?" in shown, len(anthropic.requests)) == (not env, requests)


def test_a_stored_consent_keeps_its_meaning(home):
    (home / "plantrack").mkdir()
    (home / "plantrack/consent.jsonl").write_text(
        '{"route":"claude","provider":"bedrock","address":"eu-west-1","extent":"sessions"}\n{"rou'
    )

    def is_given(address):
        recipient = Recipient("claude", "bedrock", address, "any words")
        return consent.is_given(recipient, consent.Extent.SESSIONS)

    assert (is_given("eu-west-1"), is_given("us-east-1")) == (True, False)
