//! What the plugin traced, to each test's evidence and the run's coverage.

use std::collections::BTreeSet;

use knockon_model::{
    Context, ContextKind, Coverage, FileCoverage, Input, InputKind, RepoPath, TestTrace, Traces,
};
use knockon_secrets::IdMasker;

use super::lines::RunFile;
use super::results::test_id;
use super::traced::{Seen, SeenKind, Traced};
use knockon_failures::{Project, naming};

impl RunFile {
    /// `None` if nothing was traced, or the writer stopped before the last shared context.
    pub fn traces(&self, project: &Project) -> Option<(Traces, Coverage)> {
        if self.end.is_none() || self.traced.is_empty() {
            return None;
        }
        let processes: Vec<_> = self.traced.iter().map(|it| Process::new(it, project)).collect();
        let mut coverage = Coverage::default();
        processes.iter().for_each(|process| process.add_coverage(&mut coverage));
        let mut masker = IdMasker::from_environment();
        Some((Traces::join(processes.iter().map(|it| it.traces(&mut masker))), coverage))
    }
}

struct Process<'a> {
    traced: &'a Traced,
    /// The project's files among those traced, and where each traced file is in that list.
    files: Vec<RepoPath>,
    places: Vec<Option<u32>>,
    /// For each traced file, the memos whose guards are in it.
    memos: Vec<Vec<usize>>,
    /// A folder as the process saw it, and as the project has it.
    anchor: Option<(String, String)>,
    /// For each traced file that is not the project's own, such as an ignored one: the input that it is.
    inputs: Vec<Option<Input>>,
    written: BTreeSet<&'a str>,
}

impl<'a> Process<'a> {
    fn new(traced: &'a Traced, project: &Project) -> Self {
        let paths: Vec<&str> = traced.files.iter().map(String::as_str).collect();
        let mut files = Vec::new();
        let found = project.matcher.find_all(&paths, project.hints).into_iter();
        let places: Vec<_> = found
            .map(|id| {
                files.push(project.files.tree().path(id?).clone());
                Some(files.len() as u32 - 1)
            })
            .collect();
        let mut memos = vec![Vec::new(); paths.len()];
        for (at, seen) in
            traced.contexts.iter().enumerate().filter(|it| it.1.kind == SeenKind::Memo)
        {
            seen.file.into_iter().for_each(|file| memos[file].push(at));
        }
        let mut named = traced.contexts.iter().filter_map(|seen| seen.file);
        let anchor = named.find_map(|at| Some(anchor(paths[at], &files[places[at]? as usize])));
        let written = traced.written.iter().map(String::as_str).collect();
        let mut process =
            Self { traced, files, places, memos, anchor, inputs: Vec::new(), written };
        let input = |(at, path): (usize, &&str)| {
            let inside = process.folder(path).filter(|inside| process.path(at) != Some(inside))?;
            // What the tests made and removed again has a new name each time.
            let is_scratch =
                process.written.contains(path) && project.files.stamp(&inside).is_err();
            let is_input = !is_scratch && project.files.tree().id(&inside).is_none();
            is_input.then(|| InputKind::File.of(inside.as_str()))
        };
        process.inputs = paths.iter().enumerate().map(input).collect();
        process
    }

    fn traces(&self, masker: &mut IdMasker) -> Traces {
        let all = &self.traced.contexts;
        let direct: Vec<_> = all.iter().map(|seen| self.used_by(seen)).collect();
        let mut traces = Traces {
            files: self.files.clone(),
            packages: self.traced.packages,
            process: self.traced.process.clone(),
            written: (self.traced.files.iter().zip(&self.inputs))
                .filter(|(path, _)| self.written.contains(path.as_str()))
                .filter_map(|(_, it)| it.clone())
                .collect(),
            ..Traces::default()
        };
        let mut has_lost_shared = false;
        let mut copies = Vec::new();
        for (at, seen) in all.iter().enumerate() {
            let used = closure(at, &direct);
            let is_lost = used.iter().any(|at| all[*at].lost);
            let kind = self.kind(seen);
            match (&kind, seen.file.and_then(|file| self.path(file))) {
                (ContextKind::Test, Some(file)) => traces.tests.push(TestTrace {
                    id: test_id(file, &seen.name, masker),
                    file: file.clone(),
                    contexts: used.iter().map(|at| *at as u32).collect(),
                    trusted: !is_lost,
                }),
                (ContextKind::Test | ContextKind::Fixture(_) | ContextKind::Memo(_), _) => {}
                // No test lists these, so a memo that one relies on is repeated under its kind.
                _ => {
                    has_lost_shared |= is_lost;
                    copies.extend(used[1..].iter().map(|at| self.context(&all[*at], kind.clone())));
                }
            }
            traces.contexts.push(self.context(seen, kind));
        }
        traces.contexts.extend(copies);
        traces.tests.iter_mut().for_each(|test| test.trusted &= !has_lost_shared);
        traces
    }

