"""`knockon hook stop`, with the messages of each client."""

import json
import subprocess
import time

import pytest

from support import KNOCKON, TIMEOUT, Project

LIB = """\
def fee(kg):
    base = 2
    return base * kg


def tax(price):
    return price // 10
"""
TESTS = """\
from pathlib import Path

from lib import fee, tax

with Path("../starts").open("a") as log:
    log.write("x")


def test_fee():
    assert fee(2) == 4


def test_tax():
    assert tax(100) == 10
"""
FILES = {".gitignore": ".pytest_cache\n", "lib.py": LIB, "test_lib.py": TESTS}
STOP_EARLY = "[pytest]\naddopts = -x\n"


@pytest.fixture
def recorded(project):
    project.commit(FILES)
    project.run("run")
    return project


def stop(project, client="claude-code", *arguments, text=None, **fields):
    """The hook's answer, or None if it is silent. Like some clients, this starts it elsewhere."""
    root = str(project.root)
    places = {"cursor": {"workspace_roots": [root]}, "antigravity": {"workspacePaths": [root]}}
    done = subprocess.run(
        [KNOCKON, "hook", "stop", "--client", client, *arguments],
        input=text or json.dumps(places.get(client, {"cwd": root}) | fields),
        cwd=project.env["HOME"],
        env=project.env,
        capture_output=True,
        text=True,
        timeout=TIMEOUT,
    )
    assert (done.returncode, "" if client == "cursor" else done.stderr) == (0, "")
    return json.loads(done.stdout) if done.stdout else None


def starts(project):
    return len(project.read("../starts"))


@pytest.mark.parametrize(
    ("client", "field", "decision", "release"),
    [
        ("claude-code", "reason", "block", None),
        ("codex", "reason", "block", None),
        ("gemini-cli", "reason", "deny", None),
        ("cursor", "followup_message", None, {}),
        ("antigravity", "reason", "continue", {"decision": "stop"}),
    ],
)
def test_a_failure_holds_the_agent_once_and_its_mending_lets_go(
    recorded, client, field, decision, release
):
    assert (stop(recorded, client), starts(recorded)) == (release, 1)
    recorded.replace("lib.py", "// 10", "// 5")
    held = stop(recorded, client)
    assert held.get("decision") == decision
    for part in "test_lib.py::test_tax", "assert 20 == 10", "lib.py:7 in tax()":
        assert part in held[field]
    before = starts(recorded)
    assert (stop(recorded, client), starts(recorded)) == (release, before)
    recorded.replace("lib.py", "price // 5", "int(price / 10)")
    assert stop(recorded, client, stop_hook_active=True) == release
    assert recorded.json("check")["verdict"] == "pass"
    assert (stop(recorded, client), starts(recorded)) == (release, before + 1)


def test_lines_that_tie_are_settled_by_a_proof(recorded):
    recorded.write({"lib.py": LIB.replace("= 2", "= 1 + 1").replace("base * kg", "base * kg + 1")})
    assert "proven cause: lib.py:3 in fee()" in stop(recorded)["reason"]


def test_a_failure_that_the_agent_has_seen_itself_holds_it_too(recorded):
    recorded.replace("lib.py", "// 10", "// 5")
    recorded.run("run", status=1)
    before = starts(recorded)
    assert (stop(recorded)["decision"], starts(recorded)) == ("block", before)


def test_untested_lines_are_mentioned_and_hold_nobody(recorded):
    recorded.replace("lib.py", "    base", "    if kg < 0:\n        return 0\n    base")
    assert stop(recorded) == {
        "systemMessage": "knockon: Changed lines that no test runs: lib.py:3."
    }
    assert stop(recorded) is None


@pytest.mark.parametrize("was_seen", [True, False])
def test_a_failure_that_is_older_than_the_change_holds_nobody(recorded, was_seen):
    recorded.commit({"lib.py": LIB.replace("// 10", "// 5")})
    if was_seen:
        recorded.run("run", status=1)
    recorded.replace("lib.py", "price //", "abs(price) //")
    assert "older than the change: test_lib.py::test_tax" in stop(recorded)["systemMessage"]
    assert stop(recorded) is None
    recorded.replace("lib.py", "= 2", "= 3")
    reason = stop(recorded)["reason"]
    assert "breaks 1 test.\n- test_lib.py::test_fee" in reason


def test_tests_that_no_longer_start_hold_the_agent(recorded):
    recorded.write({"conftest.py": "import nowhere\n"})
    assert "No module named 'nowhere'" in stop(recorded)["reason"]


