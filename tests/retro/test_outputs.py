import json

HOSTILE = "always write <script>alert(1)</script> \x1b[2J [x](https://example.com) in full"


def test_a_prompt_stays_text_in_every_output(session, plantrack):
    session().say("Done.").prompt(HOSTILE).save()

    terminal, markdown, page = (
        plantrack("retro", *flags).stdout for flags in ([], ["--md", "-"], ["--html", "-"])
    )

    assert "<script>alert(1)</script>" in terminal
    assert "\x1b" not in terminal + markdown + page
    assert "<script>" not in markdown + page
    assert "[x](" not in markdown
    assert "plantrack retro accept f1" in markdown
    assert "plantrack retro accept f1" in page


def test_the_demo_shows_each_kind_of_finding(plantrack):
    report = json.loads(plantrack("retro", "--demo", "--json").stdout)

    assert sorted((one["type"], one["occurrences"]) for one in report["proposals"]) == [
        ("command", 3),
        ("environment", 2),
        ("gate", 2),
        ("rule", 1),
        ("rule", 4),
        ("rule", 4),
    ]
    assert [one["sessions"] for one in report["patterns"]] == [3]
    assert len(report["episodes"]) == 1
    assert max(map(len, plantrack("retro", "--demo").stdout.splitlines())) <= 80
