import pytest

from plantrack.core.base.globs import path_matches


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
