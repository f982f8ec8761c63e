"""The operations behind the dashboard's Change view."""

import random

from support import by_path

SIGNS = {"added": "+", "removed": "-", "context": " "}


def diffs(server, *paths, **arguments):
    return by_path(server.call("get_change_diff", paths=paths, **arguments).answer["files"])


def sections(file):
    return [[SIGNS[it["kind"]] + it["text"] for it in part["lines"]] for part in file["sections"]]


def test_sections_are_those_of_git(project, server):
    chance = random.Random(1)
    old = {f"{n}.txt": [f"line {at}\n" for at in range(chance.randrange(1, 60))] for n in range(20)}
    project.commit({path: "".join(lines) for path, lines in old.items()})
    for path, lines in old.items():
        for edit in range(chance.randrange(1, 6)):
            at = chance.randrange(len(lines) + 1)
            written = [f"edit {edit} {n}\n" for n in range(chance.randrange(edit == 0, 3))]
            lines[at : at + chance.randrange(3)] = written
        project.write({path: "".join(lines)})

    found = diffs(server, *old)
    for path, lines in old.items():
        hunks = project.git("diff", "--", path).split("\n@@")[1:]
        assert sections(found[path]) == [hunk.splitlines()[1:] for hunk in hunks]
        today = [it for part in found[path]["sections"] for it in part["lines"]]
        today = [it for it in today if it["kind"] != "removed"]
        assert [lines[it["number"] - 1] for it in today] == [it["text"] + "\n" for it in today]


def test_each_kind_of_change(project, server):
    project.commit(
        {
            "gone.py": "a = 1\n",
            "old.py": "b = 2\n",
            "same.py": "",
            "dos.py": "\ufeffa = 1\r\nb = 2\r\n",
            "deps.lock": "one\n",
            ".gitattributes": "*.lock -diff\n",
        }
    )
    project.git("rm", "gone.py")
    project.git("mv", "old.py", "moved.py")
    project.write({"new.py": "c = 3", "dos.py": "\ufeffa = 1\r\nb = 3\r\n", "deps.lock": "two\n"})
    found = diffs(server, "gone.py", "moved.py", "same.py", "./new.py", "dos.py", "deps.lock")
    assert {path: (sections(it), it["added"], it["removed"]) for path, it in found.items()} == {
        "gone.py": ([["-a = 1"]], 0, 1),
        "moved.py": ([], 0, 0),
        "new.py": ([["+c = 3"]], 1, 0),
        "dos.py": ([[" a = 1", "-b = 2", "+b = 3"]], 1, 1),
        "deps.lock": ([["-one", "+two"]], 1, 1),
    }
    project.commit()
    assert diffs(server, "new.py") == {}
    assert sections(diffs(server, "new.py", base="HEAD~1")["new.py"]) == [["+c = 3"]]


def test_neither_side_gives_a_secret_away(project, server):
    token = "ghp_" + "A1b2" * 9
    files = {".env": "hush 1\n", "id_rsa": "hush 2\n", "a.pem": "hush 3\n", "local.txt": "hush 4\n"}
    project.commit(files | {"app.py": f'x = "{token}"\n'})
    project.git("rm", "id_rsa")
    project.git("mv", "a.pem", "notes.txt")
    project.git("rm", "--cached", "local.txt")
    project.write(
        {
            ".env": "hush 5\n",
            ".gitignore": "local.txt\n",
            "app.py": f'y = "{token}"\n',
            "b.png": "\0",
        }
    )
    outside = project.root.with_name("outside.txt")
    outside.write_text("hush 6\n")
    (project.root / "link.txt").symlink_to(outside)

    found = diffs(server, ".env", "id_rsa", "notes.txt", "local.txt", "link.txt", "b.png", "app.py")
    assert "hush" not in str(found)
    assert sections(found.pop("app.py")) == [['-x = "[redacted]"', '+y = "[redacted]"']]
    assert found.pop("link.txt")["withheld"]
    assert {path: it["withheld"] for path, it in found.items()} == {
        ".env": "may hold secrets",
        "id_rsa": "may hold secrets",
        "notes.txt": "may hold secrets",
        "local.txt": "ignored, or no file of the project",
        "b.png": "binary",
    }
    refused = server.call("get_change_diff", paths=["../outside.txt"])
    assert refused.refusal == (400, "PATH_OUTSIDE_ROOT")


def test_the_answer_is_bounded(project, server):
    project.git("init")
    project.write({"long.txt": "x\n" * 50005, "wide.txt": "é" * 501, "big.txt": "x" * (3 << 20)})
    found = diffs(server, "long.txt", "wide.txt", "big.txt")
    long = found["long.txt"]
    assert (len(sections(long)[0]), long["omitted_lines"], long["added"]) == (50000, 5, 50005)
    assert sections(found["wide.txt"]) == [["+" + "é" * 500 + "…"]]
    assert found["big.txt"]["withheld"] == "larger than the limit of 2048 KB"
    assert server.call("get_change_diff", paths=["a"] * 21).refusal == (400, "INVALID_ARGUMENTS")


def test_the_overview_cuts_bulk_and_keeps_the_way_to_a_test(project, server):
    users = {f"user{n:03}.js": 'import "./core.js";\nimport "./missing.js";\n' for n in range(205)}
    test = {"z.test.js": 'import "node:test";\nimport "./user204.js";\n'}
    project.commit(users | test | {"package.json": '{"scripts": {"test": "node --test"}}'})
    project.write({"core.js": 'import "./absent.js";\n'})
    overview = server.call("get_change_overview").answer
    check = server.call("check_change").answer
    assert (overview["verdict"], overview["tests"]) == (check["verdict"], check["tests"])
    assert (overview["affected"], overview["affected_total"]) == (check["affected"][:200], 206)
    assert [it["path"] for it in overview["on_the_way"]] == ["z.test.js", "user204.js"]
    assert (len(overview["far_imports"]), overview["far_imports_total"]) == (200, 205)
    near = [it["path"] for it in overview["warnings"] if it["code"] == "unresolved_import"]
    assert near == ["core.js"]
