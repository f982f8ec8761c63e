"""What the tracer must know of a file's text, which is kept between runs to save the parsing."""

from __future__ import annotations

import gc
import json
import os
import sys
import warnings

# Bound by name now, because tests replace them in their modules.
from ast import parse
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from hashlib import sha256
from io import FileIO
from json import dumps, loads
from typing import Any, NamedTuple

from .executable import exclusions, executable_lines
from .lazy import Lazy, find_lazy
from .state import Method, find_methods, find_writers


class Analysis(NamedTuple):
    lazy: list[Lazy]
    methods: dict[int, Method]
    writers: dict[int, frozenset[int]]
    # For each line that can run, the first line of its statement.
    executable: dict[int, int]


NOTHING = Analysis([], {}, {}, {})


class Analyses:
    """Each is kept under its file's path, with a digest of all that it depends on."""

    def __init__(self, settings: dict[str, Any]) -> None:
        self._exclusions = exclusions(settings)
        self._file: str | None = settings.get("analyses")
        patterns = [it.pattern for it in self._exclusions]
        self._version = repr((settings.get("plugin"), sys.version, patterns)).encode()
        self._kept: dict[str, list[str]] = {}
        self._has_new = False
        if self._file:
            with suppress(OSError, ValueError, TypeError), FileIO(self._file) as file:
                self._kept = dict(loads(file.readall()))

    def of(self, path: str, text: bytes, *, is_measured: bool) -> Analysis:
        """Raises what the parser raises. The lines that count for coverage are found on request."""
        digest = sha256(b"%b %d %b" % (self._version, is_measured, text)).hexdigest()
        with suppress(LookupError, ValueError, TypeError):
            kept_digest, encoded = self._kept[path]
            if kept_digest == digest:
                return _decode(encoded)
        # Python has given its warnings about this file already.
        with warnings.catch_warnings(), _without_collector():
            warnings.simplefilter("ignore")
            tree = parse(text)
            lines = executable_lines(text, tree, self._exclusions) if is_measured else {}
            analysis = Analysis(find_lazy(tree), find_methods(tree), find_writers(tree), lines)
        self._kept[path], self._has_new = [digest, _encode(analysis)], True
        return analysis

    def save(self) -> None:
        """Of several processes, the last one wins."""
        if self._file and self._has_new:
            kept = {path: it for path, it in self._kept.items() if os.path.exists(path)}
            own = f"{self._file}.{os.getpid()}"
            with suppress(OSError):
                with open(own, "w", encoding="ascii") as file:
                    json.dump(kept, file)
                os.replace(own, self._file)


def _encode(analysis: Analysis) -> str:
    lazy = [(it.function, _ends(it.guard), _ends(it.lines)) for it in analysis.lazy]
    writers = [(line, sorted(readers)) for line, readers in analysis.writers.items()]
    lines = analysis.executable
    return dumps([lazy, list(analysis.methods.items()), writers, list(lines), list(lines.values())])


def _decode(encoded: str) -> Analysis:
    lazy, methods, writers, lines, starts = loads(encoded)
    return Analysis(
        [Lazy(function, range(*guard), range(*body)) for function, guard, body in lazy],
        {line: Method(*method) for line, method in methods},
        {line: frozenset(readers) for line, readers in writers},
        dict(zip(lines, starts)),
    )


def _ends(lines: range | frozenset[int]) -> tuple[int, int]:
    """`find_lazy` gives only ranges."""
    return (min(lines), max(lines) + 1) if lines else (0, 0)


@contextmanager
def _without_collector() -> Iterator[None]:
    """A syntax tree has no cycles, and its many nodes would set off searches for them."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
