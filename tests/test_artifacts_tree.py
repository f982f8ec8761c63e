"""The shadow tree: layout, states, conflicts and the commands that need no model."""

import json
import os
import re
import shutil
import subprocess

import pytest
from shadow import INDEX, SOURCES, Shadow

from support import KNOCKON, TIMEOUT

SUMMARY = ".artifacts/src/app.ts/summary.md"


@pytest.fixture
def tree(project):
    project.commit(SOURCES)
    return Shadow(project)


def test_documents_mirror_a_file_a_folder_and_the_workspace(project, tree):
    tree.save("src/auth/", "Missing Tests")
    saved = tree.save(".\\src\\app.ts")
    tree.save(".", "overview")
    assert list(tree.states().items()) == [
        ("_workspace/overview.md", "fresh"),
        ("src/app.ts/summary.md", "fresh"),
        ("src/auth/missing-tests.md", "fresh"),
    ]
    index = tree.index()
    assert index["version"] == 1
    assert [it["sourcePath"] for it in index["artifacts"]] == [".", "src/app.ts", "src/auth"]
    entry = index["artifacts"][1]
    assert (entry["id"], entry["artifactPath"]) == (saved["artifactId"], SUMMARY)
    assert set(entry) >= {"type", "createdAt", "model", "promptHash", "sources", "contentHash"}
    assert str(project.root) not in project.read(INDEX)
    assert (
        len(project.git("status", "--porcelain", "--ignored", "-uall", ".artifacts").split("\n"))
        == 4
    )


def test_a_document_is_piped_in_and_shown_by_path_or_id(project, tree):
    project.shell("echo hello| knockon artifacts save src/app.ts --type summary")
    short_id = project.run("artifacts", "list").stdout.split()[1]
    for name in (SUMMARY, short_id):
        assert project.run("artifacts", "show", name).stdout == "hello\n"
    project.append("src/app.ts")
    assert "src/app.ts changed" in project.run("artifacts", "show", SUMMARY).stderr
    assert SUMMARY in tree.ask("show", "src/app.ts", status=2)["help"]


def test_json_documents_are_checked(project, tree):
    project.write({"good.json": "\ufeff[1]", "bad.json": "[1"})
    save = ("save", "src/app.ts", "--type", "facts", "--file")
    assert tree.ask(*save, "bad.json", status=2)["code"] == "INVALID_ARTIFACT_CONTENT"
    tree.ask(*save, "good.json")
    assert project.read(".artifacts/src/app.ts/facts.json") == "[1]"


def test_lists_are_filtered_by_path_and_type(tree):
    tree.save("src/app.ts")
    tree.save("src/auth/login.ts", "test-plan")
    assert list(tree.states("src/auth")) == ["src/auth/login.ts/test-plan.md"]
    assert list(tree.states("--type", "SUMMARY")) == ["src/app.ts/summary.md"]
    assert tree.states("src/auth/logout.ts") == {}
    assert tree.ask("list", "src/ap.ts", status=2)["code"] == "FILE_NOT_FOUND"


def test_the_gate_follows_the_source(project, tree):
    assert tree.ask("check")["passed"]
    tree.save("src/app.ts")
    assert tree.ask("check")["fresh"] == 1
    project.append("src/app.ts", "// more\n")
    [stale] = tree.ask("check", status=1)["artifacts"]
    assert (stale["state"], stale["reason"]) == ("stale", "src/app.ts changed")
    project.write(SOURCES)
    assert tree.ask("check")["passed"]
    project.git("rm", "src/app.ts")
    assert tree.ask("check", status=1)["orphaned"] == 1


@pytest.mark.parametrize("further_files", [0, 120])
@pytest.mark.parametrize("source", ["src/auth", "."])
def test_a_folder_is_stale_when_a_file_changes_comes_or_goes(project, tree, source, further_files):
    project.commit({f"src/auth/f{n}.ts": "" for n in range(further_files)} | {"a.txt": ""})
    tree.save(source)
    tree.save("src/app.ts")
    project.commit()
    for change in (
        lambda: project.append("src/auth/login.ts"),
        lambda: project.write({"src/auth/deep/new.ts": ""}),
        (project.root / "src/auth/logout.ts").unlink,
    ):
        assert tree.ask("check")["fresh"] == 2
        change()
        [stale] = tree.ask("check", status=1)["artifacts"]
        assert (stale["sourcePath"], stale["state"]) == (source, "stale")
        project.git("stash", "--include-untracked")


