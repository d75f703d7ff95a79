"""Before a prompt reaches the model: keep it back if it is a command of ours."""

from __future__ import annotations

from ..setup import sharing
from . import bang_commands, briefing, file_knowledge
from .call import Hook


def on_prompt(hook: Hook) -> None:
    if hook.subagent:
        return  # An agent wrote this prompt, and may not speak for the person.
    text = hook.text("prompt").strip()
    prefix, rest = split(text)
    try:
        briefing.open_claim(hook)
        bang_commands.file_commands(hook)
    finally:
        # Whatever failed above, a command is not lost and does not reach the model.
        said = as_command(hook, prefix, rest) if prefix else None
    hook.tell(sharing.restore_git_hooks(hook.repo))
    if said is not None:
        return
    briefing.keep_informed(hook)
    if hook.view["gates"]:
        from . import watching

        watching.on_prompt(hook)
    if hook.view["warm"]:
        _remember_request(hook, text)
    hook.inject(file_knowledge.map_for_prompt(hook, text))


def _remember_request(hook: Hook, prompt: str) -> None:
    """Keep the start of the person's request, for the automatic checkpoint. Notices and other
    agents' messages fire this hook too, and are skipped."""
    from ..base.authorship import request_in
    from ..base.redact import redact

    request = request_in(prompt)
    if request:
        hook.claim.data["asked"] = redact(request[:2000])[:300]


def split(text: str) -> tuple[str, str]:
    """Split a prompt into its prefix (`!`, `/pt` or `pt`) and the rest. Both are empty for an
    ordinary prompt."""
    if text.startswith("!"):
        return "!", text[1:].strip()
    text = "/" + text.removeprefix("/plantrack:") if text.startswith("/plantrack:pt") else text
    first = text[:4].split()[0] if text else ""
    return (first, text[len(first) :].strip()) if first in ("/pt", "pt") else ("", "")


def as_command(hook: Hook, prefix: str, rest: str) -> str | None:
    from . import prompt_commands

    hook.finish()
    said = prompt_commands.run(hook, prefix, rest)
    if said is not None:
        hook.refuse(said)
    return said
