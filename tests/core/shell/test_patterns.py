import pytest

from plantrack.core.shell import flow, patterns

# Each guard as it is typed, what it stops, and what it allows.
GUARDS = {
    "git add -A": (
        ["/usr/bin/git -C x add --all .", "git add -Av", "git add .", "sh -c 'git stage -A'"],
        ['echo "git add -A"', "git add a.py && ls -A", "git log -A add", "git add -An"],
    ),
    "sudo": (["sudo ls", "a && sudo -u me sh -c ls"], ["ls", "echo sudo", "sudo --version"]),
    "sudo rm": (["sudo -E rm a", "sudo sh -c 'rm a'", "ls | sudo xargs rm"], ["rm a", "sudo ls"]),
    "HUSKY=0 git commit": (
        ["HUSKY=0 git commit -m x", "env HUSKY=0 git commit", "export HUSKY=0; git commit"],
        ["git commit", "HUSKY=1 git commit", "HUSKY=0 npm ci && git commit"],
    ),
    "kubectl --context prod": (
        ["kubectl --context=prod get pods", "kubectl delete pod a --context prod"],
        ["kubectl --context dev get pods", "kubectl get prod"],
    ),
    "kubectl delete": (
        ["kubectl -n prod delete pod a", "kubectl --request-timeout 5s delete pod a"],
        ["kubectl -n delete get pods", "kubectl delete pod a --dry-run=client"],
    ),
    "docker compose down -v": (
        ["docker compose -f dev.yml down -v", "docker-compose -p a down --volumes"],
        ["docker compose down", "docker compose up -v"],
    ),
    "prisma migrate reset": (
        ["npx -y prisma@6 migrate reset", "pnpm prisma migrate reset", "bunx prisma migrate reset"],
        ["npx prisma migrate dev", "npx prisma migrate reset --help"],
    ),
    "alembic downgrade": (
        ["uv run --with x alembic -c a.ini downgrade -1", "python3 -m alembic downgrade base"],
        ["uv run alembic upgrade head", "uv run --frozen echo alembic downgrade"],
    ),
    "git push origin main": (
        ["git push origin feat:main", "git push -u up +HEAD:refs/heads/main"],
        ["git push origin main:feat", "git push --dry-run origin main", "git push origin mainly"],
    ),
    "git push --force": (
        ["git push -uf origin x", "git push origin +x"],
        ["git push --force-with-lease", "git push -o -f", "git push -nf"],
    ),
    "npm": (
        ["npm", "npm version patch", "npm i view", "npm.cmd ci"],
        ["npm --version", "npm version", "npm view x", "npm i --help", "pnpm i", "which npm"],
    ),
    "npm install": (["npm i x", "npm --prefix web add x"], ["npm ci", "npm run install"]),
    "npm run deploy": (
        ["npm run-script deploy", "npm run deploy --dry-run"],
        ["npm run deploy:docs", "npm run build deploy", "npm run deploy -- --dry-run"],
    ),
    "pnpm test": (["pnpm run test", "pnpm --filter web t"], ["pnpm test:unit"]),
    "git reset --hard": (["rtk git reset --hard", "git reset HEAD~ --hard"], ["git reset --soft"]),
    "rm -rf": (
        ["find . -exec rm -rf {} +", "rm -f -R a", "bash <<EOF\nrm --recursive --force a\nEOF"],
        ["rm -f a", "rm -- -rf", "git rm -rf a", "cat <<EOF\nrm -rf a\nEOF"],
    ),
    "git clean -fd": (["git clean -d --force", "git clean -xdf"], ["git clean -nfd"]),
    "git commit --no-verify": (
        ["git commit -anm x", "git -c a=b commit -n"],
        ["git commit -uno", "git commit -m -n", "git commit -mnew"],
    ),
    "git branch -D": (["git branch --delete --force x", "git branch -df x"], ["git branch -d x"]),
    "python -m pip install": (["python3.12 -m pip install x"], ["python a.py", "uv pip install x"]),
    "pip install": (["pip3 install x", "py -m pip install x"], ["uv pip install x", "pip list"]),
    "python": (["python a.py", "python -m pytest"], ["python3 a.py", "uv run python a.py"]),
    "./scripts/deploy.sh": (
        ["bash scripts/deploy.sh", "cd scripts && ./deploy.sh"],
        ["bash -n scripts/deploy.sh", "cat scripts/deploy.sh", "docs/deploy.sh"],
    ),
    "uv run python": (["uv run python a.py"], ["python a.py", "uv run pytest"]),
    "pytest": (["pytest -v", "uv run pytest"], ["pytest --version"]),
    "make deploy": (["make -j 4 build deploy"], ["make -n deploy", "make -C deploy"]),
    "ship --env prod": (["ship up --env=prod", "ship --env prod up"], ["ship --env dev prod"]),
    "ship destroy": (["ship --region eu destroy"], ["ship logs destroy"]),
}


@pytest.mark.parametrize("typed", GUARDS)
def test_a_guard_stops_what_was_typed_in_its_everyday_spellings_and_no_more(typed):
    pattern, (stopped, allowed) = patterns.of_typed(typed), GUARDS[typed]

    assert [line for line in stopped + allowed if pattern.is_in(line)] == stopped


def test_powershells_spellings_count():
    pattern = patterns.of_typed("rm -rf")

    assert pattern.is_in("Remove-Item -Path a -Recurse -fo", flow.POWERSHELL)
    assert not pattern.is_in("Remove-Item a -Recurse -Force -WhatIf", flow.POWERSHELL)


def test_a_guard_does_not_stop_what_its_reason_recommends():
    pattern = patterns.Pattern({"command": ["pytest"]}, "Use `uv run pytest`.")

    assert [pattern.is_in(line) for line in ("uv run pytest", "pytest", "py -m pytest")] == [
        False,
        True,
        True,
    ]


def test_a_reason_that_names_the_wrapped_program_lifts_nothing():
    for typed in (["sudo"], ["sudo", "rm"]):
        assert patterns.Pattern({"command": typed}, "Use `rm` as yourself.").is_in("sudo rm a")


@pytest.mark.parametrize("pattern", [{}, {"command": "git"}, {"command": ["git"], "any": 3}])
def test_a_malformed_pattern_matches_nothing(pattern):
    assert not patterns.Pattern(pattern).is_in("git add -A")
