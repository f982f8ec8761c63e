"""What knockon cannot know widens the selection, or is reported as not known."""

import re

import pytest

from support import by_path, selected, suite

PYTHON_TESTS = {f"tests/test_{name}.py" for name in ("api", "cart", "inventory", "money", "tax")}
WEB_TESTS = {f"web/tests/{name}.test.ts" for name in ("basket", "price", "shipping")}


def reasons(answer):
    return [test["reason"] for test in answer["tests"]["selected"]]


@pytest.mark.parametrize(
    ("path", "runner", "tests"),
    [
        pytest.param("poetry.lock", "pytest", PYTHON_TESTS, id="python lockfile"),
        pytest.param("pyproject.toml", "pytest", PYTHON_TESTS, id="python manifest"),
        pytest.param("tox.ini", "pytest", PYTHON_TESTS, id="python configuration"),
        pytest.param("src/shop/vat_rates.json", "pytest", PYTHON_TESTS, id="data file"),
        pytest.param("src/shop/speedups.c", "pytest", PYTHON_TESTS, id="another language"),
        pytest.param(
            "src/shop/plugin.py", "pytest", PYTHON_TESTS, id="module that no test imports"
        ),
        pytest.param("web/package-lock.json", "vitest", WEB_TESTS, id="npm lockfile"),
        pytest.param("web/package.json", "vitest", WEB_TESTS, id="npm manifest"),
        pytest.param("web/tsconfig.json", "vitest", WEB_TESTS, id="typescript configuration"),
        pytest.param("web/src/plugin.ts", "vitest", WEB_TESTS, id="script that no test imports"),
    ],
)
def test_file_of_unknown_reach_widens_its_suite_and_says_why(shop, path, runner, tests):
    (shop.root / path).touch()
    shop.append(path)
    answer = shop.json("check")
    assert suite(answer, runner)["basis"] == "all"
    assert selected(answer) >= tests
    assert all(path in reason for reason in reasons(answer))
    assert answer["verdict"] == "unknown"
    assert path in shop.run("check").stdout


@pytest.mark.parametrize(
    ("path", "tests"), [("pyproject.toml", PYTHON_TESTS), ("web/package-lock.json", WEB_TESTS)]
)
def test_widening_spares_the_suites_not_concerned(shop, path, tests):
    assert selected(shop.json("check", path)) == tests


def test_conftest_selects_the_tests_below_it(shop):
    below = {"tests/orders/test_refund.py", "tests/orders/bulk/test_pallet.py"}
    shop.commit(dict.fromkeys([*below, "tests/orders/conftest.py"], ""))
    shop.append("tests/orders/conftest.py")
    assert selected(shop.json("check")) == below


def test_what_a_conftest_imports_selects_the_tests_below_it(shop):
    shop.commit(
        {"tests/orders/conftest.py": "import shop.tax\n", "tests/orders/test_refund.py": ""}
    )
    shop.append("src/shop/tax.py")
    importers = {"tests/test_api.py", "tests/test_tax.py"}
    assert selected(shop.json("check")) == importers | {"tests/orders/test_refund.py"}


def test_what_a_setup_file_imports_selects_the_whole_suite(shop):
    shop.commit(
        {
            "web/vitest.config.ts": 'export default { test: { setupFiles: ["./boot.ts"] } };\n',
            "web/boot.ts": 'import "./src/shipping";\n',
        }
    )
    shop.append("web/src/shipping.ts")
    answer = shop.json("check")
    assert selected(answer) == WEB_TESTS
    assert any("web/boot.ts" in reason for reason in reasons(answer))


def test_what_django_settings_import_selects_the_whole_suite(project):
    project.commit(
        {
            "pytest.ini": "[pytest]\nDJANGO_SETTINGS_MODULE = config.settings\n",
            "config/__init__.py": "",
            "config/settings.py": "from config.features import BETA\n",
            "config/features.py": "BETA = False\n",
            "tests/test_features.py": "from config.features import BETA\n",
            "tests/test_views.py": "",
        }
    )
    project.replace("config/features.py", "False", "True")
    assert selected(project.json("check")) == {"tests/test_features.py", "tests/test_views.py"}


