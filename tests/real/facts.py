"""What PlanTrack's readers find in the transcripts that a real program wrote."""

import json

from tests.real.mock import USAGE


def measured(plantrack, program):
    def ask(command):
        return json.loads(plantrack(command, "--transcripts", program.transcripts, "--json").stdout)

    usage = ask("stats")["usage"]
    counts = {key: usage[key] for key in ("prompts", "tool_errors", "denials", "tokens")}
    return counts | {"errors": [one["signature"] for one in ask("extract")["tool_errors"]]}


def tokens_of(replies):
    return {name: count * replies for name, count in USAGE.items()} | {"cache_write": 0}
