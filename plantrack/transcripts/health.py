"""For `doctor`: whether the hosts still write what the readers understand."""

from dataclasses import dataclass

from plantrack.core.base.text import one_line, plural
from plantrack.transcripts.loading import load
from plantrack.transcripts.selection import Selection

_DAYS = 30


@dataclass(frozen=True)
class Drift:
    files: int  # transcripts that were checked
    problems: list[str]  # sentences on lost facts: skipped lines, files that gave nothing
    unknown: list[str]  # record types that were ignored, which is harmless unless counts look low


def drift() -> Drift:
    """Check the last 30 days of every project's transcripts, updating the store on the way."""
    report = load(Selection(days=_DAYS, all_projects=True)).report
    unknown = [
        one_line(
            f"{host} transcripts hold {plural(len(types), 'record type')} that PlanTrack ignores "
            f"without knowing: {', '.join(f'{kind} ({n:,})' for kind, n in types.most_common())}."
        )
        for host, types in sorted(report.unknown.items())
    ]
    return Drift(report.files, report.warnings(), unknown)
