"""The shadow tree loses nothing to bad input, a bad index, other writers or a kill."""

import json
import random
import signal
import subprocess
import time

import pytest
from shadow import INDEX, SOURCES, Shadow

from support import KNOCKON, TIMEOUT

SUMMARY = ".artifacts/src/app.ts/summary.md"


@pytest.fixture
def tree(project):
    project.commit(SOURCES)
    return Shadow(project)


def start_saving(project, kind, file):
    command = [KNOCKON, "artifacts", "save", "src/app.ts", "--type", kind, "--file", file]
    return subprocess.Popen(command, cwd=project.root, env=project.env, stdout=subprocess.DEVNULL)


def test_bad_input_changes_nothing(project, tree):
    tree.save("src/app.ts")
    project.commit()
    for kind in ("../x", "a/b", "a\\b", ".index", "", "x" * 65):
        assert tree.refusal("src/app.ts", kind) == "INVALID_ARTIFACT_TYPE"
    for content in (b"", b" \n", b"a\0b", b"caf\xe9"):
        assert tree.refusal("src/app.ts", content=content) == "INVALID_ARTIFACT_CONTENT"
    assert tree.refusal("src/app.ts", content=b"a" * (10 * 2**20 + 1)) == "ARTIFACT_TOO_LARGE"
    for path in ("src/nope.ts", SUMMARY, ".git/config"):
        assert tree.refusal(path) == "FILE_NOT_FOUND"
    assert "OUTSIDE" in tree.refusal("../draft.md")
    for path in ("src/app.ts", INDEX):
        assert tree.ask("delete", path, status=2)["code"] == "ARTIFACT_NOT_FOUND"
    assert project.git("status", "--porcelain") == ""


@pytest.mark.parametrize(
    ("damage", "states"),
    [
        (lambda text: "", ["stale", "stale"]),
        (lambda text: "[" * 100_000, ["stale", "stale"]),
        (lambda text: text[:-40], ["fresh", "stale"]),
        (lambda text: text.replace('"createdAt"', "createdAt", 1), ["stale", "fresh"]),
    ],
    ids=["empty", "nested", "cut", "one entry"],
)
def test_a_damaged_index_loses_no_document(project, tree, damage, states):
    ids = [tree.save(source)["artifactId"] for source in ("src/app.ts", "src/auth")]
    damaged = damage(project.read(INDEX))
    project.write({INDEX: damaged})
    listed = tree.ask("list")
    assert [it["state"] for it in listed["artifacts"]] == states
    assert [it["code"] for it in listed["warnings"]] == ["damaged_artifact_index"]
    assert tree.ask("check", status=2)["code"] == "ARTIFACT_INDEX_DAMAGED"
    assert project.read(tree.ask("rebuild")["backupPath"]) == damaged
    assert [it["id"] for it in tree.index()["artifacts"]] == ids
    assert list(tree.states().values()) == states


@pytest.mark.parametrize("style", ["merge", "diff3"])
def test_a_merge_conflict_keeps_both_sides_entries(project, tree, style):
    tree.save("src/app.ts")
    project.commit()
    project.git("switch", "--create", "other")
    tree.save("src/auth/login.ts")
    tree.save("src/app.ts", text="theirs")
    project.commit()
    project.git("switch", "main")
    project.append("src/app.ts")
    tree.save("src/auth/logout.ts")
    tree.save("src/app.ts", text="ours")
    project.commit()
    project.shell(f"git -c merge.conflictStyle={style} merge other", status=1)
    assert "<<<<<<<" in project.read(INDEX)
    # The entry that counts is the one of the text that is chosen; theirs is of an older source.
    for side, state in (("--merge", "stale"), ("--theirs", "stale"), ("--ours", "fresh")):
        project.git("checkout", side, SUMMARY)
        assert list(tree.states().values()) == [state, "fresh", "fresh"]
    tree.save("src/auth")
    assert len(tree.index()["artifacts"]) == tree.ask("check")["fresh"] == 4


def test_an_entry_that_a_merge_made_out_of_two_is_not_fresh(project, tree):
    tree.save("src/app.ts", text="old")
    [old] = tree.index()["artifacts"]
    project.append("src/app.ts")
    tree.save("src/app.ts", text="new")
    [new] = tree.index()["artifacts"]
    mixed = {"version": 1, "artifacts": [old | {"sources": new["sources"]}]}
    project.write({SUMMARY: "old", INDEX: json.dumps(mixed)})
    assert tree.states() == {"src/app.ts/summary.md": "stale"}


