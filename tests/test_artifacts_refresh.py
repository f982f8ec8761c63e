"""Remaking stale documents, and stopping a generation, against the mock."""

import json
import signal
import subprocess
import sys

import pytest
from gemini import error, filled, says

from support import KNOCKON, TIMEOUT

FILES = {"a.py": "A = 1\n", "b.py": "B = 1\n", "lib/c.py": "C = 1\n", "lib/d.txt": "d\n"}


@pytest.fixture
def artifacts(project, gemini):
    project.commit(FILES)
    return lambda *args, **options: project.json("artifacts", *args, **options)


def paths(answer):
    return sorted(artifact["artifactPath"] for artifact in answer["artifacts"])


def test_only_stale_documents_are_remade_in_place(project, gemini, artifacts):
    artifacts("generate", "a.py", "b.py", "-p", "First", "-t", "summary,test-plan")
    artifacts("generate", "a.py", "-p", "First", "-t", "summary")
    before = paths(artifacts("list"))
    project.append("a.py", "MORE = 2\n")
    gemini.requests.clear()
    assert paths(artifacts("refresh")) == [path for path in before if "a.py" in path]
    [request] = gemini.requests
    assert "MORE = 2" in request.input
    assert request.input.endswith("\nFirst")
    assert paths(artifacts("list")) == before
    artifacts("check")
    assert artifacts("refresh", env={"GEMINI_API_KEY": ""})["artifacts"] == []


def test_old_versions_are_kept_and_fail_no_gate(project, gemini, artifacts):
    project.commit({"knockon.toml": '[artifacts]\nconflict = "timestamp"\n'})
    for prompt in ("First", "Second", "Third"):
        artifacts("generate", "a.py", "-p", prompt, "-t", "summary")
    old = {path: project.read(path) for path in paths(artifacts("list"))}
    assert (len(old), artifacts("check")["fresh"]) == (3, 1)
    project.append("a.py", "MORE = 2\n")
    assert artifacts("check", status=1)["stale"] == 1
    gemini.requests.clear()
    gemini.answer = lambda it: says(
        json.loads(json.dumps(filled(it.schema, it.input)).replace("mock", "new"))
    )
    [new] = paths(artifacts("refresh"))
    [request] = gemini.requests
    assert request.input.endswith("\nThird")
    assert project.read(new) not in old.values()
    assert {path: project.read(path) for path in old} == old
    assert artifacts("check")["fresh"] == 1
    assert artifacts("refresh")["artifacts"] == []
    assert ".artifacts/a.py/" not in project.run("check", status=None).stdout
    (project.root / "a.py").unlink()
    assert artifacts("check", status=1)["orphaned"] == 4


def test_a_document_is_remade_with_its_own_options(project, gemini, artifacts):
    options = ["--format", "json", "--include", "*.py", "--model", "m2", "--temperature", "1"]
    artifacts("generate", "lib", "-p", "List it", "-t", "api", *options)
    project.write({"lib/e.txt": "e\n"})
    answer = artifacts("refresh")
    assert (paths(answer), answer["filesUsed"]) == ([".artifacts/lib/api.json"], ["lib/c.py"])
    first, second = (request.body | {"input": ""} for request in gemini.requests)
    assert first == second


def test_paths_narrow_a_refresh_and_an_id_forces_one(project, artifacts):
    made = artifacts("generate", "a.py", "b.py", "lib", "-p", "Summarize")["artifacts"]
    project.write({"a.py": "A = 2\n", "lib/c.py": "C = 2\n"})
    assert [it["path"] for it in artifacts("refresh", "--dry-run")["requests"]] == ["a.py", "lib"]
    assert paths(artifacts("refresh", "lib")) == [".artifacts/lib/summary.md"]
    project.write({made[1]["artifactPath"]: "My own words\n"})
    [remade] = artifacts("refresh", "--id", made[1]["artifactId"])["artifacts"]
    assert project.read(remade["backupPath"]) == "My own words\n"
    assert artifacts("refresh", "nothing", status=2)["code"] == "FILE_NOT_FOUND"


def test_what_cannot_be_remade_is_named(project, artifacts):
    artifacts("generate", "b.py", "-p", "Summarize")
    [saved] = artifacts("save", "a.py", "-t", "notes", "-f", "lib/d.txt")["artifacts"]
    project.append("a.py", "MORE = 2\n")
    (project.root / "b.py").unlink()
    skipped = {it["path"]: it["reason"] for it in artifacts("refresh", status=1)["skipped"]}
    assert "no prompt" in skipped[".artifacts/a.py/notes.md"]
    assert "clean" in skipped[".artifacts/b.py/summary.md"]
    assert "No artifact is stale" not in project.run("artifacts", "refresh", status=1).stdout
    refusal = artifacts("refresh", "--id", saved["artifactId"], status=2)
    assert refusal["code"] == "ARTIFACT_NOT_REFRESHABLE"


def test_a_failed_refresh_keeps_the_old_document(project, gemini, artifacts):
    [path] = paths(artifacts("generate", "a.py", "-p", "Summarize"))
    old = project.read(path)
    project.append("a.py", "MORE = 2\n")
    gemini.script(error(429, "quota_exceeded"))
    artifacts("refresh", status=2)
    assert project.read(path) == old
    artifacts("check", status=1)


def test_what_a_local_model_wrote_does_not_go_to_gemini_unasked(project, gemini, artifacts):
    artifacts("generate", "a.py", "-p", "Summarize", "--model", "small", env=gemini.openai_env)
    project.append("a.py", "MORE = 2\n")
    assert artifacts("refresh", status=2)["code"] == "PROVIDER_CHANGED"
    assert len(gemini.requests) == 1
    assert artifacts("refresh", "--provider", "gemini")["model"].startswith("gemini")


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
def test_ctrl_c_keeps_the_finished_documents_and_leaves_nothing_partial(project, gemini, artifacts):
    # The fifth request is sent only once the first is answered.
    slow = {f"slow{number}.py": "SLOW = 1\n" for number in range(4)}
    project.commit(slow)
    gemini.hold(only="SLOW")
    command = [KNOCKON, "--json", "artifacts", "generate", "a.py", *slow, "-p", "Summarize"]
    with subprocess.Popen(
        command, cwd=project.root, env=project.env, stdout=subprocess.PIPE
    ) as run:
        gemini.wait_for(5)
        run.send_signal(signal.SIGINT)
        output, _ = run.communicate(timeout=TIMEOUT)
    gemini.release()
    assert run.returncode == -signal.SIGINT
    assert [it["code"] for it in json.loads(output)["errors"]] == ["CANCELLED"] * 4
    written = project.git("ls-files", "--others", "--exclude-standard").split()
    assert written == [".artifacts/.index.json", ".artifacts/a.py/summary.md"]
