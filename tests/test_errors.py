"""Bad input gives status 2 and one message, with the cause and the next step."""

import json
from datetime import datetime

import pytest

CASES = [
    pytest.param(["check", "src/shop/crat.py"], "crat.py", id="missing path"),
    pytest.param(["check", "../outside.py"], "outside.py", id="path outside the root"),
    pytest.param(["check", "--base", "mian"], "mian", id="unknown revision"),
    pytest.param(["--root", "nowhere", "check"], "nowhere", id="missing root"),
    pytest.param(["check", "--coverage", "none.info"], "none.info", id="missing coverage"),
    pytest.param(["check", "--coverage", "page.html"], "page.html", id="page as coverage"),
    pytest.param(["coverage", "files", "--report", "empty"], "empty", id="empty coverage"),
    pytest.param(["coverage", "files"], "coverage", id="no coverage anywhere"),
    pytest.param(["failures", "import", "none.xml"], "none.xml", id="missing report"),
    pytest.param(["failures", "import", "page.html"], "page.html", id="page as report"),
    pytest.param(["failures", "import", "cut.xml"], "cut.xml", id="truncated report"),
    pytest.param(["failures", "import", "src"], "src", id="folder as report"),
]


@pytest.fixture(autouse=True)
def _bad_files(shop):
    shop.write(
        {
            "../outside.py": "",
            "page.html": "<!DOCTYPE html>\n<html><body>Not found</body></html>\n",
            "empty": "",
            "cut.xml": '<testsuite><testcase classname="a" name="b"/><testcase classname="a" na',
        }
    )


@pytest.mark.parametrize(("args", "cause"), CASES)
def test_text_error_names_the_cause_and_the_next_step(shop, args, cause):
    done = shop.run(*args, status=2)
    assert done.stdout == ""
    assert done.stderr.startswith("error: ")
    assert done.stderr.count("error: ") == 1
    message, _, help_text = done.stderr.partition("help: ")
    assert cause in message
    assert help_text.strip()


@pytest.mark.parametrize(("args", "cause"), CASES)
def test_json_error_is_on_stdout_too(shop, args, cause):
    done = shop.run("--json", *args, status=2)
    error = json.loads(done.stdout)
    assert cause in error["error"]
    assert cause in done.stderr
    assert error["code"]
    assert datetime.fromisoformat(error["timestamp"]).tzinfo


def test_unknown_option_is_named(shop):
    assert "--bse" in shop.run("check", "--bse", "main", status=2).stderr
