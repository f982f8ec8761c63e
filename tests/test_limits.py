"""Each stated limit, just under and far over, with memory and CPU time capped.

That on an HTTP body is with the tests of the routes.
"""

import gzip
import json
import os
import subprocess
import threading

import pytest
from faults import APP, capped, junit

from support import KNOCKON


@pytest.fixture
def app(project):
    project.write(APP)
    return project


def refusal(project, *args):
    return capped(project, *args, status=2)["error"]


def sparse(project, path, start, size):
    project.write({path: start})
    os.truncate(project.root / path, size)


def test_files_in_a_project(app):
    app.write({"knockon.toml": "limits.files = 4"})
    assert capped(app, "graph", "export")["edges"]
    for more in (1, 1000):
        app.write({f"{n % 30}/{n}.py": "" for n in range(more)})
        assert "4 files" in refusal(app, "graph", "export")


def test_a_source_file(app):
    app.commit()
    app.write({"under.py": "import app\n#".ljust(16 << 20)})
    sparse(app, "over.py", "import app\n#", (16 << 20) + 1)
    sparse(app, "far.py", "import app\n#", 100 << 30)
    graph = capped(app, "graph", "export")
    assert {edge["from"] for edge in graph["edges"]} == {"test_app.py", "under.py"}
    assert [it["path"] for it in graph["skipped"] if "16 MB" in it["reason"]] == [
        "far.py",
        "over.py",
    ]
    assert len(capped(app, "check")["changed"]) == 3


COVERAGE, RESULTS, RUNS = "coverage files --report", "failures import", "runs import"
LCOV = "SF:app.py\nDA:{},1\nend_of_record\n"
COBERTURA = (
    '<coverage><packages><package><classes><class filename="app.py"><lines>'
    '<line number="{}" hits="1"/></lines></class></classes></package></packages></coverage>'
)
COVERAGE_PY = (
    '{{"meta": {{}}, "files": {{"app.py": {{"executed_lines": [{}], "missing_lines": []}}}}}}'
)
GO = "mode: set\napp.go:1.1,{}.2 1 1\n"


@pytest.mark.parametrize(
    ("command", "text"), [(COVERAGE, LCOV.format(1)), (RESULTS, junit("a"))], ids=["lcov", "junit"]
)
def test_the_size_of_a_report(app, command, text):
    sparse(app, "far", text, 1 << 40)
    assert "4 GB" in refusal(app, *command.split(), "far")
    app.write({"knockon.toml": "limits.report_mb = 1", "under": text.ljust(1 << 20, "\n")})
    capped(app, *command.split(), "under")
    app.append("under")
    assert "1 MB" in refusal(app, *command.split(), "under")


@pytest.mark.parametrize(
    ("command", "start"),
    [
        (COVERAGE, "SF:"),
        (COVERAGE, "mode: set\n"),
        (COVERAGE, '<coverage a="'),
        (COVERAGE, "<coverage><!--"),
        (RESULTS, '<testsuite a="'),
    ],
)
def test_a_report_of_one_endless_piece_is_not_held_in_memory(app, command, start):
    sparse(app, "report", start, (4 << 30) - 1)
    assert "limit" in capped(app, *command.split(), "report", megabytes=400, status=2)["error"]


def test_an_export_is_limited_by_what_it_unpacks_to(app):
    app.write({"junit.xml": junit("a"), "knockon.toml": "limits.report_mb = 8"})
    app.run("failures", "import", "junit.xml")
    app.run("runs", "export", "runs.gz")
    with (app.root / "runs.gz").open("ab") as export:
        export.write(gzip.compress(b" " * (1 << 20)) * 5000)
    assert "8 MB" in refusal(app, *RUNS.split(), "runs.gz")


def within(levels, opening, closing):
    return opening * levels + closing * levels


NESTING = {
    "junit": (RESULTS, lambda n: junit("a").replace(">", ">" + within(n - 1, "<a>", "</a>"), 1)),
    "cobertura": (
        COVERAGE,
        lambda n: COBERTURA.format(1).replace(">", ">" + within(n - 1, "<a>", "</a>"), 1),
    ),
    "json": (
        COVERAGE,
        lambda n: COVERAGE_PY.format(1).replace("{}", f'{{"a": {within(n - 2, "[", "]")}}}'),
    ),
}


