import json
import shutil
import sys
from pathlib import Path

import pytest

from plantrack.core import api
from plantrack.hosts import HOSTS
from plantrack.install import doctor
from tests.support.claude import Session
from tests.support.journal import break_module, call_hook, install


def faults():
    checks = doctor.examine(api.require_repo(), transcripts=False)
    found = [check for check in checks if check.status != "ok"]
    assert all(check.remedy for check in found)
    return {check.name: check.message for check in found}


def double_a_hook(repo):
    path = repo / ".claude/settings.json"
    settings = json.loads(path.read_text())
    settings["hooks"]["Stop"] *= 2
    path.write_text(json.dumps(settings))


@pytest.mark.parametrize(
    ("damage", "name", "said"),
    [
        (
            lambda repo: (repo / "CLAUDE.md").write_text("# New\n"),
            "instructions",
            "missing from CLAUDE.md",
        ),
        (lambda repo: (repo / "AGENTS.md").unlink(), "instructions", "lost its PlanTrack section"),
        (lambda repo: (repo / ".codex/hooks.json").unlink(), "codex", "hooks are missing"),
        (lambda repo: (repo / ".claude/settings.local.json").unlink(), "claude", "in a subfolder"),
        (double_a_hook, "claude", "doubled or changed: Stop"),
        (
            lambda repo: break_module(repo, "hooks/guard.py"),
            "gemini",
            "no answer: hook-guard.",
        ),
        (lambda repo: (repo / ".git/hooks/pre-commit").chmod(0o644), "git hooks", "pre-commit"),
        (lambda repo: shutil.rmtree(repo / ".git/plantrack"), "git hooks", "Not installed"),
        (lambda repo: (repo / "plantrack").unlink(), "engine", "wrapper ./plantrack is missing"),
    ],
)
def test_doctor_names_each_fault_and_init_mends_it(installed, damage, name, said):
    damage(installed)
    assert said in faults()[name]

    install(installed)

    assert name not in faults()


def test_doctor_reports_a_crowded_block_a_wrong_setting_and_an_ignored_journal(installed, human):
    made = [api.new_event("decision", id=f"d{n}", text="so " * 30) for n in range(1, 100)]
    api.append(human.repo, human.caller, lambda state: made)
    (installed / ".plantrack/config.json").write_text('{"handoff": "some"}')
    (installed / ".gitignore").write_text(".plantrack/\n")

    assert set(faults()) == {"block", "settings", "sharing"}


def test_doctor_says_what_a_host_in_use_still_needs(installed, home):
    (home / ".gemini").mkdir()
    assert "trust this folder" in faults()["gemini"]

    rules = {str(installed.parent): "TRUST_FOLDER"}
    (home / ".gemini/trustedFolders.json").write_text(json.dumps(rules))
    assert "gemini" not in faults()

    rules[str(installed)] = "DO_NOT_TRUST"
    (home / ".gemini/trustedFolders.json").write_text(json.dumps(rules))
    assert "told not to trust" in faults()["gemini"]


def test_doctor_follows_the_precedence_of_disable_all_hooks(installed, home):
    (home / ".claude").mkdir()
    (home / ".claude/settings.json").write_text('{"disableAllHooks": true}')
    assert "disableAllHooks" in faults()["claude"]

    personal = installed / ".claude/settings.local.json"
    personal.write_text(personal.read_text().replace("{", '{"disableAllHooks": false,', 1))
    assert "claude" not in faults()


def test_doctor_sees_hooks_that_an_administrator_turned_off(installed, tmp_path, monkeypatch):
    monkeypatch.setattr("plantrack.hosts.claude._MANAGED", tmp_path / "managed-settings.json")
    (tmp_path / "managed-settings.d").mkdir()
    (tmp_path / "managed-settings.d/10-hooks.json").write_text('{"disableAllHooks": true}')

    assert "10-hooks.json sets disableAllHooks" in faults()["claude"]


def test_doctor_says_when_a_host_will_not_read_our_instructions(installed):
    agents = installed / "AGENTS.md"
    ours, theirs = agents.read_text(), "A line of theirs.\n" * 2000
    agents.write_text(theirs + ours)
    assert "Codex reads 32,768 bytes" in faults()["instructions"]

    agents.write_text(ours + theirs)
    assert "instructions" not in faults()
    (installed / "CLAUDE.local.md").write_text("Mine\n")
    assert "Claude Code does not read AGENTS.md" in faults()["instructions"]


def test_doctor_reports_a_format_that_has_drifted(installed, home, plantrack):
    path = Session(cwd=str(installed)).prompt("hello").say("hi").save()
    with open(path, "a") as transcript:
        transcript.write('{"type": "hologram"}\n')

    checks = json.loads(plantrack("doctor", "--json").stdout)["checks"]

    assert "hologram" in checks[-1]["message"]


def test_an_unknown_host_or_tool_is_named(installed, plantrack):
    call_hook(installed, "guard", "claude", tool_name="RunScript", tool_input={"command": "ls"})
    call_hook(installed, "guard", "claude", tool_name="Bash", tool_input={"command": "ls"})
    call_hook(installed, "context", "windsurf")

    checks = json.loads(plantrack("doctor", "--json").stdout)["checks"]

    assert [one["message"] for one in checks if one["name"] == "names"] == [
        "claude called an unknown tool this week, RunScript: no guard checked it.",
        "Hooks are set up for an unknown host, windsurf: it may ignore their answers.",
    ]


@pytest.mark.parametrize("rule", [".claude/", ".claude/*", "hooks/", "*.sh", ".codex"])
def test_ignored_hooks_are_a_fault_that_its_remedy_mends(repo, git, tmp_path, rule):
    (repo / ".gitignore").write_text(f"{rule}\n")
    notes = install(repo).notes
    git("add", "-A")
    git("commit", "-qm", "Install PlanTrack")

    checks = doctor.examine(api.require_repo(), transcripts=False)

    [sharing] = [check for check in checks if check.name == "sharing"]
    assert (sharing.status, notes) == ("fail", [f"{sharing.message} {sharing.remedy}"])
    git(*sharing.remedy.split("`")[1].split()[1:])
    git("commit", "-qm", "Add the hooks")
    assert faults() == {}
    git("clone", "-q", ".", tmp_path / "theirs")
    assert "b1 noted" in call_hook(tmp_path / "theirs", "prompt", prompt="/pt bug x")["reason"]


@pytest.mark.parametrize(("system", "is_trusted"), [("darwin", True), ("linux", False)])
def test_gemini_stores_a_trusted_path_in_lower_case_on_macos(home, monkeypatch, system, is_trusted):
    (home / ".gemini").mkdir()
    (home / ".gemini/trustedFolders.json").write_text('{"/users/ana/shop": "TRUST_FOLDER"}')
    monkeypatch.setattr("sys.platform", system)

    assert (HOSTS["gemini"].obstacle(Path("/Users/Ana/Shop")) is None) == is_trusted


def test_doctor_needs_no_sh_on_the_path_as_in_powershell(installed, tmp_path, monkeypatch):
    (tmp_path / "git").symlink_to(shutil.which("git"))
    (tmp_path / "python3").symlink_to(sys.executable)
    monkeypatch.setenv("PATH", str(tmp_path))

    assert faults() == {}
