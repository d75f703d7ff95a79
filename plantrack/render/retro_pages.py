"""The retro as Markdown, and as one HTML page."""

import re

from plantrack.render import html, retro, signals
from plantrack.render.escape import md, md_code
from plantrack.retro.model import Json
from plantrack.transcripts.projects import name_of


def _prose(text: str) -> str:
    """Escaped text in which the code spans are still code."""
    parts = re.split(r"`([^`]+)`", text)
    return "".join(
        md_code(part)
        if at % 2
        else " " * part.startswith(" ") + md(part) + " " * (len(part) > 1 and part.endswith(" "))
        for at, part in enumerate(parts)
    )


def _section(title: str, items: list[str]) -> list[str]:
    return [f"## {title}", "\n".join(f"- {item}" for item in items)] if items else []


def markdown(report: Json) -> str:
    blocks = [
        f"# Retro, {signals.period(report)}",
        f"{signals.scanned(report)}; {retro.signal_counts(report)}.",
    ]
    fixes = [
        f"**{md(fix['id'])}: {fix['verdict']}.** {_prose(fix['text'])} {_prose(retro.change(fix))}"
        for fix in report["effect"]
    ]
    rules = [
        f"{md(rule['place'])}, {retro.record(rule)}: {_prose(rule['text'])}"
        for rule in report["rules"]
    ]
    blocks += [
        *_section("Did the fixes work?", fixes),
        *_section("Your own rules", rules),
        "## Proposals",
    ]
    blocks += [retro.quiet(report)] * (not report["proposals"])
    for shown in report["proposals"]:
        where = f"{md(shown['target'])} of {md(name_of(shown['project']))}"
        blocks += [
            f"### {shown['id']}. {_prose(shown['theme'])}",
            f"> {_prose(shown['text'])}",
            " ".join(
                [
                    f"{shown['type'].title()}, for {where}: {md(retro.weight(shown))}.",
                    *map(_prose, shown["notes"]),
                ]
            ),
            "\n".join(
                f"- `{quote['id']}` {_prose(retro.said(quote))}" for quote in shown["quotes"]
            ),
            f"Accept it with `plantrack retro accept {shown['id']}`.",
        ]
    episodes = [
        f"**{md(retro.cost(row['cost']))}.** {_prose(row['summary'])} {md(row['advice'])}"
        for row in report["episodes"]
    ]
    blocks += _section("Costliest episodes", episodes)
    for title, lines in retro.asides(report).items():
        blocks += _section(title, list(map(_prose, lines)))
    return "\n\n".join(blocks) + "\n"


def page(report: Json) -> str:
    return html.page("retro.html.j2", report=report, words=retro, signals=signals, name_of=name_of)
