"""Each runner at the oldest and the newest version that docs/reference/runners.md names."""

import json

import pytest

SUM = "exports.sum = (a, b) => a + b;\n"
ADDS = "it('adds', () => { assert.equal(sum(1, 2), 3); });"


def javascript(script, head="", extension="js"):
    imports = "const assert = require('assert');\nconst { sum } = require('../sum.js');\n"
    if extension == "mjs":
        imports = "import assert from 'assert';\nimport { sum } from '../sum.mjs';\n"
    return {
        "package.json": json.dumps({"scripts": {"test": script}}),
        f"sum.{extension}": SUM.replace("exports.", "export const ") if extension == "mjs" else SUM,
        f"test/sum.test.{extension}": f"{head}{imports}describe('sum', () => {{ {ADDS} }});\n",
        f"test/other.test.{extension}": f"{head}it('is other', () => {{}});\n",
    }


GO_TEST = 'package {0}\n\nimport "testing"\n\nfunc TestIt(t *testing.T) {{ {1} }}\n'
PROJECTS = {
    "pytest": (
        {
            "pytest.ini": "",
            "sum.py": "def add(a, b):\n    return a + b\n",
            "test_sum.py": "from sum import add\ndef test_adds():\n    assert add(1, 2) == 3\n",
            "test_other.py": "def test_other():\n    pass\n",
        },
        "sum.py",
        "test_sum.py::test_adds",
    ),
    "jest": (javascript("jest"), "sum.js", "test/sum.test.js::sum::adds"),
    "mocha": (javascript("mocha"), "sum.js", "test/sum.test.js::sum::adds"),
    "node": (
        javascript("node --test", "const { describe, it } = require('node:test');\n"),
        "sum.js",
        "test/sum.test.js::sum::adds",
    ),
    "vitest": (
        javascript("vitest run", "import { describe, it } from 'vitest';\n", "mjs"),
        "sum.mjs",
        "test/sum.test.mjs::sum::adds",
    ),
    "go": (
        {
            "go.mod": "module example.com/till\n\ngo 1.19\n",
            "sum/sum.go": "package sum\n\nfunc Sum(a, b int) int { return a + b }\n",
            "sum/sum_test.go": GO_TEST.format("sum", "if Sum(1, 2) != 3 { t.Fail() }"),
            "other/other_test.go": GO_TEST.format("other", ""),
        },
        "sum/sum.go",
        "sum/sum_test.go::TestIt",
    ),
    "cargo": (
        {
            "Cargo.toml": '[workspace]\nmembers = ["sum", "other"]\n',
            "sum/Cargo.toml": '[package]\nname = "sum"\nversion = "0.1.0"\n',
            "sum/src/lib.rs": "/// ```\n/// assert_eq!(sum::sum(1, 2), 3);\n/// ```\n"
            "pub fn sum(a: i8, b: i8) -> i8 { a + b }\n",
            "other/Cargo.toml": '[package]\nname = "other"\nversion = "0.1.0"\n',
            "other/src/lib.rs": "#[test]\nfn other() {}\n",
        },
        "sum/src/lib.rs",
        "sum/src/lib.rs::sum (doctest)",
    ),
}


def counts(project, *arguments, status=0):
    [run] = project.json("run", *arguments, status=status)["runs"]
    return run["passed"], run["failed"]


@pytest.mark.parametrize("runner", PROJECTS)
def test_a_suite_is_recorded_and_a_fault_is_caught_by_a_selection(installed, runner):
    files, source, test = PROJECTS[runner]
    installed.commit(files)
    assert counts(installed) == (2, 0)
    assert installed.json("check")["verdict"] == "pass"
    installed.replace(source, "a + b", "a - b")
    assert counts(installed, "--affected", status=101 if runner == "cargo" else 1) == (0, 1)
    assert [it["test_name"] for it in installed.json("failures", "list")["failures"]] == [test]


def test_vitest_keeps_its_reporters_with_their_options(installed):
    inline = "{ onInit() { console.log('inline ' + 'reporter'); } }"
    reporters = f"[['js' + 'on', {{ outputFile: 'own.json' }}], {inline}]"
    config = f"export default {{ test: {{ reporters: {reporters} }} }};"
    installed.commit(PROJECTS["vitest"][0] | {"vitest.config.mjs": config})
    assert "inline reporter" in installed.run("run").stdout
    assert json.loads(installed.read("own.json"))["numPassedTests"] == 2


def test_jest_records_the_failure_at_which_it_bails(installed):
    installed.commit(PROJECTS["jest"][0] | {"sum.js": SUM.replace("+", "-")})
    assert counts(installed, "--", "npx", "jest", "--bail", "-i", "sum", status=1) == (0, 1)


@pytest.mark.parametrize("runner", ["jest", "mocha", "node", "vitest"])
def test_a_runner_is_found_behind_any_command(installed, runner):
    installed.commit(PROJECTS[runner][0])
    assert counts(installed, "--", "sh", "-c", "npm test && true") == (2, 0)
