"""A password in a local variable is not in the history, whichever way the failure came in."""

import gzip
import json
import re
import runpy
import sys

import pytest

from plugged import plug, run_pytest
from support import ROOT

SOURCE = """
def test_login():
    password = "zq" + "hunter22"
    address = "db/" + password
    assert password == "other"
"""


@pytest.mark.parametrize("way", ["run", "left", "import"])
def test_password_is_not_kept(project, way):
    plug(project, {"test_a.py": SOURCE})
    if way == "run":
        project.run("run", "--", "pytest", "-l", status=1)
    elif way == "left":
        run_pytest(project, "-l", status=1)
    else:
        project.spawn([sys.executable, "-m", "pytest", "-l", "--junitxml=r.xml"], status=1)
        assert "zqhunter22" in project.read("r.xml")
        project.run("failures", "import", "r.xml")
    [failure] = project.json("failures", "list")["failures"]
    shown = json.dumps(project.json("failures", "show", failure["id"]))
    assert "db/[redacted]" in shown
    assert "zqhunter22" not in shown
    files = [path for path in (project.root / ".knockon").rglob("*") if path.is_file()]
    assert [path.name for path in files if b"zqhunter22" in path.read_bytes()] == []


def record(project, way, *options, env=None):
    """Runs pytest with `env`. Only for "import here" does the import have it too."""
    if way == "run":
        project.run("run", "--", "pytest", *options, status=1, env=env)
    else:
        pytest_words = [sys.executable, "-m", "pytest", "--junitxml=r.xml", *options]
        project.spawn(pytest_words, status=1, env=env)
        project.run("failures", "import", "r.xml", env=env if way == "import here" else None)
    return project.json("failures", "show", "test_a.py::test_a")


ARGUMENTS = """
import os

def connect(params, long):
    settings = {"db": {"password": "zq" + "nested"}}
    raise OSError("refused " + settings["db"]["password"])

def test_a():
    connect(("robert", os.environ["DB_PASSWORD"]), os.environ["DB_PASSWORD"] * 90)
"""


@pytest.mark.parametrize("secret", ["zqWintry77", "zqwordzq"])
@pytest.mark.parametrize("way", ["run", "import here", "import elsewhere"])
def test_secret_arguments_are_not_kept(project, way, secret):
    plug(project, {"test_a.py": ARGUMENTS})
    shown = record(project, way, "-l", env={"DB_PASSWORD": secret})
    assert "params = ('robert', '[redacted]')" in shown["traceback"]
    assert "refused [redacted]" in shown["traceback"]
    assert [it for it in (secret[:4], secret[-4:], "zqnested") if it in json.dumps(shown)] == []


UNDER_A_NAME = """
import collections
Box = collections.namedtuple("Box", "value")

def login(name, {name}):
    raise ValueError("denied")

def test_a():
    word, secret = "zq" + "-horse", "zq" + "Wintry77"
    {call}
"""


@pytest.mark.parametrize(
    ("name", "call"),
    [
        ("credentials", "login('a', {'github': word})"),
        ("credentials", "login('a', [word])"),
        ("password", "login('a', Box(word))"),
        ("basic_auth", "login('a', ('bob', word))"),
        ("settings", "login('a', {'credentials': [word]})"),
        ("unused", "raise ExceptionGroup('g', [ValueError(secret)])"),
    ],
)
def test_an_import_masks_every_string_under_a_secret_name(project, name, call):
    plug(project, {"test_a.py": UNDER_A_NAME.format(name=name, call=call)})
    shown = record(project, "import elsewhere")
    assert "[redacted]" in shown["traceback"]
    assert re.findall("zq-horse|zqWintry77", json.dumps(shown)) == []


def test_a_secret_of_the_environment_is_masked_for_any_runner(project):
    test = "require('node:test')('a', () => { throw new Error('no ' + process.env.DB_PASSWORD) })"
    project.commit({"package.json": '{"scripts": {"test": "node --test"}}', "a.test.js": test})
    project.run("run", status=1, env={"DB_PASSWORD": "zqwordzq"})
    [failure] = project.json("failures", "list")["failures"]
    shown = json.dumps(project.json("failures", "show", failure["id"]))
    assert "no [redacted]" in shown
    assert "zqwordzq" not in shown


CODE = """
def login(password, name, token="na" + "me"):
    postgres = name
    raise ValueError("password=" + name)

def test_a():
    typed, name = 1, "ty" + "ped"
    token = "("
    password = typed
    login(password=typed, name=name)
"""


@pytest.mark.parametrize("way", ["run", "import here", "import elsewhere"])
def test_code_is_kept_in_tracebacks_evidence_and_notes(project, way):
    plug(project, {"test_a.py": CODE})
    env = {"DB_PASSWORD": "postgres"} if way != "import elsewhere" else {}
    shown = record(project, way, env=env)
    for line in CODE.strip().splitlines():
        assert line in shown["traceback"]
    assert "    password = typed" in shown["source"]["lines"]
    assert "ValueError: password=[redacted]" in shown["traceback"]
    assert "name = 'typed'" in shown["traceback"]

    note = "postgres: I changed token = prev to password = typed, and tried password = {} and {}"
    typed = note.format("swordfish", "zqWintry77")
    env |= {"DB_PASS": "zqWintry77"}
    project.run("failures", "debug", "test_a.py::test_a", typed, env=env)
    [stored] = project.json("failures", "show", "test_a.py::test_a")["notes"]
    assert stored["analysis"] == note.format("[redacted]", "[redacted]")


VARIABLES = """
class Table:
    def __repr__(self):
        return "zq" + "1\\n\\n    zq" + "2\\nE   zq" + '3\\n  File "x.py", line 3\\n  zq' + "6"

def pay(table, customer):
    card_of_the_customer = customer + "5"
    raise ValueError("declined")

def order(table, customer):
    exec("pay(table, customer)", globals(), locals())

def test_a():
    table = Table()
    order(table, "zq" + "4")
"""


@pytest.mark.parametrize("options", [[], ["-l"], ["-l", "--tb=short"], ["-l", "--tb=long"]])
@pytest.mark.parametrize("way", ["run", "import elsewhere"])
def test_an_export_has_no_variables(project, way, options):
    plug(project, {"test_a.py": VARIABLES})
    assert "zq4" in record(project, way, *options)["traceback"]
    export = project.root.with_name("runs.gz")
    project.run("runs", "export", export)
    text = gzip.decompress(export.read_bytes()).decode()
    assert re.findall(r"zq\d", text) == []
    for kept in ["    order(table, ", "ValueError: declined", "test_a.py:8: "]:
        assert kept in text
    assert "--tb=short" in options or "def pay(table, customer):" in text


@pytest.mark.parametrize("name", ["ENDINGS", "LAST_WORDS"])
def test_plugin_and_binary_know_the_same_secret_names(name):
    plugin = runpy.run_path(str(ROOT / "crates/runner/src/pytest/knockon_pytest/redaction.py"))
    rust = (ROOT / "crates/secrets/src/redact/named.rs").read_text(encoding="utf-8")
    [words] = re.findall(rf"const {name}: .*? = \[(.*?)\];", rust, re.DOTALL)
    assert set(re.findall(r'"(\w+)"', words)) == set(plugin[f"_{name}"])
