"""Runs commands in turn, checks that each run did its work, and takes the medians."""

import os
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median

HERE = Path(__file__).parent
# A command stops being repeated once it has had this long, and at least three runs.
SECONDS_PER_COMMAND = 30


class BenchError(Exception):
    """Something could not be measured."""


@dataclass(frozen=True)
class Command:
    name: str
    words: Sequence[str | Path]
    folder: Path
    # How much work the output shows, such as its number of edges, and how much is plausible.
    count: Callable[[str], int]
    plausible: range
    # Called before each run, outside the timing.
    prepare: Callable[[], object] = lambda: None
    # A program that the command runs inside, also outside the timing.
    within: Sequence[str | Path] = ()


@dataclass(frozen=True)
class Cost:
    name: str
    seconds: float
    cpu_seconds: float
    peak_bytes: float


@dataclass(frozen=True)
class Bench:
    knockon: Path
    runs: int

    def measure(self, *commands: Command) -> list[Cost]:
        """Interleaves the commands, so that a slow spell of the machine touches all alike."""
        samples: list[list[Cost]] = [[] for _ in commands]
        # The first round fills the system's file cache, and is not counted.
        for command in commands:
            run_once(command)
        for _ in range(self.runs):
            for command, costs in zip(commands, samples, strict=True):
                if len(costs) < 3 or sum(cost.seconds for cost in costs) < SECONDS_PER_COMMAND:
                    costs.append(run_once(command))
        return [
            Cost(
                costs[0].name,
                median(cost.seconds for cost in costs),
                median(cost.cpu_seconds for cost in costs),
                median(cost.peak_bytes for cost in costs),
            )
            for costs in samples
        ]


def run_once(command: Command) -> Cost:
    command.prepare()
    with tempfile.NamedTemporaryFile() as file:
        launcher: list[str | Path] = [sys.executable, "-IS", HERE / "launch.py", file.name]
        done = completed([*command.within, *launcher, *command.words], command.folder)
        status, seconds, cpu_seconds, peak_bytes = map(float, done.stdout.split())
        if status != 0:
            raise BenchError(f"{command.name} ended with status {status:.0f}\n{done.stderr}")
        try:
            count = command.count(file.read().decode())
        except (ValueError, LookupError) as error:
            raise BenchError(f"the output of {command.name} cannot be read: {error!r}") from error
    if count not in command.plausible:
        raise BenchError(
            f"{command.name} did not do the work in {command.folder}: its output counts {count}, "
            f"not {command.plausible.start} to {command.plausible.stop - 1}"
        )
    return Cost(command.name, seconds, cpu_seconds, peak_bytes)


def output_of(words: Sequence[str | Path], folder: Path) -> str:
    """Runs a command that is not timed."""
    return completed(words, folder).stdout


def completed(words: Sequence[str | Path], folder: Path) -> subprocess.CompletedProcess[str]:
    env = environment()
    try:
        done = subprocess.run(words, cwd=folder, env=env, capture_output=True, text=True)
    except OSError as error:
        raise BenchError(f"{words[0]} cannot be started: {error.strerror}; install it") from error
    if done.returncode != 0:
        raise BenchError(f"`{shlex.join(map(str, words))}` failed\n{done.stderr}")
    return done


def environment() -> dict[str, str]:
    # A hook's or a CI job's variables would point git and knockon at another change.
    hidden = ("GIT_", "KNOCKON_", "GITHUB_", "GITLAB_", "CI_")
    env = {name: value for name, value in os.environ.items() if not name.startswith(hidden)}
    env.pop("CI", None)
    return env
