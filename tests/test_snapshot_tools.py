"""A selection never makes a real snapshot tool take the other tests' snapshots for unused."""

import os

import pytest
from test_affected_runners import BODY, COMMANDS, FOLDERS, create, edit, run

from support import ROOT, lacking

LABELS = "def front():\n    return 'fragile'\n\ndef back():\n    return 'this way up'\n"
SYRUPY = """\
import pytest
import labels

@pytest.mark.parametrize("side", ["front", "back"])
def test_upper(snapshot, side):
    assert getattr(labels, side)().upper() == snapshot

def test_upper_back(snapshot):
    assert labels.back() == snapshot
"""
AMBER = "__snapshots__/test_labels.ambr"
INLINE = {
    "known.py": "from inline_snapshot import snapshot\n\nKNOWN = snapshot(['a', 'b', 'gone'])\n",
    "a.py": "def name():\n    return 'a'\n",
    "b.py": "def name():\n    return 'b'\n",
    "test_a.py": "import known, a\n\ndef test_name():\n    assert a.name() in known.KNOWN\n",
    "test_b.py": "import known, b\n\ndef test_name():\n    assert b.name() in known.KNOWN\n",
}
# The warning of any run that updates a snapshot.
REWRITTEN = "edited_during_run"
SETTINGS = "[pytest]\npythonpath = .\n"


@pytest.fixture
def tools(project):
    """The project, with a pytest that has syrupy and inline-snapshot."""
    programs = ROOT / "target/snapshot-tools" / ("Scripts" if os.name == "nt" else "bin")
    if not programs.is_dir():
        lacking("the snapshot tools are not installed; scripts/test installs them")
    project.env["PATH"] = os.pathsep.join([str(programs), project.env["PATH"]])
    project.write({"pytest.ini": SETTINGS, ".gitignore": ".inline-snapshot\n"})
    return project


@pytest.fixture
def labels(tools):
    """Recorded, and then edited so that only `test_upper[front]` is affected."""
    tools.write({"labels.py": LABELS, "test_labels.py": SYRUPY})
    tools.shell("pytest --snapshot-update")
    tools.commit()
    tools.run("run")
    tools.replace("labels.py", "'fragile'", "'Fragile'")
    return tools


def outcome(project, options, **more):
    """How many tests passed, and the codes of the warnings."""
    [done] = project.json("run", *options.split(), **more)["runs"]
    return done["passed"], [it["code"] for it in done["warnings"] if it["code"] != REWRITTEN]


@pytest.mark.parametrize(
    ("options", "env"),
    [
        ("--affected -- pytest --snapshot-update", {}),
        ("--affected -- pytest -n 2 --snapshot-update", {}),
        ("--shard 1/2 -- pytest", {"PYTEST_ADDOPTS": "--snapshot-update"}),
    ],
    ids=str,
)
def test_an_update_by_syrupy_keeps_every_snapshot(labels, options, env):
    before = labels.read(AMBER)
    labels.replace("labels.py", "Fragile", "glass")
    assert outcome(labels, options, env=env) == (3, ["selection_not_applied"])
    assert labels.read(AMBER) == before.replace("FRAGILE", "GLASS")


def test_syrupy_fails_a_selection_only_for_a_snapshot_that_is_unused(labels):
    for options in ("", "-n 2", "-k upper"):
        assert outcome(labels, f"--affected -- pytest {options}") == (1, [])
    labels.replace("test_labels.py", "labels.back() == snapshot", "labels.back()")
    assert "1 snapshot unused" in labels.run("run", "--affected", status=1).stdout


def test_a_projects_own_setting_is_known_by_its_words(tools):
    conftest = (
        "def pytest_addoption(parser):\n"
        "    parser.addoption('--update-goldens', action='store_true')\n"
    )
    tools.commit(INLINE | {"conftest.py": conftest})
    whole, share = (2, ["selection_not_applied"]), (1, [])
    for options, env, expected in [
        ("--update-goldens", {}, whole),
        ("", {"UPDATE_SNAPSHOTS": "1"}, whole),
        ("--snapshot-warn-unused", {"UPDATE_SNAPSHOTS": "0", "SNAPSHOT_DIR": "a/update"}, share),
    ]:
        assert outcome(tools, f"--shard 1/2 -- pytest {options}", env=env) == expected


@pytest.mark.parametrize("source", ["addopts", "PYTEST_ADDOPTS"])
def test_a_trim_keeps_what_another_file_uses(tools, source):
    tools.commit(INLINE)
    if source == "addopts":
        tools.commit({"pytest.ini": SETTINGS + "addopts = --inline-snapshot trim\n"})
    else:
        tools.env[source] = "-q --inline-snapshot=trim"
    tools.append("a.py", "EDITED = 1\n")
    [suite] = tools.json("check", "a.py")["tests"]["suites"]
    assert (suite["selected"], suite["command"]) == (2, "pytest")
    assert outcome(tools, "--affected") == (2, ["selection_not_applied"])
    assert "snapshot(['a', 'b'])" in tools.read("known.py")


def test_a_trim_by_default_runs_everything(tools):
    tools.commit(INLINE | {"pyproject.toml": '[tool.inline-snapshot]\ndefault-flags = ["trim"]\n'})
    assert outcome(tools, "--shard 1/2") == (2, ["selection_not_applied"])
    assert "snapshot(['a', 'b'])" in tools.read("known.py")


def test_a_fix_by_inline_snapshot_runs_the_selection_and_removes_nothing(tools):
    tools.commit(INLINE)
    tools.replace("a.py", "'a'", "'new'")
    done = tools.run("run", "--affected", "--", "pytest", "--inline-snapshot=fix", status=None)
    assert "1 deselected" in done.stdout
    assert "['a', 'b', 'gone', 'new']" in tools.read("known.py").replace('"', "'")


@pytest.mark.parametrize("runner", ["jest", "vitest"])
def test_an_update_in_javascript_keeps_the_other_files_snapshots(project, runner):
    create(project, runner)
    for name, folder in FOLDERS.items():
        head = "import { expect } from 'vitest';\n" if runner == "vitest" else ""
        check = "test('state', () => { expect(globalThis.edited).toMatchSnapshot(); });\n"
        body = BODY.format(name=name)
        project.replace(f"{folder}/{name}.test.js", body, head + body + check)
    project.commit()
    run(project, f"-- {COMMANDS[runner]} -u")
    project.commit()
    run(project, "")
    edit(project, "a")
    assert run(project, f"--affected -- {COMMANDS[runner]} -u") == (["a"], [REWRITTEN])
    changed = project.git("diff", "--name-status").splitlines()
    assert changed == ["M\tone/__snapshots__/a.test.js.snap", "M\tone/a.js"]
