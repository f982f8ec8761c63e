"""How long a large test report takes to import."""

import json
import shutil
from collections.abc import Iterator
from pathlib import Path

from bench import install
from bench.measure import HERE, Bench, Command
from bench.table import Comparison

JUNITPARSER = "5.0.3"
REPORT = "junit.xml"
TESTS_PER_FILE = 100
# One test in this many fails.
FAILURE_RATE = 100


def report(bench: Bench, tests: int = 100_000) -> Iterator[Comparison]:
    python = install.python_tool(f"junitparser=={JUNITPARSER}") / "python"
    command = own_import(bench, tests)
    own, peer = bench.measure(
        command,
        Command(
            f"junitparser {JUNITPARSER}",
            [python, HERE / "peers" / "junitparser_read.py", REPORT],
            command.folder,
            int,
            command.plausible,
        ),
    )
    yield Comparison(f"`failures import`, {tests:,} tests", own, peer, 1)


def own_import(bench: Bench, tests: int) -> Command:
    tree = project(tests)
    failed = range(tests // FAILURE_RATE, tests // FAILURE_RATE + 1)

    def forget() -> None:
        if (tree / ".knockon").exists():
            shutil.rmtree(tree / ".knockon")

    words: list[str | Path] = [bench.knockon, "failures", "import", REPORT, "--json"]
    return Command("knockon", words, tree, lambda it: json.loads(it)["failed"], failed, forget)


def project(tests: int) -> Path:
    """A repository with a report as pytest writes it, and an empty file for each module."""

    def make(folder: Path) -> None:
        tree = folder / "tree"
        (tree / "tests").mkdir(parents=True)
        for module in range(tests // TESTS_PER_FILE):
            (tree / "tests" / f"test_part{module}.py").touch()
        (tree / ".gitignore").write_text(f"{REPORT}\n")
        install.commit(tree)
        (tree / REPORT).write_text(
            '<?xml version="1.0" encoding="utf-8"?><testsuites name="pytest tests">'
            f'<testsuite name="pytest" tests="{tests}">{"".join(map(case, range(tests)))}'
            "</testsuite></testsuites>"
        )

    return install.once(f"junit {tests} tests", make) / "tree"


def case(number: int) -> str:
    module = f"test_part{number // TESTS_PER_FILE}"
    name = f"test_total_{number % 7}[case-{number}]"
    head = f'<testcase classname="tests.{module}" name="{name}" time="0.{number % 997:03}"'
    if number % FAILURE_RATE:
        return f"{head} />"
    error = f"assert {number} == -1"
    return (
        f'{head}><failure message="{error}">&gt;       assert total() == -1\n'
        f"E       {error}\n\ntests/{module}.py:12: AssertionError</failure></testcase>"
    )
