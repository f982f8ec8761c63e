"""Edits that reach a test by a way that no mention of a name shows."""

import sqlite3
from contextlib import closing

import pytest
from tracing import PYTEST, assert_safe, failing, record

FIXTURE = "import pytest\n\n@pytest.fixture\ndef size():\n    return 1\n"
BASE = (
    "from abc import ABC, abstractmethod\n\nclass Base(ABC):\n    def close(self):\n        pass\n"
)
LOGGING = """{"version": 1, "handlers": {"own": {"class": "pkg.a.Own"}},
"loggers": {"own": {"handlers": ["own"]}}}"""


def checks(condition, imports):
    return f"{imports}\n\ndef test_it():\n    assert {condition}\n"


# Each has the files, and an edit as a path with its old and its new text.
CASES = {
    "an imported fixture": (
        {
            "pkg/a.py": FIXTURE,
            "test_b.py": "from pkg.a import size\ndef test_it(size):\n    pass\n",
        },
        ("test_b.py", "from pkg.a import size\n", ""),
    ),
    "an abstract method": (
        {
            "pkg/a.py": BASE + "\nclass Own(Base):\n    pass\n",
            "test_b.py": checks("Own()", "from pkg.a import Own"),
        },
        ("pkg/a.py", "    def close", "    @abstractmethod\n    def close"),
    ),
    "a cycle that fails from one side": (
        {
            "pkg/a.py": "def f():\n    return 1\n",
            "pkg/b.py": "import pkg.a\n\ndef g():\n    return 2\n",
            "test_a.py": checks("pkg.b.g()", "import pkg.b"),
            "test_b.py": checks("pkg.a.f()", "import pkg.a"),
        },
        ("pkg/a.py", "def f():\n    return 1", "from pkg.b import g\n\ndef f():\n    return g()"),
    ),
    "a name that stays in __all__": (
        {
            "pkg/a.py": "__all__ = ['f']\n\ndef f():\n    pass\n",
            "pkg/b.py": "from .a import *\n",
            "test_a.py": checks("1", "import pkg.a"),
            "test_b.py": checks("1", "import pkg.b"),
        },
        ("pkg/a.py", "def f():\n    pass\n", ""),
    ),
    "importorskip": (
        {
            "pkg/a.py": "SPARE = 0\nLIMIT = 1\n",
            "test_a.py": checks("1", "import pkg.a"),
            "test_b.py": checks("pytest.importorskip('pkg.a').LIMIT == 1", "import pytest"),
        },
        ("pkg/a.py", "LIMIT = 1", "LIMIT = 2"),
    ),
    "a class that data names": (
        {
            "pkg/a.py": "import logging\n\nclass Own(logging.Handler):\n    size = 1\n",
            "logging.json": LOGGING,
            "test_a.py": checks("1", "import pkg.a"),
            "test_b.py": "import json, logging.config\n\ndef test_it():\n"
            "    logging.config.dictConfig(json.load(open('logging.json')))\n"
            "    assert logging.getLogger('own').handlers[0].size == 1\n",
        },
        ("pkg/a.py", "size = 1", "size = 2"),
    ),
    "a module that loads before its variable is set": (
        {
            "pkg/__init__.py": "NAME = 1\n",
            "pkg/a.py": "import os\nMODE = os.environ.get('PKG_MODE')\n",
            "conftest.py": "import os, pkg\nos.environ['PKG_MODE'] = 'test'\n",
            "test_b.py": checks("MODE", "from pkg.a import MODE"),
        },
        ("pkg/__init__.py", "NAME = 1", "from .a import MODE\nNAME = 1"),
    ),
    "a library's submodule": (
        {
            "pkg/a.py": "import wsgiref.headers\n\ndef f():\n    return wsgiref\n",
            "test_b.py": checks("wsgiref.headers", "import wsgiref, pkg.a"),
        },
        ("pkg/a.py", "import wsgiref.headers", "import wsgiref"),
    ),
    "a subclass that is no longer loaded": (
        {
            "pkg/__init__.py": "from .a import Base\nfrom .b import Own\n",
            "pkg/a.py": BASE,
            "pkg/b.py": "from .a import Base\n\nclass Own(Base):\n    pass\n",
            "test_b.py": checks("Base.__subclasses__()", "from pkg import Base"),
        },
        ("pkg/__init__.py", "from .b import Own\n", ""),
    ),
    "an inherited test that was skipped": (
        {
            "pkg/a.py": "import pytest\n\nclass Contract:\n    @pytest.mark.skip\n"
            "    def test_later(self):\n        assert False\n",
            "test_b.py": checks("1", "import pkg.a\nclass TestOwn(pkg.a.Contract):\n    pass"),
        },
        ("pkg/a.py", "    @pytest.mark.skip\n", ""),
    ),
    "a field's type that is looked up late": (
        {
            "pkg/__init__.py": "from .a import Colour\nfrom .b import Box\nBox.model_rebuild()\n",
            "pkg/a.py": "import enum\n\nclass Colour(enum.Enum):\n    RED = 'red'\n",
            "pkg/b.py": "from typing import TYPE_CHECKING\nfrom pydantic import BaseModel\n"
            "if TYPE_CHECKING:\n    from .a import Colour\n"
            "class Box(BaseModel):\n    colour: 'Colour'\n",
            "test_b.py": checks("Box(colour='red')", "from pkg import Box"),
        },
        ("pkg/a.py", "'red'", "'pink'"),
    ),
    "a template that Jinja includes once": (
        {
            "pages/page.html": "{% include 'part.html' without context %}",
            "pages/part.html": "a",
            "pkg/a.py": "import jinja2\n"
            "pages = jinja2.Environment(loader=jinja2.FileSystemLoader('pages'))\n"
            "def page():\n    return pages.get_template('page.html').render()\n",
            "test_a.py": checks("page()", "from pkg.a import page"),
            "test_b.py": checks("page() == 'a'", "from pkg.a import page"),
        },
        ("pages/part.html", "a", "b"),
    ),
}


