//! `go test` prints its events in place of its usual output, which a filter restores.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::sync::Arc;

use knockon_model::TestId;

use super::coverage;
use super::output::{EventFilter, Style};
use crate::command::launch::Launch;
use crate::command::request::{Request, Start};
use crate::command::words::{Words, with_path};
use crate::compiled::{self, wrapper};

pub fn instrument(request: &Request, start: &Start, launch: &mut Launch) {
    let flags = Words(flags(start).take_while(|word| word != "-args").collect());
    if flags.has(&["-c", "-n", "-list", "-h", "-help", "-bench", "-fuzz"]) {
        return;
    }
    let style = match (flags.is_on(&["-json"]), flags.is_on(&["-v"])) {
        (true, _) => Style::Events,
        (false, true) => Style::Verbose,
        (false, false) => Style::Plain,
    };
    let mut options = vec!["-json".into()];
    let has_own_coverage = flags.0.iter().any(|word| word.starts_with("-cover"));
    let adds_coverage = request.coverage && !has_own_coverage;
    if let Some(across) = adds_coverage.then(|| coverage::across_packages(request, start)).flatten()
    {
        options.extend(across.into_iter().map(Into::into));
        options.extend((!flags.has(&["-exec"])).then(|| exec_flag(request)).flatten());
    }
    if request.coverage && !flags.has(&["-coverprofile"]) {
        let profile = request.scratch.join("coverage.out");
        options.push(with_path("-coverprofile=", &profile));
        (launch.coverage, launch.rewrites_code) = (Some(profile), adds_coverage);
    }
    let at = place_for_flags(start);
    launch.command.splice(at..at, options);
    let events = request.scratch.join("go.jsonl");
    launch.results = Some(events.clone());
    launch.filter = Some(Arc::new(EventFilter { events, style, hides_coverage: adds_coverage }));
}

/// Without Go's cache of results, and with only the functions that `only` are or are subtests of.
pub fn for_experiment(request: &Request, start: &Start, only: &[TestId]) -> Vec<OsString> {
    let function = |test: &TestId| {
        let name = test.as_str().split_once("::")?.1.split(['/', ':', '#']).next()?;
        name.chars().all(|it| it.is_alphanumeric() || it == '_').then(|| name.to_owned())
    };
    let functions: Option<BTreeSet<_>> = only.iter().map(function).collect();
    let functions = functions.filter(|it| !it.is_empty()).map(|it| Vec::from_iter(it).join("|"));
    let options =
        ["-count=1".to_owned()].into_iter().chain(functions.map(|it| format!("-run=^({it})$")));
    let (mut command, at) = (request.command.to_vec(), place_for_flags(start));
    command.splice(at..at, options.map(OsString::from));
    command
}

/// Flags after the packages may be taken for the test's own, and `-C` must be the first.
fn place_for_flags(start: &Start) -> usize {
    let words = &start.arguments.0;
    let mut at = words.iter().position(|word| word == "test").map_or(0, |test| test + 1);
    at += match words.get(at) {
        Some(word) if word == "-C" => 2,
        Some(word) => usize::from(word.starts_with("-C=")),
        None => 0,
    };
    start.begin.unwrap_or(0) + at.min(words.len())
}

/// The go tool splits this at blanks outside quotes, and knows no escapes.
fn exec_flag(request: &Request) -> Option<OsString> {
    let quoted = |word: &String| {
        let quote = ['"', '\''].into_iter().find(|it| !word.contains(*it))?;
        Some(format!("{quote}{word}{quote}"))
    };
    let words = compiled::wrapper_words(request, wrapper::GO)?;
    Some(
        format!("-exec={}", words.iter().map(quoted).collect::<Option<Vec<_>>>()?.join(" ")).into(),
    )
}

/// GOFLAGS, then the arguments. `--v`, `-v` and `-test.v` are one flag.
pub fn flags(start: &Start) -> impl Iterator<Item = String> {
    let inherited = crate::findings::words(&start.variable("GOFLAGS"));
    let plain = |word: String| word.replacen("--", "-", 1).replacen("-test.", "-", 1);
    inherited.into_iter().chain(start.arguments.0.iter().cloned()).map(plain)
}
