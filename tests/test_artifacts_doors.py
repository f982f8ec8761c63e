"""Artifacts over MCP and HTTP: resources, annotations, progress, cancellation and statuses."""

import asyncio
import json
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from gemini import error
from mcp import MCPError
from talking import ERAS, answer, talk, text_of

from support import KNOCKON, TIMEOUT

SUMMARY = ".artifacts/app.py/summary.md"
GENERATE = {"paths": ["app.py"], "prompt": "Summarize this file"}


@pytest.fixture
def app(project):
    project.commit({"app.py": "print('hello')\n"})
    return project


async def refusal(client, uri):
    with pytest.raises(MCPError) as raised:
        await client.read_resource(uri)
    return raised.value.error


@pytest.mark.parametrize("mode", ERAS)
def test_every_listed_resource_can_be_read(app, mode):
    odd = "my lib/é #1%41?.py"
    app.write({odd: "odd = 1\n", "notes.txt": "unlisted\n"})

    async def session(client):
        await answer(client, "save_artifact", path="app.py", type="summary", content="# App\n")
        listed = [it.uri for it in (await client.list_resources()).resources]
        assert {uri: await text_of(client, uri) for uri in listed} == {
            f"artifact-file:///{SUMMARY}": "# App\n",
            "source-file:///app.py": "print('hello')\n",
            "source-file:///my%20lib/%C3%A9%20%231%2541%3F.py": "odd = 1\n",
        }
        for uri, text in {
            "source_file:notes.txt": "unlisted\n",
            f"source_file:{app.root}/notes.txt": "unlisted\n",
            "SOURCE-FILE:///./notes.txt": "unlisted\n",
            f"artifact_file:{SUMMARY}": "# App\n",
            "artifact-file:///app.py/summary.md": "# App\n",
        }.items():
            assert await text_of(client, uri) == text
        templates = (await client.list_resource_templates()).resource_templates
        assert [it.uri_template for it in templates] == [
            "source-file:///{+path}",
            "artifact-file:///{+path}",
        ]
        missing = await refusal(client, "source-file:///absent.py")
        assert missing.code == (-32002 if mode == "legacy" else -32602)

    talk(app, session, mode=mode)


def test_a_resource_shows_nothing_private(app):
    secrets = [".env", "web/.ENV.local", "prod.env", "tls/server.key.bak", "id_rsa", ".npmrc"]
    secrets += ["config/client_secret.json", ".aws/config"]
    app.commit(dict.fromkeys(secrets, "private words\n") | {".gitignore": "ignored*\n"})
    app.write(dict.fromkeys(["../outside.py", "ignored.py"], "private words\n"))
    app.write({"image.png": "private words\0", "large.txt": "private words\n" * 40_000})
    app.write({"credentials.py": 'URL = "https://me:hunter2@db.example"\n'})
    for link, target in {"out.py": "../outside.py", "in.py": "app.py", "up": ".."}.items():
        (app.root / link).symlink_to(target)
    (app.root / SUMMARY).parent.mkdir(parents=True)
    (app.root / SUMMARY).symlink_to(app.root / ".env")
    app.write({".artifacts/app.py/.env": "private words\n"})
    sources = dict.fromkeys([*secrets, "in.py", "image.png"], "FILE_WITHHELD")
    sources |= dict.fromkeys(
        ["ignored.py", "out.py", "up/outside.py", ".git/config"], "FILE_NOT_FOUND"
    )
    outside = [
        "../outside.py",
        "%2E%2E%2Foutside.py",
        "..%5Coutside.py",
        app.root.parent / "outside.py",
    ]
    sources |= dict.fromkeys(outside, "PATH_OUTSIDE_ROOT") | {"large.txt": "FILE_TOO_LARGE"}

    async def session(client):
        for path, code in sources.items():
            refused = await refusal(client, f"source-file:///{path}")
            assert refused.data["code"] == code, path
            assert "private words" not in str(refused)
        for path in [SUMMARY, ".env", ".artifacts/../.env", "app.py", ".artifacts/app.py/.env"]:
            assert "private words" not in str(await refusal(client, f"artifact-file:///{path}"))
        code = await text_of(client, "source-file:///credentials.py")
        assert "db.example" in code
        assert "hunter2" not in code
        return [it.name for it in (await client.list_resources()).resources]

    assert talk(app, session) == ["app.py", "credentials.py"]


def test_pages_miss_nothing_when_a_file_goes(project):
    names = [f"m{number:03}.py" for number in range(250)]
    project.write(dict.fromkeys(names, ""))

    async def session(client):
        first = await client.list_resources()
        (project.root / names[0]).unlink()
        second = await client.list_resources(cursor=first.next_cursor)
        assert second.next_cursor is None
        with pytest.raises(MCPError, match="cursor"):
            await client.list_resources(cursor="7")
        return [it.name for it in first.resources + second.resources]

    assert talk(project, session) == names


def test_resources_come_with_their_toolset(app):
    async def session(client):
        assert client.server_capabilities.resources is None
        assert "toolset" in (await refusal(client, "source-file:///app.py")).message

    talk(app, session, "--toolsets", "graph")


def test_annotations_tell_what_a_tool_does(app):
    tools = {it.name: it.annotations for it in talk(app, lambda it: it.list_tools()).tools}
    assert {name for name, it in tools.items() if it.open_world_hint} == {"generate_artifact"}
    assert tools["get_artifact"].read_only_hint
    assert tools["list_artifacts"].read_only_hint
    destructive = {name for name, it in tools.items() if it.destructive_hint}
    assert destructive == {"generate_artifact", "save_artifact", "delete_artifact"}


