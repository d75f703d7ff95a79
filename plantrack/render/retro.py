"""The retro in a terminal, and the sentences that its other outputs share."""

from plantrack.core.base.files import Json
from plantrack.core.base.text import one_line, plural
from plantrack.render import figures
from plantrack.render.signals import Page, period, place, scanned, when
from plantrack.render.stats import savings
from plantrack.transcripts.projects import name_of

_ONE_OFFS = 5
_RULES = 8
# A week with more of these than this was not quiet, whether or not anything repeated.
_QUIET = {"corrections": 2, "rejections": 2, "interruptions": 4, "tool_errors": 10}
TONES = {"worked": "green", "kept": "green", "still happening": "red", "broken": "red"}


def cost(figure: Json) -> str:
    if not figure["turns"]:
        return "no measured cost"
    parts = [plural(figure["turns"], "turn"), figures.duration(figure["minutes"])]
    parts += [f"{figures.count(figure['tokens'])} tokens"]
    return ", ".join(
        [*parts, "unpriced" if figure["usd"] is None else figures.dollars(figure["usd"])]
    )


def weight(proposal: Json) -> str:
    times = "once" if proposal["occurrences"] == 1 else f"{proposal['occurrences']} times"
    return f"{times} in {plural(proposal['sessions'], 'session')}; {cost(proposal['cost'])}"


def change(effect: Json) -> str:
    if not effect["measurable"]:
        if effect["after"]["opportunities"]:
            return "It did not come back in the same words. `retro --deep` looks for others."
        return "Only a model can recognise its friction: `retro --deep` looks for it."
    before, after = (
        f"{effect[side]['occurrences']} of {effect[side]['opportunities']}"
        for side in ("before", "after")
    )
    said = f"Friction in {before} opportunities before, and {after} since."
    if effect["type"] == "command":
        typed, wanted = effect["after"]["occurrences"], effect["after"]["opportunities"]
        said = f"Since it was saved: used {plural(wanted - typed, 'time')}, and typed out {typed}."
    said += " This is a model's reading." if effect["judged_by"] == "model" else ""
    said += f" It stopped {plural(effect['stopped'], 'call')}." if effect["stopped"] else ""
    retire = f" It has never applied: `plantrack retro undo {effect['id']}` retires it."
    return said + retire if effect["retire"] else said


def record(rule: Json) -> str:
    if rule["verdict"] == "never relevant":
        return "never relevant"
    if rule["verdict"] == "kept":
        return f"kept {plural(rule['opportunities'], 'time')}"
    return f"broken {plural(rule['occurrences'], 'time')} in {rule['opportunities']}"


def signal_counts(report: Json) -> str:
    return ", ".join(
        plural(n, kind.removesuffix("s").replace("_", " ")) for kind, n in report["signals"].items()
    )


def read(deep: Json) -> str:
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
    """Its latest quotations that differ."""
    return list({said(quote): quote for quote in finding["quotes"]}.values())[-most:]


def skipped(row: Json) -> str:
    return f'{row["place"]} says: "{one_line(row["text"], 200)}"'


def said(quote: Json) -> str:
    """A piece of evidence in a few words."""
    if quote["kind"] == "rejection":
        return f"rejected {quote['doing_before']}" + (
            f': "{quote["text"]}"' if quote["text"] else ""
        )
    spoken = quote["kind"] in ("correction", "prompt", "review", "command")
    return f'"{quote["text"]}"' if spoken else str(quote["text"])


def asides(report: Json) -> dict[str, list[str]]:
    """The lists that follow the proposals, by their titles."""
    found = {
        "Savings": savings.lines(report.get("savings", [])),
        "In the journal": [f"{row['text']} See `{row['command']}`." for row in report["journal"]],
        "Rejected earlier, and left out": [
            f"{row['id']}: {row['text']}" for row in report["rejected"]
        ],
        "Dropped in the synthesis": [
            f'"{row["text"]}": {row["reason"]}' for row in report["dropped"]
        ],
    }
    return {title: lines for title, lines in found.items() if lines}


