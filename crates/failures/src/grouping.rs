//! Which failures have one cause.

use std::sync::LazyLock;

use knockon_model::{Failure, RepoPath, TestId};
use regex::{Captures, Regex};

use crate::regex;

/// Equal for failures with the same error type, deepest project frame and [`pattern`].
/// An import of something that is missing has one cause, whichever line tries it.
pub fn group_id(test: &TestId, failure: &Failure) -> String {
    // With no frame to go by, like words are too little to join tests of different files.
    let place = match failure.location() {
        _ if missing_import(failure).is_some() => String::new(),
        Some((path, frame)) => format!("{path}:{}", frame.line),
        None if failure.message.trim().is_empty() => test.to_string(),
        None => file_of(test).to_owned(),
    };
    id_of(&format!("{}\n{place}\n{}", failure.error_type, pattern(test, failure)))
}

/// The id of the group that `key` describes.
pub fn id_of(key: &str) -> String {
    format!("{:016x}", xxhash_rust::xxh3::xxh3_64(key.as_bytes()))
}

/// The first line of the message, with `#` and `…` for what differs between tests that one line
/// broke. The less the frame says about the cause, the more of the message stays.
pub fn pattern(test: &TestId, failure: &Failure) -> String {
    static QUOTED: LazyLock<Regex> =
        LazyLock::new(|| regex(r#"(^|[^0-9A-Za-z])b?(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")"#));
    if let Some(missing) = missing_import(failure) {
        return missing.to_owned();
    }
    let line = failure.message.trim().lines().next().unwrap_or_default().trim_end();
    let line = without_passing_names(line);
    match failure.location() {
        None => without_numbers(&line),
        Some((path, _)) if is_shared_assertion(test, failure, path) => line,
        // The rest is the values that the line compared.
        Some(_) if line.starts_with("assert ") => "assert …".to_owned(),
        Some(_) => without_numbers(&QUOTED.replace_all(&line, "$1'…'")),
    }
}

/// Python's words for the module or name that is missing, without the path that follows them.
fn missing_import(failure: &Failure) -> Option<&str> {
    static MISSING: LazyLock<Regex> = LazyLock::new(|| {
        regex(r"^(?:No module named|cannot import name '[^'\n]+' from) '[^'\n]+'")
    });
    if !["ImportError", "ModuleNotFoundError"].contains(&failure.error_type.as_str()) {
        return None;
    }
    MISSING.find(failure.message.trim()).map(|found| found.as_str())
}

/// An assertion in a function that tests share fails for as many reasons as it has callers.
fn is_shared_assertion(test: &TestId, failure: &Failure, path: &RepoPath) -> bool {
    let is_test_code = path.as_str() == file_of(test)
        || path.name() == "conftest.py"
        || path.folder().split('/').any(|name| ["test", "tests", "__tests__"].contains(&name));
    let is_called = failure.frames.iter().filter(|frame| frame.path.is_some()).count() > 1;
    is_test_code && is_called && failure.error_type.contains("Assertion")
}

fn file_of(test: &TestId) -> &str {
    test.as_str().split("::").next().unwrap_or_default()
}

/// Drops what differs each time that one test runs: addresses, UUIDs, times and temporary paths.
fn without_passing_names(line: &str) -> String {
    static PASSING: LazyLock<Regex> = LazyLock::new(|| {
        regex(concat!(
            r"0x[0-9a-fA-F]+|[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}",
            r"|(?:[0-9]{4}-[0-9]{2}-[0-9]{2}[T ])?[0-9]{2}:[0-9]{2}:[0-9]{2}(?:\.[0-9]+)?",
            r"|(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),? (?:[0-9]+ )?[A-Z][a-z]{2} +[0-9]+",
            r#"|(?:/tmp/|/var/folders/|\\Temp\\)[^ '"]+"#,
        ))
    });
    PASSING.replace_all(line, "#").into_owned()
}

fn without_numbers(line: &str) -> String {
    static WITH_DIGIT: LazyLock<Regex> = LazyLock::new(|| regex("([A-Za-z]*)[0-9][0-9A-Za-z]*"));
    // A date, a decimal or a list of any length.
    static SERIES: LazyLock<Regex> = LazyLock::new(|| regex("-?#(?:[-+:.,/ ]+#)*"));
    let line = WITH_DIGIT.replace_all(line, |word: &Captures| {
        // `boto3` and `utf8` are names, while `f3a9c1e` is an id.
        let (letters, rest) = word[0].split_at(word[1].len());
        let is_name = rest.bytes().all(|byte| byte.is_ascii_digit())
            && !letters.bytes().all(|byte| byte.is_ascii_hexdigit());
        format!("{}#", if is_name { letters } else { "" })
    });
    SERIES.replace_all(&line, "#").into_owned()
}

#[cfg(test)]
mod tests {
    use knockon_model::Frame;

    use super::*;

    fn group(test: &str, frames: &[(&str, u32)], error: &str) -> String {
        let frame = |&(path, line): &(&str, u32)| Frame {
            path: Some(RepoPath::from_normal(path)),
            line,
            ..Frame::default()
        };
        let (kind, message) = error.split_once(": ").unwrap();
        let failure = Failure {
            error_type: kind.into(),
            message: message.into(),
            frames: frames.iter().map(frame).collect(),
            ..Failure::default()
        };
        group_id(&TestId(test.into()), &failure)
    }

    #[test]
    fn what_one_line_raises_with_other_values_is_one_group() {
        for (a, b) in [
            ("E: <Cart at 0x7f3a> lacks 12", "E: <Cart at 0x55c1> lacks -7.5"),
            ("KeyError: 'apple'", "KeyError: \"pear's\""),
            ("E: can't sell 'a', isn't here", "E: can't sell b'\\'', isn't here"),
            ("E: order f3a9c1e", "E: order 91bd0aa"),
            ("E: req_a8Xk29 of user7", "E: req_Zq7pL0 of user12"),
            (
                "E: no abcdefab-face-4bad-beef-abcdefabcdef",
                "E: no 123e4567-e89b-12d3-a456-426614174000",
            ),
            ("E: at 2026-01-02T03:04:05Z after 12ms", "E: at 2027-11-12T13:14:15.5Z after 1.5s"),
            ("E: on Mon, 5 Jan 2026 10:00:00", "E: on Sat Dec 26 09:03:07 2026"),
            ("E: no /tmp/pytest-3/test_a0/x", "E: no /tmp/pytest-4/test_b0/x"),
            ("E: bad [1, 2, 3]", "E: bad [4]"),
            ("AssertionError: assert None", "AssertionError: assert []\n + where"),
        ] {
            let one = group("a.py::x", &[("a.py", 1), ("cart.py", 3)], a);
            assert_eq!(one, group("b.py::y", &[("b.py", 9), ("cart.py", 3)], b), "{a}");
        }
    }

    #[test]
    fn another_line_type_or_wording_is_another_group() {
        let one = group("a::x", &[("cart.py", 3)], "KeyError: no");
        assert_ne!(one, group("a::x", &[("cart.py", 4)], "KeyError: no"));
        assert_ne!(one, group("a::x", &[("cart.py", 3)], "TypeError: no"));
        assert_ne!(one, group("a::x", &[("cart.py", 3)], "KeyError: never"));
    }

    #[test]
    fn a_missing_import_is_one_group_wherever_it_is_tried() {
        for error in [
            "ModuleNotFoundError: No module named 'boto3'",
            "ImportError: cannot import name 'boto3' from 'cloud' (/src/cloud.py)",
        ] {
            let one = group("a.py", &[("a.py", 1)], error);
            assert_eq!(one, group("b.py", &[("b.py", 4)], error));
            assert_ne!(one, group("a.py", &[("a.py", 1)], &error.replace("boto3", "yaml")));
        }
    }

    #[test]
    fn a_shared_assertion_joins_only_equal_values() {
        let through = |line, error| group("t.py::x", &[("t.py", line), ("tests/fix.py", 3)], error);
        let one = through(1, "AssertionError: assert 1 == 2");
        assert_eq!(one, through(5, "AssertionError: assert 1 == 2"));
        assert_ne!(one, through(5, "AssertionError: assert 3 == 4"));
    }

    #[test]
    fn with_no_frame_names_and_files_part_groups() {
        let one = group("a::x", &[], "E: no module 'boto3'");
        assert_eq!(one, group("a::y", &[], "E: no module 'boto3'"));
        assert_ne!(one, group("a::y", &[], "E: no module 'urllib3'"));
        assert_ne!(one, group("b::x", &[], "E: no module 'boto3'"));
        assert_ne!(group("a::x", &[], "E: "), group("a::y", &[], "E: "));
    }
}
