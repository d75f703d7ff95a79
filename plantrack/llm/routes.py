"""The routes to a model, and which of them a command takes."""

from collections.abc import Callable

from plantrack import settings
from plantrack.llm import api, claude, openai
from plantrack.llm.claude_setup import Setup
from plantrack.llm.request import Limits, Route

_ROUTES: dict[str, Callable[[Limits], Route]] = {
    "api": api.MessagesApi,
    "claude": claude.ClaudeProgram,
    "openai": openai.ChatCompletions,
}


def named(via: str | None, limits: Limits) -> Route:
    """The route that --via or the setting llm.via names, or else the API."""
    return _ROUTES[via or settings.load().llm.via or "api"](limits)


def find(via: str | None, limits: Limits) -> Route | None:
    """The route that is named, or else the first that is set up."""
    via = via or settings.load().llm.via or _first_set_up(limits)
    return _ROUTES[via](limits) if via else None


def _first_set_up(limits: Limits) -> str | None:
    if claude.is_set_up() and _api_would_bypass_claudes_provider(limits):
        return "claude"
    if api.is_set_up():
        return "api"
    if claude.is_set_up():
        return "claude"
    return "openai" if openai.is_set_up(limits) else None


def _api_would_bypass_claudes_provider(limits: Limits) -> bool:
    """Whether the API route would go straight to Anthropic while the person's `claude` uses a cloud
    or a gateway, as happens with a stray API key."""
    if not api.is_set_up():
        return False
    is_direct = api.MessagesApi(limits).recipient.provider == "anthropic"
    return is_direct and Setup().recipient().provider != "anthropic"
