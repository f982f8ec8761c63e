//! A pytest failure as a person or an agent types it in.

use std::collections::BTreeMap;

use knockon_model::{Frame, Outcome, RepoPath, TestId, TestResult};
use knockon_secrets::{IdMasker, is_secret_name};

use crate::quoted_source::QuotedSource;
use crate::shown_secrets::Secrets;
use crate::{Project, clean, read_failure, traceback};

const MASK: &str = "[redacted]";
const MAX_LOCALS: usize = 50;
const MAX_NAME: usize = 100;
const MAX_VALUE: usize = 500;

#[derive(Debug)]
pub struct Registered<'a> {
    /// A node id, or its end: `test_a`, `TestCart::test_a[1]`, `tests.test_cart.TestCart.test_a`.
    pub test_name: &'a str,
    /// The test's file or, if the name or the traceback gives that, where the error was raised.
    pub file_path: &'a str,
    pub line: u32,
    pub message: &'a str,
    pub traceback: &'a str,
    pub locals: BTreeMap<String, String>,
    /// Values that stood under a secret name, at any depth of the locals.
    pub secrets: Vec<String>,
}

/// The result that a report would have given. `functions` lists a file's, as `Class.name`.
pub fn read_registered(
    typed: &Registered<'_>,
    project: &Project,
    functions: impl Fn(&RepoPath) -> Vec<String>,
) -> TestResult {
    let secrets = Secrets::new(typed.secrets.iter().map(|it| it.trim().trim_matches(['\'', '"'])));
    let (_, frames) = traceback::read(&clean::plain(typed.traceback), project);
    let source = QuotedSource::new(project.files, &frames);
    let wiped = |text: &str| secrets.wipe(&clean::plain(text), Some(&source)).into_owned();

    let mut failure = read_failure(None, &wiped(typed.message), &wiped(typed.traceback), project);
    let path = project.find(typed.file_path);
    if failure.location().is_none() {
        let file = clean::stored(&clean::plain(typed.file_path), MAX_VALUE);
        let frame = Frame { file, path: path.cloned(), line: typed.line, ..Frame::default() };
        failure.frames.insert(0, frame);
    }
    let is_named = |frame: &Frame| frame.path.as_ref() == path && frame.line == typed.line;
    let frames = &mut failure.frames;
    let holder = frames
        .iter()
        .rposition(is_named)
        .or_else(|| frames.iter().rposition(|it| it.path.is_some()));
    let local = |(name, value): (&String, &String)| {
        let value = if is_secret_name(name) { MASK.to_owned() } else { wiped(value) };
        (clean::stored(&wiped(name), MAX_NAME), clean::stored(&value, MAX_VALUE))
    };
    frames[holder.unwrap_or(0)].locals = typed.locals.iter().take(MAX_LOCALS).map(local).collect();

    let file_path = file_in_traceback(typed, path, &failure.frames, &functions);
    let file_path = file_path.map_or(typed.file_path, RepoPath::as_str);
    let (id, file) = name(typed.test_name, file_path, project, functions);
    let mut result = TestResult {
        id,
        file,
        outcome: Outcome::Failed,
        flaky: false,
        seconds: None,
        failure: Some(Box::new(failure)),
    };
    IdMasker::from_environment().mask_results(std::slice::from_mut(&mut result));
    result
}

/// Where the traceback enters a test that `given`, the file that was typed in, does not define.
fn file_in_traceback<'a>(
    typed: &Registered<'_>,
    given: Option<&RepoPath>,
    frames: &'a [Frame],
    functions: impl Fn(&RepoPath) -> Vec<String>,
) -> Option<&'a RepoPath> {
    let titles = typed.test_name.trim().split('[').next()?;
    let function = titles.rsplit([':', '.']).next()?;
    let defines =
        |path: &&RepoPath| functions(path).iter().any(|it| it.rsplit('.').next() == Some(function));
    // A test's own file may inherit it from the file that the traceback shows.
    let is_test_file =
        |path: &RepoPath| path.name().starts_with("test") || path.name().ends_with("_test.py");
    let given = given?;
    if is_test_file(given) || defines(&given) {
        return None;
    }
    frames.iter().find_map(|frame| frame.path.as_ref()).filter(defines)
}

fn name(
    test_name: &str,
    file_path: &str,
    project: &Project,
    functions: impl Fn(&RepoPath) -> Vec<String>,
) -> (TestId, Option<RepoPath>) {
    let whole = clean::plain(test_name.trim()).replace(['\n', '\t'], " ");
    let (first, rest) = whole.split_once("::").unwrap_or((&whole, ""));
    let is_path = first.ends_with(".py") || (first.contains(['/', '\\']) && !first.contains('['));
    let (stated, inner) = if is_path { (first, rest) } else { (file_path, whole.as_str()) };
    // A node id starts at pytest's root folder, which `file_path` may place better.
    let is_longer = file_path.replace('\\', "/").ends_with(&format!("/{stated}"));
    let file =
        is_longer.then(|| project.find(file_path)).flatten().or_else(|| project.find(stated));
    let spelt = clean::plain(stated).replace('\\', "/");
    let path = file.map_or(spelt.trim_start_matches("./"), RepoPath::as_str);
    if inner.is_empty() {
        return (TestId(path.to_owned()), file.cloned());
    }

    let (titles, parameters) = inner.split_at(inner.find('[').unwrap_or(inner.len()));
    let mut dotted = titles.replace("::", ".");
    let defined = file.map(functions).unwrap_or_default();
    // A doctest's name is dotted in its node id too.
    if is_path && !defined.contains(&dotted) && titles.contains('.') {
        return (TestId(format!("{path}::{inner}")), file.cloned());
    }
    let module = path.trim_end_matches(".py").replace('/', ".");
    let mut starts = [0].into_iter().chain(module.match_indices('.').map(|(at, _)| at + 1));
    if let Some(rest) = starts.find_map(|at| dotted.strip_prefix(&module[at..])?.strip_prefix('.'))
    {
        dotted = rest.to_owned();
    }
    // A method is often given without its class.
    let ending = format!(".{dotted}");
    let methods: Vec<_> = defined.iter().filter(|it| it.ends_with(&ending)).collect();
    if let ([only], false) = (methods.as_slice(), is_path || defined.contains(&dotted)) {
        dotted.clone_from(only);
    }
    (TestId(format!("{path}::{}{parameters}", dotted.replace('.', "::"))), file.cloned())
}
