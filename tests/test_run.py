"""`knockon run` records what real runners report, and never more than they showed."""

import json
import re
import sys

import pytest

from support import PYTEST_REPORTS, by_path

MIXED = """\
import pytest

@pytest.mark.parametrize("n", range(7))
def test_even(n):
    assert n % 2 == 0

@pytest.mark.skip
def test_later():
    pass
"""
CASE = '<testcase classname="a" name="{}">{}</testcase>'
PASSING = f"<testsuite>{CASE.format('good', '')}</testsuite>"
FAILING = f"<testsuite>{CASE.format('bad', '<failure/>')}</testsuite>"


def recorded(project, *args, **options):
    [run] = project.json("run", *args, **options)["runs"]
    return run


def codes(run):
    return [warning["code"] for warning in run["warnings"]]


def counts(run):
    return {word: run[word] for word in ("passed", "failed", "skipped") if run[word]}


def own_counts(summary):
    return {word: int(n) for n, word in re.findall(r"(\d+) (passed|failed|skipped)", summary)}


def writing(files, status=0):
    """A command that is no known runner, and writes `{path: text}`."""
    script = (
        "import json, pathlib, sys\n"
        "for name, text in json.loads(sys.argv[1]).items():\n"
        "    pathlib.Path(name).parent.mkdir(parents=True, exist_ok=True)\n"
        "    pathlib.Path(name).write_bytes(text.encode())\n"
        f"sys.exit({status})"
    )
    return ["--", sys.executable, "-c", script, json.dumps(files)]


@pytest.mark.parametrize("command", ["pytest", "python -m pytest", "pytest -n 2"])
def test_counts_are_those_of_pytest(project, command):
    project.commit({"test_mixed.py": MIXED})
    done = project.run("--json", "run", "--", *command.split(), status=1)
    [run] = json.loads(done.stdout)["runs"]
    [summary] = re.findall(r"^=+ (.*) in [\d.]+s", done.stderr, re.MULTILINE)
    assert counts(run) == own_counts(summary) == {"passed": 4, "failed": 3, "skipped": 1}
    assert run["complete"]
    assert project.git("status", "--porcelain") == ""


@pytest.mark.usefixtures("vitest")
def test_counts_are_those_of_vitest_and_its_coverage_is_recorded(shop):
    shop.apply("break-shipping.patch")
    options = {"cwd": "web", "status": 1, "env": {"NO_COLOR": "1"}}
    done = shop.run("--json", "run", "--", "npx", "vitest", "run", **options)
    [run] = json.loads(done.stdout)["runs"]
    [summary] = re.findall(r"^ +Tests +(.*)", done.stderr, re.MULTILINE)
    assert counts(run) == own_counts(summary)
    answer = shop.json("check")
    assert answer["verdict"] == "fail"
    assert by_path(answer["coverage"]["files"])["web/src/shipping.ts"]["covered_lines"]


@pytest.mark.usefixtures("vitest")
def test_with_no_command_every_suite_runs_though_one_fails(shop):
    shop.apply("break-cart.patch")
    answer = shop.json("run", "--no-coverage", cwd="src", status=1)
    runs = [(run["suite"], run["status"], run["complete"]) for run in answer["runs"]]
    assert runs == [("pytest", 1, True), ("vitest:web", 0, True)]
    assert shop.json("check")["coverage"] is None


def test_green_run_resolves_the_failure_under_its_label_only(shop):
    shop.apply("break-cart.patch")
    shop.run("run", "--label", "old", "--", "pytest", status=1)
    assert shop.json("check")["verdict"] == "fail"
    shop.git("checkout", ".")
    shop.append("src/shop/cart.py", "LIMIT = 99\n")
    assert recorded(shop, "--suite", "pytest")["resolved"] == 0
    assert "1 failure resolved" in shop.run("run", "--label", "old", "--suite", "pytest").stderr
    answer = shop.json("check")
    assert (answer["verdict"], answer["failures"]) == ("pass", [])
    assert not any(run["assumed"] for run in answer["evidence"])


def test_coverage_that_pytest_wrote_follows_later_edits(shop):
    shop.apply("break-cart.patch")
    run = recorded(shop, "--", "pytest", *PYTEST_REPORTS.split(), "--cov-report=xml", status=1)
    assert run["failed"] == 1
    shop.write({"src/shop/cart.py": "# Moved down.\n" + shop.read("src/shop/cart.py")})
    [file] = shop.json("check")["coverage"]["files"]
    assert file["uncovered_lines"] == "26-28"


def test_pytest_behind_a_script_is_recorded_once(project):
    script = "import os\nos.system('pytest --junitxml=out/r.xml')\n"
    project.commit({"test_mixed.py": MIXED, "all.py": script})
    run = recorded(project, "--", "python", "all.py")
    assert counts(run) == {"passed": 4, "failed": 3, "skipped": 1}
    assert project.json("check")["changed"] == []


