"""Whatever befalls a writer or its disk, the history keeps every run that was acknowledged."""

import gzip
import json
import os
import random
import shutil
import signal
import sqlite3
import subprocess
import threading
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress

import pytest
from faults import APP, HISTORY, junit, run_ids, whole_runs
from talking import answer, talk

from support import KNOCKON, TIMEOUT, need

TESTS = 100


@pytest.fixture
def recorded(project):
    """A project with one run, in which a test failed."""
    project.commit(APP | {".gitignore": "*.xml\n"})
    project.write({"first.xml": junit("first", TESTS)})
    project.run("failures", "import", "first.xml")
    return project


def recording(project, name):
    project.write({"../source.xml": junit(name, TESTS)})
    return ["run", "--", "cp", "../source.xml", "junit.xml"], lambda it: [it["runs"][0]["run"]]


def importing_a_report(project, name):
    project.write(
        {f"../{name}.xml": junit(name, TESTS), "../app.info": "SF:app.py\nDA:1,1\nend_of_record\n"}
    )
    args = ["failures", "import", f"../{name}.xml", "--coverage", "../app.info"]
    return args, lambda it: [it["run"]]


def importing_runs(project, name):
    """Two exports, each with the first run under a new id."""
    first = project.root.with_name("first.gz")
    if not first.exists():
        project.run("runs", "export", first)
    text = gzip.decompress(first.read_bytes())
    old = json.loads(text.splitlines()[-1])["run"]["about"]["id"]
    stem = str(uuid.uuid5(uuid.NAMESPACE_OID, name))[:-1]
    ids = [f"{stem}0", f"{stem}1"]
    for new in ids:
        first.with_name(new).write_bytes(gzip.compress(text.replace(old.encode(), new.encode())))
    return ["runs", "import", *map(first.with_name, ids)], lambda _: ids


def killed_after(project, args, seconds):
    """What the command had answered by then, if anything."""
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "start_new_session": True}
    env = project.env | {"TMPDIR": str(project.root.parent)}
    with subprocess.Popen([KNOCKON, "--json", *args], cwd=project.root, env=env, **options) as it:
        try:
            printed, errors = it.communicate(timeout=seconds)
        except subprocess.TimeoutExpired:
            os.killpg(it.pid, signal.SIGKILL)
            printed, errors = it.communicate(timeout=TIMEOUT)
    assert it.returncode in (0, -signal.SIGKILL), errors
    return json.loads(printed) if printed.endswith(b"}\n") else None


@pytest.mark.parametrize(
    ("writer", "kills"), [(recording, 70), (importing_a_report, 70), (importing_runs, 60)]
)
def test_two_hundred_kills_lose_no_acknowledged_run(recorded, writer, kills):
    chance, span, attempts = random.Random(kills), 0.05, 0
    acknowledged = run_ids(recorded)
    first = set(acknowledged)
    while kills or acknowledged == first:
        attempts += 1
        args, ids = writer(recorded, f"report{attempts}")
        # The span follows the command's length, and moments lean to its end, where it writes.
        answered = killed_after(recorded, args, span * chance.random() ** 0.3)
        span *= 0.8 if answered else 1.06
        if answered:
            acknowledged.update(ids(answered))
        else:
            kills = max(kills - 1, 0)
    kept = whole_runs(recorded, TESTS, first if writer is importing_a_report else None)
    assert acknowledged <= kept
    if writer is importing_runs:
        assert {run[:-1] + last for run in kept - first for last in "01"} == kept - first
    assert [it["test_name"] for it in recorded.json("failures", "list")["failures"]] == [
        "test_app.py::test_0"
    ]


def test_three_doors_write_at_once_to_a_history_that_is_not_there_yet(project, server):
    each = range(8)
    names = [f"{door}{n}" for door in ("cli", "mcp", "http") for n in each]
    project.commit(APP | {f"{name}.xml": junit(name) for name in names})
    start = threading.Barrier(3, timeout=TIMEOUT)

    def command_line():
        start.wait()
        return [project.json("failures", "import", f"cli{n}.xml") for n in each]

    def http():
        start.wait()
        return [server.call("import_test_report", paths=[f"http{n}.xml"]).answer for n in each]

    async def mcp(client):
        start.wait()
        return [await answer(client, "import_test_report", paths=[f"mcp{n}.xml"]) for n in each]

    with ThreadPoolExecutor(3) as pool:
        doors = [pool.submit(command_line), pool.submit(http), pool.submit(talk, project, mcp)]
        acknowledged = {imported["run"] for door in doors for imported in door.result()}
    assert len(acknowledged) == len(names)
    assert whole_runs(project, 3) == acknowledged
    assert project.json("failures", "list")["total"] == 1


def sql(statement):
    def damage(file):
        with closing(sqlite3.connect(file)) as history:
            history.executescript(statement)

    return damage


def rewritten(change):
    return lambda file: file.write_bytes(change(file.read_bytes()))


