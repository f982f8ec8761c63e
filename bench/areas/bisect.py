"""`knockon bisect` and the ranking of suspects, on faults that projects really had.

BISECT_PROJECTS names a JSON file: `[{"clone": FOLDER, "command": TEXT, "faults": COUNT}]`. Each
clone is a scratch one whose suite passes: its edits and its `.knockon` are discarded.

A fault is the source part of a fix, undone at HEAD, where that makes a test fail. The newest fixes
are taken. Each is mixed with the source parts of other commits, also undone, that break nothing.
Where the answer is another than the fix, the suite tells whether those play a part after all. If
they do, the fault is left out.
"""

import json
import os
import random
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from statistics import median
from typing import Any

from bench.areas.replay import CODE, NOT_SOURCE
from bench.measure import Bench, BenchError, environment, output_of
from bench.seeding import SEED, Clone

FIX = re.compile(r"fix|bug|correct|handle|avoid|prevent|crash", re.IGNORECASE)
HUNK = re.compile(r"^@@ -\S+ \+(\d+)(?:,(\d+))? @@")
MOST_COMMITS, MOST_LINES = 1000, 40
HARMLESS_POOL, HARMLESS_MIXED = 12, 6
HANG_SECONDS = 120

Lines = dict[str, set[int]]


@dataclass(frozen=True)
class Commit:
    name: str
    is_fix: bool
    patch: bytes


@dataclass(frozen=True)
class Tried:
    is_proven: bool
    is_right: bool
    runs: int
    # Whether the ranking has a line of the fix first; the same for a suspect that is named.
    is_first: bool
    is_suspect_right: bool | None


@dataclass(frozen=True)
class Bisected:
    project: str
    faults: list[Tried]

    @property
    def is_met(self) -> bool:
        proven = [it for it in self.faults if it.is_proven]
        return (
            all(it.is_right for it in proven)
            and len(proven) >= 0.9 * len(self.faults)
            and median(it.runs for it in self.faults) <= 6
        )

    def cells(self) -> dict[str, str]:
        named = [it.is_suspect_right for it in self.faults if it.is_suspect_right is not None]
        return {
            "Project": self.project,
            "Faults": str(len(self.faults)),
            "Proven with the fix's lines": str(sum(it.is_right for it in self.faults)),
            "Proven with others": str(sum(it.is_proven and not it.is_right for it in self.faults)),
            "Median runs": f"{median(it.runs for it in self.faults):g}",
            "Ranked first": str(sum(it.is_first for it in self.faults)),
            "Named suspects that are right": f"{sum(named)} of {len(named)}",
            "Target": "met" if self.is_met else "**missed**",
        }


def real_faults(bench: Bench) -> Iterator[Bisected]:
    listing = os.environ.get("BISECT_PROJECTS")
    if not listing:
        print("left out: set BISECT_PROJECTS to name some projects", file=sys.stderr)
        return
    everything: list[Tried] = []
    for entry in json.loads(Path(listing).read_bytes()):
        clone = Clone(Path(entry["clone"]).resolve(), shlex.split(entry["command"]))
        faults = list(islice(Project(bench.knockon, clone).faults(), entry["faults"]))
        if not faults:
            raise BenchError(f"no fix of {clone.root} breaks a test when it is undone")
        everything += faults
        yield Bisected(clone.root.name, faults)
    yield Bisected("All", everything)


