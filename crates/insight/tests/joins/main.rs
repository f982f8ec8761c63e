//! Small projects in memory, with their real graph and suites.

mod lines;
mod selection;
mod states;

use knockon_graph::{Cache, build};
use knockon_insight::Project;
use knockon_model::{Files, MemoryFiles, Progress, RepoPath};

/// Each line of `listing` is `PATH` or `PATH: TEXT`, with `⏎` for a line end. `-PATH` is deleted.
fn with_project<T>(listing: &str, ask: impl FnOnce(Project<'_>) -> T) -> T {
    let lines = listing.lines().map(str::trim);
    let ghosts: Vec<_> =
        lines.clone().filter_map(|line| line.strip_prefix('-')).map(path).collect();
    let files = lines.filter(|line| !line.starts_with('-')).map(|line| {
        let (path, text) = line.split_once(": ").unwrap_or((line, ""));
        (path, text.replace('⏎', "\n"))
    });
    let files: &dyn Files = &MemoryFiles::new(files).with_ghosts(&ghosts);
    let graph = build(files, &mut Cache::default(), &Progress::default());
    ask(Project { files, graph: &graph, suites: &knockon_runner::find_suites(files) })
}

fn path(text: &str) -> RepoPath {
    RepoPath::from_normal(text)
}
