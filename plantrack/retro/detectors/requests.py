"""The same request, typed again and again in near or different words.

Sentences that share a few words in several sessions are a request when those words are most of
what the sentences say. A topic of the project recurs too, but in sentences that are all different.
"""

import heapq
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import chain, combinations, pairwise
from statistics import median
from sys import maxsize as END

import msgspec
import polars as pl
from polars import col
from rapidfuzz import fuzz

from plantrack.analysis.language import cues
from plantrack.analysis.language.sentences import listed
from plantrack.analysis.language.subjects import same_thing, stems, subject, terms, typos
from plantrack.analysis.records import Moment, in_order, sessions
from plantrack.core.base.text import one_line, plural
from plantrack.instructions.rules import Rule
from plantrack.retro.detectors import routines
from plantrack.retro.detectors.base import Finding, Means, Project, Recogniser
from plantrack.retro.detectors.paths import known_paths
from plantrack.retro.detectors.words import recognising, sentences_of

RECOGNISERS: tuple[type[Recogniser], ...] = (routines.Saved,)

SESSIONS = 3
_CORRECTED = 2
_SENTENCES = 12  # of one prompt: its first and last, since the middle of a long one is pasted
_TERMS = 30
_REACH = 4  # how many words apart two words may stand and still be a pair
_NEAR = 0.42  # the cosine from which a sentence belongs to a group
_COHESION = 0.5
# A group counts from this strength, or when it has so many words, and they are nearly the same.
_STRENGTH = 3.0
_WORDS, _SAME_WORDS = 3, 0.85
_WEAKEST = 1.2  # below this, not even two sessions have nearly the same words
_SAMPLE = 60
_MOST_OF_IT = 0.4
_SLASH = re.compile(r"(?<!\S)/[a-z][\w:-]+(?![\w/.-])")


class _Sentence(msgspec.Struct, frozen=True, eq=False, gc=False):
    moment: Moment
    session: str
    corrects: bool
    text: str
    typed: tuple[str, ...]  # its terms
    terms: tuple[str, ...]  # with slips of the keyboard mended
    words: frozenset[str]  # the same, once each
    weights: dict[str, float]  # of all the project's words
    scale: float  # brings the vector of its words' weights to a length of 1


def _sentences(project: Project) -> list[_Sentence]:
    said = []
    for moment in project.moments:
        # A host words the reason itself when a question of the agent's is put aside.
        own = moment.typed and not (moment.kind == "rejection" and moment.calls[0].kind == "ask")
        own = own or moment.kind == "command"
        if own and "resent" not in moment.signs:
            parts = sentences_of(moment, project.history)
            parts = parts if len(parts) <= _SENTENCES else parts[:4] + parts[4 - _SENTENCES :]
            said += [(moment, part, typed) for part, typed in parts if 0 < len(typed) <= _TERMS]
    uses = Counter(chain.from_iterable(typed for _, _, typed in said))
    # One object for each word, which sets and dicts then find by its identity.
    spelling = dict(zip(uses, uses, strict=True)) | typos(uses)
    spelt = [tuple(map(spelling.__getitem__, typed)) for _, _, typed in said]
    distinct = list(map(frozenset, spelt))
    counts = Counter(chain.from_iterable(distinct))
    # A word that is never used again cannot make two sentences differ by much.
    weights = {term: math.log(1 + len(said) / max(count, 5)) for term, count in counts.items()}
    squares = {term: weight**2 for term, weight in weights.items()}
    found = []
    for (moment, text, typed), meant, words in zip(said, spelt, distinct, strict=True):
        scale = 1 / math.sqrt(math.fsum(map(squares.__getitem__, words)))
        corrects = moment.kind in ("correction", "rejection", "review")
        found.append(
            _Sentence(moment, moment.session, corrects, text, typed, meant, words, weights, scale)
        )
    return found


def _shared(group: Sequence[_Sentence]) -> set[str]:
    """The words that several sessions have."""
    by_session: dict[str, frozenset[str]] = {}
    for one in group:
        earlier = by_session.get(one.session)
        by_session[one.session] = earlier | one.words if earlier else one.words
    seen, again = set[str](), set[str]()
    for words in by_session.values():
        again |= seen & words
        seen |= words
    return again


