"""knockon.toml: what each setting does, and what a fault in it says."""

import asyncio
import os
import re

import pytest
from mcp import Client, StdioServerParameters

from support import KNOCKON, ROOT, TIMEOUT, by_path, selected

TEST = "\n\ndef test_it():\n    pass\n"
FILES = {
    "core.py": "RATE = 1\n",
    "other.py": "",
    "vendor/__init__.py": "",
    "vendor/bridge.py": "import core\nfrom . import inner\ndef later():\n import absent\n",
    "vendor/inner.py": "",
    "tools/lone.py": "import core\n",
    "schema.sql": "",
    "README.md": "",
    "tests/test_bridge.py": "import vendor.bridge" + TEST,
    "tests/test_other.py": "import other" + TEST,
}
BOTH = {"tests/test_bridge.py", "tests/test_other.py"}


def configure(project, settings, files=None):
    project.commit(FILES | {"knockon.toml": settings} | (files or {}))


def warnings(answer, code):
    return [warning["message"] for warning in answer["warnings"] if warning["code"] == code]


def reasons(answer):
    return {test["id"]: test["reason"] for test in answer["tests"]["selected"]}


def record_pass(project):
    project.shell("python -m pytest --junitxml=junit.xml")
    project.run("failures", "import", "junit.xml")


@pytest.mark.parametrize(
    "settings",
    [
        'exclude = ["vendor"]',
        'exclude = "vendor/"',
        '\ufeff# saved on Windows\r\nexclude = [\r\n  "./vendor/**",\r\n]\r\n',
        'include = ["/*.py", "tests", "tools"]',
    ],
)
def test_excluded_files_leave_the_graph(project, settings):
    configure(project, settings)
    graph = project.json("graph", "export")
    files = by_path(graph["files"])
    assert set(files) == {"core.py", "other.py", "tools/lone.py"} | BOTH
    assert {path for path, file in files.items() if file["test"]} == BOTH
    edges = {(edge["from"], edge["to"]) for edge in graph["edges"]}
    assert edges == {("tests/test_other.py", "other.py"), ("tools/lone.py", "core.py")}
    assert graph["unresolved"] == graph["warnings"] == []


def test_a_change_reaches_tests_through_excluded_files(project):
    configure(project, 'exclude = ["vendor", "tools"]')
    answer = project.json("check", "core.py")
    assert selected(answer) == set(by_path(answer["affected"])) == {"tests/test_bridge.py"}
    assert warnings(answer, "unresolved_import") == []


def test_an_excluded_change_is_named_and_overturns_results(project):
    configure(project, 'exclude = ["vendor"]')
    project.append("vendor/inner.py", "A = 1\n")
    record_pass(project)
    assert project.json("check", "--fail-under", "100")["verdict"] == "pass"
    project.append("vendor/inner.py", "A = 2\n")
    answer = project.json("check")
    assert (selected(answer), answer["verdict"]) == ({"tests/test_bridge.py"}, "unknown")
    assert "vendor/inner.py changed; knockon.toml excludes it" in project.run("check").stdout


def test_an_excluded_file_that_no_test_imports_widens_nothing(project):
    configure(project, 'exclude = ["tools"]')
    assert selected(project.json("check", "tools/lone.py")) == set()
    assert "knockon.toml excludes it" in project.run("check", "tools/lone.py").stdout


@pytest.mark.parametrize("path", ["setup.py", "poetry.lock", "schema.sql"])
def test_include_hides_no_manifest_or_data(project, path):
    configure(project, 'include = ["tests"]', {path: ""})
    assert selected(project.json("check", path)) == BOTH


def test_excluded_tests_are_named_and_never_pass(project):
    configure(project, 'exclude = ["tests"]')
    answer = project.json("check", "core.py")
    assert answer["verdict"] == "unknown"
    assert "tests/test_bridge.py" in warnings(answer, "excluded_tests")[0]


