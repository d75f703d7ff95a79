import tomllib

import pytest

from plantrack.hosts import HOSTS


def typed(session, wordings):
    for day, said in enumerate(wordings, 1):
        session(day).edit("a.py").say("Done.").prompt(said).save()


@pytest.mark.parametrize(
    "wordings",
    [
        [
            "update the release notes please",
            "ok, update the release notes",
            "update the relaese notes",
        ],
        [
            "整理一下，跟我討論下一步動作",
            "先整理一下，跟我討論下一步",
            "整理一下再跟我討論下一步動作",
        ],
        ["Обнови журнал изменений проекта"] * 2 + ["обнови журнал изменений проекта, пожалуйста"],
    ],
)
def test_a_request_in_three_sessions_is_a_pattern_in_any_script(session, retro, wordings):
    typed(session, wordings)

    report = retro()

    [pattern] = report["patterns"]
    assert (report["proposals"], pattern["sessions"], len(pattern["sources"])) == ([], 3, 3)
    assert sorted(quote["text"] for quote in pattern["quotes"]) == sorted(wordings)


@pytest.mark.parametrize(
    "said", ["Update from main.", "Write this plan down, then continue discussion :)"]
)
def test_a_task_is_never_a_rule(session, proposed, said):
    typed(session, [said] * 4)

    assert [type for type, _ in proposed() if type != "command"] == []


def test_the_everyday_words_of_the_work_are_no_pattern(session, retro):
    typed(session, ["commit and push"] * 5)

    assert retro()["patterns"] == []


def test_a_pattern_is_accepted_only_with_the_persons_own_words(repo, session, retro, plantrack):
    typed(session, ["answer the review comments in their threads"] * 3)
    [pattern] = retro()["patterns"]

    refusal = plantrack("retro", "accept", pattern["id"], status=2).stderr
    plantrack("retro", "accept", pattern["id"], "--text", "Answer reviews in their threads.")

    assert "--text" in refusal
    assert "Answer reviews in their threads." in (repo / "AGENTS.md").read_text()
    assert retro()["patterns"] == []


RELEASES = [
    "cut release 1.2.0: bump the version, update the changelog and tag it",
    "ok, cut release 1.3.0: bump the version, update the changelog, build the wheel and tag it",
    "cut release 2.0.1, bump the version, update the changelog, build the wheel",
]


def test_a_routine_is_saved_for_each_host_with_what_varies_and_can_be_undone(
    repo, home, session, retro, plantrack
):
    typed(session, RELEASES)
    for host in (".codex", ".gemini"):
        (home / host).mkdir()
    [proposal] = retro()["proposals"]

    plantrack("retro", "accept", "f1")

    text = RELEASES[1].replace("ok, cut", "Cut").replace("1.3.0", "$ARGUMENTS") + "."
    assert (proposal["type"], proposal["text"]) == ("command", text)
    assert (repo / ".claude/skills/cut-release-bump/SKILL.md").read_text().endswith(text + "\n")
    assert "$ARG" not in (repo / ".agents/skills/cut-release-bump/SKILL.md").read_text()
    gemini = tomllib.loads((repo / ".gemini/commands/cut-release-bump.toml").read_text())
    assert gemini["prompt"].startswith("Cut release {{args}}: bump")
    plantrack("retro", "undo", "f1")
    assert not list(repo.glob(".*/*/cut-release-bump*/*")) + list(repo.glob(".gemini/*/*.toml"))


@pytest.mark.parametrize(("used", "verdict"), [(6, "worked"), (1, "still happening")])
def test_a_saved_commands_effect_is_its_use_in_place_of_the_typing(
    session, retro, plantrack, used, verdict
):
    typed(session, RELEASES)
    retro()
    plantrack("retro", "accept", "f1")
    for day in range(1, 7):
        one = session(-day)
        (one.slash("cut-release-bump", "3.0") if day <= used else one.prompt(RELEASES[0])).save()

    [fix] = retro(until="2999-01-01")["effect"]

    assert (fix["verdict"], fix["after"]) == (
        verdict,
        {"occurrences": 6 - used, "opportunities": 6},
    )


def test_a_saved_prompt_can_run_nothing_by_itself():
    for host in HOSTS.values():
        text = host.saved_command("a-b", "see !`id` and !{id} and @{.env} for $1, !<{id}").text
        if host.name != "codex":  # It expands nothing.
            assert [one for one in ("!`", "!{", "@{", "$1") if one in text] == []


def test_a_name_of_the_product_in_unlike_sentences_is_no_request(session, retro):
    others = ["rewrites the ignore list", "forgets my push setting", "should print a banner"]
    others += ["hangs without network access", "deserves better docs", "needs a quiet flag"]
    typed(
        session,
        [f"apparently shopctl enable {words} nowadays{n}" for n, words in enumerate(others)],
    )

    assert retro()["patterns"] == []


def test_a_label_in_pasted_text_is_no_request(session, retro):
    topics = ["cart total", "login form", "search index", "mail queue"]
    words = ["alpha", "bravo", "delta", "gamma", "sigma", "omega", "kappa", "theta"]
    pasted = [" ".join(f"{word}{topic[:4]}" for word in words * 4) for topic in topics]
    typed(session, [f"{text}\n\nMedium Severity\n\n{text}." for text in pasted])

    assert retro()["patterns"] == []


def test_a_slash_command_that_does_the_same_is_named_and_not_quoted(session, retro):
    typed(session, ["answer the review comments"] * 3 + ["/answer-review-comments"] * 2)

    [pattern] = retro()["patterns"]

    assert pattern["text"] == 'You keep typing: "answer the review comments"'
    assert pattern["notes"] == [
        "You have `/answer-review-comments` for this, and named it 2 times."
    ]


def test_a_routines_headline_quotes_the_routine_and_no_remark_about_it(session, retro):
    routine = "bump the version, tag the release and publish the package"
    remark = "bump version tag release publish package broke"
    typed(session, [remark, *(f"{opening}, {routine}" for opening in ("great", "nice", "lovely"))])

    [proposal] = retro()["proposals"]

    assert proposal["occurrences"] == 3
    assert routine in proposal["theme"] and "broke" not in proposal["theme"]
