"""However the store came to be, it gives what a fresh one would."""

import json
import os
import signal
import subprocess
import sys
import time
from datetime import UTC, datetime, timedelta

import msgspec
import pytest

from plantrack.core.base.errors import PlanTrackError
from plantrack.transcripts import Selection, load
from plantrack.transcripts.readers.claude import ClaudeReader
from plantrack.transcripts.scan import lines, workers
from plantrack.transcripts.store import access, duplicates, index, updating
from tests.support.claude import Session
from tests.support.facts import everything, read, rows, stored

SECRET = "ghp_" + "a1B2" * 9


def busy(id="s"):
    session = Session(id).prompt("go").say("One.", id="m" + id, output=2)
    session.say("Two.", id="m" + id, output=200).bash("make", "no", code=2).reject("rm -rf x")
    session.add("queue-operation", operation="enqueue", content="later")
    session.add("queue-operation", operation="remove")
    attachment = {"type": "queued_command", "commandMode": "prompt", "prompt": "later"}
    return session.add("attachment", attachment=attachment).shell("ls", "a").compact().interrupt()


def test_a_reply_that_a_scan_cut_in_two_ends_with_its_true_count():
    session = Session().say("One.", id="m", output=2)
    session.save()
    assert rows(stored().turns, "output") == [2]

    session.say("Two.", id="m", output=200).save()
    assert rows(stored().turns, "text", "output") == [("One.\nTwo.", 200)]


def test_a_file_that_grows_anywhere_reads_as_it_would_at_once():
    data, path = busy().text().encode(), Session("s").save()
    breaks = [at for at, byte in enumerate(data) if byte == 10]
    cuts = sorted({*breaks[::3], *(at + 1 for at in breaks), *(at - 30 for at in breaks[1::4])})
    for cut in cuts:
        path.write_bytes(data[:cut])

        assert everything(stored()) == everything(read(path)), cut
    assert len(list(access.folder().glob("*.parquet"))) < 40


@pytest.mark.parametrize(
    "change",
    [
        lambda text: "".join(text.splitlines(keepends=True)[:3]),
        lambda text: text.replace('"go"', '"no"'),
        lambda text: text.replace('"go"', '"no"') + Session().prompt("more").text(),
        lambda text: busy("other").prompt("more").text(),
        lambda text: "",
    ],
)
def test_a_file_that_shrank_or_was_rewritten_is_read_again(change, monkeypatch):
    monkeypatch.setattr(duplicates, "_DEAD_ROWS_KEPT", 2)
    path = busy().save()
    stored()
    path.write_text(change(path.read_text()))

    assert everything(stored())[0] == everything(read(path))[0]


def test_an_unchanged_file_is_not_opened_and_a_grown_one_is_not_read_twice(monkeypatch):
    session, seen = busy(), []
    session.save()
    before = everything(stored())
    with monkeypatch.context() as patch:
        patch.setattr(lines, "opened", None)
        assert everything(stored()) == before

    session.prompt("more").save()
    monkeypatch.setattr(ClaudeReader, "read", lambda self, record: seen.append(self.line))
    stored()
    assert seen == [len(session.records)]


def test_a_deleted_transcript_keeps_its_history():
    path = busy().save()
    before = everything(stored())
    path.unlink()
    Session("z").save()

    assert everything(stored())[0] == before[0]


def test_a_newer_reader_reads_files_again(monkeypatch):
    Session().prompt("go").save()
    stored()
    monkeypatch.setattr(ClaudeReader, "version", ClaudeReader.version + 1)
    monkeypatch.setattr("plantrack.transcripts.readers.claude_text.unwrapped", str.upper)

    assert rows(stored().prompts, "text") == ["GO"]


def test_files_older_than_the_window_wait_until_they_are_needed():
    long_ago = datetime.now(UTC) - timedelta(days=40)
    path = Session(start=long_ago).prompt("old").save()
    os.utime(path, (long_ago.timestamp(),) * 2)

    assert rows(load(Selection(days=7)).history().prompts, "text") == []
    assert rows(load(Selection(days=7), "all").history().prompts, "text") == ["old"]


def test_a_file_that_its_host_will_soon_delete_is_stored_whatever_the_window():
    a_month_ago = datetime.now(UTC) - timedelta(days=30)
    path = Session(start=a_month_ago).prompt("old").save()
    os.utime(path, (a_month_ago.timestamp(),) * 2)

    load(Selection(days=7))
    path.unlink()

    assert rows(load(Selection(days=7), "all").history().prompts, "text") == ["old"]


def test_given_transcripts_and_the_demo_never_enter_the_store(tmp_path):
    assert rows(read(Session().prompt("go").save(tmp_path)).prompts, "text") == ["go"]
    assert not load(Selection(demo=True)).is_empty()
    assert not access.folder().exists()


def test_the_store_is_private_and_holds_no_secret():
    session = Session().prompt(SECRET).say(SECRET).bash(f"echo {SECRET}", SECRET, code=1)
    session.reject("x", SECRET).shell(SECRET, SECRET).slash("x", SECRET).add(SECRET)
    session.add("queue-operation", operation="enqueue", content=SECRET)
    path = session.use("Bash", {"command": SECRET}).save()
    before = path.read_bytes()

    assert "a1B2" not in repr(everything(stored()))
    assert b"a1B2" not in (access.folder() / "index.msgpack").read_bytes()
    assert access.folder().stat().st_mode & 0o777 == 0o700
    assert {file.stat().st_mode & 0o777 for file in access.folder().iterdir()} == {0o600}
    assert path.read_bytes() == before


