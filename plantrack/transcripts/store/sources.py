"""What stored rows take from the files that they came from."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class Sources:
    """What is known of each live source, by its number."""

    files: Mapping[int, str]
    hosts: Mapping[int, str]
    projects: Mapping[int, str | None]  # the project of the folder where the session started
    repositories: Mapping[str, str]  # by folder, for a session that moves into one
    scripted: Mapping[int, bool]  # where a file's later lines overrule its rows
