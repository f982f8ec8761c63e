"""`knockon run` gives the outcomes and the status of the plain command, and finds the tests."""

import json
import os
import shlex
import sys
from pathlib import Path

import pytest

from support import ROOT, lacking, need, suite

UNTRACED = "import sys\ndef test_untraced():\n    assert sys.gettrace() is None\n"
needs_trace_slot = pytest.mark.skipif(sys.version_info >= (3, 12), reason="it has sys.monitoring")


def counts(project, *arguments, status=0, **options):
    runs = project.json("run", *arguments, status=status, **options)["runs"]
    return sum(run["passed"] for run in runs), sum(run["failed"] for run in runs)


def failing(project):
    failures = project.json("failures", "list")["failures"]
    return {failure["test_name"] for failure in failures if failure["status"] != "resolved"}


def lines(project, path):
    [file] = [it for it in project.json("check")["coverage"]["files"] if it["path"] == path]
    return file.get("covered_lines") or "", file.get("uncovered_lines") or ""


@needs_trace_slot
def test_a_test_that_notices_the_tracer_runs_without_it_from_then_on(project):
    counting = "def test_counts():\n    open('runs', 'a').write('x')\n"
    project.commit({".gitignore": "runs\n", "test_a.py": UNTRACED + counting})
    assert counts(project, "--", "pytest") == (2, 0)
    assert counts(project, "--", "pytest") == (2, 0)
    assert project.read("runs") == "xxx"
    assert failing(project) == set()


@pytest.mark.parametrize(
    "tests",
    [
        "seen = []\ndef test_a():\n    seen.append(1)\ndef test_b():\n    assert not seen\n",
        "import os\ndef test_a(): pass\ndef test_b():\n"
        "    was = os.path.exists('made')\n    open('made', 'w').close()\n    assert was\n",
    ],
    ids=["by order", "only the first time"],
)
def test_a_failure_that_measuring_did_not_cause_stands_with_its_reports(project, tests):
    report = "def pytest_sessionfinish(session):\n"
    report += "    open('own.html', 'w').write(str(len(session.items)))\n"
    files = {".gitignore": "made\nown.*\n", "conftest.py": report, "test_a.py": tests}
    project.commit(files)
    assert counts(project, "--", "pytest", "--junitxml=own.xml", status=1) == (1, 1)
    assert "test_a" in project.read("own.xml")
    assert project.read("own.html") == "2"


def test_a_go_package_that_notices_coverage_runs_apart_without_it(project, tmp_path_factory):
    need("go")
    project.env |= {"GOCACHE": str(tmp_path_factory.getbasetemp() / "go-cache")}
    test = 'package {0}\n\nimport "testing"\n\nfunc TestIt(t *testing.T) {{ {1} }}\n'
    project.commit(
        {
            "go.mod": "module example.com/till\n\ngo 1.19\n",
            "a/a.go": "package a\n\nfunc A() {}\n",
            "a/a_test.go": test.format("a", 'if testing.CoverMode() != "" { t.Fail() }'),
            "b/b.go": 'package b\n\nimport "fmt"\n\nfunc B() {\n\tfmt.Print("no newline")\n}\n',
            "b/b_test.go": test.format("b", "B()"),
        }
    )
    project.replace("b/b.go", "no newline", "none")
    project.run("run")
    assert "FAIL" not in project.run("run").stdout
    assert lines(project, "b/b.go") == ("6", "")
    assert project.json("check")["verdict"] == "pass"


@pytest.mark.parametrize(
    "start",
    [
        "subprocess.run([sys.executable, '-c', 'import work; work.work()'], check=True)",
        "subprocess.run([sys.executable, '-c', 'import work; work.work()'], env={}, check=True)",
        "with multiprocessing.get_context('fork').Pool(1) as pool: pool.apply(work.work)",
        "with multiprocessing.get_context('spawn').Pool(1) as pool: pool.apply(work.work)",
    ],
    ids=["subprocess", "own environment", "fork", "spawn"],
)
def test_lines_that_a_child_process_runs_count_for_its_test(project, start):
    test = f"import multiprocessing, subprocess, sys, work\ndef test_a():\n    {start}\n"
    project.commit({"work.py": "def work():\n    return 1\n", "test_a.py": test})
    project.replace("work.py", "1", "2")
    project.run("run", "--", "pytest")
    assert lines(project, "work.py") == ("2", "")
    assert "runs work()" in project.json("check")["tests"]["selected"][0]["reason"]


