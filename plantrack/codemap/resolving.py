"""Work out what each name stands for, from scopes, imports, declared types and constructors.

This is no type checker. It follows what the code says outright, ignores the order of statements,
and where that is not enough it goes by the name alone, and says so.
"""

import posixpath
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from plantrack.codemap import languages
from plantrack.codemap.languages import Language
from plantrack.codemap.modules import Modules, shared
from plantrack.codemap.outline import (
    FOREIGN,
    TOP,
    TYPES,
    UNKNOWN,
    Binding,
    CallSite,
    Definition,
    Expression,
    Import,
    Outline,
)
from plantrack.core.recall.map_lookup import CERTAIN, LIKELY, POSSIBLE

_DEPTH = 12
_MOST_POSSIBLE = 8
_MOST_OWNERS = 100
# Methods of the standard libraries. On a value of unknown type, these are seldom the project's.
_COMMON = frozenset(
    """add all any append apply assert at bind build call catch clear clone close collect compare
    concat contains copy count decode delete each empty encode endswith entries equals error every
    exec exists extend filter find first flush fmt foreach format from get has index indexof insert
    into is_empty isempty items iter join keys last len length lock log lower map match max min
    name new next open parse pop print println push put read reduce remove replace reset resolve
    reverse run search seek send set setdefault shift size slice some sort splice split start
    startswith string strip sub test then to_string tostring trim unlock unwrap update upper value
    values wait warn write""".split()  # noqa: SIM905
)


class Symbol(NamedTuple):
    file: str
    at: int  # its index among the file's definitions


class Module(NamedTuple):
    name: str
    importer: str


# None is a value of unknown type, and FOREIGN one from outside the project.
Value = Symbol | Module | str | None


class _Names:
    """One file's names, by scope."""

    def __init__(self, outline: Outline, language: Language) -> None:
        self.outline = outline
        self.language = language
        self.defined: dict[tuple[int, str], int] = {}
        self.bound: dict[tuple[int, str], list[Binding]] = defaultdict(list)
        self.imported = {one.alias: one for one in outline.imports if one.alias}
        self.stars = [one.module for one in outline.imports if one.name == "*"]
        for at, one in enumerate(outline.definitions):
            detached = one.scope == TOP and one.kind == "method"
            if one.kind not in ("extension", "constructor", "closure") and not detached:
                self.defined[one.scope, one.name] = at
        for binding in outline.bindings:
            self.bound[binding.scope, binding.name].append(binding)


