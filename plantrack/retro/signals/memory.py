"""What was made of each moment in earlier retros, so that a weekly one reads only the new ones.

An answer is kept with its transcript, and is dropped when that file's part of the history changes.
"""

from collections.abc import Callable
from typing import Any, get_type_hints

import msgspec
import polars as pl

from plantrack.transcripts import Facts
from plantrack.transcripts.derived import Kept
from plantrack.transcripts.readers.base import digest

Question = Callable[..., Any]
_Answers = dict[str, dict[str, Any]]  # by the state of a file, then by the id of a moment or call


class Memory:
    def __init__(self, facts: Facts) -> None:
        self._kept = Kept(facts, "moments", dict[str, msgspec.Raw])
        self._packed = self._kept.read() or {}
        self._states = _states(facts) if facts.folder else {}
        self._answers: dict[Question, _Answers] = {}
        self._has_learnt = False

    def recall(self, question: Question, file: str, id: str, *arguments: object) -> Any:
        """The question's answer for these arguments, which `id` names within `file`."""
        state = self._states.get(file)
        if state is None:
            return question(*arguments)
        if question not in self._answers:
            self._answers[question] = self._unpacked(question)
        known = self._answers[question].setdefault(state, {})
        if id not in known:
            known[id], self._has_learnt = question(*arguments), True
        return known[id]

    def _unpacked(self, question: Question) -> _Answers:
        if (packed := self._packed.get(_name(question))) is None:
            return {}
        kind: Any = get_type_hints(question)["return"]
        return msgspec.msgpack.decode(packed, type=dict[str, dict[str, kind]])

    def save(self) -> None:
        if not self._has_learnt:
            return
        current = set(self._states.values())
        for question, answers in self._answers.items():
            wanted = {state: known for state, known in answers.items() if state in current}
            self._packed[_name(question)] = msgspec.Raw(msgspec.msgpack.encode(wanted))
        self._kept.write(self._packed)
        self._has_learnt = False


def _name(question: Question) -> str:
    return f"{question.__module__}.{question.__name__}"


def _states(facts: Facts) -> dict[str, str]:
    """The window may cut a file. Its first time and its number of facts say where."""
    tables = (facts.prompts, facts.turns, facts.calls, facts.marks)
    times = pl.concat(rows.select("file", pl.col("ts").cast(pl.Int64)) for rows in tables)
    cuts = times.group_by("file").agg(pl.min("ts"), pl.len()).collect()
    return {file: digest(facts.revisions[file], *cut) for file, *cut in cuts.iter_rows()}
