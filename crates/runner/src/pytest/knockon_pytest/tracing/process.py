"""What the process has loaded from outside the project: distributions and plugins."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..packages import folders

_TOP_LEVEL = re.compile(r"^(\w+)[./\n]", re.MULTILINE)


def describe_process(config: Any) -> dict[str, Any]:
    loaded = {name.partition(".")[0] for name in list(sys.modules)}
    distributions = {name: sorted(modules & loaded) for name, modules in _installed()}
    plugins = config.pluginmanager.list_plugin_distinfo()
    return {
        "distributions": {name: modules for name, modules in distributions.items() if modules},
        "plugins": sorted({"pytest", *(_normalised(it.project_name) for _, it in plugins)}),
    }


def _installed() -> Iterator[tuple[str, set[str]]]:
    """Each distribution, with its top-level modules."""
    for folder in folders():
        for entry in os.listdir(folder):
            if entry.endswith((".dist-info", ".egg-info")):
                name = entry.rpartition(".")[0].partition("-")[0]
                yield _normalised(name), _modules_of(Path(folder, entry))


def _modules_of(metadata: Path) -> set[str]:
    for name in ("top_level.txt", "RECORD"):
        with suppress(OSError):
            return set(_TOP_LEVEL.findall((metadata / name).read_text("latin-1") + "\n"))
    return set()


def _normalised(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()
