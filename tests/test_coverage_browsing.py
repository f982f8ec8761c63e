"""The operations behind the dashboard's Coverage view."""

import os

import pytest

CART = "src/shop/cart.py"
RAISE = 14


def lcov(files):
    """A report in which each file's lines have the given hits, from line 1."""
    return "".join(
        f"SF:{path}\n"
        + "".join(f"DA:{line},{hit}\n" for line, hit in enumerate(hits, 1))
        + "end_of_record\n"
        for path, hits in files.items()
    )


def test_folders_sum_their_files_and_name_what_is_not_known(project, server):
    measured = {"src/app/a.py": [1, 0], "src/app/deep/b.py": [1, 1, 1], "srcs.py": [0]}
    project.commit(dict.fromkeys([*measured, "src/app/new.py"], "a = 1\nb = 2\nc = 3\n"))
    project.write({"src/app/__init__.py": ""})
    assert server.call("browse_coverage").answer["reports"] == []
    project.write({"lcov.info": lcov(measured | {"gone.py": [0, 0]})})

    root = server.call("browse_coverage").answer
    assert root["folder"]["percent"] == server.call("get_overall_coverage").answer["overall"] == 50
    assert root["unmatched"] == 1
    app, file = root["entries"]
    assert (app["path"], app["covered"], app["total"]) == ("src/app", 4, 5)
    assert (app["files"], app["unmeasured_files"], file["path"]) == (2, 1, "srcs.py")
    assert [(it["path"], it["percent"]) for it in app["inside"]] == [
        ("src/app/deep", 100),
        ("src/app/a.py", 50),
        ("src/app/new.py", None),
    ]
    found = server.call("browse_coverage", folder="src", query=" B.PY").answer
    assert [it["path"] for it in found["entries"]] == ["src/app/deep/b.py"]
    assert found["folder"]["percent"] == 80
    assert server.call("browse_coverage", folder="nowhere").refusal == (404, "FILE_NOT_FOUND")
    missing = project.run("coverage", "files", "nowhere", status=2)
    assert "no file or folder nowhere" in missing.stderr


def test_a_long_list_is_cut_and_says_so(project, server):
    project.write({f"m{number}.py": "" for number in range(2003)})
    answer = server.call("browse_coverage").answer
    assert (len(answer["entries"]), answer["entries_left_out"]) == (2000, 3)


@pytest.mark.parametrize("saved", [b"a = 1\n\nb = 2\n", b"\xef\xbb\xbfa = 1\r\n\r\nb = 2"])
def test_source_is_the_same_however_it_was_saved(project, server, saved):
    (project.root / "a.py").write_bytes(saved)
    project.write({"lcov.info": "SF:a.py\nDA:1,1\nDA:3,0\nend_of_record\n"})
    source = server.call("get_source", path="a.py").answer
    assert source["lines"] == ["a = 1", "", "b = 2"]
    assert (source["covered_lines"], source["uncovered_lines"]) == ("1", "3")


def test_an_outdated_or_broken_report_vouches_for_no_line(project, server):
    project.write({"a.py": "a = 1\n", "lcov.info": lcov({"a.py": [1]})})
    os.utime(project.root / "lcov.info", (1, 1))
    source = server.call("get_source", path="a.py").answer
    assert (source["covered_lines"], source["stale_lines"]) == ("", "1")
    assert server.call("browse_coverage").answer["folder"]["stale_files"] == 1

    project.write({"lcov.info": "<!DOCTYPE html><html></html>"})
    source = server.call("get_source", path="a.py").answer
    assert (source["lines"], source["measured"]) == (["a = 1"], False)
    assert "lcov.info" in source["warnings"][0]["message"]


def test_source_withholds_secrets_and_what_is_not_the_projects(project, server):
    files = {".env": "A=1", ".gitignore": "own.py", "own.py": "a = 1", "big.py": "#" * 2**20 + "\n"}
    project.commit(files | {"db.py": 'URL = "postgres://shop:hunter2hunter2@db/shop"\n'})
    assert "hunter2" not in server.call("get_source", path="db.py").answer["lines"][0]
    for path, code in [
        (".env", "FILE_WITHHELD"),
        ("own.py", "FILE_NOT_FOUND"),
        ("big.py", "FILE_TOO_LARGE"),
        ("../a.py", "PATH_OUTSIDE_ROOT"),
    ]:
        assert server.call("get_source", path=path).refusal[1] == code
        assert server.call("get_line_tests", path=path, line=1).refusal[1] == code


def test_a_lines_tests_follow_it_until_it_is_edited(shop, server):
    def at(line):
        return server.call("get_line_tests", path=CART, line=line)

    assert not at(RAISE).answer["traced"]
    shop.run("run", "--", "pytest", "tests/test_cart.py", "tests/test_money.py")
    refused = ["tests/test_cart.py::test_unknown_product_is_refused"]
    assert [test["id"] for test in at(RAISE).answer["tests"]] == refused
    assert (at(1).answer["shared"], at(1).answer["total"]) == (True, 0)

    shop.replace(CART, "class Cart:", "# Moved.\n# Twice.\nclass Cart:")
    shop.replace(CART, "+= quantity", "+= +quantity")
    assert [test["id"] for test in at(RAISE + 2).answer["tests"]] == refused
    assert (at(RAISE + 3).answer["stale"], at(RAISE + 3).answer["tests"]) == (True, [])
    assert server.call("get_source", path=CART).answer["stale_lines"] == "7-8,17"
    assert at(0).refusal == at(999).refusal == (400, "INVALID_ARGUMENTS")

    # What is left of the first run never reached the file.
    shop.run("run", "--", "pytest", "tests/test_cart.py")
    assert (at(RAISE + 3).answer["stale"], at(RAISE + 3).answer["total"]) == (False, 2)


def test_the_trend_has_each_run_that_measured_the_path(project, server):
    project.commit({"a.py": "a = 1\nb = 2\n", "b.py": "a = 1\nb = 2\n"})
    assert server.call("get_coverage_trend").answer == {"runs": [], "has_older": False}
    for number, files in enumerate([{"a.py": [1, 0]}, {"a.py": [1, 1], "b.py": [1, 0]}]):
        junit = f'<testsuite><testcase classname="t" name="t{number}"/></testsuite>'
        project.write({"junit.xml": junit, "lcov.info": lcov(files)})
        project.run("failures", "import", "junit.xml", "--coverage", "lcov.info")
    for path, percents in [("", [50, 75]), ("a.py", [50, 100]), ("b.py", [50])]:
        runs = server.call("get_coverage_trend", path=path).answer["runs"]
        assert [run["percent"] for run in runs] == percents


def test_snapshots_are_listed_newest_first(project, server):
    assert server.call("list_coverage_snapshots").answer == {"snapshots": []}
    project.write({"a.py": "a = 1\n", "lcov.info": lcov({"a.py": [1]})})
    ids = [server.call("start_coverage_snapshot").answer["snapshotId"] for _ in range(2)]
    listed = server.call("list_coverage_snapshots").answer["snapshots"]
    assert [it["id"] for it in listed] == ids[::-1]
