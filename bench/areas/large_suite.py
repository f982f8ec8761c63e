"""What a recorded run, a small selection and an empty one cost on a large suite.

LARGE_SUITE_MODULES  how many modules it has, each with ten tests (500)
"""

import json
import os
import platform
import re
import shutil
import tempfile
from collections.abc import Callable, Iterator
from itertools import count
from pathlib import Path

from bench import big_suite, install
from bench.measure import Bench, Command, output_of
from bench.table import Comparison


def selections(bench: Bench) -> Iterator[Comparison]:
    """The Python that runs the benchmark decides which tracer is measured."""
    modules = int(os.environ.get("LARGE_SUITE_MODULES", "500"))
    tests = 10 * modules
    python = install.python_tool("pytest==9.2.0", "pytest-cov==7.1.0") / "python"
    pytest: list[str | Path] = [python, "-m", "pytest", "-q"]
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        big_suite.write(root, modules, tests, seed=1)
        install.commit(root)
        leaf = root / "src/app/{}/{}.py".format(*big_suite.place(modules // 2))
        text, values = leaf.read_text(), count(1)

        def run(flags: list[str], passing: range, prepare: Callable[[], object]) -> Command:
            words: list[str | Path] = [bench.knockon, "--json", "run", *flags, "--", *pytest]
            return Command("knockon", words, root, _passed, passing, prepare)

        def start_anew() -> None:
            output_of(["git", "restore", "."], root)
            shutil.rmtree(root / ".knockon", ignore_errors=True)

        def undo() -> None:
            leaf.write_text(text)
            output_of([bench.knockon, "run", "--affected", "--", *pytest], root)

        def edit() -> None:
            leaf.write_text(text.replace("spare = 0", f"spare = {next(values)}", 1))

        whole = range(tests, tests + 1)
        plain, recorded, empty, small = bench.measure(
            Command("pytest 9.2.0 alone", pytest, root, _passed_in_output, whole),
            run([], whole, start_anew),
            run(["--affected"], range(1), undo),
            run(["--affected"], range(10, 200), edit),
        )
    size = f"{tests:,} tests, Python {platform.python_version()}"
    yield Comparison(f"`run`, {size}", recorded, plain, 1.5)
    yield Comparison(f"`run --affected` after an edit to one function, {size}", small, plain, 0.15)
    yield Comparison(f"`run --affected` with nothing to run, {size}", empty, plain, 0.02)


def _passed(answer: str) -> int:
    return sum(run["passed"] or 0 for run in json.loads(answer)["runs"])


def _passed_in_output(output: str) -> int:
    return int(re.findall(r"(\d+) passed", output)[0])
