"""Trace every path through a shell line, as a shell would, without running anything."""

from __future__ import annotations

from . import bash, builtins, commands, places, syntax
from .commands import Command
from .line import Line, Redirection, Run
from .state import Outcome, ShellState, never, succeeding
from .syntax import Node, Word

BASH, POWERSHELL = "bash", "powershell"
# Claude Code evaluates a line as one side of an `&&`, where bash ignores `set -e`.
BASH_WITHOUT_ERREXIT = "bash without errexit"

_MAX_SCRIPTS = 8  # `bash -c`, `eval` and functions within each other
_MAX_FUNCTION_CALLS = 200
_UNKNOWN = "$…"  # stands for what a substitution prints


def read(text: str, shell: str = BASH) -> Line:
    """Parse a shell line, and find what it runs. Malformed text gets a best guess, never an
    error."""
    walker = _Walker()
    context = _Context(is_condition=shell == BASH_WITHOUT_ERREXIT)
    end = walker.subshell(walker.parse(text, shell), succeeding(ShellState()), context)
    return Line(shell, walker.runs, walker.redirections, end, walker.is_sure)


class _Exits:
    """The outcomes with which `exit` or `return` has left a shell or a function."""

    def __init__(self) -> None:
        self.outcome = never(ShellState())

    def add(self, outcome: Outcome) -> None:
        self.outcome = self.outcome.merged(outcome)


class _Context:
    """What surrounds a command."""

    def __init__(self, is_condition: bool) -> None:
        self.is_condition = is_condition  # `set -e` does not apply there
        self.is_piped = False
        self.is_background = False
        self.input: str | None = None  # the text on its standard input, where the line spells it
        self.wrappers: list[Command] = []
        self.functions: dict[str, Node] = {}
        self.exits = _Exits()
        self.returns = _Exits()
        self.depth = 0

    def but(self, **changes: object) -> _Context:
        copy = _Context.__new__(_Context)
        copy.__dict__ = {**self.__dict__, **changes}
        return copy


