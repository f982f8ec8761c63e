//! The four answers in a few lines.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use knockon_engine::ops::check::{
    Basis, Check, FilePatch, OpenFailure, SelectedTest, SuiteSelection, Suspect, TestState, Verdict,
};
use knockon_engine::quote;
use knockon_model::text::{count, shortened};
use knockon_model::{LineSet, Warning};

use crate::terminal::{BAD, DIM, DOUBT, GOOD, PLAIN, STRONG, Text};

/// Of a name or a reason, in letters.
const LONGEST_PART: usize = 200;
const MOST_RANGES: usize = 20;
const OUTSIDE: &str = "tests_outside_suites";

/// Warnings that the lines above them already convey.
pub(super) const TOLD_ELSEWHERE: &[&str] =
    &["no_coverage", "no_results", "no_suite", "selection_widened", "documentation"];

/// `here` is the user's folder, from which the commands must run.
pub fn render(out: &mut Text, check: &Check, here: &Path) {
    change(out, check);
    if !check.changed.is_empty() || !check.tests.selected.is_empty() {
        tests(out, check, here);
    }
    if !check.changed.is_empty() {
        coverage(out, check);
    }
    failures(out, check);
    if check.verdict == Verdict::Unknown {
        unknown_verdict(out, check);
    }
    artifacts(out, check);
    warnings(out, check);
}

fn change(out: &mut Text, check: &Check) {
    let files = count(check.changed.len(), "file");
    let affected = count(check.affected.len(), "other file");
    let Some(base) = &check.base else {
        return out
            .add(STRONG, format_args!("{files} named"))
            .line(PLAIN, format_args!(", {affected} affected"));
    };
    let since = match &base.commit {
        Some(commit) if commit.starts_with(&base.reference) => format!("since {commit:.7}"),
        Some(commit) => format!("since {} ({commit:.7})", base.reference),
        None => format!("({})", base.source),
    };
    if check.changed.is_empty() {
        out.add(STRONG, "No files changed").line(PLAIN, format_args!(" {since}"));
    } else {
        out.add(STRONG, format_args!("{files} changed"))
            .line(PLAIN, format_args!(" {since}, {affected} affected"));
    }
}

fn tests(out: &mut Text, check: &Check, here: &Path) {
    let suites = check.tests.suites.iter().filter(|suite| suite.command.is_some());
    let headings: Vec<_> = suites.map(|suite| (heading(check, suite), suite)).collect();
    let width = headings.iter().map(|(heading, _)| heading.len()).max().unwrap_or(0);
    for (heading, suite) in &headings {
        let style = if heading.starts_with("Passed") { GOOD } else { STRONG };
        out.add(style, format_args!("{heading:width$}"))
            .line(PLAIN, format_args!("  {}", pasteable(check, suite, here)));
        if let Some(reason) = &suite.reason {
            out.line(DIM, format_args!("  because {}", shortened(reason, 3 * LONGEST_PART)));
        } else if let Some(test) = check
            .tests
            .selected
            .iter()
            .find(|it| it.suite == suite.name)
            .filter(|_| check.changed.is_empty() && heading.starts_with("Run"))
        {
            // Nothing else on the page would say why.
            let [id, reason] = [&test.id, &test.reason].map(|it| shortened(it, 2 * LONGEST_PART));
            out.line(DIM, format_args!("  {id}: {reason}"));
        }
    }
    if !headings.is_empty() {
        return;
    }
    if let Some(warning) = warning(check, "no_suite") {
        out.add(DOUBT, "No test suite found:")
            .line(PLAIN, format_args!("  {}", next_step(warning)));
    } else if check.warnings.iter().filter(|warning| warning.code == "documentation").count()
        >= check.changed.len()
    {
        out.add(GOOD, "No tests to run:")
            .line(PLAIN, "  only documentation or tool settings changed, which no test uses");
    } else {
        out.add(GOOD, "No tests to run:")
            .line(PLAIN, "  these edits cannot change the outcome of any test");
    }
}

