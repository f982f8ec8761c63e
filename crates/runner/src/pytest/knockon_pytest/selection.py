"""Leaves out the tests that knockon's selection file lists, and those of other shards."""

from __future__ import annotations

import json
import os
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any
from zlib import crc32

from .collected import path_of
from .masked_ids import masked

VERSION = 1


def select(path: str, packages: int, config: Any, items: list[Any]) -> dict[str, Any]:
    """Shortens `items`, and returns the account for the run file."""
    try:
        rules = json.loads(Path(path).read_bytes())
        if rules["knockon_selection"] != VERSION:
            raise ValueError
        root, shard = os.path.realpath(rules["root"]), rules["shard"]
        tests, files = set(rules["tests"]), set(rules["files"])
        holds = not rules["packages"] or packages in rules["packages"]
    except (OSError, ValueError, LookupError, TypeError):
        return {"ignored": "pytest could not read it", "left_out": 0, "kept": len(items)}

    @cache
    def relative(file: str) -> str:
        real = Path(os.path.realpath(os.path.dirname(file)), os.path.basename(file))
        return (real.relative_to(root) if real.is_relative_to(root) else real).as_posix()

    def is_kept(item: Any) -> bool:
        file = relative(path_of(item))
        names = masked(item.nodeid).partition("::")[2]
        name = f"{file}::{names}" if names else file
        if holds and (name in tests or file in files):
            return False
        return not shard or _shard_of(name, file, shard) == int(shard["index"])

    verdicts = [is_kept(item) for item in items]
    left_out = [item for item, is_in in zip(items, verdicts) if not is_in]
    items[:] = [item for item, is_in in zip(items, verdicts) if is_in]
    if left_out:
        config.hook.pytest_deselected(items=left_out)
    ignored = None if holds else "Python, its packages or the command's variables have changed"
    return {"ignored": ignored, "left_out": len(left_out), "kept": len(items)}


def leaves_out(path: str) -> bool:
    """Whether the file lists anything."""
    with suppress(OSError, ValueError, LookupError, TypeError):
        rules = json.loads(Path(path).read_bytes())
        return bool(rules["tests"] or rules["files"] or rules["shard"])
    return False


def _shard_of(name: str, file: str, shard: dict[str, Any]) -> int:
    place = shard["places"].get(name) or shard["places"].get(file)
    # A parameter's id may differ in each process, and every shard must place the test alike.
    function = name.partition("[")[0]
    return int(place or crc32(function.encode("utf-8", "replace")) % shard["count"] + 1)
