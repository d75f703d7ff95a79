"""Rules that the person stated as lasting ("always…", "never…"), in a sentence that makes sense
alone.

Any other sentence is about its task, however often it comes, and is never made a rule.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from plantrack.analysis.language import cues
from plantrack.analysis.language import sentences as say
from plantrack.analysis.language.subjects import Subject, grouped, same_thing, subject
from plantrack.analysis.records import Moment, in_order, sessions
from plantrack.core.base.text import one_line
from plantrack.instructions.rules import forbidden
from plantrack.retro.finders.rules import objected
from plantrack.retro.finding import Finding
from plantrack.retro.inbox.records import PERSONAL, TEAM, Details
from plantrack.retro.project import Project
from plantrack.retro.recognisers import Words
from plantrack.retro.signs.words import wordings

_LONGEST_PROMPT = 500  # in a longer one, "always" and "never" describe the task at hand
_LONGEST_SENTENCE = 220
# Whole sentences between quotation marks are copy for the product, or someone else's words.
_QUOTED = re.compile(r'["“«][^"”»]*[.!] ?["”»]')
# An "it" with no clause before it stands for something that the rule would not name.
_DANGLING = re.compile(r"(?i)(?:(?!\b(?:and|or|if|when\w*|before|after)\b)[^,:;`])*\bit\b")


@dataclass(frozen=True, slots=True)
class _Sentence:
    moment: Moment
    text: str  # as a rule would put it
    about: Subject
    is_negative: bool
    stands: bool


def _sentences(moment: Moment) -> Iterator[_Sentence]:
    if len(say.own_words(moment.text)) > _LONGEST_PROMPT:
        return
    for part in say.sentences(_QUOTED.sub(".", moment.text)):
        # A reviewer's "could you add a test?" is an order.
        if len(part) > _LONGEST_SENTENCE or (say.is_question(part) and moment.kind != "review"):
            continue
        text = say.as_instruction(part.rstrip("?"))
        stands = moment.kind != "review" and (say.is_standing(part) or say.is_standing(text))
        yield _Sentence(moment, text, subject(text), say.is_negative(text), stands)


def _makes_sense_alone(sentence: _Sentence) -> bool:
    points_elsewhere = cues.has("deictic", sentence.text) or _DANGLING.match(sentence.text)
    is_passing = cues.has("not_standing", sentence.text)
    return bool(sentence.about) and not points_elsewhere and not is_passing


def _same(one: _Sentence, other: _Sentence) -> bool:
    # One word is subject enough for a ban ("no emojis"), and not for a request ("add a test").
    least = 1 if other.is_negative else 2
    return one.is_negative == other.is_negative and same_thing(one.about, other.about, least)


def _type(text: str) -> str:
    if cues.has("personal", text) or cues.has("own", text):
        return "memory"
    return "decision" if cues.has("decision", text) else "rule"


def _finding(group: list[_Sentence]) -> Finding:
    best = max(group, key=lambda one: (one.stands, min(len(one.text), 120)))
    moments = in_order(one.moment for one in group)
    # An instruction that forbids a command can be recognised in later calls, and guarded.
    for habit in forbidden(best.text)[:1]:
        found = objected.finding(habit, moments)
        found.fix = best.text
        return found
    paths = [word for word in say.code_words(best.text) if "/" in word.lstrip("/")]
    return Finding(
        key="said:" + " ".join(sorted(group[0].about)),
        title=one_line(("You repeat: " if len(moments) > 1 else "You said: ") + best.text, 70),
        moments=moments,
        fix=best.text,
        type=_type(best.text),
        recogniser=Words(wordings(one.about for one in group)),
        details=Details(touches=paths),
        in_passing=True,
        scope=PERSONAL if _type(best.text) == "memory" else TEAM,
    )


def _is_order(sentence: _Sentence) -> bool:
    return sentence.stands or sentence.is_negative or cues.has("imperative", sentence.text)


def _groups(project: Project) -> list[list[_Sentence]]:
    """Group the orders that the person typed by what they say. In each group, one that is stated as
    lasting comes first."""
    typed = (one for one in project.moments if one.typed and "resent" not in one.signs)
    orders = [one for moment in typed for one in _sentences(moment) if _is_order(one)]
    orders = sorted(filter(_makes_sense_alone, orders), key=lambda one: not one.stands)
    return grouped(orders, lambda one: one.about, _same)


def find(project: Project) -> Iterator[Finding]:
    for group in project.once(_groups):
        # What reviewers ask for in two pull requests stands, though none of them says so.
        reviews = [one.moment for one in group if one.moment.kind == "review"]
        if group[0].stands or sessions(reviews) >= 2:
            yield _finding(group)


def repeated_bans(project: Project) -> Iterator[Finding]:
    """Report a ban as a pattern, with no fix, when the person made it as a correction in two
    sessions and never called it lasting."""
    for group in project.once(_groups):
        corrections = [one.moment for one in group if one.moment.kind != "prompt"]
        # "No verify" may be an answer or a flag. It takes two words, or a name from the code.
        is_clear = any(len(one.about) > 1 or say.code_words(one.text) for one in group)
        if group[0].is_negative and not group[0].stands and is_clear and sessions(corrections) >= 2:
            found = _finding(group)
            found.title, found.fix = f'You keep saying: "{found.fix}"', ""
            yield found
