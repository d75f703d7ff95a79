"""One line of `doctor`'s report."""

from dataclasses import dataclass
from typing import Literal

INIT = "Run `plantrack init`."
UPDATE = "Run `plantrack update`."


@dataclass(frozen=True)
class Check:
    name: str
    status: Literal["ok", "warn", "fail"]
    message: str
    remedy: str = ""