pub(super) fn heading(check: &Check, suite: &SuiteSelection) -> String {
    let own = || check.tests.selected.iter().filter(|test| test.suite == suite.name);
    let has = |state| own().any(|test| test.state == state);
    let verb = match check.verdict {
        _ if has(TestState::NotRun) || has(TestState::Failed) => "Run",
        Verdict::Unknown if has(TestState::Skipped) => "Ran",
        _ if has(TestState::Passed) => "Passed",
        _ => "Ran",
    };
    let steps =
        check.tests.selected.iter().filter(|it| it.suite == suite.name && it.is_step).count();
    if suite.selected == 0 {
        return format!("{verb} {}:", count(steps, "step"));
    }
    let steps = if steps > 0 { format!(" and {}", count(steps, "step")) } else { String::new() };
    let skipped = own().filter(|test| test.state == TestState::Skipped).count();
    let steps = match skipped {
        1.. if verb != "Run" => format!("{steps}, with {skipped} skipped"),
        _ => steps,
    };
    let noun = if suite.basis == Basis::Coverage { "test" } else { "test file" };
    let total = count(suite.total, noun);
    if suite.selected == suite.total && suite.total > 1 {
        format!("{verb} all {total}{steps}:")
    } else if verb == "Run" || suite.selected == suite.total {
        format!("{verb} {} of {total}{steps}:", suite.selected)
    } else {
        // "Passed 5 of 12" would read as seven failures.
        format!("{verb} the selected {} of {total}{steps}:", suite.selected)
    }
}

pub(super) fn pasteable(check: &Check, suite: &SuiteSelection, here: &Path) -> String {
    let command = suite.command.as_deref().unwrap_or_default();
    // `knockon run` finds the suite's folder from anywhere in the project.
    let is_own = check.base.is_some();
    if is_own && here.starts_with(&check.root) {
        return command.to_owned();
    }
    let inside = if is_own { "" } else { suite.cwd.as_str() };
    let folder: PathBuf = Path::new(&check.root).join(inside).components().collect();
    let way = match (folder.strip_prefix(here), here.strip_prefix(&folder)) {
        (Ok(down), _) if down.as_os_str().is_empty() => return command.to_owned(),
        (Ok(down), _) if down.to_string_lossy().starts_with('-') => Path::new(".").join(down),
        (Ok(down), _) => down.to_owned(),
        (_, Ok(up)) => up.components().map(|_| "..").collect(),
        _ => folder,
    };
    format!("(cd {} && {command})", quote(&way.to_string_lossy()))
}

fn coverage(out: &mut Text, check: &Check) {
    if let Some(warning) = warning(check, "no_coverage") {
        out.add(DOUBT, "No coverage recorded:")
            .line(PLAIN, format_args!("  {}", next_step(warning)));
    }
    if let Some(lines) = check.coverage.as_ref().map(|coverage| &coverage.lines) {
        let total = count(lines.total, "changed line");
        let heading = |out: &mut Text, style, number: usize, state: &str| {
            out.add(style, format_args!("{number} of {total} {state}:"));
        };
        let kinds: [(LinesOf, _, _); 2] = [
            (|file| &file.uncovered_lines, BAD, "untested"),
            (|file| &file.stale_lines, DOUBT, "edited since coverage was measured"),
        ];
        let mut unmeasured = lines.total - lines.covered;
        for (kind, style, state) in kinds {
            let number = lines.files.iter().map(|file| kind(file).len()).sum();
            if number > 0 {
                heading(out, style, number, state);
                list(out, &Vec::from_iter(places(&lines.files, kind)));
                unmeasured = unmeasured.saturating_sub(number);
            }
        }
        if !lines.unmeasured.is_empty() {
            heading(out, DOUBT, unmeasured, "in files that no test run measured");
            list(out, &lines.unmeasured);
        }
        // Otherwise the tests that are yet to run will measure them.
        if warning(check, "no_results").is_none() {
            if lines.files.iter().any(|file| !file.stale_lines.is_empty()) {
                out.line(
                    DIM,
                    "  run the tests again to measure them, as with `knockon run --affected`",
                );
            }
            if !lines.unmeasured.is_empty() {
                out.line(DIM, "  add a test that loads each such file, and run it with coverage");
            }
        }
        match lines.total {
            0 => out.line(PLAIN, nothing_counted(check)),
            1 if lines.covered == 1 => out.line(GOOD, "The changed line is tested"),
            all if all == lines.covered => out.line(GOOD, format_args!("All {total} tested")),
            _ => {}
        }
    }
    let percent = check.coverage.as_ref().and_then(|coverage| coverage.lines.percent);
    if let Some(gate) = check.gate.as_ref().filter(|gate| !gate.passed || percent.is_some()) {
        let found =
            percent.map_or("was not measured".to_owned(), |percent| format!("is {percent}"));
        let (style, outcome) =
            if gate.passed { (GOOD, "Gate passed:") } else { (BAD, "Gate failed:") };
        out.add(style, outcome).line(
            PLAIN,
            format_args!("  coverage of the change {found}, and {}% is required", gate.fail_under),
        );
    }
}

