"""Keeps the plugin out of sight of the tests, and of any pytest that they start."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_INSIDE = "KNOCKON_INSIDE_PYTEST"
_HOME = Path(__file__).parent.parent
_is_running = False


def is_nested() -> bool:
    return _is_running or bool(os.environ.get(_INSIDE))


@contextmanager
def hidden() -> Iterator[None]:
    """Undoes what `knockon run` added, until the session ends: a script may start another."""
    global _is_running
    changes = {
        _INSIDE: "1",
        "KNOCKON_ENVIRONMENT": None,
        "KNOCKON_KEEP_FILES": None,
        "KNOCKON_RUN_DIR": None,
        "KNOCKON_ROOT": None,
        "KNOCKON_SELECTION": None,
        "KNOCKON_TRACE": None,
        "PYTEST_PLUGINS": _without("PYTEST_PLUGINS", ",", "knockon_pytest"),
    }
    # A folder that the user put on the path may hold more than the plugin, and stays.
    is_injected = any(_HOME.glob("knockon-*.dist-info"))
    entries = [entry for entry in sys.path if is_injected and entry == str(_HOME)]
    if is_injected:
        changes["PYTHONPATH"] = _without("PYTHONPATH", os.pathsep, str(_HOME))
    before = {name: os.environ.get(name) for name in changes}
    _set(changes)
    for entry in entries:
        sys.path.remove(entry)
    _is_running = True
    try:
        yield
    finally:
        _is_running = False
        sys.path.extend(entries)
        _set(before)


def _without(variable: str, separator: str, entry: str) -> str | None:
    value = os.environ.get(variable)
    if value is None:
        return None
    rest = [part for part in value.split(separator) if part != entry]
    return separator.join(rest) if rest else None


def _set(variables: dict[str, str | None]) -> None:
    for name, value in variables.items():
        if value is None:
            os.environ.pop(name, None)
        else:
            os.environ[name] = value
