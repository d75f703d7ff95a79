"""Each host's format for hook payloads and answers: one module a host, with a `DIALECT` in it."""

from __future__ import annotations

from ..base.files import Json
from .base import Dialect

# If a payload fits two hosts, the later one wins. The first is the default.
NAMES = ("claude", "codex", "gemini", "copilot", "opencode", "pi", "cursor")


def named(name: str) -> Dialect:
    """The dialect of a host, or the base `Dialect` for an unknown one. Imports only that host's
    module."""
    if name not in NAMES:
        return Dialect()
    dialect: Dialect = __import__(f"{__name__}.{name}", fromlist=["DIALECT"]).DIALECT
    return dialect


def every() -> list[Dialect]:
    return [named(name) for name in reversed(NAMES)]


def of_call(host: str, payload: Json) -> Dialect:
    """The dialect of the program that called a hook installed for `host`. That may be another
    program, which borrows those hooks. If `host` is empty, the payload decides."""
    if not host:
        return next((one for one in every() if one.recognises(payload)), named(NAMES[0]))
    owner = named(host)
    if not owner.lends_hooks or owner.recognises(payload):
        return owner
    guests = [one for one in every() if one.runs_hooks_of == host and one.recognises(payload)]
    return guests[0] if guests else owner
