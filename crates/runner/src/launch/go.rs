//! `go test` prints its events in place of its usual output, which a filter restores.

use knockon_model::ReportKind;

use super::go_output::Style;
use super::words::{Words, with_path};
use super::{Launch, OutputFilter, Request, Start, variable};

pub fn prepare(request: &Request, start: &Start, launch: &mut Launch) {
    let own = start.arguments.0.iter().take_while(|word| *word != "-args").cloned();
    let inherited =
        start.variables.value(&["GOFLAGS"]).map_or_else(|| variable("GOFLAGS"), Into::into);
    // `--v`, `-v` and `-test.v` are one flag.
    let plain = |word: String| word.replacen("--", "-", 1).replacen("-test.", "-", 1);
    let flags = Words(inherited.split_whitespace().map(Into::into).chain(own).map(plain).collect());
    if flags.has(&["-c", "-n", "-list", "-h", "-help", "-bench", "-fuzz"]) {
        return;
    }
    let style = match (flags.is_on(&["-json"]), flags.is_on(&["-v"])) {
        (true, _) => Style::Events,
        (false, true) => Style::Verbose,
        (false, false) => Style::Plain,
    };
    let mut options = vec!["-json".into()];
    if request.coverage && !flags.has(&["-coverprofile"]) {
        let profile = request.scratch.join("coverage.out");
        options.push(with_path("-coverprofile=", &profile));
        launch.coverage.push(profile);
    }
    // Flags after the packages may be taken for the test's own, and `-C` must be the first.
    let words = &start.arguments.0;
    let mut at = words.iter().position(|word| word == "test").map_or(0, |test| test + 1);
    at += match words.get(at) {
        Some(word) if word == "-C" => 2,
        Some(word) => usize::from(word.starts_with("-C=")),
        None => 0,
    };
    let at = start.begin.unwrap_or(0) + at.min(words.len());
    launch.command.splice(at..at, options);
    let events = request.scratch.join("go.jsonl");
    launch.results.push((events.clone(), ReportKind::GoEvents));
    launch.stdout = Some(OutputFilter { events, style });
}
