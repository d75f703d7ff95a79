import json

import pytest

from tests.core.hooks.test_gates import Shell


@pytest.fixture
def shell(hook):
    return Shell(hook)


@pytest.fixture
def work(installed, git):
    """On a new branch, write these files, and commit them unless told not to."""
    git("add", "-A")
    git("commit", "--allow-empty", "-m", "start")
    git("switch", "-c", "feature")

    def write(*names, commit=True):
        for name in names:
            (installed / name).parent.mkdir(parents=True, exist_ok=True)
            (installed / name).write_text(name)
        if commit:
            git("add", *names)
            git("commit", "-m", "work")

    return write


def test_a_pull_request_needs_a_committed_changeset(work, human, shell, git):
    said = human(
        'gate add --changed ".changeset/*.md" --before "gh pr create" -m Use bun changeset.'
    )
    assert "since the branch left `main`" in str(said)
    work("src/a.ts")

    assert "must add or change `.changeset/*.md`" in shell.before("gh pr create --fill")
    assert not shell.before("gh pr view")
    work(".changeset/a.md", commit=False)
    assert "Commit `.changeset/a.md`" in shell.before("git push && gh pr create")
    assert not shell.before("git add -A && git commit -m a && gh pr create")
    work(".changeset/a.md")
    assert not shell.before("gh pr create")


def test_what_the_default_branch_gained_and_a_deleted_file_do_not_count(
    work, human, shell, git, repo
):
    human('gate add --changed ".changeset/*.md" --before "gh pr create"')
    git("switch", "main")
    work(".changeset/theirs.md")
    git("switch", "feature")
    work("src/a.ts")
    git("merge", "--no-edit", "main")
    assert shell.before("gh pr create")

    git("rm", ".changeset/theirs.md")
    git("commit", "-m", "gone")

    assert shell.before("gh pr create")


def test_the_remotes_default_branch_comes_before_the_local_one(work, human, shell, git):
    human('gate add --changed "CHANGELOG.md" --before "git push"')
    work("CHANGELOG.md")
    git("update-ref", "refs/remotes/origin/trunk", "HEAD")
    work("a.py")
    assert not shell.before("git push")

    git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/trunk")

    assert shell.before("git push")


def test_a_schema_change_needs_a_migration(work, human, shell, plantrack):
    human('gate add --changed "migrations/**" --when "*.{prisma,sql}" --before "git commit"')
    work("a.py", commit=False)
    assert not shell.before("git commit -am a")
    assert shell.before("echo x >> db/schema.prisma && git commit -am a")

    work("db/schema.prisma", commit=False)
    assert "It changes `db/schema.prisma`" in shell.before("git commit -am a")
    assert json.loads(plantrack("guard", "test", "git commit", "--json").stdout)["stopped"]
    work("migrations/1/up.txt", commit=False)
    assert not shell.before("git commit -am a")
    [gate] = json.loads(plantrack("guards", "--json").stdout)["guards"]
    assert (gate["changed"], gate["when"]) == (["migrations/**"], ["*.prisma", "*.sql"])
    assert "gt1" not in plantrack("doctor").stdout


def test_when_limits_a_check_before_a_command_and_before_the_end(work, human, shell, repo):
    human('gate add "npm test" --when "web/**" --before "git push"')
    human('gate add "npm test" --when "web/**" --before done')
    shell.prompt()
    shell.edit(repo / "a.py", "one")
    work("a.py")
    assert not shell.before("git push")
    assert not shell.stop()

    shell.prompt()
    work("web/a.ts")
    shell.edit(repo / "web/a.ts", "two")

    assert "`npm test` must pass" in shell.before("git push")
    assert "`npm test` must pass" in shell.stop()
    shell.run("npm test")
    assert not shell.before("git push")


@pytest.mark.parametrize(
    "arguments",
    [
        ["--before", "git push"],
        ["--when", "a/**", "--before", "done"],
        ["--changed", "../x", "--before", "done"],
    ],
)
def test_a_gate_that_wants_nothing_here_is_refused(installed, plantrack, arguments):
    plantrack("gate", "add", *arguments, status=2)
