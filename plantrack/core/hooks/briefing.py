"""What a session is told: the block, and who else holds its thread."""

from __future__ import annotations

from ..base import files
from ..base.files import Json
from ..checkout import config, live_sessions
from ..recall import block
from .call import Hook


def open_claim(hook: Hook) -> None:
    claim, settings = hook.claim, hook.view["settings"]
    details = {
        "checkout": hook.view["checkout"],
        "type": block.session_type(settings, claim.data),
        "handoff": block.handoff_level(settings, claim.data),
    }
    claim.open(hook.host, hook.transcript, **details)
    claim.data.update(details)


def inject_block(hook: Hook, source: str) -> None:
    data = hook.claim.data
    level = block.handoff_level(hook.view["settings"], data)
    extra = []
    warning = _other_sessions_warning(hook)
    if warning:
        extra.append(block.section("notice", "", [[warning]], weight=2))
    warm = data.pop("checkpoint", None)
    if warm and source in ("compact", "resume"):
        extra.append(block.section("checkpoint", "Just before the compaction:", warm, weight=2))
    if source == "compact":
        data.pop("delivered", None)  # The compaction dropped them, so deliver the learnings again.
    data.pop("owed", None)
    text = block.compose(hook.repo, hook.view, level, extra)
    hook.inject(files.read_text(config.private_instructions(hook.repo)).strip())
    hook.inject(_how_to_call(hook))
    hook.inject(text)
    if text:
        hook.record("block_injected", source=source, chars=len(text))


def _how_to_call(hook: Hook) -> str:
    """Tell the agent how to run PlanTrack where AGENTS.md does not: in a subfolder, or with only
    the plugin. Otherwise empty."""
    usual, cli = hook.view["cli"], hook.cli
    if cli == usual:
        return ""
    from shlex import quote

    from ..setup.instructions import instructions

    where = f"In this session, run `{usual}` as `{quote(cli)}`."
    return instructions(usual) + f"- {where}" if cli == hook.plugin else where


def on_subagent(hook: Hook) -> None:
    """Give a new subagent the pins, decisions and pitfalls: it has none of its parent's context."""
    if block.handoff_level(hook.view["settings"], hook.claim.data) != "no":
        binding = ("pinned", "decisions", "pitfalls")
        hook.inject(block.fit([one for one in hook.view["sections"] if one["key"] in binding]))


def keep_informed(hook: Hook) -> None:
    """During a session, inject the state block if one is owed, as after a compaction that fired no
    hook. Otherwise warn of another session that has joined this thread."""
    if _missed_a_compaction(hook):
        from .ending import before_compaction

        before_compaction(hook)
    data = hook.claim.data
    if data.get("owed"):
        inject_block(hook, data["owed"])
        return
    warning = _other_sessions_warning(hook, only_new=True)
    if warning and block.handoff_level(hook.view["settings"], data) != "no":
        hook.inject(f"[PlanTrack] {warning}")


def _missed_a_compaction(hook: Hook) -> bool:
    if not hook.dialect.hides_compactions:
        return False
    happened = hook.dialect.shows_compaction(hook.unread_transcript("summary"))
    return happened and hook.claim.data.get("owed") != "compact"


def _other_sessions_warning(hook: Hook, only_new: bool = False) -> str:
    """A warning that other live sessions hold this session's thread, or "". With `only_new`, it is
    empty unless one of them has not been reported yet."""
    thread: Json | None = hook.view["thread"]
    data = hook.claim.data
    if not thread:
        data.pop("thread", None)
        return ""
    data["thread"] = thread["uid"]
    others = [
        other
        for other in live_sessions.opened(hook.repo, but=hook.claim.name)
        if other.data.get("checkout") == hook.view["checkout"]
        or other.data.get("thread") == thread["uid"]
    ]
    others = [other for other in others if other.is_alive()]
    keys = [f"{other.name} {thread['uid']}" for other in others]
    told, data["told"] = data.get("told", []), keys
    if not others or (only_new and set(keys) <= set(told)):
        return ""
    names = ", ".join(f"{other.data.get('host')} {other.name[:8]}" for other in others[:3])
    return f"Another live session ({names}) holds thread {thread['id']} too: expect its edits."
