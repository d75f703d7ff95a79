"""Verdicts on fixes and on written rules, in a terminal, and the sentences that pages share."""

from plantrack.core.base.files import Json
from plantrack.core.base.text import one_line, plural
from plantrack.render import quotes
from plantrack.render.signals import Page, period, place, when

TONES = {
    **dict.fromkeys(("worked", "improved", "not seen since", "kept"), "green"),
    **dict.fromkeys(("still happening", "broken", "harmful"), "red"),
    "not in force": "yellow",
}
_SOURCES = 3
_WEEKS = 12


def _times(count: int) -> str:
    return "once" if count == 1 else f"{count:,} times"


def _counts(fix: Json) -> str:
    before, after = fix["before"], fix["after"]
    if fix["type"] == "command":
        used = after["opportunities"] - after["occurrences"]
        typed = after["occurrences"]
        return f"Since it was saved: used {plural(used, 'time')}, and typed out {typed}."
    said = (
        f"It happened in {before['occurrences']} of {before['opportunities']} opportunities before"
    )
    if after["occurrences"]:
        return f"{said}, and in {after['occurrences']} of {after['opportunities']} since."
    if not after["opportunities"]:
        return f"{said}. No opportunity has come since: look again after a few sessions."
    return f"{said}, and has not come back in {after['opportunities']} since."


def change(fix: Json) -> str:
    """Sentences that explain a fix's verdict: its counts before and since, and whose sessions it
    covers."""
    if fix["why"]:
        return str(fix["why"])
    if not fix["measurable"]:
        if fix["after"]["opportunities"]:
            return "It did not come back in the same words. `retro --deep` looks for others."
        return "Only a model can recognise its cause: `retro --deep` looks for it."
    said = [_counts(fix)]
    if fix["stopped"]:
        said.append(f"It has stopped an agent {_times(fix['stopped'])}.")
    if fix["reminded"]:
        said.append(f"It has reminded an agent {_times(fix['reminded'])}.")
    if fix["judged_by"] == "model":
        said.append("Only the sessions that a model has read count.")
    if fix["unreached_sessions"]:
        said.append(
            f"Left out: {plural(fix['unreached_sessions'], 'session')} that it did not reach."
        )
    others = ", ".join(fix["covers"][1:])
    said.append(f"This covers your sessions{f' and those of {others}' if others else ' alone'}.")
    if fix["retire"]:
        said.append(f"It has never applied: `plantrack retro undo {fix['id']}` retires it.")
    return " ".join(said)


def record(rule: Json) -> str:
    if rule["verdict"] == "never relevant":
        return "never relevant"
    if rule["verdict"] == "kept":
        return f"kept {plural(rule['opportunities'], 'time')}"
    return f"{rule['verdict']} {plural(rule['occurrences'], 'time')} in {rule['opportunities']}"


def fixes(page: Page, rows: list[Json]) -> None:
    for fix in rows:
        label = f"{one_line(fix['id']):<4} "
        indent = 2 + len(label)
        page.labelled(label, fix["verdict"], TONES.get(fix["verdict"], ""))
        page.line(one_line(fix["text"], 150), indent=indent)
        page.line(change(fix), "dim", indent)
        for source in fix["sources"][-_SOURCES:]:
            page.unwrapped(f"came back at {place(source)}", "dim", indent)


def rules(page: Page, rows: list[Json], most: int | None = None) -> None:
    if rows:
        page.heading("Your own rules, against what the agent did")
    for rule in rows[:most]:
        page.line(f"{rule['place']}: {record(rule)}", TONES.get(rule["verdict"], ""))
        page.line(one_line(rule["text"], 150), "dim", indent=4)
    if most and len(rows) > most:
        page.line(f"and {len(rows) - most} more: `plantrack retro effect`", "dim")


def report(found: Json) -> None:
    page = Page()
    page.line(f"Effect, {period(found)}", "bold", indent=0)
    if found["fixes"]:
        page.heading("Did the fixes work?", "`plantrack retro show ID` tells one's story")
    fixes(page, found["fixes"])
    rules(page, found["rules"])
    if not found["fixes"]:
        page.console.print()
        page.line("No fix has been accepted yet. `plantrack retro` proposes some.", indent=0)


def _weeks(page: Page, fix: Json) -> None:
    weeks = [week for week in fix["weeks"] if week["opportunities"]]
    earlier = [week for week in weeks if week["from"] < fix["accepted"]]
    if weeks:
        page.heading("Week by week", "how often it happened, of the opportunities")
    for at, week in enumerate([*earlier[-_WEEKS:], *weeks[len(earlier) :][-_WEEKS:]]):
        if at == len(earlier[-_WEEKS:]):
            page.line("the fix is accepted", "cyan")
        bar = "█" * round(20 * week["occurrences"] / week["opportunities"])
        counts = f"{week['occurrences']:>3} of {week['opportunities']:<4}"
        page.unwrapped(f"{week['from'][:10]}  {counts} {bar}")


def story(shown: Json) -> None:
    page, fix = Page(), shown["effect"]
    page.labelled(f"{one_line(fix['id']):<4} ", fix["text"], "bold", indent=0)
    page.line(f"{fix['type']}, accepted {when({'ts': fix['accepted']})}", indent=5)
    if fix["reason"]:
        page.line(f"Why: {fix['reason']}", indent=5)
    if fix["replaces"]:
        page.line(f"In place of {fix['replaces']}: {fix['replaced_text']}", indent=5)
    page.console.print()
    page.line(fix["verdict"], TONES.get(fix["verdict"], "bold"), indent=0)
    page.line(change(fix))
    _weeks(page, fix)
    if before := fix["before_quotes"] or shown.get("quotes"):
        page.heading("Before the fix")
        quotes.listing(page, before)
    if fix["stops"]:
        page.heading("Stopped")
    for source in fix["stops"][-8:]:
        page.unwrapped(f"{when(source)}  {place(source)}", "dim")
    if fix["quotes"]:
        page.heading("Came back")
        quotes.listing(page, fix["quotes"])
