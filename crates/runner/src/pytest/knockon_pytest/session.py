"""The hooks. Whichever process runs a test describes it, and only the main process records."""

from __future__ import annotations

import os
import sys
from collections.abc import Generator
from contextlib import ExitStack, suppress
from json import dumps, loads
from typing import Any

import pytest

from . import checkouts, packages
from .collected import Collection, path_of
from .copies import stale_copy
from .failure import describe
from .faults import Faults
from .hiding import hidden, is_nested
from .keeping import keep_files
from .masked_ids import masked
from .recorder import Recorder
from .run_file import RunFile, project_root
from .selection import Selection
from .skips import skipped_by
from .snapshots import rewriting_setting, tell_syrupy
from .tracing.hooks import Tracing

# With one of these options, no test runs.
_DRY = (
    "collectonly",
    "setuponly",
    "setupplan",
    "showfixtures",
    "show_fixtures_per_test",
    "cacheshow",
)


def attach(config: Any) -> None:
    """Called before the options are final, so that the first conftest.py is traced."""
    if not is_nested() and not config.pluginmanager.has_plugin("knockon-hooks"):
        if os.environ.get("KNOCKON_KEEP_FILES"):
            keep_files(os.environ["KNOCKON_ROOT"])
        hooks = Hooks()
        config.pluginmanager.register(hooks, "knockon-hooks")
        hooks.start_tracing(config)


