"""Edit, ask, run the printed command, import its reports, ask again."""

import re

import pytest

from support import by_path, selected, suite

VITEST_REPORTS = (
    "--coverage --coverage.reporter=lcov --coverage.reportOnFailure "
    "--reporter=junit --outputFile=junit.xml"
)
FAILING_TEST = "tests/test_cart.py::test_total_with_discount"


def printed_command(project, runner):
    command = suite(project.json("check"), runner)["command"]
    assert command in project.run("check").stdout
    return command


def test_python_edit_affects_its_importers_and_selects_their_tests(shop):
    shop.apply("break-cart.patch")
    answer = shop.json("check")
    affected = by_path(answer["affected"])
    assert set(affected) == {"src/shop/api.py", "tests/test_api.py", "tests/test_cart.py"}
    assert affected["src/shop/api.py"]["via"] == "src/shop/cart.py"
    assert selected(answer) == {"tests/test_api.py", "tests/test_cart.py"}
    assert answer["verdict"] == "unknown"


def test_distance_and_via_give_the_way_back_to_the_change(shop):
    test = by_path(shop.json("check", "src/shop/catalog.py")["affected"])["tests/test_cart.py"]
    assert (test["distance"], test["via"]) == (2, "src/shop/cart.py")


def test_printed_pytest_command_runs_the_selection(shop):
    shop.apply("break-cart.patch")
    done = shop.shell(printed_command(shop, "pytest"), status=1)
    assert "1 failed, 4 passed" in done.stdout


def test_python_reports_give_untested_lines_and_a_suspect(broken_shop):
    broken_shop.run("failures", "import", "junit.xml")
    answer = broken_shop.json("check")
    assert answer["verdict"] == "fail"
    assert by_path(answer["coverage"]["files"])["src/shop/cart.py"]["uncovered_lines"] == "25-27"
    assert [answer["coverage"][key] for key in ("covered", "total", "percent")] == [2, 5, 40.0]
    assert [failure["test_name"] for failure in answer["failures"]] == [FAILING_TEST]
    first = answer["suspects"][0]
    assert (first["path"], first["line"]) == ("src/shop/cart.py", 22)
    assert first["function"].endswith("total")


def test_text_gives_all_four_answers(broken_shop):
    broken_shop.run("failures", "import", "junit.xml")
    text = broken_shop.run("check").stdout
    assert "3 other files affected" in text
    assert "knockon run --affected --suite pytest" in text
    assert "src/shop/cart.py:25-27" in text
    assert FAILING_TEST in text
    assert "src/shop/cart.py:22" in text


def test_verdict_passes_once_the_fix_is_tested(broken_shop):
    shop = broken_shop
    shop.run("failures", "import", "junit.xml")
    shop.replace(
        "src/shop/cart.py", "- self.discount_percent", "- subtotal * self.discount_percent // 100"
    )
    assert shop.json("check")["verdict"] != "pass"

    shop.shell(printed_command(shop, "pytest"))
    answer = shop.json("check")
    assert (answer["verdict"], answer["failures"]) == ("pass", [])

    shop.append("src/shop/cart.py", "LIMIT = 99\n")
    assert shop.json("check")["verdict"] == "unknown"


@pytest.mark.usefixtures("vitest")
@pytest.mark.parametrize(
    ("patch", "cwd"), [("break-cart.patch", "."), ("break-shipping.patch", "web")]
)
def test_printed_next_step_makes_the_results_known(shop, patch, cwd):
    shop.apply(patch)
    [run] = re.findall(r"run them with `(.+)`", shop.run("check").stdout)
    shop.shell(run, cwd=cwd, status=1)
    answer = shop.json("check")
    assert answer["verdict"] == "fail"
    assert "no_results" not in [warning["code"] for warning in answer["warnings"]]


def test_failure_caused_by_a_data_file_does_not_clear_the_change(project):
    test = "def test_rate():\n    assert open('rate.json').read() == '1'\n"
    project.commit({"test_rate.py": test, "rate.json": "1"})
    project.write({"rate.json": "2"})
    project.shell("pytest --junitxml=junit.xml", status=1)
    project.run("failures", "import", "junit.xml")
    assert "test_rate.py::test_rate   no suspect found" in project.run("check").stdout


@pytest.mark.parametrize(("threshold", "status"), [("40", 0), ("41", 1)])
def test_only_a_gate_changes_the_exit_status(broken_shop, threshold, status):
    broken_shop.run("failures", "import", "junit.xml")
    broken_shop.run("check", "--fail-under", threshold, status=status)


@pytest.mark.usefixtures("vitest")
def test_printed_vitest_command_runs_the_selection(shop):
    shop.apply("break-shipping.patch")
    answer = shop.json("check")
    assert selected(answer) == {"web/tests/basket.test.ts", "web/tests/shipping.test.ts"}
    cwd = suite(answer, "vitest")["cwd"]
    done = shop.shell(printed_command(shop, "vitest"), cwd=cwd, env={"NO_COLOR": "1"}, status=1)
    assert "1 failed | 2 passed (3)" in done.stdout


@pytest.mark.usefixtures("vitest")
def test_typescript_reports_give_untested_lines_and_a_suspect(shop):
    shop.apply("break-shipping.patch")
    shop.shell(f"npx vitest run {VITEST_REPORTS}", cwd="web", status=1)
    shop.run("failures", "import", "web/junit.xml")
    answer = shop.json("check")
    assert answer["verdict"] == "fail"
    assert by_path(answer["coverage"]["files"])["web/src/shipping.ts"]["uncovered_lines"] == "9-10"
    [failure] = answer["failures"]
    assert failure["test_name"] == "web/tests/shipping.test.ts::shipping::is free from 50 euros"
    first = answer["suspects"][0]
    assert (first["path"], first["line"]) == ("web/src/shipping.ts", 5)
    assert first["function"] == "shippingCost"
