//! Which failures have one cause.

use std::sync::LazyLock;

use knockon_model::{Failure, TestId};
use regex::Regex;

/// Addresses, ids and numbers, which times and dates are made of.
static INCIDENTAL: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i-u)0x[0-9a-f]+|\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b|\b[0-9a-f]{12,}\b|-?[0-9]+(?:\.[0-9]+)?")
        .expect("the pattern is valid")
});

/// Equal for failures with the same error type, deepest project frame and gist of a message.
pub fn group_id(test: &TestId, failure: &Failure) -> String {
    let gist = INCIDENTAL.replace_all(failure.message.lines().next().unwrap_or_default(), "#");
    // With no frame to go by, like words are too little to join tests of different files.
    let place = match failure.location() {
        Some((path, frame)) => format!("{path}:{}", frame.line),
        None => test.as_str().split("::").next().unwrap_or_default().to_owned(),
    };
    let cause = format!("{}\n{place}\n{gist}", failure.error_type);
    format!("{:016x}", xxhash_rust::xxh3::xxh3_64(cause.as_bytes()))
}

#[cfg(test)]
mod tests {
    use knockon_model::{Frame, RepoPath};

    use super::*;

    fn group(test: &str, line: u32, message: &str) -> String {
        let frame =
            Frame { path: Some(RepoPath::from_normal("cart.py")), line, ..Frame::default() };
        let failure = Failure {
            error_type: "KeyError".into(),
            message: message.into(),
            frames: vec![frame],
            ..Failure::default()
        };
        group_id(&TestId(test.into()), &failure)
    }

    #[test]
    fn addresses_and_numbers_do_not_part_a_group() {
        assert_eq!(
            group("a::x", 3, "<Cart at 0x7f3a> lacks 12"),
            group("b::y", 3, "<Cart at 0x55c1> lacks -7.5")
        );
    }

    #[test]
    fn another_line_is_another_group() {
        assert_ne!(group("a::x", 3, "no"), group("a::x", 4, "no"));
    }
}
