"""coverage.py's C tracer: one of this plugin's own, or the one that coverage.py is running."""

from __future__ import annotations

import threading
from contextlib import suppress
from importlib import import_module
from sys import gettrace, settrace
from types import FrameType
from typing import Any

from .callbacks import Callbacks
from .calls import Calls
from .ledger import Batch, Ledger, drain
from .sources import Source, Sources

# Begins the name of a file that coverage.py did not ask for.
_PRIVATE = "knockon:"
# A tracer that is freed empties the trace slot, whoever holds it by then.
_kept: list[Any] = []


class NativeTracer:
    def __init__(self, sources: Sources, ledger: Ledger, callbacks: Callbacks) -> None:
        """Raises if coverage.py is missing, or its tracer does not behave as expected."""
        self._module: Any = import_module("coverage.tracer")
        self._sources = sources
        self._ledger = ledger
        self.calls = Calls(sources, ledger, callbacks)
        self._data: dict[str, set[int]] = {}
        self._by_name: dict[str, Source] = {}
        self._dispositions: dict[str, Any] = {}
        self._collector: Any = None
        self._line_bits = self._measure_arcs()

    def install(self) -> None:
        self._ledger.flush()
        self._collector = None
        threading.settrace(self._start_in_thread)
        self._start()

    def owns(self, function: Any) -> bool:
        return type(function) is self._module.CTracer and function.data is self._data

    def share(self) -> bool:
        """Widens a running coverage.py's tracers to the whole project, and hands it its part."""
        collectors = import_module("coverage.collector").Collector._collectors
        function = gettrace()
        if type(function) is not self._module.CTracer or not collectors:
            return False
        collector = collectors[-1]
        if function not in collector.tracers:
            return False
        self._ledger.flush()
        self._collector = collector
        dispositions: dict[str, Any] = {}
        start_tracer, flush_data = collector._start_tracer, collector.flush_data

        def widen(tracer: Any) -> Any:
            tracer.data = self._data
            tracer.should_trace_cache = dispositions
            tracer.should_trace = lambda name, frame: self._widened(collector, name, frame)
            if tracer.should_start_context is None:
                tracer.should_start_context = self.calls.on_call
            return tracer

        def flush() -> Any:
            self._ledger.flush()
            return flush_data()

        collector._start_tracer = lambda: widen(start_tracer())
        collector.flush_data = flush
        for tracer in collector.tracers:
            widen(tracer)
        return True

    @property
    def is_shared(self) -> bool:
        return self._collector is not None

    def take(self) -> Batch:
        batch: Batch = {}
        collector = self._collector
        for name, found in drain(self._data).items():
            if collector and not name.startswith(_PRIVATE):
                collector.data.setdefault(name, set()).update(found)
            source = self._by_name.get(name)
            if source:
                lines = self._lines_of(found) if collector and collector.branch else found
                batch[source] = batch[source] | lines if source in batch else lines
        return batch

    def _start(self) -> Any:
        tracer = self._tracer(self._data, self._dispositions, self._own)
        tracer.should_start_context = self.calls.on_call
        return tracer.start()

    def _start_in_thread(self, frame: FrameType, event: str, arg: Any) -> Any:
        settrace(None)
        return self._start()(frame, event, arg)

    def _tracer(self, data: Any, dispositions: Any, should_trace: Any) -> Any:
        tracer = self._module.CTracer()
        _kept.append(tracer)
        tracer.data, tracer.file_tracers = data, {}
        tracer.should_trace, tracer.should_trace_cache = should_trace, dispositions
        tracer.trace_arcs = False
        # The tracer reads some of these without a check that they were set.
        for name in ("warn", "check_include", "concur_id_func", "should_start_context"):
            setattr(tracer, name, None)
        tracer.switch_context = tracer.disable_plugin = None
        with suppress(AttributeError):
            # The interpreter's own lock is enough, and this is the quickest call that does nothing.
            tracer.lock_data = tracer.unlock_data = tuple
        return tracer

    def _own(self, filename: str, _frame: FrameType | None) -> Any:
        source = self._sources.get(filename)
        if source:
            self._learn(_PRIVATE + filename, source)
        return self._disposition(_PRIVATE + filename, source is not None)

    def _widened(self, collector: Any, filename: str, frame: FrameType) -> Any:
        theirs = collector.should_trace(filename, frame)
        if not theirs.trace:
            return self._own(filename, frame)
        source = self._sources.get(filename)
        if source and theirs.file_tracer is None:
            self._learn(theirs.source_filename, source)
        return theirs

    def _learn(self, name: str, source: Source) -> None:
        self._by_name[name] = source
        self.calls.learn(source)

    def _disposition(self, name: str, is_traced: bool) -> Any:
        it = self._module.CFileDisposition()
        it.original_filename = it.canonical_filename = it.source_filename = name
        it.trace, it.reason, it.file_tracer, it.has_dynamic_filename = is_traced, "", None, False
        return it

    def _lines_of(self, arcs: set[int]) -> set[int]:
        """An arc packs two lines and their signs. A negative line is an entry or an exit."""
        bits = self._line_bits
        return {it >> bits & (1 << bits) - 1 for it in arcs if not it >> 2 * bits + 1}

    def _measure_arcs(self) -> int:
        """The bits that a line takes in an arc, which differ between versions."""
        data: dict[str, set[int]] = {}
        tracer = self._tracer(data, {}, lambda name, _: self._disposition(name, True))
        tracer.trace_arcs = True
        code, before = compile("pass", "probe", "exec"), gettrace()
        tracer.start()
        try:
            exec(code, {})
        finally:
            settrace(before)
        return (max(data["probe"] | set()).bit_length() - 2) // 2