class Hooks:
    def __init__(self) -> None:
        self._session: Any = None
        self._file: RunFile | None = None
        self._recorder: Recorder | None = None
        self._undo = ExitStack()
        self._faults = Faults()
        self._was_stopped = False
        self._has_coverage_tool = False
        self._packages = packages.digest()
        self._folders = packages.folders()
        self._selection_file = os.environ.get("KNOCKON_SELECTION")
        self._rules: Selection | None = None
        self._selection: dict[str, Any] | None = None
        self._collection = Collection()
        self._collected: list[dict[str, Any]] = []
        self._tracing: Tracing | None = None
        # A fault in tracing costs the traces, and the outcomes stand.
        self._tracing_faults = Faults()
        self._untraced: str | None = None
        self._stale: str | None = None

    def start_tracing(self, config: Any) -> None:
        if os.environ.get("KNOCKON_TRACE") == "0":
            return
        with self._tracing_faults:
            root = os.environ.get("KNOCKON_ROOT") or str(project_root(config.rootpath))
            tracing = Tracing(root, self._tracing_faults)
            self._untraced = tracing.start()
            if self._untraced is None:
                config.add_cleanup(tracing.stop)
                config.pluginmanager.register(tracing, "knockon-tracing")
                self._tracing = tracing

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionstart(self, session: Any) -> None:
        self._session = session
        self._has_coverage_tool = _is_coverage_running(session.config)
        config = session.config
        # A worker inherits all that the controller's conftest.py has set.
        self._packages = getattr(config, "workerinput", {}).get("knockon_packages", self._packages)
        is_dry = any(getattr(config.option, name, False) for name in _DRY)
        # xdist's controller runs no test, and its workers need the environment as it is.
        is_controller = config.pluginmanager.has_plugin("dsession")
        if self._tracing and (is_dry or is_controller):
            with self._tracing_faults:
                self._tracing.stop()
                config.pluginmanager.unregister(self._tracing)
            self._tracing = None
        if is_dry:
            return
        with self._faults:
            self._read_selection(config)
        with self._faults:
            if not hasattr(config, "workerinput"):
                self._file = self._undo.enter_context(RunFile(str(config.rootpath), self._folders))
                self._recorder = Recorder(self._file)
        with self._faults:
            if not is_controller:
                self._undo.enter_context(hidden())

    def _read_selection(self, config: Any) -> None:
        if not self._selection_file:
            return
        self._rules = Selection(self._selection_file, self._packages)
        # A part of the suite cannot reach the whole's coverage.
        coverage = config.pluginmanager.get_plugin("_cov")
        if coverage and self._rules.leaves_out:
            coverage.options.cov_fail_under = 0

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_collection(self, session: Any) -> Generator[None, Any, None]:
        if self._rules:
            with self._faults:
                if setting := rewriting_setting(session.config):
                    why = f"{setting} may delete what is stored for tests that do not run"
                    self._rules.ignore(why)
                self._rules.limit_collection(session.config)
        yield

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        node.workerinput["knockon_packages"] = self._packages

    def pytest_itemcollected(self, item: Any) -> None:
        with self._faults:
            self._collection.add_test(item)

    # Last, so that the user's own `-k` and `-m` have chosen.
    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, config: Any, items: list[Any]) -> None:
        with self._faults:
            self._collection.finish(items)
            self._collected = self._collection.lines(config)
        if not self._rules:
            return
        with self._faults:
            collected = list(items)
            self._selection = self._rules.apply(config, items)
            tell_syrupy(config, collected, items)

    @pytest.hookimpl(hookwrapper=True, trylast=True)
    def pytest_sessionfinish(self, session: Any) -> Generator[None, Any, None]:
        """The innermost wrapper: after the last fixture's teardown, and before a worker reports."""
        yield
        # Only now, since another plugin may set the status again from what it was given.
        selection = self._selection
        is_emptied = selection and selection["left_out"] and not selection["kept"]
        if is_emptied and session.exitstatus == pytest.ExitCode.NO_TESTS_COLLECTED:
            session.exitstatus = pytest.ExitCode.OK
        lines: list[dict[str, Any]] = []
        if self._tracing:
            with self._tracing_faults:
                lines = self._tracing.finish(session.config, self._packages)
        if self._tracing_faults.first:
            lines, self._untraced = [], f"tracing failed: {_cause(self._tracing_faults.first)}"
        with self._faults:
            rootdir = str(session.config.rootpath)
            self._stale = self._stale or stale_copy({rootdir, os.getenv("KNOCKON_ROOT", rootdir)})
        if self._stale:
            # They are another text's lines.
            lines = [it for it in lines if "measured" not in it]
        with self._faults:
            if hasattr(session.config, "workeroutput"):
                account = {"lines": lines, "selection": selection, "untraced": self._untraced}
                account |= {"stale": self._stale, "collected": self._collected}
                session.config.workeroutput["knockon"] = dumps(account)
            else:
                self._write(
                    self._collected + lines + ([{"selection": selection}] if selection else [])
                )

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any) -> None:
        with self._faults:
            # A worker that crashed has sent nothing.
            account = loads(getattr(node, "workeroutput", {}).pop("knockon", "{}"))
            self._selection = account.get("selection") or self._selection
            self._untraced = account.get("untraced") or self._untraced
            self._stale = account.get("stale") or self._stale
            # Every worker collects the same tests.
            self._collected = account.get("collected") or self._collected
            self._write(account.get("lines", []))

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, item: Any, call: Any) -> Generator[None, Any, None]:
        outcome = yield
        if outcome.excinfo is None:
            with self._faults:
                _annotate(outcome.get_result(), item, call)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_make_collect_report(self, collector: Any) -> Generator[None, Any, None]:
        outcome = yield
        if outcome.excinfo is None:
            with self._faults:
                report = outcome.get_result()
                self._collection.add_collector(collector, has_passed=report.passed)
                if not report.passed:
                    _annotate(report, collector, getattr(report, "call", None))

    # Last, since other plugins may still change the outcome.
    @pytest.hookimpl(trylast=True)
    def pytest_runtest_logreport(self, report: Any) -> None:
        if self._recorder:
            with self._faults:
                self._recorder.test(report)

    def pytest_collectreport(self, report: Any) -> None:
        if self._recorder:
            with self._faults:
                self._recorder.collector(report)

    def pytest_keyboard_interrupt(self) -> None:
        """Also called for `pytest.exit`, which may name any status."""
        self._was_stopped = True

    def pytest_unconfigure(self) -> None:
        if self._recorder:
            with self._faults:
                is_sound = not self._was_stopped and self._faults.first is None
                status = int(self._session.exitstatus)
                notes = {"other_code": self._stale, "has_coverage_tool": self._has_coverage_tool}
                is_sound = is_sound and not self._stale
                self._recorder.end(self._session.testscollected, status, is_sound, notes)
        with self._faults:
            self._undo.close()
        if self._faults.first:
            _say(f"this pytest run is not fully recorded: {_cause(self._faults.first)}")
        elif self._untraced and self._recorder:
            _say(f"only outcomes are recorded, and no lines: {self._untraced}")
        if self._stale and self._recorder:
            _say(self._stale)
        elif checkouts.replaced and self._recorder:
            other = next(iter(checkouts.replaced.values()))
            _say(f"the tests loaded this checkout's code, in place of {other}")

    def _write(self, lines: list[dict[str, Any]]) -> None:
        if self._file:
            self._file.write(*lines)


def _is_coverage_running(config: Any) -> bool:
    tool = getattr(sys.modules.get("coverage"), "Coverage", None)
    return bool(config.pluginmanager.has_plugin("_cov") or getattr(tool, "_instances", None))


def _cause(fault: Exception) -> str:
    """Only the system's errors are sure to hold none of a test's data."""
    return str(fault) if isinstance(fault, OSError) else type(fault).__name__


def _say(message: str) -> None:
    with suppress(Exception):
        os.write(2, f"knockon: {message}\n".encode())


def _annotate(report: Any, node: Any, call: Any) -> None:
    """xdist carries a report's attributes to the controller, if they are plain values."""
    report.knockon_id = masked(report.nodeid)
    report.knockon_file = path_of(node)
    error = getattr(getattr(call, "excinfo", None), "value", None)
    if report.skipped and not hasattr(report, "wasxfail"):
        report.knockon_skipped_by = skipped_by(error)
    if report.failed:
        report.knockon_failure = describe(report, error, getattr(node, "funcargs", None))