@pytest.mark.parametrize(
    "ending",
    ["import os; os._exit(0)", "raise KeyboardInterrupt", "import pytest; pytest.exit('', 0)"],
)
def test_run_that_is_cut_short_is_no_pass(shop, ending):
    shop.commit({"tests/test_zz.py": f"def test_end():\n    {ending}\n"})
    shop.append("src/shop/tax.py", "LIMIT = 99\n")
    run = recorded(shop, "--", "pytest", status=None)
    assert (run["complete"], run["passed"] > 0) == (False, True)
    answer = shop.json("check")
    assert (answer["verdict"], answer["evidence"][0]["complete"]) == ("unknown", False)


def test_bad_status_with_no_failing_test_is_no_pass(shop):
    shop.append("src/shop/tax.py", "LIMIT = 99\n")
    script = "import os, sys; os.system('pytest'); sys.exit(3)"
    done = shop.run("run", "--", "python", "-c", script, status=3)
    assert "exited with status 3, though no test failed" in done.stderr
    assert shop.json("check")["verdict"] == "unknown"
    shop.run("run", "--", "pytest")
    assert shop.json("check")["verdict"] == "pass"


def test_file_edited_and_put_back_during_the_run_is_not_vouched_for(shop):
    edit = (
        "import pathlib\n\ndef test_edit():\n"
        "    file = pathlib.Path('src/shop/' + 'tax' + '.py')\n"
        "    text = file.read_bytes()\n    file.write_bytes(b'')\n    file.write_bytes(text)\n"
    )
    shop.commit({"tests/test_zz.py": edit})
    shop.append("src/shop/tax.py", "LIMIT = 99\n")
    run = recorded(shop, "--", "pytest", *PYTEST_REPORTS.split())
    assert "edited_during_run" in codes(run)
    answer = shop.json("check")
    assert (answer["verdict"], answer["coverage"]["covered"]) == ("unknown", 0)


def test_reports_of_any_command_are_picked_up_from_ignored_folders(project):
    project.commit({".gitignore": "build/\n", "a.py": "x = 1\n", "build/old.xml": FAILING})
    files = {
        "build/deep/TEST-a.XML": "\ufeff\r\n" + PASSING,
        "build/none.xml": "<testsuite/>",
        "build/pom.xml": "<project/>",
        "build/c.info": "SF:a.py\nDA:1,1\nend_of_record\n",
        "node_modules/x/junit.xml": FAILING,
    }
    run = recorded(project, *writing(files))
    assert (counts(run), run["measured_files"], run["complete"]) == ({"passed": 1}, 1, True)
    assert recorded(project, "--no-coverage", *writing(files))["measured_files"] == 0


def test_report_outside_the_project_is_read_when_the_command_names_it(project):
    script = f"import sys; open(sys.argv[1][6:], 'w').write({PASSING!r})"
    assert recorded(project, "--", "python", "-c", script, "--out=../r.xml")["passed"] == 1


def test_command_that_writes_no_report_records_nothing_and_says_so(project):
    project.write({"junit.xml": PASSING})
    done = project.run("run", *writing({}))
    assert "nothing was recorded" in done.stderr
    assert "wrote no test report" in done.stderr
    assert "pytest ran no test" in project.run("run", "--", "pytest", "--version").stderr


@pytest.mark.parametrize("broken", ["", PASSING[:-5]])
def test_broken_report_makes_the_run_incomplete(project, broken):
    run = recorded(project, *writing({"a.xml": PASSING, "junit.xml": broken}))
    assert (run["passed"], run["complete"]) == (1, False)
    assert "junit.xml is" in run["warnings"][-1]["message"]


@pytest.mark.parametrize("files", [{".knockon": ""}, {"knockon.toml": "[oops"}])
@pytest.mark.parametrize("status", [0, 7])
def test_failure_to_record_is_loud_and_keeps_the_status(project, files, status):
    project.write(files)
    done = project.run("run", *writing({"junit.xml": PASSING}, status), status=status)
    assert "error: knockon did not record this run" in done.stderr
    assert project.read("junit.xml") == PASSING


def test_what_cannot_start_is_an_error_with_a_next_step(shop):
    assert "vitest:web" in shop.run("run", "--suite", "vitest", status=2).stderr
    assert "starts no shell" in shop.run("run", "--", "pytest -q", status=2).stderr
    run = recorded(shop, "--", "no-such-runner", status=2)
    assert (run["status"], run["error"]["code"]) == (None, "COMMAND_NOT_STARTED")


def test_project_without_a_suite_asks_for_a_command(project):
    assert project.json("run", status=2)["code"] == "NO_SUITE"


@pytest.mark.parametrize("crash", ["raise OSError", "os.abort()"])
def test_crash_puts_an_earlier_pass_on_the_same_content_in_doubt(project, crash):
    conftest = f"import os\nif os.environ.get('CRASH'):\n    {crash}\n"
    project.commit({"conftest.py": conftest, "test_a.py": "def test_a():\n    pass\n"})
    project.append("test_a.py", "LIMIT = 99\n")
    project.run("run", "--", "pytest")
    project.run("run", "--", "pytest", env={"CRASH": "1"}, status=None)
    answer = project.json("check")
    assert (answer["verdict"], "crashed_run" in codes(answer)) == ("unknown", True)
    project.run("run", "--", "pytest")
    assert project.json("check")["verdict"] == "pass"
