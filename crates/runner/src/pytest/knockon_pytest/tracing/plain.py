"""A trace function in Python, for when there is neither `sys.monitoring` nor coverage.py."""

from __future__ import annotations

import threading
from sys import settrace
from types import FrameType
from typing import Any, Callable

from .callbacks import Callbacks
from .frames import SUSPENDS, Frames, has_scopes
from .ledger import Batch, Ledger, drain
from .sources import Source, Sources

_Trace = Callable[[FrameType, str, Any], Any]


class PlainTracer:
    def __init__(self, sources: Sources, ledger: Ledger, callbacks: Callbacks) -> None:
        self._sources = sources
        self.frames = Frames(ledger, callbacks)
        self._is_new = callbacks.is_new
        self._lines: dict[Source, set[int]] = {}
        self._by_name: dict[str, _Trace | None] = {}
        self.function = self._global_trace()

    def install(self) -> None:
        threading.settrace(self.function)
        settrace(self.function)

    def adopt(self, frame: FrameType | None) -> None:
        """Traces the rest of the calls on a stack that another tracer saw start."""
        while frame:
            source = self._sources.get(frame.f_code.co_filename)
            frame.f_trace = _line_tracer(self._lines.setdefault(source, set())) if source else None
            frame = frame.f_back

    def take(self) -> Batch:
        return drain(self._lines)

    def _global_trace(self) -> _Trace:
        by_name, learn = self._by_name, self._learn

        def on_call(frame: FrameType, _event: str, _arg: Any) -> Any:
            code = frame.f_code
            try:
                choose = by_name[code.co_filename]
            except KeyError:
                choose = learn(code.co_filename)
            return choose and choose(frame, "call", code)

        return on_call

    def _learn(self, filename: str) -> _Trace | None:
        source = self._sources.get(filename)
        self._by_name[filename] = self._chooser(source) if source else None
        return self._by_name[filename]

    def _chooser(self, source: Source) -> _Trace:
        """Makes the function that picks a local trace function for each call in this file."""
        add, frames = self._lines.setdefault(source, set()).add, self.frames
        is_new, simple = self._is_new, _line_tracer(self._lines[source])

        def scoped(frame: FrameType, event: str, _arg: Any) -> Any:
            code = frame.f_code
            if event == "line":
                if code.co_name != "<module>":
                    frames.before_line(hash(frame), source, code.co_firstlineno, frame.f_lineno)
                add(frame.f_lineno)
            # What runs while a coroutine waits may be what it waits for.
            elif event == "return" and not code.co_flags & SUSPENDS:
                frames.end(hash(frame))
            return scoped

        def choose(frame: FrameType, _event: str, code: Any) -> Any:
            is_followed = is_new(source, code.co_firstlineno) and frames.start_function(
                frame, source
            )
            if not (is_followed or has_scopes(source, code)):
                return simple
            if code.co_name == "<module>":
                frames.start_module(hash(frame), source)
            return scoped

        return choose


def _line_tracer(lines: set[int]) -> _Trace:
    add = lines.add

    def trace(frame: FrameType, event: str, _arg: Any) -> Any:
        if event == "line":
            add(frame.f_lineno)
        return trace

    return trace
