"""What a test uses besides the code that it runs, with the real pytest under each tracer."""

import os
import sys
from pathlib import Path

import pytest
from tracing import PYTEST, assert_safe, record

from support import Project, selected

IDLE = "test_0.py::test_idle"
LIBRARY = """\
class App:
    def __init__(self, build):
        self.build, self.built = build, None

    def start(self):
        self.built = self.built or self.build()
        return self.built

def serve(endpoint):
    return endpoint()
"""


def two_tests(head, value):
    """The first only warms up what the second relies on."""
    return f"{head}\ndef test_first(): {value}\ndef test_second(): assert {value} == 1\n"


def verdict(project, **options):
    return project.json("check", **options)["verdict"]


@pytest.fixture
def site(project):
    """A folder of installed packages, which holds a small framework."""
    site = Project(project.root.with_name("site-packages"), project.env)
    site.write({"frame.py": LIBRARY, "frame-1.dist-info/METADATA": "Name: frame\n"})
    project.env["PYTHONPATH"] = str(site.root)
    project.commit({".gitignore": ".env\nmade.*\nout/\n", "test_0.py": "def test_idle(): pass\n"})
    return site


@pytest.fixture(params=["quickest", "plain"])
def tracer(request, site):
    """Before Python 3.12, coverage.py lends its tracer if it can be imported."""
    site.write({"coverage.py": ""} if request.param == "plain" else {})
    site.env["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"


ONCE = {
    "cached file": (
        "import functools\n@functools.cache\ndef get():\n    return int(open('value.txt').read())",
        "value.txt",
    ),
    "callback": (
        "import frame\ndef one():\n    return 1\ndef build():\n    return [one()]\n"
        "app = frame.App(build)\ndef get():\n    return app.start()[0]",
        "lib.py",
    ),
    "constructor": (
        "import frame\nclass Guard:\n    def __init__(self):\n        self.n = 1\n"
        "    def ask(self):\n        return self.n\n"
        "app = frame.App(Guard)\ndef get():\n    return app.start().ask()",
        "lib.py",
    ),
    "pool": (
        "from concurrent.futures import ProcessPoolExecutor\ndef job():\n    return 1\n"
        "pool = ProcessPoolExecutor(True)\ndef get():\n    return pool.submit(job).result()",
        "lib.py",
    ),
    "ignored module": ("import made\ndef get():\n    return made.N", "made.py"),
    "ignored file": ("def get():\n    return int(open('.env').read())", ".env"),
    "class attribute": (
        "class Money:\n    n = None\n    def ask(self):\n        return self.n\n"
        "def start():\n    Money.n = 1\ncalls = iter([start])\n"
        "def get():\n    for call in calls: call()\n    return Money().ask()",
        "lib.py",
    ),
    "file made once": (
        "import os\ndef get():\n    if not os.path.exists('made.txt'):\n"
        "        with open('made.txt', 'w') as file: file.write('1')\n"
        "    return int(open('made.txt').read())",
        "made.txt",
    ),
    "outside file": ("def get():\n    return int(open('../value.txt').read())", "../value.txt"),
}


@pytest.mark.parametrize("kind", ONCE)
def test_what_ran_or_was_read_earlier_counts_for_later_tests(project, tracer, kind):
    source, edited = ONCE[kind]
    project.write({"made.py": "N = 1\n", ".env": "1", "value.txt": "1", "../value.txt": "1"})
    project.commit({"lib.py": source + "\n", "test_a.py": two_tests("import lib", "lib.get()")})
    record(project)
    assert verdict(project) == "pass"
    project.replace(edited, "1", "2")
    assert_safe(project, spares=None if kind == "ignored module" else IDLE)


def test_a_global_that_one_test_fills_counts_for_those_that_read_it(project, tracer):
    lib = "ITEMS = []\ndef add():\n    ITEMS.append(1)\ndef last():\n    return ITEMS[-1]\n"
    test = "import lib\ndef test_add(): lib.add()\ndef test_last(): assert lib.last() == 1\n"
    project.commit({"lib.py": lib, "test_a.py": test})
    record(project)
    project.replace("lib.py", "(1)", "(2)")
    assert_safe(project, spares=IDLE)


def test_an_endpoint_with_one_test_is_not_taken_for_code_that_runs_once(project, tracer):
    tests = (f"def test_{n}(): frame.serve(lib.{name})\n" for n, name in enumerate("abb"))
    lib = "def a():\n    return 1\ndef b():\n    return 2\n"
    project.commit({"lib.py": lib, "test_a.py": "import frame, lib\n" + "".join(tests)})
    record(project)
    project.replace("lib.py", "1", "3")
    assert selected(project.json("check")) == {"test_a.py::test_0"}


def test_an_ignored_file_counts_for_the_tests_that_list_its_folder(project, site):
    project.write({"out/a": ""})
    project.commit({"test_a.py": two_tests("import os", "len(os.listdir('o' + 'ut'))")})
    record(project)
    project.write({"out/b": ""})
    assert_safe(project, spares=IDLE)


def test_a_deleted_page_counts_for_code_that_names_its_folder(project, site):
    lib = "import os\ndef has(name):\n    return os.path.exists(f'docs/{name}.md')\n"
    project.commit(
        {"lib.py": lib, "docs/a.md": "", "test_a.py": two_tests("import lib", "lib.has('a')")}
    )
    record(project)
    (project.root / "docs/a.md").unlink()
    assert_safe(project, spares=IDLE)


def test_another_active_environment_outdates_the_results(project, site):
    for name in "12":
        about = f"../env{name}/lib/python3/site-packages/frame-{name}.dist-info/METADATA"
        project.write({about: "", f"../env{name}/pyvenv.cfg": "", f"../env{name}/bin/python": ""})
        (project.root / f"../env{name}/bin/python").chmod(0o755)
    first, second = (
        {"PATH": f"{project.root}/../env{it}/bin:{project.env['PATH']}"} for it in "12"
    )
    record(project, env=first)
    assert [verdict(project, env=it) for it in (first, second)] == ["pass", "unknown"]


def test_a_selection_is_not_held_to_the_whole_suites_coverage(project, site):
    lib = "def a():\n    return 1\ndef b():\n    return 2\n"
    tests = "import lib\ndef test_a(): lib.a()\ndef test_b(): lib.b()\n"
    project.commit({"lib.py": lib, "test_a.py": tests})
    project.env["PYTEST_ADDOPTS"] = "--cov=lib --cov-fail-under=100"
    record(project)
    project.replace("lib.py", "1", "3")
    project.run("run", "--affected", "--", *PYTEST)
    assert verdict(project) == "pass"


def test_a_module_that_is_imported_by_a_computed_name_counts(project, site):
    by_name = two_tests("import importlib", "importlib.import_module('li' + 'b').N")
    project.commit({"lib.py": "N = 1\n", "test_a.py": "import lib\n", "test_b.py": by_name})
    record(project)
    project.replace("lib.py", "1", "2")
    assert_safe(project, spares=IDLE)


@pytest.mark.parametrize(
    "value", ["os.getenv('APP_SIZE', '1')", "dict(os.environ).get('APP_SIZE', '1')"]
)
def test_a_variable_counts_for_its_readers_and_only_its_hash_is_kept(project, site, value):
    project.commit({"test_a.py": two_tests("import os", f"int({value}[0])")})
    record(project, env={"APP_SIZE": "1-a-secret", "SHLVL": "1", "OTHER": "1"})
    assert verdict(project, env={"APP_SIZE": "1-a-secret", "SHLVL": "2"}) == "pass"
    project.run("runs", "export", "../runs.gz")
    assert "a-secret" not in project.shell("gzip -dc ../runs.gz").stdout
    project.env["APP_SIZE"] = "2"
    assert_safe(project, spares=IDLE)
    project.commit({"knockon.toml": '[tests]\nignore_variables = ["APP_*"]\n'})
    record(project, env={"APP_SIZE": "1"})
    assert verdict(project) == "pass"


def test_a_variable_that_the_command_sets_counts_too(project, site):
    project.commit({"test_a.py": two_tests("import os", "int(os.environ['SIZE'])")})
    project.run("run", "--", "env", "SIZE=1", *PYTEST)
    assert (
        project.json("run", "--affected", "--", "env", "SIZE=1", *PYTEST)["runs"][0]["passed"] == 0
    )
    project.run("run", "--affected", "--", "env", "SIZE=2", *PYTEST, status=1)


def test_a_server_does_not_compare_its_own_environment(project, site, server):
    project.commit({"test_a.py": two_tests("import os", "int(os.environ['SIZE'])")})
    record(project, env={"SIZE": "1"})
    assert (verdict(project), server.call("check_change").answer["verdict"]) == ("unknown", "pass")


@pytest.mark.parametrize("options", [[], ["--no-coverage"]])
def test_check_notices_an_upgraded_package_and_a_new_env_file(project, site, options):
    project.run("run", *options, "--", *PYTEST)
    (site.root / "frame-1.dist-info").rename(site.root / "frame-2.dist-info")
    assert "site-packages, which changed" in project.run("check").stdout
    project.run("run", *options, "--affected", "--", *PYTEST)
    assert verdict(project) == "pass"
    project.write({".env": ""})
    assert verdict(project) == "unknown"


def test_what_the_tests_write_for_themselves_is_no_input(project, site):
    body = "os.makedirs('out', exist_ok=True); p = pathlib.Path('out/n'); "
    body += "p.write_text(str(os.getpid())); p.read_text()"
    project.commit(
        {"test_a.py": f"import os, pathlib\ndef test_a(): {body}\ndef test_b(): test_a()\n"}
    )
    for options in [], ["-k", "test_b"]:
        record(project, *options)
        assert verdict(project) == "pass"


def test_a_skip_that_the_selection_caused_is_not_believed(project, site):
    second = "def test_second():\n    if not os.path.exists(f'../{os.getpid()}'): pytest.skip()\n"
    project.commit(
        {
            "lib.py": "def get():\n    return 1\n",
            "test_a.py": "import os\ndef test_first(): os.mkdir(f'../{os.getpid()}')\n",
            "test_b.py": f"import lib, os, pytest\n{second}    assert lib.get() == 1\n"
            "def test_any(): lib.get()\n",
        }
    )
    record(project)
    project.replace("lib.py", "1", "2")
    record(project, "test_b.py", "-k", "second or any")
    assert verdict(project) == "unknown"
    runs = project.json("run", "--affected", "--", *PYTEST, status=1)["runs"]
    assert [it["failed"] for it in runs] == [0, 0, 1]


FINDER = """\
import importlib.util, sys
class Finder:
    def find_spec(name, path=None, target=None):
        return importlib.util.spec_from_file_location(name, {!r}) if name == "shop" else None
sys.meta_path.append(Finder)
"""


@pytest.mark.parametrize("install", ["path", "finder"])
@pytest.mark.parametrize("place", ["../second", ".trees/second"])
def test_a_worktrees_tests_load_its_own_code(project, site, install, place):
    started = "subprocess.check_call([sys.executable, '-c', 'import shop; assert shop.N == 1'])"
    test = (
        f"import shop, subprocess, sys\ndef test_a(): assert shop.N == 1\ndef test_b(): {started}\n"
    )
    project.commit(
        {"lib/shop/__init__.py": "N = 1\n", "tests/test_a.py": test, ".gitignore": ".trees"}
    )
    home = project.root / "lib"
    if install == "path":
        project.env["PYTHONPATH"] += f"{os.pathsep}{home}"
    else:
        site.write({"sitecustomize.py": FINDER.format(str(home / "shop/__init__.py"))})
    project.git("worktree", "add", place)
    second = Project(Path(os.path.normpath(project.root / place)), project.env)
    second.replace("lib/shop/__init__.py", "1", "2")
    # Only what git ignores may come from the first checkout.
    project.write({"lib/shop/built.py": "", "lib/shop/old.py": "", ".git/info/exclude": "built.py"})
    second.append(
        "tests/test_a.py", "def test_c(): import shop.built\ndef test_d(): import shop.old\n"
    )
    done = second.run("run", "--", sys.executable, "-m", *PYTEST, status=1)
    assert "3 failed, 2 passed" in done.stdout
    assert "this checkout's code" in done.stderr
    record(project)


def test_a_whole_run_audits_the_selection(project, site):
    # C code reads this file, which no trace shows.
    unseen = "import ctypes\ndef test_a(): assert ctypes.CDLL(None).access(b'../flag', 0)\n"
    project.commit({"test_a.py": unseen, "test_b.py": "def test_b(): pass\n"})
    record(project)
    assert project.json("runs", "list")["audit"]["runs"] == 0
    project.replace("test_b.py", "pass", "assert 0")
    record(project, status=1)
    project.write({"../flag": ""})
    assert "would have left out 1 failing test" in record(project, status=1).stderr
    project.run("runs", "prune")
    audit = project.json("runs", "list")["audit"]
    assert (audit["runs"], audit["missed_tests"]) == (2, ["test_a.py::test_a"])
    assert audit["saved_ms"] <= audit["total_ms"]
    for command in ("runs", "list"), ("doctor",):
        assert (
            "2 whole runs, `--affected` would have missed 1 failure" in project.run(*command).stdout
        )


def test_the_verdict_can_be_the_exit_status(project, site):
    def statuses():
        runs = (project.run("check", "--require", it, status=None) for it in ("pass", "unknown"))
        return [it.returncode for it in runs]

    project.append("test_0.py", "def test_new(): assert 0\n")
    assert statuses() == [1, 0]
    record(project, status=1)
    assert statuses() == [1, 1]
    project.replace("test_0.py", "assert 0", "pass")
    record(project)
    assert statuses() == [0, 0]


def test_a_file_that_is_saved_during_a_plain_run_fails_the_gate(project, site):
    del project.env["PYTHONDONTWRITEBYTECODE"]
    saves = (
        "pathlib.Path('lib.py').write_text('def f(x):\\n    if not x:\\n        raise OSError\\n')"
    )
    test = f"import lib, pathlib\ndef test_a(): lib.f(1); {saves}; open('lib.py').read()\n"
    ignored = "__pycache__\n.coverage\nlcov.info\n"
    project.commit(
        {".gitignore": ignored, "lib.py": "def f(x):\n    a = 1\n    b = 2\n", "test_a.py": test}
    )
    project.spawn([*PYTEST, "--cov=.", "--cov-report=lcov:lcov.info"])
    [file] = project.json("check", "--fail-under", "1", status=1)["coverage"]["files"]
    assert file["stale_lines"] == "2-3"


def test_a_test_that_walks_the_whole_tree_is_not_outdated_by_a_run_or_a_commit(project):
    test = "import os\ndef test_walk():\n    assert list(os.walk('.'))\n"
    project.commit({".gitignore": ".pytest_cache\n", "test_a.py": test, "b.py": ""})
    record(project)
    project.json("check")
    project.git("commit", "--allow-empty", "--message", "Nothing")
    assert selected(project.json("check")) == set()
