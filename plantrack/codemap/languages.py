"""The languages that the map reads. A new one is a table in languages.toml, and a query."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Literal

import msgspec

FOLDER = Path(__file__).parent


class Language(msgspec.Struct, forbid_unknown_fields=True):
    name: str
    family: str
    extensions: list[str]
    reach: Literal["file", "folder", "anywhere"] = "file"
    selves: list[str] = []
    supers: list[str] = []
    implicit: bool = False
    index: list[str] = []
    folders: bool = False
    manifest: str = ""
    embeds: str = ""
    includes: bool = False
    partial: bool = False
    unread: str = ""


@cache
def by_name() -> dict[str, Language]:
    tables = tomllib.loads((FOLDER / "languages.toml").read_text(encoding="utf-8"))
    return {
        name: msgspec.convert({"name": name, "family": name, **table}, Language)
        for name, table in tables.items()
    }


@cache
def by_extension() -> dict[str, Language]:
    return {extension: one for one in by_name().values() for extension in one.extensions}


def of(path: str) -> Language | None:
    return by_extension().get(path[path.rfind(".") :])
