"""Tell corrections from other prompts, by their words and by their place.

Each sign has a weight, and a prompt is a correction when its signs add up to `THRESHOLD`.
"""

import re

import polars as pl

from plantrack.analysis.context import in_context
from plantrack.analysis.language import commands, cues
from plantrack.analysis.language.sentences import PASTED
from plantrack.transcripts import Facts

THRESHOLD = 1.75

WEIGHTS = {
    # In the person's own words.
    "reproach": 2.5,  # "I told you", "that's wrong"
    "refusal": 2.0,  # opens with "no"
    "persists": 2.5,  # "still", "same error"
    "symptom": 1.5,  # "doesn't load"
    "objection": 1.5,  # "are you sure?"
    "hedge": 2.0,  # "yes, but"
    "doubt": 1.25,  # "hmm", "wait"
    "taste": 1.25,  # "too long"
    "retract": 1.25,  # "remove that", "we already have one"
    "redirect": 0.75,  # "instead"
    "reminder": 1.0,  # "remember to"
    "prohibit": 1.0,  # "don't", at the start of a clause
    "forbids": 1.0,  # and at the very start of the prompt
    "approval": -0.75,  # opens with "great", and no "but" follows
    "routine": -1.5,  # "continue", or a request to be told something
    "long": -0.75,  # a new brief holds cues by chance
    # Around them.
    "pasted_error": 1.5,
    "names_command": 1.5,  # names a flag of the command just run, or its rival
    "after_work": 0.5,  # the agent had just edited a file, or claimed success
    "stopped": 1.75,  # follows an interruption or a rejection
    "mid_turn": 0.5,  # typed while the agent was working
    "answers": -1.0,  # a "no" to the agent's question
    "concession": 1.5,  # the agent replies "you're right"
    "diagnosis": 0.5,  # or "I see the problem"
}
_WORDS = tuple(WEIGHTS)[: tuple(WEIGHTS).index("forbids")]

ERROR = (
    r"(?m)[a-z](?:Error|Exception):|(?:^|[ \[])(?:[Ee]rror|ERROR|fatal|panic|FAIL(?:ED)?)"
    r"(?:[:\[\]]|\t| TS)"
    r"|^Traceback |npm ERR!|command not found|exit(?:ed with)? (?:code|status) [1-9]|^--- FAIL"
)


def _names_command() -> pl.Expr:
    ran = pl.col("ran")

    def words_after(command: pl.Expr) -> pl.Expr:
        """The prompt's words where `command` holds, and otherwise null, which searches skip."""
        return pl.when(command).then("words")

    flag = r" --?[A-Za-z][\w-]*"
    text = pl.col("text").str.slice(0, 320)
    # Few prompts hold a flag, and extracting is far slower than looking.
    both = text.str.contains(flag) & (ran != "")
    typed, given = (pl.when(both).then(one).str.extract_all(flag) for one in (text, ran))
    named = [typed.list.set_intersection(given).list.len() > 0]
    for habit in commands.HABITS:
        used = " ".join(habit.pattern["command"])
        if "any" in habit.pattern:
            used += (
                f"[^;&|]* (?:{'|'.join(map(re.escape, habit.pattern['any']))})(?:[a-zA-Z]?\\s|$)"
            )
        topic = cues.pattern(habit.name, "topics")
        named.append(words_after(ran.str.contains(used)).str.contains(topic))
    tool = f"({'|'.join(one for one in commands.TOOLS if one not in commands.EVERYDAY)})"
    own, rival = f"(?:^|&& ){tool} ", f"(?:{cues.pattern('use')}){tool}(?:[^a-z0-9]|$)"
    asked = words_after(ran.str.contains(own)).str.extract(rival, 0)
    ran_with = pl.when(asked.is_not_null()).then(ran).str.extract(own)
    pair = ran_with + " " + asked.str.extract(f"[^a-z]{tool}[^a-z]?$")
    named.append(pair.is_in([f"{a} {b}" for a in commands.TOOLS for b in commands.rivals(a)]))
    return pl.any_horizontal(named).fill_null(False)


def signs(facts: Facts) -> pl.LazyFrame:
    """The prompts in their context, with a Boolean column for each sign of a correction."""
    own = pl.col("text").str.replace_all(PASTED, "").str.strip_chars()
    said = pl.col("said").fill_null("")
    rows = in_context(facts).with_columns(
        # People say what they think first, or last, after what they pasted.
        words=own.str.slice(0, 320) + "\n" + own.str.slice(320).str.tail(120),
        before=pl.when(~pl.col("edited")).then(said).otherwise(pl.lit("")),
        after=pl.col("reply").fill_null("").str.slice(0, 200),
        long=own.str.len_chars() > 600,
    )
    rows = rows.with_columns(cues.folded(pl.col(name)) for name in ("words", "before", "after"))
    rows = rows.with_columns(
        pl.col("words").str.replace_all(cues.pattern("hypothetical"), " ").str.strip_chars()
    )

    def holds(column: str, name: str) -> pl.Expr:
        return pl.col(column).str.contains(cues.pattern(name))

    rows = rows.with_columns(
        **{name: holds("words", name) for name in (*_WORDS, "approval", "routine")},
        forbids=pl.col("words").str.contains(f"^(?:{cues.pattern('prohibit')})"),
        pasted_error=pl.col("text").str.contains(ERROR),
        names_command=_names_command(),
        claimed=holds("before", "claim"),
        stopped=(pl.col("interrupted") | pl.col("rejected")) & ~pl.col("resent"),
        mid_turn=pl.col("kind") != "plain",
        asked=said.str.tail(160).str.contains("[?？]"),
        concession=holds("after", "concession"),
        diagnosis=holds("after", "diagnosis"),
    )
    return rows.with_columns(
        after_work=pl.col("edited") | pl.col("claimed"),
        approval=pl.col("approval") & ~pl.col("hedge"),
        answers=pl.col("asked") & pl.col("refusal") & ~pl.col("stopped"),
    ).drop("words", "before", "after")


def scored(facts: Facts) -> pl.DataFrame:
    """The prompts with their signs, their `score`, and whether each is a `correction`."""
    score = pl.sum_horizontal(pl.col(name) * weight for name, weight in WEIGHTS.items())
    # Until the agent has done something there is nothing to correct.
    rows = signs(facts).with_columns(score=pl.when("acted").then(score).otherwise(0.0))
    return rows.with_columns(correction=pl.col("score") >= THRESHOLD).collect(engine="in-memory")


def corrections(facts: Facts) -> pl.DataFrame:
    """The prompts that push back on what the agent did."""
    return scored(facts).filter("correction")
