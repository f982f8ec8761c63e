"""Go modules, with the real go tool."""

import json

import pytest

from support import need, selected, suite


def go_test(package, name, condition):
    body = f"func Test{name}(t *testing.T) {{\n\tif !({condition}) {{\n\t\tt.Fail()\n\t}}\n}}\n"
    return f'package {package}\n\nimport "testing"\n\n{body}'


MODULE = {
    "go.mod": "module example.com/till\n\ngo 1.19\n",
    "money/money.go": "package money\n\nfunc Cents(n int) int {\n\treturn n * hundred\n}\n",
    "money/units.go": "package money\n\nconst hundred = 100\n",
    "money/money_test.go": go_test("money", "Cents", "Cents(1) == 100"),
    "cart/cart.go": (
        'package cart\n\nimport "example.com/till/money"\n\n'
        "func Total() int {\n\treturn money.Cents(2)\n}\n"
    ),
    "cart/cart_test.go": go_test("cart", "Total", "Total() == 200"),
    "name/name.go": ('package name\n\nimport _ "embed"\n\n//go:embed name.txt\nvar Name string\n'),
    "name/name.txt": "till",
    "name/name_test.go": go_test("name", "Name", 'Name == "till"'),
    "name/testdata/golden.txt": "till",
}


@pytest.fixture
def till(project, tmp_path_factory):
    cache = tmp_path_factory.getbasetemp() / "go-cache"
    project.env |= {"GOCACHE": str(cache), "GOPROXY": "off", "GOTOOLCHAIN": "local"}
    project.commit(MODULE)
    return project


def test_the_printed_command_runs_the_packages_that_a_change_breaks(till):
    need("go")
    till.replace("money/units.go", "100", "10")
    command = suite(till.json("check"), "go")["command"]
    output = till.shell(command, status=1).stdout
    assert "FAIL: TestTotal" in output
    assert "FAIL: TestCents" in output
    assert "till/name" not in output
    assert suite(till.json("check", "money/units.go"), "go")["command"] == "go test ./cart ./money"


def test_imports_and_embeds_equal_those_of_go_list(till):
    listed = till.spawn([need("go"), "list", "-json", "./cart", "./name"]).stdout
    cart, name = json.loads("[" + listed.replace("}\n{", "},{") + "]")
    assert cart["Imports"] == ["example.com/till/money"]
    graph = till.json("graph", "export")
    assert {(e["from"], e["to"]) for e in graph["edges"] if e["kind"] != "package"} == {
        ("cart/cart.go", "money/money.go"),
        ("cart/cart.go", "money/units.go"),
        *(("name/name.go", f"name/{file}") for file in name["EmbedFiles"]),
    }
    assert graph["unresolved"] == []


@pytest.mark.parametrize(
    ("path", "packages"),
    [
        ("name/name.txt", {"name"}),
        ("name/testdata/golden.txt", {"name"}),
        ("go.mod", {"cart", "money", "name"}),
    ],
)
def test_files_that_are_not_code_select_their_packages(till, path, packages):
    till.append(path)
    assert selected(till.json("check")) == {f"{name}/{name}_test.go" for name in packages}


def test_a_deleted_sibling_selects_the_users_of_its_package(till):
    (till.root / "money/units.go").unlink()
    assert selected(till.json("check")) == {"cart/cart_test.go", "money/money_test.go"}


def test_a_filtered_run_does_not_pass_a_file(till):
    till.append("cart/cart_test.go", "\nfunc TestMore(t *testing.T) {}\n")

    def verdict_after(*names):
        case = '<testcase classname="example.com/till/cart" name="{}"/>'
        till.write({"junit.xml": f"<testsuite>{''.join(map(case.format, names))}</testsuite>"})
        till.run("failures", "import", "junit.xml")
        return till.json("check")["verdict"]

    need("go")
    till.run("run", "--no-coverage", "--", "go", "test", "./money", "./name")
    assert verdict_after("TestTotal") == "unknown"
    assert verdict_after("TestTotal", "TestMore") == "pass"


def test_a_test_named_after_a_changed_function_suspects_it(till):
    need("go")
    source = "package pair\n\nfunc First() int {{\n\treturn {}\n}}\n"
    source += "\nfunc last() int {{\n\treturn {}\n}}\n"
    till.commit(
        {
            "pair/pair.go": source.format(1, 2),
            "pair/pair_test.go": go_test("pair", "Last", "last() == 2"),
        }
    )
    till.write({"pair/pair.go": source.format(3, 4)})
    till.run("run", "--no-coverage", "--", "go", "test", "./pair", status=1)
    assert "suspect pair/pair.go:8 in last()" in till.run("check", status=None).stdout
