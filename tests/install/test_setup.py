import json
import os
import re
import subprocess

import pytest

from plantrack.core import api
from plantrack.install import host_hooks, marked, setup
from tests.support.journal import call_hook, install

THEIRS = {"type": "command", "command": "npm run lint"}


def tree(folder):
    """Every file outside the journal's local folder and git's own data."""
    skipped = {"local", "objects", "logs", "index", "__pycache__"}
    return {
        path.relative_to(folder).as_posix(): os.readlink(path)
        if path.is_symlink()
        else (path.read_bytes(), path.stat().st_mode)
        for path in folder.rglob("*")
        if not skipped & set(path.relative_to(folder).parts)
        and (path.is_symlink() or path.is_file())
    }


def uninstall(folder):
    changes = setup.uninstall(api.require_repo(folder))
    changes.apply()
    assert changes.problems == []


def put(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode("utf-8", "surrogateescape"))


USERS_FILES = {
    "nothing": {},
    "their own": {
        "AGENTS.md": "# Rules\r\n\r\nCaf\udce9, no line break",
        "CLAUDE.md": "\ufeff@AGENTS.md\n",
        ".claude/settings.json": json.dumps(
            {"model": "x", "hooks": {"Stop": [{"hooks": [THEIRS]}]}}
        ),
        ".claude/commands/pt.md": "My own command\n",
        ".gemini/settings.json": '{\r\n\t"ui": { "theme": "é" }\r\n}\r\n',
        "plantrack/__init__.py": "",
    },
    "with comments": {
        ".gemini/settings.json": '// Top\n{\n  // "Why"\n  "url": "a://b" /* c */ // d\n}\n',
        ".claude/settings.json": '{"permissions": {"allow": ["Bash(ls)"], "deny": []}}',
    },
    "empty ones": {
        "AGENTS.md": "",
        "GEMINI.md": "\n",
        ".claude/settings.json": "{}\n",
        ".codex/hooks.json": '{"hooks": {}}',
        ".gemini/settings.json": '{"hooks": {"BeforeTool": []}}',
    },
}


@pytest.mark.parametrize("files", USERS_FILES.values(), ids=USERS_FILES)
@pytest.mark.parametrize("private", [False, True])
def test_init_is_idempotent_and_uninstall_gives_every_byte_back(repo, files, private):
    put(repo, files)
    before = tree(repo)

    install(repo, private=private)
    once = tree(repo)
    assert install(repo).summary() == []
    assert tree(repo) == once != before
    uninstall(repo)

    assert tree(repo) == before


def test_a_dry_run_names_the_changes_and_writes_nothing(repo, plantrack):
    said = plantrack("init", "--dry-run").stdout

    assert "  created  .claude/settings.json\n" in said
    assert sorted(path.name for path in repo.iterdir()) == [".git", "README.md"]


def test_users_hooks_stay_and_the_wrapper_takes_a_free_name(repo):
    put(repo, USERS_FILES["their own"])

    install(repo)

    stop = json.loads((repo / ".claude/settings.json").read_text())["hooks"]["Stop"]
    assert (len(stop), stop[0]) == (2, {"hooks": [THEIRS]})
    assert b"`./pt attempts b1`" in (repo / "AGENTS.md").read_bytes()
    assert b"\n" not in (repo / "AGENTS.md").read_bytes().replace(b"\r\n", b"")
    assert (repo / ".claude/commands/pt.md").read_text() == "My own command\n"
    assert os.access(repo / "pt", os.X_OK)


@pytest.mark.parametrize(
    ("link", "target"), [("CLAUDE.md", "AGENTS.md"), ("AGENTS.md", "CLAUDE.md")]
)
def test_a_symlinked_instruction_file_stays_a_link_and_imports_not_itself(repo, link, target):
    (repo / target).write_text("# Ours\n")
    (repo / link).symlink_to(target)

    install(repo)

    assert (repo / link).is_symlink()
    assert (repo / link).read_text().count("plantrack:start") == 1
    assert not marked.has_import((repo / link).read_text())


