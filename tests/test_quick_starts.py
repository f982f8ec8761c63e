"""Each quick start prints what it shows."""

import os
import subprocess
from pathlib import Path

import pytest
import yaml
from manual import DOCS, assert_prints, blocks, is_shown, steps

from support import EXAMPLES, KNOCKON, need


def follow(project, name, edit, cwd="."):
    """The page's first block is for the project as it is, and its second for after the edit."""
    before, after = blocks(DOCS / f"quickstart/{name}.md", "console")
    for command, shown in steps(before):
        assert_prints(project, command, shown, cwd)
    edit()
    for command, shown in steps(after):
        assert_prints(project, command, shown, cwd)


def test_pytest(shop):
    follow(shop, "pytest", lambda: shop.apply("break-cart.patch"))


def test_a_coding_agent(shop):
    def edit():
        shop.commit()
        shop.apply("break-cart.patch")

    follow(shop, "agent", edit)


def test_vitest(shop, vitest):
    shop.commit({"web/knockon.toml": ""})
    follow(shop, "javascript", lambda: shop.apply("break-shipping.patch"), cwd="web")


DJANGO = {
    "manage.py": """\
import os

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "notebook.settings")
""",
    "notebook/__init__.py": "",
    "notebook/settings.py": """\
SECRET_KEY = "example"
INSTALLED_APPS = ["notes"]
ROOT_URLCONF = "notes.urls"
TEMPLATES = [{"BACKEND": "django.template.backends.django.DjangoTemplates", "APP_DIRS": True}]
""",
    "notes/__init__.py": "",
    "notes/urls.py": """\
from django.shortcuts import render
from django.urls import path


def page(request, name):
    return render(request, f"notes/{name}.html")


urlpatterns = [path("<slug:name>", page)]
""",
    "notes/templates/notes/about.html": "<h1>About</h1>\n",
    "notes/templates/notes/list.html": "<h1>Notes</h1>\n",
    "notes/tests.py": """\
from django.test import SimpleTestCase


class PageTests(SimpleTestCase):
    def test_about(self):
        self.assertContains(self.client.get("/about"), "About")

    def test_list(self):
        self.assertContains(self.client.get("/list"), "Notes")

    def test_missing(self):
        self.assertEqual(self.client.get("/a/b").status_code, 404)
""",
}


def test_django(project):
    project.commit(DJANGO)
    follow(project, "django", lambda: project.append("notes/templates/notes/list.html", "<ul>\n"))


GO = {
    "go.mod": "module example.com/till\n\ngo 1.19\n",
    "price/price.go": """\
package price

func Times(cents, quantity int) int {
	return cents * quantity
}

func Discount(cents, percent int) int {
	return cents - cents*percent/100
}
""",
    "price/price_test.go": """\
package price

import "testing"

func TestTimes(t *testing.T) {
	if Times(200, 3) != 600 {
		t.Fail()
	}
}

func TestDiscount(t *testing.T) {
	if Discount(200, 10) != 180 {
		t.Fail()
	}
}
""",
    "cart/cart.go": """\
package cart

import "example.com/till/price"

func Total(quantity int) int {
	return price.Times(200, quantity)
}
""",
    "cart/cart_test.go": """\
package cart

import "testing"

func TestTotal(t *testing.T) {
	if Total(2) != 400 {
		t.Fail()
	}
}
""",
}


def test_go(project, tmp_path_factory):
    need("go")
    cache = tmp_path_factory.getbasetemp() / "go-cache"
    project.env |= {"GOCACHE": str(cache), "GOPROXY": "off", "GOTOOLCHAIN": "local"}
    project.commit(GO)
    follow(project, "go", lambda: project.replace("price/price.go", "cents - ", "cents + "))


RUST = {
    ".gitignore": "target\nCargo.lock\n",
    "Cargo.toml": '[package]\nname = "till"\nversion = "0.1.0"\nedition = "2021"\n',
    "src/lib.rs": """\
pub fn times(cents: u32, quantity: u32) -> u32 {
    cents * quantity
}

pub fn discount(cents: u32, percent: u32) -> u32 {
    cents - cents * percent / 100
}

#[test]
fn multiplies() {
    assert_eq!(times(200, 3), 600);
}

#[test]
fn takes_off_a_tenth() {
    assert_eq!(discount(200, 10), 180);
}
""",
}


def test_rust(project):
    need("cargo")
    project.env["RUSTUP_HOME"] = os.environ.get("RUSTUP_HOME", str(Path.home() / ".rustup"))
    project.commit(RUST)
    follow(project, "rust", lambda: project.replace("src/lib.rs", "cents - ", "cents + "))


