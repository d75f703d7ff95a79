"""The person's own rules: a model's verdicts on them, and edits through the inbox."""

import json
import random
from collections import Counter
from datetime import UTC, datetime, timedelta

import pytest

from plantrack import settings
from tests.support.claude import Session

BODY = "".join(f"price{number} = {number}\n" for number in range(20))
WEB = (
    "## Pages\n\n- Use the design tokens, and never a literal colour.\n- Give each image a text.\n"
)


@pytest.fixture
def committed(repo, git):
    def write(files, days_ago=50):
        for name, text in files.items():
            (repo / name).parent.mkdir(parents=True, exist_ok=True)
            (repo / name).write_bytes(text.encode())
        git("add", "-A")
        when = datetime.now(UTC) - timedelta(days=days_ago)
        git("commit", "-m", "work", "--date", when.isoformat(timespec="seconds"))

    return write


@pytest.fixture
def stale(committed, git):
    """`src/old.py` was renamed, and `scripts/ship.sh` deleted."""
    committed({"src/old.py": BODY, "scripts/ship.sh": "ship", "web/a.css": "a {}"})
    git("mv", "src/old.py", "src/cart.py")
    git("rm", "scripts/ship.sh")
    committed({})


@pytest.fixture
def answer(plantrack):
    """Answer the brief with these keys. A function among them is given a finder of moments."""

    def give(meanwhile=lambda: None, **keys):
        [data] = json.loads(plantrack("retro", "--brief", "--deep").stdout)["projects"]

        def cite(words):
            return [line.split()[0] for line in data["moments"] if words in line]

        meanwhile()
        given = {"proposals": []} | {k: v(cite) if callable(v) else v for k, v in keys.items()}
        flags = ("--deep", "--synthesis", "-", "--json")
        return json.loads(plantrack("retro", *flags, stdin=json.dumps(given)).stdout)

    return give


def edits(report):
    return [(one["type"], one["place"]) for one in report["proposals"] if "place" in one]


def audit(plantrack, *flags):
    return json.loads(plantrack("audit", "--json", *flags).stdout)


def test_git_alone_mends_a_file_and_undo_restores_every_byte(
    repo, stale, committed, plantrack, git
):
    text = "\ufeff# Shop\r\n\r\n- Prices:\t`src/old.py`  \r\n- Deploy with `./scripts/ship.sh`.\r\n"
    (repo / "CLAUDE.md").symlink_to("AGENTS.md")
    committed({"AGENTS.md": text})
    found = audit(plantrack)
    rewrite, remove = (
        next(f["id"] for f in found["findings"] if w in f["text"]) for w in ("old", "ship")
    )
    (repo / "AGENTS.md").write_bytes(text.encode() + b"- Mine, uncommitted.\r\n")

    assert "in every request: Claude Code 23 → 14" in plantrack("retro", "show", remove).stdout
    plantrack("retro", "review", "--yes")
    assert git("log", "-1", "--format=%s") == "work\n"
    for id in (rewrite, remove):
        plantrack("retro", "accept", id)

    mended = "\ufeff# Shop\r\n\r\n- Prices:\t`src/cart.py`  \r\n"
    assert (repo / "CLAUDE.md").is_symlink()
    assert (repo / "AGENTS.md").read_bytes().decode() == mended + "- Mine, uncommitted.\r\n"
    assert git("diff", "--numstat") == "1\t0\tAGENTS.md\n"
    assert audit(plantrack)["edits"] == []
    for id in (rewrite, remove):
        plantrack("retro", "undo", id)
    assert (repo / "AGENTS.md").read_bytes().decode() == text + "- Mine, uncommitted.\r\n"
    assert git("diff", "--numstat") == "1\t0\tAGENTS.md\n"


