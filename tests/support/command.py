"""Run `plantrack` as a shell would. In this process, it spares a second of imports each time."""

import contextlib
import gc
import io
import os
import subprocess
import sys
from unittest import mock

from plantrack.cli.main import main


def in_a_process(words, cwd, env, stdin):
    return subprocess.run(
        [sys.executable, "-m", "plantrack", *words],
        cwd=cwd,
        env={**os.environ, **env},
        input=stdin,
        capture_output=True,
        encoding="utf-8",
    )


def in_this_process(words, cwd, env, stdin):
    given = {"stdin": stdin, "stdout": "", "stderr": ""}
    streams = {
        name: io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8", write_through=True)
        for name, text in given.items()
    }
    status = 0
    with (
        mock.patch.multiple(sys, argv=["plantrack", *words], **streams),
        mock.patch.dict(os.environ, env),
        # The command tunes the collector for a short life, which this process does not have.
        mock.patch.multiple(gc, disable=lambda: None, freeze=lambda: None),
        contextlib.chdir(cwd or "."),
    ):
        try:
            main()
        except SystemExit as end:
            status = end.code or 0
    printed = [streams[name].buffer.getvalue().decode() for name in ("stdout", "stderr")]
    return subprocess.CompletedProcess(words, status, *printed)
