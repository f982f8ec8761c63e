"""`knockon graph`, and the same questions over MCP."""

import asyncio
import json
import sys
from xml.etree import ElementTree

import pytest
from mcp import Client, StdioServerParameters

from support import KNOCKON, TIMEOUT, by_path, need

APP = {
    "app/main.ts": "import './cart';\nimport './tax';\n",
    "app/cart.ts": "\nimport './tax';\n",
    "app/tax.ts": "import './rates';\nimport type { Cart } from './cart';\n",
    "app/rates.ts": "",
    "app/minicart.ts": "",
}


@pytest.fixture
def app(project):
    project.write(APP)
    return project


def codes(answer):
    return [warning["code"] for warning in answer["warnings"]]


def over_mcp(project, arguments, talk):
    server = StdioServerParameters(
        command=str(KNOCKON), args=["mcp", *arguments], cwd=project.root, env=project.env
    )

    async def session():
        async with asyncio.timeout(TIMEOUT), Client(server) as client:
            return await talk(client)

    return asyncio.run(session())


def test_search_ignores_case_and_puts_the_whole_name_first(app):
    app.write({"a/cartel.ts": ""})
    answer = app.json("graph", "search", "CART")
    assert answer["matches"] == ["app/cart.ts", "a/cartel.ts", "app/minicart.ts"]
    assert app.json("graph", "search", "x" * 1000)["total"] == 0
    assert app.json("graph", "search", "x" * 1001, status=2)["code"] == "QUERY_TOO_LONG"
    assert app.json("graph", "search", " \t", status=2)["code"] == "EMPTY_QUERY"


def test_depth_bounds_the_answer_and_the_rest_is_counted(app):
    direct = app.json("graph", "deps", "app/main.ts")
    assert list(by_path(direct["files"])) == ["app/cart.ts", "app/tax.ts"]
    assert direct["beyond_depth"] == 1
    assert app.run("graph", "dependents", "app/rates.ts", "--depth", "0").stdout == (
        "app/rates.ts is used by 3 files\n"
        "  app/tax.ts:1\n"
        "  app/cart.ts:2  2 away, via app/tax.ts\n"
        "  app/main.ts:2  2 away, via app/tax.ts\n"
    )


def test_dependents_name_what_could_hide_more(app):
    app.write({"a.ts": "import './gone';", "b.ts": "import './old/minicart';"})
    app.write({"huge.ts": " " * (17 << 20), "a.py": "import minicart"})
    answer = app.json("graph", "dependents", "app/minicart.ts")
    assert answer["total"] == 0
    assert codes(answer) == ["skipped_file", "unresolved_import"]
    assert [warning["path"] for warning in answer["warnings"]] == ["huge.ts", "b.ts"]
    assert codes(app.json("graph", "deps", "app/main.ts")) == []


def test_path_is_shortest_and_knows_of_the_reverse(app):
    chain = app.json("graph", "path", "app/main.ts", "app/rates.ts")["chain"]
    assert chain == ["app/main.ts", "app/tax.ts", "app/rates.ts"]
    back = app.json("graph", "path", "app/rates.ts", "app/main.ts")
    assert (back["found"], back["chain"], back["reverse_found"]) == (False, [], True)
    assert not app.json("graph", "path", "app/minicart.ts", "app/main.ts")["reverse_found"]


@pytest.mark.parametrize(
    ("typed", "advice"),
    [
        ("cart.ts", "did you mean app/cart.ts?"),
        ("app/crat.ts", "did you mean app/cart.ts?"),
        ("app/mend.ts", "paths are relative to"),
        ("app", "name one file"),
    ],
)
def test_a_wrong_path_gets_advice(app, typed, advice):
    assert advice in app.run("graph", "deps", typed, status=2).stderr


def test_cycles_count_type_and_lazy_imports_only_on_request(app):
    app.write({"a.py": "import b\n", "b.py": "def f():\n    import a\n"})
    assert app.json("graph", "cycles")["total"] == 0
    assert app.json("graph", "cycles", "--all-edges")["total"] == 2
    app.write({"app/rates.ts": "import './main';"})
    [group] = app.json("graph", "cycles")["cycles"]
    assert group["files"] == ["app/cart.ts", "app/main.ts", "app/rates.ts", "app/tax.ts"]
    assert group["example"] == ["app/main.ts", "app/tax.ts", "app/rates.ts", "app/main.ts"]


