"""The fields that programs rely on. An answer may have more."""

from datetime import datetime, timedelta

from support import by_path, suite


def assert_fields(entries, names):
    assert entries
    for entry in entries:
        assert set(names.split()) <= set(entry)


def test_check(broken_shop):
    broken_shop.run("failures", "import", "junit.xml")
    answer = broken_shop.json("check")
    assert_fields([answer], "root verdict base changed affected tests coverage warnings")
    assert broken_shop.root.samefile(answer["root"])
    assert_fields([answer["base"]], "ref commit source")
    assert answer["base"]["commit"] == broken_shop.git("rev-parse", "HEAD")
    [changed] = answer["changed"]
    assert (
        changed.items()
        >= {"path": "src/shop/cart.py", "status": "modified", "lines": "22-27"}.items()
    )
    assert_fields(answer["affected"], "path distance via")
    assert_fields(answer["tests"]["suites"], "name runner cwd basis selected total command")
    assert (
        suite(answer, "pytest").items()
        >= {"cwd": ".", "basis": "imports", "selected": 2, "total": 5}.items()
    )
    assert_fields(answer["tests"]["selected"], "id suite state reason")
    states = {test["id"]: test["state"] for test in answer["tests"]["selected"]}
    assert states == {"tests/test_api.py": "passed", "tests/test_cart.py": "failed"}
    assert_fields([answer["coverage"]], "covered total percent unmeasured files")
    assert_fields(answer["coverage"]["files"], "path uncovered_lines stale_lines")
    assert_fields(answer["failures"], "id test_name error_message")
    assert_fields(answer["suspects"], "path line function score why")
    assert_fields(answer["evidence"], "run commit time complete")
    assert datetime.fromisoformat(answer["evidence"][0]["time"]).utcoffset() == timedelta(0)


def test_graph_export(shop):
    shop.write({"web/src/stray.ts": 'import "./gone";\n'})
    graph = shop.json("graph", "export")
    assert_fields(graph["files"], "path language test")
    files = by_path(graph["files"])
    assert files["web/tests/price.test.ts"]["test"] is True
    assert files["src/shop/cart.py"]["test"] is False
    edges = {(edge["from"], edge["to"]): (edge["kind"], edge["line"]) for edge in graph["edges"]}
    assert edges["src/shop/cart.py", "src/shop/money.py"] == ("import", 4)
    assert edges["web/src/basket.ts", "web/src/shipping.ts"] == ("import", 2)
    assert {path for edge in edges for path in edge} <= set(files)
    unresolved = [
        (entry["from"], entry["specifier"], entry["line"]) for entry in graph["unresolved"]
    ]
    assert unresolved == [("web/src/stray.ts", "./gone", 1)]
    assert graph["skipped"] == []


def test_coverage_files(shop):
    records = "SF:src/shop/money.py\nDA:1,1\nDA:3,4\nDA:7,0\nend_of_record\n"
    shop.write({"lcov.info": records + "SF:/elsewhere/other.py\nDA:1,0\nend_of_record\n"})
    answer = shop.json("coverage", "files", "--report", "lcov.info")
    assert [answer[key] for key in ("overall", "covered", "total")] == [50.0, 2, 4]
    assert answer["unmatched"] == ["/elsewhere/other.py"]
    expected = {
        "covered": 2,
        "total": 3,
        "percent": 66.7,
        "covered_lines": "1,3",
        "uncovered_lines": "7",
    }
    assert by_path(answer["files"])["src/shop/money.py"].items() >= expected.items()


def test_failures_import_and_list(broken_shop):
    imported = broken_shop.json("failures", "import", "junit.xml")
    assert imported["run"]
    assert imported.items() >= {"passed": 11, "failed": 1, "skipped": 0, "flaky": 0}.items()
    listed = broken_shop.json("failures", "list")
    assert listed["total"] == 1
    assert_fields(listed["failures"], "id error_type error_message group_id")
    expected = {
        "status": "new",
        "test_name": "tests/test_cart.py::test_total_with_discount",
        "file_path": "tests/test_cart.py",
        "line_number": 16,
    }
    assert listed["failures"][0].items() >= expected.items()


def test_same_question_gives_the_same_bytes(shop):
    shop.append("src/shop/money.py")
    for question in (["check"], ["graph", "export"]):
        assert shop.run("--json", *question).stdout == shop.run("--json", *question).stdout
