"""Word a request of several steps as a saved command, in the person's own whole sentence."""

import re

from rapidfuzz import fuzz

from plantrack.analysis.language.sentences import as_instruction, is_negative, is_question
from plantrack.analysis.language.subjects import subject
from plantrack.analysis.records import Moment, sessions
from plantrack.core.base.text import one_line
from plantrack.retro.finders.requests.grouping import SESSIONS

_LONGEST = 450
_SAME = 80  # how alike two wordings of one routine are, of 100
_LATEST = 60  # prompts that are tried as its wording
_STEP = re.compile(r"[，；、。]|[,;:.]\s+|\s(?:and|then|[+&-]|et|puis|e|y|und|dann)\s")
_NAMES_ONE = re.compile(r"[^\s(\"'`]*(?:\d|://)(?:[^\s,;:)\"'`]*\w)?")  # a number or a link


def _as_routine(moment: Moment, core: set[str]) -> str:
    """The prompt as the text of a saved command, without fillers such as "ok, great". Empty unless
    it has two steps that hold the group's `core` words."""
    if moment.kind != "prompt" or len(moment.text) > _LONGEST or is_question(moment.text):
        return ""
    text = as_instruction(one_line(moment.text))
    steps = sum(not core.isdisjoint(subject(step)) for step in _STEP.split(text))
    shared = len(core & subject(text))
    is_routine = steps >= 2 and shared >= max(3, 0.6 * len(subject(text)))
    return text if is_routine and not is_negative(text) else ""


def _with_argument(text: str, others: list[str]) -> str:
    """Replace the one number or link that the `others` lack with `$ARGUMENTS`."""
    own = {word for word in _NAMES_ONE.findall(text) if not any(word in one for one in others)}
    return text.replace(own.pop(), "$ARGUMENTS") if len(own) == 1 else text


def routine(moments: list[Moment], core: set[str]) -> tuple[str, list[Moment]]:
    """The wording that most of these prompts repeat, and those prompts. Empty if there is none."""
    texts = {moment: text for moment in moments if (text := _as_routine(moment, core))}

    def repeats(text: str) -> list[Moment]:
        ratios = ((one, fuzz.token_sort_ratio(text.lower(), texts[one].lower())) for one in texts)
        return [moment for moment, ratio in ratios if ratio >= _SAME]

    tried = list(texts.values())[-_LATEST:]
    best = max(tried, key=lambda text: (len(repeats(text)), len(text)), default="")
    same = repeats(best)
    if sessions(same) < SESSIONS:
        return "", []
    others = [texts[moment] for moment in same if texts[moment] != best]
    return (_with_argument(best, others) if others else best), same
