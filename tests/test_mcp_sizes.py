"""Every tool's default answer fits an agent's context, on a project that has much of everything."""

import json
from html import escape

import pytest
from talking import answer, talk

NEAR_8_KB = 9000
DEEP = "product/components/integration_with_a_long_name"
WORDS = "the quick brown fox jumps over the lazy dog, and € too "


@pytest.mark.isolated
def test_every_answer_is_near_8_kb_and_counts_what_it_left_out(project, gemini):
    package = DEEP.replace("/", ".")
    sources = [f"{DEEP}/module_{n}.py" for n in range(300)]
    body = "".join(f"value_{n} = {n}\n" for n in range(60))
    ring = (f"import {package}.module_{(n + 1) % 300}\nimport hub\n{body}" for n in range(300))
    project.commit(
        dict(zip(sources, ring, strict=True))
        | {f"tests/test_{n}.py": f"import {package}.module_{n}\n" for n in range(100)}
        | {f"pairs/p{n}.py": f"import pairs.p{n ^ 1}\n" for n in range(100)}
        | {"hub.py": "", "pytest.ini": ""}
    )
    tools, answers, listing = ask_every_tool(project, sources, "hub.py")

    assert listing < 20_000
    assert set(answers) == tools
    sizes = {tool: size for tool, (size, _) in answers.items()}
    assert {tool: size for tool, size in sizes.items() if size > NEAR_8_KB} == {}
    for tool, field, total in [
        ("search_files", "matches", 300),
        ("get_dependencies", "files", 300),
        ("find_dependency_path", "chain", 300),
        ("find_tests", "tests", 100),
        ("find_cycles", "cycles", 51),
        ("list_artifacts", "artifacts", 41),
        ("scan_mcp_servers", "servers", 60),
        ("get_file_coverage", "uncoveredLines", 300),
        ("list_failures", "failures", 101),
        ("check_change", "changed", 150),
        ("get_artifact", "content", len(WORDS) * 1000),
    ]:
        _, seen = answers[tool]
        assert len(seen[field]) + seen["omitted"][field] == total, tool


def test_one_huge_item_and_a_list_that_is_not_paged_are_cut_too(project):
    modules = {f"service_{n}/go.mod": f"module example.com/s{n}\n" for n in range(150)}
    test = 'package a\nimport "testing"\nfunc TestA(t *testing.T) {}\n'
    tests = {f"service_{n}/a_test.go": test for n in range(150)}
    project.commit(modules | tests | {"a.py": "".join(f"x = {n}\n" for n in range(6000))})
    project.write({"a.py": "".join(f"{'xy'[n % 2]} = {n}\n" for n in range(6000))})
    whole = project.json("check")
    result = talk(project, lambda client: client.call_tool("check_change", {}))
    assert len(result.content[0].text.encode()) <= NEAR_8_KB

    cut = result.structured_content
    assert len(cut["changed"]) + cut["omitted"]["changed"] == len(whole["changed"])
    assert len(cut["tests"]["suites"]) + cut["omitted"]["tests.suites"] == 150


def test_a_long_artifact_is_read_in_parts(project):
    project.commit({"a.py": ""})
    whole = "".join(f'{n} "{WORDS}"\n' for n in range(400))

    async def session(client):
        listing = await answer(client, "save_artifact", path="a.py", type="notes", content=whole)
        [saved] = listing["artifacts"]
        read = ""
        while len(read) < len(whole):
            part = await answer(
                client, "get_artifact", artifactId=saved["artifactId"], offset=len(read)
            )
            assert part["content"]
            assert len(part["content"]) + part["omitted"]["content"] == len(whole)
            read += part["content"]
        at_once = await answer(client, "get_artifact", artifactId=saved["artifactId"], limit=10**6)
        return (
            read,
            at_once["content"],
            project.json("artifacts", "show", saved["artifactId"])["content"],
        )

    assert talk(project, session) == (whole, whole, whole)


