"""The manual's commands work, and its links lead somewhere."""

import functools
import os
import re
import shlex
import shutil
import tomllib
from pathlib import Path

from manual import DOCS, assert_prints, blocks, prose, steps

from support import EXAMPLES, ROOT, need

README = ROOT / "README.md"
PAGES = [README, *sorted(DOCS.rglob("*.md"))]


def test_the_commands_of_the_readme_work(shop, vitest, serve):
    the_loop, _ = blocks(README, "sh")
    *commands, dashboard = the_loop.splitlines()
    for command in commands:
        shop.shell(command)
    assert len(shop.json("runs", "list")["runs"]) >= 2

    _, name, *options = shlex.split(dashboard, comments=True)
    assert name == "serve"
    server = serve(*options, "--port", "0", env={"BROWSER": need("true")})
    assert "<html" in server.get("/", headers={"Accept": "text/html"}).text

    shop.apply("break-cart.patch")
    shop.run("run", "--affected", "--suite", "pytest", status=1)
    [[command, shown]] = steps(*blocks(README, "console"))
    assert_prints(shop, command, shown)


def test_the_readme_builds_with_what_exists():
    """Its scripts cannot run inside the tests that they start, so CI runs them around these."""
    _, in_the_clone = blocks(README, "sh")
    install, *scripts = (shlex.split(line, comments=True) for line in in_the_clone.splitlines())
    crate = ROOT / install[install.index("--path") + 1]
    assert tomllib.loads((crate / "Cargo.toml").read_text())["package"]["name"] == "knockon"
    ci = (ROOT / ".ci/run").read_text()
    assert scripts
    for [script] in scripts:
        assert re.search(f"^{script} ", ci, re.MULTILINE)


def test_each_task_page_prints_what_it_shows(shop):
    shop.run("run", "--", "pytest")
    shop.apply("break-cart.patch")
    for name in (
        "run",
        "check",
        "failures",
        "coverage",
        "graph",
        "bisect",
        "ci",
        "agents",
        "artifacts",
    ):
        transcript = steps("".join(blocks(DOCS / f"{name}.md", "console")))
        assert transcript
        for command, shown in transcript:
            assert_prints(shop, command, shown)


def test_troubleshooting_prints_what_it_shows(shop):
    shop.run("run", "--", "pytest")
    shop.append("src/shop/money.py", "\nimport decimal\n\ndecimal.getcontext().prec = 6\n")
    [[command, shown]] = steps(*blocks(DOCS / "troubleshooting.md", "console"))
    assert_prints(shop, command, shown)


def test_the_guide_is_short():
    guide = [README, *DOCS.glob("*.md"), *DOCS.glob("quickstart/*.md")]
    assert sum(len(page.read_text("utf-8").split()) for page in guide) <= 12_000


def test_the_first_run_goes_as_shown(project):
    leftovers = shutil.ignore_patterns("node_modules", ".knockon", "coverage", "lcov.info")
    shutil.copytree(EXAMPLES, project.root / "examples", ignore=leftovers)
    cwd = Path()
    transcript = "".join(blocks(DOCS / "start.md", "console"))
    assert len(steps(transcript)) > 10
    for command, shown in steps(transcript):
        if command.startswith("cd "):
            cwd /= command.removeprefix("cd ")
        else:
            assert_prints(project, command, shown, cwd)


def test_examples_name_real_commands_and_options(project):
    @functools.cache
    def help_of(*words):
        return project.run(*words, "--help").stdout

    checked = 0
    for page in PAGES:
        lines = "".join(blocks(page, "sh", "console")).splitlines()
        for line in lines + re.findall(r"`([^`]+)`", prose(page)):
            if not (call := re.match(r"(?:\$ )?knockon ((?:(?! -- | [#|>])[^\"])*)", line)):
                continue
            path, words = [], re.sub(r"--root \S+", "", call[1]).split()
            for word in words:
                if "\nCommands:" not in help_of(*path) or not word.islower() or word[0] == "-":
                    break
                assert f"\n  {word} " in help_of(*path), f"{page.name}: {line}"
                path.append(word)
            for option in re.findall(r"(?<!\S)--?[a-z][a-z-]*", call[1]):
                assert re.search(rf" {option}[ ,\n]", help_of(*path)), f"{page.name}: {line}"
            checked += 1
    assert checked > 100


def links(page):
    """The file and the anchor of each link within the repository."""
    for target in re.findall(r"\]\(([^)\s]+)\)", re.sub(r"`[^`]*`", "", prose(page))):
        if not re.match(r"[a-z]+:", target):
            path, _, anchor = target.partition("#")
            yield Path(os.path.normpath(page.parent / path)) if path else page, anchor


def anchors(page):
    """As GitHub makes them from headings."""
    headings = re.findall(r"^#+ (.+)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_resolves():
    broken = [
        f"{page.relative_to(ROOT)}: {os.path.relpath(file, ROOT)}#{anchor}"
        for page in PAGES
        for file, anchor in links(page)
        if not file.exists() or (anchor and anchor not in anchors(file))
    ]
    assert not broken, "\n".join(broken)


def test_the_readme_or_the_index_of_the_reference_lists_every_page():
    listed = {file for page in (README, DOCS / "reference/README.md") for file, _ in links(page)}
    assert set(PAGES) <= listed
