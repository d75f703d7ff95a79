"""Run a retro and its subcommands, and print them. `--help` does not import this."""

from dataclasses import dataclass, replace
from pathlib import Path

from plantrack.cli import reading, retro_reading
from plantrack.cli.reading import tell
from plantrack.core import api
from plantrack.core.base.errors import PlanTrackError
from plantrack.core.base.files import Json
from plantrack.render import effect as effect_view
from plantrack.render import output
from plantrack.render import retro as terminal
from plantrack.retro import backtests, report, reviews, story
from plantrack.retro.effect import sharing
from plantrack.retro.evidence import Conversations
from plantrack.retro.fixes import decide
from plantrack.retro.inbox import ledger
from plantrack.retro.period import Period
from plantrack.retro.reading.parts import Plan
from plantrack.stats.spend import savings
from plantrack.transcripts import Selection


@dataclass(frozen=True)
class ModelFlags:
    """The flags that choose whether a model reads, and how."""

    offline: bool = False
    deep: bool = False
    llm: bool = False
    via: str | None = None
    yes: bool = False
    dry_run: bool = False
    brief: bool = False
    part: int | None = None
    synthesis: Path | None = None

    def check(self) -> None:
        own_agent = self.brief or self.synthesis is not None
        calls_a_model = self.llm or (self.deep and not own_agent)
        clashes = (
            sum([self.offline, self.llm, self.brief, self.synthesis is not None]) > 1,
            self.deep and (self.llm or self.offline),
            (self.dry_run or self.via) and not calls_a_model,
            self.part is not None and not (self.brief and self.deep),
        )
        if any(clashes):
            raise PlanTrackError(
                "Those flags do not go together.",
                "Give one of --offline, --deep [--via ROUTE] [--dry-run], --llm [--via ROUTE] "
                "[--dry-run], --brief [--deep [--part N]] and --synthesis FILE [--deep].",
                2,
            )


def either(own: Selection, parent: Selection) -> Selection:
    """The subcommand's own selection if it was given any flag, and otherwise the parent
    command's."""
    return parent if own == Selection() else own


def _period(selection: Selection, with_reviews: bool) -> Period:
    period = Period(reading.read(selection, "all"))
    if with_reviews:
        try:
            reviews.add(period)
        except PlanTrackError as error:
            tell(f"{error} The retro goes on without reviews.")
    return period


def _whole_history(selection: Selection, explain: bool = True) -> Period:
    return Period(reading.read(replace(selection, default_days=None), "all", explain))


def run(
    selection: Selection,
    flags: ModelFlags,
    with_reviews: bool = False,
    as_json: bool = False,
    md: Path | None = None,
    html: Path | None = None,
) -> None:
    period = _period(selection, with_reviews)
    drafts = report.drafts(period)

    def plan(deep: bool) -> Plan:
        return Plan(period, [draft for found in drafts.values() for draft in found], deep)

    read: Json = {}
    if flags.brief:
        return retro_reading.print_brief(plan(flags.deep), flags.part)
    if flags.dry_run:
        return retro_reading.print_requests(plan(flags.deep), flags.via)
    if flags.synthesis is not None:
        read = retro_reading.by_agent(plan(flags.deep), flags.synthesis)
    elif flags.deep or flags.llm:
        read = retro_reading.on_request(plan(flags.deep), flags.via, flags.yes)
    elif not (flags.offline or as_json or selection.demo) and retro_reading.can_offer():
        read = retro_reading.on_offer(plan(deep=True))
    found = report.retro(period, drafts) | {"savings": savings.find(period.facts)}
    found["deep"] = read.get("deep")
    found["dropped"] += read.get("dropped", [])
    if as_json:
        output.print_json(found)
    elif path := md or html:
        from plantrack.render import retro_pages

        around = Conversations(period.history).around
        output.write(path, retro_pages.markdown(found) if md else retro_pages.page(found, around))
    else:
        terminal.retro(found, selection.demo)
    return None


def show(id: str, selection: Selection, as_json: bool) -> None:
    history = ledger.read(decide.is_demo())
    if story.is_fix(id, history):
        told = story.of(id, _whole_history(story.selection_for(selection), explain=False))
        (output.print_json if as_json else effect_view.story)(told)
        return
    proposal = history.find(id)
    diff = "" if proposal.status in ("accepted", "replaced") else decide.preview(proposal)
    shown = report.proposal_json(proposal)
    if as_json:
        output.print_json({"schema": 1, **shown, "diff": diff})
    else:
        terminal.proposal(shown, diff)


def backtest(id: str, selection: Selection, as_json: bool) -> None:
    repo = api.require_repo()
    entry = api.load_state(repo).find(id)
    # `gate add` and `guard add` run this with no flags, and take none of those it would suggest.
    period = _whole_history(selection, explain=selection != Selection())
    project = period.project(period.facts.repository or repo.main or repo.root)
    (output.print_json if as_json else terminal.backtest)(backtests.of_entry(entry, id, project))


def effect(selection: Selection, as_json: bool, share: bool) -> None:
    if share:
        decide.humans_only("effect --share")
    period = _whole_history(selection)
    (output.print_json if as_json else effect_view.report)(report.effect_report(period))
    if share:
        tell(sharing.share(period))
