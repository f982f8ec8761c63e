"""What is not selected costs nothing: no runner for no test, and no import of other test files."""

import pytest
from tracing import PYTEST, assert_safe, record

from support import selected

LOCK = """\
version = 1

[[package]]
name = "depot"
version = "1.0"
source = { editable = "." }
dependencies = [{ name = "jinja2" }, { name = "pytest" }]

[[package]]
name = "jinja2"
version = "3.1"
dependencies = [{ name = "markupsafe" }]

[[package]]
name = "markupsafe"
version = "3.0"

[[package]]
name = "pluggy"
version = "1.7"

[[package]]
name = "pytest"
version = "9.2"
dependencies = [{ name = "pluggy" }]

[[package]]
name = "sphinx"
version = "8.0"
"""
PYPROJECT = """\
[project]
name = "depot"
version = "1.0"
dependencies = ["Jinja2>=3"]

[tool.ruff]
line-length = 88

[tool.pytest.ini_options]
pythonpath = ["."]
"""
PAGES = """\
import jinja2

pages = jinja2.Environment(loader=jinja2.FileSystemLoader("pages"))


def render(name):
    return pages.get_template(name).render()
"""
NOTE = "import os\n\nprint({!r}, file=open(os.environ['HOME'] + '/imported', 'a'), flush=True)\n"
FILES = {
    "pyproject.toml": PYPROJECT,
    "uv.lock": LOCK,
    "tox.ini": "[tox]\nenvlist = py39\n",
    "docs/conf.py": "project = 'depot'\n",
    "pages/home.html": "Home",
    "pages/about.html": "About",
    "depot/__init__.py": "",
    "depot/fee.py": "def fee():\n    return 1\n",
    "depot/pages.py": PAGES,
    "tests/test_fee.py": NOTE.format("fee")
    + "from depot import fee\n\n\ndef test_fee():\n    assert fee.fee()\n\n\n"
    + "def test_no_flag():\n    assert not os.path.exists('STOP')\n",
    "tests/test_pages.py": NOTE.format("pages")
    + "from depot.pages import render\n\n\n"
    + "def test_home():\n    assert render('home.html') == 'Home'\n\n\n"
    + "def test_home_again():\n    assert render('home.html') == 'Home'\n\n\n"
    + "def test_about():\n    assert render('about.html') == 'About'\n",
}


@pytest.fixture
def depot(project):
    project.commit(FILES)
    record(project)
    imported(project)
    return project


def imported(project):
    """The test files that were imported since the last call."""
    note = project.root.with_name("home") / "imported"
    names = note.read_text().split() if note.exists() else []
    note.unlink(missing_ok=True)
    return names


def run_affected(project, **options):
    return project.run("run", "--affected", "--", *PYTEST, **options)


def test_what_no_test_uses_selects_nothing_and_starts_no_runner(depot):
    depot.replace("pyproject.toml", '"1.0"', '"1.1"')
    depot.replace("pyproject.toml", "88", "100")
    depot.replace("uv.lock", '"8.0"', '"8.1"')
    depot.replace("tox.ini", "py39", "py313")
    depot.replace("docs/conf.py", "depot", "Depot")
    depot.write({".github/workflows/ci.yml": "on: push\n", "scratch.py": "1 / 0\n", "TODO": "x"})
    assert depot.json("check")["verdict"] == "pass"
    done = run_affected(depot)
    assert (done.stdout, imported(depot)) == ("", [])


def test_a_workflow_selects_only_tests_that_start_a_program_from_the_path(project):
    tests = (
        "import subprocess, sys\n\n"
        "def test_python():\n    subprocess.run([sys.executable, '-V', 'tests'])\n\n"
        "def test_linter():\n    subprocess.run(['git', '--version'])\n"
    )
    project.commit({"tests/test_a.py": tests, ".github/workflows/tests.yml": "on: push\n"})
    record(project)
    project.replace(".github/workflows/tests.yml", "push", "release")
    assert selected(project.json("check")) == {"tests/test_a.py::test_linter"}


def test_a_function_of_a_module_for_another_system_selects_nothing(project):
    package = "import sys\n\nif sys.platform == 'plan9':\n    from . import plan9\n"
    module = "def mount():\n    return 1\n"
    project.commit(FILES | {"depot/__init__.py": package, "depot/plan9.py": module})
    record(project)
    project.replace("depot/plan9.py", "1", "2")
    assert project.json("check")["verdict"] == "pass"
    # The content that the run saw is now in an earlier commit than the base.
    project.commit()
    assert project.json("check")["verdict"] == "pass"


