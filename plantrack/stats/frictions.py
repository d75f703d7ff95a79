"""The retro's corrections and retry loops, worked out once for each state of each transcript.

Finding them reads every prompt and reply, which would be most of the time that `stats` takes.
Both depend on one file's facts alone, so they are kept beside the store until that file changes.
"""

import os
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import msgspec
import polars as pl

from plantrack import retro
from plantrack.transcripts import Facts, Window
from plantrack.transcripts.readers.base import digest
from plantrack.transcripts.schema import TIME

_LOOP = {
    "session": pl.String(),
    "host": pl.String(),
    "project": pl.String(),
    "scripted": pl.Boolean(),
    "ts": pl.Int64(),
    "minutes": pl.Float64(),
    "tokens": pl.Int64(),
    "cost_usd": pl.Float64(),
}
_Loop = tuple[str, str | None, str | None, bool | None, int, float, int, float | None]


class _Found(msgspec.Struct, array_like=True, gc=False):
    revision: str
    corrections: list[str] = []
    loops: list[_Loop] = []


class _Kept(msgspec.Struct):
    basis: str
    files: dict[str, _Found]


@dataclass(frozen=True)
class Frictions:
    corrections: pl.Series  # ids of prompts
    loops: pl.DataFrame


def find(facts: Facts) -> Frictions:
    """Those of every file that reaches into the facts' window, whatever their own time."""
    start = facts.window.start.timestamp() if facts.window.start else 0
    wanted = {file: state for file, (last, state) in facts.revisions.items() if last >= start}
    scope = digest(facts.repository, facts.selection.host)
    path = facts.folder / f"frictions-{scope}.cache" if facts.folder else None
    basis = _basis()
    kept = _read(path, basis)
    files = {file: one for file, one in kept.items() if wanted.get(file) == one.revision}
    if stale := {file: _Found(state) for file, state in wanted.items() if file not in files}:
        _work_out(facts, stale, everything=len(stale) == len(facts.revisions))
        files |= stale
        _write(path, _Kept(basis, files))
    ids = pl.Series([id for one in files.values() for id in one.corrections], dtype=pl.String)
    loops = pl.DataFrame(
        [loop for one in files.values() for loop in one.loops], _LOOP, orient="row"
    )
    return Frictions(ids, loops.with_columns(pl.col("ts").cast(TIME)))


def _work_out(facts: Facts, files: dict[str, _Found], everything: bool) -> None:
    from plantrack.retro.signals.corrections import scored
    from plantrack.retro.signals.episodes import loop_costs

    whole = facts.narrow(Window())
    if not everything:
        whole = whole.where(pl.col("file").is_in(list(files))).in_memory()
    prompts = scored(whole)
    for file, id in prompts.filter("correction").select("file", "id").iter_rows():
        files[file].corrections.append(id)
    loops = loop_costs(whole, prompts).lazy()
    about = pl.concat(
        rows.select("file", "host", "scripted") for rows in (whole.prompts, whole.calls)
    )
    loops = loops.drop("host", "scripted", strict=False).join(
        about.group_by("file").agg(pl.first("host"), pl.col("scripted").all()), on="file"
    )
    for file, *loop in loops.select("file", *_LOOP).cast({"ts": pl.Int64}).collect().iter_rows():
        files[file].loops.append(msgspec.convert(loop, _Loop))


def _basis() -> str:
    """Changes with the code and the cues that find frictions."""
    folder = Path(retro.__file__).parent
    files = sorted([*folder.rglob("*.py"), *folder.rglob("*.toml")])
    stamps = [(file.name, file.stat()) for file in files]
    return digest(*((name, status.st_size, status.st_mtime_ns) for name, status in stamps))


def _read(path: Path | None, basis: str) -> dict[str, _Found]:
    with suppress(OSError, ValueError, msgspec.DecodeError):
        if path and (kept := msgspec.msgpack.decode(path.read_bytes(), type=_Kept)).basis == basis:
            return kept.files
    return {}


def _write(path: Path | None, kept: _Kept) -> None:
    if path is None:
        return
    with suppress(OSError):
        with tempfile.NamedTemporaryFile(dir=path.parent, suffix=".cache", delete=False) as file:
            file.write(msgspec.msgpack.encode(kept))
        os.replace(file.name, path)
