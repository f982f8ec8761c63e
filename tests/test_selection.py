"""Single tests are selected by their traces, and none that would fail is missed."""

import re
import shutil

import pytest
from tracing import assert_safe, record

from support import selected, suite

CART = '''\
import functools
import json
from pathlib import Path

RATE = 2


def doubled(function):
    return lambda: function() * 2


def total(prices, fee=0):
    """Adds up."""
    if not prices:
        return 0
    return sum(prices) + fee


def capped(price):
    if price > 9:
        price -= 1
        price //= 2
    return price


def taxed(price):
    return price * RATE


@doubled
def bonus():
    return 3


def look_up():
    return 7


@functools.cache
def limit():
    return look_up()


def stock():
    return json.loads(Path(__file__).with_name("stock.json").read_text())


def make_default():
    return "EUR"


CURRENCY = make_default()


class Base:
    size = 1

    def name(self):
        return "base"


class Child(Base):
    kind = "child"
'''
TESTS = """\
import subprocess
import sys

from shop import cart


def test_total(): assert cart.total([1, 2]) == 3
def test_empty(): assert cart.total([]) == 0
def test_help(): assert cart.total.__doc__ == "Adds up."
def test_low(): assert cart.capped(4) == 4
def test_high(): assert cart.capped(11) == 5
def test_taxed(): assert cart.taxed(2) == 4
def test_bonus(): assert cart.bonus() == 6
def test_limit(): assert cart.limit() == 7
def test_limit_again(): assert cart.limit() == 7
def test_stock(): assert cart.stock() == 5
def test_currency(): assert cart.CURRENCY == "EUR"
def test_size(): assert cart.Child.size == 1
def test_name(): assert cart.Child().name() == "base"
def test_shared(shared): assert shared == 8
def test_shared_again(shared): assert shared == 8
"""
FILES = {
    "pytest.ini": "[pytest]\npythonpath = . site\n",
    ".gitignore": "site/\n",
    "shop/__init__.py": "",
    "shop/cart.py": CART,
    "shop/stock.json": "5",
    "shop/words.py": "def greet():\n    return 'hi'\n",
    "tests/conftest.py": (
        "import pytest\n\n\n@pytest.fixture(scope='session')\ndef shared():\n    return 8\n"
    ),
    "tests/test_cart.py": TESTS,
    "tests/test_words.py": (
        "from shop.words import greet\n\n\ndef test_greet():\n    assert greet() == 'hi'\n"
    ),
}
GREET = "tests/test_words.py::test_greet"


def in_cart(*names):
    return {f"tests/test_cart.py::test_{name}" for name in names}


@pytest.fixture
def traced(project):
    project.commit(FILES)
    record(project)
    return project


def break_total(project):
    project.replace("shop/cart.py", "sum(prices) + fee", "sum(prices) + fee + 1")


def test_an_edited_statement_selects_the_tests_that_ran_it(traced):
    break_total(traced)
    answer = assert_safe(traced)
    assert answer["tests"]["selected"] == [
        {
            "id": "tests/test_cart.py::test_total",
            "suite": "pytest",
            "state": "not_run",
            "reason": "runs total() in shop/cart.py",
        }
    ]
    found = suite(answer, "pytest")
    assert (found["basis"], found["selected"], found["total"]) == ("coverage", 1, 16)
    assert "Run 1 of 16 tests:" in traced.run("check").stdout


def test_a_fixture_that_is_asked_for_by_name_counts_for_later_users(project):
    conftest = FILES["tests/conftest.py"] + (
        "@pytest.fixture(scope='session')\ndef middle(shared): return shared\n"
        "@pytest.fixture(scope='session')\n"
        "def outer(request): return request.getfixturevalue('middle')\n"
    )
    tests = "def test_a(middle, outer): assert outer == 8\ndef test_b(outer): assert outer == 8\n"
    project.commit(FILES | {"tests/conftest.py": conftest, "tests/test_outer.py": tests})
    record(project)
    project.replace("tests/conftest.py", "return 8", "return 9")
    assert_safe(project, spares="tests/test_cart.py::test_total")


def test_a_failed_tear_down_brings_a_user_of_its_fixture(project):
    conftest = FILES["tests/conftest.py"].replace("return 8", "yield 8\n    raise OSError")
    project.commit(FILES | {"tests/conftest.py": conftest})
    record(project, status=1)
    assert selected(assert_safe(project)) == in_cart("shared_again") | {GREET}
    project.run("run", "--affected", "--pending", status=1)
    assert project.json("check")["verdict"] == "fail"


def test_a_committed_test_that_a_filter_left_out_is_still_selected(traced):
    traced.append("tests/test_words.py", "def test_new(): assert False\n")
    traced.commit()
    record(traced, "-k", "greet")
    assert selected(assert_safe(traced)) == {"tests/test_words.py::test_new"}


def test_one_parameter_named_alone_does_not_pass_its_file(traced):
    test = "import pytest\n@pytest.mark.parametrize('x', [1, 0])\ndef test_x(x): assert x\n"
    traced.write({"tests/test_words.py": test})
    record(traced, "tests/test_words.py::test_x[1]")
    assert_safe(traced)
    traced.run("run", "--affected", "--pending", status=1)


