import json

import pytest

from plantrack.core import api
from plantrack.core.base.errors import PlanTrackError
from plantrack.retro.fixes import decide as gate
from plantrack.retro.inbox import ledger

RULE = "Never run `git add -A` or `git add .`: stage the files that you changed, by name."
SECTION = (
    f"<!-- plantrack:rules -->\n## Rules from retros\n\n- {RULE}\n<!-- plantrack:rules-end -->\n"
)


@pytest.fixture
def f1(staging, retro):
    staging(1, 2)
    retro()


def state():
    return api.load_state(api.require_repo())


def committed(git):
    return [
        path for path in git("show", "--name-only", "--format=").split() if "/events/" not in path
    ]


def test_a_retro_changes_nothing_and_show_gives_the_diff(repo, f1, plantrack, git):
    printed = plantrack("retro", "show", "f1").stdout

    assert f"+- {RULE}" in printed
    assert "no, don't use git add -A" in printed
    assert git("status", "--porcelain", "--ignored") == ""


def test_an_accepted_rule_reaches_the_agent_and_is_not_proposed_again(
    repo, f1, plantrack, git, proposed
):
    plantrack("retro", "accept", "f1")

    assert (repo / "AGENTS.md").read_text() == SECTION
    assert "\n@AGENTS.md\n" in (repo / "CLAUDE.md").read_text()
    assert committed(git) == ["AGENTS.md", "CLAUDE.md"]
    assert git("status", "--porcelain") == ""
    assert "don't use" not in git("log", "-p")
    assert proposed() == []
    assert "already accepted" in plantrack("retro", "accept", "f1", status=1).stderr


def test_a_fix_is_committed_alone_whatever_else_is_staged_or_modified(repo, f1, plantrack, git):
    agents = repo / "AGENTS.md"
    agents.write_bytes(b"committed\r\n")
    git("add", ".")
    git("commit", "-qm", "Add instructions")
    agents.write_bytes(b"committed\r\nstaged\r\n")
    (repo / "wip.py").write_text("x\n")
    git("add", ".")
    agents.write_bytes(b"committed\r\nstaged\r\nmodified\r\n")
    plantrack("bug", "a private worry")

    plantrack("retro", "accept", "f1")

    assert committed(git) == ["AGENTS.md"]
    assert git("show", "HEAD:AGENTS.md") == f"committed\n\n{SECTION}"
    assert git("show", ":AGENTS.md") == f"committed\nstaged\n\n{SECTION}"
    assert (
        agents.read_bytes()
        == f"committed\nstaged\nmodified\n\n{SECTION}".replace("\n", "\r\n").encode()
    )
    assert git("status", "--porcelain") == "MM AGENTS.md\nA  wip.py\n"
    assert "worry" not in git("show")


def test_a_commit_that_a_hook_refuses_leaves_the_fix_in_place(repo, f1, plantrack, git):
    hook = repo / ".git/hooks/commit-msg"
    hook.write_text("#!/bin/sh\necho 'needs a ticket' >&2\nexit 1\n")
    hook.chmod(0o755)

    printed = plantrack("retro", "accept", "f1").stdout

    assert "not committed: git commit failed: needs a ticket" in printed
    assert git("status", "--porcelain") == "?? AGENTS.md\n?? CLAUDE.md\n"


def test_a_linked_claude_md_gets_no_import_of_itself(repo, f1, plantrack, git):
    (repo / "CLAUDE.md").write_text("Mine.\n")
    (repo / "AGENTS.md").symlink_to("CLAUDE.md")
    git("add", ".")
    git("commit", "-qm", "Add instructions")

    plantrack("retro", "accept", "f1")

    assert (repo / "AGENTS.md").is_symlink()
    assert (repo / "CLAUDE.md").read_text() == f"Mine.\n\n{SECTION}"
    assert git("status", "--porcelain") == ""


