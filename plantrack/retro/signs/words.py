"""The words of what a person typed, as hashes: a stored fix holds no text of a transcript."""

from collections.abc import Iterable

from plantrack.analysis.language.sentences import sentences
from plantrack.analysis.language.subjects import Subject, stems, subject, terms
from plantrack.analysis.records import Moment, digest
from plantrack.retro.project import Project

_MOST_WORDINGS = 60
_MOST_TERMS = 12


def _hashed(words: Iterable[str]) -> Subject:
    return frozenset(digest(word)[:6] for word in words)


def wordings(sentences_terms: Iterable[Iterable[str]]) -> list[list[str]]:
    """The hashed terms of each sentence. One that holds all of a shorter one is left out."""
    hashed = {frozenset(sorted(_hashed(one))[:_MOST_TERMS]) for one in sentences_terms}
    kept: list[Subject] = []
    for one in sorted(filter(None, hashed), key=lambda one: (len(one), sorted(one))):
        if len(kept) < _MOST_WORDINGS and not any(shorter <= one for shorter in kept):
            kept.append(one)
    return [sorted(one) for one in kept]


def _hashed_sentences(project: Project) -> list[tuple[Moment, Subject]]:
    typed = (moment for moment in project.moments if moment.typed or moment.kind == "command")
    return [(moment, _hashed(terms(part))) for moment in typed for part in sentences(moment.text)]


def said_again(wanted: list[list[str]], project: Project) -> list[Moment]:
    """The prompts in which one sentence holds 70% of the terms of one of these wordings."""
    sets = [frozenset(one) for one in wanted if one]
    found = (
        moment
        for moment, words in project.once(_hashed_sentences)
        if any(len(one & words) >= 0.7 * len(one) for one in sets)
    )
    return list(dict.fromkeys(found))


def may_object(moment: Moment) -> bool:
    """Whether the person's answer to the agent could be an objection: it says more than "thanks" or
    "commit and push"."""
    answers = moment.kind == "rejection" or "acted" in moment.signs
    is_routine = moment.kind == "prompt" and subject(moment.text) <= stems("routine_words")
    return moment.typed and answers and not is_routine
