"""The whole review, as the JSON document that is also printed."""

import shlex
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import polars as pl

from plantrack import settings
from plantrack.analysis.language.commands import covers_jobs
from plantrack.core import api
from plantrack.core.base.files import Json
from plantrack.core.base.redact import redact
from plantrack.core.shell.checks import DONE
from plantrack.hosts import HOSTS
from plantrack.instructions import load, statements
from plantrack.instructions.documents import Document
from plantrack.instructions.review import Instructions
from plantrack.instructions.rules import Rule
from plantrack.instructions.tree import Tree
from plantrack.retro import pipeline, recording, revising
from plantrack.retro.effect import written
from plantrack.retro.inbox import ledger
from plantrack.retro.inbox.records import Proposal
from plantrack.retro.period import Period
from plantrack.retro.project import Project
from plantrack.retro.reading import rules
from plantrack.retro.reading.parts import Plan
from plantrack.retro.report import proposal_json
from plantrack.retro.signs import gates, habits
from plantrack.transcripts import Facts, prices

_UNJUDGED: Json = {
    "verdict": "cannot tell",
    "judged_by": None,
    "occurrences": 0,
    "opportunities": 0,
    "evidence": [],
    "sources": [],
}


def _file(document: Document, usage: list[tuple[str, str, int, int]]) -> Json:
    """The report's row for one instruction file: its tokens, its hosts and what it cost. The cost
    assumes one cache write in each session, and a cache read by each later request."""
    own, each = [row for row in usage if row[0] in document.hosts], []
    for host, model, turns, starts in own:
        sent = load.tokens_sent(document.text, HOSTS[host])
        each.append(
            prices.cost(model, cache_read=sent * (turns - starts), cache_write=sent * starts)
        )
    always = bool(document.hosts)
    return {
        "path": document.path,
        "tokens": load.tokens(document.text),
        "hosts": document.hosts,
        "requests": sum(row[2] for row in own) if always else None,
        "unpriced_requests": sum(row[2] for row, usd in zip(own, each, strict=True) if usd is None),
        "cost_usd": round(sum(filter(None, each)), 4) if always else None,
    }


def _offer(rule: Rule, project: Project, state: api.State) -> str:
    """The `plantrack guard add` or `gate add` command that would enforce the rule. Empty if there
    is none, or if it is enforced already."""
    if rule.duty:
        check = " && ".join(gates.whole(one, project) for one in rule.duty.checks)
        if covers_jobs([gate.check for gate in state.gates.live() if not gate.when], check):
            return ""
        return shlex.join(["plantrack", "gate", "add", check, "--before", rule.duty.before or DONE])
    for habit in rule.forbids:
        guarded = any(habits.stops(one, habit.pattern) for one in project.guards)
        if not habit.asks and not guarded:
            what = ["--path", habit.name] if "paths" in habit.pattern else [habit.name]
            return shlex.join(["plantrack", "guard", "add", *what, "-m", rule.text])
    return ""


def _rules(files: Instructions, period: Period, name: str, ids: dict[str, str]) -> Iterator[Json]:
    """The report's row for each rule: its verdict, from the window's calls or a model's last
    reading, and the command that would enforce it."""
    whole, state = period.project(name), period.workspace(name).state
    window, notebook = whole.since(period.window.start), period.ledger.notebook(name)
    offered: list[str] = []
    offers: set[str] = set()
    projects = {}
    for path in files.documents:
        readers = files.readers(path)
        projects[path] = replace(window, calls=[one for one in window.calls if one.host in readers])
    for rule in files.rules:
        project = projects[rule.file]
        facts = written.by_facts(rule, project) if project.calls else None
        hosts = (*files.readers(rule.file), *files.documents[rule.file].later_hosts)
        met = written.choose(facts, written.by_model(replace(rule, hosts=hosts), whole, notebook))
        if not (met or rule.place in ids or rule.duty or rule.forbids or statements.is_order(rule)):
            continue
        again = rule.duty and covers_jobs(offered, " && ".join(rule.duty.checks))
        offer = "" if again else _offer(rule, project, state)
        offer = "" if offer in offers else offer
        offers.add(offer)
        offered += rule.duty.checks if rule.duty and offer else ()
        judged = met.json() if met else _UNJUDGED
        yield written.row(rule) | judged | {"offer": offer or None, "id": ids.get(rule.place)}


def _edits(period: Period, name: str, refused: list[Json]) -> list[Proposal]:
    """Find the edits to the instruction files, store them in the retro's inbox, and return them.
    The rest of the inbox is left alone."""
    found = revising.find(period, period.project(name), [], refused)
    if not found:
        return []
    for finding in found:
        finding.project = name
    with ledger.changing(may_wait=True) as history:
        period.refuse_if_forgotten()
        shown, _ = recording.record(found, period, history, is_whole=False)
    ledger.remember("retro", period.facts.selection)
    return shown


def _usage(facts: Facts) -> list[tuple[str, str, int, int]]:
    """For each host and model: the two names, the number of requests and the number of sessions."""
    turns = facts.turns.filter(pl.col("agent").is_null(), pl.col("model").is_not_null())
    counts = turns.group_by("host", "model").agg(pl.len(), pl.col("session").n_unique())
    return sorted(counts.collect().rows())


def _name(repo: api.Repo, period: Period) -> str:
    return period.facts.repository or repo.main or repo.root


def plan(repo: api.Repo, period: Period) -> Plan:
    """Plan a model's reading of this repository for `audit --deep`. If the rules have changed since
    the last one, moments that were read are read again."""
    name = _name(repo, period)
    project, notebook = period.project(name), period.ledger.notebook(name)
    period.projects = {name: project}
    again = notebook.judged_rules != rules.mark(project, period.workspace(name))
    return Plan(period, pipeline.drafts(project.since(period.since)), deep=True, again=again)


def audit(repo: api.Repo, period: Period) -> Json:
    name, refused = _name(repo, period), list[Json]()
    workspace, usage = period.workspace(name), _usage(period.facts)
    files = workspace.instructions or Instructions(Tree(Path(repo.root)))
    edits = [proposal_json(one) for one in _edits(period, name, refused)]
    ids = {edit["place"]: edit["id"] for edit in edits}
    hosts = [HOSTS[host] for host in sorted(workspace.hosts_in_use(period.project(name)))]
    return {
        "schema": 1,
        "window": period.window.as_json(),
        "files": [_file(one, usage) for one in files.documents.values()],
        "load": load.per_host(files.tree.root, hosts),
        "load_budget": settings.load().retro.load_budget,
        "findings": [
            {
                "kind": one.kind,
                "place": one.place,
                "text": redact(one.text),
                "id": ids.get(one.place),
            }
            for one in files.faults()
        ],
        "rules": list(_rules(files, period, name, ids)),
        "edits": edits,
        "dropped": refused,
    }
