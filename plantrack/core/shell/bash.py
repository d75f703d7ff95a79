"""Parse a line of bash, sh or zsh. A line that a shell would refuse gets its best reading."""

from __future__ import annotations

import re

from . import syntax
from .syntax import MAX_DEPTH, Node, Redirections, Substitution, Variable, Word

_BLANKS = re.compile(r"(?:[ \t\r]+|\\\r?\n)*(?:#.*)?")
_PLAIN = re.compile(r"""[^ \t\r\n;&|()<>'"`$\\]+""")
_QUOTED = re.compile(r'[^"`$\\]+')
_NAME = re.compile(r"[A-Za-z_]\w*|[\d?@*#!$]")
_ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)(\+?)=")
_REDIRECTION = re.compile(r"(?:\d{1,2}|&)?(<<<|<<-|<<|>>|<>|[<>]&|>\||[<>](?!\())")
# `.venv\Scripts\pytest.exe` can only be meant as a path of Windows, so its backslashes stay.
_WINDOWS_PATH = re.compile(r"(?:[A-Za-z]:|\.[\w.]*|\w+(?=\\Scripts\\))(?:\\[\w.-]+)+")
_WORD_ENDS = (" ", "\t", "\r", "\n", ";", "&", "|", "(", ")", "<", ">")
_CLOSING_WORDS = ("then", "elif", "else", "fi", "do", "done", "esac", "}")
_OPENING_WORDS = ("{", "if", "while", "until", "for", "select", "case", "function")


def parse(text: str, depth: int = 0) -> syntax.Script:
    parser = _Parser(text, depth)
    return syntax.Script(parser.whole(), parser.is_malformed)


