"""Hide secrets in a text. Call this before shortening: half a key is not recognised.

A `SecretPattern` finds where a secret may be, and `secrecy` judges the value found there. The time
is linear: a pattern either consumes what it reads, or reads a bounded length.
"""

from __future__ import annotations

import re

from . import randomness, secrecy

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any

    Span = tuple[int, int]
    Judge = Callable[[re.Match[str]], Span | None]

MASK = "[REDACTED]"
NOTICE = f"What looked like a secret was saved as {MASK}. If it was none, say it in other words."

# Tokens that their issuer made recognisable: the prefix, then what follows it.
_ISSUED = {
    "sk-": r"(?=[\w-]{0,80}[\dA-Z])[\w-]{16,}",
    "sk_live_": r"\w{10,}",
    "sk_test_": r"\w{10,}",
    "rk_live_": r"\w{10,}",
    "rk_test_": r"\w{10,}",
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
}
COLOUR = r"(?:\x1b|\\(?:u001[bB]|x1[bB]|033|e))\[[0-9;]{0,40}[mK]"

_HINTS = ("pass", "pw", "secret", "token", "cred", "key", "auth", "_pat")
# The rest of an identifier after a word such as `auth`: `auth_key` matches, `author` does not.
_REST = r"(?:(?-i:[A-Z0-9_.-])[\w.-]{0,40})?"
_LOUD = (
    r"pass(?:word|wd|phrase|code|e)?|pwd?|secret|(?-i:TOKEN|_KEY|AUTH|CRED|_PAT(?![A-Z]))"
    r"|(?:api|access|private|auth|signing|encryption|master|license)[ _-]?key"
)
_QUIET = r"(?:token|key|credential|cred|secret|password)s?|auth"
_NAME = rf"(?i)(?P<name>(?:{_LOUD}|{_QUIET}){_REST})"
_GAP = r"[ \t]{0,40}"
_CLOSE = r"""(?:\\?["'`]\]?|\*\*)?"""
_TYPE = r"(?::? ?&?[a-z][\w.\[\]]{1,20}(?: \| \w{1,10})? )"
_QUOTED = r"""\\"[^"\n]{1,4096}?\\"|"(?:[^"\\\n]|\\.){1,4096}"|'[^'\n]{1,4096}'|`[^`\s]{1,4096}`"""
# A value. Only 120 characters of an unquoted one are judged, and `_whole` hides the rest.
_VALUE = rf"""(?P<v>{_QUOTED}|["'`]?[^\s"'`]{{1,120}})"""
# A value that is not a plain word. Most sentences about a token have none, and are skipped.
_NO_WORD = r"""\\?["'`]?(?:[^\s"'`]{0,30}[\d!@#$%^&*+][^\s"'`]{0,90}|[\w/-]{12,120})"""
_SIGN = rf"{_CLOSE}(?P<sign>{_TYPE}= ?|{_GAP}(?:[:?.+]{{0,3}}=>?|:(?:\*\*)?){_GAP})"
_STRING = r"""(?![=:])(?:[bfr](?=["']))?"""
# From a name to its value, as in "password for staging is …", or to a value on the next line.
_LINK = (
    r"(?:(?:(?: [\w@./-]{1,30}){0,4}(?: is| est| was|:)| to| as|,| \|\|| \?\?| \|)?[ \t]{1,40}"
    r"|(?: [\w@./-]{1,30}){0,4}[:=]?(?:\*\*)?[ \t]{0,4}(?:\r?\n){1,2}[ \t]{0,40})"
)
_SPOKEN_OF = r"pass(?:word|wd|phrase|code|e)|secret|token|credentials?|key"
_NEXT_FIELD = r"[&;,][\w.-]{1,40}[=:]|\\[nr]|</"
_IN_A_SENTENCE = (
    r"(?:flags?|options?|arguments?|parameters?|headers?|prefix|is|are|was|and|or|est|et|ou)[.:!?]?"
    r"|\([a-z]+|TOKEN"
)
_IN_A_NAME = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-"
_TOKEN = r"[A-Za-z0-9+/_-]"
# Nearly every random token holds one of these, and few names do.
_ODD = (
    r"(?:[0-9][G-Zg-z]|[G-Zg-z][0-9]+[A-Za-z]|[A-Z][a-z][A-Z0-9]|[a-z][A-Z][A-Z]?[0-9]"
    r"|[a-z][A-Z]{2,}[a-z]|[b-df-hj-np-tv-xz]{6}|[B-DF-HJ-NP-TV-XZ]{6})"
)
_SCRAMBLED = rf"[A-Za-z0-9]{{5}}{_ODD}|{_ODD}[A-Za-z0-9]{{5}}"
# Such a word shortly before a doubtful token makes it a secret.
_CUE = (
    r"(?i)pass(?!e[ds]|ing)|pwd|secret|token|key|auth(?!or)|cred|cookie|session|login|bearer"
    r"|(?<![a-z])(?:pat|pw|sid|jwt)(?![a-z])| -[pw] ?.?$"
)
_CUE_REACH = 80
# Random, and public: a checksum, the id of a call in a transcript, macOS's temporary folder.
_PUBLIC = r"(?i)^sha\d+-|(?:^|/)(?:(?:srv)?toolu|msg|req|resp|call)_|/var/folders/"
_HASH_NAME = r"(?i)md5|sha(?![a-z])|hash|sum(?![a-z])|digest|commit|etag|trace"