def test_a_source_past_the_size_limit_is_still_watched(project, tree):
    project.write({"knockon.toml": "[limits]\nsource_file_mb = 1\n", "big.txt": "a" * 2**21})
    assert tree.save("big.txt")["state"] == "fresh"
    project.write({"big.txt": "b" * 2**21})
    assert tree.states() == {"big.txt/summary.md": "stale"}


def test_a_clone_with_other_line_ends_is_fresh_and_unedited(project, tree):
    for source in ("src/app.ts", "src/auth", "."):
        tree.save(source, text="one\ntwo\n")
    project.commit()
    clone = project.root.with_name("elsewhere")
    project.git("clone", "--config", "core.autocrlf=true", ".", clone)
    shutil.rmtree(project.root)
    project.root = clone
    for path in ("src/app.ts", SUMMARY, INDEX):
        assert "\r\n" in project.read(path)
        project.write({path: "\ufeff" + project.read(path)})
    answer = tree.ask("list")
    assert [(it["state"], it["edited"]) for it in answer["artifacts"]] == [("fresh", False)] * 3
    assert "warnings" not in answer


def test_the_root_can_move_with_its_documents(project, tree):
    before = tree.save("src/app.ts")
    (project.root / "docs").mkdir()
    (project.root / ".artifacts").rename(project.root / "docs/ai")
    project.write({"knockon.toml": '[artifacts]\nroot = "docs/ai"\n'})
    moved = before | {"artifactPath": "docs/ai/src/app.ts/summary.md"}
    assert tree.ask("list")["artifacts"] == [moved]
    tree.save(".")
    assert tree.ask("check")["fresh"] == 2


def test_overwriting_backs_up_each_text_under_a_name_of_its_own(project, tree):
    project.write({SUMMARY: "found here"})
    tree.save("src/app.ts", text="first")
    assert "backupPath" not in tree.save("src/app.ts", text="first")
    tree.save("src/app.ts", text="second")
    project.write({SUMMARY: "edited"})
    assert tree.ask("show", SUMMARY)["edited"]
    assert project.read(tree.save("src/app.ts", text="third")["backupPath"]) == "edited"
    assert project.read(SUMMARY) == "third"
    project.write({SUMMARY: "edited again"})
    tree.ask("delete", SUMMARY)
    assert tree.backups() == ["edited", "edited again", "first", "found here"]
    assert (tree.states(), tree.index()["artifacts"]) == ({}, [])
    assert not (project.root / ".artifacts/src").exists()


def test_the_timestamp_strategy_keeps_every_version(project, tree):
    project.write({"knockon.toml": '[artifacts]\nconflict = "timestamp"\n'})
    paths = [tree.save("src/app.ts", text=text)["artifactPath"] for text in "abc"]
    assert [project.read(path) for path in paths] == ["a", "b", "c"]
    assert paths[0] == SUMMARY
    assert re.search(r"/summary-\d{4}-\d\d-\d\dT\d\d-\d\d-\d\d\.md$", paths[1])
    assert len(tree.states("--type", "summary")) == 3


def test_an_index_with_only_the_basic_fields_loads(project, tree):
    known = {"sourcePath": "src/app.ts", "artifactPath": SUMMARY, "type": "digest"}
    known |= {"createdAt": "2025-01-01T10:15:00Z", "model": "gemini-1.5-pro"}
    index = {"version": 1, "artifacts": [known | {"id": "uuid-or-hash", "promptHash": "..."}]}
    project.write({INDEX: json.dumps(index, indent=2), SUMMARY: "Mine\n"})
    answer = tree.ask("check", status=1)
    [listed] = answer["artifacts"]
    assert (listed | known, listed["state"], answer["warnings"]) == (listed, "stale", [])
    tree.save("src/auth")
    assert known.items() <= tree.index()["artifacts"][0].items()
    assert project.read(tree.save("src/app.ts")["backupPath"]) == "Mine\n"


