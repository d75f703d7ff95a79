"""The manual cannot drift: its commands run and print what it shows, and its links work."""

import json
import re
import subprocess
from datetime import UTC, datetime
from pathlib import Path

import pytest

from plantrack.transcripts import demo

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# These install, test or benchmark PlanTrack itself, from its checkout.
OF_THE_CHECKOUT = re.compile(r"(?m)^(?:uvx? |npm |pipx? |\.ci/run).*$")
# Their output is that of a fixed example, which tests/stats/test_manual.py checks.
OF_AN_EXAMPLE = ("recall.md", "spend.md", "stats.md")


def steps(page):
    """Each piece of shell, with what the page says that it prints: None for an `sh` block."""
    found = []
    for kind, block in re.findall(r"(?ms)^```(sh|console)\n(.*?)^```", page.read_text("utf-8")):
        if kind == "console" and page.name in OF_AN_EXAMPLE:
            continue
        if kind == "console":
            found += re.findall(r"(?m)^\$ (.*)\n((?:(?!\$ ).*\n)*)", block)
        elif commands := OF_THE_CHECKOUT.sub("", block).strip():
            found.append((commands, None))
    return found


def script(page, outputs="."):
    return "\n".join(
        commands if shown is None else f"(set +x; ({commands}) > '{outputs}/{at}' 2>&1) || :"
        for at, (commands, shown) in enumerate(steps(page))
    )


@pytest.mark.parametrize(
    "page", [page for page in PAGES if script(page)], ids=lambda page: page.name
)
def test_every_command_shown_runs(page, repo, home, plantrack, tmp_path):
    transcripts = home / ".claude/projects/shop"
    transcripts.mkdir(parents=True)
    demo.write(transcripts, datetime.now(UTC))
    for file in transcripts.iterdir():
        file.write_text(file.read_text().replace(demo.PROJECT, json.dumps(str(repo))[1:-1]))
    if "plantrack init" not in script(page):
        plantrack("init")

    done = subprocess.run(
        ["bash", "-exo", "pipefail", "-c", script(page, tmp_path)],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )

    assert done.returncode == 0, done.stderr[-1500:]
    for at, (command, shown) in enumerate(steps(page)):
        if shown is not None:
            printed = (tmp_path / str(at)).read_text("utf-8").rstrip()
            pattern = ".*".join(map(re.escape, shown.rstrip().split("…")))
            assert re.fullmatch(pattern, printed, re.DOTALL), f"{command} printed:\n{printed}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_to_a_file_and_a_heading(page):
    prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"))
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)$", target.read_text(encoding="utf-8"))
            assert anchor in [
                re.sub(r"[^\w -]", "", one).lower().replace(" ", "-") for one in headings
            ]


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text(encoding="utf-8")

    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []
