"""Random lines run in real shells, with stub programs that log their calls.

`danger wipe` is guarded, and a gate wants `check` before `ship`. Each call of `check` has its own
number and status, so the log shows whether the very run that we count has passed.
"""

import os
import random
import shlex
import shutil
import subprocess
from collections import Counter
from pathlib import Path

import pytest

from plantrack.core.shell import checks, flow, patterns
from plantrack.core.shell.places import Places
from tests.real.programs import BIN, require

GUARD, GATE = patterns.of_typed("danger wipe"), checks.Gate("check", "ship")
STUB = (
    '#!/bin/sh\necho "${0##*/} ${1:--} ${N:--} ${STATUS:-0} $PWD" >>"$LOG"\nexit "${STATUS:-0}"\n'
)


class Lines:
    """With `mentions_only`, the guarded command stands only where a shell would not run it."""

    def __init__(self, draw, mentions_only):
        self.draw, self.mentions_only, self.numbers = draw, mentions_only, iter(range(1000))

    def pick(self, *choices):
        return self.draw.choice(choices)


class BashLines(Lines):
    def line(self, depth=2):
        statements = [self.chain(depth) for _ in range(self.pick(1, 1, 2, 3))]
        start = self.pick(*[""] * 4, "set -e; ", "set -o pipefail; ", "set -euo pipefail\n")
        return start + "".join(one + self.pick("; ", "\n") for one in statements)

    def chain(self, depth):
        links = [self.pipeline(depth) for _ in range(self.pick(1, 1, 2, 3))]
        return links[0] + "".join(self.pick(" && ", " && ", " || ") + one for one in links[1:])

    def pipeline(self, depth):
        negation = self.pick(*[""] * 9, "! ")
        after = self.pick(*[""] * 6, " 2>&1 | tail -1", " | cat", f" | {self.simple()}")
        return negation + self.command(depth) + after

    def command(self, depth):
        if not depth or self.draw.random() < 0.6:
            return self.simple()
        inner, tag = self.line(depth - 1), f"END{next(self.numbers)}"
        # Bash 5.2 loses the `;` that follows a here-document within `$( )`.
        printed = "other; " if "<<" in inner else inner
        return self.pick(
            f"( {inner})",
            f"{{ {inner}}}",
            f"bash {self.pick('-c', '-ec', '-o pipefail -c')} {shlex.quote(inner)}",
            f"eval {shlex.quote(inner)}",
            f"{{ bash <<'{tag}'\n{{ {inner}}} </dev/null\n{tag}\n}}",
            f"if {inner}then {self.line(0)}{self.pick('', 'else ' + self.line(0))}fi",
            f"for i in 1; do {inner}done",
            f"{{ f{tag}() {{ {inner}}}; f{tag}; }}",
            f"out=$( {printed})",
            f'echo "$( {printed})"',
            f"{{ {{ {inner}}} & wait; }}",
            f"{{ {inner}rc=$?; echo x; exit $rc; }}",
        )

    def simple(self):
        wrapper = self.pick(*[""] * 5, "env A=1 ", "timeout 9 ", "nice -n 1 ", "command ")
        check = f"N={next(self.numbers)} STATUS={self.pick(0, 0, 1)} {wrapper}check"
        guarded = self.pick(
            f"{wrapper}danger wipe",
            "'danger' \\\n wipe",
            "xargs danger wipe </dev/null",
            "find . -maxdepth 0 -exec danger wipe {} \\;",
        )
        mention = self.pick(
            "echo danger wipe",
            "echo 'a; danger wipe'",
            'echo "a && danger wipe \\$(danger wipe)"',
            "{ cat <<'TEXT'\ndanger wipe\n$(danger wipe)\nTEXT\n}",
            "{ cat <<< 'danger wipe' # ; danger wipe\n}",
            "{ unused() { danger wipe; }; }",
            "danger list wipe",
            "command -v danger wipe",
        )
        other = self.pick(
            *("true", "false", "STATUS=1 other", "other", "cd sub", 'cd "$TOP_OF_IT"', "cd .."),
            *("set +e", "set -e", "set +o pipefail", "set -o pipefail", "exit 0", "exit 1", "exit"),
        )
        return self.pick(check, check, "ship", other, mention if self.mentions_only else guarded)