class Pipeline:
    """Runs a CI page's scripts as its service would: each job in a fresh clone of the shop."""

    def __init__(self, shop, folder, page):
        self.shop, self.folder = shop, folder
        self.config = yaml.safe_load(*blocks(DOCS / f"quickstart/{page}.md", "yaml"))
        [self.log] = blocks(DOCS / f"quickstart/{page}.md", "text")
        # The tests have their Python already, and must take knockon from the archive.
        (folder / "package").mkdir()
        (folder / "package/knockon").symlink_to(KNOCKON)
        shop.spawn([need("tar"), "-czf", "knockon.tar.gz", "package"], cwd=folder)
        self.archive = (folder / "knockon.tar.gz").as_uri()
        path = shop.env["PATH"].split(os.pathsep)
        self.path = os.pathsep.join(it for it in path if Path(it) != KNOCKON.parent)
        need("curl")

    def clone(self, name):
        self.shop.git("clone", self.shop.root, self.folder / name)
        return self.folder / name

    def run(self, clone, scripts, variables, status):
        script = "\n".join(it for it in scripts if not it.startswith("pip install"))
        env = {"CI": "true", "PATH": self.path} | variables
        command = [need("bash"), "-ec", script]
        options = {"cwd": clone, "env": env, "status": status, "stderr": subprocess.STDOUT}
        return self.shop.spawn(command, **options).stdout

    def check(self, on_default_branch, on_request):
        on_default_branch("main")
        self.shop.git("switch", "--create", "topic")
        self.shop.git("apply", EXAMPLES / "break-cart.patch")
        self.shop.commit()
        log = on_request("faulty", 1)
        assert is_shown(log, f"…{self.log.strip()}…"), log
        self.shop.replace(
            "src/shop/cart.py",
            "subtotal - self.discount_percent",
            "-percent_of(subtotal, self.discount_percent) + subtotal",
        )
        self.shop.commit()
        assert "recorded 5 passed, 0 failed" in on_request("fixed", 0)


@pytest.fixture
def python_shop(shop):
    shop.git("rm", "-r", "--quiet", "web")
    shop.append(".gitignore", ".ci-cache/\n")
    shop.commit()
    return shop


def test_github_actions(python_shop, tmp_path):
    pipeline = Pipeline(python_shop, tmp_path, "github-actions")

    def job(name, event, status, **variables):
        wanted = (None, f"github.event_name == '{event}'")
        own = [it for it in pipeline.config["jobs"]["test"]["steps"] if it.get("if") in wanted]
        temporary = tmp_path / f"{name}-temp"
        temporary.mkdir()
        (temporary / "path").touch()
        variables |= {
            "ARCHIVE": pipeline.archive,
            "GITHUB_ACTIONS": "true",
            "GITHUB_EVENT_NAME": event,
            "GITHUB_PATH": str(temporary / "path"),
            "GITHUB_RUN_ID": name,
            "RUNNER_TEMP": str(temporary),
        }
        # The runner puts the lines of GITHUB_PATH on PATH for later steps.
        between = 'PATH="$(cat "$GITHUB_PATH"):$PATH"'
        scripts = [line for it in own if "run" in it for line in (it["run"], between)]
        return pipeline.run(pipeline.clone(name), scripts, variables, status)

    pipeline.check(
        lambda name: job(name, "push", 0),
        lambda name, status: job(name, "pull_request", status, GITHUB_BASE_REF="main"),
    )


def test_gitlab_ci(python_shop, tmp_path):
    pipeline = Pipeline(python_shop, tmp_path, "gitlab-ci")
    shared = pipeline.config[".knockon"]
    [cached] = shared["cache"]["paths"]

    def job(name, key, status, **variables):
        clone = pipeline.clone(name)
        if pipeline.config[key]["cache"]["policy"] == "pull":
            python_shop.spawn([need("cp"), "-R", tmp_path / "main" / cached, clone])
        variables |= {
            "CI_DEFAULT_BRANCH": "main",
            "CI_JOB_ID": name,
            "GITLAB_CI": "true",
            "KNOCKON_ARCHIVE": pipeline.archive,
        }
        scripts = shared["before_script"] + pipeline.config[key]["script"]
        return pipeline.run(clone, scripts, variables, status)

    base = python_shop.git("rev-parse", "main")
    request = {
        "CI_MERGE_REQUEST_TARGET_BRANCH_NAME": "main",
        "CI_MERGE_REQUEST_DIFF_BASE_SHA": base,
    }
    pipeline.check(
        lambda name: job(name, "all-tests", 0, CI_COMMIT_BRANCH="main"),
        lambda name, status: job(name, "affected-tests", status, **request),
    )
