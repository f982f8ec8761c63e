"""`knockon run --affected`, `--pending` and `--shard`, with real pytest."""

import re
import sys

import pytest

from support import ROOT, need

NAMES = ("ant", "bee", "cat", "dog")
MODULE = "def sound():\n    return 'yes'\n"
TESTS = """\
import pytest
import {name}

def test_quick():
    assert {name}.sound()

@pytest.mark.slow
def test_slow():
    assert {name}.sound()
"""
PYTEST = ["--", "pytest", "-v"]


def ids(*names, tests=("quick", "slow")):
    return sorted(f"test_{name}.py::test_{test}" for name in names for test in tests)


def ran(done):
    """The tests that pytest itself says it ran."""
    return sorted(re.findall(r"^(\S+::\S+) (?:PASSED|FAILED)", done.stdout, re.MULTILINE))


def edit(project, *names, to="yeah"):
    for name in names:
        project.write({f"{name}.py": MODULE.replace("yes", to)})


@pytest.fixture
def zoo(project):
    files = {f"{name}.py": MODULE for name in NAMES}
    files |= {f"test_{name}.py": TESTS.format(name=name) for name in NAMES}
    project.commit(files | {"pytest.ini": "[pytest]\nmarkers = slow\n"})
    return project


@pytest.fixture
def recorded(zoo):
    zoo.run("run")
    return zoo


def test_only_the_selection_runs_and_then_the_verdict_passes(recorded):
    edit(recorded, "ant")
    assert ran(recorded.run("run", "--affected", *PYTEST)) == ids("ant")
    assert recorded.json("check")["verdict"] == "pass"
    edit(recorded, "ant", to="")
    recorded.run("run", "--affected", status=1)
    assert recorded.json("check")["verdict"] == "fail"


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["-k", "quick"], ids("ant", "bee", tests=["quick"])),
        (["-m", "slow"], ids("ant", "bee", tests=["slow"])),
        (["test_bee.py", "test_cat.py"], ids("bee")),
        (["test_cat.py"], []),
    ],
)
def test_the_users_own_filters_hold(recorded, arguments, expected):
    edit(recorded, "ant", "bee")
    assert ran(recorded.run("run", "--affected", *PYTEST, *arguments)) == expected
    assert recorded.json("check")["verdict"] == "unknown"


def test_the_selection_reaches_pytest_behind_a_shell(recorded):
    edit(recorded, "bee")
    done = recorded.run("run", "--affected", "--", need("sh"), "-c", "pytest -v")
    assert ran(done) == ids("bee")
    assert "could not pass" not in done.stderr


@pytest.mark.parametrize("command", [[], PYTEST, ["--", sys.executable, "-c", "exit(3)"]])
def test_an_empty_selection_says_so_and_exits_with_0(recorded, command):
    done = recorded.run("run", "--affected", *command)
    assert ran(done) == []
    assert "no tests to run" in done.stderr
    assert "warning" not in done.stderr


def test_with_neither_a_change_nor_a_run_everything_runs(zoo):
    done = zoo.run("run", "--affected", *PYTEST)
    assert ran(done) == ids(*NAMES)
    assert "nothing has changed and no run is recorded" in done.stderr


def test_outside_git_everything_runs(project):
    project.write({"test_one.py": "def test_one():\n    pass\n"})
    done = project.run("run", "--affected", *PYTEST)
    assert ran(done) == ["test_one.py::test_one"]
    assert "not in a git repository" in done.stderr


def test_a_runner_out_of_reach_runs_everything_and_says_so(recorded):
    edit(recorded, "ant")
    done = recorded.run("run", "--affected", "--", sys.executable, "-Im", "pytest", "-v")
    assert ran(done) == ids(*NAMES)
    assert "could not pass the selection to the runner" in done.stderr


def test_base_names_the_change_and_a_bad_one_runs_nothing(zoo):
    edit(zoo, "cat")
    zoo.commit()
    assert ran(zoo.run("run", "--base", "HEAD~", *PYTEST)) == ids("cat")
    assert zoo.run("run", "--base", "nowhere", *PYTEST, status=2).stdout == ""
    [suite] = zoo.json("check", "--base", "HEAD~")["tests"]["suites"]
    assert "2 passed" in zoo.shell(suite["command"]).stdout