def test_it_keeps_to_its_time_and_says_what_did_not_run(recorded):
    recorded.replace("lib.py", "    base", f"    __import__('time').sleep({TIMEOUT * 2})\n    base")
    said = stop(recorded, "claude-code", "--timeout", "8")["systemMessage"]
    assert "Not run, as the time ran out: test_lib.py::test_fee" in said
    assert stop(recorded) is None
    recorded.git("restore", ".")
    assert recorded.json("check")["verdict"] == "pass"


@pytest.mark.parametrize(
    ("client", "fields"), [("cursor", {"status": "aborted"}), ("antigravity", {"fullyIdle": False})]
)
def test_an_agent_that_is_not_done_is_left_alone(recorded, client, fields):
    recorded.replace("lib.py", "// 10", "// 5")
    assert "breaks" not in str(stop(recorded, client, **fields))
    assert starts(recorded) == 1


def test_no_fault_of_its_own_holds_the_agent(project):
    assert stop(project) is None
    assert "not JSON" in stop(project, text="{")["systemMessage"]
    project.commit(FILES | {"knockon.toml": "nonsense"})
    assert "knockon.toml" in stop(project)["systemMessage"]
    for words in ["stop"], ["stop", "--client", "nobody"], ["stop", "--new-option"], []:
        project.run("hook", *words, status=1)


@pytest.mark.parametrize(
    "older",
    [
        {"test_a.py": "import lib, nowhere\n"},
        {"test_a.py": "import lib\ndef test_a(): assert lib.tax(1)\n", "pytest.ini": STOP_EARLY},
    ],
)
def test_an_older_failure_that_stops_the_runner_hides_no_new_one(project, older):
    project.commit(FILES | older)
    project.run("run", status=None)
    project.replace("lib.py", "// 10", "// 5")
    assert "breaks 1 test.\n- test_lib.py::test_tax" in stop(project)["reason"]


def test_a_commit_on_the_default_branch_counts_if_the_session_made_it(recorded):
    def stop_session(name):
        return stop(recorded, transcript_path=str(recorded.root.with_name(name)))

    # Git's times are whole seconds.
    time.sleep(1.1)
    recorded.write({"../session": ""})
    recorded.commit({"lib.py": LIB.replace("// 10", "// 5")})
    time.sleep(1.1)
    recorded.write({"../later session": ""})
    assert stop_session("later session") is None
    assert "lib.py:7" in stop_session("session")["reason"]
    recorded.replace("lib.py", "// 5", "// 4")
    assert "lib.py:7" in stop_session("session")["reason"]


def test_a_crash_holds_the_agent_only_if_it_may_be_the_changes(project):
    project.commit(FILES | {"conftest.py": "import lib\n"})
    project.append("lib.py", "def (\n")
    assert "SyntaxError" in stop(project)["reason"]
    project.commit({"lib.py": LIB, "conftest.py": "import nowhere\n"})
    project.replace("lib.py", "base * kg", "kg * base")
    assert "No module named 'nowhere'" in stop(project)["systemMessage"]


def test_an_edit_that_git_cannot_undo_holds_the_agent_too(project):
    library = Project(project.root.with_name("library"), project.env)
    library.commit({"lib.py": LIB})
    project.commit({"test_lib.py": TESTS, "pytest.ini": "[pytest]\npythonpath = vendor\n"})
    project.git("-c", "protocol.file.allow=always", "submodule", "add", library.root, "vendor")
    project.commit({".gitignore": ".pytest_cache\n"})
    project.run("run")
    project.replace("vendor/lib.py", "// 10", "// 5")
    assert "test_lib.py::test_tax" in stop(project)["reason"]
    [cause] = project.json("bisect")["causes"]
    assert cause["status"] == "undecided"
    assert "vendor/lib.py" in cause["reason"]


def test_an_error_in_one_folder_does_not_drop_the_hold_of_another(recorded):
    other = Project(recorded.root.with_name("other"), recorded.env)
    other.commit({"knockon.toml": "x="})
    recorded.replace("lib.py", "// 10", "// 5")
    folders = [str(recorded.root), str(other.root)]
    said = stop(recorded, "cursor", workspace_roots=folders)["followup_message"]
    assert "test_tax" in said
    assert "knockon.toml" in said


def test_it_does_not_wait_for_the_client_to_close_the_pipe(recorded):
    command = [KNOCKON, "hook", "stop", "--client", "codex"]
    options = {"cwd": recorded.root, "env": recorded.env, "stdin": subprocess.PIPE}
    with subprocess.Popen(command, bufsize=0, **options) as hook:
        hook.stdin.write(b"{}\n")
        assert hook.wait(TIMEOUT) == 0