def _value(match: re.Match[str]) -> tuple[str, Span, bool]:
    """The value in group `v` without surrounding quotes and punctuation, its span, and whether it
    was quoted."""
    text, (start, end) = match.string, match.span("v")
    quote = re.match(r"""\\?["'`]""", match["v"])
    start += quote.end() if quote else 0
    if quote and end - start > quote.end() and match["v"].endswith(quote[0]):
        return text[start : end - quote.end()], (start, end - quote.end()), True
    value = re.split(_NEXT_FIELD, text[start:end], maxsplit=1)[0].rstrip(",;)}\\")
    return value, (start, start + len(value)), False


def _whole(text: str, span: Span) -> Span:
    """Extend a span to the end of its word, of which the pattern may have read only the start."""
    rest = re.compile(r"[\w+/=.~%-]*").match(text, span[1])
    return span[0], rest.end() if rest else span[1]


def _name(match: re.Match[str]) -> str:
    """The whole identifier that ends in group `name`, with the word before it if the two form one
    name, as in `API key`."""
    before = _before(match, 40)
    start = len(before.rstrip(_IN_A_NAME))
    first = before[:start].lower()
    if first.endswith("mot de "):
        return "password"
    lead = next((word for word in ("api ", "access ", "secret ") if first.endswith(word)), "")
    return lead + before[start:] + match["name"]


def _assigned(match: re.Match[str]) -> Span | None:
    name, sign, text = _name(match), match["sign"], match.string
    said = secrecy.weight(name)
    if said == secrecy.UNNAMED or (said == secrecy.WEAK and len(match["v"]) < 10):
        return None
    value, span, quoted = _value(match)
    after = text[span[1] : span[1] + 1]
    if not quoted and secrecy.is_code(value):
        return None
    # The quote that follows `"Password: ` closes a string, and opens none.
    if quoted and (value[0] in " ,)" or value[-1] == " "):
        return None
    is_result = not secrecy.is_mixed(value) or value.lower().startswith("test")
    if name.lower() == "pass" and ":" in sign and is_result:
        return None  # `PASS: TestLogin`
    if sign == "=":
        literal = quoted or name.isupper() or after not in (",", ")")
    else:
        ends_line = after in ("", "\r", "\n", '"', "'", "\\")
        is_variable = secrecy.weight(value) != secrecy.UNNAMED and not name.isupper()
        literal = quoted or (ends_line and not is_variable and ("=" not in sign or name.isupper()))
    return _whole(text, span) if secrecy.is_secret(name, value, literal) else None


