"""`retro --deep`: choose the route, ask the person once, and have the digest read."""

from plantrack import settings
from plantrack.cli.model_terms import terms
from plantrack.cli.reading import tell
from plantrack.core.base.errors import PlanTrackError
from plantrack.core.base.text import plural
from plantrack.llm import consent, routes
from plantrack.llm.client import Client
from plantrack.llm.failures import ModelError
from plantrack.llm.request import Route
from plantrack.render import output
from plantrack.retro.detectors.base import Finding
from plantrack.retro.findings.week import Week
from plantrack.retro.synthesis import deep, merging, parts
from plantrack.retro.synthesis.answers import Outcome, parsed
from plantrack.retro.synthesis.parts import Plan
from plantrack.retro.synthesis.reading import Reader
from plantrack.retro.synthesis.task import Answer


def _planned(week: Week, drafts: list[Finding], reader: Reader | None = None) -> Plan:
    plan = parts.plan(
        week, drafts, settings.load().deep, reader.client.most_usd if reader else None
    )
    if plan.left_out:
        tell(
            f"{'The oldest' if plan.parts else 'All'} {plural(plan.left_out, 'moment')} are left "
            f"out. To have them read, raise deep.{plan.cap} in {settings.path()}."
        )
    return plan


def _reader(route: Route) -> Reader:
    limits = settings.load().deep
    return Reader(Client(route), limits, tell)


def _contents(plan: Plan) -> str:
    projects = plural(len({part.project for part in plan.parts}), "project")
    return (
        f"{plural(len(plan.moments), 'moment')} of {projects} (your prompts, the ends of the "
        "agent's replies, commands and error messages) with your written rules, shortened and "
        f"with secrets hidden: about {plan.tokens:,} tokens in {plural(len(plan.parts), 'part')}"
    )


def _terms(plan: Plan, reader: Reader) -> str:
    return f"--deep sends {_contents(plan)}. {terms(reader.client, reader.most_usd(plan))}"


def print_brief(week: Week, part: int | None) -> None:
    plan = _planned(week, week.findings())
    if part is not None and not 0 < part <= len(plan.parts):
        raise PlanTrackError(
            f"There is no part {part}: the digest has {plural(len(plan.parts), 'part')}.",
            "Leave --part out for all of it.",
            2,
        )
    output.print_json(parts.brief(plan, part))
    tell(f"The whole digest holds {_contents(plan)}.")


def print_payload(week: Week, via: str | None) -> None:
    limits = settings.load().deep
    reader = _reader(routes.find(via, limits) or routes.named(via, limits))
    route = reader.client.route
    plan = _planned(week, week.findings(), reader)
    requests = [route.payload(part.request) for part in plan.parts]
    head = {"schema": 1, "via": route.recipient.route, "most_usd": reader.most_usd(plan)}
    output.print_json(head | plan.json() | {"requests": requests})
    tell(f"Nothing was sent. {_terms(plan, reader)}")


def by_answer(answer: object, week: Week, drafts: list[Finding]) -> Outcome:
    """The answer of the person's own agent, or a list with its answer to each part."""
    each = answer if isinstance(answer, list) and answer else [answer]
    joined = merging.by_words([parsed(one, Answer) for one in each], deep.citable(week, drafts))
    return deep.apply(joined, _planned(week, drafts), drafts, week)


def by_model(via: str | None, yes: bool, week: Week, drafts: list[Finding]) -> Outcome:
    try:
        route = routes.find(via, settings.load().deep)
        if route is None:
            raise ModelError(
                "--deep needs ANTHROPIC_API_KEY, the `claude` program or --via openai.",
                'Your own agent can read in its place: after `plantrack init`, ask it to "run the '
                'plantrack-retro skill".',
            )
        reader = _reader(route)
        plan = _planned(week, drafts, reader)
        if not all(reader.client.cached(part.request) for part in plan.parts):
            route.check()
            tell(_terms(plan, reader))
            consent.require(route.recipient, consent.Extent.SESSIONS, yes)
        answer = reader.read(plan, deep.citable(week, drafts))
    except ModelError as error:
        tell(f"{error} These are the offline findings.")
        return Outcome(drafts)
    return deep.apply(answer, plan, drafts, week) if plan.parts else Outcome(drafts)
