"""Find the commands that a shell script runs, without running or expanding anything."""

from __future__ import annotations

import posixpath
import re

_MAX_DEPTH = 8
_KEYWORDS = {"if", "then", "else", "elif", "do", "while", "until", "!", "{"}
_NOT_COMMANDS = {"for", "case", "select", "function", "fi", "done", "esac", "}"}
_LOOK_UPS = (["command", "-v"], ["command", "-V"])
_LONGEST_PATH = 4096
_SHELLS = {"sh", "bash", "zsh", "dash"}
# Programs that run the rest of their line, with those of their options that take a value.
_WRAPPERS = {
    "sudo": ("-u", "-g"),
    "env": ("-u", "-C"),
    "time": (),
    "nohup": (),
    "exec": (),
    "command": (),
    "nice": ("-n",),
    "timeout": ("-s", "-k"),
    "xargs": ("-n", "-I", "-P", "-L", "-d"),
}
_TOKEN = r"""(?xs)
    (?P<space>[ \t\r]+|\\\r?\n)
  | (?P<heredoc><<(?!<)-?[ \t]*\\?["']?(?P<tag>[\w.-]+)["']?)
  | (?P<arithmetic>\$\((?=\())
  | (?P<nested>\$\(|[<>]\(|`)
  | (?P<redirect>(?:\d|&)?(?:<<<|>>|[<>][&|]?))
  | (?P<end>;;&?|;&|[\n;&|()])
  | (?P<single>\$?'[^']*'?)
  | (?P<double>")
  | (?P<escaped>\\.)
  | (?P<plain>[^\s;&|()<>'"`$\\]+|.)
"""
_QUOTED = r"""(?s)(?P<nested>\$\((?!\()|`)|\\(?P<escaped>["`$\\])|(?P<close>")|[^"`$\\]+|."""


class Call:
    """A simple command. `folder` is where `cd` has led since the script began, as written."""

    def __init__(self, words: list[str], folder: str, written: list[str]) -> None:
        self.words = words
        self.folder = folder
        self.written = written  # the files that its output is redirected to
        self._signs = ""

    @property
    def then(self) -> str:
        """What follows it: `&&`, `||`, `|`, `&`, `;`, nothing, or `$` inside a substitution."""
        signs = self._signs.replace("\n", ";")
        return signs[:2] if signs[:2] in ("&&", "||") else signs[:1]

    def follow(self, sign: str) -> None:
        if sign not in "()" and len(self._signs) < 2:
            self._signs += sign


class _Level:
    """What is being read in one script, or in one `$( )` of it."""

    def __init__(self) -> None:
        self.words: list[str] = []
        self.pieces: list[str] = []  # of the word that is not finished
        self.name = ""  # the command's first word that is no keyword
        self.redirect = ""  # the operator before that word, if there is one
        self.written: list[str] = []
        self.heredocs: list[str] = []
        self.subshells: list[str] = []  # the folder in which each was opened
        self.last: Call | None = None
        self.cases = 0
        self.in_label = False  # between `in` or `;;` and the `)` of a case
        self.in_test = False  # between `[[` and `]]`

    def end_word(self) -> None:
        if not self.pieces:
            return
        word, self.pieces = "".join(self.pieces), []
        if self.redirect:
            if ">" in self.redirect and not self.redirect.endswith("&"):
                self.written.append(word)
            self.redirect = ""
        elif word == "esac" and not self.name:
            self.cases, self.in_label = max(self.cases - 1, 0), False
        elif word == "in" and self.name == "case":
            self.words, self.name = [], ""
            self.cases, self.in_label = self.cases + 1, True
        elif word.endswith("()") and len(self.words) < 3 and "=" not in word:
            self.words, self.name = [], ""  # A function is defined, and not run.
        elif not self.in_label:
            self.words.append(word)
            self.in_test = (word == "[[" and not self.name) or (self.in_test and word != "]]")
            if not self.name and word not in _KEYWORDS and word != "time":
                self.name = word


