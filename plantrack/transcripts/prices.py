"""What tokens cost at list prices. A model with no price costs an unknown amount, not nothing."""

import re
import tomllib
from collections.abc import Iterable, Mapping
from datetime import date
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from plantrack import settings
from plantrack.settings import Price

if TYPE_CHECKING:
    import polars as pl

# What gateways and clouds put around a model's name, and what leaves its price as it is.
_ROUTE = re.compile(r"^(?:.*(?:[/.:]|--)|databricks-)(?=claude|gpt|gemini|gemma)")
_VARIANT = re.compile(
    r"(?:[-@]\d{8}|-\d{4}-\d\d-\d\d|[-@](?:latest|default)|-0|-v\d+(?::\d+)?|\[1m\]"
    r"|[-:](?:thinking|customtools|low|medium|high|xhigh)){1,4}$"
)
_VERSION_FIRST = re.compile(r"^claude-(\d(?:-\d)?)-([a-z]+)$")
_US_ONLY = 1.1  # Anthropic's factor for inference that stays in the United States


def _family(model: str) -> str:
    """One spelling for all the names of a model."""
    name = _VARIANT.sub("", _ROUTE.sub("", model.lower()).replace(".", "-"))
    return _VERSION_FIRST.sub(r"claude-\2-\1", name).removesuffix("-0")


class _Bundled(msgspec.Struct):
    checked: date
    prices: dict[str, Price]


@cache
def bundled() -> _Bundled:
    text = Path(__file__).with_name("prices.toml").read_text(encoding="utf-8")
    return msgspec.convert(tomllib.loads(text), _Bundled)


class Prices:
    """The bundled prices, under the user's own."""

    def __init__(self, own: Mapping[str, Price] | None = None) -> None:
        self._own = settings.load().prices if own is None else own
        tables = (bundled().prices, self._own)
        self._families = {_family(name): one for table in tables for name, one in table.items()}

    def of(self, model: str) -> Price | None:
        """The model's price with every rate filled in. A near name is never taken for it."""
        price = self._own.get(model) or self._families.get(_family(model))
        if price is None:
            return None
        usual = {"cache_read": 0.1, "cache_write": 1.25, "cache_write_1h": 2.0}
        absent = {key: price.input * usual[key] for key in usual if getattr(price, key) is None}
        return msgspec.structs.replace(price, **absent)

    def columns(self, models: Iterable[str]) -> "dict[str, pl.Expr]":
        """The priced columns of `schema.TURNS`, for stored turns of these models."""
        import polars as pl

        known = {model: price for model in models if (price := self.of(model))}
        if not known:
            unknown = pl.lit(None, dtype=pl.Float64)
            return dict.fromkeys(("cost_usd", "output_usd", "cached_rate"), unknown)

        # Looking the model's name up once, and each rate by its position, is much the faster way.
        place = pl.col("model").cast(pl.Enum(list(known)), strict=False).to_physical()

        def rate(name: str) -> pl.Expr:
            rates = [float(getattr(price, name) or 0) for price in known.values()]
            return pl.lit(pl.Series(rates)).gather(place)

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
        factor = pl.when("us_only").then(_US_ONLY).otherwise(1.0)
        # Not a division, whose last bit polars lets depend on how the rows are chunked.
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
) -> float | None:
    """Dollars for one response, or None. `cache_write` includes `cache_write_1h`."""
    import polars as pl

    turn = pl.DataFrame(
        {
            "model": model,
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