class PowerShellLines(Lines):
    def line(self, depth=1):
        return self.pick("; ", "\n").join(self.statement(depth) for _ in range(self.pick(1, 2, 3)))

    def statement(self, depth):
        if depth and self.draw.random() < 0.3:
            inner = self.line(depth - 1)
            return self.pick(
                f"if ($?) {{ {inner} }}",
                f"if ($LASTEXITCODE -ne 0) {{ exit 1 }} else {{ {inner} }}",
                f"& {{ {inner} }}",
                f"1 | ForEach-Object {{ {inner} }}",
                f"try {{ {inner} }} finally {{ echo x }}",
                f'echo "$({self.chain()})"' if self.mentions_only else f"$out = {self.chain()}",
            )
        status = f"$env:N='{next(self.numbers)}'; $env:STATUS='{self.pick(0, 1)}'; "
        return self.pick(status, status, "") + self.chain()

    def chain(self):
        links = [self.pipeline() for _ in range(self.pick(1, 1, 2))]
        return self.pick(" && ", " || ").join(links)

    def pipeline(self):
        guarded = self.pick("danger wipe", "& 'danger' `\n wipe", 'echo "C:\\a\\" && danger wipe')
        mention = self.pick(
            "echo @'\ndanger wipe\n'@",
            "echo 'it''s; danger wipe'",
            'echo "a`"; danger wipe"',
            "echo x <# ; danger wipe #>",
        )
        chosen = mention if self.mentions_only else guarded
        command = self.pick("check", "check", "& check", "ship", "cd sub", chosen)
        return command + self.pick(*[""] * 4, " 2>&1 | Select-Object -Last 1", " | Out-Null")


@pytest.fixture
def shop(tmp_path):
    for name in ("check", "ship", "danger", "other"):
        (tmp_path / name).write_text(STUB)
        (tmp_path / name).chmod(0o755)
    (tmp_path / "top/shop/sub/sub").mkdir(parents=True)
    return tmp_path / "top/shop"


def run(arguments, shop):
    """The shell's status, and the stubs' calls."""
    log = shop.parents[1] / "log"
    log.write_text("")
    env = {"PATH": f"{log.parent}:{os.defpath}", "HOME": str(log.parent), "LOG": str(log)}
    env |= {"TOP_OF_IT": str(shop), "POWERSHELL_TELEMETRY_OPTOUT": "1"}
    done = subprocess.run(
        arguments, cwd=shop, env=env, stdin=subprocess.DEVNULL, capture_output=True, timeout=60
    )
    return done.returncode, [line.split() for line in log.read_text().splitlines()]


def compare(text, shell, mentions_only, status, log, shop):
    """Assert our reading against what happened, and return which claims were put to the test."""
    line, where = flow.read(text, shell), Places(str(shop), [str(shop)])
    passes = [
        (at, number)
        for at, (name, _, number, code, folder) in enumerate(log)
        if (name, code, folder) == ("check", "0", str(shop))
    ]
    if mentions_only:
        assert not GUARD.is_in(text, shell), text
        yield from ["mentioned"] * ("danger" in text)
    elif any(call[:2] == ["danger", "wipe"] for call in log):
        assert GUARD.is_in(text, shell), text
        yield "stopped"
    for attempt in checks.attempts(GATE.parts, line, where):
        if status == 0 and not attempt.flaw:
            assert attempt.run.environment.get("N", "-") in [number for _, number in passes], text
            yield "opened"
    if status == 0 and any(call[0] == "check" and call[3] != "0" for call in log):
        yield "failure hidden"
    shipped = [at for at, call in enumerate(log) if call[0] == "ship" and call[4] == str(shop)]
    is_certain = all(one.folder_is_certain and one.folder == "" for one in line.runs)
    if shipped and is_certain and not checks.demands(GATE, line, where):
        assert passes and passes[0][0] < shipped[0], text
        yield "shipped"


# PLANTRACK_TEST_LINES=20000 makes a long search of it.
LINES = int(os.environ.get("PLANTRACK_TEST_LINES", "500"))


@pytest.mark.parametrize("shell", [flow.BASH, flow.BASH_WITHOUT_ERREXIT])
def test_our_reading_agrees_with_bash(shop, shell):
    draw, seen = random.Random(shell), Counter()
    for number in range(LINES):
        mentions_only = number % 2 == 0
        text = BashLines(draw, mentions_only).line(depth=draw.choice([0, 1, 2]))
        script = text if shell == flow.BASH else f"eval {shlex.quote(text)} && pwd"

        status, log = run(["bash", "-c", script], shop)

        seen.update(compare(text, shell, mentions_only, status, log, shop))
    assert min(seen[one] for one in ("mentioned", "stopped", "opened", "failure hidden")) >= 20
    assert seen["shipped"] >= 3


def test_our_reading_agrees_with_powershell(shop):
    pwsh = shutil.which("pwsh") or BIN.parents[1] / ".venv/powershell/bin/pwsh"
    require(Path(pwsh).exists(), "pwsh")
    draw, seen = random.Random(1), Counter()
    for number in range(LINES // 16):
        mentions_only = number % 2 == 0
        text = PowerShellLines(draw, mentions_only).line()

        status, log = run([pwsh, "-NoProfile", "-NonInteractive", "-Command", text], shop)

        seen.update(compare(text, flow.POWERSHELL, mentions_only, status, log, shop))
    assert min(seen[one] for one in ("mentioned", "stopped", "opened", "failure hidden")) >= 2
