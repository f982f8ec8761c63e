//! pytest. Its plugin, in `knockon_pytest`, narrows, traces and reports from inside.

mod browser;
mod collection;
mod config;
mod coverage;
mod direct;
mod discover;
mod django;
mod environment;
mod ini;
mod inputs;
mod launcher;
mod manage;
pub mod plugin;
mod project;
mod run_file;
mod session;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{fs, io};

pub use coverage::Omitted;
pub(crate) use direct::direct_command;
pub use discover::PYTEST;
pub use environment::{launched_variables, launcher as environment_launcher};
use knockon_model::{FileId, Runner, Suite, Tree};
pub(crate) use manage::instrument as instrument_django;
pub use run_file::{RunFile, RunFileError, RunFileFault, SkippedBy};
use serde_json::json;
pub use session::{Session, read_sessions, run_files};

use crate::command::launch::Launch;
use crate::command::line;
use crate::command::narrow::{LeftOut, Narrowed};
use crate::command::request::Request;
use crate::command::words::name;
use crate::findings::Findings;
use crate::installation::{self, Problem, Severity};
use crate::test_runner::{Narrowing, TestRunner};

pub struct Pytest;

impl TestRunner for Pytest {
    fn id(&self) -> Runner {
        PYTEST
    }

    fn discover(&self, findings: &mut Findings) {
        discover::find(findings);
    }

    fn program(&self, suite: &Suite, root: &Path) -> Result<PathBuf, Problem> {
        let own = environment::of_project(root, &root.join(suite.cwd.as_str()));
        let name = suite.launcher.iter().find(|word| *word == "pytest" || *word == "python");
        let own = own.zip(name).and_then(|(home, name)| environment::program(&home, &name.into()));
        let on_path = installation::program(suite, root);
        match own {
            Some(own) if on_path.is_err() || name == suite.launcher.first() => Ok(own),
            _ => on_path,
        }
    }

    fn problems(&self, suite: &Suite, program: &Path, _: &Path) -> Vec<Problem> {
        let mut problems = Vec::new();
        if suite.launcher[0] == "python" && environment::lacks(program, "pytest") {
            let (what, fix) = ("its Python has no pytest", "run `python -m pip install pytest`");
            problems.push(Problem::new(Severity::CannotStart, what, fix));
        }
        let needs_plugin = suite.launcher.iter().any(|word| word.starts_with("--ds="));
        if needs_plugin && environment::lacks(program, "pytest_django") {
            let what = "selecting these Django tests needs pytest-django";
            let fix = "run `pip install pytest-django`; without it, \
                       `knockon run -- python manage.py test` runs and records them all";
            problems.push(Problem::new(Severity::RecordsLess, what, fix));
        }
        problems
    }

    fn activate(&self, request: &Request, is_usual: bool, launch: &mut Launch) {
        environment::activate(request, is_usual, launch);
    }

    fn narrowing(&self) -> Narrowing {
        Narrowing::LeavesOutTests
    }

    fn narrow_any(&self, request: &Request, left_out: &LeftOut) -> io::Result<Narrowed> {
        let (mut content, file) = (json!(left_out), request.scratch.join("selection.json"));
        content["knockon_selection"] = json!(1);
        content["root"] = json!(request.root.to_string_lossy());
        fs::write(&file, content.to_string())?;
        Ok(Narrowed::Variable("KNOCKON_SELECTION".into(), file.into()))
    }

    fn partial_command(&self, suite: &Suite, tree: &Tree, files: &[FileId]) -> Option<String> {
        // The usual command ends with the files that only `knockon.toml` calls tests.
        let end = suite.launcher.iter().rposition(|word| !discover::is_file(word))?;
        let (program, paths) = (&suite.launcher[..=end], line::paths(suite, tree, files, &[])?);
        paths.iter().all(|path| discover::can_name(path)).then_some(())?;
        // pytest searches a folder anew. `testpaths` may have led it to a file or a subfolder that
        // such a search skips, so only a usual name folds, and only into its own folder.
        let fold = |path: &str, depth| {
            let folders = path.matches('/').count();
            let folds = folders >= depth && collection::has_default_name(path);
            line::argument(&if folds { line::first_folders(path, folders) } else { path })
        };
        line::line(program, paths.iter().map(line::argument))
            .or_else(|| line::folded(program, &paths, fold))
    }
}

/// Whatever comes before it, such as `uv run` or `python -m`.
pub fn is_named_in(command: &[OsString]) -> bool {
    command.iter().any(|word| matches!(name(&word.to_string_lossy()), "pytest" | "py.test"))
}