def test_lines_after_a_switch_of_greenlets_are_measured(project):
    work = "from greenlet import greenlet\ndef work():\n    greenlet(int).switch()\n    return 1\n"
    project.commit({"work.py": work, "test_a.py": "import work\ndef test_a():\n    work.work()\n"})
    project.replace("work.py", "1", "2")
    project.run("run", "--", "pytest")
    assert lines(project, "work.py") == ("4", "")


@pytest.mark.parametrize(
    "settings",
    [
        "[run]\nomit = lib/debug.py\n",
        "[run]\nsource = other\n",
        "[report]\ninclude = other/*\n",
        "[report]\nexclude_also =\n    def dump\n",
    ],
)
def test_the_settings_of_coverage_py_hold_for_traced_lines(project, settings):
    test = "import lib.debug\ndef test_a(): pass\n"
    project.commit({"lib/debug.py": "X = 0\ndef dump():\n    return 1\n", "test_a.py": test})
    project.commit({".coveragerc": settings})
    project.replace("lib/debug.py", "1", "2")
    project.run("run", "--", "pytest")
    project.run("check", "--fail-under", "100")


def test_a_report_that_another_command_writes_meanwhile_is_not_the_runs(project):
    junit = "<testsuite><testcase name='b'><failure/></testcase></testsuite>"
    test = "import work\ndef test_a():\n    work.work()\n"
    test += f"    open('junit.xml', 'w').write({junit!r})\n"
    test += "    open('lcov.info', 'w').write('SF:work.py\\nDA:2,0\\nend_of_record\\n')\n"
    project.commit({"work.py": "def work():\n    return 1\n", "test_a.py": test})
    project.replace("work.py", "1", "2")
    assert counts(project, "--", "pytest") == (1, 0)
    (project.root / "lcov.info").unlink()
    assert lines(project, "work.py") == ("2", "")


def test_a_subtest_that_passes_on_a_rerun_has_passed(project):
    test = "import pytest\ntries = []\n@pytest.mark.flaky(reruns=1)\ndef test_a(subtests):\n"
    test += "    tries.append(1)\n    with subtests.test():\n        assert len(tries) > 1\n"
    project.commit({"test_a.py": test})
    assert counts(project, "--", "pytest") == (1, 0)


@pytest.mark.parametrize("lockfile", [{}, {"uv.lock": ""}])
def test_the_projects_environment_needs_no_activation(project, lockfile):
    project.commit({".gitignore": ".venv\n", "test_a.py": "def test_a(): pass\n"} | lockfile)
    (project.root / ".venv").symlink_to(sys.prefix, True)
    (project.root.parent / "bin").mkdir()
    (project.root.parent / "bin/git").symlink_to(need("git"))
    env = {"PATH": str(project.root.parent / "bin")}
    assert "environment .venv" in project.run("run", env=env).stderr
    assert counts(project, "--", "pytest", env=env) == (1, 0)
    assert ".venv" in project.run("doctor", env=env, status=None).stdout


def declare(project, tests, command):
    settings = f'[[suites]]\nname = "own"\nfolder = "api"\ntests = "{tests}"\n'
    project.commit({"knockon.toml": f"{settings}command = {json.dumps(command)}\n"})