def test_a_newer_index_is_refused_and_kept(project, tree):
    newer = '{"version": 2, "documents": {}}'
    project.write({INDEX: newer})
    assert tree.refusal("src/app.ts") == "ARTIFACT_INDEX_TOO_NEW"
    for verb in ("list", "check", "rebuild", "clean"):
        assert tree.ask(verb, status=2)["code"] == "ARTIFACT_INDEX_TOO_NEW"
    assert project.read(INDEX) == newer


@pytest.mark.parametrize("target", ["notes.md", "../draft.md", ".artifacts/../notes.md"])
def test_an_index_cannot_point_out_of_the_tree(project, tree, target):
    tree.save("src/app.ts")
    project.write({"notes.md": "mine"})
    [entry] = tree.index()["artifacts"]
    entries = [entry, entry | {"id": "abcdef12", "sourcePath": "gone", "artifactPath": target}]
    project.write({INDEX: json.dumps({"version": 1, "artifacts": entries})})
    assert list(tree.states()) == ["src/app.ts/summary.md"]
    assert tree.ask("delete", "abcdef12", status=2)["code"] == "ARTIFACT_NOT_FOUND"
    assert tree.ask("clean", "--yes")["artifacts"] == []
    assert (project.root / target).exists()


@pytest.mark.parametrize(
    "link", [".artifacts", ".artifacts/src", ".artifacts/.drafts", SUMMARY, INDEX]
)
def test_no_link_in_the_tree_is_followed(project, tree, link):
    outside = project.root.with_name("outside")
    (outside / "app.ts").mkdir(parents=True)
    private = outside / "app.ts/summary.md"
    private.write_text("private")
    (project.root / link).parent.mkdir(parents=True, exist_ok=True)
    (project.root / link).symlink_to(private if link in (SUMMARY, INDEX) else outside)
    assert tree.refusal("src/app.ts") == "ARTIFACT_TREE_UNUSABLE"
    for verb in ("show", "delete"):
        assert "error" in tree.ask(verb, SUMMARY, status=2)
    assert [file.read_text() for file in outside.rglob("*") if file.is_file()] == ["private"]


def test_a_root_among_the_projects_files_costs_none_of_them(project, tree):
    own = {"docs/guide/intro.md": "mine", "docs/src/notes.txt": "mine", "docs/index.md": "mine"}
    project.write(own | {"knockon.toml": '[artifacts]\nroot = "docs"\n'})
    tree.save("src/app.ts")
    tree.ask("rebuild")
    [kept] = tree.ask("clean", "--yes")["warnings"]
    assert kept["path"] == "docs/guide/intro.md"
    for path, text in own.items():
        tree.ask("delete", path, status=2)
        assert project.read(path) == text


def test_many_processes_save_at_once(project, tree):
    tree.draft.write_text("text")
    kinds = [f"kind-{n:02}" for n in range(12)]
    savers = [start_saving(project, kind, tree.draft) for kind in kinds + kinds[:4]]
    assert [saver.wait(TIMEOUT) for saver in savers] == [0] * 16
    assert [it["type"] for it in tree.index()["artifacts"]] == kinds
    assert (tree.ask("check")["fresh"], tree.backups()) == (12, [])


@pytest.mark.skipif(not hasattr(signal, "SIGKILL"), reason="needs SIGKILL")
def test_a_hundred_killed_writes_leave_every_earlier_artifact_whole_and_listed(project, tree):
    chance, drafts = random.Random(1), project.root / ".artifacts/.drafts"
    whole, killed, window = {}, 0, 0.002
    for turn in range(100):
        kind, text = f"kind-{chance.randrange(20)}", f"turn {turn}\n" * 2000
        path = f".artifacts/src/app.ts/{kind}.md"
        tree.draft.write_text(text)
        # Most of a process's life is its start, so the wait begins when it first touches a draft.
        last_touched = touched(drafts)
        saver = start_saving(project, kind, tree.draft)
        while saver.poll() is None and touched(drafts) == last_touched:
            pass
        time.sleep(chance.uniform(0, window))
        saver.kill()
        finished = saver.wait() == 0
        assert saver.returncode in (0, -signal.SIGKILL)
        # Follows the length of a write on this machine.
        window *= 0.6 if finished else 1.15
        killed += not finished

        if finished or ((project.root / path).exists() and project.read(path) == text):
            whole[path] = text
        listed = tree.ask("list")
        assert "warnings" not in listed
        paths = [it["artifactPath"] for it in listed["artifacts"]]
        assert {path: project.read(path) for path in paths} == whole
        assert "knockon-draft" not in project.git("status", "--porcelain", "-uall")
    assert killed
    assert whole
    tree.save("src/auth")
    assert not drafts.exists()


def touched(path):
    try:
        return path.stat().st_mtime_ns
    except FileNotFoundError:
        return None
