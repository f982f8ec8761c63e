"""Follows the Python processes that tests start, and takes in the lines that they ran."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial, wraps
from io import FileIO
from itertools import takewhile
from os import putenv, unsetenv
from typing import Any, Callable

from .child import sitecustomize
from .ledger import Batch
from .paths import realpath
from .sources import Sources

_FOLDER = os.path.dirname(sitecustomize.__file__)
# Where the environment stands among the arguments of `Popen._execute_child`, after `args`.
_ENV_ARGUMENT = 5
# With these options, Python loads no `sitecustomize` from `PYTHONPATH`.
_IGNORES_PATH = re.compile(r"-[bBdiOPqsuvx]*[EIS]")


class Children:
    def __init__(self, root: str, sources: Sources) -> None:
        self._sources = sources
        self._root = realpath(root)
        self._setting = ""
        self._log: FileIO | None = None
        self._is_written = False
        self._unread = b""
        self._undo = ExitStack()
        self._follows_multiprocessing = False

    def start(self, undo: ExitStack, stop_tracer: Callable[[], None]) -> None:
        descriptor, path = tempfile.mkstemp(prefix="knockon-children-")
        self._log = self._undo.enter_context(FileIO(descriptor))
        self._setting = "\n".join([path, self._root, " ".join(self._sources.own_packages)])
        self._undo.callback(_remove, path, os.getpid())
        self._undo.callback(setattr, self, "_log", None)
        undo.push(self._undo)
        self._replace(subprocess.Popen, "_execute_child", self._execute_child)

        def in_child() -> None:
            if self._log:
                self._log = None
                stop_tracer()
                sitecustomize.trace(self._setting)

        if hasattr(os, "register_at_fork"):
            os.register_at_fork(
                after_in_parent=partial(setattr, self, "_is_written", True), after_in_child=in_child
            )

    def notice_imports(self) -> None:
        """multiprocessing starts processes in its own way, and is not imported for that alone."""
        util = None if self._follows_multiprocessing else sys.modules.get("multiprocessing.util")
        if self._log and hasattr(util, "spawnv_passfds"):
            self._follows_multiprocessing = True
            self._replace(util, "spawnv_passfds", self._with_variables)

    def take(self) -> Batch:
        batch: Batch = {}
        if self._log and self._is_written:
            with suppress(OSError):
                *entries, self._unread = (self._unread + self._log.readall()).split(b"\n")
                for entry in entries:
                    line, _, path = os.fsdecode(entry).partition(" ")
                    if line.isdigit() and (source := self._sources.get(path)):
                        batch.setdefault(source, set()).add(int(line))
        return batch

    def _replace(self, owner: Any, name: str, replacement: Callable[..., Any]) -> None:
        original = getattr(owner, name)

        @wraps(original)
        def replaced(*args: Any, **named: Any) -> Any:
            __tracebackhide__ = True
            return replacement(original, *args, **named)

        self._undo.callback(setattr, owner, name, original)
        setattr(owner, name, replaced)

    def _execute_child(self, original: Any, process: Any, args: Any, *rest: Any) -> Any:
        __tracebackhide__ = True
        if not _starts_python(args):
            return original(process, args, *rest)
        given = rest[_ENV_ARGUMENT]
        if given is None:
            return self._with_variables(original, process, args, *rest)
        self._is_written = True
        is_text = all(isinstance(name, str) for name in given)
        env = {**given, **self._variables(given.get("PYTHONPATH"))} if is_text else given
        return original(process, args, *rest[:_ENV_ARGUMENT], env, *rest[_ENV_ARGUMENT + 1 :])

    def _with_variables(self, original: Any, *args: Any) -> Any:
        __tracebackhide__ = True
        self._is_written = True
        with _inherited(self._variables(_own_variable("PYTHONPATH"))):
            return original(*args)

    def _variables(self, path: Any) -> dict[str, str]:
        own = [] if path is None else [os.fsdecode(path)]
        return {
            sitecustomize.VARIABLE: "\n".join([self._setting, *own]),
            "PYTHONPATH": os.pathsep.join(filter(None, [_FOLDER, *own])),
        }


def _starts_python(args: Any) -> bool:
    """Any other program would keep the variables, where a test may see them."""
    with suppress(OSError, TypeError, ValueError, IndexError):
        is_line = isinstance(args, (str, bytes, os.PathLike))
        program = os.fsdecode(args).split()[0] if is_line else os.fsdecode(args[0])
        if os.path.basename(program).strip("\"'").startswith(("python", "pypy")):
            words = os.fsdecode(args).split() if is_line else map(os.fsdecode, args)
            options = takewhile(lambda word: word.startswith("-"), list(words)[1:])
            return not any(map(_IGNORES_PATH.match, options))
        with FileIO(shutil.which(program) or program) as script:
            first = (script.read(200) or b"").partition(b"\n")[0]
        return first.startswith(b"#!") and b"python" in first
    return False


@contextmanager
def _inherited(variables: dict[str, str]) -> Iterator[None]:
    """Sets them for new processes, and not in `os.environ`."""
    for name, value in variables.items():
        putenv(name, value)
    try:
        yield
    finally:
        for name in variables:
            own = _own_variable(name)
            if own is None:
                unsetenv(name)
            else:
                putenv(name, own)


def _own_variable(name: str) -> str | None:
    """Reads it without `os.environ`'s look-up, which would count as the test's."""
    data: Any = getattr(os.environ, "_data", os.environ)
    value = data.get(name, data.get(name.encode()))
    return None if value is None else os.fsdecode(value)


def _remove(path: str, owner: int) -> None:
    with suppress(OSError):
        if os.getpid() == owner:
            os.remove(path)
