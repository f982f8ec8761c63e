"""Files opened, folders listed and processes started, from Python's audit events."""

from __future__ import annotations

import os
import sys
from functools import cache
from sys import _getframe
from types import CodeType, FrameType
from typing import Any, Callable, Protocol
from urllib.parse import unquote, urlsplit

from .actors import actor_of, contexts_for
from .children import Children
from .inputs import ReadFiles
from .ledger import Ledger
from .leftovers import Leftovers
from .library_files import LibraryFiles
from .paths import is_plugin
from .sources import Sources

_STARTS = (
    "os.system",
    "os.exec",
    "os.fork",
    "os.forkpty",
    "os.posix_spawn",
    "os.spawn",
    "os.startfile",
    "_winapi.CreateProcess",
)
_IMPORTER = ("<frozen importlib", "<frozen zipimport")

# An audit hook cannot be removed, so one serves every session of the process.
_handlers: dict[str, Callable[[Any], None]] = {}


class Tracer(Protocol):
    def on_exec(self, code: CodeType, caller: FrameType) -> None: ...
    def on_settrace(self) -> None: ...


class Audit:
    def __init__(
        self, sources: Sources, ledger: Ledger, tracer: Tracer, children: Children
    ) -> None:
        self._children = children
        self._sources = sources
        self._ledger = ledger
        self._tracer = tracer
        self.files = ReadFiles()
        self.leftovers = Leftovers()
        self.library_files = LibraryFiles(sources, ledger)

    def start(self) -> None:
        _add_hook()
        handlers = {
            "open": self._open,
            "sqlite3.connect": self._connect,
            "os.remove": lambda args, _frame: self._write(args[0]),
            "os.rename": lambda args, _frame: self._write(*args[:2]),
            "os.listdir": self._list,
            "os.scandir": self._list,
            "exec": self._exec,
            "sys.settrace": lambda _args, _frame: self._tracer.on_settrace(),
            **dict.fromkeys(_STARTS, self._spawn),
            "subprocess.Popen": self._start_program,
        }
        _handlers.update({event: self._guarded(it) for event, it in handlers.items()})

    def stop(self) -> None:
        _handlers.clear()

    def _guarded(self, handler: Callable[[Any, FrameType], object]) -> Callable[[Any], None]:
        def guarded(args: Any) -> None:
            try:
                handler(args, _getframe(1).f_back or _getframe(1))
            except Exception as error:
                self._ledger.absorb(error)

        return guarded

    def _exec(self, args: Any, frame: FrameType) -> None:
        self._children.notice_imports()
        if isinstance(args[0], CodeType):
            self._tracer.on_exec(args[0], frame)

    def _open(self, args: Any, frame: FrameType) -> None:
        path, _, flags = args
        if isinstance(path, int):
            # The only sign that multiprocessing has spawned a process is its pipe.
            if "popen_" in frame.f_code.co_filename:
                self._spawn(args, frame)
            return
        if flags & (os.O_WRONLY | os.O_RDWR | os.O_TRUNC):
            self._write(path)
        if not flags & (os.O_WRONLY | os.O_TRUNC):
            self._read(args, frame)

    def _connect(self, args: Any, frame: FrameType) -> None:
        name = os.fsdecode(args[0])
        path = unquote(urlsplit(name).path) if name.startswith("file:") else name
        if path not in ("", ":memory:") and "mode=memory" not in name:
            self._write(path)
            self._read([path], frame)

    def _write(self, *paths: Any) -> None:
        for name in map(os.fsdecode, paths):
            self.files.note_write(self._sources.locate(name) or name)

    def _read(self, args: Any, frame: FrameType) -> None:
        name = os.fsdecode(args[0])
        if name.endswith(".pyc") or is_plugin(frame.f_code.co_filename):
            return
        path = self._sources.locate(name)
        outside = None if path else self.files.outside_input(name)
        if not (path or outside):
            return
        actor, through = actor_of(frame, self._sources)
        if name.endswith(".py"):
            # Imports, tracebacks and warnings read source, and no outcome depends on that.
            is_quoted = any(it.endswith(("traceback.py", "warnings.py")) for it in through)
            if actor == "runner" or is_quoted or (through and through[0].startswith(_IMPORTER)):
                return
        if path and actor == "library":
            self.files.note_read(path)
            self.library_files.note_read(path, frame, through)
        elif path and (actor != "runner" or self._ledger.owners):
            self.files.note_read(path)
            for context in contexts_for(actor, self._ledger):
                context.opened.add(path)
        elif outside and actor != "runner":
            for context in contexts_for(actor, self._ledger):
                context.inputs.add(f"file:{outside}")

    def _list(self, args: Any, frame: FrameType) -> None:
        if isinstance(args[0], int) or frame.f_code.co_filename.startswith(_IMPORTER):
            return
        path = self._sources.locate(os.fsdecode(args[0] or "."))
        if path:
            actor, _ = actor_of(frame, self._sources)
            for context in contexts_for(actor, self._ledger) if actor != "runner" else ():
                context.listed.add(path)

    def _start_program(self, args: Any, frame: FrameType) -> None:
        program = os.fsdecode(args[0] or "")
        if self._spawn(args, frame) and program:
            if os.path.dirname(program):
                self._read([program], frame)
            else:
                for context in self._ledger.current():
                    context.inputs.add(f"program:{program}")
        # A wider fixture's users are known, and have its process in their traces.
        if not any(it.kind == "fixture" for it in self._ledger.owners[-1:]):
            self.leftovers.note_start(frame)

    def _spawn(self, _args: Any, frame: FrameType) -> bool:
        # Libraries ask `uname` or `ldconfig` as they load, and that reaches nothing of the project.
        counts = bool(self._ledger.owners) or self._is_for_project(frame)
        self._ledger.open_lazy()
        for context in self._ledger.around(frame) if counts else ():
            context.subprocess = self.files.has_started_process = True
        return counts

    def _is_for_project(self, start: FrameType) -> bool:
        frame: FrameType | None = start
        while frame and not frame.f_code.co_filename.startswith(_IMPORTER):
            if self._sources.get(frame.f_code.co_filename):
                return True
            frame = frame.f_back
        return False


@cache
def _add_hook() -> None:
    handlers = _handlers

    def hook(event: str, args: Any) -> None:
        if event in handlers:
            handlers[event](args)

    sys.addaudithook(hook)
