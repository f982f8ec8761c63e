"""A warning that names a command goes away once that command has run."""

import os
import re
from pathlib import Path

import pytest
from manual import DOCS
from talking import answer, talk

from support import PYTEST_REPORTS, ROOT, need

TABLE = re.findall(
    r"^\| (`\w.*?) \|.*\| (.*) \|$",
    (DOCS / "reference/warnings.md").read_text("utf-8"),
    re.MULTILINE,
)
ADVICE = {code: advice for codes, advice in TABLE for code in re.findall(r"`(\w+)`", codes)}
CART = "src/shop/cart.py"
SCENARIOS = []


def scenario(code):
    """The function brings the warning about, and gives the arguments that show it."""

    def add(function):
        SCENARIOS.append(pytest.param(code, function, id=function.__name__))
        return function

    return add


def harmless_edit(shop):
    shop.replace(CART, "+= quantity", "+= quantity + 0")


@scenario("no_results")
def tests_that_have_not_run(shop):
    harmless_edit(shop)
    return ["check"]


@scenario("no_results")
def tests_that_have_not_run_since_another_base(shop):
    harmless_edit(shop)
    shop.commit()
    return ["check", "--base", "HEAD~1"]


@scenario("no_results")
def tests_of_a_named_file(shop):
    return ["check", CART]


@scenario("no_results")
def tests_that_ran_under_a_filter(shop):
    harmless_edit(shop)
    shop.run("run", "--", "pytest", "-k", "discount")
    return ["check"]


@scenario("no_results")
def a_suite_with_a_command_of_its_own(shop):
    suite = '[[suites]]\nname = "own"\ntests = ["own/"]\ncommand = ["sh", "own/test.sh"]\n'
    shop.commit({"knockon.toml": suite, "own/test.sh": "true\n"})
    shop.run("run", "--suite", "pytest")
    shop.append("own/test.sh", "true\n")
    shop.run("run", "--affected", "--suite", "pytest")
    shop.run("run", "--affected", "--suite", "vitest:web")
    return ["check"]


@scenario("no_coverage")
def no_run_at_all(shop):
    harmless_edit(shop)
    return ["check"]


@scenario("no_coverage")
def a_run_without_coverage(shop):
    harmless_edit(shop)
    shop.run("run", "--no-coverage", "--", "pytest")
    return ["check"]


@scenario("no_coverage")
def a_crate_with_no_run(shop):
    need("cargo")
    shop.env["RUSTUP_HOME"] = os.environ.get("RUSTUP_HOME", str(Path.home() / ".rustup"))
    shop.append(".gitignore", "target\nCargo.lock\n")
    shop.commit(
        {
            "till/Cargo.toml": '[package]\nname = "till"\nversion = "0.1.0"\nedition = "2021"\n',
            "till/src/lib.rs": "pub fn one() {}\n#[test]\nfn runs() {\n    one();\n}\n",
        }
    )
    return ["check", "till/src/lib.rs"]


@scenario("crashed_run")
def a_crash(shop):
    harmless_edit(shop)
    shop.run("run", "--", "pytest")
    crash = "import os\n\n\ndef pytest_sessionstart():\n    os._exit(3)\n"
    (shop.root.parent / "crash.py").write_text(crash)
    env = {"PYTHONPATH": str(shop.root.parent)}
    shop.run("run", "--", "pytest", "-p", "crash", env=env, status=3)
    return ["check"]


@scenario("suite_not_run")
def another_affected_suite(shop):
    harmless_edit(shop)
    shop.append("web/src/price.ts", "export const cent = 1;\n")
    return ["run", "--pending", "--", "pytest"]


@scenario("unknown_test")
def a_failure_under_a_wrong_name(shop):
    failure = {"test_name": "test_totl", "file_path": "tests/test_cart.py", "line_number": 3}
    failure |= {"error_message": "no", "traceback": ""}
    talk(shop, lambda client: answer(client, "register_pytest_failure", **failure))
    return ["check"]


@scenario("report_predates_checkout")
def a_report_from_an_earlier_job(shop):
    harmless_edit(shop)
    shop.shell(f"pytest {PYTEST_REPORTS} && touch -t 200001010000 lcov.info")
    return ["check"]


@scenario("selection_by_imports")
def a_file_that_never_ran_traced(shop):
    shop.run("run", "--no-coverage", "--", "pytest")
    shop.run("run", "--", "pytest", "tests/test_cart.py")
    harmless_edit(shop)
    return ["check"]


@scenario("by_imports")
def code_that_no_trace_has_seen(shop):
    return ["tests", "Cart.total"]