fn nothing_counted(check: &Check) -> &'static str {
    match warning(check, "unlisted_lines") {
        Some(_) => "The coverage report leaves out all the changed lines",
        None => "The change adds no source line that tests could cover",
    }
}

/// The coverage of the change and the gate's outcome, in words that hold none of the project's text.
pub(super) fn coverage_summary(check: &Check) -> String {
    let found = match check.coverage.as_ref().map(|it| (&it.lines, it.lines.percent)) {
        None => "No coverage is recorded.".to_owned(),
        Some((_, None)) => format!("{}.", nothing_counted(check)),
        Some((lines, Some(percent))) => {
            let total = count(lines.total, "changed line");
            format!("{} of {total} tested ({percent}).", lines.covered)
        }
    };
    let Some(gate) = &check.gate else { return found };
    let outcome = if gate.passed { "passed" } else { "failed" };
    format!("{found} Gate {outcome}: {}% is required.", gate.fail_under)
}

/// Picks one kind of a file's changed lines.
pub(super) type LinesOf = fn(&FilePatch) -> &LineSet;

/// `path:lines` for each file that has such lines.
pub(super) fn places(files: &[FilePatch], lines: LinesOf) -> impl Iterator<Item = String> {
    let files = files.iter().filter(move |file| !lines(file).is_empty());
    files.map(move |file| format!("{}:{}", file.path, few_ranges(lines(file))))
}

/// The first ranges, and a count of the lines in the rest.
pub fn few_ranges(lines: &LineSet) -> String {
    let shown = LineSet::from_ranges(lines.ranges().iter().copied().take(MOST_RANGES));
    match lines.len() - shown.len() {
        0 => shown.to_string(),
        rest => format!("{shown} and {}", count(rest, "more line")),
    }
}

/// One item stays on its heading's line; several get a line each.
fn list(out: &mut Text, items: &[impl std::fmt::Display]) {
    if let [item] = items {
        return out.line(PLAIN, format_args!("  {item}"));
    }
    out.end();
    out.list(items, 10, |out, item| out.line(PLAIN, format_args!("  {item}")));
}

fn failures(out: &mut Text, check: &Check) {
    let (stale, current): (Vec<_>, Vec<_>) =
        check.failures.iter().partition(|failure| failure.stale);
    if !current.is_empty() {
        out.add(BAD, format_args!("{}:", count(current.len(), "failing test")));
        list(out, &failure_rows(&current));
        if current.iter().any(|failure| failure.suspect.is_none()) {
            out.line(DIM, "  `knockon bisect` proves which edit is the cause");
        }
    }
    if !stale.is_empty() {
        let tests = count(stale.len(), "test");
        out.add(DOUBT, format_args!("{tests} failed earlier, on other code or inputs:"));
        list(out, &failure_rows(&stale));
    }
}

/// What keeps the verdict from being `pass`, and the way on.
fn unknown_verdict(out: &mut Text, check: &Check) {
    let in_state = |state| -> Vec<_> {
        check.tests.selected.iter().filter(|test| test.state == state).collect()
    };
    let (waiting, skipped) = (in_state(TestState::NotRun), in_state(TestState::Skipped));
    let name = |test: &SelectedTest| shortened(&test.id, LONGEST_PART);
    out.add(DOUBT, "Verdict unknown:");
    if let Some(first) = waiting.first() {
        let rest = "have yet to pass on the current code";
        match waiting.len() == check.tests.selected.len() {
            true => out.line(PLAIN, format_args!("  the selected tests {rest}")),
            false => out
                .line(PLAIN, format_args!("  some selected tests {rest}, such as {}", name(first))),
        }
        let steps: Vec<_> = check.warnings.iter().filter(|it| it.code == "no_results").collect();
        out.list(&steps, 3, |out, step| out.line(DIM, format_args!("  {}", next_step(step))));
    } else if warning(check, "no_suite").is_some() {
        out.line(PLAIN, "  nothing tests this change");
    } else if let Some(first) = skipped.first().filter(|_| warning(check, OUTSIDE).is_none()) {
        out.line(
            PLAIN,
            format_args!("  the runner skipped selected tests, such as {}", name(first)),
        );
        out.line(DIM, "  a skip is not a pass, so run them where they are not skipped");
    } else {
        out.line(PLAIN, "  tests outside the known suites have yet to run; see the warning below");
    }
}

