"""What a passive scan makes of containers. The engine is a mock on the test's own socket."""

import json
import socket
from contextlib import ExitStack, closing
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from machine import Engine, Machine


@pytest.fixture
def sockets():
    """A folder whose path is short enough for a socket's."""
    with TemporaryDirectory() as folder:
        yield Path(folder)


@pytest.fixture
def engine(project, sockets):
    """Starts an engine with the given answer, where DOCKER_HOST points."""
    project.env["DOCKER_HOST"] = f"unix://{sockets}/docker.sock"
    with ExitStack() as stack:
        yield lambda answer: stack.enter_context(closing(Engine(sockets / "docker.sock", answer)))


def container(name, image, **fields):
    empty = {"Command": "/start", "Labels": None, "Ports": None}
    return empty | {"Id": name.encode().hex(), "Names": [f"/{name}"], "Image": image} | fields


def port(public, ip="0.0.0.0", protocol="tcp"):
    return {"IP": ip, "PrivatePort": 80, "PublicPort": public, "Type": protocol}


def signs(report):
    return {s["name"]: {evidence["type"] for evidence in s["evidence"]} for s in report["servers"]}


def test_images_labels_names_and_ports_are_evidence(project, engine):
    labels = {"io.modelcontextprotocol.server.name": "plum-tree-41"}
    mock = engine(
        [
            container("fetch", "mcp/fetch:latest"),
            container("labelled", "acme/notes", Labels=labels),
            container("my-mcp", "acme/tools", Command="python -m mcp_server_time"),
            container("web", "nginx", Ports=[port(4001), port(4001, "::"), port(53, "", "udp")]),
            container("db", "postgres", Ports=[{"PrivatePort": 5432, "Type": "tcp"}]),
        ]
    )
    report = project.json("scan")
    assert signs(report) == {
        "fetch": {"container_image"},
        "labelled": {"container_label"},
        "my-mcp": {"container_name", "command_line"},
        "web": {"published_port"},
    }
    assert (report["stats"]["containers"], report["errors"]) == (5, [])
    assert "plum-tree" not in json.dumps(report)
    assert mock.asked == ["/containers/json"]


def test_a_published_port_its_proxy_and_its_declaration_are_one(project, engine):
    engine([container("notes", "acme/notes-mcp", Ports=[port(4001, ip="")])])
    with socket.create_server(("127.0.0.1", 4001)):
        [server] = project.json("scan")["servers"]
        assert server["url"].startswith("http://127.0.0.1:4001")
        declared = {"mine": {"type": "http", "url": "http://localhost:4001/mcp"}}
        project.write({".mcp.json": json.dumps({"mcpServers": declared})})
        expected = {"config_declared", "container_image", "published_port"}
        assert signs(project.json("scan")) == {"mine": expected}


def test_a_container_its_docker_run_and_its_process_are_one(project, engine):
    listed = container("odd_name", "docker.io/mcp/git:latest", Command="mcp-server-git -v")
    engine([listed])
    args = ["run", "-i", "--rm", "-e", "A=1", "mcp/git", "-v"]
    with closing(Machine(project)) as machine:
        [pid] = machine.start(machine.program("docker"), *args)
        inside = ([machine.program("mcp-server-git"), "-v"], "pipes")
        machine.parent("containerd-shim-runc-v2", inside, args=["-id", listed["Id"]])
        [server] = project.json("scan")["servers"]
        assert (server["name"], server["pid"]) == ("odd_name", pid)

        declared = {"git": {"command": "docker", "args": args}}
        project.write({".mcp.json": json.dumps({"mcpServers": declared})})
        [server] = project.json("scan")["servers"]
        assert (server["name"], server["pid"]) == ("git", pid)


def test_an_engine_is_found_at_its_usual_place_and_asked_once(project, engine, sockets):
    mock = engine([container("fetch", "mcp/fetch")])
    (sockets / "podman").mkdir()
    (sockets / "podman/podman.sock").symlink_to(sockets / "docker.sock")
    env = {"DOCKER_HOST": "", "XDG_RUNTIME_DIR": str(sockets)}
    assert list(signs(project.json("scan", env=env))) == ["fetch"]
    project.json("scan", "--sources", "config,process,network", env=env)
    assert len(mock.asked) == 1


def test_a_missing_engine_is_an_error_only_if_it_was_named(project, sockets):
    with socket.socket(socket.AF_UNIX) as stale:
        stale.bind(str(sockets / "docker.sock"))
    assert project.json("scan", env={"XDG_RUNTIME_DIR": str(sockets)})["errors"] == []
    [error] = project.json("scan", env={"CONTAINER_HOST": f"unix://{sockets}/none"})["errors"]
    assert "unset CONTAINER_HOST" in error["message"]


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        (500, "answered 500"),
        (b"<html>", "not a list of containers"),
        (b" " * (17 << 20), "over 16 MiB"),
        (None, "within 3 seconds"),
    ],
    ids=["fails", "garbage", "floods", "hangs"],
)
def test_a_broken_engine_costs_one_error(project, engine, answer, reason):
    engine(answer)
    with socket.create_server(("127.0.0.1", 0)):
        report = project.json("scan")
    [error] = report["errors"]
    assert reason in error["message"]
    assert len(report["servers"]) == 1
