"""Tells the files that tests take in from those that they make for themselves."""

from __future__ import annotations

import os
import sys
from os import stat
from stat import S_ISREG
from time import time_ns

from .paths import INSTALLED, abspath, is_plugin, is_standard

_MADE_UP = ("/proc/", "/sys/", "/dev/", "/run/")
_TEMPORARY = tuple(
    filter(None, ["/tmp/", "/var/", "/private/", *map(os.environ.get, ("TMPDIR", "TEMP", "TMP"))])
)


class ReadFiles:
    def __init__(self) -> None:
        self._started = time_ns()
        # When each had last changed as it was first read. 0 if it was missing.
        self._first_seen: dict[str, int] = {}
        self._written: set[str] = set()
        self.has_started_process = False

    def note_read(self, path: str) -> None:
        if path not in self._first_seen:
            self._first_seen[path] = _last_change(path)

    def note_write(self, path: str) -> None:
        self._written.add(path)

    def outside_input(self, name: str) -> str | None:
        """For a file outside the project: its path, unless it is part of Python or of the run."""
        try:
            path: str = abspath(name)
        except FileNotFoundError:
            return None
        if (
            INSTALLED.match(path)
            or is_standard(path)
            or is_plugin(path)
            or path.startswith(_MADE_UP)
        ):
            return None
        changed = self._first_seen.get(path) or _last_change(path)
        if not 0 <= changed < self._started or (not changed and path.startswith(_TEMPORARY)):
            return None
        self.note_read(path)
        return path

    def written(self) -> list[str]:
        """Those that were read, and that the run itself has made or changed."""

        def is_written(path: str, seen: int) -> bool:
            may_have_written = self.has_started_process or path in self._written
            return seen >= self._started or (may_have_written and _last_change(path) != seen)

        return [path for path, seen in list(self._first_seen.items()) if is_written(path, seen)]


def _last_change(path: str) -> int:
    """0 if it is missing, and -1 if it is no regular file."""
    try:
        about = stat(path)
    except (OSError, ValueError):
        return 0
    changed = about.st_mtime_ns if sys.platform == "win32" else about.st_ctime_ns
    return changed if S_ISREG(about.st_mode) else -1
