import json
import os
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from threading import Timer

import pytest

from plantrack.core import api


class Shell:
    """Calls the hooks as Claude Code does around its Bash tool. Nothing is really run."""

    def __init__(self, hook, session="s"):
        self.hook, self.session, self._ids = hook, session, count()

    def before(self, command, tool="Bash", **more):
        self.call = {"session_id": self.session, "tool_use_id": f"call-{next(self._ids)}"}
        self.call |= {"tool_name": tool, "tool_input": {"command": command}}
        answer = self.hook("guard", **self.call, **more)
        return answer and answer["hookSpecificOutput"]["permissionDecisionReason"]

    def after(self, error="", call=None, cwd="", **response):
        result = {"error": error} if error else {"tool_response": {"stdout": "", **response}}
        answer = self.hook("filelog", **(call or self.call), **result, cwd=cwd)
        return answer and answer["hookSpecificOutput"]["additionalContext"]

    def run(self, command, error="", **response):
        """What the agent is told afterwards."""
        assert not self.before(command)
        return self.after(error, **response)

    def edit(self, path, text):
        path.write_text(text)
        given = {"tool_name": "Edit", "tool_input": {"file_path": str(path)}}
        self.hook("filelog", session_id=self.session, **given)

    def prompt(self, text="go"):
        self.hook("prompt", session_id=self.session, prompt=text)

    def stop(self):
        answer = self.hook("stop", session_id=self.session)
        return answer and answer["reason"]


@pytest.fixture
def shell(hook):
    return Shell(hook)


@pytest.fixture
def stopped(shell):
    return shell.before


@pytest.fixture
def gated(installed, human):
    human('gate add "uv run pytest" --before "git commit"')
    (installed / "a.py").write_text("one")
    return installed


def notice(task, code):
    status, ending = ("failed", "with exit code 1") if code else ("completed", "(exit code 0)")
    return (
        f"<task-notification>\n<task-id>{task}</task-id>\n<status>{status}</status>\n"
        f'<summary>Background command "x" {status} {ending}</summary>\n</task-notification>'
    )


def test_a_commit_waits_for_a_pass_on_the_files_as_they_are(gated, shell, stopped, git):
    assert stopped("git commit") == (
        "PlanTrack: `uv run pytest` must pass before `git commit`. No run of it has been seen in "
        "this checkout. For it to count, run `uv run pytest`. (gate gt1, which the person set)"
    )
    shell.run("pytest", error="Exit code 1")
    assert "It failed when it last ran." in stopped("git commit")

    assert not shell.run("pytest")
    os.symlink("a.py", gated / "link.py")
    assert "The files have changed since it passed." in stopped("git commit")
    shell.run("pytest")
    git("add", "-A")
    assert not stopped("rm -f .git/index.lock && git commit")
    assert "`git apply` changes files before `git commit`" in stopped("git apply f && git commit")

    shell.run("pytest", error="Exit code 1")
    assert stopped("git commit")


def test_a_failure_that_the_host_calls_a_success_opens_nothing(gated, shell, stopped):
    shell.run("pytest && git diff --stat", returnCodeInterpretation="Files differ")

    assert "It failed when it last ran." in stopped("git commit")


def test_a_run_that_does_not_count_is_explained_once_with_a_line_that_would(gated, shell, stopped):
    line = "set -o pipefail; uv run pytest 2>&1 | tail -n 40"

    assert shell.run("pytest 2>&1 | tail") == (
        "PlanTrack: gate gt1 asks for `uv run pytest` before `git commit`, and that run does not "
        "count: the pipe hides its exit status. For it to count, run `uv run pytest`, or "
        f"`{line}`."
    )
    assert not shell.run("pytest | head")
    assert "did not count: the pipe hides its exit status." in stopped("git commit")
    assert line in stopped("git commit")
    assert "it adds `-k cart`" in shell.run("pytest -k cart")
    assert "ignores `set -e`" in shell.run("set -e; pytest; echo ok")
    shell.run(line)
    assert not stopped("git commit")
    assert not shell.run("cd api && pytest")


def test_a_check_is_judged_from_where_it_started(gated, shell, stopped):
    (gated / "web").mkdir()
    assert f"`cd {gated} && uv run pytest`" in stopped("git commit", cwd=str(gated / "web"))

    shell.before("cd .. && pytest", cwd=str(gated / "web"))
    shell.after(cwd=str(gated))

    assert not stopped("git commit")


def test_an_edit_while_the_check_runs_leaves_the_gate_shut(gated, shell, stopped):
    shell.before("pytest")
    (gated / "a.py").write_text("two")
    assert "the files changed while it ran, such as `a.py`" in shell.after()
    assert stopped("git commit")

    shell.before("pytest")
    shell.edit(gated / "a.py", "three")
    shell.edit(gated / "a.py", "two")
    shell.after()
    assert stopped("git commit")


