"""Selection and the verdict on faults seeded in a whole application.

FAULTS_CLONE   a git clone with nothing uncommitted, whose suite passes
FAULTS_PYTEST  the command that runs its suite
FAULTS_QUICK   if set, `run --affected` and the verdict after it are left out
FAULTS         how many of the 100 faults to take

What knockon answered for each fault goes to `CLONE.scores.jsonl`, beside the clone.
"""

import json
import os
import shlex
import shutil
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import mean
from typing import Any

from bench.faults import how_many
from bench.measure import Bench, BenchError, output_of
from bench.mutations import Place
from bench.seeding import Clone, Fault, Plan


@dataclass(frozen=True)
class Score:
    place: Place
    # Failing tests that were not selected.
    missed: list[str]
    # Before `run --affected`, and after it if it ran.
    verdicts: list[str]
    selected_share: float
    failing_share: float
    reasons: dict[str, int]


@dataclass(frozen=True)
class Scored:
    project: str
    place: str
    scores: list[Score]

    @property
    def safe(self) -> int:
        return sum(not score.missed for score in self.scores)

    @property
    def false_passes(self) -> int:
        return sum("pass" in score.verdicts for score in self.scores)

    @property
    def is_met(self) -> bool:
        return self.safe == len(self.scores) and self.false_passes == 0

    def cells(self) -> dict[str, str]:
        return {
            "Project": self.project,
            "Faults in": self.place,
            "Faults": str(len(self.scores)),
            "Every failing test selected": str(self.safe),
            "False passes": str(self.false_passes),
            "Selected": f"{mean(score.selected_share for score in self.scores):.1%}",
            "Failing": f"{mean(score.failing_share for score in self.scores):.1%}",
            "Target": "met" if self.is_met else "**missed**",
        }


def faults(bench: Bench) -> Iterator[Scored]:
    root, pytest = os.environ.get("FAULTS_CLONE"), os.environ.get("FAULTS_PYTEST")
    if not (root or pytest):
        print("left out: set FAULTS_CLONE and FAULTS_PYTEST to name a project", file=sys.stderr)
        return
    if not (root and pytest and Path(root).is_dir()):
        raise BenchError("set FAULTS_CLONE to a folder, and FAULTS_PYTEST to its pytest command")
    clone = Clone(Path(root).resolve(), shlex.split(pytest))
    if output_of(["git", "status", "--porcelain"], clone.root):
        raise BenchError(f"{clone.root} has uncommitted changes; commit or undo them")
    scores = list(score_all(bench.knockon, Plan(clone)))
    for place in Place:
        if in_place := [score for score in scores if score.place == place]:
            yield Scored(clone.root.name, place, in_place)
    if not scores:
        raise BenchError(f"no edit of {clone.root} breaks a test")
    yield Scored(clone.root.name, "all", scores)


def score_all(knockon: Path, plan: Plan) -> Iterator[Score]:
    clone, seeded = plan.clone, plan.faults()[: how_many()]
    history = clone.root / ".knockon"
    shutil.rmtree(history, ignore_errors=True)
    done = clone.run(knockon, "run", "--", *clone.command)
    if done.returncode != 0:
        raise BenchError(f"the suite fails under `knockon run`\n{done.stdout}{done.stderr}")
    with tempfile.TemporaryDirectory() as scratch, clone.beside("scores.jsonl").open("w") as log:
        saved = shutil.copytree(history, Path(scratch, "history"))
        for fault in seeded:
            with clone.edited(fault.edit):
                score = score_one(knockon, plan, fault)
            shutil.rmtree(history)
            shutil.copytree(saved, history)
            print(json.dumps({"edit": fault.edit, **asdict(score)}), file=log, flush=True)
            yield score


def score_one(knockon: Path, plan: Plan, fault: Fault) -> Score:
    clone = plan.clone
    answers = [check(knockon, clone)]
    if not os.environ.get("FAULTS_QUICK"):
        clone.run(knockon, "run", "--affected", "--", *clone.command, "-x")
        answers.append(check(knockon, clone))
    reasons = {entry["id"]: entry["reason"] for entry in answers[0]["tests"]["selected"]}
    selected = {
        test: reason
        for test in plan.tests
        if (reason := reasons.get(test, reasons.get(test.partition("::")[0]))) is not None
    }
    return Score(
        fault.place,
        sorted(fault.failing - selected.keys()),
        [answer["verdict"] for answer in answers],
        len(selected) / len(plan.tests),
        len(fault.failing) / len(plan.tests),
        dict(Counter(selected.values())),
    )


def check(knockon: Path, clone: Clone) -> Any:
    return json.loads(output_of([knockon, "--json", "check", "--base", "HEAD"], clone.root))
