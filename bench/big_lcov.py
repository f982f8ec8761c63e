"""Writes a large LCOV report. A size always gives the same bytes, and no line is repeated."""

import math
import random
from pathlib import Path

AREAS = [
    "accounts",
    "api",
    "auth",
    "billing",
    "cache",
    "catalog",
    "cli",
    "config",
    "export",
    "inbox",
    "jobs",
    "media",
    "orders",
    "reports",
    "search",
    "shipping",
    "storage",
    "sync",
    "ui",
    "webhooks",
]
LAYERS = [
    "adapters",
    "core",
    "handlers",
    "hooks",
    "models",
    "rules",
    "services",
    "util",
    "views",
    "workers",
]
NOUNS = [
    "address",
    "basket",
    "batch",
    "client",
    "cursor",
    "event",
    "filter",
    "invoice",
    "ledger",
    "parcel",
    "policy",
    "queue",
    "quota",
    "record",
    "refund",
    "route",
    "schema",
    "session",
    "token",
    "window",
]
VERBS = [
    "apply",
    "build",
    "check",
    "close",
    "encode",
    "find",
    "format",
    "load",
    "merge",
    "open",
    "parse",
    "save",
    "send",
    "split",
]


def write(report: Path, megabytes: int) -> tuple[list[str], int, int]:
    """Returns the source paths, the covered lines and the measured lines."""
    rng = random.Random(1)
    paths: list[str] = []
    covered = total = 0
    with report.open("wb") as file:
        while file.tell() < megabytes * 1_000_000:
            path, text, hit, measured = section(rng, len(paths))
            file.write(text.encode("ascii"))
            paths.append(path)
            covered += hit
            total += measured
    return paths, covered, total


def section(rng: random.Random, index: int) -> tuple[str, str, int, int]:
    """Return one file's path and text, its covered lines and its measured lines."""
    rand = rng.random  # random() alone is stable across Python versions

    def below(n: int) -> int:
        return int(rand() * n)

    def pick(words: list[str]) -> str:
        return words[below(len(words))]

    path = f"src/{pick(AREAS)}/{pick(LAYERS)}/{pick(NOUNS)}/{pick(VERBS)}_{index}.ts"
    kind = rand()  # a few files are untested, a few fully tested, most in between
    tested = 0.0 if kind < 0.06 else 1.0 if kind < 0.20 else 0.65 + 0.35 * rand()
    functions = 1 + int(-math.log(1.0 - rand()) * 20)
    if rand() < 0.005:
        functions *= 12  # the odd generated giant

    fn, fnda, da, brda = [], [], [], []
    covered = functions_hit = branches_hit = block = 0
    line = 1 + below(15)
    for number in range(functions):
        name = f"{pick(VERBS)}{pick(NOUNS).title()}{number}"
        calls = 1 + int(rand() ** 6 * 20000) if rand() < tested else 0
        functions_hit += calls > 0
        fn.append(f"FN:{line},{name}\n")
        fnda.append(f"FNDA:{calls},{name}\n")
        missed = 0  # lines left in a stretch that never ran
        for _ in range(2 + below(24)):
            count = 0 if missed else calls
            covered += count > 0
            da.append(f"DA:{line},{count}\n")
            if missed:
                missed -= 1
            elif rand() < 0.16:
                first: int | str
                second: int | str
                if count:
                    first = 1 + below(count) if rand() < tested else 0
                    missed = 0 if first else 1 + below(4)
                    second = count - first
                    branches_hit += (first > 0) + (second > 0)
                else:
                    first = second = "-"
                brda.append(f"BRDA:{line},{block},0,{first}\nBRDA:{line},{block},1,{second}\n")
                block += 1
            line += 1 if rand() < 0.7 else 2 + below(3)
        line += 2 + below(6)

    text = "".join(
        [
            f"TN:\nSF:{path}\n",
            *fn,
            *fnda,
            f"FNF:{functions}\nFNH:{functions_hit}\n",
            *da,
            f"LF:{len(da)}\nLH:{covered}\n",
            *brda,
            f"BRF:{2 * block}\nBRH:{branches_hit}\nend_of_record\n",
        ]
    )
    return path, text, covered, len(da)
