"""What the HTTP routes answer, and what they refuse."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from jsonschema import Draft202012Validator
from openapi_spec_validator import OpenAPIV31SpecValidator

FILES = {
    "app.py": "import Cart\n",
    "Cart.py": "import tax\n",
    "tax.py": "import Cart\nimport rate\n",
    "rate.py": "",
}
LIMIT = 10 << 20


def test_open_routes_answer_without_a_token(project, server):
    project.write(FILES)

    def ask(path, body=None):
        answer = server.request("POST" if body else "GET", path, body, token=False).answer
        assert answer.pop("timestamp").endswith("Z")
        return answer

    assert ask("/health") == {"status": "ok", "version": project.run("-V").stdout.split()[1]}
    assert ask("/query", {"query": "cART"}) == {"matches": ["Cart.py"], "total": 1}
    assert ask("/query", {"query": "é" * 1000}) == {"matches": [], "total": 0}
    assert ask("/query", b'\xef\xbb\xbf{"query": "tax"}\r\n')["matches"] == ["tax.py"]
    assert ask("/dependencies", {"file": str(project.root / "app.py")}) == {
        "file": "app.py",
        "dependencies": ["Cart.py"],
        "total": 1,
    }
    assert ask("/dependents", {"file": ".\\Cart.py"})["dependents"] == ["app.py", "tax.py"]
    assert ask("/dependency-chain", {"from": "app.py", "to": "rate.py"}) == {
        "from": "app.py",
        "to": "rate.py",
        "chain": ["app.py", "Cart.py", "tax.py", "rate.py"],
        "found": True,
    }
    assert not ask("/dependency-chain", {"from": "rate.py", "to": "app.py"})["found"]
    assert [set(cycle) for cycle in ask("/circular-dependencies")["cycles"]] == [
        {"Cart.py", "tax.py"}
    ]


def test_an_answer_reflects_the_last_save(project, server):
    project.write({"a.py": "", "b.py": ""})
    for name in "abab":
        project.write({"main.py": f"import {name}\n"})
        answer = server.post("/dependencies", {"file": "main.py"}).answer
        assert answer["dependencies"] == [f"{name}.py"]


def test_bad_requests_get_their_codes(project, server):
    project.commit(FILES | {"sub/one.py": "", ".gitignore": "secret.py\n", "secret.py": ""})
    for path, body, expected in [
        ("/query", None, (400, "MISSING_BODY")),
        ("/query", "null", (400, "MISSING_BODY")),
        ("/query", '{"query":', (400, "JSON_PARSE_ERROR")),
        ("/query", b'{"query": "\xff"}', (400, "JSON_PARSE_ERROR")),
        ("/query", '{"query":' + "[" * 100_000, (400, "JSON_PARSE_ERROR")),
        ("/query", {}, (400, "MISSING_QUERY")),
        ("/query", {"query": 1}, (400, "INVALID_QUERY_TYPE")),
        ("/query", {"query": " \t"}, (400, "EMPTY_QUERY")),
        ("/query", {"query": "x" * 1001}, (400, "QUERY_TOO_LONG")),
        ("/dependencies", {}, (400, "INVALID_FILE_PARAM")),
        ("/dependencies", {"file": "../outside.py"}, (400, "INVALID_FILE_PARAM")),
        ("/dependents", {"file": ["app.py"]}, (400, "INVALID_FILE_PARAM")),
        ("/dependents", {"file": "a\0.py"}, (400, "INVALID_FILE_PARAM")),
        ("/dependents", {"file": "inventory.py"}, (404, "FILE_NOT_FOUND")),
        ("/dependents", {"file": "secret.py"}, (404, "FILE_NOT_FOUND")),
        ("/dependency-chain", {"from": " ", "to": "app.py"}, (400, "INVALID_FROM_PARAM")),
        ("/dependency-chain", {"from": "app.py"}, (400, "INVALID_TO_PARAM")),
        ("/dependency-chain", {"from": "sub", "to": "nil.py"}, (404, "FILE_NOT_FOUND")),
        ("/nowhere", {}, (404, "ROUTE_NOT_FOUND")),
        ("/health", {}, (405, "METHOD_NOT_ALLOWED")),
        ("/api/ops/nothing", {}, (404, "ROUTE_NOT_FOUND")),
        ("/api/ops/%ff", {}, (404, "ROUTE_NOT_FOUND")),
        ("/api/ops/check_change", "{", (400, "JSON_PARSE_ERROR")),
        ("/api/ops/check_change", {"limit": -1}, (400, "INVALID_ARGUMENTS")),
        ("/api/ops/check_change", {"base": "mian"}, (422, "UNKNOWN_REVISION")),
        ("/api/ops/check_change", {"base": "a\0b"}, (422, "UNKNOWN_REVISION")),
        ("/api/ops/check_change", {"base": "x" * 200_000}, (422, "UNKNOWN_REVISION")),
        ("/api/ops/check_change", {"root": ".."}, (400, "FOREIGN_WORKTREE")),
        ("/api/ops/import_test_report", {"paths": ["../j.xml"]}, (400, "PATH_OUTSIDE_ROOT")),
        ("/api/ops/import_test_report", {"paths": ["j.xml"]}, (404, "REPORT_NOT_FOUND")),
    ]:
        reply = server.post(path, body)
        assert reply.refusal == expected, (path, str(body)[:80])
        assert path.startswith("/api") or str(project.root) not in reply.text
    assert server.get("/query").headers["Allow"] == "POST"


def test_a_fault_on_an_open_route_is_generic(project, server):
    shutil.rmtree(project.root)
    reply = server.post("/query", {"query": "a"})
    assert reply.refusal == (500, "DATA_PROVIDER_ERROR")
    assert str(project.root) not in reply.text
    project.write(FILES)
    assert server.post("/query", {"query": "app"}).answer["total"] == 1
    assert "BAD_ROOT" in server.stop()


@pytest.mark.parametrize("path", ["/query", "/api/ops/search_files", "/mcp"])
def test_a_body_past_the_limit_is_refused(server, path):
    full = b'{"query": "a"}'.ljust(LIMIT)
    assert server.post(path, full).status != 413
    assert server.post(path, full + b" ").refusal == (413, "REQUEST_TOO_LARGE")
    in_chunks = iter([full, full])
    assert server.post(path, in_chunks).refusal == (413, "REQUEST_TOO_LARGE")


def test_operations_answer_as_the_command_line_does(shop, server):
    shop.apply("break-cart.patch")
    assert server.call("check_change").answer == shop.json("check")
    assert server.post("/api/ops/export_graph").answer == shop.json("graph", "export")


def test_many_clients_at_once_get_the_same_answer(shop, server):
    with ThreadPoolExecutor(64) as clients:
        answers = list(clients.map(lambda _: server.call("export_graph").answer, range(64)))
    assert answers == [shop.json("graph", "export")] * 64


def test_openapi_is_valid_and_describes_real_answers(broken_shop, server):
    api = server.get("/api/openapi.json").answer
    OpenAPIV31SpecValidator(api).validate()
    for path, body in [
        ("/health", None),
        ("/query", {"query": "cart"}),
        ("/circular-dependencies", None),
        ("/api/ops/import_test_report", {"paths": ["junit.xml"]}),
        ("/api/ops/list_failures", {}),
        ("/api/ops/check_change", {}),
        ("/api/ops/export_graph", {"limit": 1}),
    ]:
        [(method, route)] = api["paths"][path].items()
        schema = route["responses"]["200"]["content"]["application/json"]["schema"]
        answer = server.request(method.upper(), path, body).answer
        Draft202012Validator(api | schema).validate(answer)
        described = api["components"]["schemas"][schema["$ref"].split("/")[-1]]
        assert set(answer) <= set(described["properties"]), json.dumps(answer)
    assert answer["omitted"]["files"] > 0
