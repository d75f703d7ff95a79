"""One reader a host. A new host is a module here, and its name in `READERS`."""

from typing import Any

from plantrack.transcripts.readers.base import Reader
from plantrack.transcripts.readers.claude import ClaudeReader

_ALL: tuple[type[Reader[Any]], ...] = (ClaudeReader,)
READERS = {reader.host: reader for reader in _ALL}
