"""A failure's record: how it is named, kept across runs, and debugged."""

import asyncio
import json
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from mcp import Client, StdioServerParameters

from support import KNOCKON, TIMEOUT

TEST = "tests/test_cart.py::test_total_with_discount"
BROKEN, MENDED = "- self.discount_percent", "- percent_of(subtotal, self.discount_percent)"
AGENT_BYTES = 8500
CASES = """\
import pytest

def test_plain():
    pass

class TestCart:
    def test_method(self):
        pass

@pytest.mark.parametrize("name", ["a.py", "b::c"])
def test_cases(name):
    pass
"""


def client_of(project):
    server = StdioServerParameters(
        command=str(KNOCKON), args=["mcp"], cwd=project.root, env=project.env
    )
    return Client(server)


def ask(project, *calls):
    """Starts a server, makes the calls, and stops it. An error is an answer too."""

    async def session():
        async with asyncio.timeout(TIMEOUT), client_of(project) as client:
            return [await client.call_tool(*call) for call in calls]

    return [json.loads(result.content[0].text) for result in asyncio.run(session())]


def registration(**fields):
    usual = {
        "test_name": "test_plain",
        "file_path": "tests/test_a.py",
        "line_number": 4,
        "error_message": "ValueError: no",
        "traceback": "",
    }
    return "register_pytest_failure", usual | fields


def step(failure_id, analysis, **fields):
    return "debug_with_principle", {"failure_id": failure_id, "analysis": analysis} | fields


def record_pytest(project, status, **options):
    project.shell("pytest --junitxml=junit.xml", status=status, **options)
    project.run("failures", "import", "junit.xml")


def failures(project):
    return project.json("failures", "list")["failures"]


@pytest.fixture
def cases(project):
    project.commit({"tests/test_a.py": CASES})
    return project


@pytest.fixture
def regressed(shop):
    """The shop after a green run, a bad edit and a red run."""
    record_pytest(shop, 0)
    shop.apply("break-cart.patch")
    record_pytest(shop, 1)
    return shop


def test_nine_steps_survive_a_restart_and_only_a_pass_resolves(regressed):
    [failure] = ask(regressed, ("list_failures", {}))[0]["failures"]
    notes = [step(failure["id"], f"finding {number}") for number in range(1, 10)]
    steps = ask(regressed, *notes[:4]) + ask(regressed, *notes[4:])
    assert [it["current_principle"]["number"] for it in steps] == list(range(1, 10))
    assert [it["is_complete"] for it in steps] == [False] * 8 + [True]
    assert {(it["status"], it["verified"]) for it in steps} == {("in_progress", False)}

    understand, reproduce, _, divide, _, trail, *_ = (it["evidence"] for it in steps)
    assert any("def test_total_with_discount" in line for line in understand["source"]["lines"])
    assert divide["changes"]["since"] == "last_pass"
    assert [file["path"] for file in divide["changes"]["files"]] == ["src/shop/cart.py"]
    assert (divide["suspects"][0]["path"], divide["suspects"][0]["line"]) == (
        "src/shop/cart.py",
        22,
    )
    assert [note["analysis"] for note in trail["notes"]][-1] == "finding 1"
    assert all(note["started_at"] <= note["completed_at"] for note in trail["notes"])

    command = reproduce["reproduce"]["command"]
    assert "1 failed in" in regressed.shell(command, status=1).stdout
    regressed.replace("src/shop/cart.py", BROKEN, MENDED)
    regressed.shell(command)
    spare, last = ask(
        regressed, step(failure["id"], "more"), step(failure["id"], "mended", principle_number=9)
    )
    assert spare["code"] == "INVALID_ARGUMENTS"
    assert (last["status"], last["verified"]) == ("resolved", True)
    assert last["evidence"]["changes"]["since"] == "last_failure"

    regressed.replace("src/shop/cart.py", MENDED, BROKEN)
    regressed.shell(command, status=1)
    again = regressed.json("failures", "show", failure["id"])
    assert (again["status"], again["reopened"], again["verified"]) == ("new", 1, False)
    assert (len(again["notes"]), again["next_principle"]["number"]) == (10, 1)
    assert not again["flaky"]


def test_the_command_line_shows_debugs_and_resolves_by_a_short_id(regressed):
    short = failures(regressed)[0]["id"][:8].upper()
    assert "Step 1 of 9: Understand" in regressed.run("failures", "debug", short).stdout
    assert failures(regressed)[0]["status"] == "new"
    assert "Step 2 of 9" in regressed.run("failures", "debug", short, "a\x1b[2Jb").stdout
    text = regressed.run("failures", "show", TEST).stdout
    for part in ("in progress", "Changed since it last passed", "src/shop/cart.py:22", "[2Jb"):
        assert part in text
    assert "\x1b" not in text

    assert not regressed.json("failures", "resolve", short)["verified"]
    assert "resolved by hand" in regressed.run("failures", "show", short).stdout
    assert regressed.json("check")["verdict"] != "pass"


