"""Hide secrets in a text. Call this before shortening: half a key matches no pattern.

Each rule has hints, plain substrings of which one must be present. Most texts hold none, and
then no pattern is even compiled.
"""

from __future__ import annotations

import re
from collections.abc import Callable

MASK = "[REDACTED]"

# Tokens that their issuer made recognisable: the prefix, then what follows it.
_ISSUED = {
    "sk-": r"(?=[\w-]{0,80}[\dA-Z])[\w-]{16,}",
    "sk_live_": r"\w{10,}",
    "sk_test_": r"\w{10,}",
    "rk_live_": r"\w{10,}",
    "whsec_": r"[\w+/=]{16,}",
    "ghp_": r"\w{16,}",
    "gho_": r"\w{16,}",
    "ghu_": r"\w{16,}",
    "ghs_": r"\w{16,}",
    "ghr_": r"\w{16,}",
    "github_pat_": r"\w{20,}",
    "glpat-": r"[\w.-]{16,}",
    "xox": r"[a-z]-[\w-]{10,}",
    "xapp-": r"\d-[\w-]{10,}",
    "AKIA": r"[A-Z0-9]{16}",
    "ASIA": r"[A-Z0-9]{16}",
    "AIza": r"[\w-]{30,}",
    "GOCSPX-": r"[\w-]{20,}",
    "ya29.": r"[\w.-]{20,}",
    "npm_": r"[A-Za-z0-9]{30,}",
    "pypi-": r"Ag[\w-]{30,}",
    "hf_": r"[A-Za-z0-9]{30,}",
    "gsk_": r"[A-Za-z0-9]{30,}",
    "xai-": r"[A-Za-z0-9]{30,}",
    "SG.": r"[\w-]{16,}\.[\w-]{16,}",
    "dop_v1_": r"[a-f0-9]{32,}",
    "dckr_pat_": r"[\w-]{20,}",
    "shpat_": r"[a-f0-9]{32}",
    "sbp_": r"[a-f0-9]{32,}",
    "lin_api_": r"\w{30,}",
    "ntn_": r"[A-Za-z0-9]{30,}",
    "hvs.": r"[\w-]{20,}",
    "AGE-SECRET-KEY-": r"[A-Z0-9]{20,}",
    "eyJ": r"[\w-]{8,}\.[\w-]{8,}\.[\w-]*",
}
# A JSON-escaped line break or an encoded "=" may stand right before a token.
_TOKEN_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nt])|(?<=%3D))"

_PASSWORD = r"pass(?:word|wd|phrase)|(?<=[_.-])(?:pass|pwd|pw)|(?<![a-z])p(?:ass|wd)(?==[^/])"
_NAME = (
    rf"(?:{_PASSWORD}|secret|token|credentials?|(?<=_)auth"
    r"|(?:api|access|account|private|secret|auth|signing|encryption|master|license)[_-]?key)"
    r"(?:[_-]?(?:key|base|value|prod|dev|test|\d+)){0,2}"
)
_NAME_HINTS = ("pass", "pw", "secret", "token", "credential", "key", "_auth")
_QUOTED = r"""\\"[^"\n]{1,4096}?\\"|"(?:[^"\\\n]|\\.){1,4096}"|'[^'\n]{1,4096}'"""
_VALUE = rf"""{_QUOTED}|["']?[^\s"'`]+"""
# Most sentences about a token go on with a plain word, and need no closer look.
_NO_WORD = r"""["']?[^\s"'`]{0,200}(?:[\d!@#$%^&*+]|(?-i:[a-z][A-Z]))[^\s"'`]*"""

# What stands for a secret without being one: a variable, a placeholder, a type, a switch.
_HARMLESS = (
    r"(?i)\$\{?\w+\}?|\$[({].*|%\w+%|<[\w -]*>?|\{\{.*|\{\w*\}?|\*+|\.{3}|\[?REDACTED.*|\W*"
    r"|true|false|null|none|nil|undefined|yes|no|on|off|str|string|bytes|required|optional"
    # A sentence about the flag or the header: "the --password flag is ignored".
    r"|(?:flags?|options?|arguments?|parameters?|headers?|prefix|is|are|was|and|or|est|et|ou)[.:!?]?"
)
_CODE = r"[A-Za-z_][\w.]*[(\[].*|[A-Za-z_]+(?:\.[A-Za-z_]+)+"

_Replace = Callable[["re.Match[str]"], str]


def _hide(match: re.Match[str]) -> str:
    """Mask the group `v`, and keep the quotes and the punctuation around it."""
    value = match["v"]
    parts = re.fullmatch(r"""(?s)(\\?["'])(.*?)(\1)""", value) or re.fullmatch(
        r"""(?s)(["']?)(.*?)([,;)}]{0,4})""", value
    )
    opening, secret, closing = parts.groups() if parts else ("", value, "")
    if re.fullmatch(_HARMLESS, secret):
        return match[0]
    before = match.string[match.start() : match.start("v")]
    return before + opening + MASK + closing + match.string[match.end("v") : match.end()]


