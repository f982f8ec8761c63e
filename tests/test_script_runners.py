"""Each JavaScript runner's traces: who ran what, and which tests are then left out."""

import pytest
from script_projects import assert_caught, chosen, package, ran

DEPOT = """\
const fs = require("fs");
function fee(kg) {
  return kg * 2;
}
const tax = (price) => price / 10;
function limit() {
  return 30;
}
function opening() {
  return 8;
}
function build() {
  return [1, 2];
}
let table;
function step(at) {
  table ??= build();
  return table[at];
}
function busy(n) {
  return n + 1;
}
function unused() {
  return 0;
}
const notice = () => fs.readFileSync(__dirname + "/data/notice.txt", "utf8");
module.exports = { fee, tax, step, opening, busy, unused, notice, LIMIT: () => LIMIT };
const LIMIT = limit();
"""
TESTS = {
    "rates": """
describe("rates", () => {
  it("fee", () => { assert.equal(depot.fee(2), 4); });
  it("tax", () => { assert.equal(depot.tax(100), 10); });
  it("notice", () => { assert.equal(depot.notice(), "open"); });
  it("first step", () => { assert.equal(depot.step(0), 1); });
  it("second step", () => { assert.equal(depot.step(1), 2); });
  it("limit", () => { assert.equal(depot.LIMIT(), 30); });
});
""",
    "hours": """
describe("hours", () => {
  let hour;
  BEFORE(() => { hour = depot.opening(); });
  it("opens", () => { assert.equal(hour, 8); });
});
describe("load", () => {
  it("heats", async () => {
    for (let n = 0; n < 3e5; n++) depot.busy(n);
    await new Promise((done) => setTimeout(done, 50));
    depot.busy(0);
  });
  it("counts on", () => { assert.equal(depot.busy(1), 2); });
});
""",
    "other": '\nit("is other", () => {});\n',
}
REQUIRES = 'const assert = require("assert");\nconst depot = require("../depot.js");\n'
RUNNERS = {
    "jest": ("jest", REQUIRES, "beforeAll"),
    "jest in workers": ("jest --maxWorkers=2 --no-cache", REQUIRES, "beforeAll"),
    "mocha": ("mocha", REQUIRES, "before"),
    "node": (
        "node --test",
        f'const {{ before, describe, it }} = require("node:test");\n{REQUIRES}',
        "before",
    ),
    "vitest": ("vitest run --globals", None, "beforeAll"),
    "vitest in threads": ("vitest run --globals --pool=threads", None, "beforeAll"),
    "vitest in a vm": (
        "vitest run --globals --pool=vmThreads --maxWorkers=1 --no-file-parallelism",
        None,
        "beforeAll",
    ),
    "vitest unisolated": (
        "vitest run --globals --no-isolate --no-file-parallelism",
        None,
        "beforeAll",
    ),
}


def files(runner):
    script, head, before = RUNNERS[runner]
    source, manifest = DEPOT, package(script)
    if head is None:
        head = 'import assert from "assert";\nimport * as depot from "../depot.js";\n'
        source = source.replace('const fs = require("fs")', 'import fs from "fs"')
        source = source.replace("module.exports = ", "export ").replace(
            "LIMIT: () => LIMIT", "read as LIMIT"
        )
        source, manifest = f"{source}const read = () => LIMIT;\n", package(script, type="module")
    tests = {name: head + text.replace("BEFORE", before) for name, text in TESTS.items()}
    tests["other"] = "".join(it for it in tests["other"].splitlines(True) if "depot" not in it)
    tests = {f"test/{name}.test.js": text for name, text in tests.items()}
    return manifest | tests | {"depot.js": source, "data/notice.txt": "open"}


@pytest.mark.parametrize("runner", RUNNERS)
def test_an_edit_selects_the_tests_that_ran_it(installed, runner):
    installed.commit(files(runner))
    assert ran(installed) == (10, 0)
    assert installed.json("check")["verdict"] == "pass"
    [lines] = installed.json("coverage", "files")["files"]
    assert (lines["path"], lines["uncovered_lines"]) == ("depot.js", "24")

    def choose(path, old, new):
        installed.replace(path, old, new)
        found = chosen(installed)
        installed.git("checkout", ".")
        return found

    # A file with no selected test may be loaded, to show that the module still does.
    loaders = {"test/rates.test.js", "test/hours.test.js"}
    assert choose("depot.js", "kg * 2", "kg * 3") - loaders == {"fee"}
    assert choose("depot.js", "price / 10", "price / 5") - loaders == {"tax"}
    assert choose("depot.js", "[1, 2]", "[1, 3]") - loaders == {"first step", "second step"}
    assert choose("depot.js", "return 0", "return 1") - loaders == set()
    assert choose("data/notice.txt", "open", "shut") == {"notice"}
    assert "counts on" in choose("depot.js", "n + 1", "n + 2")
    assert {"opens", "test/hours.test.js"} & choose("depot.js", "return 8", "return 9")
    at_load = choose("depot.js", "return 30", "return 3")
    assert {"limit", "test/rates.test.js"} & at_load
    assert not {"is other", "test/other.test.js"} & at_load

    installed.replace("depot.js", "kg * 2", "kg + kg")
    passed, _ = ran(installed, "--affected")
    assert passed <= (9 if runner == "node" else 1)
    assert installed.json("check")["verdict"] == "pass"
    installed.replace("depot.js", "[1, 2]", "[1, 3]")
    assert_caught(installed, spares=["tax", "is other"])
    assert installed.json("check", status=None)["suspects"][0]["line"] == 13


@pytest.mark.parametrize("command", ["npx jest -i", "npx mocha", "sh -c 'npx jest -i'"])
def test_a_test_sees_only_the_users_arguments(installed, command):
    given = ["-i"] if "jest" in command else []
    test = (
        f"it('a', () => require('assert').equal(process.argv.slice(2).join(), {given}.join()));\n"
    )
    installed.commit(package(command) | {"test/a.test.js": test, "test/b.test.js": test})
    installed.shell(f"knockon run --no-coverage -- {command}")
    installed.append("test/a.test.js", "it('b', () => {});\n")
    installed.shell(f"knockon run --affected -- {command}")


def test_jest_counts_branches_in_each_file_of_a_process(installed):
    source = "exports.fee = (kg) => {\n  if (kg > 5) {\n    return 0;\n  }\n  return 1;\n};\n"
    # The heap grows with each file, so the counters are both kept and started anew.
    ballast = "const ballast = Array(2e7).fill(0.5);\nafterAll(() => void ballast.length);\n"
    test = "it('fee', () => { require('../fee.js').fee(1); });\n"
    tests = {f"test/{it}.test.js": ballast * (it % 2) + test for it in range(5)}
    installed.commit(package("jest -i") | tests | {"fee.js": source})
    ran(installed)
    [lines] = installed.json("coverage", "files")["files"]
    assert lines["uncovered_lines"] == "3"
