"""A scan's problems: damage, files that gave nothing, and unknown types of record."""

import json
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

from plantrack import settings
from plantrack.core.base.text import one_line, plural
from plantrack.transcripts.scan.cursor import Cursor
from plantrack.transcripts.scan.discovery import is_look_alike
from plantrack.transcripts.scan.lines import TORN

_SHOWN = 3


@dataclass
class ScanReport:
    places: list[str] = field(default_factory=list)  # where we looked
    found: int = 0  # files there, of any project and age
    files: int = 0  # transcripts of the chosen projects and hosts, deleted ones included
    skipped: Counter[str] = field(default_factory=Counter)  # lines, by reason
    first_skipped: dict[str, str] = field(default_factory=dict)  # by reason, as FILE:LINE
    unreadable: dict[str, str] = field(default_factory=dict)  # by path, the reason
    without_facts: list[str] = field(default_factory=list)  # files with content that gave no fact
    unknown: dict[str, Counter[str]] = field(default_factory=dict)  # record types, by host
    unplaced: int = 0  # sessions of the window whose folder is gone, and of no known repository
    unplaced_folder: str = ""  # the folder in which most of their prompts were typed
    notices: list[str] = field(default_factory=list)

    @property
    def skipped_lines(self) -> int:
        return sum(self.skipped.values())

    def take(self, cursors: Mapping[str, Cursor], sizes: Mapping[str, int]) -> None:
        for path, cursor in sorted(cursors.items()):
            if not cursor.rows and path not in sizes and is_look_alike(path):
                continue  # An earlier release took it for a transcript, and stored that.
            self.files += cursor.host is not None
            torn = {TORN: (1, cursor.line + 1)} if cursor.torn else {}
            for reason, (count, line) in (cursor.skipped | torn).items():
                self.skipped[reason] += count
                self.first_skipped.setdefault(reason, f"{path}:{line}")
            if cursor.host and cursor.notes.unknown:
                self.unknown.setdefault(cursor.host, Counter()).update(cursor.notes.unknown)
            if cursor.error:
                self.unreadable[path] = cursor.error
            elif not cursor.rows and sizes.get(path) and _is_suspect(cursor):
                self.without_facts.append(path)

    def warnings(self) -> list[str]:
        """One sentence for each way in which the figures may be incomplete."""
        said = [
            f"Skipped {plural(count, 'line')}: {reason} "
            f"({'first ' if count > 1 else ''}at {self.first_skipped[reason]})."
            for reason, count in sorted(self.skipped.items())
        ]
        if self.unreadable:
            names = [f"{path} ({why})" for path, why in sorted(self.unreadable.items())]
            said.append(f"Could not read {_some(names)}.")
        if self.without_facts:
            said.append(
                f"Nothing could be read from {_some(self.without_facts)}: "
                "not a transcript, or in a format that this version does not know."
            )
        if self.unplaced:
            folder = json.dumps(self.unplaced_folder or "FOLDER", ensure_ascii=False)
            said.append(
                f"Could not place {plural(self.unplaced, 'session')} whose folder is gone. To "
                f'place a folder, add {folder} = "REPOSITORY" under [projects] in '
                f"{settings.path()}."
            )
        return [one_line(sentence) for sentence in (*said, *self.notices)]

    def as_json(self) -> dict[str, object]:
        return {
            "files": self.files,
            "skipped_lines": self.skipped_lines,
            "skipped": dict(sorted(self.skipped.items())),
            "unreadable_files": len(self.unreadable),
            "files_without_facts": len(self.without_facts),
            "unplaced_sessions": self.unplaced,
        }


def _is_suspect(cursor: Cursor) -> bool:
    """Whether a file that gave no facts was not understood, rather than holding only known
    bookkeeping records."""
    return cursor.host is None or bool(cursor.notes.unknown or cursor.skipped)


def _some(names: list[str]) -> str:
    more = f" and {len(names) - _SHOWN:,} more" if len(names) > _SHOWN else ""
    return ", ".join(names[:_SHOWN]) + more
