"""Compares what `check` selects with what real pytest does."""

import re

from support import selected

PYTEST = ("pytest", "-q", "-p", "no:cacheprovider")


def record(project, *args, **options):
    return project.run("run", "--", *PYTEST, *args, **options)


def failing(project):
    """The tests, and the files that cannot be collected, that fail under plain pytest."""
    done = project.spawn([*PYTEST, "-rfE", "--tb=no", "--continue-on-collection-errors"], status=1)
    return set(re.findall(r"^(?:FAILED|ERROR) (\S+)", done.stdout, re.MULTILINE))


def covers(ids, test):
    return test in ids or test.split("::")[0] in ids


def assert_safe(project, *, spares=None):
    """Some test fails, and each that does is selected. The test `spares` is not."""
    answer = project.json("check")
    ids, broken = selected(answer), failing(project)
    assert broken
    assert {test for test in broken if not covers(ids, test)} == set()
    assert answer["verdict"] != "pass"
    if spares:
        assert not covers(ids, spares)
    return answer
