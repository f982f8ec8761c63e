"""A module for each area. A benchmark is a function that yields the rows that it measured."""

from collections.abc import Callable, Iterable

from bench.areas import (
    bisect,
    builds,
    coverage,
    dashboard,
    exactness,
    failures,
    graph,
    history,
    large_suite,
    mcp,
    redaction,
    replay,
    run,
    runners,
    scan,
    script_suspects,
    selection,
    verdict,
)
from bench.measure import Bench
from bench.table import Row

BENCHMARKS: dict[str, Callable[[Bench], Iterable[Row]]] = {
    "graph/python": graph.cold_python,
    "graph/js": graph.cold_js,
    "graph/cruiser": graph.cold_js_beside_cruiser,
    "graph/check": graph.warm_check,
    "graph/scale": graph.scale,
    "coverage/summary": coverage.summary,
    "coverage/scale": coverage.scale,
    "run/overhead": run.overhead,
    "run/tracing": run.tracing,
    "history/partial-runs": history.partial_runs,
    "run/large-suite": large_suite.selections,
    "replay/commits": replay.commits,
    "selection/tests": selection.tests,
    "selection/suspects": selection.suspects,
    "selection/script-suspects": script_suspects.suspects,
    "bisect/real-faults": bisect.real_faults,
    "runners/projects": runners.projects,
    "verdict/faults": verdict.faults,
    "failures/import": failures.report,
    "scan/hanging": scan.hanging,
    "scan/interrogate": scan.interrogate,
    "mcp/start": mcp.start,
    "dashboard/views": dashboard.views,
    "exactness/python": exactness.python,
    "exactness/js": exactness.js,
    "redaction/source": redaction.source,
    "builds/compare": builds.compare,
}
