"""Makes the tests load this checkout's code, where an editable install points at another's."""

from __future__ import annotations

import os
import re
import sys
from contextlib import suppress
from functools import cache
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from typing import Any

from .tracing.paths import INSTALLED, is_standard

_NAME = re.compile(r"""\bname\s*=\s*["']?([\w.-]+)""")

# The folders of other checkouts that this one's have taken the place of.
replaced: list[str] = []


def load_from(root: str) -> None:
    for at, entry in enumerate(sys.path):
        own = twin(entry, root) if entry else None
        if own:
            sys.path[at] = _adopt(entry, own)
    if PathFinder in sys.meta_path:
        sys.meta_path.insert(sys.meta_path.index(PathFinder) + 1, _Finder(root))


class _Finder:
    """Stands before the finders that setuptools and others add for an editable install."""

    def __init__(self, root: str) -> None:
        self._root = root

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        later = [] if path else sys.meta_path[sys.meta_path.index(self) + 1 :]
        specs = (it.find_spec(name, path, target) for it in later if hasattr(it, "find_spec"))
        spec = next(filter(None, specs), None)
        if spec and spec.origin and (own := twin(spec.origin, self._root)):
            up = int(spec.submodule_search_locations is not None)
            folder = _adopt(str(Path(spec.origin).parents[up]), own.parents[up])
            return PathFinder.find_spec(name, [folder]) or spec
        return spec


def twin(path: str, root: str) -> Path | None:
    """For a path in another checkout of the project, the same one in this."""
    if INSTALLED.match(os.path.join(path, "")) or is_standard(os.path.join(path, "")):
        return None
    real = Path(os.path.realpath(path))
    theirs, ours = _checkout(real), _checkout(Path(os.path.realpath(root)))
    if not (theirs and ours) or theirs == ours:
        return None
    name = project_name(ours)
    is_same = _repository(theirs) == _repository(ours) or (name and name == project_name(theirs))
    own = ours / real.relative_to(theirs)
    return own if is_same and own.exists() else None


@cache
def project_name(folder: Path) -> str | None:
    """As a package would be named after it."""
    for manifest in ("pyproject.toml", "setup.cfg", "setup.py"):
        with suppress(OSError):
            if name := _NAME.search((folder / manifest).read_text("utf-8", "replace")):
                return name[1].lower().replace("-", "_")
    return None


def _adopt(other: str, own: Path) -> str:
    """The processes that tests start must load the same."""
    replaced.append(other)
    inherited = os.environ.get("PYTHONPATH", "").split(os.pathsep)
    entries = [str(own) if it == other else it for it in inherited if it]
    os.environ["PYTHONPATH"] = os.pathsep.join(dict.fromkeys([*entries, str(own)]))
    return str(own)


@cache
def _checkout(path: Path) -> Path | None:
    if (path / ".git").exists():
        return path
    return None if path.parent == path else _checkout(path.parent)


@cache
def _repository(checkout: Path) -> Path:
    """The folder that all worktrees share."""
    folder = checkout / ".git"
    with suppress(OSError):
        folder = checkout / folder.read_text("utf-8").partition("gitdir:")[2].strip()
        folder /= (folder / "commondir").read_text("utf-8").strip()
    return folder.resolve()
