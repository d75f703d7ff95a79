"""Generate Claude Code transcripts of any size, with the make-up of real ones.

The mix follows 31 MB of public sessions, which hold, for each megabyte, about 390 lines, 88 model
turns, 88 tool calls, 12 prompts and 4.5 files. Three fifths of the bytes are tool results.
"""

import json
import random
import uuid
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

_WORDS = """the a to of and in is that it for with on this we can now will file test function value
error return config user request handler should because then check update change session
path cache build import type list data index server client result new old first next"""
_COMMANDS = (
    "git status --short",
    "git diff HEAD~1 -- src/{name}.py | head -80",
    "pytest tests/test_{name}.py -x -q 2>&1 | tail -30",
    "cd /home/dev/work && npm run build -- --filter {name}",
    "grep -rn '{name}' src tests --include='*.py' | head -40",
    "git add src/{name}.py && git commit -m \"$(cat <<'EOF'\n{prose}\n\n{prose}\nEOF\n)\"",
)
_PUSHBACK = ("No, use the ", "It still fails when ", "Why did you change the ", "Don't touch the ")
_MODELS = ("claude-opus-4-6", "claude-opus-4-6", "claude-sonnet-4-6", "claude-haiku-4-5-20251001")
_TOOLS = ("Bash",) * 8 + ("Read",) * 4 + ("Edit",) * 4 + ("Grep",) * 2 + ("TodoWrite",)


