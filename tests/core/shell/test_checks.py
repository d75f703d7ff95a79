import pytest

from plantrack.core.shell import checks, flow, replay
from plantrack.core.shell.places import Places

SHOP = Places("/shop", ["/shop"])

# Each check, the runs that are the whole of it, and those that are not.
CHECKS = {
    "uv run pytest -x -q": (
        [
            "uv run pytest",
            "pytest -v",
            "uv run --frozen --with x pytest -vv -n 4 --tb=short",
            "python3 -m pytest -p no:cacheprovider --cov=shop .",
            "timeout 60 .venv/bin/pytest > /tmp/log",
            ".venv\\Scripts\\pytest.exe",
            "py -m pytest",
            "cd api && cd .. && PYTEST_ADDOPTS=-q CI=1 pytest",
        ],
        [
            *(f"pytest {more}" for more in ("-q api", "-m slow", "--ignore=api", "--deselect a")),
            *(f"pytest {more}" for more in ("-qk cart", "--lf", "--co", "-p no:python", "$ARGS")),
            "pytest --help",
            "cd api && pytest",
            "cd /elsewhere && pytest",
            "PYTEST_ADDOPTS='-k a' pytest",
            "git stash && pytest && git stash pop",
            "ssh ci pytest",
        ],
    ),
    "npm test": (
        ["npm run test --silent", "npm t", "npm.cmd test", "npm test -- --verbose"],
        ["npm test -- cart", "npm test -w web", "npm --prefix web test", "npm test -v", "bun test"],
    ),
    "cargo test": (
        ["cargo test --workspace -j 2 -- --nocapture"],
        ["cargo test --no-run", "cargo test cart", "cargo test -p a", "cargo test --lib"],
    ),
    "go test -race ./...": (
        ["go test ./... -race -count=1 -v"],
        [
            "go test ./...",
            "go test -race ./a",
            "go test -race -run X ./...",
            "go test -race -short",
        ],
    ),
    "make test": (["make -j4 lint test"], ["make -i test", "make -n test", "make test T=a"]),
    "npx vitest run": (["pnpm vitest run", "vitest --run"], ["pnpm -F web exec vitest run"]),
    "pnpm -r test": (["pnpm run -r test"], ["pnpm test", "yarn test"]),
    "script/test": (["./script/test -v"], ["test", "web/script/test"]),
    ".venv/bin/flake8": (["uv run flake8"], ["flake8 a.py"]),
    "./check.sh": (["bash check.sh", "/shop/check.sh"], ["sh -n check.sh", "web/check.sh"]),
    "SLOW=1 doppler run -- bun test": (
        ["export SLOW=1; doppler run -c ci -- bun test"],
        ["SLOW=1 bun test", "doppler run -- bun test"],
    ),
    "cd web && npm test && cd ../api && npm test": (
        ["(cd api && npm test) && npm --prefix web test"],
        ["cd web && npm test", "npm test", "cd web && npm test && npm test"],
    ),
}


def counts(check, script):
    parts = checks.parts(check)
    found = checks.attempts(parts, flow.read(script), SHOP)
    return {one.part for one in found if not one.flaw} == set(parts)


@pytest.mark.parametrize("check", CHECKS)
def test_only_a_run_of_the_whole_check_counts(check):
    whole, others = CHECKS[check]

    assert [line for line in whole + others if counts(check, line)] == whole


def needs(script, before="git commit"):
    found = checks.demands(checks.Gate("pytest", before), flow.read(script), SHOP)
    if not found:
        return "nothing"
    return "a new run" if any(one.change for one in found) else "an earlier pass"


@pytest.mark.parametrize(
    ("script", "needed"),
    [
        ("pytest && git add -A && git commit", "nothing"),
        ("sed -i s/a/b/ a.py && pytest > out.txt && git commit", "nothing"),
        ("if pytest; then git commit; fi", "nothing"),
        ("git commit --dry-run", "nothing"),
        ("cd $(mktemp -d) && git init && git commit", "nothing"),
        ("pytest; git commit", "an earlier pass"),
        ("pytest | tail && git commit", "an earlier pass"),
        ("rm -f .git/index.lock && git checkout -b x && git commit", "an earlier pass"),
        (
            "echo x > /private/tmp/m; echo > /var/folders/m; git commit -F $TMPDIR/m",
            "an earlier pass",
        ),
        ("git reset --soft HEAD~ && git restore --staged a && git commit", "an earlier pass"),
        ("git apply f && git commit", "a new run"),
        ("pytest && git stash pop && git commit", "a new run"),
        ("ruff format && git commit", "a new run"),
        ("python gen.py && git commit", "a new run"),
        ("ls | xargs rm; git commit", "a new run"),
        ("git commit; echo x > a.py; git commit", "a new run"),
    ],
)
def test_what_a_line_that_commits_needs(script, needed):
    assert needs(script) == needed


def test_a_push_that_sends_no_code_is_not_gated():
    free = ["git push --delete origin x", "git push origin :x", "git push -n", "git push -h"]

    assert {needs(line, "git push") for line in free} == {"nothing"}
    assert needs("git push origin :old new", "git push") == "an earlier pass"


def test_a_path_of_git_bash_is_in_the_checkout():
    where = Places("C:\\Users\\ana", ["C:\\Users\\Ana\\shop"])

    for script in ("cd /c/Users/ana/shop && git push", "git -C /c/Users/ana/shop/web push"):
        [demand] = checks.demands(checks.Gate("pytest", "git push"), flow.read(script), where)
        assert demand.checkout == "C:/Users/Ana/shop"


def test_thousands_of_commits_make_one_demand():
    line = flow.read(" && ".join(["git commit -m x"] * 4000))

    assert len(checks.demands(checks.Gate("pytest", "git commit"), line, SHOP)) == 1


def test_a_replay_learns_of_worktrees_from_the_lines_that_add_them():
    line = flow.read("git worktree add -b cart ../cart main; git -C /other worktree add ../x")

    assert replay.added_worktrees(line, SHOP) == ["/cart"]
