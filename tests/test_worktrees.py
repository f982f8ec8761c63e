"""The worktrees of a repository share their passes and traces, and keep their failures."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from test_stop_hook import FILES, LIB, stop

from support import Project, selected


@pytest.fixture
def main(project):
    project.commit(FILES)
    project.run("run")
    return project


def worktree(main, name):
    main.git("worktree", "add", "-b", name, main.root.with_name(name))
    return Project(main.root.with_name(name), main.env)


def failing(project):
    failures = project.json("failures", "list")["failures"]
    return [it["test_name"] for it in failures if it["status"] != "resolved"]


def test_a_new_worktree_selects_by_traces_and_keeps_its_failure(main):
    new = worktree(main, "new")
    new.replace("lib.py", "// 10", "// 5")
    assert selected(new.json("check")) == {"test_lib.py::test_tax"}
    assert "lib.py:7" in stop(new)["reason"]
    main.write({"lib.py": new.read("lib.py")})
    assert (main.json("check")["verdict"], failing(main)) == ("unknown", [])
    main.git("restore", ".")
    main.run("run")
    assert (new.json("check")["verdict"], failing(new)) == ("fail", ["test_lib.py::test_tax"])


def test_a_pass_holds_wherever_its_content_arrives(main):
    new = worktree(main, "new")
    new.commit({"lib.py": LIB.replace("base * kg", "kg * base")})
    assert new.json("run", "--pending")["runs"][0]["passed"] == 1
    assert len(main.json("runs", "list")["runs"]) == 1
    assert main.json("check")["verdict"] == "pass"
    main.git("merge", "new")
    assert main.json("check", "--base", "HEAD^")["verdict"] == "pass"


def test_a_pass_does_not_hold_without_the_ignored_file_that_it_read(project):
    test = "def test_key():\n    assert open('local.txt').read() == 'a'\n"
    project.commit(
        {".gitignore": "local.txt\n.pytest_cache\n", "local.txt": "a", "test_a.py": test}
    )
    project.run("run")
    new = worktree(project, "new")
    assert new.json("check")["verdict"] == "unknown"
    new.write({"local.txt": "a"})
    assert new.json("check")["verdict"] == "pass"


def test_several_agents_run_at_once(main):
    trees = [worktree(main, f"agent{it}") for it in range(4)]
    for number, tree in enumerate(trees):
        tree.replace("lib.py", "base * kg", f"base * kg + {number % 2} + 0 * {number}")
    with ThreadPoolExecutor() as pool:
        answers = list(pool.map(stop, trees))
    assert [bool(it and it.get("reason")) for it in answers] == [False, True] * 2
    assert [it.json("check")["verdict"] for it in [main, *trees]] == ["pass", *["pass", "fail"] * 2]


def test_a_damaged_history_next_door_is_passed_over(main):
    new = worktree(main, "new")
    main.write({".knockon/history.db": "no database at all"})
    new.run("run", "--pending")


def test_a_pass_with_another_ignored_file_makes_no_failure_flaky(project):
    test = "def test_key():\n    assert open('local.txt').read() == 'a'\n"
    project.commit(
        {".gitignore": "local.txt\n.pytest_cache\n", "local.txt": "a", "test_a.py": test}
    )
    project.run("run")
    new = worktree(project, "new")
    new.write({"local.txt": "b"})
    new.run("run", "--pending", status=1)
    assert [it["flaky"] for it in new.json("failures", "list")["failures"]] == [False]
