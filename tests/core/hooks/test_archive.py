import json

from plantrack.core.hooks import archive
from plantrack.core.hooks.call import Hook


def archives(repo):
    return [path.read_text() for path in sorted((repo / ".plantrack/local/transcripts").iterdir())]


def test_each_compaction_archives_what_is_new_without_its_secrets(hook, repo, git, tmp_path):
    transcript = tmp_path / "session.jsonl"
    for said in ("first, with sk-" + "Ab1" * 12, "second"):
        with transcript.open("a") as file:
            file.write(json.dumps({"text": said}) + "\n")
        hook("precompact", session_id="s1", transcript_path=str(transcript))

    assert archives(repo) == ['{"text":"first, with [REDACTED]"}\n', '{"text":"second"}\n']
    assert git("status", "--porcelain") == ""


def test_the_archive_is_bounded(human, repo, tmp_path, monkeypatch):
    monkeypatch.setattr(archive, "MOST_AT_ONCE", 25)
    monkeypatch.setattr(archive, "MOST_FILES", 2)
    transcript = tmp_path / "session.jsonl"

    for number in range(1, 4):
        transcript.write_text("".join(f'{{"n":{number}{line}}}\n' for line in range(10, 20)))
        archive.keep(
            Hook(human.repo, {"session_id": f"s{number}", "transcript_path": str(transcript)}, "")
        )

    assert archives(repo) == ['{"n":218}\n{"n":219}\n', '{"n":318}\n{"n":319}\n']


def test_the_archive_hides_what_a_key_names_and_what_follows_a_colour(hook, installed, tmp_path):
    def record(password, token):
        return {"input": {"password": password}, "output": f"\x1b[32m{token}\x1b[0m"}

    transcript = tmp_path / "session.jsonl"
    transcript.write_text(json.dumps(record("hunter2", "ghp_" + "a1B2" * 9)) + "\n")

    hook("precompact", session_id="s1", transcript_path=str(transcript))

    [kept] = (installed / ".plantrack/local/transcripts").iterdir()
    assert json.loads(kept.read_text()) == record("[REDACTED]", "[REDACTED]")