def test_pending_leaves_out_what_passed_on_this_content_under_this_label(recorded):
    edit(recorded, "ant")
    recorded.run("run", "--affected")
    edit(recorded, "bee")
    assert ran(recorded.run("run", "--affected", "--pending", *PYTEST)) == ids("bee")
    assert ran(recorded.run("run", "--pending", *PYTEST)) == []
    assert ran(recorded.run("run", "--pending", "--label", "other", *PYTEST)) == ids("ant", "bee")


def test_affected_suites_that_did_not_run_are_named(shop):
    shop.apply("break-shipping.patch")
    shop.append("src/shop/cart.py", "LIMIT = 99\n")
    [warning] = shop.json("run", "--affected", "--", "pytest")["warnings"]
    assert "knockon run --affected --suite vitest:web" in warning["message"]


def shards(project, count, *options):
    runs = (
        project.run("run", *options, "--shard", f"{n + 1}/{count}", *PYTEST) for n in range(count)
    )
    return [ran(done) for done in runs]


@pytest.mark.parametrize("options", [[], ["--affected"], ["--pending"]])
def test_shards_in_one_fresh_checkout_run_each_test_once(zoo, options):
    assert sorted(test for shard in shards(zoo, 3, *options) for test in shard) == ids(*NAMES)


def test_shards_split_a_selection_and_a_retry_runs_the_same_share(recorded):
    edit(recorded, "ant", "bee")
    recorded.commit()
    first, second = shards(recorded, 2, "--affected")
    assert all([first, second])
    assert sorted(first + second) == ids("ant", "bee")
    assert shards(recorded, 2, "--affected") == [first, second]


def test_the_longest_test_gets_a_shard_to_itself(zoo):
    zoo.commit({"test_long.py": "import time\ndef test_long():\n    time.sleep(1.5)\n"})
    zoo.run("run")
    assert shards(zoo, 2) == [["test_long.py::test_long"], ids(*NAMES)]


def test_an_empty_shard_is_green_and_recorded(recorded):
    edit(recorded, "ant")
    [run] = recorded.json("run", "--affected", "--shard", "3/3")["runs"]
    assert (run["passed"], run["complete"]) == (0, True)
    assert run["run"]


@pytest.mark.parametrize("shard", ["0/2", "3/2", "1/0", "1", "a/b", "1/99999999999"])
def test_a_shard_that_cannot_be_is_refused(project, shard):
    assert "such as 2/4" in project.run("run", "--shard", shard, status=2).stderr


def test_the_recipe_for_ci_works(zoo, tmp_path):
    page = (ROOT / "docs/ci.md").read_text()
    record, shard, merge = re.findall(r"```sh\n(.*?)```", page, re.DOTALL)
    env = {"SHARED": str(tmp_path / "shared"), "SHARDS": "2", "KNOCKON_BASE": "origin/main"}
    (tmp_path / "shared").mkdir()

    def job(name, script, status=0, **more):
        clone = tmp_path / name
        zoo.git("clone", zoo.root, clone)
        command = [need("sh"), "-ec", script.replace("-- pytest", "-- pytest -v")]
        return zoo.spawn(command, cwd=clone, env=env | more, status=status)

    assert ran(job("main", record)) == ids(*NAMES)
    zoo.git("switch", "--create", "topic")
    edit(zoo, "ant", "dog")
    zoo.commit()
    first = ran(job("first", shard, SHARD="1"))
    job("early", merge, status=1)
    second = ran(job("second", shard, SHARD="2"))
    assert all([first, second])
    assert sorted(first + second) == ids("ant", "dog")
    job("merge", merge)
    assert "Passed" in (tmp_path / "shared/comment.md").read_text()


def test_a_suite_with_nothing_to_run_does_not_speak_for_the_others(shop):
    shop.apply("break-cart.patch")
    said = shop.run("run", "--affected", status=1).stderr
    assert "no test of vitest:web is affected" in said
    assert "no tests to run" not in said
