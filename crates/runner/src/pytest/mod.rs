//! pytest. Its plugin, in `knockon_pytest`, narrows, traces and reports from inside.

mod browser;
mod collection;
mod config;
mod discover;
mod django;
mod ini;
mod inputs;
mod launcher;
mod manage;
mod omit;
pub mod plugin;
mod project;
mod run_file;
mod session;

use std::ffi::OsString;
use std::path::Path;
use std::{fs, io};

pub use discover::PYTEST;
use knockon_model::{FileId, Runner, Suite, Tree};
pub(crate) use manage::instrument as instrument_django;
pub use omit::Omitted;
pub use run_file::{RunFile, RunFileError, RunFileFault, SkippedBy};
use serde_json::json;
pub use session::{Session, read_sessions, run_files};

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

    fn problems(&self, suite: &Suite, cwd: &Path) -> Vec<Problem> {
        let what = "`pytest` is not on PATH, so that Python may lack it";
        let fix = "activate the project's environment, or run `python -m pip install pytest`";
        let may_lack = suite.launcher[0] == "python" && installation::find("pytest", cwd).is_none();
        Vec::from_iter(may_lack.then(|| Problem::new(Severity::RecordsLess, what, fix)))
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
