"""Run a retro by one of its routes, and print it. `--help` does not import this."""

import json
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path

from plantrack import settings
from plantrack.cli import reading
from plantrack.cli.reading import tell
from plantrack.core import api
from plantrack.core.base.errors import PlanTrackError
from plantrack.llm import consent, routes
from plantrack.llm.client import Client
from plantrack.render import figures, output
from plantrack.render import retro as terminal
from plantrack.retro import backtests
from plantrack.retro import report as reports
from plantrack.retro.detectors.base import Finding
from plantrack.retro.findings import ledger, reviews
from plantrack.retro.findings.week import Week
from plantrack.retro.fixes import gate
from plantrack.retro.synthesis import answers, brief
from plantrack.retro.synthesis.answers import Outcome
from plantrack.stats.spend import savings
from plantrack.transcripts import Facts, Selection


def either(own: Selection, parent: Selection) -> Selection:
    """The flags may stand before a subcommand or after it."""
    return parent if own == Selection() else own


def week(facts: Facts, with_reviews: bool = False) -> Week:
    found = reports.open_week(facts)
    if with_reviews:
        try:
            reviews.add(found)
        except PlanTrackError as error:
            tell(f"{error} The retro goes on without reviews.")
    return found


def _brief(week: Week, drafts: list[Finding]) -> brief.Brief:
    return brief.brief(week, drafts, settings.load().llm.max_input_tokens)


def print_brief(week: Week) -> None:
    output.print_json(_brief(week, week.findings()).json())


def _client(via: str | None) -> Client:
    return Client(routes.named(via, settings.load().llm))


def print_payload(week: Week, via: str | None) -> None:
    client, request = _client(via), _brief(week, week.findings()).request
    output.print_json(client.route.payload(request))
    most = client.most_usd(request)
    price = (
        "unknown (the model has no price)" if most is None else f"at most {figures.dollars(most)}"
    )
    tell(f"Nothing was sent. About {request.tokens:,} input tokens; estimated cost {price}.")


def by_model(via: str | None, week: Week, drafts: list[Finding]) -> Outcome:
    given = _brief(week, drafts)
    try:
        if given.signals:
            client = _client(via)
            if not client.cached(given.request):
                client.route.check()
                # A person who types --llm has agreed by that.
                consent.require(client.route.recipient, consent.Extent.CORRECTIONS, yes=True)
            answer = client.ask(given.request, partial(answers.parsed, shape=answers.Answer))
            return by_answer(answer, week, drafts)
    except PlanTrackError as error:
        tell(f"{error} These are the offline proposals.")
    return Outcome(drafts)


def by_answer(answer: object, week: Week, drafts: list[Finding]) -> Outcome:
    return answers.apply(answer, _brief(week, drafts).signals, drafts, week)


def answer_in(path: Path) -> object:
    try:
        data = sys.stdin.buffer.read() if str(path) == "-" else path.read_bytes()
        # Agents like to wrap their JSON in a code fence.
        return json.loads(data.strip().removeprefix(b"```json").strip(b"`"))
    except OSError as error:
        raise PlanTrackError(
            f"Cannot read {path}: {error.strerror}.", "Give the file that your agent wrote."
        ) from error
    except (ValueError, RecursionError) as error:
        raise PlanTrackError(
            f"{path} is not JSON: {error}.", "`plantrack retro --brief` prints its shape."
        ) from error


def report(
    week: Week,
    synthesis: reports.Synthesis | None = None,
    as_json: bool = False,
    md: Path | None = None,
    html: Path | None = None,
) -> None:
    found = reports.retro(week, synthesis) | {"savings": savings.find(week.facts)}
    if as_json:
        output.print_json(found)
    elif path := md or html:
        from plantrack.render import retro_pages

        output.write(path, retro_pages.markdown(found) if md else retro_pages.page(found))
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


def backtest(id: str, selection: Selection, as_json: bool) -> None:
    repo = api.require_repo()
    entry = api.load_state(repo).find(id)
    # `gate add` and `guard add` run this with no flags, and take none of those it would suggest.
    explain = selection != Selection()
    found = week(reading.read(replace(selection, default_days=None), "all", explain))
    project = found.project(found.facts.repository or repo.main or repo.root)
    tried = backtests.of_entry(entry, id, project)
    (output.print_json if as_json else terminal.backtest)(tried)


def effect(selection: Selection, as_json: bool) -> None:
    facts = reading.read(replace(selection, default_days=None), "all")
    found = reports.effect_report(week(facts))
    (output.print_json if as_json else terminal.effect_report)(found)
