"""On PYTHONPATH, notes which lines Python runs and which files it opens below the current folder.

At exit it writes `{path: lines}` to the file that USAGE_FILE names. Faults are seeded by this and
not by knockon's traces, so that they also land where knockon is blind.
"""

import atexit
import json
import os
import sys
import threading
from pathlib import Path
from types import FrameType
from typing import Any

ROOT = f"{Path.cwd()}{os.sep}"
used: dict[str, set[int]] = {}


def trace(frame: FrameType, event: str, _argument: object) -> Any:
    path = frame.f_code.co_filename
    if not path.startswith(ROOT):
        return None
    if event == "line":
        used.setdefault(path, set()).add(frame.f_lineno)
    return trace


def audit(event: str, arguments: tuple[object, ...]) -> None:
    if event == "open" and isinstance(arguments[0], str | Path):
        used.setdefault(str(Path(arguments[0]).absolute()), set())


def write(file: str) -> None:
    lines = {path.removeprefix(ROOT): sorted(used[path]) for path in used if path.startswith(ROOT)}
    Path(file).write_text(json.dumps(lines))


# Taken out of the environment, so that a process that a test starts does not write it too.
if usage_file := os.environ.pop("USAGE_FILE", None):
    atexit.register(write, usage_file)
    sys.addaudithook(audit)
    threading.settrace(trace)
    sys.settrace(trace)
