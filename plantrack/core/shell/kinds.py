"""What a command is for. The lists hold names in their usual spelling (`Command.name`)."""

from __future__ import annotations

import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .commands import Command
    from .line import Line, Run


def names(text: str) -> frozenset[str]:
    """Split a comma-separated text into a set of names."""
    return frozenset(name.strip() for name in text.split(","))


# Commands that change folder, list or print, and are never the purpose of a line.
INCIDENTAL = names("""
    cd, pushd, popd, pwd, echo, printf, ls, cat, head, tail, wc, sort, uniq, tee, cut, tr, true,
    false, :, sleep, source, ., export, set, unset, local, declare, exit, return, which, test, [,
    [[, jq, nl, write-host, write-output, select-object, out-string, out-null, get-content,
    get-childitem""")

# Commands that search.
SEARCHES = names("""
    grep, egrep, fgrep, rg, ag, find, fd, ps, pgrep, lsof, type, whereis, man, awk,
    select-string, findstr""")

# Commands that show the project's state, and change nothing whatever their arguments.
READ_ONLY = names("""
    git status, git diff, git log, git show, git blame, gh pr view, gh pr list, gh pr diff,
    gh pr checks, gh issue view, gh issue list, gh run view, gh run list, docker ps, npm ls,
    pip list, pip show""")

# Commands that run another on a remote machine, or in a container.
REMOTE = names("""
    ssh, docker exec, docker run, docker build, docker compose exec, docker compose run,
    podman exec, podman run, kubectl exec""")

# Commands that report on checks which ran elsewhere.
CI_REPORTS = names("gh pr checks, gh run watch, glab ci status")

# With these, status 1 is an answer: nothing was found, or the files differ.
ANSWERS_WITH_1 = names("""
    grep, egrep, fgrep, rg, ag, git grep, pgrep, findstr, diff, git diff, cmp, find, test, [, [[""")

# For each job: the programs that do it, and the subcommands or tasks that do.
JOBS = {
    "test": ("pytest unittest tox nox jest vitest mocha rspec phpunit ctest", "test tests nextest"),
    "lint": (
        "flake8 pylint eslint rubocop golangci-lint swiftlint shellcheck",
        "lint clippy vet analyze",
    ),
    "types": ("mypy pyright tsc phpstan ty", "typecheck type-check"),
    "build": ("xcodebuild", "build"),
    "format": ("prettier black isort gofmt pint swiftformat rustfmt", "fmt format"),
    "all": ("pre-commit prek", "verify check ci validate"),
}
_OWN_JOBS = {"ruff check": "lint", "biome check": "lint", "cargo check": "build", "npm ci": ""}
# Programs whose subcommands only sound like checks, as `docker build` does.
_NO_CHECKS = names("git, gh, glab, kubectl, helm, terraform, brew, docker, podman")
_PREPARES = r"([\w-]+[:_-])?(up|start|install|ci|sync|generate|codegen|build|setup|migrate|init)"


def job(command: Command) -> str:
    """A key of `JOBS` for a check or a formatter, and empty for any other command."""
    program, *subcommands = command.name.split(" ")
    if command.name in _OWN_JOBS or program in _NO_CHECKS:
        return _OWN_JOBS.get(command.name, "")
    task = (command.tasks or subcommands or [""])[0]
    for name, (programs, tasks) in JOBS.items():
        if program in programs.split() or (command.tasks and task in programs.split()):
            return name
        # `test:unit` and `lint-js` do the jobs of `test` and `lint`.
        if task in tasks.split() or re.split("[:_-]", task)[0] in tasks.split():
            return name
    return ""


def is_check(command: Command) -> bool:
    """Whether a command tests, lints, type-checks or builds. Formatting is not a check."""
    return job(command) not in ("", "format")


def prepares(command: Command) -> bool:
    """Whether a command starts, installs or generates something."""
    program, *subcommands = command.name.split(" ")
    if program in ("git", "gh") or program in SEARCHES:
        return False
    return any(re.fullmatch(_PREPARES, word) for word in [*subcommands, *command.operands][:3])


def only_looks(command: Command) -> bool:
    name = command.name
    return name in INCIDENTAL or name in SEARCHES or name in READ_ONLY or name in ANSWERS_WITH_1


def likely_causes(line: Line) -> list[Run]:
    """The runs that may have made a line fail, leaving out those that only look or move about."""
    return [run for run in line.suspects if not only_looks(run.command)]


def is_answer(line: Line, output: str = "") -> bool:
    """Whether a line that ended with status 1 gave an answer, and did not fail.

    `grep x f` alone found nothing. In `pytest && git diff`, pytest may have failed.
    """
    suspects = line.suspects
    others = [run.command for run in suspects if run.command.name not in ANSWERS_WITH_1]
    if len(others) == len(suspects):
        return False
    # A `cd` or a `cat` that fails says so, after its own name.
    return all(only_looks(one) and f"{one.program}:" not in output for one in others)
