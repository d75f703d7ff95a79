import os
import subprocess

import pytest

from plantrack.core.checkout import processes


@pytest.mark.parametrize("proc", ["/proc", "/none-as-on-macos"])
def test_a_program_is_seen_to_run_until_it_ends(monkeypatch, proc):
    monkeypatch.setattr(processes, "_PROC", proc)
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as program:
        monkeypatch.setattr(os, "getppid", lambda: program.pid)
        host = processes.host_process()
        assert processes.is_running(host) is True

    assert processes.is_running(host) is False
    monkeypatch.setattr(processes, "_PROC", "/none-as-on-macos")
    monkeypatch.setattr(os, "defpath", "/a-sandbox-with-no-ps")
    assert processes.is_running(host) is None
