"""The two ways in, `init` and the plugin, in the real programs."""

import json

import pytest

from tests.real.mock import Step, read, say, shell, text_of, tool, write
from tests.real.programs import BIN
from tests.support.journal import install

ROOT = BIN.parents[3]


@pytest.fixture
def web(repo):
    (repo / "web").mkdir()
    return repo / "web"


def told(mock, text):
    return json.dumps(mock.turns[-1]).count(text)


def test_the_plugin_is_valid(claude):
    for folder in (ROOT, ROOT / "plantrack"):
        claude.command("plugin", "validate", "--strict", folder)


@pytest.mark.parametrize("name", ["claude", "codex"])
def test_the_plugin_alone_saves_recalls_guards_and_gates(request, name, web, human, mock, git):
    program = request.getfixturevalue(name)
    program.install_plugin()

    program.run("/pt bug the avatar is lost".removeprefix("/" * (name == "codex")), cwd=web)
    assert (mock.turns, human("bugs")) == ([], "b1 [open] the avatar is lost")
    assert git("status", "--porcelain") == ""

    human.do("guard add npm -m Use pnpm.", 'gate add "sh check.sh" --before done')
    program.run("build it", shell("npm install"), write(web / "a.py", "x\n"), say("done"), cwd=web)

    assert told(mock, "- b1 the avatar is lost") == 1
    assert "Use pnpm." in mock.last and "before you say that you are done" in mock.last
    command = mock.last.partition("run `plantrack` as `")[2].partition("`")[0]
    if name == "claude":
        program.allow_nothing()
    program.run("note it", shell(f"{command} decide 'lint with ruff'"), cwd=web)
    assert human("decisions") == "d1 lint with ruff (agent)"


def test_with_the_plugin_and_init_each_hook_acts_once(claude, repo, web, human, mock):
    install(repo)
    claude.install_plugin()

    def acts_once(folder, number):
        claude.run("/pt bug x", cwd=folder)
        claude.run("hello", cwd=folder)
        assert len(human.state.bugs) == len(mock.turns) == number
        assert told(mock, "- b1 x") == 1

    acts_once(repo, 1)
    acts_once(web, 2)
    (repo / ".claude/settings.local.json").unlink()  # as on a fresh clone
    acts_once(web, 3)


def test_codex_with_the_plugin_and_init_acts_once(codex, repo, human, mock):
    install(repo)
    codex.install_plugin()

    codex.run("pt bug x")
    codex.run("hello")
    assert (len(human.state.bugs), told(mock, "- b1 x")) == (1, 1)

    # A project that is not trusted has no hooks of its own.
    settings = codex.home / ".codex/config.toml"
    settings.write_text(settings.read_text().replace('"trusted"', '"untrusted"'))
    codex.run("hello")
    assert told(mock, "- b1 x") == 1


def test_started_in_a_subfolder_after_init(claude, repo, web, human, mock):
    install(repo)
    claude.allow_nothing()

    claude.run("/pt bug the avatar is lost", cwd=web)
    assert mock.turns == []
    claude.run("hello", shell("../plantrack attempt b1 'stale cache'"), cwd=web)

    assert told(mock, "- b1 the avatar is lost") == 1
    assert "run `./plantrack` as `../plantrack`" in mock.last
    assert "a1 stale cache" in human("attempts b1")


def test_nested_instructions_a_subagent_and_permissions(claude, repo, web, human, mock):
    (repo / "AGENTS.md").write_text("# Shop\n")
    (web / "AGENTS.md").write_text("The web folder has its own rule.\n")
    (web / "a.ts").write_text("x\n")
    install(repo)
    human.do("decide money is in cents --pin", "task add the form")
    claude.allow_nothing()
    subagent = {"description": "look", "prompt": "look", "subagent_type": "general-purpose"}

    claude.run(
        "go",
        tool("Agent", **subagent, run_in_background=False),
        say("found"),
        read(web / "a.ts"),
        shell("./plantrack bug 'the footer is off' && ./plantrack attempts b1"),
        shell("./plantrack task done k1 --run 'touch ran'"),
    )

    assert "- d1 money is in cents" in text_of(mock.turns[1])
    assert "Next tasks" not in text_of(mock.turns[1])
    assert "The web folder has its own rule." in mock.last
    assert human("bugs") == "b1 [open] the footer is off (agent)"
    assert not (repo / "ran").exists() and "requires approval" in mock.last


def test_doctor_knows_which_hooks_codex_trusts(codex, repo, git, plantrack, tmp_path):
    def status(folder=repo):
        checks = json.loads(plantrack("doctor", "--json", cwd=folder).stdout)["checks"]
        return next(one["status"] for one in checks if one["name"] == "codex")

    install(repo, hosts=["codex"])
    git("add", "-A")
    git("commit", "-qm", "Install PlanTrack")
    git("worktree", "add", "-q", tmp_path / "other")
    assert status() == "warn"
    with codex.terminal() as terminal:
        settings = codex.home / ".codex/config.toml"
        terminal.wait_until(lambda: "trusted_hash" in settings.read_text())

    assert (status(), status(tmp_path / "other")) == ("ok", "ok")
    codex.run("pt bug x", cwd=tmp_path / "other", trust_hooks=False)
    assert "b1" in plantrack("bugs").stdout
    settings.write_text(settings.read_text().replace("sha256:", "sha256:0", 1))
    assert status() == "warn"


def test_copilots_subagent_gets_the_decisions(copilot, repo, human, mock):
    install(repo)
    human.do("decide money is in cents", "bug the avatar is lost")
    given = {"agent_type": "explore", "name": "look", "description": "look", "prompt": "look"}

    copilot.run("go", Step("tool", {"name": "task", "arguments": given}), say("found"))

    assert "- d1 money is in cents" in text_of(mock.turns[1])
    assert "avatar" not in text_of(mock.turns[1])
