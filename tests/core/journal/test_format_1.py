"""The files in `format_1/` were written, and listed, by the first release."""

import json
import shutil
from pathlib import Path

from plantrack.core import api

STORED = Path(__file__).with_name("format_1")


def test_a_journal_of_the_first_release_opens_whole_and_gains_a_backup(repo, human, git):
    for name, place in {"shared.jsonl": "events", "local.jsonl": "local"}.items():
        (repo / ".plantrack" / place).mkdir(parents=True)
        shutil.copy(STORED / name, repo / ".plantrack" / place / "events.jsonl")
    written, listed = (
        [json.loads(line) for line in (STORED / name).read_text().splitlines()]
        for name in ("local.jsonl", "listed.jsonl")
    )

    assert api.read_events(human.repo) == written
    for decision in listed[1]["decisions"]:
        decision |= {"pinned": False, "resembles": []}
    assert [human.data(name) for name in ("bugs", "decisions")] == listed
    human("bug another")
    git("clean", "-qfdx")
    assert api.read_events(human.repo)[:-1] == written
