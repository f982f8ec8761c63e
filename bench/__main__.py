"""Measures knockon beside its peers, and prints Markdown tables.

KNOCKON_BIN names a binary to measure; without it the release binary is built.
Exit status: 0 every target was met, 1 one was missed, 2 something could not be measured.
"""

import argparse
import os
import platform
import sys

from bench import install, table
from bench.areas import BENCHMARKS
from bench.measure import Bench, BenchError


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="bench/run", description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    listing = "\n  ".join(["benchmarks or whole areas (default: all):", *BENCHMARKS])
    parser.add_argument("names", nargs="*", metavar="NAME", help=listing)
    parser.add_argument("--runs", type=int, default=15, help="runs of each command (default: 15)")
    arguments = parser.parse_args()
    if arguments.runs < 1:
        parser.error("--runs must be at least 1")
    for name in arguments.names:
        if not any(is_named(full, name) for full in BENCHMARKS):
            parser.error(f"no benchmark is called {name}; there are {', '.join(BENCHMARKS)}")

    bench = Bench(install.knockon(), arguments.runs)
    load = os.getloadavg()[0]
    rows: list[table.Row] = []
    failed = False
    for full, benchmark in BENCHMARKS.items():
        if arguments.names and not any(is_named(full, name) for name in arguments.names):
            continue
        print(f"{full}…", file=sys.stderr)
        try:
            rows.extend(benchmark(bench))
        except BenchError as error:
            print(f"error: {full}: {error}", file=sys.stderr)
            failed = True
    print(table.render(rows))
    print(f"\n{platform.system()} {platform.machine()}, {os.cpu_count()} cores, ", end="")
    print(f"load {load:.1f} at the start.")
    return 2 if failed else int(not all(row.is_met for row in rows))


def is_named(full: str, name: str) -> bool:
    return f"{full}/".startswith(f"{name}/")


if __name__ == "__main__":
    try:
        sys.exit(main())
    except BenchError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
