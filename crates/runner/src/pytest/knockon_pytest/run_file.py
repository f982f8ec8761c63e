"""Where a run is written, and how: one JSON value on each line, flushed at once."""

from __future__ import annotations

import os
import sys
from contextlib import suppress

# Bound by name now, because tests replace them in their modules.
from json import JSONEncoder
from os import getpid
from pathlib import Path
from time import time
from typing import Any

VERSION = 2
_encode = JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


class RunFile:
    def __init__(self, rootdir: str, packages: list[str]) -> None:
        named = os.environ.get("KNOCKON_RUN_DIR")
        folder = Path(named) if named else _folder_in_project(Path(rootdir))
        folder.mkdir(parents=True, exist_ok=True)
        now = int(time() * 1000)
        path = folder / f"{now}-{os.urandom(6).hex()}.jsonl"
        self._file = path.open("xb")
        self._pid = getpid()
        _hand_over(path)
        start = {
            "time": now,
            "rootdir": rootdir,
            "packages": packages,
            "label": os.environ.get("KNOCKON_LABEL", ""),
            "locked_on": _lock(self._file.fileno()),
        }
        self.write({"knockon_run": VERSION})
        self.write({"start": start})

    def __enter__(self) -> RunFile:
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()

    def write(self, *lines: dict[str, Any]) -> None:
        # A test may fork, and let the child run on into pytest.
        if getpid() == self._pid:
            for line in lines:
                self._file.write(_encode(line).encode("utf-8", "replace") + b"\n")
            self._file.flush()

    def end(self, facts: dict[str, Any]) -> None:
        self.write({"end": {"time": int(time() * 1000)} | facts})


def project_root(rootdir: Path) -> Path:
    """The root that knockon will choose, as far as that shows from here."""
    above = [rootdir, *rootdir.parents]
    marks = ("knockon.toml", ".git", ".knockon")
    return next((it for mark in marks for it in above if (it / mark).exists()), rootdir)


def _folder_in_project(rootdir: Path) -> Path:
    state = project_root(rootdir) / ".knockon"
    for folder in (state, state / "runs"):
        if folder.is_symlink():
            raise OSError(f"{folder} is a link, not a folder")
        with suppress(FileExistsError):
            folder.mkdir()
            _hand_over(folder)
    with suppress(FileExistsError), (state / ".gitignore").open("xb") as ignore:
        ignore.write(b"*\n")
    return state / "runs"


def _hand_over(path: Path) -> None:
    """A container's root must not leave files that the project's owner cannot remove."""
    if sys.platform != "win32" and os.geteuid() == 0:
        with suppress(OSError):
            owner = path.parent.stat()
            os.chown(path, owner.st_uid, owner.st_gid)


def _lock(descriptor: int) -> str | None:
    """Locks the file for as long as this process lives, and names the system that knows of it.

    A lock may not show outside a virtual machine, so a reader elsewhere must not trust its absence.
    """
    if sys.platform == "win32":
        return None
    try:
        import fcntl

        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        if sys.platform == "darwin":
            return "macos"
        return Path("/proc/sys/kernel/random/boot_id").read_text(encoding="ascii").strip()
    except (ImportError, OSError):
        return None
