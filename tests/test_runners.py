"""`knockon run` with the real Vitest, Jest, `node --test`, `go test` and cargo-nextest."""

import json
import os
import re
from pathlib import Path

import pytest

from support import EXAMPLES, ROOT, lacking, need, need_node_modules, suite

SUM = "{export} function (a, b) {{\n  return a - b;\n}};\n"
TESTS = """
describe('the sum', () => {
  it('adds two', () => { assert.equal(sum(1, 2), 3); });
  it('keeps one', () => { assert.equal(sum(1, 0), 1); });
  it.skip('is later', () => {});
});
"""
ADDS = "sum.test.js::the sum::adds two"


def record(project, *command, status=1, **options):
    """The run that knockon records, and all that the command printed."""
    done = project.run("--json", "run", "--", *command, status=status, **options)
    [run] = json.loads(done.stdout)["runs"]
    return run, done.stderr


def counts(run):
    return run["passed"], run["failed"], run["skipped"]


def failing(project):
    failures = project.json("failures", "list")["failures"]
    return {failure["test_name"] for failure in failures if failure["status"] != "resolved"}


def package(project, script, **rest):
    scripts = {"test": script, "outer": "npm test"}
    project.write({"package.json": json.dumps({"scripts": scripts} | rest)})


@pytest.fixture
def with_vitest(project):
    need_node_modules(EXAMPLES / "shop/web")
    (project.root / "node_modules").symlink_to(EXAMPLES / "shop/web/node_modules", True)
    package(project, "vitest run", type="module")
    head = "import assert from 'node:assert';\nimport sum from './sum.js';\n"
    head += "import { describe, it } from 'vitest';\n"
    project.commit(sources("export default", head))
    return project


@pytest.fixture
def with_jest(project):
    need("node")
    if not (ROOT / "node_modules/jest").is_dir():
        lacking("Jest is not installed; scripts/test installs it")
    (project.root / "node_modules").symlink_to(ROOT / "node_modules", True)
    package(project, "jest", jest={"coverageThreshold": {"global": {"lines": 101}}})
    project.commit(sources("module.exports =", COMMON_JS))
    return project


@pytest.fixture
def with_node(project):
    need("node")
    package(project, "node --test sum.test.js")
    head = COMMON_JS + "const { describe, it } = require('node:test');\n"
    project.commit(sources("module.exports =", head))
    return project


COMMON_JS = "const assert = require('node:assert');\nconst sum = require('./sum.js');\n"


def sources(export, head):
    return {
        ".gitignore": "node_modules\n",
        "sum.js": SUM.format(export=export),
        "sum.test.js": head + TESTS,
    }


@pytest.mark.parametrize(
    ("fixture", "command", "summary"),
    [
        ("with_vitest", "npx vitest run", "1 failed | 1 passed | 1 skipped"),
        ("with_jest", "npx jest", "1 failed, 1 skipped, 1 passed"),
        ("with_node", "node --test", "fail 1"),
    ],
)
def test_a_script_failure_is_recorded_and_resolved(request, fixture, command, summary):
    project = request.getfixturevalue(fixture)
    run, shown = record(project, *command.split(), env={"NO_COLOR": "1"})
    assert summary in shown
    assert counts(run) == (1, 1, 1)
    assert run["measured_files"] >= 1
    assert failing(project) == {ADDS}

    project.replace("sum.js", "a - b", "a + b")
    run, _ = record(project, "npm", "run", "outer", status=0)
    assert counts(run) == (2, 0, 1)
    assert failing(project) == set()
    assert project.git("status", "--porcelain") == "M sum.js"


@pytest.mark.parametrize("fixture", ["with_vitest", "with_jest", "with_node"])
def test_a_file_that_does_not_load_is_a_failure(request, fixture):
    project = request.getfixturevalue(fixture)
    project.append("sum.js", "throw new RangeError('no sum today');\n")
    record(project, "npm", "test")
    assert failing(project) == {"sum.test.js"}


def test_vitest_keeps_configured_reporters_and_thresholds_stay_off(with_vitest):
    settings = {
        "reporters": ["tap-flat", ["json", {"outputFile": "own.json"}]],
        "coverage": {"thresholds": {"lines": 100}},
    }
    with_vitest.write({"vitest.config.js": f"export default {json.dumps({'test': settings})}"})
    run, shown = record(with_vitest, "npm", "test")
    assert "TAP version" in shown
    assert json.loads(with_vitest.read("own.json"))["numFailedTests"] == 1
    assert (counts(run), run["measured_files"]) == ((1, 1, 1), 1)


def test_the_users_own_vitest_reports_are_read_where_they_are(with_vitest):
    options = "--reporter=junit --outputFile=own.xml --coverage --coverage.reporter=lcov"
    command = f"npm test -- {options} --coverage.reportOnFailure"
    run, _ = record(with_vitest, *command.split())
    assert (counts(run), run["measured_files"]) == ((1, 1, 1), 1)
    assert "adds two" in with_vitest.read("own.xml")


def test_jest_retries_are_flaky_and_the_users_json_stays(with_jest):
    retried = "jest.retryTimes(1);\nlet tries = 0;\nit('wavers', () => expect(tries++).toBe(1));\n"
    with_jest.write({"sum.test.js": retried})
    run, _ = record(with_jest, "npx", "jest", "--json", "--outputFile", "own.json", status=0)
    assert (run["passed"], run["flaky"]) == (1, 1)
    assert json.loads(with_jest.read("own.json"))["numPassedTests"] == 1