def test_an_edit_is_refused_once_its_line_has_changed(repo, stale, committed, retro, plantrack):
    committed({"AGENTS.md": "- Deploy with `./scripts/ship.sh`.\n"})
    [edit] = retro()["proposals"]
    (repo / "AGENTS.md").write_text("- Deploy with `./scripts/ship.sh`, on Mondays.\n")

    assert "has changed since" in plantrack("retro", "accept", edit["id"], status=1).stderr
    assert "on Mondays" in (repo / "AGENTS.md").read_text()


def test_lines_that_were_never_committed_stay_out_of_git(repo, stale, retro, plantrack, git):
    (repo / "CLAUDE.local.md").write_text("- Mine.\n- Deploy to Acme with `./scripts/ship.sh`.\n")
    [edit] = retro()["proposals"]

    plantrack("retro", "accept", edit["id"])
    assert (repo / "CLAUDE.local.md").read_text() == "- Mine.\n"
    plantrack("retro", "undo", edit["id"])

    assert "Acme" in (repo / "CLAUDE.local.md").read_text()
    assert git("status", "--porcelain") == "?? CLAUDE.local.md\n"
    assert git("log", "-1", "--format=%s") == "work\n"


def test_a_rewrite_takes_the_persons_words_and_a_rejection_lasts(
    repo, stale, committed, retro, plantrack
):
    committed({"AGENTS.md": "- See `src/old.py`.\n- Deploy with `./scripts/ship.sh`.\n"})
    ids = {one["type"]: one["id"] for one in retro()["proposals"]}

    plantrack("retro", "accept", ids["remove"], "--as", "rule", status=2)
    plantrack("retro", "reject", ids["remove"], "-m", "it comes back")
    plantrack("retro", "accept", ids["rewrite"], "--text", "Prices are in `src/cart.py`.")

    assert (repo / "AGENTS.md").read_text().startswith("- Prices are in `src/cart.py`.\n- Deploy")
    assert retro()["proposals"] == []


@pytest.mark.parametrize("seed", range(2))
def test_accepts_and_undos_in_any_order_among_a_persons_changes_lose_no_line(
    repo, stale, committed, session, answer, plantrack, git, seed
):
    chance, file = random.Random(seed), repo / "AGENTS.md"
    stale_lines = [
        f"- Part {n} is in `src/old.py`.\n- Ship {n}: `./scripts/ship.sh`\n" for n in "AB"
    ]
    committed({"AGENTS.md": f"{WEB}\n## Rest\n\n{''.join(stale_lines)}"})
    session().say("Done.").save()
    report = answer(edits=[{"type": "move", "place": "AGENTS.md:1", "to": "web"}])
    is_accepted = {one["id"]: False for one in report["proposals"]}
    expected = Counter(file.read_text().split("\n"))
    assert len(is_accepted) == 5

    for step in range(10):
        id = chance.choice(sorted(is_accepted))
        plantrack("retro", "undo" if is_accepted[id] else "accept", id)
        is_accepted[id] = not is_accepted[id]
        lines = file.read_text().split("\n")
        start = lines.index("## Rest") + 1
        lines.insert(chance.randrange(start, len(lines)), f"- Mine {step}.")
        file.write_text("\n".join(lines))
        expected[f"- Mine {step}."] += 1
        if chance.random() < 0.4:
            git("commit", "-am", "mine")
    for id in (id for id in is_accepted if is_accepted[id]):
        plantrack("retro", "undo", id)

    found = Counter(file.read_text().split("\n"))
    assert found - Counter({"": 99}) == expected - Counter({"": 99})
    assert git("ls-files", "-co", "web") == "web/a.css\n"
    assert all(
        line.startswith("+- Mine") for line in git("diff").splitlines()[4:] if line[0] == "+"
    )


RULES = """\
- Answer each review comment.
- Prices are in `src/old.py`, and taxes in `web/a.css`. See [the rates](https://example.com/tax).
- Write dates in UTC.
- Always write all dates in UTC, in logs too.
- Use mocks for the database.
- Be kind. Deploy with `./scripts/ship.sh`.
- Name things well.
"""


