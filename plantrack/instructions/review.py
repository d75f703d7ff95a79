"""A repository's instruction files, read once: their rules and their faults."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from plantrack.hosts import HOSTS
from plantrack.hosts.base import Host
from plantrack.instructions import ages, documents, paths, scripts, statements
from plantrack.instructions.documents import Document
from plantrack.instructions.faults import Fault
from plantrack.instructions.markdown import rules_in, shown, with_context
from plantrack.instructions.passages import Passage
from plantrack.instructions.rules import Rule
from plantrack.instructions.tree import Tree


class Instructions:
    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.documents = {one.path: one for one in documents.find(tree.root, tree.files)}
        self._dead: dict[str, list[Fault]] = {}

    @cached_property
    def _named_and_not_loaded(self) -> list[tuple[Host, Passage]]:
        return list(documents.named_and_not_loaded(list(self.documents.values())))

    def readers(self, file: str) -> list[str]:
        """The hosts that load the file at every start, or whose own file says to read it."""
        told = self._named_and_not_loaded if file == "AGENTS.md" else []
        return self.documents[file].hosts + [host.name for host, _ in told]

    @cached_property
    def rules(self) -> list[Rule]:
        found = []
        for path, document in self.documents.items():
            own = list(rules_in(document.text, path)) if document.passages else []
            if self.readers(path):
                found += ages.dated(own, self.tree.root, path)
            else:
                found += [replace(rule, is_scoped=True) for rule in own]
        found.sort(key=lambda rule: rule.is_scoped)
        return with_context(found)

    @cached_property
    def passages(self) -> dict[str, Passage]:
        """Every passage of every file, by its place (FILE:LINE)."""
        return {one.place: one for file in self.documents.values() for one in file.passages}

    def find(self, text: str, place: str) -> Passage | None:
        """The passage with this text that stood at this place, wherever in its file it is now."""
        file, _, line = place.rpartition(":")
        own = self.documents[file].passages if file in self.documents else []
        same = (one for one in own if shown(one.text) == text)
        return min(same, key=lambda one: abs(one.first - int(line)), default=None)

    def dead(self, document: Document) -> list[Fault]:
        """The paths and the scripts that one file names, and that are not there."""
        if document.path not in self._dead:
            found: dict[tuple[str, str], Fault] = {}
            for fault in (*scripts.faults(document, self.tree), *paths.faults(document, self.tree)):
                found.setdefault((fault.place, fault.named), fault)
            self._dead[document.path] = list(found.values())
        return self._dead[document.path]

    def dead_in(self, passage: Passage) -> list[Fault]:
        own = self.dead(self.documents[passage.file])
        return [fault for fault in own if fault.place == passage.place]

    def _too_large(self) -> Iterator[Fault]:
        for host in HOSTS.values():
            limit = host.instruction_limit()
            for document in self.documents.values():
                data = document.text.encode()
                if limit and host.name in document.hosts and len(data) > limit:
                    line = data[:limit].count(b"\n") + 1
                    text = f"Here it passes {limit:,} bytes, which is too much for {host.title}."
                    yield Fault("too_large", f"{document.path}:{line}", text)

    def _not_imported(self) -> Iterator[Fault]:
        for host, passage in self._named_and_not_loaded:
            text = (
                f"{host.title} does not load AGENTS.md, which this line only names. "
                "Add a line `@AGENTS.md`."
            )
            yield Fault("not_imported", passage.place, text)

    def faults(self) -> list[Fault]:
        return [
            *self._too_large(),
            *self._not_imported(),
            *(fault for document in self.documents.values() for fault in self.dead(document)),
            *statements.contradictions(self.rules, self.documents),
            *statements.duplicates(self.rules, self.documents),
        ]