def _mentioned(match: re.Match[str]) -> Span | None:
    """The span of a secret that follows its name in prose, as in "the password is …", or None. A
    plain word is never taken for one there."""
    name = _name(match)
    said = secrecy.weight(name)
    if said == secrecy.UNNAMED:
        return None
    value, (start, _), quoted = _value(match)
    value = value.rstrip(".:?")
    is_pair_or_file = re.search(r"^[A-Za-z_-]+=[^=]|\(|\.[a-z]{1,5}(?::\d+)*$", value)
    if (is_pair_or_file and not quoted) or secrecy.is_code(value):
        return None
    if said < secrecy.PASSWORD and len(value) < (8 if said == secrecy.TOKEN else 20):
        return None
    hidden = secrecy.is_secret(name, value, literal=False)
    return _whole(match.string, (start, start + len(value))) if hidden else None


def _given(match: re.Match[str]) -> Span | None:
    """The span of a value that its position alone marks as a secret, as after `mysql -p`. None for
    a placeholder, a port mapping or a word of a sentence."""
    value, span, _ = _value(match)
    is_port = re.fullmatch(r"[\d.]+(?::[\d.-]+)+(?:/[a-z]+)?", value)
    if secrecy.is_placeholder(value) or is_port or re.fullmatch(_IN_A_SENTENCE, value):
        return None
    return _whole(match.string, span)


def _flagged(match: re.Match[str]) -> Span | None:
    name = match["name"]
    is_given = re.search(r"(?i)(?:password|passphrase|secret|token|api-?key)$", name)
    if match["v"].startswith(("-", "|", "&", "<", ">", "pass:")) or name.startswith("no-"):
        return None
    value, span, _ = _value(match)
    if is_given and secrecy.weight(name) >= secrecy.TOKEN:
        return _given(match)
    return _whole(match.string, span) if secrecy.is_secret(name, value, False) else None


def _paired(match: re.Match[str]) -> Span | None:
    value, span, _ = _value(match)
    return _whole(match.string, span) if secrecy.is_secret(_name(match), value, True) else None


def _exact(match: re.Match[str]) -> Span | None:
    return None if secrecy.is_placeholder(match["v"]) else match.span("v")


def _unless_word(match: re.Match[str]) -> Span | None:
    value = match["v"]
    return _exact(match) if secrecy.is_random(value) or secrecy.is_mixed(value) else None


def _if_dotted(match: re.Match[str]) -> Span | None:
    return match.span() if match["v"].count(".") >= 2 else None


def _key_block(match: re.Match[str]) -> Span | None:
    """The span of a private key's block, or None if no random line follows its header."""
    lines = re.findall(r"[A-Za-z0-9+/]{12,}", match["v"])
    return match.span() if any(map(secrecy.is_random, lines)) else None


def _before(match: re.Match[str], reach: int) -> str:
    return match.string[max(match.start() - reach, 0) : match.start()]


def _random(match: re.Match[str]) -> Span | None:
    """The span of a token that looks generated, or None. Less is enough after a word such as
    `key`."""
    start = match.start()
    if re.search(r"\\[nrt]$", _before(match, 1) + match[0][0]):
        start += 1  # the letter of an escaped line break
    token = match.string[start : match.end()]
    if not re.search(_SCRAMBLED, token) or re.search(_PUBLIC, token):
        return None
    if re.search(r"\bsha\d+-\S+$", _before(match, 100)):
        return None  # the end of a checksum that was printed without its middle
    span = randomness.random_span(token, randomness.CERTAIN)
    if span is None and re.search(_CUE, _before(match, _CUE_REACH)):
        span = randomness.random_span(token, randomness.DOUBTFUL * 2)
    return (start + span[0], start + span[1]) if span else None


