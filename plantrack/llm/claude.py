"""The route through the person's own `claude`, run as one plain model call.

On Windows, npm installs it as `claude.cmd`. cmd.exe cuts a command line at its first line break,
and acts on `&`, `|` and `%` in it. So all text goes through files and the standard input.
"""

import json
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import msgspec

from plantrack import settings
from plantrack.core.base import files
from plantrack.core.base.files import Json
from plantrack.llm import failures
from plantrack.llm.claude_setup import Setup
from plantrack.llm.failures import ModelError
from plantrack.llm.request import Limits, Request, default_model, effort, setting
from plantrack.transcripts import prices

_TURNS = 3  # an answer of the wrong shape is asked for again
_RETRIES = 3  # left to `claude`, which can tell a busy server from the limit of a plan
_SYSTEM_FILE, _SETTINGS_FILE = "instructions.txt", "settings.json"


class _Result(msgspec.Struct):
    subtype: str = ""
    is_error: bool = False
    api_error_status: int | None = None
    result: str | None = None
    stop_reason: str | None = None
    structured_output: Json | None = None


def is_set_up() -> bool:
    return shutil.which("claude") is not None


def _schema_argument(schema: Json) -> str:
    """The schema as one command-line argument, since no flag takes a file. Characters that cmd.exe
    would act on are written as JSON escapes."""
    compact = json.dumps(schema, separators=(",", ":"))
    return re.sub(r"[&|<>^%!() ]", lambda found: f"\\u{ord(found[0]):04x}", compact)


def _run(call: Json, limits: Limits) -> subprocess.CompletedProcess[bytes]:
    try:
        # The working folder is sent to the model, so it is one that says nothing.
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            for name, text in call.get("files", {}).items():
                Path(folder, name).write_bytes(text.encode())
            return subprocess.run(
                [os.path.abspath(shutil.which("claude") or "claude"), *call["arguments"]],
                input=call.get("input", "").encode(),
                cwd=folder,
                env=os.environ | call.get("environment", {}),
                capture_output=True,
                timeout=limits.timeout,
            )
    except subprocess.TimeoutExpired as error:
        raise failures.timed_out(limits) from error
    except OSError as error:
        raise ModelError(f"`claude` cannot be run: {error}.", "Install it again.") from error


def _auth_status(limits: Limits) -> Json | None:
    if not is_set_up():
        return None
    return files.parse_object(_run({"arguments": ["auth", "status"]}, limits).stdout)


class ClaudeProgram:
    is_free = False

    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self._setup = Setup(_auth_status(limits))
        self.model = limits.model or self._setup.pinned_model() or default_model(limits)
        self.recipient = self._setup.recipient()
        self.payer = self._setup.payer()

    def check(self) -> None:
        if not is_set_up():
            raise ModelError(
                "`claude` is not on the PATH.", "Install Claude Code, or use --via api."
            )
        if not re.fullmatch(r"\w[\w.:/@\[\]+=,~-]*", self.model):
            raise ModelError(
                f"{self.model!r} is not the name of a model.",
                f"Set {setting(self.limits, 'model')}.",
            )

    def _budget(self, request: Request) -> float | None:
        most = prices.cost(self.model, request.tokens, self.limits.max_output_tokens)
        if most is None and isinstance(self.limits, settings.Deep):
            return self.limits.max_usd  # `claude` may know the price of a model that we do not.
        return most

    def payload(self, request: Request) -> Json:
        """The command line, the variables that are added, the files it names, and the input."""
        variables = {
            # Without this, `@path` in a prompt sends that file, even with no tools.
            "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",
            "CLAUDE_CODE_MAX_RETRIES": str(_RETRIES),
            "CLAUDE_CODE_MAX_OUTPUT_TOKENS": str(self.limits.max_output_tokens),
            "CLAUDE_CODE_EFFORT_LEVEL": effort(self.limits),
            "PLANTRACK_OFF": "1",
        }
        budget = self._budget(request)
        return {
            "arguments": [
                *("-p", "--safe-mode", "--strict-mcp-config", "--disable-slash-commands"),
                *("--no-session-persistence", "--output-format", "json"),
                *("--model", self.model, "--effort", effort(self.limits)),
                *(("--max-budget-usd", f"{max(budget, 0.01):.2f}") if budget else ()),
                *("--max-turns", str(_TURNS), "--settings", _SETTINGS_FILE),
                *("--system-prompt-file", _SYSTEM_FILE, "--tools", ""),
                *("--json-schema", _schema_argument(request.schema)),
            ],
            "environment": variables,
            "files": {
                _SYSTEM_FILE: request.system,
                # The `env` of the person's own settings would win over the environment alone.
                _SETTINGS_FILE: json.dumps({"verbose": False, "env": variables}),
            },
            "input": request.data,
        }

    def send(self, request: Request) -> str:
        done = _run(self.payload(request), self.limits)
        try:
            result = msgspec.json.decode(done.stdout, type=_Result)
        except msgspec.DecodeError as error:
            said = failures.quoted((done.stderr or done.stdout).decode(errors="replace"))
            raise ModelError(
                f"`claude` gave no result: {said or 'it printed nothing'}",
                "Update it with `claude update`, or use --via api.",
            ) from error
        if result.is_error or result.structured_output is None:
            failure = self._failure(result)
            raise ModelError(failure.message, failure.remedy)  # `claude` has made the retries.
        return json.dumps(result.structured_output)

    def _failure(self, result: _Result) -> ModelError:
        said, status = failures.quoted(result.result or ""), result.api_error_status
        if result.stop_reason == "max_tokens" or "output token maximum" in said:
            return failures.cut_off(self.limits)
        if result.subtype == "error_max_budget_usd":
            return ModelError("`claude` spent this call's budget before it answered.", "Try again.")
        if not result.is_error or result.subtype.startswith("error_max"):
            return failures.not_json()
        if status == 429:
            return ModelError(
                f"`claude` has reached a limit (429): {said}", "Try again once it resets."
            )
        if status:
            credential = self._setup.credential() or "its log-in (`claude auth login`)"
            return failures.refused(self, status, said, credential)
        if "logged in" in said:
            return ModelError("`claude` is not logged in.", "Run `claude auth login`.")
        return ModelError(
            f"`claude` failed: {said or result.subtype}", "Check that `claude` works."
        )
