"""The small windows in which the review asks for a text or a choice. Escape gives None."""

from collections.abc import Sequence
from typing import ClassVar

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Vertical
from textual.screen import ModalScreen
from textual.widgets import Label, OptionList, TextArea


class _Question(ModalScreen[str | None]):
    BINDINGS: ClassVar[list[BindingType]] = [("escape", "dismiss(None)", "Cancel")]
    DEFAULT_CSS = """
    _Question { align: center middle; }
    _Question > Vertical { width: 72; height: auto; border: round $accent; background: $surface; }
    _Question TextArea { height: 10; }
    _Question OptionList { max-height: 16; }
    """


class _Answer(TextArea):
    """Wraps a long text. Enter ends it, and Ctrl-U clears it."""

    def on_key(self, event: events.Key) -> None:
        if event.key == "enter":
            self.screen.dismiss(self.text.strip() or None)
        elif event.key == "ctrl+u":
            self.clear()
        else:
            return
        event.prevent_default()
        event.stop()


class AskText(_Question):
    def __init__(self, question: str, current: str = "") -> None:
        super().__init__()
        self._question, self._current = question, current

    def compose(self) -> ComposeResult:
        with Vertical():
            yield Label(Text(f"{self._question} Enter ends, Ctrl-U clears, Escape cancels."))
            yield _Answer(self._current)

    def on_mount(self) -> None:
        answer = self.query_one(_Answer)
        answer.move_cursor(answer.document.end)


class AskChoice(_Question):
    def __init__(self, question: str, choices: Sequence[str], current: str) -> None:
        super().__init__()
        self._question, self._choices, self._current = question, list(choices), current

    def compose(self) -> ComposeResult:
        with Vertical():
            yield Label(Text(f"{self._question} Enter chooses, Escape cancels."))
            yield OptionList(*self._choices)

    def on_mount(self) -> None:
        if self._current in self._choices:
            self.query_one(OptionList).highlighted = self._choices.index(self._current)

    def on_option_list_option_selected(self, chosen: OptionList.OptionSelected) -> None:
        chosen.stop()
        self.dismiss(self._choices[chosen.option_index])

    def on_option_list_option_highlighted(self, event: OptionList.OptionHighlighted) -> None:
        event.stop()