class Resolver:
    def __init__(self, outlines: Mapping[str, Outline]) -> None:
        self._outlines = outlines
        self._modules = Modules(outlines)
        self._names: dict[str, _Names] = {}
        self._overriding: dict[Symbol, bool] = {}
        self._active: set[object] = set()
        # By family and name. `_loose` holds members written outside their class, by its name.
        self._tops: dict[tuple[str, str], list[Symbol]] = defaultdict(list)
        self._methods: dict[tuple[str, str], list[Symbol]] = defaultdict(list)
        self._loose: dict[tuple[str, str], list[Symbol]] = defaultdict(list)
        for file in sorted(outlines):
            if language := languages.of(file):
                self._register(file, language.family)

    def _register(self, file: str, family: str) -> None:
        definitions = self._outlines[file].definitions
        for at, one in enumerate(definitions):
            symbol = Symbol(file, at)
            if one.kind == "extension":
                self._loose[family, one.name].append(symbol)
            elif one.kind == "method":
                self._methods[family, one.name].append(symbol)
                if one.scope == TOP or definitions[one.scope].kind != "class":
                    self._loose[family, f"{one.owner}.{one.name}"].append(symbol)
            elif one.scope == TOP and one.kind not in ("constructor", "closure"):
                self._tops[family, one.name].append(symbol)

    def names(self, file: str) -> _Names:
        if file not in self._names:
            language = languages.of(file)
            assert language is not None
            self._names[file] = _Names(self._outlines[file], language)
        return self._names[file]

    def definition(self, symbol: Symbol) -> Definition:
        return self._outlines[symbol.file].definitions[symbol.at]

    def targets(self, file: str, call: CallSite) -> tuple[list[Symbol], int]:
        """The definitions that a call may reach, and how certain that is."""
        name, family = call.callee[-1].removesuffix("()"), self.names(file).language.family
        value = self._evaluate(call.callee, file, call.scope)
        if isinstance(value, Module):
            value = self._member(value, "default") or FOREIGN
        if isinstance(value, Symbol):
            # Calling a variable that holds an object is no call of that object's class.
            held = self.definition(value).name != name and not self._is_alias(file, call.callee)
            is_type = self.definition(value).kind in (*TYPES, "type")
            return ([] if held and is_type else [value]), CERTAIN
        if value is not None:
            return self._extensions(call.callee, file)
        if len(call.callee) == 1:
            known = self._look_up(name, file, call.scope) is not None
            found = [] if known else self._tops.get((family, name), [])
            return (found if len(found) <= _MOST_POSSIBLE else []), POSSIBLE
        found = self._methods.get((family, name), [])
        if not found and self._is_namespace(call.callee[0], file, call.scope):
            found = self._tops.get((family, name), [])
        return self._by_name(found, call.callee[-2], name)

    def _extensions(self, callee: Expression, file: str) -> tuple[list[Symbol], int]:
        """The methods of this name that the project adds to a type from outside it."""
        name, language = callee[-1].removesuffix("()"), self.names(file).language
        if len(callee) == 1 or callee[0] in language.supers or not language.implicit:
            return [], CERTAIN
        methods = self._methods.get((language.family, name), [])
        added = [one for one in methods if self.definition(one).bases or not self._own_class(*one)]
        return self._by_name([] if language.includes else added, callee[-2], name)

    def _is_namespace(self, name: str, file: str, scope: int) -> bool:
        """Whether the name is probably a namespace, as in `shop::audit()`: nothing in scope defines
        it."""
        plain = name.isidentifier() and name != "std" and self._look_up(name, file, scope) is None
        return plain and self.names(file).language.reach == "anywhere"

    def _by_name(self, methods: list[Symbol], receiver: str, name: str) -> tuple[list[Symbol], int]:
        """Guess which of these methods a call on a value of unknown type reaches, and how certain
        that is."""
        owners = {(one.file, self.definition(one).owner): one for one in methods}
        # People name a variable after its class.
        hint = receiver.replace("_", "").lower()
        named = [one for (_, owner), one in owners.items() if owner.lower() == hint]
        if len(named) == 1:
            return named, LIKELY
        if len(owners) > _MOST_OWNERS:
            return [], POSSIBLE
        if name.lower() not in _COMMON:
            originals = [one for one in owners.values() if not self._overrides(one, name)]
            concrete = [one for one in originals if not self._is_abstract(one)]
            if len(concrete) == 1 or len(originals) == 1:
                return concrete or originals, LIKELY
        return (list(owners.values()) if len(owners) <= _MOST_POSSIBLE else []), POSSIBLE

    def _overrides(self, method: Symbol, name: str) -> bool:
        if method not in self._overriding:
            own = self._own_class(*method)
            bases = filter(None, self._bases(own) if own else ())
            found = filter(None, (self._in_class(base, name, set()) for base in bases))
            self._overriding[method] = any(
                isinstance(value, Symbol) and not self._is_abstract(value) for (value,) in found
            )
        return self._overriding[method]

    def _is_abstract(self, method: Symbol) -> bool:
        """Whether the method is only declared, by an interface."""
        scope = self.definition(method).scope
        return scope != TOP and self.definition(Symbol(method.file, scope)).kind == "interface"

    def _is_alias(self, file: str, callee: Expression) -> bool:
        names = self.names(file)
        return len(callee) == 1 and callee[0] in (*names.imported, *names.language.supers)

    def imported_files(self, file: str) -> Iterator[str]:
        """The files that define what this one imports."""
        names = self.names(file)
        for one in names.outline.imports:
            value = self._imported(one, file) if one.name not in ("", "*") else None
            if isinstance(value, Symbol):
                yield value.file
            module = value.name if isinstance(value, Module) else one.module
            importer = value.importer if isinstance(value, Module) else file
            if not names.language.folders:
                yield from self._files(Module(module, importer))
        for at, definition in enumerate(names.outline.definitions):
            if definition.bases:
                yield from (base.file for base in self._bases(Symbol(file, at)) if base)

    def _evaluate(self, expression: Expression, file: str, scope: int) -> Value:
        key = (expression, file, scope)
        if not expression or key in self._active or len(self._active) > _DEPTH:
            return None
        self._active.add(key)
        try:
            value = self._first(expression[0], file, scope)
            for part in expression[1:]:
                if value is None or (value == FOREIGN and part != expression[-1]):
                    return None  # What a library returns may well be one of the project's objects.
                value = self._member(value, part.removesuffix("()"))
                value = self._called(value) if part.endswith("()") else value
            return value
        finally:
            self._active.remove(key)

    def _first(self, part: str, file: str, scope: int) -> Value:
        language, name = self.names(file).language, part.removesuffix("()")
        if part in (UNKNOWN, FOREIGN):
            return FOREIGN if part == FOREIGN else None
        if part in language.supers:
            own = self._own_class(file, scope)
            return next((base or FOREIGN for base in self._bases(own)), None) if own else None
        if name in language.selves and (own := self._own_class(file, scope)):
            return own
        found = self._look_up(name, file, scope)
        value = found[0] if found else None
        if found is None and name not in language.selves and language.reach != "anywhere":
            value = FOREIGN
        return self._called(value) if part.endswith("()") else value

    def _called(self, value: Value) -> Value:
        """The value that calling this value returns. A class stands for its instances too."""
        if not isinstance(value, Symbol):
            return None
        one = self.definition(value)
        return value if one.kind in TYPES else self._evaluate(one.returns, value.file, value.at)

    def _own_class(self, file: str, scope: int) -> Symbol | None:
        definitions = self._outlines[file].definitions
        while scope != TOP:
            one = definitions[scope]
            if one.kind in ("class", "interface"):
                return Symbol(file, scope)
            if one.kind == "extension" or (one.owner and one.scope == TOP):
                found = self._evaluate((one.owner or one.name,), file, TOP)
                return found if isinstance(found, Symbol) else None
            scope = one.scope
        return None

    def _look_up(self, name: str, file: str, scope: int) -> tuple[Value] | None:
        """Look a name up from this scope outwards. Returns its value in a tuple, where None is an
        unknown value; or None if nothing has that name."""
        names, start = self.names(file), scope
        while scope != TOP:
            one = names.outline.definitions[scope]
            is_visible = one.kind not in TYPES or scope == start
            if is_visible and (found := self._local(name, file, scope)):
                return found
            if names.language.implicit and (one.kind in TYPES or (one.owner and one.scope == TOP)):
                own = self._own_class(file, scope)
                if found := own and self._in_class(own, name, set()):
                    return found
            scope = one.scope
        return self._in_file(name, file) or self._beyond_file(name, file)

    def _local(self, name: str, file: str, scope: int) -> tuple[Value] | None:
        names = self.names(file)
        at, bindings = names.defined.get((scope, name)), names.bound.get((scope, name), [])
        one = None if at is None else names.outline.definitions[at]
        if at is not None and one is not None and one.kind not in ("constant", "property"):
            return (Symbol(file, at),) if one.owner or one.kind != "method" else None
        if at is not None and one is not None and one.kind == "property":
            return (self._called(Symbol(file, at)),)
        values = (self._evaluate(one.value, file, one.written_in) for one in bindings)
        if value := next(filter(None, values), None):
            return (value,)
        if at is not None:
            return (Symbol(file, at),)
        return (None,) if bindings else None

    def _in_file(self, name: str, file: str) -> tuple[Value] | None:
        """Look a name up among those that the file defines or imports at its top level."""
        key, names = (file, name), self.names(file)
        if key in self._active:
            return None
        self._active.add(key)
        try:
            if (TOP, name) not in names.defined and name in names.imported:
                return (self._imported(names.imported[name], file),)
            starred = (self._in_module(Module(star, file), name) for star in names.stars)
            return self._local(name, file, TOP) or next(filter(None, starred), None)
        finally:
            self._active.remove(key)

    def _beyond_file(self, name: str, file: str) -> tuple[Value] | None:
        language = self.names(file).language
        found = self._tops.get((language.family, name), []) if language.reach != "file" else []
        if language.reach == "folder":
            peers = self._modules.peers[language.family, posixpath.dirname(file)]
            return self._among(peers, name)
        nearest = _nearest([one for one in found if one == self._parts(one)[0]], file)
        return self._local(name, nearest.file, TOP) if nearest else None

    def _parts(self, symbol: Symbol) -> list[Symbol]:
        """Each piece of a partial class, or else the symbol alone."""
        one, language = self.definition(symbol), self.names(symbol.file).language
        if not (language.partial and one.scope == TOP and "partial " in one.signature):
            return [symbol]
        # Its pieces lie side by side, whereas a class of the same name is in another namespace.
        folder = posixpath.dirname(symbol.file)
        tops = self._tops[language.family, one.name]
        return [top for top in tops if posixpath.dirname(top.file) == folder] or [symbol]

    def _among(self, files: Iterable[str], name: str) -> tuple[Value] | None:
        return next(filter(None, (self._local(name, file, TOP) for file in files)), None)

    def _files(self, module: Module) -> list[str]:
        language = self.names(module.importer).language
        return self._modules.find(module.name, module.importer, language)

    def _imported(self, one: Import, file: str) -> Value:
        module, language = Module(one.module, file), self.names(file).language
        if not one.name:
            return module if self._files(module) else FOREIGN
        if found := self._in_module(module, one.name):
            return found[0]
        if language.reach == "anywhere":
            # Files need not be named after what they hold, but their folder is after its package.
            last = one.module.replace("::", ".").rpartition(".")[2].lower()
            tops = self._tops.get((language.family, one.name), [])
            own = [top for top in tops if f"/{last}/" in f"/{top.file.lower().replace('.', '/')}"]
            return _nearest(own or (tops if self._files(module) else []), file) or FOREIGN
        return None if self._files(module) else FOREIGN

    def _in_module(self, module: Module, name: str) -> tuple[Value] | None:
        files, language = self._files(module), self.names(module.importer).language
        if language.folders:
            return self._among(files, name)
        for file in files:
            if found := self._in_file(name, file):
                return found
            if name == "default" and self.names(file).language.embeds:
                return (Module(module.name, module.importer),)
            # A class is imported from, as well as imported, in `import static Class.member`.
            whole = self._local(posixpath.splitext(posixpath.basename(file))[0], file, TOP)
            if language.implicit and whole and isinstance(whole[0], Symbol):
                return self._in_class(whole[0], name, set())
        dot = "" if module.name.endswith(".") else "."
        inner = Module(f"{module.name}{dot}{name}", module.importer)
        if "/" in module.name or not (files := self._files(inner)):
            return None
        return (self._among(files, name) if language.reach == "anywhere" else None) or (inner,)

    def _member(self, value: Symbol | Module | str, name: str) -> Value:
        if isinstance(value, str):
            return FOREIGN
        if isinstance(value, Module):
            found = self._in_module(value, name)
            return found[0] if found else None
        if self.definition(value).kind not in TYPES:
            return None
        if found := self._in_class(value, name, set()):
            return found[0]
        return FOREIGN if None in self._bases(value) else None

    def _in_class(self, symbol: Symbol, name: str, seen: set[Symbol]) -> tuple[Value] | None:
        if symbol in seen:
            return None
        seen.add(symbol)
        own = self._local(name, symbol.file, symbol.at)
        if own and own[0] is not None:
            return own
        family = self.names(symbol.file).language.family
        loose = self._loose.get((family, f"{self.definition(symbol).name}.{name}"), [])
        if mine := [one for one in loose if self._own_class(*one) == symbol]:
            return (mine[0],)
        others = [*self._parts(symbol), *self._bases(symbol)]
        inherited = (self._in_class(other, name, seen) for other in others if other)
        return next(filter(None, inherited), own)

    def _bases(self, symbol: Symbol) -> list[Symbol | None]:
        """The base classes of a class, with None for each that is outside the project."""
        family, one = self.names(symbol.file).language.family, self.definition(symbol)
        extensions = self._loose.get((family, one.name), []) if one.kind != "extension" else []
        values = [
            self._evaluate(base, part.file, self.definition(part).scope)
            for part in (symbol, *extensions)
            for base in self.definition(part).bases
        ]
        return [value if isinstance(value, Symbol) else None for value in values]


def _nearest(symbols: list[Symbol], file: str) -> Symbol | None:
    """The symbol whose file is closest, unless another file is just as close."""
    ranked = sorted(symbols, key=lambda symbol: -shared(symbol.file, file))
    tied = {one.file for one in ranked if shared(one.file, file) == shared(ranked[0].file, file)}
    return ranked[0] if len(tied) == 1 else None
