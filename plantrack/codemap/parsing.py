"""Run a language's query over a file, and turn its captures into an outline.

The captures, of which a pattern uses one group:

    @class, @interface, @extension, @function, @method, @constructor, @property, @constant or
        @type.definition on a definition, with its @name and perhaps its @owner and return @type
    @closure on a function with no name, which is only a scope
    @base on what the definition around it inherits
    @call on a callee, or @call.name on a name to take as it is; either with its @receiver
    @module, with an imported @name and an @alias; or @path, for a module and a name in one,
        which goes on from any @module and @within before it;
        @import.all, @import.default, @import.top (`import a.b` names `a`) or @import.file
    @variable or @field, with its @type, its @value, or the @receiver that it is taken from
    @default on the name that a module exports by default
    @embedded on code in another language
"""

import re
from bisect import bisect_right
from functools import cache
from typing import Any

from tree_sitter import Node, Parser, Query, QueryCursor
from tree_sitter_language_pack import get_language

from plantrack.codemap import languages
from plantrack.codemap.languages import Language
from plantrack.codemap.outline import (
    TOP,
    TYPES,
    UNKNOWN,
    Binding,
    CallSite,
    Definition,
    Import,
    Outline,
    expression,
    type_of,
    value_of,
)
from plantrack.core.base.text import one_line
from plantrack.transcripts.screening import redact

Match = dict[str, Node]

# Where several patterns match one node, the first of these kinds that does is its kind.
_KINDS = (
    "interface",
    "class",
    "extension",
    "property",
    "constructor",
    "method",
    "function",
    "type.definition",
    "constant",
    "closure",
)
_SIGNATURE = 160


def _source(name: str) -> str:
    text = (languages.FOLDER / "queries" / f"{name}.scm").read_text(encoding="utf-8")
    return re.sub(r"(?m)^; include (\w+)$", lambda line: _source(line[1]), text)


@cache
def _tools(name: str) -> tuple[Any, Query]:
    named: Any = name
    grammar = get_language(named)
    return grammar, Query(grammar, _source(name))


def _matches(language: Language, code: bytes, within: Node | None = None) -> list[Match]:
    grammar, query = _tools(language.name)
    parser = Parser(grammar, included_ranges=[within.range]) if within else Parser(grammar)
    found = []
    for _, captures in QueryCursor(query).matches(parser.parse(code).root_node):
        match = {name: nodes[0] for name, nodes in captures.items()}
        if "embedded" in match:
            found += _matches(languages.by_name()[language.embeds], code, match["embedded"])
        else:
            found.append(match)
    return found


def parse(language: Language, code: bytes) -> tuple[Outline, list[CallSite]]:
    if language.unread:
        code = re.sub(language.unread.encode(), lambda match: b" " * len(match[0]), code)
    return _Builder(language, code).build(_matches(language, code))


def _body_start(node: Node, name: Node) -> int | None:
    """Where the body begins, in the definition or in the function that is assigned to its name."""
    for holder in (node, *node.named_children[-1:]):
        body = holder.child_by_field_name("body")
        for child in holder.named_children:
            is_body = child == body or child.type.endswith(("comment", "_body", "preproc_arg"))
            if is_body and child.start_byte >= name.end_byte:
                return child.start_byte
    return None


