"""A secret in a test's id is masked everywhere, and the test is still told from its siblings."""

import gzip
import re
import shutil

import pytest

from support import ROOT, selected

PASSWORDS = ("Zq81madeUpXk", "Wm47madeUpRt")
TOKEN = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
ENV = {
    "FIRST_URL": f"postgres://app:{PASSWORDS[0]}@db/app",
    "SECOND_URL": f"postgres://app:{PASSWORDS[1]}@db/app",
    "KEY": TOKEN,
    "DB_PASSWORD": "plain-Yv29value",
}
SECRETS = (*PASSWORDS, TOKEN, ENV["DB_PASSWORD"])
FILES = {
    "db.py": "def first():\n    return 1\n\ndef other():\n    return 1\n",
    "test_db.py": f"""\
import os, pytest, db

@pytest.mark.parametrize("value", [os.environ[name] for name in {list(ENV)}])
def test_connect(value):
    assert (db.first() if value == os.environ["FIRST_URL"] else db.other()) == 1
""",
}


def leaks(project, *texts):
    stored = [it.read_bytes() for it in (project.root / ".knockon").rglob("*") if it.is_file()]
    project.run("runs", "export", export := project.root.with_name("runs.gz"))
    places = [*stored, gzip.decompress(export.read_bytes()), *(text.encode() for text in texts)]
    return [secret for secret in SECRETS if any(secret.encode() in place for place in places)]


@pytest.fixture
def recorded(project):
    project.commit(FILES)
    project.env |= ENV
    project.run("run", "--", "pytest", "-p", "no:cacheprovider")
    return project


def test_masked_tests_are_selected_and_resolved_one_by_one(recorded):
    recorded.replace("db.py", "first():\n    return 1", "first():\n    return 2")
    [test] = selected(recorded.json("check"))
    assert re.fullmatch(r".*\[postgres://app:\[redacted-\w{3}\]@db/app\]", test)
    run = ("run", "--affected", "--", "pytest", "-p", "no:cacheprovider")
    [ran] = recorded.json(*run, status=1)["runs"]
    assert (ran["passed"], ran["failed"]) == (0, 1)
    assert leaks(recorded, recorded.run("check", "--format", "markdown").stdout) == []

    as_printed = f"test_db.py::test_connect[{ENV['FIRST_URL']}]"
    assert recorded.json("failures", "show", as_printed)["test_name"] == test
    recorded.replace("db.py", "return 2", "return 2 - 1")
    assert recorded.json(*run)["runs"][0]["resolved"] == 1
    assert recorded.json("check")["verdict"] == "pass"


NAMED = [
    "token={}",
    "password: {}",
    '{{"password": "{}"}}',
    "--password {}",
    "X-Api-Key: {}",
    "Authorization: Basic {}",
    "user-AUTH_KEY={}",
    "url=https://host/?access_token={}",
    "Uid=app;Pwd={}",
]
ORDINARY = ["token=NUMBER_LITERAL", "f(token=expired)", "token: expiresIn", "max_tokens=Ab12Cd34"]


def test_a_junit_report_names_the_tests_as_the_plugin_does(project):
    forms = {f"FORM_{at}": it.format(PASSWORDS[0]) for at, it in enumerate(NAMED + ORDINARY)}
    source = FILES["test_db.py"].replace(str(list(ENV)), str([*ENV, *forms]))
    project.commit(FILES | {"test_db.py": source})
    project.env |= ENV | forms
    project.run("run", "--", "pytest", "-p", "no:cacheprovider")
    project.replace("db.py", "return 1", "return 2")
    tests = selected(project.json("check"))
    project.shell("pytest -p no:cacheprovider --junitxml=../junit.xml", status=1)
    project.run("failures", "import", project.root.with_name("junit.xml"))
    failed = {it["test_name"] for it in project.json("failures", "list")["failures"]}
    assert (len(tests), failed) == (len(ENV | forms), tests)
    assert {f"test_db.py::test_connect[{it}]" for it in ORDINARY} < tests
    assert leaks(project) == []


def test_the_first_format_loses_its_secrets_and_keeps_its_notes(project):
    """The history has FILES passing, then failing with a note, as 0.1.0 stored them."""
    project.commit(FILES)
    project.env |= ENV
    history = ROOT / "tests/stored/0.1.0/secret-ids.db"
    assert PASSWORDS[0].encode() in history.read_bytes()
    (project.root / ".knockon").mkdir()
    shutil.copy(history, project.root / ".knockon/history.db")

    [failure] = project.json("failures", "list")["failures"]
    shown = project.json("failures", "show", failure["id"])
    assert [note["analysis"] for note in shown["notes"]] == ["first() is off by one"]
    assert leaks(project) == []
    assert project.json("run", "--", "pytest")["runs"][0]["resolved"] == 1
