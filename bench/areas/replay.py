"""Selection on a repository's own commits, beside another selector.

REPLAY_CLONE    a scratch clone: its edits and its `.knockon` are discarded
REPLAY_COMMAND  the command that runs its suite
REPLAY_PEER     the other selector's whole command, where `{base}` is the commit before. Without
                it, the suite's command gets `--testmon`, which needs pytest-testmon
REPLAY_TO       the last commit (HEAD)
REPLAY_COMMITS  how many first-parent commits to walk (20)

The suite is recorded once, before the first commit. Each commit then gets only `run --affected`.
The whole suite and the peer run under `run --no-coverage`, which counts their tests. A real fault
is a commit's source put back under its tests, if that makes any fail. One that makes them hang
is left out.
"""

import json
import os
import re
import resource
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import mean

from bench.measure import Bench, BenchError, environment, output_of

CODE = re.compile(r"\.(py|[cm]?[jt]sx?|vue|svelte|go|rs)$")
NOT_SOURCE = re.compile(
    r"(^|/)(tests?|__tests__|docs?|examples?|benchmarks?)/|(^|/)test_[^/]*$|[._](test|spec)\.\w+$"
)

# Tests hang if they take so many times as long as usual, and so much more for reporting failures.
HANG_FACTOR, HANG_SECONDS = 3, 120


@dataclass(frozen=True)
class Run:
    seconds: float
    cpu_seconds: float
    tests: int
    failing: set[str]


@dataclass(frozen=True)
class Commit:
    changes_source: bool
    own: Run
    whole: Run
    peer: Run
    # Whether every test that fails without its source changes ran. `None` if none fails.
    is_caught: bool | None


@dataclass(frozen=True)
class Replayed:
    project: str
    # The CPU time of a recorded run of the whole suite, against a plain one.
    recording: float
    commits: list[Commit]

    @property
    def is_met(self) -> bool:
        return (
            all(it.is_caught is not False for it in self.commits)
            and self._share("own") <= self._share("peer")
            and self._time("own") <= self._time("peer")
        )

    def cells(self) -> dict[str, str]:
        faults = [it.is_caught for it in self.commits if it.is_caught is not None]
        return {
            "Project": self.project,
            "Commits": str(len(self.commits)),
            "Tests": f"{self.commits[-1].whole.tests:,}",
            "Real faults caught": f"{sum(faults)} of {len(faults)}",
            "Suite run": f"{self._share('own'):.0%}",
            "By the peer": f"{self._share('peer'):.0%}",
            "CPU time": f"{self._time('own'):.2f}x",
            "Of the peer": f"{self._time('peer'):.2f}x",
            "Recorded run": f"{self.recording:.2f}x",
            "Target": "met" if self.is_met else "**missed**",
        }

    def _share(self, tool: str) -> float:
        """Over the commits that change source."""
        commits = [it for it in self.commits if it.changes_source] or self.commits
        return mean(int(getattr(it, tool).tests) / it.whole.tests for it in commits)

    def _time(self, tool: str) -> float:
        spent = sum(float(getattr(it, tool).cpu_seconds) for it in self.commits)
        return spent / sum(it.whole.cpu_seconds for it in self.commits)


def commits(bench: Bench) -> Iterator[Replayed]:
    root, command = os.environ.get("REPLAY_CLONE"), os.environ.get("REPLAY_COMMAND")
    if not (root or command):
        print("left out: set REPLAY_CLONE and REPLAY_COMMAND to name a project", file=sys.stderr)
        return
    if not (root and command and Path(root).is_dir()):
        raise BenchError("set REPLAY_CLONE to a folder, and REPLAY_COMMAND to its test command")
    peer = os.environ.get("REPLAY_PEER", f"{command} --testmon")
    replay = Replay(bench.knockon, Path(root).resolve(), shlex.split(command), shlex.split(peer))
    if replay.git("status", "--porcelain", "--untracked-files=no"):
        raise BenchError(f"{replay.root} has uncommitted changes; commit or undo them")
    count, last = os.environ.get("REPLAY_COMMITS", "20"), os.environ.get("REPLAY_TO", "HEAD")
    walked = replay.git("rev-list", "--first-parent", "--reverse", f"--max-count={count}", last)
    names = walked.split()
    yield Replayed(replay.root.name, replay.record(f"{names[0]}^"), list(replay.walk(names)))