def _centre(group: Sequence[_Sentence]) -> dict[str, float]:
    """The words that several sessions share, each weighed by how much of the group it carries."""
    shared = _shared(group)
    total = dict.fromkeys(sorted(shared), 0.0)
    for one in group:
        for word in shared & one.words:
            total[word] += one.weights[word] * one.scale
    length = math.hypot(*total.values()) or 1.0
    return {word: value / length for word, value in total.items()}


def _cosine(one: _Sentence, centre: dict[str, float]) -> float:
    # Unlike `sum`, `fsum` gives the same in every order of the words.
    common = centre.keys() & one.words
    return one.scale * math.fsum([one.weights[word] * centre[word] for word in common])


def _strength(group: Sequence[_Sentence]) -> float:
    """One for each session that says just what the others say, less for one that says more."""
    centre, best = _centre(group), defaultdict[str, float](float)
    for sentence in group:
        session = sentence.session
        best[session] = max(best[session], _cosine(sentence, centre))
    return sum(value**2 for value in best.values())


def _is_enough(group: list[_Sentence]) -> bool:
    """Having to correct the same thing twice is enough. A request takes three sessions."""
    return (
        len({one.session for one in group}) >= SESSIONS
        or len({one.session for one in group if one.corrects}) >= _CORRECTED
    )


def _pairs(found: list[_Sentence]) -> dict[tuple[str, str], list[_Sentence]]:
    """The sentences that hold each two words near each other, where they are enough."""
    known = sorted({word for one in found for word in one.words})
    codes = {word: code for code, word in enumerate(known)}
    first = {one.session: at for at, one in enumerate(found)}
    sentences = pl.LazyFrame(
        {
            "at": range(len(found)),
            "session": [first[one.session] for one in found],
            "corrects": [one.corrects for one in found],
            "size": [len(one.terms) for one in found],
        }
    )
    coded = pl.Series([codes[term] for one in found for term in one.terms], dtype=pl.Int64)
    rows = sentences.select(pl.exclude("size").repeat_by("size").explode(), word=coded)
    word, at, session = col("word"), col("at"), col("session")
    near = pl.concat(
        rows.with_columns(other=word.shift(-apart)).filter(at == at.shift(-apart))
        for apart in range(1, _REACH + 1)
    )
    pair = pl.min_horizontal(word, "other") * len(known) + pl.max_horizontal(word, "other")
    shared = (
        near.filter(word != col("other"))
        .with_columns(pair=pair)
        .filter(col("pair").is_duplicated())
        .group_by("pair")
        .agg(at, sessions=session.n_unique(), corrected=session.filter("corrects").n_unique())
        .filter((col("sessions") >= SESSIONS) | (col("corrected") >= _CORRECTED))
        .select(
            col("pair") // len(known), b=col("pair") % len(known), at=at.list.unique().list.sort()
        )
    )
    pairs = shared.collect(engine="in-memory").rows()
    return {(known[a], known[b]): [found[at] for at in held] for a, b, held in pairs}


def _groups(found: list[_Sentence]) -> Iterator[list[_Sentence]]:
    """The strongest group first. A sentence is in one group at most."""
    by_pair = _pairs(found) if found else {}
    # No group is stronger than it is large, so its strength is worked out only in its turn.
    queue = [(-float(min(len(group), _SAMPLE)), pair, 0) for pair, group in by_pair.items()]
    heapq.heapify(queue)
    taken: set[_Sentence] = set()
    strength_of = cache(_strength)  # Like sentences share many pairs.
    while queue:
        strength, pair, size = heapq.heappop(queue)
        if -strength < _WEAKEST:
            break
        seed = by_pair[pair] = [one for one in by_pair[pair] if one not in taken]
        if not _is_enough(seed):
            continue
        if len(seed) != size:
            heapq.heappush(queue, (-strength_of(tuple(seed[-_SAMPLE:])), pair, len(seed)))
            continue
        centre = _centre(seed)
        main = sorted(centre, key=lambda term: (-centre[term], term))[:5]
        others = (one for a in main for b in main for one in by_pair.get((a, b), ()))
        near = {one: _cosine(one, centre) for one in (*seed, *others) if one not in taken}
        own = set(seed)
        group = [
            one for one, cosine in near.items() if cosine >= _NEAR * (0.7 if one in own else 1)
        ]
        cohesion = sum(near[one] for one in group) / max(len(group), 1)
        if _is_enough(group) and cohesion >= _COHESION:
            taken.update(group)
            yield group