def test_what_the_line_itself_writes_is_no_edit(gated, shell, stopped):
    (gated / ".gitignore").write_text("dist/\n")
    shell.before("sed -i s/one/two/ a.py && pytest")
    (gated / "a.py").write_text("two")
    shell.after()
    assert not stopped("rm -rf dist && git commit")

    (gated / "a.py").write_text("three")
    shell.before("pytest > report.json")
    for name in ("report.json", ".coverage"):
        (gated / name).write_text("made by the run")
    shell.after()
    assert not stopped("git commit")


@pytest.mark.parametrize(("code", "opens"), [(0, True), (1, False)])
def test_a_check_in_the_background_counts_when_it_ends(gated, shell, stopped, code, opens):
    shell.run("pytest", backgroundTaskId="b1")
    shell.prompt(notice("another", 0))
    assert "It is still running" in stopped("git commit")

    shell.prompt(notice("b1", code))

    assert (not stopped("git commit")) is opens


def test_an_end_that_the_host_writes_down_late_is_waited_for(gated, shell, stopped, tmp_path):
    transcript = tmp_path / "transcript.jsonl"
    record = json.dumps({"type": "queue-operation", "content": notice("b1", 0)})
    shell.run("pytest", backgroundTaskId="b1")

    Timer(1, transcript.write_text, [record + "\n"]).start()

    assert not stopped("git commit", transcript_path=str(transcript))


def test_parts_that_end_at_once_all_count(installed, human, shell, stopped):
    human('gate add "ruff check && mypy && pytest" --before "git commit"')
    assert "`ruff check` has not." in stopped("git commit")
    calls = []
    for part in ("ruff check", "mypy", "pytest"):
        shell.before(part)
        calls.append(shell.call)

    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda call: shell.after(call=call), calls))

    assert not stopped("git commit")


def test_a_gate_without_a_folder_means_the_only_project(installed, human, shell, stopped):
    human('gate add "npm test" --before "git commit"')
    for name in ("web", "api"):
        (installed / name / "src").mkdir(parents=True)
    (installed / "web/package.json").write_text("{}")
    shell.run("cd web/src && npm test")
    assert not stopped("git commit")

    (installed / "package.json").write_text("{}")
    assert "it ran in `web`, and the check is for the root" in shell.run("cd web && npm test")


@pytest.mark.parametrize("place", [".claude/worktrees/x", "../wt"])
def test_another_worktree_is_judged_by_itself(gated, human, hook, shell, stopped, git, place):
    git("worktree", "add", "-q", "--detach", place)
    human("guard add --path gen/** -m It is generated.")
    edit = {"file_path": str(gated / place / "gen/a.ts")}

    shell.run("pytest")
    assert "in the worktree" in stopped(f"cd {place} && git commit")
    shell.run(f"cd {place} && pytest")
    assert not stopped(f"git -C {place} commit")
    assert "It is generated." in str(hook("guard", tool_name="Edit", tool_input=edit))


def test_another_repository_is_not_gated(gated, stopped, git, tmp_path):
    git("init", "-q", "inner")

    assert not stopped("cd inner && git commit")
    assert not stopped("git commit", cwd=str(gated / "inner"))
    assert not stopped(f"git -C {tmp_path} commit")


def test_powershell_is_read_by_its_own_rules(gated, shell, stopped):
    assert stopped('cd "sub\\..\\"; git.exe commit', "PowerShell")
    assert "never edited" in stopped("Remove-Item .plantrack\\local\\events.jsonl", "PowerShell")

    shell.before(".venv\\Scripts\\pytest.exe 2>&1 | Select-Object -Last 5", "PowerShell")
    shell.after()

    assert not stopped("git commit", "PowerShell")


def test_codex_without_a_transcript_has_the_line_show_its_status(gated, hook, stopped):
    def run(printed):
        call = {"tool_name": "Bash", "tool_use_id": "x", "transcript_path": None}
        answer = hook("guard", "codex", tool_input={"command": "pytest"}, **call)
        given = answer["hookSpecificOutput"]["updatedInput"]
        mark = given["command"].removeprefix("pytest && echo ")
        hook("filelog", "codex", tool_input=given, tool_response=printed.format(mark), **call)

    run("1 failed\n")
    assert stopped("git commit")
    run("1 passed\n{}\n")
    assert not stopped("git commit")


