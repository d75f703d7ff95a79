"""The edits that git alone justifies."""

import re
from collections import defaultdict
from collections.abc import Iterator

from plantrack.core.base.text import one_line
from plantrack.instructions.documents import Document
from plantrack.instructions.faults import Fault
from plantrack.instructions.passages import Passage
from plantrack.instructions.revision import REMOVE, REWRITE, Revision, own_lines, replacing

_LABEL_WORDS = 10  # in "Deploy to staging with `./ship.sh`"
_SECOND_THOUGHT = re.compile(
    r"(?i)[,;(]|[.!?。] ?\S|\b(?:and|or|but|then|because|since|so|which|not|never|only|must"
    r"|before|after|when|if|unless)\b"
)


def _with_new_names(text: str, faults: list[Fault]) -> str:
    for fault in faults:
        whole = rf"(?<![\w./-]){re.escape(fault.named)}(?![\w-]|[./]\w)"
        text = fault.renamed.join(re.split(whole, text))
    return text


def _only_names_it(passage: Passage, document: Document, faulty: set[str]) -> bool:
    """Whether the passage is one command and a label for it, on which no other line depends."""
    if passage.has_children or "<!--" in "".join(own_lines(passage, document)):
        return False
    if passage.kind == "code":
        block = [one for one in document.passages if one.block == passage.block]
        above = [one.source for one in block if one.last == passage.first - 1]
        is_tied = any(line.startswith("#") or line.endswith(("\\", "&&")) for line in above)
        command, _, label = passage.source.partition("#")
        # The block must keep a command that works.
        others = (one for one in block if one.place not in faulty and one.source[0] != "#")
        is_alone = any(others) and not is_tied
    else:
        command, label = " ".join(passage.code_spans), passage.prose
        is_alone = len(passage.code_spans) == 1 and not passage.links and passage.kind != "heading"
    is_label = len(label.split()) <= _LABEL_WORDS and not _SECOND_THOUGHT.search(label)
    # We cannot tell where a second thought starts in another language.
    is_label = is_label and not re.search(r"[^\W\d_a-zA-Z]", label)
    return is_alone and is_label and not re.search(r"[;&|\\]", command)


def _is_deleted_script(fault: Fault) -> bool:
    is_script = fault.kind == "dead_command" or re.search(r"\.sh$|(?:^|/)scripts/.", fault.named)
    return fault.is_deleted and bool(is_script)


def _is_merged(fault: Fault, passage: Passage, document: Document) -> bool:
    """Whether the path went into one that has its own entry in the same list. Rewriting the name
    would then give two entries for one path, and only a person or a model can join them."""

    def is_entry_for(item: Passage, name: str) -> bool:
        return item.kind == "item" and item.text.startswith((f"`{name}`", f"`{name}/`"))

    siblings = (one for one in document.passages if one.heading == passage.heading)
    has_entry = any(is_entry_for(one, fault.renamed.rstrip("/")) for one in siblings)
    return has_entry and is_entry_for(passage, fault.named)


def removal(passage: Passage, document: Document, reason: str) -> Revision:
    text = f'Remove "{one_line(passage.text, 200)}"'
    return Revision(REMOVE, passage.place, replacing(passage, document, []), text, reason)


def mendings(document: Document, faults: list[Fault]) -> Iterator[Revision]:
    """The edits that git's history justifies: rewrite a path that was renamed, and remove a line
    that only names a deleted script."""
    by_place: dict[str, list[Fault]] = defaultdict(list)
    for fault in faults:
        by_place[fault.place].append(fault)
    faulty = set(by_place)
    for passage in document.passages:
        own = by_place[passage.place]
        if renamed := [
            one for one in own if one.renamed and not _is_merged(one, passage, document)
        ]:
            old = own_lines(passage, document)
            edit = replacing(passage, document, [_with_new_names(line, renamed) for line in old])
            text = one_line(_with_new_names(passage.source, renamed), 400)
            reason = "; ".join(f"`{one.named}` was renamed to `{one.renamed}`" for one in renamed)
            if edit.new != old:
                yield Revision(REWRITE, passage.place, edit, text, reason)
        elif own and _is_deleted_script(own[0]) and _only_names_it(passage, document, faulty):
            yield removal(passage, document, f"`{own[0].named}` was deleted")
