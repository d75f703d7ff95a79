"""One reader a host. A new host is a module here, and its name in `READERS`."""

from typing import Any

from plantrack.transcripts.readers.base import Reader
from plantrack.transcripts.readers.claude import ClaudeReader
from plantrack.transcripts.readers.codex import CodexReader
from plantrack.transcripts.readers.copilot import CopilotReader
from plantrack.transcripts.readers.cursor import CursorReader
from plantrack.transcripts.readers.gemini import GeminiReader
from plantrack.transcripts.readers.opencode import OpenCodeReader
from plantrack.transcripts.readers.pi import PiReader

_ALL: tuple[type[Reader[Any]], ...] = (
    ClaudeReader,
    CodexReader,
    GeminiReader,
    CopilotReader,
    OpenCodeReader,
    PiReader,
    CursorReader,
)
READERS = {reader.host: reader for reader in _ALL}
