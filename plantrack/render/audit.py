"""`audit` in a terminal."""

from plantrack.core.base.files import Json
from plantrack.core.base.text import one_line, plural
from plantrack.render import effect, figures
from plantrack.render.signals import Page, period

_ORDER = ("broken", "kept", "never relevant", "cannot tell")


def _cost(file: Json) -> str:
    size = f"about {plural(file['tokens'], 'token')}"
    if file["requests"] is None:
        return f"{size}; loaded only when needed"
    if not file["requests"]:
        return f"{size}; no session in this window loaded it"
    said = f"{size} in each of {plural(file['requests'], 'request')}"
    unpriced = f", and {file['unpriced_requests']:,} unpriced" if file["unpriced_requests"] else ""
    return f"{said}: {figures.dollars(file['cost_usd'])}{unpriced}"


def _rule(page: Page, rule: Json) -> None:
    verdict = rule["verdict"] if rule["verdict"] == "cannot tell" else effect.record(rule)
    page.line(f"{rule['place']}: {verdict}", effect.TONES.get(rule["verdict"], ""))
    page.line(one_line(rule["text"], 150), "dim", indent=4)
    if rule["evidence"]:
        page.line(f"The last time: plantrack evidence {rule['evidence'][-1]}", indent=4)
    if rule["offer"]:
        page.unwrapped(f"To enforce it: {one_line(rule['offer'])}", indent=4)


def audit(report: Json) -> None:
    page = Page()
    page.line(f"Audit of the instruction files, {period(report)}", "bold", indent=0)
    if not report["files"]:
        page.line("There is no AGENTS.md, CLAUDE.md or GEMINI.md here.", indent=0)
        return
    page.heading("Files")
    for file in report["files"]:
        page.labelled(f"{one_line(file['path'])}  ", _cost(file))
    page.heading("Faults")
    for fault in report["findings"]:
        page.labelled(f"{one_line(fault['place'])}  ", fault["text"])
    if not report["findings"]:
        page.line("None found.")
    rules = sorted(report["rules"], key=lambda rule: _ORDER.index(rule["verdict"]))
    shown = [rule for rule in rules if rule["verdict"] != "cannot tell" or rule["offer"]]
    if rules:
        page.heading("Rules, against what the agent did")
    for rule in shown:
        _rule(page, rule)
    if others := len(rules) - len(shown):
        page.line(f"Cannot tell for {plural(others, 'other rule')}: --json lists them.", "dim")
