"""Edits whose effect on a JavaScript test shows in no line that it ran."""

import pytest
from script_projects import assert_caught, package, ran

from support import EXAMPLES, need_node_modules

BUILD = "function build() {\n  return { a: 1, b: 2 };\n}\n"
MISBUILD = ("b: 2", "b: 3")
READ_TWICE = ["expect(lib.get().a).toBe(1)", "expect(lib.get().b).toBe(2)"]


def spec(*checks, head='import * as lib from "./lib";'):
    tests = (f'test("t{at}", async () => {{\n  {it};\n}});\n' for at, it in enumerate(checks))
    start = f'import {{ expect, test, vi }} from "vitest";\n{head}\ntest("idle", () => {{}});\n'
    return start + "".join(tests)


# Each has the files, and an edit to the first of them.
CASES = {
    "a constant uses an export that a mock lacks": (
        {
            "lib.ts": 'import { A } from "./rates";\nexport const get = () => A;\n',
            "rates.ts": "export const A = 1;\nexport const B = 2;\n",
            "mocked.test.ts": spec("lib.get()") + 'vi.mock("./rates", () => ({ A: 5 }));\n',
            "lib.test.ts": spec("lib.get()"),
        },
        ('{ A } from "./rates";', '{ A, B } from "./rates";\nexport const LIMIT = B * 2;'),
    ),
    "a class extends an import of a cycle": (
        {
            "lib.ts": 'import { pong } from "./base";\nexport const ping = () => pong;\n',
            "base.ts": 'import { ping } from "./lib";\nexport class Base {}\n'
            "export const pong = () => ping;\n",
            "base.test.ts": spec("pong()", head='import { pong } from "./base";'),
            "lib.test.ts": spec("lib.ping()"),
        },
        ('{ pong } from "./base";', '{ pong, Base } from "./base";\nclass Sub extends Base {}'),
    ),
    "a cache in a member of a constant": (
        {
            "lib.ts": BUILD + "const ALL = { en: {} };\nexport function get() {\n"
            '  const one = ALL["en"];\n  if (!one.kept) {\n    one.kept = build();\n  }\n'
            "  return one.kept;\n}\n",
            "lib.test.ts": spec(*READ_TWICE),
        },
        MISBUILD,
    ),
    "a cache in the default export": (
        {
            "lib.ts": BUILD + "export default {\n  kept: null,\n  get() {\n    if (!this.kept) {\n"
            "      this.kept = build();\n    }\n    return this.kept;\n  },\n};\n",
            "lib.test.ts": spec(*READ_TWICE, head='import lib from "./lib";'),
        },
        MISBUILD,
    ),
    "a cache that is passed on": (
        {
            "lib.ts": BUILD + "const state = { kept: new Map() };\nfunction fill(map) {\n"
            "  if (!map.has(1)) {\n    map.set(1, build());\n  }\n  return map.get(1);\n}\n"
            "export function get() {\n  return fill(state.kept);\n}\n",
            "lib.test.ts": spec(*READ_TWICE),
        },
        MISBUILD,
    ),
    "a snapshot file that looks like code": (
        {
            "out.js": "x\n",
            "lib.test.ts": spec('await expect("x\\n").toMatchFileSnapshot("./out.js")', head=""),
        },
        ("x", "y"),
    ),
    "a constant that is read through this": (
        {
            "lib.ts": "export const K = 1;\nexport function get() {\n  return this.K;\n}\n",
            "lib.test.ts": spec("expect(lib.get()).toBe(1)"),
        },
        ("K = 1", "K = 2"),
    ),
    "a constant freezes a part of an import": (
        {
            "lib.ts": 'import { all } from "./settings";\nexport const get = () => all;\n',
            "settings.ts": "export const all = { inner: {} };\n",
            "lib.test.ts": spec(
                "all.inner.z = 1", head='import "./lib";\nimport { all } from "./settings";'
            ),
        },
        ("export const get", "const frozen = Object.freeze(all.inner);\nexport const get"),
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_each_test_that_it_breaks_is_run(project, name):
    files, edit = CASES[name]
    need_node_modules(EXAMPLES / "shop/web")
    (project.root / "node_modules").symlink_to(EXAMPLES / "shop/web/node_modules", True)
    project.commit(files | package("vitest run", type="module") | {".gitignore": "node_modules\n"})
    ran(project)
    project.replace(next(iter(files)), *edit)
    assert_caught(project)
