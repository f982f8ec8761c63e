"""The tracer for Python 3.12 and later. A line reports once, and again after each `take`."""

from __future__ import annotations

import sys
from _thread import _count as count_other_threads
from collections import deque
from sys import _getframe
from types import CodeType, FrameType
from typing import Any

from .callbacks import Callbacks
from .entries import Entries
from .frames import Frames, has_scopes
from .ledger import Batch, Ledger
from .sources import Source, Sources

# The others are set aside for debuggers, coverage tools, profilers and optimizers.
_FREE_IDS = (4, 3)


class Monitor:
    takes_slot = False

    def __init__(self, sources: Sources, ledger: Ledger, callbacks: Callbacks) -> None:
        self._sources = sources
        self._ledger = ledger
        self._frames = Frames(ledger, callbacks)
        self._is_new = callbacks.is_new
        self._api: Any = vars(sys)["monitoring"]
        self._tool: int | None = None
        self._entries: Entries | None = None
        # Other threads add to it while it is emptied.
        self._ran: deque[tuple[Source, int]] = deque()
        self._by_name: dict[str, Source] = {}
        # Equal code objects may be several, and hashing one is slow.
        self._silenced: dict[int, CodeType] = {}

    def start(self) -> str | None:
        """Says why, if it cannot."""
        api, events = self._api, self._api.events
        free = [it for it in _FREE_IDS if api.get_tool(it) is None]
        if not free:
            return "other tools hold every slot of sys.monitoring"
        self._tool = free[0]
        if len(free) > 1:
            self._entries = Entries(api, free[1], self._ledger, self._report_again)
        api.use_tool_id(self._tool, "knockon")
        api.register_callback(self._tool, events.PY_START, self._on_start)
        api.register_callback(self._tool, events.LINE, self._on_line)
        api.register_callback(self._tool, events.PY_RETURN, self._on_end)
        api.register_callback(self._tool, events.PY_UNWIND, self._on_end)
        api.set_events(self._tool, events.PY_START | events.PY_UNWIND)
        # An earlier session in this process has silenced the code that it saw.
        api.restart_events()
        return None

    def stop(self) -> None:
        api, events = self._api, self._api.events
        if self._tool is not None and api.get_tool(self._tool) == "knockon":
            api.set_events(self._tool, 0)
            for event in (events.PY_START, events.LINE, events.PY_RETURN, events.PY_UNWIND):
                api.register_callback(self._tool, event, None)
            api.free_tool_id(self._tool)
        if self._entries:
            self._entries.stop()
        self._tool = self._entries = None

    def check(self) -> None:
        self._frames.open.clear()
        if self._api.get_tool(self._tool) != "knockon" or not self._api.get_events(self._tool):
            self._ledger.lose()
        if self._entries and not self._entries.is_intact():
            self._entries = None
            self._ledger.lose()

    def on_exec(self, code: CodeType, caller: FrameType) -> None:
        """Modules show by their own start."""

    def on_settrace(self) -> None:
        """The trace slot is not this tracer's concern."""

    def pause(self) -> None:
        """No test can notice this tracer."""

    def resume(self) -> None:
        """It is never paused."""

    def expect_project(self, *, is_next: bool) -> None:
        """pytest's own code costs this tracer nothing."""

    def take(self) -> Batch:
        for code in list(self._silenced.values()):
            self._report_again(code)
        return self._drain()

    def take_for_lazy(self) -> Batch:
        if not self._entries:
            return self.take()
        for code in self._entries.restart():
            # A recursive call may have silenced the line that starts its lazy code.
            source = self._by_name.get(code.co_filename)
            if source and code.co_firstlineno in source.lazy_in:
                self._report_again(code)
        # There, a function may go on to work for the lazy code without being entered.
        is_concurrent = count_other_threads() or "greenlet" in sys.modules
        return self.take() if is_concurrent else self._drain()

    def _report_again(self, code: CodeType) -> None:
        # `restart_events` would make Python instrument all code anew, and wake other tools too.
        if self._silenced.pop(object.__hash__(code), None) and self._tool is not None:
            events = self._api.get_local_events(self._tool, code)
            self._api.set_local_events(self._tool, code, 0)
            self._api.set_local_events(self._tool, code, events)

    def _drain(self) -> Batch:
        batch: Batch = {}
        try:
            while self._ran:
                source, line = self._ran.popleft()
                if source in batch:
                    batch[source].add(line)
                else:
                    batch[source] = {line}
        except IndexError:
            # Another thread has taken the last.
            return batch
        return batch

    def _on_start(self, code: CodeType, _offset: int) -> Any:
        try:
            source = self._sources.get(code.co_filename)
            if source is None:
                return self._api.DISABLE
            self._by_name[code.co_filename] = source
            events = self._api.events
            ends = events.PY_RETURN if has_scopes(source, code) else 0
            self._api.set_local_events(self._tool, code, events.LINE | ends)
            if code.co_name != "<module>":
                if self._entries:
                    self._entries.follow(code)
                return self._api.DISABLE
            self._frames.start_module(hash(_getframe(1)), source)
        except Exception as error:
            self._ledger.absorb(error)
        return None

    def _on_line(self, code: CodeType, line: int) -> Any:
        source = self._by_name.get(code.co_filename)
        if source is None:
            return None
        # A function's start reports only once in the process, so its first line stands for it.
        is_new = object.__hash__(code) not in self._silenced and self._is_new(
            source, code.co_firstlineno
        )
        if is_new and self._frames.start_function(_getframe(1), source):
            events = self._api.events
            self._api.set_local_events(self._tool, code, events.LINE | events.PY_RETURN)
        if code.co_firstlineno in source.lazy_in and code.co_name != "<module>":
            frame = hash(_getframe(1))
            self._frames.before_line(frame, source, code.co_firstlineno, line)
            # The line that ends a scope must not have been silenced within it.
            if self._frames.open.get(frame):
                self._report_again(code)
                self._ran.append((source, line))
                return None
        self._ran.append((source, line))
        self._silenced[object.__hash__(code)] = code
        return self._api.DISABLE

    def _on_end(self, code: CodeType, _offset: int, _value: object) -> None:
        if self._frames.open and code.co_filename in self._by_name:
            self._frames.end(hash(_getframe(1)))
