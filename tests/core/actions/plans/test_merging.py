import sys

import pexpect
import pytest

PLAN = "# Login\nDone when:\n- it works\n\n## Tasks\n- [ ] route\n- [ ] test\n- [ ] test\n"


@pytest.fixture(autouse=True)
def plan(repo):
    (repo / "plan.md").write_text(PLAN)
    return repo / "plan.md"


def tasks(person):
    return [(one["text"], one["status"]) for one in person.data("plan")["phases"][0]["tasks"]]


def test_with_no_terminal_an_import_previews_and_writes_nothing(plantrack, repo):
    said = plantrack("plan", "import", "plan.md", status=1).stdout

    assert said.startswith("+ p1 Login\n+   c1 Done when: it works\n+   k1 route\n")
    assert said.endswith("Nothing was written. To import it, add --yes.\n")
    assert not (repo / ".plantrack").exists()


def test_in_a_terminal_it_asks(human):
    child = pexpect.spawn(sys.executable, ["-m", "plantrack", "plan", "import", "plan.md"])
    child.expect_exact("Import this? [y/N]")
    child.sendline("y")
    child.expect(pexpect.EOF)

    assert len(tasks(human)) == 3


def test_a_second_import_adds_only_what_is_new_and_undoes_nothing(human, plan):
    human("plan import plan.md --yes")
    human.do("task done k1 --commit HEAD", "amend k2 unit test", "retract k3 -m twice")
    assert human("plan import plan.md --yes").startswith("Nothing new")

    plan.write_text(PLAN.replace("[ ] test", "[x] Test") + "- [ ] docs\n")
    human("plan import plan.md --yes")

    assert tasks(human) == [("route", "done"), ("unit test", "done"), ("docs", "todo")]
    assert "claimed in an imported plan: ticked" in human("plan")


def test_an_agents_ticks_close_no_phase_that_has_criteria(agent, plan):
    plan.write_text("# Login (done)\nDone when:\n- [x] it works\n\n## Tasks\n- [x] route\n")

    agent("plan import plan.md --yes")

    assert agent.data("plan")["phases"][0]["status"] == "active"
    assert "only claimed" in agent.refused("phase done p1")
