"""What probing MCP servers costs. Every command runs in scripts/isolated, away from real ones."""

import json
import tempfile
from collections.abc import Iterator
from pathlib import Path
from shlex import join

from bench import install
from bench.measure import Bench, BenchError, Command, output_of
from bench.table import Comparison

INSPECTOR = "@modelcontextprotocol/inspector@2.12.0"
EVERYTHING = "@modelcontextprotocol/server-everything@2026.8.31"
ISOLATED = [install.ROOT / "scripts" / "isolated"]
ACTIVE = ["scan", "--json", "--mode", "active"]


def hanging(bench: Bench) -> Iterator[Comparison]:
    """The time limit is short, so that it hides little of the cost of each server."""

    def silent(output: str) -> int:
        return sum("no answer" in server["errors"][0] for server in json.loads(output)["servers"])

    def scan(name: str, servers: int, folder: Path) -> Command:
        # Equal commands would be one server.
        commands = [f"--command=sleep {600 + number}" for number in range(servers)]
        words: list[str | Path] = [bench.knockon, *ACTIVE, "--timeout", "1", *commands]
        return Command(name, words, folder, silent, range(servers, servers + 1), within=ISOLATED)

    with tempfile.TemporaryDirectory() as folder:
        many, one = bench.measure(
            scan("knockon", 20, Path(folder)), scan("knockon on one", 1, Path(folder))
        )
    yield Comparison("`scan`, 20 servers that hang", many, one, 1.5)


def interrogate(bench: Bench) -> Iterator[Comparison]:
    version = output_of(["node", "--version"], install.ROOT).strip()
    if int(version.lstrip("v").split(".")[0]) < 22:
        raise BenchError(f"the MCP Inspector needs Node.js 22 or later on PATH, not {version}")
    modules = install.node_tool(INSPECTOR, EVERYTHING)
    server = ["node", str(modules / EVERYTHING.rpartition("@")[0] / "dist" / "index.js"), "stdio"]

    def items(output: str) -> int:
        [found] = json.loads(output)["servers"]
        lists = ("tools", "resources", "resource_templates", "prompts")
        return sum(len(found[name]) for name in lists)

    with tempfile.TemporaryDirectory() as folder:
        own, peer = bench.measure(
            Command(
                "knockon",
                [bench.knockon, *ACTIVE, "--interrogate", "--command", join(server)],
                Path(folder),
                items,
                range(26, 27),
                within=ISOLATED,
            ),
            Command(
                "MCP Inspector 2.12.0",
                [modules / ".bin" / "mcp-inspector", "--cli", *server, "--method", "tools/list"],
                Path(folder),
                lambda output: len(json.loads(output)["tools"]),
                # The server offers more tools to a client that declares capabilities.
                range(13, 20),
                within=ISOLATED,
            ),
        )
    yield Comparison("`scan --interrogate`, server-everything", own, peer, 1)
