"""How often a fix's cause came up, on one side of its acceptance."""

from typing import Annotated

import msgspec

from plantrack.core.base.files import Json
from plantrack.retro.recognisers import Opportunity

# A teammate's counts come from a pulled journal, which may hold anything.
Count = Annotated[int, msgspec.Meta(ge=0, le=100_000)]


class Counts(msgspec.Struct, frozen=True):
    occurrences: Count = 0
    opportunities: Count = 0
    unsure: Count = 0
    sessions: Count = 0

    def __post_init__(self) -> None:
        if self.occurrences > self.opportunities:
            raise ValueError("more occurrences than opportunities")

    @classmethod
    def of(cls, found: list[Opportunity]) -> "Counts":
        happened, unsure = sum(one.happened for one in found), sum(one.unsure for one in found)
        return cls(happened, len(found), unsure, len({one.session for one in found}))

    def __add__(self, other: "Counts") -> "Counts":
        pairs = zip(msgspec.structs.astuple(self), msgspec.structs.astuple(other), strict=True)
        return Counts(*(mine + theirs for mine, theirs in pairs))

    @property
    def rate(self) -> float:
        return self.occurrences / max(self.opportunities, 1)

    def json(self) -> Json:
        return {"occurrences": self.occurrences, "opportunities": self.opportunities}
