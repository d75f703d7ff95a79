import pytest

from plantrack.core.base.guard_patterns import matches, path_matches

ADD_ALL = {"command": ["git", "add"], "any": ["-A", "--all"]}


@pytest.mark.parametrize(
    ("command", "stopped"),
    [
        ("git add -A", True),
        ("cd x && git add -A", True),
        ("/usr/bin/git -C x add --all .", True),
        ("git add -Av", True),
        ("sh -c 'git add -A'", True),
        ('echo "git add -A"', False),
        ("git commit -m 'no git add -A'", False),
        ("git add a.py && ls -A", False),
        ("git log -A add", False),
    ],
)
def test_a_command_pattern_matches_words_and_not_text(command, stopped):
    assert matches(ADD_ALL, command) is stopped


@pytest.mark.parametrize(
    ("glob", "path", "expected"),
    [
        ("src/*.py", "src/a.py", True),
        ("src/*.py", "src/deep/a.py", False),
        ("src/**/*.py", "src/a.py", True),
        ("*.lock", "web/yarn.lock", True),
        ("src/legacy", "src/legacy/a.py", True),
        ("src/legacy", "src/legacy2/a.py", False),
        ("app/[id]/page.tsx", "app/[id]/page.tsx", True),
        ("", "a.py", False),
    ],
)
def test_path_globs(glob, path, expected):
    assert path_matches(glob, path) is expected


@pytest.mark.parametrize("pattern", [{}, {"command": "git"}, {"command": ["git"], "any": 3}, None])
def test_a_malformed_pattern_matches_nothing(pattern):
    assert matches(pattern, "git add -A", ["a.py"]) is False
