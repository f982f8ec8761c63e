"""Keeps snapshot tools from taking the snapshots of tests that were left out for unused."""

from __future__ import annotations

import os
import re
import sys
from contextlib import suppress
from typing import Any

_STORED = {"snap", "snapshot", "insta", "golden", "baseline", "cassette", "duration"}
_REWRITES = {"update", "overwrite", "review", "trim", "prune", "clean", "delete", "deletion"}
_ON = {"1", "true", "yes", "on", "all", "always"}


def rewriting_setting(config: Any) -> str | None:
    """The option or variable that asks to rewrite what earlier runs stored, if there is one.

    Such a tool may delete whatever the run did not use, and pytest has no way to tell it that a
    test was only left out. Settings are judged by their words, so that a project's own count too.
    The options are the parsed ones, which include `addopts`, `PYTEST_ADDOPTS` and aliases.
    """
    for kind, settings in (("option", vars(config.option)), ("variable", os.environ)):
        for name, value in settings.items():
            if isinstance(value, (bool, str)) and _asks_to_rewrite(name, str(value)):
                return f"the {kind} {name}"
    return "inline-snapshot's default flag trim" if _trims_by_default() else None


def _trims_by_default() -> bool:
    """`default-flags` in pyproject.toml reaches no option, so inline-snapshot itself is asked."""
    for name in ("inline_snapshot._core._global_state", "inline_snapshot._global_state"):
        with suppress(KeyError, AttributeError):
            return "trim" in sys.modules[name].state().flags
    return False


def _asks_to_rewrite(name: str, value: str) -> bool:
    words = {word.removesuffix("s") for word in re.split(r"[-_]", name.lower())}
    if "no" in words or not words & _STORED:
        return False
    values = set(value.lower().split(","))
    return bool(values & _REWRITES or (words & _REWRITES and values & _ON))


def tell_syrupy(config: Any, collected: list[Any], kept: list[Any]) -> None:
    """Has syrupy spare the snapshots of tests that were left out, as it does a skipped test's.

    It fails a run that leaves a snapshot unused. It expects the use of each one that fits `-k`, or
    else that has the name of a test that ran, whatever its parameters.
    """
    syrupy = getattr(config, "_syrupy", None)
    if syrupy is None:
        return
    names, ids = {_function(item) for item in kept}, {item.nodeid for item in kept}
    left_out = [item for item in collected if item.nodeid not in ids]
    expected = [item for item in left_out if config.option.keyword or _function(item) in names]
    try:
        syrupy.select_items(expected)
        for item in expected:
            syrupy.ran_item(item.nodeid, "skipped")
    except (AttributeError, TypeError):
        # A version that cannot be told of skipped tests.
        config.option.warn_unused_snapshots = True


def _function(item: Any) -> str:
    return str(item.name).partition("[")[0]