def test_documentation_selects_nothing_and_says_so(shop):
    shop.append("README.md", "More words.\n")
    assert selected(shop.json("check")) == set()
    assert "documentation" in shop.run("check").stdout.lower()


def test_a_linter_setting_selects_nothing_and_says_so(shop):
    shop.commit({".flake8": "[flake8]\n"})
    shop.append(".flake8", "max-line-length = 100\n")
    assert selected(shop.json("check")) == set()
    assert "tool settings" in shop.run("check").stdout


def test_documentation_that_a_test_reads_selects_it(shop):
    shop.commit({"tests/test_readme.py": 'import doctest\n\ndoctest.testfile("../README.md")\n'})
    shop.append("README.md", "More words.\n")
    assert "tests/test_readme.py" in selected(shop.json("check"))


def test_import_that_does_not_resolve_is_reported(shop):
    shop.append("web/src/basket.ts", 'import "./vouchers";\n')
    warnings = [(entry["code"], entry.get("path")) for entry in shop.json("check")["warnings"]]
    assert ("unresolved_import", "web/src/basket.ts") in warnings


def test_no_coverage_is_not_known_and_the_hint_gets_it(shop):
    shop.apply("break-cart.patch")
    assert shop.json("check")["coverage"] is None
    text = shop.run("check").stdout
    assert "Verdict unknown" in text
    assert "%" not in text
    hint = re.search(r"(?<=measure it with `)knockon run[^`]*", text)
    assert hint, text
    shop.shell(hint[0], status=1)
    assert shop.json("check")["coverage"]["total"] == 5


def test_no_coverage_does_not_pass_the_gate(shop):
    shop.apply("break-cart.patch")
    assert shop.run("check", "--fail-under", "1", status=None).returncode in (1, 2)


def test_report_older_than_an_edit_does_not_vouch_for_it(shop):
    shop.shell("pytest --cov --cov-report=lcov:lcov.info")
    shop.replace("src/shop/money.py", "+ 50", "+ 49")
    answer = shop.json("check", "--coverage", "lcov.info", "--fail-under", "1", status=1)
    assert answer["coverage"]["covered"] == 0
    assert by_path(answer["coverage"]["files"])["src/shop/money.py"]["stale_lines"] == "3"


def test_passes_older_than_an_edit_do_not_vouch_for_it(shop):
    shop.shell("pytest --junitxml=junit.xml")
    shop.apply("break-cart.patch")
    shop.run("failures", "import", "junit.xml")
    assert shop.json("check")["verdict"] == "unknown"


def test_source_file_that_the_report_lacks_is_unmeasured(broken_shop):
    broken_shop.apply("break-shipping.patch")
    answer = broken_shop.json("check", "--fail-under", "40", status=1)
    assert answer["coverage"]["unmeasured"] == ["web/src/shipping.ts"]


@pytest.mark.parametrize("culprit", ["test_a.py", "test_b.py"])
@pytest.mark.parametrize("options", [["--pending"], ["--test", "test_b.py::test_folder"]])
def test_a_failure_that_needs_other_tests_is_not_overruled_without_them(project, culprit, options):
    files = {"test_a.py": "def test_idle():\n    pass\n", "test_b.py": ""}
    files[culprit] += "import os\ndef test_leave():\n    os.chdir('/')\n"
    files["test_b.py"] += "import os\ndef test_folder():\n    assert os.getcwd() != '/'\n"
    project.commit(files | {".gitignore": ".pytest_cache\n"})
    project.run("run", status=1)
    project.run("run", *options, status=1)
    assert project.json("check")["verdict"] == "fail"
