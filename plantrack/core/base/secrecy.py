"""Judge whether a value is a secret, by how it looks and by what it is called.

The more a name says "secret", the less its value has to look like one:

    the name                    hides
    PASSWORD, secret, api key   any literal, even a plain word
    token, credentials, X_KEY   a value that mixes letters with digits or signs
    key, token_id               a value that may be random, hexadecimal included
    none                        a value that is clearly random (see `randomness`)

Placeholders, code and paths are never secrets.
"""

from __future__ import annotations

import re
from functools import lru_cache

from . import randomness

UNNAMED, WEAK, TOKEN, PASSWORD = range(4)

_PIECE = r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])"
_PASSWORD = (
    r"\w*(?:pass(?:word|wd|phrase|code)|secret)|(?<=\w )(?:pass|pwd|pw)|^p(?:ass|wd)$"
    r"|(?!(?:by|com|sur|over|under|multi|one|low|high)pass|oldpwd)\w{2,8}(?:pass|pwd)"
    r"|(?:api|access|private|auth|signing|encryption|master|license) ?key"
)
_TOKEN = r"\w*token|credentials?|creds|auth|bearer|(?<=\w )pat"
_WEAK = r"\w*keys?|tokens|secrets|passwords"
# A name that ends in one of these, such as `token_id`, describes a secret and is not one.
_ABOUT = (
    r"id|name|file|path|dir|url|uri|endpoint|type|kind|mode|method|provider|field|label|header"
    r"|prefix|env|var|version|length|size|count|limit|ttl|at|expiry|error|message|regex|pattern"
)
_PLACEHOLDER = (
    r"(?is)\$\{?[a-z_]\w*\}?(?:[:/].*)?|\$\d|\$[({].*|%\w+%|%[a-z]|<[\w .-]*>?|\{\{.*|\{[\w.]*\}?"
    r"|x{3,}|\[?REDACTED.*|[\W_]*|.{0,16}(?:\.{3}|…)|(?:your|example)[\W_][a-z_ -]*"
    r"|true|false|null|none|nil|undefined|yes|no|on|off|str|string|bytes|required|optional"
)
_CODE = r"[!&*(]*[A-Za-z_$][\w$]*(?:(?:[?!]?\.#?|::|->)[A-Za-z_$][\w$]*)*"
_PATH_OR_URL = r"(?:~|\.\.?)?/[A-Za-z.][a-z_.-]*/.*|(?:~|\.\.?)/.*|[a-z+]+://.*|[A-Z]:\\.*"
_QUANTITY = r"[\d.,]{1,12} ?(?:[nuµm]?s|[kKMGT]i?B?|[mhd])"


@lru_cache(maxsize=4096)
def weight(name: str) -> int:
    """How strongly a name says that its value is a secret: UNNAMED, WEAK, TOKEN or PASSWORD."""
    words = " ".join(re.findall(_PIECE, name)).lower()
    if re.search(rf"\b(?:{_PASSWORD})\b", words):
        found = PASSWORD
    elif re.search(rf"\b(?:{_TOKEN})\b", words) or re.search(r"_KEY(?![A-Z])", name):
        found = TOKEN
    else:
        return WEAK if re.search(rf"\b(?:{_WEAK})\b", words) else UNNAMED
    return WEAK if re.search(rf" (?:{_ABOUT})s?$", words) else found


def is_random(value: str) -> bool:
    """Whether a value that a name calls a secret could have been generated."""
    runs = re.findall(r"[A-Za-z0-9]+", value)
    hexadecimal = "".join(filter(randomness.is_hex, runs))
    if len(hexadecimal) >= randomness.SHORTEST and not hexadecimal.isdigit():
        return True
    return randomness.random_span(value, randomness.DOUBTFUL) is not None


def is_mixed(value: str) -> bool:
    """Whether a value mixes letters with digits or signs, as a password that a person chose
    does."""
    runs = re.findall(r"[A-Za-z0-9]{6,}", value)
    if any(not run.isalpha() and not run.isdigit() for run in runs):
        return True
    return len(value) >= 6 and re.search(r"\w[!@#$%^&*+]+\w|\d[!@#$%^&*+]", value) is not None


def is_placeholder(value: str) -> bool:
    return re.fullmatch(_PLACEHOLDER, value) is not None


def is_code(value: str) -> bool:
    """Whether an unquoted value is a call, an index or an attribute."""
    name = re.match(_CODE, value)
    if name is None or (len(name[0]) >= 20 and is_random(name[0])):
        return False
    rest = value[name.end() :]
    if rest[:1] in ("(", "[", "<", "{"):
        return not is_mixed(name[0]) or not re.search(r"[A-Za-z]\d+[A-Za-z]", name[0])
    return not rest.strip("!?)") and not is_mixed(value) and bool(re.search(r"\.|::|->", name[0]))


def is_secret(name: str, value: str, literal: bool) -> bool:
    """Whether the value given to a name is a secret. `literal` says that its position rules out a
    variable or a word of a sentence."""
    said = weight(name)
    if said == UNNAMED or is_placeholder(value) or re.fullmatch(_PATH_OR_URL, value):
        return False
    if re.fullmatch(_QUANTITY, value) and said < PASSWORD:
        return False
    if " " in value:
        return said == PASSWORD and literal and _is_all_it_names(name) and not _is_about(value)
    if is_random(value):
        return True
    if said == WEAK:
        return False
    if is_mixed(value) or re.fullmatch(r"\d{12,}", value):
        return True
    if not literal or (value.replace(".", "").isdigit() and len(value) < 4):
        return False
    if name.isupper():
        is_label = re.fullmatch(r"[\d_.]+|[a-z]{1,5}|[a-z]+(?:[_.:-][a-z\d]+)+", value)
        return said == PASSWORD or not is_label
    if said == TOKEN:
        return len(value) >= 16 and not _is_about(value)
    return _is_all_it_names(name) and value.lower() != name.lower()


def _is_all_it_names(name: str) -> bool:
    """Whether a name refers to the secret itself: `db_password` does, `password_hint` does not."""
    return re.search(r"(?i)(?:pass\w{0,6}?|pwd?|secret|key|prod|dev|test)\d*$", name) is not None


def _is_about(value: str) -> bool:
    """Whether a value is a label or a message about a secret, such as "Enter your password"."""
    return re.search(r"(?i)\b(?:password|secret|key|token)s?\b", value) is not None
