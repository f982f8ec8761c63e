"""A suite's type checks and builds, with the real npm, tsc, Node.js, Go and Cargo."""

import json
import os
from pathlib import Path

import pytest

from support import EXAMPLES, ROOT, Project, need, need_node_modules, selected

TEST = "require('node:test')('a', () => require('node:assert').equal(require('{}'), 1));\n"


def verdict(project):
    return project.json("check")["verdict"]


def failure_places(project):
    failures = project.json("check")["failures"]
    return {it["test_name"]: f"{it['file_path']}:{it['line_number']}" for it in failures}


def package(**scripts):
    return json.dumps({"scripts": scripts})


@pytest.fixture
def typed(project):
    need_node_modules(ROOT)
    (project.root / "node_modules").symlink_to(ROOT / "node_modules", True)
    options = {"noEmit": True, "types": [], "lib": ["es5"], "skipLibCheck": True}
    project.commit(
        {
            ".gitignore": "node_modules\n",
            "tsconfig.json": json.dumps({"compilerOptions": options, "files": ["a.ts"]}),
            "a.ts": "\nexport const a: number = 1;\n",
            "one.js": "module.exports = 1;\n",
            "a.test.js": TEST.format("./one"),
        }
    )
    return project


@pytest.mark.parametrize(
    ("scripts", "command", "step"),
    [
        ({"test": "tsc && node --test"}, [], "tsc"),
        ({"pretest": "tsc", "test": "node --test"}, ["--", "npm", "test"], "pretest"),
        ({"test": "node --test && npm run types", "types": "tsc"}, [], "types"),
    ],
)
def test_a_scripts_other_steps_run_and_are_recorded(typed, scripts, command, step):
    typed.commit({"package.json": package(**scripts)})
    typed.run("run", "--", "node", "--test")
    assert selected(typed.json("check")) == {f"package.json::{step}"}
    assert "Run 1 step:" in typed.run("check").stdout
    typed.run("run", "--affected", *command)
    assert verdict(typed) == "pass"

    typed.replace("a.ts", "number", "string")
    assert typed.run("run", "--affected", *command, status=2).stdout.count("TS2322") == 1
    assert failure_places(typed) == {f"package.json::{step}": "a.ts:2"}
    assert verdict(typed) == "fail"
    typed.replace("a.ts", "string", "1")
    typed.run("run", *command)
    assert (verdict(typed), failure_places(typed)) == ("pass", {})


@pytest.fixture
def workspace(project):
    need("node")
    build = {
        "name": "core",
        "main": "dist/index.js",
        "scripts": {"build": "mkdir -p dist && cp src/* dist"},
    }
    project.commit(
        {
            ".gitignore": "node_modules\ndist\n",
            "package.json": '{"workspaces": ["core", "app"]}',
            "core/package.json": json.dumps(build),
            "core/src/index.js": "module.exports = 1;\n",
            "app/package.json": json.dumps(
                {"scripts": {"test": "node --test"}, "dependencies": {"core": "*"}}
            ),
            "app/a.test.js": TEST.format("core"),
        }
    )
    (project.root / "node_modules").mkdir()
    (project.root / "node_modules/core").symlink_to("../core", True)
    project.run("run")
    assert verdict(project) == "pass"
    return project


def test_an_old_build_passes_nothing_and_is_built_again(workspace):
    workspace.replace("core/src/index.js", "1", "2")
    said = workspace.run("run", "--", "node", "--test", cwd="app").stderr
    assert "load core/dist, which is older than core/src/index.js" in said
    assert verdict(workspace) == "unknown"
    workspace.run("run", "--affected", status=1)
    assert verdict(workspace) == "fail"


@pytest.mark.parametrize("is_link", [True, False])
def test_an_output_that_only_leads_to_the_source_is_never_old(workspace, is_link):
    output = workspace.root / "core/dist/index.js"
    output.write_text('module.exports = require("../src/index");\n')
    if is_link:
        output.unlink()
        output.symlink_to("../src/index.js")
    workspace.write({"core/src/other.js": ""})
    workspace.replace("core/src/index.js", "1", "2 - 1")
    assert "older" not in workspace.run("run", "--", "node", "--test", cwd="app").stderr
    assert verdict(workspace) == "pass"


def test_a_failed_build_counts_though_it_wrote_its_output(workspace):
    workspace.replace("core/package.json", "src/* dist", "src/* dist && grep -q good src/*.txt")
    workspace.commit({"core/src/note.txt": "bad"})
    for _ in range(2):
        workspace.run("run", "--affected", status=1)
    workspace.append("app/a.test.js")
    workspace.run("run", "--", "node", "--test", cwd="app")
    assert verdict(workspace) == "unknown"
    workspace.write({"core/src/note.txt": "good"})
    workspace.run("run", "--affected")
    assert verdict(workspace) == "pass"


