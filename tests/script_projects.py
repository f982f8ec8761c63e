"""Compares what knockon selects of JavaScript tests with what the plain suite does."""

import json
import shutil

from tracing import covers

from support import selected


def package(script, **more):
    manifest = {"name": "depot", "version": "1.0.0", "scripts": {"test": script}} | more
    return {"package.json": json.dumps(manifest, indent=1)}


def failing(project):
    """What fails when all tests run untraced. The history stays as it was."""
    history, aside = project.root / ".knockon", project.root.with_name("history")
    history.rename(aside)
    project.run("run", "--no-coverage", status=None)
    found = {it["test_name"] for it in project.json("failures", "list")["failures"]}
    shutil.rmtree(history)
    aside.rename(history)
    return found


def names(ids):
    return {it.split("::")[-1] for it in ids}


def chosen(project):
    """The titles of the selected tests, and the paths of the files that are selected as such."""
    return names(selected(project.json("check")))


def assert_caught(project, *, spares=()):
    """Some test fails, and `--affected` finds each that does. It runs none of `spares`."""
    answer, broken = project.json("check"), failing(project)
    assert broken
    assert answer["verdict"] != "pass"
    assert {it for it in broken if "::" in it and not covers(selected(answer), it)} == set()
    assert names(selected(answer)) & set(spares) == set()
    assert project.run("run", "--affected", status=None).returncode != 0
    assert project.json("check", status=None)["verdict"] == "fail"


def ran(project, *arguments, status=0):
    """How many tests passed and failed in the first command. Steps follow it."""
    run = project.json("run", *arguments, status=status)["runs"][0]
    return run["passed"] or 0, run["failed"] or 0
