"""Learnings and `check-diff` in a terminal: plain lines, since agents read them too."""

from plantrack.core.base.files import Json
from plantrack.core.base.text import one_line, plural
from plantrack.core.recall.learnings import SECTIONS


def _who(entry: Json) -> str:
    return one_line(", ".join(filter(None, [entry["author"], entry["date"]])))


def listing(report: Json) -> None:
    blocks = []
    for one in report["learnings"]:
        marks = "".join(f" [{mark}]" for mark in ("personal", "superseded") if one[mark])
        lines = [f"{one_line(one['title'])}{marks}", f"  {one_line(one['id'])} ({_who(one)})"]
        lines += [f"  Touches: {one_line(', '.join(one['touches']))}"]
        lines += [
            f"  {name}: {one_line(point)}" for key, name in SECTIONS.items() for point in one[key]
        ]
        blocks.append("\n".join(lines))
    blocks += [
        one_line(f"{entry['kind'].title()} {entry['id']}: {entry['text']}")
        for entry in report["entries"]
    ]
    print("\n\n".join(blocks) or "No learning. `plantrack learn --help` says how to write one.")


def check(report: Json) -> None:
    for one in report["conflicts"]:
        print(f"{one_line(one['file'])}:{one['line']}: {one_line(one['change'])}")
        print(f"  {one['kind'].title()} {one_line(one['id'])} ({_who(one)}):")
        print(f"  {one_line(one['reason'])}\n")
    for one in report["overlaps"]:
        place = f"{one['file']}:{one['line']}: {one['symbol']}"
        print(one_line(f"{place} also changes on {one['branch']} ({one['author']})") + "\n")
    checked, conflicts = report["checked"], len(report["conflicts"])
    print(
        plural(conflicts, "conflict") if conflicts else "No conflict",
        f"in {plural(checked['files'], 'changed file')}",
        f"(learnings, decisions and pitfalls checked: {checked['entries']}).",
    )
    if conflicts:
        print("Take the change back, or supersede what it goes against and say why.")