class _Scanner:
    """Reads a script from `at`, and appends each simple command to `found`."""

    def __init__(self, script: str, folder: str) -> None:
        self.script = script
        self.at = 0
        self.folder = folder
        self.found: list[Call] = []

    def read(self, closer: str = "", depth: int = 0) -> None:
        level, folder, first = _Level(), self.folder, len(self.found)
        for kind, text, token in iter(lambda: self._next(_TOKEN), None):
            if text == "(" and self._opens_a_list(level):
                level.pieces.append(self._list(text, depth))
            elif text == closer == "`":
                break
            elif kind in ("space", "end", "redirect", "heredoc"):
                level.end_word()
                if text == closer and not (level.subshells or level.in_label or level.in_test):
                    break
                if kind == "heredoc":
                    level.heredocs.append(token["tag"])
                elif kind == "redirect" and not level.in_test:
                    level.redirect = text
                elif kind == "end" and not level.in_test:
                    self._separate(level, text)
            elif not level.pieces and text.startswith("#"):
                self._skip_past(r"(?=\n)")
            else:
                level.pieces.append(self._piece(kind, text, depth))
        level.end_word()
        self._end_command(level)
        self.folder = folder
        for call in self.found[first:] if closer else ():
            call._signs = "$"

    def _opens_a_list(self, level: _Level) -> bool:
        """A bracket starts a subshell only where a command could start."""
        word = "".join(level.pieces[:3])
        is_within = level.name or (word and word not in _KEYWORDS)
        return bool(is_within) or self.script.startswith("(", self.at)

    def _list(self, opening: str, depth: int) -> str:
        """An array, a pattern or a sum, up to its closing bracket. Only `$( )` runs in there."""
        pieces, brackets = [opening], 1
        while brackets and (found := self._next(_TOKEN)):
            kind, text, _ = found
            if text.startswith("#") and pieces[-1].isspace():
                self._skip_past(r"(?=\n)")
                continue
            brackets += (text == "(") - (text == ")")
            pieces.append(self._piece(kind, text, depth))
        return "".join(pieces)

    def _separate(self, level: _Level, sign: str) -> None:
        self._end_command(level)
        if level.last:
            level.last.follow(sign)
        if level.in_label:
            level.in_label = sign != ")"
        elif sign == "(":
            level.subshells.append(self.folder)
        elif sign == ")" and level.subshells:
            self.folder = level.subshells.pop()
        elif sign in (";;", ";&", ";;&"):
            level.in_label = level.cases > 0
        if sign == "\n":
            for tag in level.heredocs:
                self._skip_past(rf"(?m)^\s?[ \t]*{re.escape(tag)}\r?(?=$|\))")
            level.heredocs = []

    def _end_command(self, level: _Level) -> None:
        words = _unwrap(level.words)
        if words and words[0] in _NOT_COMMANDS:
            words = []
        if words or level.written:
            level.last = Call(words, self.folder, level.written)
            self.found.append(level.last)
        if words and words[0] in ("cd", "pushd", "popd"):
            self.folder = _moved(self.folder, words)
        level.words, level.written, level.name, level.redirect = [], [], "", ""

    def _next(self, pattern: str) -> tuple[str | None, str, re.Match[str]] | None:
        token = re.compile(pattern).match(self.script, self.at)
        if token is None:
            return None
        self.at = token.end()
        return token.lastgroup, token[0], token

    def _skip_past(self, pattern: str) -> None:
        end = re.compile(pattern).search(self.script, self.at)
        self.at = end.end() if end else len(self.script)

    def _piece(self, kind: str | None, text: str, depth: int) -> str:
        if kind == "nested" and depth < _MAX_DEPTH:
            self.read("`" if text == "`" else ")", depth + 1)
            return "$(…)"
        if kind == "arithmetic" and depth < _MAX_DEPTH:
            return self._list(text, depth + 1)
        if kind == "single":
            return text.lstrip("$").strip("'")
        if kind == "double":
            return self._quoted(depth)
        return text[1:] if kind == "escaped" else text

    def _quoted(self, depth: int) -> str:
        pieces = []
        for kind, text, _ in iter(lambda: self._next(_QUOTED), None):
            if kind == "close":
                break
            pieces.append(self._piece(kind, text, depth))
        return "".join(pieces)


def program(word: str) -> str:
    """The name of the program that a command's first word runs."""
    return word.replace("\\", "/").rpartition("/")[2].removesuffix(".exe")


def _unwrap(words: list[str]) -> list[str]:
    """Drop what stands before the command itself: keywords, assignments, `sudo` and the like."""
    at = 0
    while at < len(words):
        name = program(words[at])
        if words[at] in _KEYWORDS or re.match(r"[A-Za-z_]\w*=", words[at]):
            at += 1
        elif name in _WRAPPERS and words[at : at + 2] not in _LOOK_UPS:
            start, at = at, at + 1
            while at < len(words) and words[at].startswith("-"):
                at += 2 if words[at] in _WRAPPERS[name] else 1
            at += name == "timeout"  # its duration
            if at >= len(words):
                return words[start:]
        else:
            break
    return words[at:]


def _moved(folder: str, words: list[str]) -> str:
    """The folder after a `cd`. One that cannot be told holds a `$`."""
    if words[0] == "popd" or words[-1] == "-" or len(folder) > _LONGEST_PATH:
        return "$OLDPWD"
    target = words[-1] if len(words) > 1 else "~"
    return target if target.startswith(("~", "$")) else posixpath.join(folder, target)


def _inner_script(words: list[str]) -> str | None:
    if words[0] == "eval":
        return " ".join(words[1:])
    if program(words[0]) in _SHELLS:
        for flag, script in zip(words[1:], words[2:]):
            if re.fullmatch(r"-[a-z]*c[a-z]*", flag):
                return script
    return None


def calls(script: str, folder: str = "", depth: int = 0) -> list[Call]:
    """Each simple command, those in `$( )` and `bash -c` included. A lone redirection has no words.

    Quoted text, comments, here-documents, arrays and the labels of a case are not commands. A
    script that a shell would refuse gives its best reading, never an error.
    """
    scanner = _Scanner(script, folder)
    scanner.read()
    found = []
    for call in scanner.found:
        inner = _inner_script(call.words) if call.words and depth < _MAX_DEPTH else None
        if inner is None:
            found.append(call)
        else:
            shell = Call([], call.folder, call.written)
            shell._signs = "$"
            found += [shell, *calls(inner, call.folder, depth + 1)]
            found[-1]._signs = call._signs
    return found


def commands(script: str) -> list[list[str]]:
    """The words of each of a script's `calls`."""
    return [call.words for call in calls(script) if call.words]
