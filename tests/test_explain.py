"""`check --explain`"""

import pytest

CART, MONEY = "src/shop/cart.py", "src/shop/money.py"
DISCOUNT = "tests/test_cart.py::test_total_with_discount"


@pytest.fixture
def recorded(shop):
    shop.run("run", "--", "pytest")
    return shop


def explained(project, name, **options):
    return project.json("check", "--explain", name, **options)["tests"]


def edits(project):
    return {it["cause"]: it["tests"] for it in project.json("check", "--explain")["edits"]}


def selected(project):
    return {it["id"] for it in project.json("check")["tests"]["selected"]}


def test_it_agrees_with_check_on_every_test(recorded):
    recorded.apply("break-cart.patch")
    files = [f"tests/{it.name}" for it in (recorded.root / "tests").glob("test_*.py")]
    tests = [test for file in files for test in explained(recorded, file)]
    assert len(tests) == 12
    assert all(test["chain"] for test in tests)
    assert {it["id"] for it in tests if it["selected"]} == {
        it for it in selected(recorded) if "::" in it
    }


def test_without_a_trace_the_chain_has_each_import(project):
    project.commit(
        {
            "low.py": "A = 1\n",
            "middle.py": "import low\n",
            "high.py": "import middle\n",
            "test_high.py": "import high\n\n\ndef test_it():\n    pass\n",
            "test_other.py": "def test_it():\n    pass\n",
        }
    )
    project.append("low.py", "B = 2\n")
    [test] = explained(project, "test_high.py::test_it")
    assert test["chain"] == [
        "low.py changed",
        "knockon has no trace of what the test runs, so imports decide",
        "middle.py imports low.py",
        "high.py imports middle.py",
        "test_high.py imports high.py",
    ]
    [other] = explained(project, "test_other.py")
    assert not other["selected"]
    assert "does not import it" in other["chain"][0]


def test_the_chain_leads_through_a_constant_and_a_fixture(project):
    conftest = (
        "import pytest\n\nimport rates\n\n\n"
        "@pytest.fixture(scope='session')\ndef rate():\n    return rates.current()\n"
    )
    project.commit(
        {
            "rates.py": "VAT = 19\n\n\ndef current():\n    return VAT\n",
            "conftest.py": conftest,
            "test_it.py": "def test_rate(rate):\n    assert rate\n\n\ndef test_else():\n    pass\n",
        }
    )
    project.run("run")
    project.replace("rates.py", "19", "20")
    assert explained(project, "test_rate")[0]["chain"] == [
        "the definition of VAT in rates.py changed",
        "the code at rates.py:5 uses VAT, directly or through other definitions",
        "the fixture rate ran that code",
        "the test uses that fixture",
    ]


def test_a_test_counts_for_each_edit_that_selects_it(recorded):
    one_edit = {
        "in Cart.total()": ("subtotal = self.subtotal()", "subtotal = 0 + self.subtotal()"),
        "in Cart.add()": ("+= quantity", "+= quantity + 0"),
    }
    alone = {}
    for place, (old, new) in one_edit.items():
        recorded.replace(CART, old, new)
        alone[place] = len(selected(recorded))
        recorded.git("restore", CART)
    for old, new in one_edit.values():
        recorded.replace(CART, old, new)
    together = {cause.split(" ", 1)[1]: tests for cause, tests in edits(recorded).items()}
    assert together == alone
    assert sum(alone.values()) > len(selected(recorded))
    assert list(together.values()) == sorted(alone.values(), reverse=True)


def test_a_harmless_edit_is_not_listed_beside_one_that_selects(recorded):
    recorded.replace(CART, "class Cart:", "# A basket.\nclass Cart:")
    recorded.replace(CART, "+= quantity", "+= quantity + 0")
    assert list(edits(recorded)) == [f"{CART}:16 in Cart.add()"]


def test_a_committed_edit_is_a_cause_too(recorded):
    recorded.replace(CART, "subtotal = self.subtotal()", "subtotal = 0 + self.subtotal()")
    recorded.commit()
    assert edits(recorded) == {f"Cart.total() in {CART} changed since the test last ran": 2}


def test_a_test_is_named_from_the_current_folder_or_by_its_bare_name(recorded):
    for name, cwd in [
        ("test_cart.py::test_total_with_discount", "tests"),
        (DISCOUNT, "tests"),
        ("test_total_with_discount", "."),
    ]:
        assert [it["id"] for it in explained(recorded, name, cwd=cwd)] == [DISCOUNT]


@pytest.mark.parametrize(
    ("name", "advice"),
    [
        ("test_total_with_discont", f"did you mean {DISCOUNT}?"),
        (MONEY, "`knockon check FILE --explain`"),
    ],
)
def test_an_unknown_name_is_an_error_with_advice(recorded, name, advice):
    assert advice in recorded.run("check", "--explain", name, status=2).stderr


def test_a_suite_that_takes_no_selection_is_said_to_run_all_its_tests(project):
    project.commit(
        {
            "package.json": '{"scripts": {"test": "ava"}}',
            "a.js": "",
            "a.test.js": 'require("./a");\n',
            "b.test.js": "",
        }
    )
    project.append("a.js", "exports.a = 1;\n")
    assert "Run all 2 test files:" in project.run("check").stdout
    [test] = explained(project, "b.test.js")
    assert not test["selected"]
    assert "runs all the same" in test["chain"][-1]


def test_a_new_test_counts_by_its_file(recorded):
    recorded.append("tests/test_tax.py", "\n\ndef test_new():\n    pass\n")
    [edit] = recorded.json("check", "--explain")["edits"]
    assert (edit["tests"], edit["files"], edit["example"]) == (0, 1, "tests/test_tax.py")


def test_the_chain_names_a_syntax_error_and_a_move(recorded):
    recorded.append(MONEY, "def (\n")
    assert "the file has a syntax error" in explained(recorded, DISCOUNT)[0]["chain"][1]
    recorded.git("restore", MONEY)
    recorded.git("mv", MONEY, "src/shop/cents.py")
    assert explained(recorded, DISCOUNT)[0]["chain"][0] == f"{MONEY} was moved to src/shop/cents.py"
