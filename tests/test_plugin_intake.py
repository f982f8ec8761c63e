"""Run files that a pytest out of reach leaves in .knockon/runs."""

import os
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from plugged import PYTEST, failures, left, only_run, plug, run_pytest, stored_runs

FILES = {
    "api/pytest.ini": "[pytest]\n",
    "api/cart.py": "def total():\n    return 1 / 0\n",
    "api/tests/test_cart.py": "from cart import total\ndef test_total():\n    total()\n",
}
TEST = "api/tests/test_cart.py::test_total"


@pytest.fixture
def failed(project):
    plug(project, FILES)
    run_pytest(project, cwd="api", status=1)
    return project


def warnings(project):
    return {warning["code"] for warning in project.json("check")["warnings"]}


def test_a_left_run_opens_a_failure_and_the_next_resolves_it(failed):
    assert failed.git("status", "--porcelain") == ""
    assert failures(failed)[TEST]["status"] == "new"
    assert left(failed) == []
    failed.replace("api/cart.py", "/ 0", "/ 1")
    run_pytest(failed, cwd="api")
    assert failures(failed)[TEST]["status"] == "resolved"


def test_a_containers_paths_are_matched(project):
    plug(project, FILES)
    mounted = shutil.copytree(project.root / "api", project.root.with_name("app"))
    env = {"KNOCKON_RUN_DIR": str(project.root / ".knockon/runs"), "KNOCKON_LABEL": "box"}
    run_pytest(project, cwd=mounted, env=env, status=1)
    it = failures(project)[TEST]
    assert (it["file_path"], it["line_number"], it["label"]) == ("api/cart.py", 2, "box")


def test_processes_that_meet_at_one_file_all_see_it_once(failed):
    with ThreadPoolExecutor(6) as pool:
        seen = list(pool.map(failures, [failed] * 6))
    assert [it[TEST]["count"] for it in seen] == [1] * 6
    assert len(stored_runs(failed)) == 1


def test_a_pass_does_not_vouch_for_a_later_edit(project):
    plug(project, FILES)
    project.replace("api/cart.py", "/ 0", "/ 1")
    run_pytest(project, cwd="api")
    assert project.json("check")["verdict"] == "pass"
    run_pytest(project, cwd="api")
    project.replace("api/cart.py", "/ 1", "/ 0.0")
    assert project.json("check")["verdict"] == "unknown"


@pytest.mark.skipif(os.name == "nt", reason="the plugin holds no lock on Windows")
def test_a_file_waits_for_its_writer_and_is_incomplete_once_that_is_killed(project):
    source = "def test_1(): assert False\ndef test_2(): print('waiting', flush=True); input()\n"
    plug(project, {"test_a.py": source})
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([*PYTEST, "-s"], cwd=project.root, env=project.env, **pipes) as running:
        assert any("waiting" in line for line in running.stdout)
        assert failures(project) == {}
        assert "waiting_run" in warnings(project)
        running.kill()
    run = only_run(project)
    assert (run["failed"], run["complete"]) == (1, False)


def test_an_unended_file_from_another_system_waits_until_it_is_old(failed):
    [file] = left(failed)
    lines = file.read_text().splitlines(keepends=True)
    file.write_text("".join(lines[:-1]).replace('"locked_on":"', '"locked_on":"other'))
    assert failures(failed) == {}
    os.utime(file, (1e9, 1e9))
    assert only_run(failed)["complete"] is False


def test_a_damaged_file_is_set_aside_and_reported(failed):
    [file] = left(failed)
    file.write_text(file.read_text().replace('"outcome"', "outcome"))
    assert "damaged at line 3" in failed.run("failures", "list").stderr
    assert left(failed) == [file.with_suffix(".damaged")]
    assert "damaged_run" in warnings(failed)


def test_a_folder_that_cannot_be_written_is_an_error(project):
    project.write({"file": ""})
    assert project.json("plugin", "file", status=2)["code"] == "PLUGIN_UNWRITABLE"


def test_a_left_run_gives_coverage_unless_it_wrote_a_report(project):
    plug(project, {"cart.py": "def total():\n    return 1\n", "test_cart.py": "import cart\n"})
    project.append("test_cart.py", "def test_it(): pass\n")
    run_pytest(project)
    summary = project.run("coverage", "summary").stdout
    assert "50" in summary
    project.write({".coveragerc": "[report]\nexclude_also = return 1\n"})
    run_pytest(project, "--cov=cart", "--cov-report=lcov")
    assert "100" in project.run("coverage", "summary").stdout
