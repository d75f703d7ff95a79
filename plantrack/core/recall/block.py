"""Compose the state block, within its budget, from the sections in the hook cache."""

from __future__ import annotations

import os

from ..base import times
from ..base.files import Json
from ..checkout import activity, config
from ..checkout.repo import Repo

TYPE_CHECKING = False
if TYPE_CHECKING:
    # An entry's line in parts, each shortened on its own: a long text cannot push out the rest.
    Line = list[str]

LIMIT = 3000
HEADER = "[PlanTrack] The project's journal. Trust it over your memory of this conversation."
WIDEST = 400
_NARROWER = (160, 120, 80, 50, 30)
_FILES_SHOWN = 6
_SEMI = ("blockers", "pinned", "thread", "notice", "checkpoint", "goal", "criteria", "tasks")
_LEVELS = {"no": (), "semi": _SEMI, "semi+": (*_SEMI, "bugs", "decisions", "pitfalls")}


def handoff_level(settings: Json, session: Json | None = None) -> str:
    """A session's handoff level: the one chosen for it or in `PLANTRACK_HANDOFF`, else its type's,
    else the setting."""
    chosen = (session or {}).get("chosen_handoff") or os.environ.get(
        "PLANTRACK_HANDOFF", ""
    ).lower()
    if chosen in config.HANDOFF_LEVELS:
        return str(chosen)
    kind = settings["session_types"][session_type(settings, session)]
    return str(kind.get("handoff", settings["handoff"]))


def session_type(settings: Json, session: Json | None = None) -> str:
    asked = (session or {}).get("chosen_type"), os.environ.get("PLANTRACK_SESSION_TYPE")
    known = settings["session_types"]
    return str(next(one for one in (*asked, settings["session_type"], "work") if one in known))


def compose(repo: Repo, view: Json, level: str = "full", extra: list[Json] | None = None) -> str:
    """The block; empty when there is nothing to say. `extra` sections follow the thread."""
    now = times.now()
    current = [one for one in view["sections"] if one.get("expires", now) >= now]
    sections = [_with_files(repo, view, one) for one in current]
    at = sum(one["key"] in ("blockers", "pinned", "thread", "checkpoint") for one in sections)
    sections[at:at] = extra or []
    wanted = _LEVELS.get(level)
    return fit([one for one in sections if wanted is None or one["key"] in wanted])


def section(
    key: str, title: str, lines: list[Line], total: int = 0, more: str = "", weight: int = 1
) -> Json:
    """Make a section of the block. `lines` are in order of importance, and `more` is the command
    that shows all `total` of them."""
    total = total or len(lines)
    return {
        "key": key,
        "title": title,
        "lines": lines,
        "total": total,
        "more": more,
        "weight": weight,
    }


def fit(sections: list[Json]) -> str:
    """Render sections within the block's limit. If they do not fit, lines are shortened and
    dropped, and each section gets room in proportion to its weight."""
    if not sections:
        return ""
    whole = _render(sections, [len(one["lines"]) for one in sections], WIDEST)
    if len(whole) <= LIMIT:
        return whole
    counts = [len(one["lines"]) if one["key"] == "pinned" else 1 for one in sections]
    # Narrow enough to leave room for more than each section's first line.
    roomy = (w for w in _NARROWER if len(_render(sections, counts, w)) <= LIMIT * 0.75)
    width = next(roomy, _NARROWER[-1])
    used = [len(_line(one, 0, width)) for one in sections]
    room = LIMIT - len(_render(sections, counts, width))
    growing = {at for at, one in enumerate(sections) if len(one["lines"]) > counts[at]}
    while growing:
        at = min(growing, key=lambda at: (used[at] / sections[at]["weight"], at))
        cost = len(_line(sections[at], counts[at], width)) + 1
        if cost <= room:
            room, used[at], counts[at] = room - cost, used[at] + cost, counts[at] + 1
        else:
            growing.remove(at)
        if counts[at] == len(sections[at]["lines"]):
            growing.remove(at)
    return _render(sections, counts, width)[:LIMIT]


def _render(sections: list[Json], counts: list[int], width: int) -> str:
    lines = [HEADER]
    for one, count in zip(sections, counts):
        shown = [_line(one, at, width) for at in range(count)]
        lines += [one["title"], *shown] if one["title"] else shown
        if count < one["total"]:
            lines.append(f"  (+{one['total'] - count} more: `{one['more']}`)")
        elif one["more"] and any(
            len(part) > _room(one, width) for line in one["lines"] for part in line
        ):
            lines.append(f"  (in full: `{one['more']}`)")
    return "\n".join(lines)


def _room(one: Json, width: int) -> int:
    """The most characters for each part of a section's lines. Pins are not cut, and the goal and
    the checkpoint get more room, because work resumes from them."""
    if one["key"] == "pinned":
        return LIMIT
    return min(width * 3, WIDEST) if one["key"] in ("goal", "checkpoint") else width


def _line(one: Json, at: int, width: int) -> str:
    parts, width = one["lines"][at], _room(one, width)
    return "- " + "".join(part if len(part) <= width else part[: width - 1] + "…" for part in parts)


def _with_files(repo: Repo, view: Json, one: Json) -> Json:
    """A section with the active thread's latest files added, if it is the thread's. They change too
    often to be cached."""
    if one["key"] != "thread":
        return one
    recent = activity.trail(repo, view["thread"]["uid"], "file", recent=16_000)
    touched = [path for path in view["thread"]["files"] if path not in recent] + recent
    if not touched:
        return one
    names = ", ".join(reversed(touched[-_FILES_SHOWN:]))
    if not names.isprintable():
        from ..base.text import one_line

        names = one_line(names)
    others = ", …" if len(touched) > _FILES_SHOWN else ""
    return {**one, "lines": [[*one["lines"][0], f" | files: {names}{others}"]]}
