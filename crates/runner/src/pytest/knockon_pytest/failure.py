"""A failed report and its exception, as plain values without secrets."""

from __future__ import annotations

import linecache
import os
from collections.abc import Iterator
from itertools import islice
from types import FrameType
from typing import Any

from .redaction import MASK, Redactor, is_secret_name
from .values import find_secrets, show

MAX_MESSAGE = 4_000
MAX_TRACEBACK = 32_000
MAX_FRAMES = 100
MAX_FRAMES_WITH_LOCALS = 10
MAX_LOCALS = 30
MAX_CAUSES = 20

_STANDARD_LIBRARY = os.__file__.rpartition(os.sep)[0] + os.sep
_INSTALLED = tuple(os.sep + name + os.sep for name in ("site-packages", "dist-packages"))
_RUNNER = ("_pytest", "pluggy", "knockon_pytest")

Stack = list[tuple[FrameType, int]]


def describe(report: Any, error: BaseException | None, arguments: object) -> dict[str, Any]:
    stacks = [_stack(cause) for cause in islice(_with_causes(error), MAX_CAUSES)]
    # pytest prints the arguments of library frames and of causes too.
    frames = [frame for stack in stacks for frame, _ in stack]
    modules = {id(frame.f_globals): frame.f_globals for frame in frames if not _is_library(frame)}
    scopes = [dict(frame.f_locals) for frame in frames]
    for module in modules.values():
        scopes.append({name: it for name, it in module.copy().items() if is_secret_name(str(name))})
    files = {frame.f_code.co_filename for frame in frames if not _is_library(frame)}
    source = (line for file in files for line in linecache.getlines(file))
    redactor = Redactor(find_secrets([*scopes, arguments], dict(os.environ)), source)

    traceback = str(report.longrepr)
    message = str(getattr(getattr(report.longrepr, "reprcrash", None), "message", ""))
    is_collection = report.when == "collect"
    if is_collection:
        message = ""
    elif not message:
        message = traceback
    kind = _name(type(error))
    return {
        "kind": kind if message.startswith(kind) else "",
        "message": redactor.clean(message, MAX_MESSAGE),
        "traceback": redactor.clean(traceback, MAX_TRACEBACK),
        "frames": _frames(stacks[0], redactor) if stacks and not is_collection else [],
    }


def _with_causes(error: BaseException | None) -> Iterator[BaseException]:
    waiting = [] if error is None else [error]
    seen = set()
    while waiting:
        error = waiting.pop(0)
        if id(error) not in seen:
            seen.add(id(error))
            yield error
            others = [error.__cause__, error.__context__]
            if any(base.__name__ == "BaseExceptionGroup" for base in type(error).__mro__):
                others.extend(getattr(error, "exceptions", ()))
            waiting.extend(other for other in others if other is not None)


def _stack(error: BaseException) -> Stack:
    stack = []
    entry = error.__traceback__
    while entry is not None:
        if str(entry.tb_frame.f_globals.get("__name__")).partition(".")[0] not in _RUNNER:
            stack.append((entry.tb_frame, max(entry.tb_lineno or 0, 0)))
        entry = entry.tb_next
    if len(stack) > MAX_FRAMES:
        del stack[MAX_FRAMES // 2 : -MAX_FRAMES // 2]
    return stack


def _frames(stack: Stack, redactor: Redactor) -> list[dict[str, Any]]:
    stack = [entry for entry in stack if entry[0].f_locals.get("__tracebackhide__") is not True]
    own = [at for at, (frame, _) in enumerate(stack) if not _is_library(frame)]
    # The test itself, and the frames nearest to the error.
    detailed = {*own[:1], *own[1 - MAX_FRAMES_WITH_LOCALS :]}
    return [
        {
            "file": frame.f_code.co_filename,
            "line": line,
            "function": frame.f_code.co_name,
            "library": at not in own,
            "locals": _locals(frame, redactor) if at in detailed else {},
        }
        for at, (frame, line) in enumerate(stack)
    ]


def _locals(frame: FrameType, redactor: Redactor) -> dict[str, str]:
    if frame.f_locals is frame.f_globals:
        return {}
    # Rewritten assertions keep their parts under names such as `@py_assert1`.
    named = (it for it in frame.f_locals.items() if type(it[0]) is str and it[0].isidentifier())
    return {
        name: MASK if is_secret_name(name) else show(value, redactor)
        for name, value in islice(named, MAX_LOCALS)
    }


def _is_library(frame: FrameType) -> bool:
    file = frame.f_code.co_filename
    return file.startswith(("<", _STANDARD_LIBRARY)) or any(it in file for it in _INSTALLED)


def _name(kind: type) -> str:
    """As Python prints it in front of a message."""
    is_bare = kind.__module__ in ("builtins", "__main__")
    return kind.__qualname__ if is_bare else f"{kind.__module__}.{kind.__qualname__}"
