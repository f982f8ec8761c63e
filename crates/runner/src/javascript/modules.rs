//! The JavaScript that runners load, which ships inside the binary, and the reports that it lists.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{fs, io};

use knockon_model::{Filter, TestId};
use serde::Deserialize;
use serde_json::json;

use crate::command::launch::Launch;
use crate::command::request::Request;
use crate::command::words::{variable, with_path};
use crate::runners::RUNNERS;
use crate::test_runner::TestRunner;

const SOURCES: [(&str, &str); 15] = [
    ("preload.cjs", include_str!("preload.cjs")),
    ("reports.cjs", include_str!("reports.cjs")),
    ("counters.cjs", include_str!("tracing/counters.cjs")),
    ("inputs.cjs", include_str!("tracing/inputs.cjs")),
    ("scripts.cjs", include_str!("tracing/scripts.cjs")),
    ("trace.cjs", include_str!("tracing/trace.cjs")),
    ("jest-bail.cjs", include_str!("../jest/jest-bail.cjs")),
    ("jest-filter.cjs", include_str!("../jest/jest-filter.cjs")),
    ("jest-results.cjs", include_str!("../jest/jest-results.cjs")),
    ("jest-worker.cjs", include_str!("../jest/jest-worker.cjs")),
    ("mocha.cjs", include_str!("../mocha/mocha.cjs")),
    ("node.mjs", include_str!("../node/node.mjs")),
    ("node-trace.cjs", include_str!("../node/node-trace.cjs")),
    ("vitest-setup.mjs", include_str!("../vitest/vitest-setup.mjs")),
    ("vitest.mjs", include_str!("../vitest/vitest.mjs")),
];

/// A report that a runner has begun. It is missing if the runner did not come to write it.
pub struct ListedReport {
    pub runner: &'static dyn TestRunner,
    pub path: PathBuf,
    /// What its paths are relative to.
    pub folder: PathBuf,
}

/// Vite refuses to transform a file outside the project, and leaves one in `node_modules` to Node.js.
pub fn path(scratch: &Path, name: &str) -> PathBuf {
    scratch.join("node_modules").join("knockon").join(name)
}

/// Such as `--reporter=` with the path of a module.
pub fn option(request: &Request, option: &str, name: &str) -> OsString {
    with_path(option, &path(request.scratch, name))
}

/// The file in which the modules list their reports.
pub fn list(scratch: &Path) -> PathBuf {
    path(scratch, "reports.jsonl")
}

/// The files of the `untraced` tests are not traced.
pub fn write(request: &Request, untraced: &[TestId], launch: &Launch) -> io::Result<()> {
    let scratch = request.scratch;
    let added = launch.command.iter().filter(|word| !request.command.contains(word));
    fs::create_dir_all(path(scratch, ""))?;
    let settings = json!({
        "root": request.root.to_string_lossy(),
        "isTraced": request.coverage,
        "addedArguments": added.map(|word| word.to_string_lossy()).collect::<Vec<_>>(),
        "untracedFiles": untraced.iter().map(TestId::file).collect::<Vec<_>>(),
    });
    fs::write(path(scratch, "settings.json"), settings.to_string())?;
    SOURCES.iter().try_for_each(|(name, source)| fs::write(path(scratch, name), source))
}

/// Makes each Node.js that the command starts look whether it is a runner, and if so, report.
pub fn preload(request: &Request, mut options: Vec<OsString>, launch: &mut Launch) {
    options.push(option(request, "--require=", "preload.cjs"));
    launch.env.push(("KNOCKON_FINDS_RUNNERS".into(), "1".into()));
    add_node_options(&options, launch);
}

pub fn add_node_options(options: &[OsString], launch: &mut Launch) {
    let quoted = |word: &OsString| {
        format!("\"{}\"", word.to_string_lossy().replace('\\', r"\\").replace('"', "\\\""))
    };
    let words: Vec<_> = options.iter().map(quoted).chain([variable("NODE_OPTIONS")]).collect();
    launch.env.push(("NODE_OPTIONS".into(), words.join(" ").into()));
}

/// What in the tests' own text has kept others from running, such as Mocha's `.only`.
pub fn reported_filter(scratch: &Path) -> Option<Filter> {
    fs::read_to_string(path(scratch, "filter.txt")).ok().map(Filter::Tests)
}

/// `None` if no runner has loaded a module that reports. Also gives the path of the list.
pub fn listed_reports(scratch: &Path) -> Option<(PathBuf, Vec<ListedReport>)> {
    #[derive(Deserialize)]
    struct Entry {
        runner: String,
        path: PathBuf,
        folder: PathBuf,
    }
    let report = |line: &str| {
        let Entry { runner, path, folder } = serde_json::from_str(line).ok()?;
        let runner = *RUNNERS.iter().find(|it| it.id().name == runner)?;
        Some(ListedReport { runner, path, folder })
    };
    let text = fs::read_to_string(list(scratch)).ok()?;
    Some((list(scratch), text.lines().filter_map(report).collect()))
}
