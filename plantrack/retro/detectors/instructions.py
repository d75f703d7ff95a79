"""What the person said should stand: in so many words, or by forbidding it again and again.

Any other sentence is about its task, however often it comes, and is never made a rule.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from plantrack.analysis.history import History
from plantrack.analysis.language import cues
from plantrack.analysis.language import sentences as say
from plantrack.analysis.language.subjects import Subject, grouped, same_thing, stems, subject
from plantrack.analysis.records import Moment, in_order, sessions
from plantrack.core.base.text import one_line
from plantrack.instructions.rules import Rule, forbidden
from plantrack.retro.detectors import objections
from plantrack.retro.detectors.base import Finding, Means, Project, Recogniser
from plantrack.retro.detectors.words import Said, Words, recognising

RECOGNISERS: tuple[type[Recogniser], ...] = (Words, Said)

# In a longer prompt, "always" and "never" describe the task at hand.
_BRIEF = 500
_SENTENCE = 220
# Whole sentences between quotation marks are copy for the product, or someone else's words.
_QUOTED = re.compile(r'["“«][^"”»]*[.!] ?["”»]')
# An "it" with no clause before it stands for something that the rule would not name.
_DANGLING = re.compile(r"(?i)(?:(?!\b(?:and|or|if|when\w*|before|after)\b)[^,:;`])*\bit\b")
_Index = dict[str, list[tuple[Moment, str]]]  # the sentences that hold each word


@dataclass(frozen=True, slots=True)
class _Order:
    moment: Moment
    text: str  # as a rule would put it
    standing: bool
    negative: bool

    @property
    def about(self) -> Subject:
        return subject(self.text)


_Wording = tuple[str, bool, bool]  # the rest of an `_Order`


def _remarks(moment: Moment, history: History) -> list[tuple[str, Subject, _Wording | None]]:
    """The sentences of a brief prompt, each with its subject, and its wording if it is an order."""
    if len(say.own_words(moment.text)) > _BRIEF:
        return []
    parts = say.sentences(_QUOTED.sub(".", moment.text))
    return [(one, subject(one), _order(moment, one)) for one in parts if len(one) <= _SENTENCE]


def _order(moment: Moment, sentence: str) -> _Wording | None:
    # A reviewer's "could you add a test?" is an order, and counts only when it recurs.
    review = moment.kind == "review"
    if say.is_question(sentence) and not review:
        return None
    text = say.as_instruction(sentence.rstrip("?"))
    standing = not review and (say.is_standing(sentence) or say.is_standing(text))
    negative = say.is_negative(text)
    if not standing:
        # "Use the logger, not print" rules something out as surely as a ban does.
        rules_out = negative or (moment.kind != "prompt" and cues.has("contrast", text))
        if not (rules_out or review) or not cues.has("imperative", text):
            return None
    passing = ("not_standing", "deictic") if review else ("not_standing", "deictic", "remark")
    if subject(text) <= stems("routine_words") and not (standing and subject(text)):
        return None
    if any(cues.has(name, text) for name in passing) or _DANGLING.match(text):
        return None
    return text, standing, negative


def _same(one: _Order, other: _Order) -> bool:
    # One word is subject enough for a ban ("no emojis"), and not for a request ("add a test").
    least = 1 if other.negative else 2
    return one.negative == other.negative and same_thing(one.about, other.about, least)


def _type(group: list[_Order]) -> str:
    for name, type in (("personal", "memory"), ("own", "memory"), ("decision", "decision")):
        if any(cues.has(name, order.text) for order in group):
            return type
    return "rule"


def _fitness(order: _Order) -> tuple[int, ...]:
    """The fullest wording, from among those that were meant to last; in English if any is."""
    lasting = not cues.has("one_time", order.text)
    return (
        order.standing,
        lasting,
        cues.is_english("imperative", order.text),
        min(len(order.text), 120),
    )


def _echoes(best: _Order, by_word: _Index) -> dict[Moment, Subject]:
    """The other times that it came up: "too many comments", for "don't add comments"."""
    about, found = best.about, {}
    rarest = sorted(about, key=lambda word: (len(by_word[word]), word))[:3]
    for moment, sentence in (remark for word in rarest for remark in by_word[word][-200:]):
        words = subject(sentence)
        if best.negative:
            objects = moment.kind != "prompt" or say.is_negative(sentence)
            objects = objects or cues.has("removes", sentence)
            fits = objects and same_thing(about, words, least=min(2, len(about), len(words)))
        else:
            fits = len(about) >= 2 and about <= words and not say.is_negative(sentence)
        if fits:
            found[moment] = about & words
    return found


def _named_again(ban: _Order, by_word: _Index) -> dict[Moment, Subject]:
    """The corrections that come back to the very name that a ban holds."""
    names = [*say.code_words(ban.text), *re.findall(r"\w+(?:-\w+){2,}", ban.text)]
    return {
        moment: subject(name)
        for name in names
        for word in sorted(subject(name))[:1]
        for moment, sentence in by_word[word][-200:]
        if moment.kind != "prompt" and say.mentions(sentence, name)
        if say.is_negative(say.as_instruction(sentence)) or cues.has("removes", sentence)
    }


def find(project: Project) -> Iterator[Finding]:
    by_word: _Index = defaultdict(list)
    orders = []
    for moment in (one for one in project.moments if one.typed and "resent" not in one.signs):
        for sentence, about, wording in _remarks(moment, project.history):
            remark = moment, sentence
            for word in about:
                by_word[word].append(remark)
            if wording:
                orders.append(_Order(moment, *wording))
    for group in grouped(orders, lambda order: order.about, _same):
        best = max(group, key=_fitness)
        bans = best.negative and not cues.has("removes", best.text)
        again = _named_again(best, by_word) if bans else {}
        repeated = sessions([*again, *(order.moment for order in group)]) >= 2
        if not best.standing and (not repeated or cues.has("one_time", best.text)):
            continue
        said = _echoes(best, by_word) | again | {order.moment: order.about for order in group}
        moments = in_order(said)
        title = one_line(("You repeat: " if len(moments) > 1 else "You said: ") + best.text, 70)
        paths = [word for word in say.code_words(best.text) if "/" in word.lstrip("/")]
        finding = Finding(
            key="said:" + " ".join(sorted(group[0].about)),
            title=title,
            moments=moments,
            fix=best.text,
            type=_type(group),
            recogniser=recognising(said.values()),
            means=Means(touches=paths),
            in_passing=True,
        )
        # An instruction that forbids a command can be recognised in later calls, and guarded.
        if habit := next(iter(forbidden(best.text)), None):
            finding = objections.finding(habit, moments)
            finding.fix = best.text
        yield finding


def covers(rule: Rule, finding: Finding) -> bool:
    if finding.means.guard:
        return objections.covers(rule, finding)
    return say.is_negative(rule.text) == say.is_negative(finding.fix) and shares_subject(
        rule, finding
    )


def shares_subject(rule: Rule, finding: Finding) -> bool:
    about = subject(finding.fix)
    return len(about & subject(rule.text)) >= max(0.75 * len(about), min(2, len(about)), 1)
