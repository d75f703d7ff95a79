"""Parse one line of a plan: its label, checkbox, tags and evidence."""

from __future__ import annotations

import re
import unicodedata

_LABELS = {
    "goal": r"goals?|objectives?|aim|purpose|objectifs?|but|目标",
    "criteria": r"(?:acceptance|success|exit|completion) criteri(?:a|on)|acceptance|criteri(?:a|on)"
    r"|done when|done means|definition of done|crit[eè]res?(?: d['’]acceptation| de succ[eè]s)?"
    r"|termin[eé] quand|验收标准|验收条件",
    "decisions": r"(?:key |design )?d[eé]cisions?|decided|决策",
    "tasks": r"(?:sub-?)?tasks|to-?dos?|(?:implementation |next )?steps|checklist|phases|milestones"
    r"|(?:proposed |required )?changes(?: to make| needed| required)?|implementation"
    r"|(?:implementation )?plan|t[aâ]ches|[eé]tapes|[aà] faire|任务|子任务",
    "evidence": r"evidence|proof|preuves?|证据",
    "other": r"notes?|context|contexte|background|overview|summary|r[eé]sum[eé]|risks?|risques?"
    r"|out of scope|non-goals?|references?|links|(?:open )?questions|assumptions|dependencies"
    r"|(?:table of )?contents|status|owner|date|estimate|说明"
    r"|(?:key |critical )?files?(?: to (?:modify|change|create)| changed| modified)?"
    r"|problems?|root cause|analysis|current (?:state|behaviou?r)|benefits|rationale"
    r"|what we(?:['’]re| are) not doing|not (?:doing|in scope)|won['’]t do|hors p[eé]rim[eè]tre"
    r"|risks? (?:and|&) mitigations?|alternatives(?: considered)?|constraints|trade-?offs"
    r"|rollback(?: plan)?",
}
_NAMED = "|".join(f"(?P<{kind}>{names})" for kind, names in _LABELS.items())
_LABEL = re.compile(rf"(?i)[^\w\\(\[`]*(?:\d+[.)] )?(?:{_NAMED})[*_]*\s*(?:$|[:：](?:\*\*|__)?)")
_BOXES = {
    "todo": ("[ ]", "[]", "☐", "⬜", "🔲", "⏳"),
    "done": ("[x]", "[X]", "[✓]", "[✔]", "☑", "☒", "✅", "✓", "✔"),
    "in_progress": ("[~]", "[/]", "[>]", "🔄", "🚧"),
    "cancelled": ("[-]",),
}
_ENDINGS = {
    "background": "background",
    "subagent": "sub-?agent",
    "in_progress": "in[ _]progress|wip|en cours|active",
    "done": "done|completed?|fait|termin[eé]e?",
    "cancelled": "cancell?ed|dropped|annul[eé]e?",
}
_ENDING = re.compile(r"(?i)\s*[*_`]*(?<![\\\w])[(\[]([\w ,é-]+)[)\]][*_`]*$")
# `set up CI -- DONE`, or `Phase 1 ✅ COMPLETE`.
_SHOUTED = re.compile(r"(?:\s[—–-]+|\s*[✅🚧🔄])\s*[*_]*(DONE|COMPLETED?|IN PROGRESS|WIP)[*_]*$")
_INLINE_EVIDENCE = re.compile(rf"(?i)\s(?:[—–-]+\s*|\()(?:{_LABELS['evidence']})\s*[:：]\s*(.*)$")
STEP = re.compile(r"(?i)[\W_]*(?:(?:step|task|t[aâ]che) \d+|\d+[.):] |\d+(?:\.\d+)+\.? )")
NUMBERED = re.compile(r"(?i)\W*(?:phase|fase|milestone|stage|sprint|[eé]tape|jalon|阶段)(?:\b|\d)")


def label(text: str) -> tuple[str, str]:
    """Split a line into its label's kind and the rest: `**Goal:** log in` gives ("goal", "log in").
    A line with no label gives ("", the line)."""
    match = _LABEL.match(text)
    if match is None:
        return "", text
    kind, rest = next(kind for kind in _LABELS if match[kind]), text[match.end() :].strip()
    # `Plan: search` is a title, and announces no list.
    return ("", text) if kind == "tasks" and rest else (kind, rest)


def clean(text: str) -> str:
    """The text without bold markers and backslash escapes, except inside code spans."""
    token = (
        r"\\(?P<escaped>[^\w\s]|_)|`[^`]*`|(?<![\w*/])\*\*(?P<bold>[^\s*/].{0,500}?)\*\*(?![\w*/])"
    )

    def plain(match: re.Match[str]) -> str:
        return match["escaped"] or (clean(match["bold"]) if match["bold"] else match[0])

    return unicodedata.normalize("NFC", " ".join(re.sub(token, plain, text).split()))


class Marked:
    """A plan's line, split into its `status`, `tags`, `evidence` and remaining `text`."""

    def __init__(self, text: str) -> None:
        self.status = ""  # empty when the line has no box
        self.tags: list[str] = []
        self.evidence = ""
        text = self._without_box(text.replace("\ufe0f", "").strip())
        proof = _INLINE_EVIDENCE.search(text)
        if proof:
            closed = proof[0].lstrip().startswith("(")
            self.evidence = clean(proof[1].removesuffix(")") if closed else proof[1])
            text = text[: proof.start()]
        text = self._without_endings(text)
        struck = re.fullmatch(r"~~(.+)~~", text)
        if struck:
            text, self.status = struck[1], "done" if self.status == "done" else "cancelled"
        self.raw = text
        self.text = clean(text)

    def _without_box(self, text: str) -> str:
        for status, boxes in _BOXES.items():
            for box in boxes:
                if text.startswith(box) and not text.startswith(f"{box}("):
                    self.status = status
                    # A star right after the box marks the task as optional.
                    return re.sub(r"^\* ", "", text[len(box) :]).strip()
        return text

    def _without_endings(self, text: str) -> str:
        ticked = text.endswith(("✅", "✓", "✔")) and not text[:-1].endswith("\\")
        if ticked and self.status in ("", "done"):
            self.status, text = "done", text[:-1].strip()
        while (ending := _ending(text)) and ending.start():
            meant = [_meaning(word.strip()) for word in ending[1].split(",")]
            if not all(meant):
                break
            self.tags = sorted({*self.tags, *(one for one in meant if one not in _BOXES)})
            if self.status in ("", "todo"):
                self.status = next((one for one in meant if one in _BOXES), self.status)
            text = text[: ending.start()]
        return text


def _ending(text: str) -> re.Match[str] | None:
    start = max(len(text) - 80, 0)
    return _ENDING.search(text, start) or _SHOUTED.search(text, start)


def _meaning(word: str) -> str:
    return next((key for key, sign in _ENDINGS.items() if re.fullmatch(sign, word, re.I)), "")
