"""The processes that outlive the test that started them, as the workers of a pool do."""

from __future__ import annotations

import os
import sys
from types import FrameType
from typing import Any
from weakref import WeakSet


class Leftovers:
    def __init__(self) -> None:
        self._started: WeakSet[Any] = WeakSet()

    def note_start(self, frame: FrameType) -> None:
        if frame.f_code.co_name == "_execute_child":
            self._started.add(frame.f_locals["self"])

    def is_any_running(self) -> bool:
        workers = getattr(sys.modules.get("multiprocessing.process"), "_children", ())
        return any(map(_is_running, [*self._started, *(it._popen for it in list(workers))]))


def _is_running(process: Any) -> bool:
    """Collects no exit status, which is for its owner to do."""
    if process is None or process.returncode is not None or not process.pid:
        return False
    try:
        return os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOHANG | os.WNOWAIT) is None
    except (AttributeError, ChildProcessError):
        # The system cannot be asked, or it is the child of a fork server.
        return True