@pytest.mark.parametrize(
    ("edit", "refusal"),
    [
        ({"type": "remove", "place": "AGENTS.md:3"}, ""),
        ({"type": "remove", "place": "AGENTS.md:5", "evidence": "Postgres"}, ""),
        (
            {
                "type": "rewrite",
                "place": "AGENTS.md:5",
                "text": "Test on Postgres.",
                "evidence": "Postgres",
            },
            "",
        ),
        ({"type": "rewrite", "place": "AGENTS.md:6", "text": "Be kind."}, ""),
        ({"type": "remove", "place": "AGENTS.md:4"}, "nothing shows"),
        ({"type": "remove", "place": "AGENTS.md:7", "reason": "never relevant"}, "nothing shows"),
        ({"type": "remove", "place": "AGENTS.md:6"}, "still holds"),
        (
            {"type": "rewrite", "place": "AGENTS.md:2", "text": "Prices are in `src/cart.py`."},
            "would lose",
        ),
        (
            {
                "type": "rewrite",
                "place": "AGENTS.md:7",
                "text": "Name things as `src/names.py` does.",
            },
            "not exist",
        ),
        ({"type": "move", "place": "AGENTS.md:1", "to": "/etc"}, "no folder or file"),
        ({"type": "remove", "place": "README.md:1"}, "no rule at"),
    ],
)
def test_a_models_edit_is_refused_if_it_could_lose_a_fact(
    stale, committed, session, answer, edit, refusal
):
    committed({"AGENTS.md": RULES})
    session().say("Done.").prompt("those mocks hide bugs, hit real Postgres").save()

    report = answer(edits=lambda cite: [edit | {"evidence": cite(edit.get("evidence", "nothing"))}])

    made = [
        (one["type"], one["place"]) for one in report["proposals"] if one["found_by"] == "model"
    ]
    assert made == ([] if refusal else [(edit["type"], edit["place"])])
    assert [refusal in row["reason"] for row in report["dropped"]] == [True] * bool(refusal)


def test_a_move_that_saves_no_request_anything_is_refused(stale, committed, session, answer):
    committed({"AGENTS.md": WEB, "CLAUDE.md": "See `AGENTS.md`.\n"})
    session().say("Done.").save()

    report = answer(edits=[{"type": "move", "place": "AGENTS.md:1", "to": "web"}])

    assert [row["reason"] for row in report["dropped"]] == ["no host in use loads it at the start"]


def test_of_two_rules_that_say_the_same_one_always_stays(
    repo, committed, session, answer, plantrack
):
    committed({"AGENTS.md": "- Write dates in UTC.\n- Always write dates in UTC.\n"})
    session().say("Done.").save()

    [edit] = answer(edits=[{"type": "remove", "place": f"AGENTS.md:{n}"} for n in (1, 2)])[
        "proposals"
    ]
    (repo / "AGENTS.md").write_text("- Write dates in UTC.\n")

    assert "said the same" in plantrack("retro", "accept", edit["id"], status=1).stderr


def test_a_place_means_what_it_meant_in_the_brief(repo, committed, session, answer):
    committed({"AGENTS.md": "- Use mocks.\n- Sign commits.\n"})
    session().say("Done.").prompt("no mocks").save()

    report = answer(
        meanwhile=lambda: (repo / "AGENTS.md").write_text(
            "- New.\n- Use mocks.\n- Sign commits.\n"
        ),
        edits=lambda cite: [{"type": "remove", "place": "AGENTS.md:1", "evidence": cite("mocks")}],
    )

    assert edits(report) == [("remove", "AGENTS.md:2")]


