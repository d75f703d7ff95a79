"""Replay real sessions through ten common guards and a gate, and draw decisions to be read.

    python benchmarks/gates.py [--seed 1] [--count 50] FOLDER=CHECK...

Each FOLDER holds one project's Claude Code transcripts, and CHECK is that project's check. The gate
stands before `git commit` and `git push`. Passes are drawn only from the calls that hold the words
of a guard or of a gated command, since any other call is trivially right. It also lists each run
that opened the gate although its output has a sign of failure.
"""

import argparse
import json
import linecache
import random
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from plantrack.core import dialects
from plantrack.core.base.text import one_line
from plantrack.core.dialects.claude import DIALECT
from plantrack.core.shell import checks, flow, patterns
from plantrack.core.shell.line import Line
from plantrack.core.shell.places import Places
from plantrack.core.shell.replay import Replay, added_worktrees
from plantrack.transcripts import loading
from plantrack.transcripts.screening import redact
from plantrack.transcripts.selection import Selection

GUARDS = [
    "git add -A",
    "git push --force",
    "git commit --no-verify",
    "git commit --amend",
    "git reset --hard",
    "git push origin main",
    "rm -rf",
    "npm install",
    "pip install",
    "sudo",
]
GATED = ("git commit", "git push")
FAILURE = re.compile(
    r"(?m)^(?:FAIL|ERROR)|--- FAIL|\b[1-9]\d* (?:failed|fail)\b|FAILED|task failed"
)

Row = dict[str, Any]


@dataclass
class Findings:
    calls: int = 0
    refusals: list[str] = field(default_factory=list)
    passes: list[str] = field(default_factory=list)
    openings: int = 0
    doubtful_openings: list[str] = field(default_factory=list)


def shown(command: str, longest: int = 330) -> str:
    """A command on one line, cut to `longest`, and without the bodies of its here-documents."""
    return one_line(
        re.sub(r"(?s)(<<-? ?['\"]?(\w+)['\"]?)(.*?)\n.*?\n\2\b", r"\1\3 …", command), longest
    )


def result_of(call: Row) -> tuple[bool | None, str]:
    """Whether a call ended with 0, as a hook would have learnt it, and what it printed."""
    if call["outcome"] != "ok":
        return False, call["detail"] or ""
    record = json.loads(linecache.getline(call["file"], call["result_line"]))
    payload = {"tool_response": record.get("toolUseResult")}
    if ticket := DIALECT.background_ticket(payload):
        return DIALECT.result_in_transcript(ticket, Path(call["file"]).read_bytes()), ""
    return DIALECT.ended_well(payload), DIALECT.output(payload)


class Project:
    def __init__(self, folder: Path, check: str, findings: Findings) -> None:
        facts = loading.load(Selection(transcripts=(folder,), all_projects=True))
        self.calls = facts.calls.sort("ts", "file", "line").collect().to_dicts()
        self.name, self.check, self.findings = folder.parent.name, check, findings
        self.roots = {call["project"] for call in self.calls}
        # A session may begin in a worktree, which lies anywhere.
        for start in {call["file"]: call["cwd"] for call in reversed(self.calls)}.values():
            if Places(start, self.roots).locate(start) is None:
                self.roots.add(start)
        self.guards = {typed: patterns.of_typed(typed) for typed in GUARDS}
        self.replays = [Replay(checks.Gate(check, before)) for before in GATED]
        self.story: list[str] = []  # the latest edits and check runs, printed with a decision

    def replay(self) -> None:
        for call in (call for call in self.calls if call["outcome"] in ("ok", "error")):
            where = Places(call["cwd"], self.roots)
            if call["kind"] == "edit" and call["outcome"] == "ok":
                self._edit(call, where)
            elif call["kind"] == "shell":
                line = flow.read(call["target"], dialects.named("claude").shell(call["tool"], ""))
                self._decide(call, line, where)
                self._run(call, line, where)
                self.roots.update(added_worktrees(line, where))

    def _edit(self, call: Row, where: Places) -> None:
        if place := where.locate(call["target"]):
            for replay in self.replays:
                replay.edited(place.checkout)
            if self.story[-1:] != ["(edits)"]:
                self.story.append("(edits)")

    def _decide(self, call: Row, line: Line, where: Places) -> None:
        text = call["target"]
        self.findings.calls += 1
        stops = [f"guard {typed}" for typed, one in self.guards.items() if one.runs_in(line)]
        is_gated = any(replay.is_gated(line, where) for replay in self.replays)
        for demand in [one for replay in self.replays for one in replay.unmet(line, where)][:1]:
            why = demand.flaw or (demand.change.cause if demand.change else "no pass")
            stops.append(f"gate `{self.check}`: {why}")
        story = self.story[-3:] if is_gated else []
        said = "\n      ".join([f"[{self.name}] {'; '.join(stops)}", *story, f"$ {shown(text)}"])
        screens = [one.screen() for one in self.guards.values()]
        screens += [replay.gate.pattern.screen() for replay in self.replays]
        if stops:
            self.findings.refusals.append(said)
        elif any(patterns.may_match(screen, text) for screen in screens):
            self.findings.passes.append(said)

    def _run(self, call: Row, line: Line, where: Places) -> None:
        parts = self.replays[0].gate.parts
        # Show any command with the check's words as a run, even if the gate does not count it.
        bare = shown(call["target"], longest=100_000)
        is_near = any(patterns.may_match(part.screen(), bare) for part in parts)
        is_near = is_near or bool(checks.attempts(parts, line, where))
        ended_well, output = result_of(call) if is_near else (call["outcome"] == "ok", "")
        for replay in self.replays:
            replay.ran(line, where, ended_well)
        if is_near:
            self.story.append(f"(ended well: {ended_well}) {shown(call['target'])[-150:]}")
        if ended_well and any(not one.flaw for one in checks.attempts(parts, line, where)):
            self.findings.openings += 1
            if sign := FAILURE.search(output):
                printed = one_line(redact(output[max(sign.start() - 60, 0) :][:200]))
                self.findings.doubtful_openings.append(f"{shown(call['target'])}\n      {printed}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("projects", nargs="+", metavar="FOLDER=CHECK")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=50)
    options, findings = parser.parse_args(), Findings()
    for project in options.projects:
        folder, _, check = project.partition("=")
        Project(Path(folder), check, findings).replay()
    draw = random.Random(options.seed)
    for title, found in (("Refusals", findings.refusals), ("Passes", findings.passes)):
        print(f"\n{title}: {len(found):,} of {findings.calls:,} shell calls")
        for number, said in enumerate(draw.sample(found, min(options.count, len(found))), 1):
            print(f"{number:>3} {said}")
    doubtful = findings.doubtful_openings
    print(f"\nRuns that counted: {findings.openings:,}, with a sign of failure: {len(doubtful)}")
    for said in doubtful:
        print(f"  $ {said}")


if __name__ == "__main__":
    main()
