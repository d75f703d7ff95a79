"""The retro's savings, as sentences that each of its outputs lists."""

from collections.abc import Sequence

from plantrack.render import figures
from plantrack.stats.spend.savings import Saving


def lines(savings: Sequence[Saving]) -> list[str]:
    return [f"{_amount(one)}. {one['text']} {one['lever']}" for one in savings]


def _amount(saving: Saving) -> str:
    if saving["usd"] is None:
        return f"{figures.duration(saving['minutes'])}, {saving['share']:.0%} of the active time"
    return f"{figures.dollars(saving['usd'])}, {saving['share']:.0%} of the cost"
