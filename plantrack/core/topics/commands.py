"""How a journal command is defined, and the helpers that its replies share."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from ..base import times
from ..base.errors import Refusal
from ..base.text import one_line
from ..checkout.caller import Caller
from ..model.entry_table import Entry
from ..model.state import Event, State

# A session's id and transcript → its token figures. Only the package can read transcripts.
Usage = Callable[[str, str], dict[str, Any]]


class Reply:
    """What a command decided: what to say, what `--json` prints, and the events to write."""

    def __init__(
        self, text: str, events: Sequence[Event] = (), data: dict[str, Any] | None = None
    ) -> None:
        self.text = text
        self.events = list(events)
        self.data = data
        self.status = 0
        self.activity: dict[str, str] = {}
        self.then: list[str] = []  # a package command whose output is appended, if installed
        self.is_styled = False  # the text has PlanTrack's colour codes, and is already safe


class CommandForm:
    """One form of a command. Its usage line is both its help and its grammar:

    a lower-case word is typed as it is; `a|b` is a choice; `ID` is one word and `TEXT...` free
    text; `[--flag]`, `[--flag WORD]`, `[--flag WORD]...` and `[--flag|--alias TEXT...]` are flags.
    """

    def __init__(
        self,
        usage: str,
        decide: Callable[..., Reply],
        *,
        mode: str,
        prompt: bool,
        human_only: bool,
        measures: bool,
        aliases: tuple[str, ...],
        prepare: Callable[..., dict[str, Any]] | None,
        about: type[Entry] | None,
    ) -> None:
        self.usage = usage
        self.name = usage.split()[0]
        self.decide = decide
        self.mode = mode
        self.prompt = prompt
        self.human_only = human_only
        self.measures = measures
        self.aliases = aliases
        self.prepare = prepare
        self.about = about

    @property
    def verb(self) -> str:
        """Its name with its subcommand, if it has one: `task cancel`."""
        return " ".join(
            word for word in self.usage.split()[:2] if word.isalpha() and word.islower()
        )

    @property
    def summary(self) -> str:
        return (self.decide.__doc__ or "").strip().split("\n")[0]


DEFINED: dict[str, list[CommandForm]] = {}  # by the module that defines them
F = TypeVar("F", bound=Callable[..., Reply])


def command(
    usage: str,
    *,
    mode: str = "write",
    prompt: bool = False,
    human_only: bool = False,
    measures: bool = False,
    aliases: tuple[str, ...] = (),
    prepare: Callable[..., dict[str, Any]] | None = None,
    about: type[Entry] | None = None,
) -> Callable[[F], F]:
    """Define a command, as a function of the state, the caller and its arguments.

    In mode `write` it runs under the lock, and in mode `read` without. In mode `repo` it gets
    the repository in place of the state, and does its own reading and writing. `prepare` does
    slow or impure work before the lock, and returns more arguments. Of the forms of one name,
    the first whose words match is run; given `about`, its ID must look like one of that kind.
    A command that `measures` gets `usage`, a reader of token figures, when the package runs it.
    """

    def register(decide: F) -> F:
        form = CommandForm(
            usage,
            decide,
            mode=mode,
            prompt=prompt,
            human_only=human_only,
            measures=measures,
            aliases=aliases,
            prepare=prepare,
            about=about,
        )
        DEFINED.setdefault(decide.__module__, []).append(form)
        return decide

    return register


def humans_only(caller: Caller, what: str, instead: str) -> None:
    """Refuse an agent, and tell it what to ask of the person."""
    if caller.agent:
        from ..checkout.caller import prompt_prefix

        raise Refusal(
            f"Only a person may {what}.",
            f"Ask them to type `{prompt_prefix(caller.host)} {instead}` in the prompt, "
            "or to run it in a terminal of their own.",
        )


def line(state: State, entry: Entry, *notes: str) -> str:
    """An entry as listings show it: `b1 [open] the text (agent)`."""
    marks = ", ".join(filter(None, [*notes, "retracted" if entry.retracted else ""]))
    parts = (state.label(entry), marks and f"[{marks}]", one_line(entry.text))
    return " ".join(filter(None, parts)) + (" (agent)" if entry.by == "agent" else "")


def signature(entry: Entry) -> str:
    """What ends a listing's line: when the entry was made, and by whom."""
    return f" — {', '.join(filter(None, [times.local(entry.ts)[:10], one_line(entry.author, 60)]))}"


def record(state: State, entry: Entry, **more: object) -> dict[str, Any]:
    """An entry as `--json` shows it."""
    common = {key: getattr(entry, key) for key in ("uid", "text", "by", "author", "ts")}
    return {"id": state.label(entry), **common, "retracted": entry.retracted, **more}


def label_of(state: State, uid: str) -> str | None:
    entry = state.entry(uid)
    return state.label(entry) if entry else None


def listing(key: str, lines: list[str], records: list[dict[str, Any]], empty: str) -> Reply:
    return Reply("\n".join(lines) or empty, data={key: records})
