"""A redacted copy of a transcript, made before a compaction: local, and bounded."""

from __future__ import annotations

import os
from typing import Any

from ..base import files, times
from ..base.redact import redact, redact_json
from ..checkout import hooked_repos, session_copies
from .call import Hook

MOST_AT_ONCE = 8_000_000  # bytes of transcript; older ones are left out
MOST_KEPT = 50_000_000
MOST_FILES = 20
_BLOB = 100_000  # a text this long with no space in it is a picture


def keep(hook: Hook) -> None:
    """Archive, in a new file, what the transcript gained since the last compaction."""
    data, size = hook.claim.data, files.size(hook.transcript)
    done = data.get("archived", 0)
    start = max(done if done <= size else 0, size - MOST_AT_ONCE)
    fresh = files.read_bytes(hook.transcript, start)
    lines = fresh.split(b"\n")[1 if start not in (0, done) else 0 :]
    kept = [_redacted_line(line) + b"\n" for line in lines if line.strip()]
    if not kept:
        return
    folder = session_copies.archive_folder(hook.repo)
    hooked_repos.add(hook.repo.main or hook.repo.root)
    moment = times.now().replace("-", "").replace(":", "").replace(".", "")
    files.replace(os.path.join(folder, f"{moment}-{hook.claim.name}.jsonl"), b"".join(kept), 0o600)
    data["archived"] = start + len(fresh)
    _drop_oldest(folder)


def _redacted_line(line: bytes) -> bytes:
    record = files.parse_object(line)
    if record is None:
        return redact(line.decode("utf-8", "replace")).encode("utf-8", "replace")
    return files.encode(redact_json(_without_pictures(record)))


def _without_pictures(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_pictures(one) for key, one in value.items()}
    if isinstance(value, list):
        return [_without_pictures(one) for one in value]
    is_picture = isinstance(value, str) and len(value) > _BLOB and " " not in value
    return "[left out]" if is_picture else value


def _drop_oldest(folder: str) -> None:
    total = 0
    for count, name in enumerate(reversed(files.names_in(folder)), 1):
        path = os.path.join(folder, name)
        total += files.size(path)
        if count > MOST_FILES or (count > 1 and total > MOST_KEPT):
            files.remove(path)