def _hexadecimal(match: re.Match[str]) -> Span | None:
    """The span of a long hexadecimal string, or None if it is called a hash or an id, or has the
    length of a commit's hash and is not assigned as a secret."""
    before = _before(match, 30).rpartition("\n")[2]
    if match[0].isdigit() or re.search(_HASH_NAME, before):
        return None
    if re.search(_CUE, before) and re.search(r"""[=:] ?["']?$""", before):
        return match.span()
    is_id = re.search(r"(?i)(?<![a-z])(?:uu|gu)?id(?![a-z])", before)
    return None if len(match[0]) in (40, 64) or is_id else match.span()


def _field(match: re.Match[str]) -> Span | None:
    """The span of a `value` field that looks random, as a cookie's or a variable's may, or None."""
    value, span, _ = _value(match)
    return _whole(match.string, span) if secrecy.is_random(value) and " " not in value else None


class SecretPattern:
    """A pattern that finds where a secret may be, and a `judge` that returns its span or None.

    Every text that matches holds one of the `hints`, in lower case. Most texts hold none, and then
    the pattern is not even compiled. `sign` is a looser pattern that every such text matches too.
    """

    def __init__(
        self,
        hints: tuple[str, ...],
        pattern: str,
        judge: Judge,
        sign: str = "",
        one_line: bool = True,
    ) -> None:
        self.hints = hints
        self.pattern = pattern
        self.judge = judge
        self.sign = sign or pattern
        self.one_line = one_line

    def is_hinted(self, lower: str) -> bool:
        return any(map(lower.__contains__, self.hints))

    def secrets(self, text: str) -> Iterator[Span]:
        search, at = re.compile(self.pattern).search, 0
        while match := search(text, at):
            span = self.judge(match)
            if span:
                yield span
            # A harmless value may hold another name: `key=a&token=…`.
            resumed = match.start("v") if "name" in match.re.groupindex else match.end()
            at = max(resumed, span[1] if span else 0)


def _issued(prefix: str, rest: str) -> SecretPattern:
    """The pattern for tokens with an issuer's prefix. The prefix must start a word, or follow a
    JSON-escaped line break or an encoded `=`."""
    start = re.escape(prefix)
    apart = rf"(?:(?<![A-Za-z0-9]{start})|(?<=\\[nt]{start})|(?<=%3D{start}))"
    return SecretPattern(
        (prefix.lower(),), f"(?P<v>{start}{apart}{rest})", _exact, sign=start + rest
    )


def _option(hints: tuple[str, ...], program: str, flag: str) -> SecretPattern:
    """The pattern for a password given to a program's option, as in `mysql -pSECRET`."""
    pattern = rf"\b(?:{program}) (?:[^\n|;&]{{0,200}}? )?{flag}{_VALUE}"
    return SecretPattern(hints, pattern, _given, sign=f"(?:{program}) ")


