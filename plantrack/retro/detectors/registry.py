"""The detectors, and the reading of what any of them stored."""

from functools import reduce
from operator import or_

import msgspec

from plantrack.core.base.files import Json
from plantrack.retro.detectors import (
    comebacks,
    failures,
    gates,
    instructions,
    objections,
    paths,
    permissions,
    requests,
    written,
)
from plantrack.retro.detectors.base import Detector, Recogniser

# Where two find the same moments, the earlier one's finding stands.
DETECTORS: tuple[Detector, ...] = (
    written,
    objections,
    paths,
    failures,
    comebacks,
    gates,
    instructions,
    requests,
    permissions,
)
_ANY = reduce(or_, (kind for detector in DETECTORS for kind in detector.RECOGNISERS))


def recogniser(stored: Json) -> Recogniser | None:
    """None for what this release cannot read: a pulled journal may hold anything."""
    try:
        found: Recogniser = msgspec.convert(stored, _ANY)
    except msgspec.ValidationError:
        return None
    return found
