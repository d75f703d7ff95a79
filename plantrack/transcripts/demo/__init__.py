"""The example behind `--demo`: the script in sessions.txt, written out as Claude Code would."""

import json
import random
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

PROJECT = "/demo/shop"
_REJECTED = (
    "The user doesn't want to proceed with this tool use. To tell you how to proceed, "
    "the user said:\n"
)


class _Session:
    def __init__(self, number: int, start: datetime, model: str) -> None:
        self.id = f"demo-{number:02d}"
        self.now = start
        self.model = model
        self.random = random.Random(number)
        self.context = 0
        self.lines: list[str] = []

    def _add(self, type: str, seconds: int, **fields: Any) -> None:
        self.now += timedelta(seconds=self.random.randint(seconds, 3 * seconds))
        common = {"type": type, "uuid": self._next_id(), "sessionId": self.id, "cwd": PROJECT}
        self.lines.append(json.dumps({**common, "timestamp": self.now.isoformat(), **fields}))

    def _next_id(self) -> str:
        return f"{self.id}-{len(self.lines)}"

    def _user(self, content: object, seconds: int = 1) -> None:
        self._add("user", seconds, message={"role": "user", "content": content})

    def _agent(self, block: dict[str, Any]) -> None:
        added = self.random.randint(600, 3_000) if self.context else 18_000
        usage = {
            "input_tokens": self.random.randint(3, 40),
            "output_tokens": self.random.randint(80, 900),
            "cache_read_input_tokens": self.context,
            "cache_creation_input_tokens": added,
        }
        self.context += added
        message = {"id": self._next_id(), "model": self.model, "content": [block], "usage": usage}
        self._add("assistant", 8, message=message)

    def _call(self, tool: str, target: str, error: str = "") -> None:
        id = self._next_id()
        arguments = {"command": target} if tool == "Bash" else {"file_path": f"{PROJECT}/{target}"}
        self._agent({"type": "tool_use", "id": id, "name": tool, "input": arguments})
        result = {"tool_use_id": id, "content": error or "." * 6_000, "is_error": bool(error)}
        self._user([{"type": "tool_result", **result}])

    def play(self, line: str) -> None:
        verb, _, rest = line.partition(" ")
        text, _, outcome = rest.partition(" => ")
        match verb:
            case ">":
                self._user(text, seconds=45)
            case "<":
                self._agent({"type": "text", "text": text})
            case "$":
                self._call("Bash", text, outcome and f"Exit code 1\n{outcome}")
            case "no":
                self._call("Bash", text, _REJECTED + outcome)
            case "read" | "edit":
                self._call(verb.title(), text)
            case "!":
                self._user(f"<bash-input>{text}</bash-input>")
                self._user(f"<bash-stdout>{outcome}</bash-stdout>")
            case "stop":
                self._user([{"type": "text", "text": "[Request interrupted by user]"}])
            case "compact":
                self._add("system", 20, subtype="compact_boundary")
                self.context = 0
            case "work":
                rounds, *paths = text.split()
                for round in range(int(rounds)):
                    self._call("Read", paths[round % len(paths)])
                    self._call("Edit", paths[round % len(paths)])
                self._call("Bash", "uv run pytest")


def write(folder: Path, until: datetime) -> None:
    """Write four weeks of transcripts that end at `until`."""
    script = Path(__file__).with_name("sessions.txt").read_text(encoding="utf-8")
    for number, text in enumerate(script.split("\n== ")[1:], 1):
        heading, *lines = text.strip().splitlines()
        days, _, model = heading.partition(" ")
        session = _Session(
            number, until - timedelta(days=float(days)), model or "claude-sonnet-4-6"
        )
        for line in lines:
            session.play(line)
        (folder / f"{session.id}.jsonl").write_text(
            "\n".join(session.lines) + "\n", encoding="utf-8"
        )
