"""Projects with seeded faults, and a scratch copy in which one fault at a time is staged.

A plan in `plans/` holds one-line faults, the tests that each breaks under plain pytest, and two
sets of nine harmless edits to hide it among. An edit is `[path, line, start, end, kind, text]`:
it replaces those bytes of the line by `text`, in which `$` stands for the old bytes.
"""

import json
import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from bench import install
from bench.measure import HERE, BenchError, output_of

SECONDS_PER_COMMAND = 600


class Edit(NamedTuple):
    path: str
    line: int
    start: int
    end: int
    kind: str
    text: str

    def applied_to(self, source: bytes) -> bytes:
        lines = source.splitlines(keepends=True)
        old = lines[self.line - 1]
        new = self.text.encode().replace(b"$", old[self.start : self.end])
        lines[self.line - 1] = old[: self.start] + new + old[self.end :]
        return b"".join(lines)


@dataclass(frozen=True)
class Fault:
    edit: Edit
    failing: frozenset[str]
    scattered: list[Edit]
    neighbours: list[Edit]


@dataclass(frozen=True)
class Subject:
    name: str
    version: str
    # What pytest is given.
    tests: str

    def faults(self) -> list[Fault]:
        def fault(entry: dict[str, Any]) -> Fault:
            scattered, near = ([Edit(*it) for it in entry[key]] for key in ("scattered", "hunk"))
            return Fault(Edit(*entry["fault"]), frozenset(entry["failing"]), scattered, near)

        plan = json.loads((HERE / "plans" / f"{self.name}.json").read_text())
        return [fault(entry) for entry in plan["faults"]][: how_many()]


def how_many() -> int | None:
    named = os.environ.get("FAULTS")
    if named and not (named.isdecimal() and int(named) > 0):
        raise BenchError(f"FAULTS is {named}; give a number above 0, or unset it")
    return int(named) if named else None


class Stage:
    """A copy of a project that can go back to the moment at which it was last saved."""

    def __init__(self, scratch: Path) -> None:
        self.root, self.saved = scratch / "project", scratch / "saved"

    def save(self) -> None:
        shutil.copytree(self.root, self.saved, symlinks=True)

    def set(self, edits: Sequence[Edit]) -> None:
        """Edits are made in file order, so that no file's time gives the fault away."""
        shutil.rmtree(self.root)
        shutil.copytree(self.saved, self.root, symlinks=True)
        for edit in sorted(edits):
            file = self.root / edit.path
            file.write_bytes(edit.applied_to(file.read_bytes()))

    def run(self, *words: str | Path) -> str:
        """The output of a command whose tests may fail, or be none."""
        env = {name: os.environ[name] for name in ("PATH", "HOME", "LANG") if name in os.environ}
        env |= {"PYTHONDONTWRITEBYTECODE": "1", "PYTHONHASHSEED": "0"}
        try:
            done = subprocess.run(
                words,
                cwd=self.root,
                env=env,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                errors="replace",
                timeout=SECONDS_PER_COMMAND,
            )
        except subprocess.TimeoutExpired as error:
            raise BenchError(str(error)) from error
        if done.returncode not in (0, 1, 5):
            raise BenchError(f"{words[0]} ended with {done.returncode}\n{done.stdout}{done.stderr}")
        return done.stdout


@contextmanager
def staged(subject: Subject) -> Iterator[Stage]:
    tree = install.sdist(f"{subject.name}=={subject.version}")
    with tempfile.TemporaryDirectory() as scratch:
        stage = Stage(Path(scratch).resolve())
        output_of(["git", "clone", "--quiet", tree, stage.root], tree)
        yield stage
