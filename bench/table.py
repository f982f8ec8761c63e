"""The rows that benchmarks yield, and their Markdown. Each kind of row makes one table."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from bench.measure import Cost


class Row(Protocol):
    @property
    def is_met(self) -> bool: ...

    def cells(self) -> dict[str, str]:
        """The text under each heading."""


@dataclass(frozen=True)
class Comparison:
    """knockon beside a peer. A target is the greatest ratio that is allowed."""

    work: str
    own: Cost
    peer: Cost
    time_target: float | None = None
    memory_target: float | None = None

    @property
    def time(self) -> float:
        return self.own.seconds / self.peer.seconds

    @property
    def memory(self) -> float:
        return self.own.peak_bytes / self.peer.peak_bytes

    @property
    def is_met(self) -> bool:
        return meets(self.time, self.time_target) and meets(self.memory, self.memory_target)

    def cells(self) -> dict[str, str]:
        return {
            "Work": self.work,
            "knockon": cost_text(self.own),
            "Peer": self.peer.name,
            "Its cost": cost_text(self.peer),
            "Time": ratio_text(self.time, self.time_target),
            "CPU": ratio_text(self.own.cpu_seconds / self.peer.cpu_seconds, None),
            "Memory": ratio_text(self.memory, self.memory_target),
        }


def render(rows: Sequence[Row]) -> str:
    tables: dict[tuple[str, ...], list[str]] = {}
    for cells in (row.cells() for row in rows):
        head = [line(*cells), line(*["---"] * len(cells))]
        tables.setdefault(tuple(cells), head).append(line(*cells.values()))
    return "\n\n".join("\n".join(lines) for lines in tables.values())


def line(*cells: str) -> str:
    return f"| {' | '.join(cells)} |"


def meets(ratio: float, target: float | None) -> bool:
    return target is None or ratio <= target


def cost_text(cost: Cost) -> str:
    return f"{cost.seconds * 1000:,.0f} ms, {cost.peak_bytes / 2**20:,.0f} MiB"


def ratio_text(ratio: float, target: float | None) -> str:
    text = f"{ratio:.{3 if ratio < 0.1 else 2}f}x"
    if target is None:
        return text
    return f"{text} ({'target' if meets(ratio, target) else '**misses**'} {target:g}x)"
