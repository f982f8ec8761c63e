"""An active scan finds, confirms and describes servers on the official SDKs, and knockon itself."""

import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

import pytest
from probing import SERVERS, counts, probe, probe_declared, scan

from support import KNOCKON, ROOT, TIMEOUT, need, need_node_modules

EVERYTHING = ROOT / "node_modules/@modelcontextprotocol/server-everything/dist/index.js"
MODERN = "2026-07-28"


@contextmanager
def listening(project, command, port):
    env = project.env | {"PORT": str(port)}
    with subprocess.Popen(command, env=env, stdin=subprocess.DEVNULL) as process:
        try:
            deadline = time.monotonic() + TIMEOUT
            while True:
                with suppress(ConnectionRefusedError):
                    socket.create_connection(("127.0.0.1", port)).close()
                    break
                assert process.poll() is None
                assert time.monotonic() < deadline
                time.sleep(0.02)
            yield process
        finally:
            process.kill()


def found_running(project):
    flags = ["--mode", "both", "--sources", "process,network", "--interrogate"]
    [server] = [server for server in scan(project, *flags) if server["confirmed"]]
    return server


def test_server_everything_is_found_in_a_configuration(project):
    need_node_modules(ROOT)
    entry = {"command": need("node"), "args": [str(EVERYTHING), "stdio"]}
    server = probe_declared(project, {"everything": entry}, "--interrogate")["everything"]
    assert (server["confirmed"], server["transport"], server["confidence"]) == (True, "stdio", 1)
    assert (counts(server), server["errors"]) == ([13, 7, 2, 4], [])


@pytest.mark.parametrize(
    ("mode", "transport", "path"), [("streamableHttp", "http", "/mcp"), ("sse", "sse", "/sse")]
)
def test_server_everything_is_found_by_its_socket(project, mode, transport, path):
    need_node_modules(ROOT)
    with listening(project, [need("node"), EVERYTHING, mode], 3001) as process:
        server = found_running(project)
    assert (server["transport"], server["pid"]) == (transport, process.pid)
    assert server["url"].endswith(f":3001{path}")
    assert (counts(server), server["errors"]) == ([13, 7, 2, 4], [])


def check_python_server(server):
    assert (server["server_name"], server["protocol_version"]) == ("on-the-sdk", MODERN)
    [tool] = server["tools"]
    assert (tool["required_parameters"], tool["optional_parameters"]) == (["a"], ["b"])
    assert server["resource_templates"][0]["parameters"] == ["title"]
    assert server["errors"] == []


def test_the_python_sdk_on_stdio(project):
    command = [sys.executable, SERVERS / "python_sdk.py"]
    check_python_server(probe(project, command, "--interrogate"))


def test_the_python_sdk_is_found_by_its_socket(project):
    with listening(project, [sys.executable, SERVERS / "python_sdk.py", "3002"], 3002):
        check_python_server(found_running(project))


def check_knockon(server):
    assert (server["server_name"], server["protocol_version"]) == ("knockon", MODERN)
    assert "check_change" in {tool["name"] for tool in server["tools"]}
    assert server["errors"] == []


def test_knockon_on_stdio(project):
    check_knockon(probe(project, [KNOCKON, "mcp"], "--interrogate"))


def test_knockon_serve_needs_a_login(project, server):
    [found] = scan(project, "--mode", "both", "--sources", "process,network")
    assert (found["needs_login"], found["confirmed"]) == (True, False)


def test_knockon_serve_is_found_by_its_socket(project, serve):
    server = serve("--port", "0", "--no-auth")
    found = found_running(project)
    check_knockon(found)
    assert (found["url"], found["pid"]) == (
        f"http://127.0.0.1:{server.port}/mcp",
        server.process.pid,
    )


def test_knockon_serve_behind_a_token(project, serve):
    token = "a-token-of-this-test-alone"
    url = f"http://127.0.0.1:{serve('--port', '0', env={'KNOCKON_TOKEN': token}).port}/mcp"
    refused = probe(project, url)
    assert (refused["needs_login"], refused["confirmed"]) == (True, False)
    entry = {"url": url, "headers": {"Authorization": f"Bearer {token}"}}
    check_knockon(probe_declared(project, {"own": entry}, "--interrogate")["own"])