@dataclass(frozen=True)
class Project:
    knockon: Path
    clone: Clone

    def faults(self) -> Iterator[Tried]:
        history, chance = self.clone.root / ".knockon", random.Random(SEED)
        self.git("reset", "--hard")
        commits = list(self.commits())
        harmless = self.harmless([it for it in commits if not it.is_fix])
        shutil.rmtree(history, ignore_errors=True)
        if self.clone.run(self.knockon, "run", "--", *self.clone.command).returncode != 0:
            raise BenchError(f"the suite of {self.clone.root} fails")
        with tempfile.TemporaryDirectory() as scratch:
            saved = shutil.copytree(history, Path(scratch, "history"))
            for fix in (it for it in commits if it.is_fix):
                try:
                    tried = self.attempt(fix, chance.sample(harmless, len(harmless)))
                finally:
                    self.git("reset", "--hard")
                    shutil.rmtree(history)
                    shutil.copytree(saved, history)
                if tried:
                    yield tried

    def commits(self) -> Iterator[Commit]:
        """Those whose source part is small, and can be undone at HEAD."""
        listed = self.git("log", "--no-merges", f"--max-count={MOST_COMMITS}", "--format=%H %s")
        for name, _, subject in (line.partition(" ") for line in listed.splitlines()):
            counts = self.git("show", "--numstat", "--no-renames", "--format=", name).splitlines()
            files = [it.split("\t") for it in counts if CODE.search(it)]
            source = [it for it in files if not NOT_SOURCE.search(it[2])]
            if not 0 < sum(int(it[0]) + int(it[1]) for it in source) <= MOST_LINES:
                continue
            words = ["git", "show", "--format=", name, "--", *(it[2] for it in source)]
            patch = subprocess.check_output(words, cwd=self.clone.root, env=environment())
            commit = Commit(name, bool(FIX.search(subject)) and len(source) < len(files), patch)
            if self.undo(commit, "--check"):
                yield commit

    def harmless(self, commits: list[Commit]) -> list[Commit]:
        """The suite passes with all of them undone."""
        found: list[Commit] = []
        for commit in commits:
            if len(found) < HARMLESS_POOL and self.undo(commit):
                if self.clone.run(*self.clone.command).returncode == 0:
                    found.append(commit)
                    self.git("add", "--update")
                self.git("restore", ".")
        self.git("reset", "--hard")
        return found

    def attempt(self, fix: Commit, harmless: list[Commit]) -> Tried | None:
        """`None` if no test fails, or none only through the fix."""
        mixed = 0
        for commit in harmless:
            if mixed < HARMLESS_MIXED and self.undo(commit) and self.undo(fix, "--check"):
                mixed += 1
                self.git("add", "--update")
            self.git("restore", ".")
        self.undo(fix)
        lines = changed_lines(self.git("diff", "--unified=0", "--no-prefix"))
        if self.ask("run", "--affected", "--base", "HEAD", "--", *self.clone.command) is None:
            return None
        answer = self.ask("check", "--base", "HEAD")
        if not (answer and answer["failures"]):
            return None
        failure = answer["failures"][0]
        bisected = self.ask("bisect", failure["id"], "--", *self.clone.command)
        hanging: dict[str, Any] = {"status": "hangs", "edits": [], "runs": 0}
        cause = bisected["causes"][0] if bisected else hanging

        def is_in_fix(suspect: dict[str, Any]) -> bool:
            return suspect["line"] in lines.get(suspect["path"], ())

        is_proven = cause["status"] == "proven"
        is_right = is_proven and all(are_among(edit, lines) for edit in cause["edits"])
        if not is_right and not self.is_alone_at_fault(fix, failure["test_name"]):
            print(f"{fix.name[:8]}: left out, as the other edits play a part", file=sys.stderr)
            return None
        tried = Tried(
            is_proven,
            is_right,
            cause["runs"],
            any(map(is_in_fix, answer["suspects"][:1])),
            failure["suspect"] and is_in_fix(failure["suspect"]),
        )
        told = f"{fix.name[:8]} among {mixed}: {cause['status']} {cause['edits']}, {tried}"
        print(told, file=sys.stderr, flush=True)
        return tried

    def is_alone_at_fault(self, fix: Commit, test: str) -> bool:
        """Whether the test passes with the other edits alone, and fails with the fault alone."""

        def fails() -> bool:
            self.ask("run", "--no-coverage", "--", *self.clone.command)
            failures = self.ask("--limit", "100000", "failures", "list")["failures"]
            return any(it["test_name"] == test and it["status"] != "resolved" for it in failures)

        self.git("restore", ".")
        is_harmless = not fails()
        self.git("reset", "--hard")
        return is_harmless and self.undo(fix) and fails()

    def ask(self, *words: str) -> Any:
        """`None` if it hangs."""
        command: list[str | Path] = [self.knockon, "--json", *words]
        pipes: dict[str, Any] = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        with subprocess.Popen(command, cwd=self.clone.root, env=environment(), **pipes) as running:
            try:
                limit = HANG_SECONDS * (10 if words[0] == "bisect" else 1)
                return json.loads(running.communicate(timeout=limit)[0])
            except subprocess.TimeoutExpired:
                # knockon passes it on to the runner.
                running.terminate()
                return None

    def undo(self, commit: Commit, *options: str) -> bool:
        words = ["git", "apply", "--reverse", *options]
        done = subprocess.run(words, cwd=self.clone.root, input=commit.patch, capture_output=True)
        return done.returncode == 0

    def git(self, *words: str) -> str:
        return output_of(["git", *words], self.clone.root)


def changed_lines(patch: str) -> Lines:
    """Deleted lines count as the two that they stood between; a replacement also as the next."""
    found: Lines = {}
    path = ""
    for line in patch.splitlines():
        if line.startswith("+++ "):
            path = line[4:]
        elif hunk := HUNK.match(line):
            first, count = int(hunk[1]), int(hunk[2] or 1)
            found.setdefault(path, set()).update(range(first, first + max(count, 1) + 1))
    return found


def are_among(edit: dict[str, str], lines: Lines) -> bool:
    ranges = [[int(end) for end in it.split("-")] for it in edit["lines"].split(",") if it]
    own = {line for ends in ranges for line in range(ends[0], ends[-1] + 1)}
    return edit["path"] in lines and own <= lines[edit["path"]]
