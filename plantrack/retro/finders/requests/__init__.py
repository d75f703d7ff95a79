"""The same request or correction, typed again and again in near or different words.

Sentences that share a few words in several sessions are a request when those words are most of
what the sentences say. A topic of the project recurs too, but in sentences that are all different.
"""

import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from statistics import mean, median

from rapidfuzz import fuzz

from plantrack.analysis.language.subjects import same_thing, stems, subject, terms
from plantrack.analysis.records import Moment, in_order
from plantrack.core.base.text import one_line, plural
from plantrack.instructions.rules import Rule
from plantrack.retro.finders.requests import grouping
from plantrack.retro.finders.requests.grouping import Sentence, centre, cosine
from plantrack.retro.finders.requests.routines import routine
from plantrack.retro.finding import Finding
from plantrack.retro.project import Project
from plantrack.retro.recognisers import Words
from plantrack.retro.signs.paths import known_paths
from plantrack.retro.signs.words import wordings

# A group counts from this strength, or when three words or more are nearly the same each time.
_STRENGTH, _WORDS, _NEARLY_THE_SAME = 3.0, 3, 0.85
_MOST_OF_IT = 0.4  # the share of a typical sentence that the group's words must be
_SLASH = re.compile(r"(?<!\S)/[a-z][\w:-]+(?![\w/.-])")


def _is_spoken(moment: Moment) -> bool:
    # A host words the reason itself when a question of the agent's is put aside.
    is_hosts = moment.kind == "rejection" and moment.calls[0].kind == "ask"
    is_own = moment.kind == "command" or (moment.typed and not is_hosts)
    return is_own and "resent" not in moment.signs


def _core(group: list[Sentence]) -> set[str]:
    """The words that at least a third of the sentences hold."""
    counts = Counter(word for sentence in group for word in sentence.vector)
    return {word for word, count in counts.items() if 3 * count >= len(group) and count >= 2}


def _topics(project: Project) -> set[str]:
    """The words in the names of the project's source files and their folders."""
    source = [one for one in project.once(known_paths) if re.fullmatch(r"[^./].*\.(?!md$)\w+", one)]
    return {word for path in source for word in terms(re.sub(r"[/._-]", " ", path))} - {"test"}


def _is_request(group: list[Sentence], project: Project) -> bool:
    middle, core = centre(group), _core(group)
    is_verbatim = mean(cosine(one, middle) for one in group) >= _NEARLY_THE_SAME
    if grouping.strength(group) < _STRENGTH and not (is_verbatim and len(core) >= _WORDS):
        return False
    # "Commit and push" is how one works, and a report of a fault asks for nothing lasting.
    own = core - stems("routine_words")
    faults = sum(bool(one.moment.signs & {"persists", "symptom", "pasted_error"}) for one in group)
    is_topic = not is_verbatim and 3 * len(own & project.once(_topics)) >= 2 * len(own)
    share = median(len(core & one.vector.keys()) / len(one.vector) for one in group)
    return bool(own) and not is_topic and 2 * faults <= len(group) and share >= _MOST_OF_IT


def _close_ones(group: list[Sentence]) -> list[Sentence]:
    """The sentences that share two words with the group's most typical one. This parts "write
    tests" from "write the plan"."""
    middle = centre(group)
    typical = max(group, key=lambda one: round(cosine(one, middle), 6)).vector.keys()
    return [one for one in group if len(typical & one.vector.keys()) >= min(2, len(typical))]


def _joined(groups: list[list[Sentence]]) -> list[list[Sentence]]:
    """Merge groups that come from the same prompts, as the lines of a pasted routine do, or that
    are two wordings of one request."""
    joined: list[tuple[list[Sentence], set[Moment], frozenset[str]]] = []
    for group in groups:
        moments = {one.moment for one in group}
        core = frozenset(_core(group)) - stems("routine_words")
        for home, its_moments, its_core in joined:
            shares_prompts = len(moments & its_moments) >= min(grouping.SESSIONS, len(moments))
            if shares_prompts or same_thing(core, its_core):
                home += group
                its_moments |= moments
                break
        else:
            joined.append((group, moments, core))
    return [group for group, _, _ in joined]


def _examples(group: list[Sentence]) -> list[str]:
    """Quotations that show the group: its fullest prompt if most have several lines, or else its
    two most typical wordings."""
    lines = Counter(one.moment for one in group)
    fullest = lines.most_common(1)[0][0]
    if median(lines.values()) >= 2:
        start = min(fullest.text.find(one.text[:12]) for one in group if one.moment is fullest)
        return [one_line(fullest.text[max(start, 0) :], 240)]
    middle = centre(group)
    first, *rest = sorted(group, key=lambda one: (-round(cosine(one, middle), 6), one.text))
    texts = (one.text for one in rest[: len(rest) // 2 + 1])
    others = [text for text in texts if fuzz.token_set_ratio(text.lower(), first.text.lower()) < 85]
    return [one_line(text, 120) for text in (first.text, *others[:1])]


def _costs_something(typed: list[Sentence]) -> bool:
    """Whether typing this again and again is a real burden. A word or two is not, unless it is a
    correction; nor is a short label in a long pasted text."""
    own = sum(len(one.text) for one in typed)
    is_label = 10 * own < sum(len(moment.text) for moment in {one.moment for one in typed})
    is_short = median(len(one.text.encode()) for one in typed) < 20
    corrects = any(one.moment.kind != "prompt" for one in typed)
    return len(_core(typed)) >= _WORDS if is_label else corrects or not is_short


def _says_it(core: frozenset[str], rule: Rule) -> bool:
    return len(core) >= 2 and core <= subject(rule.text)


def _finding(group: list[Sentence]) -> Finding | None:
    typed = [one for one in group if not _SLASH.search(one.text)]
    if 2 * len(typed) < len(group) or not _costs_something(typed):
        return None  # A slash command is saved already.
    core, middle = _core(group), centre(group)
    saved, repeats = routine(in_order(one.moment for one in typed), core)
    if saved:
        group = [one for one in group if one.moment in repeats]
    quoted = " or ".join(f'"{text}"' for text in _examples(group if saved else typed))
    called = Counter(name for one in group for name in set(_SLASH.findall(one.text)))
    return Finding(
        key="request:" + " ".join(sorted(core)),
        title=f"You keep typing: {quoted}",
        moments=in_order(one.moment for one in group),
        fix=saved,
        type="command" if saved else "rule",
        recogniser=Words(wordings(middle.keys() & one.vector.keys() for one in group)),
        notes=[
            f"You have `{command}` for this, and named it {plural(count, 'time')}."
            for command, count in called.most_common(1)
            if count > 1
        ],
        is_said_by=partial(_says_it, frozenset(core) - stems("light")),
        steps=2,  # the wait for the prompt, and the turn that took it up
    )


def find(project: Project) -> Iterator[Finding]:
    every = grouping.sentences_of(list(filter(_is_spoken, project.moments)))
    # A bare "create a PR" is how one works, and must not draw a longer routine into its group.
    every = [one for one in every if len(one.terms) > 2 or {*one.terms} - stems("routine_words")]
    requests = [_close_ones(one) for one in grouping.groups(every) if _is_request(one, project)]
    yield from filter(None, map(_finding, _joined(list(filter(grouping.recurs, requests)))))
