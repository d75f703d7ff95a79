"""Are the verdicts on fixes true? Accept fixes half way through real histories, and compare.

    python benchmarks/verdicts.py CLONES [NAME...]

CLONES is as for `score.py`. The first half of a history is dated to end now, and its proposals are
accepted. The second half follows twice: as it went, and cured, with the lines that show each fix's
cause blanked. A cure counts where the key shows that cause in three later sessions.
"""

import argparse
import tempfile
from collections import Counter
from collections.abc import Collection
from datetime import UTC, datetime, timedelta
from pathlib import Path

from histories import (
    TIME,
    Json,
    find_clone,
    git,
    make_folders,
    plantrack,
    read_keys,
    read_sessions,
    retro,
    shifted,
)

SEEN, GOOD_NEWS = ("still happening", "improved"), ("worked", "not seen since", "improved")


def write(
    scratch: Path, sessions: dict[int, bytes], shift: timedelta, blanked: Collection[str] = ()
) -> None:
    for number, data in sessions.items():
        lines = enumerate(shifted(data, shift).split(b"\n"), 1)
        kept = (b"{}" if f"{number}:{at}" in blanked else line for at, line in lines)
        (scratch / "sessions" / f"{number:03}.jsonl").write_bytes(b"\n".join(kept))


def times(sessions: Collection[bytes]) -> list[datetime]:
    found = (time for data in sessions for time in TIME.findall(data))
    return sorted(datetime.fromisoformat(time.decode()) for time in found)


def cited(item: Json, key: Json) -> set[str]:
    lines = (f"{int(Path(one['file']).stem)}:{one['line']}" for one in item["sources"])
    return {key["results"].get(line, line) for line in lines}


def comebacks(fix: Json, key: Json, later_sessions: Collection[int]) -> set[str]:
    """The moments in `later_sessions` at which a fix's cause came back. They are taken from each
    finding of the key that holds a third of the fix's evidence."""
    own = cited(fix, key)
    same = (one for one in key["findings"] if 3 * len(own & set(one["moments"])) >= len(own))
    moments = (moment for finding in same for moment in finding["moments"])
    return {moment for moment in moments if int(moment.partition(":")[0]) in later_sessions}


def trial(scratch: Path, sessions: list[bytes], key: Json) -> Counter[str]:
    git(make_folders(scratch, sessions), "init")
    plantrack(scratch, "init")
    dated = [(number, data) for number, data in enumerate(sessions) if TIME.search(data)]
    dated.sort(key=lambda pair: min(TIME.findall(pair[1])))
    first, second = dict(dated[: len(dated) // 2]), dict(dated[len(dated) // 2 :])
    now, later = datetime.now(UTC).replace(tzinfo=None, microsecond=0), times(second.values())
    write(scratch, first, now - timedelta(minutes=1) - times(first.values())[-1])
    proposals = retro(scratch, "--json")["proposals"]
    fixes = [one for one in proposals if one["type"] not in ("permission", "command")]
    for fix in fixes:
        plantrack(scratch, "retro", "accept", fix["id"], "--no-commit")
    shift = now + timedelta(hours=1) - later[0]

    def verdicts(blanked: Collection[str] = ()) -> dict[str, Json]:
        write(scratch, second, shift, blanked)
        until = f"{later[-1] + shift + timedelta(hours=1):%Y-%m-%dT%H:%M:%SZ}"
        judged = retro(scratch, "effect", "--json", "--until", until)["fixes"]
        return {one["id"]: one for one in judged}

    back = {fix["id"]: comebacks(fix, key, second) for fix in fixes}
    real = verdicts()
    causes = set().union(*back.values(), *(cited(one, key) for one in real.values()))
    cured = verdicts(causes | {call for call, end in key["results"].items() if end in causes})
    counts = Counter(fixes=len(fixes))
    for id, moments in back.items():
        is_curable = len({moment.partition(":")[0] for moment in moments}) >= 3
        counts["back"] += bool(moments)
        counts["seen"] += real[id]["verdict"] in SEEN and bool(moments & cited(real[id], key))
        counts["false"] += real[id]["verdict"] == "worked" and bool(moments)
        counts["cures"] += is_curable
        counts["good"] += is_curable and cured[id]["verdict"] in GOOD_NEWS
    return counts


def summary(name: str, counts: Counter[str]) -> str:
    return (
        f"{name}: {counts['seen']} of {counts['back']} comebacks seen, {counts['false']} of "
        f"{counts['fixes']} fixes falsely worked, {counts['good']} of {counts['cures']} cures told"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path)
    parser.add_argument("names", nargs="*")
    options, total = parser.parse_args(), Counter[str]()
    for name, key in read_keys(options.names):
        sessions = read_sessions(find_clone(options.clones, key), key)
        with tempfile.TemporaryDirectory() as folder:
            counts = trial(Path(folder).resolve(), sessions, key)
        print(summary(name, counts), flush=True)
        total += counts
    print(summary("all", total))


if __name__ == "__main__":
    main()
