"""Find the commands that a shell script runs, without running or expanding anything."""

from __future__ import annotations

import re

_MAX_DEPTH = 8
_KEYWORDS = {"if", "then", "else", "elif", "do", "while", "until", "!", "{"}
_NOT_COMMANDS = {"for", "case", "select", "function", "fi", "done", "esac", "}"}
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
  | (?P<nested>\$\(|[<>]\(|`)
  | (?P<redirect>(?:\d|&)?(?:<<<|>>|[<>][&|]?))
  | (?P<end>[\n;&|()])
  | (?P<single>\$?'[^']*'?)
  | (?P<double>")
  | (?P<escaped>\\.)
  | (?P<plain>[^\s;&|()<>'"`$\\]+|.)
"""
_QUOTED = r"""(?s)(?P<nested>\$\(|`)|\\(?P<escaped>["`$\\])|(?P<close>")|[^"`$\\]+|."""


class _Scanner:
    """Reads a script from `at`, and appends each simple command to `found`."""

    def __init__(self, script: str) -> None:
        self.script = script
        self.at = 0
        self.found: list[list[str]] = []

    def read(self, closer: str = "", depth: int = 0) -> None:
        words: list[str] = []
        heredocs: list[str] = []
        word: str | None = None
        redirected = False
        brackets = 0
        for kind, text, token in iter(lambda: self._next(_TOKEN), None):
            closes = text == closer and (closer == "`" or not brackets)
            if closes or kind in ("space", "end", "redirect", "heredoc"):
                if word is not None:
                    words += [] if redirected else [word]
                    word, redirected = None, False
                if closes:
                    break
                redirected = redirected or kind == "redirect"
                if kind == "heredoc":
                    heredocs.append(token["tag"])
                if kind == "end":
                    self.found.append(words)
                    words, redirected = [], False
                    brackets = max(0, brackets + (text == "(") - (text == ")"))
                    while text == "\n" and heredocs:
                        self._skip_past(rf"(?m)^\s?[ \t]*{re.escape(heredocs.pop(0))}\r?(?=$|\))")
            elif word is None and text.startswith("#"):
                self._skip_past(r"(?=\n)")
            else:
                word = (word or "") + self._piece(kind, text, depth)
        if word is not None and not redirected:
            words.append(word)
        self.found.append(words)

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
        elif name in _WRAPPERS and words[at : at + 2] != ["command", "-v"]:
            start, at = at, at + 1
            while at < len(words) and words[at].startswith("-"):
                at += 2 if words[at] in _WRAPPERS[name] else 1
            at += name == "timeout"  # its duration
            if at >= len(words):
                return words[start:]
        else:
            break
    return words[at:]


def _inner_script(words: list[str]) -> str | None:
    if words[0] == "eval":
        return " ".join(words[1:])
    if program(words[0]) in _SHELLS:
        for flag, script in zip(words[1:], words[2:]):
            if re.fullmatch(r"-[a-z]*c[a-z]*", flag):
                return script
    return None


def commands(script: str, depth: int = 0) -> list[list[str]]:
    """The words of each simple command, those in `$( )` and `bash -c` included.

    Quoted text, comments and here-documents are not commands. A script that a shell would
    refuse gives its best reading, never an error.
    """
    scanner = _Scanner(script)
    scanner.read()
    found = []
    for words in map(_unwrap, scanner.found):
        if not words or words[0] in _NOT_COMMANDS:
            continue
        inner = _inner_script(words) if depth < _MAX_DEPTH else None
        found += [words] if inner is None else commands(inner, depth + 1)
    return found