def test_a_link_that_came_with_the_clone_leads_no_write_outside_it(repo, git, tmp_path, plantrack):
    (tmp_path / "profile").write_text("mine\n")
    (repo / "GEMINI.md").symlink_to(tmp_path / "profile")
    git("add", "GEMINI.md")

    assert "outside the repository" in plantrack("init", status=1).stderr
    assert (tmp_path / "profile").read_text() == "mine\n"


@pytest.mark.parametrize(
    "text", ['{"a": 1,}', "[]", '{"hooks": []}', '{"hooks": {"SessionStart": 3}}']
)
def test_a_config_that_does_not_parse_is_left_alone_and_the_rest_is_installed(
    repo, plantrack, text
):
    put(repo, {".gemini/settings.json": text})

    error = plantrack("init", status=1).stderr

    assert ".gemini/settings.json" in error
    assert "left alone" in error
    assert (repo / ".gemini/settings.json").read_text() == text
    assert setup.hooks_installed(api.require_repo())


def test_hosts_can_be_chosen_and_added_later(repo, plantrack):
    plantrack("init", "--hosts", "codex")
    assert not any(
        (repo / name).exists() for name in (".gemini", "CLAUDE.md", ".claude/settings.json")
    )

    plantrack("init", "--hosts", "claude,deepcode")
    plantrack("update")

    hosts = json.loads((repo / ".plantrack/install.json").read_text())["hosts"]
    assert hosts == ["claude", "codex", "deepcode"]
    assert "There is no host aider" in plantrack("init", "--hosts", "aider", status=2).stderr


def test_a_private_installation_shows_nothing_to_git(repo, git, human):
    put(
        repo,
        {"AGENTS.md": "# Ours\n", ".claude/settings.json": "{}", ".gemini/settings.json": "{}"},
    )
    git("add", "-A")
    git("commit", "-qm", "Theirs")

    notes = install(repo, private=True).notes
    call_hook(repo, "prompt", prompt="/pt bug x")
    git("commit", "-q", "--allow-empty", "-m", "Work")

    assert (git("status", "--porcelain"), git("show", "--name-only", "--format=")) == ("", "")
    assert notes == [".gemini/settings.json is tracked by git, so it was left alone."]
    assert "only a person verifies" in call_hook(repo, "context")
    assert human.refused("share").startswith("This installation is private")


def test_a_private_clone_of_a_shared_installation_keeps_its_notes_and_the_teams_files(
    installed, human, git
):
    install(installed, private=True)
    human("bug x")
    git("commit", "-q", "--allow-empty", "-m", "Work")
    uninstall(installed)

    assert (git("status", "--porcelain"), git("show", "--name-only", "--format=")) == ("", "")


def test_update_replaces_the_engine_and_nothing_of_the_users(installed, human, plantrack, git):
    human("bug x")
    engine = installed / ".claude/hooks/plantrack_engine"
    (engine / "version.py").write_text('VERSION = "1.99.0"\n')
    (engine / "retired.py").write_text("")
    assert "The engine is 1.99.0" in plantrack("doctor").stdout

    assert plantrack("update").stdout == "  updated  .claude/hooks/plantrack_engine/\n"
    assert (git("status", "--porcelain"), human("bugs")) == ("", "b1 [open] x")

    (engine / "version.py").write_text('VERSION = "10.0.0"\n')
    assert "that is a downgrade" in plantrack("update", status=1).stderr
    plantrack("init")
    assert "10.0.0" in (engine / "version.py").read_text()


def test_uninstall_keeps_the_journal_and_a_retros_rules_with_their_import(installed, human):
    human("bug x")
    agents = installed / "AGENTS.md"
    agents.write_text(marked.RULES.put(agents.read_text(), "- Use pnpm."))

    uninstall(installed)

    assert agents.read_text() == marked.RULES.put("", "- Use pnpm.")
    assert marked.has_import((installed / "GEMINI.md").read_text())
    assert human("bugs") == "b1 [open] x"


