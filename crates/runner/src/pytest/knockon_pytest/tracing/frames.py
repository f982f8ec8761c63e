"""Opens and closes the scopes of imports and lazy code, for tracers that see lines and returns."""

from __future__ import annotations

from types import CodeType, FrameType

from .callbacks import Callbacks
from .ledger import Ledger, Scope
from .sources import Source

# Generators, coroutines and asynchronous generators.
SUSPENDS = 0x20 | 0x80 | 0x200


def has_scopes(source: Source, code: CodeType) -> bool:
    return code.co_name == "<module>" or code.co_firstlineno in source.lazy_in


class Frames:
    """A frame goes by its hash: to hold it would keep its locals alive."""

    def __init__(self, ledger: Ledger, callbacks: Callbacks) -> None:
        self._ledger = ledger
        self._callbacks = callbacks
        self.open: dict[int, list[Scope]] = {}

    def start_module(self, frame: int, source: Source) -> None:
        try:
            self._ledger.open((source, None))
            self.open[frame] = [(source, None)]
        except Exception as error:
            self._ledger.absorb(error)

    def start_function(self, frame: FrameType, source: Source) -> bool:
        """Whether its end must be told."""
        try:
            if scope := self._callbacks.enter(source, frame):
                self.open.setdefault(hash(frame), []).append(scope)
                return True
        except Exception as error:
            self._ledger.absorb(error)
        return False

    def before_line(self, frame: int, source: Source, function: int, line: int) -> None:
        try:
            for lazy in source.lazy_in.get(function, ()):
                scope = (source, lazy)
                if line in lazy.lines:
                    if not self._ledger.is_open(scope):
                        self._ledger.open(scope)
                        self.open.setdefault(frame, []).append(scope)
                    else:
                        self._ledger.join(scope)
                elif scope in self.open.get(frame, ()):
                    self.open[frame].remove(scope)
                    self._ledger.close(scope)
        except Exception as error:
            self._ledger.absorb(error)

    def end(self, frame: int) -> None:
        try:
            for scope in self.open.pop(frame, ()):
                self._ledger.close(scope)
        except Exception as error:
            self._ledger.absorb(error)
