import json
import os
import re
import shutil
import time

from plantrack.core import api
from plantrack.core.base import times
from tests.support.journal import Person


def notice(hook):
    answer = hook("context", session_id="s1", source="startup")
    return answer.get("systemMessage", "") if isinstance(answer, dict) else ""


def age(repo, **days):
    moments = {key: times.iso(time.time() - count * times.DAY) for key, count in days.items()}
    path = repo / ".plantrack/local/notices.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | moments))


def test_the_block_follows_a_pull_that_no_command_saw(hook, human):
    human("bug mine")
    assert "theirs" not in hook("context")

    event = {"v": 1, "uid": "pulled", "clock": 9, "ts": "2026", "kind": "bug", "id": "b2"}
    api.write_share(human.repo, [{**event, "text": "theirs"}])

    assert "- b2 theirs" in hook("context", source="compact")
    injected = [one["source"] for one in api.read_activity(human.repo) if "source" in one]
    assert injected == ["startup", "compact"]


def test_a_retro_is_due_after_a_week_and_said_so_once_a_week(hook, human, repo):
    assert notice(hook) == ""
    age(repo, since=8)

    assert notice(hook).startswith("PlanTrack: a retro is due")
    assert notice(hook) == ""
    age(repo, retro=8)
    human("config retro_reminder off")
    assert notice(hook) == ""


def test_news_of_a_fix_is_shown_once(hook, repo):
    news = {"last_run": times.now(), "news": "f1 worked."}
    (repo / ".plantrack/local/retro.json").write_text(json.dumps(news))

    assert notice(hook).startswith("PlanTrack: f1 worked.")
    age(repo, retro=8)
    assert notice(hook) == ""


def test_the_person_is_told_when_git_hooks_are_missing(hook, human, repo):
    human("bug x")
    assert notice(hook) == ""

    human("config git_hooks off")
    shutil.rmtree(repo / ".git/plantrack")

    assert "your notes are not being shared" in notice(hook)


def test_the_person_is_told_when_a_commit_skipped_the_hook(
    hook, human, git, monkeypatch, plantrack
):
    human("bug x")
    later = int(time.time()) + 5
    monkeypatch.setenv("GIT_COMMITTER_DATE", f"{later} +0000")
    git("commit", "-q", "--allow-empty", "--no-verify", "-m", "Work")
    os.utime(".git/COMMIT_EDITMSG", (later, later))

    assert "the last commit did not carry your notes" in notice(hook)
    assert "1 event missed a commit" in plantrack("doctor").stdout


def test_two_like_decisions_that_a_merge_brought_are_shown_to_the_person_once(
    hook, human, git, tmp_path
):
    git("clone", "-q", ".", tmp_path / "other")
    git("config", "user.name", "Teammate", cwd=tmp_path / "other")
    Person(tmp_path / "other").do("decide sessions use JWT", "decide lint with ruff", "share")
    git("commit", "-qm", "Theirs", cwd=tmp_path / "other")
    human("decide sessions use cookies")
    git("pull", "-q", tmp_path / "other")

    shown = notice(hook)

    assert re.findall(r"(?m)^  d1-\w+ (.*) — .*, (\w+)$", shown) == [
        ("sessions use JWT", "Teammate"),
        ("sessions use cookies", "Dev"),
    ]
    assert "[resembles d1-" in human("decisions")
    human("decide indent by two spaces")
    assert notice(hook) == ""
    human(shown.rpartition("/pt ")[2])
    assert "JWT" not in human("decisions")


def test_a_subagent_gets_the_decisions_and_pitfalls_alone(hook, human):
    human.do("decide cookies --pin", "decide lint with ruff", "pitfall slow cache", "bug x")

    said = hook("subagent", agent_id="a")["hookSpecificOutput"]["additionalContext"]

    assert re.findall(r"(?m)^- (.*)", said) == ["d1 cookies", "d2 lint with ruff", "pg1 slow cache"]
