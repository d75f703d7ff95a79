"""Recognise something that a person says by its words, for findings that have nothing firmer."""

from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache
from typing import ClassVar

from plantrack.analysis.history import History
from plantrack.analysis.language.sentences import sentences
from plantrack.analysis.language.subjects import Subject, same_thing, stems, subject, terms
from plantrack.analysis.records import Moment, digest
from plantrack.retro.detectors.base import Chance, Project, Recogniser, by_session

_WORDINGS = 60
_TERMS = 12


@lru_cache(maxsize=65536)
def _hash(term: str) -> str:
    return digest(term)[:6]


def sentences_of(moment: Moment, history: History) -> list[tuple[str, tuple[str, ...]]]:
    """Each of its sentences once, with their terms."""
    return [(part, terms(part)) for part in dict.fromkeys(sentences(moment.text))]


def _spoken(project: Project) -> list[tuple[Moment, list[Subject]]]:
    """The hashed words of each sentence that the person typed."""
    return [
        (
            moment,
            [frozenset(map(_hash, words)) for _, words in sentences_of(moment, project.history)],
        )
        for moment in project.moments
        if moment.typed or moment.kind == "command"
    ]


def _may_object(moment: Moment) -> bool:
    """Whether it answers the agent with more than "thanks" or "commit and push"."""
    answers = moment.kind == "rejection" or "acted" in moment.signs
    plain = subject(moment.text) <= stems("routine_words") and moment.kind == "prompt"
    return moment.typed and answers and not plain


class ByWords(Recogniser, frozen=True):
    def chances(self, project: Project) -> Iterable[Chance]:
        """Words show that it was said again, and never that it was not: it may have been
        reworded. So a session counts as clear only if the person had nothing to add in it."""
        unsure = {moment.session for moment in project.moments if _may_object(moment)}
        typed = {moment.session for moment in project.moments if moment.typed}
        for chance in by_session(project, self.occurrences(project), typed):
            yield replace(chance, unsure=not chance.happened and chance.session in unsure)


class Words(ByWords, tag="words", frozen=True):
    wordings: list[list[str]]  # hashes of words, most of which stand in one sentence

    def occurrences(self, project: Project) -> Iterable[Moment]:
        wanted = [(frozenset(one), -(-7 * len(one) // 10)) for one in self.wordings if one]
        any_of = frozenset(word for one in self.wordings for word in one)
        return [
            moment
            for moment, parts in project.derived(_spoken)
            if any(
                len(one & part) >= least
                for part in parts
                if not any_of.isdisjoint(part)
                for one, least in wanted
            )
        ]


class Said(ByWords, tag="said", frozen=True):
    """As format 1 stored it: the fix's own text, which need not resemble its evidence."""

    sound: ClassVar[bool] = False
    text: str

    def occurrences(self, project: Project) -> Iterable[Moment]:
        about = subject(self.text)
        return [
            moment
            for moment in project.moments
            if moment.typed
            for part in sentences(moment.text)
            if same_thing(about, subject(part), min(2, len(about)))
        ]


def recognising(wordings: Iterable[Iterable[str]]) -> Words:
    """A recogniser of sentences with these terms. One that holds a shorter one adds nothing."""
    hashed = {frozenset(sorted(map(_hash, set(one)))[:_TERMS]) for one in wordings}
    kept: list[Subject] = []
    for one in sorted(filter(None, hashed), key=lambda one: (len(one), sorted(one))):
        if len(kept) < _WORDINGS and not any(shorter <= one for shorter in kept):
            kept.append(one)
    return Words([sorted(one) for one in kept])
