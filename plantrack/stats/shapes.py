"""The shape of the document that `stats --json` prints. Times are ISO texts, in UTC."""

from collections.abc import Mapping
from typing import NotRequired, TypedDict

# A record that the journal or the retro words, and that is passed on as it is.
Foreign = Mapping[str, object]
Span = TypedDict("Span", {"from": str | None, "to": str | None})


class Tokens(TypedDict):
    input: int
    output: int
    cache_read: int
    cache_write: int


class Spending(TypedDict):
    tokens: Tokens | None  # None, here and below, where the host does not record it
    cost_usd: float | None
    unpriced_tokens: int
    cache_hit_rate: float | None


class Activity(Spending):
    prompts: int
    tool_calls: int
    tool_errors: int | None
    denials: int | None
    corrections: int
    rejections: int | None
    interruptions: int
    compactions: int | None
    turns: int
    active_minutes: float | None
    context_peak: int | None
    subagents: int
    tool_error_rate: float | None


class Usage(Activity):
    sessions: int


class Friction(TypedDict):
    corrections_per_100_prompts: float | None
    rejections_per_100_prompts: float | None
    interruptions_per_100_prompts: float | None
    retry_loops: int
    retry_minutes: float | None
    retry_tokens: int | None
    retry_cost_usd: float | None


class Journal(TypedDict):
    bugs_opened: int
    decisions: int
    captures: int
    captures_by_kind: dict[str, dict[str, int]]
    captures_by_agent: int
    bugs_verified: int
    minutes_to_verify: float | None
    fixes_rejected: int
    attempts_refused: int
    blocks_injected: int
    blocks_after_compaction: int
    commits_blocked: int
    calls_stopped: int
    threads_resumed: int
    learnings_delivered: int
    fixes_accepted: int


class Group(Usage, total=False):
    """One row of a breakdown, with the keys that it is broken down by."""

    project: str | None
    host: str
    branch: str | None
    skill: str | None
    subagent: str | None


class Day(Usage):
    day: str
    friction: Friction


class Model(Spending):
    model: str
    turns: int


class Tool(TypedDict):
    tool: str
    tool_calls: int
    tool_errors: int | None
    rejections: int | None
    denials: int | None
    tool_error_rate: float | None


class Session(Activity, Span):
    session: str
    title: str | None
    branch: str | None  # where most of its turns were
    host: str
    project: str | None
    scripted: bool
    split: bool  # false when some of its turns were stored without their sizes


class Loaded(TypedDict):
    kind: str
    name: str
    usd: float
    tokens: int  # in one session, at the median
    sessions: int


class Results(TypedDict):
    name: str
    usd: float
    tokens: int  # of all the calls together
    calls: int
    sessions: int


class ToolResults(TypedDict):
    by_tool: list[Results]
    by_file: list[Results]
    by_command: list[Results]


class Slow(TypedDict):
    name: str
    minutes: float
    runs: int
    median_seconds: float
    sessions: int


class Time(TypedDict):
    parts: dict[str, float]  # minutes
    slowest_commands: list[Slow]


class Point(TypedDict):
    ts: str
    context: int


class Curve(TypedDict):
    session: str
    points: list[Point]


class Spend(TypedDict):
    parts: dict[str, float]  # dollars
    startup: list[Loaded]
    tool_results: ToolResults
    time: Time
    context: list[Curve]  # of the costliest sessions


class Event(TypedDict):
    ts: str
    kind: str  # start, prompt, correction, command, compaction, cache_rewrite or loop
    text: str
    # Of a prompt, correction or command: the most that was read, and all that was spent, until
    # the next. Of the others: their own.
    context: int | None
    cost_usd: float | None


class Story(TypedDict):
    session: str
    title: str | None
    resume: str | None
    events: list[Event]


class Previous(TypedDict):
    window: dict[str, str | None] | None
    has_data: bool
    usage: Usage
    friction: Friction
    journal: Journal


class Chances(TypedDict):
    occurrences: int
    opportunities: int


class Fix(TypedDict):
    """What is shown of a verdict. The retro adds more."""

    id: str
    text: str
    verdict: str
    measurable: bool
    before: Chances
    after: Chances


class Scanned(TypedDict):
    """What is shown of a scan's report."""

    skipped: dict[str, int]


class Stats(TypedDict):
    schema: int
    window: dict[str, str | None]
    time_zone: str
    repository: str | None
    has_data: bool
    has_journal: bool
    history_from: str | None
    prices_checked: str
    scanned: Scanned
    usage: Usage
    friction: Friction
    spend: Spend
    scripted: Usage
    journal: Journal
    previous: Previous
    by_day: list[Day]
    by_project: list[Group]
    by_host: list[Group]
    by_branch: list[Group]
    by_skill: list[Group]
    by_subagent: list[Group]
    by_model: list[Model]
    by_tool: list[Tool]
    by_session: list[Session]
    sessions: list[Foreign]
    fixes: list[Fix]
    plan: list[Foreign]
    warnings: list[str]
    story: NotRequired[Story]
