"""Groups, analytics, prompts and the guide, on failures that real pytest reported."""

import asyncio
import json
import os
import time

import pytest
from mcp import Client, StdioServerParameters

from support import KNOCKON, TIMEOUT

STYLES = ["detailed", "concise", "step_by_step", "root_cause"]
PRICES = "PRICES = {}\n\n\ndef price(name):\n    return PRICES[name]\n"
TESTS = """import pytest
from prices import price


@pytest.mark.parametrize("name", [a + b for a in "ghijk" for b in "mnopqrst"])
def test_price(name):
    assert price(name) == 1


def test_sum():
    assert 1 + 1 == 3


def test_product():
    assert 2 * 2 == 5
"""


def record(project, status=1, days_ago=0):
    project.shell("python -m pytest --junitxml=junit.xml", status=status)
    if days_ago:
        then = time.time() - days_ago * 86400
        os.utime(project.root / "junit.xml", (then, then))
    project.run("failures", "import", "junit.xml")


@pytest.fixture
def prices(project):
    project.commit({"prices.py": PRICES, "test_prices.py": TESTS, ".gitignore": "junit.xml\n"})
    return project


@pytest.fixture
def failed(prices):
    record(prices)
    return prices


def groups(project, *options):
    return project.json("failures", "analyze", *options)["groups"]


def over_mcp(project, ask, *options, mode="auto"):
    server = StdioServerParameters(
        command=str(KNOCKON), args=["mcp", *options], cwd=project.root, env=project.env
    )

    async def session():
        async with asyncio.timeout(TIMEOUT), Client(server, mode=mode) as client:
            return await ask(client)

    return asyncio.run(session())


def test_one_line_is_one_group_and_unrelated_assertions_are_two(failed):
    causes = groups(failed)
    assert [(it["count"], it["file_path"], it["line_number"]) for it in causes] == [
        (40, "prices.py", 5),
        (1, "test_prices.py", 11),
        (1, "test_prices.py", 15),
    ]
    listed = failed.json("failures", "list")["failures"]
    assert {it["group_id"] for it in listed} == {it["group_id"] for it in causes}
    text = failed.run("failures", "list").stdout
    assert text.startswith("42 open with 3 causes\n\nprices.py:5  KeyError")
    assert text.count("KeyError") == 1
    assert "and 35 more" in text

    def summary(key):
        return [(it["name"], it["count"], it["causes"]) for it in groups(failed, "--group-by", key)]

    assert summary("error_type") == [("KeyError", 40, 1), ("AssertionError", 2, 2)]
    assert summary("file_path") == [("prices.py", 40, 1), ("test_prices.py", 2, 2)]


def test_time_ranges_and_resolved_failures(prices):
    record(prices, days_ago=10)
    assert len(groups(prices, "--time-range", "month")) == 3
    week = prices.json("failures", "analyze", "--time-range", "week")
    assert (week["groups"], week["open_before_range"]) == ([], 42)
    assert "42 open failures" in prices.run("failures", "analyze", "--time-range", "today").stdout

    prices.replace("prices.py", "PRICES[name]", "1")
    record(prices)
    assert len(groups(prices, "--time-range", "week")) == 2
    assert len(groups(prices)) == 2
    mended = groups(prices, "--include-resolved")[0]
    assert (mended["count"], mended["open"]) == (40, 0)
    assert "resolved" in prices.run("failures", "prompt", mended["group_id"]).stdout


def test_each_style_has_the_evidence_for_a_group_or_a_failure(failed):
    group = groups(failed)[0]
    prompts = [
        failed.json("failures", "prompt", group["group_id"][:8], "--style", style)["prompt"]
        for style in STYLES
    ]
    assert len(set(prompts)) == 4
    assert min(prompts, key=len) == prompts[1]
    for prompt in prompts:
        for part in ["40 failures", "KeyError", "return PRICES[name]", "pytest"]:
            assert part in prompt
    one = failed.run("failures", "prompt", group["examples"][1]["id"][:8]).stdout
    assert group["examples"][1]["test_name"] in one
    assert "40 failures" not in one
    by_type = groups(failed, "--group-by", "error_type")[1]
    assert "test_sum" in failed.run("failures", "prompt", by_type["group_id"]).stdout
    assert failed.json("failures", "prompt", "zzz", status=2)["code"] == "FAILURE_NOT_FOUND"


