"""How long the import graph takes, cold and warm."""

import json
import os
import shutil
import time
from collections.abc import Iterator
from pathlib import Path

from bench import corpora, install
from bench.measure import HERE, Bench, BenchError, Command, output_of
from bench.table import Comparison

# The tools differ in what they call an edge, so these only show that a whole tree was read.
EDGES = {
    "django": range(2_900, 6_000),
    "homeassistant": range(60_000, 150_000),
    "effect": range(6_000, 7_000),
}


def cold_python(bench: Bench) -> Iterator[Comparison]:
    ruff = install.python_tool("ruff==0.17.5") / "ruff"
    for name, tree in [("django", corpora.django()), ("homeassistant", corpora.homeassistant())]:
        own, *peers = bench.measure(
            cold_export(bench, tree, EDGES[name]),
            Command("grimp 3.19", grimp("count", name), tree, int, EDGES[name]),
            Command(
                "ruff 0.17.5",
                [ruff, "analyze", "graph", "--isolated"],
                tree,
                lambda output: sum(map(len, json.loads(output).values())),
                EDGES[name],
            ),
        )
        faster, slower = sorted(peers, key=lambda cost: cost.seconds)
        memory_target = 1 if name == "homeassistant" else None
        yield Comparison(f"Cold graph, {name}", own, faster, 0.3, memory_target)
        yield Comparison(f"Cold graph, {name}", own, slower)


def cold_js(bench: Bench) -> Iterator[Comparison]:
    tree = corpora.effect()
    # The native binary, since the package's own command adds the start of Node.js.
    binary = next(install.node_tool("rev-dep@2.19.1").glob("@rev-dep/*/bin/rev-dep"), None)
    if binary is None:
        raise BenchError("rev-dep has no binary for this platform; name the other benchmarks")
    own, peer = bench.measure(
        cold_export(bench, tree, EDGES["effect"]),
        # It prints the files that nothing imports. With no edges that would be all 625.
        Command("rev-dep 2.19.1", [binary, "entry-points"], tree, count_lines, range(10, 60)),
    )
    yield Comparison("Cold graph, effect", own, peer, 1)


def cold_js_beside_cruiser(bench: Bench) -> Iterator[Comparison]:
    tree = corpora.effect()
    version = output_of(["node", "--version"], tree).strip()
    if int(version.lstrip("v").split(".")[0]) < 22:
        raise BenchError(f"dependency-cruiser needs Node.js 22 or later on PATH, not {version}")
    modules = install.node_tool("dependency-cruiser@18.7.2", "typescript@5.9.3")
    flags = ["--no-config", "--no-cache", "--ts-pre-compilation-deps", "--output-type", "json"]
    own, peer = bench.measure(
        cold_export(bench, tree, EDGES["effect"]),
        Command(
            "dependency-cruiser 18.7.2",
            [modules / ".bin" / "depcruise", *flags, "src"],
            tree,
            lambda output: sum(len(it["dependencies"]) for it in json.loads(output)["modules"]),
            EDGES["effect"],
        ),
    )
    yield Comparison("Cold graph, effect", own, peer, 0.03)


def warm_check(bench: Bench) -> Iterator[Comparison]:
    tree = corpora.homeassistant()
    # Nearly every module depends on this one, so the answer is as large as it gets.
    edited = tree / "homeassistant" / "core.py"
    restore = ["git", "checkout", "--", "."]
    output_of(restore, tree)
    original = edited.read_bytes()

    def edit() -> None:
        edited.write_bytes(original + f"EDITED = {time.time_ns()}\n".encode())

    try:
        own, peer = bench.measure(
            Command(
                "knockon",
                [bench.knockon, "check", "--json"],
                tree,
                lambda output: len(json.loads(output)["affected"]),
                range(5_000, 11_000),
                edit,
            ),
            Command(
                "`git status`",
                ["git", "status"],
                tree,
                lambda output: output.count("homeassistant/core.py"),
                range(1, 2),
                edit,
            ),
        )
    finally:
        output_of(restore, tree)
    yield Comparison("Warm `check`, homeassistant", own, peer, 3)


def scale(bench: Bench) -> Iterator[Comparison]:
    edges = EDGES["homeassistant"]
    large, small = bench.measure(
        cold_export(bench, copies(10), range(edges.start * 10, edges.stop * 10)),
        cold_export(bench, copies(1), edges, "knockon on one copy"),
    )
    yield Comparison("Cold graph, 10 copies of homeassistant", large, small, 12, 12)


def copies(number: int) -> Path:
    """A repository of that many projects, each a copy of homeassistant made of hard links."""
    source = corpora.homeassistant()

    def make(folder: Path) -> None:
        for index in range(number):
            copy = folder / "tree" / f"project{index}" / "homeassistant"
            if index == 0:
                first = shutil.copytree(source / "homeassistant", copy)
            else:
                shutil.copytree(first, copy, copy_function=os.link)
        output_of(["git", "init"], folder / "tree")

    return install.once(f"{number} of {source.parent.name}", make) / "tree"


def cold_export(bench: Bench, tree: Path, edges: range, name: str = "knockon") -> Command:
    def forget() -> None:
        if (tree / ".knockon").exists():
            shutil.rmtree(tree / ".knockon")

    words: list[str | Path] = [bench.knockon, "graph", "export", "--json"]
    return Command(name, words, tree, lambda it: len(json.loads(it)["edges"]), edges, forget)


def grimp(wanted: str, package: str) -> list[str | Path]:
    python = install.python_tool("grimp==3.19") / "python"
    return [python, HERE / "peers" / "grimp_graph.py", wanted, package]


def count_lines(output: str) -> int:
    return len(output.splitlines())
