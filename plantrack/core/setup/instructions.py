"""What an agent is told about PlanTrack: in AGENTS.md, or by the plugin's start hook."""

from __future__ import annotations

# What an agent may run without asking. None runs a command, or writes outside the journal.
HARMLESS = (
    *("bug", "attempt", "decide", "pitfall", "question", "note", "checkpoint", "task add"),
    *("status", "bugs", "attempts", "decisions", "pitfalls", "questions", "inbox", "threads"),
    *("guards", "guides", "sessions", "search", "log"),
)
HARMLESS_ALONE = ("plan", "--help")


def instructions(cli: str) -> str:
    return f"""\
## PlanTrack

This project keeps a journal. Its state reaches you at each start and compaction, in a block headed
`[PlanTrack]`. If you have no such block, run `{cli} status` before anything else.

- Decisions bind: do not undo one, or build what it ruled out. Leave parked threads' files alone.
- Record these yourself, as they come up: `{cli} decide "what, and why"`,
  `{cli} bug "what is broken"`, `{cli} pitfall "the trap"`, `{cli} question "…"`.
- Before fixing a bug, read `{cli} attempts b1`, then say `{cli} attempt b1 "hypothesis"`.
  Once it is fixed, stop at `{cli} bug b1 to_verify`: only a person verifies.
- Never edit the files under `.plantrack/`. `{cli} --help` lists the other commands. If it offers
  `learn`, use that when you had to dig to understand some code, and `check-diff` before a PR.
"""
