import json
import os
import random
import shutil
import signal
import subprocess
import sys
import time

import pytest

from plantrack.core import api, runner
from plantrack.core.base import files, lock
from plantrack.core.base.errors import PlanTrackError
from plantrack.core.journal import replay
from plantrack.core.model.state import EFFECTS
from tests.support.journal import Person

WRITER = """
import sys
from plantrack.core import api
for number in range(int(sys.argv[2])):
    api.run(api.require_repo(), api.Caller(), ["bug", f"{sys.argv[1]}-{number} " + sys.argv[3]])
    print(number, flush=True)
"""


def writer(name, count, padding=""):
    return subprocess.Popen(
        [sys.executable, "-c", WRITER, name, str(count), padding], stdout=subprocess.PIPE
    )


def texts(person):
    return [bug.text for bug in person.state.bugs]


def log_of(repo):
    return repo / ".plantrack" / "local" / "events.jsonl"


def test_sixteen_writers_of_200_events_lose_none_and_share_no_id(human):
    writers = [writer(str(name), 200) for name in range(16)]

    assert [one.communicate() and one.returncode for one in writers] == [0] * 16
    found = api.read_events(human.repo)
    assert [event["id"] for event in found] == [f"b{n}" for n in range(1, 3201)]
    assert set(texts(human)) == {f"{name}-{n}" for name in range(16) for n in range(200)}
    assert "- b3200 " in human.block[1]


def test_a_writer_killed_at_any_moment_loses_nothing_that_it_confirmed(human):
    confirmed = set()
    for round_ in range(8):
        process = writer(str(round_), 10_000, "x" * 5000)
        seen = [process.stdout.readline() for _ in range(3)]
        time.sleep(round_ * 0.0013)
        process.send_signal(signal.SIGKILL)
        confirmed |= {f"{round_}-{int(n)}" for n in seen + process.communicate()[0].split()}

    human("bug after")

    assert {text.split()[0] for text in texts(human)} >= confirmed | {"after"}


@pytest.mark.parametrize("torn", [b'{"v":1,"uid":"ab', b'{"text":"\xc3', b"\0" * 40])
def test_after_a_torn_line_every_event_is_read_and_doctor_reports_it(human, repo, plantrack, torn):
    human("bug before")
    with log_of(repo).open("ab") as log:
        log.write(torn)
    assert texts(human) == ["before"]

    human("bug after")

    assert texts(human) == ["before", "after"]
    report = plantrack("doctor", status=1).stdout
    assert "1 damaged line: .plantrack/local/events.jsonl:2 (torn, or not JSON)" in report


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on the size of files")
def test_on_a_full_disk_a_command_shows_its_text_and_leaves_no_half_line(human, repo, plantrack):
    import resource

    human("bug before")
    before = log_of(repo).read_bytes()

    done = subprocess.run(
        [sys.executable, "-m", "plantrack", "bug", "no room for this"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (len(before) + 20,) * 2),
        capture_output=True,
        text=True,
    )

    assert done.returncode == 1
    assert "could not be written: File too large" in done.stderr
    assert done.stderr.endswith("Not saved: bug no room for this\n")
    assert log_of(repo).read_bytes() == before
    assert human("bug after").startswith("Bug b2 ")
    assert "write OSError: [Errno 27] File too large" in plantrack("doctor", status=1).stdout


def test_a_command_gives_up_on_a_held_lock_and_reading_never_waits(human):
    human("bug before")

    with lock.Lock(human.repo.local):
        assert texts(human) == ["before"]
        with pytest.raises(PlanTrackError, match="holds PlanTrack's lock"):
            human("bug during")


