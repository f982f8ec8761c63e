"""Ports, the event stream, and stopping."""

import signal
import socket
from contextlib import ExitStack, closing, suppress

import pytest
from serving import Reply

JUNIT = '<testsuite><testcase classname="a" name="b"/></testsuite>'


def test_the_usual_ports_are_tried_in_order(project, serve):
    first, second = serve(), serve()
    assert 6170 <= first.port < second.port <= 6179
    assert second.url == f"http://127.0.0.1:{second.port}"
    assert project.json("serve", "--port", str(first.port), status=2)["code"] == "PORT_IN_USE"
    with ExitStack() as taken:
        for port in range(6170, 6180):
            with suppress(OSError):
                taken.enter_context(socket.create_server(("127.0.0.1", port)))
        assert "6170 to 6179" in project.json("serve", status=2)["error"]
    assert f"port 6170 is in use; took {second.port}" in second.stop()


@pytest.mark.parametrize("how", ["SIGINT", "SIGTERM", "stdin closed"])
def test_a_stop_finishes_requests_and_refuses_new_ones(project, serve, how):
    project.write({"a.py": ""})
    server = serve("--port", "0", "--until-stdin-closes")
    events = server.events()
    assert events.next()[0] == "ready"
    body = b'{"query": "a"}'
    with closing(server.connect()) as slow:
        slow.putrequest("POST", "/query")
        slow.putheader("Content-Length", len(body))
        slow.putheader("Expect", "100-continue")
        slow.endheaders()
        assert slow.sock.recv(12, socket.MSG_PEEK) == b"HTTP/1.1 100"

        if how == "stdin closed":
            server.process.stdin.close()
        else:
            server.process.send_signal(getattr(signal, how))
        assert events.next()[0] == "end"
        assert server.get("/health").refusal == (503, "SERVER_SHUTTING_DOWN")
        slow.send(body)
        assert Reply.read(slow).answer["matches"] == ["a.py"]
    log = server.wait()
    assert f"stopping: {how}" in log
    assert log.endswith(" stopped\n")


def test_events_tell_of_saves_git_and_history(project, server):
    project.commit({"src/a.py": "", ".gitignore": "target/\n*.xml\n", "junit.xml": JUNIT})
    events = server.events()
    assert events.next() == ("ready", set())

    for path in ["src/a.py", "new/deep/b.py", "new/deep/b.py"]:
        # Moved into place, so that no look can find it half written.
        project.write({"../draft": "import os\n"})
        (project.root / path).parent.mkdir(parents=True, exist_ok=True)
        (project.root / "../draft").replace(project.root / path)
        assert events.next() == ("change", {"files"})
    project.git("add", "--all")
    assert events.next() == ("change", {"git"})
    project.json("failures", "import", "junit.xml")
    assert events.next() == ("change", {"history"})


def test_reads_and_ignored_files_are_no_change(project, server):
    project.commit({"a.py": "", "b.py": "", ".gitignore": "target/\n*.xml\n", "junit.xml": JUNIT})
    project.json("failures", "import", "junit.xml")
    project.append("a.py")
    events = server.events()
    assert events.next() == ("ready", set())

    # Had any of this counted, the next event would name it, before or along with the real change.
    for operation in ["check_change", "list_failures", "export_graph"]:
        assert server.call(operation).status == 200
    (project.root / "b.py").unlink()
    assert events.next() == ("change", {"files"})
    project.write({"target/out.py": "", "node_modules/x/index.js": "", "other.xml": ""})
    project.git("add", "--update")
    assert events.next() == ("change", {"git"})


@pytest.mark.parametrize("report", ["lcov.info", "web/coverage/lcov.info"])
def test_an_ignored_coverage_report_is_a_change(project, server, report):
    project.commit({"web/package.json": "{}", ".gitignore": "lcov.info\ncoverage/\n"})
    events = server.events()
    assert events.next() == ("ready", set())
    project.write({report: "SF:a.js\nDA:1,1\nend_of_record\n"})
    assert events.next() == ("change", {"files"})


def test_a_listener_after_the_last_one_left_hears_changes(project, server):
    project.write({"a.py": "", "b.py": ""})
    for path in ["a.py", "b.py"]:
        events = server.events()
        assert events.next()[0] == "ready"
        (project.root / path).unlink()
        assert events.next() == ("change", {"files"})
        events.socket.shutdown(socket.SHUT_RDWR)
