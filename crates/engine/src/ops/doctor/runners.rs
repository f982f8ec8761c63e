//! Whether each suite's programs are installed. It goes by files alone, and starts none of them.

use std::env;
use std::path::{Path, PathBuf};

use knockon_model::{Ecosystem, Runner, Suite, Suites};

use super::{Diagnosis, Level};
use crate::Call;

const CHECK: &str = "runners";

pub(super) fn check(call: Call<'_>, suites: &Suites, found: &mut Diagnosis) {
    if suites.suites.is_empty() {
        let fix = "set `tests.patterns` in knockon.toml, or use `knockon run -- COMMAND`";
        found.add(CHECK, Level::Warning, "no test suite was found", fix);
    }
    for suite in &suites.suites {
        let cwd = call.workspace.root.absolute(&suite.cwd);
        let name = &suite.name;
        match program(suite, &cwd) {
            Ok(path) => {
                found.ok(CHECK, format!("{name} starts with {}", path.display()));
                for Lack(level, what, fix) in lacks(suite, &cwd) {
                    found.add(CHECK, level, format!("{name}: {what}"), fix);
                }
            }
            Err(Lack(level, what, fix)) => found.add(CHECK, level, format!("{name}: {what}"), fix),
        }
    }
    found.warn(
        CHECK,
        &suites.warnings,
        "correct that file, or set `tests.patterns` in knockon.toml",
    );
}

/// How bad it is, what is missing, and the fix.
struct Lack(Level, String, String);

fn lack(level: Level, what: impl Into<String>, fix: impl Into<String>) -> Lack {
    Lack(level, what.into(), fix.into())
}

fn program(suite: &Suite, cwd: &Path) -> Result<PathBuf, Lack> {
    let needed = |name: &str| {
        find(name, cwd).ok_or_else(|| {
            let fix = "install it, or activate the project's environment";
            lack(Level::Problem, format!("`{name}` is not on PATH"), fix)
        })
    };
    let first = suite.launcher.iter().find(|word| *word != "env" && !word.contains('='));
    let path = needed(first.map_or("", String::as_str))?;
    let package = match suite.runner {
        Runner::Vitest => "node_modules/.bin/vitest",
        Runner::Jest if suite.launcher.iter().any(|word| word == "jest") => {
            "node_modules/.bin/jest"
        }
        Runner::Jest | Runner::Browser => "node_modules",
        _ => "",
    };
    if suite.runner.ecosystem() == Ecosystem::Node && first.is_some_and(|it| !it.starts_with("bun"))
    {
        needed("node")?;
    }
    if !package.is_empty() && !is_installed(package, cwd) {
        let folder = if suite.cwd.is_root() { "the root" } else { suite.cwd.as_str() };
        let fix = format!("install the packages in {folder}, as with `npm install`");
        return Err(lack(Level::Problem, format!("{package} is missing"), fix));
    }
    Ok(path)
}

/// What a suite that can start would still leave unrecorded.
fn lacks(suite: &Suite, cwd: &Path) -> Vec<Lack> {
    let mut lacks = Vec::new();
    let has_provider = |name| is_installed(&format!("node_modules/@vitest/coverage-{name}"), cwd);
    match suite.runner {
        Runner::Pytest if suite.launcher[0] == "python" && find("pytest", cwd).is_none() => {
            let what = "`pytest` is not on PATH, so that Python may lack it";
            lacks.push(lack(
                Level::Warning,
                what,
                "activate the project's environment, or run `python -m pip install pytest`",
            ));
        }
        Runner::Vitest if !has_provider("v8") && !has_provider("istanbul") => {
            let what = "no coverage provider is installed, so no line is measured";
            lacks.push(lack(Level::Warning, what, "add the package @vitest/coverage-v8"));
        }
        Runner::Cargo => {
            let tools = [
                ("cargo-nextest", "no result is recorded"),
                ("cargo-llvm-cov", "no line is measured"),
            ];
            for (tool, loss) in tools.into_iter().filter(|(tool, _)| !cargo_has(tool, cwd)) {
                let what = format!("{tool} is not installed, so {loss}");
                lacks.push(lack(
                    Level::Warning,
                    what,
                    format!("run `cargo install --locked {tool}`"),
                ));
            }
        }
        Runner::Script => {
            let what =
                "knockon does not know its runner, so it records only the reports that it writes";
            let measured = knockon_runner::coverage_command(suite).unwrap_or_default();
            lacks.push(lack(
                Level::Note,
                what,
                format!("have it write JUnit XML; `{measured}` measures lines"),
            ));
        }
        _ => {}
    }
    lacks
}

fn find(program: &str, cwd: &Path) -> Option<PathBuf> {
    which::which_in(program, env::var_os("PATH"), cwd).ok()
}

/// Yarn's Plug'n'Play keeps packages in archives, so there they are taken on trust.
fn is_installed(path: &str, cwd: &Path) -> bool {
    cwd.ancestors().any(|folder| folder.join(path).exists() || folder.join(".pnp.cjs").exists())
}

/// Cargo looks in its own folder too.
fn cargo_has(tool: &str, cwd: &Path) -> bool {
    let home = env::var_os("CARGO_HOME").map(PathBuf::from);
    let own = home.or_else(|| Some(env::home_dir()?.join(".cargo"))).map(|it| it.join("bin"));
    find(tool, cwd).is_some() || which::which_in(tool, own, cwd).is_ok()
}
