"""How the plugin follows a selection file."""

import json

import pytest

from plugged import left, plug, run_pytest, written

FILES = {
    "test_a.py": "def test_1(): pass\ndef test_2(): pass\ndef test_3(): pass\n",
    "test_b.py": "def test_4(): pass\n",
}
ALL = ["test_1", "test_2", "test_3", "test_4"]


@pytest.fixture
def follow(project):
    """Gives the tests that ran, and the plugin's account."""
    plug(project, FILES)
    path = project.root.with_name("selection.json")

    def run(*options, **rules):
        empty = {"tests": [], "files": [], "packages": [], "shard": None}
        path.write_text(
            json.dumps({"knockon_selection": 1, "root": str(project.root)} | empty | rules)
        )
        run_pytest(project, *options, env={"KNOCKON_SELECTION": str(path)})
        ran = sorted(it["id"].split("::")[1] for it in written(project, "test"))
        [account] = written(project, "selection")
        assert written(project, "end")[0]["complete"]
        left(project)[0].unlink()
        return ran, account

    return run


@pytest.mark.parametrize("options", [[], ["-n", "1"]], ids=" ".join)
def test_listed_tests_are_left_out_within_the_users_filter(follow, options):
    rules = {"tests": ["test_a.py::test_1"], "files": ["test_b.py"]}
    ran, account = follow("-k", "not test_2", *options, **rules)
    assert (ran, account) == (["test_3"], {"ignored": None, "left_out": 2, "kept": 1})
    assert follow(*options, files=list(FILES))[0] == []


@pytest.mark.parametrize("rules", [{"packages": [1]}, {"knockon_selection": 2}], ids=str)
def test_a_selection_that_does_not_hold_leaves_nothing_out(follow, rules):
    ran, account = follow(files=list(FILES), **rules)
    assert ran == ALL
    assert account["ignored"]


def test_shards_run_each_test_once_and_placed_tests_where_told(follow):
    places = {"test_a.py::test_1": 2, "test_b.py": 1}
    first, second = (follow(shard={"index": it, "count": 2, "places": places})[0] for it in (1, 2))
    assert sorted(first + second) == ALL
    assert "test_4" in first
    assert "test_1" in second
