"""The one per-user settings file, `settings.toml` in PlanTrack's user folder."""

import os
import re
import tomllib
from pathlib import Path
from typing import Annotated, Literal

import msgspec

from plantrack.core.base import files
from plantrack.core.base.errors import PlanTrackError
from plantrack.core.base.userdir import user_dir

Positive = Annotated[int, msgspec.Meta(gt=0)]
Seconds = Annotated[float, msgspec.Meta(gt=0, le=86_400)]
Dollars = Annotated[float, msgspec.Meta(ge=0, le=1e9)]
Name = Annotated[str, msgspec.Meta(pattern=r"^[^\x00]+$")]


class _Table(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A misspelt key is refused, since ignoring it would silently keep the default."""


class Llm(_Table, frozen=True):
    via: Literal["api", "claude", "openai"] | None = None
    model: Name | None = None  # The route chooses when none is named.
    base_url: str | None = None
    max_input_tokens: Positive = 30_000
    max_output_tokens: Positive = 16_000  # the model's thinking counts too
    max_calls: Positive = 3
    timeout: Seconds = 300.0


class Deep(_Table, frozen=True):
    """For `retro --deep`. It takes `llm.via` and `llm.base_url` too."""

    model: Name | None = None
    max_input_tokens: Positive = 800_000  # of all parts together
    part_tokens: Positive = 100_000
    max_output_tokens: Positive = 20_000  # of each call
    max_calls: Positive = 12
    max_usd: Dollars = 6.0
    timeout: Seconds = 600.0
    consent: bool = False
    always: bool = False  # plain `retro` on a terminal reads without asking


class Retro(_Table, frozen=True):
    rules_budget: Positive = 4_000
    load_budget: Positive = 8_000  # tokens of instructions in every request


class Stats(_Table, frozen=True):
    idle_minutes: Annotated[int, msgspec.Meta(gt=0, le=1_440)] = 5


class Transcripts(_Table, frozen=True):
    folders: tuple[Name, ...] = ()  # to scan too


class Price(_Table, frozen=True):
    """US dollars for a million tokens."""

    input: Dollars
    output: Dollars
    cache_read: Dollars | None = None  # a tenth of `input` when left out
    cache_write: Dollars | None = None  # 1.25 times `input`
    cache_write_1h: Dollars | None = None  # twice `input`
    fast: Dollars = 1.0  # what the host's fast mode multiplies the cost by
    long_context: Positive | None = None  # the context beyond which a whole request costs more
    long_input: Dollars = 2.0  # by these factors
    long_output: Dollars = 1.5


class Settings(_Table, frozen=True):
    llm: Llm = Llm()
    deep: Deep = Deep()
    retro: Retro = Retro()
    stats: Stats = Stats()
    transcripts: Transcripts = Transcripts()
    prices: dict[str, Price] = {}
    projects: dict[str, str] = {}  # a folder, and the repository that its sessions belong to


def path() -> Path:
    return Path(user_dir(), "settings.toml")


def load() -> Settings:
    """The user's settings over the defaults. A missing file means the defaults."""
    file = path()
    if not os.path.exists(file):
        return Settings()
    try:
        return msgspec.convert(tomllib.loads(file.read_text(encoding="utf-8-sig")), Settings)
    except OSError as error:
        raise PlanTrackError(
            f"Cannot read {file}: {error.strerror}.", "Check its permissions, or remove it."
        ) from error
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        cause = re.sub(r" - at `\$\.", " at `", str(error))
        raise PlanTrackError(
            f"{file} is not valid: {cause}.",
            "Correct it (UTF-8 TOML; docs/settings.md lists every key), or remove it.",
        ) from error


def save(table: str, key: str, value: bool) -> None:
    """Change one setting, and keep the rest of the file as the person wrote it."""
    import tomlkit

    file = os.path.realpath(path())
    document = tomlkit.parse(files.read_text(file))
    document.setdefault(table, tomlkit.table())[key] = value
    try:
        files.replace(file, tomlkit.dumps(document).encode(), 0o600)
    except OSError as error:
        raise PlanTrackError(
            f"Cannot write {file}: {error.strerror}.", f"Set {table}.{key} in it yourself."
        ) from error
