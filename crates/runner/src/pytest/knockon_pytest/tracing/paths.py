"""Path functions that a test's mocks neither see nor change, and whose code a file is."""

from __future__ import annotations

import os
import re
from importlib.util import module_from_spec
from types import SimpleNamespace
from typing import Any


def _own_path_module() -> Any:
    """`os.path` calls into itself and into `os`, so to bind its functions early is not enough."""
    spec: Any = os.path.__spec__
    module: Any = module_from_spec(spec)
    spec.loader.exec_module(module)
    module.os = SimpleNamespace(**vars(os))
    return module


_path = _own_path_module()
abspath, normcase, realpath = _path.abspath, _path.normcase, _path.realpath
SEPARATOR = os.sep

INSTALLED = re.compile(r".*[\\/](?:site|dist)-packages[\\/]([^\\/.]*)")
_STANDARD = normcase(_path.dirname(os.__file__) + SEPARATOR)
_PLUGIN = normcase(_path.dirname(_path.dirname(__file__)) + SEPARATOR)


def is_standard(filename: str) -> bool:
    is_below = normcase(filename).startswith(_STANDARD) and not INSTALLED.match(filename)
    return is_below or filename.startswith("<")


def is_plugin(filename: str) -> bool:
    return bool(normcase(filename).startswith(_PLUGIN))


def is_from_test(error: BaseException) -> bool:
    """A signal handler may run, and raise, in the middle of a tracer's callback."""
    entry = error.__traceback__
    while entry:
        filename = entry.tb_frame.f_code.co_filename
        if not (is_plugin(filename) or is_standard(filename)):
            return True
        entry = entry.tb_next
    return False
