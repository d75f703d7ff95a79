"""The hits of `recall`, for a terminal and for an agent."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from plantrack.core.base.text import one_line
from plantrack.render import figures
from plantrack.render.terminal import painted
from plantrack.stats.recall import Hit
from plantrack.transcripts.projects import name_of

NOTHING = "No past session holds those words. Try fewer of them."


def lines(hits: Sequence[Hit], style: bool = True) -> Iterator[str]:
    """The lines that show the hits, grouped by session. Sessions come in the order of their best
    hits."""
    sessions: dict[str, list[Hit]] = {}
    for hit in hits:
        sessions.setdefault(hit["source"]["session"], []).append(hit)
    paint = painted if style else lambda text, _: text
    for number, (session, found) in enumerate(sessions.items()):
        best = found[0]
        day = figures.moment(datetime.fromisoformat(best["source"]["ts"] or ""))[:10]
        about = [name_of(best["project"] or ""), best["source"]["host"], session[:13]]
        if number:
            yield ""
        yield (
            paint(f"{day}  {one_line(best['title'] or '(untitled)')}", "bold")
            + paint(f"  {one_line(' · '.join(filter(None, about)))}", "dim")
        )
        for hit in found:
            yield paint(f"  {hit['kind']:<8}", "cyan") + hit["excerpt"]
        again = best["resume"] or "no command opens this session again"
        yield paint(f"  {'resume':<8}{one_line(again)}", "dim")
