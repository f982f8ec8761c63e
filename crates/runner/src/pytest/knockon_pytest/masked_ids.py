"""Takes secrets out of node ids, and keeps the tests apart.

The rules are those of `masked_ids.rs` in knockon, which explains them. They must give the same ids,
since a test is matched by its id to a JUnit report's result and to the selection file.
"""

from __future__ import annotations

import os
import re
from collections.abc import Callable
from zlib import crc32

from .redaction import is_secret_name

_MASK_START = "[redacted-"


class _Masker:
    def __init__(self) -> None:
        self._known: dict[str, str] = {}
        self._taken: set[str] = set()
        self._values: list[str] = []
        self._path: str | None = None

    def masked(self, node_id: str) -> str:
        """The first answer stands, whatever a test does to the environment later."""
        if node_id not in self._known:
            path, joint, names = node_id.partition("::")
            # Importing a test file may have loaded a `.env`.
            if path != self._path:
                self._path, self._values = path, _secret_values()
            masked = first = path + joint + _without_secrets(names, self._values)
            if masked != node_id:
                number = 1
                while masked in self._taken:
                    number += 1
                    masked = f"{first}#{number}"
                self._taken.add(masked)
            self._known[node_id] = masked
        return self._known[node_id]


masked = _Masker().masked


def _secret_values() -> list[str]:
    values = [it for name, it in os.environ.items() if is_secret_name(name)]
    values = [it for it in values if not _is_ordinary(it)]
    forms = {*values, *(it.encode("unicode_escape").decode("ascii") for it in values)}
    return sorted(forms, key=lambda form: (-len(_bytes(form)), form))


def _without_secrets(names: str, values: list[str]) -> str:
    if _MASK_START in names:
        return names
    for pattern, is_secret in _RULES:
        at = 0
        while found := pattern.search(names, at):
            *keys, secret = filter(None, found.groups())
            start, at = found.span(found.lastindex or 0)
            if not all(map(_ends_in_secret_name, keys)):
                at = start
            elif is_secret(secret) and _MASK_START not in secret:
                names = names[:start] + _mask_of(secret) + names[at:]
                at = start + len(_mask_of(secret))
    for value in values:
        if value in names:
            names = names.replace(value, _mask_of(value))
    return names


def _mask_of(secret: str) -> str:
    return f"{_MASK_START}{crc32(_bytes(secret)) & 0xFFF:03x}]"


def _bytes(text: str) -> bytes:
    return text.encode("utf-8", "replace")


def _is_no_placeholder(text: str) -> bool:
    return not text.startswith(("{", "${"))


def _looks_random(text: str) -> bool:
    runs = re.findall(r"[A-Za-z0-9]{8,}", text)
    is_long_enough = len(text) >= 18 or text.startswith("xox")
    return is_long_enough and any(len(run) >= 16 or not re.fullmatch(_WORD, run) for run in runs)


def _ends_in_secret_name(name: str) -> bool:
    return is_secret_name(name.lower()) or is_secret_name(name.rpartition("-")[2])


def _starts_like_a_secret(text: str) -> bool:
    return _is_no_placeholder(text) and not _is_ordinary(text.partition("-")[0].strip("=<>)}"))


def _is_ordinary(value: str) -> bool:
    words = (len(it) < 12 and re.fullmatch(_WORD, it) for it in value.split("_"))
    return len(_bytes(value)) < 6 or (len(value) < 16 and all(words))


_WORD = r"[A-Z]?[a-z]*|[A-Z]*"
_TOKEN = (
    r"(?:^|[^A-Za-z0-9]|\\[nt])("
    r"(?:gh[pousr]|[sr]k_live|sk_test|whsec|npm|hf|gsk|dop_v1|shpat)_[A-Za-z0-9]{10,}"
    r"|A[KS]IA[A-Z0-9]{16,}"
    r"|(?:github_pat_|glpat-|xox[bpas]-|xapp-|sk-|AIza|GOCSPX-|pypi-|dckr_pat_)[A-Za-z0-9_-]{10,}"
    r"|(?:eyJ|ya29\.|SG\.)[A-Za-z0-9_.-]{19,})"
)
_NAMED = (
    r"""(?:([A-Za-z0-9_-]{1,40})["']?(?:[=:] ?["']?Basic |=["']?|: ?["'])"""
    r"""|(--[A-Za-z0-9_-]{1,40}) )([^ &;,'"\]]+)"""
    r"""|([A-Za-z0-9_-]{1,40}): ?([A-Za-z_+/!@#$%*-]*[0-9][^ &;,'"\]]*)"""
)
_RULES: list[tuple[re.Pattern[str], Callable[[str], bool]]] = [
    (re.compile(r"(-----BEGIN[A-Z ]*PRIVATE KEY[A-Z ]*-----[A-Za-z0-9+/=\\ ._]+)"), bool),
    (re.compile(r"""://(?:[^ /:@'"]{0,19}:([^ /'"<>]+)|([^ /'"<>?]{20,}))@"""), _is_no_placeholder),
    (re.compile(_TOKEN), _looks_random),
    (re.compile(r"Bearer[ _]([A-Za-z0-9_./+=~-]{16,})"), _looks_random),
    (re.compile(_NAMED), _starts_like_a_secret),
]
