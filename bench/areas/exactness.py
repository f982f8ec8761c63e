"""Whether knockon finds the edges that other tools find."""

import json
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from bench import corpora, install
from bench.areas.graph import grimp
from bench.measure import HERE, Bench, BenchError, output_of

Edges = set[tuple[str, str]]


@dataclass(frozen=True)
class Agreement:
    corpus: str
    referee: str
    edges: int
    missing: int
    extra: int
    allows_extra: bool

    @property
    def is_met(self) -> bool:
        return self.missing == 0 and (self.allows_extra or self.extra == 0)

    def cells(self) -> dict[str, str]:
        target = "none missing" if self.allows_extra else "the same edges"
        return {
            "Corpus": self.corpus,
            "Referee": self.referee,
            "Its edges": f"{self.edges:,}",
            "Missing in knockon": f"{self.missing:,}",
            "Only in knockon": f"{self.extra:,}",
            "Target": target if self.is_met else f"**misses** {target}",
        }


def python(bench: Bench) -> Iterator[Agreement]:
    for name, tree in [("django", corpora.django()), ("homeassistant", corpora.homeassistant())]:
        pairs = map(str.split, output_of(grimp("edges", name), tree).splitlines())
        theirs = {(importer, imported) for importer, imported in pairs}
        ours = {(module(importer), module(imported)) for importer, imported in edges(bench, tree)}
        yield compare(name, "grimp 3.19", ours, theirs, allows_extra=True)


def js(bench: Bench) -> Iterator[Agreement]:
    modules = install.node_tool("typescript@5.9.3")
    for name, tree in [("rxjs", corpora.rxjs()), ("effect", corpora.effect())]:
        referee = HERE / "peers" / "typescript-edges.mjs"
        output = output_of(["node", referee, modules, "src", name], tree)
        theirs = {(importer, imported) for importer, imported in json.loads(output)}
        yield compare(name, "TypeScript 5.9.3", edges(bench, tree), theirs, allows_extra=False)


def compare(corpus: str, referee: str, ours: Edges, theirs: Edges, allows_extra: bool) -> Agreement:
    # knockon keeps no edge from a file to itself.
    theirs = {(importer, imported) for importer, imported in theirs if importer != imported}
    if not theirs:
        raise BenchError(f"{referee} found no edge in {corpus}")
    missing, extra = theirs - ours, ours - theirs
    for label, wrong in [("missing", missing), ("extra", set() if allows_extra else extra)]:
        for importer, imported in sorted(wrong)[:10]:
            print(f"{label} in {corpus}: {importer} -> {imported}", file=sys.stderr)
    return Agreement(corpus, referee, len(theirs), len(missing), len(extra), allows_extra)


def edges(bench: Bench, tree: Path) -> Edges:
    graph = json.loads(output_of([bench.knockon, "graph", "export", "--json"], tree))
    return {(edge["from"], edge["to"]) for edge in graph["edges"]}


def module(path: str) -> str:
    return path.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
