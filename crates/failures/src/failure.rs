//! One failure, from what a runner says about it.

use knockon_model::Failure;

use crate::quoted_source::QuotedSource;
use crate::shown_secrets::{Secrets, without_unknown};
use crate::traceback::{self, Thrown};
use crate::{Project, clean};

const MAX_TYPE: usize = 200;
const MAX_MESSAGE: usize = 2_000;
pub const MAX_TRACEBACK: usize = 16_000;

/// Reads a failure's type, message and frames. Whatever the runner left out of `error_type` and
/// `message` is taken from the traceback. All text is capped, redacted and without colour codes.
pub fn read_failure(
    error_type: Option<&str>,
    message: &str,
    traceback: &str,
    project: &Project,
) -> Failure {
    read(error_type, message, traceback, project, false)
}

/// `is_reported` is for a report, which another machine may have written with secrets of its own.
pub fn read(
    error_type: Option<&str>,
    message: &str,
    traceback: &str,
    project: &Project,
    is_reported: bool,
) -> Failure {
    let (message, traceback) = (clean::plain(message), clean::plain(traceback));
    let error_type = clean::plain(error_type.unwrap_or_default());
    // Some runners put the whole account in the message.
    let account = if traceback.trim().is_empty() { &message } else { &traceback };
    let (printed, frames) = traceback::read(account, project);
    let thrown = reconcile(error_type.trim(), message.trim(), printed, account);
    let source = QuotedSource::new(project.files, &frames);
    let secrets = Secrets::of(account, &source);
    let mut texts =
        [thrown.message.trim(), &traceback].map(|it| secrets.wipe(it, Some(&source)).into_owned());
    if is_reported {
        texts = without_unknown(&texts[0], &texts[1], &source);
    }
    let [message, traceback] = texts.map(|text| source.redact(&text));
    Failure {
        error_type: clean::stored(thrown.kind, MAX_TYPE),
        message: clean::cut(&message, MAX_MESSAGE),
        traceback: clean::cut(&traceback, MAX_TRACEBACK),
        frames,
    }
}

/// Chooses between what the runner stated and what its traceback printed.
fn reconcile<'a>(
    kind: &'a str,
    message: &'a str,
    printed: Option<Thrown<'a>>,
    account: &'a str,
) -> Thrown<'a> {
    // node:test gives the stage that failed for a type, and the message without its line breaks.
    let is_stage = matches!(kind, "testCodeFailure" | "hookFailed");
    let kind = if is_stage || kind.contains(' ') { "" } else { kind };
    let printed_kind = printed.as_ref().map_or("", |thrown| thrown.kind);
    let stated = |text: &'a str| match Thrown::split(text) {
        Some(thrown) if [kind, printed_kind].contains(&thrown.kind) => thrown,
        Some(thrown) if kind.is_empty() && thrown.is_named_like_an_error() => thrown,
        _ => Thrown::new("", text),
    };
    let mut thrown = match printed {
        Some(printed) if is_stage || is_placeholder(message) || message == account.trim() => {
            printed
        }
        _ if message.is_empty() => stated(account.trim()),
        _ => stated(without_pytest_stage(message)),
    };
    let bare_assert = if thrown.message.starts_with("assert ") { "AssertionError" } else { "" };
    let kinds = [thrown.kind, kind, printed_kind, bare_assert];
    thrown.kind = kinds.into_iter().find(|kind| !kind.is_empty()).unwrap_or_default();
    thrown
}

/// Whether a message says less than the traceback beside it.
fn is_placeholder(message: &str) -> bool {
    matches!(message, "" | "Failed" | "collection failure" | "test failure")
        || message.ends_with("[single exception in ExceptionGroup]")
        || message.starts_with("ExceptionGroup: ")
        || message.starts_with("thread '")
        || is_doctest_listing(message)
}

/// pytest begins a doctest's message with the numbered lines of its source.
fn is_doctest_listing(message: &str) -> bool {
    message.lines().take(12).any(|line| {
        let code = line.trim_start_matches(|c: char| c.is_ascii_digit());
        line.len() - code.len() >= 3 && code.trim_start().starts_with(">>> ")
    })
}

fn without_pytest_stage(message: &str) -> &str {
    ["failed on setup with \"", "failed on teardown with \""]
        .iter()
        .find_map(|stage| message.strip_prefix(stage))
        .map_or(message, |rest| rest.strip_suffix('"').unwrap_or(rest))
}
