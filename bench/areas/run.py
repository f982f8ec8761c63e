"""What recording adds to a test suite's time."""

import platform
import re
from collections.abc import Iterator
from pathlib import Path

from bench import install
from bench.measure import Bench, Command
from bench.table import Comparison

SQLPARSE, TOOLZ = "sqlparse==0.5.3", "toolz==1.0.0"
# Each project's test folder, and how many tests pass there.
SUITES = {SQLPARSE: ("tests", range(450, 470)), TOOLZ: ("toolz", range(170, 190))}


def overhead(bench: Bench) -> Iterator[Comparison]:
    pytest = _pytest()
    own, plain = bench.measure(
        _on(SQLPARSE, "knockon", [bench.knockon, "run", "--no-coverage", "--", *pytest]),
        _on(SQLPARSE, "pytest 9.2.0 alone", pytest),
    )
    yield Comparison("`run --no-coverage`, sqlparse's suite", own, plain, 1.05)


def tracing(bench: Bench) -> Iterator[Comparison]:
    """The Python that runs the benchmark decides which tracer is measured."""
    pytest = _pytest("pytest-cov==7.1.0")
    for pin in SUITES:
        own, peer = bench.measure(
            _on(pin, "knockon", [bench.knockon, "run", "--", *pytest]),
            _on(pin, "pytest-cov 7.1.0", [*pytest, "--cov", "--cov-context=test"]),
        )
        title = f"`run`, {pin.partition('=')[0]}'s suite, Python {platform.python_version()}"
        yield Comparison(title, own, peer, 1.0)


def _pytest(*plugins: str) -> list[str | Path]:
    return [install.python_tool("pytest==9.2.0", *plugins) / "python", "-m", "pytest", "-q"]


def _on(pin: str, name: str, words: list[str | Path]) -> Command:
    folder, passing = SUITES[pin]
    return Command(
        name,
        [*words, folder],
        install.sdist(pin),
        lambda it: int(re.findall(r"(\d+) passed", it)[0]),
        passing,
    )