def _hide_assigned(match: re.Match[str]) -> str:
    """`TOKEN=x` and a quoted value are always secrets; `token: expected` is prose."""
    value = match["v"].rstrip(",;)}.")
    if value[:1] in "\"'\\" or match["sign"] == "=":
        return _hide(match)
    if re.fullmatch(_CODE, value):
        return match[0]
    if not value.replace("_", "").isalpha() and len(value) >= 4:
        return _hide(match)
    ends_line = match.string[match.end() : match.end() + 1] in "\r\n\"'"
    is_password = match["name"].lower().startswith(("pass", "pw", "secret"))
    return _hide(match) if (is_password and ends_line) or len(value) >= 16 else match[0]


def _hide_unless_word(match: re.Match[str]) -> str:
    """In a sentence, only what no language has as a word can be told to be a secret."""
    value = match["v"].strip("\"'`.,;:!?()")
    mixed = re.search(r"\d|[a-z][A-Z].*[a-z][A-Z]|\w[!@#$%^&*+]", value)
    return _hide(match) if len(value) >= 6 and mixed else match[0]


_RULES: tuple[tuple[tuple[str, ...], str, _Replace], ...] = (
    (
        ("private key",),
        r"(?s)(?P<v>-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY[A-Z ]{0,8}-----"
        r".*?(?:-----END [A-Z0-9 ]{0,40}-----|\Z))",
        lambda match: MASK,
    ),
    (("://",), r"://[^\s/:@\"']{0,200}:(?P<v>(?!\d+[/?#])[^\s\"']{1,300})@(?=[\w\[$])", _hide),
    (("://",), r"://(?P<v>[\w-]{20,300})@", _hide),
    (
        ("hooks.slack.com", "/api/webhooks/"),
        r"(?:hooks\.slack\.com/\w+|discord(?:app)?\.com/api/webhooks)/(?P<v>[\w/-]{16,})",
        _hide,
    ),
    (
        ("key=", "sig=", "signature="),
        r"(?i)[?&](?:key|sig|[\w-]{0,12}signature)=(?P<v>[\w%+/=.-]{8,})",
        _hide,
    ),
    (
        ("authorization",),
        r"""(?i)authorization\\?["']?[ \t]*[:=][ \t]*\\?["']?"""
        r"""(?:(?:bearer|basic|token|digest|apikey|bot)[ \t]+|(?=[\w.+/=-]{12}))"""
        r"""(?P<v>[^\s"'\\]+)""",
        _hide,
    ),
    (("bearer ",), r"(?i)\bbearer (?P<v>[\w.~+/=-]{12,})", _hide_unless_word),
    (("cookie",), r"""(?i)\bcookie["']?: *["']?(?P<v>[\w.-]{1,80}=[^\n"']+)""", _hide),
    (
        _NAME_HINTS,
        rf"(?i)(?P<name>{_NAME})(?:\\?[\"']\]?)?"
        r"(?P<sign>[ \t]{0,8}(?::=|=>|=(?!=)|:(?!:))[ \t]{0,8})"
        rf"(?P<v>{_VALUE})",
        _hide_assigned,
    ),
    (_NAME_HINTS, rf"(?i)<[\w.-]{{0,40}}{_NAME}>(?P<v>[^<\n]{{1,4096}})</", _hide),
    (
        ("_key=",),
        r"""[A-Z]_KEY=(?P<v>["']?[\w+/=.-]{12,}["']?)""",
        _hide,
    ),
    (
        _NAME_HINTS,
        rf"(?i)(?<![\w-])--(?!no-)(?:\w{{1,20}}-){{0,3}}{_NAME}[ \t]+"
        rf"(?P<v>(?![-|&<>])(?:{_VALUE}))",
        _hide,
    ),
    (
        ("curl", "wget"),
        r"""(?<!\S)(?:-u ?|--user[ =])["']?[^\s:"']{0,100}:(?P<v>[^\s"']+)""",
        _hide,
    ),
    (("mysql", "mariadb"), rf"(?:mysql|mariadb)[^\n|;&]{{0,200}}? -p(?P<v>{_VALUE})", _hide),
    (
        ("sshpass", "login", "mongo"),
        rf"\b(?:sshpass|(?:docker|podman|az|oc|registry) login|mongo\w*)\b[^\n|;&]{{0,200}}?"
        rf" -p ?(?P<v>{_VALUE})",
        _hide,
    ),
    (("pass:",), r"-pass(?:in|out)? pass:(?P<v>\S+)", _hide),
    (("redis-cli",), rf"redis-cli[^\n|;&]{{0,200}}? -a (?P<v>{_VALUE})", _hide),
    (
        ("pass", "token", "secret", "key"),
        r"(?i)(?:password|passphrase|mot de passe|token|secret|api key|_access_key)"
        rf"(?: is| est| to| :)? `?(?P<v>{_QUOTED}|{_NO_WORD})",
        _hide_unless_word,
    ),
)


def redact(text: str) -> str:
    """The text with each secret replaced by `MASK`. Redacting twice changes nothing more."""
    for prefix, rest in _ISSUED.items():
        if prefix in text:
            text = re.sub(
                f"(?={re.escape(prefix)}){_TOKEN_START}{re.escape(prefix)}{rest}", MASK, text
            )
    lower = text.lower()
    for hints, pattern, replace in _RULES:
        for hint in hints:
            if hint in lower:
                text = re.sub(pattern, replace, text)
                break
    return text
