"""`knockon run --watch`."""

import json
import signal
import subprocess
import time
from contextlib import contextmanager

from test_bisect import has_ended, wait_until
from test_stop_hook import FILES, LIB, starts

from support import KNOCKON, TIMEOUT

# Long enough for another run to start, if one would.
QUIET_SECONDS = 3


@contextmanager
def watching(project):
    """Gives a function that waits for the next verdict."""
    log = project.root.with_name("verdicts")
    command, seen = [KNOCKON, "--json", "run", "--watch"], []

    def next_verdict():
        wait_until(lambda: log.read_text().count("\n") > len(seen))
        seen.append(json.loads(log.read_text().splitlines()[len(seen)]))
        return seen[-1]["verdict"]

    with (
        log.open("w") as out,
        subprocess.Popen(command, cwd=project.root, env=project.env, stdout=out) as running,
    ):
        try:
            yield next_verdict
        finally:
            running.send_signal(signal.SIGINT)
    assert running.returncode == -signal.SIGINT


def save(project, text):
    project.write({"../draft": text})
    project.root.with_name("draft").replace(project.root / "lib.py")


def test_each_save_runs_what_is_pending_and_a_newer_one_drops_the_run(project):
    project.commit(FILES)
    started = project.root.with_name("started")
    hang = f"import os, time; open({str(started)!r}, 'w').write(str(os.getpid()))"
    hang += f"; time.sleep({TIMEOUT})"
    with watching(project) as next_verdict:
        assert (next_verdict(), starts(project)) == ("pass", 1)
        save(project, LIB.replace("// 10", "// 5"))
        assert next_verdict() == "fail"
        save(project, LIB.replace("base = 2", hang))
        wait_until(lambda: started.exists() and started.read_text())
        save(project, LIB.replace("base = 2", "base = 1 + 1"))
        assert next_verdict() == "pass"
        assert has_ended(started.read_text())
    assert all(run["complete"] for run in project.json("runs", "list")["runs"])


def test_tests_that_write_a_file_do_not_start_themselves_for_ever(project):
    writer = "import time\nopen('stamp.txt', 'w').write(str(time.time()))\n"
    project.commit(FILES | {"conftest.py": writer})
    with watching(project) as next_verdict:
        for _ in range(4):
            next_verdict()
        time.sleep(QUIET_SECONDS)
        assert starts(project) == 4
        save(project, LIB.replace("// 10", "// 5"))
        next_verdict()
        assert project.json("failures", "list")["failures"][0]["test_name"].endswith("test_tax")


def test_a_data_file_that_is_saved_during_two_runs_in_a_row_gets_a_third(project):
    test = """
import os, time

def test_rate():
    rate = open("rate.txt").read()
    open(f"../read {rate}", "w").close()
    while not os.path.exists(f"../go on {rate}"):
        time.sleep(0.02)
    assert rate != "0"
"""
    project.commit({".gitignore": ".pytest_cache\n", "rate.txt": "2", "test_rate.py": test})
    with watching(project) as next_verdict:
        for old, new in "21", "10":
            wait_until(project.root.with_name(f"read {old}").exists)
            project.write({"rate.txt": new, f"../go on {old}": ""})
            assert next_verdict() == "unknown"
        project.write({"../go on 0": ""})
        assert next_verdict() == "fail"
