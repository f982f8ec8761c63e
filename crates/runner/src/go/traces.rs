//! What each package's tests ran and read, from its coverage profile and Go's own log of a test.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use knockon_model::{Context, Files, Input, InputKind, LineSet, RepoPath, TestResult, TestTrace};

use super::coverage::module_of;
use crate::compiled::wrapper::{GO_LOG, GO_PROFILE};
use crate::compiled::{self, Program};
use crate::findings::inside;
use crate::test_runner::{Recording, Traced};

/// The log begins only after `TestMain` has set things up, which may build and start the project.
const STARTS_PROGRAMS: [&str; 7] = [
    "exec.Command",
    "StartProcess",
    "syscall.Exec",
    "testscript.",
    "gexec.",
    "icmd.",
    "packages.Load",
];

pub fn read(recording: &Recording) -> Traced {
    let Some(programs) = compiled::programs(recording.scratch) else { return Traced::default() };
    let (tree, mut measured) = (recording.files.tree(), BTreeSet::new());
    let (mut contexts, mut by_folder) = (Vec::new(), BTreeMap::new());
    for program in &programs {
        if let Some((folder, context)) = context(recording, program, &mut measured) {
            by_folder.insert(folder, contexts.len() as u32);
            contexts.push(context);
        }
    }
    let trace = |result: &TestResult| {
        let file = result.file.clone().filter(|_| !result.id.is_file())?;
        let contexts = vec![*by_folder.get(file.folder())?];
        Some(TestTrace { id: result.id.clone(), file, contexts, trusted: true })
    };
    let tests = recording.results.iter().filter_map(trace).collect();
    Traced { traces: Some(compiled::traces(tree, measured, &contexts, tests)), ..Traced::default() }
}

/// `None` if the program ended before it had written its profile.
fn context(
    Recording { root, files, .. }: &Recording,
    program: &Program,
    measured: &mut BTreeSet<u32>,
) -> Option<(RepoPath, Context)> {
    let (tree, folder) = (files.tree(), inside(root, &program.cwd)?);
    let (home, module) = module_of(*files, &folder)?;
    let profile =
        fs::read_to_string(program.own.join(GO_PROFILE)).ok().filter(|it| !it.is_empty())?;
    let mut ran = BTreeMap::<_, Vec<_>>::new();
    for (path, lines, has_run) in profile.lines().filter_map(block) {
        let path = path.strip_prefix(&module).and_then(|it| home.join(it.strip_prefix('/')?));
        if let Some(file) = path.and_then(|it| tree.id(&it)) {
            ran.entry(file.0).or_default().extend(has_run.then_some(lines));
        }
    }
    let text = |file: u32| files.text(&tree.paths()[file as usize]).unwrap_or_default();
    // Such a directive gives a file's lines other numbers.
    ran.retain(|file, _| measured.contains(file) || !text(*file).contains("//line "));
    measured.extend(ran.keys());
    ran.retain(|_, lines| !lines.is_empty());
    let lines: Vec<_> =
        ran.into_iter().map(|(file, it)| (file, LineSet::from_ranges(it))).collect();

    let starts_programs = |line: &str| STARTS_PROGRAMS.iter().any(|it| line.contains(it));
    let mut tests = tree
        .below(&folder)
        .filter(|(_, it)| it.folder() == folder.as_str() && it.ends_with("_test.go"));
    let subprocess = tests
        .any(|(file, _)| starts_programs(&text(file.0)) || reads_source_early(&text(file.0)))
        || lines.iter().any(|(file, ran)| {
            (1..)
                .zip(text(*file).lines())
                .any(|(at, line)| ran.contains(at) && starts_programs(line))
        });
    let mut context = Context { lines, subprocess, ..Context::default() };
    let log = fs::read_to_string(program.own.join(GO_LOG)).unwrap_or_default();
    add_log(&mut context, (root, *files), &program.cwd, &log);
    Some((folder, context))
}

/// The log lacks what is read before the first test.
fn reads_source_early(test_file: &str) -> bool {
    let starts = ["\nfunc TestMain(", "\nfunc init(", "\nvar "];
    test_file.contains(".go\"") && starts.iter().any(|it| test_file.contains(it))
}

/// `path:3.30,5.2 1 0` is a block from line 3 to 5, with one statement, that has not run.
fn block(line: &str) -> Option<(&str, (u32, u32), bool)> {
    let (path, rest) = line.rsplit_once(':')?;
    let mut numbers = rest.split(['.', ',', ' ']);
    let lines = (numbers.next()?.parse().ok()?, numbers.nth(1)?.parse().ok()?);
    Some((path, lines, numbers.nth(2)? != "0")).filter(|_| lines.0 <= lines.1)
}

fn add_log(context: &mut Context, (root, files): (&Path, &dyn Files), cwd: &Path, log: &str) {
    let (tree, mut cwd) = (files.tree(), cwd.to_owned());
    let (mut opened, mut listed, mut inputs) =
        (BTreeSet::new(), BTreeSet::new(), BTreeSet::<Input>::new());
    for (verb, name) in log.lines().filter_map(|line| line.split_once(' ')) {
        match (verb, inside(root, &cwd.join(name))) {
            ("getenv", _) => _ = inputs.insert(InputKind::Variable.of(name)),
            ("chdir", _) => cwd = cwd.join(name),
            ("open", Some(path)) if path.is_root() || tree.is_folder(&path) => {
                _ = listed.insert(path)
            }
            ("open" | "stat", Some(path)) => match tree.id(&path) {
                Some(file) => _ = opened.insert(file.0),
                // It may come to exist.
                None => listed.extend(
                    path.folders()
                        .find(|it| it.is_empty() || tree.is_folder(it))
                        .filter(|_| !tree.is_folder(&path))
                        .map(RepoPath::from_normal),
                ),
            },
            _ => {}
        }
        // To start a program counts as opening it.
        context.subprocess |= verb == "open" && which::which(cwd.join(name)).is_ok();
    }
    (context.opened, context.listed) = (opened.into_iter().collect(), listed.into_iter().collect());
    context.inputs = inputs.into_iter().collect();
}