def test_an_enforced_rule_goes_only_where_every_host_has_the_hooks(
    committed, session, answer, plantrack
):
    committed({"AGENTS.md": "- Never run `git add -A`.\n"})
    session().say("Done.").save()
    plantrack("guard", "add", "git add -A", "-m", "Stage files by name.")
    remove = [{"type": "remove", "place": "AGENTS.md:1"}]
    assert edits(answer(edits=remove)) == []

    plantrack("init")

    assert edits(answer(edits=remove)) == [("remove", "AGENTS.md:1")]


def test_we_count_a_verdicts_moments_and_only_those_since_the_rule(
    committed, session, answer, plantrack
):
    committed({"AGENTS.md": "- Answer each review comment.\n- Mock the clock.\n- Be brief.\n"}, 5)
    for days in (9, 3, 2):
        session(days).say("Done.").prompt("check the review comments").save()
    session(1).say("Answered.").prompt("thanks, and the fake clock hid a bug").save()

    def verdicts(cite):
        given = [
            (1, "broken", "review"),
            (1, "kept", "thanks"),
            (2, "harmful", "clock"),
            (3, "broken", "-no-"),
        ]
        return [
            {"place": f"AGENTS.md:{n}", "verdict": word, "evidence": cite(said)}
            for n, word, said in given
        ]

    answer(verdicts=verdicts)

    found = [
        (r["verdict"], r["occurrences"], r["opportunities"]) for r in audit(plantrack)["rules"]
    ]
    assert found[:2] == [("broken", 2, 3), ("harmful", 1, 1)]
    assert "broken" not in str(found[2:])
    assert "harmful 1 time in 1, in a model's reading" in plantrack("audit").stdout
    answer(verdicts=[])
    assert {rule["judged_by"] for rule in audit(plantrack)["rules"]} <= {None}


def test_a_look_at_the_stash_and_a_limited_ban_break_nothing(committed, session, plantrack):
    committed({"AGENTS.md": "- Never run `git stash`.\n- Avoid `make types` between edits.\n"})
    session().bash("git stash list").bash("make types").save()

    stash, types = audit(plantrack)["rules"]

    assert (stash["occurrences"], types["occurrences"], types["offer"]) == (0, 0, None)


def test_a_check_that_is_named_in_words_gets_a_verdict(committed, session, plantrack):
    committed({"AGENTS.md": "- Before committing, ensure that the tests pass.\n"})
    one = session().edit("a.py").bash("pytest").bash("git commit -m a").edit("ci.yml")
    one.bash("git commit -m b").edit("a.py").bash("cd /var/scratch && git commit -m c")
    one.bash("git commit -m d").save()

    [rule] = audit(plantrack)["rules"]

    assert (rule["verdict"], rule["occurrences"], rule["opportunities"]) == ("broken", 1, 2)


def test_what_led_to_a_rule_did_not_break_it(committed, staging, retro, plantrack):
    staging(8, 9)
    committed({"AGENTS.md": "- Never run `git add -A`.\n"}, 5)

    report = retro()

    assert (report["proposals"], report["already_written"]) == ([], [])
    assert [rule["verdict"] for rule in audit(plantrack)["rules"]] == ["never relevant"]


def test_audit_deep_reads_again_only_when_the_rules_have_changed(
    committed, session, model, plantrack
):
    committed({"AGENTS.md": "- Answer each review comment.\n"})
    session().say("Done.").prompt("check the review comments").save()

    def judge(request):
        last = json.loads(request["messages"][0]["content"])["moments"][-1].split()[0]
        verdict = {"place": "AGENTS.md:1", "verdict": "broken", "evidence": [last]}
        return {"proposals": [], "verdicts": [verdict]}

    model.answer = judge
    plantrack("audit", "--deep", status=1)
    for _ in range(2):
        assert [one["verdict"] for one in audit(plantrack, "--deep", "--yes")["rules"]] == [
            "broken"
        ]
    assert len(model.requests) == 1
    committed({"CLAUDE.md": "@AGENTS.md\n\n- Sign your commits.\n"})
    audit(plantrack, "--deep")
    assert len(model.requests) == 2


