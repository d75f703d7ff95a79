"""What the review reports."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Fault:
    kind: str  # dead_path, dead_command, duplicate, contradiction, too_large or not_imported
    place: str  # FILE:LINE
    text: str
    named: str = ""  # the path or the script that is dead, as it is written
    renamed: str = ""  # what to write in its place, where git shows that it was renamed
    is_deleted: bool = False  # git shows that it was there, and that it has no new name
