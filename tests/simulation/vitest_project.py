"""The simulation's Vitest project. See `projects` for the notation."""

from simulation.projects import NODE, Model
from support import EXAMPLES

_FILES = ("README.md", ".env", "rates.json", "tool.sh")
_ZONES = ("zones/north.txt", "zones/east.txt", "zones/south.txt")
_HEAD = 'import { beforeAll, expect, test, vi } from "vitest";\nimport * as depot from "../src";\n'
VITEST = Model(
    files={name: NODE.files[name] for name in (*_FILES, *_ZONES)}
    | {
        ".gitignore": ".env\ngenerated.ts\nnode_modules\n",
        "package.json": '{"type": "module", "version": "<version>.0.0", '
        '"scripts": {"test": "vitest run"}}',
        "node_modules/gears/package.json": '{"version": "<package>.0.0"}',
        "node_modules/gears/index.js": "module.exports = <package>;\n",
        "src/generated.ts": "export const WIDTH = <generated>;\n",
        "src/index.ts": 'export * from "./boxes";\nexport { <exports> } from "./rates";\n'
        'export * from "./formats";\n<imports>\n',
        "src/rates.ts": """\
import { readFileSync } from "node:fs";
<comment>
export interface Parcel { kg: number; <member> }
export const LIMIT = <limit>;
const RATE = <constant>;

export function fee(parcel: Parcel, extra = <default>): number {
  if (parcel.kg > 10) {
    return <heavy>;
  }
  return <light> * RATE + extra;
}

let kept: number | undefined;
export function stock(): number {
  kept ??= JSON.parse(readFileSync("rates.json", "utf8")) * <cached>;
  return kept!;
}

export const mode = () => process.env.DEPOT_MODE;
<function>
""",
        "src/boxes.ts": """\
import { LIMIT } from "./rates";

const scale = (value: number) => <double>;
export const FAR = scale(LIMIT);
export class Box {
  walls = <walls>;
  volume() {
    return 8;
  }
}
export class Crate extends Box {
  <method>
}
export function build() {
  return { limit: <once> };
}
""",
        "src/formats.ts": """\
export const FORMATS: string[] = [];
export function register(name: string) {
  FORMATS.push(name);
}
export function order() {
  register(<stored>);
}
<registered>
""",
        "src/legacy.ts": "Object.assign(globalThis, { LEGACY: true });\n",
        "src/quiet.ts": "export const QUIET = 1;\n",
        "test/rates.test.ts": _HEAD
        + """\
import gears from "gears";
import { WIDTH } from "../src/generated";

test.each(<cases>)("light %i", (kg) => expect(depot.fee({ kg })).toBe(4));
test("<title>", () => expect(depot.fee({ kg: 11 })).toBe(9));
test("stock loads", () => expect(depot.stock()).toBeDefined());
test("stock", () => expect(depot.stock()).toBeGreaterThan(0));
test("mode", () => expect(depot.mode()).not.toBe("lax"));
test("gears", () => expect(gears).toBeLessThan(3));
test("width", () => expect(WIDTH).toBeGreaterThan(0));
""",
        "test/boxes.test.ts": _HEAD
        + """\
import { readFileSync } from "node:fs";
import { execFileSync } from "node:child_process";

let built: { limit: number };
beforeAll(() => void (built = depot.build()));

test("limit", () => expect(built.limit).toBeGreaterThan(0));
test("far", () => expect(depot.FAR).toBeGreaterThan(15));
test("crate", () => expect(new depot.Crate().volume()).toBe(8));
test("walls", () => expect(new depot.Crate().walls).toBeGreaterThan(0));
test("no format", () => expect(depot.FORMATS).toEqual([]));
test("order", () => depot.order());
test("last", () => expect(depot.FORMATS).not.toContain(""));
test("modern", () => expect("LEGACY" in globalThis).toBe(false));
test("dotenv", () => expect(readFileSync(".env", "utf8")).not.toBe("bad"));
test("zone", () => expect(readFileSync("zone", "utf8")).toBe("1"));
test("tool", () => expect(String(execFileSync("./tool.sh"))).not.toBe("bad\\n"));
""",
        "test/new.test.ts": "<new_test>",
    },
    places={name: value for name, value in NODE.places.items() if name != "lint"}
    | {
        "version": (["1", "2"], []),
        "comment": (["", "// a", "// a\n// b"], ["function broken(:"]),
        "member": (["", "zone?: string"], []),
        "exports": (["fee, stock, mode", "fee, stock, mode, LIMIT"], ["fee, stock"]),
        "imports": (["", 'import "./quiet";'], ['import "./legacy";', 'import "./missing";']),
        "limit": (["10", "11"], ["0"]),
        "constant": (["2", "1 + 1"], ["0"]),
        "default": (["0", "0 * 1"], ["1"]),
        "heavy": (["9", "10 - 1"], ["8"]),
        "cached": (["1", "2"], ["0"]),
        "function": (["", "export function spare() {}"], ["const JSON = { parse: () => 0 };"]),
        "double": (["value * 2", "value + value"], ["value"]),
        "walls": (["4", "5"], ["0"]),
        "method": (["", "stamp() {}"], ["volume() { return 0; }"]),
        "once": (["1", "2"], ["0"]),
        "stored": (['"a"', '"b"'], ['""']),
        "registered": (["", "function loud() {}"], ['register("loud");']),
        "cases": (["[1]", "[1, 2]"], ["[1, 20]"]),
        "new_test": (
            ["", _HEAD + 'test("new", () => {});'],
            [_HEAD + 'test("new", () => expect(1).toBe(0));'],
        ),
    },
    referee=["node_modules/.bin/vitest", "run"],
    command=["node_modules/.bin/vitest", "run"],
    filters=[["-t", "stock|last"], ["test/rates.test.ts"], ["--bail", "1"]],
    has_script=True,
    links={
        f"node_modules/{it}": EXAMPLES / "shop/web/node_modules" / it
        for it in ("vitest", ".bin/vitest")
    },
)
