"""Where a report goes: one JSON document, a file, or standard output."""

import json
import sys
from contextlib import suppress
from datetime import date, datetime
from pathlib import Path

import msgspec

from plantrack.core.base.errors import PlanTrackError
from plantrack.core.base.text import one_line
from plantrack.transcripts.selection import iso


def check_one_format(as_json: bool, md: Path | None, html: Path | None) -> None:
    if sum([as_json, md is not None, html is not None]) > 1:
        raise PlanTrackError(
            "--json, --md and --html each choose the output.", "Give one of them.", status=2
        )


def print_json(document: object) -> None:
    """Print the document as indented JSON, in ASCII so that no locale garbles it and no text can
    drive a terminal."""
    text = json.dumps(document, default=_plain, allow_nan=False)
    # Given an indent, the standard library uses its slow encoder. msgspec adds one quickly, unless
    # a file's name is not valid text.
    with suppress(msgspec.DecodeError):
        text = msgspec.json.format(text, indent=2)
    print(text)


def _plain(value: object) -> object:
    if isinstance(value, datetime):
        return iso(value)
    if isinstance(value, date):
        return value.isoformat()
    raise TypeError(f"{type(value).__name__} has no JSON form")


def write(path: Path, report: str) -> None:
    """Write the report as UTF-8; `-` is standard output."""
    data = report.encode(errors="replace")
    if str(path) == "-":
        sys.stdout.flush()
        sys.stdout.buffer.write(data)
        return
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
    except OSError as error:
        raise PlanTrackError(
            f"Cannot write {one_line(str(path))}: {error.strerror}.",
            "Give the name of a file in a folder that you can write to.",
        ) from error
    print(f"Wrote {one_line(str(path))}", file=sys.stderr)