class Writer:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        rare = ["".join(self.random.choices("etaoinshrdlucm", k=3 + n % 7)) for n in range(3_000)]
        # At this rank about one text in seventy speaks of a token, and needs redaction's slow look.
        words = [*_WORDS.split(), *rare[:200], "key", "token", *rare[200:]]
        # Word frequencies fall with rank, as in any language.
        weights = [1 / rank for rank in range(1, len(words) + 1)]
        self._prose = " ".join(self.random.choices(words, weights, k=200_000))
        shapes = (
            '{n:>6}→    {a} = {b}("{c}", {n})',
            "{n:>6}→\tif {a}.{b} != nil {{ return {c}, err }}",
            "{n:>6}→    # {a} {b} {c} {a} {c} {b}",
        )
        self._code = "\n".join(
            self.random.choice(shapes).format(
                n=n % 900, **dict(zip("abc", self.random.choices(words[:400], k=3), strict=True))
            )
            for n in range(30_000)
        )
        self.common: dict[str, Any] = {}
        self.now = datetime.min
        self.cached = self.added = 0  # tokens of the session's context

    def _cut(self, text: str, median: int) -> str:
        size = min(int(self.random.lognormvariate(0, 1) * median) + 5, 200_000)
        start = self.random.randrange(len(text) - size)
        return text[start : start + size]

    def prose(self, median: int) -> str:
        return self._cut(self._prose, median)

    def code(self, median: int) -> str:
        return self._cut(self._code, median)

    def id(self) -> str:
        return str(uuid.UUID(int=self.random.getrandbits(128), version=4))

    def line(self, kind: str, **fields: object) -> str:
        self.now += timedelta(milliseconds=self.random.randrange(200, 4_000))
        stamp = self.now.isoformat(timespec="milliseconds").replace("+00:00", "Z")
        record = {"parentUuid": self.id(), **self.common, **fields, "type": kind}
        record |= {"uuid": self.id(), "timestamp": stamp}
        return json.dumps(record, ensure_ascii=False, separators=(",", ":")) + "\n"

    def exchange(self, model: str) -> str:
        """A prompt, and all that the agent does about it."""
        opening = self.random.choice(_PUSHBACK) if self.random.random() < 0.2 else ""
        typed = {"role": "user", "content": opening + self.prose(110)}
        lines = [
            self.line("file-history-snapshot", snapshot={"trackedFileBackups": {}}),
            self.line("user", message=typed, permissionMode="default"),
        ]
        for _ in range(int(self.random.expovariate(1 / 7))):
            lines += self._step(model)
        lines += self._reply(model, [{"type": "text", "text": self.prose(450)}])
        lines.append(self.line("system", subtype="turn_duration", durationMs=41_000))
        return "".join(lines)

    def _reply(self, model: str, blocks: list[dict[str, Any]]) -> list[str]:
        if self.random.random() < 0.5:
            thought = {"type": "thinking", "thinking": self.prose(300), "signature": "Eq0B" * 190}
            blocks = [thought, *blocks]
        id, request = (f"{kind}_{self.random.getrandbits(96):024x}" for kind in ("msg", "req"))
        written = self.added + self.random.randrange(400)
        cached = self.cached if self.cached < 160_000 else 25_000  # as after a compaction
        self.cached, self.added = cached + written, 0
        usage = {
            "input_tokens": self.random.randrange(120),
            "cache_creation_input_tokens": written,
            "cache_read_input_tokens": cached,
            "cache_creation": {
                "ephemeral_5m_input_tokens": written,
                "ephemeral_1h_input_tokens": 0,
            },
            "service_tier": "standard",
        }
        lines = []
        for block in blocks:
            output = self.random.randrange(20, 400) if block is blocks[-1] else 2
            message = {"model": model, "id": id, "type": "message", "role": "assistant"}
            more = {"content": [block], "usage": {**usage, "output_tokens": output}}
            lines.append(self.line("assistant", message=message | more, requestId=request))
        return lines

    def _step(self, model: str) -> list[str]:
        tool, name = self.random.choice(_TOOLS), f"module{self.random.randrange(40)}"
        path = f"{self.common['cwd']}/src/{name}.py"
        command = self.random.choice(_COMMANDS).format(name=name, prose=self.prose(150))
        arguments: object = {
            "Bash": {"command": command, "description": self.prose(30)},
            "Read": {"file_path": path},
            "Edit": {"file_path": path, "old_string": self.code(300), "new_string": self.code(500)},
            "Grep": {"pattern": name, "path": path, "output_mode": "content"},
            "TodoWrite": {"todos": [{"content": self.prose(40), "status": "pending"}] * 5},
        }[tool]
        id = f"toolu_{self.random.getrandbits(96):024x}"
        said = [{"type": "text", "text": self.prose(90)}] * (self.random.random() < 0.45)
        use = {"type": "tool_use", "id": id, "name": tool, "input": arguments}
        lines = self._reply(model, [*said, use])
        if self.random.random() < 0.7:
            hook = {"type": "hook_progress", "hookEvent": "PostToolUse", "command": self.prose(200)}
            lines.append(self.line("progress", data=hook, toolUseID=id))
        printed = self.code(4_400 if tool == "Read" else 800)
        result = {"tool_use_id": id, "type": "tool_result", "content": printed, "is_error": False}
        self.added += len(printed) // 3
        chance = self.random.random()
        if chance < 0.04:
            result |= {"content": f"Exit code 1\n{printed}\nError: {name} failed", "is_error": True}
        elif chance < 0.055:
            refusal = "The user doesn't want to proceed with this tool use."
            result |= {"content": refusal, "is_error": True}
        echo = {"stdout": printed, "originalFile": self.code(8_000) if tool == "Edit" else ""}
        message = {"role": "user", "content": [result]}
        return [*lines, self.line("user", message=message, toolUseResult=echo)]

    def session(self, folder: Path, start: datetime, size: int) -> Path:
        project = f"/home/dev/work/project{self.random.randrange(12)}"
        self.now, self.cached, self.added = start, 0, 25_000
        self.common = {
            "isSidechain": False,
            "userType": "external",
            "cwd": project,
            "sessionId": self.id(),
            "version": "2.1.150",
            "gitBranch": "main",
        }
        path = folder / project.replace("/", "-") / f"{self.common['sessionId']}.jsonl"
        path.parent.mkdir(parents=True, exist_ok=True)
        model = self.random.choice(_MODELS)
        with open(path, "wb") as file:
            while file.tell() < size:
                file.write(self.exchange(model).encode())
        return path


def generate(folder: Path, megabytes: int, until: datetime, one_file: bool = False) -> None:
    """Sessions over the 27 days before `until`, so that `stats` needs every one of them."""
    writer, left = Writer(megabytes), megabytes * 10**6
    if one_file:
        writer.session(folder, until - timedelta(days=13), left)
        return
    while left > 0:
        start = until - timedelta(days=writer.random.uniform(0.5, 27))
        size = min(int(writer.random.lognormvariate(0, 1.5) * 65_000), 20 * 10**6, left)
        left -= writer.session(folder, start, size + 1).stat().st_size
