"""Makes the tests load this checkout's code, where an editable install points at another's."""

from __future__ import annotations

import json
import os
import re
import subprocess
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from .tracing.paths import INSTALLED, is_standard

_NAMES = {
    "pyproject.toml": r"""(?m)^name\s*=\s*["']([\w.-]+)["']""",
    "setup.cfg": r"(?m)^name\s*=\s*([\w.-]+)",
    "setup.py": r"""\bname\s*=\s*["']([\w.-]+)["']""",
}

# Each folder of this checkout that has taken the place of another's, with that one.
replaced: dict[str, str] = {}


def load_from(root: str) -> None:
    for at, entry in enumerate(sys.path):
        own = twin(entry, root) if entry else None
        if own and own.exists():
            sys.path[at] = _adopt(entry, own)
    if PathFinder in sys.meta_path:
        finder = _Finder(root)
        sys.meta_path.insert(sys.meta_path.index(PathFinder) + 1, finder)
        # pytest may find a package in the current folder, which a process that it starts will not.
        for name in _editable_names(root):
            with suppress(ImportError):
                finder.find_spec(name)


class _Finder:
    """Stands before the finders that setuptools and others add for an editable install."""

    def __init__(self, root: str) -> None:
        self._root = root

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        later = sys.meta_path[sys.meta_path.index(self) + 1 :]
        specs = (it.find_spec(name, path, target) for it in later if hasattr(it, "find_spec"))
        spec = next(filter(None, specs), None)
        if spec is None:
            return _left_behind(name, path)
        own = twin(spec.origin, self._root) if spec.origin else None
        if not (spec.origin and own):
            return spec
        if own.exists() and not path:
            up = int(spec.submodule_search_locations is not None)
            folder = _adopt(str(Path(spec.origin).parents[up]), own.parents[up])
            return PathFinder.find_spec(name, [folder]) or spec
        if not _is_ignored(spec.origin):
            raise ModuleNotFoundError(f"No module named {name!r}", name=name)
        return spec


def _left_behind(name: str, path: Any) -> ModuleSpec | None:
    """What a build has made in the other checkout, such as an extension, is in no new worktree."""
    folders = [
        os.path.join(other, os.path.relpath(folder, own))
        for own, other in list(replaced.items())
        for folder in path or ()
        if Path(folder).is_relative_to(own)
    ]
    spec = PathFinder.find_spec(name, folders) if folders else None
    return spec if spec and spec.origin and _is_ignored(spec.origin) else None


def _is_ignored(file: str) -> bool:
    with suppress(OSError):
        command = ["git", "-c", "core.fsmonitor=false", "check-ignore", "--quiet", file]
        return subprocess.run(command, cwd=Path(file).parent, capture_output=True).returncode == 0
    return False


def _editable_names(root: str) -> Iterator[str]:
    """The packages that are installed as editable from another checkout."""
    for site in (Path(it) for it in sys.path if it.endswith("-packages")):
        for about in site.glob("*.dist-info/direct_url.json"):
            with suppress(OSError, ValueError, LookupError):
                url = json.loads(about.read_bytes())["url"]
                if url.startswith("file:") and twin(_path_of(url), root):
                    yield about.parent.name.partition("-")[0]
                    yield from about.with_name("top_level.txt").read_text("utf-8").split()


def _path_of(url: str) -> str:
    path = unquote(urlsplit(url).path)
    return path.lstrip("/") if os.name == "nt" else path


def twin(path: str, root: str) -> Path | None:
    """For a path in another checkout of the project, the same one in this, if only by name."""
    if INSTALLED.match(os.path.join(path, "")) or is_standard(os.path.join(path, "")):
        return None
    real = Path(os.path.realpath(path))
    theirs, ours = _checkout(real), _checkout(Path(os.path.realpath(root)))
    if not (theirs and ours) or theirs == ours:
        return None
    name = project_name(ours)
    is_same = _repository(theirs) == _repository(ours) or (name and name == project_name(theirs))
    return ours / real.relative_to(theirs) if is_same else None


@cache
def project_name(folder: Path) -> str | None:
    """As a package would be named after it."""
    for manifest, pattern in _NAMES.items():
        with suppress(OSError):
            if name := re.search(pattern, (folder / manifest).read_text("utf-8", "replace")):
                return name[1].lower().replace("-", "_")
    return None


def _adopt(other: str, own: Path) -> str:
    """The processes that tests start must load the same."""
    replaced[str(own)] = other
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
    """The folder that all worktrees share, and that a scratch copy borrows its objects from."""
    folder = checkout / ".git"
    with suppress(OSError):
        original = (folder / "knockon-original").read_text("utf-8")
        return Path(original).resolve()
    with suppress(OSError):
        folder = checkout / folder.read_text("utf-8").partition("gitdir:")[2].strip()
        folder /= (folder / "commondir").read_text("utf-8").strip()
    return folder.resolve()
