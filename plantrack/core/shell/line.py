"""What reading a line finds: the programs that it runs, and what its status shows about them."""

from __future__ import annotations

from . import commands
from .commands import Command
from .state import Outcome, ShellState

# Only this many runs of a line can be proven to pass, which keeps the work linear.
MAX_FOLLOWED = 5000


class Run:
    """One program that a line runs, or may run."""

    def __init__(self, index: int, layers: list[Command], state: ShellState) -> None:
        self.index = index  # its place in the line's `runs`
        self.layers = layers  # its wrappers, runners and inner shells, outermost first; then itself
        self.command = layers[-1]
        self.folder = state.folder  # as `cd` and options such as `-C` wrote it; see `places`
        self.shell_folder = state.folder  # where the shell is, whatever those options say
        self.folder_is_certain = state.folder_is_certain
        self.environment = state.exported  # the variables that the line sets for it
        self.is_piped = False  # its output goes into a pipe
        self.has_pipefail = state.pipefail
        self.is_background = False
        self.own_layers = layers  # without the shells around it, as in `sh -c`
        self.bit = 1 << index if index < MAX_FOLLOWED else 0
        self.needs = state.passed

    @property
    def words(self) -> list[str]:
        """The run's words as typed, without wrappers such as `sudo` but with runners such as
        `npx`."""
        return commands.without_wrappers(self.own_layers)[0].words

    @property
    def head(self) -> list[str]:
        """The words that name it as it was typed: `git add`, `uv run ty check`, `make test`."""
        return commands.head(self.own_layers)


class Redirection:
    """A file into which the shell sends output."""

    def __init__(self, index: int, folder: str, path: str) -> None:
        self.index = index  # of the run that starts next
        self.folder = folder
        self.path = path


class Line:
    def __init__(
        self,
        shell: str,
        runs: list[Run],
        redirections: list[Redirection],
        end: Outcome,
        is_sure: bool,
    ) -> None:
        self.shell = shell
        self.runs = runs  # in the order in which they start
        self.redirections = redirections
        self._end = end
        self._is_sure = is_sure

    def proves(self, run: Run) -> bool:
        """Whether the line can end with 0 only if this run did."""
        return self._is_sure and self._end.ok.is_reachable and bool(self._end.ok.passed & run.bit)

    def requires(self, later: Run, earlier: Run) -> bool:
        """Whether the later run starts only if the earlier one ended with 0."""
        return self._is_sure and earlier.index < later.index and bool(later.needs & earlier.bit)

    @property
    def suspects(self) -> list[Run]:
        """The runs whose failure can make the line fail."""
        return [run for run in self.runs if self._end.suspects & run.bit]
