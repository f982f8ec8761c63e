"""Slow calls hold up no quick one, and can be cancelled."""

import json
import os
import queue
import subprocess
import threading
import time
from contextlib import contextmanager

import pytest

from support import KNOCKON, TIMEOUT, need

AT_ONCE = 4


class Session:
    """Bare JSON-RPC, since a real client hides an answer that comes after its cancellation."""

    def __init__(self, server):
        self.server, self.heard, self.answered = server, queue.Queue(), []
        threading.Thread(target=self.listen, daemon=True).start()
        client = {"name": "test", "version": "1"}
        hello = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client}
        self.send(id="hello", method="initialize", params=hello)
        self.result("hello")
        self.send(method="notifications/initialized")

    def listen(self):
        for line in self.server.stdout:
            message = json.loads(line)
            self.answered += [message["id"]] if "id" in message else []
            self.heard.put(message)
        self.heard.put(None)

    def send(self, **message):
        print(json.dumps({"jsonrpc": "2.0"} | message), file=self.server.stdin, flush=True)

    def call(self, name, tool, **arguments):
        params = {"name": tool, "arguments": arguments, "_meta": {"progressToken": name}}
        self.send(id=name, method="tools/call", params=params)

    def cancel(self, name):
        self.send(method="notifications/cancelled", params={"requestId": name})

    def until(self, is_awaited):
        deadline = time.monotonic() + TIMEOUT
        while not is_awaited(message := self.heard.get(timeout=deadline - time.monotonic())):
            pass
        return message

    def result(self, name):
        result = self.until(lambda message: message.get("id") == name)["result"]
        assert not result.get("isError"), result
        return result.get("structuredContent")


@contextmanager
def connect(project):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([KNOCKON, "mcp"], cwd=project.root, env=project.env, **pipes) as server:
        try:
            session = Session(server)
            yield session
            server.stdin.close()
            session.until(lambda message: message is None)
        finally:
            server.kill()


@pytest.fixture
def held_git(project, tmp_path):
    """A folder. While it exists, each `git diff-index` leaves a file in it and waits."""
    project.commit({"a.py": "x = 1\n"})
    held, wrapper = tmp_path / "held", tmp_path / "bin/git"
    held.mkdir()
    wrapper.parent.mkdir()
    wait = f'touch "{held}/$$"; while [ -d "{held}" ]; do sleep 0.1; done 2>/dev/null'
    script = f'case "$*" in *diff-index*) {wait} ;; esac\nexec "{need("git")}" "$@"\n'
    wrapper.write_text(f"#!/bin/sh\n{script}")
    wrapper.chmod(0o755)
    project.env["PATH"] = f"{wrapper.parent}{os.pathsep}{project.env['PATH']}"
    yield held
    if held.exists():
        held.rename(tmp_path / "released")


def test_slow_calls_block_no_quick_one_and_give_up_their_turns(project, held_git):
    def start_slow(session, numbers):
        for number in numbers:
            session.call(f"slow {number}", "check_change")
            deadline = time.monotonic() + TIMEOUT
            while len(list(held_git.iterdir())) <= number:
                assert time.monotonic() < deadline
                time.sleep(0.02)

    with connect(project) as session:
        start_slow(session, [0])
        session.call("beside one", "search_files", query="a.py")
        assert session.result("beside one")["matches"] == ["a.py"]

        start_slow(session, range(1, AT_ONCE))
        session.call("beside all", "list_failures")
        assert session.result("beside all")["failures"] == []

        session.call("queued", "search_files", query="a.py")
        for number in range(AT_ONCE):
            session.cancel(f"slow {number}")
        assert session.result("queued")["matches"] == ["a.py"]

        held_git.rename(held_git.with_name("released"))
        session.call("after", "check_change")
        assert session.result("after")["changed"] == []
    assert session.answered == ["hello", "beside one", "beside all", "queued", "after"]


def test_a_graph_that_was_cancelled_half_way_spoils_no_later_answer(project):
    body = "def f(x):\n    import hub\n    return [x, {x: (x, x)}]\n" * 500
    project.commit({f"m{n}.py": body for n in range(200)} | {"hub.py": ""})
    with connect(project) as session:
        session.call("first", "find_hotspots")
        # On a machine that is too quick for a notification, this is the answer.
        session.until(lambda it: "id" in it or "Reading imports" in it["params"]["message"])
        session.cancel("first")
        session.call("second", "get_dependencies", file="hub.py", direction="dependents", limit=999)
        assert len(session.result("second")["files"]) == 200
