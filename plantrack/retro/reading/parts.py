"""What a model is given: the moments that it has yet to read, in parts that fit the caps."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import groupby
from typing import TypeVar

from plantrack import settings
from plantrack.analysis.records import Moment, digest
from plantrack.core.base.files import Json
from plantrack.llm.request import Limits, Request, tokens_in
from plantrack.retro.finding import Finding
from plantrack.retro.period import Period
from plantrack.retro.project import Project
from plantrack.retro.reading import rules
from plantrack.retro.reading.digest import brief_line, lines, short, worth_reading
from plantrack.retro.reading.task import INSTRUCTIONS, SCHEMA
from plantrack.transcripts.projects import name_of

T = TypeVar("T")
Line = tuple[Moment, str]

_BRIEF_KINDS = ("correction", "rejection", "tool_error", "review")
# The shares of a request that the written rules, the earlier findings and the drafts may take.
_RULES, _EARLIER, _DRAFTS = 0.16, 0.1, 0.06
_DRAFT_MOMENTS = 20
_LEAST_ROOM = 500  # tokens for moments
_LINE_TOKENS, _HEADING_TOKENS = 8, 25  # for a line's id, and a session's heading


def _tokens(value: object) -> int:
    return tokens_in(json.dumps(value, ensure_ascii=False)) + 1


def _fitting(rows: list[T], tokens: float) -> list[T]:
    """The first rows, as many as fit in so many tokens."""
    for count, row in enumerate(rows):
        tokens -= _tokens(row)
        if tokens < 0:
            return rows[:count]
    return rows


def draft_id(draft: Finding) -> str:
    return "d-" + digest(draft.key, draft.moments[0].id)


def _earlier(period: Period, project: str, deep: bool) -> list[Json]:
    """The `earlier` list of a request: the accepted fixes and, if `deep`, the rejected proposals,
    open findings and leads."""
    rows = [
        {"id": fix.id, "status": "accepted", "since": f"{fix.accepted:%Y-%m-%d}", "text": fix.text}
        | ({"theme": fix.reason} if fix.reason and deep else {})
        for fix in period.workspace(project).fixes
    ]
    known = [one for one in period.ledger.proposals if one.project == project and one.text]
    shown_as = {one.note: one for one in known}
    for one in reversed(known if deep else []):
        if one.status == "rejected":
            rows.append({"id": one.id, "status": "rejected", "text": one.text})
    notes = period.ledger.notebook(project).notes if deep else []
    for note in sorted(
        notes, key=lambda note: (note.kind != "lead", note.read_until), reverse=True
    ):
        proposal = shown_as.get(note.id)
        if note.kind == "lead":
            rows.append({"id": note.id, "status": "lead", "text": note.theme})
        elif note.kind == "finding" and (proposal is None or proposal.status == "open"):
            row = {"id": proposal.id if proposal else note.id, "status": "open"}
            rows.append(row | {"theme": note.theme, "text": note.text})
    return [{key: short(value, 400) for key, value in row.items()} for row in rows]


@dataclass(frozen=True, eq=False)
class Part:
    project: str
    lines: list[Line]
    partial: bool  # the project has other moments that count, and that this part lacks

    @property
    def moments(self) -> list[Moment]:
        return [moment for moment, _ in self.lines]

    def rows(self) -> Iterator[str]:
        for _, session in groupby(self.lines, lambda line: line[0].session):
            own = list(session)
            source = own[0][0].source
            yield f"== a session with {source.host}, {source.ts:%Y-%m-%d} =="
            yield from (f"{moment.id} {text}" for moment, text in own)


class Plan:
    """The parts of one reading. `deep` reads every moment, and otherwise it is `--llm`."""

    def __init__(
        self, period: Period, drafts: list[Finding], deep: bool, again: bool = False
    ) -> None:
        self.period, self.deep = period, deep
        self.again = again  # it also reads what has been read
        self.drafts = [draft for draft in drafts if draft.type != "permission"]
        chosen = settings.load()
        self.limits: Limits = chosen.deep if deep else chosen.llm
        self._size = self.limits.max_input_tokens
        if deep:
            self._size = min(self._size, chosen.deep.part_tokens)
        self._rules: dict[str, list[str]] = {}
        self._over_budget: dict[str, bool] = {}
        for name, project in period.projects.items():
            workspace = period.workspace(name)
            self._rules[name] = _fitting(rules.rows(project, workspace), self._size * _RULES)
            self._over_budget[name] = workspace.heaviest_load(project)[0] > chosen.retro.load_budget
        self.parts = [part for one in period.projects.values() for part in self._parts(one)]
        self.left_out = 0  # moments
        self.cap = ""  # the setting that left them out

    def already_read(self, project: str) -> set[str]:
        if self.again:
            return set()
        notebook = self.period.ledger.notebook(project)
        return notebook.read if self.deep else notebook.read | notebook.skimmed

    def _lines(self, moments: list[Moment]) -> list[Line]:
        """Each moment with its digest line, ordered by session: sessions that ran side by side are
        unreadable when mixed."""
        by_session: dict[str, list[Moment]] = defaultdict(list)
        for moment in moments:
            by_session[moment.session].append(moment)
        ordered = [moment for session in by_session.values() for moment in session]
        if self.deep:
            return lines(ordered, self.period.history)
        return [(moment, brief_line(moment, self.period.history)) for moment in ordered]

    def _wanted(self, project: Project) -> list[Moment]:
        moments = worth_reading(project.since(self.period.since).moments, project.history)
        if self.deep:
            return moments
        cited = {id for draft in self.drafts if draft.fix for id in draft.ids}
        friction = (moment for moment in moments if moment.kind in _BRIEF_KINDS)
        return [one for one in friction if one.id in cited or self.period.is_current(one)]

    def _parts(self, project: Project) -> list[Part]:
        """Split the project's digest into parts: one with all moments if they fit, and otherwise as
        many as the unread moments need."""
        moments = self._wanted(project)
        whole = Part(project.name, self._lines(moments), partial=False)
        if self.request(whole).tokens <= self._size:
            return [whole] if moments else []
        read = self.already_read(project.name)
        unread = self._lines([moment for moment in moments if moment.id not in read])
        # Each part's findings join `earlier` for the next, so room is kept for them.
        empty = self.request(Part(project.name, [], partial=True)).tokens
        room = max(self._size * (1 - _EARLIER - _DRAFTS) - empty, _LEAST_ROOM)
        pieces = list(_cut(unread, room))[: None if self.deep else 1]
        return [Part(project.name, piece, partial=True) for piece in reversed(pieces)]

    def data(self, part: Part) -> Json:
        here = {moment.id for moment in part.moments}
        drafts = [
            {"id": draft_id(draft), "text": short(draft.text, 400), "moments": shown}
            for draft in sorted(self.drafts, key=lambda draft: -draft.sessions)
            if (shown := [one.id for one in draft.moments if one.id in here][-_DRAFT_MOMENTS:])
            if self.deep or draft.fix
        ]
        project = self.period.projects[part.project]
        earlier = _earlier(self.period, project.name, self.deep)
        return {
            "project": short(name_of(project.name), 100),
            "rules": self._rules[project.name],
            "over_budget": self._over_budget[project.name],
            "earlier": _fitting(earlier, self._size * _EARLIER),
            "partial": part.partial,
            "drafts": _fitting(drafts, self._size * _DRAFTS),
            "moments": list(part.rows()),
        }

    def request(self, part: Part) -> Request:
        return Request(INSTRUCTIONS, json.dumps(self.data(part), ensure_ascii=False), SCHEMA)

    def most_tokens(self, part: Part) -> int:
        """The most tokens that the part's request can have. A later part of a project also carries
        the findings of the earlier ones."""
        is_later = any(one.project == part.project for one in self.parts[: self.parts.index(part)])
        return self.request(part).tokens + (int(self._size * _EARLIER) if is_later else 0)

    def keep_unread(self) -> None:
        """Leave out the projects that have no new moment."""
        self.parts = [
            part
            for part in self.parts
            if not self.already_read(part.project).issuperset(one.id for one in part.moments)
        ]

    def apply_caps(self, price: Callable[[int], float | None] | None = None) -> None:
        """Drop the oldest parts until the rest fit the caps on tokens, calls and dollars. With no
        `price`, the person's own agent reads, and only tokens are capped."""
        kept: list[Part] = []
        tokens, dollars = 0, 0.0
        most_usd = settings.load().deep.max_usd if self.deep else float("inf")
        for part in sorted(self.parts, key=_newest, reverse=True):
            tokens += self.most_tokens(part)
            dollars += (price(self.most_tokens(part)) or 0.0) if price else 0.0
            if tokens > self.limits.max_input_tokens:
                self.cap = "max_input_tokens"
            elif price and len(kept) >= self.limits.max_calls:
                self.cap = "max_calls"
            elif dollars > most_usd:
                self.cap = "max_usd"
            if self.cap:
                self.left_out += len(part.lines)
            else:
                kept.append(part)
        self.parts = [part for part in self.parts if part in kept]

    def json(self) -> Json:
        return {
            "parts": len(self.parts),
            "tokens": sum(self.request(part).tokens for part in self.parts),
            "moments": sum(len(part.lines) for part in self.parts),
            "moments_left_out": self.left_out,
            "cap": self.cap,
        }

    def joined(self) -> list[Part]:
        """The parts, merged into one for each project, for an agent that can read them all at
        once."""
        whole = []
        for project, own in groupby(self.parts, lambda part: part.project):
            parts = list(own)
            is_partial = parts[0].partial and bool(self.already_read(project) or self.left_out)
            every = [line for part in parts for line in part.lines]
            whole.append(replace(parts[0], lines=every, partial=is_partial))
        return whole


def _newest(part: Part) -> datetime:
    return max(moment.source.ts for moment in part.moments)


def _cut(every: list[Line], room: float) -> Iterator[list[Line]]:
    """Split the lines into pieces of at most `room` tokens, and yield the newest first."""
    end, used = len(every), 0
    for at in reversed(range(len(every))):
        opens_session = at == 0 or every[at - 1][0].session != every[at][0].session
        size = _tokens(every[at][1]) + _LINE_TOKENS + (_HEADING_TOKENS if opens_session else 0)
        if used and used + size + _HEADING_TOKENS > room:
            yield every[at + 1 : end]
            end, used = at + 1, 0
        used += size
    if end:
        yield every[:end]