def test_a_flaky_test_is_marked_and_keeps_its_place_in_the_steps(project):
    project.commit({"test_a.py": "import os\ndef test_a():\n    assert 'RAIN' not in os.environ\n"})
    record_pytest(project, 1, env={"RAIN": "1"})
    assert not failures(project)[0]["flaky"]
    project.run("failures", "debug", "test_a.py::test_a", "it reads the environment")
    record_pytest(project, 0)
    assert "flaky" in project.json("failures", "debug", "test_a.py::test_a")["message"]
    record_pytest(project, 1, env={"RAIN": "1"})
    shown = project.json("failures", "show", "test_a.py::test_a")
    assert (shown["flaky"], shown["count"], shown["status"]) == (True, 2, "in_progress")
    assert shown["next_principle"]["number"] == 2


def test_a_pass_on_retry_leaves_a_resolved_flaky_record(project):
    case = '<testcase classname="a" name="b"><flakyFailure message="too slow"/></testcase>'
    project.write({"junit.xml": f"<testsuite>{case}</testsuite>"})
    project.run("failures", "import", "junit.xml")
    [failure] = failures(project)
    assert (failure["status"], failure["flaky"]) == ("resolved", True)
    assert failure["error_message"] == "too slow"


def test_every_spelling_of_a_test_gets_the_name_that_a_report_gives(cases):
    method = "TestCart::test_method"
    spellings = {
        "test_plain": "test_plain",
        "./tests/test_a.py::test_plain": "test_plain",
        "tests\\test_a.py::test_plain": "test_plain",
        "test_a.py::test_plain": "test_plain",
        "test_method": method,
        "TestCart.test_method": method,
        "tests.test_a.TestCart.test_method": method,
        "test_cases[b::c]": "test_cases[b::c]",
        "test_cases[a.py]": "test_cases[a.py]",
        "test_cases": "test_cases",
    }
    absolute = str(cases.root / "tests/test_a.py")
    answers = ask(cases, *(registration(test_name=it, file_path=absolute) for it in spellings))
    assert [it["test_name"] for it in answers] == [
        f"tests/test_a.py::{name}" for name in spellings.values()
    ]
    check = cases.json("check")
    assert (check["verdict"], len(check["failures"])) == ("fail", 5)
    record_pytest(cases, 0)
    assert {it["status"] for it in failures(cases)} == {"resolved"}
    assert cases.json("check", "tests/test_a.py")["verdict"] == "pass"


def test_the_plugin_a_report_and_a_registration_share_one_record(project):
    project.commit(
        {
            "conftest.py": "",
            "cart.py": "def total():\n    raise ValueError('no')\n",
            "tests/test_a.py": "from cart import total\n\ndef test_plain():\n    total()\n",
        }
    )
    project.run("run", "--no-coverage", "--", "pytest", status=1)
    [first] = failures(project)
    record_pytest(project, 1)
    traceback = "tests/test_a.py:4: in test_plain\n    total()\ncart.py:2: in total\n"
    ask(project, registration(file_path="cart.py", line_number=2, traceback=traceback))
    [last] = failures(project)
    assert (last["id"], last["group_id"], last["count"]) == (first["id"], first["group_id"], 3)


def test_a_registration_and_a_recorded_failure_are_both_kept(project):
    test = "tests/test_a.py::test_plain"
    project.commit(
        {
            "conftest.py": "",
            "cart.py": "def total(items):\n    rate = 1\n    return items / rate\n",
            "tests/test_a.py": "from cart import total\n\ndef test_plain():\n    total(3)\n",
        }
    )
    project.run("run", "--", "pytest")
    project.replace("cart.py", "rate = 1", "rate = 0")
    project.run("run", "--", "pytest", status=1)
    recorded, suspects = project.json("failures", "show", test), project.json("check")["suspects"]
    assert (recorded["locals"]["rate"], recorded["suspects"][0]["line"]) == ("0", 2)

    *_, by_tool = ask(
        project,
        registration(error_message="ValueError: first", locals={"seen": "by hand"}),
        registration(error_message="ValueError: second", traceback="as typed"),
        ("get_failure_info", {"failure_id": test}),
    )
    shown = project.json("failures", "show", test)
    for field in ("error_message", "traceback", "frames", "locals", "suspects", "group_id"):
        assert shown[field] == recorded[field]
    assert project.json("check")["suspects"] == suspects
    typed = [(it["error_message"], it["traceback"], it["locals"]) for it in shown["registered"]]
    assert typed == [("second", "as typed", {}), ("first", "", {"seen": "by hand"})]
    assert by_tool["registered"] == shown["registered"]

    project.run("run", "--", "pytest", status=1)
    project.run("runs", "prune", "--keep", "1")
    text = project.run("failures", "show", test).stdout
    for part in ("ZeroDivisionError", "rate = 0", "ValueError: first", "seen = by hand"):
        assert part in text


