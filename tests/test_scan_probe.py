"""What an active scan makes of programs on stdio, and that none of them outlives it."""

import json
import shlex
import signal
import subprocess
import time

import pytest
from isolation import living_processes
from probing import counts, piped, probe, probe_declared, the_error
from servers.answers import TOOLS

from support import KNOCKON, TIMEOUT

# One in the child's group, one in a session of its own, one of those with no environment either,
# and a daemon whose parent is gone.
OFFSPRING = (
    "trap '' TERM; sleep 600 & setsid sleep 600 & env -i setsid sleep 600 & (setsid sleep 600 &);"
    " touch started"
)


def received(project):
    return [json.loads(line) for line in project.read("received.jsonl").splitlines()]


def methods(project):
    return {message.get("method") for message in received(project)}


def wait_until(condition):
    deadline = time.monotonic() + TIMEOUT
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.mark.parametrize(
    ("kind", "version"),
    [("modern", "2026-07-28"), *((kind, "2025-03-26") for kind in ("legacy", "dying", "noisy"))],
)
def test_a_server_of_one_era_is_read_across_pages(project, kind, version):
    server = probe(project, piped(kind), "--interrogate")
    assert (server["confirmed"], server["protocol_version"]) == (True, version)
    assert (server["server_name"], server["server_version"]) == ("scripted", "1.2")
    assert (counts(server), server["errors"]) == ([5, 3, 1, 3], [])
    assert server["interrogation_successful"]
    assert server["resource_templates"][0]["parameters"] == ["path", "from", "to"]
    assert server["prompts"][0]["arguments"][0]["required"]
    opening = {"server/discover", "initialize", "notifications/initialized", None}
    assert all(method.endswith("/list") for method in methods(project) - opening)


@pytest.mark.parametrize("kind", ["stalling", "single"])
def test_a_server_that_ignores_the_modern_request_is_confirmed(project, kind):
    server = probe(project, piped(kind), "--timeout", "4")
    assert (server["confirmed"], server["errors"]) == (True, [])


def test_a_refusal_that_only_mcp_defines_confirms(project):
    server = probe(project, piped("future"))
    assert server["confirmed"]
    assert "-32022" in the_error(server)
    assert "2099-01-01" in json.dumps(received(project))


def test_lists_are_asked_for_only_on_request(project):
    server = probe(project, piped("legacy"))
    assert (server["confirmed"], server["interrogation_attempted"]) == (True, False)
    assert methods(project) <= {"server/discover", "initialize", "notifications/initialized"}


@pytest.mark.parametrize(
    ("kind", "flags", "expected"),
    [
        ("tools-only", [], [5, 0, 0, 0]),
        ("no-templates", [], [5, 3, 0, 3]),
        ("legacy", ["--no-tools", "--no-templates"], [0, 3, 0, 3]),
        ("legacy", ["--no-resources", "--no-prompts"], [5, 0, 1, 0]),
    ],
)
def test_only_lists_that_are_offered_and_wanted_are_read(project, kind, flags, expected):
    server = probe(project, piped(kind), "--interrogate", *flags)
    assert (counts(server), server["errors"]) == (expected, [])


def test_caps_shorten_the_lists_but_not_the_context_cost(project):
    caps = ["--max-tools", "1", "--max-resources", "2", "--max-prompts", "3"]
    server = probe(project, piped("legacy"), "--interrogate", *caps)
    assert (counts(server), server["truncated"]) == ([1, 2, 1, 3], ["tools", "resources"])
    assert server["context_cost"]["bytes"] == len(json.dumps(TOOLS, separators=(",", ":")))


@pytest.mark.parametrize(
    ("command", "limit", "error"),
    [
        (["cat"], "0.3", "no answer within"),
        (["sleep", "600"], "0.3", "no answer within"),
        (["sh", "-c", "echo Welcome; exec sleep 600"], "0.3", "within 0.3s (--timeout"),
        (["sh", "-c", "yes >&2"], "0.3", "no answer within"),
        (["yes", "x" * 200], "90", "over 8 MiB"),
        (["cat", "/dev/zero"], "90", "over 8 MiB"),
        (["sh", "-c", "echo no settings >&2; exit 3"], "90", "3); stderr: no settings"),
        (["no-such-program"], "90", "no such program"),
        (piped("not-mcp"), "90", "not an MCP handshake"),
        (piped("refusing"), "90", "-32601"),
    ],
)
def test_what_is_no_server_costs_one_error(project, command, limit, error):
    server = probe(project, command, "--timeout", limit)
    assert not server["confirmed"]
    assert error in the_error(server)


