"""Tells the ledger which test, fixture or file pytest is working on."""

from __future__ import annotations

import inspect
import os
import sys
from collections.abc import Generator, Hashable
from contextlib import ExitStack
from typing import Any

import pytest

from ..collected import path_of
from ..faults import Faults
from ..masked_ids import masked
from ..settings import read_settings
from .analysis import Analyses
from .audit import Audit
from .callbacks import Callbacks
from .children import Children
from .environment import watch_environment
from .ledger import Context, Ledger
from .modules import NamedModules, file_of
from .monitoring import Monitor
from .process import describe_process
from .report import Report
from .slot import Slot
from .sources import Source, Sources

_Wrapper = Generator[None, Any, None]


class Tracing:
    def __init__(self, root: str, faults: Faults) -> None:
        self._faults = faults
        settings = read_settings()
        self._analyses = Analyses(settings)
        self._sources = Sources(root, faults, self._analyses)
        self._ledger = Ledger()
        self._test_files = self._sources.test_files
        self._callbacks = Callbacks(self._sources, self._ledger, self._test_files)
        kind = Monitor if hasattr(sys, "monitoring") else Slot
        self._tracer: Monitor | Slot = kind(self._sources, self._ledger, self._callbacks)
        self._children = Children(root, self._sources)
        self._audit = Audit(self._sources, self._ledger, self._tracer, self._children)
        self._modules = NamedModules(self._sources, self._ledger)
        self._undo = ExitStack()
        self._report = Report()
        self._untraced = set(settings.get("untraced", ()))
        self._root = root
        # The fixtures of pytest and its plugins that were used, and those that they asked for.
        self._outside_fixtures: set[str] = set()
        self._early: list[Source] = []

    def start(self) -> str | None:
        """Says why, if it cannot."""
        self._early = self._sources.loaded()
        self._ledger.take = self._tracer.take
        self._ledger.take_for_lazy = self._tracer.take_for_lazy
        self._ledger.take_from_children = self._children.take
        refusal = self._tracer.start()
        if refusal is None:
            self._audit.start()
            self._children.start(self._undo, self._stop_in_child)
            self._modules.start(self._undo)
            watch_environment(self._sources, self._ledger, self._undo)
        return refusal

    def stop(self) -> None:
        self._undo.close()
        self._audit.stop()
        self._tracer.stop()

    def _stop_in_child(self) -> None:
        self._audit.stop()
        self._tracer.stop()

    def finish(self, config: Any, packages: int) -> list[dict[str, Any]]:
        ledger, report = self._ledger, self._report
        ledger.settle()
        takes_slot = self._tracer.takes_slot
        self.stop()
        self._analyses.save()
        # Any line of a module that was loaded before this plugin may have run unseen.
        for source in self._early:
            ledger.everyone.add({source: set(range(1, len(source.text.splitlines()) + 1))})
        self._modules.settle()
        self._add_untraced_modules()
        self._add_configuration(config)
        ledger.everyone.opened |= self._audit.library_files.for_everyone()
        for context in (ledger.everyone, *ledger.shared.values()):
            # A call that was followed counts only if some test turns out to rely on it.
            if context.kind != "memo" or context.guard:
                report.add_shared(context)
        report.add_uses(self._callbacks.left_for_tests())
        for source, ran in ledger.ran.lines.items():
            if source.path not in self._test_files and source not in self._early:
                report.add_coverage(source, ran)
        process = describe_process(config) | {"fixtures": sorted(self._outside_fixtures)}
        about = {"packages": packages, "process": process}
        return report.lines(
            about | {"written": self._audit.files.written(), "takes_slot": takes_slot}
        )

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_make_collect_report(self, collector: Any) -> _Wrapper:
        source = None
        with self._faults:
            self._tracer.check()
            if not isinstance(collector, (pytest.Session, pytest.Package)):
                path = path_of(collector)
                if type(collector) is pytest.Module and (own := self._sources.locate(path)):
                    self._test_files.add(own)
                source = self._sources.get(path) if os.path.isfile(path) else None
            if source:
                self._ledger.open((source, None))
        yield
        with self._faults:
            self._tracer.check()
            self._ledger.settle()

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_protocol(self, item: Any) -> _Wrapper:
        test = Context("test", "")
        with self._faults:
            test.name = masked(item.nodeid)
            self._tracer.check()
            self._ledger.settle()
            self._callbacks.start_test(path_of(item))
            test.subprocess = self._audit.leftovers.is_any_running()
            self._audit.library_files.follow_django(self._undo)
            self._ledger.enter(test)
        outcome = yield
        with self._faults:
            self._tracer.check()
            self._ledger.leave(test)
            self._ledger.settle()
            self._add_docstring(test, item)
            self._modules.settle()
            if outcome.excinfo is None:
                self._callbacks.end_test(test)
                self._report.add_test(test, path_of(item))

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_call(self, item: Any) -> None:
        with self._faults:
            if self._untraced and self._id_of(item) in self._untraced:
                self._tracer.pause()
            self._tracer.expect_project(is_next=True)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_makereport(self) -> None:
        with self._faults:
            self._tracer.resume()
            self._tracer.expect_project(is_next=False)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_teardown(self, item: Any) -> _Wrapper:
        with self._faults:
            self._tracer.expect_project(is_next=True)
            # By now this also holds the fixtures that the test asked for as it ran.
            used = getattr(getattr(item, "_request", None), "_fixture_defs", {})
            for test in self._ledger.owners[:1]:
                test.uses.update(self._known(used.values()))
        yield

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_fixture_setup(self, fixturedef: Any, request: Any) -> _Wrapper:
        with self._faults:
            code = getattr(fixturedef.func, "__code__", None)
            is_generated = fixturedef.argname.startswith(("_xunit", "_unittest"))
            if not (is_generated or (code and self._sources.get(code.co_filename))):
                self._outside_fixtures.update([fixturedef.argname, *fixturedef.argnames])
            self._tracer.expect_project(is_next=True)
        if request.scope == "function":
            yield
            return
        ledger = self._ledger
        fixture = ledger.shared.setdefault(fixturedef, Context("fixture", fixturedef.argname))

        def enter() -> None:
            with self._faults:
                for owner in ledger.owners[-1:]:
                    owner.uses.add(fixture)
                ledger.enter(fixture)

        with self._faults:
            self._watch(request, fixture)
        enter()
        yield
        with self._faults:
            ledger.leave(fixture)
            # The test that ends the scope answers for a tear-down, though it may not be a user.
            if "request" in fixturedef.argnames or inspect.isgeneratorfunction(fixturedef.func):
                # The last finalizer to be added is the first to run.
                fixturedef.addfinalizer(enter)

    def pytest_fixture_post_finalizer(self, fixturedef: Any) -> None:
        with self._faults:
            for fixture in self._known([fixturedef]):
                self._ledger.leave(fixture)

    def _watch(self, request: Any, fixture: Context) -> None:
        """Notes the fixtures that it asks for. pytest's own list has all of the test's."""
        ask = request.getfixturevalue

        def getfixturevalue(argname: str) -> Any:
            __tracebackhide__ = True
            try:
                return ask(argname)
            finally:
                with self._faults:
                    fixture.uses.update(self._known([request._fixture_defs.get(argname)]))

        request.getfixturevalue = getfixturevalue

    def _id_of(self, item: Any) -> str:
        file = os.path.relpath(os.path.realpath(path_of(item)), self._root).replace(os.sep, "/")
        return f"{file}::{masked(item.nodeid).partition('::')[2]}"

    def _known(self, definitions: Any) -> list[Context]:
        shared = self._ledger.shared
        return [shared[it] for it in definitions if isinstance(it, Hashable) and it in shared]

    def _add_untraced_modules(self) -> None:
        """Extensions that were built in the project, and modules of another project's checkout."""
        everyone = self._ledger.everyone
        for file in filter(None, map(file_of, list(sys.modules.values()))):
            if path := self._sources.locate(file):
                self._audit.files.note_read(path)
                everyone.opened.update([] if file.endswith(".py") else [path])
            elif path := self._audit.files.outside_input(file):
                everyone.inputs.add(f"file:{path}")

    def _add_configuration(self, config: Any) -> None:
        """A file that `-c` names. knockon compares those of the usual names by itself."""
        name = config.getoption("inifilename", None)
        if name and (path := self._sources.locate(str(config.invocation_params.dir / name))):
            self._ledger.everyone.opened.add(path)

    def _add_docstring(self, test: Context, item: Any) -> None:
        """A doctest's examples run under a made-up file name."""
        doctest = getattr(item, "dtest", None)
        source = self._sources.get(path_of(item)) if doctest else None
        if doctest and source and doctest.lineno is not None and source.path.endswith(".py"):
            first = doctest.lineno + 1
            test.add({source: set(range(first, first + doctest.docstring.count("\n") + 1))})