@dataclass(frozen=True)
class Replay:
    knockon: Path
    root: Path
    command: list[str]
    peer: list[str]

    def record(self, start: str) -> float:
        """Gives the CPU time of that, against a plain run. The first run only fills caches."""
        self.git("checkout", "--force", start)
        shutil.rmtree(self.root / ".knockon", ignore_errors=True)
        for stored in self.root.glob(".git/testmondata*"):
            stored.unlink()
        (self.root / ".knockon").mkdir()
        self._by_peer("HEAD")
        self._untraced(self.command)
        recorded, plain = self._run([], self.command), self._untraced(self.command)
        told = f"recorded in {recorded.cpu_seconds:.1f} s, plain in {plain.cpu_seconds:.1f} s"
        print(told, file=sys.stderr, flush=True)
        return recorded.cpu_seconds / plain.cpu_seconds

    def walk(self, names: list[str]) -> Iterator[Commit]:
        for name in names:
            commit = self._step(name)
            runs = {"knockon": commit.own, "peer": commit.peer, "all": commit.whole}
            told = (f"{tool} {it.tests} in {it.cpu_seconds:.1f} s" for tool, it in runs.items())
            print(f"{name[:8]}: {', '.join(told)}", file=sys.stderr, flush=True)
            yield commit

    def git(self, *words: str) -> str:
        return output_of(["git", *words], self.root)

    def _step(self, name: str) -> Commit:
        changed = self.git(
            "diff", "--name-only", "--no-renames", "--diff-filter=M", "-z", f"{name}^", name
        )
        source = [it for it in changed.split("\0") if CODE.search(it) and not NOT_SOURCE.search(it)]
        self.git("checkout", "--force", name)
        base = self.git("rev-parse", f"{name}^").strip()
        own = self._run(["--affected", "--base", base], self.command)
        whole = self._untraced(self.command)
        if not whole.tests:
            raise BenchError(f"no test ran at {name}")
        peer = self._by_peer(base)
        is_caught = self._catches_fault(name, source, whole) if source else None
        return Commit(bool(source), own, whole, peer, is_caught)

    def _catches_fault(self, name: str, source: list[str], whole: Run) -> bool | None:
        def seed() -> None:
            # A test may mend the files that it checks, and then pass the next time.
            self.git("restore", ".")
            self.git("restore", "--source", f"{name}^", "--", *source)

        seed()
        try:
            limit = HANG_FACTOR * whole.seconds + HANG_SECONDS
            broken = self._untraced(self.command, limit).failing - whole.failing
            if not broken:
                return None
            seed()
            with self._other_history(is_copy=True):
                missed = broken - self._run(["--affected", "--base", name], self.command).failing
        except subprocess.TimeoutExpired:
            print(f"{name[:8]}: the tests hang without its source", file=sys.stderr, flush=True)
            return None
        finally:
            self.git("restore", ".")
        for test in sorted(missed)[:5]:
            print(f"{name[:8]}: missed {test}", file=sys.stderr, flush=True)
        return not missed

    def _by_peer(self, base: str) -> Run:
        return self._untraced([word.replace("{base}", base) for word in self.peer])

    def _untraced(self, command: list[str], limit: float | None = None) -> Run:
        with self._other_history(is_copy=False):
            return self._run(["--no-coverage"], command, limit)

    def _run(self, flags: list[str], command: list[str], limit: float | None = None) -> Run:
        words: list[str | Path] = [self.knockon, "--json", "run", *flags, "--", *command]
        # In the project, the peer's database would be a file that each commit changes.
        env = environment() | {"TESTMON_DATAFILE": str(self.root / ".git/testmondata")}
        before, started = _cpu_seconds(), time.monotonic()
        with subprocess.Popen(
            words,
            cwd=self.root,
            env=env,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        ) as running:
            try:
                answer, errors = running.communicate(timeout=limit)
            except subprocess.TimeoutExpired:
                # knockon passes it on to the runner.
                running.terminate()
                running.communicate()
                raise
        seconds, cpu_seconds = time.monotonic() - started, _cpu_seconds() - before
        try:
            runs = json.loads(answer)["runs"]
        except (ValueError, KeyError) as error:
            raise BenchError(f"`knockon run` failed\n{errors.decode()[-500:]}") from error
        listing: list[str | Path] = [
            self.knockon,
            "--json",
            "--limit",
            "1000000",
            "failures",
            "list",
        ]
        failures = json.loads(output_of(listing, self.root))["failures"]
        return Run(
            seconds,
            cpu_seconds,
            sum(run[key] or 0 for run in runs for key in ("passed", "failed", "skipped")),
            {it["test_name"] for it in failures if it["status"] != "resolved"},
        )

    @contextmanager
    def _other_history(self, *, is_copy: bool) -> Iterator[None]:
        """A copy of the history or an empty one, after which the real one is put back."""
        history = self.root / ".knockon"
        with tempfile.TemporaryDirectory() as aside:
            kept = shutil.move(history, aside)
            if is_copy:
                shutil.copytree(kept, history)
            try:
                yield
            finally:
                shutil.rmtree(history, ignore_errors=True)
                shutil.move(kept, history)


def _cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
