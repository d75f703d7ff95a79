"""Payloads as Cursor's documentation gives them: no test runs the program."""

import json

import pytest

from plantrack.core import api
from tests.support.journal import install


@pytest.fixture(params=["cursor", "claude"])
def cursor(request, hook, repo):
    """Calls a hook from Cursor's own file, or from Claude Code's, which Cursor also runs."""
    if request.param == "cursor":
        install(repo, hosts=["cursor"])
    common = {"conversation_id": "c1", "cursor_version": "3.30", "workspace_roots": [str(repo)]}
    return lambda name, **payload: hook(name, request.param, cwd="", **common, **payload)


def shell(command, **more):
    return {"tool_name": "Shell", "tool_input": {"command": command}, "tool_use_id": "t", **more}


def test_a_command_is_kept_from_the_model_and_the_block_comes_as_json(cursor, human):
    answer = cursor("prompt", prompt="/pt bug l'été")

    assert answer == {"continue": False, "user_message": "[PlanTrack] Bug b1 noted: l'été"}
    assert "- b1 l'été" in cursor("context")["additional_context"]
    cursor("precompact")
    assert "- b1 l'été" in cursor("filelog", **shell("ls"))["additional_context"]
    assert [one["host"] for one in human.data("sessions")["sessions"]] == ["cursor"]


def test_a_gate_opens_only_on_a_pass_and_an_error_brings_its_hint(cursor, human):
    human('gate add "make test" --before "git push"')
    hint = api.new_event("pitfall", id="pg1", text="Install it.", errors=["no such module"])
    api.append(human.repo, api.Caller(), lambda _: [hint])

    def check(**result):
        cursor("guard", **shell("make test"))
        return cursor("filelog", **shell("make test", **result))

    hinted = check(error_message="no such module", failure_type="error")
    assert "Install it." in hinted["additional_context"]
    check(tool_output=json.dumps({"exitCode": 1, "stdout": ""}))
    stopped = cursor("guard", **shell("git push"))
    assert stopped["permission"] == "deny" and "must pass" in stopped["agent_message"]
    check(tool_output=json.dumps({"exitCode": 0, "stdout": "ok"}))
    assert cursor("guard", **shell("git push")) == ""


def test_a_turn_is_sent_back_for_its_check_unless_the_person_stopped_it(cursor, human, repo):
    human('gate add "make test" --before done')

    def stop(text, status):
        cursor("prompt", prompt="build it")
        (repo / "a.py").write_text(text)
        cursor("filelog", tool_name="Write", tool_input={"file_path": str(repo / "a.py")})
        return cursor("stop", status=status, loop_count=0)

    assert stop("1", "aborted") == ""
    assert "`make test` must pass" in stop("2", "completed")["followup_message"]


def test_with_hooks_of_its_own_the_borrowed_ones_stand_aside(hook, repo, human):
    install(repo, hosts=["cursor"])

    for owner in ("claude", "cursor"):
        hook("prompt", owner, prompt="/pt bug x", conversation_id="c1", cursor_version="3.30")

    assert len(human.state.bugs) == 1
