"""The official MCP clients, in both eras of the protocol, against `knockon mcp`."""

import asyncio
import json
from functools import partial

import pytest
from mcp import Client, StdioServerParameters

from support import KNOCKON, ROOT, TIMEOUT, need, need_node_modules, selected

LEGACY, MODERN = "2025-11-25", "2026-07-28"


def with_python(mode, project, tool, arguments):
    server = StdioServerParameters(
        command=str(KNOCKON), args=["mcp"], cwd=project.root, env=project.env
    )

    async def session():
        async with asyncio.timeout(TIMEOUT), Client(server, mode=mode) as client:
            listing = await client.list_tools()
            result = await client.call_tool(tool, arguments)
            return {
                "version": client.protocol_version,
                "tools": listing.model_dump(by_alias=True)["tools"],
                "result": result.model_dump(by_alias=True),
            }

    return asyncio.run(session())


def with_typescript(era, project, tool, arguments):
    need_node_modules(ROOT)
    command = [
        need("node"),
        ROOT / "tests/clients/call.js",
        era,
        KNOCKON,
        tool,
        json.dumps(arguments),
    ]
    return json.loads(project.spawn(command).stdout)


def answer_of(seen):
    result = seen["result"]
    assert not result.get("isError"), result
    assert json.loads(result["content"][0]["text"]) == result["structuredContent"]
    return result["structuredContent"]


@pytest.mark.parametrize(
    ("call", "version"),
    [
        pytest.param(partial(with_python, "legacy"), LEGACY, id="python legacy"),
        pytest.param(partial(with_python, "auto"), MODERN, id="python modern"),
        pytest.param(partial(with_typescript, "legacy"), LEGACY, id="typescript legacy"),
        pytest.param(partial(with_typescript, "modern"), MODERN, id="typescript modern"),
    ],
)
def test_client_lists_the_tools_and_checks_a_change(shop, call, version):
    shop.apply("break-cart.patch")
    seen = call(shop, "check_change", {})
    assert seen["version"] == version
    names = {tool["name"] for tool in seen["tools"]}
    assert names >= {"check_change", "import_test_report", "list_failures"}
    answer = answer_of(seen)
    assert selected(answer) == {"tests/test_api.py", "tests/test_cart.py"}
    assert answer == shop.json("check")


def test_imported_report_is_listed_by_the_next_server(broken_shop):
    call = partial(with_python, "auto", broken_shop)
    assert answer_of(call("import_test_report", {"paths": ["junit.xml"]}))["failed"] == 1
    [failure] = answer_of(call("list_failures", {}))["failures"]
    assert failure["test_name"] == "tests/test_cart.py::test_total_with_discount"


@pytest.mark.parametrize(
    ("tool", "arguments", "cause"),
    [
        ("check_change", {"base": "mian"}, "mian"),
        ("import_test_report", {"paths": ["../junit.xml"]}, "junit.xml"),
    ],
)
def test_bad_input_is_an_error_result(shop, tool, arguments, cause):
    shop.write({"../junit.xml": '<testsuite><testcase classname="a" name="b"/></testsuite>'})
    result = with_python("auto", shop, tool, arguments)["result"]
    assert result["isError"]
    error = json.loads(result["content"][0]["text"])
    assert set(error) >= {"error", "code", "timestamp"}
    assert cause in error["error"]
