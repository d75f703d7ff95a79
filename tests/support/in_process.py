"""The `plantrack` fixture without a new process, which spares each call the import of polars.

A folder whose `conftest.py` imports it uses it in place of the usual one.
"""

import gc
import io
import sys
from subprocess import CompletedProcess

import pytest

from plantrack.cli.main import main


@pytest.fixture
def plantrack(monkeypatch, capfd):
    def run(*args, status=0, cwd=None, env=None, stdin=""):
        capfd.readouterr()
        with monkeypatch.context() as patch, pytest.raises(SystemExit) as ended:
            patch.setattr(sys, "argv", ["plantrack", *map(str, args)])
            patch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin.encode())))
            patch.chdir(cwd or ".")
            for name, value in (env or {}).items():
                patch.setenv(name, value)
            try:
                main()
            finally:
                gc.unfreeze()
                gc.enable()
        done = CompletedProcess(args, ended.value.code or 0, *capfd.readouterr())
        assert "Internal error" not in done.stderr, done.stderr
        assert done.returncode == status, done.stdout + done.stderr
        return done

    return run
