"""Whether a passage claims that what it names is in this repository, today."""

import re
from collections.abc import Iterator

from plantrack.instructions.documents import Document
from plantrack.instructions.passages import Passage

_ELSEWHERE = re.compile(
    r"""(?ix)
      \b(?:that|other|another|separate|sibling|external|upstream|downstream|their|its\ own
         |target|consum\w+|user'?s'?|customer'?s?|generated|new|companion)
        \ (?:\S+\ )?(?:repo|repositor(?:y|ies)|repos|projects?|checkout|codebase)\b
    | \b(?:the|our)\ (?!(?:main|whole|entire|same|current|git|local|root)\ )\S+\ (?:repo|repository)
        \b(?!\ root)
    | [\w`*)]/[\w.-]+[`*)]*\ (?:repo|repository)\b
    | \bgit\ clone\b | \bupstream\b | \b(?:on|in)\ the\ (?:server|container|image|sandbox|vm|host)\b
    """
)
# With these words a sentence says itself that a thing is gone, or has yet to be made.
_GONE_OR_MADE = re.compile(
    r"""(?ix)
      \b(?:(?:re-?)?creat|generat|remov|delet|renam|replac|former|deprecat|previous|retired
         |reintroduc|gitignor|ignored|optional|untracked)
    | \b(?:legacy|no\ longer|instead\ of|used\ to|moved|old|was|were|gone|exists?|present
         |there\ is\ no|(?:not|never|don't)\ (?:add|commit|use|run))\b
    """
)
# With these it may be an example or a plan, unless git shows that the thing was there.
_UNSURE = re.compile(
    r"""(?ix)
      \b(?:output|planned|example|emit|scaffold|artifact|propos|future|temporar)
    | \b(?:produce[sd]?|writes?|written|saves?|saved|add|branch|such\ as|like|will|would|if|unless
         |no|not|never|don't|avoid|runtime|e\.g)\b
    """
)


def _sentence_with(named: str, passage: Passage) -> str:
    """The words of the sentence that names it, without those in code spans."""
    if passage.kind == "code":
        return passage.source.partition(" #")[2]
    parts = re.split(r"(?<!e\.g)[.;!?]\s+|[。；]", passage.text)
    own = next((part for part in parts if named in part), "")
    return re.sub(r"`[^`]*`|\]\([^)]*\)", " ", own).replace(named, " ")


def is_gone_or_made(named: str, passage: Passage) -> bool:
    return bool(_GONE_OR_MADE.search(_sentence_with(named, passage)))


def is_unsure(named: str, passage: Passage) -> bool:
    return bool(_UNSURE.search(_sentence_with(named, passage)))


def _is_disowned(command: str, passage: Passage) -> bool:
    """Whether its sentence says that a command is gone, forbidden or only an example."""
    before = re.split(r"(?<!e\.g)[.;!?]\s", passage.text.partition(command)[0])[-1]
    against = r"(?i)\b(?:no|not|never|don't|avoid|instead of|e\.g|such as|like|if|old)\b"
    gone = r"(?i)\b(?:removed|replace[sd]|formerly|no longer|exists?|available|present)\b"
    return bool(re.search(against, before) or re.search(gone, _sentence_with(command, passage)))


def commands_in(passage: Passage) -> list[str]:
    """The command lines that a passage tells the agent to run."""
    if passage.kind != "code":
        spans = [code for code in passage.code_spans if " " in code or "/" in code]
        return [code for code in spans if not _is_disowned(code, passage)]
    # In a block with no language, "make sure" is a sentence.
    is_prose = not passage.language and len(passage.source.partition("#")[0].split()) > 3
    return [passage.source.removeprefix("$ ")] if passage.is_shell and not is_prose else []


def is_example(passage: Passage) -> bool:
    """Whether what stands above it says that it is an example, or no longer holds."""
    above = f"{passage.heading} {passage.lead_in}"
    words = r"example|e\.g\.|such as|deprecated|removed|deleted|legacy|planned|future|wrong|\bbad\b"
    return re.search(f"(?i){words}|\\bgenerat|\\bcreates\\b|\\boutput", above) is not None


def about_this_repository(document: Document) -> Iterator[tuple[Passage, bool]]:
    """Each passage that names no other place, and whether its section has named one before it."""
    has_named_another = False
    for passage in document.passages:
        is_elsewhere = bool(_ELSEWHERE.search(passage.text[:2000]))
        has_named_another = is_elsewhere or (has_named_another and passage.kind != "heading")
        is_below_another = _ELSEWHERE.search(f"{passage.heading[:200]}\n{passage.lead_in[-400:]}")
        if not is_elsewhere and not is_below_another and not passage.is_generated:
            yield passage, has_named_another
