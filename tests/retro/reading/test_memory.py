"""What a model has read is remembered, and what it is given says something and leaks nothing."""

import json

import pytest


def given(request):
    return json.loads(request["messages"][0]["content"])


def cite(data, word):
    return [line.split()[0] for line in data["moments"] if word in line]


@pytest.fixture
def digest(plantrack):
    def read():
        [project] = json.loads(plantrack("retro", "--brief", "--deep").stdout)["projects"]
        return "\n".join(project["moments"])

    return read


def test_with_no_new_moment_nothing_is_sent(staging, model, plantrack):
    staging(60, 2)
    for _ in range(2):
        plantrack("retro", "--deep", "--yes")
    assert [len(cite(given(one), "git add -A |")) for one in model.requests] == [2]

    staging(1)
    plantrack("retro", "--deep")
    assert len(model.requests) == 2


def test_last_months_one_off_and_todays_become_one_finding_without_reading_again(
    session, model, plantrack
):
    def answer(request):
        data = given(request)
        leads = [one["id"] for one in data["earlier"] if one["status"] == "lead"]
        if new := cite(data, "stub"):
            return {"proposals": [{"type": "rule", "text": "No fakes.", "evidence": new + leads}]}
        return {"proposals": [], "leads": [{"theme": "Fakes", "evidence": cite(data, "fake")}]}

    model.answer = answer
    model.configure(deep={"part_tokens": 6_000})
    old = session(40).prompt("that fake store hides bugs")
    for step in range(60):
        old.say("Done.").prompt(f"old task {step} " + "and so on " * 8)
    old.save()
    plantrack("retro", "--deep", "--yes")
    paid = len(model.requests)
    session(1).prompt("why an in-memory stub?").save()

    [found] = json.loads(plantrack("retro", "--deep", "--json").stdout)["proposals"]

    [request] = model.requests[paid:]
    assert paid > 1
    assert "old task" not in json.dumps(request)
    assert (found["sessions"], found["found_by"]) == (2, "model")


def test_nothing_is_sent_unasked_without_a_terminal(home, staging, model, plantrack):
    staging(1, 2)
    model.configure(deep={"always": "true", "consent": "true"})

    for flags in ([], ["--json"], ["--offline"]):
        plantrack("retro", *flags)

    assert model.requests == []


def test_only_an_errors_message_leaves_a_failed_call(session, digest):
    one = session().bash("diff pay.csv old.csv", "< alice,90000\n> alice,missing", 1)
    one.bash("cat .env; test -f x", "REGION=private-error-zone", 1)
    one.bash("echo 'bob,80000' | tee -a f", "tee: f: Permission denied\nbob,80000", 1)
    one.bash("sed -i 's/carol,70000/carol,1/' f").bash("python3 report.py", "dave 60000", 1)
    one.bash("printf erin >> f; psql -c 'insert frank'", "psql: error: no route", 2).save()

    sent = digest()

    words = ("alice", "private", "bob", "carol", "dave", "erin", "frank")
    assert [word for word in words if word in sent] == []
    assert "error: tee: f: Permission denied | then worked: $ sed -i …" in sent
    assert "psql: error: no route" in sent


def test_what_says_nothing_is_left_out_and_a_repeat_is_given_once(session, digest):
    template = "Read the guide. " + "Follow each of its steps with care. " * 20 + "Then report."
    one = session().slash("clear").slash("context").prompt(template)
    one.edit("a.py", "String to replace not found in file.")
    for _ in range(5):
        one.bash("gh pr checks", "lint\tpending\t0", 8).bash("make x", "make: no rule", 2)
    one.bash("make x").prompt(template).prompt("use @shop/core").save()

    sent = digest()

    assert [word for word in ("/clear", "/context", "Edit", "gh pr checks |") if word in sent] == []
    assert (sent.count(template), sent.count("failed: $ make x")) == (1, 1)
    assert "then worked" not in sent
    assert "@shop/core" in sent
    assert sent.startswith("== a session with claude")
