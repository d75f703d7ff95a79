"""Convert the history that releases 2.0 and 2.1 stored."""

from plantrack.analysis.language.sentences import inert
from plantrack.core.base.files import Json
from plantrack.core.base.redact import redact
from plantrack.retro.inbox.records import MODEL


def history(old: Json) -> Json:
    """The history of format 1, as format 2."""
    notebooks: Json = {}
    for proposal in old.get("proposals", []):
        _hide_secrets(proposal)
        # Release 2.0 kept the ids of signals alone.
        proposal["moments"] = proposal.get("moments") or proposal.get("evidence", [])
        if proposal.pop("read", False):
            proposal["found_by"] = MODEL
            if proposal.get("status") == "open" and proposal.get("sources") and proposal["text"]:
                notes = notebooks.setdefault(proposal["project"], {}).setdefault("notes", [])
                notes.append(_note(proposal))
    for reading in old.get("readings", []):
        watch = {key: reading[key] for key in ("fix", "accepted")}
        watch |= {"sessions": list(reading["sessions"]), "sources": reading["recurrences"]}
        notebooks.setdefault(reading["project"], {}).setdefault("watches", []).append(watch)
    kept = {key: old[key] for key in ("last_id", "proposals") if key in old}
    return kept | {"version": 2, "notebooks": notebooks}


def _hide_secrets(proposal: Json) -> None:
    """Redact the stored proposal's texts again, since earlier releases hid fewer secrets."""
    for key in ("theme", "text"):
        proposal[key] = redact(proposal.get(key, ""))
    proposal["notes"] = list(map(redact, proposal.get("notes", [])))
    for quote in proposal.get("quotes", []):
        quote["text"], quote["doing_before"] = redact(quote["text"]), redact(quote["doing_before"])


def _note(proposal: Json) -> Json:
    """Build a model's note from a format 1 proposal, which was the only record of that finding."""
    proposal["note"] = "n-" + proposal["id"]
    options = proposal.get("options", {})
    return {
        "id": proposal["note"],
        "kind": "finding",
        "first": proposal["sources"][0]["ts"],
        "read_until": proposal["latest"],
        "same_as": proposal["id"],
        "text": inert(proposal["text"]),
        **{key: proposal[key] for key in ("moments", "theme", "type")},
        **{key: options[key] for key in ("check", "before") if key in options},
    }
