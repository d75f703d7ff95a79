"""Show that a retro grows in proportion to its signals, by timing 5,000 and 20,000 distinct ones.

python benchmarks/retro_growth.py
"""

import json
import os
import random
import tempfile
import time
from datetime import UTC, datetime, timedelta
from itertools import product
from pathlib import Path

from plantrack.retro import report
from plantrack.retro.period import Period
from plantrack.transcripts import Selection, load

_PER_SESSION = 50
# Letters only: words that differ in a number would count as one.
_WORDS = [
    "".join(letters) for letters in product("bdfgklmnprtv", "aiou", "bdklmnprtv", "aiou", "kmnprx")
]


def _session(number: int, chance: random.Random) -> str:
    """Make a transcript of calls that fail or get corrected, in words that seldom repeat."""
    records: list[tuple[str, object]] = [("user", "work on the shop")]
    for at in range(_PER_SESSION):
        one, other, third = chance.sample(_WORDS, 3)
        command = chance.choice(["git add -A", f"npm run {one}", f"./{one} --{other}"])
        id, fails = f"call-{number}-{at}", at % 2 == 0
        records += [
            (
                "assistant",
                [{"type": "tool_use", "id": id, "name": "Bash", "input": {"command": command}}],
            ),
            (
                "user",
                [
                    {
                        "type": "tool_result",
                        "tool_use_id": id,
                        "is_error": fails,
                        "content": f"fatal: no {one} {third}",
                    }
                ],
            ),
        ]
        records += [("user", f"no, don't put the {one} in the {other} {third}")] * (not fails)
    start = datetime(2026, 1, 1, tzinfo=UTC) + timedelta(hours=number)
    return "".join(
        json.dumps(
            {
                "type": role,
                "uuid": f"{number}-{at}",
                "sessionId": str(number),
                "cwd": "/shop",
                "timestamp": (start + timedelta(seconds=at)).isoformat(),
                "message": {"id": f"{number}-{at}", "model": "m", "content": content, "usage": {}},
            }
        )
        + "\n"
        for at, (role, content) in enumerate(records)
    )


def seconds(signals: int) -> float:
    chance = random.Random(signals)
    with tempfile.TemporaryDirectory() as folder:
        os.environ["PLANTRACK_HOME"] = os.path.join(folder, "home")
        for number in range(signals // _PER_SESSION):
            Path(folder, f"{number}.jsonl").write_text(_session(number, chance), encoding="utf-8")
        facts = load(Selection(transcripts=(Path(folder),)))
        start = time.perf_counter()
        found = report.retro(Period(facts))
        taken = time.perf_counter() - start
    print(f"{sum(found['signals'].values()):>6,} signals: {taken:.1f} s")
    return taken


if __name__ == "__main__":
    small, large = seconds(5_000), seconds(20_000)
    print(f"4 times the signals take {large / small:.1f} times as long (16 would be quadratic)")
