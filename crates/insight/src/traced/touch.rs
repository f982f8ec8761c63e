//! Which of a run's tests a set of differences touches.

use knockon_model::{Context, ContextKind, FileId, RepoPath, TestTrace};
use rustc_hash::{FxHashMap, FxHashSet};

use super::delta::{Delta, Difference, Region, regions_of_change, regions_since};
use super::{Recorded, Sighted};
use crate::Project;
use crate::kind::Kind;
use crate::selection::{Selection, follow, is_only_a_test};
use crate::trail::Causes;

/// What one delta does to the tests of one run.
pub(super) struct Touch {
    /// The test files that it touches whole, and may give other tests.
    pub files: Selection,
    /// Why it touches every test, if it does.
    pub everyone: Option<String>,
    /// For each context of the run, why it is touched. Finishes "TEST …".
    contexts: Vec<Option<String>>,
}

/// The delta in the terms of one run.
#[derive(Default)]
struct Marks<'a> {
    /// By index into the run's files, as are the next two.
    regions: FxHashMap<u32, Vec<Region>>,
    changed: FxHashSet<u32>,
    /// Whoever ran any line of these is touched, with the reason.
    unsettled: FxHashMap<u32, String>,
    /// The folders above files that were added or removed, with one such file.
    folders: FxHashMap<&'a str, &'a RepoPath>,
    /// A changed file that another process might use.
    for_processes: Option<&'a RepoPath>,
}

impl Touch {
    /// `change` is the difference from the base. Without it, the run's own difference is taken.
    pub fn of(
        project: Project<'_>,
        run: &Recorded<'_>,
        change: Option<&Delta>,
        sighted: &Sighted<'_>,
    ) -> Self {
        let (mut marks, mut seeds) = mark(project, run, change, sighted);
        let (tree, traces) = (project.tree(), run.traces);
        let ids: Vec<_> = traces.files.iter().map(|path| tree.id(path)).collect();
        let mut causes = declared_users(project, change.unwrap_or(&run.since));
        causes.retain(|file, _| !seeds.contains(file));
        seeds.extend(causes.keys());
        let mut known: FxHashSet<_> = seeds.iter().copied().collect();
        let (mut followed, mut reached) = (None, Causes::default());
        // A module whose import is touched may define other things, and so touch further imports.
        loop {
            let contexts: Vec<_> = traces.contexts.iter().map(|it| marks.why(run, it)).collect();
            let (count, mut everyone) = (seeds.len(), None);
            for (context, why) in traces.contexts.iter().zip(&contexts) {
                let Some(why) = why else { continue };
                let (owner, part) = match context.kind {
                    ContextKind::Import(at) => (ids[at as usize], "top-level code"),
                    ContextKind::Cached(at) => (ids[at as usize], "a cached function"),
                    ContextKind::Everyone => (None, ""),
                    _ => continue,
                };
                match owner {
                    Some(owner) if known.insert(owner) => {
                        seeds.push(owner);
                        let own = || {
                            let here = format!("() in {}", tree.path(owner));
                            let short = why.strip_suffix(&here).map(|it| format!("{it}()"));
                            format!("has {part} that {}", short.as_ref().unwrap_or(why))
                        };
                        causes.insert(owner, reached.remove(&owner).unwrap_or_else(own));
                    }
                    Some(_) => {}
                    None => everyone = Some(format!("code that all the tests share {why}")),
                }
            }
            if let Some(files) = followed.filter(|_| seeds.len() == count) {
                return Self { files, everyone, contexts };
            }
            seeds.sort_unstable();
            let (files, trail) = follow(project, &seeds, causes.clone());
            for (at, file) in (0..).zip(&ids) {
                let Some((file, how)) = file.and_then(|it| Some((it, trail.reason(it)?))) else {
                    continue;
                };
                marks.unsettled.entry(at).or_insert(format!("{}, which {how}", tree.path(file)));
                reached.entry(file).or_insert(how);
            }
            followed = Some(files);
        }
    }

