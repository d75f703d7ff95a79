"""The vendored engine on a bare clone: nothing but git and one Python."""

import glob
import json
import os
import shutil
import subprocess
import sys

import pytest

from tests.support.bytecode import IMPORT_ALL


def find_python(version):
    """The interpreter on the path, or one that pyenv or uv installed for the real user."""
    home = os.path.expanduser(f"~{os.environ.get('USER') or os.environ.get('LOGNAME') or 'root'}")
    installs = [
        f"{home}/.pyenv/versions/{version}.*",
        f"{home}/.local/share/uv/python/cpython-{version}.*",
    ]
    found = [path for one in installs for path in glob.glob(f"{one}/bin/python3")]
    for path in filter(None, [*found, shutil.which(f"python{version}")]):
        if subprocess.run([path, "-c", ""], capture_output=True).returncode == 0:
            return path
    return (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"no Python {version}")


class Bare:
    def __init__(self, folder, tools, python):
        self.folder = folder
        tools.mkdir()
        for name in ("git", "sh", "dirname", "bash", "true"):
            (tools / name).symlink_to(shutil.which(name))
        (tools / "python3").symlink_to(python)
        self.env = {"HOME": os.environ["HOME"], "PATH": str(tools), "LC_ALL": "C"}

    def run(self, *words, status=0, stdin=None, **env):
        done = subprocess.run(
            words,
            cwd=self.folder,
            env=self.env | env,
            input=json.dumps(stdin, ensure_ascii=False),
            capture_output=True,
            encoding="utf-8",
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout + done.stderr

    def hook(self, name, **payload):
        return self.run("python3", "-S", ".claude/hooks/pt.py", f"hook-{name}", stdin=payload)

    def type(self, prompt):
        return json.loads(self.hook("prompt", prompt=prompt))["reason"]

    def agent(self, *words, status=0):
        return self.run("./plantrack", *words, status=status, PLANTRACK_AGENT="1")


@pytest.fixture
def clone(installed, git, tmp_path):
    git("clone", "-q", str(installed), str(tmp_path / "bare clone"))
    return tmp_path / "bare clone"


@pytest.mark.parametrize("version", ["3.9", "3.13"])
def test_the_whole_scenario_runs_with_no_package(clone, tmp_path, version):
    bare = Bare(clone, tmp_path / "bin", find_python(version))
    bare.type("!focus page inscription")
    bare.hook("filelog", tool_name="Edit", tool_input={"file_path": str(clone / "é.css")})
    bare.type("!bug l'avatar ne se rafraîchit pas")
    bare.type("!decide validation côté serveur — motif : pas de doublon")
    assert "still active" in bare.type("!focus paiement")
    assert "needs a note" in bare.type("!park")
    bare.type("!park reste le CSS mobile")
    bare.type("!focus paiement")
    bare.type("!bug le paiement échoue --blocker")
    bare.type("/pt revoir le thème sombre")
    bare.run("./plantrack", "file", "n1", "task")
    bare.agent("attempt", "b1", "cache périmé")
    bare.agent("bug", "b1", "to_verify")
    bare.agent("verify", "b1", status=1)
    bare.run("./plantrack", "reject", "b1", status=1)
    bare.run("./plantrack", "reject", "b1", "-m", "ce n'était pas le cache")
    bare.agent("attempt", "b1", "Cache périmé.", status=1)
    bare.agent("piege", "la clé ignore la langue")
    bare.agent("question", "quelle région ?")
    bare.type("!testcheck on")
    bare.agent("guide", "Inscription")
    bare.agent("step", "g1", "ouvrir le menu", "--attendu", "trois onglets")
    bare.agent("check", "s1", "ok", status=1)
    bare.hook("precompact")

    block = bare.hook("context", source="compact")

    assert [line for line in block.splitlines() if line.startswith("- ")] == [
        "- b2 le paiement échoue",
        "- t2 paiement",
        "- files edited, latest first: é.css",
        "- k1 revoir le thème sombre",
        "- t1 page inscription | note: reste le CSS mobile",
        "- b1 l'avatar ne se rafraîchit pas | failed: cache périmé (ce n'était pas le cache)",
        "- d1 validation côté serveur — motif : pas de doublon",
        "- pg1 la clé ignore la langue (agent)",
        "- q1 quelle région ? (agent)",
        "- s1 ouvrir le menu (agent) | expect: trois onglets",
    ]
    bare.type("!close")
    assert "Where it stood: reste le CSS mobile\nFiles: é.css" in bare.type("!focus t1")
    bare.agent("check", "s1", "ok", "--de", "téléphone : oui")
    bare.run("./plantrack", "answer", "q1", "Paris")
    bare.agent("bug", "b1", "to_verify")
    bare.type("!verify b1")
    bare.agent("task", "done", "k1", "--run", "true")
    bare.run("./plantrack", "plan", "export")
    assert "Nothing new" in bare.run("./plantrack", "plan", "import", "progress.md")
    bare.hook("context", session_id="s1")
    bare.hook("guard", tool_name="Bash", tool_input={"command": "./plantrack verify b2"})
    assert "is wrapped" in bare.run("./plantrack", "wrap")
    assert "Staged" in bare.run("./plantrack", "share")
    assert "package is not installed" in bare.run("./plantrack", "stats", status=1)
    assert not (clone / ".plantrack/local/failures.jsonl").exists()
    bare.run("python3", "-Sc", IMPORT_ALL, PYTHONPATH=".claude/hooks")


def command_of(clone, event):
    settings = json.loads((clone / ".claude/settings.json").read_text())
    return settings["hooks"][event][0]["hooks"][0]["command"]


def test_hooks_work_from_a_subfolder_with_a_stub_for_python3_and_no_utf8(clone, tmp_path):
    bare = Bare(clone, tmp_path / "bin", sys.executable)
    (tmp_path / "bin/python3").rename(tmp_path / "bin/python")
    (tmp_path / "bin/python3").write_text("#!/bin/sh\necho 'not found' >&2\nexit 49\n")
    (tmp_path / "bin/python3").chmod(0o755)
    bare.env |= {"PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    bare.folder = clone / "sub folder"
    bare.folder.mkdir()

    bare.run("sh", "-c", command_of(clone, "UserPromptSubmit"), stdin={"prompt": "/pt bug écran"})
    bare.run("../plantrack", "bug", "缓存")

    block = bare.run("sh", "-c", command_of(clone, "SessionStart"), stdin={})
    assert block.splitlines()[-2:] == ["- b2 缓存", "- b1 écran"]


@pytest.mark.parametrize(
    "lost",
    [".claude/hooks/pt.py", ".claude/hooks/plantrack_engine/engine.txt", "../bin/python3"],
)
def test_the_agent_goes_on_when_the_launcher_the_engine_or_python_is_missing(clone, tmp_path, lost):
    bare = Bare(clone, tmp_path / "bin", sys.executable)
    (clone / lost).unlink()

    assert bare.run("sh", "-c", command_of(clone, "PreToolUse"), stdin={}) == ""


@pytest.mark.parametrize(
    "name", ["precommit", "hook-commit", "hook-of-a-later-release", "git-push"]
)
def test_an_unknown_hook_does_nothing_and_succeeds(clone, tmp_path, name):
    bare = Bare(clone, tmp_path / "bin", sys.executable)

    assert bare.run("python3", ".claude/hooks/pt.py", name, stdin={}) == ""


def test_the_wrapper_hands_other_commands_to_the_package_even_off_the_path(installed, tmp_path):
    bare = Bare(installed, tmp_path / "bin", sys.executable)

    assert json.loads(bare.run("./plantrack", "doctor", "--json"))["ok"] is True


def test_a_teammate_with_only_python_commits_and_their_notes_reach_you(clone, tmp_path, git, human):
    bare = Bare(clone, tmp_path / "bin", sys.executable)

    assert "commits carry your notes" in bare.agent("bug", "theirs")
    bare.run("git", "commit", "--allow-empty", "-m", "Work")
    git("pull", "-q", str(clone))

    assert human("bugs") == "b1 [open] theirs (agent)"
    assert "learn" not in bare.run("./plantrack", "--help")
    assert "each commit carries" in bare.run("./plantrack", "init")


@pytest.mark.parametrize(
    "file", [".claude/settings.json", ".codex/hooks.json", ".gemini/settings.json"]
)
def test_powershell_can_run_a_hooks_line(installed, human, file):
    """With arguments passed as in Windows' own PowerShell 5.1, which drops an empty one."""
    tools = os.path.join(os.path.dirname(__file__), "../../.ci/tools/.venv/powershell/bin")
    shell = shutil.which("pwsh") or shutil.which("pwsh", path=tools)
    if not shell:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(
            "no PowerShell: run .ci/run"
        )
    human("bug the avatar is lost")
    line = json.loads((installed / file).read_text())["hooks"]["SessionStart"][0]["hooks"][0]
    quiet = {"POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"}

    done = subprocess.run(
        [
            shell,
            "-NoProfile",
            "-Command",
            f"$PSNativeCommandArgumentPassing = 'Legacy'; {line['command']}",
        ],
        input=b'{"session_id": "from-stdin"}',
        capture_output=True,
        env=os.environ | quiet | {"DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1"},
    )

    assert (done.returncode, b"b1 the avatar is lost" in done.stdout) == (0, True)
    assert (installed / ".plantrack/local/sessions/from-stdin.live").exists()


@pytest.mark.parametrize("version", ["3.9", "3.13"])
def test_bytecode_that_a_full_disk_cut_is_made_again(clone, tmp_path, version):
    bare = Bare(clone, tmp_path / "bin", find_python(version))
    bare.type("/pt bug first")
    cached = list(clone.glob(".claude/hooks/plantrack_engine/__pycache__/*.pyc"))
    for path in cached:
        os.truncate(path, path.stat().st_size // 2)

    assert "Bug b2 noted" in bare.type("/pt bug second")
    [loader] = [path for path in cached if path.name.startswith("__init__")]
    bare.run("python3", "-Sc", f"import marshal; marshal.loads(open('{loader}', 'rb').read()[16:])")
