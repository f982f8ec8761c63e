"""How long a large coverage report takes to read."""

import json
import re
import shutil
from collections.abc import Iterator
from pathlib import Path

from bench import big_lcov, install
from bench.measure import Bench, BenchError, Command, output_of
from bench.table import Comparison

GRCOV = "grcov 0.8.12"
REPORT = "lcov.info"


def summary(bench: Bench, megabytes: int = 100) -> Iterator[Comparison]:
    if not shutil.which("grcov") or output_of(["grcov", "--version"], Path()).strip() != GRCOV:
        raise BenchError(f"{GRCOV} is not on PATH; Debian 12 has it as the package `grcov`")
    diff_cover = install.python_tool("diff-cover==12.0.0") / "diff-cover"
    tree = project(megabytes)
    own, *peers = bench.measure(
        own_summary(bench, tree),
        Command(
            GRCOV,
            # Of its outputs this one is the cheapest: the names of the files.
            ["grcov", REPORT, "--output-type", "files"],
            tree,
            lambda output: len(output.splitlines()),
            exactly(tree, "files"),
        ),
        Command(
            "diff-cover 12.0.0",
            [diff_cover, REPORT, "--compare-branch=main"],
            tree,
            lambda output: int(re.findall(r"Total: +(\d+) line", output)[0]),
            range(1, 101),
        ),
    )
    work = f"`coverage summary`, {megabytes} MB of LCOV"
    yield Comparison(work, own, peers[0], 0.2, 0.25)
    yield Comparison(work, own, peers[1])


def scale(bench: Bench, megabytes: int = 100) -> Iterator[Comparison]:
    large, small = bench.measure(
        own_summary(bench, project(10 * megabytes)),
        own_summary(bench, project(megabytes), f"knockon on {megabytes} MB"),
    )
    yield Comparison(f"`coverage summary`, {10 * megabytes:,} MB of LCOV", large, small, 12)


def own_summary(bench: Bench, tree: Path, name: str = "knockon") -> Command:
    def forget() -> None:
        if (tree / ".knockon").exists():
            shutil.rmtree(tree / ".knockon")

    words: list[str | Path] = [bench.knockon, "coverage", "summary", "--report", REPORT, "--json"]
    return Command(
        name, words, tree, lambda it: json.loads(it)["covered"], exactly(tree, "covered"), forget
    )


def exactly(tree: Path, what: str) -> range:
    count = json.loads((tree.parent / "truth.json").read_text())[what]
    return range(count, count + 1)


def project(megabytes: int) -> Path:
    """A repository with the report, an empty file for each of its paths, and one edit."""

    def make(folder: Path) -> None:
        tree = folder / "tree"
        tree.mkdir()
        paths, covered, total = big_lcov.write(tree / REPORT, megabytes)
        for path in paths:
            (tree / path).parent.mkdir(parents=True, exist_ok=True)
            (tree / path).touch()
        # The report stays out of the commit.
        (tree / REPORT).rename(folder / REPORT)
        (tree / ".gitignore").write_text(f"{REPORT}\n")
        install.commit(tree)
        (tree / paths[0]).write_text("work();\n" * 100)
        (folder / REPORT).rename(tree / REPORT).touch()
        truth = {"files": len(paths), "covered": covered, "total": total}
        (folder / "truth.json").write_text(json.dumps(truth))

    return install.once(f"lcov {megabytes} MB", make) / "tree"