def test_beyond_the_budget_an_addition_comes_with_a_cut(home, stale, committed, staging, retro):
    committed({"AGENTS.md": WEB.replace("Pages", "Pages (`web/`)"), "src/b.py": ""})
    staging(1, 2)
    assert [one["type"] for one in retro()["proposals"]] == ["rule"]
    (home / "plantrack/settings.toml").write_text("[retro]\nload_budget = 30\n")

    addition, cut = retro()["proposals"]

    assert (cut["type"], cut["place"], addition["cut"]) == ("move", "AGENTS.md:1", cut["id"])
    assert f"Accept {cut['id']} with it" in addition["notes"][-1]


def test_one_habit_in_several_repositories_is_one_personal_fix(
    repo, home, tmp_path, git, plantrack
):
    for name in ("blog", "game"):
        git("init", str(tmp_path / name))
    for folder in (repo, tmp_path / "blog", tmp_path / "game"):
        one = Session(cwd=folder, start=datetime.now(UTC) - timedelta(days=1)).prompt("go on")
        one.edit("a.py").bash("git add -A").say("Done.").prompt("no, don't use git add -A")
        one.say("Sorry.").prompt("Never edit `gen/api.py`.").save()

    def listed():
        report = json.loads(plantrack("retro", "--all-projects", "--json", cwd=tmp_path).stdout)
        return [
            one for one in report["proposals"] + report["already_written"] if "add" in one["text"]
        ]

    [fix] = listed()
    assert (fix["type"], fix["scope"], fix["sessions"]) == ("memory", "personal", 3)
    plantrack("retro", "accept", fix["id"], cwd=tmp_path)

    assert "git add -A" in (home / ".claude/CLAUDE.md").read_text()
    assert git("status", "--porcelain") == ""
    assert listed() == []


def test_a_model_may_suggest_a_gate_on_files_and_we_backtest_it(
    committed, session, answer, plantrack
):
    committed(
        {"AGENTS.md": "- Each pull request needs a changeset.\n", ".changeset/README.md": "x"}
    )
    for days in (1, 2):
        session(days).edit("a.ts").bash("gh pr create").prompt("you forgot the changeset").save()
    session(3).edit("a.ts").bash("echo x > .changeset/a.md").bash("gh pr create").save()

    def gate(changed):
        fields = {
            "type": "gate",
            "text": "Add a changeset.",
            "before": "gh pr create",
            "place": "AGENTS.md:1",
        }
        return lambda cite: [fields | {"changed": changed, "evidence": cite("forgot")}]

    assert answer(proposals=gate("invented/*.md"))["proposals"] == []
    [proposal] = answer(proposals=gate(".changeset/*.md"))["proposals"]

    summary = "Of 3 runs of `gh pr create`, 2 showed no change to `.changeset/*.md`."
    assert (proposal["type"], proposal["backtest"]["summary"]) == ("gate", summary)
    plantrack("retro", "accept", proposal["id"])
    assert "a change to .changeset/*.md before gh pr create" in plantrack("guards").stdout
    assert summary in " ".join(plantrack("retro", "backtest", "gt1").stdout.split())
    assert answer(proposals=gate(".changeset/*.md"))["proposals"] == []


def test_an_edit_takes_the_place_of_the_offline_finding_that_it_cites(
    committed, session, answer, retro
):
    committed({"AGENTS.md": "- Commands live under cli/commands.\n", "cli/root.go": BODY})
    for day in (1, 2):
        one = session(day).bash("ls cli/commands", "ls: cli/commands: No such file or directory", 2)
        one.read("cli/root.go").save()
    edit = {"type": "rewrite", "place": "AGENTS.md:1", "text": "Commands live under `cli/`."}
    assert [one["type"] for one in retro()["proposals"]] == ["pitfall"]

    report = answer(edits=lambda cite: [edit | {"evidence": cite("cli/commands")}])

    assert [one["type"] for one in report["proposals"]] == ["rewrite"]


