//! `knockon failures list`

use knockon_engine::ops::failures::FailureList;
use knockon_model::FailureStatus;

use crate::terminal::{BAD, DIM, DOUBT, GOOD, PLAIN, STRONG, Text, Ui};

pub fn render(out: &mut Text, answer: &FailureList, ui: Ui) {
    if answer.total == 0 {
        return out
            .add(PLAIN, "No failures are recorded")
            .line(DIM, " (record results with `knockon run`)");
    }
    let shown = ui.part(&answer.failures, 20);
    for failure in shown {
        let (style, status) = match failure.status {
            FailureStatus::New => (BAD, "new"),
            FailureStatus::InProgress => (DOUBT, "in progress"),
            FailureStatus::Resolved => (GOOD, "resolved"),
        };
        out.add(DIM, format_args!("{:.8}  ", failure.id))
            .add(style, status)
            .line(STRONG, format_args!("  {}", failure.test_name));
        out.add(PLAIN, " ".repeat(10));
        if let (Some(path), Some(line)) = (&failure.file_path, failure.line_number) {
            out.add(PLAIN, format_args!("{path}:{line}  "));
        }
        let parts =
            [failure.error_type.as_str(), failure.error_message.lines().next().unwrap_or_default()];
        let error: Vec<_> = parts.into_iter().filter(|part| !part.is_empty()).collect();
        out.line(PLAIN, format_args!("{:.160}", error.join(": ")));
    }
    out.more(shown.len(), answer.total);
}