def test_undo_takes_one_fix_out_after_later_ones(repo, staging, no_make, retro, plantrack, git):
    (repo / "AGENTS.md").write_text("Mine.")
    git("add", ".")
    git("commit", "-qm", "Add instructions")
    staging(1, 2)
    no_make(1, 2)
    retro()
    plantrack("retro", "accept", "f1")
    plantrack("retro", "accept", "f2", "--scope", "team")

    plantrack("retro", "undo", "f1")

    assert RULE not in git("show", "HEAD:AGENTS.md")
    assert "`make` is not installed" in (repo / "AGENTS.md").read_text()
    plantrack("retro", "undo", "f2")
    assert (repo / "AGENTS.md").read_text().rstrip("\n") == "Mine."
    assert not (repo / "CLAUDE.md").exists()
    assert (state().bugs.live(), state().pitfalls.live(), git("status", "--porcelain")) == (
        [],
        [],
        "",
    )


def test_a_teammate_can_undo_a_fix_from_the_journal_alone(repo, f1, plantrack, git, tmp_path):
    plantrack("retro", "accept", "f1")
    git("clone", "-q", str(repo), str(tmp_path / "clone"))

    plantrack(
        "retro",
        "undo",
        "f1",
        cwd=tmp_path / "clone",
        env={"PLANTRACK_HOME": str(tmp_path / "other")},
    )

    assert not (tmp_path / "clone/AGENTS.md").exists()


def test_undo_leaves_files_outside_the_repository_alone_whatever_the_journal_says(repo, plantrack):
    outside = repo.parent / "notes.md"
    outside.write_text("keep\n")
    data = {
        "type": "learning",
        "theme": "x",
        "edits": [{"op": "line", "file": "../notes.md", "value": "keep"}],
    }
    api.append(
        api.require_repo(),
        api.Caller(),
        lambda _: [api.new_event("fix", id="f1", text="x", data=data)],
    )

    plantrack("retro", "undo", "f1")

    assert outside.read_text() == "keep\n"


@pytest.mark.parametrize("type", ["decision", "pitfall"])
def test_a_journal_fix_is_also_a_rule_until_hooks_are_installed(repo, f1, plantrack, type):
    plantrack("retro", "accept", "f1", "--as", type, "--text", "Stage by name.", "--no-commit")

    assert [one.text for one in state().tables[type + "s"].live()] == ["Stage by name."]
    assert "- Stage by name.\n" in (repo / "AGENTS.md").read_text()


def test_with_hooks_an_environment_gap_is_a_bug_and_a_pitfall_until_it_is_fixed(
    repo, no_make, retro, plantrack
):
    plantrack("init")
    no_make(1, 2)
    retro()

    plantrack("retro", "accept", "f1")

    assert [bug.text for bug in state().bugs.live()] == ["`make` is missing where the agent runs"]
    assert "`make` is not installed" in plantrack("status").stdout
    assert "`make`" not in (repo / "AGENTS.md").read_text()
    plantrack("bug", "b1", "to_verify")
    plantrack("verify", "b1")
    assert "make" not in plantrack("status").stdout


def test_a_memory_stays_outside_the_repository(repo, home, f1, plantrack, git, proposed):
    plantrack("retro", "accept", "f1", "--as", "memory")

    assert (home / ".claude/CLAUDE.md").read_text() == SECTION
    assert (git("status", "--porcelain", "--ignored"), proposed()) == ("", [])
    plantrack("retro", "undo", "f1")
    assert not (home / ".claude/CLAUDE.md").exists()


def test_a_permission_is_one_narrow_entry_beside_the_users_own(repo, session, retro, plantrack):
    settings = repo / ".claude/settings.json"
    settings.parent.mkdir()
    settings.write_text('{\n    "model": "opus"\n}\n')
    for _ in range(8):
        session().approve("npm test -- cart").save()
    retro()

    assert "with any arguments" in plantrack("retro", "accept", "f1").stdout
    assert json.loads(settings.read_text()) == {
        "model": "opus",
        "permissions": {"allow": ["Bash(npm test:*)"]},
    }
    plantrack("retro", "undo", "f1")
    assert settings.read_text() == '{\n    "model": "opus"\n}\n'


