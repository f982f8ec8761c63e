"""Edits to a TypeScript project behind a barrel file. The plain suite is the referee."""

import json
import shutil

import pytest
from script_projects import assert_caught, chosen, package, ran

from support import EXAMPLES, Project, need_node_modules, scrubbed_environment

HEAD = 'import { expect, test, vi } from "vitest";\nimport * as depot from "../src";\n'
LOCK = {
    "packages": {"node_modules/picocolors": {"version": "1"}, "node_modules/idle": {"version": "2"}}
}
FILES = package("vitest run", type="module", license="MIT") | {
    ".gitignore": "node_modules\n",
    "package-lock.json": json.dumps(LOCK),
    "src/index.ts": """\
export * from "./rates";
export * from "./crates";
export { default as label, stamp as mark } from "./labels";
export * as units from "./units";
""",
    "src/rates.ts": """\
import { KILO } from "./units";
export interface Parcel { kg: number }
export const enum Speed { Fast = 1 }
const RATE = 2;
export const TABLE = { base: RATE, grams: (kg: number) => kg * KILO };
export function fee(parcel: Parcel): number {
  return parcel.kg * TABLE.base;
}
export function spare(): number {
  return 0;
}
export function sent(): number {
  return 5;
}
export function later(note: () => void) {
  setTimeout(() => note(), 20);
}
let open = true;
export const isOpen = () => open;
export function audit(): boolean {
  return true;
}
export function shut() {
  open = false;
}
export const load = (name: string) => import(`./plugins/${name}.ts`);
""",
    "src/units.ts": "export const KILO = 1000;\nexport const TON = 1e6;\n",
    "src/labels.ts": """\
export default function label(name: string) {
  return `to  ${name}`;
}
export const stamp = () => "ok";
""",
    "src/crates.ts": """\
export class Box {
  #side = 2;
  #colour = "red";
  volume() {
    return this.#side ** 3;
  }
  colour() {
    return this.#colour;
  }
}
export class Crate extends Box {}
export class Router {
  find(path: string): boolean {
    const known = this.compile();
    this.find = (it) => known.includes(it);
    return this.find(path);
  }
  compile() {
    return ["/a", "/b"];
  }
}
""",
    "src/plugins/air.ts": 'export const name = "air";\n',
    "src/worker.mjs": "process.stdout.write('done');\n",
    "test/rates.test.ts": HEAD
    + """\
test("fee", () => expect(depot.fee({ kg: 1 })).toBe(2));
test("grams", () => expect(depot.TABLE.grams(1)).toBe(1000));
test("ton", () => expect(depot.units.TON).toBe(1e6));
test("text", () => expect(depot.sent.toString()).toContain("5"));
test("plugin", async () => expect((await depot.load("air")).name).toBe("air"));
""",
    "test/labels.test.ts": HEAD
    + """\
test("label", () => expect(depot.label("a")).toBe("to  a"));
test("mark", () => expect(depot.mark()).toBe("ok"));
test("audit", () => expect(depot.audit()).toBe(true));
test("open", () => expect(depot.isOpen()).toBe(true));
""",
    "test/crates.test.ts": HEAD
    + """\
const router = new depot.Router();
test("volume", () => expect(new depot.Crate().volume()).toBe(8));
test("colour", () => expect(new depot.Box().colour()).toBe("red"));
test("route a", () => expect(router.find("/a")).toBe(true));
test("route b", () => expect(router.find("/b")).toBe(true));
""",
    "test/outside.test.ts": """\
import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import manifest from "../package.json";
test("process", () => expect(`${execFileSync("node", ["src/worker.mjs"])}`).toBe("done"));
test("licence", () => expect(manifest.license).toBe("MIT"));
""",
}
RATES, CRATES, LABELS = "src/rates.ts", "src/crates.ts", "src/labels.ts"
# Any change may reach the process that it starts.
ALWAYS = {"process"}


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    need_node_modules(EXAMPLES / "shop/web")
    home = tmp_path_factory.mktemp("home").resolve()
    project = Project(tmp_path_factory.mktemp("project").resolve(), scrubbed_environment(home))
    (project.root / "node_modules").symlink_to(EXAMPLES / "shop/web/node_modules", True)
    project.commit(FILES)
    assert ran(project) == (15, 0)
    shutil.copytree(project.root / ".knockon", home / "recorded")
    return project, home / "recorded"


@pytest.fixture
def depot(recorded):
    project, history = recorded
    project.git("checkout", ".")
    project.git("clean", "-fd")
    shutil.rmtree(project.root / ".knockon")
    shutil.copytree(history, project.root / ".knockon")
    return project


def edit(project, path, old, new):
    if old:
        project.replace(path, old, new)
    else:
        project.write({path: (project.read(path) if path in FILES else "") + new})


