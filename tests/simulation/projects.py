"""The projects that the simulation works on: files with places that can be right or wrong.

`<name>` in a text stands for a place's value. Each wrong value breaks a test that does not plainly
depend on it, and where it can, leaves a nearer test passing.
"""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Model:
    # A path below `site/` is installed outside the project. A text that comes out empty is no file.
    files: dict
    # For each place, its right values and its wrong ones.
    places: dict
    # The plain suite, and what `knockon run --` is given.
    referee: list
    command: list
    filters: list
    # Its usual command is a package's script, which no gate can hold.
    has_script: bool = False
    # Installed packages, by the path of each link.
    links: dict = field(default_factory=dict)


PYTHON = Model(
    files={
        ".gitignore": ".env\ngenerated.py\n.pytest_cache\n",
        "pyproject.toml": '[project]\nname = "depot"\n',
        "README.md": "<readme>",
        ".env": "<dotenv>",
        "rates.json": "<rate>",
        "zones/north.txt": "1",
        "zones/east.txt": "1",
        "zones/south.txt": "2",
        "tool.sh": "#!/bin/sh\necho <tool>\n",
        "site/gears.py": """\
SIZE = <package>

class App:
    def __init__(self, build):
        self.build, self.built = build, None

    def handle(self):
        self.built = self.built or self.build()
        return self.built
""",
        "site/gears-<package>.dist-info/METADATA": "Name: gears\n",
        "src/depot/__init__.py": "",
        "src/depot/generated.py": "WIDTH = <generated>\n",
        "src/depot/price.py": """\
import functools, json, os

BASE = <constant>
<comment>

def fee(kg, extra=<default>):
    if kg > 10:
        return <heavy>
    return <light> + extra

@functools.cache
def rate():
    with open("rates.json") as file:
        return json.load(file)

def mode():
    return os.environ.get("DEPOT_MODE")

def double(value):
    return <double>
""",
        "src/depot/app.py": """\
import gears

ORDERS = []

def settings():
    return {"limit": <once>}

app = gears.App(settings)

def order():
    ORDERS.append(<stored>)

def last():
    return ORDERS[-1:]
""",
        "src/depot/carriers/__init__.py": "",
        "src/depot/carriers/van.py": "SPEED = <van>\n",
        "src/depot/carriers/barge.py": "<barge>",
        "tests/conftest.py": """\
import pytest
from depot import price

@pytest.fixture(scope="session")
def two():
    return price.double(<fixture>)
""",
        "tests/test_price.py": """\
import pytest
from depot import price

@pytest.mark.parametrize("kg", <cases>)
def test_light(kg): assert price.fee(kg) == 2
def test_<title>(): assert price.fee(11) == 9
def test_base(): assert price.BASE > 0
def test_rate_loads(): assert price.rate() is not None
def test_has_two(two): assert two is not None
def test_mode(): assert price.mode() != "lax"
""",
        "tests/test_rest.py": """\
import gears, pytest, subprocess
from depot import app, generated, price
from depot.carriers import van

def test_rate(): assert price.rate() > 0
def test_two(two): assert two == 2
def test_starts(): assert app.app.handle()
def test_limit(): assert app.app.handle()["limit"] > 0
def test_order(): app.order()
def test_last():
    if not app.last():
        pytest.skip("nothing was ordered")
    assert app.last()[0] > 0
def test_van(): assert van.SPEED is not None
def test_width(): assert generated.WIDTH > 0
def test_gears(): assert gears.SIZE < 3
def test_dotenv(): assert open(".env").read() != "bad"
def test_zone(): assert open("zone").read() == "1"
def test_tool(): assert subprocess.check_output(["./tool.sh"]) != b"bad\\n"
""",
        "tests/test_walk.py": """\
import importlib, pkgutil, pytest
from depot import carriers

found = pkgutil.iter_modules(carriers.__path__, "depot.carriers.")

@pytest.mark.parametrize("speed", [importlib.import_module(it.name).SPEED for it in found])
def test_speed(speed): assert speed > 0
""",
        "tests/test_new.py": "<new_test>",
    },
    places={
        "readme": (["a", "b"], []),
        "comment": (["", "# a", "# a\n# b"], ["def broken(:"]),
        "constant": (["1", "2"], ["0"]),
        "default": (["0", "0 * 1"], ["1"]),
        "heavy": (["9", "10 - 1"], ["8"]),
        "light": (["2", "1 + 1"], ["3"]),
        "double": (["value * 2", "value + value"], ["value"]),
        "fixture": (["1", "2 - 1"], ["2"]),
        "cases": (["[1]", "[1, 2]"], ["[1, 20]"]),
        "title": (["heavy", "weighty"], []),
        "new_test": (["", "def test_new(): pass\n"], ["def test_new(): assert 0\n"]),
        "rate": (["1", "2"], ["0"]),
        "once": (["1", "2"], ["0"]),
        "stored": (["1", "2"], ["0"]),
        "van": (["1", "2"], ["0"]),
        "barge": (["", "SPEED = 3\n"], ["SPEED = 0\n"]),
        "generated": (["1", "2"], ["0"]),
        "dotenv": (["a", "b"], ["bad"]),
        "package": (["1", "2"], ["3"]),
        "tool": (["a", "b"], ["bad"]),
        "variable": (["", "strict"], ["lax"]),
        "link": (["north", "east"], ["south"]),
        "mode": (["755"], ["644"]),
    },
    referee=["python", "-m", "pytest", "-qx"],
    command=["python", "-m", "pytest", "-q", "-pgate"],
    filters=[
        ["-k", "light or last"],
        ["-k", "not rate"],
        ["tests/test_price.py"],
        ["-x"],
        ["--lf"],
    ],
)

