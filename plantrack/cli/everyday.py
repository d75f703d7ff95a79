"""The commands as most often typed, run without typer, whose start is half a warm `stats`."""

from plantrack.cli import stats_run
from plantrack.transcripts.selection import Selection

STATS_DAYS = 14
RETRO_DAYS = 7
HITS = 10


def run(words: list[str]) -> bool:
    """False leaves the words to typer, as any doubt does."""
    everywhere = "--all-projects" in words
    match [word for word in words if word != "--all-projects"]:
        case ["stats"]:
            stats_run.run(Selection(all_projects=everywhere, default_days=STATS_DAYS))
        case ["recall", *text] if text and not any(word.startswith("-") for word in text):
            stats_run.recall(Selection(all_projects=everywhere, default_days=None), text, HITS)
        case ["retro"]:
            from plantrack.cli import retro_run

            chosen = Selection(all_projects=everywhere, default_days=RETRO_DAYS)
            retro_run.run(chosen, retro_run.ModelFlags())
        case _:
            return False
    return True
