"""Check an edit that a model suggests, above all that it loses no fact."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from plantrack.analysis.language.sentences import inert, is_negative, listed
from plantrack.analysis.language.subjects import subject
from plantrack.core.base.errors import PlanTrackError
from plantrack.core.base.redact import redact
from plantrack.core.base.text import one_line
from plantrack.core.shell.checks import matches
from plantrack.hosts import HOSTS
from plantrack.instructions import claims, mending, moving, revision
from plantrack.instructions.markdown import MOST_CHARACTERS
from plantrack.instructions.moving import Target
from plantrack.instructions.passages import Passage
from plantrack.instructions.review import Instructions
from plantrack.instructions.revision import MOVE, REMOVE, REWRITE, Revision, Twin
from plantrack.instructions.rules import Rule, sentences_of

_KEPT = 0.4  # of a sentence's words, for it to count as reworded and not dropped
_SAID_AGAIN = 0.85  # of a rule's words, in the other rule


@dataclass(frozen=True)
class Suggestion:
    type: str
    passage: Passage
    reason: str
    text: str = ""  # the new wording; for a move to a skill, its task
    to: str = ""  # where to move it
    has_evidence: bool = False  # moments, since it was written, show that it is wrong


def _are_for_different_hosts(file: str, other: str) -> bool:
    """Whether each is another host's own file. One program of a host may read both, as Copilot CLI
    reads CLAUDE.md, while its editor plugin and its reviews read only their own."""
    owners = [
        {name for name, host in HOSTS.items() if matches(host.instruction_globs, path)}
        for path in (file, other)
    ]
    return other != "AGENTS.md" and all(owners) and owners[0].isdisjoint(owners[1])


class Vetter:
    """Turns suggested edits of rules into revisions. An unsafe one raises a `PlanTrackError` that
    says why."""

    def __init__(
        self, files: Instructions, hosts: set[str], enforcer: Callable[[Rule], str]
    ) -> None:
        """`enforcer` gives the message of the guard or gate that enforces a rule in every host."""
        self.files, self.hosts, self.enforcer = files, hosts, enforcer
        self._rules = {rule.place: rule for rule in files.rules}

    def revision(self, suggested: Suggestion) -> Revision:
        passage = suggested.passage
        if passage.section:
            raise PlanTrackError("PlanTrack wrote that line; `retro undo` takes it out")
        if suggested.type == MOVE:
            return self.move(passage, Target(suggested.to, suggested.text), suggested.reason)
        lines = "\n".join(revision.own_lines(passage, self.files.documents[passage.file]))
        if len(passage.source) > MOST_CHARACTERS or "<!--" in lines or redact(lines) != lines:
            raise PlanTrackError("the model was not shown all that the line says")
        return self._removal(suggested) if suggested.type == REMOVE else self._rewrite(suggested)

    def move(self, passage: Passage, target: Target, reason: str) -> Revision:
        document = self.files.documents[passage.file]
        hosts = [HOSTS[name] for name in self.files.readers(passage.file) if name in self.hosts]
        if self.hosts.isdisjoint(document.hosts):
            raise PlanTrackError("no host in use loads it at the start")
        edit, move = moving.plan(passage, target, document, hosts, self.files.tree)
        description = move.head if target.task else []
        if len("".join(edit.new + description)) >= len("".join(edit.old)):
            raise PlanTrackError("every request would load as much as before")
        what = "the section " if passage.kind == "heading" else ""
        text = f'Move {what}"{one_line(passage.text, 200)}" to {listed(move.files)}'
        return Revision(MOVE, passage.place, edit, text, reason, move)

    def _live_names(self, passage: Passage) -> list[str]:
        """The passage's code spans and links, except those that name a dead path or script."""
        dead = [fault.named for fault in self.files.dead_in(passage)]
        names = passage.code_spans + passage.links + re.findall(r"https?://\S*\w", passage.prose)
        return [name for name in names if not any(one in name for one in dead)]

    def _rewrite(self, suggested: Suggestion) -> Revision:
        passage, text = suggested.passage, inert(suggested.text, mentions=False)
        document = self.files.documents[passage.file]
        if not text or text in (passage.source, passage.text):
            raise PlanTrackError("it changes nothing")
        if passage.kind == "row" and text.count("|") != passage.source.count("|"):
            raise PlanTrackError("it would break the table")
        if self.files.tree.paths.intersection(document.imported(passage)):
            raise PlanTrackError("the line imports a file")
        if faults := claims.faults(text, self.files.tree, document.path):
            raise PlanTrackError(faults[0].rstrip("."))
        dead = [fault.named for fault in self.files.dead_in(passage)]
        lost = [f"`{name}`" for name in self._live_names(passage) if name not in text]
        for sentence in sentences_of(passage.text):
            words = subject(sentence)
            is_kept = len(words & subject(text)) >= _KEPT * len(words)
            if not is_kept and not any(name in sentence for name in dead):
                lost.append(f'"{one_line(sentence, 60)}"')
        # Evidence that a rule is wrong lets its words go, and never a link.
        if lost and (
            not suggested.has_evidence or any(f"`{one}`" in lost for one in passage.links)
        ):
            raise PlanTrackError(f"it would lose {lost[0]}")
        new = revision.laid_out(text, revision.own_lines(passage, document))
        edit = revision.replacing(passage, document, new)
        return Revision(REWRITE, passage.place, edit, text, suggested.reason)

    def _says_all(self, other: str, passage: Passage) -> bool:
        words, numbers = subject(passage.text), re.findall(r"\d+", passage.prose)
        has_names = all(name in other for name in self._live_names(passage) + numbers)
        return has_names and len(words & subject(other)) >= max(_SAID_AGAIN * len(words), 1)

    def as_repeat(self, passage: Passage) -> Revision | None:
        """An edit that removes the passage, if another rule says all the same to every host that
        loads it. Otherwise None."""
        hosts = set(self.files.readers(passage.file)) & self.hosts
        for other in self.files.rules:
            is_loaded = other.file == passage.file or (
                not other.is_scoped
                and not _are_for_different_hosts(passage.file, other.file)
                and hosts <= set(self.files.documents[other.file].hosts)
            )
            has_same_condition = bool(other.condition) and other.condition == passage.lead_in
            is_as_wide = not other.is_limited or has_same_condition
            agrees = is_negative(other.text) == is_negative(passage.text)
            if other.place == passage.place or not (is_loaded and is_as_wide and agrees):
                continue
            source = self.files.passages.get(other.place)
            if source and self._says_all(source.source, passage):
                documents = self.files.documents
                reason = f"{other.place} says the same"
                found = mending.removal(passage, documents[passage.file], reason)
                found.twin = Twin(other.place, revision.own_lines(source, documents[other.file]))
                return found
        return None

    def is_enforced(self, passage: Passage) -> bool:
        """Whether a guard or a gate enforces the passage's rule, with a message that says all that
        the passage does."""
        rule = self._rules.get(passage.place)
        message = self.enforcer(rule) if rule else ""
        return bool(message) and self._says_all(message, passage)

    def _removal(self, suggested: Suggestion) -> Revision:
        passage, reason = suggested.passage, suggested.reason
        document = self.files.documents[passage.file]
        if passage.has_children:
            raise PlanTrackError("other lines depend on it")
        if repeat := self.as_repeat(passage):
            return repeat
        if self.is_enforced(passage):
            return mending.removal(passage, document, reason)
        is_dead = bool(self.files.dead_in(passage))
        if not is_dead and not suggested.has_evidence:
            raise PlanTrackError("nothing shows that it is dead, said twice, harmful or enforced")
        is_one_thought = len(sentences_of(passage.text)) == 1 and ";" not in passage.prose
        if not is_one_thought or (self._live_names(passage) and not suggested.has_evidence):
            raise PlanTrackError("the line also says something that still holds")
        return mending.removal(passage, document, reason)
