"""The words that give a prompt away: one TOML file a language, all languages tried at once.

A cue is a regular expression without look-around, matched on whole words of a folded text (see
`fold`), so accents and apostrophes may be typed or left out. `^` is the start of the text and
`§` that of a clause. `corrections.py` says what the lists of the first part are worth;
`hypothetical` phrases ("if it fails") are taken out before those are tried.

The others serve proposals:

    standing, not_standing   an instruction holds beyond its task, or does not
    lasting, work            so does one of the first ("always") with one of the second ("run")
    remark                   only looks like an order ("no problem")
    decision, personal, own  choose an instruction's type
    imperative, bans         start an order, and a negative one; a `condition` limits it
    scope, everywhere        a ban holds in some places ("in CI"), or only seems to
    limit, opens_limit       a written rule, or all that follows this line, holds only sometimes
    reason, adds_nothing     may follow a banned command without limiting the ban
    lists_bans               introduces a list of what is forbidden: "Never:"
    if_possible              a choice of tool has exceptions
    deictic                  an order means nothing out of its context
    negation, insists, hands_off, use, run
                             what is said of the command or file that follows
    others_use               the command is someone else's
    left_alone, off_limits   the file that is named, or was just edited, is not to be edited
    whole_path               follows a name that is a folder's, and no adjective ("the api types")
    generated, again         a tool writes that file; the agent repeats itself
    asks_check               asks for tests to be run
    before_*, only_if        when a written rule wants its checks run, or that it has a condition
    check, broken, mend      names a check, says that it fails, asks for it to be fixed
    intended                 a failure that is wanted: "a test that fails"
    absent, chosen_tool      a written line says that a tool is missing, or is the project's
    filler                   dropped from the start of a sentence
    common, light            plain words that carry no subject, or none in a ban
    routine_words            plain words of which no request worth saving is made alone

`[topics]` objects in plain words to the habits of `commands.toml`.
"""

import re
import tomllib
import unicodedata
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any

import polars as pl

_FOLDS = (
    ("[\u0300-\u036f]", ""),
    # "Don't" is "dont", but "l'erreur" is two words.
    ("['’‘](t|s|re|ve|ll|d|m)([^a-z]|$)", r"\1\2"),
    ("['’‘\t][ \t]*|  +", " "),
)
_UNFOLDED = re.compile("[\u0300-\u036f'’‘\t]|  ")
_CLAUSE = r"(?:^|[.!?,;:。、\n] ?|- )"
_NEVER = r"[^\s\S]"


@lru_cache(maxsize=32768)
def fold(text: str) -> str:
    """The text in lower case, with no accents and no apostrophes."""
    text = unicodedata.normalize("NFKD", text).lower()
    for old, new in _FOLDS if _UNFOLDED.search(text) else ():
        text = re.sub(old, new, text)
    return text


def folded(text: pl.Expr) -> pl.Expr:
    """`fold`, for a column."""
    beyond_ascii = pl.when(text.str.len_bytes() > text.str.len_chars()).then(text)
    text = beyond_ascii.str.normalize("NFKD").fill_null(text).str.to_lowercase()
    for old, new in _FOLDS:
        text = text.str.replace_all(old, new.replace("\\", "$"))
    return text


@cache
def _languages() -> dict[str, dict[str, Any]]:
    found = sorted(files(__name__).iterdir(), key=lambda path: path.name)
    return {
        path.name.removesuffix(".toml"): tomllib.loads(path.read_text(encoding="utf-8"))
        for path in found
        if path.name.endswith(".toml")
    }


def _alternatives(cues: list[str], spaced: bool) -> list[str]:
    start, end = ("(?:^|[^a-z0-9])", "(?:[^a-z0-9]|$)") if spaced else ("", "")
    found = []
    for opening, marked in ((start, False), (_CLAUSE, True)):
        chosen = [fold(cue.lstrip("§")) for cue in cues if cue.startswith("§") == marked]
        if chosen:
            found.append(f"{opening}(?:{'|'.join(chosen)}){end}")
    return found


@cache
def pattern(name: str, table: str = "cues") -> str:
    """One regular expression for the cue list of this name in all languages. It suits `re` and
    polars."""
    parts = [
        part
        for language in _languages().values()
        for part in _alternatives(language.get(table, {}).get(name, []), language["spaced"])
    ]
    return "|".join(parts) or _NEVER


@cache
def _compiled(name: str, table: str) -> re.Pattern[str]:
    return re.compile(pattern(name, table))


def find(name: str, text: str, table: str = "cues") -> list[re.Match[str]]:
    """Where the cues of a list stand in an already folded text."""
    return list(_compiled(name, table).finditer(text))


def has(name: str, text: str, table: str = "cues") -> bool:
    """Whether a text holds a cue of this list."""
    return _compiled(name, table).search(fold(text)) is not None


def without(name: str, text: str) -> str:
    """The folded text, less the cues of this list."""
    return _compiled(name, "cues").sub(" ", fold(text))


def _joined(name: str) -> str:
    cues = [cue for language in _languages().values() for cue in language["cues"].get(name, [])]
    return "|".join(map(fold, cues))


@cache
def whole(name: str) -> re.Pattern[str]:
    """A pattern of the list's cues with no word boundaries, for a full match of a folded phrase."""
    return re.compile(_joined(name))


@cache
def words(name: str) -> frozenset[str]:
    """The folded words of a cue list whose entries are plain words."""
    return frozenset(_joined(name).split("|"))
