"""What the hooks take from the code map. The package builds the index, and this only reads it."""

from __future__ import annotations

import os
import re
import sqlite3
import time
from math import log
from zlib import crc32

from ..base import files
from ..base.text import one_line
from ..checkout.repo import Repo

FORMAT = 1
POSSIBLE, LIKELY, CERTAIN = 0, 1, 2
PROMPT_BUDGET, EDIT_BUDGET = 700, 500  # characters

_REFRESH_SECONDS = 60
_MOST_FILES = 5
_MOST_WORDS = 60
_WORD = r"[A-Z]{2,}(?![a-z])|[A-Z]?[^\W\d_A-Z]{2,}"
# What looks like code in a sentence: a name in backquotes, in camelCase or snake_case, or before
# `(`.
_CODE = r"(?<=`)\w+(?=[`(])|\b\w*(?:[a-z][A-Z]|[^\W_]_[^\W_])\w*|\b\w+(?=\()"
_FILLER = """about add after all also and any are before but can change code could does file fix for
from get has have how into its let make more need new not now only our out please see set should
src that the then there this try use want was what when where which why will with would you"""


def index_path(repo: Repo) -> str:
    return repo.in_local("cache", f"map-{crc32(os.fsencode(repo.worktree)):08x}.sqlite")


def terms(text: str) -> list[str]:
    """The distinct search terms of a text: its words and the parts of its identifiers, roughly
    stemmed."""
    filler = _FILLER.split()
    words = (word.lower() for word in re.findall(_WORD, text))
    kept = [word for word in dict.fromkeys(words) if len(word) > 2 and word not in filler]
    stems = (re.sub(r"(?<=...)(?:ie[sd]|ing|e[sd]|(?<!s)s|[ey])$", "", word) for word in kept)
    return list(dict.fromkeys(stems))


def files_about(database: sqlite3.Connection, text: str, limit: int, least: int = 2) -> list[str]:
    """The files that best match a text's rarer words, best first. A file needs `least` of them, and
    one in its name counts twice."""
    [total] = database.execute("SELECT count(*) FROM files").fetchone()
    scores: dict[str, float] = {}
    weights: dict[str, int] = {}
    for term in terms(text)[:_MOST_WORDS]:
        rows = database.execute("SELECT path, weight FROM terms WHERE term = ?", (term,)).fetchall()
        for path, weight in rows if len(rows) <= max(total // 5, 5) else ():
            scores[path] = scores.get(path, 0) + weight * log(1 + total / len(rows))
            weights[path] = weights.get(path, 0) + weight
    best = max(scores.values(), default=0)
    close = [path for path in scores if weights[path] >= least and scores[path] >= best / 2]
    return sorted(close, key=lambda path: (-scores[path], path))[:limit]


def summary(database: sqlite3.Connection, path: str) -> str:
    row = database.execute("SELECT text FROM summaries WHERE path = ?", (path,)).fetchone()
    return str(row[0]) if row else ""


def dependents(database: sqlite3.Connection, path: str) -> list[tuple[str, list[str]]]:
    """The files that import or call this one, the heaviest users first, with what each calls."""
    uses: dict[str, list[str]] = {}
    for user, name in database.execute(
        "SELECT path, target FROM links WHERE target_path = ? AND certainty >= ? "
        "GROUP BY path, target ORDER BY count(*) DESC, target",
        (path, LIKELY),
    ):
        uses.setdefault(user, []).append(name)
    users = database.execute(
        "SELECT path FROM depends WHERE target_path = ? ORDER BY calls DESC, path", (path,)
    )
    return [(user, uses.get(user, [])) for (user,) in users]


def for_prompt(repo: Repo, prompt: str) -> str:
    """Text for the agent that lists the definitions which a prompt names, and the files that it
    seems to be about. Empty if there are none."""
    database = _open(repo)
    if database is None:
        return ""
    try:
        found = _named(database, prompt[:4000])
        for path in files_about(database, prompt[:4000], _MOST_FILES):
            if all(path != other for other, _ in found):
                found.append((path, f"{path}: {_about(database, path, prompt[:4000])}"))
    except sqlite3.Error:
        return ""
    finally:
        database.close()
    lines = [line for path, line in found if os.path.exists(os.path.join(repo.root, path))]
    return _within("Code map, files that may concern this:", lines[:_MOST_FILES], PROMPT_BUDGET)


def after_edit(repo: Repo, paths: list[str]) -> str:
    """Text for the agent that lists the files which depend on those just edited. Empty if none."""
    database = _open(repo)
    if database is None:
        return ""
    try:
        users = {
            user: uses
            for path in reversed(paths[:_MOST_FILES])
            for user, uses in dependents(database, path)
            if user not in paths and os.path.exists(os.path.join(repo.root, user))
        }
    except sqlite3.Error:
        return ""
    finally:
        database.close()
    lines = [f"{user}: {', '.join(uses[:3]) or 'imports it'}" for user, uses in users.items()]
    return _within(f"Code map, what depends on {', '.join(paths[:2])}:", lines, EDIT_BUDGET)


def _named(database: sqlite3.Connection, prompt: str) -> list[tuple[str, str]]:
    found = []
    for name in list(dict.fromkeys(re.findall(_CODE, prompt)))[:_MOST_WORDS]:
        rows = database.execute(
            "SELECT path, line, qualified FROM definitions "
            "WHERE name = ?1 COLLATE NOCASE AND name = ?1 ORDER BY path, line LIMIT 4",
            (name,),
        ).fetchall()
        # A name that is defined all over the place points nowhere.
        if len(rows) < 4:
            found += [(path, f"{path}:{line} defines {defined}") for path, line, defined in rows]
    return found


def _about(database: sqlite3.Connection, path: str, prompt: str) -> str:
    wanted = set(terms(prompt))
    rows = database.execute("SELECT qualified FROM definitions WHERE path = ? LIMIT 200", (path,))
    names = sorted(dict.fromkeys(row[0] for row in rows), key=lambda n: -len(wanted & {*terms(n)}))
    return summary(database, path) or ", ".join(names[:3])


def _within(title: str, lines: list[str], budget: int) -> str:
    if not lines:
        return ""
    text = one_line(title, 160)
    for shown, line in enumerate(lines):
        entry = "\n- " + one_line(line, 200)
        if len(text) + len(entry) > budget - len("\n- and 99,999 more"):
            return f"{text}\n- and {len(lines) - shown:,} more"
        text += entry
    return text


def _open(repo: Repo) -> sqlite3.Connection | None:
    """Open the map's index, and ask for a refresh in the background. None if it is missing, busy or
    in another format."""
    path = index_path(repo)
    _refresh_later(repo, path + ".asked")
    if not os.path.isfile(path):
        return None
    try:
        database = sqlite3.connect(path, timeout=0.05)
        if database.execute("PRAGMA user_version").fetchone() == (FORMAT,):
            return database
        database.close()
    except sqlite3.Error:
        pass
    return None


def _refresh_later(repo: Repo, marker: str) -> None:
    """At most once a minute, have the package bring the index up to date in the background."""
    stamp = files.stamp(marker)
    if stamp and abs(time.time() - stamp[1] / 1e9) < _REFRESH_SECONDS:
        return
    import subprocess

    from ..checkout import installed_package

    words, nowhere = installed_package.locate(repo), subprocess.DEVNULL
    try:
        files.replace(marker, b"")
        if words:
            subprocess.Popen(
                [*words, "map", "build"],
                cwd=repo.root,
                stdin=nowhere,
                stdout=nowhere,
                stderr=nowhere,
                start_new_session=True,
            )
    except OSError:
        pass  # The hook goes on with the old index.
