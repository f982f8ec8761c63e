//! What each test program ran, or under nextest each test.

use std::collections::BTreeMap;
use std::fs;

use knockon_model::{
    Context, ContextKind, Coverage, FileCoverage, LineSet, Outcome, Outline, Span, TestResult,
    TestTrace,
};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::profiles::{Lines, Mapping, Profile};
use crate::compiled::{self, Program};
use crate::test_runner::{Recording, Traced};

/// Code with one of these words may start a program or read source, and no counter shows that.
const REACHES_OUT: [&str; 12] = [
    "Command::",
    "cargo_bin",
    "cmd!",
    "duct::",
    "escargot",
    "glob(",
    "read_dir(",
    "snapbox",
    "trybuild",
    "trycmd",
    "WalkDir",
    ".rs\"",
];

struct Source {
    outline: Outline,
    measured: LineSet,
    /// The functions that hold one of those words. All, if an import of the file does.
    reaching_out: LineSet,
}

pub fn read(recording: &Recording) -> Traced {
    let Some(programs) = compiled::programs(recording.scratch) else { return Traced::default() };
    let tree = recording.files.tree();
    let mut by_path = BTreeMap::<_, Vec<_>>::new();
    programs.iter().for_each(|it| by_path.entry(&it.path).or_default().push(it));
    let read: Vec<_> =
        by_path.into_par_iter().filter_map(|(_, all)| processes(recording, &all)).collect();
    let (mut measured, mut covered, mut contexts) =
        (Lines::new(), Lines::new(), vec![Context::default()]);
    for (own, processes) in read {
        add(&mut measured, own);
        contexts.extend(processes);
    }
    let sources: BTreeMap<_, _> = measured
        .into_par_iter()
        .filter_map(|(file, lines)| Some((file, source(recording, file, lines)?)))
        .collect();

    // A test is in each process that has run a function of its name in its file.
    let mut by_function = FxHashMap::<_, Vec<u32>>::default();
    for (at, context) in (0..).zip(&mut contexts) {
        for (file, ran, source) in
            context.lines.iter().filter_map(|(file, ran)| Some((file, ran, sources.get(file)?)))
        {
            for function in source.outline.functions.iter().filter(|it| touches(ran, it.span)) {
                by_function.entry((*file, last_name(&function.name))).or_default().push(at);
            }
            context.subprocess |= !ran.intersection(&source.reaching_out).is_empty();
        }
        add(&mut covered, context.lines.iter().cloned());
    }
    let unseen = contexts.len() as u32;
    let lines = sources
        .iter()
        .map(|(file, it)| (*file, it.without_counters()))
        .filter(|it| !it.1.is_empty());
    contexts.push(Context {
        kind: ContextKind::Process,
        lines: lines.collect(),
        ..Context::default()
    });
    let trace = |result: &TestResult| {
        let file = result.file.clone().filter(|_| !result.id.is_file())?;
        let mut contexts = match result.outcome {
            Outcome::Skipped => vec![0],
            _ => by_function.get(&(tree.id(&file)?.0, last_name(result.id.as_str())))?.clone(),
        };
        contexts.dedup();
        contexts.push(unseen);
        Some(TestTrace { id: result.id.clone(), file, contexts, trusted: true })
    };
    let tests = recording.results.iter().filter_map(trace).collect();
    let coverage = sources.iter().map(|(file, source)| {
        let (code, none) =
            (source.measured.intersection(&source.outline.code_lines), LineSet::default());
        let (code, ran) =
            (code.difference(&source.outline.test_lines), covered.get(file).unwrap_or(&none));
        let lines =
            FileCoverage { covered: code.intersection(ran), uncovered: code.difference(ran) };
        (tree.paths()[*file as usize].clone(), lines)
    });
    Traced {
        coverage: Coverage { files: coverage.collect(), ..Coverage::default() },
        traces: Some(compiled::traces(tree, sources.keys().copied().collect(), &contexts, tests)),
        ..Traced::default()
    }
}

/// The lines that one program measures, and what each of its processes ran.
fn processes(recording: &Recording, all: &[&Program]) -> Option<(Lines, Vec<Context>)> {
    let profiles = |program: &Program| -> Vec<_> {
        let paths = fs::read_dir(&program.own).into_iter().flatten().flatten().map(|it| it.path());
        paths.filter(|it| it.extension().is_some_and(|it| it == "profraw")).collect()
    };
    let version = all.iter().flat_map(|it| profiles(it)).find_map(|it| Profile::read(&it))?.version;
    let mapping = Mapping::read(&all[0].path, version, (recording.root, recording.files.tree()))?;
    let context = |program: &&Program| {
        let (paths, mut lines) = (profiles(program), Lines::new());
        paths
            .iter()
            .filter_map(|it| mapping.ran(&Profile::read(it)?))
            .for_each(|it| add(&mut lines, it));
        Context {
            lines: lines.into_iter().collect(),
            subprocess: paths.len() > 1,
            ..Context::default()
        }
    };
    Some((mapping.measured(), all.par_iter().map(context).collect()))
}

fn source(recording: &Recording, file: u32, measured: LineSet) -> Option<Source> {
    let path = &recording.files.tree().paths()[file as usize];
    let text = recording.files.text(path)?;
    let outline = knockon_syntax::outline(path, &text)?;
    let lines = (1..).zip(text.lines()).filter(|(at, line)| {
        outline.code_lines.contains(*at) && REACHES_OUT.iter().any(|it| line.contains(it))
    });
    let around = |(at, _)| {
        outline.function_at(at).map_or((1, u32::MAX - 1), |it| (it.span.first, it.span.last))
    };
    let reaching_out = LineSet::from_ranges(lines.map(around));
    Some(Source { outline, measured, reaching_out })
}

impl Source {
    /// The functions whose calls may leave no trace, as when a macro has rewritten them.
    fn without_counters(&self) -> LineSet {
        let functions = self.outline.functions.iter().map(|it| it.span);
        LineSet::from_ranges(
            functions.filter(|it| !touches(&self.measured, *it)).map(|it| (it.first, it.last)),
        )
    }
}

fn add(all: &mut Lines, more: impl IntoIterator<Item = (u32, LineSet)>) {
    for (file, lines) in more {
        let known = all.entry(file).or_default();
        *known = known.union(&lines);
    }
}

fn touches(lines: &LineSet, span: Span) -> bool {
    lines.touches(span.first, span.last)
}

fn last_name(path: &str) -> &str {
    let name = path.rsplit("::").next().unwrap_or(path);
    name.trim_start_matches("r#").split('#').next().unwrap_or(name)
}
