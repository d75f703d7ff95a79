"""The whole review, as the JSON document that is also printed."""

import shlex
from collections.abc import Iterator
from dataclasses import asdict, replace
from pathlib import Path

import polars as pl

from plantrack.analysis.language.commands import covers_jobs
from plantrack.core import api
from plantrack.core.base.files import Json
from plantrack.core.base.redact import redact
from plantrack.core.shell.checks import DONE
from plantrack.hosts import HOSTS
from plantrack.instructions import documents, paths, scripts, statements
from plantrack.instructions.documents import Document
from plantrack.instructions.faults import Fault
from plantrack.instructions.markdown import rules_in, with_context
from plantrack.instructions.rules import Rule
from plantrack.retro.effect import written
from plantrack.retro.period import Period
from plantrack.retro.project import Project
from plantrack.retro.signs import gates, habits
from plantrack.stats.spend.ledger import BYTES_A_TOKEN
from plantrack.transcripts import Facts, prices

UNKNOWN = "cannot tell"
_MOMENTS = 20


def _file(document: Document, usage: list[tuple[str, str, int, int]]) -> Json:
    """It is written to the cache once a session, and read from there by each later request."""
    tokens = -(-len(document.text.encode()) // BYTES_A_TOKEN)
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


def _too_large(found: list[Document]) -> Iterator[Fault]:
    for host in HOSTS.values():
        limit = host.instruction_limit()
        for document in (one for one in found if limit and host.name in one.hosts):
            data = document.text.encode()
            if len(data) > limit:
                line = data[:limit].count(b"\n") + 1
                text = f"Here it passes {limit:,} bytes, which is too much for {host.title}."
                yield Fault("too_large", f"{document.path}:{line}", text)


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


def _rules(
    rules: list[Rule], found: list[Document], whole: Project, state: api.State
) -> Iterator[Json]:
    """A rule is judged by the calls of the hosts that load it. A nested file's holds only in its
    folder, which a transcript seldom shows."""
    offered: list[str] = []
    projects = {
        one.path: replace(whole, calls=[call for call in whole.calls if call.host in one.hosts])
        for one in found
    }
    loaded = {one.path for one in found if one.hosts}
    for rule in rules:
        file = rule.place.rpartition(":")[0]
        project = projects[file]
        met = written.record(rule, project)
        if met is None and not statements.is_order(rule):
            continue
        again = rule.duty and covers_jobs(offered, " && ".join(rule.duty.checks))
        offer = "" if again or file not in loaded else _offer(rule, project, state)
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
    root = Path(repo.root)
    tree = paths.Tree(root)
    found = documents.find(root, tree.files)
    rules = with_context([rule for one in found for rule in rules_in(one.text, one.path)])
    faults = [
        *_too_large(found),
        *(fault for one in found for fault in paths.faults(one, tree)),
        *(fault for one in found for fault in scripts.faults(one, tree)),
        *statements.contradictions(rules),
        *statements.duplicates(rules),
    ]
    period = Period(facts)
    name = facts.repository or repo.main or repo.root
    project = period.project(name).since(facts.window.start)
    turns = facts.turns.filter(pl.col("agent").is_null(), pl.col("model").is_not_null())
    usage = turns.group_by("host", "model").agg(pl.len(), pl.col("session").n_unique()).collect()
    return {
        "schema": 1,
        "window": facts.window.as_json(),
        "files": [_file(one, sorted(usage.rows())) for one in found],
        "findings": [asdict(one) | {"text": redact(one.text)} for one in dict.fromkeys(faults)],
        "rules": list(_rules(rules, found, project, period.workspace(name).state)),
    }
