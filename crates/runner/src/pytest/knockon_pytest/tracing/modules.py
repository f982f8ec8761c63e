"""Notes the modules that are imported by a computed name, which no reading of the source shows."""

from __future__ import annotations

import sys
from contextlib import ExitStack, suppress
from importlib.util import resolve_name
from sys import _getframe
from typing import Any

from .actors import actor_of, contexts_for
from .ledger import Context, Ledger
from .sources import Sources


class NamedModules:
    def __init__(self, sources: Sources, ledger: Ledger) -> None:
        self._sources = sources
        self._ledger = ledger
        self._asked: dict[str, set[Context]] = {}

    def start(self, undo: ExitStack) -> None:
        """`import_module` checks its arguments first, also for a module that is loaded already.

        To stand in for that check adds no frame to the import itself.
        """
        bootstrap: Any = sys.modules["_frozen_importlib"]
        check = bootstrap._sanity_check

        def note(name: str, package: str | None, level: int) -> None:
            check(name, package, level)
            try:
                actor, _ = actor_of(_getframe(1), self._sources)
                with suppress(ImportError):
                    asked = self._asked.setdefault(resolve_name("." * level + name, package), set())
                    asked.update([] if actor == "runner" else contexts_for(actor, self._ledger))
            except Exception as error:
                self._ledger.absorb(error)

        undo.callback(setattr, bootstrap, "_sanity_check", check)
        bootstrap._sanity_check = note

    def settle(self) -> None:
        """With a line of a module, a context depends on all that the module defines."""
        while self._asked:
            name, contexts = self._asked.popitem()
            file = file_of(sys.modules.get(name))
            source = self._sources.get(file) if file and file.endswith(".py") else None
            # One that is missing may yet be added to its package.
            package = None if name in sys.modules else sys.modules.get(name.rpartition(".")[0])
            folders = vars(package).get("__path__", ()) if type(package) is type(sys) else ()
            searched = {it for it in map(self._sources.locate, folders) if it}
            for context in contexts:
                context.add({source: {1}} if source else {})
                context.listed |= searched


def file_of(module: object) -> str | None:
    file = vars(module).get("__file__") if type(module) is type(sys) else None
    return file if isinstance(file, str) else None
