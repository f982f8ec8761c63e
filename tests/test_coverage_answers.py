"""Coverage questions, snapshots, and the coverage of recorded runs."""

import json
import os
import uuid

import pytest
from test_mcp_clients import MODERN, answer_of, with_python

from support import PYTEST_REPORTS, by_path

CALC = "def add(a, b):\n    return a + b\n\n\ndef sub(a, b):\n    return a - b\n"
TEST_ADD = "import calc\n\n\ndef test_add():\n    assert calc.add(1, 2) == 3\n"
TEST_SUB = "\n\ndef test_sub():\n    assert calc.sub(3, 2) == 1\n"


def lcov(files):
    """`{path: "10-1"}`: line 1 ran, line 2 did not, line 3 cannot run, line 4 ran."""
    return "".join(
        f"SF:{path}\n"
        + "".join(f"DA:{n},{hit}\n" for n, hit in enumerate(hits, 1) if hit != "-")
        + "end_of_record\n"
        for path, hits in files.items()
    )


def tool(project, name, **arguments):
    return answer_of(with_python(MODERN, project, name, arguments))


def record(project, options=""):
    project.shell(f"pytest {PYTEST_REPORTS} {options}")
    return project.json("failures", "import", "junit.xml", "--coverage", "lcov.info")["run"]


def calculator(project):
    project.commit({"pytest.ini": "", "calc.py": CALC, "test_calc.py": TEST_ADD + TEST_SUB})


def uncovered(project):
    return by_path(project.json("coverage", "files")["files"])["calc.py"]["uncovered_lines"]


def test_the_summary_names_its_source_and_a_folder_sums_its_files(project):
    project.write({"src/a.py": "", "src/b.py": "", "c.py": ""})
    project.write({"lcov.info": lcov({"src/a.py": "11", "src/b.py": "10", "c.py": "0000"})})
    assert project.run("coverage", "summary").stdout.startswith("37.5% covered, 3 of 8 lines")
    assert project.json("coverage", "summary", "src")["overall"] == 75
    worst_first = [file["path"] for file in project.json("coverage", "files")["files"]]
    assert worst_first == ["c.py", "src/b.py", "src/a.py"]
    project.write({"coverage/lcov.info": lcov({"c.py": "1"})})
    written = (project.root / "lcov.info").stat().st_mtime - 3 * 3600
    os.utime(project.root / "coverage/lcov.info", (written, written))
    assert project.json("coverage", "summary")["total"] == 8
    (project.root / "lcov.info").unlink()
    text = project.run("coverage", "summary").stdout
    assert "coverage/lcov.info, 3 hours old" in text
    assert "1 file changed after" in text


def test_a_delta_tells_lost_lines_from_moved_ones(project):
    project.write({"a.py": "a\nb\nc\n", "old.py": "a\n", "new.py": "a\n"})
    project.write({"lcov.info": lcov({"a.py": "110", "old.py": "1"})})
    first = project.run("coverage", "snapshot", "start").stdout.strip()
    project.write({"a.py": "x\r\na\r\nb\r\nc\r\n"})
    unfollowed = project.json("coverage", "snapshot", "start")["snapshotId"]
    project.write({"lcov.info": lcov({"a.py": "0101", "new.py": "0"})})
    delta = project.json("coverage", "snapshot", "end", first)
    assert (delta["overallChange"], delta["fileChanges"]) == (-35, {"a.py": -16.7})
    assert (delta["newFiles"], delta["removedFiles"]) == (["new.py"], ["old.py"])
    lines = delta["fileDeltas"]["a.py"]
    assert (lines["lostLines"], lines["gainedLines"], lines["newUncoveredLines"]) == ("3", "4", "1")
    assert "lost 3" in project.run("coverage", "snapshot", "end", first).stdout
    other = project.json("coverage", "snapshot", "end", unfollowed)
    assert "cannot be followed" in other["fileDeltas"]["a.py"]["note"]
    assert "not found" in project.run("coverage", "snapshot", "end", "nope", status=2).stderr


def figures(project):
    [file] = project.json("coverage", "files", "calc.py")["files"]
    return project.json("coverage", "summary")["overall"], file["covered"], file["total"]


