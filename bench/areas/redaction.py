"""How much code redaction masks in source that holds no secret, so that every mask is false.

KNOCKON_BENCH_FOLDERS names other folders to measure, separated as in PATH.
"""

import os
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from bench import install
from bench.mcp_client import Client
from bench.measure import Bench, BenchError

MASK = "[redacted]"
WHEELS = ["sqlparse==0.6.1", "pygments==2.21.1", "pyyaml==6.0.5"]
PACKAGES = ["acorn@8.19.2"]


@dataclass(frozen=True)
class FalseMasks:
    corpus: str
    lines: int
    masked: int

    @property
    def is_met(self) -> bool:
        return self.masked == 0

    def cells(self) -> dict[str, str]:
        return {
            "Source": self.corpus,
            "Lines": f"{self.lines:,}",
            "Lines masked": f"{self.masked:,}",
            "Target": "none" if self.is_met else "**misses** none",
        }


def source(bench: Bench) -> Iterator[FalseMasks]:
    if named := os.environ.get("KNOCKON_BENCH_FOLDERS"):
        folders = {name: Path(name).resolve() for name in named.split(os.pathsep)}
    else:
        folders = {pin: install.wheel(pin) for pin in WHEELS}
        folders |= {pin: install.npm_package(pin) for pin in PACKAGES}
    for name, folder in folders.items():
        lines = [(uri, line) for uri, text in resources(bench, folder) for line in text.split("\n")]
        if not lines:
            raise BenchError(f"{folder} has no source that knockon reads")
        masked = [(uri, line) for uri, line in lines if MASK in line]
        for uri, line in masked[:20]:
            print(f"masked in {uri}: {line.strip()[:120]}", file=sys.stderr)
        yield FalseMasks(name, len(lines), len(masked))


def resources(bench: Bench, folder: Path) -> Iterator[tuple[str, str]]:
    """Each source file as an MCP client gets it. One that is withheld whole is left out."""
    words = [str(bench.knockon), "--root", str(folder), "mcp"]
    pipe = subprocess.PIPE
    with subprocess.Popen(words, stdin=pipe, stdout=pipe, encoding="utf-8") as server:
        ask = Client(server).ask
        asked: dict[str, str] | None = {}
        while asked is not None:
            page = ask("resources/list", asked)
            for uri in (resource["uri"] for resource in page.get("resources", ())):
                for content in ask("resources/read", {"uri": uri}).get("contents", ()):
                    yield uri, content["text"].removesuffix("\n")
            asked = {"cursor": page["nextCursor"]} if page.get("nextCursor") else None
