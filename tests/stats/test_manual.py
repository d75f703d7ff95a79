"""The output in the manual's `console` blocks is what the commands print for a small example.

After a change of output, `REWRITE_DOCS=1 pytest tests/stats/test_manual.py` writes it in.
"""

import os
import re
from datetime import UTC, datetime
from pathlib import Path

import pytest

from plantrack.transcripts import selection
from tests.support.conversation import Conversation

DOCS = Path(__file__).parents[2] / "docs"
# A block that shows one section of the output starts with `…` and that section's heading.
BLOCK = re.compile(r"(?ms)^(```console\n\$ plantrack ([^\n]*)\n(?:…\n([^\n]*)\n)?)(.*?)^```")


def session(id, day, branch, request):
    one = Conversation(id, start=f"2026-03-{day}T09:00:00Z", startup=24_000, gitBranch=branch)
    one.prompt(request)
    one.attach("instructions", files=[{"path": "/home/dev/shop/CLAUDE.md", "content": "x" * 9_000}])
    one.attach("deferred_tools_delta", addedLines=["mcp__tracker__find_ticket"] * 500)
    return one.reads("shop/models.py", 14_000).edit("shop/models.py")


@pytest.fixture
def example(monkeypatch):
    monkeypatch.setattr(selection, "_next_second", lambda _: datetime(2026, 3, 15, tzinfo=UTC))
    cart = session("7c1e52aa-31f0", "03", "cart", "Add discount codes to the cart")
    for _ in range(3):
        cart.bash("pytest", "FAILED test_total\n" * 300, code=1).edit("shop/cart.py")
    cart.say("Done.").away(hours=2).prompt("No, that's wrong, prices are in cents")
    cart.edit("shop/cart.py").bash("pytest", "41 passed").say("Fixed.").save()
    login = session("b40d9e17-88c2", "09", "login", "Why is the login test flaky?")
    login.bash("pytest", "postgres: connection refused on port 5432", code=1)
    login.bash("docker compose up -d db", "Started").say("The database was not up.").save()
    session("e9a3c604-5d7b", "12", "main", "Rename Order.total to amount").say("Done.").save()


@pytest.mark.parametrize("name", ["stats.md", "spend.md", "recall.md"])
def test_the_output_shown_is_what_is_printed(name, example, plantrack):
    def printed(block):
        output = plantrack(*block[2].split(), env={"COLUMNS": "80"}).stdout
        if block[3]:
            output = output.split(f"\n{block[3]}\n")[1].split("\n\n")[0].rstrip() + "\n"
        return f"{block[1]}{output}```"

    page = (DOCS / name).read_text(encoding="utf-8")
    true, blocks = BLOCK.subn(printed, page)
    if os.environ.get("REWRITE_DOCS"):
        (DOCS / name).write_text(true, encoding="utf-8")

    assert blocks
    assert page == true
