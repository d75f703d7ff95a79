import json
from contextlib import closing

from tests.support.claude import Session
from tests.transcripts.readers import test_opencode as opencode
from tests.windows.conftest import on_windows

RULE = "Never run `git add -A` or `git add .`: stage the files that you changed, by name."


def test_from_init_and_a_note_to_a_fix_that_is_accepted_and_undone(windows, git, home):
    repo = windows.folder
    with closing(opencode.new_database(home)) as database:
        opencode.insert(database, "ses_a", opencode.user(1, "go"))
    for _ in range(3):
        session = Session(cwd=on_windows(repo)).prompt("commit l'été").bash("git add -A")
        session.prompt("no, stage files by name").say("Done.").save()

    windows.plantrack("init", "--hosts", "claude,opencode")
    git("add", "-A")
    git("commit", "-qm", "Install PlanTrack")
    assert git("ls-tree", "HEAD", "plantrack").startswith("100755")

    assert "Bug b1 noted: l'été → 夏" in windows.hook("prompt", prompt="/pt bug l'été → 夏")
    assert "- b1 l'été → 夏" in windows.hook("context")
    edit = {"file_path": on_windows(repo / ".plantrack/local/events.jsonl")}
    assert '"deny"' in windows.hook("guard", tool_name="Write", tool_input=edit)

    stats = json.loads(windows.plantrack("stats", "--json", "--all-projects", "--days", "9999"))
    assert (stats["usage"]["prompts"], stats["journal"]["bugs_opened"]) == (7, 1)

    before = (repo / "AGENTS.md").read_bytes()
    assert "f1   Never run `git add -A`" in windows.plantrack("retro")
    windows.plantrack("retro", "accept", "f1")
    assert RULE in git("show", "HEAD:AGENTS.md")
    windows.plantrack("retro", "undo", "f1")
    assert (repo / "AGENTS.md").read_bytes() == before
    assert not (repo / ".plantrack/local/failures.jsonl").exists()


HELD_FILE = """
import os, threading
from plantrack.core.base import files
path = os.path.abspath("result.json")
files.save_cache(path, b"failed")
threading.Timer(0.3, open(path).close).start()
files.save_cache(path, b"passed")
print(open(path).read())
"""
CLOSED_PIPE = """
import subprocess, sys
from subprocess import PIPE
command = subprocess.Popen([sys.executable, "-m", "plantrack", "plan"], stdout=PIPE, stderr=PIPE)
command.stdout.close()
print(command.stderr.read(), command.wait())
"""


def test_a_held_file_a_closed_pipe_and_a_pipe_that_hides_a_failure(windows, plantrack):
    assert windows.python("-c", HELD_FILE) == "passed\n"

    plantrack("init")
    plantrack("task", "add", "the form")
    assert windows.python("-c", CLOSED_PIPE) == "b'' 0\n"

    piped = windows.plantrack("task", "done", "k1", "--run", "exit 1 | more", status=1)
    assert "hides whether" in piped
    assert "k1 is done" in windows.plantrack("task", "done", "k1", "--run", 'echo "a|b"')
