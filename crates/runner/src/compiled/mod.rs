//! What Go and Cargo share: knockon stands between the build tool and each test program, gives the
//! program a folder for its counters, and reads those folders afterwards.

pub mod wrapper;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use knockon_model::{Context, ContextKind, ContextPool, TestProcess, TestTrace, Traces, Tree};

use crate::command::narrow::LeftOut;
use crate::command::request::Request;

const PROGRAMS: &str = "programs";
const IDLE: &str = "idle-packages.json";

/// One process of a test program.
pub struct Program {
    /// Holds what it has written.
    pub own: PathBuf,
    pub path: PathBuf,
    /// Its package's folder, where it ran.
    pub cwd: PathBuf,
}

/// `None` if the command was not asked for traces.
pub fn programs(scratch: &Path) -> Option<Vec<Program>> {
    let program = |own: PathBuf| {
        let (path, cwd) = serde_json::from_slice(&fs::read(own.join(wrapper::ABOUT)).ok()?).ok()?;
        Some(Program { own, path, cwd })
    };
    let folders = fs::read_dir(scratch.join(PROGRAMS)).ok()?.flatten();
    Some(folders.filter_map(|it| program(it.path())).collect())
}

/// The words that start knockon as a wrapper of this `kind`, which a program and its arguments follow.
pub fn wrapper_words(request: &Request, kind: &str) -> Option<[String; 3]> {
    let (own, scratch) = (std::env::current_exe().ok()?, request.scratch);
    fs::create_dir_all(scratch.join(PROGRAMS)).ok()?;
    Some([own.to_str()?, kind, scratch.to_str()?].map(str::to_owned))
}

/// Tells the wrapper the folders of the packages that are to be built, and not run.
pub fn write_idle(request: &Request, left_out: &LeftOut, manifest: Option<&str>) -> io::Result<()> {
    let tree = request.files.tree();
    let folder = |file: &str| {
        let mut above = tree.path(tree.id(file)?).folders();
        let has_manifest = |folder: &&str| {
            manifest.is_none_or(|name| {
                tree.id(format!("{folder}/{name}").trim_start_matches('/')).is_some()
            })
        };
        fs::canonicalize(request.root.join(above.find(has_manifest)?)).ok()
    };
    let files: BTreeSet<_> = left_out.tests.iter().map(|test| test.file()).collect();
    let folders: BTreeSet<_> = files.into_iter().filter_map(folder).collect();
    match folders.is_empty() {
        true => Ok(()),
        false => fs::write(request.scratch.join(IDLE), serde_json::to_vec(&folders)?),
    }
}

pub fn has_idle(request: &Request) -> bool {
    request.scratch.join(IDLE).exists()
}

/// Files go by their index in `tree`, and the `tests` refer to `contexts`.
pub fn traces(
    tree: &Tree,
    measured: BTreeSet<u32>,
    contexts: &[Context],
    mut tests: Vec<TestTrace>,
) -> Traces {
    let (mut pool, loaded) = (ContextPool::default(), measured.into_iter().collect());
    pool.add(
        tree.paths(),
        [&Context { kind: ContextKind::Everyone, loaded, ..Context::default() }],
    );
    let places = pool.add(tree.paths(), contexts);
    tests.iter_mut().flat_map(|it| &mut it.contexts).for_each(|at| *at = places[*at as usize]);
    let (files, contexts) = pool.finish();
    let process = Some(TestProcess { lists_loaded_files: true, ..TestProcess::default() });
    Traces { files, contexts, tests, process, ..Traces::default() }
}