def test_a_suite_that_the_command_passes_over_starts_no_runner(project):
    example = {"example/pytest.ini": "[pytest]\n", "example/test_a.py": "def test_a(): pass\n"}
    settings = {"pyproject.toml": PYPROJECT + 'testpaths = ["tests"]\n', "tests/data/test.txt": ""}
    project.commit(FILES | example | settings)
    record(project)
    project.write({"TODO": "x"})
    assert run_affected(project).stdout == ""


def test_another_command_is_started_to_see_what_it_finds(depot):
    depot.write({"docs/test_page.txt": ">>> 1\n2\n"})
    depot.run("run", "--affected", "--", *PYTEST, "--doctest-glob=*.txt", status=1)


def test_behind_another_program_any_file_may_count(project):
    project.commit(FILES)
    project.run("run", "--", "sh", "-c", " ".join(PYTEST))
    project.replace("tox.ini", "py39", "py313")
    assert project.json("check")["verdict"] == "unknown"


def test_a_file_that_is_only_looked_for_selects_the_code_that_names_it(depot):
    depot.write({"STOP": ""})
    assert selected(assert_safe(depot)) == {"tests/test_fee.py::test_no_flag"}


@pytest.mark.parametrize(
    ("path", "old", "new", "files"),
    [
        ("pyproject.toml", ">=3", ">=4", ["pages"]),
        ("uv.lock", '"3.0"', '"3.2"', ["pages"]),
        ("uv.lock", '"1.7"', '"1.8"', ["fee", "pages"]),
        ("pyproject.toml", "pythonpath", "xfail_strict = true\npythonpath", ["fee", "pages"]),
    ],
)
def test_a_key_selects_the_tests_that_it_bears_on(depot, path, old, new, files):
    depot.replace(path, old, new)
    assert selected(depot.json("check")) == {f"tests/test_{it}.py" for it in files}


def test_a_template_selects_the_tests_that_rendered_it(depot):
    depot.write({"pages/home.html": "Away"})
    names = {it.partition("::")[2] for it in selected(assert_safe(depot))}
    assert names == {"test_home", "test_home_again"}


def test_only_the_files_of_selected_tests_are_imported(depot):
    depot.replace("depot/fee.py", "1", "2")
    run_affected(depot)
    assert imported(depot) == ["fee"]
    assert depot.json("check")["verdict"] == "pass"
    depot.write({"pages/home.html": "Away"})
    assert_safe(depot)


CARRIERS = """\
ALL = []


class Carrier:
    def __init__(self):
        ALL.append(self)


def count():
    return len(ALL)
"""
COUNTS = "from depot import carriers\n\n\ndef test_count():\n    assert carriers.count() == 1\n"


def with_a_carrier(project, statement, carriers=CARRIERS):
    """Only another test file imports the module that adds the carrier."""
    van = f"from depot import carriers\n\n{statement}\n"
    other = "from depot import van\n\n\ndef test_van():\n    assert van\n"
    files = {"depot/carriers.py": carriers, "depot/van.py": van, "tests/test_van.py": other}
    project.commit(FILES | files | {"tests/test_count.py": COUNTS})
    record(project)


@pytest.mark.parametrize("statement", ["carriers.ALL.append('van')", "VAN = carriers.Carrier()"])
def test_a_module_that_registers_something_is_still_imported(project, statement):
    with_a_carrier(project, statement)
    # Without the van, this would pass.
    project.replace("depot/carriers.py", "len(ALL)", "len(ALL) + 1")
    project.commit()
    record(project, "tests/test_count.py")
    assert "without importing depot/van.py" in str(assert_safe(project)["tests"])
    run_affected(project, status=1)


def test_a_failure_for_want_of_another_files_import_does_not_stand(project):
    with_a_carrier(project, "VAN = carriers.Carrier()", CARRIERS.replace("[]", "[0][1:]"))
    project.replace("depot/carriers.py", "len(ALL)", "len(ALL) + 0")
    assert "were left out" in run_affected(project).stderr
    assert project.json("check")["verdict"] == "pass"
    assert project.json("failures", "list")["failures"] == []


def test_a_new_test_file_still_clashes_with_one_of_the_same_name(depot):
    depot.write({"tests/more/test_pages.py": "def test_more():\n    pass\n"})
    run_affected(depot, status=pytest.ExitCode.INTERRUPTED)
