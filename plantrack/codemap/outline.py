"""What one file defines, imports and calls, before any name is resolved.

An expression is a list of names: `self.store.open()` is `["self", "store", "open()"]`. A type is
written the same way. `UNKNOWN` stands for a part that could not be read, and `FOREIGN` for a
value that is surely none of the project's: a string, a list, a number.
"""

import re

from msgspec import Struct

UNKNOWN, FOREIGN = "?", "!"
TOP = -1  # the scope of what is in no definition
TYPES = ("class", "interface", "extension")

Expression = tuple[str, ...]


class Definition(Struct, array_like=True, gc=False):
    name: str
    kind: str
    scope: int  # the index of the definition around it
    owner: str  # the class that it is a member of
    returns: Expression
    bases: list[Expression]
    line: int
    signature: str


class Import(Struct, array_like=True, frozen=True, gc=False):
    module: str
    name: str  # empty for the module itself, and `*` for all its names
    alias: str  # what it is called in this file; empty when it is given no name


class Binding(Struct, array_like=True, frozen=True, gc=False):
    scope: int
    name: str
    value: Expression
    written_in: int  # the scope in which to read `value`


class CallSite(Struct, array_like=True, frozen=True, gc=False):
    scope: int
    callee: Expression
    line: int


class Outline(Struct, array_like=True):
    definitions: list[Definition] = []
    imports: list[Import] = []
    bindings: list[Binding] = []
    module: str = ""  # of a manifest: the import path of its folder

    def qualified(self, index: int) -> str:
        """The definition's name with that of the one around it: `Class.method`, or
        `outer.inner`."""
        index = self._named(index)
        if index == TOP:
            return ""
        one = self.definitions[index]
        outer = self._named(one.scope)
        around = one.owner or (self.definitions[outer].name if outer != TOP else "")
        return f"{around}.{one.name}" if around else one.name

    def _named(self, index: int) -> int:
        while index != TOP and self.definitions[index].kind == "closure":
            index = self.definitions[index].scope
        return index


_LONGEST = 2_000
_PLAIN = re.compile(r"[^\W\d]\w*(?:\.[^\W\d]\w*)*")
_NOISE = re.compile(r"""(?s)"(?:[^"\\]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'|`[^`]*+`|//[^\n]*|/\*.*?\*/""")
_PREFIX = re.compile(
    r"(?:(?:new|await|try|const|mut|struct|dyn|impl|final)\b[!?]?|&'\w+|[&*:\\?\s])*"
)
_INNERMOST = re.compile(r"\([^()\[\]{}]*\)|\{[^()\[\]{}]*\}|\[[^()\[\]{}]*\]|(?:::)?<[^<>()]*>")
_SEPARATOR = re.compile(r"\s*(?:[?!]*(?:\.|->)|::|\\)\s*")
_SEGMENT = re.compile(r"[$#]?([^\W\d][\w$]*)[!?]?(\0?)[!?]?")
_LITERAL = re.compile(r"""[\d\[{]|[a-z]{0,2}["'`]|(?:[Tt]rue|[Ff]alse)$|map\[""")
_NOTHING = re.compile(r"\s*\|\s*(?:None|null|undefined)\b|\b(?:None|null)\s*\|\s*|[\"']")
_WRAPPER = re.compile(
    r"(?:\w+(?:\.|::))*(?:Optional|Type|Promise|Task|Box|A?[Rr]c|Result|Option|\w+_ptr)[<\[]([^,]*).*[>\]]"
)
_VAGUE = re.compile(r"var|auto|any|unknown|(?:\w+\.)?Any|object|mixed|[A-Z]\d?|None|null|nil")


def expression(text: str) -> Expression:
    """Split code into its chain of names: `a.b(x).c` gives `("a", "b()", "c")`."""
    if ".await" in text:
        text = re.sub(r"\.await\b(?!\()", "", text)
    if _PLAIN.fullmatch(text):
        return tuple(text.split("."))
    literal = _LITERAL.match(text) is not None
    cut = len(text) > _LONGEST
    text = text[-200:] if cut else _collapsed(_NOISE.sub("", text[_end(_PREFIX, text) :]))
    names: list[str] = []
    for part in reversed(_SEPARATOR.split(text.strip())):
        segment = _SEGMENT.fullmatch(part)
        if segment is None or (cut and names):
            return (FOREIGN if literal else UNKNOWN, *names)
        names.insert(0, segment[1] + "()" * len(segment[2]))
    return (UNKNOWN, *names[-1:]) if cut else tuple(names)


def _collapsed(text: str) -> str:
    """Collapse the text's brackets: `(…)` and `{…}` become byte 0, `[…]` byte 1, and `<…>` is
    dropped."""
    marks = {"(": "\0", "{": "\0", "[": "\1"}
    for _ in range(12):
        text, count = _INNERMOST.subn(lambda match: marks.get(match[0][0], ""), text)
        if not count:
            break
    return text.replace(" \0", "\0")


def value_of(text: str) -> Expression:
    if _LITERAL.match(text) and text[0] != "{":
        return (FOREIGN,)
    # Of a long call or literal only the start matters.
    if len(text) > 300 and (start := re.match(r"[\w\s&*.:$]+(?=[({])", text)):
        text = start[0] + "()" if text.count(").") == 0 else ""
    found = expression(text) if not _VAGUE.fullmatch(text) else ()
    return () if UNKNOWN in found else found


def type_of(text: str) -> Expression:
    """The class that an annotation names, through pointers, options and promises."""
    if text.startswith("(") and "=>" not in text:
        text = text[1:].split(",")[0].rstrip(")").rpartition(" ")[2]
    text = _NOTHING.sub("", text[:300]).strip()
    for _ in range(3):
        text = text[_end(_PREFIX, text) :].rstrip("?!&* ")
        if wrapper := _WRAPPER.fullmatch(text):
            text = wrapper[1]
    if text.startswith(("[", "map[")) or text.endswith("[]"):
        return (FOREIGN,)
    text = re.sub(r"(?s)[<\[].*[>\]]$", "", text)
    found = expression(text) if not _VAGUE.fullmatch(text) else ()
    return () if UNKNOWN in found else found


def _end(pattern: re.Pattern[str], text: str) -> int:
    match = pattern.match(text)
    return match.end() if match else 0