_BEGIN = r"-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY[A-Z ]{0,8}-----"
BY_RANDOMNESS = (
    SecretPattern(("",), rf"(?P<v>{_TOKEN}{{12,}})", _random, sign=_SCRAMBLED, one_line=False),
    SecretPattern(
        ("",),
        r"(?<![A-Za-z0-9])(?P<v>[0-9a-f]{32,}|[0-9A-F]{32,})(?![A-Za-z0-9]|\.\w)",
        _hexadecimal,
    ),
)
BY_SHAPE = (
    *(_issued(prefix, rest) for prefix, rest in _ISSUED.items()),
    SecretPattern(("eyj",), r"(?P<v>eyJ[\w-]{8,}(?:\.[\w-]*){0,4})", _if_dotted),
    SecretPattern(
        ("private key",),
        rf"{_BEGIN}(?P<v>(?:[^-]|-[^-])*)-----END [A-Z0-9 ]{{0,40}}-----",
        _key_block,
        one_line=False,
    ),
    SecretPattern(
        ("private key",),
        rf"{_BEGIN}(?P<v>(?:(?:\r?\n|\\n)[ \t]{{0,40}}[A-Za-z0-9+/=]+(?![^\r\n\\]))+)",
        _key_block,
        one_line=False,
    ),
    SecretPattern(
        ("://",), r"://[^\s/:@\"']{0,200}:(?P<v>(?!\d+[/?#])[^\s\"']{1,300})@(?=[\w\[$])", _exact
    ),
    SecretPattern(("://",), r"://[\w.+-]{1,64}@[\w.-]{1,100}:(?P<v>[^\s/\"']{1,300})@\w", _exact),
    SecretPattern(("://",), r"://(?P<v>[\w-]{20,300})@", _exact),
    SecretPattern(
        ("@tcp(", "@unix("),
        r"\w:(?P<v>[^\s\"':]{1,200})@(?:tcp|unix)\(",
        _exact,
        sign=r"@(?:tcp|unix)\(",
    ),
    SecretPattern(
        ("@",),
        r"\w:(?P<v>[^\s\"':/]{6,200})@[a-z][\w.-]{0,100}(?::\d{2,5}\b|/\w)",
        _unless_word,
        sign=r"@[a-z][\w.-]*:\d|:[^\s\"':/]+@[a-z][\w.-]*/",
    ),
    SecretPattern(
        ("hooks.slack.com", "webhook"),
        r"(?:hooks\.slack\.com/\w+|/api/webhooks|\.com/webhookb2)/(?P<v>[\w/@-]{16,})",
        _unless_word,
    ),
    SecretPattern(
        ("key=", "sig=", "signature="),
        r"(?i)[?&](?:key|sig|[\w-]{0,12}signature)=(?P<v>[\w%+/=.-]{8,})",
        _unless_word,
    ),
    SecretPattern(
        ("authorization",),
        r"""(?i)authorization\\?["']?[ \t]{0,40}[:=][ \t]{0,40}\\?["']?"""
        r"""(?:(?:bearer|basic|token|digest|apikey|bot)[ \t]{1,40}|(?=[\w.+/=-]{12}))"""
        r"""(?P<v>[^\s"'`\\]+)""",
        _given,
    ),
    SecretPattern(("bearer ",), r"(?i)\bbearer (?P<v>[\w.~+/=-]{12,})", _unless_word),
    SecretPattern(
        ("cookie",), r"""(?i)\bcookie["']?: {0,8}["']?(?P<v>[\w.-]{1,80}=[^\n"']+)""", _exact
    ),
    SecretPattern(
        ("curl", "wget"),
        r"""\s(?:-[A-Za-z]{0,6}u ?|--user[ =])["']?[^\s:"']{0,100}:(?P<v>[^\s"']+)""",
        _given,
        sign=r"\s-[A-Za-z]*u ?[^\s:]*:|\s--user[ =][^\s:]*:",
        one_line=False,
    ),
    _option(("mysql", "mariadb"), r"mysql\w{0,10}|mariadb[\w-]{0,10}", "-p"),
    _option(("sshpass", "mongo"), r"sshpass|mongo\w{0,10}", "-p ?"),
    _option(("login",), r"(?:docker|podman|az|oc|registry) login", "-p ?"),
    SecretPattern(("pass:",), r"-pass(?:in|out)? pass:(?P<v>\S+)", _given),
    _option(("redis-cli",), "redis-cli", "-a "),
    _option(("sqlcmd", "bcp "), "sqlcmd|bcp", "-P ?"),
    _option(("secret",), r"secrets? (?:set|put|create)", r"(?:-b|--body|--value)[ =]"),
    SecretPattern(
        ("identified ",), r"(?i)identified (?:with \w{1,40} )?by ['\"](?P<v>[^'\"\n]+)", _exact
    ),
    SecretPattern(
        ("auth", "login", "credential"),
        r"""(?i)(?:auth|login|credentials?) ?=? ?[(\[]['"][^'"\n]{1,100}['"], ?"""
        r"""['"](?P<v>[^'"\s]{1,200})['"][)\]]""",
        _exact,
    ),
)
BY_NAME = (
    SecretPattern(
        _HINTS,
        rf"(?i)(?P<name>(?:{_LOUD}){_REST}){_SIGN}{_STRING}{_VALUE}",
        _assigned,
        sign=rf"(?i)(?:{_LOUD}){_REST}{_SIGN}",
    ),
    SecretPattern(
        _HINTS,
        rf"(?i)(?P<name>(?:{_QUIET}){_REST}){_SIGN}{_STRING}(?={_NO_WORD}){_VALUE}",
        _assigned,
        sign=rf"(?i)(?:{_QUIET}){_REST}{_SIGN}[bfr]?{_NO_WORD}",
    ),
    SecretPattern(
        _HINTS,
        rf"(?i)(?P<name>{_SPOKEN_OF}){_CLOSE}{_LINK}(?![=:])(?={_NO_WORD}){_VALUE}",
        _mentioned,
        sign=rf"(?i)(?:{_SPOKEN_OF}){_CLOSE}{_LINK}{_NO_WORD}",
        one_line=False,
    ),
    SecretPattern(_HINTS, rf"""{_NAME}(?<!['"]pass)['"], ?(?P<v>{_QUOTED})\)""", _paired),
    SecretPattern(
        ("value",), r"""(?i)value\\?["']? ?: ?(?P<v>\\?["'][^\s"']{12,4096}["'])""", _field
    ),
    SecretPattern(
        _HINTS, rf"{_NAME}>\s{{0,40}}(?P<v>[^<>\s]{{1,4096}})\s{{0,40}}</", _paired, one_line=False
    ),
    SecretPattern(
        ("value",),
        rf"""{_NAME}\\?["']?,?\s{{1,40}}\\?["']?value\\?["']? ?[:=] ?{_VALUE}""",
        _paired,
        one_line=False,
    ),
    SecretPattern(
        _HINTS,
        rf"(?i)(?<![\w-])--(?P<name>[a-z-]{{0,30}}(?:{'|'.join(_HINTS)})[a-z-]{{0,30}})"
        rf"[ \t]{{1,2}}{_VALUE}",
        _flagged,
        sign=rf"(?i)--[a-z-]*(?:{'|'.join(_HINTS)})[a-z-]*[ \t]",
    ),
)
PATTERNS = (*BY_RANDOMNESS, *BY_SHAPE, *BY_NAME)


