"""The command under `knockon run` has the user's streams, terminal, signals and exit status."""

import json
import os
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress

import pytest

from support import KNOCKON, TIMEOUT

posix = pytest.mark.skipif(os.name != "posix", reason="needs signals and terminals")

WAITS = """\
import os, time

def test_first():
    pass

def test_waits():
    print("waiting", os.getpid(), flush=True)
    time.sleep(170)
"""
# Counts its interrupts for longer than knockon waits before it passes one on.
COUNTS = """\
import os, signal, time
seen = []
signal.signal(signal.SIGINT, lambda *_: seen.append(1))
print("waiting", all(map(os.isatty, (0, 1, 2))), flush=True)
while not seen:
    time.sleep(0.01)
time.sleep(1)
raise SystemExit(40 + len(seen))
"""


@contextmanager
def started(project, *command, **streams):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(
        command, cwd=project.root, env=project.env, start_new_session=True, **(pipes | streams)
    ) as process:
        try:
            yield process
        finally:
            if process.poll() is None and os.name == "posix":
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)


def waiting(stream):
    return next(line for line in stream if b"waiting" in line).split()[-1]


def test_bytes_arguments_and_status_pass_through(project):
    script = (
        "import sys; sys.stdout.buffer.write(sys.stdin.buffer.read()); "
        "print(sys.argv[1:], file=sys.stderr); sys.exit(42)"
    )
    words = ["--json", "", "a b", "$HOME", "--"]
    with started(project, KNOCKON, "run", sys.executable, "-c", script, *words) as process:
        out, errors = process.communicate(b"\xff\x1b[31m\r\n", TIMEOUT)
    assert (process.returncode, out) == (42, b"\xff\x1b[31m\r\n")
    assert errors.decode().startswith(str(words))


@posix
@pytest.mark.parametrize(
    ("target", "name", "status"),
    [
        ("knockon", "SIGINT", 2),
        ("knockon", "SIGTERM", -15),
        ("group", "SIGTERM", -15),
        ("pytest", "SIGKILL", 137),
    ],
)
def test_killed_run_is_recorded_as_incomplete(project, target, name, status):
    project.commit({"test_waits.py": WAITS})
    with started(project, KNOCKON, "--json", "run", "--", "pytest", "-s") as process:
        pids = {"pytest": int(waiting(process.stderr)), "knockon": process.pid}
        os.kill(pids.get(target, -process.pid), getattr(signal, name))
        out, _ = process.communicate(timeout=TIMEOUT)
    [run] = json.loads(out)["runs"]
    assert (process.returncode, run["passed"], run["complete"]) == (status, 1, False)
    assert name in run["warnings"][-1]["message"]


@posix
def test_command_has_the_terminal_and_gets_ctrl_c_once(project):
    ours, theirs = os.openpty()
    login = "import os, sys; os.login_tty(0); os.execv(sys.argv[1], sys.argv[1:])"
    command = [sys.executable, "-c", login, KNOCKON, "run", "--", sys.executable, "-c", COUNTS]
    with started(project, *command, stdin=theirs) as process, os.fdopen(ours, "r+b", 0) as terminal:
        os.close(theirs)
        assert waiting(terminal) == b"True"
        terminal.write(b"\x03")
        assert process.wait(TIMEOUT) == 41


@posix
def test_interrupt_stops_the_suites_that_follow(project):
    project.commit({"a/pytest.ini": "[pytest]\naddopts = -s", "a/test_a.py": WAITS})
    project.commit({"b/pytest.ini": "[pytest]", "b/test_b.py": "def test_b(): pass"})
    with started(project, KNOCKON, "--json", "run") as process:
        waiting(process.stderr)
        process.send_signal(signal.SIGINT)
        out, _ = process.communicate(timeout=TIMEOUT)
    assert [run["suite"] for run in json.loads(out)["runs"]] == ["pytest:a"]
    assert process.returncode == -signal.SIGINT


@posix
def test_signal_that_nohup_ignores_stays_ignored(project):
    script = "import signal; print(signal.getsignal(signal.SIGHUP) == signal.SIG_IGN)"
    done = project.spawn(["nohup", KNOCKON, "run", "--", sys.executable, "-c", script])
    assert done.stdout == "True\n"
