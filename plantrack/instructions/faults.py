"""What the review reports."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Fault:
    kind: str  # dead_path, dead_command, duplicate, contradiction or too_large
    place: str  # FILE:LINE
    text: str