DAMAGE = {
    "text": rewritten(lambda _: b"<<<<<<< HEAD\n" * 100),
    "one byte": rewritten(lambda it: it[:1]),
    "cut short": rewritten(lambda it: it[: len(it) // 2]),
    "zeroed pages": rewritten(lambda it: it[:8192].ljust(len(it), b"\0")),
    "lost table": sql("PRAGMA foreign_keys = OFF; DROP TABLE evidence"),
    "lost format": sql("PRAGMA user_version = 0"),
    "negative format": sql("PRAGMA user_version = -1"),
    "another program's": lambda file: (file.unlink(), sql("CREATE TABLE birds (name)")(file)),
    "newer": sql("PRAGMA user_version = 99"),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_or_newer_history_is_refused_and_kept(recorded, damage):
    file = recorded.root / HISTORY
    DAMAGE[damage](file)
    before = file.read_bytes()
    recorded.write({"second.xml": junit("second")})
    code, way_out = (
        ("HISTORY_TOO_NEW", "upgrade") if damage == "newer" else ("HISTORY_DAMAGED", "move it away")
    )
    for command in ["check", "runs list", "runs prune", "failures import second.xml"]:
        refusal = recorded.json(*command.split(), status=2)
        assert (refusal["code"], way_out in refusal["help"]) == (code, True), refusal
    assert recorded.json("graph", "export")["edges"]
    assert file.read_bytes() == before

    file.rename(file.with_name("history.old"))
    assert {recorded.json("failures", "import", "second.xml")["run"]} == run_ids(recorded)


def test_a_state_folder_whose_making_was_cut_short_still_ignores_itself(project):
    project.commit(APP)
    project.write({".knockon/.gitignore": ""})
    project.run("check")
    assert project.git("status", "--porcelain") == ""


@contextmanager
def mounted(folder, *how):
    subprocess.run([need("mount"), *how, folder], check=True)
    try:
        yield
    finally:
        subprocess.run([need("umount"), folder], check=True)


def fill(file, spare=0):
    """Takes all but `spare` bytes of the disk."""
    with suppress(OSError), file.open("wb", buffering=0) as filler:
        while True:
            filler.write(bytes(1 << 16))
    os.truncate(file, file.stat().st_size - spare)


def answers(project):
    return [project.json(*it.split()) for it in ("check app.py", "runs list", "failures list")]


@pytest.mark.isolated
def test_a_full_disk_refuses_writes_and_still_answers(recorded):
    root, before, acknowledged = recorded.root, answers(recorded), run_ids(recorded)
    copy = shutil.copytree(root, root.with_name("copy"), ignore=shutil.ignore_patterns("cache"))
    with mounted(root, "-t", "tmpfs", "-o", "size=4m", "tmpfs"):
        shutil.copytree(copy, root, dirs_exist_ok=True)
        filler = root / ".git/filler"
        fill(filler)
        assert answers(recorded) == before
        refusal = recorded.json("runs", "export", "runs.gz", status=2)
        assert "space" in refusal["help"]
        assert recorded.git("--no-optional-locks", "status", "--porcelain") == ""

        refused = 0
        for kilobytes in (0, 16, 32, 48, 64, 96, 128, 192, 1024):
            fill(filler, kilobytes << 10)
            args, _ = importing_a_report(recorded, f"report{kilobytes}")
            reply = recorded.json(*args, status=None)
            if "run" in reply:
                acknowledged.add(reply["run"])
            else:
                refused += 1
                assert "space" in reply["help"], reply
            assert run_ids(recorded) == acknowledged
        assert refused > 0
        assert "run" in reply
        filler.unlink()
        assert whole_runs(recorded, TESTS) == acknowledged


@pytest.mark.isolated
@pytest.mark.parametrize("state", ["none", "closed", "log", "log without its index"])
def test_a_read_only_checkout_answers_and_refuses_writes(recorded, state):
    root = recorded.root
    recorded.write({"second.xml": junit("second"), "third.xml": junit("third")})
    # While another process has the history open, a run stays in the log, as after a crash.
    with closing(sqlite3.connect(root / HISTORY)) as other:
        other.execute("SELECT * FROM failures").fetchall()
        recorded.run("failures", "import", "second.xml")
        crashed = root.with_name("crashed")
        recorded.spawn(["cp", "-r", ".knockon", crashed])
    if state == "none":
        shutil.rmtree(root / ".knockon")
    before = answers(recorded)
    if state.startswith("log"):
        shutil.copytree(crashed, root / ".knockon", dirs_exist_ok=True)
        assert (root / f"{HISTORY}-wal").stat().st_size > 0
    if state == "log without its index":
        (root / f"{HISTORY}-shm").unlink()
    if state == "none":
        shutil.rmtree(root / ".knockon")

    with mounted(root, "--bind", "-o", "ro", root):
        assert answers(recorded) == before
        refusal = recorded.json("failures", "import", "third.xml", status=2)
        assert refusal["code"] == "HISTORY_UNUSABLE"
        assert "may write to" in refusal["help"]
        assert "the tests ran" in recorded.run("run", "--", "echo", "the tests ran").stdout
