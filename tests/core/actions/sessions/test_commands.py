import json
import os
import subprocess
import sys
import time

import pytest

from tests.support.journal import Person


def start(hook, session="s1", **more):
    return hook("context", session_id=session, source="startup", **more)


def say(hook, prompt, session="s1"):
    answer = hook("prompt", session_id=session, prompt=prompt)
    return answer and answer.get("reason", answer["hookSpecificOutput"].get("additionalContext"))


def statuses(human):
    return {one["session"]: one["status"] for one in human.data("sessions")["sessions"]}


def test_a_session_that_just_exits_gets_its_metrics_and_writes_no_event(hook, human, git):
    start(hook)
    git("commit", "-q", "--allow-empty", "-m", "Work")
    hook("precompact", session_id="s1")
    assert statuses(human) == {"s1": "live"}
    for _ in range(3):
        hook("end", session_id="s1")

    (session,) = human.data("sessions")["sessions"]
    wanted = {"status": "ended", "commits": 1, "compactions": 1, "handoff": "full", "health": 90}
    assert session.items() >= wanted.items()
    assert human("log") == "No event yet."


@pytest.mark.skipif(not os.path.exists("/proc/self/stat"), reason="needs /proc")
def test_a_session_whose_program_is_gone_is_marked_as_died(hook, human):
    line = (
        f"""echo '{{"session_id": "gone"}}' | {sys.executable} .claude/hooks/pt.py hook-context"""
    )
    subprocess.run([sys.executable, "-c", f"import os; os.system({line!r})"], check=True)
    assert statuses(human) == {"gone": "died"}

    start(hook)

    assert statuses(human) == {"gone": "died", "s1": "live"}
    assert human.data("sessions")["sessions"][0]["health"] == 85


def test_a_session_silent_for_days_is_marked_as_died(hook, human, repo):
    start(hook)

    os.utime(repo / ".plantrack/local/sessions/s1.live", (0, time.time() - 4 * 86_400))

    assert statuses(human) == {"s1": "died"}


def test_both_agents_are_told_once_that_they_hold_one_thread(hook, human):
    human("focus signup")
    assert "Another live session" not in start(hook)

    assert "Another live session (claude s1) holds thread t1 too" in start(hook, "s2")
    assert "Another live session (claude s2) holds thread t1 too" in say(hook, "go on")
    assert say(hook, "go on") == ""
    hook("end", session_id="s1")
    hook("end", session_id="s2")
    assert "Another live session" not in start(hook, "s3")


@pytest.mark.parametrize(
    ("level", "shown"), [("no", ""), ("semi", "t1"), ("semi+", "t1 d1"), ("full", "t1 d1 q1")]
)
def test_the_handoff_level_chooses_what_is_injected(hook, human, level, shown):
    human.do("focus signup", "decide cookies", "question where?", f"config handoff {level}")

    lines = start(hook).splitlines()

    assert " ".join(line.split()[1] for line in lines if line.startswith("- ")) == shown


def test_a_users_own_session_type_chooses_the_handoff_and_the_closing_steps(hook, human):
    kinds = json.dumps({"spike": {"handoff": "no", "closing": ["report"]}})
    human("config", "session_types", kinds)
    human("decide cookies")
    assert start(hook, env={"PLANTRACK_SESSION_TYPE": "spike"}) == ""

    say(hook, "/pt session debug")
    assert "- d1 cookies" in say(hook, "go on")
    say(hook, "/pt session spike")

    assert [line.partition(":")[0] for line in say(hook, "/pt wrap").splitlines()[1:]] == [
        "Produced",
        "Pattern seen",
        "Point to keep",
        "Next goal",
    ]


def test_a_checkpoint_is_recalled_while_its_thread_is_active(human):
    human.do("focus signup", "checkpoint old", "checkpoint the form posts; next, errors")

    assert human.block[3].endswith("] the form posts; next, errors")
    assert len(human.block) == 4
    human("close")
    assert human.block == []


def test_whoever_uses_no_thread_or_plan_gets_the_same_block_after_a_compaction(hook, human):
    human("decide cookies")
    before = start(hook)
    say(hook, "write the form")
    hook("precompact", session_id="s1")

    assert hook("context", session_id="s1", source="compact") == before


def test_wrap_checks_the_backlog_then_reports_from_facts(hook, human, repo):
    human.do("phase add Login", "task add the form", "task add the mail")
    start(hook)
    agent = Person(repo, agent=True, session="s1")
    agent.do("task start k1", "pitfall the cache ignores the locale")
    hook("filelog", session_id="s1", tool_name="Write", tool_input={"file_path": "form.py"})

    assert agent.refused("wrap").splitlines()[:3] == [
        "No task was closed in this session.",
        "Touched, and not updated since:",
        "  k1 [in_progress] the form",
    ]
    assert say(hook, "/pt wrap the API is down").splitlines()[2:] == [
        "Tokens: see `plantrack stats`.",
        "Backlog: the API is down",
        "Produced: 1 pitfall noted, edits to form.py",
        "Pattern seen: no friction recorded",
        "Point to keep: pg1 the cache ignores the locale",
        "Next goal: k1 the form",
    ]
    hook("end", session_id="s1")
    assert statuses(human) == {"s1": "wrapped"}
    warm = start(hook, "s2")
    assert "Next: k1 the form" in warm
    assert "- k1 [in_progress] the form | the API is down" in warm


def test_wrap_needs_no_reason_once_a_task_is_closed_and_the_others_are_updated(hook, human, repo):
    human.do("task add the form", "task add the mail")
    start(hook)
    agent = Person(repo, agent=True, session="s1")
    agent.do("task done k1 --commit HEAD", "task start k2", "task note k2 the template is left")

    assert agent.data("wrap")["metrics"]["tasks_closed"] == 1


def test_a_rejected_fix_is_not_reported_as_one(hook):
    start(hook)
    for line in ("bug x", "bug b1 to_verify", "reject b1 no", "bug y", "bug b2 to_verify"):
        say(hook, f"/pt {line}")

    assert "Produced: 1 bug fixed, 2 bugs noted\n" in say(hook, "/pt wrap")
