"""The hooks. Whichever process runs a test describes it, and only the main process records."""

from __future__ import annotations

import os
from collections.abc import Generator, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

import pytest

from .failure import describe
from .hiding import hidden, is_nested
from .recorder import Recorder
from .run_file import RunFile

# With one of these options, no test runs.
_DRY = ("collectonly", "setuponly", "setupplan", "showfixtures", "show_fixtures_per_test")


def attach(config: Any) -> None:
    is_dry = any(getattr(config.option, name, False) for name in (*_DRY, "cacheshow"))
    if not is_dry and not is_nested():
        config.pluginmanager.register(Hooks(), "knockon-hooks")


class Hooks:
    def __init__(self) -> None:
        self._session: Any = None
        self._recorder: Recorder | None = None
        self._undo = ExitStack()
        self._fault: Exception | None = None
        self._was_stopped = False

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionstart(self, session: Any) -> None:
        self._session = session
        config = session.config
        with self._guard():
            if not hasattr(config, "workerinput"):
                rootdir = str(getattr(config, "rootpath", None) or config.rootdir)
                self._recorder = Recorder(self._undo.enter_context(RunFile(rootdir)))
        with self._guard():
            # xdist's controller runs no test, and its workers need the environment as it is.
            if not config.pluginmanager.has_plugin("dsession"):
                self._undo.enter_context(hidden())

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, item: Any, call: Any) -> Generator[None, Any, None]:
        outcome = yield
        if outcome.excinfo is None:
            with self._guard():
                _annotate(outcome.get_result(), item, call)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_make_collect_report(self, collector: Any) -> Generator[None, Any, None]:
        outcome = yield
        if outcome.excinfo is None:
            with self._guard():
                report = outcome.get_result()
                if not report.passed:
                    _annotate(report, collector, getattr(report, "call", None))

    # Last, since other plugins may still change the outcome.
    @pytest.hookimpl(trylast=True)
    def pytest_runtest_logreport(self, report: Any) -> None:
        if self._recorder:
            with self._guard():
                self._recorder.test(report)

    def pytest_collectreport(self, report: Any) -> None:
        if self._recorder:
            with self._guard():
                self._recorder.collector(report)

    def pytest_keyboard_interrupt(self) -> None:
        """Also called for `pytest.exit`, which may name any status."""
        self._was_stopped = True

    def pytest_unconfigure(self) -> None:
        if self._recorder:
            with self._guard():
                is_sound = not self._was_stopped and self._fault is None
                status = int(self._session.exitstatus)
                self._recorder.end(self._session.testscollected, status, is_sound)
        with self._guard():
            self._undo.close()
        if self._fault is not None:
            # Only the system's errors are sure to hold none of a test's data.
            fault = self._fault
            cause = fault if isinstance(fault, OSError) else type(fault).__name__
            with suppress(Exception):
                os.write(2, f"knockon: this pytest run is not fully recorded: {cause}\n".encode())

    @contextmanager
    def _guard(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            self._fault = self._fault or error


def _annotate(report: Any, node: Any, call: Any) -> None:
    """xdist carries a report's attributes to the controller, if they are plain values."""
    report.knockon_file = str(getattr(node, "path", None) or node.fspath)
    if report.failed:
        error = getattr(getattr(call, "excinfo", None), "value", None)
        report.knockon_failure = describe(report, error, getattr(node, "funcargs", None))