def test_a_declared_suite_goes_by_its_status_and_starts_only_from_run(project):
    project.write({"api/limit.rb": "1\n", "api/checks/a.sh": "touch ../../ran; grep 1 limit.rb\n"})
    declare(project, "api/checks/", ["sh", "checks/a.sh"])
    project.write({"api/limit.rb": "2\n"})
    assert suite(project.json("check"), "command")["selected"] == 1
    project.run("doctor", status=None)
    assert not (project.root.parent / "ran").exists()
    assert counts(project, "--affected", status=1) == (0, 1)
    project.write({"api/limit.rb": "11\n"})
    assert counts(project, "--affected") == (1, 0)
    assert project.json("check")["verdict"] == "pass"


def test_pytest_behind_a_declared_command_is_selected_by_test(project):
    tests = "import work\ndef test_a():\n    work.work()\ndef test_b(): pass\n"
    project.write({"api/work.py": "def work():\n    return 1\n", "api/test_a.py": tests})
    declare(project, "api/test_*.py", ["sh", "-c", "pytest"])
    assert counts(project) == (2, 0)
    project.replace("api/work.py", "1", "2")
    assert counts(project, "--affected") == (1, 0)


@pytest.fixture
def with_mocha(project):
    modules = ROOT / "target/versions/oldest/node_modules"
    if not modules.is_dir():
        lacking("Mocha is not installed; scripts/test installs it")
    (project.root / "node_modules").symlink_to(modules, True)
    project.commit(
        {
            ".gitignore": "node_modules\n",
            ".mocharc.yml": "spec: checks\nrecursive: true\n",
            "package.json": '{"scripts": {"test": "mocha"}}',
            "one.js": "exports.one = 1;\n",
            "checks/a.js": "global.same = require('assert').equal;\nit('a', () => {});\n",
            "checks/b/b.js": "const { one } = require('../../one');\n"
            "it('b', () => same(one, 1));\nit('c', () => {});\n",
        }
    )
    return project


def test_mocha_loads_the_files_whose_tests_are_left_out(with_mocha):
    assert counts(with_mocha) == (3, 0)
    with_mocha.replace("one.js", "1", "2 - 1")
    with_mocha.run("run", "--", "npx", "mocha", "--grep", "c")
    assert with_mocha.json("check")["verdict"] == "unknown"
    assert counts(with_mocha, "--affected") == (1, 0)
    assert with_mocha.json("check")["verdict"] == "pass"


@pytest.mark.parametrize(
    "fault",
    [
        "throw new Error('x');",
        "describe('d', () => { before(() => x); it('e'); it('f', () => {}); });",
    ],
)
def test_a_mocha_file_that_fails_outside_its_tests_fails_until_mended(with_mocha, fault):
    with_mocha.append("checks/b/b.js", fault)
    with_mocha.run("run", status=1)
    assert failing(with_mocha) == {"checks/b/b.js"}
    with_mocha.replace("checks/b/b.js", fault, "")
    with_mocha.run("run")
    assert failing(with_mocha) == set()


def test_an_only_in_mocha_leaves_the_other_files_unknown(with_mocha):
    with_mocha.replace("checks/a.js", "it(", "it.only(")
    with_mocha.commit({"one.js": "exports.one = 2;\n"})
    assert counts(with_mocha) == (1, 0)
    with_mocha.replace("checks/a.js", "it.only(", "it(")
    assert counts(with_mocha, "--affected", status=1)[1] == 1


@pytest.mark.parametrize("command", ["npx jest", "sh -c 'npx jest --bail -i'"])
def test_jest_records_a_failure_on_a_value_that_refers_to_itself(with_mocha, command):
    test = "test('a', () => { const a = {}; a.a = a; expect(a).toEqual({}); });\n"
    with_mocha.commit({"package.json": '{"scripts": {"test": "jest"}}', "a.test.js": test})
    assert counts(with_mocha, "--", *shlex.split(command), status=1) == (0, 1)


def test_a_declared_suite_with_a_test_of_no_known_runner_runs_on_any_change(project):
    files = {"api/checks/test_a.py": "def test_a(): pass\n", "api/limit.py": "X = 1\n"}
    project.write(files | {"api/checks/b.sh": "pytest && grep 1 limit.py\n"})
    declare(project, "api/checks/", ["sh", "checks/b.sh"])
    project.run("run")
    project.replace("api/limit.py", "1", "2")
    project.run("run", "--affected", status=1)
    assert project.json("check")["verdict"] != "pass"


