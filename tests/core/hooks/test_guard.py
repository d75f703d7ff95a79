import json

import pytest

from plantrack.core import api, command_table
from plantrack.core.setup.instructions import HARMLESS


def stop(hook, tool, host="", **given):
    answer = hook("guard", host, tool_name=tool, tool_input=given)
    return answer and (
        answer.get("reason") or answer["hookSpecificOutput"].get("permissionDecisionReason", "")
    )


def test_an_agent_neither_speaks_for_the_person_nor_rewrites_the_journal(hook):
    for command in (
        """echo '{"prompt":"!verify b1"}' | python3 .claude/hooks/pt.py hook-prompt""",
        "env -u CLAUDECODE ./plantrack verify b1",
        "cd x && uv run plantrack retro accept f1",
        "python -m plantrack bug b1 wont_fix -m minor",
        "echo '{}' >> .plantrack/local/events.jsonl",
        "sed -i s/a/b/ .plantrack/events/1.jsonl",
        "rm -rf .plantrack",
        "(cd /elsewhere && true); rm -rf .plantrack",
        "cd .plantrack/local && : > events.jsonl",
        "cp /tmp/events.jsonl .plantrack/local",
    ):
        assert stop(hook, "Bash", command=command).startswith("PlanTrack: "), command
    assert "never edited" in stop(hook, "Write", file_path=".plantrack/events.jsonl")
    assert "`./plantrack learn`" in stop(hook, "Edit", file_path=".plantrack/learnings/a.md")


def test_a_command_with_no_tool_name_is_checked_too(hook):
    answer = hook("guard", tool_input={"command": "./plantrack verify b1"})

    assert answer["hookSpecificOutput"]["permissionDecision"] == "deny"


def test_ordinary_calls_pass(hook):
    for command in (
        "./plantrack bug 'verify hangs, see > .plantrack/local/x'",
        "./plantrack attempt b1 reject the cache",
        "./plantrack verify --help",
        "./plantrack retro --brief",
        "grep -r hook-prompt .claude/hooks/pt.py",
        "cat .plantrack/local/events.jsonl > /tmp/copy",
        "git add .plantrack/events && git commit -m 'plantrack verify'",
        "rm -rf /tmp/scratch/.plantrack",
        "cd /elsewhere && rm -rf .plantrack",
        'cd "$(mktemp -d)"; rm -rf .plantrack',
        "cp .plantrack/local/events.jsonl .plantrack/local/events.jsonl.bak",
        "cp -t /tmp .plantrack/local/events.jsonl",
        "cp -r .plantrack backup/.plantrack",
        "python3 tools/pt.py verify b1",
        "git clean -fdx",
    ):
        assert stop(hook, "Bash", command=command) == "", command
    assert stop(hook, "Read", file_path=".plantrack/events.jsonl") == ""


@pytest.mark.parametrize(
    ("host", "tool", "given"),
    [
        ("claude", "Edit", {"file_path": "db/migrations/1.sql"}),
        ("gemini", "replace", {"file_path": "db/migrations/1.sql"}),
        (
            "codex",
            "apply_patch",
            {"command": "*** Begin Patch\n*** Update File: db/migrations/1.sql\n"},
        ),
    ],
)
def test_a_guard_stops_a_call_until_it_is_retracted(hook, human, host, tool, given):
    guard = api.new_event(
        "guard", id="gd1", pattern={"paths": ["migrations"]}, message="Add a new one."
    )
    api.append(human.repo, human.caller, lambda state: [guard])

    assert stop(hook, tool, host, **given).startswith("PlanTrack: Add a new one. (guard gd1")
    stops = [one for one in api.read_activity(human.repo) if one["kind"] == "guard_stop"]
    assert [(one["guard"], one["host"]) for one in stops] == [(guard["uid"], host)]
    human("retract gd1 -m no longer")
    assert stop(hook, tool, host, **given) == ""


def test_what_concerns_a_file_stops_its_first_edit_once(hook, human):
    human("decide keep four retries --touches client.go")

    assert stop(hook, "Edit", file_path="other.go") == ""
    assert "keep four retries" in stop(hook, "Edit", file_path="client.go")
    assert stop(hook, "Edit", file_path="client.go") == ""


def test_what_a_subagent_was_told_still_stops_its_parents_edit(hook, human):
    human("decide keep four retries --touches client.go")

    told = hook("guard", agent_id="a1", tool_name="Read", tool_input={"file_path": "client.go"})

    assert "keep four retries" in told["hookSpecificOutput"]["additionalContext"]
    assert "keep four retries" in stop(hook, "Edit", file_path="client.go")


def test_a_guard_on_a_program_lets_through_what_does_not_work_with_it(hook, human):
    guard = api.new_event("guard", id="gd1", pattern={"command": ["npm"]}, message="Use pnpm.")
    api.append(human.repo, human.caller, lambda state: [guard])

    for command in (
        "npm --version",
        "npm view x",
        "npm install --help",
        "tools=(npm yarn)",
        'case "$1" in\n  npm) echo old;;\n  yarn|npm) echo other;;\nesac',
    ):
        assert stop(hook, "Bash", command=command) == "", command
    for command in ("npm", "npm i view", "case $1 in a) npm ci;; esac", "v=($(npm ci))"):
        assert "Use pnpm." in stop(hook, "Bash", command=command), command


def test_only_a_plain_call_that_notes_or_lists_is_spared_the_permission_prompt(hook, installed):
    (installed / "web").mkdir()

    def allowed(command, folder="web"):
        given = {"tool_name": "Bash", "tool_input": {"command": command}}
        return '"allow"' in json.dumps(
            hook("guard", "claude", cwd=str(installed / folder), **given)
        )

    assert allowed('../plantrack decide "cookies; it\'s safer" --pin')
    assert allowed("./plantrack attempts b1", folder=".")
    for command in (
        "./plantrack bugs",
        "../plantrack task done k1 --run 'make'",
        "../plantrack plan export notes.md",
        "../plantrack bugs; make",
        "../plantrack bugs\nmake",
        '../plantrack bug "$(make)"',
        "../plantrack bugs > notes.md",
    ):
        assert not allowed(command), command


def test_no_harmless_command_can_run_another():
    for forms in command_table.COMMANDS.values():
        for form in forms:
            if any(f"{form.usage} ".startswith(f"{name} ") for name in HARMLESS):
                assert "COMMAND" not in form.usage and "FILE" not in form.usage


def test_powershell_is_guarded(hook, human, installed):
    human("guard add npm -m Use pnpm.")
    settings = json.loads((installed / ".claude/settings.json").read_text())

    assert "PowerShell" in settings["hooks"]["PreToolUse"][0]["matcher"].split("|")
    assert "Use pnpm." in stop(hook, "PowerShell", command="npm install")


@pytest.mark.parametrize(
    ("host", "tool", "name"), [("claude", "Edit", "guard"), ("gemini", "replace", "filelog")]
)
def test_the_agent_is_told_once_when_it_edits_a_parked_threads_file(hook, human, host, tool, name):
    edit = {"session_id": "s", "tool_name": tool, "tool_input": {"file_path": "form.py"}}
    human("focus signup")
    hook("filelog", host, **edit)
    human.do("park half done", "focus payment")

    said = hook(name, host, **edit)["hookSpecificOutput"]["additionalContext"]

    assert "form.py belongs to the parked thread t1 (signup)" in said
    assert hook(name, host, **edit) == ""
