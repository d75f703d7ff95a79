"""The line that names the cause of a failed call, and a form of it that its repeats share."""

import re
from functools import lru_cache

import msgspec

from plantrack.analysis.language import commands
from plantrack.analysis.records import Call
from plantrack.core.base.text import one_line, printable
from plantrack.core.shell import kinds
from plantrack.core.shell.line import Line

_NAME = r"(?P<name>[\w@.+/-]{1,80})"
_SHELL = r"^(?:[^\s:]+(?:\[\d+\])?: ?)?(?:eval: )?(?:(?:line|ligne|Zeile) )?(?:\d+: )?"
_NOT_FOUND = "command not found|commande introuvable|Kommando nicht gefunden|orden no encontrada"

_PRINTERS = kinds.names("""
    cat, head, tail, less, nl, tac, sort, uniq, cut, paste, column, comm, join, diff, grep, egrep,
    fgrep, rg, ag, sed, awk, jq, yq, strings, xxd, zcat, bat, env, printenv, git diff, git show,
    git grep, git blame, git log, get-content, select-string""")
_PHRASE = 12
_PORT = re.compile(r"(?i)(?::|port )(\d{2,5})\b")
_PLACE = r"^\s*(?:e: |\[ERROR\] )?\S+\.\w+(?::\d+:\d+:?|\(\d+,\d+\):|:\[\d+,\d+\]|:\d+: (?=error))"

