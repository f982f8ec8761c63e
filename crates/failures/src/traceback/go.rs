//! Go's panics, and the lines that `t.Error` writes.

use super::{Call, Thrown, Trace, above};

pub(super) fn parse(text: &str) -> Trace<'_> {
    if !text.contains(".go:") {
        return Trace::default();
    }
    panic(text).or_else(|| logged(text)).unwrap_or_default()
}

fn panic(text: &str) -> Option<Trace<'_>> {
    let (kind, message) = text.lines().find_map(|line| {
        line.split_once(": ").filter(|(kind, _)| matches!(*kind, "panic" | "fatal error"))
    })?;
    let message = message.split(" [recovered").next().unwrap_or(message);
    // The first goroutine is the one that panicked, or after a timeout, the alarm.
    let stacks = text.split("\ngoroutine ").skip(1).map(goroutine).collect();
    Some(Trace { thrown: Some(Thrown::new(kind, message)), stacks })
}

/// Pairs of `package.function(arguments)` and an indented `place +0x1f`.
fn goroutine(text: &str) -> Vec<Call<'_>> {
    let pairs = text.lines().zip(text.lines().skip(1));
    let calls = pairs.take_while(|(line, _)| !line.starts_with("created by ")).filter_map(
        |(called, place)| {
            let function = called.strip_suffix(')')?.rsplit_once('(')?.0;
            let place = place.trim().split(" +0x").next()?;
            Call::at(place, Some(function), is_library(place, function))
        },
    );
    let mut stack: Vec<Call> = calls.collect();
    stack.reverse();
    stack
}

/// The standard library's packages have no domain, and lie in `src` under their own names.
fn is_library(place: &str, function: &str) -> bool {
    let package = function.split('.').next().unwrap_or(function);
    let folder = place.rsplit_once('/').map_or("", |(folder, _)| folder);
    place.contains("/pkg/mod/")
        || place.contains("/vendor/")
        || folder.ends_with("/src/runtime")
        || folder.strip_suffix(package).is_some_and(|above| above.ends_with("/src/"))
}

/// `t.Log` writes the same lines as `t.Error`. The last is the likeliest to be the failure.
fn logged(text: &str) -> Option<Trace<'_>> {
    let mut end = text.len();
    text.split_inclusive('\n').rev().find_map(|line| {
        end -= line.len();
        let (place, _) = line.split_once(": ")?;
        let call = Call::at(place.trim(), None, false).filter(|call| call.file.ends_with(".go"))?;
        let is_end = |line: &str| ["--- ", "=== ", "FAIL"].iter().any(|s| line.starts_with(s));
        let message = above(&text[end + place.len() + 2..], is_end);
        Some(Trace { thrown: Some(Thrown::new("", message)), stacks: vec![vec![call]] })
    })
}
