"""Run a retro by one of its routes, and print it. `--help` does not import this."""

import json
import sys
from dataclasses import replace
from pathlib import Path

from plantrack.cli import reading
from plantrack.core.base.errors import PlanTrackError
from plantrack.core.base.text import one_line
from plantrack.llm.client import Client
from plantrack.render import figures, output, retro_pages
from plantrack.render import retro as terminal
from plantrack.retro import report as reports
from plantrack.retro.detectors.base import Finding
from plantrack.retro.findings import ledger, reviews
from plantrack.retro.findings.week import Week
from plantrack.retro.fixes import gate
from plantrack.retro.model import Json
from plantrack.retro.synthesis import answers, brief
from plantrack.stats.spend import savings
from plantrack.transcripts import Facts, Selection


def _warn(text: str) -> None:
    print(f"plantrack: {one_line(text)}", file=sys.stderr)


def either(own: Selection, parent: Selection) -> Selection:
    """The flags may stand before a subcommand or after it."""
    return parent if own == Selection() else own


def week(facts: Facts, with_reviews: bool = False) -> Week:
    found = reports.open_week(facts)
    if with_reviews:
        try:
            reviews.add(found)
        except PlanTrackError as error:
            _warn(f"{error} The retro goes on without reviews.")
    return found


def _brief(week: Week, drafts: list[Finding]) -> brief.Brief:
    return brief.brief(week, drafts, Client().limits.max_input_tokens)


def print_brief(week: Week) -> None:
    output.print_json(_brief(week, week.findings()).json())


def print_payload(week: Week) -> None:
    client, request = Client(), _brief(week, week.findings()).request
    output.print_json(client.payload(request))
    most = client.most_usd(request)
    price = (
        "unknown (the model has no price)" if most is None else f"at most {figures.dollars(most)}"
    )
    _warn(f"Nothing was sent. About {request.tokens:,} input tokens; estimated cost {price}.")


def _by_api(week: Week, drafts: list[Finding]) -> tuple[list[Finding], list[Json]]:
    given = _brief(week, drafts)
    try:
        if given.signals:
            return answers.apply(Client().ask(given.request), given.signals, drafts, week)
    except PlanTrackError as error:
        _warn(f"{error} These are the offline proposals.")
    return drafts, []


def _by_file(path: Path) -> reports.Synthesis:
    try:
        data = sys.stdin.buffer.read() if str(path) == "-" else path.read_bytes()
        # Agents like to wrap their JSON in a code fence.
        answer = json.loads(data.strip().removeprefix(b"```json").strip(b"`"))
    except OSError as error:
        raise PlanTrackError(
            f"Cannot read {path}: {error.strerror}.", "Give the file that your agent wrote."
        ) from error
    except (ValueError, RecursionError) as error:
        raise PlanTrackError(
            f"{path} is not JSON: {error}.", "`plantrack retro --brief` prints its shape."
        ) from error
    return lambda week, drafts: answers.apply(answer, _brief(week, drafts).signals, drafts, week)


def report(
    week: Week, llm: bool, answer: Path | None, as_json: bool, md: Path | None, html: Path | None
) -> None:
    found = reports.retro(week, _by_api if llm else _by_file(answer) if answer else None)
    found["savings"] = savings.find(week.facts)
    if as_json:
        output.print_json(found)
    elif md:
        output.write(md, retro_pages.markdown(found))
    elif html:
        output.write(html, retro_pages.page(found))
    else:
        terminal.retro(found, week.facts.selection.demo)


def show(id: str, as_json: bool) -> None:
    proposal = ledger.read(gate.is_demo()).find(id)
    diff = "" if proposal.status == "accepted" else gate.preview(proposal)
    shown = reports.proposal_json(proposal)
    if as_json:
        output.print_json({"schema": 1, **shown, "diff": diff})
    else:
        terminal.proposal(shown, diff)


def effect(selection: Selection, as_json: bool) -> None:
    facts = reading.read(replace(selection, default_days=None), "all")
    found = reports.effect_report(week(facts))
    (output.print_json if as_json else terminal.effect_report)(found)
