"""What the plugin traces, with each tracer that this Python offers."""

from pathlib import Path

import pytest

from plugged import PYTHON, plug, run_pytest, written

SHOP = {
    "shop.py": """\
import functools

def build():
    return 1

def rate():
    return 2

def connect():
    return 3

def work():
    return 4

_table = None

def table():
    global _table
    if _table is None:
        _table = build()
    return _table

@functools.lru_cache(maxsize=None)
def cached():
    return rate()

def unused():
    return 5

def excused():  # pragma: no cover
    return 6

def documented():
    '''
    >>> work()
    4
    '''
""",
    "data.txt": "1",
    "cases/a.txt": "",
    "test_shop.py": """\
import pathlib, subprocess, sys, threading
import pytest
import shop

@pytest.fixture(scope="session")
def db():
    return shop.connect()

def test_first(db):
    assert shop.table() + shop.cached() == 3

def test_second(db):
    assert shop.table() == 1

def test_thread():
    thread = threading.Thread(target=shop.work)
    thread.start()
    thread.join()

def test_outside():
    assert len(list(pathlib.Path("cases").iterdir())) == 1
    assert pathlib.Path("data.txt").read_text() == "1"
    subprocess.run([sys.executable, "-c", ""], check=True)
""",
}
WITHOUT_C_TRACER = "import sys\nsys.modules['coverage.tracer'] = None\n"


@pytest.mark.parametrize(
    "options",
    [[], ["-p", "no_c_tracer"], ["--cov=shop"], ["--cov=shop", "--cov-branch"], ["-n", "1"]],
    ids=" ".join,
)
def test_lines_go_to_those_who_depend_on_them(project, options):
    plug(project, SHOP)
    (Path(project.env["PYTHONPATH"]) / "no_c_tracer.py").write_text(WITHOUT_C_TRACER)
    run_pytest(project, "--doctest-modules", *options)
    [traced], contexts = written(project, "traced"), written(project, "context")
    files = [Path(it).name for it in traced["files"]]
    named = {it.get("name", it["kind"]).split("::")[-1]: it for it in contexts}

    def ran(name):
        lines = dict(named[name].get("lines", [])).get(files.index("shop.py"), "")
        return {int(it) for it in lines.split(",") if it}

    assert 4 in ran("memo")
    assert 7 in ran("cached") - ran("memo")
    assert ran("db") == {10}
    assert ran("test_second") == {19, 21}
    assert contexts.index(named["db"]) in named["test_second"]["uses"]
    assert contexts.index(named["db"]) not in named["test_thread"].get("uses", [])
    assert ran("test_thread") == {13}
    assert ran("shop.documented") == {13, 34, 35, 36, 37}
    assert [Path(it).name for it in named["test_outside"]["listed"]] == ["cases"]
    assert [files[at] for at in named["test_outside"]["opened"]] == ["data.txt"]
    assert [name for name, it in named.items() if it.get("subprocess")] == ["test_outside"]
    assert not any(it.get("lost") for it in contexts)
    assert [it["uncovered"] for it in written(project, "measured")] == ["28"]


def test_pytest_covs_report_does_not_change(project):
    plug(project, SHOP)
    options = ["--cov=shop", "--cov-branch", "--cov-context=test"]
    project.spawn([PYTHON, "-m", "pytest", *options, "--cov-report=lcov:alone.info"])
    run_pytest(project, *options, "--cov-report=lcov:shared.info")
    assert "DA:13,1" in project.read("alone.info")
    assert project.read("shared.info") == project.read("alone.info")


def test_another_tracer_keeps_its_slot(project):
    plug(project, SHOP | {"debugger.py": "import sys\nsys.settrace(lambda *_: None)\n"})
    has_one_slot = project.spawn([PYTHON, "-c", "import sys; sys.monitoring"], status=None)
    done = run_pytest(project, "-p", "debugger")
    assert len(written(project, "test")) == 4
    assert ("only outcomes are recorded" in done.stderr) == bool(has_one_slot.returncode)
    assert bool(written(project, "traced")) != bool(has_one_slot.returncode)
