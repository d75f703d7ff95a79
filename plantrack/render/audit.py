"""`audit` in a terminal."""

from plantrack.core.base.files import Json
from plantrack.core.base.text import one_line, plural
from plantrack.hosts import HOSTS
from plantrack.render import effect, figures
from plantrack.render.signals import Page, period

_ORDER = ("harmful", "broken", "kept", "never relevant", "cannot tell")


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
    verdict += ", in a model's reading" if rule["judged_by"] == "model" else ""
    if rule["verdict"] == "broken" and not rule["since"]:
        verdict += " (git does not show when it was written)"
    page.line(f"{rule['place']}: {verdict}", effect.TONES.get(rule["verdict"], ""))
    page.line(one_line(rule["text"], 150), "dim", indent=4)
    if rule["evidence"]:
        page.line(f"The last time: plantrack evidence {rule['evidence'][-1]}", indent=4)
    if rule["offer"]:
        page.unwrapped(f"To enforce it: {one_line(rule['offer'])}", indent=4)


def _edits(page: Page, edits: list[Json]) -> None:
    if edits:
        page.heading("Edits", "`plantrack retro show ID` has the diff, `retro accept ID` makes it")
    for edit in edits:
        page.labelled(f"{edit['id']:<4} ", f"{edit['type']} {edit['place']}: {edit['theme']}")
        page.line(one_line(edit["text"], 200), "dim", indent=7)


def audit(report: Json) -> None:
    page = Page()
    page.line(f"Audit of the instruction files, {period(report)}", "bold", indent=0)
    if not report["files"]:
        page.line("There is no AGENTS.md, CLAUDE.md or GEMINI.md here.", indent=0)
        return
    page.heading("Files")
    for file in report["files"]:
        page.labelled(f"{one_line(file['path'])}  ", _cost(file))
    loads = (f"{tokens:,} in {HOSTS[host].title}" for host, tokens in report["load"].items())
    budget = f"your budget is {report['load_budget']:,}"
    page.line(
        f"Tokens in every request, with skills and your own file: {', '.join(loads)}; {budget}.",
        "dim",
    )
    page.heading("Faults")
    for fault in report["findings"]:
        edit = f" See {fault['id']}." if fault["id"] else ""
        page.labelled(f"{one_line(fault['place'])}  ", fault["text"] + edit)
    if not report["findings"]:
        page.line("None found.")
    rules = sorted(report["rules"], key=lambda rule: _ORDER.index(rule["verdict"]))
    shown = [rule for rule in rules if rule["verdict"] != "cannot tell" or rule["offer"]]
    if rules:
        page.heading("Rules, against what the agent did")
    for rule in shown:
        _rule(page, rule)
    if others := len(rules) - len(shown):
        how = "--json lists them" if report["deep"] else "--deep has a model judge them"
        page.line(f"Cannot tell for {plural(others, 'other rule')}: {how}.", "dim")
    _edits(page, report["edits"])
