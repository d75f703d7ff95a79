"""The model's part of `retro`: say what would be sent, get the person's word, and have it read."""

import json
import sys
from pathlib import Path

import typer

from plantrack import settings
from plantrack.cli.model_terms import terms
from plantrack.cli.reading import tell
from plantrack.core.base.errors import PlanTrackError
from plantrack.core.base.files import Json
from plantrack.core.base.text import plural
from plantrack.llm import consent, routes
from plantrack.llm.client import Client
from plantrack.llm.failures import ModelError
from plantrack.render import output
from plantrack.retro.reading import session
from plantrack.retro.reading.parts import Plan

_FULL = "your prompts, the ends of the agent's replies, commands and error messages"
_BRIEF = "your corrections and rejections, commands and error messages"


def _contents(plan: Plan) -> str:
    size, projects = plan.json(), len({part.project for part in plan.parts})
    return (
        f"{plural(size['moments'], 'moment')} of {plural(projects, 'project')} "
        f"({_FULL if plan.deep else _BRIEF}) with your written rules, shortened and with secrets "
        f"hidden: about {size['tokens']:,} tokens in {plural(size['parts'], 'part')}"
    )


def _most_usd(plan: Plan, client: Client) -> float | None:
    each = [client.usd_for(plan.most_tokens(part)) for part in plan.parts]
    return None if None in each else sum(filter(None, each))


def _terms(plan: Plan, client: Client) -> str:
    return f"The reading sends {_contents(plan)}. {terms(client, _most_usd(plan, client))}"


def _fit(plan: Plan, client: Client | None = None) -> None:
    """Cut the plan down to the caps, and say what was left out. With a `client`, projects that have
    nothing new are dropped too."""
    if client:
        plan.keep_unread()
    plan.apply_caps(client.usd_for if client else None)
    if plan.left_out:
        setting = f"{'deep' if plan.deep else 'llm'}.{plan.cap}"
        tell(
            f"{'The oldest' if plan.parts else 'All'} {plural(plan.left_out, 'moment')} are left "
            f"out. To have them read now, raise {setting} in {settings.path()}."
        )


def _client(plan: Plan, via: str | None) -> Client:
    route = routes.find(via, plan.limits) if plan.deep else None
    return Client(route or routes.named(via, plan.limits))


def print_brief(plan: Plan, part: int | None) -> None:
    _fit(plan)
    if part is not None and not 0 < part <= len(plan.parts):
        raise PlanTrackError(
            f"There is no part {part}: the digest has {plural(len(plan.parts), 'part')}.",
            "Leave --part out for all of it.",
            2,
        )
    output.print_json(session.brief(plan, part))
    tell(f"The whole digest holds {_contents(plan)}.")


def print_requests(plan: Plan, via: str | None) -> None:
    client = _client(plan, via)
    _fit(plan, client)
    requests = [client.route.payload(plan.request(part)) for part in plan.parts]
    if plan.deep or len(requests) != 1:
        head = {"via": client.route.recipient.route, "most_usd": _most_usd(plan, client)}
        output.print_json({"schema": 1} | head | plan.json() | {"requests": requests})
    else:
        output.print_json(requests[0])
    tell(f"Nothing was sent. {_terms(plan, client)}")


def by_agent(plan: Plan, path: Path) -> Json:
    """Read the agent's answer from a file (`-` is stdin) and store it. Returns the report's `deep`
    and `dropped` entries."""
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
    _fit(plan)
    size = plan.json()
    return {"deep": size if plan.deep else None, "dropped": session.by_agent(plan, answer)}


def _read(plan: Plan, client: Client) -> Json:
    size, refused = plan.json(), list[Json]()
    try:
        session.by_model(plan, client, tell, refused)
    except ModelError as error:
        return _without_model(error) | {"dropped": refused}
    return {"deep": size if plan.deep else None, "dropped": refused}


def _without_model(error: PlanTrackError) -> Json:
    tell(f"{error} These are the offline findings, with what a model had found before.")
    return {}


def on_request(plan: Plan, via: str | None, yes: bool) -> Json:
    """Have a model read, for `--deep` or `--llm`, once consent is there. Returns the report's
    `deep` and `dropped` entries. If the model fails, it says so and the retro goes on offline."""
    try:
        if plan.deep and routes.find(via, plan.limits) is None:
            raise ModelError(
                "--deep needs ANTHROPIC_API_KEY, the `claude` program or --via openai.",
                'Your own agent can read in its place: after `plantrack init`, ask it to "run the '
                'plantrack-retro skill".',
            )
        client = _client(plan, via)
        _fit(plan, client)
        if not plan.parts:
            tell("Nothing was sent: there is no new moment within the caps to read.")
            return {"deep": plan.json() if plan.deep else None}
        client.route.check()
    except ModelError as error:
        return _without_model(error)
    tell(_terms(plan, client))
    if plan.deep:
        consent.require(client.route.recipient, consent.Extent.SESSIONS, yes)
    else:
        try:
            consent.require(client.route.recipient, consent.Extent.CORRECTIONS, yes=True)
        except consent.NoConsent as error:
            return _without_model(error)
    return _read(plan, client)


def can_offer() -> bool:
    return consent.can_ask() and sys.stdout.isatty()


def _agrees(client: Client) -> bool:
    recipient, extent = client.route.recipient, consent.Extent.SESSIONS
    if settings.load().deep.always and consent.is_given(recipient, extent):
        return True
    tell("A model finds far more than fixed methods do. --offline skips this question.")
    question = "Have it read? [t]his time, [a]lways, [n]o"
    answer = typer.prompt(question, default="n", err=True).strip().lower()[:1]
    if answer == "a":
        consent.give(recipient, extent)
        settings.save("deep", "always", True)
    return answer in ("a", "t", "y")


def on_offer(plan: Plan) -> Json:
    """Offer the model's reading for plain `retro` on a terminal, and run it if the person agrees.
    It does nothing if no route is set up or nothing is new."""
    plan.keep_unread()
    try:
        route = routes.find(None, plan.limits) if plan.parts else None
        if route is None:
            return {}
        route.check()
    except ModelError as error:
        return _without_model(error) if settings.load().deep.always else {}
    client = Client(route)
    _fit(plan, client)
    if not plan.parts:
        return {}
    tell(_terms(plan, client))
    return _read(plan, client) if _agrees(client) else {}
