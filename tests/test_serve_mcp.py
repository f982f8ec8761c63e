"""MCP at `/mcp` with the official clients, and the limit on a message over stdio."""

import asyncio
import json
import subprocess

import httpx2
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from support import KNOCKON, ROOT, TIMEOUT, need, need_node_modules

LEGACY, MODERN = "2025-11-25", "2026-07-28"


@pytest.mark.parametrize(("mode", "version"), [("legacy", LEGACY), ("auto", MODERN)])
def test_python_client(shop, server, mode, version):
    shop.apply("break-cart.patch")

    async def session():
        async with (
            asyncio.timeout(TIMEOUT),
            httpx2.AsyncClient(headers=server.authorization, timeout=None, trust_env=False) as http,
            Client(streamable_http_client(f"{server.url}/mcp", http_client=http), mode=mode) as mcp,
        ):
            return mcp.protocol_version, await mcp.call_tool("check_change", {})

    agreed, result = asyncio.run(session())
    assert agreed == version
    assert result.structured_content == shop.json("check")


@pytest.mark.parametrize(("era", "version"), [("legacy", LEGACY), ("modern", MODERN)])
def test_typescript_client(shop, server, era, version):
    need_node_modules(ROOT)
    shop.apply("break-cart.patch")
    client = [need("node"), ROOT / "tests/clients/call.js", era, f"{server.url}/mcp"]
    done = shop.spawn([*client, "check_change", "{}"], env={"KNOCKON_TOKEN": server.token})
    seen = json.loads(done.stdout)
    assert seen["version"] == version
    assert seen["result"]["structuredContent"] == shop.json("check")


def test_refusals_below_the_protocol_have_the_standard_shape(server):
    ping = {"jsonrpc": "2.0", "id": 1, "method": "ping"}
    accept = {"Accept": "application/json, text/event-stream"}
    assert server.post("/mcp", ping).refusal == (406, "MCP_REQUEST_REFUSED")
    ended = server.post("/mcp", ping, headers=accept | {"Mcp-Session-Id": "gone"})
    assert ended.refusal == (404, "MCP_REQUEST_REFUSED")
    assert server.request("PUT", "/mcp").refusal == (405, "METHOD_NOT_ALLOWED")
    assert 400 <= server.post("/mcp", '{"params":' + "[" * 100_000, headers=accept).status < 500


def test_stdio_refuses_a_message_past_the_limit_and_goes_on(project):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([KNOCKON, "mcp"], cwd=project.root, env=project.env, **pipes) as server:

        def ask(method, params, size=0):
            message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
            print(json.dumps(message).ljust(size), file=server.stdin, flush=True)
            return json.loads(server.stdout.readline())

        client = {"name": "test", "version": "1"}
        ask("initialize", {"protocolVersion": LEGACY, "capabilities": {}, "clientInfo": client})
        assert ask("ping", {}, size=(10 << 20) + 1)["error"]["code"] == -32600
        assert ask("ping", {}, size=(10 << 20) - 1)["result"] == {}
