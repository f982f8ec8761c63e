"""Opens and closes the scopes of imports and lazy code, for a tracer that shows only calls.

A frame has ended when one of the frames that were beneath it makes a call. Lazy code gets the whole
of the call in which it ran.
"""

from __future__ import annotations

from collections import Counter
from types import CodeType, FrameType
from typing import Any, Callable, NamedTuple

from .callbacks import Callbacks
from .frames import SUSPENDS
from .ledger import Ledger, Scope
from .sources import Source, Sources

# To follow a call takes time, so a busy function's are followed only at the start of each test.
_CALLS_IN_RUN = 1000
_CALLS_IN_TEST = 3
# Equal, but not the same, so that comparing them takes a few levels of the stack.
_DEEP = [[[0]]], [[[0]]]


class _Watch(NamedTuple):
    beneath: set[int]
    code: CodeType
    scopes: list[Scope]


class Calls:
    def __init__(self, sources: Sources, ledger: Ledger, callbacks: Callbacks) -> None:
        self._callbacks = callbacks
        # The starts of the project's functions that were seen since pytest last had the word.
        self._started: set[tuple[str, int]] = set()
        self._sources = sources
        self._ledger = ledger
        self._watched: list[_Watch] = []
        self._first_lines: set[int] = set()
        self._in_run: Counter[tuple[Source, int]] = Counter()
        self._in_test: Counter[tuple[Source, int]] = Counter()
        self.has_overflowed = False
        self.on_call = self._callback()

    def learn(self, source: Source) -> None:
        self._first_lines.update(source.lazy_in)

    def reset(self) -> None:
        self._watched.clear()
        self._first_lines.update(line for _, line in list(self._in_test))
        self._in_test.clear()

    def listen(self, tracer: Any, *, is_wanted: bool) -> None:
        """Spares pytest's own calls. Lazy code that runs unheard only gets more than it ran."""
        self._started.clear()
        if tracer.should_start_context in (None, self.on_call):
            tracer.should_start_context = self.on_call if is_wanted or self._watched else None

    def start_module(self, source: Source, code: CodeType, caller: FrameType) -> None:
        self._ledger.open((source, None))
        self._watched.append(_Watch(_stack(caller), code, [(source, None)]))

    def _callback(self) -> Callable[[FrameType], None]:
        """It runs on every call in the process. Reading `f_code` would wake the audit hook."""
        watched, first_lines, (deep, twin) = self._watched, self._first_lines, _DEEP
        names, started = self._sources.names, self._started

        def on_call(frame: FrameType) -> None:
            try:
                # One level further this function cannot start, and the C tracer loses its place.
                if deep == twin and watched and hash(frame.f_back) in watched[-1].beneath:
                    self._end(frame)
                name, line = frame.f_globals.get("__file__"), frame.f_lineno
                if name in names and (name, line) not in started:
                    started.add((name, line))
                    self._start_function(frame)
                if line in first_lines:
                    self._start(frame)
            except RecursionError:
                self.has_overflowed = True
            except Exception as error:
                self._ledger.absorb(error)

        return on_call

    def _start_function(self, frame: FrameType) -> None:
        code = frame.f_code
        source = self._sources.get(code.co_filename)
        scope = self._callbacks.enter(source, frame) if source else None
        # What runs while a coroutine waits may be what it waits for.
        if scope and not code.co_flags & SUSPENDS:
            self._watched.append(_Watch(_stack(frame.f_back), code, [scope]))

    def _start(self, frame: FrameType) -> None:
        code = frame.f_code
        source = self._sources.get(code.co_filename)
        if not source or code.co_firstlineno not in source.lazy_in:
            return
        if code.co_flags & SUSPENDS or code.co_name == "<module>":
            return
        function = (source, code.co_firstlineno)
        self._in_run[function] += 1
        self._in_test[function] += 1
        if self._in_run[function] > _CALLS_IN_RUN and self._in_test[function] > _CALLS_IN_TEST:
            self._first_lines.discard(code.co_firstlineno)
            return
        # The ledger opens a scope by itself, if one of its lines is among those that follow.
        self._ledger.flush()
        scopes: list[Scope] = [(source, it) for it in source.lazy_in[code.co_firstlineno]]
        closed = [it for it in scopes if not self._ledger.is_open(it)]
        if closed:
            self._watched.append(_Watch(_stack(frame.f_back), code, closed))

    def _end(self, frame: FrameType) -> None:
        caller = hash(frame.f_back)
        while self._watched and caller in self._watched[-1].beneath:
            watch = self._watched[-1]
            if frame.f_code is watch.code and watch.code.co_name == "<module>":
                return
            self._watched.pop()
            self._ledger.flush()
            for scope in watch.scopes:
                if scope[1] is None or self._ledger.is_open(scope):
                    self._ledger.close(scope)


def _stack(frame: FrameType | None) -> set[int]:
    """Hashes, since to hold a frame would keep its locals alive."""
    hashes = set()
    while frame:
        hashes.add(hash(frame))
        frame = frame.f_back
    return hashes