def test_settings_that_do_not_parse_are_left_alone(repo, session, retro, plantrack):
    (repo / ".claude").mkdir()
    (repo / ".claude/settings.json").write_text("{oops")
    for _ in range(8):
        session().approve("npm test").save()
    retro()

    assert "settings.json" in plantrack("retro", "accept", "f1", status=1).stderr
    assert ((repo / ".claude/settings.json").read_text(), list(state().fixes)) == ("{oops", [])


def test_a_skill_fix_is_a_line_in_that_skill(repo, session, retro, plantrack):
    skill = repo / ".claude/commands/ship.md"
    skill.parent.mkdir(parents=True)
    skill.write_text("Ship it.\n")
    for day in (1, 2):
        session(day).slash("ship").bash("git add -A").prompt("no, not add -A").save()
    retro()

    plantrack("retro", "accept", "f1")

    assert skill.read_text() == f"Ship it.\n\n{SECTION}"


def test_a_proposal_about_one_folder_can_be_a_learning(repo, session, retro, plantrack):
    session().edit("src/gen/api.ts").prompt("never edit src/gen").save()
    retro()

    plantrack("retro", "accept", "f1", "--as", "learning")

    assert (
        "Do not edit the files under `src/gen/`." in plantrack("learnings", "src/gen/api.ts").stdout
    )
    plantrack("retro", "undo", "f1")
    assert "No learning" in plantrack("learnings").stdout


@pytest.mark.parametrize("type", ["permission", "skill", "learning"])
def test_a_type_that_the_evidence_does_not_support_is_refused(f1, plantrack, type):
    assert (
        f"cannot be a {type}" in plantrack("retro", "accept", "f1", "--as", type, status=1).stderr
    )


def test_a_private_installation_stays_invisible_after_a_fix(repo, f1, plantrack, git):
    plantrack("init", "--private")
    head = git("rev-parse", "HEAD")

    plantrack("retro", "accept", "f1")

    assert (git("status", "--porcelain"), git("rev-parse", "HEAD")) == ("", head)
    assert RULE in (repo / ".plantrack/local/AGENTS.md").read_text()
    plantrack("retro", "undo", "f1")
    assert not any(RULE in file.read_text() for file in repo.glob(".plantrack/local/*.md"))


@pytest.mark.parametrize("words", [["accept", "f1"], ["reject", "f1", "-m", "no"], ["undo", "f1"]])
def test_an_agent_may_not_decide(f1, plantrack, words):
    refused = plantrack(
        "retro", *words, env={"CLAUDECODE": "1", "CLAUDE_CODE_SESSION_ID": "s1"}, status=1
    )

    assert f"/pt retro {words[0]} f1" in refused.stderr


def test_a_fix_applies_only_where_its_evidence_came_from(f1, plantrack, git, tmp_path):
    git("init", "-q", str(tmp_path / "other"))

    assert (
        "applies only there"
        in plantrack("retro", "accept", "f1", cwd=tmp_path / "other", status=1).stderr
    )


def test_the_demos_proposals_can_be_read_and_not_accepted(f1, plantrack):
    plantrack("retro", "--demo")

    assert "demo/" in plantrack("retro", "show", "f1").stdout
    assert "last shown by the demo" in plantrack("retro", "accept", "f1", status=1).stderr


def test_a_rejected_proposal_stays_away_until_its_evidence_grows_markedly(
    f1, staging, plantrack, retro
):
    plantrack("retro", "reject", "f1", status=1)
    plantrack("retro", "reject", "f1", "-m", "I like it so")
    staging(0.5, 0.4)
    assert (retro()["proposals"], retro()["rejected"][0]["reason"]) == ([], "I like it so")

    staging(0.3)
    assert [one["id"] for one in retro()["proposals"]] == ["f1"]


