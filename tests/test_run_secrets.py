"""A password in a local variable is not in the history, whichever way the failure came in."""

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


@pytest.mark.parametrize("name", ["ENDINGS", "LAST_WORDS"])
def test_plugin_and_binary_know_the_same_secret_names(name):
    plugin = runpy.run_path(str(ROOT / "crates/runner/plugin/knockon_pytest/redaction.py"))
    rust = (ROOT / "crates/model/src/redact/named.rs").read_text(encoding="utf-8")
    [words] = re.findall(rf"const {name}: .*? = \[(.*?)\];", rust, re.DOTALL)
    assert set(re.findall(r'"(\w+)"', words)) == set(plugin[f"_{name}"])
