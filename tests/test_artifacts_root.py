"""What the editor's settings need: `set_artifacts_root`, and options for one generation."""

import random
import tomllib

import pytest

EDITS = {
    "": '[artifacts]\nroot = "gen"\n',
    "# mine": '# mine\n\n[artifacts]\nroot = "gen"\n',
    "[artifacts] # a\n\n[tests]\n": '[artifacts] # a\nroot = "gen"\n\n[tests]\n',
    "[ 'artifacts' ]": "[ 'artifacts' ]\nroot = \"gen\"",
    "[artifacts]\n root='old' # b\n": '[artifacts]\n root="gen" # b\n',
    "[artifacts]\nroot='../bad'\n": '[artifacts]\nroot="gen"\n',
    "# é\nartifacts.model = 'm'\n": "# é\nartifacts.root = \"gen\"\nartifacts.model = 'm'\n",
    "artifacts = {}\n": 'artifacts = { root = "gen" }\n',
    "artifacts = { model = 'm' }\n": "artifacts = { root = \"gen\", model = 'm' }\n",
}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_only_the_root_changes(project, server, encoding):
    file = project.root / "knockon.toml"
    for before, after in EDITS.items():
        for end in ["\n", "\r\n"] if "\n" in before else ["\n"]:
            file.write_bytes(before.replace("\n", end).encode(encoding))
            file.chmod(0o640)
            for changed in (True, False):
                assert server.call("set_artifacts_root", root="gen").answer["changed"] is changed
                assert file.read_bytes() == after.replace("\n", end).encode(encoding)
            assert file.stat().st_mode & 0o777 == 0o640


def test_a_bad_root_writes_nothing_and_an_old_tree_is_named(project, server):
    project.commit({"src/a.py": "x = 1\n"})
    for root in ["", "../out", "/abs", ".git/x", "src", "src/a.py", 'a"\nb = 1']:
        assert server.call("set_artifacts_root", root=root).json["code"] == "INVALID_CONFIG"
    assert not server.call("set_artifacts_root", root=".artifacts").answer["changed"]
    assert not (project.root / "knockon.toml").exists()

    def save():
        saved = server.call("save_artifact", path="src/a.py", type="summary", content="# A")
        return saved.answer["artifacts"][0]["artifactPath"]

    old = save()
    [warning] = server.call("set_artifacts_root", root="docs\\gen").answer["warnings"]
    assert (warning["code"], warning["path"]) == ("artifacts_left_behind", ".artifacts")
    assert save() == "docs/gen/src/a.py/summary.md"
    assert project.read(old).startswith("# A")

    project.write({"knockon.toml": "[artifacts"})
    assert server.call("set_artifacts_root", root="gen").json["code"] == "INVALID_CONFIG"
    assert project.read("knockon.toml") == "[artifacts"


def test_options_carry_the_size_limit_and_the_conflict_rule(project, gemini, server):
    project.commit({"a.py": "x = 1\n" * 400})

    def generate(**options):
        asked = {"prompt": "Sum up", "paths": ["a.py"], "artifactTypes": ["summary"]}
        return server.call("generate_artifact", **asked, options=options)

    def path(**options):
        return generate(**options).answer["artifacts"][0]["artifactPath"]

    assert generate(maxFileSizeKB=1).json["code"] == "FILE_TOO_LARGE"
    assert generate(maxFileSizeKB=0).json["code"] == "INVALID_ARGUMENTS"
    assert path(maxFileSizeKB=3) == path() != path(conflictStrategy="timestamp")


def test_a_refresh_takes_a_conflict_rule_over_the_projects(project, gemini, server):
    project.commit({"a.py": "x = 1\n"})
    made = server.call("generate_artifact", prompt="Sum up", paths=["a.py"]).answer["artifacts"][0]

    def path(rule):
        asked = {"artifactIds": [made["artifactId"]], "conflictStrategy": rule}
        return server.call("refresh_artifacts", **asked).answer["artifacts"][0]["artifactPath"]

    project.write({"knockon.toml": "[artifacts]\nconflict = 'timestamp'\n"})
    assert path("overwrite") == made["artifactPath"]
    project.write({"knockon.toml": ""})
    assert path("timestamp") != made["artifactPath"]


def test_any_layout_keeps_its_meaning_and_its_comments(project, server):
    pieces = [
        "# [artifacts] root = 'é'\n",
        "exclude = ['''\n[artifacts]''']\n",
        "\n",
        "\t[artifacts] # x\r\n",
        '["artifacts"]\n',
        "  'root' = '''old''' # y\n",
        "model = 'root'\n",
        "artifacts . model = 'm'\n",
        "artifacts.root = 'old'\r\n",
        "artifacts={model='m'}\n",
        "[tests]\n",
    ]
    chance, accepted = random.Random(1), 0
    for _ in range(150):
        before = "".join(chance.sample(pieces, chance.randint(1, 4)))
        project.write({"knockon.toml": before})
        reply = server.call("set_artifacts_root", root="it's é").json
        after = project.read("knockon.toml")
        if "code" in reply:
            assert after == before
            project.run("graph", "cycles", status=2)
            continue
        accepted += 1
        meant = tomllib.loads(before)
        meant.setdefault("artifacts", {})["root"] = "it's é"
        assert tomllib.loads(after) == meant
        assert after.count("#") == before.count("#")
    assert accepted > 30