def test_the_end_of_a_turn_that_changed_code_is_stopped_once(installed, human, shell):
    human("gate add pytest --before done")

    def turn(file, *commands):
        shell.prompt()
        shell.before(f"python write.py {file}")
        (installed / file).write_text(str(commands))
        shell.after()
        for command in commands:
            shell.run(command)
        return shell.stop()

    assert "`pytest` must pass before you say that you are done" in turn("a.py", "ls")
    shell.prompt("<plantrack-gate>again</plantrack-gate>")
    shell.edit(installed / "a.py", "more")
    assert not shell.stop()
    assert not turn("notes.md")
    assert not turn("a.py", "pytest")


def test_the_session_that_edited_is_asked_and_no_other(installed, human, hook, shell):
    human("gate add pytest --before done")
    other = Shell(hook, "other")
    shell.prompt()
    other.prompt()

    shell.edit(installed / "a.py", "x")
    shell.prompt(notice("unrelated", 0))
    other.run("ls")
    other.run("python look.py")

    assert not other.stop()
    assert shell.stop()


def test_an_agent_that_waits_for_its_check_is_asked_only_if_that_fails(installed, human, shell):
    human("gate add pytest --before done")
    shell.prompt()
    shell.edit(installed / "a.py", "x")
    shell.run("pytest", backgroundTaskId="b1")

    assert not shell.stop()
    shell.prompt(notice("b1", 1))
    assert "It failed when it last ran." in shell.stop()


def test_an_agent_can_neither_set_nor_lift_one(installed, human, agent, stopped):
    human("gate add pytest --before done")

    for line in ("guard remove gt1", "gate remove gt1", "retract gt1 -m x", "guard add ls"):
        assert "Only a person" in agent.refused(line)
    assert "only a person" in stopped("./plantrack guard remove gt1")
    assert [one["check"] for one in agent.data("guards")["guards"]] == ["pytest"]
    human("guard remove gt1")
    assert human.data("guards")["guards"] == []


@pytest.mark.parametrize(
    ("guard", "denied", "allowed"),
    [
        ("git push --force", "git push -f origin x", "git push --force-with-lease"),
        ("rm -rf", "rm -f -r src", "rm -f a.txt"),
        ("git push origin main", "git push -u upstream HEAD:main", "git push origin cart"),
        ("terraform apply", "cd infra && terraform apply -auto-approve", "terraform plan"),
    ],
)
def test_a_guard_of_ones_own(installed, human, stopped, guard, denied, allowed):
    human("guard", "add", guard, "-m", "Ask first.")

    assert "Ask first." in stopped(denied)
    assert not stopped(allowed)


def test_a_guard_on_paths(installed, repo, human, hook):
    human('guard add --path "gen/**" -m it is generated')

    def edit(path):
        return hook("guard", tool_name="Edit", tool_input={"file_path": str(repo / path)})

    assert "it is generated" in str(edit("gen/api/a.ts"))
    assert not edit("src/a.ts")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("guard add", "Give a command"),
        ('guard add "a | b"', "not one plain command"),
        ("guard add --path ../x", "inside the repository"),
        ("guard add --path " + "{a,b}" * 40, "over 256 globs"),
        ("gate add pytest", "needs --before"),
        ('gate add "pytest | tail" --before done', "no pipe"),
        ('gate add "npm test" --before npm', "its own check"),
    ],
)
def test_one_that_could_not_work_is_refused(human, line, cause):
    assert cause in human.refused(line)


def add_hint(human, error):
    event = api.new_event("pitfall", id="pg1", text="Run `bun install`.", errors=[error])
    api.append(human.repo, api.Caller(), lambda _: [event])


def test_a_remedy_comes_with_its_error_once_a_session_and_not_in_the_block(installed, human, shell):
    add_hint(human, "Cannot find x")

    assert not shell.run("bun test", error="Exit code 1\nsomething else")
    assert not shell.run("cat old.log 2>&1 | tail", stdout="error: Cannot find x")
    assert "Run `bun install`." in shell.run("bun test | tail", stdout="error:  Cannot find x")
    assert not shell.run("bun test", error="Exit code 1\nerror: Cannot find x")
    assert "bun install" not in str(human.block)
    assert "bun install" in human("pitfalls")


@pytest.mark.parametrize(
    ("error", "another", "own"),
    [
        ("go: command not found", "sh: cargo: command not found", "sh: go: command not found"),
        ("command not found: go", "zsh: command not found: gofmt", "zsh: command not found: go"),
        ("ruff check", "ruff check....Passed\nmypy....Failed", "ruff check....Failed"),
        ("ruff check…Failed", "ruff check....Passed\nmypy....Failed", "ruff check....Failed"),
        ("PermissionError…a.db", "PermissionError: '/x/data.db'", "PermissionError: '/x/a.db'"),
    ],
)
def test_a_hint_is_for_its_own_error_only(installed, human, shell, error, another, own):
    add_hint(human, error)

    assert not shell.run("make", error=another)
    assert shell.run("make", error=own)