def test_accepted_rules_have_a_budget(repo, home, f1, plantrack):
    (home / "plantrack/settings.toml").write_text("[retro]\nrules_budget = 50\n")

    assert "over their budget of 50" in plantrack("retro", "accept", "f1", status=1).stderr
    assert not (repo / "AGENTS.md").exists()


def test_a_damaged_history_is_named_and_left_alone(home, f1, plantrack):
    history = home / "plantrack/retro/history.json"
    history.write_text("{torn")

    assert "history.json cannot be read" in plantrack("retro", status=1).stderr
    assert history.read_text() == "{torn"


def test_a_named_transcript_that_records_no_folder_is_this_repositorys(
    session, plantrack, repo, tmp_path
):
    one = session().bash("npm install").prompt("no, use pnpm")
    one.records = [{k: v for k, v in record.items() if k != "cwd"} for record in one.records]
    plantrack("retro", "--transcripts", str(one.save(tmp_path / "elsewhere")))

    plantrack("retro", "accept", "f1")

    assert "- Use `pnpm`, not `npm`." in (repo / "AGENTS.md").read_text()


def test_the_last_undo_takes_the_imports_that_uninstall_left(staging, plantrack, repo):
    staging(1, 2)
    for line in ("init", "retro", "retro accept f1", "uninstall", "retro undo f1"):
        plantrack(*line.split())

    assert [path.name for path in repo.glob("*.md")] == ["README.md"]


def test_a_formatter_in_a_hook_leaves_nothing_staged_and_undo_still_works(repo, f1, plantrack, git):
    hook = repo / ".git/hooks/pre-commit"
    hook.write_text(
        "#!/bin/sh\n[ -f AGENTS.md ] || exit 0\n"
        "sed 's/^- /* /' AGENTS.md > new && mv new AGENTS.md && git add AGENTS.md\n"
    )
    hook.chmod(0o755)

    plantrack("retro", "accept", "f1")
    assert "\n* Never" in (repo / "AGENTS.md").read_text()
    assert git("status", "--porcelain") == ""

    plantrack("retro", "undo", "f1")
    assert not (repo / "AGENTS.md").exists()
    assert git("status", "--porcelain") == ""


def test_the_commit_follows_conventional_commits_where_the_history_does(f1, plantrack, git):
    for subject in ("feat: a cart", "fix(cart): its total", "docs: the cart"):
        git("commit", "--allow-empty", "-m", subject)

    plantrack("retro", "accept", "f1")

    message = git("log", "-1", "--format=%B")
    assert message.startswith("chore: add agent rule: Never run")
    assert max(map(len, message.splitlines())) <= 72


def test_the_evidence_of_an_accepted_fix_is_no_one_off(f1, plantrack, retro):
    plantrack("retro", "accept", "f1")

    assert retro()["one_offs"] == []


def test_a_full_user_folder_stops_an_accept_before_it_changes_anything(
    repo, staging, retro, monkeypatch
):
    staging(1, 2)
    retro()

    def full(ledger, path):
        raise PlanTrackError("No space left on device.", "Free some.")

    with monkeypatch.context() as patched, pytest.raises(PlanTrackError):
        patched.setattr(ledger, "_save", full)
        gate.accept("f1")
    assert not (repo / "AGENTS.md").exists()

    gate.accept("f1")
    assert len(state().fixes.live()) == 1


def test_a_rule_makes_no_claude_md_that_would_hide_a_nested_agents_md(repo, f1, plantrack):
    (repo / "web").mkdir()
    (repo / "web/AGENTS.md").write_text("Use tabs.\n")

    plantrack("retro", "accept", "f1")

    assert [(repo / name).exists() for name in ("AGENTS.md", "CLAUDE.md")] == [True, False]