def uncoloured(text: str) -> str:
    """The text with colour codes replaced by as many spaces, so that they hide no secret and
    offsets stay the same."""
    return re.sub(COLOUR, lambda code: " " * len(code[0]), text)


def redact(text: str) -> str:
    """The text with each secret replaced by `MASK`."""
    is_coloured = any(start in text for start in ("\x1b[", "1b[", "1B[", "033[", "\\e["))
    plain = uncoloured(text) if is_coloured else text
    lower = plain.lower()
    hinted = [pattern for pattern in PATTERNS if pattern.is_hinted(lower)]
    return masked(text, [span for pattern in hinted for span in pattern.secrets(plain)])


def masked(text: str, spans: list[Span]) -> str:
    pieces, done = [], 0
    for start, end in sorted(spans):
        if start >= done:
            pieces += [text[done:start], MASK]
        done = max(done, end)
    return "".join([*pieces, text[done:]])


def redact_json(value: Any, name: str = "") -> Any:
    """Parsed JSON with its secrets masked. A value is judged by its key, or in a list by the
    `--flag` before it."""
    if isinstance(value, dict):
        label = value.get("name", value.get("key"))
        names = {"value": label} if isinstance(label, str) else {}
        return {key: redact_json(one, names.get(key) or key) for key, one in value.items()}
    if isinstance(value, list):
        flags = [one if isinstance(one, str) and one.startswith("--") else name for one in value]
        return [redact_json(one, flag) for one, flag in zip(value, [name, *flags])]
    if not isinstance(value, str):
        return value
    name = name[-80:]
    is_named = any(hint in name.lower() for hint in _HINTS) and "\n" not in value
    return MASK if is_named and secrecy.is_secret(name, value, literal=True) else redact(value)
