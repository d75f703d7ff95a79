"""How many tokens of instructions a host sends with every request."""

import os
import re
from collections.abc import Mapping
from pathlib import Path

from plantrack.hosts.base import Host, read
from plantrack.instructions import documents, passages

_BYTES_A_TOKEN = 4


def tokens(text: str) -> int:
    return -(-len(text.encode(errors="replace")) // _BYTES_A_TOKEN)


def tokens_sent(text: str, host: Host) -> int:
    """The tokens of one instruction file that the host really sends, less what it hides or cuts
    off."""
    sent = tokens(passages.without_comments(text) if host.loading.hides_comments else text)
    if host.loading.cuts_at_limit:
        return min(sent, host.instruction_limit() // _BYTES_A_TOKEN)
    return sent


def _text(path: Path | None, changed: Mapping[Path, str]) -> str:
    if path is None:
        return ""
    real = Path(os.path.realpath(path))
    return changed[real] if real in changed else read(real)


def _of_skills(root: Path, host: Host, changed: Mapping[Path, str]) -> int:
    """The tokens that the skills' names and descriptions add to each of the host's requests. A
    skill that only a person may call adds none."""
    heads = set()
    for folder in (Path(os.path.realpath(root / name)) for name in host.skill_dirs):
        new = (path for path in changed if path.parent.parent == folder)
        paths = {*folder.glob("*/SKILL.md"), *new}
        heads |= {passages.front_matter(_text(path, changed)) for path in paths}
    listed = (head for head in heads if not re.search(r"disable-model-invocation:\s*true", head))
    return sum(map(tokens, listed))


def per_host(
    root: Path, hosts: list[Host], changed: Mapping[Path, str] | None = None
) -> dict[str, int]:
    """The tokens of instructions that each host sends with every request: the repository's files,
    its skills' descriptions and the person's own file.

    `changed` holds texts to count in place of those on disk, by their real paths.
    """
    # As `read` gives them: with no byte-order mark, and with plain line ends.
    changed = {path: "\n".join(passages.lines_of(text)) for path, text in (changed or {}).items()}
    found = documents.find(root, [], changed)
    return {
        host.name: sum(tokens_sent(one.text, host) for one in found if host.name in one.hosts)
        + tokens_sent(_text(host.user_instructions(), changed), host)
        + _of_skills(root, host, changed)
        for host in hosts
    }
