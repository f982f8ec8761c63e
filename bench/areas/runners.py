"""Whether `knockon run` before a project's own test command changes anything.

RUNNERS_PROJECTS  folders of git clones that are ready to test, joined as in PATH

Beside each folder `NAME` lies `NAME.toml`:

    command = ["npm", "test"]
    outcomes = ["npx", "jest", "--json"]  # for JavaScript: prints each test's outcome
    path = ["/folders/to/put/first/on/PATH"]
    env = { NAME = "value" }
    fault = { file = "src/sum.js", old = "a + b", new = "a - b" }
"""

import gzip
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from bench import outcomes
from bench.measure import Bench, BenchError
from bench.outcomes import Outcomes


@dataclass(frozen=True)
class Agreement:
    project: str
    command: str
    tests: int
    statuses: tuple[int, int]
    other_outcomes: int
    other_files: list[str]
    is_caught: bool

    @property
    def is_met(self) -> bool:
        agrees = len(set(self.statuses)) == 1 and not self.other_outcomes and not self.other_files
        return agrees and self.tests > 0 and self.is_caught

    def cells(self) -> dict[str, str]:
        return {
            "Project": self.project,
            "Command": f"`{self.command}`",
            "Tests": str(self.tests),
            "Status, plain and recorded": "{} and {}".format(*self.statuses),
            "Outcomes that differ": str(self.other_outcomes),
            "Files that differ": ", ".join(self.other_files[:3]) or "0",
            "Fault caught": "yes" if self.is_caught else "**no**",
        }


class Project:
    def __init__(self, root: Path, knockon: Path) -> None:
        self.root, self.knockon = root, knockon
        try:
            self.about = tomllib.loads(root.with_name(f"{root.name}.toml").read_text("utf-8"))
        except (OSError, ValueError) as error:
            raise BenchError(f"{root.name}.toml cannot be read: {error}") from error
        path = os.pathsep.join([*self.about.get("path", ()), os.environ["PATH"]])
        self.env = os.environ | {"PATH": path} | self.about.get("env", {})
        if self.run(["git", "status", "--porcelain"]).stdout:
            raise BenchError(f"{root} has uncommitted changes; commit or undo them")

    def run(self, words: Sequence[str | Path], **env: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            words,
            cwd=self.root,
            env=self.env | env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
        )

    def files(self) -> set[str]:
        """Those that git does not have as they are. An ignored folder counts as one."""
        listed = self.run(["git", "status", "--porcelain", "--ignored"]).stdout.splitlines()
        return {line[3:] for line in listed} - {".knockon/"}

    def plain(self, scratch: Path) -> tuple[int, Outcomes]:
        junit = scratch / "junit.xml"
        asked = {"PYTEST_ADDOPTS": f"--junitxml={junit}", "GOFLAGS": "-json"}
        done = self.run(self.about["command"], **asked)
        told = self.run(self.about["outcomes"]) if "outcomes" in self.about else done
        tests = outcomes.from_junit(junit) if junit.exists() else outcomes.from_output(told.stdout)
        return done.returncode, outcomes.counted(tests)

    def recorded(self, scratch: Path) -> dict[str, str]:
        """The newest outcome of each test, without those of steps such as a linter."""
        export = scratch / "runs.jsonl.gz"
        export.unlink(missing_ok=True)
        if self.run([self.knockon, "runs", "export", export]).returncode != 0:
            return {}
        lines = gzip.decompress(export.read_bytes()).splitlines()
        runs = [it["run"] for it in map(json.loads, lines) if "run" in it]
        results = (result for run in runs for result in run["results"])
        is_step = re.compile(r"(.*/)?(package\.json|go\.mod|Cargo\.toml)::").match
        return {it["id"]: it["outcome"] for it in results if not is_step(it["id"])}

    def catches_fault(self, scratch: Path) -> bool:
        fault, before = self.about["fault"], self.recorded(scratch)
        file = self.root / fault["file"]
        text = file.read_bytes()
        if text.count(fault["old"].encode()) != 1:
            raise BenchError(f"the fault's old text is not in {file} once")
        file.write_bytes(text.replace(fault["old"].encode(), fault["new"].encode()))
        try:
            done = self.run([self.knockon, "run", "--affected", "--", *self.about["command"]])
            verdict = json.loads(self.run([self.knockon, "--json", "check"]).stdout)["verdict"]
        finally:
            file.write_bytes(text)
        failed = (test for test, outcome in self.recorded(scratch).items() if outcome == "failed")
        is_new = any(before.get(test) != "failed" for test in failed)
        return done.returncode != 0 and verdict == "fail" and is_new


def projects(bench: Bench) -> Iterator[Agreement]:
    folders = os.environ.get("RUNNERS_PROJECTS")
    if not folders:
        print("left out: set RUNNERS_PROJECTS to name some projects", file=sys.stderr)
        return
    for folder in filter(None, folders.split(os.pathsep)):
        with tempfile.TemporaryDirectory() as scratch:
            yield compare(Project(Path(folder).resolve(), bench.knockon), Path(scratch))


def compare(project: Project, scratch: Path) -> Agreement:
    command = project.about["command"]
    shutil.rmtree(project.root / ".knockon", ignore_errors=True)
    status, expected = project.plain(scratch)
    files = project.files()
    done = project.run([project.knockon, "run", "--", *command])
    found = outcomes.counted(iter(project.recorded(scratch).items()))
    for side, extra in (("plain", expected - found), ("recorded", found - expected)):
        for name, outcome in list(extra)[:5]:
            print(f"{project.root.name}: only {side}: {name} {outcome}", file=sys.stderr)
    return Agreement(
        project.about.get("repository", project.root.name),
        " ".join(command),
        expected.total(),
        (status, done.returncode),
        max((expected - found).total(), (found - expected).total()),
        sorted(files ^ project.files()),
        project.catches_fault(scratch),
    )
