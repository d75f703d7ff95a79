"""A session's token figures, for `wrap`: the engine cannot read transcripts by itself."""

from typing import Any

_TOKENS = ("input", "output", "cache_read", "cache_write")


def of_session(session: str, transcript: str) -> dict[str, Any]:
    """A session's tokens, cost, peak context, subagents and tool errors. Empty if its transcript is
    gone or holds no count of tokens."""

    # Every journal command imports this module, and only `wrap` needs these.
    from pathlib import Path

    import polars as pl

    from plantrack.transcripts import Selection, load
    from plantrack.transcripts.readers import READERS
    from plantrack.transcripts.scan import databases

    path = Path(transcript)
    if not transcript or not (path.is_file() or databases.split(transcript)):
        return {}
    # Claude Code and Gemini keep a session's subagents in a folder of its name.
    folders = [one for one in (path.with_suffix(""), path.parent / session) if one.is_dir()]
    facts = load(Selection(transcripts=(path, *dict.fromkeys(folders))))
    turns, calls = facts.turns.collect(), facts.calls.collect()
    if turns.is_empty() or not READERS[turns["host"][0]].measures:
        return {}
    context = pl.col("input") + pl.col("cache_read") + pl.col("cache_write")
    priced = turns["cost_usd"].null_count() == 0
    return {
        "tokens": {name: int(turns[name].sum()) for name in _TOKENS},
        "cost_usd": round(float(turns["cost_usd"].sum()), 4) if priced else None,
        "context_peak": turns.filter(pl.col("agent").is_null()).select(context.max()).item() or 0,
        "subagents": turns["agent"].drop_nulls().n_unique(),
        "tool_errors": int((calls["outcome"] == "error").sum()),
    }
