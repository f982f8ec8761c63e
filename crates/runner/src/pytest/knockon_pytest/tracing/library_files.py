"""The project's files that libraries read. A library may keep one, and use it for later tests.

Such a file counts for every test, unless each use of it can be seen.
"""

from __future__ import annotations

import os
import re
import sys
from contextlib import ExitStack, suppress
from pathlib import PurePath
from types import FrameType
from typing import Any

from .ledger import Ledger
from .paths import abspath
from .sources import Sources

# Jinja runs the top level of an imported template once, and keeps the variables that it sets.
_SETS = re.compile(rb"\{%[-+]?\s*set\b")
_EXTENDS = re.compile(rb"\{%[-+]?\s*extends\b")
# It also keeps the text of one that is included so.
_INCLUDES_ONCE = re.compile(rb"\binclude\b[^%]*\bwithout\s+context\b")
# It reads an endpoint's source for the number of its first line, to show in errors.
_IGNORES_SOURCE = re.compile(r"[\\/]fastapi[\\/]routing\.py$")


class LibraryFiles:
    def __init__(self, sources: Sources, ledger: Ledger) -> None:
        self._sources = sources
        self._ledger = ledger
        self._kept: set[str] = set()
        self._rendered: set[str] = set()
        self._follows_django = False

    def note_read(self, path: str, start: FrameType, through: list[str]) -> None:
        """`through` has the files of the standard library between `start` and the library."""
        library = start
        for _ in through:
            library = library.f_back or library
        if _IGNORES_SOURCE.search(library.f_code.co_filename):
            return
        self._ledger.open_lazy()
        contexts = self._ledger.current()
        source = self._sources.by_path.get(path)
        if source and any(it.endswith("inspect.py") for it in through):
            # Only code that can reach the module's functions can use what was made of their text.
            contexts.append(self._ledger.context_of(source, None))
        elif not self._is_asked_for(path, library):
            self._kept.add(path)
        for context in contexts:
            context.opened.add(path)

    def follow_django(self, undo: ExitStack) -> None:
        """Under its test runners, Django announces each template that it renders."""
        if self._follows_django or "django.test.signals" not in sys.modules:
            return
        self._follows_django = True
        signal = sys.modules["django.test.signals"].template_rendered
        signal.connect(self._on_render, weak=False)
        undo.callback(signal.disconnect, self._on_render)

    def for_everyone(self) -> set[str]:
        """Jinja's templates run as code that bears their names, so each use of one is traced."""
        templates = [it for it in self._ledger.ran.lines if not it.path.endswith(".py")]
        traced = {
            it.path for it in templates if _EXTENDS.search(it.text) or not _SETS.search(it.text)
        }
        if any(_INCLUDES_ONCE.search(it.text) for it in templates):
            traced.clear()
        return self._kept - self._rendered - traced

    def _on_render(self, template: Any, **_others: Any) -> None:
        try:
            name = getattr(getattr(template, "origin", None), "name", None)
            path = self._sources.locate(name) if isinstance(name, str) else None
            if path in self._kept or path in self._rendered:
                self._rendered.add(str(path))
                self._ledger.open_lazy()
                for context in self._ledger.current():
                    context.opened.add(str(path))
        except Exception as error:
            self._ledger.absorb(error)

    def _is_asked_for(self, path: str, library: FrameType) -> bool:
        """Whether the project gave the library this very file to read, as with `read_csv(path)`."""
        # What such a file sets lasts for the whole process.
        if os.path.basename(path).startswith(".env") or path.endswith(".env"):
            return False
        while library.f_back and not self._sources.get(library.f_back.f_code.co_filename):
            library = library.f_back
        if library.f_back is None:
            return False
        code, values = library.f_code, library.f_locals
        for name in code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]:
            value = values.get(name)
            if type(value) is str or issubclass(type(value), PurePath):
                with suppress(OSError, ValueError):
                    if self._sources.locate(abspath(str(value))) == path:
                        return True
        return False
