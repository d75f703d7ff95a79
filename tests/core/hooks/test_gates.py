import pytest

from plantrack.core import api
from plantrack.core.base.check_runs import Script, runs


@pytest.fixture
def stopped(hook):
    def before(command):
        answer = hook("guard", tool_name="Bash", tool_input={"command": command})
        return answer and answer["hookSpecificOutput"]["permissionDecisionReason"]

    return before


@pytest.fixture
def ran(hook):
    def after(command, error="", **given):
        result = {"error": error} if error else {"tool_response": {"stdout": ""}}
        call = {"tool_name": "Bash", "tool_input": {"command": command, **given}}
        return hook("filelog", session_id="s", **call, **result)

    return after


@pytest.mark.parametrize(
    ("script", "proved"),
    [
        ("bun verify", True),
        ("cd web && CI=1 bun run verify 2>&1\n", True),
        ("(cd web && bun verify) && git log | head", True),
        ("bun verify &&\n  git commit -m \"$(cat <<'EOF'\nx; y\nEOF\n)\"", True),
        ("bash -c 'bun verify'", True),
        ("set -o pipefail; bun verify | tail", True),
        ("set -e\nbun verify\necho ok", True),
        ("bun verify > /tmp/log", True),
        ("bun verify 2>&1 | tail -5", False),
        ("(bun verify) | tail", False),
        ("bash -c 'bun verify' | tail", False),
        ("bun verify; echo done", False),
        ("bun verify || true", False),
        ("true || bun verify", False),
        ("bun verify &", False),
        ("if bun verify; then echo ok; fi", False),
        ('echo "$(bun verify)"', False),
        ("echo bun verify", False),
        ("bun verify && sed -i s/a/b/ a.ts", False),
    ],
)
def test_a_check_has_passed_only_if_its_failure_would_show(script, proved):
    assert Script(script).proves(["bun", "verify"]) is proved


@pytest.mark.parametrize(
    ("command", "check", "whole"),
    [
        ("uv run pytest -q -n 4", "pytest", True),
        ("python3 -m pytest", "uv run pytest", True),
        ("npm run test", "npm test", True),
        ("go test -race ./...", "go test ./...", True),
        ("bun test", "bun run test", False),
        ("pytest tests/test_a.py", "pytest", False),
        ("pytest -k cart", "pytest", False),
        ("pytest --help", "pytest", False),
        ("go test ./cart", "go test ./...", False),
        ("make lint", "make test", False),
    ],
)
def test_a_part_of_a_check_is_not_the_check(command, check, whole):
    assert runs(command.split(), check.split()) is whole


def test_a_push_waits_for_a_pass_on_the_files_as_they_are(
    installed, repo, human, stopped, ran, git
):
    human('gate add "touch proof && bun verify" --before git push')
    (repo / "a.ts").write_text("one")
    assert "bun verify` must pass before `git push`" in stopped("git push")
    ran("touch proof")
    ran("bun verify", error="Exit code 1")
    ran("bun verify", run_in_background=True)
    assert stopped("git push origin main")

    ran("bun verify")
    git("add", "-A")
    git("commit", "-m", "one")
    assert not stopped("git push")
    assert stopped("echo two > a.ts && git commit -am two && git push")

    (repo / "a.ts").write_text("two")
    assert stopped("git push")
    assert not (repo / "proof").exists()


def test_what_is_not_a_push_of_unchecked_work_goes_through(installed, human, stopped, tmp_path):
    human('gate add "bun verify" --before "git push"')

    free = ["bun verify && git push", f"git -C {tmp_path} push", "echo git push", "git push --help"]
    assert [command for command in free if stopped(command)] == []
    assert stopped("bun verify | tail && git push")
    assert stopped("bun verify; git push")


def test_the_end_of_a_turn_that_changed_code_is_stopped_once(installed, repo, human, hook, ran):
    human("gate add pytest --before done")

    def turn(file, *commands):
        hook("prompt", session_id="s", prompt="go")
        (repo / file).write_text(str(commands))
        for command in commands:
            ran(command)
        return hook("stop", session_id="s")

    assert turn("a.py", "ls")["decision"] == "block"
    hook("prompt", session_id="s", prompt="<plantrack-gate>again</plantrack-gate>")
    (repo / "a.py").write_text("more")
    ran("ls")
    assert not hook("stop", session_id="s")
    assert not turn("notes.md", "ls")
    assert not turn("a.py", "pytest")
    assert not turn("by_hand.py")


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
        ("gate add pytest", "needs --before"),
        ('gate add "pytest | tail" --before done', "no pipe"),
        ('gate add "npm test" --before npm', "its own check"),
    ],
)
def test_one_that_could_not_work_is_refused(human, line, cause):
    assert cause in human.refused(line)


def test_a_remedy_comes_with_its_error_once_a_session_and_not_in_the_block(installed, human, ran):
    event = api.new_event("pitfall", id="pg1", text="Run `bun install`.", errors=["Cannot find x"])
    api.append(human.repo, api.Caller(), lambda _: [event])

    assert not ran("bun test", error="Exit code 1\nsomething else")
    answer = ran("bun test", error="Exit code 1\nerror:  Cannot find x")["hookSpecificOutput"]

    assert answer["hookEventName"] == "PostToolUseFailure"
    assert "Run `bun install`." in answer["additionalContext"]
    assert not ran("bun test", error="Exit code 1\nerror: Cannot find x")
    assert "bun install" not in str(human.block)
    assert "bun install" in human("pitfalls")
