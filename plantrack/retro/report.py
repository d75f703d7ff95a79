"""A whole retro, as the one JSON document that every output is made from."""

import os
from dataclasses import asdict

import msgspec

from plantrack.analysis.records import iso
from plantrack.core.base import files, times
from plantrack.core.base.files import Json
from plantrack.core.base.text import one_line
from plantrack.retro import episodes, extract, pipeline, recording, revising, stalled
from plantrack.retro.effect import verdicts, written
from plantrack.retro.finding import Finding
from plantrack.retro.fixes.types import target
from plantrack.retro.inbox import ledger
from plantrack.retro.inbox.ledger import Ledger
from plantrack.retro.inbox.records import Proposal, quote
from plantrack.retro.period import Period
from plantrack.retro.workspace import Workspace
from plantrack.transcripts import Facts

EPISODES = 3
_FRICTION = ("correction", "rejection", "tool_error", "interruption")
_AS_STORED = (
    *("id", "type", "theme", "text", "evidence", "occurrences", "sessions", "status", "cost"),
    *("project", "notes", "sources", "worded", "found_by", "scope", "new"),
)


def proposal_json(proposal: Proposal) -> Json:
    row = {name: getattr(proposal, name) for name in _AS_STORED}
    row |= {"target": target(proposal), "quotes": msgspec.to_builtins(proposal.quotes)}
    if backtest := proposal.options.backtest:
        row |= {"pattern": proposal.options.guard, "backtest": msgspec.to_builtins(backtest)}
    if revision := proposal.options.revision:
        row["place"] = revision.place
    if proposal.cut:
        row["cut"] = proposal.cut
    if proposal.options.gate:
        keys = ("check", "before", "changed", "when")
        row |= {key: getattr(proposal.options, key) for key in keys}
    return row | ({"replaces": proposal.replaces} if proposal.replaces else {})


def _episode_json(episode: episodes.Episode, shown: list[Proposal]) -> Json:
    ids = list(dict.fromkeys(moment.signal for moment in episode.moments))
    project = episode.moments[0].project
    fix = next((p.id for p in shown if p.project == project and set(ids) & set(p.evidence)), None)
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
        "advice": f"See {fix}." if fix else "",
    }


def _with_changes(effects: list[verdicts.Effect], history: Ledger) -> list[Json]:
    """The effects as JSON, each with `changed`: whether its verdict differs from the one last
    shown. The new verdicts are stored in `history`."""
    rows = []
    for effect in effects:
        key = f"{effect.fix.id} {iso(effect.fix.accepted)}"
        rows.append(effect.json() | {"changed": history.verdicts.get(key) != effect.verdict})
        history.verdicts[key] = effect.verdict
    return rows


def _leave_news(period: Period, effects: list[Json]) -> None:
    """Write each repository's `retro.json`, from which the start hook learns when the last retro
    was and whether a fix has newly worked."""
    for name, workspace in period.workspaces.items():
        repo = workspace.repo
        if repo is None or not os.path.isdir(repo.local):
            continue
        path = repo.in_local("retro.json")
        worked = (e for e in effects if e["project"] == name and e["verdict"] == verdicts.WORKED)
        fresh = [f"Fix {e['id']} worked: {one_line(e['text'], 80)}" for e in worked if e["changed"]]
        news = fresh[0] if fresh else files.read_object(path).get("news", "")
        files.save_cache(path, files.encode({"last_run": times.now(), "news": news}))


def _rules(period: Period) -> list[Json]:
    notebooks = ((one, period.ledger.notebook(name)) for name, one in period.projects.items())
    rows = (row for project, notebook in notebooks for row in written.rows(project, notebook))
    return sorted(rows, key=lambda row: -row["occurrences"])


def drafts(period: Period) -> dict[str, list[Finding]]:
    """The findings of the finders that need no model, by project."""
    return {name: pipeline.drafts(one.since(period.since)) for name, one in period.projects.items()}


def retro(period: Period, found: dict[str, list[Finding]] | None = None) -> Json:
    """Run the retro: update the inbox, and return the whole report. No file that git can see is
    changed."""
    facts = period.facts
    effects = verdicts.effects(period)
    outcome = pipeline.run(period, drafts(period) if found is None else found, effects)
    with ledger.changing(facts.selection.demo, may_wait=True) as history:
        period.refuse_if_forgotten()
        shown, rejected = recording.record(outcome.findings, period, history)
        revising.pair_with_cuts(shown, period)
        # The demo shows its verdicts each time.
        judged = _with_changes(effects, Ledger() if facts.selection.demo else history)
    period.ledger = history
    for command in ("retro", "signals"):
        ledger.remember(command, facts.selection)
    _leave_news(period, judged)
    loops = episodes.episodes(period.moments, period.history)[:EPISODES]
    explained = {id for row in outcome.dropped for id in row["evidence"]} | outcome.fixed
    explained |= {id for finding in outcome.findings for id in finding.evidence}
    explained |= {moment.signal for episode in loops for moment in episode.moments}
    friction = [moment for moment in period.moments if moment.kind in _FRICTION]
    unwritten = [one for one in shown if not one.skipped]
    return {
        "schema": 1,
        "window": facts.window.as_json(),
        "scanned": extract.scanned(facts),
        "signals": {f"{kind}s": sum(one.kind == kind for one in friction) for kind in _FRICTION},
        "effect": judged,
        "rules": _rules(period),
        "proposals": [proposal_json(one) for one in unwritten if one.worded],
        "patterns": [proposal_json(one) for one in unwritten if not one.worded],
        "episodes": [_episode_json(episode, shown) for episode in loops],
        "journal": [
            row for one in period.workspaces.values() for row in stalled.findings(one, period.now)
        ],
        "already_written": [
            proposal_json(one) | {"place": one.skipped.place, "text": one.skipped.text}
            for one in shown
            if one.skipped
        ],
        "rejected": [{"id": one.id, "text": one.text, "reason": one.reason} for one in rejected],
        "dropped": outcome.dropped,
        "deep": None,
        "unread": sum(
            one.typed and one.id not in history.notebook(one.project).read for one in period.moments
        ),
        "one_offs": [
            msgspec.to_builtins(quote(moment))
            for moment in friction
            if moment.typed and moment.signal not in explained
        ],
    }


def effect_report(period: Period) -> Json:
    fixes = [effect.json() for effect in verdicts.effects(period)]
    return {"schema": 1, "window": period.window.as_json(), "fixes": fixes, "rules": _rules(period)}


def fix_effects(facts: Facts) -> list[Json]:
    """The verdicts on the chosen repository's fixes. With no fix, no fact is read."""
    history = ledger.read(facts.selection.demo)
    if facts.repository is None or not Workspace(facts.repository, history).fixes:
        return []
    return [effect.json() for effect in verdicts.effects(Period(facts))]
