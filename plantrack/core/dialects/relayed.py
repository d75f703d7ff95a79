"""Hosts that have plugins and no hooks. Our plugin, in `hosts/plugins`, passes their events on.

It sends the common keys. A `tool_response` may hold `output`, `error`, `exit`, and the id of a
`shell` that goes on in the background.
"""

from __future__ import annotations

from ..base import files
from ..base.files import Json
from .base import FAILURE, Answer, Dialect, field

# These hosts record a refusal as a tool's error, and added context as its output. The readers
# tell them apart by these marks.
DENIED = "A hook blocked this call."
NOTE = "plantrack-note"


class Relayed(Dialect):
    keeps_context_before_a_call = False

    def ended_well(self, payload: Json) -> bool | None:
        if self.background_ticket(payload):
            return None
        return field(payload, "tool_response", "exit") == 0

    def background_ticket(self, payload: Json) -> str:
        return str(field(payload, "tool_response", "shell") or "")

    def encoded(self, answer: Answer) -> bytes:
        context, refusal = answer.context, answer.refusal
        if context and answer.hook in ("hook-filelog", FAILURE):
            context = f"<{NOTE}>{context}</{NOTE}>"
        if refusal and answer.hook == "hook-guard":
            refusal = f"{DENIED} {refusal}"
        return files.encode({"context": context, "notice": answer.notice, "refusal": refusal})
