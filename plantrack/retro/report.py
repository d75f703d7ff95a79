"""A whole retro, as the one JSON document that every output is made from."""

import os
from collections.abc import Callable
from dataclasses import asdict

import msgspec

from plantrack.core.base import files, times
from plantrack.core.base.files import Json
from plantrack.core.base.text import one_line
from plantrack.instructions.rules import Rule
from plantrack.retro.detectors.base import Finding
from plantrack.retro.findings import ledger, loops, ranking, stalled
from plantrack.retro.findings.ledger import Proposal
from plantrack.retro.findings.week import Week
from plantrack.retro.findings.workspace import Workspace
from plantrack.retro.fixes import effect
from plantrack.retro.fixes.types import target
from plantrack.retro.signals import extract
from plantrack.retro.synthesis.answers import Outcome
from plantrack.transcripts import Facts

EPISODES = 3
Synthesis = Callable[[Week, list[Finding]], Outcome]  # takes the findings that needed no model


def proposal_json(proposal: Proposal) -> Json:
    row = {
        name: getattr(proposal, name)
        for name in (
            "id",
            "type",
            "theme",
            "text",
            "evidence",
            "occurrences",
            "sessions",
            "status",
            "cost",
            "project",
            "notes",
            "sources",
        )
    }
    row |= {"target": target(proposal), "quotes": msgspec.to_builtins(proposal.quotes)}
    if backtest := proposal.options.backtest:
        row |= {"pattern": proposal.options.guard, "backtest": msgspec.to_builtins(backtest)}
    if proposal.options.check:
        row |= {"check": proposal.options.check, "before": proposal.options.before}
    return row | {"worded": proposal.worded}


def _written_json(rule: Rule, finding: Finding, week: Week) -> Json:
    return {
        "place": rule.place,
        "text": rule.text,
        "theme": finding.title,
        "occurrences": len(finding.moments),
        "sessions": finding.sessions,
        "cost": asdict(ranking.cost(finding, week)),
        "evidence": finding.evidence,
        "sources": [moment.source.json() for moment in finding.moments],
        "quotes": msgspec.to_builtins(ranking.quotes(finding)),
    }


def _episode_json(episode: loops.Episode, shown: list[Proposal]) -> Json:
    ids = list(dict.fromkeys(moment.signal for moment in episode.moments))
    project = episode.moments[0].project
    fix = next((p.id for p in shown if p.project == project and set(ids) & set(p.evidence)), None)
    covered = (
        "A rule for this is already written, or was rejected." if episode.unchecked >= 2 else ""
    )
    return {
        "id": episode.id,
        "kind": episode.kind,
        "summary": episode.summary,
        "project": project,
        "session": episode.moments[0].source.session,
        "source": episode.moments[0].source.json(),
        "evidence": ids,
        "occurrences": len(episode.moments),
        "cost": asdict(episode.cost),
        "fix": fix,
        "advice": f"See {fix}." if fix else covered or f"No rule would help: {episode.no_fix}.",
    }


def _leave_news(week: Week, effects: list[Json]) -> None:
    """Tell the start hook when the last retro was, and of a fix that has newly worked."""
    for name, workspace in week.workspaces.items():
        repo = workspace.repo
        if repo is None or not os.path.isdir(repo.local):
            continue
        path = repo.in_local("retro.json")
        before = files.read_object(path)
        worked = [e for e in effects if e["project"] == name and e["verdict"] == effect.WORKED]
        fresh = [e for e in worked if e["id"] not in before.get("worked", [])]
        news = f"Fix {fresh[0]['id']} worked: {one_line(fresh[0]['text'], 80)}" if fresh else ""
        record = {"last_run": times.now(), "news": news or before.get("news", "")}
        files.save_cache(path, files.encode(record | {"worked": [e["id"] for e in worked]}))


def open_week(facts: Facts) -> Week:
    return Week(facts, ledger.read(facts.selection.demo))


def effect_report(week: Week) -> Json:
    head = {"schema": 1, "window": week.window.as_json()}
    return head | {"fixes": effect.effects(week), "rules": effect.backtests(week)}


def retro(week: Week, synthesis: Synthesis | None = None) -> Json:
    """Run the retro. It changes nothing that git can see."""
    facts = week.facts
    moments = week.moments
    drafts = week.findings()
    episodes = loops.episodes(moments, week.history)[:EPISODES]
    outcome = synthesis(week, drafts) if synthesis else Outcome(drafts)
    findings, dropped = outcome.findings, outcome.dropped
    with ledger.changing(facts.selection.demo, may_wait=True) as history:
        shown, rejected = ranking.record(findings, week, history)
        for reading in outcome.readings:
            history.remember(reading)
    week.ledger = history
    for command in ("retro", "signals"):
        ledger.remember(command, facts.selection)
    effects = effect.effects(week)
    _leave_news(week, effects)
    written = [_written_json(rule, finding, week) for rule, finding in week.already_written]
    explained = {id for row in (*dropped, *written) for id in row["evidence"]}
    explained |= {id for finding in findings for id in finding.evidence} | week.fixed
    explained |= {moment.signal for episode in episodes for moment in episode.moments}
    kinds = ("correction", "rejection", "tool_error", "interruption")
    friction = [moment for moment in moments if moment.kind in kinds]
    return {
        "schema": 1,
        "window": facts.window.as_json(),
        "scanned": extract.scanned(facts),
        "signals": {f"{kind}s": sum(moment.kind == kind for moment in friction) for kind in kinds},
        "effect": effects,
        "rules": effect.backtests(week),
        "proposals": [proposal_json(proposal) for proposal in shown if proposal.worded],
        "patterns": [proposal_json(proposal) for proposal in shown if not proposal.worded],
        "episodes": [_episode_json(episode, shown) for episode in episodes],
        "journal": [
            row for one in week.workspaces.values() for row in stalled.findings(one, week.now)
        ],
        "already_written": written,
        "rejected": [{"id": p.id, "text": p.text, "reason": p.reason} for p in rejected],
        "dropped": dropped,
        "deep": outcome.deep,
        "one_offs": [
            msgspec.to_builtins(ranking.quote(moment))
            for moment in friction
            if moment.typed and moment.signal not in explained
        ],
    }


def fix_effects(facts: Facts) -> list[Json]:
    """The verdicts on the chosen repository's fixes. With no fix, no fact is read."""
    history = ledger.read(facts.selection.demo)
    if facts.repository is None or not Workspace(facts.repository, history).fixes:
        return []
    return effect.effects(Week(facts, history))