@pytest.mark.parametrize("settings", ['exclude = ["*.toml", "core.py"]', None])
def test_changed_settings_select_everything(project, settings):
    configure(project, "")
    if settings:
        project.write({"knockon.toml": settings})
    else:
        (project.root / "knockon.toml").unlink()
    answer = project.json("check")
    assert selected(answer) == BOTH
    assert all("knockon.toml changed" in reason for reason in reasons(answer).values())


def test_source_roots_serve_both_languages(project):
    files = {"a/b/rates.py": "", "a/b/fees.ts": "", "x.py": "import rates", "y.ts": "import 'fees'"}
    configure(project, 'source_roots = ["a/b"]', files)
    edges = {(edge["from"], edge["to"]) for edge in project.json("graph", "export")["edges"]}
    assert edges >= {("x.py", "a/b/rates.py"), ("y.ts", "a/b/fees.ts")}


def test_declared_edges_show_in_the_graph_and_in_reasons(project):
    configure(project, '[[edges]]\nfrom = "tests/test_o*.py"\nto = ["*.sql"]')
    edge = {"from": "tests/test_other.py", "to": "schema.sql", "kind": "declared", "line": 0}
    assert edge in project.json("graph", "export")["edges"]
    expected = {"tests/test_other.py": "has an edge in knockon.toml to schema.sql"}
    assert reasons(project.json("check", "schema.sql")) == expected
    (project.root / "schema.sql").unlink()
    assert reasons(project.json("check")) == expected


def test_always_is_selected_by_any_change_until_it_has_run(project):
    configure(project, '[tests]\nalways = ["test_other.py"]')
    assert selected(project.json("check")) == set()
    project.append("README.md")
    assert "always runs" in reasons(project.json("check"))["tests/test_other.py"]
    record_pass(project)
    assert project.json("check")["verdict"] == "pass"
    project.append("README.md")
    assert project.json("check")["verdict"] == "unknown"


def test_the_command_for_pattern_tests_runs_them(project):
    files = {"checks/rate.py": "import core" + TEST, "checks/rest.py": TEST}
    files["pytest.ini"] = "[pytest]\ntestpaths = tests\n"
    configure(project, '[tests]\npatterns = ["checks/", "tests/"]', files)
    for changed, passed in [("core.py", "1 passed"), ("pytest.ini", "2 passed")]:
        answer = project.json("check", changed)
        suites = {suite["name"]: suite for suite in answer["tests"]["suites"]}
        assert passed in project.shell(suites["pytest-patterns"]["command"]).stdout
        assert warnings(answer, "test_without_suite") == []


def test_a_pattern_test_that_no_runner_takes_is_reported(project):
    configure(project, '[tests]\npatterns = ["*.check.ts"]', {"a.check.ts": ""})
    [message] = warnings(project.json("check", "core.py"), "test_without_suite")
    assert "no runner takes" in message
    assert "a.check.ts" in message


def test_settings_that_match_nothing_are_warnings(project):
    settings = """include = ["*.py", "gone1"]
        exclude = ["gone2", "dist/"]
        source_roots = ["gone3"]
        tests = { patterns = ["gone4"], always = ["gone5", "core.py"] }
        edges = [{ from = "gone6", to = "gone7" }]"""
    configure(project, settings, {".gitignore": "dist\n", "dist/a.js": ""})
    messages = warnings(project.json("check", "core.py"), "unmatched_setting")
    assert sorted(re.search(r"gone\d|core|dist", text)[0] for text in messages) == [
        "core",
        *(f"gone{number}" for number in range(1, 8)),
    ]
    assert 'knockon.toml:2: "gone2" in `exclude` matches no file' in messages