@pytest.mark.parametrize(
    ("name", "file", "has_run", "nearest"),
    [
        ("test_plian", "tests/test_a.py", False, "test_plain"),
        ("test_plian", "tests/test_a.py", True, "test_plain"),
        ("test_plain", "tests/test_b.py", False, "test_plain"),
        ("TestCrat::test_method", "tests/test_a.py", True, "TestCart::test_method"),
        ("test_cases[a.pi]", "tests/test_a.py", True, "test_cases[a.py]"),
        ("test_case", "tests/test_a.py", True, "test_cases"),
    ],
)
def test_a_name_that_fits_no_test_is_kept_and_does_not_count(cases, name, file, has_run, nearest):
    if has_run:
        cases.run("run", "--", "pytest")
    [made] = ask(cases, registration(test_name=name, file_path=file))
    nearest = f"tests/test_a.py::{nearest}"
    assert made["unknown_test"]["nearest"][0] == nearest
    assert "fits no known test" in made["message"]
    assert f"nearest: {nearest}" in cases.run("failures", "show", made["failureId"]).stdout
    check = cases.json("check", "tests/test_a.py")
    assert (check["verdict"], check["failures"]) == ("pass" if has_run else "unknown", [])
    assert "unknown_test" in [warning["code"] for warning in check["warnings"]]
    cases.run("failures", "resolve", made["failureId"])
    assert cases.json("check", "tests/test_a.py")["verdict"] == check["verdict"]


def test_parameters_that_the_first_run_lacks_stop_counting(cases):
    ask(cases, registration(test_name="test_cases[none]"))
    assert cases.json("check")["verdict"] == "fail"
    cases.run("run", "--", "pytest")
    assert cases.json("check", "tests/test_a.py")["verdict"] == "pass"


def test_an_inherited_test_is_known_from_its_run(project):
    base = "class Base:\n    def test_x(self):\n        pass\n"
    project.commit({"tests/test_a.py": base + "class TestOne(Base):\n    pass\n"})
    project.run("run", "--", "pytest")
    [made] = ask(project, registration(test_name="TestOne::test_x"))
    assert "unknown_test" not in made
    assert project.json("check")["verdict"] == "fail"


def test_eight_processes_register_a_hundred_failures_each(project):
    async def register(process):
        async with asyncio.timeout(TIMEOUT), client_of(project) as client:
            calls = (registration(test_name=f"test_{process}_{n}") for n in range(100))
            return [(await client.call_tool(*call)).structured_content for call in calls]

    async def together():
        return await asyncio.gather(*map(register, range(8)))

    project.write({"tests/test_a.py": CASES})
    given = {answer["failureId"] for answers in asyncio.run(together()) for answer in answers}
    assert len(given) == 800
    assert {it["id"] for it in failures(project)} == given


def test_a_password_in_a_local_is_nowhere_in_the_history(cases):
    [made] = ask(
        cases,
        registration(
            error_message="ValueError: hunter2x was refused",
            traceback="tests/test_a.py:4: in test_plain\n    login('hunter2x', 'n3sted')\n",
            locals={
                "password": "'hunter2x'",
                "pair": ["ann", "hunter2x"],
                "settings": {"db": {"api_key": "n3sted"}},
                "count": 3,
            },
        ),
    )
    cases.run("failures", "debug", made["failureId"], "tried password=hunter2x")
    shown = cases.json("failures", "show", made["failureId"])
    assert (shown["locals"]["password"], shown["locals"]["count"]) == ("[redacted]", "3")
    stored = b"".join(it.read_bytes() for it in cases.root.glob(".knockon/**/*") if it.is_file())
    assert b"was refused" in stored
    for secret in ("hunter2x", "n3sted"):
        assert secret.encode() not in stored
        assert secret not in json.dumps(shown)


