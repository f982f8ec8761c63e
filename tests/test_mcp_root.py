"""`knockon mcp` under a client that starts it outside the project, or leaves early."""

import asyncio
import json
import subprocess
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters
from mcp.types import ListRootsResult, Root
from talking import ERAS

from support import KNOCKON, TIMEOUT


def search(project, cwd, *steps, args=(), mode="auto"):
    """What a search finds with each list of roots in turn. `None` declares no roots."""
    server = StdioServerParameters(
        command=str(KNOCKON), args=[*args, "mcp"], cwd=cwd, env=project.env
    )
    now = []

    async def roots(_):
        return ListRootsResult(roots=[Root(uri=folder.as_uri()) for folder in now])

    async def session():
        offer = {} if steps == (None,) else {"list_roots_callback": roots}
        async with asyncio.timeout(TIMEOUT), Client(server, mode=mode, **offer) as client:
            found = []
            for step in steps:
                now[:] = step or []
                answer = (
                    await client.call_tool("search_files", {"query": ".py"})
                ).structured_content
                assert "matches" in answer or "--root" in answer["help"]
                found.append(answer.get("code") or answer["matches"])
            return found

    return asyncio.run(session())


@pytest.mark.parametrize("mode", ERAS)
def test_roots_are_a_hint_only_outside_a_project(project, tmp_path, mode):
    project.commit({"src/a.py": ""})
    home, plain, install = Path(project.env["HOME"]), tmp_path / "plain é", tmp_path / "editor"
    plain.mkdir()
    (plain / "b.py").touch()
    (install / "resources/app").mkdir(parents=True)
    ours, theirs, none = ["src/a.py"], ["b.py"], "NO_PROJECT"

    steps = [tmp_path / "gone", plain, project.root / "src"], [plain], [home], []
    assert search(project, home, *steps, mode=mode) == [ours, theirs, none, none]
    assert search(project, install, [], [project.root], mode=mode) == [none, ours]
    assert search(project, plain, [], [project.root], mode=mode) == [theirs, ours]
    assert search(project, "/", None, mode=mode) == [none]
    assert search(project, project.root, [plain], mode=mode) == [ours]
    assert search(project, home, [project.root], args=["--root", str(plain)], mode=mode) == [theirs]


def converse(project, cwd, capabilities, tool, arguments):
    """A server that has been sent one call."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    server = subprocess.Popen([KNOCKON, "mcp"], cwd=cwd, env=project.env, text=True, **pipes)
    client = {"name": "test", "version": "1"}
    hello = {"protocolVersion": "2025-11-25", "capabilities": capabilities, "clientInfo": client}
    for message in [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": "call", "method": "tools/call", "params": {"name": tool, "arguments": arguments}},
    ]:
        print(json.dumps({"jsonrpc": "2.0"} | message), file=server.stdin, flush=True)
    return server


def answer_of(lines):
    reply = next(it for it in map(json.loads, lines) if it.get("id") == "call")
    return reply["result"]["structuredContent"]


def test_a_client_that_never_gives_its_roots_gets_an_answer(project):
    with converse(project, project.env["HOME"], {"roots": {}}, "find_cycles", {}) as server:
        assert answer_of(server.stdout)["code"] == "NO_PROJECT"


def test_closing_stdin_cancels_a_generation_and_no_quick_call(project, gemini):
    project.commit({"a.py": "x = 1\n"})
    gemini.hold()
    asked = {"prompt": "Sum up", "paths": ["a.py"]}
    with converse(project, project.root, {}, "generate_artifact", asked) as server:
        gemini.wait_for(1)
        output = server.communicate(timeout=TIMEOUT)[0]
    assert answer_of(output.splitlines())["error"] == "the client closed stdin"
    assert server.returncode == 0
    assert not (project.root / ".artifacts").exists()

    with converse(project, project.root, {}, "search_files", {"query": "a"}) as server:
        output = server.communicate(timeout=TIMEOUT)[0]
    assert answer_of(output.splitlines())["matches"] == ["a.py"]