def effects(page: Page, fixes: list[Json], rules: list[Json], most: int | None = None) -> None:
    if fixes:
        page.heading("Did the fixes work?")
    for fix in fixes:
        label = f"{one_line(fix['id']):<4} "
        page.labelled(label, fix["verdict"], TONES.get(fix["verdict"], ""))
        page.line(one_line(fix["text"], 150), indent=2 + len(label))
        page.line(change(fix), "dim", indent=2 + len(label))
    if rules:
        page.heading("Your own rules, against what the agent did")
    for rule in rules[:most]:
        page.line(f"{rule['place']}: {record(rule)}", TONES.get(rule["verdict"], ""))
        page.line(one_line(rule["text"], 150), "dim", indent=4)
    if most and len(rules) > most:
        page.line(f"and {len(rules) - most} more: `plantrack retro effect`", "dim")


def backtest(found: Json) -> None:
    page = Page()
    known = f"In {plural(found['sessions'], 'past session')} here: {found['summary']}"
    page.line(
        known if found["sessions"] else "There is no past session here to try it on.", indent=0
    )
    for quote in found["quotes"]:
        page.labelled(f"{when(quote['source'])}  ", one_line(quote["text"], 100), "dim")


def effect_report(report: Json) -> None:
    page = Page()
    page.line(f"Effect, {period(report)}", "bold", indent=0)
    effects(page, report["fixes"], report["rules"])
    if not report["fixes"]:
        page.console.print()
        page.line("No fix has been accepted yet. `plantrack retro` proposes some.", indent=0)


def _proposal(page: Page, proposal: Json, named: bool) -> None:
    label = f"{proposal['id']:<4} "
    indent = 2 + len(label)
    where = f" of {name_of(proposal['project'])}" if named else ""
    page.console.print()
    page.labelled(label, proposal["text"], "bold")
    if proposal["worded"]:
        page.line(f"{proposal['type']}, for {proposal['target']}{where}", indent=indent)
        where = ""
    page.line(weight(proposal) + where.replace(" of ", "; in ", 1), indent=indent)
    for note in proposal["notes"]:
        page.line(note, "yellow", indent)


def proposal(shown: Json, diff: str) -> None:
    """One proposal with all its evidence, and what accepting it would change."""
    page = Page()
    page.line(f"{shown['theme']} ({shown['status']})", "bold", indent=0)
    _proposal(page, shown, named=True)
    if "backtest" in shown and shown["pattern"] and shown["type"] != "hook":
        page.line(f"{shown['backtest']['summary']} Accept it `--as hook` for one.", "dim", 7)
    more = shown["occurrences"] > len(shown["quotes"])
    page.heading("Evidence", f"the last {len(shown['quotes'])}" if more else "")
    for quote in shown["quotes"]:
        page.labelled(f"{quote['id']}  ", said(quote))
        after = (
            f", after {one_line(quote['doing_before'], 100)}"
            if quote["kind"] in ("correction", "tool_error")
            else ""
        )
        page.line(when(quote["source"]) + after, "dim", 16)
        page.unwrapped(place(quote["source"]), "dim", 16)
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
    page.heading("Proposals", "the costliest first" if len(proposals) > 1 else "")
    if not proposals:
        page.line(quiet(report))
    for shown in proposals:
        _proposal(page, shown, named)
        _examples(page, shown)
    if report["already_written"]:
        page.heading("Already written, and skipped", "another line would not help")
    for row in report["already_written"]:
        page.console.print()
        page.line(row["theme"], "bold", 7)
        page.line(skipped(row), indent=7)
        page.line(weight(row), indent=7)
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
        steps["retro review"] = "decide on each in turn"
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
    effects(page, report["effect"], report["rules"], _RULES)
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
        rest = f"the last {_ONE_OFFS} of {len(one_offs)}; " * (len(one_offs) > _ONE_OFFS)
        page.heading("One-offs", f"{rest}no fix")
        for quote in one_offs[-_ONE_OFFS:]:
            page.labelled(
                f"{quote['id']}  ", one_line(said(quote), max(page.console.width - 17, 40)), "dim"
            )
    if report["proposals"] or report["patterns"]:
        _next(page, report, demo)
    if not report["deep"] and report["scanned"]["prompts"] and not demo:
        page.console.print()
        page.line(
            "To have a model read the whole week, and find more: plantrack retro --deep", indent=0
        )
