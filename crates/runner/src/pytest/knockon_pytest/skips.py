"""Tells a skip that is decided as a test runs, and so perhaps by the tests before it."""

from __future__ import annotations

import os
from typing import Any

from .tracing.paths import INSTALLED

_PYTEST = f"{os.sep}_pytest{os.sep}"


def skipped_by(error: BaseException | None) -> str | None:
    """`project` or `library`. `None` for a mark, or for a module that cannot be imported."""
    entry: Any = error and error.__traceback__
    codes = []
    while entry:
        codes.append(entry.tb_frame.f_code)
        entry = entry.tb_next
    if any(it.co_name == "importorskip" for it in codes):
        return None
    files = [it.co_filename for it in codes if not it.co_filename.endswith(f"{_PYTEST}outcomes.py")]
    if not files or _PYTEST in files[-1]:
        return None
    return "library" if INSTALLED.match(files[-1]) else "project"