def _core(group: list[_Sentence]) -> set[str]:
    """The words that at least a third of the sentences hold."""
    counts = Counter(term for sentence in group for term in sentence.words)
    return {term for term, count in counts.items() if 3 * count >= len(group) and count >= 2}


def _close(group: list[_Sentence]) -> list[_Sentence]:
    """Those that share two words with the most typical: "write tests" is not "write the plan"."""
    centre = _centre(group)
    typical = max(group, key=lambda one: round(_cosine(one, centre), 6)).words
    return [one for one in group if len(typical & one.words) >= min(2, len(typical))]


def _code_words(project: Project) -> set[str]:
    """The words in the names of the project's source files and their folders: its topics."""
    paths = project.derived(known_paths)
    source = [path for path in paths if re.fullmatch(r"[^./].*\.(?!md$)\w+", path)]
    return {term for path in source for term in terms(re.sub(r"[/._-]", " ", path))} - {"test"}


def _is_request(group: list[_Sentence], project: Project) -> bool:
    centre, core = _centre(group), _core(group)
    near = sum(_cosine(one, centre) for one in group) / len(group) >= _SAME_WORDS
    if _strength(group) < _STRENGTH and not (near and len(core) >= _WORDS):
        return False
    # "Commit and push" is how one works, and a report of a fault asks for nothing lasting.
    own = core - stems("routine_words")
    faults = sum(bool(one.moment.signs & {"persists", "symptom", "pasted_error"}) for one in group)
    is_topic = not near and 3 * len(own & project.derived(_code_words)) >= 2 * len(own)
    return bool(own) and not is_topic and 2 * faults <= len(group)


