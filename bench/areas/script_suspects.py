"""The place of a seeded fault among the suspects, in a JavaScript or TypeScript project.

SUSPECTS_CLONE    a git clone with nothing uncommitted, whose suite passes
SUSPECTS_SOURCE   its folder of source files (src)
SUSPECTS_COMMAND  the command that runs its suite
FAULTS            how many of the 100 faults to take

An edit counts as a fault if `run --affected` fails. Nine more lines, anywhere in the source, get an
edit that changes no behaviour.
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
from contextlib import ExitStack
from itertools import islice
from pathlib import Path

from bench.areas.selection import Ranked, place_of
from bench.faults import Edit, how_many
from bench.measure import Bench, BenchError, output_of
from bench.mutations import by_patterns
from bench.seeding import FAULT_COUNT, SEED, Clone

SOURCE = re.compile(r"(?!.*\.(d|test|spec)\.).*\.[cm]?[jt]sx?$")
HARMLESS_EDITS = 9
HANG_SECONDS = 60

# An indented statement or condition that is whole on its line.
_CONDITION = rb"^\s+(?:\} else )?if \((.+)\) \{$"
_RESULT = rb"^\s+return (.+);$"
_VALUE = rb"^\s+(?:(?:const|let) )?[\w.]+ = (.+);$"
_CODE = rb"^\s+[^\s/*].*"
FAULT_RULES = [
    ("condition", _CONDITION, "!($)"),
    ("return", _RESULT, "undefined"),
    ("value", _VALUE, "undefined"),
    ("operator", _CODE + rb" (===) ", "!=="),
    ("operator", _CODE + rb" (!==) ", "==="),
    ("operator", _CODE + rb" (&&) ", "||"),
    ("operator", _CODE + rb" (\|\|) ", "&&"),
    ("number", _CODE + rb"[ (\[](\d+)[,;)\]]", "$ + 1"),
]
HARMLESS_RULES = [
    ("same", _CONDITION, "!!($)"),
    ("same", _RESULT, "[$][0]"),
    ("same", _VALUE, "[$][0]"),
]


def suspects(bench: Bench) -> Iterator[Ranked]:
    root, command = os.environ.get("SUSPECTS_CLONE"), os.environ.get("SUSPECTS_COMMAND")
    if not (root or command):
        print("left out: set SUSPECTS_CLONE and SUSPECTS_COMMAND", file=sys.stderr)
        return
    if not (root and command and Path(root).is_dir()):
        raise BenchError("set SUSPECTS_CLONE to a folder, and SUSPECTS_COMMAND to its test command")
    clone = Clone(Path(root).resolve(), shlex.split(command))
    if output_of(["git", "status", "--porcelain"], clone.root):
        raise BenchError(f"{clone.root} has uncommitted changes; commit or undo them")
    places = list(islice(places_of_faults(bench.knockon, clone), how_many() or FAULT_COUNT))
    if not places:
        raise BenchError(f"no edit of {clone.root} breaks a test")
    project = f"{clone.root.name}, {len(places)} faults"
    yield Ranked(project, "spread over the project", places, (0.85, 0.96))


def places_of_faults(knockon: Path, clone: Clone) -> Iterator[float]:
    chance, history = random.Random(SEED), clone.root / ".knockon"
    faults, harmless = edits(clone, FAULT_RULES), edits(clone, HARMLESS_RULES)
    chance.shuffle(faults)
    shutil.rmtree(history, ignore_errors=True)
    with edited(clone, harmless):
        if clone.run(*clone.command).returncode != 0:
            raise BenchError("the suite fails, perhaps through an edit that should be harmless")
    if clone.run(knockon, "run", "--", *clone.command).returncode != 0:
        raise BenchError("the suite fails under `knockon run`")
    with tempfile.TemporaryDirectory() as scratch:
        saved = shutil.copytree(history, Path(scratch, "history"))
        for fault in faults:
            others = [it for it in harmless if (it.path, it.line) != (fault.path, fault.line)]
            with edited(clone, [fault, *chance.sample(others, HARMLESS_EDITS)]):
                place = place_among_suspects(knockon, clone, fault)
            shutil.rmtree(history)
            shutil.copytree(saved, history)
            if place is not None:
                print(f"{fault.path}:{fault.line} {fault.kind}: {place}", file=sys.stderr)
                yield place


def place_among_suspects(knockon: Path, clone: Clone, fault: Edit) -> float | None:
    """`None` if no test fails, or if the tests hang."""
    words: list[str | Path] = [knockon, "run", "--affected", "--base", "HEAD", "--", *clone.command]
    quiet = subprocess.DEVNULL
    with subprocess.Popen(words, cwd=clone.root, stdin=quiet, stdout=quiet, stderr=quiet) as run:
        try:
            if run.wait(HANG_SECONDS) == 0:
                return None
        except subprocess.TimeoutExpired:
            # knockon passes it on to the runner.
            run.terminate()
            return None
    answer = json.loads(clone.run(knockon, "--json", "check", "--base", "HEAD").stdout)
    return place_of(fault, answer["suspects"])


def edits(clone: Clone, rules: list[tuple[str, bytes, str]]) -> list[Edit]:
    folder = os.environ.get("SUSPECTS_SOURCE", "src")
    tracked = output_of(["git", "ls-files", "-z", "--", folder], clone.root).split("\0")
    return [
        edit
        for path in filter(SOURCE.match, tracked)
        for edit in by_patterns(path, (clone.root / path).read_bytes(), rules)
    ]


def edited(clone: Clone, edits: list[Edit]) -> ExitStack:
    with ExitStack() as undo:
        for edit in edits:
            undo.enter_context(clone.edited(edit))
        return undo.pop_all()