class _Parser(syntax.Scanner):
    def __init__(self, text: str, depth: int) -> None:
        super().__init__(text, depth)
        # The here-documents that start at the next line: operator, tag, quoted or not, and text.
        self._documents: list[tuple[str, str, bool, Word]] = []

    # Statements.

    def whole(self) -> Node:
        statements = self._block().statements
        while not self.is_at_end:
            # Something closes here that was never opened.
            self.is_malformed = True
            if not self._take_keyword(*_CLOSING_WORDS):
                self.take_character()
            statements += self._block().statements
        return syntax.Block(statements)

    def _block(self) -> syntax.Block:
        """Parse statements up to the bracket or keyword that closes them."""
        statements: list[Node] = []
        self._skip_lines()
        while not self._is_at_close():
            start = self.at
            statement = self._chain()
            if self.take("&"):
                statement = syntax.Background(statement)
            elif not self.sees(";;", ";&"):
                self.take(";")
            if self.at == start:
                self.is_malformed = True
                self.take_character()
            statements.append(statement)
            self._skip_lines()
        return syntax.Block(statements)

    def _is_at_close(self) -> bool:
        return self.is_at_end or self.sees(")", ";;", ";&") or self._keyword() in _CLOSING_WORDS

    def _chain(self) -> Node:
        first, rest = self._pipeline(), []
        while operator := self.take("&&", "||"):
            self._skip_lines()
            rest.append((operator, self._pipeline()))
        return syntax.Chain(first, rest) if rest else first

    def _pipeline(self) -> Node:
        is_negated = False
        self._skip_time_keyword()
        while self._take_keyword("!"):
            is_negated = not is_negated
        stages = [self._command()]
        while not self.sees("||") and self.take("|&", "|"):
            self._skip_lines()
            stages.append(self._command())
        node = syntax.Pipeline(stages) if len(stages) > 1 else stages[0]
        return syntax.Not(node) if is_negated else node

    def _skip_time_keyword(self) -> None:
        """Skip `time` before a compound command. Before a simple one it stays, and is read as a
        wrapper."""
        start = self.at
        if not self._take_keyword("time"):
            return
        if not self.sees("(") and self._keyword() not in ("!", *_OPENING_WORDS):
            self.at = start

    def _command(self) -> Node:
        self._skip_blanks()
        if self.sees("(("):
            self.at += 1
            return self._redirected(syntax.Maybe([self._bracketed("(", ")")], []))
        if self._take_keyword("[["):
            return self._redirected(self._condition())
        opener = self.take("(") or self._take_keyword(*_OPENING_WORDS)
        if not opener:
            return self._simple_command()
        if self.depth >= MAX_DEPTH:
            self.is_malformed = True
            return syntax.Block([])
        self.depth += 1
        node = self._compound(opener)
        self.depth -= 1
        return self._redirected(node)

    def _compound(self, opener: str) -> Node:
        if opener == "(":
            body = self._block()
            self.expect(")")
            return syntax.Subshell(body)
        if opener == "{":
            return self._block_until("}")
        if opener == "if":
            return self._if()
        if opener == "case":
            return self._case()
        if opener == "function":
            return self._function(self._word().literal)
        if opener in ("while", "until"):
            condition = self._block_until("do")
            return syntax.Maybe([], [syntax.If([(condition, self._block_until("done"))], None)])
        return self._for()

    def _block_until(self, keyword: str) -> Node:
        body = self._block()
        self._expect_keyword(keyword)
        return body

    def _if(self) -> Node:
        branches: list[tuple[Node, Node]] = [(self._block_until("then"), self._block())]
        while self._take_keyword("elif"):
            branches.append((self._block_until("then"), self._block()))
        otherwise = self._block() if self._take_keyword("else") else None
        self._expect_keyword("fi")
        return syntax.If(branches, otherwise)

    def _for(self) -> Node:
        words = [self._bracketed("(", ")")] if self.take("(") else self._words()
        self._skip_blanks()
        self.take(";")
        self._skip_lines()
        self._expect_keyword("do")
        return syntax.Maybe(words, [self._block_until("done")])

    def _case(self) -> Node:
        words, arms = [self._word()], list[Node]()
        self._skip_lines()
        self._expect_keyword("in")
        self._skip_lines()
        while not self._is_at_close():
            self.take("(")
            words += self._words()
            while self.take("|"):
                words += self._words()
            self.expect(")")
            arms.append(self._block())
            if not self.take(";;&", ";;", ";&"):
                break
            self._skip_lines()
        self._expect_keyword("esac")
        return syntax.Maybe(words, arms)

    def _function(self, name: str) -> Node:
        self._skip_blanks()
        self.take("()")
        self._skip_lines()
        has_body = self.sees("(") or self._keyword() in _OPENING_WORDS
        return syntax.Function(name, self._command() if has_body else syntax.Block([]))

    def _condition(self) -> Node:
        """Parse `[[ … ]]`, in which `&&`, `>` and brackets are ordinary words."""
        command = syntax.Command(Word("[["))
        while not self.is_at_end and not self._take_keyword("]]"):
            is_operator = self.sees(*_WORD_ENDS)
            command.words.append(Word(self.take_character()) if is_operator else self._word())
            self._skip_blanks()
        return command

    def _simple_command(self) -> Node:
        command = syntax.Command()
        while True:
            self._skip_blanks()
            if self._take_redirection(command.redirections):
                continue
            if len(command.words) == 1 and self.sees("()"):
                return self._function(command.words[0].literal)
            if not self._is_at_word():
                return command
            assignment = None if command.words else _ASSIGNMENT.match(self.text, self.at)
            if assignment is None:
                command.words.append(self._word())
                continue
            self.at = assignment.end()
            value = self._bracketed("(", ")") if self.take("(") else self._word()
            if assignment[2]:
                value.parts.insert(0, Variable(assignment[1], True))
            command.assignments.append((assignment[1], value))

    # Redirections.

    def _redirected(self, node: Node) -> Node:
        redirections, found = Redirections(), False
        self._skip_blanks()
        while self._take_redirection(redirections):
            found = True
            self._skip_blanks()
        return syntax.Redirected(node, redirections) if found else node

    def _take_redirection(self, into: Redirections) -> bool:
        match = _REDIRECTION.match(self.text, self.at)
        if match is None:
            return False
        operator, self.at = match[1], match.end()
        self._skip_blanks()
        start, target = self.at, self._word()
        is_a_number = target.literal.isdigit() or target.literal == "-"
        names_a_descriptor = operator == ">&" and is_a_number
        is_a_process = self.text.startswith(">(", start)
        if operator == "<<<":
            into.text = target
        elif operator in ("<<", "<<-"):
            into.text = Word()
            is_quoted = self.text[start : self.at] != target.literal
            self._documents.append((operator, target.literal, is_quoted, into.text))
        elif operator.startswith("<") or names_a_descriptor or is_a_process:
            into.others.append(target)
        else:
            into.outputs.append(target)
        return True

    def _read_documents(self) -> None:
        documents, self._documents = self._documents, []
        for operator, tag, is_quoted, word in documents:
            text = self._document(tag, "\t" if operator == "<<-" else "")
            if is_quoted:
                word.parts.append(text)
            else:
                _Parser(text, self.depth + 1)._quoted(word, closer="")

    def _document(self, tag: str, indentation: str) -> str:
        lines = []
        while not self.is_at_end:
            start = self.at
            line = self.take_until("\n").removesuffix("\r").lstrip(indentation)
            self.take("\n")
            if line == tag:
                break
            if self.depth and line.startswith(tag + ")"):  # as in `$(cat <<EOF … EOF)`
                self.at = self.text.index(tag, start) + len(tag)
                break
            lines.append(line + "\n")
        return "".join(lines)

    # Words.

    def _is_at_word(self) -> bool:
        return not self.is_at_end and (not self.sees(*_WORD_ENDS) or self.sees("<(", ">("))

    def _words(self) -> list[Word]:
        words = []
        self._skip_blanks()
        while self._is_at_word():
            words.append(self._word())
            self._skip_blanks()
        return words

    def _word(self) -> Word:
        word = Word()
        if path := _WINDOWS_PATH.match(self.text, self.at):
            self.at = path.end()
            word.parts.append(path[0])
        while True:
            if self._is_at_word():
                self._add_part(word)
            elif word.parts and self.sees("(") and not self.sees("()"):
                self.at += 1  # an array, or a pattern such as `!(a|b)`
                word.parts += self._bracketed("(", ")").parts
            else:
                return word

    def _add_part(self, word: Word) -> None:
        if plain := _PLAIN.match(self.text, self.at):
            self.at = plain.end()
            word.parts.append(plain[0])
        elif self.take("'"):
            word.parts.append(self.take_until("'"))
            self.expect("'")
        elif self.take("$'"):
            word.parts.append(self._escaped_text("'"))
        elif self.take('"', '$"'):
            self._quoted(word, closer='"')
        elif self.take("\\"):
            if not self.take("\n", "\r\n"):
                word.parts.append(self.take_character())
        elif self.take("<(", ">("):
            word.parts.append(self._substitution())
        else:
            self._add_expansion(word, is_quoted=False)

    def _quoted(self, word: Word, closer: str) -> None:
        """Parse double-quoted text into `word`, up to `closer`. With no closer, it is a
        here-document's."""
        word.parts.append("")
        while not self.is_at_end and not (closer and self.sees(closer)):
            if plain := _QUOTED.match(self.text, self.at):
                self.at = plain.end()
                word.parts.append(plain[0])
            elif self.take("\\"):
                if not self.take("\n"):
                    word.parts.append(self.take("$", "`", "\\", closer) or "\\")
            else:
                self._add_expansion(word, is_quoted=True)
        if closer:
            self.expect(closer)

    def _add_expansion(self, word: Word, is_quoted: bool) -> None:
        """Parse the expansion that a `$` or a backtick starts into `word`. Any other character is
        added as it is."""
        if self.depth >= MAX_DEPTH:
            self.is_malformed = True
            word.parts.append(self.take_character())
        elif self.sees("$(("):
            self.at += 2
            word.parts += ["$", *self._bracketed("(", ")").parts]
        elif self.take("$("):
            word.parts.append(self._substitution())
        elif self.take("`"):
            script = parse(self._escaped_text("`"), self.depth + 1)
            word.parts.append(Substitution(script.body))
        elif self.take("${"):
            name = _NAME.match(self.text, self.at)
            if name and self.text.startswith("}", name.end()):
                self.at = name.end() + 1
                word.parts.append(Variable(name[0], is_quoted))
            else:
                word.parts += ["$", *self._bracketed("{", "}", is_quoted).parts]
        elif self.sees("$") and (name := _NAME.match(self.text, self.at + 1)):
            self.at = name.end()
            word.parts.append(Variable(name[0], is_quoted))
        else:
            word.parts.append(self.take_character())

    def _substitution(self) -> Substitution:
        if self.depth >= MAX_DEPTH:
            self.is_malformed = True
            return Substitution(syntax.Block([]))
        waiting, self._documents = self._documents, []
        self.depth += 1
        body = self._block()
        self.depth -= 1
        self._documents = waiting
        self.expect(")")
        return Substitution(body)

    def _escaped_text(self, closer: str) -> str:
        characters = []
        while not self.is_at_end and not self.sees(closer):
            if self.take("\\"):
                characters.append(self.take(closer, "\\", "$") or "\\")
            else:
                characters.append(self.take_character())
        self.expect(closer)
        return "".join(characters)

    def _bracketed(self, opening: str, closing: str, is_quoted: bool = False) -> Word:
        """Parse the rest of an array, an arithmetic expression or a `${ }` as one word. Only the
        substitutions in it run commands."""
        word, unclosed = Word(opening), 1
        self.depth += 1
        while unclosed and not self.is_at_end:
            if opening == "(" and self.sees("#") and self.text[self.at - 1].isspace():
                self.take_until("\n")
            elif self.sees("$", "`", '"', "\\") or (self.sees("'") and not is_quoted):
                self._add_part(word)
            else:
                character = self.take_character()
                unclosed += {opening: 1, closing: -1}.get(character, 0)
                word.parts.append(character)
        self.depth -= 1
        if unclosed:
            self.is_malformed = True
        return word

    # Blanks and keywords.

    def _skip_blanks(self) -> None:
        if blanks := _BLANKS.match(self.text, self.at):
            self.at = blanks.end()

    def _skip_lines(self) -> None:
        self._skip_blanks()
        while self.take("\n"):
            self._read_documents()
            self._skip_blanks()

    def _keyword(self) -> str:
        """The next word, if it has no quotes and could therefore be a keyword."""
        match = _PLAIN.match(self.text, self.at)
        if match is None:
            return ""
        is_whole = match.end() == len(self.text) or self.text.startswith(_WORD_ENDS, match.end())
        return match[0] if is_whole else ""

    def _take_keyword(self, *keywords: str) -> str:
        keyword = self._keyword() if self.sees(*keywords) else ""
        if keyword not in keywords:
            return ""
        self.at += len(keyword)
        self._skip_blanks()
        return keyword

    def _expect_keyword(self, keyword: str) -> None:
        if not self._take_keyword(keyword):
            self.is_malformed = True
