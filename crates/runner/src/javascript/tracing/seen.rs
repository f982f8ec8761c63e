//! What stretches of a log did, in the terms of the project.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use knockon_model::{Context, ContextKind, Input, InputKind, LineSet, RepoPath};

use super::counts::{self, Call};
use super::log::{Log, Stretch};
use super::modules::{Modules, Origin};

/// Files go by their index in the project's tree.
#[derive(Clone, Default)]
pub(super) struct Seen {
    pub lines: BTreeMap<u32, LineSet>,
    pub loaded: BTreeSet<u32>,
    pub opened: BTreeSet<u32>,
    pub listed: BTreeSet<RepoPath>,
    pub inputs: BTreeSet<Input>,
    pub subprocess: bool,
    pub reads_environment: bool,
    pub changed_state: BTreeSet<u32>,
}

/// One stretch.
#[derive(Default)]
pub(super) struct Reading {
    /// What counts for the tests that were running.
    pub own: Seen,
    /// What counts for their whole file, since later tests may rely on it without a trace.
    pub kept: Seen,
    pub top_level: Vec<(u32, LineSet)>,
    /// By script.
    pub calls: Vec<(u32, Vec<Call>)>,
    pub has_foreign_code: bool,
}

impl Reading {
    /// `known` has the scripts that earlier stretches ran.
    pub fn of(
        modules: &Modules<'_>,
        log: &Log,
        stretch: &Stretch,
        known: &mut BTreeSet<u32>,
    ) -> Self {
        let (mut reading, mut has_loaded) = (Self::default(), false);
        for (id, functions) in &stretch.ran {
            let (script, is_new) = (log.scripts.get(id), known.insert(*id));
            has_loaded |= is_new
                || functions.iter().any(|it| matches!(it[..], [0, _, calls, ..] if calls > 0));
            match script.map_or(&Origin::Foreign, |it| modules.origin(it)) {
                Origin::Code(file, Some(positions)) => {
                    let ran = counts::read(positions, functions);
                    // It was loaded before tracing began, so any of it may have run.
                    reading.kept.opened.extend((is_new && !ran.is_loaded).then_some(*file));
                    reading.kept.loaded.extend(ran.is_loaded.then_some(*file));
                    has_loaded |= ran.is_loaded;
                    reading.own.add_lines(*file, &ran.lines);
                    reading.top_level.push((*file, ran.top_level));
                    reading.calls.push((*id, ran.calls));
                }
                Origin::Code(file, None) => {
                    reading.kept.loaded.insert(*file);
                    reading.kept.add_lines(
                        *file,
                        &LineSet::from_ranges([(1, modules.sources[file].lines)]),
                    );
                }
                Origin::Data(file) => _ = reading.kept.loaded.insert(*file),
                Origin::Text(file) => _ = reading.kept.opened.insert(*file),
                Origin::Foreign => {
                    reading.has_foreign_code = true;
                    let path = script.and_then(|it| modules.inside(it.path.as_ref()));
                    reading.kept.inputs.extend(path.map(|it| InputKind::File.of(it.as_str())));
                }
            }
        }
        // What a module has done as it loaded, later tests find done.
        if has_loaded {
            let lines = reading.own.clone();
            reading.kept.add(&lines);
        }
        let used = if has_loaded || stretch.is_kept { &mut reading.kept } else { &mut reading.own };
        used.add_files(modules, stretch);
        used.subprocess = stretch.subprocess;
        reading.kept.inputs.extend(stretch.variables.iter().map(|it| InputKind::Variable.of(it)));
        reading.kept.reads_environment = stretch.reads_environment;
        reading
    }
}

impl Seen {
    pub fn add(&mut self, other: &Self) {
        other.lines.iter().for_each(|(file, lines)| self.add_lines(*file, lines));
        self.loaded.extend(&other.loaded);
        self.opened.extend(&other.opened);
        self.listed.extend(other.listed.iter().cloned());
        self.inputs.extend(other.inputs.iter().cloned());
        self.changed_state.extend(&other.changed_state);
        self.subprocess |= other.subprocess;
        self.reads_environment |= other.reads_environment;
    }

    pub fn add_lines(&mut self, file: u32, lines: &LineSet) {
        if !lines.is_empty() {
            let known = self.lines.entry(file).or_default();
            *known = known.union(lines);
        }
    }

    pub fn context(&self, kind: ContextKind) -> Context {
        Context {
            kind,
            lines: self.lines.clone().into_iter().collect(),
            loaded: self.loaded.iter().copied().collect(),
            opened: self.opened.iter().copied().collect(),
            listed: self.listed.iter().cloned().collect(),
            inputs: self.inputs.iter().cloned().collect(),
            changed_state: self.changed_state.iter().copied().collect(),
            subprocess: self.subprocess,
            reads_environment: self.reads_environment,
        }
    }

    fn add_files(&mut self, modules: &Modules<'_>, stretch: &Stretch) {
        let tree = modules.project.tree();
        let inside = |paths: &'_ [PathBuf]| -> Vec<_> {
            paths.iter().filter_map(|it| modules.inside(it)).collect()
        };
        let (sought, opened) = (inside(&stretch.sought), inside(&stretch.opened));
        for path in opened.iter().chain(&sought).filter(|it| !tree.is_folder(it) && !it.is_root()) {
            match tree.id(path) {
                Some(file) => _ = self.opened.insert(file.0),
                None => _ = self.inputs.insert(InputKind::File.of(path.as_str())),
            }
        }
        for folder in inside(&stretch.listed) {
            // `cp` takes a file too.
            self.opened.extend(tree.id(&folder).map(|it| it.0));
            self.inputs.insert(InputKind::Listing.of(folder.as_str()));
            self.listed.insert(folder);
        }
    }
}
