"""Gates: watch the agent run a check, and stop it where that check must have passed first.

A stored command is only ever compared with the agent's. It is never run.
"""

from __future__ import annotations

import os
from functools import cached_property

from ..base import check_runs, files, guard_patterns
from ..checkout import contents
from .call import Hook

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..base.files import Json
    from ..base.shell_words import Call

# Some hosts hand a gate's words back as a prompt. This shows that nobody typed them.
_ENVELOPE = "plantrack-gate"


class Passes:
    """What the files held when each check last passed in this checkout."""

    def __init__(self, hook: Hook) -> None:
        self.repo = hook.repo
        self._path = hook.repo.in_local("cache", f"passes-{hook.repo.worktree}.json")
        self._known = files.read_object(self._path)

    @cached_property
    def now(self) -> tuple[str, str] | None:
        return contents.names(self.repo)

    def holds(self, check: list[str], code_only: bool = False) -> bool:
        then = self._known.get(" ".join(check))
        # Where git cannot tell, nobody is stopped.
        return not self.now or (isinstance(then, list) and self.now[code_only] in then)

    def note(self, check: list[str], passed: bool) -> None:
        self._known[" ".join(check)] = self.now if passed else None
        files.save_cache(self._path, files.encode(self._known))


def _is_here(hook: Hook, call: Call) -> bool:
    """Whether a command works on this checkout, and not on another inside or beside it."""
    words = call.words
    moved = words[2] if words[:2] == ["git", "-C"] and len(words) > 2 else ""
    folder = os.path.join(hook.tool_folder, *map(os.path.expanduser, (call.folder, moved)))
    if "$" in folder:
        return True
    inside = hook.repo.relative(folder)
    while inside not in (None, "", "."):
        if os.path.exists(os.path.join(hook.repo.root, str(inside), ".git")):
            return False
        inside = os.path.dirname(str(inside))
    return inside is not None


def _reason(gate: Json, when: str) -> str:
    repeats = f"`{gate['check'].partition(' &&')[0]}`" in gate["text"]
    why = f" {gate['text']}" if gate["text"] and not repeats else ""
    return (
        f"`{gate['check']}` must pass {when}, and has not since the files last changed. Run it "
        "whole, in the foreground and with no pipe after it, and fix what it reports."
        f"{why} (gate {gate['id']}, which the person set)"
    )


def before_command(hook: Hook) -> tuple[str, str] | None:
    """The uid of the gate that stops this call, and why."""
    script, passes = check_runs.Script(hook.command), Passes(hook)
    for gate in hook.hot["gates"]:
        for at, call in enumerate(script.calls):
            gated = call.words and guard_patterns.words_match(gate["pattern"], call.words)
            if not gated or "--dry-run" in call.words or not _is_here(hook, call):
                continue
            changes = any(map(check_runs.writes, script.calls[:at]))
            for check in check_runs.parts(gate["check"]):
                if not script.proves(check, at) and (changes or not passes.holds(check)):
                    return gate["uid"], _reason(gate, f"before `{gate['before']}`")
    return None


def after_command(hook: Hook) -> None:
    named = [gate["check"] for gate in hook.hot["gates"]]
    script, passes = check_runs.Script(hook.command), Passes(hook)
    for check in (part for one in dict.fromkeys(named) for part in check_runs.parts(one)):
        places = [at for at in script.places(check) if _is_here(hook, script.calls[at])]
        ended_well = hook.dialect.ended_well(hook.payload) if places else None
        if ended_well and script.proves(check):
            passes.note(check, True)
        elif ended_well is False and places[-1] == len(script.calls) - 1:
            passes.note(check, False)


def start_turn(hook: Hook) -> None:
    if _ENVELOPE in hook.text("prompt"):
        return
    now = Passes(hook).now
    hook.claim.data["turn"] = {"code": now[1]} if now else {}


def end_turn(hook: Hook) -> None:
    """Asks once, until the person's next prompt: not every host marks the stop that follows."""
    turn = hook.claim.data["turn"]
    gates = [gate for gate in hook.hot["gates"] if gate["before"] == "done"]
    if "acted" not in turn or "asked" in turn or hook.payload.get("stop_hook_active"):
        return
    passes = Passes(hook)
    edited = any(map(contents.is_code, turn["acted"]))
    # With no record of the turn's start, only the edit tools show that code changed.
    changed = passes.now[1] != turn["code"] if passes.now and "code" in turn else edited
    for gate in gates if changed else ():
        if not all(
            passes.holds(check, code_only=True) for check in check_runs.parts(gate["check"])
        ):
            turn["asked"] = True
            reason = _reason(gate, "before you say that you are done")
            hook.refuse(f"<{_ENVELOPE}>{reason}</{_ENVELOPE}>")
            hook.record("guard_stop", guard=gate["uid"])
            return
