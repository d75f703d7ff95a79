"""Parse a line of PowerShell into the tree that bash's parser makes.

Expressions are not evaluated: only the commands within them are kept. A test of `$?` or of
`$LASTEXITCODE` becomes bash's `test $? -eq 0`, and `$env:NAME = …` becomes `export`.
"""

from __future__ import annotations

import re

from . import syntax
from .commands import usual_program
from .syntax import MAX_DEPTH, Node, Substitution, Variable, Word

_BLANKS = re.compile(r"(?s)(?:[ \t\r]+|`\r?\n|<#.*?(?:#>|\Z))*(?:#[^\n]*)?")
_PLAIN = re.compile(r"""[^ \t\r\n;&|(){}>,'"`$]+""")
_QUOTED = re.compile(r'[^"`$]+')
_VARIABLE = re.compile(r"(?i)\$(?:\{(?:env:)?(\w+)\}|(?:env:)?(\w+|\?))")
_ASSIGNMENT = re.compile(r"(?i)(?:\[[\w.]+\])?\$(env:)?(\w+)([\w.:]*)[ \t]*(\+?)=[ \t]*")
_REDIRECTION = re.compile(r"[\d*]?>(&\d|>?)")
_HERE_STRING = re.compile(r"""@(['"])[ \t]*\r?\n""")
_KEYWORD = re.compile(r"[A-Za-z]+(?![^\s({;})])")
_EXPRESSION = re.compile(r"""[$'"(\[{@!-]|\d+(?![\w.\\/-])""")
_STATUS_TEST = re.compile(
    r"(?i)\(\s*(!|-not)?\s*\$(?:(\?)|LASTEXITCODE(?:\s+-(eq|ne|gt)\s+0)?)\s*\)"
)
_CMDLET = re.compile(r"(?i)(?:(?:select|out|tee|where|foreach|format|write)-\w+|select|tee)$")
_WORD_ENDS = (" ", "\t", "\r", "\n", ";", "&", "|", ")", "}", ">", ",")
_LOOPS = ("foreach", "for", "while", "do", "until", "switch", "try", "catch", "finally")
_OPENING_WORDS = ("if", "function", *_LOOPS)


def parse(text: str, depth: int = 0) -> syntax.Script:
    parser = _Parser(text, depth)
    return syntax.Script(parser.whole(), parser.is_malformed)


def _moves(stage: Node) -> bool:
    if not isinstance(stage, syntax.Command) or not stage.words:
        return False
    return usual_program(stage.words[0].literal) in ("cd", "pushd", "popd")


def _passes_on_failure(stage: Node) -> bool:
    """Whether a pipeline's stage keeps the exit code of the program before it. A cmdlet does,
    unless it stops the program early, as `Select-Object -First` does."""
    if not isinstance(stage, syntax.Command) or not stage.words:
        return False
    name, *arguments = (word.literal.lower() for word in stage.words)
    cuts_short = any(word.startswith(("-fir", "-ind")) or word == "-f" for word in arguments)
    return _CMDLET.match(name) is not None and not cuts_short


