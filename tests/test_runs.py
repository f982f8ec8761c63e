"""Recorded runs: evidence after a partial run, and runs that move between machines."""

import gzip
import json

import pytest

from support import Project, by_path, selected, suite

FILES = {
    ".gitignore": "__pycache__\n.pytest_cache\n",
    "pytest.ini": "[pytest]\npythonpath = .\n",
    "cart.py": """\
def total(prices):
    return sum(prices)


def count(prices):
    return len(prices)  # a-word-of-the-source
""",
    "test_cart.py": """\
import cart


def test_total():
    assert cart.total([1, 2]) == 3


def test_count():
    assert cart.count([1, 2]) == 2
""",
}
TOTAL, COUNT = "test_cart.py::test_total", "test_cart.py::test_count"


@pytest.fixture
def recorded(project):
    project.commit(FILES)
    project.run("run", "--", "pytest")
    return project


def clone(project, name):
    root = project.root.with_name(name)
    project.git("clone", "--depth", "1", project.root.as_uri(), root)
    return Project(root, project.env)


def runs(project):
    return project.json("runs", "list")["runs"]


def answers(project):
    answer = project.json("check")
    assert suite(answer, "pytest")["basis"] == "coverage"
    return {key: answer[key] for key in ("verdict", "tests", "coverage", "evidence")}


def uncovered(project):
    return by_path(project.json("coverage", "files")["files"])["cart.py"]["uncovered_lines"]


def test_a_shallow_clone_selects_as_the_machine_that_recorded(recorded):
    # The evidence is of a commit that the clone lacks, and of one that was never made.
    recorded.replace("cart.py", "len(prices)", "len(list(prices))")
    recorded.run("run", "--", "pytest", "-k", "count")
    recorded.commit({"cart.py": "# The cart.\n" + recorded.read("cart.py")})
    other = clone(recorded, "other")
    recorded.run("runs", "export", other.root / "ci.runs")

    assert other.json("runs", "import", "ci.runs")["imported"] == 2
    assert other.json("runs", "import", "ci.runs")["imported"] == 0
    for machine in (recorded, other):
        machine.replace("cart.py", "sum(prices)", "sum(prices) + 1")
    assert selected(answers(other)) == {TOTAL}
    assert answers(other) == answers(recorded)
    assert runs(other) == runs(recorded)


def test_an_export_holds_no_source_and_is_no_change(recorded):
    recorded.run("runs", "export", "out/ci.runs")
    text = gzip.decompress((recorded.root / "out/ci.runs").read_bytes()).decode()
    assert json.loads(text.splitlines()[0]) == {"format": "knockon-runs", "version": 2}
    assert "a-word-of-the-source" not in text
    assert "prices" not in text
    answer = recorded.json("check")
    assert (answer["changed"], selected(answer)) == ([], set())


def test_an_export_replaces_only_an_export(recorded):
    recorded.run("runs", "export", "ci.runs")
    recorded.run("runs", "export", "ci.runs")
    assert recorded.json("runs", "export", "cart.py", status=2)["code"] == "EXPORT_UNWRITABLE"
    assert recorded.read("cart.py") == FILES["cart.py"]


def test_a_damaged_file_keeps_the_sound_ones_out_too(recorded):
    other = clone(recorded, "other")
    recorded.run("runs", "export", other.root / "sound")
    (other.root / "cut").write_bytes((other.root / "sound").read_bytes()[:-5])
    for name, code in [("cut", "EXPORT_DAMAGED"), ("cart.py", "EXPORT_UNREADABLE")]:
        error = other.json("runs", "import", "sound", name, status=2)
        assert error["code"] == code
        assert error["error"].startswith(name)
    assert not (other.root / ".knockon/history.db").exists()


def test_without_runs_there_is_nothing_to_list_export_or_prune(project):
    project.commit(FILES)
    assert "No runs" in project.run("runs", "list").stdout
    assert project.json("runs", "export", "ci.runs", status=2)["code"] == "NO_RUNS"
    assert project.json("runs", "prune")["pruned"] == 0


def test_pruning_changes_no_answer(recorded):
    recorded.run("run", "--", "pytest")
    recorded.run("run", "--", "pytest")
    recorded.run("run", "--", "pytest", "-k", "total")
    recorded.replace("cart.py", "sum(prices)", "sum(prices) + 1")
    recorded.run("run", "--", "pytest", "-k", "total", status=1)
    before = recorded.json("check")
    assert recorded.json("runs", "prune") == {"pruned": 1, "kept": 4, "pruned_snapshots": 0}
    assert recorded.json("check") == before


def test_old_snapshots_are_pruned(recorded):
    recorded.run("coverage", "snapshot", "start")
    assert recorded.json("runs", "prune")["pruned_snapshots"] == 0
    assert recorded.json("runs", "prune", "--snapshot-days", "0")["pruned_snapshots"] == 1


def test_coverage_after_a_partial_run_is_that_of_each_tests_newest_run(recorded):
    recorded.run("run", "--", "pytest", "-k", "total")
    assert uncovered(recorded) == ""
    recorded.replace("test_cart.py", "cart.total([1, 2])", "cart.count([1, 2, 3])")
    recorded.run("run", "--", "pytest", "-k", "total")
    assert uncovered(recorded) == "2"


def test_evidence_outlasts_a_visit_to_another_branch(recorded):
    recorded.git("switch", "--create", "other")
    recorded.commit({"cart.py": "import os\n" + recorded.read("cart.py")})
    recorded.git("switch", "main")
    recorded.replace("cart.py", "len(prices)", "len(prices) + 1")
    assert selected(answers(recorded)) == {COUNT}


def test_a_file_edited_during_the_run_has_no_evidence(project):
    edit = "def pytest_sessionfinish():\n    open('cart.py', 'a').write('# later')\n"
    project.commit(FILES | {"conftest.py": edit})
    project.run("run", "--", "pytest")
    project.replace("cart.py", "len(prices)", "len(prices) + 1")
    assert selected(project.json("check")) in ({"test_cart.py"}, {TOTAL, COUNT})


def test_a_run_left_by_the_plugin_is_evidence_too(project, tmp_path):
    project.commit(FILES)
    project.run("plugin", tmp_path / "plugin")
    project.shell("pytest -p knockon_pytest", env={"PYTHONPATH": str(tmp_path / "plugin")})
    assert uncovered(project) == ""
    project.replace("cart.py", "len(prices)", "len(prices) + 1")
    assert selected(answers(project)) == {COUNT}


def test_shards_from_two_machines_merge_into_one_run(recorded, tmp_path):
    recorded.run("runs", "export", tmp_path / "0")
    for index in "12":
        machine = clone(recorded, f"shard{index}")
        machine.run("runs", "import", tmp_path / "0")
        machine.run("run", "--shard", f"{index}/2", "--", "pytest")
        machine.run("runs", "export", tmp_path / index)

    here = clone(recorded, "here")
    [warning] = here.json("runs", "import", tmp_path / "1")["warnings"]
    assert warning["code"] == "missing_shard"
    assert (runs(here)[0]["complete"], runs(here)[0]["shards"]["missing"]) == (False, [2])
    assert "shard 2 is missing" in here.run("runs", "list").stdout

    assert here.json("runs", "import", tmp_path / "2")["warnings"] == []
    whole, _ = runs(here)
    assert (whole["complete"], whole["passed"]) == (True, 2)
    assert [(it["run"], it["complete"]) for it in here.json("check")["evidence"]] == [
        (whole["id"], True)
    ]
