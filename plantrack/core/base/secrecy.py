"""Judge whether a value is a secret, by how it looks and by what it is called.

The more a name says "secret", the less its value has to look like one:

    the name                    hides
    PASSWORD, secret, api key   any literal, even a plain word
    token, credentials, X_KEY   a value that mixes letters with digits or signs
    key, token_id               a random value
    none                        a long random value, in both cases

Placeholders, code and paths are never secrets.
"""

from __future__ import annotations

import re
from functools import lru_cache

UNNAMED, WEAK, TOKEN, PASSWORD = range(4)

_PIECE = r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])"
_PASSWORD = (
    r"\w*(?:pass(?:word|wd|phrase|code)|secret)|(?<=\w )(?:pass|pwd|pw)|^p(?:ass|wd)$"
    r"|(?:api|access|private|auth|signing|encryption|master|license) ?key"
)
_TOKEN = r"\w*token|credentials?|creds|auth|bearer"
_WEAK = r"\w*keys?|tokens|secrets|passwords"
# Such a last word makes the name that of something about a secret.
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
_PLACE = r"(?:~|\.\.?)?/[A-Za-z.][a-z_.-]*/.*|(?:~|\.\.?)/.*|[a-z+]+://.*|[A-Z]:\\.*"
_QUANTITY = r"[\d.,]{1,12} ?(?:[nuµm]?s|[kKMGT]i?B?|[mhd])"
# A lone small letter or digit beside a capital. Few names have two, and no hash has one.
_LONE = r"(?:[A-Z0-9][a-z][A-Z]|[a-z][0-9][A-Z]|[A-Z][0-9][a-z]|[A-Z][a-z][0-9])"
SCRAMBLED = rf"{_LONE}[A-Za-z0-9+/_.-]*{_LONE}"


@lru_cache(maxsize=4096)
def weight(name: str) -> int:
    """How strongly an identifier, or a few words, say that their value is a secret."""
    words = " ".join(re.findall(_PIECE, name)).lower()
    if re.search(rf"\b(?:{_PASSWORD})\b", words):
        found = PASSWORD
    elif re.search(rf"\b(?:{_TOKEN})\b", words) or re.search(r"_KEY(?![A-Z])", name):
        found = TOKEN
    else:
        return WEAK if re.search(rf"\b(?:{_WEAK})\b", words) else UNNAMED
    return WEAK if re.search(rf" (?:{_ABOUT})s?$", words) else found


def _is_word(letters: str) -> bool:
    """Whether one could say it aloud."""
    lower = letters.lower()
    vowels = sum(map(lower.count, "aeiouy"))
    sayable = vowels * 5 >= len(lower) and not re.search(r"[^aeiouy]{5}", lower)
    return sayable and 3 <= len(lower) <= 24


def is_random(value: str, words: float = 0.55) -> bool:
    """Whether less than this share of it is words. Numbers count for nothing."""
    runs = [run for run in re.findall(r"[A-Za-z0-9]+", value) if not run.isdigit()]
    size = sum(map(len, runs))
    if size < 10 or max(map(len, runs)) < 4:
        return False
    spoken = sum(len(one) for run in runs for one in re.findall(_PIECE, run) if _is_word(one))
    interleaved = len(re.findall(r"[A-Za-z]\d+(?=[A-Za-z])", value))
    return spoken < words * size or interleaved * 12 >= max(size, 24)


def is_mixed(value: str) -> bool:
    """Whether it is what people make up: letters with digits or signs among them."""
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
    """`literal` says that the value stands where neither a variable nor a sentence could."""
    said = weight(name)
    if said == UNNAMED or is_placeholder(value) or re.fullmatch(_PLACE, value):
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
    """`db_password` is a password, and `password_hint` is not."""
    return re.search(r"(?i)(?:pass\w{0,6}?|pwd?|secret|key|prod|dev|test)\d*$", name) is not None


def _is_about(value: str) -> bool:
    """A label or a message, such as "Enter your password"."""
    return re.search(r"(?i)\b(?:password|secret|key|token)s?\b", value) is not None


def is_secret_alone(value: str) -> bool:
    """Whether a long run of characters that nothing names can only be a key.

    Hashes and UUIDs are in one case, and the ids of most services are shorter.
    """
    if len(re.findall(_LONE, value)) < 2 or re.match(r"(?i)sha\d+-|[./]*[a-z][a-z.-]{2,}/", value):
        return False
    if re.search(r"\.[a-z]{2,5}$", value):
        return False
    body = re.sub(r"^(?:[a-z]+[_-])+", "", value)
    capitals, small = len(re.findall(r"[A-Z]", body)), len(re.findall(r"[a-z]", body))
    flips = len(re.findall(r"[a-z]\d*[A-Z]", body))
    balanced = min(capitals, small) * 4 >= capitals + small and flips * 10 >= len(body)
    return len(body) >= 32 and balanced and is_random(body)