class _Builder:
    def __init__(self, language: Language, code: bytes) -> None:
        self._language = language
        self._code = code
        self._outline = Outline()
        self._starts: list[int] = []
        self._ends: list[int] = []

    def build(self, matches: list[Match]) -> tuple[Outline, list[CallSite]]:
        for match in self._merged_definitions(matches):
            self._define(match)
        calls: dict[tuple[int, int], CallSite] = {}
        for match in matches:
            if callee := match.get("call") or match.get("call.name"):
                calls[callee.byte_range] = self._call(match, callee)
            elif "variable" in match or "field" in match:
                self._bind(match)
            elif "module" in match or "path" in match:
                self._outline.imports.append(self._import(match))
            elif "default" in match:
                self._outline.bindings.append(
                    Binding(TOP, "default", (self._text(match, "default"),), TOP)
                )
            elif "base" in match and (scope := self._scope(match["base"])) != TOP:
                self._outline.definitions[scope].bases.append(type_of(self._text(match, "base")))
        self._outline.imports = list(dict.fromkeys(self._outline.imports))
        self._outline.bindings = list(dict.fromkeys(self._outline.bindings))
        named = (call for _, call in sorted(calls.items()) if call.callee[-1].strip("?!"))
        return self._outline, list(dict.fromkeys(named))

    def _text(self, match: Match, capture: str) -> str:
        node = match.get(capture)
        return self._code[node.start_byte : node.end_byte].decode(errors="replace") if node else ""

    def _scope(self, node: Node) -> int:
        """The innermost definition around a node."""
        at = bisect_right(self._starts, node.start_byte) - 1
        while at != TOP and self._ends[at] < node.end_byte:
            at = self._outline.definitions[at].scope
        return at

    def _merged_definitions(self, matches: list[Match]) -> list[Match]:
        merged: dict[tuple[int, int], Match] = {}
        for match in matches:
            kind = next((kind for kind in _KINDS if kind in match), None)
            if kind and ("name" in match or kind == "closure"):
                node = match[kind]
                merged.setdefault((node.start_byte, -node.end_byte), {}).update(match)
        return [match for _, match in sorted(merged.items())]

    def _define(self, match: Match) -> None:
        kind = next(kind for kind in _KINDS if kind in match)
        node, name = match[kind], self._text(match, "name")
        scope = self._scope(node)
        around = self._outline.definitions[scope] if scope != TOP else None
        owner = "".join(type_of(self._text(match, "owner"))[-1:])
        if not owner and around and around.kind in TYPES:
            owner = around.name
        if kind == "extension":
            name = "".join(type_of(name)[-1:])
        elif kind in ("function", "method") and owner:
            kind = "constructor" if name == owner else "method"
        returns = type_of(self._text(match, "type")) if "type" in match else ()
        line = match.get("name", node).start_point.row + 1
        kind = kind.partition(".")[0]
        signature = self._signature(node, match["name"], kind) if name else ""
        self._outline.definitions.append(
            Definition(redact(name), kind, scope, owner, returns, [], line, signature)
        )
        self._starts.append(node.start_byte)
        self._ends.append(node.end_byte)

    def _signature(self, node: Node, name: Node, kind: str) -> str:
        """A definition's signature: its code up to the body, redacted and on one line. A constant's
        value is left out, since it may be a secret."""
        start = max(node.start_byte, name.start_byte - name.start_point.column)
        body = name.end_byte if kind == "constant" else _body_start(node, name)
        text = self._code[start : min(body or node.end_byte, start + 2_000)].decode(
            errors="replace"
        )
        text = one_line(redact(text if body else text.partition("\n")[0])).rstrip(" {:=")
        return one_line(text.replace("( ", "(").replace(", )", ")"), _SIGNATURE)

    def _call(self, match: Match, node: Node) -> CallSite:
        name = self._text(match, "call.name")
        callee = (name,) if name else expression(self._text(match, "call"))
        if "receiver" in match:
            callee = (*expression(self._text(match, "receiver")), *callee)
        line = node.end_point.row if "." in self._text(match, "call") else node.start_point.row
        return CallSite(self._scope(node), callee, line + 1)

    def _bind(self, match: Match) -> None:
        capture = "field" if "field" in match else "variable"
        target, here = expression(self._text(match, capture)), self._scope(match[capture])
        definitions = self._outline.definitions
        # In `const load = () => …` the name stands inside the definition that it starts.
        starts = here != TOP and self._starts[here] == match[capture].start_byte
        if starts and (definitions[here].name,) == target:
            here = definitions[here].scope
        value = type_of(self._text(match, "type")) if "type" in match else ()
        if not value and "value" in match:
            value = value_of(self._text(match, "value"))
        elif "receiver" in match:
            value = (*(value_of(self._text(match, "receiver")) or (UNKNOWN,)), *target)
        scope = here
        if capture == "field" or (len(target) == 2 and target[0] in self._language.selves):
            while scope != TOP and definitions[scope].kind not in TYPES:
                scope = definitions[scope].scope
            if scope == TOP:
                return
        elif len(target) != 1:
            return
        self._outline.bindings.append(Binding(scope, target[-1], value, here))

    def _import(self, match: Match) -> Import:
        module, name = self._text(match, "module").strip("\"'`"), self._text(match, "name")
        if "path" in match:
            steps = (module, self._text(match, "within"), self._text(match, "path"))
            path = ".".join(filter(None, steps)).lstrip("\\").removesuffix(".self")
            *parents, name = re.split(r"::|[.\\]", path)
            if not parents and module:
                return Import(name, "", name)
            module = ".".join(parents)
        module = redact(module[:300])
        if "import.file" in match or "import.all" in match:
            return Import(module, "*" if "import.all" in match else "", "")
        if "import.top" in match and "." in module:
            self._outline.imports.append(Import(module, "", ""))
            module = module.partition(".")[0]
        name = "default" if "import.default" in match else name
        last = re.sub(r"[./]v\d+$", "", module).rpartition("/")[2]
        return Import(module, name, self._text(match, "alias") or name or last)