def assert_caught(project):
    done = project.run("run", "--affected", "--", *PYTEST, status=None)
    assert done.returncode != 0
    assert {it["test_name"] for it in project.json("failures", "list")["failures"]} == failing(
        project
    )


@pytest.mark.parametrize("name", CASES)
def test_every_test_that_the_edit_breaks_is_run(project, name):
    files, edit = CASES[name]
    project.commit({"pytest.ini": "[pytest]\npythonpath = .\n", "pkg/__init__.py": ""} | files)
    record(project)
    project.replace(*edit)
    assert_caught(project)


def test_a_database_that_is_opened_by_its_uri_is_an_input(project):
    def set_version(number):
        with closing(sqlite3.connect(project.root / "my stock.db")) as database:
            database.execute(f"PRAGMA user_version = {number}")

    opened = "sqlite3.connect('file:my%20stock.db?mode=ro', uri=True)"
    condition = f"{opened}.execute('PRAGMA user_version').fetchone() == (1,)"
    project.write({"test_b.py": checks(condition, "import sqlite3")})
    set_version(1)
    project.commit()
    record(project)
    set_version(2)
    assert_caught(project)


def test_another_tools_section_that_pytest_refuses_is_no_pass(project):
    project.commit({"tox.ini": "[pytest]\n[flake8]\na = 1\n", "test_b.py": checks("1", "")})
    record(project)
    project.append("tox.ini", "a = 2\n")
    project.run("run", "--affected", "--", *PYTEST, status=pytest.ExitCode.USAGE_ERROR)


def test_an_import_does_not_rely_on_what_later_tests_leave_behind(project):
    cache = (
        "SEEN = {}\n\ndef get(make):\n    if make not in SEEN:\n        SEEN[make] = make()\n"
        "    return SEEN[make]\n\ndef late():\n    return 1\n\nEARLY = get(int)\n"
    )
    files = {"test_a.py": checks("a.get(a.late)", "import a"), "test_b.py": checks("1", "import a")}
    project.commit({"a.py": cache} | files)
    record(project)
    project.replace("a.py", "return 1", "return 0")
    assert_safe(project, spares="test_b.py::test_it")