def test_the_pattern_names_the_file(project, tree):
    project.write({"knockon.toml": '[artifacts]\nfile_name = "ai-{type}.{ext}"\n'})
    assert tree.save("src/app.ts")["artifactPath"] == ".artifacts/src/app.ts/ai-summary.md"
    (project.root / INDEX).unlink()
    assert [it["type"] for it in tree.ask("rebuild")["artifacts"]] == ["summary"]


@pytest.mark.parametrize("name", ["summary.md", "SUMMARY.md"])
def test_a_folders_document_makes_way_for_a_file_of_its_name(project, tree, name):
    tree.save("src", text="folder")
    project.write({f"src/{name}": "# A source\n"})
    tree.save(f"src/{name}", text="file")
    assert project.read(".artifacts/src/_folder-summary.md") == "folder"
    tree.save("src", text="folder again")
    assert tree.states() == {"src/_folder-summary.md": "fresh", f"src/{name}/summary.md": "fresh"}


def test_sources_named_like_the_trees_own_files_get_their_own_folders(project, tree):
    sources = ["_workspace", ".index.json", ".gitignore", ".backups/a.txt", "é b/ü.txt", "."]
    project.write({"_workspace/a.txt": ""} | dict.fromkeys(sources[1:-1], ""))
    for source in sources:
        tree.save(source, text=source)
    (project.root / INDEX).unlink()
    listed = tree.ask("list")["artifacts"]
    assert {project.read(it["artifactPath"]): it["sourcePath"] for it in listed} == {
        source: source for source in sources
    }


def test_clean_shows_orphans_and_deletes_only_them(project, tree):
    for source in ("src/app.ts", "src/auth", "src/auth/login.ts"):
        tree.save(source)
    project.write({".artifacts/src/auth/summary.md": "edited"})
    shutil.rmtree(project.root / "src/auth")
    project.append("src/app.ts")
    assert len(tree.ask("clean", "--dry-run", "--yes")["artifacts"]) == 2
    asked = project.run("artifacts", "clean", status=2).stderr
    assert ".artifacts/src/auth/summary.md" in asked
    assert "--yes" in asked
    assert len(tree.states()) == 3
    tree.ask("clean", "--yes")
    assert tree.states() == {"src/app.ts/summary.md": "stale"}
    assert tree.backups() == ["# Text\n", "edited"]


@pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")
@pytest.mark.parametrize(("reply", "left"), [(b"\n", 1), (b"Y\n", 0)])
def test_clean_asks_on_a_terminal(project, tree, reply, left):
    tree.save("src/app.ts")
    project.git("rm", "src/app.ts")
    keyboard, terminal = os.openpty()
    os.write(keyboard, reply)
    command = [KNOCKON, "artifacts", "clean"]
    subprocess.run(
        command, cwd=project.root, env=project.env, stdin=terminal, check=True, timeout=TIMEOUT
    )
    os.close(keyboard)
    os.close(terminal)
    assert len(tree.states()) == left


def test_a_source_that_is_merely_ignored_is_no_orphan(project, tree):
    project.write({"notes/a.txt": "a"})
    tree.save("notes")
    project.write({".gitignore": "notes\n"})
    assert tree.states() == {"notes/summary.md": "stale"}


def test_the_operations_work_over_http(project, tree, server):
    [saved] = server.call("save_artifact", path="src/app.ts", type="summary", content="hi").answer[
        "artifacts"
    ]
    assert server.call("list_artifacts", typeFilter=["summary"]).answer == {"artifacts": [saved]}
    assert server.call("get_artifact", artifactPath=SUMMARY).answer == saved | {"content": "hi"}
    assert server.call("clean_artifacts").answer["artifacts"] == []
    assert server.call("delete_artifact").refusal[1] == "INVALID_ARGUMENTS"
    deleted = server.call("delete_artifact", artifactId=saved["artifactId"]).answer
    assert deleted["deleted"].pop("backupPath").startswith(".artifacts/.backups/src/app.ts/")
    assert deleted == {"deleted": saved}
    assert server.call("get_artifact", artifactPath=SUMMARY).refusal[1] == "ARTIFACT_NOT_FOUND"