# From the most telling kind of line to the least. The first kind that is present wins.
_CAUSES = tuple(
    (kind, re.compile(f"(?m){pattern}"))
    for kind, pattern in (
        ("program", rf"{_SHELL}command not found: {_NAME}"),
        ("program", rf"{_SHELL}{_NAME} ?: (?:{_NOT_FOUND})$"),
        ("program", rf"^\S*sh: (?:\d+: )?{_NAME}: not found$"),
        ("program", rf"^(?:\S*env|make(?:\[\d+\])?): [‘']?{_NAME}[’']?: No such file or dir"),
        ("program", rf"'{_NAME}' is not recognized as "),
        ("program", rf"^Command '{_NAME}' not found"),
        ("program", rf"(?:Failed to spawn:|not locate executable) `{_NAME}`"),
        # The shell could not read the command, and ran none of it.
        (
            "quoting",
            r"^(?:\(eval\)|\S*sh)(?:: -c|: eval)?:(?: line)? ?(?:\d+:)? "
            r"(?P<line>(?:no matches found|=+ not found|parse error|unmatched "
            r"|bad (?:pattern|subst)|syntax error|unexpected EOF).*)",
        ),
        ("module", rf"(?P<line>No module named '?{_NAME}'?)"),
        ("module", rf"(?P<line>Cannot find (?:module|package) '(?![./]|@/){_NAME}')(?! or its)"),
        ("module", rf"(?P<line>cannot load such file -- (?![./]){_NAME})"),
        (
            "service",
            r"(?P<line>(?:Cannot|permission denied while trying to) connect to the Docker daemon)",
        ),
        ("timeout", r"(?i)^(?P<line>command timed out)"),
        ("service", r"(?P<line>ECONNREFUSED \S+|connection to server .{0,80}Connection refused)"),
        ("service", r"(?P<line>Can't reach database server.*)"),
        ("service", r"(?P<line>connecting to \S+ Connection refused)"),
        ("busy", r"(?i)(?P<line>address already in use.*|port \d+ is already in use)"),
        ("setup", r"^(?P<line>npm (?:ERR!|error) Missing script: .*|.*ERR_PNPM_NO_SCRIPT.*)"),
        ("setup", r"^(?P<line>make: \*\*\* No rule to make target \S+\.  Stop\.)"),
        ("setup", r"^error: (?P<line>externally-managed-environment)"),
        ("setup", r"^\S*sh: (?:line )?(?:\d+: )?(?P<line>\./\S+: Permission denied)"),
        ("code", r"^E {2,}(?P<line>\S.*)"),
        ("code", r"^(?P<line>FAILED \S+.*|\S+ > .* FAILED$)"),
        ("code", r"^\s*--- (?P<line>FAIL: \S+)"),
        ("usage", r"(?i)^.{0,40}?(?P<line>(?:unknown|unrecognized) (?:command|flag|option|arg).*)"),
        # These head their cause, which is on the next line.
        ("code", r"(?:● Test suite failed to run|^thread .* panicked at \S+:)\n\s*(?P<line>\S.*)"),
        ("code", r"^(?P<line>(?:thread '.*' )?panic(?::|ked at ).*)"),
        ("code", r"^\s*(?P<line>error\[[\w-]+\]: .*|AssertionError.*|Type error: .*)"),
        ("code", r"^(?P<line>error: .*)\n *--> "),
        ("code", rf"{_PLACE}(?![\d: -]*(?:warning|note)\b) ?-? ?(?P<line>\S.*)"),
        ("code", r"^\s*(?:\d+:\d+ +(?=error)|● (?!Console)|✕ |error • )(?P<line>[^•\n]*)"),
        ("code", r"^(?P<line>[A-Z]{1,4}\d{3,4} \S.*)"),
        ("code", r"^\s*(?P<line>warning\[[\w-]+\]: .*)"),
        ("exception", r"^\s*(?P<line>[\w.]*[a-z](?:Error|Exception)(?: \[\w+\])?: .*)"),
        # Python ends a traceback with the exception, whatever its name.
        ("exception", r'^  File ".*\n(?:    .*\n){0,4}(?P<line>[A-Za-z][\w.]*(?:: .*)?)$'),
        ("code", r"^\s*\d+\) (?P<line>\S.*)\n\s*(?:Failure/Error|Failed asserting|expected)"),
        # Gradle goes from the task that failed down to the reason.
        ("other", r"^\* What went wrong:\n(?:(?!\*).+\n){0,8}(?P<line>(?!\*).+)"),
        ("other", r"^ ! (?P<line>\[(?:remote )?rejected\].*)"),
        ("other", r"(?P<line>Permission denied \(publickey\S*\)|^nothing (?:added )?to commit)"),
        ("code", r"^(?P<line>CONFLICT \([\w/]+\): \S.*)"),
        ("other", r"(?i)^\W*(?P<line>(?:fatal|error): *\S.*)"),
        ("code", r"^\S+\.\w+:\d+: (?P<line>\S.*)"),
        ("code", r"^(?P<line>\S.*?)\.{4,}Failed$"),
        ("code", rf"{_PLACE} ?-? ?(?P<line>\S.*)"),
        ("code", r"^(?P<line>\(fail\) .*)"),
        ("code", r"^\[warn\] (?P<line>Code style issues found)"),
        (
            "other",
            r"(?i)^(?P<line>.{0,200}(?:no such|not found|no matches|denied|cannot|can't|could not"
            r"|unable to|invalid|unknown|missing|timed out|refused|no rule|failed|aborted|error\b)"
            r".*)",
        ),
    )
)
_WORDY = re.compile(r"(?m)^(?P<line>.*\w.*)")
# What turbo, pnpm, mise and docker put before each line of the task that they run.
_TASK = re.compile(
    r"(?m)^(?:[\w@/-]+:[a-z][\w:-]*: |[\w@-]+/[\w/-]+ [a-z][\w:-]*: |\[[a-z]+:[\w:-]+\] "
    r"|#\d+ \d+\.\d+ )"
)
# Lines that say that something failed, or that something ran, and never why.
_NOISE = re.compile(
    r"(?i)^\s*(?:exit code:? -?\d+|process exited with code \d+|### error|output:|error: \(none\)"
    r"|(?:chunk id|wall time|original token count|process group pgid|signal|directory): .*"
    r"|[=_-]{3,}(?! fail).*|(?:\[\S+\] )?(?:[$>] .*|error task failed)|fail(?:\s.*)?|ok\s.*|\?\s.*"
    r"|traceback \(most.*|(?:platform|rootdir|cachedir|plugins|configfile|collect\w+)\b.*"
    r"|npm (?:err!|error)(?: (?:code|syscall|errno|path) \S+| (?:a complete log|lifecycle).*"
    r"| command .*)?|make.*\*\*\* \[.*|warn(?:ing)?\b[^\[].*|found \d+ errors?\.?"
    r"|(?:output: )?\(empty\)|(?:[✓✔]|\(pass\)|\(skip\)).*|std(?:out|err):|\[rerun: \w+\]"
    r"|.*\.{4}(?:passed|skipped)|\[info\].*|yarn run v.*|\w+ failed:"
    r"|error: script \S+ exited with.*|error:? +(?:command finished with|run failed).*|\d+ \| .*"
    r"|failed (?:to compile\.|\(\w+=\d+.*)|(?:error|elifecycle) +command failed.*|info visit .*)"
    r"\s*$"
)
_FRAME = re.compile(r"</?tool_use_error>|(?m:^Output: )")
_MASKS = tuple(
    (re.compile(pattern), mask)
    for pattern, mask in (
        (r"\b\w+://\S+[\w/]", "<url>"),
        (r"(?<![\w>])(?:[A-Za-z]:)?[\w.~@-]*(?:[/\\][\w.@*+\[\]-]+)+/?(?<![.])", "<path>"),
        (r"\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b", "<id>"),
        (r"\b(?:0x)?(?=[a-f]*\d)[0-9a-f]{7,}\b|\b[a-z]+_(?=[a-zA-Z]*\d)[a-zA-Z0-9]{12,}\b", "<id>"),
        # A status code is the cause itself.
        (
            r"(?<![\w.])(?!(?:(?<=HTTP )|(?<=status code )|(?<=Error: ))[45]\d\d\b)"
            r"(?>\d+(?:\.\d+)*)(?![A-Z][a-z]{2}|[A-Z]{2}\b(?<![KMG]B)|[a-z]{4})",
            "<n>",
        ),
    )
)


