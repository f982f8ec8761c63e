"""A digest of the interpreter's version, of what is installed, and of what the command has set."""

from __future__ import annotations

import os
import sys
from contextlib import suppress
from fnmatch import fnmatchcase
from hashlib import blake2b
from zlib import crc32

from .settings import read_settings


def digest() -> int:
    """Goes by the names of metadata folders, which hold the versions, and opens none."""
    installed = sorted({name for names in _installed().values() for name in names})
    text = repr((sys.implementation.name, sys.version_info[:3], installed, *_set_by_command()))
    # Six bytes are exact as a number in any reader of JSON.
    return int.from_bytes(blake2b(text.encode(), digest_size=6).digest(), "big")


def folders() -> list[str]:
    return [os.path.abspath(folder) for folder, names in _installed().items() if names]


def _installed() -> dict[str, list[str]]:
    found = {}
    for folder in filter(None, sys.path):
        # An `.egg-info` elsewhere is left by building the project, and a fresh clone has none.
        is_site = folder.endswith("-packages")
        endings = (".dist-info", ".egg-info", ".egg") if is_site else (".dist-info",)
        with suppress(OSError):
            names = (it.lower() for it in os.listdir(folder) if it.endswith(endings))
            found[folder] = [it for it in names if not it.startswith("knockon-")]
    return found


def _set_by_command() -> list[tuple[str, int | None]]:
    """The variables that are not as knockon has them, as behind `env`, `make` or tox."""
    inherited = read_settings()
    if not inherited:
        return []
    own = {name: crc32(os.fsencode(value)) for name, value in os.environ.items()}
    theirs = inherited["hashes"]
    if os.name == "nt":
        theirs = {name.upper(): value for name, value in theirs.items()}
    # Python itself sets this one in the C locale.
    ignored = ["LC_CTYPE", *inherited["ignored"]]
    changed = (name for name in sorted({*own, *theirs}) if own.get(name) != theirs.get(name))
    return [(it, own.get(it)) for it in changed if not any(fnmatchcase(it, p) for p in ignored)]
