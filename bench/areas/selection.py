"""Test selection and suspects on seeded faults. FAULTS=3 takes the first three of each project."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import mean
from typing import Any

from bench import install
from bench.faults import Edit, Stage, Subject, staged
from bench.measure import Bench

SUBJECTS = [Subject("toolz", "1.0.0", "toolz"), Subject("sqlparse", "0.5.3", "tests")]
PYTEST = "pytest==9.2.0"
TESTMON = ["pytest-testmon==2.4.2", "coverage==7.18.0"]
MOST_SHARE = 0.25


@dataclass(frozen=True)
class Choice:
    """How one tool selected."""

    faults: int
    safe: int
    share: float

    def __str__(self) -> str:
        return f"{self.safe} of {self.faults} safe, {self.share:.1%} selected"


@dataclass(frozen=True)
class Selected:
    project: str
    own: Choice
    peer: Choice

    @property
    def is_met(self) -> bool:
        is_peer_better = self.peer.safe == self.peer.faults and self.peer.share < self.own.share
        is_small = self.own.share <= MOST_SHARE and not is_peer_better
        return self.own.safe == self.own.faults and is_small

    def cells(self) -> dict[str, str]:
        return {
            "Project": self.project,
            "knockon": str(self.own),
            "pytest-testmon": str(self.peer),
            "Target": "met" if self.is_met else "**missed**",
        }


@dataclass(frozen=True)
class Ranked:
    project: str
    among: str
    places: list[float]
    targets: tuple[float, float]

    def within(self, last: int) -> float:
        return mean(place <= last for place in self.places)

    @property
    def is_met(self) -> bool:
        return self.within(1) >= self.targets[0] and self.within(5) >= self.targets[1]

    def cells(self) -> dict[str, str]:
        def text(share: float, target: float) -> str:
            return f"{share:.1%} ({'target' if share >= target else '**misses**'} {target:.0%})"

        return {
            "Project": self.project,
            "Among ten changed lines": self.among,
            "First": text(self.within(1), self.targets[0]),
            "In the first five": text(self.within(5), self.targets[1]),
        }


def tests(bench: Bench) -> Iterator[Selected]:
    for subject in SUBJECTS:
        yield Selected(subject.name, by_knockon(bench, subject), by_testmon(subject))


def suspects(bench: Bench) -> Iterator[Ranked]:
    for subject in SUBJECTS:
        with staged(subject) as stage:
            pytest = pytest_for(subject)
            stage.run(bench.knockon, "run", "--", *pytest)
            stage.save()
            scattered: list[float] = []
            near: list[float] = []
            for fault in subject.faults():
                for harmless, places in ((fault.scattered, scattered), (fault.neighbours, near)):
                    stage.set([fault.edit, *harmless])
                    stage.run(bench.knockon, "run", "--affected", "--", *pytest)
                    answer = json.loads(stage.run(bench.knockon, "--json", "check"))
                    places.append(place_of(fault.edit, answer["suspects"]))
        yield Ranked(subject.name, "spread over the project", scattered, (0.85, 0.96))
        yield Ranked(subject.name, "next to each other", near, (0.4, 0.8))


def by_knockon(bench: Bench, subject: Subject) -> Choice:
    with staged(subject) as stage:
        pytest = pytest_for(subject)
        suite = collected(stage, pytest)
        stage.run(bench.knockon, "run", "--", *pytest)

        def select() -> set[str]:
            answer = json.loads(stage.run(bench.knockon, "--json", "check"))
            ids = {test["id"] for test in answer["tests"]["selected"]}
            return {test for test in suite if test in ids or test.partition("::")[0] in ids}

        return judge(stage, subject, len(suite), select)


def by_testmon(subject: Subject) -> Choice:
    with staged(subject) as stage:
        pytest = pytest_for(subject, *TESTMON)
        suite = collected(stage, pytest)
        testmon = [*pytest, "--testmon"]
        stage.run(*testmon)
        return judge(stage, subject, len(suite), lambda: collected(stage, testmon))


def judge(stage: Stage, subject: Subject, total: int, select: Callable[[], set[str]]) -> Choice:
    stage.save()
    faults, safe, chosen = subject.faults(), 0, 0
    for fault in faults:
        stage.set([fault.edit])
        selected = select()
        safe += fault.failing <= selected
        chosen += len(selected)
    return Choice(len(faults), safe, chosen / total / len(faults))


def pytest_for(subject: Subject, *plugins: str) -> list[str | Path]:
    return [install.python_tool(PYTEST, *plugins) / "python", "-m", "pytest", subject.tests]


def collected(stage: Stage, pytest: list[str | Path]) -> set[str]:
    listing = stage.run(*pytest, "--collect-only", "--verbosity=-1", "--disable-warnings")
    return {line for line in listing.splitlines() if "::" in line}


def place_of(fault: Edit, ranked: list[dict[str, Any]]) -> float:
    """Lines that tie share their average place."""
    scores = {(it["path"], it["line"]): it["score"] for it in reversed(ranked)}
    own = scores.get((fault.path, fault.line))
    if own is None:
        return float("inf")
    ahead = sum(score > own for score in scores.values())
    return float(ahead + (sum(score == own for score in scores.values()) + 1) / 2)
