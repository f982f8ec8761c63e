"""`knockon bisect` under other runners than pytest, with what they have installed or built."""

import json
import os
from pathlib import Path

import pytest
from bisecting import assert_proven, bisect, break_after_pass, lines
from script_projects import package

from support import ROOT, need, need_node_modules

LIB = """\
exports.total = (price) => {
  const net = price * 2;
  const tax = net / 10;
  return net + tax;
};
"""
BROKEN_LIB = LIB.replace("price * 2", "price + price").replace("/ 10", "/ 5")
TEST = """\
const assert = require("node:assert");
const { total } = require("../lib.js");
it("totals", () => assert.equal(total(5), 11));
it("is another", () => {});
"""
NODE_TEST = 'const { it } = require("node:test");\n'
newest = pytest.mark.parametrize("installed", ["newest"], indirect=True)


@newest
@pytest.mark.parametrize("script", ["vitest run --globals", "jest", "mocha", "node --test"])
def test_javascript(installed, script):
    test = (NODE_TEST if script == "node --test" else "") + TEST
    files = package(script) | {"lib.js": LIB, "test/lib.test.js": test}
    break_after_pass(installed, files, {"lib.js": BROKEN_LIB})
    assert_proven(installed, {"lib.js": "3"})


def test_a_workspace_package_is_linked_to_the_copy_and_built_there(project):
    need_node_modules(ROOT)
    build = "node -e \"fs.cpSync('src', 'dist', {recursive: true})\""
    manifest = {"name": "@depot/lib", "main": "dist/lib.js", "scripts": {"build": build}}
    (project.root / "node_modules/@depot").mkdir(parents=True)
    (project.root / "node_modules/@depot/lib").symlink_to("../../packages/lib", True)
    (project.root / "node_modules/.bin").mkdir()
    (project.root / "node_modules/.bin/jest").symlink_to(ROOT / "node_modules/.bin/jest")
    files = package("jest", workspaces=["packages/*"]) | {
        ".gitignore": "node_modules\ndist\n",
        "packages/lib/package.json": json.dumps(manifest),
        "packages/lib/src/lib.js": LIB,
        "test/lib.test.js": TEST.replace("../lib.js", "@depot/lib"),
    }
    break_after_pass(project, files, {"packages/lib/src/lib.js": BROKEN_LIB})
    assert_proven(project, {"packages/lib/src/lib.js": "3"})


def test_a_step_of_the_test_script(project):
    need_node_modules(ROOT)
    (project.root / "node_modules").symlink_to(ROOT / "node_modules", True)
    files = package("node --check tool.js && jest") | {".gitignore": "node_modules\n"}
    files |= {"lib.js": LIB, "test/lib.test.js": TEST, "tool.js": "let a;\nlet b;\n"}
    break_after_pass(project, files, {"tool.js": "let c;\nlet b = ;\n"})
    assert_proven(project, {"tool.js": "2"})


GO = """\
package till

import (
	"fmt"
)

func Label(name string) string {
	label := name + "!"
	return fmt.Sprint(label)
}

func Fee() int {
	return 2
}
"""
GO_TEST = """\
package till

import "testing"

func TestLabel(t *testing.T) {
	t.Run("plain", func(t *testing.T) {
		if Label("a") != "a!" || Fee() != 2 {
			t.Fail()
		}
	})
}
"""


@newest
@pytest.mark.parametrize(
    ("replacements", "expected"),
    [
        ([("return 2", "return 3")], "13"),
        ([('"fmt"', '"fmt"\n\t"strings"'), ('name + "!"', "strings.ToUpper(name)")], "5,9"),
        ([("return 2", "return two")], "13"),
    ],
    ids=["a statement", "one that needs an import", "one that does not compile"],
)
def test_go(installed, replacements, expected):
    def edit():
        for old, new in [("Sprint(label)", 'Sprintf("%s", label)'), *replacements]:
            installed.replace("till.go", old, new)

    files = {"go.mod": "module till\n\ngo 1.19\n", "till.go": GO, "till_test.go": GO_TEST}
    break_after_pass(installed, files, edit)
    assert_proven(installed, {"till.go": expected})