def test_hotspots_weigh_churn_and_say_when_it_is_not_known(app):
    answer = app.json("graph", "hotspots")
    assert (answer["hotspots"][0]["commits"], codes(answer)) == (None, ["no_history"])
    app.commit()
    for number in range(4):
        app.commit({"app/rates.ts": f"// {number}"})
    answer = app.json("graph", "hotspots")
    assert answer["hotspots"][0] == {
        "path": "app/rates.ts",
        "dependents": 1,
        "commits": 5,
        "score": 6,
    }
    assert codes(answer) == []
    assert app.json("--root", "app", "graph", "hotspots")["hotspots"][0]["commits"] == 5
    app.git("clone", "--depth", "2", app.root.as_uri(), "../shallow")
    answer = app.json("graph", "hotspots", cwd="../shallow")
    assert codes(answer) == ["shallow_clone"]
    assert by_path(answer["hotspots"])["app/tax.ts"]["commits"] == 0


def test_orphans_leave_out_tests_and_entry_points(app):
    app.write(
        {
            "pyproject.toml": '[project.scripts]\nshop = "cli:main"\n',
            "package.json": '{"main": "./dist/entry.js"}',
            "src/entry.ts": "",
            "cli.py": "",
            "tool.py": 'if __name__ == "__main__":\n    pass\n',
            "tests/conftest.py": "",
            "tests/test_nothing.py": "",
        }
    )
    answer = app.json("graph", "orphans")
    assert answer["orphans"] == ["app/minicart.ts"]
    assert set(by_path(answer["entry_points"])) == {
        "src/entry.ts",
        "app/main.ts",
        "cli.py",
        "tool.py",
    }


def test_export_around_a_file(app):
    around = ("graph", "export", "--around", "app/rates.ts")
    assert list(by_path(app.json(*around)["files"])) == ["app/rates.ts", "app/tax.ts"]
    assert len(app.json(*around, "--depth", "2")["files"]) == 4
    assert app.run(*around, "--format", "mermaid").stdout == (
        'flowchart LR\n  n0["app/rates.ts"]\n  n1["app/tax.ts"]\n  n1 --> n0\n'
    )


def test_depcruise_lists_every_dependency_as_a_module(app):
    app.write({"app/rates.ts": "import './gone';"})
    answer = app.json("graph", "export", "--format", "depcruise")
    modules = {module["source"]: module for module in answer["modules"]}
    assert modules["./gone"]["couldNotResolve"]
    assert modules["app/tax.ts"]["dependents"] == ["app/cart.ts", "app/main.ts"]
    cart, rates = modules["app/tax.ts"]["dependencies"]
    assert (cart["circular"], cart["dependencyTypes"]) == (True, ["local", "type-only"])
    assert (rates["circular"], rates["resolved"]) == (False, "app/rates.ts")


@pytest.mark.skipif(sys.platform == "win32", reason="Windows forbids these names")
def test_file_names_stay_text_in_diagrams(project):
    names = ['a"];x.js', "<b>&amp;.js", "two\nlines.js", "end.js", "__é__.js"]
    project.write(dict.fromkeys(names, "import './end.js';"))
    export = ("graph", "export", "--format")
    project.write({"graph.dot": project.run(*export, "dot").stdout})
    svg = ElementTree.fromstring(project.spawn([need("dot"), "-Tsvg", "graph.dot"]).stdout)
    drawn = [text.text for text in svg.findall(".//{*}text")]
    assert sorted(drawn) == sorted(name.replace("\n", "\\n") for name in names)
    mermaid = project.run(*export, "mermaid").stdout
    assert '["a#34;#93;#59;x.js"]' in mermaid
    assert '["#95;#95;é#95;#95;.js"]' in mermaid


def test_a_giant_group_fits_an_agents_context(project):
    project.write({f"module_{n}.py": f"import hub\nimport module_{n + 1}" for n in range(600)})
    project.write({"module_600.py": "import module_0", "hub.py": ""})

    async def talk(client):
        dependents = {"file": "hub.py", "direction": "dependents"}
        return [
            (await client.call_tool(*call)).structured_content
            for call in [("find_cycles", {}), ("get_dependencies", dependents)]
        ]

    cycles, dependents = over_mcp(project, [], talk)
    assert cycles["cycles"][0]["size"] == 601
    assert (dependents["total"], dependents["omitted"]) == (600, {"files": 580})
    assert len(json.dumps(cycles)) < 8000


def test_toolsets_choose_what_is_listed_and_what_can_be_called(app):
    async def talk(client):
        with pytest.raises(Exception, match="no tool named check_change"):
            await client.call_tool("check_change", {})
        return {tool.name for tool in (await client.list_tools()).tools}

    names = over_mcp(app, ["--toolsets", "graph,failures"], talk)
    assert {"search_files", "list_failures"} <= names
    assert not {"check_change", "find_orphans"} & names
    assert "graph" in app.run("mcp", "--toolsets", "grpah", status=2).stderr
