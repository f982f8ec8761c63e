//! What one of Rust's test programs prints, to the outcome of each test.

use std::collections::BTreeMap;

use knockon_model::Outcome;

const SUMMARY: &str = "test result: ";
/// What may follow a test's name where its outcome is printed.
const MODES: [&str; 3] = [" - should panic", " - compile fail", " - compile"];

#[derive(Debug, PartialEq, Eq)]
pub struct Test<'a> {
    pub name: &'a str,
    pub outcome: Outcome,
    /// What it printed, if it failed.
    pub output: String,
}

pub fn is_start(line: &str) -> bool {
    planned(line).is_some()
}

/// The number in `running 3 tests`.
fn planned(line: &str) -> Option<usize> {
    let (number, end) = line.strip_prefix("running ")?.split_once(" test")?;
    number.parse().ok().filter(|_| end.len() <= 1)
}

/// Tests may print between a name and its outcome, so the closing list tells which have failed.
/// Of a program that crashed, only the failures are given.
pub fn tests<'a>(lines: &[&'a str]) -> Vec<Test<'a>> {
    let Some(end) = lines.iter().rposition(|line| line.starts_with(SUMMARY)) else {
        return before_crash(lines);
    };
    let is_heading = |line: &&str| ["failures:", "successes:"].contains(line);
    // A test may print a heading too, but the real one follows the name of every test.
    let count = lines.iter().find_map(|line| planned(line)).unwrap_or(0);
    let named = (0..end).filter(|&at| announced(lines[at]).is_some()).take(count).last();
    let details = (named.unwrap_or(0)..end).find(|&at| is_heading(&lines[at])).unwrap_or(end);
    let list = lines[..end].iter().rposition(|line| *line == "failures:");
    let list = list.filter(|_| !lines[end].starts_with("test result: ok")).unwrap_or(end);
    let mut outputs = captured(&lines[details.min(list)..list]);

    let mut tests = BTreeMap::new();
    for (name, rest) in lines[..details].iter().filter_map(|line| announced(line)) {
        let outcome = if is_ignored(rest) { Outcome::Skipped } else { Outcome::Passed };
        tests.insert(name, Test { name, outcome, output: String::new() });
    }
    for name in lines[list..end].iter().filter_map(|line| line.strip_prefix("    ")) {
        let output = outputs.remove(name).unwrap_or_else(|| panic_of(name, &lines[..details]));
        tests.insert(name, Test { name, outcome: Outcome::Failed, output });
    }
    tests.into_values().collect()
}

fn is_ignored(outcome: &str) -> bool {
    outcome == "ignored" || outcome.starts_with("ignored, ")
}

/// A test's name, and what follows its dots.
fn announced(line: &str) -> Option<(&str, &str)> {
    let (before, rest) = line.split_once(" ... ")?;
    // Output without a final newline may stand before it.
    let name = before.strip_prefix("test ").or_else(|| Some(before.rsplit_once("test ")?.1))?;
    Some((MODES.iter().find_map(|mode| name.strip_suffix(mode)).unwrap_or(name).trim(), rest))
}

fn captured<'a>(lines: &[&'a str]) -> BTreeMap<&'a str, String> {
    let name = |line: &'a str| {
        let inner = line.strip_prefix("---- ")?.strip_suffix(" ----")?;
        Some(inner.strip_suffix(" stdout").unwrap_or(inner))
    };
    let parts = lines.chunk_by(|_, next| name(next).is_none());
    parts.filter_map(|part| Some((name(part[0])?, part[1..].join("\n")))).collect()
}

/// For output that was not captured. A test's thread bears its name.
fn panic_of(name: &str, lines: &[&str]) -> String {
    let thread = format!("thread '{name}'");
    let mut rest = lines.iter().copied().skip_while(|line| !line.contains(&thread));
    let first = rest.next();
    let own = rest.take_while(|line| !line.contains("thread '") && announced(line).is_none());
    first.into_iter().chain(own).collect::<Vec<_>>().join("\n")
}

fn before_crash<'a>(lines: &[&'a str]) -> Vec<Test<'a>> {
    let culprit = |line: &&'a str| match announced(line) {
        Some((name, rest)) if rest != "ok" && !is_ignored(rest) => Some(name),
        _ if line.ends_with(" has overflowed its stack") => line.split('\'').nth(1),
        _ => None,
    };
    let mut names: Vec<_> = lines.iter().filter_map(culprit).filter(|it| *it != "main").collect();
    names.sort_unstable();
    names.dedup();
    let end = || lines[lines.len().saturating_sub(20)..].join("\n");
    names.into_iter().map(|name| Test { name, outcome: Outcome::Failed, output: end() }).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn outcomes(text: &str) -> Vec<(String, Outcome)> {
        let lines: Vec<_> = text.lines().collect();
        tests(&lines).into_iter().map(|it| (it.name.to_owned(), it.outcome)).collect()
    }

    #[test]
    fn a_crash_passes_no_test() {
        let text = "running 2 tests\ntest a ... ok\n\nthread 'b' (7) has overflowed its stack";
        assert_eq!(outcomes(text), [("b".to_owned(), Outcome::Failed)]);
    }

    #[test]
    fn uncaptured_output_is_neither_a_heading_nor_an_outcome() {
        let text = "running 2 tests\ntest a ... ignored 3 rows\nfailures:\nok\ntest b ... ok\n\ntest result: ok.";
        assert_eq!(outcomes(text), ["a", "b"].map(|name| (name.to_owned(), Outcome::Passed)));
    }

    proptest! {
        #[test]
        fn what_tests_print_changes_no_outcome(before in "[a-z? ]{0,9}\\?", quoted in prop::sample::select(
            &["test c ... ok", "failures:\n    a", "test result: ok. 1 passed", "---- a ----"][..],
        )) {
            let text = format!(
                "running 2 tests\n?{before}test a ... {before}\nok\ntest b - should panic ... FAILED\n\n\
                 failures:\n\n---- b stdout ----\n{quoted}\n\nfailures:\n    b\n\ntest result: FAILED."
            );
            let expected = [("a".to_owned(), Outcome::Passed), ("b".to_owned(), Outcome::Failed)];
            prop_assert_eq!(outcomes(&text), expected);
        }
    }
}
