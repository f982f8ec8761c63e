//! `knockon tests`

use knockon_engine::ops::tests::{FindTestsInput, FoundBy, FoundTests, Target, find_tests};
use knockon_engine::{Result, quote};
use knockon_model::text::{count, shortened};

use super::Context;
use crate::terminal::{DIM, DOUBT, PLAIN, STRONG, Text};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// A file, a line such as src/cart.py:22, or a function's name such as total or Cart.total
    target: String,
}

pub fn run(context: &Context, Args { target }: Args) -> Result<()> {
    context.show(find_tests, FindTestsInput { target }, render)
}

fn render(out: &mut Text, found: &FoundTests) {
    out.list(&found.targets, 5, |out, target| out.line(STRONG, name(target)));
    let (traced, imported): (Vec<_>, Vec<_>) =
        found.tests.iter().partition(|it| it.basis == FoundBy::Traces);
    if found.tests.is_empty() {
        let words = match found.basis {
            FoundBy::Traces => "No test runs it, going by recorded traces",
            FoundBy::Imports => "No test file imports it",
        };
        out.line(DOUBT, words);
    }
    for (tests, noun, words) in [
        (traced, "test", "Run by {}, going by recorded traces:"),
        (imported, "test file", "Imported by {}, which may not run it:"),
    ] {
        if !tests.is_empty() {
            out.line(PLAIN, words.replace("{}", &count(tests.len(), noun)));
            out.list(&tests, 20, |out, it| {
                out.line(PLAIN, format_args!("  {}", shortened(it.id.as_str(), 300)))
            });
        }
    }
    for it in &found.commands {
        let command = match it.cwd.is_root() {
            true => it.command.clone(),
            false => format!("(cd {} && {})", quote(&it.cwd), it.command),
        };
        out.add(STRONG, "Run them:").line(PLAIN, format_args!("  {command}"));
    }
    out.list(&found.warnings, 3, |out, it| out.line(DIM, format_args!("note: {}", it.message)));
}

fn name(target: &Target) -> String {
    let line = target.line.map(|line| format!(":{line}")).unwrap_or_default();
    let function = target.function.as_ref().map(|name| format!(" in {name}()")).unwrap_or_default();
    format!("{}{line}{function}", target.path)
}
