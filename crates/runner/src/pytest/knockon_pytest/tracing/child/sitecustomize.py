"""Notes the project's lines that a process runs which a test has started.

Python imports this as it starts, if its folder is on `PYTHONPATH`. That may be any Python, so the
syntax suits them all. Each line is written when it first runs, since a worker is often killed.
"""

import os
import sys

# Bound now, because the process may replace them in their modules.
from os import close, fsencode, write
from os import open as open_descriptor
from os.path import realpath

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType, FrameType  # noqa: F401
    from typing import Any  # noqa: F401

VARIABLE = "KNOCKON_CHILD"
# The others are set aside for debuggers, coverage tools, profilers and optimizers.
_FREE_IDS = (4, 3)


def trace(setting):
    # type: (str) -> None
    """`setting` is the file to write to, the project's root, and the names of its packages."""
    log, root, packages = setting.split("\n")
    inside, installed = os.path.join(root, ""), set(packages.split(" "))
    standard = os.path.join(os.path.dirname(os.__file__), "")
    paths = {}  # type: dict[str, str]
    seen = set()  # type: set[tuple[str, int]]

    def path_of(name):
        # type: (str) -> str
        """Empty for a file that is not the project's."""
        if name not in paths:
            path = realpath(name)
            _, is_installed, rest = path.rpartition("-packages" + os.sep)
            is_own = rest.split(os.sep)[0].split(".")[0] in installed
            is_inside = path.startswith(inside) and not path.startswith(standard)
            is_traced = (is_own if is_installed else is_inside) and not name.startswith("<")
            paths[name] = path if is_traced else ""
        return paths[name]

    def note(name, line):
        # type: (str, int) -> None
        if (name, line) not in seen and path_of(name):
            seen.add((name, line))
            # A daemon closes every descriptor, and would use the number of an open one again.
            try:
                descriptor = open_descriptor(log, os.O_WRONLY | os.O_APPEND)
                write(descriptor, fsencode(str(line) + " " + paths[name] + "\n"))
                close(descriptor)
            except OSError:
                pass

    monitoring = vars(sys).get("monitoring")
    if monitoring:
        free = [it for it in _FREE_IDS if monitoring.get_tool(it) is None]

        def on_line(code, line):
            # type: (CodeType, int) -> object
            note(code.co_filename, line)
            return vars(monitoring)["DISABLE"]

        if free:
            monitoring.use_tool_id(free[0], "knockon-child")
            monitoring.register_callback(free[0], monitoring.events.LINE, on_line)
            monitoring.set_events(free[0], monitoring.events.LINE)
            monitoring.restart_events()
    elif sys.gettrace() is None:

        def on_event(frame, event, _argument):
            # type: (FrameType, str, object) -> Any
            name = frame.f_code.co_filename
            if event == "line":
                note(name, frame.f_lineno)
            return on_event if path_of(name) else None

        import threading

        threading.settrace(on_event)
        sys.settrace(on_event)
        frame = sys._getframe().f_back
        while frame:
            frame.f_trace = on_event if path_of(frame.f_code.co_filename) else None
            frame = frame.f_back


def _start():
    # type: () -> None
    """Leaves the process as it would have started, with the `sitecustomize` that this one hides."""
    here = os.path.dirname(__file__)
    sys.path[:] = [it for it in sys.path if it != here]
    # The fourth part is the `PYTHONPATH` that the test gave, if it gave one.
    parts = os.environ.pop(VARIABLE, "").split("\n", 3)
    os.environ.pop("PYTHONPATH", None)
    if len(parts) > 3:
        os.environ["PYTHONPATH"] = parts[3]
    if len(parts) >= 3 and sys.version_info >= (3, 6):
        trace("\n".join(parts[:3]))
    own = sys.modules.pop(__name__)
    try:
        __import__(__name__)
    except ImportError:
        sys.modules[__name__] = own


if __name__ == "sitecustomize":
    _start()
