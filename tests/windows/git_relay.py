"""The program inside the stand-in `git.exe`: it has the test's own process run Linux's git."""

import json
import os
import socket
import sys

given = sys.stdin.buffer.read().decode("latin-1")
variables = {
    name: os.environ[name] for name in os.environ if name.startswith(("GIT_", "PLANTRACK_"))
}
request = [sys.argv[1:], os.getcwd(), variables, given]
with socket.create_connection(("127.0.0.1", int(os.environ["RELAY_PORT"]))) as connection:
    connection.sendall(json.dumps(request).encode() + b"\n")
    status, printed, complained = json.load(connection.makefile("rb"))
sys.stdout.buffer.write(printed.encode("latin-1"))
sys.stderr.buffer.write(complained.encode("latin-1"))
sys.exit(status)
