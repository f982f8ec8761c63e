//! `knockon failures import`

use knockon_engine::ops::failures::Imported;

use crate::terminal::{BAD, DOUBT, PLAIN, STRONG, Text};

pub fn render(out: &mut Text, answer: &Imported) {
    let counts = answer.counts;
    out.add(STRONG, if answer.already_imported { "Already recorded:" } else { "Recorded:" });
    out.add(PLAIN, format_args!("  {} passed, ", counts.passed));
    out.add(if counts.failed > 0 { BAD } else { PLAIN }, format_args!("{} failed", counts.failed));
    out.add(PLAIN, format_args!(", {} skipped", counts.skipped));
    if counts.flaky > 0 {
        out.add(PLAIN, ", ").add(DOUBT, format_args!("{} flaky", counts.flaky));
    }
    out.end();
}
