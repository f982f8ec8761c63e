"""What the pytest plugin records, and that it leaves the tests alone."""

import shutil

import pytest

from plugged import PYTHON, failures, left, only_run, plug, run_pytest, stored_runs

EVERY_OUTCOME = {
    "lib.py": '''
def halve(n):
    """
    >>> halve(4)
    3
    """
    return 2 // (n - 3)
''',
    "tests/test_broken.py": "def oops(:\n",
    "tests/test_absent.py": "import pytest\npytest.importorskip('absent')\n",
    "tests/test_all.py": """
import pytest
from lib import halve

@pytest.fixture
def bad_setup():
    raise OSError("no setup")

@pytest.fixture
def bad_teardown():
    yield
    raise KeyError("no teardown")

def test_passes(): pass
def test_raises(): halve(3)
def test_setup(bad_setup): pass
def test_teardown(bad_teardown): pass
def test_twice(bad_teardown): assert 1 == 2
def test_skips(): pytest.skip()

@pytest.mark.xfail
def test_xfail(): assert False

@pytest.mark.xfail
def test_xpass(): pass

@pytest.mark.xfail(strict=True)
def test_strict(): pass

class TestOuter:
    class TestInner:
        @pytest.mark.parametrize("text", ["a::b", "é/x.y"])
        def test_text(self, text): assert not text

tries = []

@pytest.mark.flaky(reruns=1)
def test_flaky():
    tries.append(1)
    assert len(tries) == 2

@pytest.mark.flaky(reruns=1)
def test_hopeless(): assert False
""",
}
ALL = ["--doctest-modules", "--continue-on-collection-errors"]


def counts(run):
    return run["passed"], run["failed"], run["skipped"], run["flaky"]


@pytest.mark.parametrize("workers", ["0", "2"])
def test_results_equal_those_of_the_junit_report(project, workers):
    plug(project, EVERY_OUTCOME)
    run_pytest(project, *ALL, "-n", workers, "--junitxml=../junit.xml", status=1)
    run, recorded = only_run(project), failures(project)
    assert (counts(run), run["complete"]) == ((3, 10, 3, 1), True)

    shutil.rmtree(project.root / ".knockon")
    project.run("failures", "import", "../junit.xml")

    def facts(listed):
        keys = ("file_path", "line_number", "error_type", "group_id")
        # The report has a try that was repeated, but not its error.
        return {
            name: [it[key] for key in (keys[:1] if name.endswith("::test_flaky") else keys)]
            for name, it in listed.items()
        }

    assert facts(recorded) == facts(failures(project))


def test_the_place_is_known_without_a_printed_traceback(project):
    plug(project, EVERY_OUTCOME)
    run_pytest(project, "--tb=no", "tests/test_all.py::test_raises", status=1)
    [it] = failures(project).values()
    assert (it["file_path"], it["line_number"]) == ("lib.py", 7)
    assert it["error_type"] == "ZeroDivisionError"


def test_a_failed_subtest_fails_its_test(project):
    source = """
import unittest
class Test(unittest.TestCase):
    def test_each(self):
        for n in range(3):
            with self.subTest(n=n):
                self.assertNotEqual(n, 1)
"""
    plug(project, {"test_a.py": source})
    run_pytest(project, status=1)
    assert counts(only_run(project)) == (0, 1, 0, 0)
    assert failures(project)["test_a.py::Test::test_each"]["line_number"] == 7


def three_tests(second):
    lines = ["import os, pytest", "def test_1(): pass", f"def test_2(): {second}"]
    return {"test_a.py": "\n".join([*lines, "def test_3(): pass\n"])}


@pytest.mark.parametrize(
    ("second", "args", "status"),
    [
        ("assert False", ["-x"], 1),
        ("raise KeyboardInterrupt", [], 2),
        ("pytest.exit('enough', returncode=0)", [], 0),
        ("os._exit(0)", [], 0),
    ],
)
def test_a_run_that_is_cut_short_is_incomplete(project, second, args, status):
    plug(project, three_tests(second))
    run_pytest(project, *args, status=status)
    if not project.json("failures", "list")["total"] and left(project):
        pytest.skip("on this system, no lock tells that the writer is dead")
    run = only_run(project)
    assert (run["passed"], run["complete"]) == (1, False)


def test_a_test_that_crashes_its_worker_fails(project):
    plug(project, three_tests("os._exit(1)"))
    run_pytest(project, "-n", "1", status=1)
    assert counts(only_run(project)) == (2, 1, 0, 0)
    assert "crashed" in failures(project)["test_a.py::test_2"]["error_message"]


@pytest.mark.parametrize("option", ["--collect-only", "--setup-only"])
def test_no_test_runs_so_nothing_is_recorded(project, option):
    plug(project, three_tests("pass"))
    run_pytest(project, option)
    assert left(project) == []


def test_a_run_file_that_cannot_be_written_changes_no_test(project):
    plug(project, three_tests("pass"))
    done = run_pytest(project, "-W", "error", env={"KNOCKON_RUN_DIR": "test_a.py/runs"})
    assert "3 passed" in done.stdout
    assert "not fully recorded" in done.stderr


def test_tests_may_replace_what_the_plugin_uses(project):
    source = """
def test_a(monkeypatch):
    for name in ("json.dumps", "os.write", "builtins.open"):
        monkeypatch.setattr(name, None)
"""
    plug(project, {"test_a.py": source})
    run_pytest(project)
    assert only_run(project)["passed"] == 1


def test_a_test_may_take_away_what_the_tracer_uses(project):
    source = """
import os, sys
import shop

def test_a(monkeypatch):
    with monkeypatch.context() as patch:
        patch.delattr(sys, "_getframe")
        patch.delattr(sys, "gettrace")
        assert shop.price() == 1
        import late
"""
    shop = """
import os

def price():
    open("late.py").close()
    return int(os.getenv("PRICE", 1))
"""
    project.commit({"test_a.py": source, "shop.py": shop, "late.py": "A = 1\n"})
    project.run("run", "--", PYTHON, "-m", "pytest")


NESTING = """
import os, subprocess, sys, pytest

@pytest.mark.parametrize("env", [{}, {"PYTHONPATH": "elsewhere"}])
def test_child(env):
    assert "PYTHONPATH" not in os.environ
    child = subprocess.run([sys.executable, "-m", "pytest", "inner.py"], env={**os.environ, **env})
    assert child.returncode == 1

def test_inline():
    assert pytest.main(["inner.py"]) == 1
"""


@pytest.mark.parametrize("env", [{}, {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}])
def test_a_pytest_that_a_test_starts_neither_records_nor_breaks(project, env):
    project.commit({"test_a.py": NESTING, "inner.py": "def test_inner(): assert False\n"})
    project.run("run", "--no-coverage", "--", PYTHON, "-m", "pytest", env=env)
    assert [counts(run) for run in stored_runs(project)] == [(3, 0, 0, 0)]