HARMLESS = {
    "a comment": (RATES, "const RATE", "// Per kilogram.\nconst RATE", set()),
    "a type": (RATES, "kg: number }", "kg: number; note?: string }", set()),
    "an annotation": (RATES, "parcel: Parcel): number", "parcel: Readonly<Parcel>)", set()),
    "layout": (RATES, "parcel.kg * TABLE.base", "parcel.kg\n    *TABLE.base", set()),
    "a new function": (LABELS, "", "export function other() {}\n", set()),
    "a function that no test runs": (RATES, "return 0", "return 1", set()),
    "a new parameter": (LABELS, "name: string)", "name: string, from = '')", {"label"}),
    "a private field": (CRATES, '"red"', "'red'", {"colour"}),
    "a built-in import": (LABELS, "export default", 'import "node:os";\nexport default', set()),
    "a scratch file": ("scratch/try.ts", "", "throw 1;\n", set()),
    "a workflow": (".github/workflows/ci.yml", "", "on: push\n", set()),
    "a package that nothing loads": ("package-lock.json", '"2"', '"3"', set()),
}


@pytest.mark.parametrize("name", HARMLESS)
def test_a_harmless_edit_selects_only_the_tests_that_can_tell(depot, name):
    *change, expected = HARMLESS[name]
    edit(depot, *change)
    tests = {it for it in chosen(depot) if not it.startswith("test/")}
    # A module that is loaded by a computed name may be any.
    assert tests - ALWAYS - {"plugin"} == expected
    assert len(chosen(depot) - tests) <= 2


def test_a_new_module_selects_the_tests_that_use_it(depot):
    edit(depot, "src/ink.ts", "", 'export const ink = () => "ok";\n')
    edit(depot, LABELS, '() => "ok"', "() => ink()")
    edit(depot, LABELS, "export default", 'import { ink } from "./ink";\nexport default')
    assert {it for it in chosen(depot) if not it.startswith("test/")} - ALWAYS == {"mark"}
    assert ran(depot, "--affected")[0] <= 7
    assert depot.json("check")["verdict"] == "pass"


BREAKING = {
    "a constant behind an object": (RATES, "RATE = 2", "RATE = 3", ["label"]),
    "a constant of another module": ("src/units.ts", "1000", "100", ["label"]),
    "a constant behind a namespace": ("src/units.ts", "1e6", "1e5", ["label"]),
    "blanks in a template": (LABELS, "to  $", "to $", ["mark"]),
    "a line break that ends a statement": (LABELS, "return `", "return\n`", ["mark"]),
    "a renamed export": ("src/index.ts", "stamp as mark", "stamp as seal", ["label"]),
    "an export that is gone": (LABELS, "export const stamp", "const stamp", ["label"]),
    "a function that becomes asynchronous": (
        LABELS,
        "default function",
        "default async function",
        ["mark"],
    ),
    "a private field": (CRATES, "#side = 2", "#side = 3", ["colour"]),
    "an override": (CRATES, "Box {}", "Box { volume() { return 0; } }", ["colour"]),
    "a method that replaces itself": (CRATES, '"/b"]', '"/c"]', ["volume"]),
    "a function's text": (RATES, "return 5", "return 6", ["label"]),
    "a module with a computed name": ("src/plugins/air.ts", '"air"', '"sea"', ["label"]),
    "a script in another process": ("src/worker.mjs", "done", "gone", []),
    "a key that a test imports": ("package.json", "MIT", "ISC", ["label"]),
    "a value that cannot be computed": (
        LABELS,
        "",
        "export const size = (null as any).size;\n",
        [],
    ),
    "a declaration twice": (RATES, "return 0", "let a; let a; return 0", []),
    "a statement": (LABELS, "", "Array.prototype.includes = () => false;\n", []),
    "an import for its effect": (
        LABELS,
        "export default",
        'import "./worker.ts";\nexport default',
        [],
    ),
}


@pytest.mark.parametrize("name", BREAKING)
def test_each_test_that_an_edit_breaks_is_run(depot, name):
    *change, spares = BREAKING[name]
    edit(depot, *change)
    assert_caught(depot, spares=spares)


def test_a_test_that_now_leaves_something_has_its_whole_file_run(depot):
    edit(depot, RATES, "  return true;", "  shut();\n  return true;")
    assert "open" not in chosen(depot)
    depot.run("run", "--affected", status=1)
    assert [it["test_name"] for it in depot.json("failures", "list")["failures"]] == [
        "test/labels.test.ts::open"
    ]
    # Alone it would pass.
    depot.run("run", "--pending", status=1)


def test_an_inlined_constant_goes_by_imports(depot):
    edit(depot, RATES, "Fast = 1", "Fast = 2")
    assert {"test/labels.test.ts", "test/crates.test.ts"} <= chosen(depot)


def test_the_users_coverage_report_does_not_change(depot):
    options = ["--coverage", "--coverage.reporter=json", "--coverage.reportsDirectory"]
    command = ["node_modules/.bin/vitest", "run", *options]
    depot.spawn([*command, "alone"])
    depot.run("run", "--", *command, "shared")
    reports = [json.loads(depot.read(f"{it}/coverage-final.json")) for it in ("alone", "shared")]
    assert reports[0]
    assert reports[1] == reports[0]
    depot.git("clean", "-fd")
    edit(depot, LABELS, '"ok"', '"no"')
    assert "label" not in chosen(depot)


def test_a_named_test_runs_alone(depot):
    assert ran(depot, "--test", "test/labels.test.ts::mark") == (1, 0)
