"""Usage: pages.py KNOCKON RUNS PROJECT...  Times the dashboard's views, and prints JSON.

It opens the Servers view, which scans the machine, so it runs only inside scripts/isolated.
"""

import json
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from statistics import median

from playwright.sync_api import Browser, sync_playwright

VIEWS = {
    "Change": "/",
    "Graph": "/graph",
    "Coverage": "/coverage",
    "Failures": "/failures",
    "Artifacts": "/artifacts",
    "Servers": "/servers",
}
PATIENCE_MS = 120_000
# An answer may bring a part that asks for more, so the page must stay idle for three frames.
USABLE = """new Promise((done) => {
    let idle = 0;
    (function look() {
        const busy = document.querySelector('[aria-busy="true"]');
        idle = document.querySelector("h1") && !busy ? idle + 1 : 0;
        if (idle === 3) done(performance.now() / 1000);
        else if (performance.now() > %d) done(null);
        else requestAnimationFrame(look);
    })();
})"""
SCRIPT_BYTES = """performance.getEntriesByType("resource")
    .filter((entry) => entry.name.endsWith(".js"))
    .reduce((sum, entry) => sum + entry.encodedBodySize, 0)"""


def main(knockon: str, runs: str, *projects: str) -> None:
    if os.environ.get("KNOCKON_ISOLATED") != str(Path("/proc/self/ns/pid").readlink()):
        sys.exit("pages.py scans the machine: run it through `bench/run dashboard`")
    program = shutil.which("chromium") or sys.exit("chromium is not on PATH; install it")
    seconds, script_bytes = {}, {}
    with ExitStack() as stack:
        servers = [stack.enter_context(serving(knockon, project)) for project in projects]
        playwright = stack.enter_context(sync_playwright())
        browser = playwright.chromium.launch(executable_path=program, args=["--disable-gpu"])
        for view, path in VIEWS.items():
            # The first round fills the servers' caches, and is not counted.
            rounds = [
                [load(browser, it, view, path) for it in servers] for _ in range(int(runs) + 1)
            ]
            samples = zip(*rounds[1:], strict=True)
            seconds[view] = [median(time for time, _ in loads) for loads in samples]
            script_bytes[view] = max(size for _, size in rounds[-1])
    print(json.dumps({"seconds": seconds, "script_bytes": script_bytes}))


@contextmanager
def serving(knockon: str, project: str) -> Iterator[dict[str, str]]:
    words = [knockon, "--json", "serve", "--port", "0", "--until-stdin-closes"]
    pipe = subprocess.PIPE
    with subprocess.Popen(words, cwd=project, stdin=pipe, stdout=pipe) as server:
        assert server.stdout
        yield json.loads(server.stdout.readline())


def load(browser: Browser, server: dict[str, str], view: str, path: str) -> tuple[float, int]:
    """The seconds until a view is usable in a tab with no cache, and its bytes of script."""
    with browser.new_context(viewport={"width": 1360, "height": 900}) as context:
        page = context.new_page()
        faults: list[str] = []
        page.on("pageerror", lambda error: faults.append(error.message))
        page.on("console", lambda it: faults.append(it.text) if it.type == "error" else None)
        page.goto(f"{server['url']}{path}#token={server['token']}", wait_until="commit")
        seconds = page.evaluate(USABLE % PATIENCE_MS)
        if seconds is None or faults or view.lower() not in page.title().lower():
            sys.exit(f"the {view} view did not load: {faults or page.inner_text('body')[:500]}")
        return seconds, page.evaluate(SCRIPT_BYTES)


if __name__ == "__main__":
    main(*sys.argv[1:])