@pytest.mark.parametrize("source", ["run", "report"])
@pytest.mark.parametrize("edited_first", [False, True])
@pytest.mark.parametrize(
    ("old", "new", "unknown"),
    [
        ("a - b", "a - b  # later", "6"),
        ("a + b", "a + b  # later", "2"),
        ("    return a - b\n", "", ""),
    ],
)
def test_an_edit_alone_moves_no_figure(project, source, edited_first, old, new, unknown):
    project.commit({"pytest.ini": "", "calc.py": CALC, "test_calc.py": TEST_ADD})
    if source == "run":
        project.run("run", "--", "pytest")
    else:
        project.shell(f"pytest {PYTEST_REPORTS}")
    measured = figures(project)
    if edited_first:
        project.replace("calc.py", old, new)
    started = project.json("coverage", "snapshot", "start")["snapshotId"]
    if not edited_first:
        project.replace("calc.py", old, new)

    delta = project.json("coverage", "snapshot", "end", started)
    assert figures(project) == measured
    assert (delta["before"], delta["after"]) == (measured[0], measured[0])
    assert set(delta["fileChanges"].values()) == {0}
    if source == "report" and edited_first:
        assert delta["linesUnknown"] == 4
    else:
        assert delta["linesUnknown"] == len(unknown)
        assert delta["fileDeltas"].get("calc.py", {}).get("unknownLines", "") == unknown


def test_a_snapshot_moves_only_by_what_runs_measure(project):
    calculator(project)
    project.run("run", "--", "pytest", "-k", "add")
    project.replace("calc.py", "a - b", "a - b  # later")
    started = project.json("coverage", "snapshot", "start")["snapshotId"]
    end = ("coverage", "snapshot", "end", started)
    assert "1 line not measured" in project.run(*end).stdout
    project.run("run", "--", "pytest", "-k", "add")
    assert project.json(*end)["fileChanges"]["calc.py"] == 0

    project.run("run", "--", "pytest", "-k", "sub")
    project.write({"calc.py": "LIMIT = 1\n" + project.read("calc.py").replace("a + b", "b + a")})
    lines = project.json(*end)["fileDeltas"]["calc.py"]
    assert (lines["change"], lines["gainedLines"], lines["unknownLines"]) == (25, "7", "1,3")

    started = project.json("coverage", "snapshot", "start")["snapshotId"]
    (project.root / "test_calc.py").unlink()
    assert project.json("coverage", "snapshot", "end", started)["overallChange"] == 0


def test_the_tools_answer_by_name_and_stay_small(project):
    names = [f"src/module_{n}.py" for n in range(400)]
    project.write({"lcov.info": lcov(dict.fromkeys(names, "10") | {"big.py": "10" * 3000})})
    assert tool(project, "get_overall_coverage", lcovPath="lcov.info")["overall"] == 50
    asked = tool(project, "get_file_coverage", filePaths=[f"./{names[0]}", "src", "x.py", "big.py"])
    assert asked["files"] == {f"./{names[0]}": 50, "src": 50, "x.py": 0, "big.py": 50}
    assert asked["uncoveredLines"][f"./{names[0]}"] == "2"
    assert (asked["notInReport"], asked["linesCut"]) == (["x.py"], ["big.py"])
    started = tool(project, "start_coverage_snapshot")["snapshotId"]
    assert uuid.UUID(started).version == 4
    project.write({"lcov.info": lcov(dict.fromkeys(names, "11") | {names[-1]: "00"})})
    delta = tool(project, "end_coverage_snapshot", snapshotId=started)
    assert len(json.dumps(delta, separators=(",", ":"))) < 8500
    for field in ("fileChanges", "fileDeltas"):
        assert next(iter(delta[field])) == names[-1]
        assert len(delta[field]) + delta["omitted"][field] == 400


def test_only_lines_edited_since_a_recorded_run_are_stale(project):
    calculator(project)
    project.replace("calc.py", "a - b", "-b + a")
    run = record(project)
    project.write({"calc.py": "LIMIT = 1\n" + project.read("calc.py")})
    coverage = project.json("check")["coverage"]
    [lines] = coverage["files"]
    assert (lines["covered_lines"], lines["stale_lines"]) == ("7", "1")
    assert [source["run"] for source in coverage["reports"]] == [run]


def test_a_partial_run_keeps_the_coverage_of_other_tests_while_they_exist(project):
    calculator(project)
    record(project)
    record(project, "-k test_add")
    assert uncovered(project) == ""
    project.write({"test_calc.py": TEST_ADD})
    assert uncovered(project) == "6"


def test_a_newer_report_replaces_the_recorded_coverage_of_its_suite_only(project):
    calculator(project)
    project.write({"api/go.mod": "module api\n", "api/a.go": "package a\n"})
    project.write({"api/a_test.go": "package a\n\nfunc TestA(t *testing.T) {}\n"})
    project.write({"api/cover.out": "mode: set\napi/a.go:1.1,1.9 1 1\n"})
    run = record(project)
    sources = project.json("coverage", "summary")["reports"]
    assert [it.get("path") or it["run"] for it in sources] == ["api/cover.out", run]
    project.shell(f"pytest {PYTEST_REPORTS} -k test_add")
    assert uncovered(project) == "6"
    assert "api/cover.out" not in by_path(project.json("check")["changed"])
