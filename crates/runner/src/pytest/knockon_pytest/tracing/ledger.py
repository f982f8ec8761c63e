"""Books what ran to the contexts that are open at the time."""

from __future__ import annotations

import os
import sys
from collections import Counter
from itertools import compress
from threading import RLock, get_ident
from types import FrameType
from typing import Any, Callable, Optional

from .lazy import Lazy
from .paths import is_from_test
from .sources import Source

Batch = dict[Source, set[int]]
# A piece of lazy code, or with `None` the import of the file.
Scope = tuple[Source, Optional[Lazy]]

# Lazy code that runs more often than this in one test stays open until the test ends. That saves
# time, and makes all that the test then runs count for every user of the lazy value.
_MAX_OPENINGS = 5000


class Context:
    def __init__(self, kind: str, name: str = "", source: Source | None = None) -> None:
        self.kind = kind
        self.name = name
        self.source = source
        self.guard: range | frozenset[int] = range(0)
        self.lines: Batch = {}
        self.opened: set[str] = set()
        self.listed: set[str] = set()
        self.uses: set[Context] = set()
        self.subprocess = False
        # Each as `kind:name`.
        self.inputs: set[str] = set()
        self.reads_environment = False
        self.is_lost = False
        # All of it ran before the first test, and so relies on nothing that tests leave behind.
        self.is_early = False

    def add(self, batch: Batch) -> None:
        for source, lines in batch.items():
            self.lines.setdefault(source, set()).update(lines)


class Ledger:
    def __init__(self) -> None:
        # Gives the lines that ran, in any thread, since it was last called.
        self.take: Callable[[], Batch] = dict
        # The same as lazy code starts or ends. What then runs outside it need not be given again.
        self.take_for_lazy: Callable[[], Batch] = dict
        # The same for child processes, whose lazy code leaves nothing in this one.
        self.take_from_children: Callable[[], Batch] = dict
        self.is_told_of_lazy = hasattr(sys, "monitoring")
        self.everyone = Context("everyone")
        self.shared: dict[Any, Context] = {}
        self.ran = Context("all")
        # The test, and the wider fixtures that are being set up or torn down for it.
        self.owners: list[Context] = []
        self._is_early = True
        self._imports: list[Context] = []
        self._lazy: dict[Scope, Context] = {}
        self._openers: dict[Scope, int] = {}
        self._openings: Counter[Scope] = Counter()
        self._renew_lock()
        # The thread that holds the lock does not live on in a forked child.
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=self._renew_lock)

    def current(self) -> list[Context]:
        direct = self.owners[-1:] + self._imports[-1:]
        return (direct or [self.everyone]) + list(self._lazy.values())

    def around(self, start: FrameType) -> list[Context]:
        """As `current`, without lazy code that has ended and is only left open to save time."""
        functions = set()
        frame: FrameType | None = start
        while frame:
            functions.add(frame.f_code.co_firstlineno)
            frame = frame.f_back
        ended = [
            context
            for scope, context in self._lazy.copy().items()
            if scope[1]
            and self._openings[scope] >= _MAX_OPENINGS
            and scope[1].function not in functions
        ]
        return [it for it in self.current() if it not in ended]

    def running(self) -> Context | None:
        """The test or fixture whose own code runs now. `None` during an import."""
        return self.owners[-1] if self.owners and not self._imports else None

    def is_in_lazy_code(self) -> bool:
        return bool(self._lazy)

    def flush(self, *, is_for_lazy: bool = False) -> None:
        batch = self.take_for_lazy() if is_for_lazy else self.take()
        of_children = self.take_from_children()
        if not (batch or of_children):
            return
        with self._lock:
            # Lazy code whose start was not announced gets everything until the test ends.
            for source, lines in () if self.is_told_of_lazy else batch.items():
                for lazy in source.lazy:
                    if (source, lazy) not in self._lazy and not lines.isdisjoint(lazy.lines):
                        self._lazy[source, lazy] = self.context_of(source, lazy)
            for context in (*self.current(), self.ran):
                context.add(batch)
                context.add(of_children)

    def open_lazy(self) -> None:
        """For a tracer that does not announce lazy code."""
        if not self.is_told_of_lazy:
            self.flush()

    def enter(self, owner: Context) -> None:
        self.flush()
        self.owners.append(owner)
        self._is_early = False

    def leave(self, owner: Context) -> None:
        if owner in self.owners:
            self.flush()
            del self.owners[self.owners.index(owner) :]
            # A generator may wait for the whole life of the fixture that started it.
            self._lazy = {it: own for it, own in self._lazy.copy().items() if it[1] and it[1].lines}

    def is_open(self, scope: Scope) -> bool:
        return scope in self._lazy

    def open(self, scope: Scope) -> None:
        source, lazy = scope
        self.flush(is_for_lazy=lazy is not None)
        if lazy:
            self._lazy[scope] = self.context_of(source, lazy)
            self._openers[scope] = get_ident()
        else:
            self._imports.append(self.context_of(source, None))

    def join(self, scope: Scope) -> None:
        """Lazy code that is open runs again. Another thread may still be in it as it closes."""
        if self._openers.get(scope) != get_ident():
            self._openings[scope] = _MAX_OPENINGS

    def close(self, scope: Scope) -> None:
        source, lazy = scope
        if lazy:
            self._openings[scope] += 1
            if self._openings[scope] < _MAX_OPENINGS:
                self.flush(is_for_lazy=True)
                self._lazy.pop(scope, None)
            return
        self.flush()
        with self._lock:
            # Threads may end their imports in any order.
            places = [at for at, it in enumerate(self._imports) if it.source is source]
            if places:
                del self._imports[places[-1]]

    def settle(self) -> None:
        """Closes what a test or a collector has left open."""
        self.flush()
        self._lazy.clear()
        self._imports.clear()
        self._openings.clear()

    def lose(self) -> None:
        """Something ran unseen."""
        for context in self.current():
            context.is_lost = True

    def absorb(self, error: Exception) -> None:
        """For an error in a callback, which would otherwise be raised in the test's code."""
        self.lose()
        if is_from_test(error):
            raise error

    def _renew_lock(self) -> None:
        self._lock = RLock()

    def context_of(self, source: Source, lazy: Lazy | None) -> Context:
        kind = "import" if lazy is None else "cached" if lazy.lines and not lazy.guard else "memo"
        is_early_memo = kind == "memo" and self._is_early
        key = (kind, source, lazy.guard if lazy and lazy.lines else lazy, is_early_memo)
        if key not in self.shared:
            self.shared[key] = Context(kind, source=source)
            self.shared[key].guard = lazy.guard if lazy else range(0)
            self.shared[key].is_early = True
        self.shared[key].is_early &= self._is_early
        return self.shared[key]


def drain(sets: dict[Any, set[int]]) -> dict[Any, set[int]]:
    """Empties the sets in place, since running frames hold them and other threads add to them."""
    # One call into C, which no other thread can interrupt, passes over the many that are empty.
    taken = {key: sets[key].copy() for key in list(compress(sets, sets.values()))}
    for key, lines in taken.items():
        sets[key] -= lines
    return taken
