"""The retro in a terminal, and the sentences that its other outputs share."""

from plantrack.core.base.files import Json
from plantrack.core.base.text import one_line, plural
from plantrack.render import effect, figures, quotes
from plantrack.render.quotes import said
from plantrack.render.signals import Page, period, scanned, when
from plantrack.render.stats import savings
from plantrack.transcripts.projects import name_of

_ONE_OFFS = 5
_RULES = 8
# A week with more of these than this was not quiet, whether or not anything repeated.
_QUIET = {"corrections": 2, "rejections": 2, "interruptions": 4, "tool_errors": 10}


def cost(figure: Json) -> str:
    if not figure["turns"]:
        return "no measured cost"
    if not figure["tokens"]:
        return f"{plural(figure['turns'], 'turn')}, of unknown cost"
    parts = [plural(figure["turns"], "turn"), figures.duration(figure["minutes"])]
    parts += [f"{figures.count(figure['tokens'])} tokens"]
    return ", ".join(
        [*parts, "unpriced" if figure["usd"] is None else figures.dollars(figure["usd"])]
    )


def weight(proposal: Json) -> str:
    times = "once" if proposal["occurrences"] == 1 else f"{proposal['occurrences']} times"
    return f"{times} in {plural(proposal['sessions'], 'session')}; {cost(proposal['cost'])}"


def kind(proposal: Json) -> str:
    """A proposal's type and target in a few words, with the fix that it replaces and whether a
    model worded it."""
    said = f"{proposal['type']}, for {proposal['target']}"
    if "replaces" in proposal and proposal["type"] != "retire":
        said += f", in place of {proposal['replaces']}"
    return f"{said}, worded by a model" if proposal["found_by"] == "model" else said


def signal_counts(report: Json) -> str:
    return ", ".join(
        plural(n, kind.removesuffix("s").replace("_", " ")) for kind, n in report["signals"].items()
    )


def read(deep: Json) -> str:
    if not deep["moments"] and not deep["moments_left_out"]:
        return "A model has read every moment already"
    said = f"A model read {plural(deep['moments'], 'moment')}"
    left = f"; deep.{deep['cap']} left out the oldest {deep['moments_left_out']:,}"
    return said + left if deep["moments_left_out"] else said


def quiet(report: Json) -> str:
    if not report["scanned"]["sessions"] and not report["scanned"]["tool_calls"]:
        return "No data: there is no session in this window."
    if any(report[key] for key in ("patterns", "already_written", "rejected", "episodes")):
        return "No new proposal."
    if any(report["signals"][kind] > most for kind, most in _QUIET.items()):
        return (
            f"No proposal: of {signal_counts(report)}, nothing repeated in a way that rules find."
        )
    return "A quiet week: little went wrong, and nothing repeated."


def examples(finding: Json, most: int = 2) -> list[Json]:
    """The finding's latest quotations, up to `most`, with no two alike."""
    return list({said(quote): quote for quote in finding["quotes"]}.values())[-most:]


def skipped(row: Json) -> str:
    return f'{row["place"]} says: "{one_line(row["text"], 200)}"'


def asides(report: Json) -> dict[str, list[str]]:
    """The lists that follow the proposals, by their titles."""
    found = {
        "Savings": savings.lines(report.get("savings", [])),
        "In the journal": [f"{row['text']} See `{row['command']}`." for row in report["journal"]],
        "Rejected earlier, and left out": [
            f"{row['id']}: {row['text']}" for row in report["rejected"]
        ],
        "Dropped in a model's reading": [
            f'"{row["text"]}": {row["reason"]}' for row in report["dropped"][-_ONE_OFFS:]
        ],
    }
    return {title: lines for title, lines in found.items() if lines}


def backtest(found: Json) -> None:
    page = Page()
    known = f"In {plural(found['sessions'], 'past session')} here: {found['summary']}"
    page.line(
        known if found["sessions"] else "There is no past session here to try it on.", indent=0
    )
    for quote in found["quotes"]:
        page.labelled(f"{when(quote['source'])}  ", one_line(quote["text"], 100), "dim")


def _mark_if_new(page: Page, finding: Json, indent: int) -> None:
    if finding["new"]:
        page.line("new since you last looked", "magenta", indent)


def _proposal(page: Page, proposal: Json, named: bool) -> None:
    label = f"{proposal['id']:<4} "
    indent = 2 + len(label)
    where = f" of {name_of(proposal['project'])}" if named else ""
    page.console.print()
    page.labelled(label, proposal["text"], "bold")
    if proposal["worded"]:
        page.line(kind(proposal) + where, indent=indent)
        where = ""
    if proposal["occurrences"]:
        page.line(weight(proposal) + where.replace(" of ", "; in ", 1), indent=indent)
    _mark_if_new(page, proposal, indent)
    for note in proposal["notes"]:
        page.line(note, "yellow", indent)


