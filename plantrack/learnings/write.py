"""Write a learning: a short Markdown file that is superseded, and never rewritten."""

import json
import os
import re
import unicodedata
from dataclasses import dataclass, field, replace
from datetime import date
from pathlib import Path
from typing import Any

from plantrack.core import api
from plantrack.core.base import files, limits
from plantrack.core.base.errors import PlanTrackError
from plantrack.core.base.redact import NOTICE, redact
from plantrack.core.base.text import one_line
from plantrack.core.checkout import touches
from plantrack.core.recall import learnings

FORMAT = 1


@dataclass(frozen=True)
class Draft:
    title: str
    touches: list[str]
    decided: list[str] = field(default_factory=list)
    ruled_out: list[str] = field(default_factory=list)
    watch_out: list[str] = field(default_factory=list)
    tokens: int | None = None
    supersedes: str = ""

    @property
    def texts(self) -> list[str]:
        return [self.title, *self.touches, *self.decided, *self.ruled_out, *self.watch_out]

    @property
    def notice(self) -> str:
        """A line that tells the author that a secret was hidden in the draft, or "" if none was."""
        return f"\n{NOTICE}" if any(redact(text) != text for text in self.texts) else ""


def _clean(text: str) -> str:
    return one_line(redact(text))


def new_id(title: str) -> str:
    """An id for a new learning: the date, the title's first words, and a random end that keeps two
    people's files apart."""
    plain = unicodedata.normalize("NFKD", _clean(title)).encode("ascii", "ignore").decode().lower()
    words = re.findall(r"[a-z0-9]+", plain)[:6]
    return "-".join([date.today().isoformat(), *(word[:16] for word in words), os.urandom(2).hex()])


def text(draft: Draft, caller: api.Caller, project: str = "") -> str:
    """The learning as a Markdown file with front matter. Values are quoted as JSON, which is YAML
    too, so that no title can add a field."""

    def quoted(value: str) -> str:
        return json.dumps(_clean(value), ensure_ascii=False)

    author = f"{caller.name} (agent)".strip() if caller.agent else caller.name
    lines = [
        "---",
        f"format: {FORMAT}",
        f"title: {quoted(draft.title)}",
        f"author: {quoted(author)}",
        f"date: {date.today()}",
    ]
    if draft.tokens is not None:
        lines.append(f"cost: {{ tokens: {draft.tokens} }}")
    if draft.supersedes:
        lines.append(f"supersedes: {quoted(draft.supersedes)}")
    if project:
        lines.append(f"project: {json.dumps(project)}")
    lines += ["touches:", *(f"  - {quoted(touch)}" for touch in draft.touches), "---"]
    for key, heading in learnings.SECTIONS.items():
        if points := [_clean(point) for point in getattr(draft, key) if point.strip()]:
            lines += ["", f"## {heading}", "", *(f"- {point}" for point in points)]
    return "\n".join(lines) + "\n"


def _superseded(repo: api.Repo, name: str, personal: bool) -> dict[str, Any]:
    name = os.path.basename(name).removesuffix(".md")
    known = [one for one in learnings.load(repo) if not one["superseded"]]
    found = [one for one in known if one["id"] == name] or [
        one for one in known if name in one["id"]
    ]
    if len(found) != 1:
        problem = f"{len(found)} learnings match" if found else "No learning in force matches"
        raise PlanTrackError(
            f"{problem} {one_line(name)}.", "`plantrack learnings` lists their ids."
        )
    if personal != found[0]["personal"]:
        remedy = "Leave --personal out." if personal else "Add --personal."
        raise PlanTrackError(
            "A personal learning and a shared one cannot supersede each other.", remedy
        )
    return found[0]


def save(repo: api.Repo, caller: api.Caller, draft: Draft, personal: bool = False) -> Path:
    repo.refuse_if_cut_off()
    limits.check_text(sum(map(len, draft.texts)), "That learning")
    named = touches.as_stored(repo, draft.touches)
    old = _superseded(repo, draft.supersedes, personal) if draft.supersedes else {}
    named = named or list(old.get("touches", []))
    if not _clean(draft.title):
        raise PlanTrackError("A learning needs a title.", "Say in a few words what was learnt.", 2)
    if not named:
        raise PlanTrackError(
            "A learning that touches nothing would never be handed to an agent.",
            "Add --touches PATH (or a glob, or a symbol), or use `plantrack decide`.",
            2,
        )
    whole = replace(draft, touches=named, supersedes=old.get("id", ""))
    folder = Path(learnings.personal_folder() if personal else learnings.shared_folder(repo))
    path = folder / f"{new_id(draft.title)}.md"
    try:
        folder.mkdir(parents=True, exist_ok=True, mode=0o700 if personal else 0o777)
        project = (repo.main or repo.root) if personal else ""
        files.replace(str(path), text(whole, caller.at(repo), project).encode())
    except OSError as error:
        raise PlanTrackError(
            f"Cannot write {path}: {error.strerror}. Nothing was saved.",
            "Check the folder's permissions, and the free space.",
        ) from error
    return path


def session_tokens(session: str) -> int | None:
    """What the calling session has read and written so far, cache reads apart."""
    import polars as pl

    from plantrack.transcripts import Selection, load

    try:
        turns = load(Selection(all_projects=True)).turns.filter(pl.col("session") == session)
    except PlanTrackError:
        return None  # The learning matters more than its cost.
    total = turns.select(pl.sum_horizontal("input", "output", "cache_write").sum()).collect().item()
    return int(total) or None
