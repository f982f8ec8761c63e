"""Text that knockon cannot make again is backed up, and a late answer undoes nobody's change."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from gemini import says
from shadow import INDEX, Shadow
from talking import answer, talk

SUMMARY = ".artifacts/a.py/summary.md"
GENERATE = ("generate", "a.py", "-p", "Summarize", "-t", "summary")
REFRESH = ("refresh",)
MINE = "My own words\n"


@pytest.fixture
def tree(project, gemini):
    project.commit({"a.py": "A = 1\n", "b.py": "B = 1\n"})
    return Shadow(project)


def generate(tree):
    return tree.ask(*GENERATE)["artifacts"][0]


def save(tree, text=MINE):
    return tree.save("a.py", text=text)


def edit(tree):
    tree.project.write({SUMMARY: MINE})


def vouch(tree):
    return save(tree, tree.project.read(SUMMARY))


def lose_index(tree):
    (tree.project.root / INDEX).unlink()


def rebuild(tree):
    return tree.ask("rebuild")


def delete(tree):
    return tree.ask("delete", SUMMARY)["deleted"]


def remove_file(tree):
    (tree.project.root / SUMMARY).unlink()


def clean(tree):
    (tree.project.root / "a.py").unlink()
    return tree.ask("clean", "--yes")["artifacts"][0]


def save_other_text(tree):
    return save(tree, "Other words\n")


def generate_otherwise(tree):
    return tree.ask("generate", "a.py", "-p", "Explain", "-t", "summary")["artifacts"][0]


@pytest.mark.parametrize("change", [generate, generate_otherwise, save_other_text, delete, clean])
@pytest.mark.parametrize(
    ("steps", "can_be_remade"),
    [
        ([save], False),
        ([generate, save], False),
        ([generate, edit], False),
        ([generate, edit, vouch], False),
        ([generate, lose_index, rebuild], False),
        ([generate], True),
        ([generate, vouch], True),
    ],
    ids=lambda it: "-".join(step.__name__ for step in it) if isinstance(it, list) else "",
)
def test_what_cannot_be_made_again_is_backed_up(
    project, gemini, tree, steps, can_be_remade, change
):
    for step in steps:
        step(tree)
    old = project.read(SUMMARY)
    earlier = tree.backups()
    assert len(earlier) == (steps == [generate, save])
    gemini.script(says_summary("New words\n"))
    changed = change(tree)
    # No model can be asked about a source that is gone, or with a prompt that was replaced.
    if can_be_remade and change in (generate, delete):
        assert ("backupPath" in changed, tree.backups()) == (False, [])
    else:
        assert project.read(changed["backupPath"]) == old
        assert tree.backups() == sorted([*earlier, old])
    if can_be_remade and change in (generate_otherwise, save_other_text):
        assert project.read(changed["backupPath"] + ".prompt") == "Summarize"


def says_summary(text):
    return says({"summary": "Done.", "artifacts": {"summary": text}})


def test_every_door_says_where_the_backup_is(project, tree, serve):
    server = serve("--port", "0")
    request = {"paths": ["a.py"], "prompt": "Summarize"}
    doors = {
        "terminal": lambda: project.run("artifacts", *GENERATE).stdout,
        "mcp": lambda: talk(project, lambda it: answer(it, "generate_artifact", **request)),
        "http": lambda: server.call("generate_artifact", **request).answer,
    }
    for door, ask in doors.items():
        save(tree, door)
        said = str(ask())
        backups = (project.root / ".artifacts/.backups/a.py").iterdir()
        [backup] = [file for file in backups if file.read_text() == door]
        assert backup.relative_to(project.root).as_posix() in said


def test_a_write_that_fails_part_way_says_where_the_backup_is(project, gemini, tree):
    save(tree)
    (project.root / ".artifacts/a.py/test-plan.md").mkdir()
    gemini.script(says({"summary": "Done.", "artifacts": {"summary": "A\n", "test-plan": "B\n"}}))
    error = tree.ask(*GENERATE[:-1], "summary,test-plan", status=2)["error"]
    assert [project.read(it) for it in error.split("kept in ")[1].split(", ")] == [MINE, "B\n"]


def test_saving_a_document_again_keeps_its_prompt(project, gemini, tree):
    generate(tree)
    edit(tree)
    vouch(tree)
    project.append("a.py", "MORE = 2\n")
    [remade] = tree.ask("refresh")["artifacts"]
    assert gemini.requests[-1].input.endswith("\nSummarize")
    assert project.read(remade["backupPath"]) == MINE


@pytest.mark.parametrize(
    "command",
    [GENERATE, ("save", "a.py", "-t", "notes", "-f", "b.py"), ("delete", SUMMARY)],
    ids=lambda it: it[0],
)
@pytest.mark.parametrize(
    "rewrite",
    [lambda text: text[:-9], lambda text: text.replace('"type"', '"reviewer":"Ada","type"')],
    ids=["damaged", "another tool's"],
)
def test_an_index_that_knockon_did_not_write_is_backed_up(project, tree, rewrite, command):
    generate(tree)
    index = rewrite(project.read(INDEX))
    project.write({INDEX: index})
    warnings = {it["code"]: it for it in tree.ask(*command)["warnings"]}
    backup = warnings["artifact_index_backed_up"]["message"].split("kept in ")[1]
    assert project.read(backup) == index


def test_a_reformatted_index_needs_no_backup(project, tree):
    generate(tree)
    project.write({INDEX: json.dumps(tree.index(), indent=4, sort_keys=True)})
    generate(tree)
    assert tree.backups() == []


def test_someone_elses_drafts_stay(project, tree):
    drafts = {"docs/.drafts/post.md": MINE, "docs/.drafts/draft": MINE}
    project.write(drafts | {"knockon.toml": '[artifacts]\nroot = "docs"\n'})
    save(tree)
    assert {path: project.read(path) for path in drafts} == drafts


def during(tree, gemini, command, change, status):
    """Makes `change` while `command` waits for the model, and returns the command's answer."""
    tree.project.append("a.py", "MORE = 2\n")
    gemini.hold()
    asked = len(gemini.requests)
    gemini.script(says_summary("Late words\n"))
    with ThreadPoolExecutor() as pool:
        running = pool.submit(tree.ask, *command, status=status)
        gemini.wait_for(asked + 1)
        change(tree)
        gemini.release()
        return running.result()


