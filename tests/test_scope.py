"""A run knows what it left out, with real runners. The rules are cases in crates/insight."""

import pytest

from support import need, selected, suite

LIB = "def one():\n    return 1\n\n\ndef two():\n    return 2\n"
PYTEST = ("--", "pytest", "-q", "-pno:cacheprovider")


def verdict(project):
    return project.json("check")["verdict"]


def last_scope(project):
    return project.json("runs", "list")["runs"][0]["scope"]


@pytest.mark.parametrize(
    ("arguments", "scope"),
    [
        ("-xvv --tb=short -n 2", "whole"),
        ("-k one", {"filtered": [{"tests": "-k"}]}),
        ("test_a.py", {"filtered": [{"files": "a path"}]}),
        ("--ignore=test_b.py", {"filtered": [{"files": "--ignore"}]}),
    ],
)
def test_pytest_says_how_it_was_filtered(project, arguments, scope):
    project.commit({"test_a.py": "def test_one(): pass\n", "test_b.py": "def test_two(): pass\n"})
    project.run("run", "--no-coverage", *PYTEST, *arguments.split())
    assert last_scope(project) == scope
    assert verdict(project) == ("pass" if scope == "whole" else "unknown")
    project.run("run", "--affected", *PYTEST)
    assert verdict(project) == "pass"


def test_what_the_configuration_leaves_out_is_not_waited_for(project):
    slow = "import pytest\n@pytest.mark.slow\ndef test_slow(): assert 0\n"
    project.commit(
        {
            "pytest.ini": "[pytest]\naddopts = -m 'not slow'\nmarkers = slow\n",
            "conftest.py": "collect_ignore = ['test_ignored.py']\n",
            "test_a.py": "def test_a(): pass\n",
            "test_slow.py": slow,
            "test_ignored.py": "def test_ignored(): assert 0\n",
            "test_empty.py": "import os\n",
        }
    )
    project.run("run", *PYTEST, "-k", "test_a")
    assert verdict(project) == "unknown"
    project.run("run", "--affected")
    assert (verdict(project), selected(project.json("check"))) == ("pass", set())


def test_random_parameter_ids_leave_no_ghosts(project):
    test = (
        "import secrets, pytest, lib\n"
        "@pytest.mark.parametrize('token', [secrets.token_hex(4)])\n"
        "def test_two(token): assert lib.two() == 2\n"
    )
    other = "import lib\ndef test_one(): assert lib.one() == 1\n"
    project.commit({"lib.py": LIB, "test_two.py": test, "test_one.py": other})
    project.run("run", *PYTEST)
    for old, new in [("return 1", "return 0 + 1"), ("return 2", "return 0 + 2")]:
        project.replace("lib.py", old, new)
        for _ in range(2):
            project.run("run", "--affected", *PYTEST)
            answer = project.json("check")
            assert (answer["verdict"], suite(answer, "pytest")["total"]) == ("pass", 2)


def test_a_branch_keeps_its_results_and_its_coverage(project):
    test = "import lib\ndef test_one(): assert lib.one() == 1\n"
    project.commit({"lib.py": LIB, "test_one.py": test})
    for branch, value in [("good", "2 - 1"), ("bad", "3")]:
        project.git("switch", "--create", branch, "main")
        project.commit({"lib.py": LIB.replace("return 1", f"return {value}")})
        project.run("run", *PYTEST, status=None)
    project.run("runs", "prune")
    project.git("switch", "good")
    answer = project.json("check")
    assert (answer["verdict"], answer["failures"]) == ("pass", [])
    assert answer["coverage"]["percent"] == 100
    project.git("switch", "bad")
    assert verdict(project) == "fail"


GO_TEST = """package m

import "testing"

func TestMul(t *testing.T) {
	t.Run("zero", func(t *testing.T) {})
	if !testing.Short() {
		t.Run("six", func(t *testing.T) {
			if Mul(2, 3) != 6 {
				t.Fail()
			}
		})
	}
}
"""


@pytest.mark.parametrize("options", ["-short", "-run TestMul/zero"])
def test_a_part_of_a_go_test_does_not_pass_for_the_whole(project, tmp_path, options):
    need("go")
    project.env["GOCACHE"] = str(tmp_path.parent / "go-cache")
    code = "package m\n\nfunc Mul(x, y int) int { return x + y }\n"
    project.commit({"go.mod": "module m\n\ngo 1.19\n", "m.go": code, "m_test.go": GO_TEST})
    project.run("run", "--", "go", "test", *options.split(), "./...")
    assert verdict(project) == "unknown"
    project.run("run", "--affected", status=1)


def test_a_vitest_filter_does_not_pass_its_file(shop, vitest):
    tests = 'import { test } from "vitest";\ntest("a", () => {});\ntest.todo("b");\n'
    shop.write({"web/src/list.test.ts": tests + 'test("c", () => { throw 1; });\n'})
    shop.run("run", "--", "npx", "vitest", "run", "-t", "^a$", cwd="web")
    assert {"tests": "-t"} in last_scope(shop)["filtered"]
    states = {it["id"]: it["state"] for it in shop.json("check")["tests"]["selected"]}
    assert states["web/src/list.test.ts::c"] == "not_run"
