"""The digest of `--deep`: each project's moments, in parts that fit a request and the caps."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

from plantrack import settings
from plantrack.analysis.records import Moment, digest
from plantrack.core.base.files import Json
from plantrack.llm.request import Request, tokens_in
from plantrack.retro.detectors.base import Finding, Project
from plantrack.retro.findings.week import Week
from plantrack.retro.signals.digest import line, short
from plantrack.retro.synthesis.brief import fitting
from plantrack.retro.synthesis.task import INSTRUCTIONS, SCHEMA
from plantrack.transcripts.projects import name_of

_LEAST_ROOM = 500
_HEADING = 20  # the tokens of a session's heading


def request(data: Json) -> Request:
    return Request(INSTRUCTIONS, json.dumps(data, ensure_ascii=False), SCHEMA)


def draft_id(draft: Finding) -> str:
    return "d-" + digest(draft.key, draft.moments[0].id)


@dataclass(frozen=True)
class Part:
    project: str
    context: Json  # what every part of the project is given
    drafts: list[Finding]
    lines: list[tuple[Moment, str]]
    partial: bool = False

    def _moments(self) -> Iterator[str]:
        session = None
        for moment, text in self.lines:
            if session != (session := moment.session):
                yield f"== a session, {moment.source.ts:%Y-%m-%d} =="
            yield text

    @cached_property
    def data(self) -> Json:
        here = {moment.id for moment, _ in self.lines}
        drafts = [one for one in self.drafts if any(m.id in here for m in one.moments)]
        return self.context | {
            "partial": self.partial,
            "drafts": list(map(_draft, drafts)),
            "moments": list(self._moments()),
        }

    @cached_property
    def request(self) -> Request:
        return request(self.data)


def _draft(draft: Finding) -> Json:
    return {"id": draft_id(draft), "text": short(draft.text, 300)}


def _earlier(week: Week, name: str) -> list[Json]:
    """What was decided, and what a model found before: fixed methods know their own again."""
    rows = [(fix.id, "accepted", fix.text) for fix in week.workspaces[name].fixes]
    found = [p for p in reversed(week.ledger.proposals) if p.project == name and p.text]
    rows += [(p.id, p.status, p.text) for p in found if p.status == "rejected"]
    rows += [(p.id, p.status, p.text) for p in found if p.status == "open" and p.read]
    return [{"id": id, "status": status, "text": short(text, 300)} for id, status, text in rows]


def _context(week: Week, project: Project, size: int) -> Json:
    rules = [short(rule.text, 400) for rule in project.rules if rule.since is None]
    earlier = _earlier(week, project.name)
    return {
        "project": short(name_of(project.name), 100),
        "rules": rules[: fitting(rules, size // 6)],
        "earlier": earlier[: fitting(earlier, size // 10)],
    }


def _lines(week: Week, project: Project) -> list[tuple[Moment, str]]:
    """Session by session, since sessions that run side by side are unreadable when mixed."""
    by_session: dict[str, list[Moment]] = defaultdict(list)
    for moment in filter(week.is_current, project.moments):
        by_session[moment.session].append(moment)
    moments = (moment for group in by_session.values() for moment in group)
    return [(moment, f"{moment.id} {line(moment, week.history)}") for moment in moments]


def _cut(lines: list[tuple[Moment, str]], room: int) -> Iterator[list[tuple[Moment, str]]]:
    """The newest first. A cut falls where a hash says, among the places that nearly fill a part,
    so that most parts stay the same, and their answers cached, as the window moves on."""
    end = len(lines)
    while end:
        start, used, places = end, 0, []
        while start:
            moment, text = lines[start - 1]
            opens = start == 1 or lines[start - 2][0].session != moment.session
            used += tokens_in(json.dumps(text, ensure_ascii=False)) + 1 + _HEADING * opens
            if used > room and start < end:
                break
            start -= 1
            places += [(not opens, moment.id, start)] if 10 * used >= 7 * room else []
        start = min(places)[2] if start and places else start
        yield lines[start:end]
        end = start


def _parts(week: Week, project: Project, drafts: list[Finding], size: int) -> list[Part]:
    context = _context(week, project, size)
    drafts = [one for one in drafts if one.project == project.name and one.type != "permission"]
    drafts = sorted(drafts, key=lambda one: -one.sessions)
    drafts = drafts[: fitting(list(map(_draft, drafts)), size // 10)]
    fixed = request(context | {"partial": False, "drafts": list(map(_draft, drafts))}).tokens
    pieces = list(_cut(_lines(week, project), max(size - fixed - 2 * _HEADING, _LEAST_ROOM)))
    return [Part(project.name, context, drafts, piece, len(pieces) > 1) for piece in pieces]


@dataclass(frozen=True)
class Plan:
    parts: list[Part]  # project by project, the oldest first
    left_out: int = 0  # moments
    cap: str = ""  # the setting that left them out

    @property
    def tokens(self) -> int:
        return sum(part.request.tokens for part in self.parts)

    @property
    def moments(self) -> list[Moment]:
        return [moment for part in self.parts for moment, _ in part.lines]

    @property
    def merges(self) -> int:
        return sum(count > 1 for count in Counter(part.project for part in self.parts).values())

    def json(self) -> Json:
        size = {"parts": len(self.parts), "tokens": self.tokens, "moments": len(self.moments)}
        return size | {"moments_left_out": self.left_out, "cap": self.cap}


def plan(
    week: Week,
    drafts: list[Finding],
    limits: settings.Deep,
    price: Callable[[Request], float | None] | None = None,
) -> Plan:
    """The newest parts that the caps allow. With no `price`, no call of ours is made to cap."""
    size = min(limits.part_tokens, limits.max_input_tokens)
    every = [part for one in week.projects.values() for part in _parts(week, one, drafts, size)]
    every.sort(key=lambda part: part.lines[-1][0].source.ts, reverse=True)
    kept: list[Part] = []
    tokens, dollars, cap = 0, 0.0, ""
    for part in every:
        tokens += part.request.tokens
        dollars += (price and price(part.request)) or 0.0
        over = {
            "max_input_tokens": tokens > limits.max_input_tokens,
            "max_calls": price is not None and len(kept) >= limits.max_calls,
            "max_usd": dollars > limits.max_usd,
        }
        if cap := next((name for name in over if over[name]), ""):
            break
        kept.append(part)
    left_out = sum(len(part.lines) for part in every[len(kept) :])
    kept.sort(key=lambda part: (part.project, part.lines[0][0].source.ts))
    return Plan(kept, left_out, cap)


def brief(whole: Plan, number: int | None = None) -> Json:
    """For the person's own agent: one part, or each project's parts as one."""
    if number is not None:
        projects = [whole.parts[number - 1].data]
    else:
        joined: dict[str, Part] = {}
        for part in whole.parts:
            before = joined[part.project].lines if part.project in joined else []
            joined[part.project] = Part(
                part.project, part.context, part.drafts, before + part.lines
            )
        projects = [part.data for part in joined.values()]
    head = {"schema": 1, "instructions": INSTRUCTIONS, "answer_schema": SCHEMA, "part": number}
    return head | whole.json() | {"projects": projects}
