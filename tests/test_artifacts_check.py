"""The artifacts tree beside `knockon check`, and its table in knockon.toml."""

import pytest

from support import by_path, selected

FILES = {
    "lib/cart.py": "def total():\n    return 1\n",
    "lib/rates.json": '{"rate": 1}\n',
    "tax.py": "RATE = 1\n",
    "test_cart.py": "from lib.cart import total\n\ndef test_total():\n    assert total()\n",
    "pytest.ini": "[pytest]\npythonpath = .\n",
    ".gitignore": ".pytest_cache/\n.coverage\n",
}


def save(project, path, kind="summary"):
    project.write({"../draft.md": f"# {kind} of {path}\n"})
    saved = project.json("artifacts", "save", path, "--type", kind, "--file", "../draft.md")
    return saved["artifacts"][0]["artifactPath"]


def outdated(project, *args):
    answer = project.json("check", *args)
    return {it["sourcePath"]: it["state"] for it in answer.get("outdated_artifacts", [])}


def warnings(project):
    return {it["code"] for it in project.json("check")["warnings"]}


@pytest.fixture
def documented(project):
    project.write(FILES)
    for path in ["lib/cart.py", "lib", "tax.py"]:
        save(project, path)
    project.commit()
    return project


@pytest.mark.parametrize("root", [".artifacts", "docs/generated"])
def test_the_tree_is_no_part_of_the_project(project, root):
    project.commit(FILES | {"knockon.toml": f'[artifacts]\nroot = "{root}"\n'})
    project.run("run")
    path = save(project, "lib/cart.py")
    assert path == f"{root}/lib/cart.py/summary.md"
    for arguments in [[], [path], [root]]:
        answer = project.json("check", *arguments)
        assert (answer["changed"], selected(answer), answer["verdict"]) == ([], set(), "pass")
    assert project.json("graph", "search", "summary")["total"] == 0
    # The run from before the index was written still vouches for the code.
    assert project.json("check", "lib/cart.py")["verdict"] == "pass"
    project.commit()
    project.git("rm", "-r", root)
    assert project.json("check")["changed"] == []


def test_a_move_across_the_edge_of_the_tree_is_a_change(documented):
    documented.git("mv", "lib/rates.json", ".artifacts/lib/rates.json")
    documented.git("mv", ".artifacts/tax.py/summary.md", "tax.md")
    changed = by_path(documented.json("check")["changed"])
    statuses = {path: it["status"] for path, it in changed.items()}
    assert statuses == {"lib/rates.json": "deleted", "tax.md": "added"}


def test_a_root_hides_nothing_unannounced(project):
    project.commit(FILES | {".artifacts/build.py": "", "data/cases/a.json": "[]\n"})
    project.append(".artifacts/build.py")
    assert set(by_path(project.json("check")["changed"])) == {".artifacts/build.py"}
    project.commit({"knockon.toml": '[artifacts]\nroot = "data"\n'})
    project.append("data/cases/a.json")
    assert "unindexed_artifacts" in warnings(project)
    others = ["data/cases/b.csv", "data/top.json"]
    project.write(dict.fromkeys(others, "1\n"))
    assert list(by_path(project.json("check")["changed"])) == others
    project.write({"knockon.toml": '[artifacts]\nroot = "lib"\n'})
    assert "lib/cart.py" in project.json("check", status=2)["error"]


def test_check_names_what_this_change_outdates(documented):
    documented.commit({"tax.py": "RATE = 2\n"})
    assert outdated(documented) == {}
    documented.append("lib/cart.py", "X = 1\n")
    assert outdated(documented) == {"lib/cart.py": "stale", "lib": "stale"}
    path = ".artifacts/lib/cart.py/summary.md"
    assert "2 artifacts outdated:" in documented.run("check").stdout
    assert f"- `{path}`" in documented.run("check", "--format", "markdown").stdout
    annotation = f"::notice file={path},title=Outdated artifact::"
    assert annotation in documented.run("check", "--format", "github").stdout
    save(documented, "lib/cart.py")
    assert outdated(documented) == {"lib": "stale"}


def test_added_and_moved_files_outdate_artifacts(documented):
    documented.write({"lib/new.py": "NEW = 1\n"})
    documented.git("mv", "tax.py", "vat.py")
    assert outdated(documented) == {"lib": "stale", "tax.py": "orphaned"}


def test_named_paths_say_what_would_be_outdated(documented):
    assert outdated(documented, "lib/cart.py") == {"lib/cart.py": "fresh", "lib": "fresh"}


def test_line_ends_outdate_nothing(documented):
    documented.replace("lib/cart.py", "\n", "\r\n")
    assert outdated(documented) == {}


@pytest.mark.parametrize("index", ['{"version": 1, "artif', '{"version": 99, "artifacts": []}'])
def test_a_bad_index_only_warns(documented, index):
    assert not warnings(documented) & {"artifacts_unknown", "unindexed_artifacts"}
    documented.write({".artifacts/.index.json": index})
    documented.append("lib/cart.py", "X = 1\n")
    assert "artifacts_unknown" in warnings(documented)
    assert selected(documented.json("check")) == {"test_cart.py"}


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ('root = "."', "inside the project"),
        ('root = "../docs"', "inside the project"),
        ('root = ".GIT/docs"', "belongs to a tool"),
        ('root = "link/docs"', "through a link"),
        ('root = "tax.py/docs"', "names a file"),
        ('conflict = "merge"', '"overwrite" or "timestamp"'),
        ('file_name = "{type}.md"', "end in .{ext}"),
        ('file_name = "a/{type}.{ext}"', "may hold only"),
        ("temperature = nan", "from 0 to 2"),
        ('temperature = "0.3"', "takes a number"),
        ('model = " "', "not a model's name"),
        ("token_budget = 0", "from 1 to"),
        ("max_outpt_tokens = 9", "`artifacts.max_output_tokens`"),
        ('api_key = "hunter2"', "GEMINI_API_KEY"),
        ('provider = "hunter2"', "KNOCKON_PROVIDER"),
    ],
)
def test_a_bad_setting_is_refused_with_its_line(project, line, said):
    project.write(FILES | {"knockon.toml": f"[artifacts]\n{line}\n"})
    (project.root / "link").symlink_to("lib")
    refusal = project.run("artifacts", "list", status=2).stderr
    assert "knockon.toml:2:" in refusal
    assert said in refusal
    assert "hunter2" not in refusal
