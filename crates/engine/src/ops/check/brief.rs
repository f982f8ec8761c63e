//! What an agent gets of `check` unless it asks for more.

use serde_json::Value;

use crate::Page;
use crate::paging::{length_at, weight};

/// For a change with a few failures.
const BYTES: usize = 2_480;
const MESSAGE_LETTERS: usize = 80;
const REASON_LETTERS: usize = 60;
const MORE: &str = "Pass limit for the rest.";

/// Each list with the length to which it is cut, in the order of cutting, for as long as the answer
/// is too long. What tells an agent what to do goes last.
const CUTS: &[(&str, usize)] = &[
    ("evidence", 0),
    ("coverage.reports", 0),
    ("affected", 5),
    ("tests.selected", 5),
    ("suspects", 3),
    ("warnings", 5),
    ("changed", 10),
    ("functions", 10),
    ("coverage.files", 10),
    ("coverage.unmeasured", 5),
    ("outdated_artifacts", 3),
    ("failures", 5),
    ("affected", 0),
    ("tests.selected", 0),
    ("suspects", 0),
    ("outdated_artifacts", 1),
    ("warnings", 2),
    ("changed", 3),
    ("coverage.unmeasured", 1),
    ("coverage.files", 3),
    ("functions", 4),
    ("changed", 0),
    ("coverage.files", 1),
    ("warnings", 1),
    ("functions", 2),
    ("coverage.unmeasured", 0),
    ("warnings", 0),
    ("tests.suites", 2),
    ("failures", 4),
    ("failures", 3),
    ("coverage.files", 0),
    ("failures", 2),
    ("failures", 1),
];

pub(super) fn shorten(answer: &mut Value) {
    for &(list, length) in CUTS {
        if weight(answer) + MORE.len() <= BYTES {
            break;
        }
        if list == "failures" {
            // A suspect's reason gives way before a whole failure does.
            shorten_failures(answer, if length > 3 { REASON_LETTERS } else { 0 });
        }
        if weight(answer) + MORE.len() > BYTES && length_at(answer, list) > length {
            Page { limit: Some(length), offset: 0 }.cut(answer, &[list]);
        }
    }
    if answer.get("omitted").is_some() {
        answer["more"] = MORE.into();
    }
}

/// `get_failure_info` has each in full.
fn shorten_failures(answer: &mut Value, reason_letters: usize) {
    let cut = |text: &mut Value, letters| {
        if let Value::String(text) = text {
            *text = knockon_model::text::shortened(text, letters);
        }
    };
    for failure in answer["failures"].as_array_mut().into_iter().flatten() {
        cut(&mut failure["error_message"], MESSAGE_LETTERS);
        if let Some(Value::Array(candidates)) = failure.get_mut("candidates") {
            candidates.truncate(2);
            candidates.iter_mut().for_each(|it| cut(&mut it["why"], reason_letters));
        }
        failure["suspect"].get_mut("why").into_iter().for_each(|why| cut(why, reason_letters));
    }
}
