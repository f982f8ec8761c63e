"""Files opened, folders listed and processes started, from Python's audit events."""

from __future__ import annotations

import os
import re
import sys
from functools import cache
from types import CodeType, FrameType
from typing import Any, Callable, Protocol

from .ledger import Context, Ledger
from .paths import is_plugin, is_standard
from .sources import Sources

_STARTS = (
    "subprocess.Popen",
    "os.system",
    "os.exec",
    "os.fork",
    "os.forkpty",
    "os.posix_spawn",
    "os.spawn",
    "os.startfile",
    "_winapi.CreateProcess",
)
_RUNNER = re.compile(r"[\\/](_pytest|pluggy|pytest_cov|coverage|xdist|execnet)[\\/]")
_METADATA = re.compile(r"importlib[\\/_]metadata|pkg_resources")
_IMPORTER = ("<frozen importlib", "<frozen zipimport")

# An audit hook cannot be removed, so one serves every session of the process.
_handlers: dict[str, Callable[[Any], None]] = {}


class Tracer(Protocol):
    def on_exec(self, code: CodeType, caller: FrameType) -> None: ...
    def on_settrace(self) -> None: ...


class Audit:
    def __init__(self, sources: Sources, ledger: Ledger, tracer: Tracer) -> None:
        self._sources = sources
        self._ledger = ledger
        self._tracer = tracer

    def start(self) -> None:
        _add_hook()
        handlers = {
            "open": self._open,
            "sqlite3.connect": self._read,
            "os.listdir": self._list,
            "os.scandir": self._list,
            "exec": self._exec,
            "sys.settrace": lambda _args, _frame: self._tracer.on_settrace(),
            **dict.fromkeys(_STARTS, self._spawn),
        }
        _handlers.update({event: self._guarded(it) for event, it in handlers.items()})

    def stop(self) -> None:
        _handlers.clear()

    def _guarded(self, handler: Callable[[Any, FrameType], None]) -> Callable[[Any], None]:
        def guarded(args: Any) -> None:
            try:
                handler(args, sys._getframe(1).f_back or sys._getframe(1))
            except Exception as error:
                self._ledger.absorb(error)

        return guarded

    def _exec(self, args: Any, frame: FrameType) -> None:
        if isinstance(args[0], CodeType):
            self._tracer.on_exec(args[0], frame)

    def _open(self, args: Any, frame: FrameType) -> None:
        path, _, flags = args
        if isinstance(path, int):
            # The only sign that multiprocessing has spawned a process is its pipe.
            if "popen_" in frame.f_code.co_filename:
                self._spawn(args, frame)
        elif not flags & (os.O_WRONLY | os.O_TRUNC):
            self._read(args, frame)

    def _read(self, args: Any, frame: FrameType) -> None:
        name = os.fsdecode(args[0])
        if name.endswith(".pyc") or is_plugin(frame.f_code.co_filename):
            return
        path = self._sources.locate(name)
        if path is None:
            return
        actor, through = self._actor(frame)
        if name.endswith(".py"):
            # Imports, tracebacks and warnings read source, and no outcome depends on that.
            is_quoted = any(it.endswith(("traceback.py", "warnings.py")) for it in through)
            if actor == "runner" or is_quoted or (through and through[0].startswith(_IMPORTER)):
                return
        if actor != "runner" or self._ledger.owners:
            for context in self._contexts(actor):
                context.opened.add(path)

    def _list(self, args: Any, frame: FrameType) -> None:
        if isinstance(args[0], int) or frame.f_code.co_filename.startswith(_IMPORTER):
            return
        path = self._sources.locate(os.fsdecode(args[0] or "."))
        if path:
            actor, _ = self._actor(frame)
            for context in self._contexts(actor) if actor != "runner" else ():
                context.listed.add(path)

    def _spawn(self, _args: Any, frame: FrameType) -> None:
        # Libraries ask `uname` or `ldconfig` as they load, and that reaches nothing of the project.
        if self._ledger.owners or self._is_for_project(frame):
            for context in self._ledger.current():
                context.subprocess = True

    def _is_for_project(self, start: FrameType) -> bool:
        frame: FrameType | None = start
        while frame and not frame.f_code.co_filename.startswith(_IMPORTER):
            if self._sources.get(frame.f_code.co_filename):
                return True
            frame = frame.f_back
        return False

    def _contexts(self, actor: str) -> list[Context]:
        """A library may keep what it read for later tests, as Django keeps templates."""
        return self._ledger.current() + ([self._ledger.everyone] if actor == "library" else [])

    def _actor(self, start: FrameType) -> tuple[str, list[str]]:
        """Whose code asked, and the files of the standard library through which it did."""
        frame: FrameType | None = start
        through: list[str] = []
        while frame:
            filename = frame.f_code.co_filename
            if _METADATA.search(filename):
                break
            if not is_standard(filename):
                if self._sources.get(filename):
                    return "project", through
                is_runner = _RUNNER.search(filename) or is_plugin(filename)
                return "runner" if is_runner else "library", through
            if filename.startswith("<doctest"):
                return "project", through
            through.append(filename)
            frame = frame.f_back
        # With no frame left, this is a thread that runs a function of the standard library.
        return "runner" if frame else "project", through


@cache
def _add_hook() -> None:
    handlers = _handlers

    def hook(event: str, args: Any) -> None:
        if event in handlers:
            handlers[event](args)

    sys.addaudithook(hook)
