"""What many partial runs do to the history's size and to the time of `check`."""

import json
import random
import re
import shutil
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from bench import big_suite, install
from bench.measure import Bench, BenchError, Command, output_of
from bench.table import Comparison, Row, meets, ratio_text

MODULES, TESTS, PARTIAL_RUNS = 200, 2000, 300
GIT = ["git", "-c", "user.name=bench", "-c", "user.email=bench@example.com"]


@dataclass(frozen=True)
class Growth:
    before: int
    after: int
    target: float

    @property
    def is_met(self) -> bool:
        return meets(self.after / self.before, self.target)

    def cells(self) -> dict[str, str]:
        return {
            "History after one run": f"{self.before / 1024:,.0f} KiB",
            f"After {PARTIAL_RUNS} more": f"{self.after / 1024:,.0f} KiB",
            "Size": ratio_text(self.after / self.before, self.target),
        }


def partial_runs(bench: Bench) -> Iterator[Row]:
    """Each partial run follows an edit to one line of a random module, which is then committed."""
    python = install.python_tool("pytest==9.2.0") / "python"
    pytest: list[str | Path] = [python, "-m", "pytest", "-q"]
    chance = random.Random(1)
    with tempfile.TemporaryDirectory() as scratch:
        first, later = Path(scratch, "first"), Path(scratch, "later")
        big_suite.write(later, MODULES, TESTS, seed=1)
        output_of([*GIT, "init", "--initial-branch=main"], later)
        _commit(later)
        output_of([bench.knockon, "run", "--", *pytest], later)
        shutil.copytree(later, first)
        for number in range(1, PARTIAL_RUNS + 1):
            _edit(
                later, chance.randrange(MODULES), chance.randrange(big_suite.FUNCTIONS + 1), number
            )
            answer = output_of([bench.knockon, "--json", "run", "--affected", "--", *pytest], later)
            if not 0 < json.loads(answer)["runs"][0]["passed"] < TESTS:
                raise BenchError(f"run {number} was not a partial one: {answer}")
            _commit(later)
        for project in (first, later):
            _edit(project, MODULES // 2, 1, PARTIAL_RUNS + 1)
        own, peer = bench.measure(
            _check(bench, "knockon", later), _check(bench, "the same after one run", first)
        )
        yield Comparison(f"`check` after {PARTIAL_RUNS} partial runs", own, peer, 1.5)
        yield Growth(_history_size(first), _history_size(later), 2)


def _edit(project: Path, module: int, place: int, value: int) -> None:
    file = project / "src/app/{}/{}.py".format(*big_suite.place(module))
    text = file.read_text()
    start, end = list(re.finditer(r"\d+(?=  # edit)", text))[place].span()
    file.write_text(f"{text[:start]}{value}{text[end:]}")


def _commit(project: Path) -> None:
    output_of([*GIT, "add", "--all"], project)
    output_of([*GIT, "commit", "--message", "Edit"], project)


def _check(bench: Bench, name: str, project: Path) -> Command:
    """The edited function is run by two tests."""
    words: list[str | Path] = [bench.knockon, "--json", "check"]
    return Command(
        name, words, project, lambda it: len(json.loads(it)["tests"]["selected"]), range(2, 3)
    )


def _history_size(project: Path) -> int:
    return sum(file.stat().st_size for file in project.glob(".knockon/history.db*"))
