"""Drop what the history took from transcripts. Ids, decisions and accepted fixes stay."""

from datetime import datetime

from plantrack.core.base.files import Json
from plantrack.retro.inbox import ledger
from plantrack.retro.inbox.records import Details, Notebook, Proposal


def forget(project: str | None = None, before: datetime | None = None) -> None:
    """Forget one project or all, and everything or only what is older than `before`."""
    if not ledger.exists():
        return
    with ledger.changing() as history:
        for name, notebook in list(history.notebooks.items()):
            if project in (None, name):
                history.notebooks[name] = _newer_part(notebook, before)
        for proposal in history.proposals:
            if project in (None, proposal.project):
                _forget_evidence(proposal, before)


def _is_kept(source: Json, before: datetime | None) -> bool:
    return before is not None and datetime.fromisoformat(source["ts"]) >= before


def _newer_part(notebook: Notebook, before: datetime | None) -> Notebook:
    if before is None:
        return Notebook(last_note=notebook.last_note)
    for note in notebook.notes:
        if note.first < before:
            # What is left of its moments is read again, and worded without the forgotten ones.
            notebook.read.difference_update(note.moments)
    notebook.notes = [note for note in notebook.notes if note.first >= before]
    for watch in notebook.watches:
        watch.sources = [source for source in watch.sources if _is_kept(source, before)]
    return notebook


def _forget_evidence(proposal: Proposal, before: datetime | None) -> None:
    """Remove the proposal's quotations and sources from before `before`, or all of them. Its
    wording goes too, unless it was accepted, since that may quote any of them."""
    sources = [*proposal.sources, *(quote.source for quote in proposal.quotes)]
    if before and all(_is_kept(source, before) for source in sources):
        return
    proposal.quotes = [quote for quote in proposal.quotes if _is_kept(quote.source, before)]
    proposal.sources = [source for source in proposal.sources if _is_kept(source, before)]
    proposal.theme, proposal.notes, proposal.rank = "", [], 0
    if proposal.status != "accepted":
        proposal.text, proposal.friction, proposal.options = "", {}, Details()
