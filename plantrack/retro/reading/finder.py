"""Turn a model's notes into findings. Every figure, pattern and backtest in them is ours."""

from dataclasses import dataclass, field, replace

import msgspec

from plantrack.analysis.language import commands
from plantrack.analysis.language.sentences import sentences
from plantrack.analysis.language.subjects import subject
from plantrack.analysis.records import Moment, digest, in_order
from plantrack.core.base.files import Json
from plantrack.core.base.text import one_line
from plantrack.core.checkout.touches import expanded
from plantrack.core.shell import checks, patterns
from plantrack.retro import skills
from plantrack.retro.finding import Finding
from plantrack.retro.inbox.records import MODEL, PERSONAL, TEAM, Note, Notebook
from plantrack.retro.project import Project
from plantrack.retro.recognisers import Did, Failed, Recogniser, Words
from plantrack.retro.signs import gates, habits
from plantrack.retro.signs.failures import failures
from plantrack.retro.signs.words import wordings


@dataclass
class Reading:
    findings: list[Finding] = field(default_factory=list)
    drafts: list[Finding] = field(default_factory=list)  # those that it neither took nor dropped
    dropped: list[Json] = field(default_factory=list)


def _seen(draft: Finding, note: Note) -> set[str]:
    """The draft's moments that were there when the note was written."""
    return {moment.id for moment in draft.moments if moment.source.ts <= note.read_until}


def _draft_behind(note: Note, drafts: list[Finding]) -> Finding | None:
    """The offline draft that shares most of its moments with the model's note, if any."""

    def shared(draft: Finding) -> int:
        return len(draft.ids.intersection(note.moments))

    near = [
        draft
        for draft in drafts
        if draft.type != "permission"
        if 2 * shared(draft) >= max(len(_seen(draft, note)) * 2 // 3, len(note.moments), 1)
    ]
    return max(near, key=shared, default=None)


def _recogniser(text: str, moments: list[Moment], project: Project) -> Recogniser | None:
    """A recogniser for a finding that only a model saw: by its errors if all its moments are like
    failures, and otherwise by the words that the person typed."""
    failed = [one for one in project.once(failures) if one.moment in moments]
    keys = {digest(one.key) for one in failed}
    if len(failed) == len(moments) and len(failed) > 2 * len(keys):
        return Failed(sorted(keys), sorted({one.actor for one in failed if not one.call.command}))
    about = subject(text)
    closest = (
        max(map(subject, sentences(moment.text)), key=lambda part: len(part & about), default=())
        for moment in moments
        if moment.typed
    )
    said = [words for words in closest if len(words) >= 2]
    return Words(wordings(said)) if said else None


def _add_guard(finding: Finding, command: str) -> str:
    """Attach a guard for the command to the finding. Returns why that was not possible, or ""."""
    pattern = patterns.stored(command) if commands.is_plain(command) else None
    if pattern is None:
        return "it is not one plain command"
    if not habits.matching(pattern, (call for one in finding.moments for call in one.calls)):
        return "no cited moment shows that command"
    finding.details.guard, finding.recogniser = pattern, Did(pattern, "")
    return ""


def _add_gate(finding: Finding, note: Note, project: Project) -> str:
    """Attach the gate that the note suggests to the finding. Returns why that was not possible, or
    ""."""
    check, before = note.check, note.before or checks.DONE
    parts = checks.parts(check)
    pattern = patterns.stored(before) if commands.is_plain(before) else None
    is_plain = parts and all(map(commands.is_plain, check.split("&&")))
    if not pattern or (check and not is_plain):
        return "it is not made of plain commands"
    if patterns.Pattern(pattern).is_in(check):
        return "it would stop its own check"
    for part in parts:
        if not gates.was_run(part, project):
            return f"the agent never ran `{part.text}`"
    changed, when = (expanded(glob) if glob else [] for glob in (note.changed, note.when))
    for globs in filter(None, (changed, when)):
        if not all(map(commands.is_plain, globs)) or not gates.names_a_file(globs, project):
            return f"no file of this project is {checks.any_of(globs)}"
    details = finding.details
    details.check, details.before, details.changed, details.when = check, before, changed, when
    return ""


def _finding(note: Note, moments: list[Moment], draft: Finding | None, project: Project) -> Finding:
    if draft:
        later = [moment for moment in draft.moments if moment.source.ts > note.read_until]
        moments = in_order(moments + later)
        # A draft's notes count its own moments.
        notes = draft.notes if draft.moments == moments else []
        details = msgspec.structs.replace(draft.details)
        found = replace(draft, moments=moments, notes=list(notes), details=details)
    else:
        recogniser = _recogniser(note.text, moments, project)
        found = Finding(f"model:{note.id}", note.text, moments, recogniser=recogniser)
    found.title, found.fix, found.type = note.theme or found.title, note.text, note.type
    found.found_by, found.note, found.same_as = MODEL, note.id, note.same_as
    if note.scope == PERSONAL or note.type in ("memory", "environment"):
        found.scope = PERSONAL
    elif note.scope == TEAM:
        found.scope = TEAM
    found.skipped = next((rule for rule in project.rules if rule.text == note.rule), found.skipped)
    if note.guard and (why := _add_guard(found, note.guard)):
        found.notes.append(f"The guard that the model suggested was left out: {why}.")
    wants_gate = note.check or note.changed
    if wants_gate and (why := _add_gate(found, note, project)):
        found.notes.append(f"The gate that the model suggested was left out: {why}.")
    enforcers = {"hook": found.details.guard, "gate": found.details.gate}
    skills.attach(found, project.tree.root if project.tree else None, project.history)
    if found.type in enforcers and not enforcers[found.type] and (note.guard or wants_gate):
        found.type = "rule"
    elif draft and draft.type in enforcers and found.type == "rule":
        found.type = draft.type
    return found


def _is_supported(found: Finding) -> bool:
    details = found.details
    needs = {"hook": details.guard, "gate": details.gate, "skill": details.skill_file}
    return bool(needs.get(found.type, True))


def _is_settled(draft: Finding, notes: list[Note]) -> bool:
    """Whether the model has used or dropped most of the draft's moments that it was shown."""
    touching = [note for note in notes if not draft.ids.isdisjoint(note.moments)]
    seen = {id for note in touching for id in _seen(draft, note)}
    settled = {id for note in touching for id in note.moments}
    return draft.type != "permission" and 2 * len(seen & settled) > len(seen)


def find(project: Project, notebook: Notebook, drafts: list[Finding]) -> Reading:
    by_id = {moment.id: moment for moment in project.moments}
    reading, free = Reading(), list(drafts)
    notes = [note for note in notebook.notes if note.kind in ("finding", "dropped")]
    for note in notes:
        moments = in_order(by_id[id] for id in note.moments if id in by_id)
        # A wording may quote sessions that have since proved to be another repository's.
        if 2 * len(moments) <= len(note.moments):
            continue
        if note.kind == "dropped":
            evidence = list(dict.fromkeys(moment.signal for moment in moments))
            row = {"text": one_line(moments[0].text, 100), "evidence": evidence}
            reading.dropped.append({"by": "model", **row, "reason": note.theme})
            continue
        draft = _draft_behind(note, free)
        free = [one for one in free if one is not draft]
        found = _finding(note, moments, draft, project)
        if _is_supported(found):
            reading.findings.append(found)
        else:
            reason = f"its evidence does not support the type {found.type}"
            row = {"text": one_line(found.fix, 100), "evidence": [], "reason": reason}
            reading.dropped.append({"by": "validator", **row})
    reading.drafts = [draft for draft in free if not _is_settled(draft, notes)]
    return reading