class Cause(msgspec.Struct, frozen=True, array_like=True, gc=False):
    # program, module, service (each is missing), setup (the project is not set up for the
    # command), busy (a port), timeout, quoting, usage, code, exception, other, silent
    kind: str
    signature: str  # for grouping: never shown as a quotation
    line: str = ""  # as it was printed
    name: str = ""  # of the missing program or module
    port: str = ""
    is_message: bool = True  # False for a line that may be ordinary output, or a file's content

    @property
    def phrase(self) -> str:
        """The longest piece of the error's line that its repeats share, fit to quote in a rule.
        Empty if that is too short to identify it."""
        if self.signature in self.line and "`" not in self.signature:
            return self.signature
        parts = re.split(r"<(?:n|id|path|url)>|`|\S*…", self.signature)
        true = [text for part in parts if (text := part.strip(" :,('[]")) in self.line]
        best = max((text for text in true if text[:1].isalnum()), key=len, default="")
        return best if len(best) >= _PHRASE else ""


def masked(line: str) -> str:
    """The line without the paths, ids and numbers that differ between its repeats."""
    line = re.sub(r"^(?:\(eval\):\d+: |\S*sh: (?:line )?\d+: |Output: )", "", one_line(line, 400))
    for pattern, mask in _MASKS:
        line = pattern.sub(mask, line)
    return one_line(line, 120)


def _line_of(match: re.Match[str]) -> str:
    text = match.string
    at = match.start("line" if "line" in match.re.groupindex else "name")
    return one_line(text[text.rfind("\n", 0, at) + 1 :].partition("\n")[0], 400)


def cause(output: str, program: str = "") -> Cause:
    """Find the line of a failed call's output that names the cause, and classify it. `program` is
    what a shell call ran; it is empty for a built-in tool."""
    text = _FRAME.sub("", printable(output))
    head, mark, reasons = (_TASK.sub("", text) if program else text).partition("* What went wrong:")
    # Gradle marks its reasons as others mark the commands that they echo.
    text = head + mark + re.sub(r"(?m)^ *> ", "", reasons)
    lines = [line.rstrip()[:400] for line in text.splitlines() if not _NOISE.search(line)]
    text = "\n".join(lines)
    # A built-in tool says what is wrong first, then may quote the user's file.
    for kind, pattern in _CAUSES if program else [("other", _WORDY)]:
        found = list(pattern.finditer(text)) if kind == "exception" else [pattern.search(text)]
        if not found or (match := found[-1]) is None:
            continue
        line = _line_of(match)
        if kind == "program":
            name = match["name"].rpartition("/")[2]
            return Cause(kind, f"{name}: command not found", line, name)
        if kind == "timeout":
            return Cause(kind, f"{program}: command timed out", line)
        if kind == "module":
            return Cause(kind, match["line"], line, match["name"])
        # The port says which service it is.
        if kind in ("service", "busy") and (port := _PORT.search(match["line"])):
            state = "already in use" if kind == "busy" else "connection refused"
            return Cause(kind, f"port {port[1]}: {state}", line, port=port[1])
        return Cause(kind, masked(match["line"]), line)
    if printed := _WORDY.findall(text):
        # A program that names no error ends with its reason, if it gives one.
        line = one_line(printed[-1], 400)
        return Cause("other", masked(line), line, is_message=False)
    return Cause("silent", f"{program or 'the tool'} failed with no message")


def _shows_files(line: Line) -> bool:
    """Whether a line prints what files hold. After a pipe, `grep` only passes output on."""
    after_a_pipe = {run.index + 1 for run in line.runs if run.is_piped}
    first = (run.command for run in line.runs if run.index not in after_a_pipe)
    # A bare `cat` prints a here-document, which is in the command already.
    return any(command.name in _PRINTERS and command.words != ["cat"] for command in first)


def _may_be_content(found: Cause, call: Call) -> bool:
    line = commands.read(call.command, call.shell)
    if found.line in call.command:
        return True
    speakers = {run.command.program for run in line.runs} | {"fatal", "(eval)"}
    if found.kind == "program" and found.name in speakers:
        return False
    speaker = found.line.partition(":")[0].rpartition("/")[2]
    return _shows_files(line) and speaker not in speakers and not speaker.endswith("sh")


@lru_cache(maxsize=32768)
def call_cause(call: Call) -> Cause:
    if call.outcome == "denied" or not call.command:
        return cause(call.detail)
    ran = commands.parse(call.command) or commands.every(call.command)
    found = cause(call.detail, commands.name(ran[-1]) if ran else "the shell")
    if _may_be_content(found, call):
        return msgspec.structs.replace(found, is_message=False)
    return found
