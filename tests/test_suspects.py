"""Suspects come from what real pytest runs did, before and after a change."""

import json

import pytest

PRICES = """\
RATE = 2
UNIT = "kg"


def weigh(items):
    total = 0
    for item in items:
        total += item
    return total


def price(items, member):
    weight = weigh(items)
    if not items:
        return 0
    cost = weight * RATE
    if member:
        cost -= 1
    return cost


def label():
    return UNIT
"""
TESTS = """\
from prices import label, price, weigh

def test_weigh():
    assert weigh([1, 2]) == 3

def test_guest():
    assert price([5], False) == 10

def test_member():
    assert price([5], True) == 9

def test_label():
    assert label() == "kg"
"""
REFACTORINGS = [
    ("total += item", "total = total + item"),
    ("if not items:", "if len(items) == 0:"),
    ("return UNIT", "return str(UNIT)"),
    ('"kg"', '"KG".lower()'),
]


@pytest.fixture
def passing(project):
    project.commit({"prices.py": PRICES, "test_prices.py": TESTS, ".gitignore": "__pycache__\n"})
    run(project, 0)
    return project


def run(project, status=1):
    project.run("run", "--", "pytest", status=status, env={"PYTHONDONTWRITEBYTECODE": "1"})


def suspects(project, *edits):
    for old, new in edits:
        project.replace("prices.py", old, new)
    run(project)
    return project.json("check")["suspects"]


def test_code_that_is_commented_out_is_a_suspect_and_an_edited_comment_is_not(passing):
    passing.replace("prices.py", 'UNIT = "kg"\n\n', 'UNIT = "kg"\n# Metric.\n')
    edit = ("if member:\n        cost -= 1", "# if member:\n    #     cost -= 1")
    [only] = suspects(passing, edit)
    assert (only["line"], only["function"]) == (17, "price")
    assert only["why"].startswith("code was commented out")


@pytest.mark.parametrize(
    ("deleted", "line"), [("import os\n", 1), ("        3,\n", 8)], ids=["import", "item"]
)
def test_a_deleted_import_or_item_is_a_suspect_and_a_deleted_comment_is_not(project, deleted, line):
    code = "import os\n\nA = 1\n# Sizes.\ndef sizes():\n    found = (\n"
    code += "        1,\n        2,\n        3,\n    )\n    return len(found) * len(os.sep)\n"
    test = "from prices import sizes\n\ndef test_sizes():\n    assert sizes() == 3\n"
    project.commit({"prices.py": code, "test_sizes.py": test})
    run(project, 0)
    assert [it["line"] for it in suspects(project, (deleted, ""), ("# Sizes.\n", ""))] == [line]


def test_a_fault_that_is_committed_on_main_is_still_found(passing):
    passing.replace("prices.py", "cost -= 1", "cost -= 2")
    passing.commit()
    assert [it["line"] for it in suspects(passing)] == [18]


def test_each_failure_gets_its_own_suspect(passing):
    suspects(passing, ("cost -= 1", "cost -= 2"), ("return UNIT", "return UNIT * 2"))
    found = {it["test_name"]: it["suspect"]["line"] for it in passing.json("check")["failures"]}
    assert found == {"test_prices.py::test_member": 18, "test_prices.py::test_label": 23}


def test_a_change_that_only_runs_at_import_is_blamed_before_unchanged_lines(project):
    code = "def build():\n    return 2\n\nRATE = build()\n\ndef rate():\n    return RATE\n"
    test = "from prices import rate\n\ndef test_rate():\n    assert rate() == 2\n"
    project.commit({"prices.py": code, "test_rate.py": test})
    run(project, 0)
    assert [it["line"] for it in suspects(project, ("return 2", "return 3"))] == [2]


def test_a_data_file_that_the_test_opens_is_a_suspect(project):
    test = "def test_rate():\n    assert open('rates.csv').read().split()[1] == '2'\n"
    project.commit({"rates.csv": "rate\n2\n", "other.csv": "1\n", "test_rate.py": test})
    run(project, 0)
    project.write({"rates.csv": "rate\n3\n", "other.csv": "2\n"})
    assert [(it["path"], it["line"]) for it in suspects(project)] == [("rates.csv", 2)]


def test_a_failure_its_prompt_and_its_fourth_step_name_the_suspect(passing):
    why = suspects(passing, ("cost -= 1", "cost -= 2"), *REFACTORINGS)[0]["why"]
    test = "test_prices.py::test_member"
    assert passing.json("failures", "show", test)["suspects"][0]["why"] == why
    assert f"prices.py:18  {why}" in passing.json("failures", "prompt", test)["prompt"]
    assert why in json.dumps(passing.json("failures", "debug", test, "--principle", "4"))


def test_each_of_two_faults_is_blamed_for_its_own_failure(project):
    """Beside a test that never passed, whose unchanged lines would fill the list."""
    code = (
        "def slug(text):\n    return text.lower()\n\nHOME = slug('home')\n\n"
        "def double(n):\n    return n * 2\n\n"
        "def old():\n" + "".join(f"    a{n} = {n}\n" for n in range(60))
    )
    tests = (
        "import pytest\nfrom prices import double, old, slug\n\n"
        "def test_slug():\n    assert slug('A') == 'a'\n\n"
        "def test_double():\n    assert double(3) == 6\n\n"
        "def test_old():\n    assert old()\n\n"
        "@pytest.mark.parametrize('n', range(20))\ndef test_zero(n):\n    assert double(0) == 0\n\n"
        "@pytest.mark.parametrize('n', range(150))\ndef test_other(n):\n    assert n >= 0\n"
    )
    project.commit({"prices.py": code, "test_prices.py": tests})
    run(project)
    assert {2, 7} <= {it["line"] for it in suspects(project, ("lower", "upper"), ("* 2", "* 3"))}
    failures = project.json("check")["failures"]
    first = {it["test_name"]: it["suspect"] or it["candidates"][0] for it in failures}
    assert [first[f"test_prices.py::test_{it}"]["line"] for it in ("slug", "double")] == [2, 7]
