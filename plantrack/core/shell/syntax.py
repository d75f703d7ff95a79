"""The tree that the parsers of bash and of PowerShell both make of a line."""

from __future__ import annotations

MAX_DEPTH = 30  # of brackets, blocks and substitutions within each other


class Node:
    """Something that a shell runs, and that ends with a status."""


class Variable:
    def __init__(self, name: str, is_quoted: bool) -> None:
        self.name = name
        self.is_quoted = is_quoted


class Substitution:
    """`$( )`, and the other ways in which a word runs commands."""

    def __init__(self, body: Node) -> None:
        self.body = body


class Word:
    def __init__(self, *parts: str | Variable | Substitution) -> None:
        self.parts = list(parts)

    @property
    def literal(self) -> str:
        """Its text, without what a shell would expand."""
        return "".join(part for part in self.parts if isinstance(part, str))


class Redirections:
    def __init__(self) -> None:
        self.outputs: list[Word] = []  # the files that are written
        self.others: list[Word] = []  # the files that are read, and descriptors
        self.text: Word | None = None  # a here-document or a here-string


class Command(Node):
    def __init__(self, *words: Word) -> None:
        self.words = list(words)
        self.assignments: list[tuple[str, Word]] = []
        self.redirections = Redirections()


class Redirected(Node):
    """A block, a loop or a subshell with a redirection after it."""

    def __init__(self, body: Node, redirections: Redirections) -> None:
        self.body = body
        self.redirections = redirections


class Pipeline(Node):
    def __init__(self, stages: list[Node], any_stage_fails_it: bool = False) -> None:
        self.stages = stages
        self.any_stage_fails_it = any_stage_fails_it  # even without `pipefail`


class Chain(Node):
    """Commands joined by `&&` and `||`."""

    def __init__(self, first: Node, rest: list[tuple[str, Node]]) -> None:
        self.first = first
        self.rest = rest


class Block(Node):
    """Statements that run one after another."""

    def __init__(self, statements: list[Node]) -> None:
        self.statements = statements


class Not(Node):
    def __init__(self, body: Node) -> None:
        self.body = body


class Subshell(Node):
    def __init__(self, body: Node) -> None:
        self.body = body


class Background(Node):
    def __init__(self, body: Node) -> None:
        self.body = body


class If(Node):
    def __init__(self, branches: list[tuple[Node, Node]], otherwise: Node | None) -> None:
        self.branches = branches  # each a condition and its body
        self.otherwise = otherwise


class Maybe(Node):
    """Bodies that may run any number of times, or never: a loop, the arms of a `case`, a `try`."""

    def __init__(self, words: list[Word], bodies: list[Node]) -> None:
        self.words = words  # expanded once, before the bodies
        self.bodies = bodies


class Function(Node):
    def __init__(self, name: str, body: Node) -> None:
        self.name = name
        self.body = body


class Script:
    def __init__(self, body: Node, is_malformed: bool) -> None:
        self.body = body
        self.is_malformed = is_malformed  # then the body is a best guess, and proves nothing


class Scanner:
    """A position in a text, for the parsers."""

    def __init__(self, text: str, depth: int) -> None:
        self.text = text
        self.at = 0
        self.depth = depth
        self.is_malformed = False

    @property
    def is_at_end(self) -> bool:
        return self.at >= len(self.text)

    def sees(self, *signs: str) -> bool:
        return self.text.startswith(signs, self.at)

    def take(self, *signs: str) -> str:
        """Step over the first of these that comes next, and return it. Empty if none does."""
        for sign in signs:
            if self.text.startswith(sign, self.at):
                self.at += len(sign)
                return sign
        return ""

    def take_character(self) -> str:
        self.at += 1
        return self.text[self.at - 1 : self.at]

    def expect(self, sign: str) -> None:
        if not self.take(sign):
            self.is_malformed = True

    def take_until(self, sign: str) -> str:
        """The text before the next `sign`, or all that is left. The sign itself stays."""
        end = self.text.find(sign, self.at)
        start, self.at = self.at, end if end >= 0 else len(self.text)
        return self.text[start : self.at]
