"""`knockon tests`, `find_tests`, and what an agent gets of `check_change`."""

import json

import pytest
from talking import answer, talk

FILES = {
    ".gitignore": ".pytest_cache\n",
    "rates.py": """\
LIMIT = 30


class Rates:
    def fee(self, kg):
        if kg > LIMIT:
            return 99
        return kg * 2


def unused():
    return 0
""",
    "order.py": "from rates import Rates\n\n\ndef total():\n    return Rates().fee(1) + 1\n",
    "test_rates.py": """\
from rates import Rates


def test_light():
    assert Rates().fee(1) == 2


def test_heavy():
    assert Rates().fee(50) == 99


def test_idle():
    pass
""",
    "test_an_order.py": "from order import total\n\n\ndef test_total():\n    assert total() == 3\n",
}
LIGHT, HEAVY = "test_rates.py::test_light", "test_rates.py::test_heavy"
TOTAL, BY_FILES = "test_an_order.py::test_total", ["test_rates.py", "test_an_order.py"]


def found(project, target):
    answer = project.json("tests", target)
    return answer["basis"], [it["id"] for it in answer["tests"]]


def test_imports_answer_until_there_are_traces(project):
    project.commit(FILES)
    assert found(project, "fee") == ("imports", BY_FILES)
    assert "which may not run it" in project.run("tests", "fee").stdout
    project.run("run")
    for target in (
        "fee",
        "Rates.fee",
        "rates.Rates.fee()",
        "rates.py::fee",
        "rates.py:5",
        "rates.py",
    ):
        assert found(project, target) == ("traces", [HEAVY, LIGHT, TOTAL]), target
    assert found(project, "rates.py:7") == ("traces", [HEAVY])
    assert found(project, "unused") == ("traces", [])
    assert found(project, "rates.py:1") == ("imports", BY_FILES)

    [command] = project.json("tests", "rates.py:8")["commands"]
    assert "recorded 2 passed" in project.shell(command["command"]).stderr
    project.replace("rates.py", "LIMIT = 30", "# Kilograms.\nLIMIT = 30")
    project.replace("rates.py", "return 99", "return 90 + 9")
    assert found(project, "rates.py:8") == ("traces", [HEAVY])


@pytest.mark.parametrize(
    ("target", "error"),
    [
        ("nothing", "no file or function"),
        ("", "no file or function"),
        ("rates.py:0", "has no line 0"),
        ("rates.py:99999999999", "has no line"),
        ("../rates.py:1", "no file or function"),
    ],
)
def test_a_target_that_does_not_exist(project, target, error):
    project.commit(FILES)
    assert error in project.json("tests", target, status=2)["error"]


@pytest.mark.isolated
def test_an_agent_gets_the_verdict_the_failures_and_the_next_command_first(project):
    users = {f"user_with_a_long_name_{it}.py": "import rates\n" for it in range(60)}
    project.commit(FILES | users)
    project.run("run")
    project.replace("rates.py", "kg * 2", "kg * 3")
    project.replace("rates.py", "return 99", "return 98")
    project.append("rates.py", "\n\ndef new():\n    return 1\n")

    async def session(client):
        before = await answer(client, "check_change")
        project.shell(before["next"], status=1)
        after, full = [await answer(client, "check_change", **it) for it in ({}, {"limit": 100})]
        return before, after, full, await answer(client, "find_tests", target="total")

    before, after, full, tests = talk(project, session)
    assert [(it["name"], it["tests"]) for it in before["functions"]] == [
        ("Rates.fee", 3),
        ("new", None),
    ]
    assert list(after)[:3] == ["verdict", "failures", "next"]
    assert len(json.dumps(after, separators=(",", ":"))) <= 2500
    assert {it["test_name"] for it in after["failures"]} == {LIGHT, HEAVY, TOTAL}
    assert len(after["affected"]) + after["omitted"]["affected"] == len(full["affected"]) == 63
    assert "limit" in after["more"]
    assert [it["id"] for it in tests["tests"]] == [TOTAL]


def test_a_test_file_that_is_traced_in_part_or_edited_since_goes_by_imports(project):
    project.commit(FILES)
    project.run("run", "--", "pytest", LIGHT)
    assert "test_rates.py" in found(project, "rates.py:7")[1]
    project.run("run")
    project.replace("test_rates.py", "test_heavy", "test_very_heavy")
    assert found(project, "rates.py:7")[1] == ["test_rates.py"]


def test_later_callers_of_a_cached_function_are_not_left_out(project):
    cached = "from functools import cache\n\n@cache\ndef rate():\n    return 2\n"
    tests = "".join(f"def test_{it}():\n    assert rates.rate()\n" for it in "ab")
    project.commit({"rates.py": cached, "test_rates.py": "import rates\n" + tests})
    project.run("run")
    assert found(project, "rate") == ("imports", ["test_rates.py"])


def test_named_tests_run_alone_and_pass_nothing_else(project):
    project.commit(FILES)
    project.run("run")
    project.replace("rates.py", "kg > LIMIT", "LIMIT < kg")
    assert project.json("run", "--test", LIGHT)["runs"][0]["passed"] == 1
    assert project.json("check")["verdict"] == "unknown"
    assert project.json("run", "--test", HEAVY, "--test=test_an_order.py")["runs"][0]["passed"] == 2
    assert project.json("check")["verdict"] == "pass"
    for unknown in "test_rates.py::test_l", "rates.py", "":
        assert project.json("run", "--test", unknown, status=2)["code"] == "UNKNOWN_TEST"


def test_listed_outcomes_are_those_that_hold_for_todays_files(project, server):
    def listed():
        files = server.call("list_tests").answer["files"]
        return {it["id"]: (it["outcome"], it["holds"]) for file in files for it in file["tests"]}

    project.commit(FILES)
    project.run("run")
    before = listed()
    project.replace("rates.py", "return 99", "return 98")
    project.append("test_rates.py", "def test_new():\n    assert 0\n")
    assert listed()[HEAVY] == ("passed", False)
    project.run("run", status=1)
    assert listed()[HEAVY] == listed()["test_rates.py::test_new"] == ("failed", True)
    project.git("checkout", ".")
    assert listed()[HEAVY] == ("passed", True)
    project.run("run", "--pending")
    assert listed() == before
    project.append("rates.py", "import nowhere\n")
    project.run("run", "--test", LIGHT, status=None)
    assert listed()[LIGHT] == ("passed", False)
