"""Redact stored facts again when the rules may have changed, since many have no transcript left."""

import inspect
import zlib
from functools import cache
from pathlib import Path

import polars as pl

from plantrack.core.base.redact import redact
from plantrack.transcripts import screening
from plantrack.transcripts.store import segments
from plantrack.transcripts.store.index import Store

_TEXTS = ("text", "target", "detail", "agent_type", "branch", "skill", "name")


@cache
def rules_stamp() -> int:
    """A checksum of the source files in the redaction rules' folder. Unlike a version number, it
    cannot be left unchanged by mistake."""
    stamp = 0
    for path in sorted(Path(inspect.getfile(redact)).parent.glob("*.py")):
        stamp = zlib.crc32(path.read_bytes(), stamp)
    return stamp


def bring_up_to_date(store: Store) -> None:
    index = store.index
    if index.redaction == rules_stamp():
        return
    index.redaction = rules_stamp()
    if not index.sources:
        return
    _redact_rows(store)
    for source in index.sources.values():
        notes = source.cursor.notes
        notes.folders = {folder: redact(branch) for folder, branch in notes.folders.items()}
        notes.unknown = {redact(kind): count for kind, count in notes.unknown.items()}
    # Reading again also drops the readers' states, which quote transcripts, and restores words that
    # earlier rules hid wrongly.
    store.read_all_again()
    store.commit()


def _redact_rows(store: Store) -> None:
    def redacted(rows: pl.DataFrame) -> pl.DataFrame:
        return rows.with_columns(
            pl.Series(name, [text and screening.redact(text) for text in rows[name]], pl.String)
            for name in _TEXTS
            if name in rows.columns
        )

    for table in segments.STORED:
        segments.rewrite(store, table, redacted)
