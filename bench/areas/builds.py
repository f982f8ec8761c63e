"""One build of knockon beside another, as when the release profile changes.

OTHER_BUILD  the path of the binary to compare with

Only work that knockon does itself is timed, since a test runner's time would hide any difference.
"""

import json
import os
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from bench import big_suite, corpora, install
from bench.areas import coverage, failures, graph
from bench.measure import Bench, BenchError, Command, output_of
from bench.table import Comparison

MODULES, TESTS = 500, 5000
MOST_LOST = 1.05


def compare(bench: Bench) -> Iterator[Comparison]:
    other = os.environ.get("OTHER_BUILD")
    if not other:
        raise BenchError("OTHER_BUILD must name another knockon binary")
    peer = replace(bench, knockon=Path(other).resolve())

    def beside(work: str, command: Callable[[Bench], Command]) -> Comparison:
        own, others = bench.measure(command(bench), replace(command(peer), name="the other build"))
        return Comparison(work, own, others, MOST_LOST)

    def cold_graph(name: str, tree: Path) -> Comparison:
        return beside(
            f"Cold graph, {name}", lambda it: graph.cold_export(it, tree, graph.EDGES[name])
        )

    yield cold_graph("django", corpora.django())
    yield cold_graph("homeassistant", corpora.homeassistant())
    yield cold_graph("effect", corpora.effect())
    yield beside(
        "`coverage summary`, 100 MB of LCOV",
        lambda it: coverage.own_summary(it, coverage.project(100)),
    )
    yield beside("`failures import`, 100,000 tests", lambda it: failures.own_import(it, 100_000))
    suite = recorded_suite(bench)
    yield beside(f"`check`, {TESTS:,} recorded tests", lambda it: check(it, suite))


def recorded_suite(bench: Bench) -> Path:
    """A large suite with a recorded run, and an edit since."""
    python = install.python_tool("pytest==9.2.0") / "python"

    def make(folder: Path) -> None:
        tree = folder / "tree"
        big_suite.write(tree, MODULES, TESTS, seed=1)
        install.commit(tree)
        output_of([bench.knockon, "run", "--", python, "-m", "pytest", "-q"], tree)
        file = tree / "src/app/{}/{}.py".format(*big_suite.place(MODULES // 2))
        file.write_text(file.read_text().replace("  # edit", " + 0  # edit", 2))

    return install.once(f"recorded suite of {TESTS} tests", make) / "tree"


def check(bench: Bench, tree: Path) -> Command:
    words: list[str | Path] = [bench.knockon, "--json", "check"]
    return Command(
        "knockon", words, tree, lambda it: len(json.loads(it)["tests"]["selected"]), range(1, TESTS)
    )