    fn add_coverage(&self, coverage: &mut Coverage) {
        for it in &self.traced.measured {
            if let Some(file) = self.path(it.file) {
                let uncovered = it.uncovered.difference(&it.covered);
                let lines = FileCoverage { covered: it.covered.clone(), uncovered };
                coverage.files.entry(file.clone()).or_default().merge(lines);
            }
        }
    }

    /// Its fixtures, and the memos whose guards it ran, unless those only ran after it.
    fn used_by(&self, seen: &Seen) -> Vec<usize> {
        let memos = seen.lines.iter().flat_map(|(file, lines)| {
            self.memos[*file].iter().filter(|at| {
                let memo = &self.traced.contexts[**at];
                (memo.early || !seen.early)
                    && memo.guard.ranges().iter().any(|(first, last)| lines.touches(*first, *last))
            })
        });
        seen.uses.iter().chain(memos).copied().collect()
    }

    fn kind(&self, seen: &Seen) -> ContextKind {
        match (seen.kind, seen.file.and_then(|file| self.places[file])) {
            (SeenKind::Test, _) => ContextKind::Test,
            (SeenKind::Fixture, _) => ContextKind::Fixture(naming::id([&*seen.name].into_iter())),
            (SeenKind::Memo, file) => {
                let file = file.map_or("", |at| self.files[at as usize].as_str());
                ContextKind::Memo(format!("{file}:{}", seen.guard.first().unwrap_or_default()))
            }
            (SeenKind::Import, Some(file)) => ContextKind::Import(file),
            (SeenKind::Cached, Some(file)) => ContextKind::Cached(file),
            // Also a generated or ignored module, whose importers are not known.
            _ => ContextKind::Everyone,
        }
    }

    fn context(&self, seen: &Seen, kind: ContextKind) -> Context {
        let lines = seen.lines.iter().filter(|(_, lines)| !lines.is_empty());
        let files = seen.lines.iter().map(|(at, _)| at).chain(&seen.opened);
        let outside = seen.inputs.iter().filter(|it| !self.written.contains(it.name.as_str()));
        let mut inputs: BTreeSet<_> =
            files.filter_map(|at| self.inputs[*at].as_ref()).chain(outside).cloned().collect();
        let listed: Vec<_> = seen.listed.iter().filter_map(|it| self.folder(it)).collect();
        let listings = listed.iter().filter(|_| kind != ContextKind::Everyone);
        inputs.extend(listings.map(|folder| InputKind::Listing.of(folder.as_str())));
        Context {
            kind,
            lines: lines.filter_map(|(at, it)| Some((self.places[*at]?, it.clone()))).collect(),
            opened: seen.opened.iter().filter_map(|at| self.places[*at]).collect(),
            listed,
            subprocess: seen.subprocess,
            inputs: inputs.into_iter().collect(),
            reads_environment: seen.reads_environment,
            ..Context::default()
        }
    }

    fn path(&self, file: usize) -> Option<&RepoPath> {
        Some(&self.files[self.places[file]? as usize])
    }

    fn folder(&self, path: &str) -> Option<RepoPath> {
        let (outer, base) = self.anchor.as_ref()?;
        let path = format!("{}/", path.replace('\\', "/"));
        let mut folder = base.clone();
        let rest = path.strip_prefix(outer)?.strip_prefix('/')?;
        RepoPath::push(&mut folder, rest).then(|| RepoPath::from_normal(&folder))
    }
}

/// What is left of two names of one file, without their common end.
fn anchor(seen: &str, file: &RepoPath) -> (String, String) {
    let mut seen: Vec<_> = seen.split(['/', '\\']).collect();
    let mut known: Vec<_> = file.split('/').collect();
    while !known.is_empty() && seen.last() == known.last() {
        seen.pop();
        known.pop();
    }
    (seen.join("/"), known.join("/"))
}

/// `start`, then all that it uses, however indirectly.
fn closure(start: usize, direct: &[Vec<usize>]) -> Vec<usize> {
    let (mut found, mut known, mut next) = (vec![start], BTreeSet::from([start]), 0);
    while let Some(&at) = found.get(next) {
        found.extend(direct[at].iter().filter(|it| known.insert(**it)));
        next += 1;
    }
    found
}
