"""One call of a hook: the three hosts' payloads read alike, and the answer in each one's terms."""

from __future__ import annotations

import os

from ..base import files
from ..checkout import activity
from ..checkout.live_sessions import Claim
from ..checkout.repo import Repo
from ..recall import hook_cache

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..base.files import Json

_EVENTS = {
    "hook-prompt": ("UserPromptSubmit", "BeforeAgent"),
    "hook-context": ("SessionStart", "SessionStart"),
    "hook-guard": ("PreToolUse", "BeforeTool"),
    "hook-filelog": ("PostToolUse", "AfterTool"),
}
_GEMINI_EVENTS = ("BeforeAgent", "AfterAgent", "BeforeTool", "AfterTool", "PreCompress")
_SHELL_TOOLS = ("Bash", "run_shell_command", "shell", "exec_command", "PowerShell", "")
_READ_TOOLS = ("Read", "read_file")
_EDIT_TOOLS = ("Edit", "Write", "MultiEdit", "NotebookEdit", "replace", "write_file", "")
_PATCH_LINES = ("*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: ")
_MOST_SCANNED = 8_000_000


class Hook:
    def __init__(self, repo: Repo, payload: Json, host: str) -> None:
        self.repo = repo
        self.payload = payload
        self.host = host or self._guess_host()
        self.session = self.text("session_id")
        self.transcript = self.text("transcript_path")
        self._hot: Json | None = None
        self._claim: Claim | None = None
        self._context: list[str] = []
        self._notices: list[str] = []
        self._refusal = ""

    def text(self, key: str) -> str:
        value = self.payload.get(key)
        return value if isinstance(value, str) else ""

    def _guess_host(self) -> str:
        if self.text("hook_event_name") in _GEMINI_EVENTS or "timestamp" in self.payload:
            return "gemini"
        return "codex" if "turn_id" in self.payload else "claude"

    @property
    def hot(self) -> Json:
        if self._hot is None:
            self._hot = hook_cache.load(self.repo)
        return self._hot

    @property
    def claim(self) -> Claim:
        if self._claim is None:
            self._claim = Claim(self.repo, self.session)
        return self._claim

    def prepare(self) -> None:
        try:
            self.repo.prepare()
        except OSError:
            return  # A checkout that cannot be written to still has a journal to recall.
        if not self.repo.is_settled():
            from ..runner import carry_over

            carry_over(self.repo)

    def finish(self) -> None:
        """Save what this call learnt. Whatever is used afterwards is read afresh."""
        if self._claim is not None:
            self._claim.save()
        self._claim = self._hot = None

    def record(self, kind: str, /, **fields: object) -> None:
        activity.record(self.repo, kind, session=self.session, host=self.host, **fields)

    def unread_transcript(self, reader: str, whole: bool = False) -> bytes:
        """What the transcript gained since this reader's last look: the latest lines, or all."""
        data, size = self.claim.data, files.size(self.transcript)
        seen: int = data.get(f"offset_{reader}") or data.get("offset", 0)
        start = max(seen if seen <= size else 0, 0 if whole else size - _MOST_SCANNED)
        fresh = files.read_bytes(self.transcript, start) if size > start else b""
        fresh = fresh[: fresh.rfind(b"\n") + 1]
        if fresh:
            data[f"offset_{reader}"] = start + len(fresh)
        return fresh

    # The tool that is about to run, or just did.

    def _argument(self, *keys: str) -> str:
        given = self.payload.get("tool_input")
        values = [given.get(key) for key in keys] if isinstance(given, dict) else [given]
        return next((value for value in values if isinstance(value, str) and value), "")

    @property
    def command(self) -> str:
        return self._argument("command", "cmd") if self.text("tool_name") in _SHELL_TOOLS else ""

    @property
    def edited(self) -> list[str]:
        """As the repository names them; files outside it are left out."""
        return self._inside(self.edited_anywhere)

    @property
    def edited_anywhere(self) -> list[str]:
        tool = self.text("tool_name")
        if tool == "apply_patch" or self.command.lstrip().startswith("apply_patch"):
            lines = self._argument("command", "cmd", "patch", "input").splitlines()
            return [one.partition(": ")[2].strip() for one in lines if one.startswith(_PATCH_LINES)]
        path = self._argument("file_path", "notebook_path") if tool in _EDIT_TOOLS else ""
        return [path] if path else []

    @property
    def read(self) -> list[str]:
        reads = self.text("tool_name") in _READ_TOOLS
        return self._inside([self._argument("file_path", "absolute_path")] if reads else [])

    def _inside(self, paths: list[str]) -> list[str]:
        found = (self.repo.relative(path) for path in paths if path and "\0" not in path)
        return list(dict.fromkeys(path for path in found if path))

    @property
    def tool_folder(self) -> str:
        return os.path.join(self.repo.cwd, self._argument("dir_path", "workdir"))

    # The answer.

    def inject(self, text: str) -> None:
        """For the model."""
        self._context += [text] if text else []

    def tell(self, text: str) -> None:
        """For the person, and never the model."""
        self._notices += [text] if text else []

    def refuse(self, reason: str) -> None:
        """Keep a prompt from the model, or stop a tool call."""
        self._refusal = reason

    def answer(self, name: str) -> bytes:
        gemini, context = self.host == "gemini", "\n\n".join(self._context)
        if name == "hook-context" and self.host == "claude" and not self._notices:
            return context.encode("utf-8", "replace")  # Plain, so that it reads well by hand.
        answer: Json = {"systemMessage": "\n".join(self._notices)} if self._notices else {}
        specific: Json = {}
        if self._refusal and name == "hook-prompt":
            answer.update(decision="block", reason=self._refusal)
            specific = {"suppressOriginalPrompt": True} if self.host == "claude" else {}
        elif self._refusal and gemini:
            answer.update(decision="deny", reason=self._refusal)
        elif self._refusal:
            specific = {"permissionDecision": "deny", "permissionDecisionReason": self._refusal}
        elif context:
            specific = {"additionalContext": context}
        if specific:
            answer["hookSpecificOutput"] = {"hookEventName": _EVENTS[name][gemini], **specific}
        return files.encode(answer) + b"\n" if answer else b""
