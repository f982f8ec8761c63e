"""Runs pytest with the plugin written out, as a container would."""

import json
import os
import sys

# Another environment's Python, with pytest, pytest-xdist and pytest-rerunfailures, can be tried.
PYTHON = os.environ.get("KNOCKON_TEST_PYTHON") or sys.executable
PYTEST = [PYTHON, "-m", "pytest", "-p", "knockon_pytest", "-p", "no:cacheprovider"]


def plug(project, files):
    """Commits `files`, and puts the plugin on the project's PYTHONPATH."""
    project.commit({"pytest.ini": "[pytest]\n"} | files)
    folder = project.root.with_name("plugin")
    project.run("plugin", folder)
    project.env["PYTHONPATH"] = str(folder)


def run_pytest(project, *args, **options):
    return project.spawn([*PYTEST, *args], **options)


def left(project):
    return sorted((project.root / ".knockon/runs").glob("*"))


def written(project, kind):
    """The lines of one kind in the one run file."""
    [file] = left(project)
    lines = map(json.loads, file.read_bytes().splitlines())
    return [line[kind] for line in lines if kind in line]


def written_failures(project):
    """The failures in the one run file, before knockon has seen it."""
    [file] = left(project)
    events = [json.loads(line).get("test", {}) for line in file.read_bytes().splitlines()]
    return [event["failure"] for event in events if "failure" in event]


def failures(project):
    return {it["test_name"]: it for it in project.json("failures", "list")["failures"]}


def only_run(project):
    """The one run in the history, with its counts."""
    [run] = stored_runs(project)
    return run


def stored_runs(project):
    return project.json("runs", "list")["runs"][::-1]
