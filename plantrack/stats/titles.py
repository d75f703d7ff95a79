"""What lets a person recognise a session, and open it again."""

import os
import shlex
from collections.abc import Iterable

import polars as pl
from polars import col

from plantrack.core.base.text import one_line
from plantrack.transcripts import Facts, Window, names
from plantrack.transcripts.readers import READERS
from plantrack.transcripts.scan import databases

_LENGTH = 80
_LEAST_CHARACTERS = 15  # characters: "hi" and "go on" name no session


def titles(facts: Facts, sessions: Iterable[str]) -> dict[str, str]:
    """The person's name for each session, or else the host's, or else its first request."""
    wanted = col("session").is_in(pl.Series(list(sessions), dtype=pl.String).implode())
    whole = facts.narrow(Window()).where(wanted)
    text, when = col("text").str.slice(0, 4 * _LENGTH), col("ts").cast(pl.Int64)
    asked = {
        "rank": 2 + (text.str.len_chars() < _LEAST_CHARACTERS).cast(pl.Int32),
        "when": when,
        "place": col("line"),
    }
    candidates = [
        names.given(whole).select("session", text, rank=pl.lit(-1), when=when, place="line"),
        whole.marks.filter(col("kind").is_in(["name", "title"])).select(
            "session",
            text,
            rank=(col("kind") == "title").cast(pl.Int32),
            when=-when,
            place=-col("line"),
        ),
        whole.prompts.select("session", text, **asked),
        whole.marks.filter(col("kind") == "command", col("skill").is_not_null()).select(
            "session", text="/" + text, **asked
        ),
    ]
    best = (
        pl.concat(candidates).sort("rank", "when", "place", "text").unique("session", keep="first")
    )
    rows = best.select("session", "text").collect().iter_rows()
    return {session: one_line(title, _LENGTH) for session, title in rows}


def resume_commands(facts: Facts, sessions: Iterable[str]) -> dict[str, str]:
    """The shell command that resumes each of the sessions, for those whose transcript still
    exists."""
    wanted = col("session").is_in(pl.Series(list(sessions), dtype=pl.String).implode())
    starts = (facts.everywhere or facts.loaded)["marks"].filter(wanted, col("kind") == "start")
    commands = {}
    for session, host, cwd, file in (
        starts.select("session", "host", "cwd", "file").collect().rows()
    ):
        resume = READERS[host].resume if host in READERS else ""
        if resume and databases.exists(file) and not session.startswith("-"):
            # Hosts look for a session among those of the current folder.
            there = f"cd {shlex.quote(cwd)} && " if cwd and cwd != os.getcwd() else ""
            commands[session] = f"{there}{resume} {shlex.quote(session)}"
    return commands