def test_a_line_that_sends_the_agent_to_a_renamed_file_is_the_one_fix(
    stale, committed, session, retro
):
    committed({"AGENTS.md": "- The totals are in `src/old.py`.\n"})
    for day in (1, 2, 3):
        session(day).bash("cat src/old.py", "cat: src/old.py: No such file or directory", 1).save()

    assert [(one["type"], one["occurrences"]) for one in retro()["proposals"]] == [("rewrite", 3)]


@pytest.mark.parametrize(("notes", "moves"), [(10, 1), (400, 0)])
def test_a_move_must_save_a_real_share_of_the_load(
    home, stale, committed, staging, retro, notes, moves
):
    section = "## Styles in web/\n\n" + "".join(
        f"- Keep colour {n} in a variable.\n" for n in range(6)
    )
    history = "".join(f"- Version {n} came out on a Tuesday.\n" for n in range(notes))
    committed({"CLAUDE.md": f"{section}\n## History\n\n{history}"})
    staging(1, 2)
    settings.path().parent.mkdir(parents=True, exist_ok=True)
    settings.path().write_text("[retro]\nload_budget = 10\n")

    assert edits(retro()) == [("move", "CLAUDE.md:1")] * moves


def test_a_rule_is_broken_only_where_it_was_loaded_and_due(committed, session, answer, plantrack):
    rules = "- Answer each review comment.\n- Run `npm test` before you commit.\n"
    committed({"CLAUDE.md": rules, "GEMINI.md": rules})
    session().say("Done.").prompt("the tests fail, and check the review comments").save()

    answer(
        verdicts=lambda cite: [
            {"place": f"CLAUDE.md:{n}", "verdict": "broken", "evidence": cite("review")}
            for n in (1, 2)
        ]
    )

    broken = [rule["place"] for rule in audit(plantrack)["rules"] if rule["verdict"] == "broken"]
    assert broken == ["CLAUDE.md:1"]


def test_a_hosts_own_file_keeps_a_rule_that_another_hosts_file_has(committed, session, answer):
    own, rule = ".github/copilot-instructions.md", "- Never log what a customer typed.\n"
    committed({"CLAUDE.md": rule, own: rule})
    session().say("Done.").save()

    assert edits(answer(edits=[{"type": "remove", "place": f"{own}:1"}])) == []


def test_a_rewritten_heading_keeps_one_number(repo, committed, session, answer, plantrack):
    committed({"AGENTS.md": "### 4. Shop cart\n"})
    session().say("Done.").save()
    edit = {"type": "rewrite", "place": "AGENTS.md:1", "text": "### 4. Shop cart and checkout"}

    [found] = answer(edits=[edit])["proposals"]
    plantrack("retro", "accept", found["id"])

    assert (repo / "AGENTS.md").read_text() == "### 4. Shop cart and checkout\n"


def test_a_long_section_that_is_moved_leaves_a_pointer(
    repo, stale, committed, session, answer, plantrack
):
    colours = "".join(f"- Keep colour {n} in a variable.\n" for n in range(40))
    committed({"CLAUDE.md": f"## Styles\n\n{colours}"})
    session().say("Done.").save()

    [found] = answer(edits=[{"type": "move", "place": "CLAUDE.md:1", "to": "web"}])["proposals"]
    plantrack("retro", "accept", found["id"])

    assert (repo / "CLAUDE.md").read_text() == "Before working in `web/`, read `web/CLAUDE.md`.\n"


def test_a_path_is_not_rewritten_to_one_that_the_list_has(stale, committed, retro, plantrack):
    committed({"AGENTS.md": "- `src/cart.py`: the cart\n- `src/old.py`: the totals\n"})

    assert edits(retro()) == []
    assert [one["place"] for one in audit(plantrack)["findings"]] == ["AGENTS.md:2"]
