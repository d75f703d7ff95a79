"""Gates on `done`: note whether this session changes code, and ask for the check when it stops.

The session's claim holds `turn`, with these keys. `edited`: the checkouts whose code changed.
`start`: the hash of each one's code when the turn began. `before`: the same, before a command that
may change it. `asked`: the agent has already been asked for the check.
"""

from __future__ import annotations

import os

from ..base.authorship import is_sent_by_a_program
from ..checkout.contents import is_code
from .call import Hook

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..base.files import Json

# Some hosts pass a gate's message back as a prompt. This tag shows that no person typed it.
_ENVELOPE = "plantrack-gate"


def _turn(hook: Hook) -> Json:
    turn: Json = hook.claim.data.setdefault("turn", {})
    for key in ("start", "before"):
        turn.setdefault(key, {})
    turn.setdefault("edited", [])
    return turn


def _code(hook: Hook, checkout: str) -> str:
    return hook.results.contents(checkout).hashes()[1]


def on_prompt(hook: Hook) -> None:
    prompt = hook.text("prompt")
    if _ENVELOPE in prompt or is_sent_by_a_program(prompt):
        return
    turn = _turn(hook)
    turn.pop("asked", None)
    # A turn that was interrupted never stopped, and what it edited is still unchecked.
    if not turn["edited"]:
        turn["start"], turn["before"] = {hook.repo.root: _code(hook, hook.repo.root)}, {}


def _may_change(hook: Hook) -> set[str]:
    """The checkouts, not yet known to be edited, whose files this call's line may change."""
    from ..shell import writes

    changed = {one.checkout or hook.repo.root for one in writes.changes(hook.line, hook.disk)}
    return changed - set(_turn(hook)["edited"])


def before_command(hook: Hook) -> None:
    for checkout in _may_change(hook):
        _turn(hook)["before"].setdefault(checkout, _code(hook, checkout))


def after_tool(hook: Hook) -> None:
    turn = _turn(hook)
    for place in [] if hook.failed else hook.edited_places:
        if is_code(place.path) and place.checkout not in turn["edited"]:
            turn["edited"].append(place.checkout)
    if not hook.command or hook.dialect.background_ticket(hook.payload):
        return
    # The host may have followed a `cd`, so what was noted before the call comes first.
    for checkout in set(turn["before"]) or _may_change(hook):
        _note_change(hook, checkout)


def _note_change(hook: Hook, checkout: str) -> None:
    turn = _turn(hook)
    earlier = turn["before"].pop(checkout, None) or turn["start"].get(checkout)
    if earlier and earlier != _code(hook, checkout) and checkout not in turn["edited"]:
        turn["edited"].append(checkout)


def on_stop(hook: Hook) -> None:
    """At the end of a turn that changed code, ask the agent for the checks that have not passed. It
    asks once until the person's next prompt, because not every host marks a repeated stop."""
    turn = _turn(hook)
    for checkout in list(turn["before"]):
        _note_change(hook, checkout)
    may_ask = "asked" not in turn and not hook.payload.get("stop_hook_active")
    for checkout in turn["edited"] if may_ask else ():
        if _code(hook, checkout) != turn["start"].get(checkout) and _is_held_up(hook, checkout):
            if "asked" not in turn:
                # The host wakes the agent when the check ends, and this hook then runs again.
                return
            break
    turn["edited"] = []


def _is_held_up(hook: Hook, checkout: str) -> bool:
    """Whether a `done` gate is unmet in a checkout. If so, refuse the stop with the reason, unless
    the agent is only waiting for a background check."""
    from ..enforcement import file_gates, refusals
    from . import gates

    if not os.path.isdir(checkout):
        return False  # a worktree that has been removed
    gates.collect_results(hook)
    is_waiting = False
    for entry in (one for one in hook.view["gates"] if one["before"] == "done"):
        gate, when = gates.of_entry(entry), "before you say that you are done"
        judged = file_gates.judge(gate, checkout, when)
        reasons = {
            part: refusals.why_unmet(part, checkout, hook.disk, hook.results, code_only=True)
            for part in (gate.parts if judged.applies else ())
        }
        unmet = {part: why for part, why in reasons.items() if why}
        if hook.dialect.wakes_for_background and set(unmet.values()) == {refusals.STILL_RUNNING}:
            is_waiting = True
        elif unmet or judged.lack:
            where = checkout, hook.disk, hook.shell
            reason = judged.lack or refusals.refusal_text(gate, when, unmet, *where)
            hook.refuse(f"<{_ENVELOPE}>{gates.with_gate_details(reason, entry)}</{_ENVELOPE}>")
            hook.record("guard_stop", guard=entry["uid"])
            _turn(hook)["asked"] = True
            return True
    return is_waiting
