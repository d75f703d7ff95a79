import json
import resource
import subprocess
import sys
from datetime import date

from tests.support.claude import Session


def listed(plantrack, *flags, **more):
    return json.loads(plantrack("learnings", "--json", *flags, **more).stdout)["learnings"]


def test_a_learning_is_a_short_markdown_file(repo, plantrack):
    (repo / "src").mkdir()
    (repo / "src/client.go").touch()
    points = ["--decided", "Keep 4.", "--ruled-out", "Ten.", "--watch-out", "Waits add up."]

    plantrack(
        "learn",
        'Retries: "few"\n---',
        "--touches",
        "client.go",
        "--tokens",
        "27400",
        *points,
        cwd=repo / "src",
    )

    [file] = (repo / ".plantrack/learnings").iterdir()
    assert file.read_text() == (
        f'---\nformat: 1\ntitle: "Retries: \\"few\\" ---"\nauthor: "Dev"\ndate: {date.today()}\n'
        'cost: { tokens: 27400 }\ntouches:\n  - "src/client.go"\n---\n\n'
        "## Decided\n\n- Keep 4.\n\n## Tried and ruled out\n\n- Ten.\n\n"
        "## Watch out\n\n- Waits add up.\n"
    )
    assert listed(plantrack)[0]["title"] == 'Retries: "few" ---'


def test_superseding_leaves_the_old_file_as_it_was(repo, plantrack):
    plantrack("learn", "Four retries", "--touches", "client.go")
    [old] = (repo / ".plantrack/learnings").iterdir()
    before = old.read_bytes()

    plantrack("learn", "Ten retries", "--supersedes", old.stem)

    assert old.read_bytes() == before
    assert [(one["title"], one["touches"]) for one in listed(plantrack)] == [
        ("Ten retries", ["client.go"])
    ]
    assert len(listed(plantrack, "--all")) == 2


def test_a_personal_learning_stays_out_of_git_and_of_other_projects(repo, plantrack, git, tmp_path):
    plantrack("learn", "My editor reformats this", "--touches", "README.md", "--personal")
    git("init", "-q", str(tmp_path / "other"))

    assert git("status", "--porcelain") == ""
    assert [one["personal"] for one in listed(plantrack, "README.md")] == [True]
    assert listed(plantrack, cwd=tmp_path / "other") == []


def test_an_agents_learning_records_what_its_session_cost(repo, plantrack):
    Session(id="s1", cwd=repo).prompt("why?").say(
        "Because.", input=900, output=90, cache_write=9
    ).save()

    plantrack(
        "learn", "Why", "--touches", "a.py", env={"CLAUDECODE": "1", "CLAUDE_CODE_SESSION_ID": "s1"}
    )

    assert [(one["author"], one["tokens"]) for one in listed(plantrack)] == [("Dev (agent)", 999)]


def test_a_secret_reaches_neither_the_file_nor_its_name(repo, plantrack):
    key = "ghp_" + "a1b2" * 9
    plantrack("learn", key, "--touches", "a.py", "--decided", f"Use {key}")

    [file] = (repo / ".plantrack/learnings").iterdir()
    assert "a1b2a1b2" not in file.name + file.read_text()


def test_a_learning_must_touch_something(repo, plantrack):
    assert "--touches" in plantrack("learn", "Vague", status=2).stderr


def test_a_learning_that_does_not_fit_on_the_disk_leaves_nothing(repo, home):
    def fill():
        resource.setrlimit(resource.RLIMIT_FSIZE, (20, 20))

    words = ["learn", "Keep four retries", "--touches", "README.md", "--personal"]
    done = subprocess.run(
        [sys.executable, "-Bm", "plantrack", *words],
        preexec_fn=fill,
        capture_output=True,
        text=True,
    )

    assert (done.returncode, "Nothing was saved." in done.stderr) == (1, True)
    assert list((home / "plantrack/learnings").iterdir()) == []


def test_personal_learnings_follow_a_moved_repository(repo, home, plantrack):
    plantrack("learn", "Keep four retries", "--touches", "README.md", "--personal")
    moved = repo.rename(repo.with_name("store"))
    assert "four retries" not in plantrack("learnings", cwd=moved).stdout

    (home / "plantrack/settings.toml").write_text(f"[projects]\n'{repo}' = '{moved}'\n")

    assert "four retries" in plantrack("learnings", cwd=moved).stdout
