"""The route through the person's own `claude`, run as one plain model call.

The program handles its own log-in, which is never read here.
"""

import json
import os
import shutil
import subprocess
import tempfile

import msgspec

from plantrack.core.base.files import Json
from plantrack.core.base.redact import redact
from plantrack.core.base.text import one_line
from plantrack.llm import api
from plantrack.llm import request as asking
from plantrack.llm.request import Limits, ModelError, Request
from plantrack.transcripts import prices

NAME = "claude"
_TURNS = 3  # an answer of the wrong shape is asked for again


class _Result(msgspec.Struct):
    subtype: str = ""
    is_error: bool = False
    api_error_status: int | None = None
    result: str | None = None
    stop_reason: str | None = None
    structured_output: Json | None = None


def available() -> bool:
    return shutil.which("claude") is not None


def check() -> None:
    if not available():
        raise ModelError("`claude` is not on the PATH.", "Install Claude Code, or use --via api.")


def destination() -> str:
    return "Anthropic, or the provider that it is set to use, through your own `claude`"


def payer() -> str:
    if api.available():
        return "It is billed to the API key in your environment, which `claude` prefers."
    return "It counts against your Claude plan, under the vendor's terms."


def payload(request: Request, limits: Limits) -> Json:
    """The command line, the variables that are added, and the standard input."""
    most = prices.cost(limits.model, request.tokens, limits.max_output_tokens)
    return {
        "arguments": [
            *("-p", "--safe-mode", "--tools", "", "--strict-mcp-config"),
            *("--disable-slash-commands", "--no-session-persistence"),
            *("--system-prompt", request.system, "--json-schema", json.dumps(request.schema)),
            *("--output-format", "json", "--settings", '{"verbose":false}'),
            *("--model", limits.model, "--effort", "medium", "--max-turns", str(_TURNS)),
            *(("--max-budget-usd", f"{max(most, 0.01):.2f}") if most else ()),
        ],
        "environment": {
            # Without this, `@path` in a prompt sends that file, even with no tools.
            "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",
            "CLAUDE_CODE_MAX_RETRIES": "0",
            "CLAUDE_CODE_MAX_OUTPUT_TOKENS": str(limits.max_output_tokens),
            "PLANTRACK_OFF": "1",
        },
        "input": request.data,
    }


def _run(given: Json, limits: Limits) -> _Result:
    try:
        # The working folder is sent to the model, so it is one that says nothing.
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            done = subprocess.run(
                [shutil.which("claude") or "claude", *given["arguments"]],
                input=given["input"].encode(),
                cwd=folder,
                env=os.environ | given["environment"],
                capture_output=True,
                timeout=limits.timeout,
            )
    except subprocess.TimeoutExpired as error:
        raise asking.timed_out(limits) from error
    except OSError as error:
        raise ModelError(f"`claude` cannot be run: {error}.", "Install it again.") from error
    try:
        return msgspec.json.decode(done.stdout, type=_Result)
    except msgspec.DecodeError as error:
        said = one_line(redact((done.stderr or done.stdout).decode(errors="replace")), 200)
        raise ModelError(
            f"`claude` gave no result: {said or 'it printed nothing'}",
            "Update it with `claude update`, or use --via api.",
        ) from error


def _failure(done: _Result, limits: Limits) -> ModelError:
    said, status = one_line(redact(done.result or ""), 200), done.api_error_status
    if done.stop_reason == "max_tokens" or "output token maximum" in said:
        return asking.cut_off(limits)
    if done.subtype == "error_max_budget_usd":
        return ModelError("`claude` spent this call's budget before it answered.", "Try again.")
    if not done.is_error or done.subtype.startswith("error_max"):
        return asking.not_json()
    if status == 429:
        return ModelError(
            f"`claude` has reached a limit (429): {said}", "Try again once it resets."
        )
    if status == 401 or "logged in" in said:
        cause = "was refused (401)" if status else "is not logged in"
        return ModelError(f"`claude` {cause}.", "Run `claude auth login`, or check your API key.")
    if status:
        return asking.refused(status, said, limits)
    return ModelError(f"`claude` failed: {said or done.subtype}", "Check that `claude` works.")


def send(request: Request, limits: Limits) -> str:
    check()
    done = _run(payload(request, limits), limits)
    if done.is_error or done.structured_output is None:
        raise _failure(done, limits)
    return json.dumps(done.structured_output)
