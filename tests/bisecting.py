"""Runs `knockon bisect`, and holds its answer against git and the plain suite."""

import hashlib
from pathlib import Path


def break_after_pass(project, files, edit, *command):
    """Commits `files` and records their pass, then makes `edit` and records the failure."""
    temporary = project.root.with_name("temporary")
    temporary.mkdir(exist_ok=True)
    project.env["TMPDIR"] = str(temporary)
    project.commit(files)
    project.run("run", *command)
    edit() if callable(edit) else project.write(edit)
    assert project.run("run", *command, status=None).returncode != 0


def state(project):
    """Of every file in the project, git's and the history among them, but not of caches."""
    skipped = {"cache", "node_modules", "target", "scratch.lock"}
    files = (it for it in project.root.rglob("*") if it.is_file())
    files = (it for it in files if skipped.isdisjoint(it.relative_to(project.root).parts))
    return {
        it: (hashlib.sha256(it.read_bytes()).hexdigest(), it.stat().st_mtime_ns)
        for it in files
        if it.suffix not in {".db-wal", ".db-shm"}
    }


def copies(project):
    return list(Path(project.env["TMPDIR"]).glob("knockon-*"))


def bisect(project, *arguments):
    """The answer, which must leave nothing changed or behind."""
    before = state(project)
    answer = project.json("bisect", *arguments)
    assert (state(project), copies(project)) == (before, [])
    return answer


def lines(cause):
    return {edit["path"]: edit["lines"] for edit in cause["edits"]}


def undo(project, *causes):
    for cause in causes:
        patch = project.root.with_name("undo.patch")
        patch.write_bytes(cause["patch"].encode())
        project.git("apply", patch)


def assert_proven(project, expected, *command):
    """There is one cause, with these lines, and the suite passes once git applies its patch."""
    [cause] = bisect(project, *command)["causes"]
    assert (cause["status"], lines(cause)) == ("proven", expected), cause
    undo(project, cause)
    project.run("run", *command)
    return cause
