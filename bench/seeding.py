"""Seeds faults in a prepared clone, and asks plain pytest which tests each one breaks.

The answers are kept in `CLONE.plan.json`, beside the clone. Seeding that is interrupted goes on
from there.
"""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice, zip_longest
from pathlib import Path, PurePosixPath

from bench.faults import SECONDS_PER_COMMAND, Edit
from bench.measure import HERE, BenchError, environment, output_of
from bench.mutations import Place, mutations

SEED = 1
FAULT_COUNT = 100
OUTSIDE_FUNCTIONS = 20
# Few edits of some places break a test. What such a place falls short by goes to functions.
TRIES_PER_FAULT = 2.5


@dataclass(frozen=True)
class Clone:
    root: Path
    command: list[str]

    def beside(self, suffix: str) -> Path:
        return self.root.with_name(f"{self.root.name}.{suffix}")

    def run(
        self, *words: str | Path, timeout: float = SECONDS_PER_COMMAND, **variables: str
    ) -> subprocess.CompletedProcess[str]:
        env = environment() | {"PYTHONHASHSEED": "0", "PYTHONDONTWRITEBYTECODE": ""} | variables
        return subprocess.run(
            words,
            cwd=self.root,
            env=env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            errors="replace",
            timeout=timeout,
        )

    @contextmanager
    def edited(self, edit: Edit) -> Iterator[None]:
        file = self.root / edit.path
        original = file.read_bytes()
        try:
            write_source(file, edit.applied_to(original))
            yield
        finally:
            write_source(file, original)


@dataclass(frozen=True)
class Fault:
    place: Place
    edit: Edit
    failing: frozenset[str]


class Plan:
    """The suite's tests, the edits that can be tried, and the tests that each tried edit breaks."""

    def __init__(self, clone: Clone) -> None:
        self.clone, self.file = clone, clone.beside("plan.json")
        commit = output_of(["git", "rev-parse", "HEAD"], clone.root).strip()
        if self.file.exists():
            self.stored = json.loads(self.file.read_text())
        else:
            self.stored = {"commit": commit, **baseline(clone), "failing": {}}
        if self.stored["commit"] != commit:
            raise BenchError(f"{self.file} is of another commit; delete it, or check that one out")
        self.tests: frozenset[str] = frozenset(self.stored["tests"])

    def faults(self) -> list[Fault]:
        candidates = self.candidates()
        others = [place for place in candidates if place not in (Place.FUNCTION, Place.MODULE)]
        wanted = {place: round(FAULT_COUNT / 2 / len(others)) for place in others}
        faults: list[Fault] = []
        for place, count in (wanted | {Place.MODULE: OUTSIDE_FUNCTIONS}).items():
            tries = candidates.get(place, [])[: int(count * TRIES_PER_FAULT)]
            faults += islice(self.breaking(place, tries), count)
        rest = self.breaking(Place.FUNCTION, candidates.get(Place.FUNCTION, []))
        faults += islice(rest, FAULT_COUNT - len(faults))
        random.Random(SEED).shuffle(faults)
        return faults

    def candidates(self) -> dict[Place, list[Edit]]:
        """In a random order in which no line has its second edit before each has had one."""
        tracked = output_of(["git", "ls-files", "-z"], self.clone.root).split("\0")
        test_files = {test.partition("::")[0] for test in self.tests}
        found: dict[Place, dict[tuple[str, int], list[Edit]]] = {}
        for path in sorted(self.stored["used"].keys() & set(tracked) - test_files):
            if {"tests", "conftest.py"}.isdisjoint(PurePosixPath(path).parts):
                source = (self.clone.root / path).read_bytes()
                for place, edit in mutations(path, source, self.stored["used"][path]):
                    found.setdefault(place, {}).setdefault((path, edit.line), []).append(edit)
        ordered = {}
        for place, by_line in found.items():
            chance = random.Random(SEED)
            lines = [chance.sample(edits, len(edits)) for edits in by_line.values()]
            chance.shuffle(lines)
            ordered[place] = [edit for turn in zip_longest(*lines) for edit in turn if edit]
        return ordered

    def breaking(self, place: Place, edits: list[Edit]) -> Iterator[Fault]:
        answers = self.stored["failing"]
        for edit in edits:
            key = json.dumps(edit)
            if key not in answers:
                answers[key] = sorted(self.failing_with(edit))
                self.file.write_text(json.dumps(self.stored))
                print(f"{place}: {key} breaks {len(answers[key])}", file=sys.stderr)
            if answers[key]:
                yield Fault(place, edit, frozenset(answers[key]))

    def failing_with(self, edit: Edit) -> frozenset[str]:
        """An edit that makes the suite hang counts as breaking nothing."""
        options = ["--tb=no", "-rfE", "--continue-on-collection-errors"]
        limit = 3 * self.stored["seconds"]
        with self.clone.edited(edit):
            try:
                # With no room for its message, a line of the summary ends in the test's id.
                done = self.clone.run(*self.clone.command, *options, timeout=limit, COLUMNS="1")
            except subprocess.TimeoutExpired:
                return frozenset()
        if done.returncode == 0:
            return frozenset()
        summary = done.stdout.partition("short test summary info")[2]
        failing = frozenset(
            test
            for test in self.tests
            if f" {test}\n" in summary or f" {test.partition('::')[0]}\n" in summary
        )
        # A pytest that names no test did not get as far as running one.
        return failing or self.tests


def baseline(clone: Clone) -> dict[str, object]:
    """The tests of the untouched clone, what they use, and how long they take when traced."""
    listing = output_of([*clone.command, "--collect-only", "--verbosity=-1"], clone.root)
    tests = [line for line in listing.partition("\n\n")[0].splitlines() if "::" in line]
    with tempfile.TemporaryDirectory() as scratch:
        usage = Path(scratch, "usage.json")
        path = os.pathsep.join(filter(None, [str(HERE / "usage"), os.environ.get("PYTHONPATH")]))
        start = time.monotonic()
        done = clone.run(*clone.command, PYTHONPATH=path, USAGE_FILE=str(usage))
        seconds = time.monotonic() - start
        if done.returncode != 0:
            raise BenchError(f"the suite fails without a fault\n{done.stdout}{done.stderr}")
        return {"tests": tests, "used": json.loads(usage.read_text()), "seconds": seconds}


def write_source(file: Path, content: bytes) -> None:
    file.write_bytes(content)
    # Python takes bytecode for fresh if its source has the same size and the same second.
    for cached in file.parent.glob(f"__pycache__/{file.stem}.*.pyc"):
        cached.unlink()
