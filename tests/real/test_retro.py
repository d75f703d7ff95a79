"""The whole loop, with the real Claude Code at the point where a guard must stop it."""

import json
from datetime import UTC, datetime, timedelta

from tests.real.mock import shell
from tests.support.claude import Session

RULE = "Never run `git add -A` or `git add .`: stage the files that you changed, by name."


def test_three_weeks_from_a_friction_to_a_guard_that_worked(repo, claude, mock, plantrack, git):
    def day(number):
        return datetime.now(UTC) + timedelta(days=number)

    def week(days, careless):
        for number in days:
            session = Session(cwd=repo, start=day(number)).prompt("commit the cart").edit("cart.py")
            if careless:
                session.bash("git add -A").prompt("no, stage files by name")
            session.bash("git add cart.py").say("Committed.").save()

    def retro(until):
        return json.loads(plantrack("retro", "--json", "--until", day(until).isoformat()).stdout)

    def proposals(report):
        return [(one["id"], one["type"], one["text"]) for one in report["proposals"]]

    def verdicts(report):
        return [(fix["id"], fix["verdict"]) for fix in report["effect"]]

    def age_the_journal(days):
        """A week passes for the accepted fixes, and for the transcripts."""
        files = [*repo.glob(".plantrack/*/*.jsonl"), *claude.transcripts.rglob("*.jsonl")]
        for file in files:
            records = [json.loads(line) for line in file.read_text().splitlines()]
            for record in records:
                for key in record.keys() & {"ts", "timestamp"}:
                    moment = datetime.fromisoformat(record[key]) - timedelta(days=days)
                    record[key] = moment.isoformat(timespec="milliseconds")
            file.unlink()
            file.write_text(
                "".join(json.dumps(one, separators=(",", ":")) + "\n" for one in records)
            )
        plantrack("forget", "--yes", "--all")

    plantrack("init")
    week([-5, -4, -3, -2], careless=True)
    assert proposals(retro(0)) == [("f1", "rule", RULE)]
    plantrack("retro", "accept", "f1")
    claude.run("hello")
    assert RULE in mock.last

    week([1, 2, 3, 4], careless=True)
    age_the_journal(7)
    second = retro(0)
    assert verdicts(second) == [("f1", "still happening")]
    assert proposals(second) == [("f2", "hook", RULE)]
    assert (
        "stopped 8 calls that you corrected, and 0 of 8 others"
        in second["proposals"][0]["notes"][1]
    )
    assert "Accepted f2" in claude.run("/pt retro accept f2")

    (repo / ".env").write_text("not for git\n")
    claude.run("stage it", shell("cd . && git add -A"), shell('echo "git add -A" > said'))
    assert git("diff", "--cached", "--name-only") == ""
    assert any("hook error" in line and RULE in line for line in mock.last.splitlines())
    assert (repo / "said").read_text() == "git add -A\n"
    assert verdicts(retro(0.01)) == [("f1", "still happening"), ("f2", "too early to tell")]

    week([1, 2, 2.5, 3, 3.5, 4, 5, 6], careless=False)
    third = retro(7)
    assert verdicts(third) == [("f1", "still happening"), ("f2", "worked")]
    assert proposals(third) == []
