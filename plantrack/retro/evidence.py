"""What happened around a moment, told from the stored facts: a transcript is never shown raw."""

from bisect import bisect_left
from dataclasses import replace
from functools import cache, partial
from operator import itemgetter
from pathlib import Path

import polars as pl

from plantrack.analysis.history import History
from plantrack.analysis.moments import call_moment, moments
from plantrack.analysis.records import Moment
from plantrack.core.base.files import Json
from plantrack.retro.episodes import episodes
from plantrack.retro.inbox import ledger
from plantrack.transcripts import Facts, Selection, load
from plantrack.transcripts.scan import databases

_BEFORE, _AFTER = 4, 3
_MOMENTS = 5


def _steps(history: History, file: str) -> list[Json]:
    """A file's conversation in order: who did what, on which line."""
    turns = history.facts.turns.filter(pl.col("file") == file, pl.col("text") != "")
    steps = [(row["line"], "you", row["text"]) for row in history.prompts if row["file"] == file]
    steps += [(line, "agent", text) for line, text in turns.select("line", "text").collect().rows()]
    for call in history.calls_in(file, 0):
        steps.append((call.line, "call", call.description))
        if call.outcome not in ("ok", "pending", "unknown"):
            steps.append((call.result_line, call.outcome, call.detail))
    for mark in history.marks_in(file):
        if mark["kind"] != "start":
            steps.append((mark["line"], mark["kind"], f"{mark['text']}\n{mark['detail'] or ''}"))
    steps.sort(key=lambda step: step[0])
    return [{"line": line, "kind": kind, "text": text.strip()} for line, kind, text in steps]


class Conversations:
    """The steps around any moment of a history. Each file's steps are worked out once."""

    def __init__(self, history: History) -> None:
        self._steps = cache(partial(_steps, history))

    def around(self, source: Json) -> list[Json]:
        steps = self._steps(source["file"])
        at = bisect_left(steps, source["line"], key=itemgetter("line"))
        return steps[max(0, at - _BEFORE) : at + _AFTER + 1]


def _around(moment: Moment, history: History) -> Json:
    source = moment.source.json()
    return {
        "source": source,
        "file_exists": history.facts.selection.demo or databases.exists(moment.file),
        "steps": Conversations(history).around(source),
    }


def evidence(facts: Facts, id: str) -> Json | None:
    """The latest moments of the signal, moment or episode with this id, each with the conversation
    around it. None if these facts do not hold the id."""
    history = History(facts)
    every = moments(history)
    if id.startswith("c-") and not any(moment.id == id for moment in every):
        every = list(map(call_moment, history.calls))
    if id.startswith("l-"):
        found = [
            s for episode in episodes(every, history) if episode.id == id for s in episode.moments
        ]
    else:
        found = [moment for moment in every if id in (moment.id, moment.signal)]
    if not found:
        return None
    return {
        "schema": 1,
        "id": id,
        "kind": found[0].kind,
        "occurrences": len(found),
        "moments": [_around(moment, history) for moment in found[-_MOMENTS:]],
    }


def search(id: str, chosen: Selection) -> Json | None:
    """Find the evidence with this id in the chosen transcripts. If none were chosen, try those that
    were last read, then this repository's, then every project's."""
    places = [chosen]
    if not (chosen.demo or chosen.transcripts):
        last = ledger.last("signals")
        paths = tuple(Path(path) for path in last.transcripts if databases.exists(path))
        places = [chosen, replace(chosen, all_projects=True)]
        if last.demo or paths:
            places.insert(0, replace(chosen, demo=last.demo, transcripts=paths))
    found = (evidence(load(place, "all"), id) for place in places)
    return next(filter(None, found), None) or _quoted(id)


def _quoted(id: str) -> Json | None:
    """The evidence with this id, from a proposal's stored quotations. It serves for a review
    comment, or when the transcript is gone."""
    for quote in (quote for proposal in ledger.read().proposals for quote in proposal.quotes):
        if quote.id == id:
            step = {"line": quote.source["line"], "kind": quote.kind, "text": quote.text}
            exists = quote.kind == "review" or databases.exists(quote.source["file"])
            moment = {"source": quote.source, "file_exists": exists, "steps": [step]}
            return {
                "schema": 1,
                "id": id,
                "kind": quote.kind,
                "occurrences": 1,
                "moments": [moment],
            }
    return None
