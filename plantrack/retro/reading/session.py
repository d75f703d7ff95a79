"""Have a plan's parts read, by a model or by the person's own agent, and keep each answer."""

import shutil
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from plantrack.analysis.records import digest
from plantrack.core.base.files import Json
from plantrack.core.base.userdir import user_dir
from plantrack.llm.client import Client
from plantrack.retro.inbox import ledger
from plantrack.retro.reading import notes, rules
from plantrack.retro.reading.parts import Part, Plan
from plantrack.retro.reading.task import INSTRUCTIONS, SCHEMA, Answer, parsed


def forget_answers() -> None:
    """Delete the model's cached answers, which quote transcripts."""
    shutil.rmtree(Path(user_dir(), "answers"), ignore_errors=True)


def _keep(answer: Answer, plan: Plan, parts: list[Part], is_briefed: bool = False) -> list[Json]:
    period = plan.period
    with ledger.changing(period.facts.selection.demo, may_wait=True) as history:
        if period.facts.are_forgotten():
            forget_answers()
        period.refuse_if_forgotten()
        for part in () if is_briefed else parts:
            history.notebook(part.project).briefed_rules = {}
        refused = notes.take(answer, plan, parts, history)
    period.ledger = history
    return refused


def by_model(plan: Plan, client: Client, tell: Callable[[str], None], refused: list[Json]) -> None:
    """Send each part to the model, and store each answer as it arrives, so that a stopped run can
    go on. Items of the answers that fail our checks are appended to `refused`."""
    for number, part in enumerate(plan.parts, 1):
        request = plan.request(part)
        tell(f"Reading part {number} of {len(plan.parts)}: about {request.tokens:,} tokens…")
        refused += _keep(parsed(client.ask(request, parsed)), plan, [part])


def brief(plan: Plan, number: int | None = None) -> Json:
    """The task for the person's own agent, as JSON: part `number`, or else all parts. It records
    which moments and rules were handed out."""
    parts = plan.joined() if number is None else [plan.parts[number - 1]]
    with ledger.changing(plan.period.facts.selection.demo, may_wait=True) as history:
        for part in parts if plan.deep else ():
            history.notebook(part.project).briefed.update(one.id for one in part.moments)
        for part in parts:
            project = plan.period.projects[part.project]
            texts = rules.texts(project, plan.period.workspace(part.project))
            marks = {place: digest(text) for place, text in texts.items()}
            history.notebook(part.project).briefed_rules = marks
    head = {"schema": 1, "instructions": INSTRUCTIONS, "answer_schema": SCHEMA, "part": number}
    return head | plan.json() | {"projects": list(map(plan.data, parts))}


def by_agent(plan: Plan, answer: object) -> list[Json]:
    """Take the agent's answer, or a list with one for each part. Returns what was refused."""
    answers = list(map(parsed, answer if isinstance(answer, list) and answer else [answer]))
    parts = []
    for part in plan.joined():
        # What has happened since the brief was printed has not been read.
        briefed = plan.period.ledger.notebook(part.project).briefed
        given = [line for line in part.lines if line[0].id in briefed] if plan.deep else []
        parts.append(replace(part, lines=given or part.lines))
    # Each part's answer judges the rules by its own moments, and none replaces another's.
    judged = [one.verdicts for one in answers if one.verdicts is not None]
    for one in answers:
        one.verdicts = None
    answers[-1].verdicts = [verdict for some in judged for verdict in some] if judged else None
    return [row for one in answers for row in _keep(one, plan, parts, is_briefed=True)]
