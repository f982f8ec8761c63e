//! One log to the contexts of its test files and its tests.

use std::collections::{BTreeMap, BTreeSet};

use knockon_model::{Context, ContextKind, InputKind, LineSet};
use rustc_hash::FxHashMap;

use super::log::Log;
use super::modules::{Modules, Origin};
use super::seen::{Reading, Seen};
use super::sharing::Groups;

/// V8 optimizes no function before its busiest part has run twice as often as this.
const HOT: u64 = 200;

/// Files go by their index in the project's tree.
#[derive(Default)]
pub(super) struct Registry {
    pub contexts: Vec<Context>,
    pub files: BTreeMap<u32, TestFile>,
    /// With the top level of each module.
    pub covered: Seen,
    pub is_trusted: bool,
}

/// Contexts go by their index in the registry's.
#[derive(Default)]
pub(super) struct TestFile {
    /// The titles of each test, and its contexts.
    pub tests: Vec<(Vec<String>, Vec<u32>)>,
    /// For a test that has run and is not among those.
    pub all: Vec<u32>,
}

impl Registry {
    pub fn of(modules: &Modules<'_>, log: &Log) -> Self {
        let mut known = BTreeSet::new();
        let readings: Vec<_> =
            log.stretches.iter().map(|it| Reading::of(modules, log, it, &mut known)).collect();
        let mut registry =
            Self { is_trusted: readings.iter().all(|it| !it.has_foreign_code), ..Self::default() };
        let (mut tests, mut outside) = (vec![Seen::default(); log.tests.len()], Seen::default());
        let mut files = BTreeMap::<_, Seen>::new();
        let test_files: BTreeSet<_> = log.files.iter().filter_map(|it| modules.index(it)).collect();
        for (stretch, reading) in log.stretches.iter().zip(&readings) {
            stretch.tests.iter().for_each(|at| tests[*at].add(&reading.own));
            let file =
                files.entry(stretch.file.and_then(|at| modules.index(&log.files[at]))).or_default();
            file.add(&reading.kept);
            if stretch.tests.is_empty() {
                file.add(&reading.own);
            }
            for (file, lines) in
                reading.own.lines.iter().chain(reading.top_level.iter().map(|it| (&it.0, &it.1)))
            {
                registry.covered.add_lines(*file, lines);
            }
        }
        files.values().for_each(|it| outside.add(it));
        let groups = Groups::of(modules, (log, &readings), &mut tests, &outside);

        let is_shared = files.len() > 1 || files.contains_key(&None);
        let of_others = |mut seen: Seen| {
            seen.lines.retain(|file, _| !test_files.contains(file));
            seen.loaded.retain(|file| !test_files.contains(file));
            seen
        };
        let process = is_shared.then(|| registry.add(&of_others(outside), ContextKind::Process));
        for (file, mut seen) in files.into_iter().filter_map(|(file, seen)| Some((file?, seen))) {
            seen.loaded.insert(file);
            seen.inputs.extend(log.packages.iter().map(|name| InputKind::Package.of(name)));
            registry.add(&seen, ContextKind::Import(file));
            registry.files.insert(file, TestFile::default());
        }

        let mut lists: Vec<Vec<u32>> =
            tests.iter().map(|it| vec![registry.add(it, ContextKind::Test)]).collect();
        for group in groups.all() {
            let mut seen = Seen::default();
            group.iter().for_each(|at| seen.add(&tests[*at]));
            let is_one_file =
                group.iter().all(|at| log.tests[*at].file == log.tests[group[0]].file);
            let context = registry
                .add(&seen, if is_one_file { ContextKind::Siblings } else { ContextKind::Process });
            group.iter().for_each(|at| lists[*at].push(context));
        }
        if log.is_optimized {
            let kind = if is_shared { ContextKind::Process } else { ContextKind::Siblings };
            registry.add_hot_functions(modules, (log, &readings), kind, &mut lists);
        }
        for (test, mut contexts) in log.tests.iter().zip(lists) {
            contexts.extend(process);
            if let Some(file) = modules.index(&test.file).and_then(|it| registry.files.get_mut(&it))
            {
                file.all.extend(&contexts);
                file.tests.push((test.titles.clone(), contexts));
            }
        }
        registry.files.values_mut().for_each(|file| file.all.extend(process));
        registry
    }

    /// A function that may have been optimized counts for all later tests, whose calls may not show.
    fn add_hot_functions(
        &mut self,
        modules: &Modules<'_>,
        (log, readings): (&Log, &[Reading]),
        kind: ContextKind,
        lists: &mut [Vec<u32>],
    ) {
        let (mut counts, mut hot, mut context) =
            (FxHashMap::<_, u64>::default(), Seen::default(), None);
        for (stretch, reading) in log.stretches.iter().zip(readings) {
            if !stretch.tests.is_empty() && !hot.lines.is_empty() {
                let context = *context.get_or_insert_with(|| self.add(&hot, kind.clone()));
                stretch.tests.iter().for_each(|at| lists[*at].push(context));
            }
            for (id, call) in
                reading.calls.iter().flat_map(|(id, all)| all.iter().map(move |it| (id, it)))
            {
                let count = counts.entry((id, call.function)).or_default();
                let was_hot = std::mem::replace(count, count.saturating_add(call.count)) >= HOT;
                if let Origin::Code(file, Some(positions)) = modules.origin(&log.scripts[id])
                    && (!was_hot && *count >= HOT)
                {
                    let lines = positions.lines_in(call.function.0, call.function.1);
                    hot.add_lines(
                        *file,
                        &lines.chain(positions.line_of(call.function)).collect::<LineSet>(),
                    );
                    context = None;
                }
            }
        }
    }

    fn add(&mut self, seen: &Seen, kind: ContextKind) -> u32 {
        self.contexts.push(seen.context(kind));
        self.contexts.len() as u32 - 1
    }
}