def test_packages_from_another_checkout_pass_nothing(workspace):
    workspace.git("worktree", "add", "../second")
    second = Project(workspace.root.with_name("second"), workspace.env)
    (second.root / "node_modules").symlink_to(workspace.root / "node_modules", True)
    second.replace("core/src/index.js", "1", "2")
    assert "which is another checkout" in second.run("run", "--affected").stderr
    assert verdict(second) == "unknown"


GO = {
    "go.mod": "module till\n\ngo 1.19\n",
    "lib/lib.go": "package lib\n\nfunc Name() {}\n",
    "lib/lib_test.go": 'package lib\n\nimport "testing"\n\nfunc TestLib(t *testing.T) {}\n',
    "tool/main.go": 'package main\n\nimport "till/lib"\n\nfunc main() { lib.Name() }\n',
    "other/other_plan9.go": "package other\n",
}
CRATE = '[package]\nname = "{}"\nversion = "0.1.0"\nedition = "2021"\n'
CARGO = {
    ".gitignore": "target\nCargo.lock\n",
    "Cargo.toml": '[workspace]\nmembers = ["lib", "tool"]\nresolver = "2"\n',
    "lib/Cargo.toml": CRATE.format("lib"),
    "lib/src/lib.rs": "#[allow(non_snake_case)]\npub fn Name() {}\n#[test]\nfn works() {}\n",
    "tool/Cargo.toml": CRATE.format("tool") + '[dependencies]\nlib = { path = "../lib" }\n',
    "tool/src/main.rs": "fn main() {\n    lib::Name();\n}\n",
}


@pytest.mark.parametrize(
    ("files", "program", "edited", "failure"),
    [
        (GO, "go", "lib/lib.go", {"go.mod::build": "tool/main.go:5"}),
        (
            {name.replace("main.go", "main_test.go"): text for name, text in GO.items()},
            "go",
            "lib/lib.go",
            {"go.mod::build": "tool/main_test.go:5"},
        ),
        (CARGO, "cargo", "lib/src/lib.rs", {"Cargo.toml::build": "tool/src/main.rs:2"}),
    ],
)
@pytest.mark.parametrize("options", [[], ["--affected"]])
def test_a_package_without_tests_is_built(
    project, tmp_path_factory, files, program, edited, failure, options
):
    need(program)
    project.env |= {"GOCACHE": str(tmp_path_factory.getbasetemp() / "go-cache"), "GOPROXY": "off"}
    for name, folder in ("CARGO_HOME", ".cargo"), ("RUSTUP_HOME", ".rustup"):
        project.env[name] = os.environ.get(name, str(Path.home() / folder))
    project.commit(files)
    project.run("run", "--no-coverage")
    assert selected(project.json("check")).isdisjoint(failure)
    project.replace(edited, "Name", "Title")
    assert project.run("run", "--no-coverage", *options, status=None).returncode != 0
    assert (verdict(project), failure_places(project)) == ("fail", failure)


@pytest.mark.parametrize("runner", ["jest", "vitest"])
def test_a_scripts_coverage_threshold_holds_for_the_whole_suite_alone(project, runner):
    home = ROOT if runner == "jest" else EXAMPLES / "shop/web"
    need_node_modules(home)
    (project.root / "node_modules").symlink_to(home / "node_modules", True)
    manifest = {
        "scripts": {"test": "vitest run --globals --coverage --coverage.thresholds.functions=100"}
    }
    if runner == "jest":
        threshold = {"coverageThreshold": {"global": {"functions": 100}}}
        manifest = {"scripts": {"test": "jest --coverage"}, "jest": threshold}
    load, export = ("const lib = require('./lib');", "exports.")
    if runner == "vitest":
        load, export = ("import * as lib from './lib.js';", "export const ")
    files = {f"{it}.test.js": f"{load}\ntest('{it}', () => {{ lib.{it}(); }});\n" for it in "ab"}
    files["lib.js"] = f"{export}a = () => 1;\n{export}b = () => 2;\n"
    project.commit(
        files | {"package.json": json.dumps(manifest), ".gitignore": "node_modules\ncoverage"}
    )
    project.run("run")
    project.replace("a.test.js", "lib.a()", "void lib.a()")
    assert project.json("run", "--affected")["runs"][0]["passed"] == 1
    assert verdict(project) == "pass"
    project.append("lib.js", f"{export}c = () => 3;\n")
    project.run("run", status=1)
    assert verdict(project) == "unknown"
