"""The whole review, as the JSON document that is also printed."""

import shlex
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import polars as pl

from plantrack.analysis.language.commands import covers_jobs
from plantrack.core import api
from plantrack.core.base.files import Json
from plantrack.core.base.redact import redact
from plantrack.core.shell.checks import DONE
from plantrack.instructions import load, statements
from plantrack.instructions.documents import Document
from plantrack.instructions.review import Instructions
from plantrack.instructions.rules import Rule
from plantrack.instructions.tree import Tree
from plantrack.retro.effect import written
from plantrack.retro.period import Period
from plantrack.retro.project import Project
from plantrack.retro.signs import gates, habits
from plantrack.transcripts import Facts, prices

UNKNOWN = "cannot tell"
_MOMENTS = 20


def _file(document: Document, usage: list[tuple[str, str, int, int]]) -> Json:
    """It is written to the cache once a session, and read from there by each later request."""
    tokens = load.tokens(document.text)
    own = [row for row in usage if row[0] in document.hosts]
    each = [
        prices.cost(model, cache_read=tokens * (turns - starts), cache_write=tokens * starts)
        for _, model, turns, starts in own
    ]
    always = bool(document.hosts)
    return {
        "path": document.path,
        "tokens": tokens,
        "hosts": document.hosts,
        "requests": sum(row[2] for row in own) if always else None,
        "unpriced_requests": sum(row[2] for row, usd in zip(own, each, strict=True) if usd is None),
        "cost_usd": round(sum(filter(None, each)), 4) if always else None,
    }


def _offer(rule: Rule, project: Project, state: api.State) -> str:
    """The command that would enforce the rule, unless something does already."""
    if rule.duty:
        check = " && ".join(gates.whole(one, project) for one in rule.duty.checks)
        if covers_jobs([gate.check for gate in state.gates.live()], check):
            return ""
        return shlex.join(["plantrack", "gate", "add", check, "--before", rule.duty.before or DONE])
    for habit in rule.forbids:
        guarded = any(habits.stops(one, habit.pattern) for one in project.guards)
        if not habit.asks and not guarded:
            what = ["--path", habit.name] if "paths" in habit.pattern else [habit.name]
            return shlex.join(["plantrack", "guard", "add", *what, "-m", rule.text])
    return ""


def _rules(files: Instructions, whole: Project, state: api.State) -> Iterator[Json]:
    """A rule is judged by the calls of the hosts that load it. A nested file's holds only in its
    folder, which a transcript seldom shows."""
    offered: list[str] = []
    projects = {
        path: replace(whole, calls=[one for one in whole.calls if one.host in files.readers(path)])
        for path in files.documents
    }
    for rule in files.rules:
        project = projects[rule.file]
        met = written.record(rule, project)
        if met is None and not statements.is_order(rule):
            continue
        again = rule.duty and covers_jobs(offered, " && ".join(rule.duty.checks))
        offer = "" if again or not files.readers(rule.file) else _offer(rule, project, state)
        offered += rule.duty.checks if rule.duty and offer else ()
        yield {
            "place": rule.place,
            "text": rule.text,
            "verdict": met.verdict if met and project.calls else UNKNOWN,
            "occurrences": met.counts.occurrences if met else 0,
            "opportunities": met.counts.opportunities if met else 0,
            "evidence": [moment.id for moment in met.broken[-_MOMENTS:]] if met else [],
            "sources": [moment.source.json() for moment in met.broken[-_MOMENTS:]] if met else [],
            "offer": offer or None,
        }


def audit(repo: api.Repo, facts: Facts) -> Json:
    files = Instructions(Tree(Path(repo.root)))
    period = Period(facts)
    name = facts.repository or repo.main or repo.root
    project = period.project(name).since(facts.window.start)
    turns = facts.turns.filter(pl.col("agent").is_null(), pl.col("model").is_not_null())
    usage = turns.group_by("host", "model").agg(pl.len(), pl.col("session").n_unique()).collect()
    return {
        "schema": 1,
        "window": facts.window.as_json(),
        "files": [_file(one, sorted(usage.rows())) for one in files.documents.values()],
        "findings": [
            {"kind": one.kind, "place": one.place, "text": redact(one.text)}
            for one in files.faults()
        ],
        "rules": list(_rules(files, project, period.workspace(name).state)),
    }
