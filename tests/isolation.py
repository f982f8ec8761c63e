"""Keeps the tests that scan a machine inside scripts/isolated, away from the real one.

These are the tests in test_scan*.py and those marked `isolated`.
"""

import os
import signal
import time
from contextlib import suppress
from pathlib import Path

import pytest

from support import TIMEOUT, lacking


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.name.startswith("test_scan"):
            item.add_marker("isolated")


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    """Refuses before any fixture can start a server."""
    if not item.get_closest_marker("isolated"):
        return
    if not is_isolated():
        lacking("it scans the machine: run it with scripts/test, on Linux")
    if "PYTEST_XDIST_WORKER" in os.environ:
        lacking("it would see the servers of other tests: run it without xdist")


@pytest.fixture(autouse=True)
def no_leftover_processes(request):
    """Ends what an isolated test left running, which the next one's scan would find."""
    if not request.node.get_closest_marker("isolated"):
        yield
        return
    before = living_processes()
    yield
    deadline = time.monotonic() + TIMEOUT
    while left := living_processes() - before:
        assert time.monotonic() < deadline, f"the processes {left} cannot be ended"
        for pid in left:
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        time.sleep(0.01)


def is_isolated():
    """Whether this process is in the very process table that scripts/isolated made."""
    made = os.environ.get("KNOCKON_ISOLATED")
    return bool(made) and made == str(Path("/proc/self/ns/pid").readlink())


def living_processes():
    """The pids in the process table, without zombies."""
    pids = set()
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            if not stat.read_bytes().rpartition(b") ")[2].startswith(b"Z"):
                pids.add(int(stat.parent.name))
    return pids