@pytest.mark.parametrize(
    ("kind", "limit", "error"),
    [
        ("endless", "90", "after 1000 pages"),
        ("circular", "90", "repeated a cursor"),
        ("mute-lists", "0.3", "no answer within 0.3s (--interrogation-timeout"),
    ],
)
def test_lists_that_never_end_cost_one_error(project, kind, limit, error):
    server = probe(project, piped(kind), "--interrogate", "--interrogation-timeout", limit)
    assert (server["confirmed"], server["interrogation_successful"]) == (True, False)
    assert error in the_error(server)


def test_what_was_read_before_a_crash_is_kept(project):
    server = probe(project, piped("crashing"), "--interrogate")
    assert (counts(server), server["interrogation_successful"]) == ([5, 0, 0, 0], False)
    assert the_error(server).startswith("resources/list: exited")
    assert the_error(server).endswith("Error: no database")


def test_servers_are_probed_at_once(project):
    """None answers before all have started."""
    wait = 'touch "up$0"; until set -- up*; [ $# = 20 ]; do sleep 0.1; done; exec '
    script = wait + shlex.join(piped("modern"))
    entries = {f"s{n}": {"command": "sh", "args": ["-c", script, str(n)]} for n in range(20)}
    servers = probe_declared(project, entries).values()
    assert [server["confirmed"] for server in servers] == [True] * 20


def test_a_child_gets_its_own_variables_and_folder(project):
    project.write({"own/keep": ""})
    command, *args = piped("modern")
    entry = {"command": command, "args": args, "cwd": str(project.root / "own")}
    entries = {
        "own": entry | {"env": {"OWN": "declared"}},
        "other": {"command": "true", "env": {"OTHER": "not for it"}},
    }
    assert probe_declared(project, entries, env={"CLOUD_KEY": "not for it"})["own"]["confirmed"]
    seen = json.loads(project.read("own/environment.json"))
    assert (seen["OWN"], seen["HOME"]) == ("declared", project.env["HOME"])
    assert set(seen) <= {"OWN", "HOME", "PATH", "TERM", "TMPDIR", "LC_CTYPE", "KNOCKON_PROBE"}


@pytest.mark.parametrize(
    ("script", "limit"),
    [
        pytest.param(f"{OFFSPRING}; wait", "1", id="time-out"),
        pytest.param(f"{OFFSPRING}; exec {shlex.join(piped('modern'))}", "90", id="ok"),
        pytest.param("setsid sleep 600 >/dev/null 2>&1 & touch started", "90", id="early exit"),
    ],
)
def test_no_descendant_outlives_the_scan(project, script, limit):
    before = living_processes()
    probe(project, ["sh", "-c", script], "--timeout", limit)
    assert (project.root / "started").exists()
    wait_until(lambda: living_processes() <= before)


@pytest.mark.parametrize(
    ("number", "script"),
    [
        *((it, f"{OFFSPRING}; wait") for it in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)),
        (signal.SIGKILL, "touch started; exec sleep 600"),
    ],
    ids=["SIGINT", "SIGTERM", "SIGHUP", "SIGKILL"],
)
def test_no_descendant_outlives_a_signal(project, number, script):
    project.write({"server.sh": script})
    before = living_processes()
    flags = ["--mode", "active", "--timeout", "300", "--command", "sh server.sh"]
    scan = subprocess.Popen([KNOCKON, "scan", *flags], cwd=project.root, env=project.env)
    wait_until((project.root / "started").exists)
    scan.send_signal(number)
    assert scan.wait(TIMEOUT) == (-number if number == signal.SIGKILL else 2)
    wait_until(lambda: living_processes() <= before)
