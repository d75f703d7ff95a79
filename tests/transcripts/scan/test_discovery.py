from plantrack import settings
from plantrack.transcripts.scan import discovery
from tests.support.claude import Session
from tests.support.facts import read, rows, stored, write_lines


def set_folders(*folders):
    settings.path().parent.mkdir()
    settings.path().write_text(f"[transcripts]\nfolders = {list(folders)}\n")


def test_the_desktop_apps_sessions_are_read_without_their_audit_copies(home):
    task = home / ".config/Claude/local-agent-mode-sessions/account/group/local_1"
    Session().prompt("go").save(task / ".claude/projects/-sessions-x")
    Session().prompt("a copy").save(task, "audit.jsonl")

    assert rows(stored().prompts, "host", "text") == [("claude", "go")]


def test_geminis_sandboxed_sessions_are_read(home):
    records = [{"sessionId": "s", "projectHash": "h"}, {"id": "1", "type": "user", "content": "go"}]
    write_lines(home / ".cache/.gemini/tmp/shop/chats/session-1.jsonl", records)

    assert rows(stored().prompts, "host", "text") == [("gemini", "go")]


def test_the_folders_of_a_setting_enter_the_store_and_copies_count_once(home):
    set_folders("~/.claude-work")
    both = Session().prompt("on both accounts")
    both.save()
    both.save(home / ".claude-work/projects/x")
    path = Session().prompt("at work").save(home / ".claude-work/projects/x")
    write_lines(home / ".claude-work/history.jsonl", [{"display": "at work"}])
    assert stored().report.warnings() == []

    path.unlink()
    assert sorted(rows(stored().prompts, "text")) == ["at work", "on both accounts"]


def test_a_folder_of_the_setting_that_is_missing_is_named(home):
    set_folders("~/laptop")

    assert stored().report.warnings() == [
        f"Could not read {home}/laptop (listed in settings.toml, but not there)."
    ]


def test_a_workflows_journal_is_no_transcript_and_its_agents_are(home, monkeypatch):
    folder = Session("s").prompt("go").save().with_suffix("")
    workflow = folder / "subagents/workflows/wf_1"
    Session("s", isSidechain=True, agentId="a").say("Done.").save(workflow, "agent-a.jsonl")
    for path in (workflow / "journal.jsonl", folder / "tool-results/rows.jsonl"):
        write_lines(path, [{"type": "started", "agentId": "a"}])
    with monkeypatch.context() as earlier_release:
        earlier_release.setattr(discovery, "is_look_alike", lambda path: False)
        assert stored().report.warnings()

    for facts in (stored(), read(home / ".claude")):
        assert (facts.report.warnings(), facts.report.unknown, facts.report.files) == ([], {}, 2)
        assert rows(facts.turns, "agent") == ["a"]
