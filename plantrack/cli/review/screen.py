"""The review's one screen: the findings, and beside them the chosen one's diff and evidence."""

from collections.abc import Callable
from functools import partial
from typing import ClassVar

from msgspec.structs import replace
from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, VerticalScroll
from textual.widgets import OptionList, Static

from plantrack.cli.review.questions import AskChoice, AskText
from plantrack.core.base.errors import PlanTrackError
from plantrack.core.base.text import one_line
from plantrack.render import review as view
from plantrack.render.terminal import text
from plantrack.retro import report
from plantrack.retro.evidence import Conversations
from plantrack.retro.fixes import decide, types
from plantrack.retro.fixes.decide import Amendment
from plantrack.retro.fixes.undo import undo
from plantrack.retro.inbox.records import PERSONAL, TEAM, Proposal

_KEYS = (
    "a accept  r reject  u undo  e edit  t type  s scope  n name  q quit\n"
    "↑↓ choose a finding   space or PgDn: read on   b or PgUp: back"
)


class Review(App[None]):
    ENABLE_COMMAND_PALETTE = False
    CSS = """
    #findings { width: 34%; max-width: 60; height: 100%; border: none; padding: 0; }
    #reading { padding: 0 1; border-left: solid $panel; scrollbar-size-vertical: 1; }
    #status { max-height: 4; background: $boost; }
    #keys { height: 2; background: $panel; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        *(Binding(name[0], name) for name in ("accept", "reject", "undo", "edit", "quit")),
        *(Binding(name[0], f"choose_{name}") for name in ("type", "scope", "name")),
        Binding("space,pagedown", "read(1)", priority=True),
        Binding("b,pageup", "read(-1)", priority=True),
    ]

    def __init__(
        self, findings: list[Proposal], talks: Conversations, committing: bool, anywhere: bool
    ) -> None:
        super().__init__()
        self.told: list[str] = []  # what each decision did, to print when the screen closes
        self._findings, self._talks = findings, talks
        self._committing, self._anywhere = committing, anywhere
        self._changes = {finding.id: Amendment() for finding in findings}
        self._list = OptionList(*map(self._row, findings), id="findings")

    def compose(self) -> ComposeResult:
        with Horizontal():
            yield self._list
            with VerticalScroll(id="reading", can_focus=False):
                yield Static(id="finding")
        yield Static(id="status")
        yield Static(text(_KEYS), id="keys")

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """Turn the screen's keys off while a question's window is open."""
        return len(self.screen_stack) == 1

    @property
    def _stored(self) -> Proposal:
        return self._findings[self._list.highlighted or 0]

    def _amended(self, finding: Proposal) -> Proposal:
        change = self._changes[finding.id]
        return finding if change == Amendment() else decide.amended(finding, change)

    def _row(self, finding: Proposal) -> view.Text:
        return view.row(report.proposal_json(self._amended(finding)), self._anywhere)

    def _show(self) -> None:
        finding = self._amended(self._stored)
        diff = decide.preview(finding) if finding.status == "open" else ""
        shown = report.proposal_json(finding) | {"skips": finding.skipped and finding.skipped.place}
        self._list.replace_option_prompt_at_index(
            self._list.highlighted or 0, self._row(self._stored)
        )
        self.query_one("#finding", Static).update(view.finding(shown, diff, self._talks.around))
        self.query_one("#reading").scroll_home(animate=False)

    def _say(self, line: str, style: str = "") -> None:
        self.query_one("#status", Static).update(text(one_line(line), style))

    def on_option_list_option_highlighted(self) -> None:
        self._show()

    def action_read(self, pages: int) -> None:
        pane = self.query_one("#reading")
        pane.scroll_relative(y=pages * (pane.size.height - 2), animate=False)

    def _decide(self, act: Callable[[], list[str]], status: str) -> None:
        """Carry a decision out, and go on to the next open finding."""
        try:
            said = act()
        except PlanTrackError as error:
            self._say(str(error), "red")
            return
        self.told += said
        self._say(" ".join([f"{self._stored.id} is {status}.", *said[1:]]), "green")
        self._stored.status = status
        self._show()
        at = self._list.highlighted or 0
        later = (n for n, one in enumerate(self._findings) if n > at and one.status == "open")
        if status != "open":
            self._list.highlighted = next(later, at)

    def _amend(self, field: str, value: str | None) -> None:
        finding = self._stored
        if value is None:
            return
        change = replace(self._changes[finding.id], **{field: value})
        if field == "type":
            change = replace(change, scope=None, name=None)
        try:
            decide.amended(finding, change)
        except PlanTrackError as error:
            self._say(str(error), "red")
            return
        self._changes[finding.id] = change
        self._say("Changed. Press a to accept it.")
        self._show()

    def _can_change(self) -> bool:
        """Whether the chosen finding is open and has a fix. If not, say why, or ask for a pattern's
        fix."""
        if self._stored.status != "open":
            self._say(f"{self._stored.id} is {self._stored.status}. Press u to undo that.")
        elif not self._amended(self._stored).worded:
            self.push_screen(AskText("What should the agent do?"), partial(self._amend, "text"))
        else:
            return True
        return False

    def action_accept(self) -> None:
        if self._can_change():
            id = self._stored.id
            accept = partial(decide.accept, id, self._changes[id], self._committing, self._anywhere)
            self._decide(accept, "accepted")

    def action_reject(self) -> None:
        def reject(why: str | None) -> None:
            if why:
                self._decide(partial(decide.reject, self._stored.id, why), "rejected")

        self.push_screen(AskText("Why not?"), reject)

    def action_undo(self) -> None:
        if self._stored.status == "open":
            self._say(f"{self._stored.id} is open: there is nothing to undo.")
        else:
            self._decide(partial(undo, self._stored.id, self._committing, self._anywhere), "open")

    def action_edit(self) -> None:
        if self._can_change():
            question = AskText("Word the fix.", self._amended(self._stored).text)
            self.push_screen(question, partial(self._amend, "text"))

    def action_choose_type(self) -> None:
        if self._can_change():
            finding = self._amended(self._stored)
            choices = decide.possible_types(finding)
            question = AskChoice("Which type of fix?", choices, finding.type)
            self.push_screen(question, partial(self._amend, "type"))

    def action_choose_scope(self) -> None:
        if self._can_change():
            self._amend(
                "scope", TEAM if self._amended(self._stored).scope == PERSONAL else PERSONAL
            )

    def action_choose_name(self) -> None:
        if self._can_change():
            question = AskText("Name the command.", types.command_name(self._amended(self._stored)))
            self.push_screen(question, partial(self._amend, "name"))
