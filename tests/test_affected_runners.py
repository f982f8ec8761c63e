"""`knockon run --affected` and `--shard` with the real Vitest, Jest and `node --test`."""

import json

import pytest

from support import EXAMPLES, ROOT, need_node_modules

# Each test says that it ran, and one name would mean something else as a glob.
FOLDERS = {"a": "one", "data": "one", "c": "two", "d": "two/[id] (x)"}
HEADS = {
    "vitest": "import {{ test }} from 'vitest';\nimport fs from 'node:fs';\n"
    "import './{name}.js';\n",
    "jest": "const fs = require('node:fs');\nrequire('./{name}.js');\n",
    "node": "const {{ test }} = require('node:test');\n"
    "const fs = require('node:fs');\nrequire('./{name}.js');\n",
}
BODY = "test('{name} runs', () => {{ fs.appendFileSync(process.env.LOG, '{name} '); }});\n"
COMMANDS = {"vitest": "npx vitest run", "jest": "npx jest", "node": "node --test"}


def create(project, runner):
    home = EXAMPLES / "shop/web" if runner == "vitest" else ROOT
    need_node_modules(home)
    (project.root / "node_modules").symlink_to(home / "node_modules", True)
    package = {"scripts": {"test": COMMANDS[runner].removeprefix("npx ")}}
    package |= {"type": "module"} if runner == "vitest" else {}
    files = {".gitignore": "node_modules\n*.xml\n", "package.json": json.dumps(package)}
    for name, folder in FOLDERS.items():
        files[f"{folder}/{name}.js"] = "globalThis.loaded = 1;\n"
        files[f"{folder}/{name}.test.js"] = (HEADS[runner] + BODY).format(name=name)
    project.commit(files)


def edit(project, *names):
    for name in names:
        project.append(f"{FOLDERS[name]}/{name}.js", "globalThis.edited = 1;\n")


def run(project, options):
    """The tests that ran, and the codes of the warnings."""
    log = project.root.with_name("log")
    log.write_text("")
    project.env["LOG"] = str(log)
    answer = project.json("run", "--no-coverage", *options.split())
    [done] = answer["runs"]
    return sorted(log.read_text().split()), [warning["code"] for warning in done["warnings"]]


@pytest.mark.parametrize("runner", COMMANDS)
def test_the_selection_runs_within_the_users_paths(project, runner):
    create(project, runner)
    edit(project, "a", "c")
    assert run(project, "--affected") == (["a", "c"], [])
    assert project.json("check")["verdict"] == "pass"
    assert run(project, f"--affected -- {COMMANDS[runner]} one/") == (["a"], [])
    assert run(project, f"--pending -- {COMMANDS[runner]}") == ([], ["empty_selection"])


@pytest.mark.parametrize("runner", ["vitest", "jest"])
def test_shards_run_each_file_once_through_a_script(project, runner):
    create(project, runner)
    first, second = (run(project, f"--shard {n}/2 -- npm test")[0] for n in (1, 2))
    assert len(first) == len(second)
    assert sorted(first + second) == sorted(FOLDERS)


@pytest.mark.parametrize(
    "settings",
    [{"reporters": ["junit"], "outputFile": "own.xml"}, {"projects": [{"test": {"name": "a"}}]}],
)
def test_vitest_is_reached_whatever_its_configuration(project, settings):
    create(project, "vitest")
    project.commit({"vitest.config.js": f"export default {json.dumps({'test': settings})}"})
    edit(project, "a")
    assert run(project, "--affected") == (["a"], [])


def test_a_script_that_hides_its_files_runs_them_all_and_says_so(project):
    create(project, "node")
    edit(project, "a")
    assert run(project, "--affected -- npm test") == (sorted(FOLDERS), ["selection_not_applied"])
