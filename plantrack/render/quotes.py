"""The quotations of a finding's evidence."""

from plantrack.core.base.files import Json
from plantrack.core.base.text import one_line
from plantrack.render.signals import Page, place, when


def said(quote: Json) -> str:
    """A piece of evidence in a few words."""
    if quote["kind"] == "rejection":
        return f"rejected {quote['doing_before']}" + (
            f': "{quote["text"]}"' if quote["text"] else ""
        )
    spoken = quote["kind"] in ("correction", "prompt", "review", "command")
    return f'"{quote["text"]}"' if spoken else str(quote["text"])


def listing(page: Page, quotes: list[Json]) -> None:
    for quote in quotes:
        page.labelled(f"{quote['id']}  ", said(quote))
        follows_a_call = quote["kind"] in ("correction", "tool_error")
        after = f", after {one_line(quote['doing_before'], 100)}" if follows_a_call else ""
        page.line(when(quote["source"]) + after, "dim", 16)
        page.unwrapped(place(quote["source"]), "dim", 16)
