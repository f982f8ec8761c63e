//! `knockon failures show`, `debug` and `resolve`

use knockon_engine::ops::failures::{FailureInfo, Principle, RegisteredFailure, Resolved, Step};
use knockon_model::FailureStatus;

use super::evidence::{self, block, heading, minute};
use crate::terminal::{BAD, DIM, DOUBT, GOOD, PLAIN, STRONG, Text};

const FRAMES: usize = 8;
const REGISTERED: usize = 3;

pub fn render_info(out: &mut Text, answer: &FailureInfo) {
    let failure = &answer.summary;
    let (style, status) = match failure.status {
        FailureStatus::New => (BAD, "new"),
        FailureStatus::InProgress => (DOUBT, "in progress"),
        FailureStatus::Resolved if failure.removed => (DIM, "closed, as its test was removed"),
        FailureStatus::Resolved if answer.verified => (GOOD, "resolved by a pass"),
        FailureStatus::Resolved => (DOUBT, "resolved by hand"),
    };
    out.add(DIM, format_args!("{:.8}  ", failure.id)).add(style, status);
    if failure.flaky {
        out.add(PLAIN, ", ").add(DOUBT, "flaky");
    }
    out.line(STRONG, format_args!("  {}", failure.test_name));
    let (first, last) = (minute(answer.first_seen), minute(failure.last_seen));
    match failure.count {
        1 => out.add(DIM, format_args!("Failed once, at {last}")),
        count => out.add(DIM, format_args!("Failed {count} times, from {first} to {last}")),
    };
    if !failure.label.is_empty() {
        out.add(DIM, format_args!("; label {}", failure.label));
    }
    match answer.reopened {
        0 => out.end(),
        1 => out.line(DIM, "; came back once"),
        times => out.line(DIM, format_args!("; came back {times} times")),
    }
    if let Some(unknown) = &answer.unknown_test {
        out.line(DOUBT, "This name fits no known test, so it does not count in `knockon check`.");
        for test in &unknown.nearest {
            out.add(DIM, "  nearest: ").line(PLAIN, test);
        }
    }

    heading(out, if failure.error_type.is_empty() { "Error" } else { &failure.error_type });
    block(out, 2, &failure.error_message);
    out.list(&answer.frames, FRAMES, |out, frame| {
        let (style, file) = frame.path.as_ref().map_or((DIM, &*frame.file), |path| (PLAIN, path));
        out.add(DIM, "  at ").add(style, format_args!("{file}:{}", frame.line));
        out.line(DIM, frame.function.as_ref().map_or(String::new(), |name| format!(" in {name}")));
    });
    if !answer.traceback.is_empty() {
        heading(out, "Traceback");
        block(out, 2, &answer.traceback);
    }
    out.list(&answer.registered, REGISTERED, render_registered);
    evidence::render(out, &answer.evidence);
    if let Some(next) = answer.next_principle.filter(|_| failure.status != FailureStatus::Resolved)
    {
        out.end();
        out.add(STRONG, "Next:").add(PLAIN, format_args!(" step {}, {}", next.number, next.name));
        out.line(DIM, format_args!(" (`knockon failures debug {:.8}`)", failure.id));
    }
}

fn render_registered(out: &mut Text, typed: &RegisteredFailure) {
    heading(out, format_args!("Also registered by hand, at {}", minute(typed.time)));
    let colon = if typed.error_type.is_empty() { "" } else { ": " };
    block(out, 2, &format!("{}{colon}{}", typed.error_type, typed.error_message));
    out.add(DIM, "  at ").line(PLAIN, &typed.place);
    block(out, 2, &typed.traceback);
    for (name, value) in &typed.locals {
        block(out, 2, &format!("{name} = {value}"));
    }
}

pub fn render_step(out: &mut Text, answer: &Step) {
    out.line(if answer.verified { GOOD } else { PLAIN }, &answer.message);
    evidence::render(out, &answer.evidence);
    if let Some(Principle { number, name, guidance }) = answer.next_principle {
        heading(out, format_args!("Step {number} of 9: {name}"));
        for sentence in guidance.split_inclusive(". ") {
            block(out, 2, sentence);
        }
        let command = format!("knockon failures debug {:.8}", answer.failure_id);
        out.line(DIM, format_args!("  {command} --principle {number} \"what you found\""));
    }
}

pub fn render_resolved(out: &mut Text, answer: &Resolved) {
    out.add(STRONG, "Resolved:").line(PLAIN, format_args!("  {}", answer.summary.test_name));
    if !answer.verified {
        out.line(DIM, "No passing run confirms it. It reopens if the test fails again.");
    }
}