@scenario("shallow_clone")
def a_shallow_clone(shop):
    shop.commit({"notes.txt": "more\n"})
    origin = shop.root.with_name("origin")
    shop.root.rename(origin)
    shop.root.mkdir()
    shop.git("clone", "--depth", "1", origin.as_uri(), ".")
    return ["graph", "hotspots"]


def damage_the_index(shop):
    shop.shell(f"echo Sums. | knockon artifacts save {CART} --type summary")
    shop.append(".artifacts/.index.json", "<<<<<<< HEAD\n")


@scenario("damaged_artifact_index")
def a_damaged_index(shop):
    damage_the_index(shop)
    return ["artifacts", "list"]


@scenario("artifacts_unknown")
def a_damaged_index_in_check(shop):
    damage_the_index(shop)
    return ["check"]


@scenario("unindexed_artifacts")
def a_document_that_was_added_by_hand(shop):
    shop.write({f".artifacts/{CART}/notes.md": "Notes.\n"})
    return ["check"]


@pytest.mark.parametrize(("code", "bring_about"), SCENARIOS)
def test_the_command_makes_the_warning_go(shop, vitest, code, bring_about):
    arguments = bring_about(shop)

    # From a subfolder, where a path that starts at the root would be wrong.
    cwd = "." if "run" in arguments else "src"
    arguments = [f"../{it}" if cwd == "src" and "/" in it else it for it in arguments]

    def messages():
        warnings = shop.json(*arguments, cwd=cwd).get("warnings", [])
        return [warning["message"] for warning in warnings if warning["code"] == code]

    assert messages()
    for message in messages():
        [command] = re.findall(r"`([^`]+)`", message)
        assert command.split()[0] == ADVICE[code].strip("`").split()[0]
        shop.shell(command, cwd=cwd)
    assert not messages()


def test_each_warning_with_a_command_has_a_scenario():
    with_command = {code for code, advice in ADVICE.items() if advice.startswith("`")}
    assert {scenario.values[0] for scenario in SCENARIOS} == with_command


def test_the_manual_lists_every_warning():
    sources = [it.read_text("utf-8") for it in ROOT.glob("crates/*/src/**/*.rs")]
    codes = re.findall(r'(?:Warning::new|(?:self|findings)\.warn)\(\s*"(\w+)"', "".join(sources))
    assert set(codes) == ADVICE.keys()


def test_no_run_is_advised_where_it_would_not_help(shop):
    """No test loads the file, so no run could trace it."""
    shop.commit({"src/shop/spare.py": "def spare():\n    return 1\n"})
    [warning] = shop.json("tests", "spare")["warnings"]
    assert "`" not in warning["message"]


def test_a_selection_that_passed_with_a_skip_is_not_said_to_need_a_run(project):
    tests = (
        "import pytest\n\nimport lib\n\n\ndef test_one():\n    assert lib.one()\n\n\n"
        "def test_two():\n    lib.one()\n    pytest.skip()\n\n\ndef test_else():\n    pass\n"
    )
    project.commit({"lib.py": "def one():\n    return 1\n", "test_lib.py": tests})
    project.run("run")
    project.replace("lib.py", "1", "2")
    project.run("run", "--affected")
    assert "Passed the selected 2 of 3 tests, with 1 skipped:" in project.run("check").stdout


@pytest.mark.parametrize(
    ("body", "variables", "cause"),
    [
        ("os.environ.get('MODE')", {"MODE": "fast"}, "the environment variable MODE"),
        ("open('out.txt', 'a').write('x'); open('out.txt').read()", {}, "out.txt"),
    ],
)
def test_a_run_that_does_not_count_is_explained(project, body, variables, cause):
    test = f"import os\n\nimport lib\n\n\ndef test_it():\n    {body}\n    assert lib.one()\n"
    project.commit({"lib.py": "def one():\n    return 1\n", "test_lib.py": test, "out.txt": ""})

    def messages():
        warnings = project.json("check")["warnings"]
        return [it["message"] for it in warnings if it["code"] == "result_not_counted"]

    project.run("run", env=variables)
    project.replace("lib.py", "1", "2")
    assert not messages()
    project.run("run", "--affected", env=variables)
    [message] = messages()
    assert cause in message


def test_a_lockfile_does_not_count_as_reading_a_variable(shop, vitest):
    shop.replace("web/package-lock.json", '"name": "shop-web"', '"name": "shop-web", "x": "a/QZ+b"')
    shop.commit()
    shop.run("run", "--no-coverage", env={"QZ": "1"})
    assert shop.json("check")["verdict"] == "pass"