def proposal(shown: Json, diff: str) -> None:
    """Print one proposal with all its evidence, and the diff of what accepting it would change."""
    page = Page()
    page.line(f"{shown['theme']} ({shown['status']})", "bold", indent=0)
    _proposal(page, shown, named=True)
    if "backtest" in shown and shown["pattern"] and shown["type"] != "hook":
        page.line(f"{shown['backtest']['summary']} Accept it `--as hook` for one.", "dim", 7)
    more = shown["occurrences"] > len(shown["quotes"])
    if shown["quotes"]:
        page.heading("Evidence", f"the last {len(shown['quotes'])}" if more else "")
    quotes.listing(page, shown["quotes"])
    if not shown["worded"]:
        page.heading("Next")
        page.line(f'plantrack retro accept {shown["id"]} --text "what the agent should do"')
        if shown["quotes"] and shown["quotes"][-1]["kind"] == "prompt":
            page.line("Add --as command to save a prompt that you can call by name.", "dim")
    if diff:
        page.heading("Change")
    for line in diff.splitlines():
        page.unwrapped(line, {"+": "green", "-": "red", "@": "dim"}.get(line[:1], ""))


def _examples(page: Page, finding: Json) -> None:
    width = max(page.console.width - 22, 40)
    for quote in examples(finding):
        page.labelled(f"{quote['id']}  ", one_line(said(quote), width), "dim", 7)


def _findings(page: Page, report: Json) -> None:
    proposals, patterns = report["proposals"], report["patterns"]
    named = len({row["project"] for row in (*proposals, *patterns)}) > 1
    page.heading("Proposals", "ranked by time spent and by sessions" if len(proposals) > 1 else "")
    if not proposals:
        page.line(quiet(report))
    for shown in proposals:
        _proposal(page, shown, named)
        _examples(page, shown)
    if report["already_written"]:
        page.heading("Already written, and skipped", "another line would not help")
    for row in report["already_written"]:
        page.console.print()
        page.labelled(f"{row['id']:<4} ", row["theme"], "bold")
        page.line(skipped(row), indent=7)
        page.line(weight(row), indent=7)
        _mark_if_new(page, row, 7)
        _examples(page, row)
    if patterns:
        page.heading("Patterns", "these keep happening; the fix is yours to word")
    for shown in patterns:
        _proposal(page, shown, named)
        _examples(page, shown)


def _next(page: Page, report: Json, demo: bool) -> None:
    first = [*report["proposals"], *report["patterns"]][0]["id"]
    steps = {
        f"retro show {first}": "its evidence and its diff",
        "evidence ID": "the moment in the session",
    }
    if not demo:
        for shown in report["proposals"][:1]:
            steps[f"retro accept {shown['id']}"] = "apply it, as one commit"
        for shown in report["patterns"][:1]:
            steps[f"retro accept {shown['id']} --text T"] = "give a pattern its fix"
        steps["retro review"] = "decide on them all, on one screen"
    page.heading("Next")
    for command, purpose in steps.items():
        page.labelled(f"plantrack {command:<{max(map(len, steps)) + 2}}", purpose)


def retro(report: Json, demo: bool = False) -> None:
    page = Page()
    page.line(f"Retro, {period(report)}", "bold", indent=0)
    page.line(scanned(report), indent=0)
    page.line(signal_counts(report), indent=0)
    if report["deep"]:
        page.line(read(report["deep"]), indent=0)
    _findings(page, report)
    changed = [fix for fix in report["effect"] if fix["changed"]]
    same = len(report["effect"]) - len(changed)
    if report["effect"]:
        rest = f"{plural(same, 'verdict')} unchanged: `plantrack retro effect`" if same else ""
        page.heading("Did the fixes work?", rest)
    effect.fixes(page, changed)
    effect.rules(page, report["rules"], _RULES)
    if report["episodes"]:
        page.heading("Costliest episodes")
    for episode in report["episodes"]:
        page.labelled(f"{episode['id']}  ", f"{when(episode['source'])}; {cost(episode['cost'])}")
        page.line(f"{episode['summary']} {episode['advice']}", indent=16)
    for title, lines in asides(report).items():
        page.heading(title)
        for line in lines:
            page.labelled("- ", line)
    if one_offs := report["one_offs"]:
        rest = f"the last {_ONE_OFFS} of {len(one_offs)}; " if len(one_offs) > _ONE_OFFS else ""
        page.heading("One-offs", f"{rest}no fix")
        for quote in one_offs[-_ONE_OFFS:]:
            page.labelled(
                f"{quote['id']}  ", one_line(said(quote), max(page.console.width - 17, 40)), "dim"
            )
    if report["proposals"] or report["patterns"]:
        _next(page, report, demo)
    if not report["deep"] and report["unread"] and not demo:
        page.console.print()
        page.line(
            "To have a model read your sessions, and find more: plantrack retro --deep", indent=0
        )