def test_init_takes_over_plantrack_1x_and_doubles_nothing(repo, plantrack, human):
    def old(name):
        return {
            "type": "command",
            "command": f'python3 "$CLAUDE_PROJECT_DIR/.claude/hooks/pt.py" {name}',
        }

    hooks = {
        "UserPromptSubmit": [{"hooks": [old("hook-prompt")]}],
        "PreToolUse": [{"matcher": "Bash", "hooks": [THEIRS, old("hook-pretool")]}],
    }
    stale = marked.OLD_STATE.put(marked.INSTRUCTIONS.put("# Ours\n", "old words"), "a stale bug")
    call = (
        "if [ -f .claude/hooks/pt.py ]; then python3 .claude/hooks/pt.py precommit || exit 1; fi\n"
    )
    put(
        repo,
        {
            ".claude/hooks/pt.py": '"""PlanTrack v0: hook-context"""\n',
            ".claude/settings.json": json.dumps({"hooks": hooks}),
            "AGENTS.md": stale,
            "plantrack": '#!/bin/sh\nexec python3 "$(dirname "$0")/.claude/hooks/pt.py" "$@"\n',
            ".git/hooks/pre-commit": f"#!/bin/sh\n\n# greffe plantrack\n{call}make lint\n",
            ".plantrack/events.jsonl": '{"ts": "2026", "kind": "bug", "id": "b1", "text": "old"}\n',
        },
    )
    (repo / ".git/hooks/pre-commit").chmod(0o755)
    assert "PlanTrack 1.x is installed here" in plantrack("doctor", status=1).stdout

    install(repo)

    assert plantrack("doctor").stdout.endswith("All is well.\n")
    assert "stale" not in (repo / "AGENTS.md").read_text()
    assert "- b1 old" in call_hook(repo, "context")
    uninstall(repo)
    assert (repo / "AGENTS.md").read_text() == "# Ours\n"
    assert (repo / ".git/hooks/pre-commit").read_text() == "#!/bin/sh\nmake lint\n"
    left = json.loads((repo / ".claude/settings.json").read_text())
    assert left == {"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [THEIRS]}]}}


def test_the_status_line_is_added_on_request_and_never_replaces_a_users_own(
    installed, home, human, git
):
    personal = installed / ".claude/settings.local.json"
    put(home, {".claude/settings.json": json.dumps({"statusLine": THEIRS})})
    assert "You have a status line" in install(installed, statusline=True).notes[0]
    assert "statusLine" not in personal.read_text()

    (home / ".claude/settings.json").unlink()
    install(installed, statusline=True)
    human.do("focus signup", "bug x --blocker")

    command = json.loads(personal.read_text())["statusLine"]["command"]
    shown = subprocess.run(command, shell=True, input=b"{}", capture_output=True).stdout
    assert (shown.decode(), git("status", "--porcelain")) == ("t1 signup · 1 blocker\n", "")


def test_init_works_outside_git_and_refuses_the_home_folder(plantrack, tmp_path):
    assert "This is your home folder" in plantrack("init", status=1).stderr
    (tmp_path / "plain" / "sub").mkdir(parents=True)

    assert "no git repository" in plantrack("init", cwd=tmp_path / "plain").stdout
    plantrack("bug", "x", cwd=tmp_path / "plain" / "sub")
    assert "- b1 x" in call_hook(tmp_path / "plain", "context")


def test_uninstall_says_how_to_share_private_learnings(repo, plantrack):
    plantrack("init", "--private")
    plantrack("learn", "Keep it", "--touches", "README.md", "--decided", "It stays.")

    assert "git add -f .plantrack/learnings" in plantrack("uninstall").stdout


def test_an_update_leaves_nothing_of_a_module_that_is_gone(installed, plantrack):
    copies = [installed / top / "plantrack_engine" for top in (".claude/hooks", ".git/plantrack")]
    old = [
        "hot.py",
        "__pycache__/hot.cpython-39.pyc",
        "plan_files/__pycache__/inline.cpython-39.pyc",
    ]
    for path in [copy / name for copy in copies for name in old]:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(b"\xa7\r\r\n")
    for copy in copies:
        (copy / "engine.txt").unlink()

    plantrack("update")

    for copy in copies:
        assert not [*copy.rglob("hot.*"), *copy.glob("plan_files")]


def test_what_the_wrapper_caches_is_no_change_to_the_engine(installed, plantrack):
    subprocess.run(["./plantrack", "bugs"], check=True)

    assert (installed / ".claude/hooks/plantrack_engine/__pycache__/python").exists()
    assert plantrack("update").stdout == "Everything is up to date.\n"


@pytest.mark.parametrize(
    "text", ['{\n  // Mine\n  "a": "x//y" // too\n}\n', "{ // Mine\n}", "// Mine"]
)
def test_geminis_comments_are_kept_beside_our_hooks(repo, text):
    put(repo, {".gemini/settings.json": text})

    install(repo)

    after = (repo / ".gemini/settings.json").read_text()
    assert len(host_hooks.installed(after, ".gemini/settings.json")) == 7
    assert re.findall(r"// \w+", after) == re.findall(r"// \w+", text)


def test_the_pull_request_is_small(repo, git):
    put(repo, {"package.json": "{}", ".husky/pre-commit": "npm test\n", "AGENTS.md": "# Ours\n"})
    git("add", "-A")
    git("commit", "-qm", "Theirs")

    install(repo)
    git("add", "-A")

    rows = [line.split("\t") for line in git("diff", "--cached", "--numstat").splitlines()]
    assert len(rows) <= 20
    assert sum(int(added) for added, _, name in rows if not name.endswith("engine.txt")) <= 400


@pytest.mark.parametrize("theirs", ["AGENTS.md", "CLAUDE.md", ".claude/CLAUDE.md"])
def test_claude_md_is_written_only_where_agents_md_is_hidden_already(repo, theirs):
    put(repo, {theirs: "# Ours\n"})

    install(repo)

    assert (repo / "CLAUDE.md").exists() == (theirs != "AGENTS.md")


def test_an_update_moves_the_first_release_over_and_says_who_asks_for_trust(
    installed, plantrack, git
):
    old = {"type": "command", "command": "sh -c 'python3 .claude/hooks/pt.py hook-stop codex'"}
    put(
        installed,
        {
            ".codex/hooks.json": json.dumps({"hooks": {"Stop": [{"hooks": [old]}]}}, indent=2),
            ".claude/hooks/plantrack_engine/version.py": 'VERSION = "2.0.0"\n',
            ".claude/hooks/plantrack_engine/hot.py": "",
            "CLAUDE.md": marked.with_import(""),
        },
    )

    assert "Codex will ask each of you to trust" in plantrack("update").stdout
    assert git("status", "--porcelain") == " M .codex/hooks.json\n"  # in the order of its events
    assert plantrack("doctor").stdout.endswith("All is well.\n")


def test_a_project_with_a_formatter_is_told_to_run_it_once(repo):
    put(repo, {"package.json": '{"devDependencies": {"prettier": "3"}}'})

    (note,) = install(repo, hosts=["codex"]).notes
    assert note.startswith("Run your formatter on .codex/hooks.json")

    file = repo / ".codex/hooks.json"
    file.write_text(json.dumps(json.loads(file.read_text()), indent=2))
    again = install(repo)
    assert (again.summary(), again.notes) == ([], [])


def test_the_wrapper_is_committed_as_executable_where_git_ignores_modes(repo, git, plantrack):
    git("config", "core.filemode", "false")
    plantrack("init", "--dry-run")
    assert git("status", "--porcelain") == ""

    assert "Staging plantrack and" in plantrack("init").stdout
    git("add", "-A")
    git("commit", "-qm", "Install PlanTrack")

    assert git("ls-tree", "HEAD", "plantrack").startswith("100755")
    assert "Staging" not in plantrack("update").stdout
