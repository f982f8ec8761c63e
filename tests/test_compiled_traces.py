"""Go and Rust: an edit inside a function skips the packages that never ran it, and builds them."""

import os
from pathlib import Path

import pytest
from script_projects import assert_caught, chosen, ran

from support import need

GO_TEST = (
    'package {0}\n\nimport (\n\t{1}\n\t"testing"\n)\n\nfunc Test{2}(t *testing.T) {{\n\t{3}\n}}\n'
)
RATES = '"example.com/till/rates"'
GO = {
    "go.mod": "module example.com/till\n\ngo 1.19\n",
    "rates/rates.go": """\
package rates

const Limit = 30

func Fee(kg int) int {
	return kg * 2
}

func Tax(price int) int {
	return price / 10
}

func Spare() int {
	return 0
}
""",
    "fees/fees_test.go": GO_TEST.format("fees", RATES, "Fee", "if rates.Fee(1) != 2 { t.Fail() }"),
    "taxes/taxes_test.go": GO_TEST.format(
        "taxes", RATES, "Tax", "if rates.Tax(rates.Limit) != 3 { t.Fail() }"
    ),
    "text/text_test.go": GO_TEST.format(
        "text",
        '"os"\n\t"strings"',
        "Text",
        'b, _ := os.ReadFile("../rates/rates.go")\n'
        '\tif !strings.Contains(string(b), "return 0") { t.Fail() }',
    ),
}


def test_go_skips_the_packages_that_never_ran_a_function(installed):
    installed.commit(GO)
    assert ran(installed) == (3, 0)
    installed.replace("rates/rates.go", "kg * 2", "kg + kg")
    assert {it for it in chosen(installed) if it.startswith("Test")} == {"TestFee", "TestText"}
    assert ran(installed, "--affected") == (2, 0)
    assert installed.json("check")["verdict"] == "pass"
    installed.commit()
    for old, new, spares in [
        ("price / 10", "price / 5", ["TestFee"]),
        ("Limit = 30", "Limit = 50", []),
        ("return 0", "return 1", ["TestFee", "TestTax"]),
        ("return 0", "var unused int\n\treturn 0", []),
    ]:
        installed.replace("rates/rates.go", old, new)
        assert_caught(installed, spares=spares)
        installed.git("checkout", ".")
        assert ran(installed, "--affected")[1] == 0


def test_go_knows_what_testmain_read_and_what_a_test_did_not_find(installed):
    main = """
var source []byte

func TestMain(m *testing.M) {
	source, _ = os.ReadFile("../rates/rates.go")
	os.Exit(m.Run())
}
"""
    holds = 'if !strings.Contains(string(source), "return 0") { t.Fail() }'
    lacks = 'if _, err := os.Stat("../fees/testdata/lo" + "ck"); err == nil { t.Fail() }'
    installed.commit(
        GO
        | {"text/text_test.go": GO_TEST.format("text", '"os"\n\t"strings"', "Text", holds) + main}
        | {"probe/probe_test.go": GO_TEST.format("probe", '"os"', "Probe", lacks)}
    )
    ran(installed)
    installed.write({"fees/testdata/lock": "1"})
    installed.replace("rates/rates.go", "return 0", "return 1")
    assert_caught(installed)


def member(name, source, needs="rates"):
    dependency = f'[dependencies]\n{needs} = {{ path = "../{needs}" }}\n' if needs else ""
    manifest = f'[package]\nname = "{name}"\nversion = "0.1.0"\nedition = "2021"\n{dependency}'
    return {f"{name}/Cargo.toml": manifest, f"{name}/src/lib.rs": source}


RUST = (
    {"Cargo.toml": '[workspace]\nmembers = ["rates", "fees", "taxes"]\nresolver = "2"\n'}
    | member(
        "rates",
        """\
pub fn fee(kg: u8) -> u8 {
    kg * 2
}
pub fn tax(price: u8) -> u8 {
    price / 10
}
pub const fn limit() -> u8 {
    30
}
pub fn parcel() -> impl Sized {
    0
}
""",
        needs=None,
    )
    | member("fees", "#[test]\nfn fee() {\n    assert_eq!(rates::fee(1), 2);\n}\n")
    | member(
        "taxes",
        """\
const LIMIT: u8 = rates::limit();
pub fn send() -> impl Send {
    rates::parcel()
}
#[test]
fn tax() {
    assert_eq!(rates::tax(LIMIT), 3);
}
#[test]
fn other() {}
""",
    )
)
LIB = "rates/src/lib.rs"


def test_cargo_skips_the_packages_that_never_ran_a_function(installed):
    installed.commit(RUST)
    assert ran(installed) == (3, 0)
    [rates] = [it for it in installed.json("coverage", "files")["files"] if it["path"] == LIB]
    assert rates["covered_lines"] == "1-6"
    installed.replace(LIB, "kg * 2", "kg + kg")
    assert installed.json("check")["verdict"] == "unknown"
    assert ran(installed, "--affected") == (1, 0)
    assert installed.json("check")["verdict"] == "pass"
    assert not list(installed.root.glob("**/*.profraw"))
    installed.commit()
    for old, new, spares in [
        ("price / 10", "price / 5", ["fee"]),
        ("    30", "    50", []),
        ("    0\n", "    std::rc::Rc::new(0)\n", []),
    ]:
        installed.replace(LIB, old, new)
        assert_caught(installed, spares=spares)
        installed.git("checkout", ".")
        assert ran(installed, "--affected")[1] == 0


def test_a_test_that_starts_a_program_by_its_path_gets_a_fresh_one(installed):
    start = 'std::process::Command::new("target/debug/till").output().unwrap()'
    installed.commit(
        {
            "Cargo.toml": '[package]\nname = "till"\nversion = "0.1.0"\nedition = "2021"\n',
            ".gitignore": "target\nCargo.lock\n",
            "src/main.rs": 'fn main() {\n    print!("1");\n}\n',
            "tests/cli.rs": f'#[test]\nfn prints() {{\n    assert_eq!({start}.stdout, b"1");\n}}\n',
        }
    )
    installed.spawn(["cargo", "test"])
    ran(installed)
    installed.replace("src/main.rs", '"1"', '"2"')
    assert ran(installed, "--affected", status=101) == (0, 1)


@pytest.mark.parametrize("installed", ["newest"], indirect=True)
def test_nextest_traces_each_test(installed):
    installed.env["PATH"] += os.pathsep + str(Path(need("cargo-nextest")).parent)
    command = ["--", "cargo", "nextest", "run", "--workspace"]
    installed.commit(RUST)
    assert ran(installed, *command) == (3, 0)
    installed.replace(LIB, "price / 10", "price / 5 / 2")
    assert chosen(installed) & {"tax", "other", "fee"} <= {"tax"}
    assert ran(installed, "--affected", *command) == (2, 0)
    assert installed.json("check")["verdict"] == "pass"
    installed.commit()
    installed.replace(LIB, "    0\n", "    1\n")
    assert ran(installed, "--affected", *command) == (0, 0)
    assert installed.json("check")["verdict"] == "pass"
