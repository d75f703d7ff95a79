"""A whole retro, as the one JSON document that every output is made from."""

import os
from collections.abc import Callable
from dataclasses import asdict
from datetime import UTC, datetime

import msgspec

from plantrack.core import files, times
from plantrack.core.text import one_line
from plantrack.retro.detectors import loops
from plantrack.retro.findings import ledger, proposals, stalled
from plantrack.retro.findings.ledger import Proposal
from plantrack.retro.findings.week import Week
from plantrack.retro.findings.workspace import Workspace
from plantrack.retro.fixes import effect
from plantrack.retro.fixes.types import target
from plantrack.retro.model import Json, Theme
from plantrack.retro.signals import extract
from plantrack.transcripts import Facts

EPISODES = 3
# Takes the drafts, and gives the themes to propose and what it dropped.
Synthesis = Callable[[Week, list[Theme]], tuple[list[Theme], list[Json]]]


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
        )
    }
    row |= {"target": target(proposal), "quotes": msgspec.to_builtins(proposal.quotes)}
    if "backtest" in proposal.options:
        row |= {"pattern": proposal.options["guard"], "backtest": proposal.options["backtest"]}
    return row


def _episode_json(episode: loops.Episode, shown: list[Proposal]) -> Json:
    ids = list(dict.fromkeys(signal.id for signal in episode.signals))
    project = episode.signals[0].project
    fix = next((p.id for p in shown if p.project == project and set(ids) & set(p.evidence)), None)
    covered = (
        "A rule for this is already written, or was rejected." if episode.unchecked >= 2 else ""
    )
    return {
        "id": episode.id,
        "kind": episode.kind,
        "summary": episode.summary,
        "project": project,
        "session": episode.signals[0].source.session,
        "source": episode.signals[0].source.json(),
        "evidence": ids,
        "occurrences": len(episode.signals),
        "cost": asdict(episode.cost),
        "fix": fix,
        "advice": f"See {fix}." if fix else covered or f"No rule would help: {episode.no_fix}.",
    }


def _leave_news(week: Week, effects: list[Json]) -> None:
    """Tell the start hook when the last retro was, and of a fix that has newly worked."""
    for name, project in week.projects.items():
        repo = project.workspace.repo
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
    head = {"schema": 1, "window": week.history.facts.window.as_json()}
    return head | {"fixes": week.effects(), "rules": week.backtests()}


def drafts(week: Week) -> list[Theme]:
    return week.themes(loops.episodes(week.signals, week.history))


def retro(week: Week, synthesis: Synthesis | None = None) -> Json:
    """Run the retro. It changes nothing that git can see."""
    facts = week.facts
    episodes = loops.episodes(week.signals, week.history)
    themes, dropped = week.themes(episodes), list[Json]()
    if synthesis:
        themes, dropped = synthesis(week, themes)
    with ledger.changing(facts.selection.demo) as history:
        shown, rejected = proposals.record(themes, week, history)
    for command in ("retro", "signals"):
        ledger.remember(command, facts.selection)
    effects = week.effects()
    _leave_news(week, effects)
    explained = {id for row in (*dropped, *week.already_written) for id in row["evidence"]}
    explained |= {id for theme in themes for id in theme.evidence} | week.fixed
    explained |= {signal.id for episode in episodes[:EPISODES] for signal in episode.signals}
    kinds = ("correction", "rejection", "tool_error", "interruption")
    friction = [signal for signal in week.signals if signal.kind in kinds]
    now = facts.window.end or datetime.now(UTC)
    return {
        "schema": 1,
        "window": facts.window.as_json(),
        "scanned": extract.scanned(facts),
        "signals": {f"{kind}s": sum(signal.kind == kind for signal in friction) for kind in kinds},
        "effect": effects,
        # Until there is a fix of ours to judge, the user's own rules are judged.
        "rules": [] if effects else week.backtests(),
        "proposals": [proposal_json(proposal) for proposal in shown],
        "episodes": [_episode_json(episode, shown) for episode in episodes[:EPISODES]],
        "journal": [
            row for p in week.projects.values() for row in stalled.findings(p.workspace, now)
        ],
        "already_written": week.already_written,
        "rejected": [{"id": p.id, "text": p.text, "reason": p.reason} for p in rejected],
        "dropped": dropped,
        "one_offs": [
            msgspec.to_builtins(proposals.quote(signal))
            for signal in friction
            if signal.typed and signal.id not in explained
        ],
    }


def fix_effects(facts: Facts) -> list[Json]:
    """The verdicts on the chosen repository's fixes. With no fix, no fact is read."""
    history = ledger.read(facts.selection.demo)
    if facts.repository is None or not Workspace(facts.repository, history).fixes:
        return []
    return Week(facts, history).effects()
