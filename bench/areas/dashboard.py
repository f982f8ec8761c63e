"""How long the dashboard's views take on a large project, and how much script the first loads."""

import json
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

from bench import corpora, install
from bench.areas.scan import ISOLATED
from bench.measure import HERE, Bench, output_of
from bench.table import Row, meets, ratio_text

PLAYWRIGHT = "playwright==1.66.1"
TIME_TARGET = 3
SCRIPT_TARGET = 300_000
FAILURES = 20


@dataclass(frozen=True)
class ViewTime:
    view: str
    small: float
    large: float

    @property
    def is_met(self) -> bool:
        return meets(self.large / self.small, TIME_TARGET)

    def cells(self) -> dict[str, str]:
        return {
            "View": self.view,
            "The example": f"{self.small * 1000:,.0f} ms",
            "homeassistant": f"{self.large * 1000:,.0f} ms",
            "Time": ratio_text(self.large / self.small, TIME_TARGET),
        }


@dataclass(frozen=True)
class FirstPage:
    script_bytes: int

    @property
    def is_met(self) -> bool:
        return 0 < self.script_bytes <= SCRIPT_TARGET

    def cells(self) -> dict[str, str]:
        target = f"{'target' if self.is_met else '**misses**'} {SCRIPT_TARGET // 1000} KB"
        return {"Page": "Change", "Gzipped script": f"{self.script_bytes / 1000:.0f} KB ({target})"}


def views(bench: Bench) -> Iterator[Row]:
    python = install.python_tool(PLAYWRIGHT) / "python"
    with tempfile.TemporaryDirectory() as folder:
        small, large = Path(folder, "shop"), Path(folder, "homeassistant")
        # Only what git tracks, so nothing that a run left in the example.
        output_of(
            ["git", "checkout-index", "--all", f"--prefix={folder}/"], install.ROOT / "examples"
        )
        Path(folder, "examples", "shop").rename(small)
        install.commit(small)
        output_of(["git", "clone", "--quiet", corpora.homeassistant(), large], install.ROOT)
        fill(bench, small, "src/shop/cart.py")
        # Nearly every module depends on this one, so the answer is as large as it gets.
        fill(bench, large, "homeassistant/core.py")
        pages: list[str | Path] = [python, HERE / "pages.py", bench.knockon, str(bench.runs)]
        measured = json.loads(output_of([*ISOLATED, *pages, small, large], install.ROOT))
    for view, seconds in measured["seconds"].items():
        yield ViewTime(view, *seconds)
    yield FirstPage(measured["script_bytes"]["Change"])


def fill(bench: Bench, tree: Path, edited: str) -> None:
    """Gives the views something to show: a change, coverage of every Python file, failures and an
    artifact. The reports are made up, since the wheel has no tests."""
    with (tree / edited).open("a") as file:
        file.write("EDITED = 1\n")
    with (tree / "lcov.info").open("w") as report:
        for source in sorted(tree.rglob("*.py")):
            lines = range(1, source.read_bytes().count(b"\n") + 1, 2)
            records = "".join(f"DA:{line},{int(line % 40 < 32)}\n" for line in lines)
            report.write(f"SF:{source.relative_to(tree)}\n{records}end_of_record\n")
    suite = ElementTree.Element("testsuite", name="pytest")
    for number in range(FAILURES):
        case = ElementTree.SubElement(suite, "testcase", classname="made_up", name=f"test_{number}")
        failure = ElementTree.SubElement(case, "failure", message=f"ValueError: {number}")
        failure.text = f"{edited}:1: ValueError"
    junit, notes = tree.with_suffix(".xml"), tree.with_suffix(".md")
    ElementTree.ElementTree(suite).write(junit)
    notes.write_text("# Notes\n")
    output_of([bench.knockon, "failures", "import", junit], tree)
    output_of(
        [bench.knockon, "artifacts", "save", edited, "--type", "summary", "--file", notes], tree
    )
