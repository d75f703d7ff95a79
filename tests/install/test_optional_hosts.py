"""OpenCode, pi and Cursor are set up only where they are in use."""

import json

import pytest

from plantrack.core import api
from plantrack.hosts import HOSTS
from plantrack.install import doctor

OPTIONAL = ["opencode", "pi", "cursor"]


def set_up(repo):
    return [name for name in OPTIONAL if (repo / HOSTS[name].hooks.file).exists()]


def faults():
    checks = doctor.examine(api.require_repo(), transcripts=False)
    return {one.name: one.message for one in checks if one.status != "ok" and one.name in OPTIONAL}


@pytest.mark.parametrize(
    ("name", "sign"),
    [
        ("opencode", "~/.local/share/opencode"),
        ("opencode", ".opencode"),
        ("pi", "~/.pi/agent"),
        ("pi", ".pi"),
        ("cursor", "~/.cursor"),
        ("cursor", ".cursor"),
    ],
)
def test_a_host_is_set_up_once_it_shows_and_doctor_says_so(repo, home, plantrack, name, sign):
    plantrack("init")
    assert (set_up(repo), faults()) == ([], {})

    (home / sign[2:] if sign.startswith("~") else repo / sign).mkdir(parents=True)
    assert faults() == {name: f"{HOSTS[name].title} is in use here, and is not set up."}
    plantrack("update")
    assert set_up(repo) == []
    plantrack("init")
    assert set_up(repo) == [name]


@pytest.mark.parametrize("flags", [[], ["--private"]])
def test_named_hosts_are_set_up_and_uninstall_leaves_nothing(repo, plantrack, git, flags):
    plantrack("init", "--hosts", ",".join(OPTIONAL), *flags)
    assert (set_up(repo), faults()) == (OPTIONAL, {})
    assert bool(git("status", "--porcelain")) != bool(flags)

    plantrack("uninstall")

    assert not [name for name in OPTIONAL if (repo / f".{name}").exists()]


def test_cursors_own_hooks_stay_beside_ours(repo, plantrack):
    path, theirs = repo / ".cursor/hooks.json", {"command": "./audit.sh"}
    path.parent.mkdir()
    path.write_text(text := json.dumps({"version": 1, "hooks": {"stop": [theirs]}}, indent=2))

    plantrack("init")
    first, ours = json.loads(path.read_text())["hooks"]["stop"]
    assert first == theirs and "plantrack hook-stop cursor" in ours["command"]

    plantrack("uninstall")
    assert path.read_text() == text


@pytest.mark.parametrize(
    ("name", "old", "new", "said"),
    [
        ("cursor", '"version"', '"edition"', "has no `version`"),
        ("cursor", '"hooks": {', '"hooks": {"onSave": [],', "does not know `onSave`"),
        ("opencode", "export default", "", "missing, changed or of another version"),
    ],
)
def test_doctor_names_a_file_that_its_host_would_ignore(
    repo, home, plantrack, name, old, new, said
):
    HOSTS[name].home().mkdir(parents=True)
    plantrack("init")
    path = repo / HOSTS[name].hooks.file
    path.write_text(path.read_text().replace(old, new))

    assert said in faults()[name]