def test_replay_refuses_nothing_that_a_pulled_file_may_hold(human, repo):
    head = {"v": 1, "ts": "2026-01-01T00:00:00.000Z"}
    keys = ["id", "text", "ref", "bug", "phase", "guide", "touches", "files", "evidence", "pattern"]
    junk = [
        {**head, "uid": f"{kind}{n}x", "clock": 1 + n, "kind": kind, **dict.fromkeys(keys, value)}
        for kind in EFFECTS
        for n, value in enumerate([None, 3, [3, "x"], {"a": 1}, "b1\n\ud83d"])
    ]
    later = {**head, "v": 2, "uid": "later", "clock": 9, "kind": "bug", "id": "b7", "text": "v2"}
    lines = [*map(json.dumps, [*junk, later, {**later, "clock": "x"}, []]), "[" * 100_000]
    (repo / ".plantrack" / "events").mkdir(parents=True)
    (repo / ".plantrack" / "events" / "a.jsonl").write_text("\ufeff" + "\r\n".join(lines))

    assert human("bug mine") == "Bug b1 noted: mine"
    for line in ("status", "bugs --all", "plan", "log", "threads", "guards", "guides", "search x"):
        assert human(line).encode()
    assert "v2" not in texts(human)


def test_the_snapshot_agrees_with_a_full_replay_whatever_happens_to_the_sources(
    human, repo, monkeypatch
):
    monkeypatch.setattr(replay, "SNAPSHOT_EVERY", 3)
    draw, shared = random.Random(7), repo / ".plantrack" / "events"

    def pull(number):
        event = {"v": 1, "uid": f"pulled{number}", "clock": draw.randint(1, 60), "ts": "2026"}
        api.write_share(human.repo, [{**event, "kind": "bug", "id": "b1", "text": str(number)}])

    def rewrite_log(_):
        log_of(repo).write_bytes(log_of(repo).read_bytes().replace(b"local", b"LOCAL"))

    def damage_cache(_):
        for path in (repo / ".plantrack/local/cache").glob("state-*"):
            path.write_bytes(path.read_bytes().replace(b"local ", b"XXXXX "))

    steps = [
        *[lambda number: human(f"bug local {number}")] * 4,
        lambda number: api.append(
            human.repo,
            human.caller,
            lambda state: [
                api.new_event("amend", ref=draw.choice(list(state.bugs)).uid, text=f"new {number}")
            ],
        ),
        lambda _: shutil.rmtree(shared, ignore_errors=True),
        pull,
        rewrite_log,
        damage_cache,
    ]
    human("bug first")
    for number in range(120):
        draw.choice(steps)(number)
        replayed = replay.State()
        for event in api.read_events(human.repo):
            replayed.apply(event)
        cached = human.state
        assert [(cached.label(bug), vars(bug)) for bug in cached.bugs] == [
            (replayed.label(bug), vars(bug)) for bug in replayed.bugs
        ]


def test_an_id_seen_on_another_branch_is_not_given_again(human, repo):
    human("bug mine")
    event = {"v": 1, "uid": "theirs", "clock": 2, "ts": "2026", "kind": "bug", "id": "b2"}
    pulled = repo / api.write_share(human.repo, [event])
    assert len(human.state.bugs) == 2

    pulled.unlink()

    assert human("bug next").startswith("Bug b3 ")


def test_a_sandbox_writes_beside_itself_and_its_events_are_carried_over(
    human, git, tmp_path, monkeypatch
):
    human("bug before")
    git("worktree", "add", "-q", str(tmp_path / "box"))
    boxed, real_open = Person(tmp_path / "box", agent=True), os.open

    def sandboxed(path, flags, *more):
        if str(path).startswith(human.repo.local):
            raise PermissionError(13, "Permission denied")
        return real_open(path, flags, *more)

    with monkeypatch.context() as patch:
        patch.setattr(files.os, "open", sandboxed)
        boxed.do("bug inside", "bug b2 in_progress")
        assert texts(boxed) == ["before", "inside"]
    assert git("status", "--porcelain", cwd=tmp_path / "box") == ""

    runner.gather_logs(boxed.repo)

    assert human("bugs") == "b1 [open] before\nb2 [in_progress] inside (agent)"
    assert boxed.repo.spare_logs() == []
