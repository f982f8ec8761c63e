"""Reports of any size, a look into the history, and a cap on what a command may use."""

import gzip
import json
import sqlite3
import sys
from contextlib import closing

from support import KNOCKON

HISTORY = ".knockon/history.db"
APP = {"app.py": "ANSWER = 42\n", "test_app.py": "import app\n", "pytest.ini": "[pytest]\n"}

# A small process of its own, because a child's peak memory starts from its parent's.
CAP = """
import os, resource, sys
megabytes, *command = sys.argv[1:]
resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
resource.setrlimit(resource.RLIMIT_AS, (4 << 30, 4 << 30))
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
_, status, used = os.wait4(os.posix_spawn(command[0], command, os.environ), 0)
if used.ru_maxrss >> 10 > int(megabytes):
    sys.exit(f"it took {used.ru_maxrss >> 10} MB")
sys.exit(os.waitstatus_to_exitcode(status))
"""


def capped(project, *args, megabytes=200, **options):
    """The answer of `knockon --json`, which gets a minute of CPU and `megabytes` of memory."""
    command = [sys.executable, "-S", "-c", CAP, str(megabytes), KNOCKON, "--json", *args]
    # Each thread reserves address space for its stack.
    return json.loads(project.spawn(command, env={"RAYON_NUM_THREADS": "2"}, **options).stdout)


def junit(name, tests=3):
    """A report that no other `name` gives. Its first test fails."""
    failure = f'<failure message="{name} broke"/>'
    cases = (
        f'<testcase classname="test_app" name="test_{n}">{"" if n else failure}</testcase>'
        for n in range(tests)
    )
    return f'<testsuite name="pytest">{"".join(cases)}</testsuite>'


def run_ids(project):
    return {run["id"] for run in project.json("runs", "list")["runs"]}


def whole_runs(project, tests, unmeasured=None):
    """The ids of the history's runs, each of which must have had all of its `tests`. The newest
    still holds their results. If `unmeasured` is given, all other runs must hold the coverage of
    app.py."""
    export = project.root.with_name("whole.gz")
    project.run("runs", "export", export)
    with closing(sqlite3.connect(project.root / HISTORY)) as history:
        assert history.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        assert history.execute("PRAGMA foreign_key_check").fetchall() == []
    records = map(json.loads, gzip.decompress(export.read_bytes()).splitlines())
    runs = [record["run"] for record in records if "run" in record]
    assert {run["about"]["passed"] + run["about"]["failed"] for run in runs} == {tests}
    assert max(len(run["results"]) for run in runs) == tests
    if unmeasured is not None:
        measured = [run["coverage"] for run in runs if run["about"]["id"] not in unmeasured]
        assert {it["coverage"]["files"]["app.py"]["covered"] for it in measured} == {"1"}
    ids = {run["about"]["id"] for run in runs}
    assert ids == run_ids(project)
    return ids
