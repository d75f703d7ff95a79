"""The two fixes that the demo's owner accepted, part of the way through its sessions."""

from datetime import datetime, timedelta

import msgspec

from plantrack.analysis.records import digest
from plantrack.retro.inbox.records import Fix
from plantrack.retro.recognisers import Did, Failed


def fixes(now: datetime) -> list[Fix]:
    accepted = (now - timedelta(days=17)).replace(minute=0, second=0, microsecond=0)
    refused = Failed([digest("externally-managed-environment")], [])
    amended = Did({"command": ["git", "commit"], "any": ["--amend"]}, "")
    return [
        Fix(
            "f31",
            "pitfall",
            "`pip install` fails here: run `uv add` instead.",
            digest("pip install"),
            accepted,
            msgspec.to_builtins(refused),
            reason="`pip install` keeps failing (4 times in 4 sessions)",
        ),
        Fix(
            "f32",
            "rule",
            "Do not run `git commit --amend`: make a new commit.",
            digest("git commit --amend"),
            accepted,
            msgspec.to_builtins(amended),
            reason="The agent runs `git commit --amend` (3 times in 3 sessions)",
        ),
    ]
