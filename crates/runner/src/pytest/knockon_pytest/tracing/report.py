"""What one process traced, as lines of the run file."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from .ledger import Context
from .sources import Source


class Report:
    """Files and contexts go by their number in the order of writing, anew after each `traced`."""

    def __init__(self) -> None:
        self._files: dict[str, int] = {}
        self._numbers: dict[Context, int] = {}
        self._contexts: list[dict[str, Any]] = []
        self._tests: list[dict[str, Any]] = []
        self._rest: list[dict[str, Any]] = []
        # Many tests run the same lines of a file.
        self._texts: dict[str, str] = {}

    def lines(self, about: dict[str, Any]) -> list[dict[str, Any]]:
        return [
            {"traced": about | {"files": list(self._files)}},
            *({"context": it} for it in self._contexts),
            *self._rest,
        ]

    def add_test(self, context: Context, file: str) -> None:
        """A finished test is kept as text, which takes a fraction of the memory."""
        self._tests.append(self._described(context) | {"file": self._file(file)})
        self._contexts.append(self._tests[-1])

    def add_uses(self, by_test: Iterable[list[Context]]) -> None:
        """For each test in its order, what it has turned out to rely on as well."""
        for test, contexts in zip(self._tests, by_test):
            for context in contexts:
                if context not in self._numbers:
                    self.add_shared(context)
                test.setdefault("uses", []).append(self._number(context))

    def add_shared(self, context: Context) -> None:
        described = self._described(context)
        if context.source:
            described["file"] = self._file(context.source.path)
        if context.guard:
            described["guard"] = self._text(context.guard)
        self._contexts[self._number(context)] = described

    def add_coverage(self, source: Source, ran: set[int]) -> None:
        if starts := source.executable:
            covered = {starts[it] for it in ran if it in starts}
            measured = {
                "file": self._file(source.path),
                "covered": self._text(covered),
                "uncovered": self._text(set(starts.values()) - covered),
            }
            self._rest.append({"measured": measured})

    def _described(self, context: Context) -> dict[str, Any]:
        described = {
            "kind": context.kind,
            "name": context.name,
            "lines": [[self._file(it.path), self._text(ran)] for it, ran in context.lines.items()],
            "opened": [self._file(it) for it in sorted(context.opened)],
            "listed": sorted(context.listed),
            "uses": sorted(self._number(it) for it in context.uses),
            "subprocess": context.subprocess,
            "inputs": sorted(context.inputs),
            "reads_environment": context.reads_environment,
            "lost": context.is_lost,
            "early": context.is_early,
        }
        return {key: value for key, value in described.items() if value}

    def _number(self, shared: Context) -> int:
        if shared not in self._numbers:
            self._numbers[shared] = len(self._contexts)
            self._contexts.append({})
        return self._numbers[shared]

    def _file(self, path: str) -> int:
        return self._files.setdefault(path, len(self._files))

    def _text(self, lines: Iterable[int]) -> str:
        # Code that a compiler made up has no line, or line 0.
        text = ",".join(map(str, sorted(it for it in lines if it and it > 0)))
        return self._texts.setdefault(text, text)
