"""Make one answer of the answers to several parts."""

from collections.abc import Mapping

from msgspec.structs import replace

from plantrack.analysis.language.subjects import same_thing, subject
from plantrack.analysis.records import Moment, in_order, sessions
from plantrack.core.base.files import Json
from plantrack.llm.request import Request
from plantrack.retro.signals.digest import short
from plantrack.retro.synthesis import parts
from plantrack.retro.synthesis.brief import fitting
from plantrack.retro.synthesis.task import Answer, Found


def together(answers: list[Answer], proposals: list[Found]) -> Answer:
    looked = all(answer.recurred is not None for answer in answers)
    recurred = [one for answer in answers for one in answer.recurred or []]
    dropped = [alarm for answer in answers for alarm in answer.dropped]
    return Answer(proposals, dropped, recurred if looked or recurred else None)


def _same(one: Found, other: Found) -> bool:
    shared = len(set(one.evidence) & set(other.evidence))
    return (
        bool(one.same_as and one.same_as == other.same_as)
        or 2 * shared > max(len(one.evidence), len(other.evidence))
        or same_thing(subject(one.text), subject(other.text))
        or same_thing(subject(one.theme), subject(other.theme), least=3)
    )


def by_words(answers: list[Answer], citable: Mapping[str, list[Moment]]) -> Answer:
    """With no model: findings of different parts are one when their words or evidence agree."""

    def project(one: Found) -> str:
        return next((m.project for id in one.evidence for m in citable.get(id, [])), "")

    merged: list[Found] = []
    for answer in answers:
        before = len(merged)
        for one in answer.proposals:
            own = (at for at in range(before) if project(merged[at]) == project(one))
            at = next((at for at in own if _same(merged[at], one)), None)
            if at is None:
                merged.append(one)
            else:
                merged[at] = replace(merged[at], evidence=merged[at].evidence + one.evidence)
    return together(answers, merged)


class Merge:
    """The request in which the model joins its own findings, and the reading of its answer."""

    def __init__(self, answers: list[Answer], citable: Mapping[str, list[Moment]]) -> None:
        self._answers, self._citable = answers, citable
        # Each part's best first, in case they do not all fit.
        ranked = [(rank, one) for a in answers for rank, one in enumerate(a.proposals)]
        ranked.sort(key=lambda pair: pair[0])
        self._candidates = {f"k-{n}": one for n, (_, one) in enumerate(ranked, 1)}

    def _row(self, id: str, one: Found) -> Json:
        moments = in_order(m for cited in one.evidence for m in self._citable.get(cited, []))
        words = ("theme", "type", "text", "guard", "check", "before", "same_as")
        return {
            "id": id,
            **{name: short(getattr(one, name), 600) for name in words if getattr(one, name)},
            "moments": len(moments),
            "sessions": sessions(moments),
            "examples": [short(m.text, 140) for m in moments[:: len(moments) // 3 + 1]],
        }

    def request(self, context: Json, tokens: int) -> Request:
        rows = [self._row(id, one) for id, one in self._candidates.items()]
        room = tokens - parts.request(context).tokens - 20
        return parts.request(context | {"candidates": rows[: fitting(rows, room)]})

    def answer(self, final: Answer) -> Answer:
        def moments(ids: list[str]) -> list[str]:
            known = self._candidates
            return [one for id in ids for one in (known[id].evidence if id in known else [id])]

        proposals = [replace(one, evidence=moments(one.evidence)) for one in final.proposals]
        return together(self._answers, proposals)
