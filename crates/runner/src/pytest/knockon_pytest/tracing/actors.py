"""Whose code asked for something: the project's, a library's or the test runner's."""

from __future__ import annotations

import re
from functools import cache
from types import FrameType

from .ledger import Context, Ledger
from .paths import is_plugin, is_standard
from .sources import Sources

_RUNNER = re.compile(
    r"[\\/](_pytest|pluggy|pytest_cov|pytest_mock|mock|coverage|xdist|execnet)[\\/]"
)
_METADATA = re.compile(r"importlib[\\/_]metadata|pkg_resources")


def actor_of(start: FrameType, sources: Sources) -> tuple[str, list[str]]:
    """Also gives the files of the standard library through which it asked."""
    frame: FrameType | None = start
    through: list[str] = []
    while frame:
        filename = frame.f_code.co_filename
        owner = _owner(filename)
        if owner == "metadata":
            return "runner", through
        if owner != "standard":
            return "project" if sources.get(filename) else owner, through
        if filename.startswith("<doctest"):
            break
        through.append(filename)
        frame = frame.f_back
    # With no frame left, this is a thread that runs a function of the standard library.
    return "project", through


def contexts_for(actor: str, ledger: Ledger) -> list[Context]:
    """A library may keep what it has read for later tests."""
    # A cached function is known to be running only once its lines are taken in.
    ledger.open_lazy()
    return ledger.current() + ([ledger.everyone] if actor == "library" else [])


@cache
def _owner(filename: str) -> str:
    if _METADATA.search(filename):
        return "metadata"
    # What follows child processes stands in for a part of the standard library.
    if is_standard(filename) or (is_plugin(filename) and filename.endswith("children.py")):
        return "standard"
    return "runner" if _RUNNER.search(filename) or is_plugin(filename) else "library"
