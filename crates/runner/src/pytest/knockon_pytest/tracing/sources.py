"""Tells the project's files from the libraries', and reads each once."""

from __future__ import annotations

import os
import sys
from contextlib import suppress
from io import FileIO
from pathlib import Path

from ..faults import Faults
from .analysis import NOTHING, Analyses
from .lazy import Lazy
from .paths import (
    INSTALLED,
    SEPARATOR,
    abspath,
    is_from_test,
    is_plugin,
    is_standard,
    normcase,
    realpath,
)

_MANIFESTS = {"pyproject.toml", "setup.py", "setup.cfg"}


class Source:
    def __init__(self, path: str, analyses: Analyses, *, is_measured: bool) -> None:
        self.path = path
        self.text = b""
        analysis = NOTHING
        # Templates compile to code that bears their name, and other lines.
        with suppress(OSError, SyntaxError, ValueError, RecursionError), FileIO(path) as file:
            self.text = file.readall()
            analysis = analyses.of(path, self.text, is_measured=is_measured)
        self.lazy, self.methods, self.writers, self.executable = analysis
        self.lazy_in: dict[int, list[Lazy]] = {}
        for lazy in self.lazy:
            self.lazy_in.setdefault(lazy.function, []).append(lazy)


class Sources:
    def __init__(self, root: str, faults: Faults, analyses: Analyses) -> None:
        self._faults = faults
        self._analyses = analyses
        # Their lines do not count for coverage.
        self.test_files: set[str] = set()
        self._root = normcase(os.path.join(realpath(root), ""))
        self.own_packages = _packages_in(root)
        self._by_name: dict[str, Source | None] = {}
        self.by_path: dict[str, Source] = {}
        # The file names of the project's code that has run.
        self.names: set[str] = set()

    def get(self, filename: str) -> Source | None:
        """The project's file for a code object's `co_filename`."""
        if filename not in self._by_name:
            try:
                self._by_name[filename] = self._read(filename)
            except Exception as error:
                if isinstance(error, RecursionError) or is_from_test(error):
                    raise
                # Tracers ask only once, so no trace of this run would hold the file.
                self._faults.keep(error)
                self._by_name[filename] = None
        return self._by_name[filename]

    def locate(self, name: str) -> str | None:
        """The real path, if it is in the project or in an installed copy of it."""
        try:
            path: str = abspath(name)
        except FileNotFoundError:
            # A test has removed the working folder.
            return None
        installed = INSTALLED.match(path)
        if installed:
            return path if installed[1] in self.own_packages else None
        if is_standard(path) or is_plugin(path):
            return None
        # A link in the project may lead out of it.
        inside = (it for it in (realpath(path), path) if self._holds(it))
        return next(inside, None)

    def loaded(self) -> list[Source]:
        """The project's modules that have been imported."""
        modules = [it for it in list(sys.modules.values()) if type(it) is type(sys)]
        names = (vars(it).get("__file__") for it in modules)
        found = (self.get(it) for it in names if isinstance(it, str) and it.endswith(".py"))
        return [it for it in found if it]

    def _read(self, filename: str) -> Source | None:
        path = None if filename.startswith("<") else self.locate(filename)
        if path and path not in self.by_path:
            is_test = path in self.test_files or path.endswith("conftest.py")
            is_measured = path.endswith(".py") and not is_test
            self.by_path.setdefault(path, Source(path, self._analyses, is_measured=is_measured))
        self.names.update([filename] if path else [])
        return self.by_path[path] if path else None

    def _holds(self, path: str) -> bool:
        return bool((normcase(path) + SEPARATOR).startswith(self._root))


def _packages_in(root: str) -> set[str]:
    """The names under which the project may be installed, as tox installs it."""
    names: set[str] = set()
    for folder, inner, files in os.walk(root):
        is_last = "pyvenv.cfg" in files or folder[len(root) :].count(os.sep) >= 3
        if folder == root or _MANIFESTS.intersection(files):
            for home in (Path(folder, it) for it in ("", "src", "lib", "python")):
                names.update(it.parent.name for it in home.glob("*/*.py"))
                names.update(it.stem for it in home.glob("*.py"))
                names.update(it.parent.parent.name for it in home.glob("*/*/__init__.py"))
        is_last |= "__init__.py" in files and folder != root
        skipped = ("node_modules", "target", "build")
        inner[:] = [it for it in inner if not (is_last or it.startswith(".") or it in skipped)]
    return names
