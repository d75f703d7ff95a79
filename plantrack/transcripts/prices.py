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

# What gateways and clouds put around a model's name.
_VENDOR = re.compile(r"^(?:.*/)?(?:[a-z]{2,6}\.)?(?:anthropic\.|openai\.)?(?=claude|gpt|gemini)")
_RELEASE = re.compile(r"(?:[-@]\d{8}|-\d{4}-\d\d-\d\d|-latest|-0)?(?:-v\d+(?::\d+)?)?(?:\[1m\])?$")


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

    def of(self, model: str) -> Price | None:
        """The model's price with every rate filled in. A near name is never taken for it."""
        family = _RELEASE.sub("", _VENDOR.sub("", model.lower()), count=1)
        if family.startswith("claude"):
            family = family.replace(".", "-")
        price = self._own.get(model) or self._own.get(family) or bundled().prices.get(family)
        if price is None:
            return None
        usual = {"cache_read": 0.1, "cache_write": 1.25, "cache_write_1h": 2.0}
        absent = {key: price.input * usual[key] for key in usual if getattr(price, key) is None}
        return msgspec.structs.replace(price, **absent)

    def expression(self, models: Iterable[str]) -> "pl.Expr":
        """The cost in dollars of each stored turn of these models."""
        import polars as pl

        known = {model: price for model in models if (price := self.of(model))}
        if not known:
            return pl.lit(None, dtype=pl.Float64)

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
        dearer = read * rate("long_input") + written * rate("long_output")
        total = long.then(dearer).otherwise(read + written)
        # Not a division, whose last bit polars lets depend on how the rows are chunked.
        return total * pl.when("fast").then(rate("fast")).otherwise(1.0) * 1e-6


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
        }
    )
    dollars: float | None = turn.select(Prices().expression([model])).item()
    return dollars
