"""Takes secrets out before a line is written, since a run file may lie in the project for long.

The names and shapes are those of knockon's own redaction, which runs again when it reads the file.
"""

from __future__ import annotations

import json
import re
from base64 import b64encode
from collections.abc import Iterable
from functools import lru_cache
from urllib.parse import quote, quote_plus

MASK = "[redacted]"
# A shorter value is found all over any text.
MIN_SECRET = 4
# A shorter value may be an ordinary word, and is wiped only where it stands alone.
MIN_INSIDE_WORD = 8

# fmt: off
_ENDINGS = (
    "password", "passwd", "passphrase", "secret", "token", "credential", "credentials",
    "authorization", "cookie", "apikey", "accesskey", "secretkey", "privatekey", "signingkey",
    "encryptionkey", "masterkey", "accountkey", "licensekey", "authkey", "subscriptionkey",
    "secretkeybase", "connectionstring", "sessionid", "webhookurl",
)
# fmt: on
_LAST_WORDS = ("pass", "pwd", "pat", "dsn", "auth")
# With one of these in its name, a token is a credential and not a parser's.
_CREDENTIAL = "access|admin|api|auth|bearer|bot|csrf|jwt|private|refresh|secret|session"
# `value`, `NAME`, `camelCase` or `end_tag`, and not what a service would issue.
_WORDS = r"(?:[a-z]+|[A-Z]+|[A-Z]?[a-z]+(?:[A-Z][a-z]{2,})*)(?:_(?:[a-z]+|[A-Z]+))*"
_LONGEST_WORDS = 16
# The start of a line of Python, up to a place that is in no string or comment.
_BEFORE_CODE = r"""(?:[^'"#]|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*')*"""

# These are compiled on the first failure, so that a passing run does not pay for them.
_SHAPES = (
    r"(?:(?<![\w-])|(?<=\\[nt]))(?:"
    r"(?:gh[pousr]_|github_pat_|glpat-|xox[bpas]-|xapp-|sk-|[sr]k_live_|sk_test_|whsec_|AKIA|ASIA"
    r"|AIza|GOCSPX-|npm_|pypi-|hf_|gsk_|dop_v1_|dckr_pat_|shpat_)(?=[a-z_-]*[A-Z0-9])[\w-]{10,}"
    r"|(?:eyJ|ya29\.|SG\.)[\w.-]{19,})"
    r"|-----BEGIN[A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----[\w+/=\\\s.]*(?:-----END[A-Z ]*-----)?"
    r"|(?<=Bearer )[\w./+=~-]{16,}"
)
_URL = r"(://[^\s/:@'\"]{0,19}:(?!\$?\{)|://(?=[^\s/@'\"]{20}))[^\s/'\"<>]+(?=@)"
_KEY = r"""(?<![\w-])([\w-]+)\\?["']?\]?(?::\ \w+\ =\ |\ ?[=:]\ ?|(?<=[a-z])\ )"""
_QUOTED = r"""[bruf]?(\\?["'])((?:\\.|[^\\\n])*?)(?:\1|$)"""
# Without quotes, a keyword, a type or a name before a bracket is code.
_CODE = r"[=:\[{<(]|(?:None|True|False|str|bytes|int|bool)\b|[\w.]+[(\[]"
_BARE = rf"""()(?:Bearer |Basic )?(?!{_CODE})([^\s&,;'")\]}}]+)"""


@lru_cache(maxsize=4096)
def is_secret_name(name: str) -> bool:
    name = name.rstrip("0123456789_-. ")
    letters = "".join(filter(str.isalnum, name)).lower()
    _, joint, last = name.replace("-", "_").replace(".", "_").rpartition("_")
    is_last_word = last.lower() in _LAST_WORDS or (last == "KEY" and name.isupper())
    return letters.endswith(_ENDINGS) or name == "pwd" or (bool(joint) and is_last_word)


def is_parsers_token(name: str) -> bool:
    lower = name.lower()
    is_setting = name.startswith("-") or name.isupper()
    return lower.endswith("token") and not is_setting and not re.search(_CREDENTIAL, lower)


def is_word(text: str) -> bool:
    return len(text) < _LONGEST_WORDS and re.fullmatch(_WORDS, text) is not None


