"""Holds the project to the directions in docs/design/architecture.md."""

import json
import shutil
import subprocess

from support import ROOT, TIMEOUT, need

READERS = {"paths", "secrets", "syntax"}
AREAS = {
    "artifacts": {"secrets"},
    "coverage": {"paths", "syntax"},
    "discovery": {"secrets"},
    "failures": {"paths", "secrets"},
    "graph": {"syntax"},
    "repo": set(),
    "runner": {"failures", "secrets", "syntax"},
    "store": {"secrets"},
}
MAY_USE = {
    "model": set(),
    **{reader: {"model"} for reader in READERS},
    **{area: {*readers, "model"} for area, readers in AREAS.items()},
    "insight": {"graph", "syntax", "model"},
    "engine": {*AREAS, *READERS, "insight", "model"},
    "knockon": {"engine", "model"},
}
OWNERS = {"axum": "knockon", "clap": "knockon", "rmcp": "knockon", "rusqlite": "store"}


def test_crates_depend_one_way():
    command = [need("cargo"), "metadata", "--no-deps", "--offline", "--format-version", "1"]
    metadata = json.loads(subprocess.check_output(command, cwd=ROOT, timeout=TIMEOUT))
    uses = {
        short(crate): {short(it) for it in crate["dependencies"] if it["kind"] != "dev"}
        for crate in metadata["packages"]
    }
    assert uses.keys() == MAY_USE.keys()
    assert {crate: used & uses.keys() for crate, used in uses.items()} == MAY_USE
    for library, owner in OWNERS.items():
        assert [crate for crate, used in uses.items() if library in used] == [owner], library


def short(crate):
    return crate["name"].removeprefix("knockon-")


def test_the_dashboard_and_the_extension_have_no_import_cycle(project):
    built = shutil.ignore_patterns("node_modules", "bin", "dist*", "*.vsix")
    for folder in "web", "editor":
        shutil.copytree(ROOT / folder, project.root / folder, ignore=built)
    assert project.json("graph", "cycles") == {"cycles": [], "total": 0, "warnings": []}

    project.append("editor/src/api.ts", '\nimport "./extension";\n')
    project.append("web/src/api/token.ts", '\nimport "../main";\n')
    assert project.json("graph", "cycles")["total"] == 2
