"""Looks into a test's values without running any of their code.

A `__repr__` or a property may query a database, never return, or print a password. So an object is
shown by its stored attributes, and only the standard library's simple types by their own `repr`.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Iterator
from enum import IntEnum
from itertools import islice
from types import FunctionType, GetSetDescriptorType, MemberDescriptorType, ModuleType
from typing import Any

from .redaction import MASK, Redactor, is_parsers_token, is_secret_name, is_word

MAX_VALUE = 240
MAX_ITEMS = 10
MAX_DEPTH = 3
# The search for secrets goes further than what is shown, since pytest shows more.
SEARCH_ITEMS = 200
SEARCH_DEPTH = 6
SEARCH_VALUES = 20_000

_BRACKETS: dict[Any, str] = {list: "[]", tuple: "()", set: "{}", frozenset: "{}", deque: "[]"}
_SIMPLE = (type(None), bool, float, complex, range)
_SIMPLE_MODULES = ("datetime", "decimal", "fractions", "ipaddress", "pathlib", "uuid")
_OPAQUE = (type, ModuleType, FunctionType)


class _Under(IntEnum):
    """The most telling name that a value lies under."""

    PLAIN_NAME = 0
    # A word there is the parser's input, which its messages and its code are full of.
    PARSERS_TOKEN = 1
    SECRET_NAME = 2


def show(value: object, redactor: Redactor) -> str:
    try:
        text = redactor.clean(_show(value, redactor, MAX_DEPTH), 100 * MAX_VALUE)
    except Exception:
        return f"<{type(value).__name__}>"
    return text if len(text) <= MAX_VALUE else text[:MAX_VALUE] + "…"


def _show(value: Any, redactor: Redactor, depth: int) -> str:
    kind = type(value)
    text = _text(value)
    if text is not None:
        shown = repr(redactor.clean(text[: 20 * MAX_VALUE], 20 * MAX_VALUE)[: MAX_VALUE + 1])
        return shown if issubclass(kind, str) else "b" + shown
    if kind is int:
        return repr(value) if value.bit_length() < 1000 else "<int>"
    if kind in _SIMPLE or str(kind.__module__).partition(".")[0] in _SIMPLE_MODULES:
        return repr(value)
    if issubclass(kind, _OPAQUE) or _is_runners(kind) or depth == 0:
        return f"<{kind.__name__}>"

    base = _container(kind)
    is_object = base is None or hasattr(kind, "_fields")
    parts: list[str] = []
    for key, item in _entries(value):
        if len(parts) == MAX_ITEMS or sum(map(len, parts)) > MAX_VALUE:
            parts.append("…")
            break
        shown = MASK if _is_secret(key) else _show(item, redactor, depth - 1)
        if is_object:
            shown = f"{key}={shown}"
        elif base is dict:
            shown = f"{_show(key, redactor, 1)}: {shown}"
        parts.append(shown)
    inside = ", ".join(parts)
    if is_object:
        return f"{kind.__name__}({inside})" if parts else f"<{kind.__name__}>"
    left, right = _BRACKETS.get(base, "{}")[:1], _BRACKETS.get(base, "{}")[1:]
    if kind in (dict, list, tuple) or (kind is set and parts):
        return left + inside + ("," if kind is tuple and len(parts) == 1 else "") + right
    return f"{kind.__name__}({left}{inside}{right})" if parts else f"{kind.__name__}()"


def find_secrets(scopes: Iterable[object], environment: dict[str, str]) -> set[str]:
    """Each text that lies under a secret name, nearest first while the budget lasts."""
    found = {value for name, value in environment.items() if is_secret_name(name)}
    waiting = deque((scope, _Under.PLAIN_NAME, 0) for scope in scopes)
    seen: dict[tuple[int, _Under], object] = {}
    while waiting:
        value, under, depth = waiting.popleft()
        kind, text = type(value), _text(value)
        if text is not None:
            if under is _Under.SECRET_NAME or (under and not is_word(text)):
                found.add(text)
        elif type(value) is int:
            if under and value.bit_length() < 1000:
                found.add(str(value))
        elif depth < SEARCH_DEPTH and (id(value), under) not in seen:
            seen[id(value), under] = value
            if issubclass(kind, _OPAQUE) or _is_runners(kind):
                continue
            try:
                for key, item in islice(_entries(value), SEARCH_ITEMS if depth else None):
                    inner = max(under, _under(key))
                    if len(seen) + len(waiting) < SEARCH_VALUES or (inner and depth == 0):
                        waiting.append((item, inner, depth + 1))
            except Exception:
                # Another thread may be changing it.
                continue
    return found


def _entries(value: Any) -> Iterator[tuple[object, object]]:
    """What a value holds, each with its key or attribute name if it has one."""
    kind = type(value)
    base = _container(kind)
    if base is dict:
        yield from dict.items(value)
    elif base is tuple and hasattr(kind, "_fields"):
        yield from zip(kind._fields, tuple.__iter__(value))
    elif base is not None:
        items = list(islice(base.__iter__(value), SEARCH_ITEMS))
        # A header is often a pair of a name and a value.
        if len(items) == 2 and base is tuple:
            yield from ((None, items[0]), (items[0], items[1]))
        else:
            yield from ((None, item) for item in items)
    else:
        if issubclass(kind, BaseException):
            yield "args", vars(BaseException)["args"].__get__(value)
        yield from _attributes(value)


def _attributes(value: object) -> Iterator[tuple[object, object]]:
    for owner in type(value).__mro__:
        members = vars(owner)
        for name, member in members.items():
            is_stored = type(member) in (GetSetDescriptorType, MemberDescriptorType)
            if name == "__dict__" and is_stored:
                yield from member.__get__(value).items()
            elif type(member) is MemberDescriptorType and "__slots__" in members:
                try:
                    yield name, member.__get__(value)
                except AttributeError:
                    continue


def _container(kind: type) -> Any:
    return next((base for base in (dict, *_BRACKETS) if issubclass(kind, base)), None)


def _text(value: Any) -> str | None:
    # `isinstance` would ask a lazy proxy for its class, and so wake it.
    if issubclass(type(value), str):
        return str.__str__(value)
    if issubclass(type(value), (bytes, bytearray)):
        return str(memoryview(value)[:100_000], "utf-8", "backslashreplace")
    return None


def _is_secret(key: object) -> bool:
    name = _text(key)
    return name is not None and is_secret_name(name[-100:])


def _under(key: object) -> _Under:
    if not _is_secret(key):
        return _Under.PLAIN_NAME
    return _Under.PARSERS_TOKEN if is_parsers_token(_text(key) or "") else _Under.SECRET_NAME


def _is_runners(kind: type) -> bool:
    """pytest's own objects lead to the whole session."""
    return str(kind.__module__).startswith(("_pytest.", "pluggy."))
