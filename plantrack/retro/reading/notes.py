"""Check a model's answer, whichever way it came, and write it into the project's notebook.

The model chooses words and groups. Only what it cites by a real id is kept.
"""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime

from plantrack.analysis.language.sentences import is_negative
from plantrack.analysis.language.subjects import same_thing, subject
from plantrack.analysis.records import Moment, digest, in_order
from plantrack.core.base.files import Json
from plantrack.core.base.redact import redact
from plantrack.core.base.text import one_line
from plantrack.instructions import revision
from plantrack.instructions.markdown import MOST_CHARACTERS
from plantrack.retro.inbox.ledger import Ledger
from plantrack.retro.inbox.records import Note, Watch
from plantrack.retro.reading import rules
from plantrack.retro.reading.digest import restored
from plantrack.retro.reading.parts import Part, Plan, draft_id
from plantrack.retro.reading.task import TYPES, VERDICTS, Answer, Found, RuleEdit, Verdict

_LONGEST_TEXT = 500
_MOST_LEADS = 150
_ABOUT_RULES = ("edit", "verdict")


def _clean(text: str, limit: int = 0) -> str:
    line = restored(redact(text))
    return one_line(line, limit) if limit else one_line(line)


def _says_the_same(found: Found, note: Note, ids: set[str]) -> bool:
    if note.kind != "finding" or is_negative(found.text) != is_negative(note.text):
        return False
    about, shared = subject(found.text), len(ids.intersection(note.moments))
    is_reworded = same_thing(about, subject(note.text), least=max(2, (2 * len(about) + 2) // 3))
    return is_reworded or 2 * shared > max(len(ids), len(note.moments))


class _Writer:
    """Takes one answer into the notebook of one project."""

    def __init__(self, plan: Plan, part: Part, ledger: Ledger) -> None:
        self.plan, self.part = plan, part
        self.project = plan.period.projects[part.project]
        self.notebook = ledger.notebook(part.project)
        self.fixes = {fix.id: fix for fix in plan.period.workspace(part.project).fixes}
        self.read_until: datetime = max(moment.source.ts for moment in part.moments)
        # The earlier notes, by their own ids and by those of their proposals.
        about_moments = (one for one in self.notebook.notes if one.kind not in _ABOUT_RULES)
        self.earlier = {note.id: note for note in about_moments}
        own = [one for one in ledger.proposals if one.project == part.project]
        self.earlier |= {one.id: self.earlier[one.note] for one in own if one.note in self.earlier}
        self.citable: dict[str, list[Moment]] = defaultdict(list)
        for moment in self.project.moments:
            for id in {moment.id, moment.signal}:
                self.citable[id].append(moment)
        for id, note in self.earlier.items():
            self.citable[id] = self.cited(note.moments)
        for draft in plan.drafts:
            if draft.moments[0].project == part.project:
                self.citable[draft_id(draft)] = draft.moments
        self.rules = rules.texts(self.project, plan.period.workspace(part.project))
        if briefed := self.notebook.briefed_rules:
            # The files may have changed since the brief, so a place means what it meant then.
            known = {digest(text): text for text in self.rules.values()}
            self.rules = {place: known[mark] for place, mark in briefed.items() if mark in known}

    def cited(self, ids: list[str]) -> list[Moment]:
        return in_order(moment for id in ids for moment in self.citable.get(id.strip(), []))

    def _add(self, kind: str, moments: list[Moment], theme: str) -> Note:
        self.notebook.last_note += 1
        ids = [moment.id for moment in moments]
        first = min(moment.source.ts for moment in moments or self.part.moments)
        note = Note(f"n{self.notebook.last_note}", kind, ids, first, self.read_until, theme)
        self.notebook.notes.append(note)
        return note

    def _take_out(self, notes: list[Note]) -> list[Moment]:
        """Remove these earlier notes, and return their moments."""
        gone = {note.id for note in notes}
        self.notebook.notes = [note for note in self.notebook.notes if note.id not in gone]
        self.earlier = {id: note for id, note in self.earlier.items() if note.id not in gone}
        return self.cited(list(gone))

    def propose(self, found: Found) -> None:
        moments, same_as = self.cited(found.evidence), found.same_as.strip().lower()
        named = [self.earlier[id] for id in (same_as, *found.evidence) if id in self.earlier]
        ids = {moment.id for moment in moments}
        alike = [note for note in self.earlier.values() if _says_the_same(found, note, ids)]
        joined = named + alike[:1]
        if same_as in self.fixes:
            self.watch(same_as, moments)
            joined = [note for note in joined if note.same_as == same_as]
        theme = _clean(found.theme, 80) or next((note.theme for note in joined), "")
        note = self._add("finding", in_order(moments + self._take_out(joined)), theme)
        for earlier in [one for one in joined if one.kind == "finding"][:1]:
            note.id, same_as = earlier.id, same_as or earlier.same_as
        note.type, note.text = found.type.strip().lower(), _clean(found.text)
        note.scope, note.same_as = found.scope.strip().lower(), one_line(same_as, 20)
        note.guard, note.check = _clean(found.guard, 200), _clean(found.check, 500)
        note.before = _clean(found.before, 200)
        note.changed, note.when = _clean(found.changed, 200), _clean(found.when, 200)
        if found.place.strip() in self.rules:
            note.place, note.rule = found.place.strip(), self.rules[found.place.strip()]

    def _about_rule(self, kind: str, type: str, place: str, evidence: list[str]) -> Note:
        """Add a note about the written rule at `place`. It replaces an earlier edit of that rule,
        or an earlier verdict of the same type, and keeps that one's moments."""
        note = self._add(kind, self.cited(evidence), "")
        note.type, note.place, note.rule = type, place, self.rules[place]
        for other in self.notebook.notes[:-1]:
            is_same = kind == "edit" or other.type == type
            if (other.kind, other.rule) == (kind, note.rule) and is_same:
                note.moments = list(dict.fromkeys(other.moments + note.moments))
                note.first = min(other.first, note.first)
                self.notebook.notes.remove(other)
        return note

    def edit(self, edit: RuleEdit) -> None:
        note = self._about_rule(
            "edit", edit.type.strip().lower(), edit.place.strip(), edit.evidence
        )
        note.theme, note.text = _clean(edit.reason, 200), rules.without_remarks(_clean(edit.text))
        note.to = _clean(edit.to, 200)

    def judge(self, verdict: Verdict) -> None:
        word, place = verdict.verdict.strip().lower(), verdict.place.strip()
        if word in VERDICTS and place in self.rules and self.cited(verdict.evidence):
            self._about_rule("verdict", word, place, verdict.evidence)

    def start_judging(self) -> None:
        """Prepare for new verdicts on the rules: remove this part's moments from the earlier
        verdicts."""
        workspace = self.plan.period.workspace(self.project.name)
        self.notebook.judged_rules = rules.mark(self.project, workspace)
        read = {moment.id for moment in self.part.moments}
        for note in (one for one in self.notebook.notes if one.kind == "verdict"):
            note.moments = [id for id in note.moments if id not in read]
        self._take_out(
            [one for one in self.notebook.notes if one.kind == "verdict" and not one.moments]
        )

    def drop(self, evidence: list[str], reason: str) -> None:
        moments = self.cited(evidence)
        if moments and reason.strip():
            self._take_out([self.earlier[id] for id in evidence if id in self.earlier])
            self._add("dropped", moments, _clean(reason, 200))

    def lead(self, theme: str, evidence: list[str]) -> None:
        if moments := self.cited(evidence):
            self._add("lead", moments, _clean(theme, 200))
        self._take_out([note for note in self.notebook.notes if note.kind == "lead"][:-_MOST_LEADS])

    def watch(self, id: str, moments: list[Moment]) -> Watch:
        watch = self.notebook.watch(self.fixes[id])
        if watch is None:
            watch = Watch(id, self.fixes[id].accepted)
            self.notebook.watches.append(watch)
        sources = [moment.source.json() for moment in moments]
        watch.sources += [source for source in sources if source not in watch.sources]
        return watch

    def finish(self, answer: Answer) -> None:
        for one in answer.recurred or []:
            if one.fix.strip().lower() in self.fixes:
                self.watch(one.fix.strip().lower(), self.cited(one.evidence))
        # An answer that is silent on the fixes does not say that their causes stayed away.
        if self.plan.deep and answer.recurred is not None:
            shown = {row["id"] for row in self.plan.data(self.part)["earlier"]}
            for id in shown.intersection(self.fixes):
                self.watch(id, []).sessions.update(one.session for one in self.part.moments)
        seen = self.notebook.read if self.plan.deep else self.notebook.skimmed
        seen.update(moment.id for moment in self.part.moments)
        self.notebook.briefed -= self.notebook.read


def _fault(found: Found) -> str:
    if found.type.strip().lower() == "permission":
        return "its evidence does not support the type permission"
    if found.type.strip().lower() not in TYPES:
        return f"there is no type {one_line(found.type, 20)}"
    if not 0 < len(_clean(found.text)) <= _LONGEST_TEXT:
        return f"its text is empty or longer than {_LONGEST_TEXT} characters"
    return ""


def _edit_fault(edit: RuleEdit, writers: list[_Writer]) -> str:
    if edit.type.strip().lower() not in revision.TYPES:
        return f"there is no edit of the type {one_line(edit.type, 20)}"
    if not writers:
        return f"there is no rule at {one_line(edit.place, 60)}"
    if len(writers) > 1:
        return "it cites no moment, and several projects have a rule at that place"
    return "its text is too long" if len(edit.text) > 2 * MOST_CHARACTERS else ""


def _take_edits(edits: list[RuleEdit], writers: list[_Writer]) -> Iterator[Json]:
    for edit in edits:
        own = [one for one in writers if edit.place.strip() in one.rules]
        own = [one for one in own if one.cited(edit.evidence)][:1] or own
        if reason := _edit_fault(edit, own):
            text = _clean(f"{edit.type} {edit.place}: {edit.text}", 100)
            yield {"by": "validator", "text": text, "evidence": [], "reason": reason}
        else:
            own[0].edit(edit)


def take(answer: Answer, plan: Plan, parts: list[Part], ledger: Ledger) -> list[Json]:
    """Check the model's answer and store it in the notebooks. `parts` has one part for each
    project. Returns the items that were refused, each with the reason."""
    writers = [_Writer(plan, part, ledger) for part in parts]
    refused, edits = [], list(answer.edits or [])
    for found in answer.proposals:
        if (type := found.type.strip().lower()) in revision.TYPES:
            text = found.text if type == revision.REWRITE else ""
            fields = {"place": found.place, "reason": found.theme, "text": text}
            edits.append(RuleEdit(type=type, evidence=found.evidence, **fields))
            continue
        writer = next((one for one in writers if one.cited(found.evidence)), None)
        unknown = f"it cites unknown evidence ({one_line(', '.join(found.evidence), 60) or 'none'})"
        reason = _fault(found) if writer else unknown
        if writer and not reason:
            writer.propose(found)
        else:
            text = _clean(found.text, 100)
            refused.append({"by": "validator", "text": text, "evidence": [], "reason": reason})
    for writer in writers:
        for dropped in answer.dropped:
            writer.drop(dropped.evidence, dropped.reason)
        for lead in answer.leads:
            writer.lead(lead.theme, lead.evidence)
        if plan.deep and answer.verdicts is not None:
            writer.start_judging()
        for verdict in answer.verdicts or []:
            writer.judge(verdict)
        writer.finish(answer)
    return [*refused, *_take_edits(edits, writers)]