@pytest.mark.parametrize("mode", ERAS)
def test_a_slow_generation_reports_progress(app, gemini, mode):
    gemini.hold()
    heard = []

    async def hear(progress, total, message):
        heard.append(progress)
        if gemini.requests and message.endswith(": 0 of 1"):
            gemini.release()

    result = talk(
        app,
        lambda it: it.call_tool("generate_artifact", GENERATE, progress_callback=hear),
        mode=mode,
    )
    assert result.structured_content["artifacts"][0]["artifactPath"] == SUMMARY
    assert heard
    assert heard == sorted(set(heard))


# Five are more than may run at once, so each must give up its turn while the mock holds back.
@pytest.mark.parametrize("mode", ERAS)
def test_a_cancelled_call_gives_up_its_turn_and_writes_nothing(app, gemini, mode):
    gemini.hold()

    async def session(client):
        for number in range(1, 6):
            call = asyncio.create_task(client.call_tool("generate_artifact", GENERATE))
            await asyncio.to_thread(gemini.wait_for, number)
            call.cancel()
        # The fifth may not have heard yet, but the other four have ended.
        listed = await answer(client, "list_artifacts")
        gemini.release()
        await answer(client, "generate_artifact", **GENERATE)
        return listed

    assert talk(app, session, mode=mode)["artifacts"] == []


def test_the_server_ends_with_its_client_though_the_model_is_silent(app, gemini):
    gemini.hold()
    client = {"name": "test", "version": "1"}
    hello = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client}
    call = {"name": "generate_artifact", "arguments": GENERATE}
    messages = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": call},
    ]
    streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([KNOCKON, "mcp"], cwd=app.root, env=app.env, **streams) as server:
        for message in messages:
            print(json.dumps({"jsonrpc": "2.0"} | message), file=server.stdin, flush=True)
        gemini.wait_for(1)
        server.communicate(timeout=TIMEOUT)
    assert server.returncode == 0
    assert not (app.root / ".artifacts").exists()


def test_a_caller_that_leaves_cancels_its_generation(app, gemini, serve):
    server = serve("--port", "0")
    gemini.hold()
    for number in range(1, 6):
        connection = server.connect()
        connection.request(
            "POST", "/api/ops/generate_artifact", json.dumps(GENERATE), server.authorization
        )
        gemini.wait_for(number)
        connection.close()
    assert server.call("list_artifacts").answer["artifacts"] == []


def test_a_background_generation_is_found_again(app, gemini, serve):
    server = serve("--port", "0")
    assert server.get("/api/generation").answer == {"state": "none"}
    gemini.hold()
    start = "/api/generation/generate_artifact"
    assert server.post(start, GENERATE).answer == {"state": "running"}
    assert server.post(start, GENERATE).refusal == (409, "GENERATION_RUNNING")
    assert server.post("/api/generation/dismiss").answer == {"state": "running"}
    server.post("/api/generation/cancel")
    assert ended(server)["error"]["code"] == "CANCELLED"
    server.post(start, GENERATE)
    gemini.release()
    assert ended(server)["answer"]["artifacts"][0]["artifactPath"] == SUMMARY
    assert server.post("/api/generation/dismiss").answer == {"state": "dismissed"}


def ended(server):
    deadline = time.monotonic() + TIMEOUT
    while (latest := server.get("/api/generation").answer)["state"] == "running":
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return latest


def test_a_server_that_stops_saves_the_answers_that_have_come(app, gemini, serve):
    app.write({"slow.py": "SLOW = 1\n"})
    gemini.hold(only="SLOW")
    server = serve("--port", "0")
    server.post("/api/generation/generate_artifact", GENERATE | {"paths": ["app.py", "slow.py"]})
    gemini.wait_for(2)
    server.stop()
    gemini.release()
    assert [it["artifactPath"] for it in app.json("artifacts", "list")["artifacts"]] == [SUMMARY]


def test_generations_hold_up_no_other_question(app, gemini, serve):
    server = serve("--port", "0")
    gemini.hold()
    with ThreadPoolExecutor(6) as pool:
        calls = [pool.submit(server.call, "generate_artifact", **GENERATE) for _ in range(6)]
        gemini.wait_for(4)
        assert server.call("search_files", query="app").answer["total"] == 1
        assert not any(call.done() for call in calls)
        gemini.release()
        assert [call.result().status for call in calls] == [200] * 6


def test_a_fault_of_the_model_has_its_own_status(app, gemini, serve):
    server = serve("--port", "0")
    for scripted, expected in [
        (error(401, "authentication"), (502, "MODEL_KEY_REFUSED")),
        (error(429, "quota_exceeded"), (429, "MODEL_QUOTA")),
        (error(400, "content_blocked"), (422, "MODEL_BLOCKED")),
    ]:
        gemini.script(scripted)
        assert server.call("generate_artifact", **GENERATE).refusal == expected
    assert server.call("get_artifact", artifactPath=SUMMARY).refusal == (404, "ARTIFACT_NOT_FOUND")


@pytest.mark.parametrize("ignored", ["", ".artifacts/"])
def test_a_new_artifact_is_an_event(app, serve, ignored):
    app.commit({".gitignore": ignored})
    server = serve("--port", "0")
    events = server.events()
    assert events.next()[0] == "ready"
    assert server.call("save_artifact", path="app.py", type="summary", content="# App\n").answer
    assert events.next() == ("change", {"files"})
