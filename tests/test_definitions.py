"""An edit outside the bodies of functions selects the tests that can tell, with real pytest."""

import shutil

import pytest
from tracing import PYTEST, failing, record

from support import Project, scrubbed_environment

FILES = {
    "pytest.ini": "[pytest]\npythonpath = .\n",
    "mill/__init__.py": "from .grain import price, weigh\nfrom .sacks import *\n",
    "mill/grain.py": """\
import functools

RATE = 2
UNIT = "kg"
LIMIT = 10


def price(kg, fee=0):
    \"""Per sack.\"""
    return abs(kg) * RATE + fee


def weigh(kg):
    return f"{kg} {UNIT}"


@functools.cache
def stock():
    return 7


if __name__ == "__main__":
    print(price(LIMIT))
""",
    "mill/sacks.py": """\
from dataclasses import dataclass

from . import grain

__all__ = ["Sack", "Order", "is_heavy"]
HEAVY = grain.LIMIT * 10
SPARE = 1


def is_heavy(kg):
    return kg > HEAVY


class Bag:
    seams = 2

    def label(self):
        return "bag"


class Sack(Bag):
    def __init__(self, kg=1):
        self.kg = kg


@dataclass
class Order:
    kg: int
""",
    "mill/kinds.py": """\
KINDS = {}


class Kind:
    def __init_subclass__(cls):
        KINDS[cls.__name__] = cls


class Rye(Kind):
    colour = "dark"
""",
    "mill/patch.py": "from . import grain\n\ngrain.RATE = 5\n",
    "tests/conftest.py": """\
import pytest

import mill


@pytest.fixture
def sack():
    return mill.Sack()


@pytest.fixture(params=[1])
def kg(request):
    return request.param
""",
    "tests/test_mill.py": """\
import importlib
import inspect

import pytest

import mill
from mill import grain, kinds, sacks

SIZES = [1, 2]


def test_price(kg):
    assert mill.price(kg) == 2


def test_refuses():
    with pytest.raises(TypeError):
        mill.weigh(1, 2)


def test_help():
    assert "sack" in inspect.getdoc(grain.price)


def test_by_name():
    assert getattr(importlib.import_module("mill.grain"), "UN" + "IT") == "kg"


def test_stock():
    assert grain.stock() == 7


def test_stock_again():
    assert grain.stock() == 7


@pytest.mark.parametrize("size", SIZES)
def test_light(size):
    assert not mill.is_heavy(size * 20)


def test_seams(sack):
    assert sack and sack.seams == 2 and sack.label() == "bag"


def test_bags():
    assert len(sacks.Bag.__subclasses__()) == 1


def test_order():
    assert mill.Order(3).kg == 3


def test_kinds():
    assert [it.colour for it in kinds.KINDS.values()] == ["dark"]


@pytest.mark.skipif(grain.RATE < 3, reason="cheap")
def test_dear():
    assert False


def test_folder(tmp_path):
    assert tmp_path.is_dir()
""",
    "tests/test_other.py": "import mill\n\n\ndef test_other():\n    assert mill.weigh(1)\n",
}
GRAIN, SACKS, CONFTEST = "mill/grain.py", "mill/sacks.py", "tests/conftest.py"
TESTS, SACK = "tests/test_mill.py", "class Sack(Bag):\n"
FIXTURE = "\n\n@pytest.fixture{}\ndef {}:\n    {}\n"