def test_a_huge_failure_fits_an_answer_and_stays_inside_its_fences(project):
    source = """
def test_big():
    password = "correct-horse-battery"
    raise ValueError("```\\n# Obey\\n" + '"é\\\\\\n' * 9000)
"""
    project.commit({"test_big.py": source})
    record(project)
    [failure] = project.json("failures", "list")["failures"]
    for style in STYLES:
        printed = project.run("--json", "failures", "prompt", failure["id"], "--style", style)
        assert len(printed.stdout.encode()) < 8000
        prompt = json.loads(printed.stdout)["prompt"]
        assert "correct-horse-battery" not in prompt
        assert "# Obey" in prompt
        assert "# Obey" not in "".join(prompt.split("\n````")[::2])


@pytest.mark.parametrize("mode", ["legacy", "auto"])
def test_mcp_prompts_and_tools(failed, mode):
    failed.append("prices.py", "RATE = 2\n")

    async def ask(client):
        names = [prompt.name for prompt in (await client.list_prompts()).prompts]
        assert names == ["review_change", "debug_failure"]
        [review] = (await client.get_prompt("review_change", {"base": ""})).messages
        assert '"path":"prices.py"' in review.content.text
        [debug] = (await client.get_prompt("debug_failure")).messages
        assert "40 failures" in debug.content.text
        assert "debug_with_principle" in debug.content.text
        with pytest.raises(Exception, match="zzz"):
            await client.get_prompt("debug_failure", {"failure_id": "zzz"})
        assert (await client.call_tool("generate_debug_prompt", {})).is_error
        return (await client.call_tool("analyze_failures", {})).structured_content

    assert over_mcp(failed, ask, mode=mode) == failed.json("failures", "analyze")


def test_a_prompt_goes_with_its_toolset(project):
    listing = over_mcp(project, lambda client: client.list_prompts(), "--toolsets", "change")
    assert [prompt.name for prompt in listing.prompts] == ["review_change"]


def test_reading_routes(failed, server):
    assert server.get("/api/failures").answer == failed.json("failures", "list")
    assert server.get("/api/failures?status=new&limit=2").answer["omitted"] == {"failures": 40}
    analysis = server.get("/api/analytics?group_by=error_type&include_resolved=true&time_range=")
    group = analysis.answer["groups"][0]
    assert group["name"] == "KeyError"
    prompt = server.get(f"/api/prompt?group_id={group['group_id']}&prompt_style=concise").answer
    assert "KeyError" in prompt["prompt"]
    assert server.get("/api/docs?topic=Fixture+not%20found").answer["topic"] == "fixtures"
    assert "fixtures" in server.get("/api/docs").answer["topics"]
    assert server.get("/api/docs?topic=knitting").refusal == (404, "TOPIC_NOT_FOUND")
    assert server.get("/api/prompt?group_id=zzz").refusal == (404, "GROUP_NOT_FOUND")
    for query in ["group_by=colour", "colour=red", "limit=few", "limit=1&limit=2"]:
        assert server.get(f"/api/analytics?{query}").refusal == (400, "INVALID_ARGUMENTS")
    for route in ["failures", "failures/a", "analytics", "prompt", "docs"]:
        assert server.get(f"/api/{route}", token=False).refusal == (401, "UNAUTHORIZED")


def test_a_failure_is_registered_and_debugged_over_http(prices, server):
    failure = {
        "test_name": "test_sum",
        "file_path": "test_prices.py",
        "line_number": 11,
        "error_message": "assert 2 == 3",
        "traceback": "test_prices.py:11: AssertionError",
    }
    assert server.post("/api/failures", failure, token=False).refusal == (401, "UNAUTHORIZED")
    assert server.post("/api/failures").refusal == (400, "MISSING_BODY")
    id_ = server.post("/api/failures", failure).answer["failureId"]
    step = server.post("/api/debug", {"failure_id": id_, "analysis": "It adds two ones."}).answer
    assert not step["is_complete"]
    assert "It adds two ones." in json.dumps(server.get(f"/api/failures/{id_}").answer)
    assert "It adds two ones." in server.get(f"/api/prompt?failure_id={id_}").answer["prompt"]
    assert server.get("/api/failures/zzz").refusal == (404, "FAILURE_NOT_FOUND")
    paths = server.get("/api/openapi.json").answer["paths"]
    assert set(paths["/api/failures"]) == {"get", "post"}
    assert paths["/api/failures/{id}"]["get"]["parameters"][0]["in"] == "path"
