"""The retro as Markdown, and as one HTML page."""

import re
from collections.abc import Callable

from plantrack.core.base.files import Json
from plantrack.render import effect, html, quotes, retro, signals
from plantrack.render.escape import md, md_code
from plantrack.transcripts.projects import name_of


def _prose(text: str) -> str:
    """Escaped text in which the code spans are still code."""
    parts = re.split(r"`([^`]+)`", text)
    return "".join(md_code(part) if at % 2 else _spaced(part) for at, part in enumerate(parts))


def _spaced(text: str) -> str:
    """The text escaped for Markdown, with the space that it had at either end."""
    before = " " if text.startswith(" ") else ""
    after = " " if len(text) > 1 and text.endswith(" ") else ""
    return before + md(text) + after


def _section(title: str, items: list[str]) -> list[str]:
    return [f"## {title}", "\n".join(f"- {item}" for item in items)] if items else []


def _evidence(finding: Json, lead: str = "") -> list[str]:
    notes = map(_prose, finding.get("notes", []))
    lines = (f"- `{quote['id']}` {_prose(quotes.said(quote))}" for quote in finding["quotes"])
    return [" ".join([f"{lead}{md(retro.weight(finding))}.", *notes]), "\n".join(lines)]


def markdown(report: Json) -> str:
    blocks = [
        f"# Retro, {signals.period(report)}",
        f"{signals.scanned(report)}; {retro.signal_counts(report)}.",
    ]
    blocks += [md(retro.read(report["deep"])) + "."] if report["deep"] else []
    fixes = [
        f"**{md(fix['id'])}: {fix['verdict']}.** {_prose(fix['text'])} {_prose(effect.change(fix))}"
        for fix in report["effect"]
    ]
    rules = [
        f"{md(rule['place'])}, {effect.record(rule)}: {_prose(rule['text'])}"
        for rule in report["rules"]
    ]
    blocks += ["## Proposals"] + ([] if report["proposals"] else [retro.quiet(report)])
    for shown in report["proposals"]:
        where = f"{md(shown['target'])} of {md(name_of(shown['project']))}"
        blocks += [
            f"### {shown['id']}. {_prose(shown['theme'])}",
            f"> {_prose(shown['text'])}",
            *_evidence(shown, f"{shown['type'].title()}, for {where}: "),
            f"Accept it with `plantrack retro accept {shown['id']}`.",
        ]
    blocks += ["## Already written, and skipped"] if report["already_written"] else []
    for row in report["already_written"]:
        blocks += [f"### {_prose(row['theme'])}", _prose(retro.skipped(row)), *_evidence(row)]
    blocks += ["## Patterns"] if report["patterns"] else []
    for shown in report["patterns"]:
        blocks += [
            f"### {shown['id']}. {_prose(shown['text'])}",
            *_evidence(shown, f"In {md(name_of(shown['project']))}: "),
            f"Give it a fix with `plantrack retro accept {shown['id']} --text T`.",
        ]
    blocks += [*_section("Did the fixes work?", fixes), *_section("Your own rules", rules)]
    episodes = [
        f"**{md(retro.cost(row['cost']))}.** {_prose(row['summary'])} {md(row['advice'])}"
        for row in report["episodes"]
    ]
    blocks += _section("Costliest episodes", episodes)
    for title, lines in retro.asides(report).items():
        blocks += _section(title, list(map(_prose, lines)))
    return "\n\n".join(blocks) + "\n"


def page(report: Json, around: Callable[[Json], list[Json]]) -> str:
    """The retro as one HTML page. `around` gives the conversation around a source."""
    helpers = {"words": retro, "effect": effect, "signals": signals, "name_of": name_of}
    return html.page("retro.html.j2", report=report, around=around, **helpers)