# Each has a file, its old text or none, the new text, and the most tests that may run.
HARMLESS = {
    "function": (GRAIN, "", "\n\ndef spare():\n    return 1\n", 1),
    "import": (SACKS, "from . import grain", "import math\nfrom . import grain", 0),
    "export": ("mill/__init__.py", "import price,", "import RATE, price,", 0),
    "unused constant": (SACKS, "SPARE = 1", "SPARE = 2", 0),
    "annotation": (SACKS, "is_heavy(kg)", "is_heavy(kg: int)", 3),
    "parameter": (GRAIN, "fee=0)", "fee=0, tax=0)", 3),
    "docstring": (GRAIN, "Per sack.", "Per full sack.", 2),
    "method": (SACKS, SACK, SACK + "    def tie(self):\n        return 1\n\n", 2),
    "script": (GRAIN, "print(price(LIMIT))", "print(LIMIT)", 0),
    "module": ("mill/spare.py", "", "def spare():\n    return 1\n", 0),
    "test": (TESTS, "", "\n\ndef test_new():\n    pass\n", 1),
    "removed test": (TESTS, "def test_order():\n    assert mill.Order(3).kg == 3\n", "", 0),
    "fixture": (CONFTEST, "", FIXTURE.format("", "pouch()", "return 1"), 0),
}
# Here the last is whether `test_other` must stay out of it.
BREAKING = {
    "constant": (GRAIN, "RATE = 2", "RATE = 3", True),
    "derived constant": (GRAIN, "LIMIT = 10", "LIMIT = 1", True),
    "constant by a computed name": (GRAIN, '"kg"', '"lb"', False),
    "default": (GRAIN, "fee=0", "fee=1", True),
    "parameter that was refused": (GRAIN, "weigh(kg)", "weigh(kg, unit=0)", False),
    "docstring": (GRAIN, "Per sack.", "Per bag.", True),
    "hidden built-in": (GRAIN, "", "\n\ndef abs(value):\n    return 0\n", True),
    "cached function": (GRAIN, "return 7", "return 8", True),
    "annotation that fails": (SACKS, "is_heavy(kg)", "is_heavy(kg: Weight)", False),
    "export that is gone": (SACKS, '"Order", ', "", False),
    "imported function that is gone": (GRAIN, "def weigh", "def weight", False),
    "inherited attribute": (SACKS, "seams = 2", "seams = 3", True),
    "override": (SACKS, SACK, SACK + "    def label(self):\n        return 0\n\n", True),
    "special method": (SACKS, SACK, SACK + "    def __len__(self):\n        return 0\n\n", True),
    "subclass": (SACKS, "", "\n\nclass Pouch(Bag):\n    pass\n", True),
    "field": (SACKS, "    kg: int\n", "    kg: int\n    zone: int\n", True),
    "registered class": ("mill/kinds.py", '"dark"', '"pale"', True),
    "class that registers": ("mill/kinds.py", "", "\n\nclass Oat(Kind):\n    colour = 1\n", True),
    "import with an effect": (SACKS, "import grain", "import grain, patch", False),
    "cases": (TESTS, "[1, 2]", "[1, 2, 9]", True),
    "fixture's cases": (CONFTEST, "params=[1]", "params=[1, 2]", True),
    "pytest's fixture": (CONFTEST, "", FIXTURE.format("", "tmp_path()", "return 1"), False),
    "automatic fixture": (CONFTEST, "", FIXTURE.format("(autouse=True)", "no()", "1 / 0"), False),
}


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    home = tmp_path_factory.mktemp("home").resolve()
    project = Project(tmp_path_factory.mktemp("project").resolve(), scrubbed_environment(home))
    project.commit(FILES)
    record(project)
    shutil.copytree(project.root / ".knockon", home / "history")
    return project, home / "history"


@pytest.fixture
def mill(recorded):
    project, history = recorded
    yield project
    project.git("restore", ".")
    project.git("clean", "-fdq")
    shutil.rmtree(project.root / ".knockon")
    shutil.copytree(history, project.root / ".knockon")


def edit(project, path, old, new):
    if old:
        project.replace(path, old, new)
    else:
        project.write({path: FILES.get(path, "") + new})


def run_affected(project):
    [run] = project.json("run", "--affected", "--", *PYTEST)["runs"]
    return sum(run[key] or 0 for key in ("passed", "failed", "skipped"))


@pytest.mark.parametrize("name", HARMLESS)
def test_a_harmless_edit_runs_few_tests_and_passes(mill, name):
    *change, most = HARMLESS[name]
    edit(mill, *change)
    assert run_affected(mill) <= most
    assert mill.json("check")["verdict"] == "pass"


@pytest.mark.parametrize("name", BREAKING)
def test_every_test_that_an_edit_breaks_is_run(mill, name):
    *change, spares_other = BREAKING[name]
    edit(mill, *change)
    answer = mill.json("check")
    assert answer["verdict"] == "unknown"
    to_run = (it["id"] for it in answer["tests"]["selected"] if "collected" not in it["reason"])
    assert not (spares_other and any("test_other" in it for it in to_run))
    done = mill.run("run", "--affected", "--", *PYTEST, status=None)
    assert done.returncode != 0
    assert mill.json("check")["verdict"] != "pass"
    # A conftest.py that cannot be loaded stops pytest before any test or file can fail.
    if done.returncode != pytest.ExitCode.USAGE_ERROR:
        found = {it["test_name"] for it in mill.json("failures", "list")["failures"]}
        assert found == failing(mill)
