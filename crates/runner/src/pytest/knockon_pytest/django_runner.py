"""The project's own Django test runner, which also writes JUnit XML for knockon."""

from __future__ import annotations

import os
import re
import time
import unittest
from typing import Any
from xml.etree import ElementTree

from django.conf import settings  # type: ignore[import-untyped]
from django.test.utils import get_runner  # type: ignore[import-untyped]

# Taken out of the environment, so that a test's own `manage.py test` cannot overwrite the report.
REPORT = os.environ.pop("KNOCKON_DJANGO_REPORT", None)
NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1a\x1c-\x1f\ud800-\udfff\ufffe\uffff]")


class Runner(get_runner(settings)):  # type: ignore[misc]
    def get_resultclass(self) -> type:
        own = super().get_resultclass() or unittest.TextTestResult
        return type(own.__name__, (Recording, own), {})


class Recording(unittest.TestResult):
    """Comes before the runner's own result class. Under `--parallel`, Django replays to it."""

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        # Under this title, a case with no class stands for its whole module.
        self._suite = ElementTree.Element("testsuite", name="pytest")
        self._cases: dict[tuple[str, str], ElementTree.Element] = {}
        self._started = time.perf_counter()

    def startTest(self, test: unittest.TestCase) -> None:
        self._started = time.perf_counter()
        super().startTest(test)

    def addSuccess(self, test: unittest.TestCase) -> None:
        self._case(test)
        super().addSuccess(test)

    def stopTestRun(self) -> None:
        # Django's --debug-sql adds a third item.
        for test, text, *_ in self.failures + self.errors:
            self._note(test, "failure", text)
        for test in self.unexpectedSuccesses:
            self._note(test, "failure", "Unexpected success")
        for test, _ in self.skipped + self.expectedFailures:
            if names(test) not in self._cases:
                self._note(test, "skipped", "")
        if REPORT:
            ElementTree.ElementTree(self._suite).write(REPORT, encoding="utf-8")
        super().stopTestRun()

    def _note(self, test: unittest.TestCase, kind: str, text: str) -> None:
        case = self._case(test)
        case.attrib.pop("time", None)
        ElementTree.SubElement(case, kind).text = NOT_XML.sub("?", text)

    def _case(self, test: unittest.TestCase) -> ElementTree.Element:
        owner, name = key = names(test)
        if key not in self._cases:
            seconds = f"{time.perf_counter() - self._started:.6f}"
            self._cases[key] = ElementTree.SubElement(
                self._suite, "testcase", classname=owner, name=name, time=seconds
            )
        return self._cases[key]


def names(test: unittest.TestCase) -> tuple[str, str]:
    """A test's class and name; or no class and a module, for what failed outside any test."""
    dotted = getattr(test, "test_case", test).id()  # A subtest counts for its test.
    fixture = re.fullmatch(r"\w+(Class|Module) \((.+)\)", dotted)
    if fixture:
        scope, place = fixture.groups()
        return "", place.rpartition(".")[0] if scope == "Class" else place
    unloaded = re.fullmatch(r"unittest\.loader\.(?:_FailedTest|ModuleSkipped)\.(.+)", dotted)
    if unloaded:
        return "", unloaded[1]
    owner, _, name = dotted.rpartition(".")
    return owner, name
