"""What a passive scan makes of processes and sockets."""

import json
import os
import socket
import sys
from contextlib import closing

import pytest
from isolation import living_processes
from machine import Machine

from support import KNOCKON, ROOT, lacking, need, need_node_modules


@pytest.fixture
def machine(project):
    with closing(Machine(project)) as machine:
        yield machine


def scan(project, *args):
    report = project.json("scan", *args)
    assert report["errors"] == []
    return report["servers"]


def signs(server):
    return {evidence["type"] for evidence in server["evidence"]}


def declare(project, **servers):
    project.write({".mcp.json": json.dumps({"mcpServers": servers})})


def test_the_tests_see_a_machine_of_their_own():
    assert living_processes() <= {1, os.getppid(), os.getpid()}
    assert "lo" in dict(socket.if_nameindex()).values()


def test_the_scan_and_its_shell_are_no_servers(project):
    project.write({"find-mcp.sh": "knockon scan --json\nexit\n"})
    assert json.loads(project.shell("sh find-mcp.sh").stdout)["servers"] == []


@pytest.mark.parametrize("streams", ["pipes", "sockets"])
def test_a_clients_child_is_a_server_whatever_its_name(project, machine, streams):
    [pid] = machine.parent("cursor", ([machine.program("notes.py")], streams))
    [server] = scan(project)
    assert (server["name"], server["pid"], server["transport"]) == ("notes", pid, "stdio")
    assert signs(server) == {"parent_process", "stdio_pipes"}
    assert server["confidence"] == pytest.approx(0.65)


def test_a_shell_and_its_child_are_one_server(project, machine):
    program = machine.program("mcp-server-notes")
    [pid] = machine.parent("claude", (["sh", "-c", f"cd / && {program} -v; exit"], "pipes"))
    [server] = scan(project)
    assert (server["name"], server["pid"]) == ("mcp-server-notes", pid)
    assert server["confidence"] == pytest.approx(0.86)


def test_npx_and_its_children_are_the_declared_server(project, machine):
    need_node_modules(ROOT)
    (project.root / "node_modules").symlink_to((ROOT / "node_modules").resolve())
    args = ["-y", "@modelcontextprotocol/server-everything", "stdio"]
    declare(project, everything={"command": "npx", "args": args})
    machine.start(need("npx"), *args, idlers=0)
    [npx] = machine.started
    npx.stdin.write(b'{"jsonrpc":"2.0","id":1,"method":"ping"}\n')
    npx.stdin.flush()
    assert json.loads(npx.stdout.readline())["id"] == 1

    [server] = scan(project)
    assert signs(server) == {"config_declared", "command_line", "stdio_pipes"}
    assert server["pid"] not in (None, npx.pid)


def test_a_clients_other_children_are_no_servers(project, machine):
    machine.parent(
        "code",
        ([machine.program("rust-analyzer")], "pipes"),
        ([machine.program("typescript-language-server"), "--stdio"], "sockets"),
        ([machine.program("server.js"), "--clientProcessId=1"], "sockets"),
        ([machine.program("git"), "log", "mcp"], "pipes"),
        ([machine.program("build.py")], "output"),
        (["sh", "-c", f"{machine.program('dev.py')} < /dev/null; exit"], "sockets"),
    )
    assert scan(project) == []


def test_pipelines_and_readers_of_an_mcp_file_are_no_servers(project, machine):
    project.write({"mcp.log": ""})
    stage = machine.program("stage.py")
    machine.start("sh", "-c", f"tail -f mcp.log | grep mcp | {stage} mcp | cat")
    machine.start(machine.program("vim"), "mcp-server.py")
    machine.start(stage)
    assert scan(project) == []


def test_a_declared_server_gets_its_pid_and_its_namesake_does_not(project, machine):
    running, other = machine.program("one/main.py"), machine.program("two/main.py")
    declare(
        project,
        running={"command": "python3", "args": [running]},
        other={"command": "python3", "args": [other]},
        other_args={"command": "python3", "args": [running, "-v"]},
    )
    [pid] = machine.start(sys.executable, "-u", "one/main.py")
    pids = {server["name"]: server["pid"] for server in scan(project)}
    assert pids == {"running": pid, "other": None, "other_args": None}


def test_secrets_in_a_command_line_are_hidden(project, machine):
    program = machine.program("notes-mcp")
    machine.start(program, "--api-key", "plum-tree-41", "--label", "for plum-tree-41")
    for form in ("text", "json", "html", "csv"):
        report = project.run("scan", "--format", form).stdout
        assert "notes-mcp" in report
        assert "plum-tree" not in report


def test_a_running_knockon_is_found(project, machine, server):
    machine.start(KNOCKON, "mcp", idlers=0)
    found = {server["transport"]: server for server in scan(project)}
    assert found["stdio"]["pid"] == machine.started[0].pid
    assert signs(found["http"]) >= {"command_line", "listening_socket"}


def test_both_families_on_a_port_are_one_entry_with_its_process(project, machine):
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        lacking("there is no IPv6")
    [both] = machine.start(machine.program("web.py"), HOSTS="0.0.0.0 ::", PORT="4001")
    [six] = machine.start(machine.program("six.py"), HOSTS="::1", PORT="4002")
    servers = scan(project)
    assert {(server["pid"], server["url"].rstrip("/")) for server in servers} == {
        (both, "http://127.0.0.1:4001"),
        (six, "http://[::1]:4002"),
    }
    assert [server["confidence"] for server in servers] == pytest.approx([0.1, 0.1])
    assert scan(project, "--min-confidence", "0.2") == []


def test_a_declared_url_gets_its_socket_and_process(project, machine):
    declare(project, notes={"type": "http", "url": "http://localhost:4001/mcp"})
    [pid] = machine.start(machine.program("notes-mcp"), HOSTS="127.0.0.1", PORT="4001")
    [server] = scan(project)
    assert (server["name"], server["pid"]) == ("notes", pid)
    assert signs(server) >= {"config_declared", "command_line", "listening_socket"}

    [by_port] = scan(project, "--sources", "network")
    assert (by_port["pid"], signs(by_port)) == (pid, {"listening_socket"})
    [by_name] = scan(project, "--sources", "process")
    assert (by_name["pid"], by_name["url"]) == (pid, None)


def test_a_socket_whose_process_is_hidden_is_still_listed(project):
    sender, receiver = socket.socketpair()
    with sender, receiver:
        # While it waits in a message, no process holds it.
        with socket.create_server(("127.0.0.1", 4003)) as listener:
            socket.send_fds(sender, [b"x"], [listener.fileno()])
        [server] = scan(project)
    assert (server["name"], server["pid"]) == ("port 4003", None)


def test_a_passive_scan_connects_to_nothing_and_counts_only_listeners(project):
    with (
        socket.create_server(("127.0.0.1", 0)) as listener,
        socket.socket(type=socket.SOCK_DGRAM) as datagrams,
        socket.create_connection(listener.getsockname()),
        listener.accept()[0],
    ):
        datagrams.bind(("127.0.0.1", 0))
        assert project.json("scan")["stats"]["sockets"] == 1
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
