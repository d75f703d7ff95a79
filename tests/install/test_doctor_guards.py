"""`guards_2_1/events.jsonl` was written by release 2.1.0."""

import json
import shutil
from pathlib import Path

import pytest


@pytest.fixture
def upgraded(repo, human):
    human.repo.prepare()
    shutil.copy(Path(__file__).parent / "guards_2_1/events.jsonl", human.repo.log)
    for folder in ("web", "api"):
        (repo / folder).mkdir()
        (repo / folder / "package.json").write_text("{}")
    return human


@pytest.mark.parametrize(
    ("id", "stopped", "allowed"),
    [
        ("gd1", "git add .", "git add a.py"),
        ("gd2", "git push up HEAD:main", "git push origin cart"),
        ("gd3", "git push --force origin main", "git push -f origin cart"),
        ("gd4", "rm -fr a", "rm -f a"),
        ("gd5", "npm ci", "npm view x"),
        ("gd6", "sudo ls", "ls"),
        ("gd7", "git clean -df", "git clean -f"),
        ("gd8", "terraform apply -auto-approve", "terraform apply"),
        ("gd12", "kubectl -n prod delete pod a", "kubectl -n dev delete pod a"),
        ("gt1", "git push", "uv run pytest && git push"),
    ],
)
def test_what_release_2_1_stored_keeps_its_meaning(upgraded, id, stopped, allowed):
    def stoppers(line):
        reasons = upgraded.data("guard", "test", line)["reasons"]
        return [one["id"] for one in reasons if one["verdict"] == "stops"]

    assert id in stoppers(stopped)
    assert id not in stoppers(allowed)


def test_doctor_names_what_release_2_1_misread(upgraded, plantrack):
    checks = json.loads(plantrack("doctor", "--json", status=1).stdout)["checks"]

    assert [one["message"] for one in checks if one["name"] == "guards"] == [
        "Guard gd9 was typed as `sudo rm`, and stored as `rm`.",
        "Guard gd10 was typed as `HUSKY=0 git commit`, and stored as `git commit`.",
        "Guard gd11 was typed as `kubectl --context prod`, and stored as `kubectl --context`.",
        "Guard gd12 was typed as `kubectl -n prod delete`, and stored as `kubectl prod delete -n`.",
        "Guard gd13 was stored as `kubectl apply --context`, and stops `--context` with any value.",
        "Guard gd14 stops every `python`: `-m pip install` was taken for its reason.",
        "Guard gd15 names the absolute path `/abs/shop/gen`, and stops nothing.",
        "Gate gt2 asks for `npm test` at the root, which has no package.json. "
        "Name its folder, as in `cd api && npm test`.",
        "Gate gt3 asks for `python` alone: `-m pytest` became its reason.",
    ]
