"""One call of a hook: what the host said, in common terms, and what it will be told."""

from __future__ import annotations

import os
from functools import cached_property

from .. import dialects
from ..base import files
from ..base.files import Json
from ..checkout import activity
from ..checkout.live_sessions import Claim
from ..checkout.repo import Repo
from ..dialects.base import FAILURE, Answer
from ..recall import hook_cache
from ..shell import screens

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..enforcement.disk import Disk
    from ..enforcement.results import Results
    from ..shell.line import Line
    from ..shell.places import Place

_PATCH_LINES = ("*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: ")
_MOST_SCANNED = 8_000_000


class Hook:
    def __init__(self, repo: Repo, payload: Json, host: str, plugin: str = "") -> None:
        self.repo = repo
        self.plugin = plugin  # the plugin's own command, when the plugin makes this call
        self.allows = False
        self.rewritten = ""  # the command to run in place of the agent's
        self.dialect = dialects.of_call(host, payload)
        self.payload = self.dialect.normalised(payload)
        self.host = self.dialect.name or host
        self.tool = self.text("tool_name")
        # The subagent's id, or "" for the main agent.
        self.subagent = self.text("agent_id")
        self.session = self.text("session_id")
        self.transcript = self.text("transcript_path")
        self._view: Json | None = None
        self._claim: Claim | None = None
        self._context: list[str] = []
        self._notices: list[str] = []
        self._refusal = ""

    def text(self, key: str) -> str:
        value = self.payload.get(key)
        return value if isinstance(value, str) else ""

    @property
    def view(self) -> Json:
        """The journal's state and the settings, as `hook_cache` holds them."""
        if self._view is None:
            self._view = hook_cache.load(self.repo)
        return self._view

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
            from ..runner import gather_logs

            gather_logs(self.repo)

    @property
    def own_hooks_mark(self) -> str:
        return self.repo.in_local("sessions", f"{self.claim.name}.own")

    def show_plugin_that_we_run(self, goes_on: bool) -> None:
        if not goes_on:
            files.remove(self.own_hooks_mark)
        elif self.session and not os.path.exists(self.own_hooks_mark):
            files.save_cache(self.own_hooks_mark, b"")

    @property
    def cli(self) -> str:
        """How the agent starts PlanTrack from the folder that it is in."""
        usual: str = self.view["cli"]
        if not usual.startswith("./"):
            return self.plugin or usual
        if self.repo.cwd == self.repo.root:
            return usual
        path = os.path.relpath(os.path.join(self.repo.root, usual), self.repo.cwd)
        return path.replace(os.sep, "/")

    @property
    def watches_turns(self) -> bool:
        return any(gate["before"] == "done" for gate in self.view["gates"])

    def note_unknown_names(self) -> None:
        """Log a host or a tool that no dialect knows, so that `doctor` can report it as
        unguarded."""
        dialect = self.dialect
        tools = ("", *dialect.shell_tools, *dialect.read_tools, *dialect.edit_tools)
        if not dialect.name:
            self.record("unknown_name")
        elif self.tool not in tools and not self.tool.startswith("mcp_") and not self.failed:
            self.record("unknown_name", tool=self.tool[:100])

    def finish(self) -> None:
        """Save the session's claim, and drop it and the cached view, so that both are read
        afresh."""
        if self._claim is not None:
            self._claim.save()
        self._claim = self._view = None

    def record(self, kind: str, /, **fields: object) -> None:
        activity.record(self.repo, kind, session=self.session, host=self.host, **fields)

    def unread_transcript(self, reader: str, whole: bool = False) -> bytes:
        """The complete lines that the transcript gained since `reader` last read it. Unless `whole`
        is set, only the last few megabytes of them."""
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
    def failed(self) -> bool:
        """Whether the tool reported an error. For a shell command's exit status, ask the
        dialect."""
        response = self.payload.get("tool_response")
        return bool(self.text("error") or (isinstance(response, dict) and response.get("error")))

    @property
    def command(self) -> str:
        is_shell = self.tool in ("", *self.dialect.shell_tools)
        return self._argument("command", "cmd") if is_shell else ""

    @property
    def edited(self) -> list[str]:
        """The files that this call edits, relative to the checkout. Those outside it are left
        out."""
        return self._inside(self.edited_anywhere)

    @property
    def edited_anywhere(self) -> list[str]:
        edits = self.tool in ("", *self.dialect.edit_tools)
        if edits or self.command.lstrip().startswith("apply_patch"):
            lines = self._argument("command", "cmd", "patch", "input").splitlines()
            patched = [one.partition(": ")[2] for one in lines if one.startswith(_PATCH_LINES)]
            if patched:
                return [path.strip() for path in patched]
        path = self._argument("file_path", "notebook_path", "path") if edits else ""
        return [path] if path else []

    @property
    def read(self) -> list[str]:
        reads = self.tool in self.dialect.read_tools
        return self._inside([self._argument("file_path", "absolute_path", "path")] if reads else [])

    def _inside(self, paths: list[str]) -> list[str]:
        found = (self.repo.relative(path) for path in paths if path and "\0" not in path)
        return list(dict.fromkeys(path for path in found if path))

    # For guards and gates. Each loads its modules when it is first used.

    def may_run(self, screen: screens.Screen) -> bool:
        return bool(self.command) and screens.may_match(screen, self.command)

    @property
    def gates_of_check(self) -> list[Json]:
        """The gates whose check this call may run, whole or in part."""
        return [gate for gate in self.view["gates"] if any(map(self.may_run, gate["part_screens"]))]

    @property
    def shell(self) -> str:
        return self.dialect.shell(self.tool, self.repo.cwd)

    @cached_property
    def line(self) -> Line:
        from ..shell import flow

        return flow.read(self.command, self.shell)

    @cached_property
    def disk(self) -> Disk:
        from ..enforcement.disk import Disk

        # The agent may have walked into another repository, where `repo.cwd` does not follow.
        cwd = self.text("cwd") if os.path.isabs(self.text("cwd")) else self.repo.cwd
        return Disk(self.repo, os.path.join(cwd, self._argument("dir_path", "workdir")))

    @cached_property
    def results(self) -> Results:
        from ..enforcement.results import Results

        return Results(self.repo)

    @property
    def edited_places(self) -> list[Place]:
        """The edited files of this checkout, and of the repository's other worktrees."""
        paths = self.edited_anywhere
        return self.disk.of_edits(paths) if paths else []

    # The answer.

    def inject(self, text: str) -> None:
        """Add text to the model's context."""
        self._context += [text] if text else []

    def tell(self, text: str) -> None:
        """Show text to the person. The model does not see it."""
        self._notices += [text] if text else []

    def refuse(self, reason: str) -> None:
        """Keep a prompt from the model, or stop a tool call."""
        self._refusal = reason

    def answer(self, name: str) -> bytes:
        context, notice = "\n\n".join(self._context), "\n".join(self._notices)
        name = FAILURE if name == "hook-filelog" and self.text("error") else name
        answer = Answer(name, context, notice, self._refusal)
        answer.allows, answer.rewritten = self.allows, self.rewritten
        return self.dialect.encoded(answer)