def test_a_doctest_that_only_a_command_line_collects_holds_back_the_verdict(project):
    module = 'def one():\n    """\n    >>> one()\n    1\n    """\n    return 1\n'
    project.commit(FILES | {"shop/one.py": module})
    record(project, "--doctest-modules")
    project.replace("shop/one.py", "return 1", "return 2 - 1")
    answer = project.json("check")
    assert answer["verdict"] == "unknown"
    assert "tests_outside_suites" in {warning["code"] for warning in answer["warnings"]}
    project.run("run", "--affected", "--", "pytest", "--doctest-modules")
    assert project.json("check")["verdict"] == "pass"


def test_affected_runs_single_tests_and_pending_those_that_are_left(traced):
    def ran(*options):
        done = traced.run("run", "--affected", *options)
        return set(re.findall(r"^(\S+) PASSED", done.stdout, re.MULTILINE))

    traced.replace("shop/cart.py", "price > 9", "9 < price")
    assert ran("--", "pytest", "-v", "-k", "low or total") == in_cart("low")
    assert ran("--pending", "--", "pytest", "-v") == in_cart("high")
    assert ran("--", "pytest", "-v") == in_cart("low", "high")
    assert traced.json("check")["verdict"] == "pass"


def test_comments_blank_lines_and_line_ends_select_nothing(traced):
    text = "# Prices.\n\n" + CART.replace("return 0", "return 0  # Nothing to pay.\n")
    traced.write({"shop/cart.py": text.replace("\n", "\r\n")})
    assert selected(traced.json("check")) == set()


def test_a_rebase_selects_what_it_brought_in(traced):
    traced.git("switch", "--create", "work")
    traced.replace("shop/cart.py", "price * RATE", "RATE * price")
    traced.commit()
    record(traced)
    traced.git("switch", "main")
    break_total(traced)
    traced.commit({"shop/cart.py": "# Moves every line.\n\n" + traced.read("shop/cart.py")})
    traced.git("rebase", "main", "work")
    states = {test["id"]: test["state"] for test in assert_safe(traced)["tests"]["selected"]}
    assert states == {
        "tests/test_cart.py::test_total": "not_run",
        "tests/test_cart.py::test_empty": "not_run",
        "tests/test_cart.py::test_taxed": "passed",
    }


def test_a_test_that_starts_a_process_is_selected_by_any_code(traced):
    script = "from shop import cart; assert cart.total([1]) == 1"
    test = f"def test_far(): subprocess.run([sys.executable, '-c', {script!r}], check=True)\n"
    traced.commit({"tests/test_cart.py": TESTS + test})
    record(traced)
    break_total(traced)
    assert selected(assert_safe(traced)) == in_cart("total", "far")


def install(project, version):
    shutil.rmtree(project.root / "site", ignore_errors=True)
    metadata = f"Metadata-Version: 2.1\nName: outside\nVersion: {version}\n"
    project.write(
        {
            "site/outside.py": f"VERSION = {version}\n",
            f"site/outside-{version}.dist-info/METADATA": metadata,
        }
    )


def test_another_installed_version_runs_everything(project):
    test = "import outside\ndef test_version(): assert outside.VERSION == 1\n"
    project.commit(FILES | {"requirements.txt": "outside==1\n", "tests/test_outside.py": test})
    install(project, 1)
    record(project)
    install(project, 2)
    project.run("run", "--affected", "--", "pytest", status=1)
    project.write({"requirements.txt": "outside==2\n"})
    assert_safe(project, spares=GREET)


def test_a_partial_run_with_new_packages_does_not_vouch_for_the_other_tests(project):
    test = "import outside\ndef test_version(): assert outside.VERSION == 1\n"
    project.commit(FILES | {"tests/test_outside.py": test})
    install(project, 1)
    record(project)
    install(project, 2)
    record(project, "tests/test_words.py")
    assert_safe(project, spares=GREET)
    project.run("run", "--affected", "--pending", "--", "pytest", status=1)


def test_a_reason_says_which_part_of_a_module_ran_the_edit(traced):
    for old, new, part in [
        ("return 7", "return 8", "uses limit() in shop/cart.py, which runs look_up()"),
        ('return "EUR"', 'return "USD"', "which has top-level code that runs make_default()"),
    ]:
        traced.replace("shop/cart.py", old, new)
        assert part in traced.run("--json", "check").stdout
        traced.replace("shop/cart.py", new, old)


def test_an_old_installed_copy_vouches_for_nothing(project):
    source, copy = "def one():\n    return 1\n", "env/site-packages/shop/__init__.py"
    project.commit(
        {
            ".gitignore": "env/\n",
            "pytest.ini": "[pytest]\npythonpath = env/site-packages\n",
            "src/shop/__init__.py": source,
            "tests/test_one.py": "import shop\ndef test_one(): assert shop.one() == 1\n",
            copy: source,
        }
    )
    project.replace("src/shop/__init__.py", "1", "2 - 1")
    assert "pip install -e" in record(project).stderr
    assert project.json("check")["verdict"] != "pass"
    assert "changed line tested" not in project.run("check").stdout

    project.write({copy: project.read("src/shop/__init__.py").replace("\n", "\r\n")})
    assert "pip install -e" not in record(project).stderr
    assert project.json("check")["verdict"] == "pass"
