"""How long a client waits for the tool list, from the moment that it starts the server."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import median

from bench import corpora, install
from bench.areas.scan import EVERYTHING, ISOLATED
from bench.mcp_client import Client
from bench.measure import Bench, BenchError, Cost, output_of
from bench.table import Comparison

FEWEST_TOOLS = 13


def start(bench: Bench) -> Iterator[Comparison]:
    script = install.node_tool(EVERYTHING) / EVERYTHING.rpartition("@")[0] / "dist" / "index.js"
    for name, project in [
        ("the example", install.ROOT / "examples" / "shop"),
        ("homeassistant", corpora.homeassistant()),
    ]:
        servers = {
            "knockon": [str(bench.knockon), "--root", str(project), "mcp"],
            "server-everything 2026.8.31": ["node", str(script), "stdio"],
        }
        client = [sys.executable, "-m", __name__, str(bench.runs), json.dumps(servers)]
        costs = json.loads(output_of([*ISOLATED, *client], install.ROOT))
        own, peer = (Cost(server, *costs[server]) for server in servers)
        yield Comparison(f"Start to `tools/list`, {name}", own, peer, 0.1)


def medians(runs: int, servers: dict[str, list[str]]) -> dict[str, list[float]]:
    """The servers take turns, and the first round is not counted."""
    rounds = [
        {name: until_listed(words) for name, words in servers.items()} for _ in range(runs + 1)
    ]
    return {
        name: [median(each[name][part] for each in rounds[1:]) for part in range(3)]
        for name in servers
    }


def until_listed(words: Sequence[str]) -> tuple[float, float, float]:
    """Seconds, CPU seconds and peak bytes."""
    began = time.perf_counter()
    with subprocess.Popen(
        words, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as server:
        tools = Client(server).ask("tools/list", {}).get("tools", ())
        seconds = time.perf_counter() - began
        # The peak in rusage would start from this process's own.
        status = Path(f"/proc/{server.pid}/status").read_text()
        server.kill()
        usage = os.wait4(server.pid, 0)[2]
    if len(tools) < FEWEST_TOOLS:
        raise BenchError(f"{words[0]} lists only {len(tools)} tools")
    peak = int(status.partition("VmHWM:")[2].split()[0]) * 1024
    return seconds, usage.ru_utime + usage.ru_stime, peak


if __name__ == "__main__":
    print(json.dumps(medians(int(sys.argv[1]), json.loads(sys.argv[2]))))
