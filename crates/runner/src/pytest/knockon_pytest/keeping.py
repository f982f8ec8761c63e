"""For a run that only repeats some failures: puts back the files that it overwrites.

They are mostly reports, which must go on telling of the run that the user asked for.
"""

from __future__ import annotations

import atexit
import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

_MAX_BYTES = 64 << 20


def keep_files(root: str) -> None:
    originals: dict[Path, bytes | None] = {}
    inside, pid = os.path.join(root, ""), os.getpid()

    def note(event: str, args: Any) -> None:
        if event != "open" or isinstance(args[0], int) or not args[2] & (os.O_WRONLY | os.O_RDWR):
            return
        with suppress(Exception):
            path = Path(os.path.abspath(os.fsdecode(args[0])))
            if str(path).startswith(inside) and path not in originals:
                originals[path] = None
                if path.is_file() and path.stat().st_size <= _MAX_BYTES:
                    originals[path] = path.read_bytes()

    def restore() -> None:
        for path, content in list(originals.items()) if os.getpid() == pid else ():
            with suppress(OSError):
                if content is not None and path.read_bytes() != content:
                    path.write_bytes(content)

    sys.addaudithook(note)
    atexit.register(restore)
