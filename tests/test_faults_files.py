"""Files that no one would write on purpose: each is read, or named as skipped."""

import os
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from faults import APP, HISTORY, capped, junit

from support import by_path, need, selected, suite


def edges(graph):
    return {(edge["from"], edge["to"]) for edge in graph["edges"]}


def skipped(graph):
    return {entry["path"]: entry["reason"] for entry in graph["skipped"]}


def test_files_that_change_and_vanish_during_a_walk_leave_the_rest_right(project):
    busy = {f"busy/{n % 5}/m{n}.{'py' if n % 2 else 'ts'}": "import app\n" for n in range(40)}
    project.commit(APP | busy)
    done = threading.Event()

    def churn():
        while not done.is_set():
            shutil.rmtree(project.root / "busy")
            project.write({"busy": "now a file"})
            (project.root / "busy").unlink()
            project.write(dict.fromkeys(busy, "import test_app\n" * 50))
            project.write(busy)
            done.wait(0.002)

    with ThreadPoolExecutor(1) as pool:
        churning = pool.submit(churn)
        try:
            for _ in range(8):
                assert ("test_app.py", "app.py") in edges(project.json("graph", "export"))
                # Git may lose every one of its races, and then there is no answer.
                answer = project.json("check", status=None)
                assert answer.get("verdict") or answer["code"] == "GIT_FAILED"
        finally:
            done.set()
        churning.result()
    settled = project.json("graph", "export")
    shutil.rmtree(project.root / ".knockon")
    assert settled == project.json("graph", "export")
    assert ("busy/1/m1.py", "app.py") in edges(settled)


def test_git_is_asked_again_when_a_file_vanishes_under_it(project):
    project.commit(APP)
    project.append("app.py", "MORE = 1\n")
    loses_one_race = f"""#!/bin/sh
case "$*" in *diff-index*) mkdir "$HOME/lost" 2>/dev/null && exit 128; esac
exec {need("git")} "$@"
"""
    project.write({"../bin/git": loses_one_race})
    folder = project.root.with_name("bin")
    (folder / "git").chmod(0o755)
    answer = project.json("check", env={"PATH": f"{folder}:{project.env['PATH']}"})
    assert folder.with_name("home").joinpath("lost").is_dir()
    assert selected(answer) == {"test_app.py"}


def test_links_and_odd_names_are_never_followed_or_lost(project):
    project.commit(APP)
    project.write({"../outside/secret.py": "import app\n", "line\nbreak.py": "import app\n"})
    links = {
        "ping.py": "pong.py",
        "pong.py": "ping.py",
        "again": ".",
        "out": "../outside",
        "secret.py": "../outside/secret.py",
        "endless.py": "/dev/zero",
    }
    for name, target in links.items():
        (project.root / name).symlink_to(target)
    project.write({os.fsdecode(name): "import app\n" for name in [b"caf\xe9.py", b"\xff/a.py"]})

    graph = capped(project, "graph", "export")
    assert edges(graph) == {("test_app.py", "app.py"), ("line\nbreak.py", "app.py")}
    assert skipped(graph) == {
        **dict.fromkeys(["ping.py", "pong.py"], "links that form a loop"),
        **dict.fromkeys(["out", "secret.py", "endless.py"], "a link out of the project"),
        **dict.fromkeys(["caf\ufffd.py", "\ufffd"], "the name is not UTF-8"),
    }
    for _ in ("untracked", "committed"):
        answer = capped(project, "check", "--base", project.git("rev-list", "HEAD")[-40:])
        assert "caf\ufffd.py" in by_path(answer["changed"])
        assert (answer["verdict"], selected(answer)) == ("unknown", {"test_app.py"})
        if project.git("status", "--porcelain"):
            project.commit()
    assert project.json("graph", "deps", "secret.py", status=2)["code"] == "PATH_OUTSIDE_ROOT"


def test_a_root_whose_name_is_not_utf8_keeps_a_history(project):
    project.root = project.root.rename(project.root.with_name(os.fsdecode(b"caf\xe9")))
    project.write(APP | {"junit.xml": junit("first")})
    project.run("failures", "import", "junit.xml")
    assert project.json("check", "app.py")["failures"]


def pipe(project, path):
    file = project.root / path
    file.parent.mkdir(parents=True, exist_ok=True)
    file.unlink(missing_ok=True)
    os.mkfifo(file)


