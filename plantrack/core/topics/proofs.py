"""Gather evidence: run the command that the caller typed just now, or look a commit up.

A command that is stored in the journal is never run.
"""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import tempfile
from typing import Any

from ..base import git
from ..base.errors import Refusal
from ..base.redact import redact
from ..base.text import one_line, printable
from ..checkout.caller import Caller
from ..checkout.repo import FOLDER, Repo
from ..model.evidence import Proof

_TAIL = 8000
_TALLY = r"(?i)\b\d+ (passed|passing|tests?|examples?)\b|^Tests?:|^test result:|^(OK|PASS)\b"
_NO_PIPE = r'"[^"]*"|\|\||\^\|'  # quoted text, "or", and cmd.exe's escape
_PULL_REQUEST = r"https?://\S+|[\w.-]*/?[\w.-]*[#!]?\d+"


def gather(repo: Repo, caller: Caller, asked: dict[str, Any]) -> list[Proof]:
    found: list[Proof] = []
    if "pr" in asked:
        if not re.fullmatch(_PULL_REQUEST, asked["pr"]):
            raise Refusal(f"--pr takes a URL or a number, unlike {asked['pr']}.", status=2)
        found.append({"type": "pr", "text": asked["pr"], "checked": False})
    if asked.get("claim"):
        found.append({"type": "claim", "text": asked["claim"], "checked": False})
    if "commit" in asked:
        found.insert(0, _commit(repo, asked["commit"]))
    if asked.get("run"):
        if caller.in_prompt:
            raise Refusal(
                "A prompt cannot wait for --run.", "Run it in a terminal, or ask the agent."
            )
        found.insert(0, _run(repo, asked["run"]))
    return found


def _commit(repo: Repo, name: str) -> Proof:
    shown = git.value(
        repo.root, "log", "-1", "--format=%h %s", "--end-of-options", f"{name}^{{commit}}", "--"
    )
    if not shown:
        raise Refusal(f"This repository has no commit {name}.", "See `git log --oneline`.")
    sha, _, subject = shown.partition(" ")
    return {"type": "commit", "text": sha, "summary": _short(subject), "checked": True}


def _run(repo: Repo, command: str) -> Proof:
    status, output = _execute(command, repo.cwd)
    lines = [line for line in printable(redact(output)).splitlines() if line.strip()]
    if status:
        raise Refusal(
            "\n".join([*lines[-20:], f"`{redact(command)}` failed with status {status}."]),
            "Nothing was recorded. Fix it, and run this again.",
        )
    tallies = [line for line in lines[-15:] if re.search(_TALLY, line.strip())]
    changes = git.value(repo.root, "status", "--porcelain", "--", ".", f":!{FOLDER}")
    return {
        "type": "command",
        "text": command,
        "checked": True,
        "status": status,
        "summary": _short("".join((tallies or lines)[-1:]).strip("= ")),
        "commit": git.value(repo.root, "rev-parse", "--short", "HEAD"),
        "dirty": bool(changes),
    }


def _execute(command: str, folder: str) -> tuple[int, str]:
    """Run a shell command, and return its exit status and the end of its output."""
    bash = shutil.which("bash") if os.name != "nt" else None
    # Without pipefail, `pytest | tail` would pass whatever the tests did.
    if bash is None and "|" in re.sub(_NO_PIPE, "", command):
        raise Refusal(
            "In this system's shell, a pipe hides whether the command before it failed.",
            "Run it without the pipe: only the end of its output is shown anyway.",
        )
    words = [bash, "-o", "pipefail", "-c", command] if bash else command
    with tempfile.TemporaryFile() as output:
        status = subprocess.call(
            words,
            shell=bash is None,
            cwd=folder,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.STDOUT,
        )
        start = max(output.seek(0, os.SEEK_END) - _TAIL, 0)
        output.seek(start)
        tail = output.read().decode("utf-8", "replace")
    # A line that was cut may hold half a secret, which no pattern would find.
    return status, tail.partition("\n")[2] if start else tail


def _short(text: str) -> str:
    return one_line(redact(text), 160)
