import pytest

from plantrack.core.actions.plans.reading import outline


def told(text):
    """An outline in short: a line a phase, with its goal, criteria, tasks and decisions."""
    lines = []
    for phase in outline(text)["phases"]:
        parts = [f"goal={phase['goal']}"] if phase["goal"] else []
        parts += [f"when={one['text']}" for one in phase["criteria"]]
        for task in phase["tasks"]:
            marks = [
                task["status"].replace("todo", ""),
                *task["tags"],
                task["evidence"],
                task["note"],
            ]
            name = " > ".join(filter(None, [task["group"], task["text"]]))
            parts.append(name + "".join(f" <{mark}>" for mark in marks if mark))
        parts += [f"decided={one}" for one in phase["decisions"]]
        lines.append(f"{phase['title']}: {' | '.join(parts)}")
    return lines


PLANS = {
    "comments beside numbered phases": (
        "# Albums\n## Format\n- P is parallel\n## Phase 1\n**Purpose**: start\n- [ ]* lint\n"
        "## Phase 2\n- ⏳ page\n- CI -- DONE\n## Order\n- Phase 2 needs 1\n## Backlog\n- i18n",
        ["Phase 1: goal=start | lint", "Phase 2: page | CI <done>", "Backlog: i18n"],
    ),
    "what will not be done": (
        "## Build\n- API\n## What We're NOT Doing\n- mobile\n## Rollback\n- revert",
        ["Build: API"],
    ),
    "tables with no column named task": (
        "## Phase 1\n| # | Description | Status |\n|-|-|-|\n| 1 | auth | Done |\n"
        "## Phase 2\n| Name | Type |\n|-|-|\n| id | int |\n\n- model",
        ["Phase 1: auth <done>", "Phase 2: model"],
    ),
    "a bare list": (
        "- [ ] one\n* [X] two\n3) three\n[ ] four",
        ["Plan: one | two <done> | three | four"],
    ),
    "a title and phases": (
        "# Shop\nSome words.\n## Context\n- old site\n## Setup\n1. repo\n2. CI\n## Launch\n- DNS\n"
        "## Risks\n- time",
        ["Setup: repo | CI", "Launch: DNS"],
    ),
    "a progress log": (
        "## 2026-11-06 Login\n"
        "**Goal:** sign in with Google. Done when a new user sees the dashboard\n\n"
        "**OAuth**\n- [x] callback — evidence: 6 tests pass\n- [ ] full suite (background)\n\n"
        "### Sessions\n- [~] expiry (subagent)\n\nDecision: cookies, not JWT\n",
        [
            "2026-11-06 Login: goal=sign in with Google | when=a new user sees the dashboard"
            " | OAuth > callback <done> <6 tests pass> | OAuth > full suite <background>"
            " | Sessions > expiry <in_progress> <subagent> | decided=cookies, not JWT"
        ],
    ),
    "an agent's plan": (
        "# Plan: search\n## Goal\nFind products.\n## Implementation steps\n### Phase 1: index\n"
        "Build it nightly.\n- [ ] schema\n  - two tables\n  - [x] ids\n```sh\n"
        "# no heading\n- no task\n```\n"
        "### Phase 2: page\n## Success criteria\n- under 100 ms",
        [
            "Plan: search: goal=Find products. | when=under 100 ms",
            "Phase 1: index: goal=Build it nightly. | schema | schema > two tables"
            " | schema > ids <done>",
            "Phase 2: page: ",
        ],
    ),
    "nested lists": (
        "Launch\n======\n1. Backend\n\t- API that\n\t  wraps a line\n\t- ~~SOAP~~\n"
        "2. [ ] Docs\n   - in French too\n",
        [
            "Launch: Backend > API that wraps a line | Backend > SOAP <cancelled>"
            " | Docs <in French too>"
        ],
    ),
    "phases as items": (
        "- Phase 1: build\n  - [ ] code\n- Phase 2: ship\n  - [ ] tag\n",
        ["Phase 1: build: code", "Phase 2: ship: tag"],
    ),
    "French, with labels before lists": (
        "---\ntitle: x\n---\n# Paiement\nObjectif : encaisser\n\n"
        "Critères d'acceptation :\n- carte acceptée\n\n"
        "Serveur :\n- ✅ webhook\n- ⬜ reçu <!-- plus tard -->\n",
        [
            "Paiement: goal=encaisser | when=carte acceptée | Serveur > webhook <done>"
            " | Serveur > reçu"
        ],
    ),
    "ticks at the end": (
        "## Old ✅\n- pack ✅\n## New ✅\n- [ ] show a ✅",
        ["Old: pack <done>", "New ✅: show a ✅"],
    ),
    "a heading a step": (
        "# Fix\n## Problem\n- it is slow\n## Changes\n### 1. Cache\nIn `a.py`.\n### Step 2: Test",
        ["Fix: 1. Cache | Step 2: Test"],
    ),
    "a table": (
        "# Move\n| # | Task | Status |\n|---|---|---|\n| 1 | pack | ✅ Done |\n"
        "| 2 | drive | not done |",
        ["Move: pack <done> | drive"],
    ),
    "text that only looks like a mark": (
        "# A\n- [x](http://a.b) is a link\n- fix `**kwargs` and src/**/*.py\n"
        "- [ ] Goal: a word\n- call done()",
        [
            "A: [x](http://a.b) is a link | fix `**kwargs` and src/**/*.py | Goal: a word"
            " | call done()"
        ],
    ),
}


@pytest.mark.parametrize(("text", "wanted"), PLANS.values(), ids=PLANS)
def test_plans_are_read_as_people_and_agents_write_them(text, wanted):
    assert told(text) == wanted


def test_what_is_left_out_is_named_by_its_line():
    assert outline("# Shop\n## Notes\n- a thought\n## Setup\n- repo\n\nBye.")["left_out"] == [3, 7]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_files_are_read_as_windows_saves_them(human, repo, encoding):
    (repo / "plan.md").write_bytes("# Été\r\n- [ ] café\r\n".encode(encoding))

    human("plan import plan.md --yes")

    assert human("plan") == "[ ] p1 Été (planned, 0/1)\n  Tasks:\n    [ ] k1 café"


def test_a_file_that_is_no_plan_is_refused(human, repo):
    (repo / "prose.md").write_text("# Title\nOnly words.\n")

    assert human.refused("plan import prose.md").startswith("No phase or task was found")
    assert human.refused("plan import none.md").startswith("none.md cannot be read")