def _examples(group: list[_Sentence]) -> list[str]:
    """The most typical wording, and the most typical of those that differ from it."""
    lines: dict[Moment, list[str]] = defaultdict(list)
    copies = Counter(one.terms for one in group)
    for one in group:
        lines[one.moment] += [one.text] if copies[one.terms] >= 2 else []
    fullest = max(lines, key=lambda moment: len(lines[moment]))
    if len(lines[fullest]) >= 2:
        start = min(fullest.text.find(line[:12]) for line in lines[fullest])
        return [one_line(fullest.text[max(start, 0) :], 240)]
    centre, core = _centre(group), _core(group)
    telling = [one for one in group if (core & one.words) - stems("routine_words")] or group
    first, *rest = sorted(telling, key=lambda one: (-round(_cosine(one, centre), 6), one.text))
    others = [
        one
        for one in rest[: len(rest) // 2 + 1]
        if len(core & one.words) >= 2
        if fuzz.token_set_ratio(one.text.lower(), first.text.lower()) < 85
    ]
    return [one_line(one.text, 120) for one in (first, *others[:1])]


def _is_loose(group: list[_Sentence]) -> bool:
    """Whether each sentence says something else around a name, or no two words unite them."""
    if 2 * len(group) >= 3 * len({one.moment for one in group}):
        return False  # These are the several lines of one routine.
    core = _core(group)
    shared = [sorted(core & one.words) for one in group]
    share = median(len(own) / len(one.words) for own, one in zip(shared, group, strict=True))
    pairs = Counter(pair for own in shared for pair in combinations(own, 2))
    return share < _MOST_OF_IT or 2 * max(pairs.values(), default=len(group)) < len(group)


def _called(group: list[_Sentence]) -> Counter[str]:
    return Counter(name for one in group for name in set(_SLASH.findall(one.text)))


def _title(group: list[_Sentence]) -> str:
    """Empty for a slash command, which is saved already, and for a mere topic."""
    typed = [one for one in group if one.moment.kind != "command"]
    called = _called(group)
    if 2 * len(typed) < len(group) or 5 * max(called.values(), default=0) > 4 * len(group):
        return ""
    if _is_loose(typed):
        return ""
    # "I did a commit and push, then it broke" has the words of a request, and is none.
    core = _core(group)
    spelt_out = [one for one in typed if not _SLASH.search(one.text)]
    if routines.wording(in_order(one.moment for one in group), core):
        spelt_out = [one for one in spelt_out if routines.steps(one.moment, core)]
    quoted = " or ".join(f'"{text}"' for text in _examples(spelt_out or typed))
    own = sum(len(one.text) for one in typed)
    if 10 * own < sum(len(moment.text) for moment in {one.moment for one in typed}):
        # A word or two in pasted text is a label, such as a review's "High Severity".
        is_label = len(_core(typed)) < _WORDS
        return "" if is_label else f"You keep sending long prompts that include: {quoted}"
    return f"You keep typing: {quoted}"


def _chain(project: Project, found: list[_Sentence]) -> Iterator[Finding]:
    """Slash commands that set the agent to work, one after the other, in session after session."""
    typed: dict[str, list[Moment]] = defaultdict(list)
    for moment in project.of_kind("command"):
        typed[moment.source.file].append(moment)
    pairs: dict[tuple[str, str], list[Moment]] = defaultdict(list)
    for file, moments in typed.items():
        ends = [moment.source.line for moment in moments[1:]] + [END]
        working = [
            moment
            for moment, end in zip(moments, ends, strict=True)
            if moment.span
            and project.history.calls_in(file, moment.span.first, min(end, moment.span.last))
        ]
        for one, other in pairwise(working):
            names = one.text.split()[0], other.text.split()[0]
            if names[0] != names[1]:
                pairs[names] += [one, other]
    usual = {names: moments for names, moments in pairs.items() if sessions(moments) >= SESSIONS}
    moments = in_order(moment for moments in usual.values() for moment in moments)
    if moments and 3 * len(set(moments) & {one.moment for one in found}) < len(moments):
        steps = tuple(dict.fromkeys(name for pair in usual for name in pair))
        yield Finding(
            key="chain:" + " ".join(sorted(steps)),
            title=f"You keep running {listed(steps)} one after the other",
            moments=moments,
            recogniser=recognising(terms(name) for name in steps),
            steps=2,
        )


def _same_prompts(groups: list[list[_Sentence]]) -> list[list[_Sentence]]:
    """The lines of one pasted routine, and two wordings of one request, are one group."""
    merged: list[list[_Sentence]] = []
    homes: dict[object, list[list[_Sentence]]] = defaultdict(list)
    cores: dict[int, frozenset[str]] = {}
    for group in groups:
        moments = {one.moment for one in group}
        core = frozenset(_core(group)) - stems("routine_words")
        votes = Counter(one for moment in moments for one in set(map(id, homes[moment])))
        near = [home for key in (*in_order(moments), *sorted(core)) for home in homes[key][-8:]]
        fits = (
            home
            for home in near
            if votes[id(home)] >= min(SESSIONS, len(moments)) or same_thing(core, cores[id(home)])
        )
        home = next(fits, None)
        if home is None:
            merged.append(home := [])
            cores[id(home)] = core
            for word in core:
                homes[word].append(home)
        for moment in moments:
            homes[moment].append(home)
        home += group
    return merged


def find(project: Project) -> Iterator[Finding]:
    found = (group for group in _groups(_sentences(project)) if _is_request(group, project))
    groups = list(filter(_is_enough, map(_close, found)))
    titled = [(group, title) for group in _same_prompts(groups) if (title := _title(group))]
    yield from _chain(project, [one for group, _ in titled for one in group])
    for group, title in titled:
        centre = _centre(group)
        moments = in_order(one.moment for one in group)
        words = recognising(
            [typed for typed, term in zip(one.typed, one.terms, strict=True) if term in centre]
            for one in group
        )
        saved = routines.wording(moments, _core(group))
        name = routines.name_for(saved) if saved else ""
        yield Finding(
            key="request:" + " ".join(sorted(_core(group))),
            title=title,
            moments=moments,
            fix=saved,
            type="command" if saved else "rule",
            recogniser=words,
            means=Means(name=name),
            notes=[
                f"You have `{command}` for this, and named it {plural(count, 'time')}."
                for command, count in _called(group).most_common(1)
                if count > 1
            ],
            steps=2,  # the wait for the prompt, and the turn that took it up
        )


def covers(rule: Rule, finding: Finding) -> bool:
    core = frozenset(finding.key.partition(":")[2].split()) - stems("light")
    if len(core) < 2 or not core <= subject(rule.text):
        return False
    return bool(rule.duty) or cues.has("imperative", rule.text)
