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
    let count = line.strip_prefix("running ").and_then(|rest| rest.split_once(" test"));
    count.is_some_and(|(number, end)| number.parse::<u32>().is_ok() && end.len() <= 1)
}

/// Tests may print between a name and its outcome, so the closing list tells which have failed.
/// Of a program that crashed, only the failures are given.
pub fn tests<'a>(lines: &[&'a str]) -> Vec<Test<'a>> {
    let Some(end) = lines.iter().rposition(|line| line.starts_with(SUMMARY)) else {
        return before_crash(lines);
    };
    let is_heading = |line: &&str| ["failures:", "successes:"].contains(line);
    let details = lines[..end].iter().position(is_heading).unwrap_or(end);
    let list = lines[..end].iter().rposition(|line| *line == "failures:");
    let list = list.filter(|_| !lines[end].starts_with("test result: ok")).unwrap_or(end);
    let mut outputs = captured(&lines[details.min(list)..list]);

    let mut tests = BTreeMap::new();
    for (name, rest) in lines[..details].iter().filter_map(|line| announced(line)) {
        let outcome = if rest.starts_with("ignored") { Outcome::Skipped } else { Outcome::Passed };
        tests.insert(name, Test { name, outcome, output: String::new() });
    }
    for name in lines[list..end].iter().filter_map(|line| line.strip_prefix("    ")) {
        let output = outputs.remove(name).unwrap_or_else(|| panic_of(name, &lines[..details]));
        tests.insert(name, Test { name, outcome: Outcome::Failed, output });
    }
    tests.into_values().collect()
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
        Some((name, rest)) if rest != "ok" && !rest.starts_with("ignored") => Some(name),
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
