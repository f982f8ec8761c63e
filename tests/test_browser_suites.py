"""Tests that drive a browser, and files whose imports the graph does not read."""

import pytest

from support import selected, suite

SPEC = "import { test } from '@playwright/test';\ntest('opens', () => {});\n"
SPECS = {"e2e/home.spec.ts", "e2e/pay.spec.ts"}
UNIT = {"package.json": '{"scripts": {"test": "vitest"}}'}


@pytest.fixture
def site(project):
    project.commit(
        UNIT
        | dict.fromkeys(SPECS, SPEC)
        | {
            "playwright.config.ts": "export default { testDir: './e2e' };\n",
            "src/sum.ts": "export const sum = 1;\n",
            "src/sum.test.ts": "import './sum';\n",
            "server/main.go": "package main\n",
            "docs/page.mdx": "# Page\n",
        }
    )
    return project


@pytest.mark.parametrize("path", ["src/sum.ts", "server/main.go", "docs/page.mdx"])
def test_any_source_change_selects_every_spec(site, path):
    site.append(path)
    assert selected(site.json("check")) >= SPECS


def test_a_changed_test_selects_only_itself(site):
    site.append("e2e/pay.spec.ts")
    site.append("src/sum.test.ts")
    answer = site.json("check")
    assert selected(answer) == {"e2e/pay.spec.ts", "src/sum.test.ts"}
    named = site.json("check", "e2e/pay.spec.ts")
    assert suite(named, "browser")["command"] == "npx playwright test e2e/pay.spec.ts"
    assert suite(answer, "vitest")["total"] == 1


def test_any_source_change_selects_the_pytest_files_that_drive_a_browser(project):
    project.commit(
        {
            "requirements.txt": "pytest-playwright\n",
            "app.py": "",
            "tests/test_app.py": "import app\n",
            "tests/test_home.py": "def test_home(page):\n    page.reload()\n",
            "tests/test_other.py": "def test_other():\n    pass\n",
        }
    )
    project.append("app.py")
    assert selected(project.json("check")) == {"tests/test_app.py", "tests/test_home.py"}


@pytest.mark.parametrize(
    ("conftest", "drives"),
    [
        ("# The Selenium tests are in e2e/.\n", False),
        ('def pytest_addoption(parser):\n    parser.addoption("--selenium")\n', False),
        ("from selenium import webdriver  # for every test\n", True),
        ('webdriver = pytest.importorskip("selenium.webdriver")\n', True),
    ],
)
def test_a_conftest_makes_browser_tests_only_by_using_the_library(project, conftest, drives):
    project.commit(
        {
            "requirements.txt": "selenium\n",
            "conftest.py": conftest,
            "app.py": "",
            "tests/test_app.py": "import app\n",
            "tests/test_other.py": "def test_other():\n    pass\n",
        }
    )
    project.append("app.py")
    assert ("tests/test_other.py" in selected(project.json("check"))) == drives


@pytest.mark.parametrize("path", ["src/base.css", "src/sum.ts", "src/Inner.astro"])
def test_a_change_passes_through_components_and_style_sheets(project, path):
    project.commit(
        UNIT
        | {
            "src/base.css": "",
            "src/sum.ts": "",
            "src/page.css": "@import url(base.css);\n",
            "src/Inner.astro": "---\nimport './page.css';\nimport { sum } from './sum';\n---\n",
            "src/post.mdx": "import Inner from './Inner.astro';\n",
            "src/post.test.ts": "import './post.mdx';\n",
            "src/direct.test.ts": "import './base.css';\nimport './sum';\n",
        }
    )
    project.append(path)
    assert "src/post.test.ts" in selected(project.json("check"))
