//! A failure's evidence, a section for each kind.

use std::fmt::Display;

use jiff::Timestamp;
use knockon_engine::ops::failures::evidence::{Changes, FailureEvidence, Since, Source};
use knockon_model::Status;

use crate::cli::check::few_ranges;
use crate::terminal::{BAD, DIM, DOUBT, PLAIN, STRONG, Text};

const ITEMS: usize = 20;

pub fn render(out: &mut Text, evidence: &FailureEvidence) {
    if let Some(source) = &evidence.source {
        render_source(out, source);
    }
    if !evidence.locals.is_empty() {
        heading(out, "Locals");
        for (name, value) in &evidence.locals {
            block(out, 2, &format!("{name} = {value}"));
        }
    }
    if let Some(changes) = &evidence.changes {
        render_changes(out, changes);
    }
    if !evidence.suspects.is_empty() {
        heading(
            out,
            if evidence.no_clear_suspect { "No clear suspect; the candidates" } else { "Suspects" },
        );
        for suspect in &evidence.suspects {
            out.add(PLAIN, format_args!("  {}:{}", suspect.path, suspect.line));
            out.line(DIM, format_args!("  {}", suspect.why));
        }
    }
    if let Some(command) = &evidence.bisect {
        heading(out, "Prove the cause");
        out.line(PLAIN, format_args!("  {command}"));
    }
    if !evidence.notes.is_empty() {
        heading(out, "Notes");
        let shown = out.page.slice(&evidence.notes, ITEMS);
        for note in shown.iter().rev() {
            out.add(PLAIN, format_args!("  Step {}", note.principle_number));
            out.line(DIM, format_args!("  {}", minute(note.completed_at)));
            block(out, 4, &note.analysis);
        }
        out.more(shown.len(), evidence.notes.len());
    }
    if let Some(reproduce) = &evidence.reproduce {
        let place =
            if reproduce.cwd.is_root() { String::new() } else { format!(", in {}", reproduce.cwd) };
        heading(out, format_args!("Reproduce{place}"));
        out.line(PLAIN, format_args!("  {}", reproduce.command));
    }
}

fn render_source(out: &mut Text, source: &Source) {
    out.end();
    out.add(STRONG, format_args!("{}:{}", source.path, source.line));
    out.line(DOUBT, if source.edited_since { "  edited since it failed" } else { "" });
    for (number, line) in (source.first_line..).zip(&source.lines) {
        let is_marked = number == source.line;
        out.add(BAD, if is_marked { ">" } else { " " }).add(DIM, format_args!("{number:>5}"));
        out.line(
            if is_marked { STRONG } else { PLAIN },
            format!("  {}", line.replace('\t', "    ")).trim_end(),
        );
    }
}

fn render_changes(out: &mut Text, changes: &Changes) {
    let since = match changes.since {
        Since::LastPass => "it last passed",
        Since::LastFailure => "it last failed",
        Since::Base => "the base (no pass is recorded)",
    };
    heading(out, format_args!("Changed since {since}"));
    if changes.files.is_empty() {
        out.line(PLAIN, "  no file of the project");
    }
    out.list(&changes.files, ITEMS, |out, file| {
        out.add(PLAIN, format_args!("  {}", file.path));
        match file.status {
            Status::Added => out.line(DIM, "  added"),
            Status::Deleted => out.line(DIM, "  deleted"),
            _ => {
                if !file.lines.is_empty() {
                    out.add(PLAIN, format_args!(":{}", few_ranges(&file.lines)));
                }
                if !file.deleted_before.is_empty() {
                    let lines = few_ranges(&file.deleted_before);
                    out.add(DIM, format_args!("  lines deleted before {lines}"));
                }
                out.end();
            }
        }
    });
}

pub fn heading(out: &mut Text, title: impl Display) {
    out.end();
    out.line(STRONG, title);
}

/// Indented, so that a line of the user's cannot pass for a heading.
pub fn block(out: &mut Text, indent: usize, text: &str) {
    for line in text.lines() {
        out.line(PLAIN, format!("{:indent$}{}", "", line.replace('\t', "    ")).trim_end());
    }
}

pub fn minute(time: Timestamp) -> impl Display {
    time.strftime("%Y-%m-%d %H:%M UTC")
}
