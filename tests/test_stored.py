"""Every later version must read what each release stored. `stored/make.py` tells their story."""

import json
import shutil

import pytest

from support import ROOT, by_path, selected, suite

RELEASES = sorted(file.parent for file in ROOT.glob("tests/stored/*/project.json"))
TOTAL, COUNT = "test_cart.py::test_total", "test_cart.py::test_count"


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def stored(request, project):
    """A release's folder. The project is as its last run saw it, in a new repository."""
    project.commit(about(request.param)["files"])
    return request.param


def about(stored):
    return json.loads((stored / "project.json").read_text())


def test_this_version_has_stored_files(project):
    assert project.run("--version").stdout.split()[-1] in [folder.name for folder in RELEASES]


def test_a_history_opens_whole(project, stored):
    (project.root / ".knockon").mkdir()
    shutil.copy(stored / "history.db", project.root / ".knockon")

    [note] = project.json("failures", "show", COUNT)["notes"]
    assert (note["principle_number"], note["analysis"]) == (1, "The count is one too many.")
    delta = project.json("coverage", "snapshot", "end", about(stored)["snapshot"])
    assert (delta["before"], delta["fileDeltas"]["shop/cart.py"]["gainedLines"]) == (83.3, "6")
    assert_runs_are_whole(project)

    project.replace("shop/cart.py", "len(prices) + 1", "len(prices)")
    project.run("run", "--", "pytest", "-k", "count")
    assert project.json("failures", "show", COUNT)["status"] == "resolved"


def test_an_export_imports_whole(project, stored):
    assert project.json("runs", "import", stored / "runs.jsonl.gz")["imported"] == 3
    assert_runs_are_whole(project)


def assert_runs_are_whole(project):
    sharded, first = project.json("runs", "list")["runs"]
    counts = [(run["passed"], run["failed"], run["skipped"]) for run in (first, sharded)]
    assert counts == [(2, 0, 1), (1, 1, 1)]
    assert (sharded["complete"], sharded["shards"]["count"]) == (True, 2)

    failure = project.json("failures", "show", COUNT)
    assert (failure["error_type"], failure["line_number"]) == ("AssertionError", 16)
    assert failure["locals"] == {"prices": "[1, 2]"}
    # This takes the traces, line hashes and manifests of both runs.
    assert [(it["path"], it["line"]) for it in failure["suspects"]] == [("shop/cart.py", 6)]

    project.write({"shop/cart.py": "# The cart.\n" + project.read("shop/cart.py")})
    cart = by_path(project.json("coverage", "files")["files"])["shop/cart.py"]
    assert (cart["covered_lines"], cart["uncovered_lines"]) == ("2-3,6-7,10", "11")
    project.git("checkout", "shop")
    assert project.json("check")["verdict"] == "fail"

    project.replace("shop/cart.py", "sum(prices)", "sum(list(prices))")
    answer = project.json("check")
    assert (suite(answer, "pytest")["basis"], selected(answer) - {COUNT}) == ("coverage", {TOTAL})


def test_an_artifact_index_opens_whole(project, stored, gemini):
    shutil.copytree(stored / "artifacts", project.root / ".artifacts")
    entries = json.loads(project.read(".artifacts/.index.json"))["artifacts"]

    def states():
        listed = project.json("artifacts", "list")["artifacts"]
        assert [it["artifactId"] for it in listed] == [entry["id"] for entry in entries]
        assert not any(it["edited"] for it in listed)
        return {(it["sourcePath"], it["type"]): it["state"] for it in listed}

    assert states() == {("shop/cart.py", "summary"): "fresh", ("shop", "overview"): "fresh"}
    assert project.run("artifacts", "show", entries[0]["id"]).stdout.strip() == "# The cart"
    project.write({"shop/tax.py": ""})
    assert states() == {("shop/cart.py", "summary"): "fresh", ("shop", "overview"): "stale"}
    project.run("artifacts", "refresh")
    [request] = gemini.requests
    assert request.input.endswith("Describe the shop.")
    assert set(states().values()) == {"fresh"}