class Redactor:
    """Knows the secret values of one failure."""

    def __init__(self, secrets: Iterable[str], source: Iterable[str] = ()) -> None:
        """`source` has the lines that a traceback may quote, in which a bare word is code."""
        forms = {form for secret in secrets for form in _forms(secret) if len(form) >= MIN_SECRET}
        forms = {form for form in forms if form.lower() not in ("true", "false")}
        self._source = {line.strip() for line in source}
        self._secrets = sorted(forms, key=lambda form: (-len(form), form))
        self._words = [it for it in self._secrets if is_word(it)]
        self._others = [it for it in self._secrets if not is_word(it)]

    def clean(self, text: str, limit: int) -> str:
        """Known values go before the text is cut, which could leave half of one."""
        for secret in self._others:
            if secret in text:
                text = re.sub(_pattern(secret), MASK, text)
        # In one pass, since a line that has a mask is no longer known for source.
        if words := [it for it in self._words if it in text]:
            text = re.sub("|".join(map(_pattern, words)), self._mask_unless_code, text)
        text = re.sub(_URL, rf"\1{MASK}", re.sub(_SHAPES, MASK, text))
        if len(text) > limit:
            head, tail = text[: limit // 2], text[-limit // 2 :]
            text = head + "\n[…]\n" + (tail.partition("\n")[2] or tail)
        return _without_named_values(self._without_stumps(text), self._source)

    def _mask_unless_code(self, word: re.Match[str]) -> str:
        """With `DB_PASSWORD=postgres`, the name in a quoted `postgres.connect()` is still code."""
        text, start = word.string, word.string.rfind("\n", 0, word.start()) + 1
        is_source = _is_quoted_source(text, start, self._source)
        is_code = is_source and re.fullmatch(_BEFORE_CODE, text[start : word.start()])
        return word[0] if is_code else MASK

    def _without_stumps(self, text: str) -> str:
        """pytest shortens a long value to its two ends, with three dots between them."""
        parts = text.split("...")
        for at in range(len(parts) - 1):
            for secret in self._secrets:
                if length := _overlap(parts[at], secret):
                    parts[at] = parts[at][:-length] + MASK
                if length := _overlap(parts[at + 1][: len(secret)][::-1], secret[::-1]):
                    parts[at + 1] = MASK + parts[at + 1][length:]
        return "...".join(parts)


def _pattern(secret: str) -> str:
    escaped = re.escape(secret)
    return escaped if len(secret) >= MIN_INSIDE_WORD else rf"(?<![^\W_]){escaped}(?![^\W_])"


def _forms(secret: str) -> set[str]:
    """The ways in which a text may spell a value."""
    secret = secret[:10_000]
    data = secret.encode("utf-8", "replace")
    escaped = {repr(secret)[1:-1], repr(data)[2:-1], json.dumps(secret)[1:-1]}
    encoded = {quote(data, safe=""), quote_plus(data), b64encode(data).decode().rstrip("=")}
    lines = {line.strip() for line in secret.splitlines()[:100] if len(line) >= MIN_INSIDE_WORD}
    bare = secret.removeprefix("Bearer ").removeprefix("Basic ")
    # A long local is cut before it is cleaned, so the start of a secret counts on its own.
    return {
        secret,
        bare,
        secret[:1000],
        *escaped,
        *(encoded if len(secret) >= MIN_SECRET else ()),
        *lines,
    }


def _overlap(text: str, secret: str) -> int:
    """The length of the longest start of `secret` that `text` ends in, if it tells anything."""
    start = secret[:MIN_SECRET]
    at = text.find(start, max(len(text) - len(secret), 0))
    while at >= 0 and not secret.startswith(text[at:]):
        at = text.find(start, at + 1)
    return 0 if at < 0 else len(text) - at


def _without_named_values(text: str, source: set[str]) -> str:
    """Masks the values in `password=x`, `'password': 'x'` and `--password x`."""
    quoted, bare = re.compile(_QUOTED, re.MULTILINE), re.compile(_BARE)
    kept, copied = [], 0
    for key in re.finditer(_KEY, text):
        name = key[1]
        is_pair = key[0] != name + " " or name.startswith("--")
        if key.start() < copied or not is_pair or not is_secret_name(name):
            continue
        # A parser's "unexpected token: x" names no secret.
        if name == "token" and text.endswith("expected ", 0, key.start()):
            continue
        line_start = text.rfind("\n", 0, key.start()) + 1
        is_source = _is_quoted_source(text, line_start, source)
        value = quoted.match(text, key.end())
        # knockon's finer rules judge a parser's token, and the quote that ends `"password=" + x`.
        if is_source and value:
            is_syntax = name.endswith("token") and re.fullmatch(r"\D{,12}|[A-Za-z_.]+", value[2])
            if is_syntax or text.count(value[1], line_start, key.end()) % 2:
                continue
        # With blanks around the sign it is source code, where a bare word is a variable.
        if value is None and not (key[0].endswith(" = ") or is_source):
            value = bare.match(text, key.end())
        if value and value[2] not in ("", name):
            kept += [text[copied : value.start(2)], MASK]
            copied = value.end(2)
    return "".join(kept) + text[copied:]


def _is_quoted_source(text: str, start: int, source: set[str]) -> bool:
    """Whether the line at `start` is one of `source`, indented or marked as pytest does."""
    end = text.find("\n", start)
    line = text[start : None if end < 0 else end]
    return line.startswith(("    ", ">   ")) and line[1:].strip() in source
