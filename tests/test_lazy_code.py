"""What runs beneath lazy code counts for its later users, and nothing else does."""

import pytest
from tracing import assert_safe, record

RATES = """\
import queue, threading

def base():
    return 1

def numbers():
    while True:
        yield 2

def serve(asked, answers):
    while asked.get():
        answers.put(3)

def other():
    return 4

_table = {}

def kept(key, find):
    if key not in _table:
        _table[key] = find()
    return _table[key]
"""
# Each runs the code once by itself, so that its lines have been reported, and then for the table.
FIRST = {
    "return 1": "rates.base(); rates.kept('a', rates.base)",
    "yield 2": "it = rates.numbers(); next(it); next(it); rates.kept('a', it.__next__)",
    "put(3)": """\
asked, answers = queue.Queue(), queue.Queue()
    threading.Thread(target=rates.serve, args=(asked, answers)).start()
    def ask():
        asked.put(True)
        return answers.get()
    ask(); ask(); rates.kept('a', ask); asked.put(False)""",
}


def suite(first):
    head = "import queue, threading\nimport rates\n\n"
    later = "def test_later():\n    assert rates.kept('a', int) in (1, 2, 3)\n"
    tests = f"{head}def test_first():\n    {first}\n\n{later}"
    return {"pytest.ini": "", "rates.py": RATES, "test_rates.py": tests}


@pytest.mark.parametrize("line", FIRST)
def test_a_line_that_the_test_had_run_before_counts(installed, line):
    installed.commit(suite(FIRST[line]))
    record(installed)
    installed.replace("rates.py", line, line.translate(str.maketrans("123", "789")))
    assert_safe(installed)


@pytest.mark.parametrize("installed", ["newest"], indirect=True)
def test_what_follows_busy_lazy_code_does_not_count(installed):
    first = "[rates.kept(it, rates.base) for it in ['a', *range(500)]]; assert rates.other() == 4"
    installed.commit(suite(first))
    record(installed)
    installed.replace("rates.py", "return 4", "return 5")
    assert_safe(installed, spares="test_rates.py::test_later")


@pytest.mark.parametrize("installed", ["newest"], indirect=True)
def test_a_closure_that_lazy_code_has_made_is_not_lazy_code(installed):
    cached = "\nimport functools\n@functools.cache\ndef maker():\n    return lambda: 1\n"
    files = suite("rates.maker()(); assert rates.other() == 4")
    later = "\ndef test_made():\n    assert rates.maker()()\n"
    installed.commit(
        files
        | {
            "rates.py": RATES + cached,
            "test_rates.py": files["test_rates.py"].replace("in (1,", "in (0, 1,") + later,
        }
    )
    record(installed)
    installed.replace("rates.py", "return 4", "return 5")
    assert_safe(installed, spares="test_rates.py::test_made")


@pytest.mark.parametrize("kept", [None, "", "[1]", '{"{root}/rates.py": 1}'])
def test_what_is_kept_of_a_file_gives_way_to_an_edit_or_to_damage(project, kept):
    project.commit(suite(FIRST["return 1"]))
    record(project)
    cache = ".knockon/cache/python-analyses.json"
    assert "rates.py" in project.read(cache)
    if kept is None:
        project.write({"rates.py": "\n" * 30 + RATES})
    else:
        project.write({cache: kept.replace("{root}", project.root.as_posix())})
    for _ in range(2):
        record(project)
    project.replace("rates.py", "return 1", "return 7")
    assert_safe(project)
