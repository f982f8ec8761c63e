"""What recording adds to a test suite's time."""

import re
from collections.abc import Iterator
from pathlib import Path

from bench import install
from bench.measure import Bench, Command
from bench.table import Comparison


def overhead(bench: Bench) -> Iterator[Comparison]:
    tree = install.sdist("sqlparse==0.5.3")
    python = install.python_tool("pytest==9.2.0") / "python"
    pytest: list[str | Path] = [python, "-m", "pytest", "-q"]

    def command(name: str, words: list[str | Path]) -> Command:
        return Command(
            name, words, tree, lambda it: int(re.findall(r"(\d+) passed", it)[0]), range(450, 470)
        )

    own, plain = bench.measure(
        command("knockon", [bench.knockon, "run", "--no-coverage", "--", *pytest]),
        command("pytest 9.2.0 alone", pytest),
    )
    yield Comparison("`run --no-coverage`, sqlparse's suite", own, plain, 1.05)


def tracing(bench: Bench) -> Iterator[Comparison]:
    """The Python that runs the benchmark decides which tracer is measured."""
    tree = install.sdist("sqlparse==0.5.3")
    python = install.python_tool("pytest==9.2.0", "pytest-cov==7.1.0") / "python"
    pytest: list[str | Path] = [python, "-m", "pytest", "-q"]

    def command(name: str, words: list[str | Path]) -> Command:
        return Command(
            name, words, tree, lambda it: int(re.findall(r"(\d+) passed", it)[0]), range(450, 470)
        )

    own, peer = bench.measure(
        command("knockon", [bench.knockon, "run", "--", *pytest]),
        command("pytest-cov 7.1.0", [*pytest, "--cov", "--cov-context=test"]),
    )
    yield Comparison("`run`, with each test's lines, sqlparse's suite", own, peer, 1.0)
