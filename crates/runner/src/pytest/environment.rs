//! The project's own virtual environment, for a shell that has activated none.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use super::launcher::ENVIRONMENTS;
use crate::command::launch::Launch;
use crate::command::request::Request;
use crate::command::words::name;
use crate::installation;

const NAMES: [&str; 4] = [".venv", "venv", ".env", "env"];
const PROGRAMS: &str = if cfg!(windows) { "Scripts" } else { "bin" };

/// A command that the user typed keeps the program that it has on `PATH`.
pub fn activate(request: &Request, is_usual: bool, launch: &mut Launch) {
    let Some(first) = launch.command.first().and_then(|word| word.to_str()) else { return };
    let is_on_path = installation::find(first, request.cwd).is_some();
    let is_manager = ENVIRONMENTS.iter().any(|(_, run)| run.split(' ').next() == Some(first));
    if (is_on_path && (is_manager || !is_usual)) || (is_manager && !is_usual) {
        return;
    }
    if is_manager {
        launch.notes.push(format!("`{first}` is not on PATH, so pytest runs without it"));
        launch.command.drain(..2);
    }
    let name = launch.command[0].clone();
    let is_own = name == "pytest" || name == "python";
    let Some(home) = of_project(request.root, request.cwd).filter(|_| is_own) else { return };
    let Some(program) = program(&home, &name) else { return };
    let inherited = env::var_os("PATH").unwrap_or_default();
    let folders = [home.join(PROGRAMS)].into_iter().chain(env::split_paths(&inherited));
    let Ok(path) = env::join_paths(folders) else { return };
    let shown = home.strip_prefix(request.root).unwrap_or(&home).display().to_string();
    launch.notes.push(format!("the tests ran in the project's environment {shown}"));
    launch.command[0] = program.into();
    launch.env.extend([("PATH".into(), path), ("VIRTUAL_ENV".into(), home.into())]);
}

/// The first words of a command, if they are such as `uv run --frozen` and start Python or pytest.
pub fn launcher(command: &[OsString]) -> &[OsString] {
    let words: Vec<_> = command.iter().map(|word| word.to_string_lossy()).collect();
    let is_known = words.len() > 2
        && ENVIRONMENTS.iter().any(|(_, run)| *run == format!("{} {}", name(&words[0]), words[1]));
    // The value of an option, as in `--with pytest`, is followed by the program.
    let is_program = |at: &usize| {
        ["pytest", "python", "python3"].contains(&&*words[*at])
            && !["--with", "--group", "--extra"].contains(&&*words[at - 1])
    };
    &command[..(2..words.len()).find(is_program).filter(|_| is_known).unwrap_or(0)]
}

/// The variables that such a launcher sets in `cwd`. It is told to install nothing.
pub fn launched_variables(launcher: &[OsString], cwd: &Path) -> Option<Vec<(OsString, OsString)>> {
    let (program, arguments) = launcher.split_first()?;
    let mut command = Command::new(program);
    command.args(arguments).args([
        "python",
        "-c",
        "import json, os; print(json.dumps(dict(os.environ)))",
    ]);
    let output =
        command.env("UV_NO_SYNC", "1").current_dir(cwd).stdin(Stdio::null()).output().ok()?;
    let line = str::from_utf8(&output.stdout).ok()?.lines().next_back()?;
    let variables: BTreeMap<String, String> = serde_json::from_str(line).ok()?;
    Some(variables.into_iter().map(|(name, value)| (name.into(), value.into())).collect())
}

/// The nearest one that has pytest, unless the shell has activated one.
pub fn of_project(root: &Path, cwd: &Path) -> Option<PathBuf> {
    let is_named = |name| env::var_os(name).is_some_and(|it| !it.is_empty() && it != "base");
    if is_named("VIRTUAL_ENV") || is_named("CONDA_DEFAULT_ENV") {
        return None;
    }
    let folders = cwd.ancestors().take_while(|folder| folder.starts_with(root));
    let mut homes = folders.flat_map(|folder| NAMES.map(|name| folder.join(name)));
    homes
        .find(|home| home.join("pyvenv.cfg").is_file() && program(home, &"pytest".into()).is_some())
}

pub fn program(home: &Path, name: &OsString) -> Option<PathBuf> {
    which::which_in(name, Some(home.join(PROGRAMS)), home).ok()
}

/// Whether the environment that holds `pytest` surely lacks a package. Only a virtual one can tell.
pub fn lacks(pytest: &Path, package: &str) -> bool {
    let Some(home) = pytest.ancestors().nth(2) else { return false };
    let settings = fs::read_to_string(home.join("pyvenv.cfg")).unwrap_or_default();
    let versions = fs::read_dir(home.join("lib")).into_iter().flatten().flatten();
    let mut folders = versions.map(|it| it.path()).chain([home.join("Lib")]);
    settings.contains("include-system-site-packages = false")
        && !folders.any(|folder| folder.join("site-packages").join(package).is_dir())
}
