"""Search what was said, run and reported in past sessions.

Each word of the query is one expression, which polars runs over every stored text. That needs no
index to build, keep or redact, and no tokenizer for scripts that have no spaces.
"""

import math
import re
from bisect import bisect_left
from typing import TypedDict

import polars as pl
from polars import col

from plantrack.core.base.errors import PlanTrackError
from plantrack.core.base.text import one_line
from plantrack.stats.titles import resume_commands, titles
from plantrack.transcripts import Facts, names
from plantrack.transcripts.selection import iso

MOST_CHARACTERS = 2_000
_MOST_TERMS = 24
_FOR_A_SESSION = 3
_EXCERPT = 240
# What a person wrote says most about a session.
_WEIGHTS = {"title": 1.2, "prompt": 1.2, "error": 1.0, "reply": 1.0, "command": 0.9}
_MISSPELT = 0.7  # the worth of a word that is one typo away
_COVERED = 0.6  # the share of the query's weight that a hit must hold
_RARE = 5  # a word that fewer texts hold may be a typo
_UNSPACED = r"\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_PIECE = re.compile(rf"([{_UNSPACED}]+)|((?:[^\W_{_UNSPACED}]|[\u0300-\u036f\u0900-\u0dff])+)")
# Those that a search which ignores case would still tell apart.
_SAME_LETTERS = {"İ": "I", "ı": "i", "\u0307": "", "ß": "ss", "ẞ": "SS"}
_WORD_START = r"(?:^|[^a-z0-9])"


class Source(TypedDict):
    host: str
    session: str
    file: str
    line: int
    ts: str | None


class Hit(TypedDict):
    kind: str
    text: str
    excerpt: str  # the part of `text` around the match, on one line
    title: str | None
    project: str | None
    resume: str | None  # None once the transcript is gone
    source: Source


def _folded(texts: pl.Series) -> pl.Series:
    """Normalise the texts for searching: one spelling for letters that are wide, joined, decomposed
    or Turkish. Case is kept."""
    places = (texts.str.len_bytes() != texts.str.len_chars()).arg_true()  # ASCII needs nothing.
    plain = texts.gather(places).str.normalize("NFKC").str.replace_many(_SAME_LETTERS)
    return texts.clone().scatter(places, plain)


def _fold(text: str) -> str:
    return str(_folded(pl.Series([text.encode(errors="replace").decode()])).item())


def terms_of(query: str) -> list[str]:
    """The words to search for. A script without spaces gives each pair of neighbouring
    characters."""
    if len(query) > MOST_CHARACTERS:
        raise PlanTrackError(
            f"That text has over {MOST_CHARACTERS:,} characters.", "Give a few of its words.", 2
        )
    terms = []
    for unspaced, word in _PIECE.findall(_fold(query).lower()):
        pairs = [unspaced[at : at + 2] for at in range(max(len(unspaced) - 1, 1))]
        terms += [word[:40]] if word else pairs
    if not terms:
        raise PlanTrackError(
            "There is no word to search for.", "For example: plantrack recall flaky login test", 2
        )
    return list(dict.fromkeys(terms))[:_MOST_TERMS]


def search(facts: Facts, query: str, limit: int) -> list[Hit]:
    """Search past sessions' texts for the query, and return the best hits first. A repeated text
    shows once, at its latest."""
    terms = terms_of(query)
    texts = _texts(facts).collect()
    texts = texts.with_columns(folded=_folded(texts["text"]))
    patterns, worth = _matched(texts["folded"], terms)
    if not worth.width:
        return []
    rarity = [math.log(1 + texts.height / (one > 0).sum()) for one in worth.iter_columns()]
    # A word that no text holds is still asked for, though it cannot rule everything out.
    asked = sum(rarity) + (len(terms) - len(rarity)) * min(rarity)
    weights = list(zip(worth.columns, rarity, strict=True))
    shares = worth.select(
        held=pl.sum_horizontal((col(name) > 0) * weight for name, weight in weights) / asked,
        score=pl.sum_horizontal(col(name) * weight for name, weight in weights) / asked,
    )
    phrase = "(?i)" + r"\s+".join(map(pl.escape_regex, _fold(query).split()[:_MOST_TERMS]))
    best = (
        texts.hstack(shares)
        .filter(col("held") >= _COVERED)
        .with_columns(
            score=col("score")
            * col("kind").replace_strict(_WEIGHTS)
            * (1 + 0.5 * col("folded").str.contains(phrase))
            # A long text holds more words by chance.
            / (1 + col("text").str.len_bytes() / 400) ** 0.25
        )
        .sort("score", "ts", "file", "line", "kind", descending=True)
        .filter(col("text").is_first_distinct())
        .filter(pl.int_range(pl.len()).over("session") < _FOR_A_SESSION)
        .head(limit)
    )
    rarest = [pattern for _, pattern in sorted(zip(rarity, patterns, strict=True), reverse=True)]
    match = pl.coalesce(col("folded").str.extract(pattern, 0) for pattern in [phrase, *rarest])
    named, resumes = titles(facts, best["session"]), resume_commands(facts, best["session"])
    return [
        Hit(
            kind=row["kind"],
            text=row["text"],
            excerpt=_excerpt(row["text"], row["folded"], row["match"]),
            title=named.get(row["session"]),
            project=row["project"],
            resume=resumes.get(row["session"]),
            source=Source(
                host=row["host"],
                session=row["session"],
                file=row["file"],
                line=row["line"],
                ts=iso(row["ts"]),
            ),
        )
        for row in best.with_columns(match=match).iter_rows(named=True)
    ]


