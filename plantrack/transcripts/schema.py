"""The five fact tables: all that the rest of PlanTrack knows of any host's transcripts.

Every text is redacted, then shortened. A shortened text keeps its start and its end, joined by
`CUT`. Within one file, `line` gives the order of events; timestamps can go backwards.
"""

import polars as pl

from plantrack.transcripts.rows import CUT as CUT

TIME = pl.Datetime("us", "UTC")

Columns = dict[str, pl.DataType]

COMMON: Columns = {
    "id": pl.String(),  # the same for a thing written twice, in any file, on any run
    "host": pl.String(),
    "session": pl.String(),  # a subagent's facts carry its parent's session
    "agent": pl.String(),  # null in the main conversation, else the subagent's id
    "agent_type": pl.String(),  # the subagent's name, where the host records it
    "scripted": pl.Boolean(),  # a headless session, with nobody at the keyboard
    "cwd": pl.String(),
    "project": pl.String(),  # the repository that `cwd` belongs to, worktrees folded in
    "ts": TIME,
    "file": pl.String(),
    "line": pl.Int64(),  # from 1
    "branch": pl.String(),  # git's, where the host records it
    "skill": pl.String(),  # the skill or saved command that was running
}

# What a person typed.
PROMPTS: Columns = COMMON | {
    "kind": pl.String(),  # plain, beside_tool_result, queued_attachment, queued_only
    "text": pl.String(),  # up to 1,500 + 500 characters, line breaks kept
    "chars": pl.Int64(),  # length before shortening
    "unattended": pl.Boolean(),  # the host was set to run tools without asking
}

# One model response, however many lines hold it. `line` is the first of them.
TURNS: Columns = COMMON | {
    "model": pl.String(),
    "text": pl.String(),  # what it said to the person, up to 300 + 300 characters
    "input": pl.Int64(),  # cached tokens excluded
    "output": pl.Int64(),
    "cache_read": pl.Int64(),
    "cache_write": pl.Int64(),  # of both kinds
    "cache_write_1h": pl.Int64(),  # the part of `cache_write` that is kept for an hour
    "cost_usd": pl.Float64(),  # priced when loaded; null for an unknown model
    "output_usd": pl.Float64(),  # the part of the cost that is for `output`
    "cached_rate": pl.Float64(),  # dollars for one token of `cache_read`
    # null for a step of the conversation, else advice (from a second model), compaction, or
    # other (one more request of the host's own)
    "purpose": pl.String(),
    # The tokens that the first request of this file's main conversation read; 0 if that is not
    # known. Null in rows of store formats 1 and 2, which hold no sizes.
    "first_context": pl.Int64(),
    "heard_bytes": pl.Int64(),  # of prompts and the host's notices, since the turn before
    "reply_bytes": pl.Int64(),  # of its words, thoughts and calls; 0 where the reader omits it
}

# One tool call with its outcome. `line` and `ts` are the call's.
CALLS: Columns = COMMON | {
    "tool": pl.String(),  # the host's own name
    "kind": pl.String(),  # shell, edit, read, search, web, agent, skill, plan, ask, other
    # shell: the whole command. edit, read: the paths, one a line. skill, agent: its name.
    # Otherwise a short form of the main argument.
    "target": pl.String(),
    # ok, error, rejected (by a person), denied (by a policy or hook), interrupted,
    # cancelled (a parallel call failed), pending (no result yet), unknown (the host records none)
    "outcome": pl.String(),
    # error, denied: the result, up to 2,000 + 4,000 characters. rejected: the person's reason.
    "detail": pl.String(),
    "exit_code": pl.Int64(),
    "result_line": pl.Int64(),
    "result_ts": TIME,
    "approval": pl.String(),  # auto (by a setting), asked (by a person), null (not recorded)
    "result_bytes": pl.Int64(),  # of the result, as the model got it
    "ranged": pl.Boolean(),  # read: it asked for a part of the file
}

# Other moments of a main conversation.
MARKS: Columns = COMMON | {
    # interruption, compaction, shell (a command that the person ran in shell mode),
    # command (a slash command), start (a session's first message, whatever that is),
    # title (the host's name for the session), name (the person's own)
    "kind": pl.String(),
    "text": pl.String(),  # shell: the command. command: its name without "/", then its arguments
    "detail": pl.String(),  # shell: what it printed, up to 500 + 500 characters
}

# What the host put before the first request of a main conversation, where it records that.
LOADS: Columns = COMMON | {
    # instructions (a file), skill, subagent (their lines in a list), plugin (its lines in both),
    # mcp (a server's tools and instructions), hook, host (its tools and notices), system (its
    # prompt: a host that records this has recorded everything)
    "kind": pl.String(),
    "name": pl.String(),
    "bytes": pl.Int64(),
}

TABLES: dict[str, Columns] = {
    "prompts": PROMPTS,
    "turns": TURNS,
    "calls": CALLS,
    "marks": MARKS,
    "loads": LOADS,
}
