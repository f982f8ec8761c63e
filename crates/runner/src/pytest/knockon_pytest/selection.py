"""Leaves out the tests that knockon's selection file lists, and those of other shards."""

from __future__ import annotations

import json
import os
from pathlib import Path
from typing import Any
from zlib import crc32

import pytest

from .collected import path_of
from .masked_ids import masked

VERSION = 1


class Selection:
    def __init__(self, path: str, packages: int) -> None:
        # Why it leaves out nothing that the file lists, if it does not.
        self.ignored: str | None = None
        self._tests: set[str] = set()
        self._files: set[str] = set()
        self._not_imported: set[str] = set()
        self._shard: dict[str, Any] | None = None
        self._root = ""
        self._folders: dict[str, str] = {}
        self._passed_over = 0
        try:
            self._read(json.loads(Path(path).read_bytes()), packages)
        except (OSError, ValueError, LookupError, TypeError):
            self.ignore("pytest could not read it")

    def _read(self, rules: dict[str, Any], packages: int) -> None:
        if rules["knockon_selection"] != VERSION:
            raise ValueError
        self._root, self._shard = os.path.realpath(rules["root"]), rules["shard"]
        if rules["packages"] and packages not in rules["packages"]:
            self.ignored = "Python, its packages or the command's variables have changed"
        else:
            self._tests, self._files = set(rules["tests"]), set(rules["files"])
            self._not_imported = set(rules.get("not_imported", ()))

    def ignore(self, why: str) -> None:
        self.ignored, self._shard = why, None
        self._tests, self._files, self._not_imported = set(), set(), set()

    @property
    def leaves_out(self) -> bool:
        return bool(self._tests or self._files or self._shard)

    def limit_collection(self, config: Any) -> None:
        """Keeps pytest from importing the files that no selected test needs."""
        # syrupy would take their snapshots for unused.
        if self._not_imported and not config.pluginmanager.has_plugin("syrupy"):
            is_old = int(pytest.__version__.partition(".")[0]) < 7
            config.pluginmanager.register((_OldSkipper if is_old else _Skipper)(self))

    def passes_over(self, path: object) -> bool | None:
        """`None` leaves the matter to pytest and its other plugins."""
        if self._relative(str(path)) not in self._not_imported:
            return None
        self._passed_over += 1
        return True

    def apply(self, config: Any, items: list[Any]) -> dict[str, Any]:
        """Shortens `items`, and returns the account for the run file."""
        verdicts = [not self.leaves_out or self._is_kept(item) for item in items]
        left_out = [item for item, is_in in zip(items, verdicts) if not is_in]
        items[:] = [item for item, is_in in zip(items, verdicts) if is_in]
        if left_out:
            config.hook.pytest_deselected(items=left_out)
        count = len(left_out) + self._passed_over
        return {"ignored": self.ignored, "left_out": count, "kept": len(items)}

    def _is_kept(self, item: Any) -> bool:
        file = self._relative(path_of(item))
        names = masked(item.nodeid).partition("::")[2]
        name = f"{file}::{names}" if names else file
        if name in self._tests or file in self._files:
            return False
        return not self._shard or _shard_of(name, file, self._shard) == int(self._shard["index"])

    def _relative(self, file: str) -> str:
        folder, name = os.path.split(file)
        if folder not in self._folders:
            real = Path(os.path.realpath(folder), "_")
            inside = real.relative_to(self._root) if real.is_relative_to(self._root) else real
            self._folders[folder] = inside.as_posix()[:-1]
        return self._folders[folder] + name


class _Skipper:
    def __init__(self, selection: Selection) -> None:
        self._selection = selection

    def pytest_ignore_collect(self, collection_path: object) -> bool | None:
        return self._selection.passes_over(collection_path)


class _OldSkipper:
    """Before pytest 7, the hook's argument has another name."""

    def __init__(self, selection: Selection) -> None:
        self._selection = selection

    def pytest_ignore_collect(self, path: object) -> bool | None:
        return self._selection.passes_over(path)


def _shard_of(name: str, file: str, shard: dict[str, Any]) -> int:
    place = shard["places"].get(name) or shard["places"].get(file)
    # A parameter's id may differ in each process, and every shard must place the test alike.
    function = name.partition("[")[0]
    return int(place or crc32(function.encode("utf-8", "replace")) % shard["count"] + 1)
