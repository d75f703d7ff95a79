"""The code map's answers as plain lines, for people and agents alike."""

from plantrack.core.base.files import Json
from plantrack.core.base.text import one_line, plural


def _joined(lines: list[str]) -> str:
    return "\n".join(("  " if line.startswith(" ") else "") + one_line(line) for line in lines)


def overview(report: Json) -> str:
    languages = ", ".join(f"{name} {files:,}" for name, files in report["languages"].items())
    lines = [
        f"Code map: {plural(report['files'], 'file')}{f' ({languages})' if languages else ''}, "
        f"{plural(report['definitions'], 'definition')}, {plural(report['calls'], 'call')} linked."
    ]
    lines += [f" left out: {one['file']} ({one['reason']})" for one in report["skipped"][:5]]
    if len(report["skipped"]) > 5:
        lines.append(f" and {len(report['skipped']) - 5:,} more, which --json lists")
    return _joined(lines)


def _definition(one: Json) -> str:
    # In R a dot is part of the name, which the signature then shows whole.
    owner = "" if one["name"] in one["signature"] else one["name"].rpartition(".")[0]
    return f"{one['file']}:{one['line']}: {one['signature']}" + (f" (in {owner})" if owner else "")


def found(report: Json) -> str:
    lines = [_definition(one) for one in report["definitions"]]
    if more := report["total"] - len(lines):
        lines.append(f"and {more:,} more: add a word, or raise --limit")
    if report["files"]:
        lines.append("Files about this:")
        lines += [
            f" {one['file']}" + (f": {one['summary']}" if one["summary"] else "")
            for one in report["files"]
        ]
    return _joined(lines) or "Nothing in the code map matches."


def callers(report: Json, everything: bool = False) -> str:
    lines = []
    for definition in report["definitions"]:
        shown = [
            one for one in definition["callers"] if everything or one["certainty"] != "possible"
        ]
        lines.append(_definition(definition))
        for one in shown:
            doubt = "" if one["certainty"] == "certain" else f" ({one['certainty']})"
            lines.append(f" {one['file']}:{one['line']}: {one['caller'] or 'top level'}{doubt}")
        if hidden := len(definition["callers"]) - len(shown):
            lines.append(f" {plural(hidden, 'call')} of that name may be to it: --all shows them")
        elif not shown:
            lines.append(" no call found")
    return _joined(lines)


def impact(report: Json) -> str:
    lines = [report["file"] + (f": {report['summary']}" if report["summary"] else "")]
    for one in report["dependents"]:
        more = f" and {len(one['uses']) - 5:,} more" if len(one["uses"]) > 5 else ""
        how = f"calls {', '.join(one['uses'][:5])}{more}" if one["uses"] else "imports it"
        lines.append(f" {one['file']}: {how if one['depth'] == 1 else 'through ' + one['through']}")
    return _joined(lines if report["dependents"] else [*lines, " no file imports or calls it"])
