"""GitHub Copilot CLI: one log of events a session, its subagents' included.

Recent versions record the tokens of each request. Earlier ones give a reply's output alone, and
the session's totals when it shuts down: what those add is spread evenly over as many more turns
as there were requests, with the purpose "other". One such turn would pass for a huge context.
"""

import os
import re
from datetime import datetime
from typing import Any

import msgspec
from msgspec import Struct

from plantrack.core.base.authorship import is_sent_by_a_program
from plantrack.transcripts import limits
from plantrack.transcripts.readers.base import Reader, State, text_of, tool_kinds, words
from plantrack.transcripts.readers.codex_records import patched_paths
from plantrack.transcripts.readers.sizes import IMAGE_BYTES
from plantrack.transcripts.rows import Count, Turn, shorten, whole

_TOOL_KINDS = tool_kinds(
    shell="bash powershell",
    edit="create edit apply_patch",
    read="view",
    search="grep rg glob",
    web="web_fetch web_search",
    agent="task",
    skill="skill",
    plan="exit_plan_mode",
    ask="ask_user",
)
_TARGETS = ("command", "pattern", "path", "agent_type", "skill", "url", "query", "question")
_EXIT = re.compile(r"\n?<(?:shellId: \S+ completed|exited) with exit code (-?\d{1,10})>")
_COUNTS = ("input", "output", "cache_read", "cache_write")
# Families of events that say nothing of prompts, replies or calls.
_BOOKKEEPING = words(
    "hook model system permission skill subagent external_tool mcp tool_search human_response"
)


class Usage(Struct, gc=False):
    model: str | None = None
    interactionType: str | None = None
    inputTokens: Count = 0  # those read from the cache and written to it included
    outputTokens: Count = 0
    cacheReadTokens: Count = 0
    cacheWriteTokens: Count = 0

    def counts(self) -> list[int]:
        fresh = max(self.inputTokens - self.cacheReadTokens - self.cacheWriteTokens, 0)
        return [fresh, self.outputTokens, self.cacheReadTokens, self.cacheWriteTokens]


class Requests(Struct, gc=False):
    count: Count = 0


class Totals(Struct, gc=False):
    requests: Requests | None = None
    usage: Usage | None = None


class Folder(Struct, gc=False):
    cwd: str | None = None
    branch: str | None = None
    repository: str | None = None  # `owner/name`
    repositoryHost: str | None = None


class Result(Struct, gc=False):
    """A tool's result or error, or the answer to a request for permission."""

    content: str | None = None
    message: str | None = None
    code: str | None = None
    kind: str | None = None
    feedback: str | None = None
    binaryResultsForLlm: list[msgspec.Raw] | None = None


class Exit(Struct, gc=False):
    exitCode: int | None = None


class Data(Folder, gc=False):
    sessionId: str | None = None
    context: Folder | None = None
    model: str | None = None
    content: str | None = None
    transformedContent: str | None = None
    source: str | None = None
    isAutopilotContinuation: bool | None = None
    allowAllPermissions: bool | None = None
    chunkIndex: int | None = None
    outputTokens: Count | None = None
    usage: Usage | None = None
    compactionTokensUsed: Usage | None = None
    modelMetrics: dict[str, Totals] | None = None
    agentName: str | None = None
    toolCallId: str | None = None
    toolName: str | None = None
    arguments: Any = None
    success: bool | None = None
    isUserRequested: bool | None = None
    result: Result | None = None
    error: Result | str | None = None
    shellExecution: Exit | None = None


class Event(Struct, gc=False):
    type: str = ""
    id: str | None = None
    timestamp: datetime | None = None
    agentId: str | None = None
    data: Data = msgspec.field(default_factory=Data)


class Agent(Struct, gc=False, omit_defaults=True):
    name: str | None = None
    turn: Turn | None = None
    awaits_reply: bool = False  # the turn's tokens came first


class Run(Struct, gc=False, omit_defaults=True):
    """The tokens and replies since Copilot last started, or last wrote its totals."""

    counted: dict[str, list[int]] = msgspec.field(default_factory=dict)
    replies: int = 0
    output: int = 0  # the output tokens of those replies


class CopilotState(State, omit_defaults=True):
    model: str = "unknown"
    agents: dict[str, Agent] = msgspec.field(default_factory=dict)  # "" is the main one
    # Tokens by model: those since the host's totals last began, and those in its latest totals.
    counted: dict[str, list[int]] = msgspec.field(default_factory=dict)
    totals: dict[str, list[int]] = msgspec.field(default_factory=dict)
    requests: int = 0  # in the latest totals
    run: Run = msgspec.field(default_factory=Run)
    totalled: int = 0  # the line of the latest totals
    typed: str | None = None  # a shell-mode command that awaits its output