@pytest.mark.parametrize(("options", "env"), [(["-I"], {}), ([], {}), ([], {"PYTHONPATH": ""})])
def test_a_child_process_has_the_variables_that_its_test_gave(project, options, env):
    code = "import os; print(os.environ.get('PYTHONPATH'), 'KNOCKON_CHILD' in os.environ)"
    test = "import subprocess, sys\ndef test_a():\n"
    test += f"    words = [sys.executable, *{options}, '-c', {code!r}]\n"
    test += f"    printed = subprocess.check_output(words, env={env}, text=True)\n"
    test += f"    assert printed == '{env.get('PYTHONPATH')} False\\n'\n"
    project.commit({"test_a.py": test})
    assert "runs again" not in project.run("run", "--", "pytest").stderr


@pytest.fixture
def crate(project):
    need("cargo")
    project.env["RUSTUP_HOME"] = os.environ.get("RUSTUP_HOME", str(Path.home() / ".rustup"))
    manifest = '[package]\nname = "till"\nversion = "0.1.0"\nedition = "2021"\n'
    project.commit(
        {
            ".gitignore": "target\nCargo.lock\n",
            "Cargo.toml": manifest + '[[test]]\nname = "own"\npath = "own.rs"\nharness = false\n',
            "own.rs": "fn main() {\n    assert_eq!(till::one(), 1);\n}\n",
            "src/lib.rs": "/// ```\n/// assert_eq!(till::one(), 1);\n/// ```\n"
            "pub fn one() -> u8 {\n    1\n}\n#[test]\nfn runs() {\n    one();\n}\n",
        }
    )
    return project


def test_cargo_records_doctests_and_a_harness_of_the_projects_own(crate):
    crate.replace("src/lib.rs", "    1\n", "    2\n")
    command = ["--", "cargo", "test", "--no-fail-fast"]
    assert counts(crate, *command, status=101) == (1, 2)
    assert failing(crate) == {"own.rs::main", "src/lib.rs::one (doctest)"}
    crate.replace("src/lib.rs", "    2\n", "    2 - 1\n")
    assert counts(crate, *command, "--tests") == (2, 0)
    assert crate.json("check")["verdict"] == "unknown"
    done = crate.run("run", *command, "-q")
    assert "Running" not in done.stderr
    assert '"reason"' not in done.stdout
    assert crate.json("check")["verdict"] == "pass"


@pytest.mark.parametrize("command", ["cargo test", "cargo nextest run --lib"])
def test_a_failed_cargo_build_is_a_failure_at_its_line(crate, command):
    need("cargo-nextest" if "nextest" in command else "cargo")
    crate.replace("src/lib.rs", "    1\n", "    nothing\n")
    crate.run("run", "--", *command.split(), status=101)
    assert "src/lib.rs:5" in crate.run("check", status=None).stdout
    assert failing(crate) == {"src/lib.rs"}
    crate.git("restore", ".")
    crate.run("run", "--", *command.split())
    assert failing(crate) == set()


def test_cargo_is_recorded_however_it_is_made_quiet(crate):
    assert counts(crate, "--", "cargo", "test", "-qp", "till") == (3, 0)
    crate.write({".cargo/config.toml": "[term]\nquiet = true\n"})
    assert counts(crate, "--", "cargo", "test") == (3, 0)


def test_a_crash_that_names_no_test_fails_until_mended(crate):
    crate.append("src/lib.rs", "#[test]\nfn aborts() {\n    std::process::abort()\n}\n")
    crate.run("run", "--", "cargo", "test", "--lib", "--", "--test-threads=2", status=101)
    assert failing(crate) == {"src/lib.rs::(test program)"}
    crate.git("restore", ".")
    crate.run("run")
    assert failing(crate) == set()