def test_a_huge_failure_fits_an_answer(cases):
    huge = registration(
        error_message="ValueError: " + "x " * 50_000,
        traceback="tests/test_a.py:4: in test_plain\n    again()\n" * 2000,
        locals={f"value{n}": "y " * 5000 for n in range(100)},
    )
    name = "tests/test_a.py::test_plain"
    notes = [step(name, "z " * 5000)] * 9
    answers = ask(cases, huge, *notes, ("get_failure_info", {"failure_id": name}))
    assert answers[-1]["omitted"]["notes"] > 0
    assert max(len(json.dumps(it, separators=(",", ":"))) for it in answers) < AGENT_BYTES


def test_bad_input_is_refused_and_saves_nothing(cases):
    name = "tests/test_a.py::test_plain"
    answers = ask(
        cases,
        ("get_failure_info", {"failure_id": "nothing"}),
        registration(),
        step("", "found"),
        step("%", "found"),
        step(name, " \n"),
        step(name, "x" * 20_001),
        step(name, "found", principle_number=10),
        registration(test_name=" "),
        registration(line_number=0),
        registration(label="py3.9"),
        step(name, "found"),
    )
    missing, invalid = ["FAILURE_NOT_FOUND"], ["INVALID_ARGUMENTS"]
    codes = [it["code"] for it in answers if "error" in it]
    assert codes == missing * 3 + invalid * 5 + ["AMBIGUOUS_FAILURE"]
    assert [it["status"] for it in failures(cases)] == ["new", "new"]


GATED = """\
import os, time, cart

def test_total():
    if gate := os.environ.get("GATE"):
        open(gate + ".reached", "w").close()
        while not os.path.exists(gate + ".open"):
            time.sleep(0.05)
    assert cart.total() == 1
"""


@pytest.mark.parametrize(("slow", "quick", "verdict"), [(1, 2, "fail"), (2, 1, "pass")])
def test_a_slow_run_on_older_code_overrules_nothing(project, tmp_path, slow, quick, verdict):
    project.commit({"cart.py": f"def total():\n    return {slow}\n", "test_cart.py": GATED})
    gate, run = tmp_path / "gate", ("run", "--", "pytest")
    with ThreadPoolExecutor() as pool:
        slow_run = pool.submit(project.run, *run, env={"GATE": str(gate)}, status=None)
        while not (gate.with_suffix(".reached").exists() or slow_run.done()):
            time.sleep(0.05)
        project.write({"cart.py": f"def total():\n    return {quick}\n"})
        try:
            project.run(*run, status=None)
        finally:
            gate.with_suffix(".open").touch()
        assert slow_run.result().returncode == (slow != 1)
    assert project.json("check")["verdict"] == verdict
    assert any(it["status"] == "new" for it in failures(project)) == (verdict == "fail")


OLD = """\
import pytest

@pytest.mark.parametrize("size", [1, 0])
def test_old(size):
    assert size

def test_other():
    pass
"""
OLD_TEST = "test_a.py::test_old[0]"
RUN = "knockon run -- pytest"
IMPORT = "pytest --junitxml=junit.xml; knockon failures import junit.xml"


@pytest.mark.parametrize(
    ("old", "new", "record", "is_removed"),
    [
        ("test_old", "test_new", RUN, True),
        ("test_old", "test_new", f"{RUN} -k other", True),
        ("test_old", "test_new", IMPORT, True),
        ("[1, 0]", "[1]", RUN, True),
        ("pass", "...", f"{RUN} -k other", False),
        ("pass", "...", f"{RUN} 'test_a.py::test_old[1]'", False),
        ("pass", "...", IMPORT.replace("pytest", "pytest -k other"), False),
        ("pass", "pass +", RUN, False),
    ],
)
def test_the_failure_of_a_removed_test_closes_with_its_notes(project, old, new, record, is_removed):
    project.commit({"test_a.py": OLD})
    project.shell(RUN, status=1)
    project.run("failures", "debug", OLD_TEST, "it is zero")
    project.replace("test_a.py", old, new)
    project.shell(record, status=None)
    shown = project.json("failures", "show", OLD_TEST)
    expected = ("resolved", True) if is_removed else ("in_progress", None)
    assert (shown["status"], shown.get("removed"), shown["verified"]) == (*expected, False)
    assert [note["analysis"] for note in shown["notes"]] == ["it is zero"]


def test_a_failure_is_closed_only_while_its_file_is_gone(project):
    project.commit({"test_a.py": OLD})
    project.shell(RUN, status=1)
    (project.root / "test_a.py").unlink()
    assert [(it["status"], it["removed"]) for it in failures(project)] == [("resolved", True)]
    assert "removed" in project.run("failures", "list").stdout
    assert project.json("failures", "analyze")["total_failures"] == 0
    project.git("checkout", "test_a.py")
    assert [it["status"] for it in failures(project)] == ["new"]