CONFIGS = """package.json tsconfig.json pnpm-workspace.yaml vitest.config.ts jest.config.js
pyproject.toml setup.cfg tox.ini .coveragerc Cargo.toml go.mod go.work .ignore lcov.info""".split()  # noqa: SIM905


def test_pipes_in_place_of_sources_and_their_configuration_are_not_waited_for(project):
    others = {"a.ts": "import './b'\n", "b.ts": "", "src/lib.rs": "", "a.go": "package a\n"}
    project.commit(APP | others | {"was_a_file.py": "", "test_b.py": "import was_a_file\n"})
    for path in ["new.py", "was_a_file.py", *CONFIGS]:
        pipe(project, path)
    graph = project.json("graph", "export")
    assert edges(graph) >= {("test_app.py", "app.py"), ("a.ts", "b.ts")}
    assert skipped(graph)["new.py"] == skipped(graph)["was_a_file.py"] == "not a regular file"
    assert "was_a_file.py" in project.json("check", status=2)["error"]
    (project.root / "was_a_file.py").unlink()
    assert "test_b.py" in selected(project.json("check"))
    project.run("run", "--", "true")
    project.run("doctor", status=None)


@pytest.mark.parametrize(
    ("path", "command"),
    [
        ("knockon.toml", "check"),
        (".gitignore", "check"),
        (".gitattributes", "check"),
        ("report", "coverage files --report report"),
        ("report", "failures import report"),
        ("report", "runs import report"),
        (".artifacts/.index.json", "artifacts list"),
        (HISTORY, "runs list"),
    ],
)
def test_a_pipe_that_must_be_read_is_refused_by_name(project, path, command):
    project.commit(APP)
    project.append("app.py")
    pipe(project, path)
    assert Path(path).name in project.json(*command.split(), status=2)["error"]


CACHE_DAMAGE = {
    "flipped": lambda file: file.write_bytes(file.read_bytes().replace(b"app", b"bpp")),
    "huge": lambda file: os.truncate(file, 3 << 30),
    "pipe": lambda file: (file.unlink(), os.mkfifo(file)),
    "endless": lambda file: (file.unlink(), file.symlink_to("/dev/zero")),
}


@pytest.mark.parametrize("damage", CACHE_DAMAGE)
def test_every_damaged_cache_is_rebuilt(project, damage):
    project.commit(APP | {"junit.xml": junit("first")})
    project.run("failures", "import", "junit.xml")
    before = project.json("check", "app.py")
    caches = list((project.root / ".knockon/cache").iterdir())
    assert len(caches) == 2
    for file in caches:
        CACHE_DAMAGE[damage](file)
    assert capped(project, "check", "app.py") == before
    assert all(file.is_file() and file.stat().st_size < 1000 for file in caches)
    assert "parsed 0 of" in project.run("--verbose", "check").stderr


DEEP = 100_000
BRACKETS = "[" * DEEP + "]" * DEEP
SCRIPT = f"import './base';\nconst x = {BRACKETS};\n"
NESTED = {
    "python": (
        {"base.py": "", "app.py": "", "pytest.ini": "[pytest]\n"},
        {
            "a.py": f"import base\nx = {BRACKETS}\n",
            "b.py": f"import base\nx = {'-' * DEEP}1\n",
            "c.py": f"import base\nx = {'lambda: ' * DEEP}1\n",
            "d.py": "import base\nx = " + 'f"{' * DEEP,
            "e.py": "import base\n" + "".join(f"{' ' * n}if x:\n" for n in range(1000)),
        },
    ),
    "javascript": (
        {"base.ts": "", "package.json": '{"devDependencies": {"vitest": "3"}}'},
        {
            "a.js": SCRIPT,
            "b.ts": f"import './base';\ntype T = {'A<' * DEEP}B{'>' * DEEP};\n",
            "c.tsx": f"import './base';\nx = {'<a>' * DEEP}{'</a>' * DEEP};\n",
            "d.js": f"import './base';\nx = {'!' * DEEP * 10}1;\n",
            "e.js": "import './base';\nx = " + "`${" * DEEP,
            "f.vue": f"<template>{'<template>' * DEEP}</template><script>{SCRIPT}</script>",
            "g.svelte": f"<script>{SCRIPT}</script>{'{#if a}' * DEEP}",
        },
    ),
    "rust": (
        {"Cargo.toml": '[package]\nname = "deep"\n', "src/lib.rs": "pub mod base;\n"}
        | {"src/base.rs": ""},
        {
            "tests/a.rs": f"use deep::base;\n#[test]\nfn a() {{ {BRACKETS}; }}\n",
            "tests/b.rs": f"use deep::base;\nuse {'a::{' * 5000}b{'}' * 5000};\n",
            "tests/c.rs": f"use deep::base;\n{'mod a {' * 5000}{'}' * 5000}\n",
            "tests/d.rs": f"use deep::base;\n{'/*' * DEEP}{'*/' * DEEP}\n",
        },
    ),
    "go": (
        {"go.mod": "module deep\n", "base/base.go": "package base\n"},
        {"a.go": f'package a\nimport "deep/base"\nfunc A() {{ {"{" * DEEP}{"}" * DEEP} }}\n'},
    ),
}