def truncate(pattern):
    path = sorted(access.folder().glob(pattern))[0]
    path.write_bytes(path.read_bytes()[:50])


def test_a_truncated_segment_costs_only_its_own_rows():
    for text in ("in the damaged part", "in another part"):
        path = Session().prompt(text).say("Done.").save()
        stored()
        path.unlink()
    truncate("prompts-*")
    facts = stored()

    assert rows(facts.prompts, "text") == ["in another part"]
    assert rows(facts.turns, "text") == ["Done.", "Done."]
    assert "Of its 1 row, those whose transcripts still exist" in facts.report.warnings()[0]
    assert len(list(access.folder().glob("damaged-*/*"))) == 1
    assert everything(stored()) == everything(facts)
    assert stored().report.warnings() == []


@pytest.mark.parametrize("damage", [["turns-*"], ["turns-*", "calls-*"], ["index.*", "index-*"]])
def test_what_damage_took_is_read_again_from_its_transcript(damage):
    busy().save()
    before = everything(stored())
    for pattern in damage:
        truncate(pattern)
    facts = stored()

    assert everything(facts) == before
    assert "damaged" in facts.report.warnings()[0]


@pytest.mark.parametrize("damage", [truncate, lambda name: (access.folder() / name).unlink()])
def test_a_damaged_or_missing_index_loses_nothing(damage):
    path = busy().save()
    before = everything(stored())
    path.unlink()
    for name in ("index.msgpack", "index-copy.msgpack"):
        damage(name)

        assert everything(stored()) == before


def test_a_store_from_a_later_release_is_left_alone():
    stored()
    (access.folder() / "index.msgpack").write_bytes(msgspec.msgpack.encode({"format": 99}))

    with pytest.raises(PlanTrackError, match="stored by a newer PlanTrack"):
        stored()


def test_a_home_that_cannot_be_written_still_gives_facts(home):
    (home / "plantrack").write_text("a file in the folder's place")
    Session().prompt("go").save()
    facts = stored()

    assert rows(facts.prompts, "text") == ["go"]
    assert "so nothing new was stored" in facts.report.warnings()[0]


def test_workers_give_what_one_process_does(home, monkeypatch):
    for number in range(6):
        busy(f"s{number}").save()
    alone = everything(read(home / ".claude"))
    monkeypatch.setattr(workers, "BATCH_BYTES", 4_000)

    assert everything(stored()) == alone


def test_workers_import_nothing_from_the_current_folder(home, monkeypatch):
    (home / "selectors.py").write_text("raise SystemExit")
    busy().save()
    monkeypatch.setattr(workers, "BATCH_BYTES", 4_000)

    assert rows(stored().prompts, "text") == ["go", "later"]


def test_a_sandbox_without_semaphores_is_scanned_by_one_process(monkeypatch):
    def forbidden(*_, **__):
        raise PermissionError

    busy().save()
    monkeypatch.setattr(workers, "BATCH_BYTES", 4_000)
    monkeypatch.setattr("multiprocessing.synchronize.SemLock.__init__", forbidden)

    assert rows(stored().prompts, "text") == ["go", "later"]


def test_a_scan_that_dies_midway_keeps_its_work_and_is_completed(home, monkeypatch):
    for number in range(6):
        busy(f"s{number}").save()
    monkeypatch.setattr(updating, "_SEGMENT_BYTES", 1)
    monkeypatch.setattr(updating, "_COMMIT_SECONDS", 0)
    monkeypatch.setattr(workers, "_batches", lambda jobs: [[job] for job in jobs])
    write, written = index.DiskStore._write, []

    def dying(self, name, data):
        written.append(name)
        if len(written) == 15:
            raise KeyboardInterrupt
        write(self, name, data)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(index.DiskStore, "_write", dying)
        stored()

    assert len(index.Snapshot(access.folder()).index.sources) == 2
    assert everything(stored()) == everything(read(home / ".claude"))


def start_stats():
    command = [sys.executable, "-m", "plantrack", "stats", "--json"]
    return subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, start_new_session=True
    )


def test_runs_at_once_agree_and_count_nothing_twice():
    for number in range(20):
        busy(f"s{number}").save()
    runs = [start_stats() for _ in range(3)]

    assert [json.loads(run.communicate()[0])["usage"]["prompts"] for run in runs] == [40] * 3
    assert len(rows(stored().prompts, "id")) == 40


def test_ctrl_c_during_a_scan_is_quiet_and_leaves_the_store_sound():
    for number in range(4):
        path = busy(f"s{number}").save()
        with path.open("a") as file:
            file.write('{"type":"progress"}\n' * 400_000)
    run = start_stats()
    while not (access.folder() / "lock").exists() and run.poll() is None:
        time.sleep(0.01)
    time.sleep(0.03)
    os.killpg(run.pid, signal.SIGINT)
    _, errors = run.communicate()

    assert (run.returncode, b"Traceback" in errors) == (130, False)
    assert len(rows(stored().prompts, "id")) == 8
