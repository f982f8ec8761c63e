"""Selection in a Cargo workspace, with the printed commands run by the real cargo."""

import os
from pathlib import Path

import pytest

from support import need, selected, suite


def manifest(name, rest=""):
    return f'[package]\nname = "{name}"\nversion = "0.1.0"\nedition = "2021"\n{rest}'


WORKSPACE = {
    ".gitignore": "target\nCargo.lock\n",
    "Cargo.toml": '[workspace]\nmembers = ["app", "money", "words"]\nresolver = "2"\n',
    "money/Cargo.toml": manifest("money"),
    "money/build.rs": "fn main() {}\n",
    "money/src/lib.rs": "mod cents;\nmod double;\npub struct Price(pub u32);\n",
    "money/src/double.rs": "impl crate::Price {\n    pub fn double(&self) -> u32 {\n"
    "        self.0 * 2\n    }\n}\n",
    "money/src/cents.rs": "#[test]\nfn doubles() {\n"
    "    assert_eq!(crate::Price(2).double(), 4);\n}\n",
    "app/Cargo.toml": manifest("app", '[dependencies]\nmoney = { path = "../money" }\n'),
    "app/src/main.rs": 'fn main() {\n    print!("{}", money::Price(3).double());\n}\n',
    "app/tests/common/mod.rs": "",
    "app/tests/other.rs": "mod common;\n#[test]\nfn other() {}\n",
    "app/tests/prints.rs": "mod common;\n#[test]\nfn prints() {\n"
    '    let run = std::process::Command::new(env!("CARGO_BIN_EXE_app")).output();\n'
    '    assert_eq!(run.unwrap().stdout, b"6");\n}\n',
    "words/Cargo.toml": manifest("words"),
    "words/src/lib.rs": "/// ```\n/// words::greet();\n/// ```\npub fn greet() {}\n",
}
APP = {"app/tests/other.rs", "app/tests/prints.rs"}
MONEY = APP | {"money/src/cents.rs"}
EVERY = MONEY | {"words/src/lib.rs"}


@pytest.fixture
def workspace(project):
    project.commit(WORKSPACE)
    return project


@pytest.mark.parametrize(
    ("path", "tests", "command"),
    [
        ("money/src/double.rs", MONEY, "cargo test -p app -p money"),
        ("money/build.rs", MONEY, "cargo test -p app -p money"),
        ("money/Cargo.toml", MONEY, "cargo test -p app -p money"),
        ("words/src/lib.rs", {"words/src/lib.rs"}, "cargo test -p words"),
        ("app/src/main.rs", APP, "cargo test -p app --test other --test prints"),
        ("app/tests/other.rs", {"app/tests/other.rs"}, "cargo test -p app --test other"),
        ("Cargo.toml", EVERY, "cargo test --workspace"),
        ("rust-toolchain.toml", EVERY, "cargo test --workspace"),
        (".cargo/config.toml", EVERY, "cargo test --workspace"),
    ],
)
def test_change_selects_its_crate_and_dependents(workspace, path, tests, command):
    workspace.write({path: WORKSPACE.get(path, "") + "\n"})
    assert selected(workspace.json("check")) == tests
    assert suite(workspace.json("check", path), "cargo")["command"] == command


def test_rust_selects_the_python_tests_that_may_run_it(workspace):
    workspace.commit({"pytest.ini": "", "tests/test_app.py": "def test_app():\n    pass\n"})
    workspace.append("money/src/double.rs")
    assert selected(workspace.json("check")) == MONEY | {"tests/test_app.py"}


def test_printed_command_finds_the_fault(workspace):
    need("cargo")
    env = {"RUSTUP_HOME": os.environ.get("RUSTUP_HOME", str(Path.home() / ".rustup"))}

    def run(status):
        command = suite(workspace.json("check"), "cargo")["command"]
        return workspace.shell(f"{command} 2>&1", env=env, status=status).stdout

    workspace.append("app/tests/prints.rs")
    shown = run(0)
    assert "prints" in shown
    assert "other" not in shown
    workspace.commit()
    workspace.replace("money/src/double.rs", "* 2", "* 3")
    assert "test prints ... FAILED" in run(101)