DEFINITIONS = Model(
    files={name: PYTHON.files[name] for name in (".gitignore", "zones/north.txt", "tool.sh")}
    | {
        "pyproject.toml": '[project]\nname = "depot"\nversion = "<version>"\n'
        "[tool.pytest.ini_options]\nfilterwarnings = [<warnings>]\n",
        "scratch.py": "<scratch>",
        "STOP": "<flag>",
        "src/depot/__init__.py": "from .boxes import *\nfrom .rates import <exports>\n",
        "src/depot/rates.py": """\
import functools, warnings
<imports>
RATE = <constant>
LIMIT = <limit>

def fee(kg<parameter>):
    \"""<docstring>\"""
    warnings.warn("yearly")
    return round(kg * RATE)

@functools.cache
def stock():
    return <cached>

<function>
""",
        "src/depot/boxes.py": """\
from dataclasses import dataclass
from .rates import LIMIT

FAR = LIMIT * 10

def is_far(km<annotation>):
    return km > FAR

class Box:
    walls = <walls>

    def volume(self):
        return 8

class Crate(Box):
    <method>

@dataclass
class Order:
    kg: int
    <field>

<subclass>
""",
        "src/depot/formats.py": """\
FORMATS = {}

def register(function):
    FORMATS[function.__name__] = function
    return function

def count():
    return <count>

<registered>
""",
        "src/depot/loud.py": "from .formats import register\n\n@register\ndef loud():\n    pass\n",
        "src/depot/legacy.py": "import builtins\nbuiltins.LEGACY = True\n",
        "tests/conftest.py": """\
import pytest
import depot

@pytest.fixture
def crate():
    return depot.Crate()

@pytest.fixture(params=<cases>)
def km(request):
    return request.param

<fixture>
""",
        "tests/test_boxes.py": """\
import depot

def test_truth(crate):
    assert crate and crate.volume() == 8

def test_walls(crate):
    assert crate.walls > 0

def test_near(km):
    assert not depot.is_far(km)

def test_kinds():
    assert len(depot.Box.__subclasses__()) == 1

def test_order():
    assert depot.Order(3).kg == 3

<new_test>
""",
        "tests/test_count.py": """\
from depot import formats

def test_count():
    assert formats.count() == 1
""",
        "tests/test_loud.py": "from depot import loud\n\ndef test_loud():\n    loud.loud()\n",
        "tests/test_rates.py": """\
import builtins, os, pytest
import depot
from depot import rates

def test_fee():
    assert depot.fee(2) in (4, 6)

def test_help():
    assert "parcel" in rates.fee.__doc__

def test_stock_loads():
    assert rates.stock() is not None

def test_stock():
    assert rates.stock() > 0

def test_modern(tmp_path):
    assert tmp_path.is_dir() and not hasattr(builtins, "LEGACY") and not os.path.exists("STOP")

<mark>
def test_<title>():
    assert False
""",
    },
    places={
        name: (PYTHON.places[name][0][:1], [])
        for name in ("dotenv", "generated", "package", "tool", "variable", "link", "mode")
    }
    | {
        "version": (["1", "2"], []),
        "warnings": (["", '"ignore"'], ['"error"']),
        "scratch": (["", "1 / 0\n"], []),
        "flag": ([""], ["stop"]),
        "exports": (["fee", "RATE, fee"], ["RATE", "fee, missing"]),
        "imports": (["", "import math"], ["import missing", "from . import legacy"]),
        "constant": (["2", "3"], ["0"]),
        "limit": (["10", "11"], ["0"]),
        "parameter": (["", ", extra=0", ": float"], [", extra"]),
        "docstring": (["A parcel.", "One parcel."], ["A letter."]),
        "cached": (["1", "2"], ["0"]),
        "function": (["", "def spare():\n    pass"], ["def round(value):\n    return 0"]),
        "annotation": (["", ": int"], [": Missing"]),
        "walls": (["4", "5"], ["0"]),
        "method": (
            ["pass", "def stamp(self):\n        pass"],
            ["def __len__(self):\n        return 0", "def volume(self):\n        return 0"],
        ),
        "field": (["", "zone: int = 0"], ["zone: int"]),
        "subclass": (["", "class Tube:\n    pass"], ["class Tube(Box):\n    pass"]),
        "count": (["len(FORMATS)", "len(FORMATS) + 0"], ["len(FORMATS) + 1"]),
        "registered": (["", "def quiet():\n    pass"], ["@register\ndef quiet():\n    pass"]),
        "cases": (["[1]", "[1, 2]"], ["[1, 500]"]),
        "fixture": (
            ["", "@pytest.fixture\ndef box():\n    pass"],
            [
                "@pytest.fixture\ndef tmp_path():\n    pass",
                "@pytest.fixture(autouse=True)\ndef box():\n    1 / 0",
            ],
        ),
        "new_test": (["", "def test_new():\n    pass"], ["def test_new():\n    assert 0"]),
        "mark": (["@pytest.mark.skip", "@pytest.mark.xfail"], [""]),
        "title": (["later", "some_day"], []),
    },
    referee=PYTHON.referee,
    command=PYTHON.command,
    filters=[["-k", "stock or near"], ["-k", "not fee"], ["-x"], ["--lf"]],
)