RUST = """\
pub fn total(price: u32) -> u32 {
    let net = price * 2;
    let tax = net / 10;
    net + tax
}

#[test]
fn totals() {
    assert_eq!(total(5), 11);
}
"""


@pytest.mark.parametrize(
    "command", [[], ["--", "cargo", "nextest", "run"]], ids=["test", "nextest"]
)
def test_rust_and_the_users_own_build_stays_as_it_is(project, command):
    need("cargo-nextest" if command else "cargo")
    for name, folder in ("CARGO_HOME", ".cargo"), ("RUSTUP_HOME", ".rustup"):
        project.env[name] = os.environ.get(name, str(Path.home() / folder))
    manifest = '[package]\nname = "till"\nversion = "1.0.0"\nedition = "2021"\n'
    files = {"Cargo.toml": manifest, "src/lib.rs": RUST, ".gitignore": "target\nCargo.lock\n"}
    broken = RUST.replace("price * 2", "price + price").replace("/ 10", "/ 5")
    break_after_pass(project, files, {"src/lib.rs": broken}, *command)
    project.spawn(["cargo", "test"], status=101)
    [cause] = bisect(project, *command)["causes"]
    assert (cause["status"], lines(cause)) == ("proven", {"src/lib.rs": "3"})
    assert "Compiling" not in project.spawn(["cargo", "test"], status=101).stderr


SETTINGS = """\
SECRET_KEY = "x"
INSTALLED_APPS = ["shop"]
DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": ":memory:"}}
"""
MIGRATION = """\
from django.db import migrations


class Migration(migrations.Migration):
    dependencies = {}
    operations = [migrations.RunSQL({!r})]
"""
DJANGO_TEST = """\
from django.db import connection
from django.test import TestCase

from shop.names import table


class Items(TestCase):
    def test_none(self):
        self.assertEqual(connection.cursor().execute(f"SELECT * FROM {table()}").fetchall(), [])

    def test_name(self):
        self.assertEqual(table(), "item")
"""


@pytest.mark.parametrize(
    "command", [[], ["--", "python", "manage.py", "test"]], ids=["pytest", "own"]
)
def test_a_new_migration(project, command):
    manage = (
        "import os\nfrom django.core.management import execute_from_command_line\n"
        "os.environ.setdefault('DJANGO_SETTINGS_MODULE', 'settings')\nexecute_from_command_line()\n"
    )
    files = dict.fromkeys(["shop/__init__.py", "shop/migrations/__init__.py"], "") | {
        ".gitignore": ".pytest_cache\n",
        "manage.py": manage,
        "settings.py": SETTINGS,
        "shop/names.py": "def table():\n    return 'item'\n",
        "shop/migrations/0001_a.py": MIGRATION.format([], "CREATE TABLE item (a)"),
        "shop/test_items.py": DJANGO_TEST,
    }
    new = "shop/migrations/0002_b.py"
    edit = {
        new: MIGRATION.format([("shop", "0001_a")], "INSERT INTO item VALUES (1)"),
        "shop/names.py": "def table():\n    return 'it' + 'em'\n",
    }
    break_after_pass(project, files, edit, *command)
    [failure] = project.json("check")["failures"]
    if not command:
        assert (failure["suspect"], new in {it["path"] for it in failure["candidates"]}) == (
            None,
            True,
        )
    assert_proven(project, {new: "1-6"}, *command)


def test_a_project_in_a_folder_of_its_repository(project):
    files = {
        "shared/rate.txt": "2",
        "app/knockon.toml": "",
        "app/fee.py": "def fee():\n    return int(open('../shared/rate.txt').read())\n",
        "app/test_fee.py": "from fee import fee\n\n\ndef test_fee():\n    assert fee() == 2\n",
    }
    root = ["--root", "app"]
    edit = {"app/fee.py": files["app/fee.py"].replace("int", "-int")}
    break_after_pass(project, files, edit, *root)
    assert_proven(project, {"fee.py": "2"}, *root)
