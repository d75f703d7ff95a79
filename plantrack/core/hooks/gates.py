"""Gates: watch the agent run a check, and stop it where that check must have passed first."""

from __future__ import annotations

import hashlib
import time

from ..base import files
from ..checkout.contents import is_code
from ..enforcement import refusals, running
from ..shell import checks, flow, writes
from .call import Hook

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..base.files import Json
    from ..shell.checks import CheckAttempt, Gate

_PAUSES = (0.2, 0.6, 1.2)  # seconds


def of_entry(entry: Json) -> Gate:
    return checks.Gate(entry["check"], entry["before"], entry["changed"], entry["when"])


def with_gate_details(reason: str, entry: Json) -> str:
    """A gate's refusal: the reason, the person's own text unless it only repeats the check, and the
    gate's id."""
    repeats = entry["check"] and f"`{entry['check'].partition(' &&')[0]}`" in entry["text"]
    why = f" {entry['text']}" if entry["text"] and not repeats else ""
    return f"{reason}{why} (gate {entry['id']}, which the person set)"


def stop(hook: Hook, entries: list[Json]) -> tuple[str, str] | None:
    """The uid of the first gate that stops this call, and the reason. None if no gate does."""
    for entry in entries:
        gate = of_entry(entry)
        reason = refusals.of_line(gate, hook.line, hook.disk, hook.results)
        # The agent may have been told of a check's end before the host has written it down.
        for pause in _PAUSES:
            if refusals.STILL_RUNNING in reason:
                time.sleep(pause)
                collect_results(hook)
                reason = refusals.of_line(gate, hook.line, hook.disk, hook.results)
        if reason:
            return entry["uid"], with_gate_details(reason, entry)
    return None


def _own_call(hook: Hook) -> running.RunningCall:
    """The `RunningCall` of this tool call, keyed by its id, or by its command if the host gives no
    id."""
    key = [hook.session, hook.subagent, hook.text("tool_use_id") or hook.command]
    return running.RunningCall(hook.repo, hashlib.sha256(files.encode(key)).hexdigest()[:20])


def attempts(hook: Hook) -> list[CheckAttempt]:
    parts = {part.key: part for entry in hook.gates_of_check for part in of_entry(entry).parts}
    return checks.attempts(list(parts.values()), hook.line, hook.disk) if parts else []


def before_check(hook: Hook) -> None:
    """If this call runs a check, record its folder and the files' state. That cannot wait for the
    call's end, when a `cd` may have changed the host's folder."""
    found = attempts(hook)
    if not found:
        return
    running.prune(hook.repo)
    call = _own_call(hook)
    ticket, offset = hook.dialect.ticket_at_start(hook.payload), files.size(hook.transcript)
    call.start(found, hook.results, session=hook.session, ticket=ticket, offset=offset)
    call.save()
    _have_status_printed(hook, [attempt for attempt in found if not attempt.flaw])


def _have_status_printed(hook: Hook, counting: list[CheckAttempt]) -> None:
    """Rewrite the command to print its exit status, for a host that does not report one."""
    suffix = hook.dialect.status_suffix(hook.payload, hook.shell == flow.POWERSHELL)
    if not suffix or not counting:
        return
    command = hook.command.rstrip() + suffix
    line = flow.read(command, hook.shell)
    added = line.runs[len(hook.line.runs) :]
    if added and all(line.requires(added[0], line.runs[one.run.index]) for one in counting):
        hook.rewritten = command


def after_check(hook: Hook) -> None:
    call = _own_call(hook)
    if not call.data:
        # The gate was added while the call ran, or the hook before it did not run.
        call.start(attempts(hook), hook.results, session=hook.session, offset=0)
    if not call.data["attempts"]:
        return
    ended_well = hook.dialect.ended_well(hook.payload)
    ticket = hook.dialect.background_ticket(hook.payload) or call.ticket
    can_count = any(not attempt["flaw"] for attempt in call.data["attempts"])
    if ended_well is None and ticket and can_count:
        call.data["ticket"] = ticket
        call.save()
        return
    uncounted = call.end(ended_well, hook.results)
    # An agent whose run has failed will run it again anyway.
    for part, checkout, flaw in uncounted if ended_well is not False else ():
        _explain(hook, part, checkout, flaw)


def _explain(hook: Hook, part: str, checkout: str, flaw: str) -> None:
    """Say why a run did not count, once a session for each gate and kind of flaw."""
    for entry in hook.gates_of_check:
        gate, code_only = of_entry(entry), entry["before"] == checks.DONE
        unmet = [one for one in gate.parts if hook.results.why_not(one.key, checkout, code_only)]
        if all(one.key != part for one in unmet):
            continue
        # A subagent has not seen what its parent was told.
        key = f"{hook.subagent} {entry['check']} {' '.join(flaw.split()[:2])}"
        told = hook.claim.data.setdefault("explained", [])
        if key in told:
            continue
        told.append(key)
        line = refusals.line_that_counts(gate, unmet, checkout, hook.disk, hook.shell)
        when = "you are done" if code_only else f"`{gate.before}`"
        hook.inject(
            f"PlanTrack: gate {entry['id']} asks for `{gate.check}` before {when}, and that run "
            f"does not count: {flaw}. {refusals.advice(line, flaw, hook.shell)}."
        )


def collect_results(hook: Hook, notice: str = "") -> None:
    """Record the results of this session's background checks that the host has reported as
    ended."""
    for call in running.calls(hook.repo):
        if not call.ticket or call.data["session"] != hook.session:
            continue
        ended_well = hook.dialect.result_in_notice(call.ticket, notice)
        if ended_well is None:
            written = files.read_bytes(hook.transcript, call.data["offset"])
            ended_well = hook.dialect.result_in_transcript(call.ticket, written)
        if ended_well is not None:
            call.end(ended_well, hook.results)


def note_edits(hook: Hook) -> None:
    """Tell the checks that are still running about the files that this call may have changed."""
    edited = [] if hook.failed else hook.edited_places
    changed = {place.checkout: True for place in edited if is_code(place.path)}
    own = _own_call(hook).name
    checks_run = {attempt.run.index for attempt in attempts(hook)} if hook.command else set()
    for change in writes.changes(hook.line, hook.disk) if hook.command else ():
        if change.checkout and change.index not in checks_run:
            changed[change.checkout] = changed.get(change.checkout) or change.is_certain
    for call in running.calls(hook.repo):
        for checkout, is_certain in changed.items() if call.name != own else ():
            call.note_edits(checkout, is_certain, hook.results)
