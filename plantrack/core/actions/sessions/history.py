"""What each agent session did, from the local activity and this clone's events."""

from __future__ import annotations

from ...base import files, times
from ...base.errors import Refusal
from ...base.files import Json
from ...checkout import activity, live_sessions
from ...checkout.caller import Caller
from ...checkout.live_sessions import Claim
from ...checkout.repo import Repo
from ...model import events
from ...model.state import Event

# For each kind of setback: the health points (of 100) that one costs, and the most in all.
HEALTH = {"compactions": (10, 30), "stops": (5, 25), "rejected_fixes": (10, 30), "died": (15, 15)}
_STOPS = ("attempt_refused", "guard_stop")


class Session:
    def __init__(self, start: Json) -> None:
        self.id = str(start.get("session"))
        self.facts = {key: str(start.get(key, "")) for key in ("host", "checkout", "transcript")}
        self.status = "live"
        self.spans: list[list[str]] = []  # start and end times; a resumed session has several
        self.activity: list[Json] = []
        self.events: list[Event] = []

    def count(self, *kinds: str) -> int:
        return sum(one["kind"] in kinds for one in self.activity)

    def written(self, kind: str, **fields: object) -> list[Event]:
        found = [event for event in self.events if event["kind"] == kind]
        return [one for one in found if all(one.get(key) == want for key, want in fields.items())]

    def summary(self) -> Json:
        setbacks = {
            "compactions": self.count("compaction"),
            # Gemini's blocked commits are stops of the guard hook too, and must count once.
            "stops": self.count("commit_blocked")
            + sum(one["kind"] in _STOPS and one.get("guard") != "parked" for one in self.activity),
            "rejected_fixes": len(self.written("bug_status", rejected=True)),
        }
        done = [
            one for one in self.written("task_status", status="done") if not one.get("imported")
        ]
        seconds = sum(times.seconds(end) - times.seconds(start) for start, end in self.spans)
        return {
            "session": self.id,
            **{key: self.facts.get(key, "") for key in ("host", "type", "handoff", "transcript")},
            "status": self.status,
            "started": self.spans[0][0],
            "ended": None if self.status == "live" else self.spans[-1][1],
            "minutes": round(max(seconds, 0) / 60, 1),
            "commits": self.count("commit"),
            "tasks_closed": len({event.get("ref") for event in done}),
            **setbacks,
            "health": health({**setbacks, "died": int(self.status == "died")}),
        }


def health(setbacks: dict[str, int]) -> int:
    return 100 - sum(min(setbacks[name] * cost, most) for name, (cost, most) in HEALTH.items())


def summaries(repo: Repo) -> list[Json]:
    """Every session's metrics, oldest first. Token counts are not among them: they come from
    transcripts."""
    return [session.summary() for session in load(repo).values()]


def load(repo: Repo) -> dict[str, Session]:
    records = activity.read(repo)
    found = _from_claims(repo, records)
    if found:
        for record in records:
            for session in _owner(found, record):
                session.activity.append(record)
        for path in [repo.log, *repo.spare_logs()]:
            for event in events.parse(files.read_bytes(path)):
                for session in _owner(found, event):
                    session.events.append(event)
    return found


def _from_claims(repo: Repo, records: list[Json]) -> dict[str, Session]:
    found: dict[str, Session] = {}
    for record in records:
        name = str(record.get("session"))
        if record["kind"] == "session_start":
            found.setdefault(name, Session(record)).spans.append([record["ts"], record["ts"]])
            _note(found[name], record, "died")  # Corrected below if it has an end or an open claim.
        elif record["kind"] == "session_end" and name in found:
            found[name].spans[-1][1] = max(record["ts"], found[name].spans[-1][0])
            reason = str(record.get("reason"))
            _note(found[name], record, reason if reason in ("wrapped", "died") else "ended")
    for claim in live_sessions.opened(repo):
        session, alive = found.setdefault(claim.session, Session(claim.data)), claim.is_alive()
        # Its start may have left the activity log, which is bounded.
        session.spans = session.spans or [[str(claim.data.get("started")), ""]]
        session.spans[-1][1] = times.now() if alive else times.iso(claim.last_seen)
        _note(session, claim.data, "live" if alive else "died")
    return found


def _note(session: Session, record: Json, status: str) -> None:
    session.status = status
    session.facts.update({key: str(record[key]) for key in ("type", "handoff") if record.get(key)})


def _owner(found: dict[str, Session], record: Json) -> list[Session]:
    """The session that a record belongs to, as a list of one or none. A record with no session id
    (made in a terminal or in Gemini's shell) goes to the latest session open at its time."""
    name = record.get("session")
    if name:
        return [found[name]] if isinstance(name, str) and name in found else []
    if not next(iter(found.values())).spans[0][0] <= record["ts"]:
        return []
    for session in reversed(found.values()):
        here = record.get("checkout") in (None, session.facts["checkout"])
        if here and any(start <= record["ts"] <= end for start, end in session.spans):
            return [session]
    return []


def claim_of(repo: Repo, caller: Caller, named: str = "") -> Claim:
    """The claim of the session that a command is about: the one whose id starts with `named`, or
    else the caller's, or else the latest in this checkout."""
    starts = [one for one in activity.read(repo) if one["kind"] == "session_start"]
    ids = [str(one.get("session")) for one in starts]
    if named:
        matching = {one for one in ids if one.startswith(named)}
        if len(matching) != 1:
            raise Refusal(f"{len(matching)} sessions begin with {named}.", command="sessions")
        return Claim(repo, matching.pop())
    if caller.session in ids:
        return Claim(repo, caller.session)
    live = [
        one for one in live_sessions.opened(repo) if one.data.get("checkout") == caller.checkout
    ]
    if live:
        return max(live, key=lambda claim: claim.last_seen)
    here = [one for one, start in zip(ids, starts) if start.get("checkout") == caller.checkout]
    if not here:
        raise Refusal(
            "No agent session was recorded in this checkout.",
            "The hooks record them: run `plantrack init`, then start your agent.",
        )
    return Claim(repo, here[-1])
