"""Take a shell's start-up warnings and a runner's banner out of the output of failed calls.

Such a line is recognised because it opens the output of several programs, which then end in
different ways.
"""

from collections import defaultdict

from msgspec.structs import replace

from plantrack.analysis.causes import cause, masked
from plantrack.analysis.language import commands
from plantrack.analysis.records import Call

_OPENING_LINES = 4
_SEVERAL = 3


def _openings(call: Call) -> list[str]:
    if not call.command or call.outcome != "error":
        return []
    lines = call.detail.splitlines()[:_OPENING_LINES]
    return [line for line in lines if line[:1].strip() and not line.startswith("Exit code")]


def _banners(calls: list[Call]) -> set[str]:
    programs: dict[str, set[str]] = defaultdict(set)
    endings: dict[str, set[str]] = defaultdict(set)
    for call in calls:
        for line in _openings(call):
            # A missing service or module does open the output of many programs.
            if cause(line, "any").kind not in ("service", "module", "busy", "exception", "code"):
                programs[masked(line)].update(
                    words[0] for words in commands.every(call.command)[:1]
                )
                endings[masked(line)].add(masked(call.detail.strip().splitlines()[-1]))
    return {line for line in programs if min(len(programs[line]), len(endings[line])) >= _SEVERAL}


def without_start_up_lines(calls: list[Call]) -> list[Call]:
    banners = _banners(calls)

    def cleaned(call: Call) -> Call:
        unwanted = {line for line in _openings(call) if masked(line) in banners}
        if not unwanted:
            return call
        lines = call.detail.splitlines()
        return replace(call, detail="\n".join(line for line in lines if line not in unwanted))

    return list(map(cleaned, calls))
