"""Check a model's answer, whichever way it came, and turn it into findings.

The model chooses words and groups. Every figure, pattern and file stays ours.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TypeVar

import msgspec

from plantrack.analysis.language.sentences import sentences
from plantrack.analysis.language.subjects import subject
from plantrack.analysis.records import Moment, in_order
from plantrack.core.base.files import Json
from plantrack.core.base.redact import redact
from plantrack.core.base.text import one_line
from plantrack.llm.failures import ModelError
from plantrack.retro.detectors.base import Finding
from plantrack.retro.detectors.failures import remembered
from plantrack.retro.detectors.words import recognising
from plantrack.retro.findings.ledger import Reading
from plantrack.retro.findings.week import Week

PLAIN_TYPES = ("rule", "decision", "pitfall", "memory", "environment", "command")
TYPES = (*PLAIN_TYPES, "skill", "hook", "gate")
_TEXT = 500
T = TypeVar("T")


class Suggestion(msgspec.Struct, kw_only=True):
    theme: str = ""
    type: str
    text: str
    evidence: list[str]


class Alarm(msgspec.Struct):
    evidence: list[str]
    reason: str


class Answer(msgspec.Struct):
    proposals: list[Suggestion]
    dropped: list[Alarm] = []


@dataclass
class Outcome:
    findings: list[Finding]
    dropped: list[Json] = field(default_factory=list)  # by whom, and why
    readings: list[Reading] = field(default_factory=list)
    deep: Json | None = None  # how much a model read


def schema(shape: type[msgspec.Struct]) -> Json:
    """The strict JSON schema of an answer: every key is required, and no other is allowed."""

    def of(kind: msgspec.inspect.Type, name: str = "") -> Json:
        if isinstance(kind, msgspec.inspect.StructType):
            keys = {one.name: of(one.type, one.name) for one in kind.fields}
            return {
                "type": "object",
                "properties": keys,
                "required": list(keys),
                "additionalProperties": False,
            }
        if isinstance(kind, msgspec.inspect.UnionType):
            return of(kind.types[0])
        if isinstance(kind, msgspec.inspect.ListType):
            return {"type": "array", "items": of(kind.item_type)}
        return {"type": "string"} | ({"enum": list(TYPES)} if name == "type" else {})

    return of(msgspec.inspect.type_info(shape))


def parsed(answer: object, shape: type[T]) -> T:
    try:
        return msgspec.convert(answer, shape)
    except msgspec.ValidationError as error:
        raise ModelError(
            f"The synthesis does not have the expected shape: {error}.",
            "`plantrack retro --brief` prints it, as answer_schema.",
        ) from error


def richer_types(finding: Finding) -> list[str]:
    """The types that need more than words, and that this finding has the means for."""
    means = finding.means
    has = {"skill": means.skill_file, "hook": means.backtest and means.guard, "gate": means.check}
    return [type for type in has if has[type]]


def _by_words(text: str, moments: list[Moment]) -> Finding:
    """A finding that only a model saw. It is recognised by the words of its own evidence."""
    about = subject(text)
    said = (
        max(map(subject, sentences(moment.text)), key=lambda part: len(part & about), default=())
        for moment in moments
        if moment.typed
    )
    wordings = [wording for wording in said if len(wording) >= 2]
    recogniser = recognising(wordings) if wordings else None
    return Finding("model:" + moments[0].id, text, moments, text, recogniser=recogniser)


@dataclass
class Judge:
    """Takes a model's suggestions one by one, against the findings that needed no model."""

    week: Week
    drafts: list[Finding]
    citable: Mapping[str, list[Moment]]
    findings: list[Finding] = field(default_factory=list)
    dropped: list[Json] = field(default_factory=list)
    _settled: set[str] = field(default_factory=set)

    def refuse(self, suggestion: Suggestion, reason: str) -> None:
        text = one_line(redact(suggestion.text), 100)
        self.dropped.append({"by": "validator", "text": text, "evidence": [], "reason": reason})

    def cited(self, ids: list[str]) -> list[Moment]:
        """The moments behind these ids, in the project of the first."""
        found = [moment for id in dict.fromkeys(ids) for moment in self.citable.get(id, [])]
        return in_order(moment for moment in found if moment.project == found[0].project)

    def _base(self, text: str, moments: list[Moment]) -> Finding:
        """The draft that these moments mostly are, whose name and means they then take."""
        ids, used = {moment.id for moment in moments}, {one.key for one in self.findings}

        def shared(draft: Finding) -> int:
            return sum(moment.id in ids for moment in draft.moments)

        free = [d for d in self.drafts if d.type != "permission" and d.key not in used]
        near = [d for d in free if 2 * shared(d) >= max(len(d.moments) * 2 // 3, len(moments), 1)]
        return max(near, key=shared) if near else _by_words(text, moments)

    def finding(self, suggestion: Suggestion, moments: list[Moment]) -> Finding | None:
        """The suggestion as a finding, not yet kept. None if it cannot be one."""
        text = one_line(redact(suggestion.text))
        if not 0 < len(text) <= _TEXT:
            self.refuse(suggestion, f"its text is empty or longer than {_TEXT} characters")
            return None
        base = self._base(text, moments)
        title = one_line(redact(suggestion.theme), 80) or one_line(base.title, 80)
        # A draft's notes count its own moments.
        notes = base.notes if base.moments == moments else []
        return replace(
            base,
            title=title,
            type=suggestion.type.strip().lower(),
            fix=text,
            moments=moments,
            same_as="",
            means=msgspec.structs.replace(base.means, name=""),
            notes=[*notes, "Worded by a model."],
        )

    def keep(self, suggestion: Suggestion, finding: Finding) -> None:
        if finding.type not in (*PLAIN_TYPES, *richer_types(finding)):
            known = finding.type in (*TYPES, "permission")
            cause = "its evidence does not support the type" if known else "there is no type"
            self.refuse(suggestion, f"{cause} {one_line(suggestion.type, 20)}")
            return
        self._settled.update(moment.id for moment in finding.moments)
        if finding.key.startswith("model:") and not self.week.is_new(finding):
            self.refuse(suggestion, "a rule or an accepted fix already says it")
            return
        tried = finding.means.backtest
        # A gate or a guard that follows a written rule is nothing but that rule as plain text.
        if finding.means.written and finding.type not in ("hook", "gate"):
            finding.type = "gate" if finding.means.check else "hook"
        if finding.type in ("pitfall", "environment"):
            finding.means.errors = remembered(finding.moments, self.week.history)
        if finding.type in ("hook", "gate") and tried and tried.summary not in finding.notes:
            finding.notes.insert(0, tried.summary)
        if all(finding.fix != other.fix for other in self.findings):
            while any(finding.key == other.key for other in self.findings):
                finding.key += "+"  # One prompt may say two things.
            self.findings.append(finding)

    def drop(self, alarm: Alarm) -> None:
        moments, reason = self.cited(alarm.evidence), one_line(redact(alarm.reason), 200)
        if moments and reason:
            ids = list(dict.fromkeys(moment.signal for moment in moments))
            text = one_line(moments[0].text, 100)
            self.dropped.append({"by": "model", "text": text, "evidence": ids, "reason": reason})
            self._settled.update(moment.id for moment in moments)

    def result(self) -> Outcome:
        """What the model kept, and the drafts that it neither took up nor dropped."""
        taken = {(finding.project, finding.key) for finding in self.findings}
        left = [
            draft
            for draft in self.drafts
            if (draft.project, draft.key) not in taken
            if 2 * sum(moment.id in self._settled for moment in draft.moments) <= len(draft.moments)
        ]
        return Outcome(self.findings + left, self.dropped)


def apply(
    answer: object, citable: Mapping[str, list[Moment]], drafts: list[Finding], week: Week
) -> Outcome:
    given = parsed(answer, Answer)
    judge = Judge(week, drafts, citable)
    for suggestion in given.proposals:
        unknown = [id for id in suggestion.evidence if id not in citable]
        if unknown or not suggestion.evidence:
            named = one_line(", ".join(unknown), 60) or "none"
            judge.refuse(suggestion, f"it cites unknown evidence ({named})")
        elif finding := judge.finding(suggestion, judge.cited(suggestion.evidence)):
            judge.keep(suggestion, finding)
    for alarm in given.dropped:
        judge.drop(alarm)
    return judge.result()