@pytest.mark.parametrize("command", [GENERATE, REFRESH], ids=lambda it: it[0])
@pytest.mark.parametrize("conflict", ["overwrite", "timestamp"])
@pytest.mark.parametrize("change", [delete, remove_file, clean])
def test_a_document_that_is_deleted_meanwhile_stays_deleted(
    project, gemini, tree, command, conflict, change
):
    project.commit({"knockon.toml": f'[artifacts]\nconflict = "{conflict}"\n'})
    generate(tree)
    done = during(tree, gemini, command, change, status=1)
    assert (done["artifacts"], tree.states(), tree.index()["artifacts"]) == ([], {}, [])
    [skipped] = done["skipped"]
    assert (skipped["path"], "deleted" in skipped["reason"]) == (SUMMARY, True)
    assert project.read(skipped["reason"].split("kept in ")[1]) == "Late words\n"


@pytest.mark.parametrize(
    ("command", "exists"), [(GENERATE, False), (GENERATE, True), (REFRESH, True)]
)
@pytest.mark.parametrize("change", [save, edit])
def test_text_that_is_written_meanwhile_stays(project, gemini, tree, command, exists, change):
    if exists:
        generate(tree)
    [skipped] = during(tree, gemini, command, change, status=1)["skipped"]
    assert project.read(SUMMARY) == MINE
    assert project.read(skipped["reason"].split("kept in ")[1]) == "Late words\n"


def test_a_change_to_another_document_holds_up_nothing(project, gemini, tree):
    generate(tree)
    other = tree.save("a.py", "notes")["artifactPath"]
    during(tree, gemini, GENERATE, lambda it: it.ask("delete", other), status=0)
    assert project.read(SUMMARY) == "Late words\n"
