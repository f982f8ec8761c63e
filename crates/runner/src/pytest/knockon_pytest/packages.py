"""A digest of the interpreter's version and of what is installed."""

from __future__ import annotations

import os
import sys
from contextlib import suppress
from hashlib import blake2b


def digest() -> int:
    """Goes by the names of metadata folders, which hold the versions, and opens none."""
    names: set[str] = set()
    for folder in filter(None, sys.path):
        # An `.egg-info` elsewhere is left by building the project, and a fresh clone has none.
        is_site = folder.endswith("-packages")
        endings = (".dist-info", ".egg-info", ".egg") if is_site else (".dist-info",)
        with suppress(OSError):
            names.update(it.lower() for it in os.listdir(folder) if it.endswith(endings))
    installed = sorted(it for it in names if not it.startswith("knockon-"))
    text = repr((sys.implementation.name, sys.version_info[:3], installed))
    # Six bytes are exact as a number in any reader of JSON.
    return int.from_bytes(blake2b(text.encode(), digest_size=6).digest(), "big")