class _Parser(syntax.Scanner):
    def __init__(self, text: str, depth: int) -> None:
        super().__init__(text, depth)
        self._moves_and_exits: list[Node] = []

    # Statements.

    def whole(self) -> Node:
        statements = self._block().statements
        while not self.is_at_end:
            # A bracket closes here that was never opened.
            self.is_malformed = True
            self.take_character()
            statements += self._block().statements
        return syntax.Block(statements)

    def _block(self) -> syntax.Block:
        statements: list[Node] = []
        self._skip_lines()
        while not self.is_at_end and not self.sees(")", "}"):
            start = self.at
            if not self.take(";"):
                statement = self._statement()
                statements.append(syntax.Background(statement) if self.take("&") else statement)
            if self.at == start:
                self.is_malformed = True
                self.take_character()
            self._skip_lines()
        return syntax.Block(statements)

    def _nested(self, closer: str) -> Node:
        """Parse the statements after an opening bracket, up to `closer`."""
        if self.depth >= MAX_DEPTH:
            self.is_malformed = True
            return syntax.Block([])
        self.depth += 1
        body = self._block()
        self.depth -= 1
        self.expect(closer)
        return body

    def _braces(self) -> Node:
        self._skip_lines()
        self.expect("{")
        return self._nested("}")

    def _statement(self) -> Node:
        if assignment := _ASSIGNMENT.match(self.text, self.at):
            self.at = assignment.end()
            return self._assignment(assignment)
        keyword = self._take_keyword(*_OPENING_WORDS, "exit", "throw", "return")
        if keyword == "if":
            return self._if()
        if keyword == "function":
            name = self.take_until("{").partition("(")[0].strip()
            return syntax.Function(name, syntax.Maybe([], [self._braces()]))
        if keyword in _LOOPS:
            return self._loop(keyword)
        if keyword == "exit":
            status = self._arguments(syntax.Command()).words or [Word("0")]
            self._moves_and_exits.append(syntax.Command(Word("exit"), Word(status[0].literal)))
            return syntax.Command(Word("exit"), *status)
        if keyword:
            ending = syntax.Command(Word("exit"), Word("1" if keyword == "throw" else "0"))
            return syntax.Block([self._chain(), ending])
        return self._chain()

    def _assignment(self, match: re.Match[str]) -> Node:
        is_exported, name, member, appends = match.groups()
        node = self._chain()
        is_expression = isinstance(node, syntax.Maybe) and len(node.words) == 1
        if isinstance(node, syntax.Maybe) and is_expression and not member and not appends:
            value = node.words[0]
        else:
            value = Word(Substitution(syntax.Maybe([], [node])))
        if is_exported:
            return syntax.Command(Word("export"), Word(f"{name}=", *value.parts))
        command = syntax.Command()
        command.assignments.append((name.upper(), value))
        return command

    def _if(self) -> Node:
        branches = [(self._condition(), self._braces())]
        self._skip_lines()
        while self._take_keyword("elseif"):
            branches.append((self._condition(), self._braces()))
            self._skip_lines()
        return syntax.If(branches, self._braces() if self._take_keyword("else") else None)

    def _condition(self) -> Node:
        test = _STATUS_TEST.match(self.text, self.at)
        if test is None:
            self.expect("(")
            return syntax.Maybe([], [self._nested(")")])
        self.at = test.end()
        is_negated, is_boolean, comparison = test.groups()
        means_success = bool(is_boolean) or (comparison or "").lower() == "eq"
        operator = "-eq" if means_success != bool(is_negated) else "-ne"
        return syntax.Command(Word("test"), Word(Variable("?", True)), Word(operator), Word("0"))

    def _loop(self, keyword: str) -> Node:
        bodies: list[Node] = []
        if keyword == "catch":
            self.take_until("{")
        elif self.take("("):
            if keyword == "foreach":
                self._word()
                self._skip_blanks()
                self._take_keyword("in")
            bodies.append(self._nested(")"))
        self._skip_lines()
        if self.take("{"):
            bodies.append(self._nested("}"))
        return syntax.Maybe([], bodies)

    def _chain(self) -> Node:
        first, rest = self._pipeline(), []
        while operator := self.take("&&", "||"):
            self._skip_lines()
            rest.append((operator, self._pipeline()))
        return syntax.Chain(first, rest) if rest else first

    def _pipeline(self) -> Node:
        """Parse a pipeline. Its blocks and brackets are not subshells, so a `cd` or an `exit` in
        them still holds afterwards."""
        earlier = len(self._moves_and_exits)
        stages = [self._command()]
        while not self.sees("||") and self.take("|"):
            self._skip_lines()
            stages.append(self._command())
        node = stages[0]
        if len(stages) > 1:
            node = syntax.Pipeline(stages, all(map(_passes_on_failure, stages[1:])))
        within = self._moves_and_exits[earlier:]
        if any(map(_moves, stages)):
            self._moves_and_exits.append(syntax.Command(Word("cd"), Word("$…")))
            # `cd web | Out-Null` moves, as a plain `cd web` does.
            node = stages[0] if _moves(stages[0]) else node
        return syntax.Block([syntax.Maybe([], within), node]) if within else node

    def _command(self) -> Node:
        is_call = self.take("&", ". ")
        self._skip_blanks()
        is_expression = self.sees("{") if is_call else _EXPRESSION.match(self.text, self.at)
        command = self._arguments(syntax.Command())
        # After `&&` or `||`, PowerShell looks for a program named `exit`, and goes on.
        if not is_expression and [word.literal for word in command.words[:1]] != ["exit"]:
            return command
        expression = syntax.Maybe(command.words, [])
        if command.redirections.outputs:
            return syntax.Redirected(expression, command.redirections)
        return expression

    def _arguments(self, command: syntax.Command) -> syntax.Command:
        while True:
            self._skip_blanks()
            if redirection := _REDIRECTION.match(self.text, self.at):
                self.at = redirection.end()
                self._skip_blanks()
                if not redirection[1].startswith("&"):
                    command.redirections.outputs.append(self._word())
            elif self.take(","):
                self._skip_lines()
            elif self.take("--% "):  # The rest of the line goes to the program as it is.
                command.words += map(Word, self.take_until("\n").split())
            elif self.is_at_end or self.sees(*_WORD_ENDS):
                return command
            else:
                command.words.append(self._word())

    # Words.

    def _word(self) -> Word:
        word = Word()
        if opening := _HERE_STRING.match(self.text, self.at):
            self.at = opening.end() - 1
            text = self.take_until(f"\n{opening[1]}@")[1:]
            self.expect(f"\n{opening[1]}@")
            if opening[1] == "'":
                return Word(text)
            _Parser(text, self.depth + 1)._quoted(word, closer="")
            return word
        if self.take("@{"):
            return self._table()
        while not self.is_at_end and not self.sees(*_WORD_ENDS):
            if self.sees("`\n", "`\r\n") and word.parts:
                break
            self._add_part(word)
        return word

    def _table(self) -> Word:
        """Parse a hash table such as `@{ npm = 1 }` as one word, so that its keys are not
        commands."""
        word = Word("@")
        self.depth += 1
        while self.depth < MAX_DEPTH and not self.is_at_end and not self.sees("}"):
            if self.sees(*_WORD_ENDS):
                self.take_character()
            else:
                word.parts += self._word().parts or [self.take_character()]
        self.depth -= 1
        self.expect("}")
        return word

    def _add_part(self, word: Word) -> None:
        if plain := _PLAIN.match(self.text, self.at):
            self.at = plain.end()
            word.parts.append(plain[0])
        elif self.take("'"):
            word.parts.append(self.take_until("'"))
            self.expect("'")
            if self.sees("'"):
                word.parts.append("'")
        elif self.take('"'):
            self._quoted(word, closer='"')
        elif self.take("("):
            word.parts.append(Substitution(self._nested(")")))
        elif self.take("{"):
            word.parts.append(Substitution(self._nested("}")))
        else:
            self._add_expansion(word)

    def _quoted(self, word: Word, closer: str) -> None:
        word.parts.append("")
        while not self.is_at_end:
            if plain := _QUOTED.match(self.text, self.at):
                self.at = plain.end()
                word.parts.append(plain[0])
            elif closer and self.take('""'):
                word.parts.append('"')
            elif closer and self.sees(closer):
                break
            else:
                self._add_expansion(word)
        if closer:
            self.expect(closer)

    def _add_expansion(self, word: Word) -> None:
        if self.take("`"):
            escaped = self.take_character()
            word.parts.append({"n": "\n", "t": "\t"}.get(escaped, escaped))
        elif self.take("$("):
            word.parts.append(Substitution(self._nested(")")))
        elif variable := _VARIABLE.match(self.text, self.at):
            self.at = variable.end()
            name = (variable[1] or variable[2]).upper()
            if name == "NULL":
                word.parts.append("/dev/null")
            else:
                # `$?` is a boolean here, and only `$LASTEXITCODE` is a status.
                word.parts.append(Variable({"LASTEXITCODE": "?", "?": "OK"}.get(name, name), True))
        else:
            word.parts.append(self.take_character())

    # Blanks and keywords.

    def _skip_blanks(self) -> None:
        if blanks := _BLANKS.match(self.text, self.at):
            self.at = blanks.end()

    def _skip_lines(self) -> None:
        self._skip_blanks()
        while self.take("\n"):
            self._skip_blanks()

    def _take_keyword(self, *keywords: str) -> str:
        match = _KEYWORD.match(self.text, self.at)
        if match is None or match[0].lower() not in keywords:
            return ""
        self.at = match.end()
        self._skip_blanks()
        return match[0].lower()
