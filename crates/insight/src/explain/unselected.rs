//! Why no edit selects a test.

use knockon_model::{Change, RecordedTrace, text};

use super::ListedTest;
use crate::differences::ChangeContext;
use crate::validity::TestState;

/// So many changed files get a sentence each.
const MOST_FILES: usize = 5;

pub(super) fn why(context: ChangeContext<'_>, test: &ListedTest<'_>) -> Vec<String> {
    let trace = test.trace;
    let imported = context.project.graph.reach_dependencies([test.file]);
    let use_of = |change: &Change| {
        let file = context.project.tree().id(&change.path);
        let is_imported = file.is_some_and(|file| imported.contains(file));
        match trace {
            Some(trace) if has_run_code(context, trace, change) => FileUse::OtherCode,
            Some(_) if is_imported => FileUse::OnlyImported,
            Some(_) => FileUse::NotInTrace,
            None if is_imported => FileUse::Harmless,
            None => FileUse::NotImported,
        }
    };
    let mut files: Vec<_> = context.changes.iter().map(|it| (use_of(it), &it.path)).collect();
    files.sort();
    let named = files.iter().take(MOST_FILES);
    let mut steps: Vec<_> =
        named.map(|(used, path)| format!("{path} changed, but {}", used.words())).collect();
    match files.len().saturating_sub(MOST_FILES) {
        _ if files.is_empty() => steps.push("no file has changed".to_owned()),
        0 => {}
        more => {
            steps.push(format!("the same goes for {}", text::count(more, "more changed file")));
        }
    }
    let test_file = context.project.tree().path(test.file);
    steps.extend(test.collected.map(|reason| format!("{test_file} {reason}")));
    let result = match test.state {
        TestState::Passed => "it has passed, and nothing that it uses has changed since",
        TestState::Failed => "it has failed, and nothing that it uses has changed since",
        TestState::Skipped => {
            "the runner skips or deselects it, and nothing that it uses has changed since"
        }
        TestState::NotRun if context.changes_only => return steps,
        TestState::NotRun => "it has no recorded result; `knockon run` records one",
    };
    steps.push(result.to_owned());
    steps
}

/// How a test that is not selected stands to a changed file, the closest first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum FileUse {
    OtherCode,
    OnlyImported,
    Harmless,
    NotInTrace,
    NotImported,
}

impl FileUse {
    fn words(&self) -> &'static str {
        match self {
            Self::OtherCode => "the test ran only code in it that the edits do not affect",
            Self::OnlyImported => "the test only imports it, and ran none of its functions",
            Self::Harmless => "the edits do not affect what the test's file imports from it",
            Self::NotInTrace => "the test neither ran nor read it",
            Self::NotImported => "the test's file does not import it, directly or not",
        }
    }
}

fn has_run_code(context: ChangeContext<'_>, trace: &RecordedTrace, change: &Change) -> bool {
    let evidence = context.evidence;
    let mut ran = evidence.contexts_of(trace).flat_map(|it| &it.lines);
    ran.any(|(file, _)| evidence.files[*file as usize] == change.path)
}