def test_limits_move_and_refusals_name_their_key(project):
    configure(project, "limits.files = 3")
    assert "limits.files" in project.json("check", status=2)["help"]

    project.write({"knockon.toml": "", "big.py": "import core\n#" + " " * (17 << 20)})
    assert "limits.source_file_mb" in project.json("graph", "export")["skipped"][0]["reason"]
    project.write({"knockon.toml": "limits.source_file_mb = 18"})
    assert "big.py" in {edge["from"] for edge in project.json("graph", "export")["edges"]}
    assert by_path(project.json("check")["changed"])["big.py"]["lines"] == "1-2"

    project.write({"lcov.info": "<html>"})
    os.truncate(project.root / "lcov.info", 5 << 30)
    for command in [("coverage", "files"), ("failures", "import", "lcov.info")]:
        refusal = project.json(*command, status=2)
        assert "4 GB" in refusal["error"]
        assert "limits.report_mb" in refusal["help"]
    project.write({"knockon.toml": "limits.report_mb = 6000"})
    assert project.json("coverage", "files", status=2)["code"] == "COVERAGE_HTML"


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("\nexlude = []", ":2: unknown key `exlude`; the nearest is `exclude`"),
        ("[test]", ":1: unknown key `test`; the nearest is `tests`"),
        ("[tests]\r\nAlways = []", ":2: unknown key `tests.Always`; the nearest is `tests.always`"),
        ("[tests]\nexclude = []", ":2: unknown key `tests.exclude`; the nearest is `exclude`"),
        ("[[edges]]\nform = 'a'", ":2: unknown key `edges.form`; the nearest is `edges.from`"),
        ("[tests]\ncommand = 'hunter2'", ":2: unknown key `tests.command`"),
        ("\n[[edges]]\nfrom = 'a'", ":2: `edges.to` is missing"),
        ("[edges]\nfrom = 'a'", ":1: `edges` takes a list of tables, not a table"),
        ("exclude = [\n'a',\n3]", ":3: `exclude` takes strings, not an integer"),
        ("limits.files = '9'", ":1: `limits.files` takes a whole number, not a string"),
        ("limits.report_mb = -1", ":1: `limits.report_mb` must be from 1 to"),
        ("include = ['a{']", ':1: "a{" in `include` is not a glob'),
        ("include = ['']", "is empty"),
        ("exclude = ['../x']", "leads outside the root"),
        ("source_roots = ['../x']", ":1: in `source_roots`, ../x is outside the project"),
        ("\n\nexclude = [vendor]", ":3: "),
        pytest.param("exclude = " + "[" * 129 + "]" * 129, "nesting is too deep", id="lists"),
        pytest.param("a" + ".a" * 50_000 + " = 1", "nesting is too deep", id="keys"),
        pytest.param("#" * (2 << 20), "larger than the limit of 1 MB", id="huge"),
    ],
)
def test_a_fault_is_an_error_with_its_line(project, settings, message):
    project.write({"knockon.toml": settings})
    error = project.json("graph", "export", status=2)
    assert error["code"] == "INVALID_CONFIG"
    assert error["error"].startswith("knockon.toml")
    assert message in error["error"]
    assert "hunter2" not in str(error)


def test_the_documented_example_is_valid(project):
    page = (ROOT / "docs/reference/configuration.md").read_text(encoding="utf-8")
    configure(project, re.search(r"```toml\n(.*?)```", page, re.DOTALL)[1])
    assert warnings(project.json("graph", "export"), "unmatched_setting")


def test_a_running_server_sees_each_edit(project):
    configure(project, "")
    server = StdioServerParameters(
        command=str(KNOCKON), args=["mcp"], cwd=project.root, env=project.env
    )

    async def session():
        async with asyncio.timeout(TIMEOUT), Client(server) as client:
            results = []
            for settings in ["", "tests.alway = 'tests'", "tests.always = 'tests'"]:
                project.write({"knockon.toml": settings})
                results.append(await client.call_tool("check_change", {"paths": ["core.py"]}))
            return results

    plain, broken, always = asyncio.run(session())
    assert selected(plain.structured_content) == {"tests/test_bridge.py"}
    assert broken.is_error
    assert selected(always.structured_content) == BOTH
