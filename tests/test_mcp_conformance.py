"""The official conformance suite and Inspector, and the shapes of schema that clients refuse."""

import json
import re
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from talking import talk

from support import KNOCKON, ROOT, lacking, need, need_node_modules

TOOLS = ROOT / "tests/conformance"
# The others call the tools of the suite's own example server.
SCENARIOS = [
    "caching",
    "dns-rebinding-protection",
    "http-header-validation",
    "ping",
    "prompts-list",
    "resources-list",
    "sep-2164-resource-not-found",
    "server-initialize",
    "server-session-lifecycle",
    "server-sse-multiple-streams",
    "server-stateless",
    "tools-list",
]
# So do these checks of server-stateless, each the tool named.
NOT_TESTABLE = {
    "sep-2575-server-rejects-undeclared-capability": "test_missing_capability",
    "sep-2575-missing-capability-http-400": "test_missing_capability",
    "sep-2575-http-server-no-independent-requests-on-stream": "test_streaming_elicitation",
    "sep-2575-server-no-log-without-loglevel": "test_logging_tool",
}
PLAIN_KEYWORDS = {
    *("type", "description", "default", "enum", "minimum", "maximum", "minItems"),
    *("properties", "required", "additionalProperties", "items"),
}


@pytest.fixture
def official(project):
    """Runs one of the official programs, which need Node.js 22."""
    need_node_modules(TOOLS)
    node = shutil.which("node", path=ROOT / "target/node22/bin") or need("node")
    version = subprocess.check_output([node, "--version"], text=True)
    if int(version[1:].split(".")[0]) < 22:
        lacking("Node.js 22 is missing; scripts/test installs it with micromamba")
    return lambda name, *args, **options: project.spawn(
        [node, TOOLS / "node_modules/.bin" / name, *args], **options
    )


@pytest.mark.isolated
def test_the_conformance_scenarios_pass(shop, serve, official, tmp_path):
    url = serve("--port", "0", "--no-auth").url + "/mcp"

    def checks_of(scenario):
        options = ["--scenario", scenario, "--output-dir", tmp_path / scenario]
        status = int(scenario == "server-stateless")
        official("conformance", "server", "--url", url, *options, "--timeout=170000", status=status)
        [report] = (tmp_path / scenario).glob("*/checks.json")
        checks = json.loads(report.read_text())
        assert any(check["status"] == "SUCCESS" for check in checks), scenario
        return checks

    with ThreadPoolExecutor(2) as pool:
        checks = [check for checks in pool.map(checks_of, SCENARIOS) for check in checks]
    faults = {it["id"]: it for it in checks if it["status"] in ("FAILURE", "WARNING")}
    for name, tool in NOT_TESTABLE.items():
        assert f"does not list the diagnostic tool '{tool}'" in faults.pop(name)["errorMessage"]
    assert faults == {}
    skipped = [it["id"] for it in checks if it["status"] == "SKIPPED"]
    assert len(skipped) == 5, skipped


@pytest.mark.isolated
def test_the_inspectors_strict_check_finds_nothing(shop, official):
    done = official("mcp-inspector", "--cli", KNOCKON, "mcp", "--method", "tools/list", "--strict")
    assert "check_change" in {tool["name"] for tool in json.loads(done.stdout)["tools"]}
    # Warnings leave the status at 0.
    assert done.stderr == ""


def test_no_tool_has_a_shape_that_clients_choke_on(project):
    async def session(client):
        return (await client.list_tools()).tools, client.instructions

    tools, instructions = talk(project, session)
    assert 0 < len(tools) <= 40
    assert len(instructions.encode()) < 2048
    for tool in tools:
        assert re.fullmatch("[a-z0-9_]{1,40}", tool.name)
        assert len(tool.description.encode()) < 2048
        assert tool.output_schema is None
        assert tool.input_schema["type"] == "object"
        assert_plain(tool.input_schema, tool.name)


def assert_plain(schema, place):
    """One type, and no reference, union, format or bare `true`, at any depth."""
    assert isinstance(schema, dict), place
    assert schema.get("type") in ("object", "array", "string", "integer", "number", "boolean"), (
        place
    )
    assert set(schema) <= PLAIN_KEYWORDS, place
    assert None not in [*schema.get("enum", []), schema.get("default", "")], place
    assert set(schema.get("required", [])) <= set(schema.get("properties", {})), place
    for name, field in schema.get("properties", {}).items():
        assert_plain(field, f"{place}.{name}")
    if schema["type"] == "array":
        assert_plain(schema.get("items"), f"{place}[]")
    if schema.get("additionalProperties", False) is not False:
        assert_plain(schema["additionalProperties"], f"{place}.*")
