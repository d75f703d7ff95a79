import pytest


def typed(session, wordings):
    for day, said in enumerate(wordings, 1):
        session(day).edit("a.py").say("Done.").prompt(said).save()


@pytest.mark.parametrize(
    "wordings",
    [
        [
            "update the changelog and open a draft PR",
            "ok, update the changelog, then open a draft PR",
            "update the chagnelog and open a draft PR please",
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

    assert proposed() == []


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