def _texts(facts: Facts) -> pl.LazyFrame:
    def of(rows: pl.LazyFrame, kind: str, text: pl.Expr, line: str = "line") -> pl.LazyFrame:
        about = ("host", "session", "project", "file", "ts")
        chosen = rows.select(*about, line=col(line), kind=pl.lit(kind), text=text)
        return chosen.filter(col("text") != "")

    kind, outcome, text = col("kind"), col("outcome"), col("text")
    return pl.concat(
        [
            of(facts.prompts, "prompt", text),
            of(facts.calls.filter(outcome == "rejected"), "prompt", col("detail"), "result_line"),
            of(facts.turns, "reply", text),
            of(facts.calls.filter(kind == "shell"), "command", col("target")),
            of(facts.calls.filter(outcome != "rejected"), "error", col("detail"), "result_line"),
            of(facts.marks.filter(kind == "shell"), "command", text),
            of(facts.marks.filter(kind == "command"), "prompt", "/" + text),
            of(facts.marks.filter(kind.is_in(["title", "name"])), "title", text),
            of(names.given(facts), "title", text),
        ]
    )


def _matched(texts: pl.Series, terms: list[str]) -> tuple[list[str], pl.DataFrame]:
    """Match the terms against the texts. For those that some text holds, returns their patterns,
    and a column each that is 1 for an exact match and less for a typo."""
    frame, text = texts.to_frame("text").lazy(), col("text")
    patterns = {term: _exactly(term) for term in terms}
    exact = frame.select(text.str.contains(patterns[term]).alias(f"_{term}") for term in terms)
    worth = exact.collect().cast(pl.Float32)
    doubtful = [
        term
        for term in terms
        if len(term) > 3 and term.isalpha() and worth[f"_{term}"].sum() < _RARE
    ]
    patterns |= {term: _nearly(term) for term in doubtful}
    if doubtful:
        near = frame.select(
            text.str.contains(patterns[term]).alias(f"_{term}") for term in doubtful
        )
        worth = worth.with_columns(
            pl.max_horizontal(one.name, one * _MISSPELT).alias(one.name)
            for one in near.collect().cast(pl.Float32).iter_columns()
        )
    held = [term for term in terms if worth[f"_{term}"].sum()]
    return [patterns[term] for term in held], worth.select(f"_{term}" for term in held)


def _exactly(term: str) -> str:
    """A pattern for the term as it is spelt. A long term may lie inside another word, and a short
    one must stand alone."""
    is_short = len(term) <= 3 and term.isascii()
    return rf"(?i)(?-u:\b){term}s?(?-u:\b)|_{term}|{term}_" if is_short else f"(?i){term}"


def _nearly(term: str) -> str:
    """A pattern for the term with one typo: a letter added, dropped or changed, or two swapped."""
    cuts = [(term[:at], term[at:]) for at in range(len(term))]
    forms = [f"{head}[^ -@]?{tail[1:]}" for head, tail in cuts]
    forms += [f"{head}[^ -@]{tail}" for head, tail in cuts]
    forms += [f"{head}{tail[1]}{tail[0]}{tail[2:]}" for head, tail in cuts[:-1]]
    ending = "(?:[^a-z]|$)" if len(term) < 7 else ""
    return f"(?i){_WORD_START}(?:{'|'.join(forms)}){ending}|{term}"


def _excerpt(text: str, folded: str, match: str | None) -> str:
    before = folded.find(match or "")
    if folded != text:  # Folding can change a text's length.
        before = bisect_left(range(len(text)), before, key=lambda end: len(_fold(text[:end])))
    start = max(before - _EXCERPT // 4, 0) if len(text) > _EXCERPT else 0
    if start:
        start = max(text.find(" ", start, before), start)
    return ("…" if start else "") + one_line(text[start : start + 4 * _EXCERPT], _EXCERPT)
