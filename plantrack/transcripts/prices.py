"""What tokens cost at list prices. A model with no price costs an unknown amount, not nothing."""

import re
import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import UTC, date, datetime, time
from functools import cache
from itertools import accumulate
from pathlib import Path

import msgspec
import polars as pl

from plantrack import settings
from plantrack.settings import Price

# What gateways and clouds put around a model's name, and what leaves its price as it is.
_ROUTE = re.compile(r"^(?:.*(?:[/.:]|--)|databricks-)(?=claude|gpt|gemini|gemma|o\d)")
_VARIANT = re.compile(
    r"(?:[-@]\d{8}|-\d{4}-\d\d-\d\d|[-@](?:latest|default)|-0|-v\d+(?::\d+)?|\[1m\]"
    r"|[-:](?:thinking|customtools|low|medium|high|xhigh)){1,4}$"
)
_VERSION_FIRST = re.compile(r"^claude-(\d(?:-\d)?)-([a-z]+)$")
_US_ONLY = 1.1  # Anthropic's factor for inference that stays in the United States
# Amazon Bedrock names a geography before the vendor, as in `eu.anthropic.`, and charges more there
# than under `global.`. That began with Claude 4.5.
_GEOGRAPHY = re.compile(r"(?:^|/)(?!global\.)([a-z]+(?:-gov)?)\.(anthropic|openai)\.")
_SAME_EVERYWHERE = re.compile(r"claude-[a-z]+-(?:3(?:-\d)?|4|4-1)")
_REGIONAL = 1.1
_GOVERNMENT = {"anthropic": 1.2, "openai": 1.35}


def _family(model: str) -> str:
    """A model's canonical name, without a gateway's prefix, a date or a variant's suffix."""
    name = _VARIANT.sub("", _ROUTE.sub("", model.lower()).replace(".", "-"))
    return _VERSION_FIRST.sub(r"claude-\2-\1", name).removesuffix("-0")


class _Bundled(msgspec.Struct):
    checked: date
    prices: dict[str, Price]
    until: dict[date, dict[str, Price]]


@dataclass(frozen=True)
class _Period:
    """A model's price up to the end of a day, with every rate filled in."""

    last_day: date
    price: Price
    surcharge: float = 1.0


@cache
def bundled() -> _Bundled:
    text = Path(__file__).with_name("prices.toml").read_text(encoding="utf-8")
    return msgspec.convert(tomllib.loads(text), _Bundled)


def _surcharge(model: str) -> float:
    named = _GEOGRAPHY.search(model.lower())
    if named is None or _SAME_EVERYWHERE.fullmatch(_family(model)):
        return 1.0
    return _GOVERNMENT[named[2]] if named[1].endswith("-gov") else _REGIONAL


def _filled(price: Price) -> Price:
    usual = {"cache_read": 0.1, "cache_write": 1.25, "cache_write_1h": 2.0}
    absent = {key: price.input * usual[key] for key in usual if getattr(price, key) is None}
    return msgspec.structs.replace(price, **absent)


class Prices:
    """Prices by model: the user's own where set, and otherwise the bundled list."""

    def __init__(self, own: Mapping[str, Price] | None = None) -> None:
        self._own = settings.load().prices if own is None else own
        self._own_families = {_family(name): price for name, price in self._own.items()}
        self._listed: dict[str, list[tuple[date, Price]]] = {}
        for last_day, table in [*sorted(bundled().until.items()), (date.max, bundled().prices)]:
            for name, price in table.items():
                self._listed.setdefault(_family(name), []).append((last_day, price))

    def _periods(self, model: str) -> list[_Period]:
        """A model's price periods, the earliest first. Empty for an unknown model: a similar name
        is never used in its place."""
        if own := self._own.get(model) or self._own_families.get(_family(model)):
            return [_Period(date.max, _filled(own))]
        listed = self._listed.get(_family(model), [])
        return [_Period(last_day, _filled(price), _surcharge(model)) for last_day, price in listed]

    def columns(self, models: Iterable[str]) -> dict[str, pl.Expr]:
        """The priced columns of `schema.TURNS`, for stored turns of these models."""
        known = {model: found for model in models if (found := self._periods(model))}
        if not known:
            unknown = pl.lit(None, dtype=pl.Float64)
            return dict.fromkeys(("cost_usd", "output_usd", "cached_rate"), unknown)

        # Looking the model's name up once, and each rate by its position, is much the faster way.
        periods = [period for found in known.values() for period in found]
        firsts = list(accumulate(map(len, known.values()), initial=0))
        number = pl.col("model").cast(pl.Enum(list(known)), strict=False).to_physical()
        place = pl.lit(pl.Series(firsts)).gather(number)
        for _ in range(max(map(len, known.values())) - 1):
            last_day = pl.lit(pl.Series([period.last_day for period in periods])).gather(place)
            place += (pl.col("ts").dt.date() > last_day).cast(pl.Int64)

        def rate(name: str) -> pl.Expr:
            rates = [float(getattr(period.price, name) or 0) for period in periods]
            return pl.lit(pl.Series(rates)).gather(place)

        surcharge = pl.lit(pl.Series([period.surcharge for period in periods])).gather(place)
        context = pl.col("input") + pl.col("cache_read") + pl.col("cache_write")
        long = pl.when(rate("long_context") > 0, context > rate("long_context"))
        read = (
            pl.col("input") * rate("input")
            + pl.col("cache_read") * rate("cache_read")
            + (pl.col("cache_write") - pl.col("cache_write_1h")) * rate("cache_write")
            + pl.col("cache_write_1h") * rate("cache_write_1h")
        )
        written = pl.col("output") * rate("output")
        written *= long.then(rate("long_output")).otherwise(1.0)
        dearer = long.then(rate("long_input")).otherwise(1.0)
        factor = pl.when("us_only").then(surcharge.clip(_US_ONLY)).otherwise(surcharge)
        # Multiply by 1e-6: the last bit of a division in polars depends on how rows are chunked.
        factor *= pl.when("fast").then(rate("fast")).otherwise(1.0) * 1e-6
        return {
            "cost_usd": (read * dearer + written) * factor,
            "output_usd": written * factor,
            "cached_rate": rate("cache_read") * dearer * factor,
        }


def cost(
    model: str,
    input: int = 0,
    output: int = 0,
    cache_read: int = 0,
    cache_write: int = 0,
    cache_write_1h: int = 0,
    day: date | None = None,
) -> float | None:
    """Dollars for one response, by default today. None for a model with no price.

    `cache_write` includes `cache_write_1h`.
    """
    turn = pl.DataFrame(
        {
            "model": model,
            "ts": datetime.combine(day, time(), UTC) if day else datetime.now(UTC),
            "input": input,
            "output": output,
            "cache_read": cache_read,
            "cache_write": cache_write,
            "cache_write_1h": cache_write_1h,
            "fast": False,
            "us_only": False,
        }
    )
    dollars: float | None = turn.select(Prices().columns([model])["cost_usd"]).item()
    return dollars