@pytest.mark.parametrize("command", ["npm test", "node --test --test-reporter dot"])
def test_node_keeps_the_users_reporter(with_node, command):
    package(with_node, "node --test --test-reporter=dot sum.test.js")
    run, shown = record(with_node, *command.split())
    assert re.search(r"^X\.", shown, re.MULTILINE)
    assert "TAP" not in shown
    assert counts(run) == (1, 1, 1)


GO_TESTS = """package sum

import "testing"

func TestSum(t *testing.T) {
	t.Run("two", func(t *testing.T) {
		if got := Sum(1, 2); got != 3 {
			t.Errorf("got %d", got)
		}
	})
	t.Run("one", func(t *testing.T) { t.Log("quiet") })
}

func TestLater(t *testing.T) { t.Skip("later") }
"""


@pytest.fixture
def with_go(project, tmp_path_factory):
    need("go")
    cache = tmp_path_factory.getbasetemp() / "go-cache"
    project.env |= {"GOCACHE": str(cache), "GOPROXY": "off", "GOTOOLCHAIN": "local"}
    project.commit(
        {
            "go.mod": "module example.com/till\n\ngo 1.19\n",
            "sum/sum.go": "package sum\n\nfunc Sum(a, b int) int {\n\treturn a - b\n}\n",
            "sum/sum_test.go": GO_TESTS,
        }
    )
    return project


def test_go_prints_what_it_prints_alone(with_go):
    def timeless(done):
        return re.sub(r"\d+\.\d+s", "", done.stdout)

    command = ["go", "test", "./..."]
    recorded = with_go.run("run", "--no-coverage", "--", *command, status=1)
    assert timeless(recorded) == timeless(with_go.spawn(command, status=1))
    assert failing(with_go) == {"sum/sum_test.go::TestSum", "sum/sum_test.go::TestSum/two"}

    with_go.replace("sum/sum.go", "a - b", "a + b")
    run, shown = record(with_go, *command, "-v", status=0)
    assert "=== RUN   TestSum/one" in shown
    assert (counts(run), run["measured_files"]) == ((3, 0, 1), 1)
    assert failing(with_go) == set()


@pytest.mark.parametrize(
    ("body", "failure"),
    [
        ("return nothing", "sum/sum_test.go"),
        ("for {\n\t}", "sum/sum_test.go::TestSum/two"),
        ('panic("no sum")', "sum/sum_test.go::TestSum/two"),
    ],
    ids=["build", "timeout", "panic"],
)
def test_a_go_package_that_does_not_finish_fails_until_mended(with_go, body, failure):
    with_go.replace("sum/sum.go", "return a - b", body)
    record(with_go, "go", "test", "-timeout=2s", "./...", status=None)
    assert failure in failing(with_go)

    with_go.replace("sum/sum.go", body, "return a + b")
    record(with_go, "go", "test", "./...", status=0)
    assert failing(with_go) == set()


@pytest.fixture
def with_cargo(project):
    need("cargo-nextest")
    project.env["RUSTUP_HOME"] = os.environ.get("RUSTUP_HOME", str(Path.home() / ".rustup"))
    project.commit(
        {
            ".gitignore": "target\nCargo.lock\n",
            "Cargo.toml": '[package]\nname = "till"\nversion = "0.1.0"\nedition = "2021"\n',
            "src/lib.rs": "#[test]\nfn adds() -> Result<(), u8> {\n    Err(1)\n}\n\n"
            "#[test]\nfn keeps() {}\n",
        }
    )
    return project


def test_nextest_has_the_ids_of_cargo_test_and_keeps_the_users_report(with_cargo):
    run, _ = record(with_cargo, "cargo", "test", status=101)
    assert counts(run) == (1, 1, 0)
    assert failing(with_cargo) == {"src/lib.rs::adds"}

    with_cargo.replace("src/lib.rs", "Err(1)", "Ok(())")
    with_cargo.write({".config/nextest.toml": '[profile.ci.junit]\npath = "own.xml"\n'})
    run, _ = record(with_cargo, "cargo", "nextest", "run", "-P", "ci", status=0)
    assert counts(run) == (2, 0, 0)
    assert "adds" in with_cargo.read("target/nextest/ci/own.xml")
    assert failing(with_cargo) == set()

    with_cargo.append("src/lib.rs", "not Rust")
    run, _ = record(with_cargo, "cargo", "nextest", "run", "-P", "ci", status=101)
    assert run["passed"] == 0


def test_a_node_test_that_fails_after_its_subtests_has_failed(with_node):
    test = "test('outer', async (t) => { await t.test('inner', () => {}); throw new Error('x'); });"
    with_node.write({"sum.test.js": f"const test = require('node:test');\n{test}"})
    run, _ = record(with_node, "npm", "test")
    assert (counts(run), failing(with_node)) == ((1, 1, 0), {"sum.test.js::outer"})


def test_jest_measures_without_rewriting_functions(with_jest):
    test = "it('is as written', () => expect(String(require('./sum.js'))).not.toMatch(/cov_/));"
    with_jest.write({"sum.test.js": test})
    run, _ = record(with_jest, "npx", "jest", status=0)
    assert run["measured_files"] == 1


def test_a_scripts_own_test_flag_does_not_start_nodes_runner(project):
    need("node")
    package(project, "node --no-warnings build.js --test")
    project.commit(
        {"build.js": "console.log(process.argv.slice(2).join())\n", "test/a.test.ts": ""}
    )
    project.append("test/a.test.ts", "export {};\n")
    assert suite(project.json("check"), "script")
    assert project.run("run", "--", "node", "build.js", "--test").stdout == "--test\n"