    /// Why the test is touched by what it did, or by what it shares with others.
    pub fn test(&self, run: &Recorded<'_>, test: &TestTrace) -> Option<String> {
        let listed = test.contexts.iter().find_map(|&at| {
            let why = self.contexts[at as usize].as_ref()?;
            Some(match &run.traces.contexts[at as usize].kind {
                ContextKind::Fixture(name) => format!("uses the fixture {name}, which {why}"),
                ContextKind::Memo(_) => format!("uses a value set up once by code that {why}"),
                _ => why.clone(),
            })
        });
        listed.or_else(|| self.everyone.clone())
    }
}

/// The marks, and the changed files whose reach the traces cannot tell.
fn mark<'a>(
    project: Project<'a>,
    run: &Recorded<'_>,
    change: Option<&Delta>,
    sighted: &Sighted<'_>,
) -> (Marks<'a>, Vec<FileId>) {
    let tree = project.tree();
    let indexes: FxHashMap<_, u32> = run.traces.files.iter().zip(0..).collect();
    let (mut marks, mut seeds) = (Marks::default(), Vec::new());
    for (file, difference) in change.unwrap_or(&run.since) {
        let (file, path) = (*file, tree.path(*file));
        let (index, kind) = (indexes.get(path).copied(), Kind::of(path, tree));
        marks.changed.extend(index);
        let is_explained = match difference {
            Difference::Within(edits) if edits.edited.is_empty() => continue,
            // A file that no run traced may have run all the same, as an installed copy does.
            Difference::Within(_) if !sighted.has_run(run, path) => false,
            Difference::Within(edits) => {
                let since = run.since.binary_search_by_key(&file, |(it, _)| *it).ok();
                let regions = match since.map(|at| &run.since[at].1) {
                    _ if change.is_none() => Some(regions_since(project, file, edits)),
                    None => Some(regions_of_change(project, file, edits, None)),
                    Some(Difference::Within(since)) => {
                        Some(regions_of_change(project, file, edits, Some(since)))
                    }
                    Some(_) => None,
                };
                regions.map(|regions| marks.regions.extend(index.map(|at| (at, regions)))).is_some()
            }
            Difference::Rewritten => kind == Kind::Data && sighted.has_opened(run, path),
            Difference::Listed => {
                marks.folders.extend(path.folders().map(|folder| (folder, path)));
                false
            }
        };
        if !is_explained {
            seeds.push(file);
        }
        if kind != Kind::Documentation && !is_only_a_test(project, file) {
            marks.for_processes.get_or_insert(path);
        }
    }
    (marks, seeds)
}

impl Marks<'_> {
    fn why(&self, run: &Recorded<'_>, context: &Context) -> Option<String> {
        let in_region = context.lines.iter().find_map(|(file, lines)| {
            self.regions.get(file)?.iter().find(|it| lines.touches(it.lines.first, it.lines.last))
        });
        if let Some(region) = in_region {
            return Some(format!("runs {}", region.place));
        }
        if let Some(&file) = context.opened.iter().find(|file| self.changed.contains(file)) {
            return Some(format!("opens {}", run.traces.files[file as usize]));
        }
        if let Some(what) = context.lines.iter().find_map(|(file, _)| self.unsettled.get(file)) {
            return Some(format!("runs code in {what}"));
        }
        // pytest itself lists every folder, to find the tests.
        let mut listed = context.listed.iter().filter(|_| context.kind != ContextKind::Everyone);
        if let Some(path) = listed.find_map(|folder| self.folders.get(folder.as_str())) {
            return Some(format!("lists a folder above {path}"));
        }
        let path = self.for_processes.filter(|_| context.subprocess)?;
        Some(format!("starts a process that may use {path}"))
    }
}

/// An edge in `knockon.toml` stands for a use that no trace shows.
fn declared_users(project: Project<'_>, delta: &Delta) -> Causes {
    let Project { graph, .. } = project;
    let is_real = |it: &Difference| !matches!(it, Difference::Within(it) if it.edited.is_empty());
    let changed = delta.iter().filter(|(_, it)| is_real(it)).map(|(file, _)| *file);
    let mut causes = Causes::default();
    for (file, _) in graph.reach_dependents(changed).iter() {
        let users = graph.dependents(file).iter();
        for user in users.filter(|edge| edge.kind == knockon_graph::EdgeKind::Declared) {
            let cause = || format!("has an edge in knockon.toml to {}", project.tree().path(file));
            causes.entry(user.file).or_insert_with(cause);
        }
    }
    causes
}
