"""Notices when the tests import an installed copy of the project that is not the project's code."""

from __future__ import annotations

import re
import sys
from contextlib import suppress
from pathlib import Path

from .tracing.paths import INSTALLED

# Builds write or rewrite these.
_STAMPED = {"_version.py", "version.py", "__version__.py", "__about__.py"}
_NAME = re.compile(r"""\bname\s*=\s*["']?([\w.-]+)""")


def stale_copy(roots: set[str]) -> str | None:
    """Says which imported file differs from the one that it was installed from, if any does."""
    homes = _homes(roots)
    for module in list(sys.modules.values()):
        file = vars(module).get("__file__") if type(module) is type(sys) else None
        installed = INSTALLED.match(file) if isinstance(file, str) else None
        if not (file and installed and installed[1] in homes and file.endswith(".py")):
            continue
        own = homes[installed[1]] / file[installed.start(1) :]
        with suppress(OSError):
            if own.name not in _STAMPED and _lines(own) != _lines(Path(file)):
                return f"the tests imported {file}, which differs from {own}"
    return None


def _homes(roots: set[str]) -> dict[str, Path]:
    """The folder that holds each package of the project.

    Outside `src`, only a manifest tells one from a folder that shares a library's name.
    """
    homes: dict[str, Path] = {}
    for root in map(Path, sorted(roots)):
        for manifest in ("pyproject.toml", "setup.cfg", "setup.py"):
            with suppress(OSError):
                name = _NAME.search((root / manifest).read_text("utf-8", "replace"))
                if name:
                    homes[name[1].lower().replace("-", "_")] = root
        with suppress(OSError):
            homes.update((it.stem, root / "src") for it in (root / "src").iterdir())
    return homes


def _lines(path: Path) -> list[bytes]:
    return path.read_bytes().splitlines()