class CopilotReader(Reader[CopilotState]):
    host = "copilot"
    version = 2
    resume = "copilot --resume"
    patterns = ("events.jsonl",)
    state_type = CopilotState
    decoder = msgspec.json.Decoder(Event, strict=False)
    read_types = words(
        "session.start session.usage_record session.shutdown session.compaction_complete "
        "user.message assistant.message tool.execution_start tool.execution_complete"
    )
    ignored_types = words("assistant.turn_start assistant.turn_end assistant.reasoning")

    @staticmethod
    def recognises(record: dict[str, Any]) -> bool:
        return "parentId" in record and "data" in record and "." in str(record.get("type"))

    def begin(self) -> None:
        folder = os.path.basename(os.path.dirname(self.path))
        self.state.session = folder.encode(errors="replace").decode()

    def read(self, event: Event) -> None:
        state, data, id = self.state, event.data, event.id or self.make_id(self.line)
        self.set_time(event.timestamp)
        agent = self._enter(event.agentId)
        match event.type:
            case "session.start" | "session.resume" | "session.context_changed":
                state.session = data.sessionId or state.session
                if event.type == "session.resume":
                    state.run = Run()
                if (folder := data.context or data).cwd:
                    host = folder.repositoryHost or "github.com"
                    remote = folder.repository and f"{host}/{folder.repository}"
                    self.set_folder(folder.cwd, folder.branch, remote)
            case "session.permissions_changed":
                state.unattended = bool(data.allowAllPermissions)
            case "subagent.started":
                agent.name = shorten(data.agentName or "", 200, 100) or None
            case "user.message":
                self._user(id, data)
            case "session.usage_record":
                self._request(id, agent, data.usage or Usage())
            case "assistant.message":
                self._reply(id, agent, data)
            case "tool.execution_start":
                self._call(data)
            case "permission.requested":
                # Esc at the question may be written as an abort first, and then as the answer.
                state.after_rejection = True
            case "permission.completed":
                state.after_rejection = False
                self._permission(data)
            case "tool.user_requested":
                state.typed = whole(_target(data.arguments))
            case "tool.execution_complete":
                self._complete(id, data)
            case "session.compaction_complete":
                self._compaction(id, data)
            case "session.shutdown":
                self._totals(id, data.modelMetrics or {})
            case "abort":
                self.interrupt(id)
            case kind if kind.partition(".")[0] not in ("session", *_BOOKKEEPING):
                self.note_unknown(kind)

    def _enter(self, id: str | None) -> Agent:
        agents = self.state.agents
        agent = agents.pop(id or "", Agent())
        # Put it last, so that the agent silent for longest is dropped first.
        agents[id or ""] = agent
        if len(agents) > limits.OPEN_CALLS:
            del agents[next(iter(agents))]
        self.state.agent, self.state.agent_type = id, agent.name
        return agent

    def _user(self, id: str, data: Data) -> None:
        if self.state.agent is not None:
            return
        text, sent = (data.content or "").strip(), data.transformedContent or ""
        self.start_session()
        self.count_context(sent or text)
        if data.source not in (None, "user") or data.isAutopilotContinuation:
            return
        if text.startswith("/") and "<skill-context" in sent:
            self.mark(id, "command", shorten(text[1:], 1_500, 500))
        elif text and not is_sent_by_a_program(text):
            self.prompt(id, text)

    def _turn(self, id: str, model: str | None, purpose: str | None = None) -> Turn:
        turn = Turn(self.at(), id, model or self.state.model, purpose=purpose)
        self.rows.turns.append(turn)
        return turn

    def _add(self, turn: Turn, counts: list[int]) -> None:
        counted = self.state.counted.setdefault(turn.model, [0] * len(_COUNTS))
        in_this_run = self.state.run.counted.setdefault(turn.model, [0] * len(_COUNTS))
        for at, (name, count) in enumerate(zip(_COUNTS, counts, strict=True)):
            setattr(turn, name, getattr(turn, name) + count)
            counted[at] += count
            in_this_run[at] += count

    def _request(self, id: str, agent: Agent, usage: Usage) -> None:
        kind = usage.interactionType or "conversation"
        if "compaction" in kind:
            return  # `session.compaction_complete` has these tokens too.
        is_a_step = kind.startswith("conversation") and not kind.endswith("background")
        turn = self._turn(id, usage.model, None if is_a_step else "other")
        self._add(turn, usage.counts())
        if is_a_step:
            agent.turn, agent.awaits_reply = turn, True
            self.set_context_sizes(turn)

    def _reply(self, id: str, agent: Agent, data: Data) -> None:
        if agent.turn is None or not (agent.awaits_reply or data.chunkIndex):
            agent.turn = self._turn(id, data.model)
        turn, agent.awaits_reply = agent.turn, False
        if not data.chunkIndex:
            self.state.run.replies += 1
            self.state.run.output += data.outputTokens or 0
        if not self.rows.turns or self.rows.turns[-1] is not turn:
            self.rows.turns.append(turn)
        self._add(turn, [0, max((data.outputTokens or 0) - turn.output, 0), 0, 0])
        self.add_reply_text(turn, data.content or "")
        if self.state.agent is None:
            self.state.model, self.state.after_rejection = turn.model, False

    def _compaction(self, id: str, data: Data) -> None:
        if data.success and self.state.agent is None:
            self.mark(id, "compaction")
        if used := data.compactionTokensUsed:
            self._add(self._turn(id, used.model, "compaction"), used.counts())

    def _totals(self, id: str, totals: dict[str, Totals]) -> None:
        """Add turns for the tokens in the session's totals that no request has accounted for."""
        state = self.state
        if not totals:
            return
        tokens = {model: (total.usage or Usage()).counts() for model, total in totals.items()}
        requests = {model: (total.requests or Requests()).count for model, total in totals.items()}
        if self._totals_restarted(tokens, sum(requests.values())):
            state.counted = {model: list(counts) for model, counts in state.run.counted.items()}
        for model, counts in tokens.items():
            counted = state.counted.get(model, [0] * len(_COUNTS))
            rest = [max(count - known, 0) for count, known in zip(counts, counted, strict=True)]
            # Each request wrote a line, which bounds what a damaged count can ask for.
            parts = min(requests[model], self.line - state.totalled) or 1
            for part in range(parts if any(rest) else 0):
                share = [(count + part) // parts for count in rest]
                self._add(self._turn(f"{id}:{model}:{part}", model, "other"), share)
        state.totals, state.requests = tokens, sum(requests.values())
        state.totalled, state.run = self.line, Run()

    def _totals_restarted(self, tokens: dict[str, list[int]], requests: int) -> bool:
        """Whether these totals restarted from zero when the session was resumed.

        Some versions carry the totals on, and nothing says which. Totals that were carried on are
        at least the earlier ones plus the new replies.
        """
        state, run = self.state, self.state.run
        if not state.totals:
            return False
        for model, before in state.totals.items():
            now = tokens.get(model, [0] * len(_COUNTS))
            if any(new < old for new, old in zip(now, before, strict=True)):
                return True
        too_small = []
        if requests and run.replies:
            too_small.append(requests - state.requests < run.replies)
        if run.output:
            too_small.append(_output(tokens) - _output(state.totals) < run.output)
        return bool(too_small) and all(too_small)

    def _call_id(self, data: Data) -> str:
        return f"{self.state.session}:{data.toolCallId}"

    def _call(self, data: Data) -> None:
        tool, target = data.toolName or "unknown", _target(data.arguments)
        kind = _TOOL_KINDS.get(tool, "other")
        if tool == "apply_patch":
            target = patched_paths(target, self.state.cwd)
        call = self.call(self._call_id(data), tool, kind, target)
        call.ranged = isinstance(data.arguments, dict) and "view_range" in data.arguments

    def _permission(self, data: Data) -> None:
        id, answer = self._call_id(data), data.result or Result()
        if answer.kind == "denied-interactively-by-user":
            self.result(id, "rejected", answer.feedback or "")
        elif answer.kind == "cancelled":
            self.result(id, "rejected")  # The person pressed Esc at the question.
        elif (answer.kind or "").startswith("approved") and id in self.state.open_calls:
            self.state.open_calls[id].approval = "asked"

    def _complete(self, id: str, data: Data) -> None:
        error = data.error if isinstance(data.error, Result) else Result(message=data.error)
        text = error.message or (data.result and data.result.content) or ""
        if data.isUserRequested:
            if self.state.typed is not None:
                self.mark(id, "shell", self.state.typed).detail = shorten(text, 500, 500)
            self.state.typed = None
        elif call := self.state.open_calls.get(self._call_id(data)):
            images = (data.result and data.result.binaryResultsForLlm) or ()
            call.result_bytes = len(text.encode()) + IMAGE_BYTES * len(images)
            self.result(call.id, *_outcome(data, call.kind, error.code, text))


def _output(tokens: dict[str, list[int]]) -> int:
    return sum(counts[_COUNTS.index("output")] for counts in tokens.values())


def _target(arguments: object) -> str:
    if not isinstance(arguments, dict):
        return text_of(arguments)
    return text_of(next(filter(None, map(arguments.get, (*_TARGETS, "input"))), ""))


def _outcome(data: Data, kind: str, code: str | None, text: str) -> tuple[str, str, int | None]:
    if not data.success:
        return code if code in ("denied", "rejected") else "error", text, None
    # Copilot reports a failed command as a success, with the exit code in a footer.
    footers = list(_EXIT.finditer(text)) if kind == "shell" else []
    status = int(footers[-1][1]) if footers else None
    status = data.shellExecution.exitCode if data.shellExecution else status
    if not status or kind != "shell":
        return "ok", "", None
    return "error", (text[: footers[-1].start()] if footers else text).strip(), status
