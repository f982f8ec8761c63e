"""Which tests each file has, and what the user gave pytest that may leave some out."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Iterable
from typing import Any

import pytest

from .masked_ids import masked

# Only these are known to leave out no test, so that an unknown option never makes a run whole.
_HARMLESS_LETTERS = "qvsxl"
_HARMLESS_LETTERS_WITH_VALUE = "nprW"
_HARMLESS = re.compile(
    "--(capture|color|(no-)?cov.*|disable-.*warnings|dist|durations.*|exitfirst|junit.*|log-.*"
    "|maxfail|no-header|no-summary|numprocesses|quiet|reruns.*|showlocals|strict.*|tb|timeout.*"
    "|verbose|)"
)
_IDS_IN_A_LINE = 1000


class Collection:
    def __init__(self) -> None:
        self._ids: dict[str, list[str]] = {}
        self._unfinished: set[str] = set()
        self._chosen: set[str] | None = None

    def add_collector(self, collector: Any, *, has_passed: bool) -> None:
        if isinstance(collector, pytest.File) and not isinstance(collector, pytest.Package):
            self._ids.setdefault(path_of(collector), [])
            if not has_passed:
                self._unfinished.add(path_of(collector))

    def add_test(self, item: Any) -> None:
        """Also settles the test's id, before any is left out or reordered."""
        self._ids.setdefault(path_of(item), []).append(masked(item.nodeid))

    def finish(self, items: list[Any]) -> None:
        """`items` are those that the user's options and the project's configuration have left."""
        self._chosen = {masked(item.nodeid) for item in items}

    def lines(self, config: Any) -> list[dict[str, Any]]:
        """For the run file. There are none if collection was cut short."""
        if self._chosen is None:
            return []
        named = _named_in_part(config)
        lines: list[dict[str, Any]] = []
        deselects = named != set()
        for file, ids in self._ids.items():
            if named is None or file in self._unfinished or os.path.realpath(file) in named:
                continue
            for at in range(0, max(len(ids), 1), _IDS_IN_A_LINE):
                some = ids[at : at + _IDS_IN_A_LINE]
                deselected = [it for it in some if it not in self._chosen]
                deselects |= bool(deselected)
                lines.append({"collected": {"file": file, "ids": some, "deselected": deselected}})
        arguments = _filters(map(str, config.invocation_params.args))
        if named:
            arguments.append("a test's id")
        if config.option.file_or_dir or config.invocation_params.dir != config.rootpath:
            arguments.append("a path")
        inherited = _filters(shlex.split(os.environ.get("PYTEST_ADDOPTS", "")))
        scope = {"arguments": arguments, "environment": inherited, "deselects": deselects}
        return [{"scope": scope}, *lines]


def path_of(node: Any) -> str:
    return str(getattr(node, "path", None) or node.fspath)


def _filters(words: Iterable[str]) -> list[str]:
    """The names of the options that may leave out tests, without values, which may be secrets."""
    names = []
    for word in words:
        if word.startswith("--"):
            name = word.partition("=")[0]
            if not _HARMLESS.fullmatch(name):
                names.append(name)
        elif word.startswith("-"):
            letter = word[1:].lstrip(_HARMLESS_LETTERS)[:1]
            if letter not in _HARMLESS_LETTERS_WITH_VALUE:
                names.append(f"-{letter}")
    return list(dict.fromkeys(names))


def _named_in_part(config: Any) -> set[str] | None:
    """The files of which pytest may have collected only some tests. `None` if any may be one."""
    named = [it.partition("::")[0] for it in map(str, config.args) if "::" in it]
    overrides = getattr(config.option, "override_ini", None) or []
    if (
        getattr(config.option, "lf", False)
        or (named and config.option.pyargs)
        or any(it.startswith(("python_functions", "python_classes")) for it in overrides)
    ):
        return None
    return {os.path.realpath(config.invocation_params.dir / it) for it in named}