@pytest.mark.parametrize("kind", NESTING)
def test_nesting_in_a_report(app, kind):
    command, nested = NESTING[kind]
    app.write({"under": nested(128), "over": nested(129), "far": nested(1_000_000)})
    capped(app, *command.split(), "under")
    for report in ("over", "far"):
        assert "128 levels" in refusal(app, *command.split(), report)


def test_nesting_in_a_configuration_file(app):
    def tsconfig(levels):
        paths = '"compilerOptions": {"paths": {"@b": ["./b.ts"]}}'
        return {"tsconfig.json": f'{{{paths}, "a": {within(levels - 1, "[", "]")}}}'}

    app.write({"a.ts": "import '@b'", "b.ts": ""} | tsconfig(128))
    assert "b.ts" in {edge["to"] for edge in capped(app, "graph", "export")["edges"]}
    app.write(tsconfig(1_000_000))
    warnings = capped(app, "check", "b.ts")["warnings"]
    assert any("tsconfig.json" in it["message"] and "nest" in it["message"] for it in warnings)
    app.write({"knockon.toml": f"exclude = {within(400_000, '[', ']')}"})
    assert "nesting" in refusal(app, "check", "b.ts")


@pytest.mark.parametrize(
    "template", [LCOV, COBERTURA, COVERAGE_PY, GO], ids=["lcov", "xml", "json", "go"]
)
def test_a_line_number_in_a_report(app, template):
    app.write({"app.go": "package app\n", "report": template.format(10_000_000)})
    assert capped(app, *COVERAGE.split(), "report")["total"] > 0
    for line in (10_000_001, 1 << 32, 10**30):
        app.write({"report": template.format(line)})
        assert "limit of 10000000" in refusal(app, *COVERAGE.split(), "report")


def test_a_search_query(app):
    assert capped(app, "graph", "search", "é" * 1000)["total"] == 0
    for length in (1001, 50_000):
        assert "1,000" in refusal(app, "graph", "search", "é" * length).replace("1000", "1,000")


def test_xml_entities_are_not_expanded(app):
    app.write({"../secret": "a-secret-word"})
    laughs = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))
    secret = app.root.with_name("secret").as_uri()
    doctype = f'<!DOCTYPE a [<!ENTITY e0 "ha">{laughs}<!ENTITY file SYSTEM "{secret}">]>'
    both = "&e10; &file;"
    failure = f'<failure message="{both}">{both}</failure>'
    app.write(
        {
            "junit.xml": f'{doctype}<testsuite><testcase name="a">{failure}</testcase></testsuite>',
            "coverage.xml": doctype + COBERTURA.format(1).replace("app.py", both),
        }
    )
    capped(app, *RESULTS.split(), "junit.xml")
    assert app.json("failures", "list")["failures"][0]["error_message"] == both
    assert "unrecognized entity `e10`" in refusal(app, *COVERAGE.split(), "coverage.xml")


@pytest.mark.parametrize("id_first", [True, False])
def test_an_mcp_message(app, id_first):
    def line(number, method, **params):
        members = [("id", number), ("jsonrpc", "2.0"), ("method", method), ("params", params)]
        return json.dumps(dict(members if id_first else members[::-1])).encode() + b"\n"

    def ping(number, size):
        spare = size - len(line(number, "ping", _meta={"pad": ""}))
        return line(number, "ping", _meta={"pad": "a" * spare})

    client = {"name": "test", "version": "1"}
    hello = line(0, "initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
    limit, pipe = 10 << 20, subprocess.PIPE
    with subprocess.Popen(
        [KNOCKON, "mcp"], cwd=app.root, env=app.env, stdin=pipe, stdout=pipe
    ) as mcp:
        # A server that never answers ends the read, and so fails the test.
        patience = threading.Timer(60, mcp.kill)
        patience.start()

        def ask(request):
            mcp.stdin.write(request)
            mcp.stdin.flush()
            return json.loads(mcp.stdout.readline())

        try:
            assert "result" in ask(hello)
            assert "result" in ask(ping(1, limit))
            for number, size in [(2, limit + 1), ("three", 5 * limit)]:
                refused = ask(ping(number, size))
                assert (refused["id"], refused["error"]["code"]) == (number, -32600)
                assert id_first or str(limit) in refused["error"]["message"]
            assert ask(ping(4, 200)) == {"jsonrpc": "2.0", "id": 4, "result": {}}
        finally:
            patience.cancel()
