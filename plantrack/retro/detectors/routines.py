"""A request that is a routine: its name, its wording as a saved command, and its later use."""

import re
import unicodedata
from collections.abc import Iterable
from itertools import pairwise

from plantrack.analysis.language.sentences import as_instruction, is_negative
from plantrack.analysis.language.subjects import subject, terms
from plantrack.analysis.records import Moment, digest, sessions
from plantrack.core.base.text import one_line
from plantrack.retro.detectors.base import Chance, Project, Recogniser
from plantrack.retro.detectors.words import Words

ARGUMENT = "$ARGUMENTS"
_LONGEST = 450
_SESSIONS = 3
_NAMES_ONE = re.compile(r"\d|\w/\w")  # a number, a ticket, a link or a path
_STEP = re.compile(r"([，；、。]|[,;:.]\s+|\s(?:and|then|[+&-]|et|puis|e|y|und|dann)\s)")


class Saved(Recogniser, tag="saved", frozen=True):
    name: str
    wordings: list[list[str]]  # as those of `Words`

    def _uses(self, project: Project) -> list[Moment]:
        """A host records the command as typed, or its text, which ends with its name."""
        called = re.compile(rf"[/$]{re.escape(self.name)}(?![\w-])")
        return [
            m for m in project.of_kind("command", "prompt", "correction") if called.search(m.text)
        ]

    def occurrences(self, project: Project) -> Iterable[Moment]:
        used = set(self._uses(project))
        return [m for m in Words(self.wordings).occurrences(project) if m not in used]

    def chances(self, project: Project) -> Iterable[Chance]:
        """Each time that the routine was wanted: typed out, or called by its name."""
        for moments, typed in ((self.occurrences(project), True), (self._uses(project), False)):
            yield from (Chance(moment.source.ts, moment.session, typed) for moment in moments)


def name_for(text: str) -> str:
    """Its first words that say something. Two at least, so that it hides no command of a host."""
    plain = unicodedata.normalize("NFKD", text.replace(ARGUMENT, " ")).lower()
    words = re.findall(r"[a-z]{2,}", re.sub("[\u0300-\u036f]", "", plain))
    telling = list(dict.fromkeys(word for word in words if terms(word)))[:3]
    return "-".join(telling) if len(telling) > 1 else "routine-" + digest(text)[:4]


def _with_argument(text: str, others: list[str]) -> str:
    """What stands in its place in each other wording differs, or it is a number that they lack."""
    words = [word.strip("(\"'`") for word in re.sub(r"[,;:.?)\"'`]+(?=\s|$)", "", text).split()]
    theirs = [re.sub(r"[,;:.?)\"'`]+(?=\s|$)", "", other.lower()).split() for other in others]
    for before, word in zip(["", *words], words, strict=False):
        if word and 2 * sum(word.lower() in one for one in theirs) < len(theirs):
            instead = {b for one in theirs for a, b in pairwise(one) if a == before.lower()}
            if _NAMES_ONE.search(word) or (terms(word) and len(instead) == len(theirs) > 1):
                return re.sub(rf"(?<!\w){re.escape(word)}(?!\w)", lambda _: ARGUMENT, text)
    return text


def steps(moment: Moment, core: set[str]) -> str:
    """A prompt from its first step to its last, less "ok, great" and the like. Empty unless it
    has two steps or more, and little else."""
    if moment.kind != "prompt" or len(moment.text) > _LONGEST:
        return ""
    parts = _STEP.split(one_line(moment.text))
    usual = [at for at in range(0, len(parts), 2) if core.intersection(terms(parts[at]))]
    if len(usual) < 2:
        return ""
    last = max(at for at in range(0, len(parts), 2) if terms(parts[at]))
    said = as_instruction("".join(parts[usual[0] : last + 1]).rstrip("?"))
    shared = len(core.intersection(terms(said)))
    return said if shared >= max(3, 0.6 * len(subject(said))) and not is_negative(said) else ""


def wording(moments: list[Moment], core: set[str]) -> str:
    """The person's fullest wording, if whole prompts keep asking for the same several steps."""
    texts = {moment: text for moment in moments if (text := steps(moment, core))}
    if sessions(texts) < _SESSIONS or 4 * len(texts) < len(moments):
        return ""

    def fullness(text: str) -> tuple[int, int, int]:
        own = set(terms(text))
        return len(own & core), -len(own - core), len(text)

    *others, best = sorted(texts.values(), key=fullness)
    return _with_argument(best, others)
