//! Rust's panics and backtraces.

use super::{Call, Thrown, Trace, above, folders, is_number};

pub(super) fn parse(text: &str) -> Trace<'_> {
    let panic = text.find("thread '").and_then(|at| text[at..].split_once(" panicked at "));
    let Some((_, panic)) = panic else { return Trace::default() };
    let (place, rest) = panic.split_once('\n').unwrap_or((panic, ""));
    let message = above(rest, |line| line == "stack backtrace:" || line.starts_with("note: "));
    let site = call(place.trim_end_matches(':'), None);
    Trace {
        thrown: Some(Thrown::new("panic", message)),
        stacks: vec![backtrace(rest), site.into_iter().collect()],
    }
}

/// Pairs of `3: function` and `at place`, up to the next panic.
fn backtrace(text: &str) -> Vec<Call<'_>> {
    let lines = text.lines().map(str::trim).skip_while(|line| *line != "stack backtrace:");
    let mut function = None;
    let mut stack = Vec::new();
    for line in lines.take_while(|line| !line.starts_with("thread '")) {
        if let Some(place) = line.strip_prefix("at ") {
            stack.extend(call(place, function.take()));
        } else if let Some((_, name)) = line.split_once(": ").filter(|(n, _)| is_number(n)) {
            // A full backtrace puts the address first.
            function = name.rsplit(" - ").next();
        }
    }
    stack.reverse();
    stack
}

fn call<'a>(place: &'a str, function: Option<&'a str>) -> Option<Call<'a>> {
    let mut pairs = folders(place).zip(folders(place).skip(1));
    let is_library = place.starts_with("/rustc/")
        || place.starts_with("library/")
        || pairs.any(|pair| matches!(pair, ("src", "registry" | "rustlib") | ("checkouts", "git")));
    Call::at(place, function, is_library)
}
