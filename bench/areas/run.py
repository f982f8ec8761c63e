"""What recording adds to a test suite's time."""

import platform
import re
from collections.abc import Iterator
from pathlib import Path

from bench import install
from bench.measure import Bench, Command
from bench.table import Comparison


def overhead(bench: Bench) -> Iterator[Comparison]:
    pytest = _pytest()
    own, plain = bench.measure(
        _on_sqlparse("knockon", [bench.knockon, "run", "--no-coverage", "--", *pytest]),
        _on_sqlparse("pytest 9.2.0 alone", pytest),
    )
    yield Comparison("`run --no-coverage`, sqlparse's suite", own, plain, 1.05)


def tracing(bench: Bench) -> Iterator[Comparison]:
    """The Python that runs the benchmark decides which tracer is measured."""
    pytest = _pytest("pytest-cov==7.1.0")
    own, peer = bench.measure(
        _on_sqlparse("knockon", [bench.knockon, "run", "--", *pytest]),
        _on_sqlparse("pytest-cov 7.1.0", [*pytest, "--cov", "--cov-context=test"]),
    )
    title = f"`run`, with each test's lines, sqlparse's suite, Python {platform.python_version()}"
    yield Comparison(title, own, peer, 1.0)


def _pytest(*plugins: str) -> list[str | Path]:
    return [install.python_tool("pytest==9.2.0", *plugins) / "python", "-m", "pytest", "-q"]


def _on_sqlparse(name: str, words: list[str | Path]) -> Command:
    tree = install.sdist("sqlparse==0.5.3")
    return Command(
        name, words, tree, lambda it: int(re.findall(r"(\d+) passed", it)[0]), range(450, 470)
    )