_HEAD = "const { test } = require('node:test'), ok = require('node:assert'), fs = require('fs');\n"
NODE = Model(
    files={
        ".gitignore": ".env\ngenerated.js\nnode_modules\n",
        "package.json": '{"scripts": {"test": "node --check lint/rule.js && node --test"}}',
        "README.md": "<readme>",
        ".env": "<dotenv>",
        "rates.json": "<rate>",
        "zones/north.txt": "1",
        "zones/east.txt": "1",
        "zones/south.txt": "2",
        "tool.sh": "#!/bin/sh\necho <tool>\n",
        "lint/rule.js": "<lint>",
        "node_modules/gears/package.json": '{"version": "<package>.0.0"}',
        "node_modules/gears/index.js": "module.exports = <package>;\n",
        "src/generated.js": "module.exports = <generated>;\n",
        "src/fee.js": "<comment>\nexports.fee = () => <light>;\n",
        "src/mode.js": "exports.mode = () => process.env.DEPOT_MODE;\n"
        "exports.width = require('./generated');\n",
        "fee.test.js": _HEAD
        + """\
test('fee', () => ok(require('./src/fee').fee() == 2));
test('<title>', () => ok(require('gears') < 3));
""",
        "mode.test.js": _HEAD
        + """\
const { mode, width } = require('./src/mode');
test('mode', () => ok(mode() != 'lax'));
test('width', () => ok(width > 0));
""",
        "files.test.js": _HEAD
        + """\
const text = (path) => fs.readFileSync(path, 'utf8');
test('quiet', () => ok(!text('src/fee.js').includes('console')));
test('dotenv', () => ok(text('.env') != 'bad'));
test('rate', () => ok(text('rates.json') > 0));
test('zone', () => ok(text('zone') == '1'));
test('tool', () => ok(require('child_process').execFileSync('./tool.sh') != 'bad\\n'));
""",
        "new.test.js": "<new_test>",
    },
    places={
        name: PYTHON.places[name]
        for name in ("readme", "light", "title", "rate", "generated", "dotenv", "package", "tool")
    }
    | {name: PYTHON.places[name] for name in ("variable", "link", "mode")}
    | {
        "comment": (["", "// a"], ["// console"]),
        "lint": (["1;", "2;"], ["(;"]),
        "new_test": (["", _HEAD + "test('new', () => {});"], [_HEAD + "test('new', () => ok(0));"]),
    },
    referee=["sh", "-c", "node --check lint/rule.js && node --test"],
    command=["node", "--test"],
    filters=[["--test-name-pattern=fee"], ["fee.test.js"]],
    has_script=True,
)

# A plugin that holds pytest before one of its tests, until a line is written to it.
GATE = """\
import os

def pytest_runtest_setup(item, started=[]):
    started.append(item)
    place, _, pipe = os.environ.get("KNOCKON_GATE", "").partition(" ")
    if place == str(len(started)):
        with open(pipe) as file:
            file.read()
"""
