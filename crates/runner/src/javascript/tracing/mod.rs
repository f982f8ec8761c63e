//! What the tests of Vitest, Jest, Mocha and `node --test` ran, from V8's own counters.
//!
//! In the tests' process, `trace.cjs` only writes down what V8 says. Here that is mapped to the
//! project's lines, and shared out among the tests.

mod counts;
mod log;
mod modules;
mod positions;
mod registry;
mod seen;
mod sharing;

use std::collections::BTreeMap;
use std::fs;

use knockon_model::{
    Context, ContextPool, Coverage, FileCoverage, Files, InputKind, LineSet, Outcome, TestProcess,
    TestResult, TestTrace, Traces,
};
use log::Log;
use modules::{Modules, Origin};
use rayon::prelude::*;
use registry::Registry;
use rustc_hash::FxHashMap;

use super::modules::path;
use crate::test_runner::{Recording, Traced};

/// These refuse to load a module that has a type error.
const TYPE_CHECKERS: [&str; 2] = ["ts-jest", "ts-node"];

pub fn read(&Recording { scratch, root, files: project, results }: &Recording) -> Traced {
    let folder = path(scratch, "");
    let names = fs::read_dir(&folder).into_iter().flatten().flatten().map(|it| it.path());
    let mut names: Vec<_> =
        names.filter(|it| it.extension().is_some_and(|it| it == "trace")).collect();
    names.sort();
    let logs: Vec<_> =
        names.par_iter().filter_map(|it| Log::parse(&fs::read_to_string(it).ok()?)).collect();
    let modules = Modules::of(root, project, &folder, &logs);
    let registries: Vec<_> = logs.par_iter().map(|log| Registry::of(&modules, log)).collect();
    let scripts = || logs.iter().flat_map(|log| log.scripts.values());
    let foreign = || scripts().filter(|it| matches!(modules.origin(it), Origin::Foreign));

    let mut traces = traces(project, &registries, results);
    let written = logs.iter().flat_map(|it| &it.stretches).flat_map(|it| &it.written);
    traces.written =
        written.filter_map(|it| Some(InputKind::File.of(modules.inside(it)?.as_str()))).collect();
    traces.process = Some(TestProcess {
        checks_types: logs
            .iter()
            .any(|log| TYPE_CHECKERS.iter().any(|it| log.packages.contains(*it))),
        lists_loaded_files: true,
        ..TestProcess::default()
    });
    let by_foreign_code = foreign().map(|it| &it.path).min().map(|path| {
        let name = modules
            .inside(path.as_ref())
            .map_or_else(|| path.replace('\0', ""), |it| it.to_string());
        format!("they load code that is not among the project's files, such as {name}")
    });
    Traced {
        coverage: coverage(&modules, &logs, &registries),
        traces: Some(traces).filter(|it| !it.tests.is_empty()),
        untraced: fs::read_to_string(folder.join("untraced.txt")).ok().or(by_foreign_code),
        other_checkout: foreign().find_map(|it| modules.other_checkout(it)),
    }
}

/// What the registries have of one test file.
#[derive(Default)]
struct FileTraces {
    by_name: FxHashMap<String, Vec<u32>>,
    all: Vec<u32>,
    tests: usize,
    is_doubted: bool,
}

fn traces(project: &dyn Files, registries: &[Registry], results: &[TestResult]) -> Traces {
    let (tree, mut pool) = (project.tree(), ContextPool::default());
    let idle = pool.add(&[], [&Context::default()])[0];
    let mut files = BTreeMap::<_, FileTraces>::new();
    for registry in registries {
        let places = pool.add(tree.paths(), &registry.contexts);
        let placed = |contexts: &[u32]| -> Vec<_> {
            contexts.iter().map(|at| places[*at as usize]).collect()
        };
        for (file, own) in &registry.files {
            let file = files.entry(&tree.paths()[*file as usize]).or_default();
            file.all.extend(placed(&own.all));
            file.tests += own.tests.len();
            file.is_doubted |= !registry.is_trusted;
            for (titles, contexts) in &own.tests {
                let name = knockon_failures::naming::id(titles.iter().map(String::as_str));
                file.by_name.entry(words(&name)).or_default().extend(placed(contexts));
            }
        }
    }
    let mut run = FxHashMap::<_, usize>::default();
    for result in results.iter().filter(|it| it.outcome != Outcome::Skipped) {
        *run.entry(&result.file).or_default() += 1;
    }
    let trace = |result: &TestResult| {
        let (path, file) =
            files.get_key_value(result.file.as_ref().filter(|_| !result.id.is_file())?)?;
        let name = words(result.id.as_str().strip_prefix(path.as_str())?);
        // A repeated name has been given a number.
        let unnumbered = name.trim_end_matches(|it: char| it.is_ascii_digit()).strip_suffix('#');
        let own = [Some(&*name), unnumbered]
            .into_iter()
            .flatten()
            .filter_map(|it| file.by_name.get(it.trim_end()));
        let mut contexts: Vec<_> = own.flatten().copied().collect();
        if contexts.is_empty() {
            contexts.push(idle);
            contexts.extend(file.all.iter().filter(|_| result.outcome != Outcome::Skipped));
        }
        contexts[1..].sort_unstable();
        contexts.dedup();
        // The file has also run where nothing traced it, as in a second project in a browser.
        let is_partial = file.tests > 0 && run.get(&result.file).is_some_and(|it| *it > file.tests);
        let (id, trusted) = (result.id.clone(), !file.is_doubted && !is_partial);
        Some(TestTrace { id, file: (*path).clone(), contexts, trusted })
    };
    let tests = results.iter().filter_map(trace).collect();
    let (files, contexts) = pool.finish();
    Traces { files, contexts, tests, ..Traces::default() }
}

/// Reports join a test's titles in different ways. `reports.cjs` compares names in the same form.
fn words(name: &str) -> String {
    name.replace("::", " ").replace('>', " ").split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Of the modules that were loaded, without the test files.
fn coverage(modules: &Modules<'_>, logs: &[Log], registries: &[Registry]) -> Coverage {
    let mut executable = BTreeMap::<_, LineSet>::new();
    for script in logs.iter().flat_map(|log| log.scripts.values()) {
        if let Origin::Code(file, Some(positions)) = modules.origin(script) {
            // An import of types alone is a statement for which there is no code.
            let compiled = || positions.lines_in(0, u64::MAX).collect::<LineSet>();
            executable
                .entry(*file)
                .or_insert_with(|| modules.sources[file].statements.intersection(&compiled()));
        }
    }
    executable.retain(|file, _| registries.iter().all(|it| !it.files.contains_key(file)));
    let measured = executable.into_iter().map(|(file, executable)| {
        let ran = registries.iter().filter_map(|it| it.covered.lines.get(&file));
        let ran = LineSet::from_ranges(ran.flat_map(|it| it.ranges()).copied());
        let lines = FileCoverage {
            covered: executable.intersection(&ran),
            uncovered: executable.difference(&ran),
        };
        (modules.project.tree().paths()[file as usize].clone(), lines)
    });
    Coverage { files: measured.collect(), ..Coverage::default() }
}