def ask_every_tool(project, sources, hub):
    """The tools' names, the size and value of each one's largest answer, and the list's size."""
    project.write({".git/info/exclude": "lcov.info\njunit.xml\n"})
    for path in sources[:150]:
        project.append(path, "changed = True\n" * 5)
    frames = "".join(f'  File "{path}", line 2, in <module>\n    x\n' for path in sources[:80])
    traceback = f"Traceback (most recent call last):\n{frames}ValueError: {WORDS * 100}"
    cases = "".join(
        f'<testcase classname="tests.test_{n}" name="test_it"><failure message="E{n}Error: '
        f'{WORDS * 100}">{escape(traceback).replace("Value", f"E{n}")}</failure></testcase>'
        for n in range(100)
    )

    def measure(hit):
        lines = "".join(f"DA:{n},{int(n % hit == 0)}\n" for n in range(1, 68))
        project.write({"lcov.info": "".join(f"SF:{it}\n{lines}end_of_record\n" for it in sources)})

    measure(2)
    project.write({"junit.xml": f"<testsuite>{cases}</testsuite>"})
    answers = {}

    async def session(client):
        async def ask(tool, **arguments):
            result = await client.call_tool(tool, arguments)
            assert not result.is_error, result
            seen = len(result.content[0].text.encode()), result.structured_content
            answers[tool] = max(answers.get(tool, seen), seen, key=lambda it: it[0])
            return result.structured_content

        await ask("search_files", query="components")
        await ask("get_dependencies", file=hub, direction="dependents")
        await ask("find_dependency_path", **{"from": sources[0], "to": sources[-1]})
        await ask("find_cycles", all_edges=True)
        await ask("find_hotspots")
        await ask("find_tests", target=hub)
        await ask("get_overall_coverage")
        await ask("get_file_coverage", filePaths=sources[:300])
        snapshot = await ask("start_coverage_snapshot")
        measure(3)
        await ask("end_coverage_snapshot", snapshotId=snapshot["snapshotId"])
        await ask("import_test_report", paths=["junit.xml"], coverage=["lcov.info"])
        failure = await ask(
            "register_pytest_failure",
            test_name="tests/test_0.py::test_other",
            file_path=sources[0],
            line_number=2,
            error_message=WORDS * 100,
            traceback=traceback,
            locals={f"name_{n}": WORDS * 20 for n in range(100)},
        )
        about = {"failure_id": failure["failureId"]}
        for _ in range(9):
            await ask("debug_with_principle", analysis=WORDS * 100, **about)
        await ask("get_failure_info", **about)
        await ask("list_failures")
        await ask("generate_debug_prompt", prompt_style="step_by_step", **about)
        [group, *_] = (await ask("analyze_failures", group_by="file_path"))["groups"]
        await ask("generate_debug_prompt", group_id=group["group_id"])
        await ask("analyze_failures")
        for topic in (await ask("pytest_docs_guide", topic="fixtures"))["topics"]:
            await ask("pytest_docs_guide", topic=topic)
        await ask("generate_artifact", prompt="Sum up", paths=sources[:40])
        listing = await ask("save_artifact", path=hub, type="notes", content=WORDS * 1000)
        [saved] = listing["artifacts"]
        await ask("list_artifacts")
        await ask("get_artifact", artifactId=saved["artifactId"])
        await ask("delete_artifact", artifactId=saved["artifactId"])
        await ask("scan_mcp_servers", sources=["config"])
        await ask("check_change", fail_under=90)
        listing = await client.list_tools()
        text = listing.model_dump_json(by_alias=True, exclude_none=True)
        return {tool.name for tool in listing.tools}, answers, len(text.encode())

    servers = {
        f"server-{n}": {"command": f"/opt/{DEEP}/{n}", "args": [WORDS] * 9} for n in range(60)
    }
    project.write({"../home/.cursor/mcp.json": json.dumps({"mcpServers": servers})})
    return talk(project, session)
