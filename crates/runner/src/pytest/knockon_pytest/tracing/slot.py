"""Before Python 3.12 a thread has one trace function. This takes or shares it, and notes a loss."""

from __future__ import annotations

import sys
import threading
from contextlib import suppress
from sys import _getframe, gettrace, settrace
from threading import get_ident
from types import CodeType, FrameType
from typing import Any

from .callbacks import Callbacks
from .ledger import Batch, Ledger
from .native import NativeTracer
from .plain import PlainTracer
from .sources import Sources


class Slot:
    def __init__(self, sources: Sources, ledger: Ledger, callbacks: Callbacks) -> None:
        self._sources = sources
        self._ledger = ledger
        self._plain = PlainTracer(sources, ledger, callbacks)
        self._callbacks = callbacks
        self._native: NativeTracer | None = None
        self._thread = get_ident()
        self._is_changing = False
        self._watches_greenlets = False
        self._has_greenlets = False
        self._is_paused = False

    def start(self) -> str | None:
        """Says why, if it cannot."""
        function = gettrace()
        is_coverage = type(function).__name__ == "CTracer"
        if "pydevd" in sys.modules or not (function is None or is_coverage):
            return "a debugger or another tracer holds Python's one trace slot"
        with suppress(Exception):
            self._native = NativeTracer(self._sources, self._ledger, self._callbacks)
        if function is None:
            self._install()
        elif not self._share():
            return "this version of coverage.py cannot share Python's one trace slot"
        return None

    @property
    def takes_slot(self) -> bool:
        """Whether the tests would run without a trace function but for this."""
        return not (self._native and self._native.is_shared)

    def pause(self) -> None:
        """For a test that fails when it is traced."""
        self._is_paused = self.takes_slot and self._holds()
        if self._is_paused:
            self._ledger.lose()
            self.stop()

    def resume(self) -> None:
        if self._is_paused:
            self._is_paused = False
            self._install()

    def stop(self) -> None:
        self._is_changing = True
        if self._holds() and not (self._native and self._native.is_shared):
            settrace(None)
            threading.settrace(None)  # type: ignore[arg-type, unused-ignore]

    def check(self) -> None:
        """Notes whether the slot was lost, and takes it again if it is free."""
        self._plain.frames.open.clear()
        native = self._native
        if native:
            native.calls.reset()
            self._watch_greenlets()
            if native.calls.has_overflowed:
                native.calls.has_overflowed = False
                self._ledger.lose()
                if self._holds() and not native.is_shared:
                    self._install()
        if self._holds():
            if self._has_greenlets and native and not native.is_shared:
                self._install()
        elif self._ledger.owners or not self._share():
            self._ledger.lose()
            if gettrace() is None:
                self._install()
        self.expect_project(is_next=False)

    def on_exec(self, code: CodeType, caller: FrameType) -> None:
        if not self._native or code.co_name != "<module>":
            return
        # pytest-cov starts after this plugin, and before the first conftest.py.
        if not self._ledger.owners and get_ident() == self._thread and not self._holds():
            self._share()
        source = self._sources.get(code.co_filename)
        if source and self._native.owns(gettrace()):
            self._native.calls.start_module(source, code, caller)
            self.expect_project(is_next=True)

    def expect_project(self, *, is_next: bool) -> None:
        """Whether the project's code or pytest's own is about to run in this thread."""
        function = gettrace()
        if self._native and self._native.owns(function):
            self._native.calls.listen(function, is_wanted=is_next)

    def on_settrace(self) -> None:
        """Called before the change, so this sees a borrower who gives the slot back."""
        is_watched = get_ident() == self._thread and self._ledger.owners and not self._is_changing
        if is_watched and not self._holds():
            self._ledger.lose()

    def take(self) -> Batch:
        batch = self._native.take() if self._native else {}
        for source, lines in self._plain.take().items():
            batch.setdefault(source, set()).update(lines)
        return batch

    take_for_lazy = take

    def _holds(self) -> bool:
        function = gettrace()
        return function is self._plain.function or bool(
            self._native and self._native.owns(function)
        )

    def _install(self) -> None:
        self._is_changing = True
        (self._native if self._native and not self._has_greenlets else self._plain).install()
        self._is_changing = False

    def _share(self) -> bool:
        try:
            return bool(self._native and self._native.share())
        except (AttributeError, ImportError):
            return False

    def _watch_greenlets(self) -> None:
        """The C tracer keeps one stack, and books lines to the wrong file after a switch."""
        watch = getattr(sys.modules.get("greenlet"), "settrace", None)
        if self._watches_greenlets or not watch:
            return
        self._watches_greenlets = True

        def on_switch(event: str, greenlets: Any) -> None:
            self._has_greenlets = True
            function: Any = gettrace()
            if self._native and self._native.owns(function) and not function.concur_id_func:
                if self._native.is_shared:
                    self._ledger.lose()
                else:
                    self._install()
                    self._plain.adopt(_getframe().f_back)
                    self._plain.adopt(greenlets[0].gr_frame)
            if earlier:
                earlier(event, greenlets)

        earlier = watch(on_switch)