@pytest.mark.parametrize("language", NESTED)
def test_deeply_nested_source_keeps_its_imports_or_is_listed_as_skipped(project, language):
    plain, nested = NESTED[language]
    project.commit(plain | nested)
    # A failure and an edit in each file bring in the parsers that look at functions.
    frames = "".join(
        f'  File "{path}", line 2, in a\n' if language == "python" else f"    at a ({path}:2:1)\n"
        for path in nested
    )
    case = f'<testcase name="a" file="{next(iter(nested))}"><failure>{frames}</failure></testcase>'
    project.write({"../junit.xml": f"<testsuite>{case}</testsuite>"})
    project.write({path: text.replace("\n", "\n\n ", 1) + "\n" for path, text in nested.items()})
    capped(project, "failures", "import", "../junit.xml", megabytes=500)
    assert set(by_path(capped(project, "check", megabytes=500)["changed"])) == set(nested)
    graph = capped(project, "graph", "export", megabytes=500)
    read = {source for source, target in edges(graph) if "base" in target}
    assert read | set(skipped(graph)) >= set(nested)


BRACES = "{a," * DEEP + "}" * DEEP
FEWER_BRACES = "{a," * 1000 + "}" * 1000
VITEST = '{"devDependencies": {"vitest": "3"}}'
NESTED_CONFIGURATION = {
    "data": {
        "tsconfig.json": f'{{"a": {BRACKETS}}}',
        "sub/package.json": '{"exports": ' + '{"a": ' * DEEP + "1" + "}" * (DEEP + 1),
        "pnpm-workspace.yaml": f"packages: {BRACKETS}",
        "sub/pnpm-workspace.yaml": "- " * DEEP,
        "pyproject.toml": f"a = {BRACKETS}",
        "Cargo.toml": f"[{'a.' * DEEP}a]",
    },
    "brackets": {"vitest.config.ts": f"export default {BRACKETS}"},
    "operators": {"vitest.config.ts": f"export default {'!' * DEEP * 9}1"},
    "brackets behind strings": {"vitest.config.ts": "export default " + "[']'," * DEEP},
    "workspace globs": {"pnpm-workspace.yaml": f"packages: ['{BRACES}']"},
    "test globs": {"vitest.config.ts": f"export default {{test: {{include: ['{BRACES}']}}}}"},
    "import globs": {"glob.ts": f"import.meta.glob('./{BRACES}')"},
    "pytest globs": {"pytest.ini": f"[pytest]\npython_files = {FEWER_BRACES} test_*.py\n"},
    "cargo globs": {"Cargo.toml": f"[workspace]\nmembers = ['{FEWER_BRACES}']"},
    "embed globs": {
        "go.mod": "module a\n",
        "a.go": f"package a\n//go:embed {'*a' * (DEEP // 2)}\n",
    },
    "build tags": {
        "go.mod": "module a\n",
        "a_test.go": f"//go:build {'!(' * DEEP * 5}a{')' * DEEP * 5}\n\npackage a\n",
    },
}


@pytest.mark.parametrize("kind", NESTED_CONFIGURATION)
def test_deeply_nested_configuration_hides_no_test(project, kind):
    sources = {"a.ts": "", "a.test.ts": "import './a'", "sub/b.ts": "import 'c'", "src/lib.rs": ""}
    project.write(APP | sources | {"package.json": VITEST} | NESTED_CONFIGURATION[kind])
    answer = capped(project, "check", "app.py", "a.ts", megabytes=500)
    assert "test_app.py" in selected(answer)
    assert "a.test.ts" in selected(answer) or suite(answer, "vitest")["basis"] == "all"