fn failure_rows(failures: &[&OpenFailure]) -> Vec<String> {
    let widths =
        failures.iter().take(10).map(|failure| failure.summary.test_name.as_str().chars().count());
    let width = widths.filter(|width| *width <= 80).max().unwrap_or(0);
    let row = |failure: &&OpenFailure| {
        let name = shortened(failure.summary.test_name.as_str(), LONGEST_PART);
        format!("{name:width$}   {}", blame(failure, |it| it))
    };
    failures.iter().map(row).collect()
}

/// What is known of a failure's cause. `mark` is given each part that is the project's own text.
pub(super) fn blame(failure: &OpenFailure, mark: impl Fn(String) -> String) -> String {
    let place = |suspect| mark(shortened(&place(suspect), LONGEST_PART));
    match &failure.suspect {
        Some(suspect) if suspect.proven => format!("proven cause {}", place(suspect)),
        Some(suspect) => format!("suspect {}", place(suspect)),
        None if failure.candidates.is_empty() => "no suspect found".to_owned(),
        None => {
            let line =
                |it: &Suspect| mark(shortened(&format!("{}:{}", it.path, it.line), LONGEST_PART));
            let lines: Vec<_> = failure.candidates.iter().take(3).map(line).collect();
            let more = if failure.candidates.len() > lines.len() { " or others" } else { "" };
            format!("no clear suspect: {}{more}", lines.join(" or "))
        }
    }
}

fn place(suspect: &Suspect) -> String {
    let function = suspect.function.as_ref().map(|function| format!(" in {function}()"));
    format!("{}:{}{}", suspect.path, suspect.line, function.unwrap_or_default())
}

fn artifacts(out: &mut Text, check: &Check) {
    let paths: Vec<_> = check.outdated_artifacts.iter().map(|it| &it.artifact_path).collect();
    if !paths.is_empty() {
        out.add(DOUBT, format_args!("{} outdated:", count(paths.len(), "artifact")));
        list(out, &paths);
        out.line(
            DIM,
            "  `knockon artifacts refresh` remakes generated ones; save the others again",
        );
    }
}

/// Tells the warnings about imports in files that did not change.
pub(super) fn is_far(check: &Check) -> impl Fn(&&Warning) -> bool {
    let changed: HashSet<_> = check.changed.iter().map(|file| &file.path).collect();
    move |warning| {
        warning.code == "unresolved_import"
            && !warning.path.as_ref().is_some_and(|path| changed.contains(path))
    }
}

fn warnings(out: &mut Text, check: &Check) {
    let warnings =
        check.warnings.iter().filter(|warning| !TOLD_ELSEWHERE.contains(&warning.code.as_str()));
    let (far, near): (Vec<_>, Vec<_>) = warnings.partition(is_far(check));
    out.list(&near, 5, |out, warning| out.warning(shortened(&warning.message, 3 * LONGEST_PART)));
    if near.iter().any(|it| it.code == "unresolved_import") {
        out.line(DIM, "  fix such an import, or add its folder to `source_roots` in knockon.toml");
    }
    if !far.is_empty() && !check.changed.is_empty() {
        let imports = count(far.len(), "unresolved import");
        out.line(DIM, format_args!("{imports} in other files (--json lists them)"));
    }
}

fn next_step(warning: &Warning) -> &str {
    warning.message.split_once("; ").map_or("", |(_, step)| step)
}

fn warning<'a>(check: &'a Check, code: &str) -> Option<&'a Warning> {
    check.warnings.iter().find(|warning| warning.code == code)
}
