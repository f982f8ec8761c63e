"""Notices when the tests load a copy of the project that is not the project's code."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from .checkouts import project_name, twin
from .tracing.paths import INSTALLED, is_standard

# Builds write or rewrite these.
_STAMPED = {"_version.py", "version.py", "__version__.py", "__about__.py"}
_BUILT = {".pyc", ".so", ".pyd", ".c", ".cpp"}


def stale_copy(roots: set[str]) -> str | None:
    """Says which loaded file differs from the project's own, if any does, and what to do."""
    for copy, own in _copies(sorted(roots)):
        with suppress(OSError):
            if own.name not in _STAMPED and _lines(own) != _lines(copy):
                advice = "install the project again, or with `pip install -e .`"
                return f"the tests imported {copy}, which differs from {own}; {advice}"
    return None


def _copies(roots: list[str]) -> Iterator[tuple[Path, Path]]:
    homes = _homes(roots)
    for name, module in list(sys.modules.items()):
        file = vars(module).get("__file__") if type(module) is type(sys) else None
        if not isinstance(file, str) or not file.endswith(".py") or is_standard(file):
            continue
        names = name.split(".")
        if names[0] in homes and _may_be_copy(file, roots):
            copy = Path(file)
            is_package = copy.name == "__init__.py"
            own = homes[names[0]].joinpath(*names[: None if is_package else -1], copy.name)
            yield copy, own
            if is_package and len(names) == 1:
                data = (it for it in copy.parent.rglob("*") if it.suffix not in {".py", *_BUILT})
                yield from ((it, own.parent / it.relative_to(copy.parent)) for it in data)
        elif other := twin(file, roots[0]):
            yield Path(file), other


def _may_be_copy(file: str, roots: list[str]) -> bool:
    if any(file.startswith(it + os.sep) for it in roots) and "build" not in file:
        return bool(INSTALLED.match(file))
    inside = (Path(file).relative_to(it) for it in roots if Path(file).is_relative_to(it))
    return bool(INSTALLED.match(file)) or all("build" in it.parts for it in inside)


def _homes(roots: list[str]) -> dict[str, Path]:
    """The folder that holds each package of the project.

    Outside `src`, only a manifest tells one from a folder that shares a library's name.
    """
    homes: dict[str, Path] = {}
    for root in map(Path, roots):
        if name := project_name(root):
            homes[name] = root
        # Where `src` is itself a package, `src/redis` is no source of `redis`.
        with suppress(OSError):
            inside = [] if "src" in sys.modules else (root / "src").iterdir()
            homes.update((it.stem, root / "src") for it in inside)
    return homes


def _lines(path: Path) -> list[bytes]:
    return path.read_bytes().splitlines()
