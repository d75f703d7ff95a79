"""The name by which a saved command is called."""

import re
import unicodedata

from plantrack.analysis.language.subjects import terms
from plantrack.analysis.records import digest
from plantrack.core.base.errors import PlanTrackError
from plantrack.core.base.text import one_line


def name_for(text: str) -> str:
    """Make a command's name from the first meaningful words of its text. It has at least two, so
    that it hides none of a host's own commands."""
    plain = unicodedata.normalize("NFKD", text.replace("$ARGUMENTS", " ")).lower()
    words = re.findall(r"[a-z]{2,}", re.sub("[\u0300-\u036f]", "", plain))
    telling = list(dict.fromkeys(word for word in words if terms(word)))[:3]
    return "-".join(telling) if len(telling) > 1 else "routine-" + digest(text)[:4]


def checked(name: str) -> str:
    """Normalise a command name that the person chose, or raise an error if some host would refuse
    it."""
    name = name.strip().lstrip("/$").lower()
    if len(name) > 64 or name == "pt" or not re.fullmatch(r"[a-z0-9]+(?:-[a-z0-9]+)*", name):
        raise PlanTrackError(
            f"{one_line(name, 80)!r} cannot name a command.",
            "Use up to 64 letters, digits and hyphens, such as ship-it. `pt` is PlanTrack's own.",
            2,
        )
    return name