class _Walker:
    """Walks a syntax tree and collects its runs. Each method takes the outcome of what came before,
    and returns that of its node."""

    def __init__(self) -> None:
        self.runs: list[Run] = []
        self.redirections: list[Redirection] = []
        self.is_sure = True
        self._function_calls = 0
        self._depth = 0
        self._printed: str | None = None  # by the latest `echo`, or `cat` of a here-document

    def parse(self, text: str, shell: str) -> Node:
        if shell == POWERSHELL:
            from . import powershell

            script = powershell.parse(text)
        else:
            script = bash.parse(text)
        if script.is_malformed:
            self.is_sure = False
        return script.body

    def walk(self, node: Node, before: Outcome, context: _Context) -> Outcome:
        if self._depth > 3 * syntax.MAX_DEPTH:
            self.is_sure = False
            return before
        self._depth += 1
        after = self._walk(node, before, context)
        self._depth -= 1
        stops_at_failure = after.failed.errexit and not context.is_condition
        if stops_at_failure and isinstance(
            node, (syntax.Command, syntax.Pipeline, syntax.Subshell)
        ):
            context.exits.add(after.if_failed())
            return after.if_ok()
        return after

    def _walk(self, node: Node, before: Outcome, context: _Context) -> Outcome:
        if isinstance(node, syntax.Command):
            return self._command(node, before, context)
        if isinstance(node, syntax.Block):
            for statement in node.statements:
                before = self.walk(statement, before, context)
            return before
        if isinstance(node, syntax.Chain):
            return self._chain(node, before, context)
        if isinstance(node, syntax.Pipeline):
            return self._pipeline(node, before, context)
        if isinstance(node, syntax.Subshell):
            return self.subshell(node.body, before, context)
        if isinstance(node, syntax.If):
            return self._if(node, before, context)
        if isinstance(node, syntax.Maybe):
            return self._maybe(node, before, context)
        if isinstance(node, syntax.Not):
            after = self.walk(node.body, before, context.but(is_condition=True))
            return Outcome(after.failed, after.ok)
        if isinstance(node, syntax.Redirected):
            return self.walk(node.body, before, self._redirect(node.redirections, before, context))
        if isinstance(node, syntax.Background):
            self.subshell(node.body, before, context.but(is_background=True))
        elif isinstance(node, syntax.Function):
            context.functions[node.name] = node.body
        return succeeding(before.either)

    def subshell(self, node: Node, before: Outcome, context: _Context) -> Outcome:
        exits = _Exits()
        after = self.walk(node, before, context.but(exits=exits, returns=exits))
        return after.merged(exits.outcome).seen_from(before.either)

    def _chain(self, node: syntax.Chain, before: Outcome, context: _Context) -> Outcome:
        tested = context.but(is_condition=True)
        outcome = self.walk(node.first, before, tested)
        for number, (operator, link) in enumerate(node.rest, 1):
            inner = context if number == len(node.rest) else tested
            if operator == "&&":
                outcome = self.walk(link, outcome.if_ok(), inner).merged(outcome.if_failed())
            else:
                outcome = outcome.if_ok().merged(self.walk(link, outcome.if_failed(), inner))
        return outcome

    def _pipeline(self, node: syntax.Pipeline, before: Outcome, context: _Context) -> Outcome:
        state, stages, text = before.either, [], context.input
        for stage in node.stages:
            is_piped = context.is_piped or stage is not node.stages[-1]
            self._printed = None
            stages.append(self.subshell(stage, before, context.but(is_piped=is_piped, input=text)))
            text = self._printed
        if not state.pipefail and not node.any_stage_fails_it:
            return stages[-1]
        ok, suspects = state, 0
        for outcome in stages:
            ok, suspects = ok.knowing(outcome.ok.passed), suspects | outcome.suspects
        return Outcome(ok, state, suspects)

    def _if(self, node: syntax.If, before: Outcome, context: _Context) -> Outcome:
        result = never(before.either)
        for condition, body in node.branches:
            tested = self.walk(condition, before, context.but(is_condition=True))
            result = result.merged(self.walk(body, tested.if_ok(), context))
            before = tested.if_failed()
        if node.otherwise is None:
            return result.merged(succeeding(before.either))
        return result.merged(self.walk(node.otherwise, before, context))

    def _maybe(self, node: syntax.Maybe, before: Outcome, context: _Context) -> Outcome:
        texts = [self._expand_whole(word, before, context) for word in node.words]
        state, suspects = before.either, 0
        for body in node.bodies:
            after = self.walk(body, Outcome(state, state), context)
            state, suspects = state.merged(after.either), suspects | after.suspects
        self._printed = texts[0] if len(texts) == 1 else None
        return Outcome(state, state, suspects)

    # Words.

    def _expand(self, word: Word, before: Outcome, context: _Context) -> list[str]:
        """Expand a word into arguments. An unquoted variable may give several."""
        text = self._expand_whole(word, before, context)
        first = word.parts[0] if len(word.parts) == 1 else None
        is_split = isinstance(first, syntax.Variable) and not first.is_quoted
        return text.split() if is_split else [text]

    def _expand_whole(self, word: Word, before: Outcome, context: _Context) -> str:
        pieces = []
        for part in word.parts:
            if isinstance(part, str):
                pieces.append(part)
            elif isinstance(part, syntax.Variable):
                pieces.append(builtins.value_of(part.name, before.either))
            else:
                pieces.append(self._substitute(part, before, context)[0])
        return "".join(pieces)

    def _substitute(
        self, part: syntax.Substitution, before: Outcome, context: _Context
    ) -> tuple[str, Outcome]:
        """Walk a command substitution, and return what it prints and its outcome. It does not
        inherit `set -e`."""
        state, first = before.either, len(self.runs)
        start = Outcome(before.ok.but(errexit=False), before.failed.but(errexit=False))
        after = self.subshell(part.body, start, context.but(input=None)).seen_from(state)
        ran = self.runs[first : first + 2]
        printed = places.printed_by(ran[0].command, ran[0].folder) if len(ran) == 1 else ""
        return printed or _UNKNOWN, after

    def _redirect(self, given: syntax.Redirections, before: Outcome, context: _Context) -> _Context:
        for word in given.others:
            self._expand_whole(word, before, context)
        for word in given.outputs:
            path = self._expand_whole(word, before, context)
            self.redirections.append(Redirection(len(self.runs), before.either.folder, path))
        if given.text is None:
            return context
        return context.but(input=self._expand_whole(given.text, before, context))

    # Simple commands.

    def _command(self, node: syntax.Command, before: Outcome, context: _Context) -> Outcome:
        words = [text for word in node.words for text in self._expand(word, before, context)]
        context = self._redirect(node.redirections, before, context)
        if not words:
            return self._assign(node, before, context)
        given = {name: self._expand_whole(word, before, context) for name, word in node.assignments}
        if words[0] in context.functions:
            return self._call_function(context.functions[words[0]], before, context)
        return self._start(words, given, before, context)

    def _assign(self, node: syntax.Command, before: Outcome, context: _Context) -> Outcome:
        """Apply a command that only assigns variables. Its status is that of its last
        substitution."""
        outcome = succeeding(before.either) if node.assignments else before
        for name, word in node.assignments:
            parts = [part for part in word.parts if part != ""]
            if len(parts) == 1 and isinstance(parts[0], syntax.Substitution):
                value, outcome = self._substitute(parts[0], outcome, context)
            else:
                value = self._expand_whole(word, outcome, context)
                if any(isinstance(part, syntax.Substitution) for part in parts):
                    outcome = Outcome(outcome.either, outcome.either)
            ok = builtins.assigned(outcome.ok, name, value, before)
            failed = builtins.assigned(outcome.failed, name, value, before)
            outcome = Outcome(ok, failed, outcome.suspects)
        return outcome

    def _call_function(self, body: Node, before: Outcome, context: _Context) -> Outcome:
        self._function_calls += 1
        if context.depth >= _MAX_SCRIPTS or self._function_calls > _MAX_FUNCTION_CALLS:
            self.is_sure = False
            return before
        returns = _Exits()
        after = self.walk(body, before, context.but(returns=returns, depth=context.depth + 1))
        return after.merged(returns.outcome)

    def _start(
        self, words: list[str], given: dict[str, str], before: Outcome, context: _Context
    ) -> Outcome:
        state, layers = before.either, commands.unwrap(words)
        command, inside = layers[-1], _state_within(layers, given, state)
        script = builtins.inner_script(command, context.input)
        if script is not None and context.depth < _MAX_SCRIPTS:
            inner = context.but(
                wrappers=[*context.wrappers, *layers], input=None, depth=context.depth + 1
            )
            outcome = self._inner_script(command, script, before, inside, inner)
        else:
            run = self._add_run(layers, inside, context)
            run.shell_folder = state.folder
            outcome = Outcome(state.knowing(run.bit), state, run.bit)
            if all(layer.name in ("builtin", "command", "time") for layer in layers[:-1]):
                outcome = self._builtin(run, outcome, before, context)
            self._printed = builtins.printed_by(command, context.input)
        if any(layer.tool.starts == "repeater" for layer in layers[:-1]):
            outcome = Outcome(state, state, outcome.suspects)
        if layers[0].name == "exec" and len(layers) > 1:
            context.exits.add(outcome)
            return never(state)
        return outcome

    def _add_run(self, layers: list[Command], state: ShellState, context: _Context) -> Run:
        run = Run(len(self.runs), [*context.wrappers, *layers], state)
        run.own_layers = layers
        run.is_piped, run.is_background = context.is_piped, context.is_background
        self.runs.append(run)
        for words in builtins.started_by_find(run.command) if context.depth < _MAX_SCRIPTS else ():
            inner = context.but(wrappers=run.layers, depth=context.depth + 1, exits=_Exits())
            self._start(words, {}, succeeding(state), inner)
        return run

    def _inner_script(
        self, shell: Command, script: str, before: Outcome, inside: ShellState, context: _Context
    ) -> Outcome:
        body = self.parse(script, POWERSHELL if shell.name in ("pwsh", "cmd", "iex") else BASH)
        if shell.name == "eval":
            return self.walk(body, before, context)
        if shell.name == "iex":  # `Invoke-Expression` succeeds even if its script fails.
            return self.walk(syntax.Maybe([], [body]), before, context)
        fresh = inside.but(errexit=False, pipefail=False, variables=inside.exported, statuses={})
        start = builtins.with_shell_options(fresh, shell.words[1:])
        inner = context.but(is_condition=False, functions={})
        return self.subshell(body, succeeding(start), inner).seen_from(before.either)

    def _builtin(self, run: Run, usual: Outcome, before: Outcome, context: _Context) -> Outcome:
        """The outcome of a command that the shell runs itself. For any other, the usual one."""
        command = run.command
        if command.name in ("exit", "return"):
            exits = context.exits if command.name == "exit" else context.returns
            exits.add(builtins.exit_status(command, before))
            return never(before.either)
        if command.name == "trap" and command.operands and context.depth < _MAX_SCRIPTS:
            first, inner = len(self.runs), context.but(depth=context.depth + 1)
            self.subshell(self.parse(command.operands[0], BASH), before, inner)
            for later in self.runs[first:]:
                later.is_background = True  # It runs at a moment that the line does not show.
                if later.command.name == "exit":
                    self.is_sure = False
        return builtins.outcome_of(command, usual, before)


def _state_within(layers: list[Command], given: dict[str, str], state: ShellState) -> ShellState:
    """The folder and the variables that a program gets from its wrappers and its own options."""
    exported, folder = {**state.exported, **given}, state.folder
    for layer in layers:
        exported.update(layer.environment)
        for name, value in layer.with_role("folder"):
            if value and not (name == "--git-dir" and layer.has("--work-tree")):
                folder = places.join(folder, value.removesuffix(".git") or ".")
    return state.but(exported=exported, folder=folder)
