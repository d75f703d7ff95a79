"""Run a command: parse it, hold the lock, redact, stamp and write."""

from __future__ import annotations

import errno
import os
from collections.abc import Callable, Sequence
from typing import Any

from .base import files, times
from .base.errors import PlanTrackError, Refusal
from .base.lock import Lock
from .base.redact import NOTICE, redact
from .checkout import activity
from .checkout.caller import Caller
from .checkout.repo import Repo, make_ignored
from .journal import backup
from .journal.replay import Journal
from .model import events
from .model.state import Event, State
from .recall import hook_cache
from .topics import commands
from .topics.commands import CommandForm, Reply

# Fields that are not redacted: they hold ids and paths, which a mask would break.
_VERBATIM = ("uid", "kind", "id", "ref", "files", "commits", "checkout")
_OUT_OF_REACH = (errno.EACCES, errno.EPERM, errno.EROFS)


class Invocation:
    """A command with its arguments."""

    def __init__(self, form: CommandForm, arguments: dict[str, Any], doubt: str = "") -> None:
        self.form = form
        self.doubt = doubt  # a warning about words that may have been misread
        self.wants_json = bool(arguments.pop("json", False))
        self.arguments = arguments


def run(repo: Repo, caller: Caller, call: Invocation, uid: str = "") -> Reply:
    """Run a command. Given a uid for its first event, it runs at most once."""
    form, arguments = call.form, call.arguments
    repo.refuse_if_cut_off()
    try:
        if form.human_only:
            typed = form.usage.partition(" [")[0].replace("ID", arguments.get("entry_id", "ID"))
            commands.humans_only(caller, f"use `{form.verb}`", typed.removesuffix("..."))
        if form.prepare and form.about:
            Journal(repo).state.find(arguments["entry_id"])  # Refuse a wrong id before slow work.
        if form.prepare:
            arguments = form.prepare(repo, caller.at(repo), dict(arguments))
        given, arguments = arguments, _redacted(arguments)
        if form.mode == "repo":
            return form.decide(repo, caller.at(repo), **arguments)
        if form.mode == "read":
            journal = Journal(repo)
            journal.save()
            return form.decide(journal.state, caller.at(repo), **arguments)
        reply = transact(repo, caller, lambda *both: form.decide(*both, **arguments), uid)
        if reply.events:
            notices = [call.doubt, "" if arguments == given else NOTICE]
            reply.text = "\n".join(filter(None, [reply.text, *notices]))
        return reply
    except Refusal as refusal:
        _note(repo, caller, refusal.activity)
        if refusal.command:
            step = f"Next: {caller.cli} {refusal.command}"
            refusal.remedy, refusal.command = f"{refusal.remedy}\n{step}".strip(), ""
        raise


def append(repo: Repo, caller: Caller, build: Callable[[State], Sequence[Event]]) -> list[Event]:
    """Write the events that `build` makes from the locked state, and return them stamped."""
    return transact(repo, caller, lambda state, _: Reply("", build(state))).events


def transact(
    repo: Repo, caller: Caller, decide: Callable[[State, Caller], Reply], uid: str = ""
) -> Reply:
    repo.refuse_if_cut_off()
    try:
        folder = _writable_folder(repo)
        caller = caller.at(repo)
        journal = Journal(repo)  # Any long replay happens here, before the lock.
        with Lock(folder):
            journal.catch_up()
            if uid and journal.knows(uid):
                return Reply("")
            reply = decide(journal.state, caller)
            if uid and reply.events:
                _rename(reply.events, uid)
            reply.events = [
                _stamped(event, journal.clock + count, caller)
                for count, event in enumerate(reply.events, 1)
            ]
            lines = [files.encode(event) for event in reply.events]
            if lines:
                files.append_lines(os.path.join(folder, "events.jsonl"), lines, locked=True)
            if folder == repo.local:
                backup.synchronise(repo)
    except OSError as error:
        activity.record_failure(repo, "write", error)
        raise PlanTrackError(
            f"The journal could not be written: {error.strerror or error} ({repo.local}).",
            "Free some space or fix the folder's permissions, then try again.",
        ) from error
    _note(repo, caller, reply.activity)
    for event in reply.events:
        if event["kind"] in ("park", "close"):
            files.remove(activity.trail_path(repo, event["ref"]))
    hook_cache.refresh(repo, journal)
    return reply


def gather_logs(repo: Repo) -> None:
    """Move the events of the sandbox's fallback logs into this clone's log, and back that up. Does
    nothing if a lock is taken."""
    try:
        repo.prepare()
        with Lock(repo.local, stall_seconds=0):
            for spare in repo.spare_logs():
                with Lock(os.path.dirname(spare), stall_seconds=0):
                    lines = [line for line in files.read_bytes(spare).split(b"\n") if line]
                    files.append_lines(repo.log, lines, locked=True)
                    os.unlink(spare)
            backup.synchronise(repo)
    except (OSError, PlanTrackError):
        return


def _writable_folder(repo: Repo) -> str:
    """The folder to write events to: `local`, or the first fallback that a sandbox allows."""
    refused = None
    for folder in [repo.local, *repo.spares()]:
        try:
            make_ignored(folder)
            os.close(os.open(os.path.join(folder, "lock"), os.O_RDWR | os.O_CREAT, 0o666))
            if folder == repo.local:
                repo.prepare()
            return folder
        except OSError as error:
            if error.errno not in _OUT_OF_REACH:
                raise
            refused = refused or error
    raise refused or OSError(errno.EACCES, "no folder to write to")


def _rename(batch: list[Event], uid: str) -> None:
    """Give the first event this uid, in the events that cite it too."""
    drawn = batch[0]["uid"]
    for event in batch:
        event.update({key: uid for key, value in event.items() if value == drawn})


def _stamped(event: Event, clock: int, caller: Caller) -> Event:
    head = {"v": events.FORMAT, "uid": event["uid"], "clock": clock, "ts": times.now()}
    who = {"by": caller.by, "author": caller.name, "host": caller.host, "session": caller.session}
    known = {key: value for key, value in who.items() if value}
    return {**head, "kind": event["kind"], **known, **_redacted(event)}


def _redacted(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: one if key in _VERBATIM else _redacted(one) for key, one in value.items()}
    if isinstance(value, (list, tuple)):
        return type(value)(map(_redacted, value))
    return redact(value) if isinstance(value, str) else value


def _note(repo: Repo, caller: Caller, done: dict[str, str]) -> None:
    if done:
        fields = {key: value for key, value in done.items() if key != "kind"}
        activity.record(repo, done["kind"], session=caller.session, **fields)
