"""Every test gets a scratch HOME, and no trace of an agent or a key in its environment."""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

from plantrack.hosts import HOSTS
from tests.support import bytecode, command

FOREIGN = (
    "CLAUDE",
    "CODEX",
    "COPILOT",
    "GEMINI",
    "OPENCODE",
    "PI_",
    "CURSOR",
    "ANTHROPIC",
    "OPENAI",
    "PLANTRACK",
    "GIT_",
    "XDG_",
    "NO_COLOR",
)


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    """One more than the cores: a test of a real program or a lock spends half its time waiting."""
    return None if "PYTEST_XDIST_AUTO_NUM_WORKERS" in os.environ else (os.cpu_count() or 1) + 1


@pytest.fixture(scope="session")
def search_path(tmp_path_factory):
    """The PATH, less the agent programs that a developer has installed."""

    def without_agents(folder):
        if not any(shutil.which(name, path=folder) for name in HOSTS):
            return folder
        links = tmp_path_factory.mktemp("bin")
        for program in Path(folder).absolute().iterdir():
            if program.stem not in HOSTS:
                (links / program.name).symlink_to(program)
        return str(links)

    folders = map(without_agents, os.get_exec_path())
    return os.pathsep.join([os.path.dirname(sys.executable), *folders])


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch, search_path):
    folder = tmp_path_factory.mktemp("home")
    for name in [name for name in os.environ if name.startswith(FOREIGN)]:
        monkeypatch.delenv(name)
    (folder / ".gitconfig").write_text(
        "[user]\nname = Dev\nemail = dev@example.com\n[init]\ndefaultBranch = main\n"
        "[maintenance]\nauto = false\n"  # it would go on in the background, while a test copies
    )
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("USERPROFILE", str(folder))
    monkeypatch.setenv("PLANTRACK_HOME", str(folder / "plantrack"))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("TZ", "UTC")
    monkeypatch.setenv("PATH", search_path)
    monkeypatch.chdir(folder)
    if hasattr(time, "tzset"):
        time.tzset()
    return folder


@pytest.fixture
def git():
    """Run git in the current folder, and return what it printed."""

    def run(*args, cwd=None):
        done = subprocess.run(["git", *args], cwd=cwd, capture_output=True, encoding="utf-8")
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


@pytest.fixture(params=["files", "reftable"])
def ref_format(request, monkeypatch):
    """Repositories that are made from here on keep their refs in each of git's formats."""
    if request.param == "files":
        return
    newer = Path(__file__).parents[1] / ".ci/tools/.venv/git/bin"
    if program := shutil.which("git", path=newer):
        monkeypatch.setenv("PATH", os.path.dirname(program), prepend=os.pathsep)
    usage = subprocess.run(["git", "init", "-h"], capture_output=True)
    if b"ref-format" not in usage.stdout + usage.stderr:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("git 2.45 is needed: run .ci/run")
    monkeypatch.setenv("GIT_DEFAULT_REF_FORMAT", "reftable")


@pytest.fixture(scope="session")
def first_commits():
    """By the format of refs, a repository to copy: that is quicker than running git three times."""
    return {}


@pytest.fixture
def repo(tmp_path, tmp_path_factory, monkeypatch, git, first_commits):
    """A repository with one commit, as the current folder."""
    refs = os.environ.get("GIT_DEFAULT_REF_FORMAT")
    if refs not in first_commits:
        first = tmp_path_factory.mktemp("first")
        (first / "README.md").write_text("# Shop\n")
        for line in ("init -q", "add README.md", "commit -qm Start"):
            git(*line.split(), cwd=first)
        for sample in first.glob(".git/hooks/*.sample"):
            sample.unlink()
        first_commits[refs] = first
    folder = shutil.copytree(first_commits[refs], tmp_path / "shop")
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def plantrack():
    """Run the command, and check its exit status. `process=True` starts a real one."""

    def run(*args, status=0, cwd=None, env=None, stdin="", process=False):
        start = command.in_a_process if process else command.in_this_process
        done = start([*map(str, args)], cwd, env or {}, stdin)
        assert "Traceback" not in done.stderr and "Internal error" not in done.stderr, done.stderr
        assert done.returncode == status, done.stdout + done.stderr
        if args[:1] == ("init",):
            bytecode.provide(Path(cwd or ".").absolute())
        return done

    return run
