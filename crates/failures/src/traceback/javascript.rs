//! V8's stacks, and Vitest's rendering of them.

use super::{Call, Thrown, Trace, above, folders, stacks_of};

pub(super) fn parse(text: &str) -> Trace<'_> {
    // node:test wraps what the test threw in an error of its own.
    let wrapped = text.split_once("[ERR_TEST_FAILURE]").and_then(|(_, rest)| {
        rest.split_once("\n  cause: ").map(|(_, cause)| cause.trim_end().trim_end_matches('}'))
    });
    let text = wrapped.unwrap_or(text).trim_start();
    // Jest heads some accounts with the test's name.
    let headed = text.strip_prefix('●').and_then(|rest| rest.split_once('\n'));
    let text = headed.map_or(text, |(_, rest)| rest);

    let mut stacks = stacks_of(text, call);
    if stacks.is_empty() && wrapped.is_none() && headed.is_none() {
        return Trace::default();
    }
    let thrown = Thrown::read(above(text, |line| call(line).is_some() || is_native_call(line)));
    if let Some(place) = syntax_error_place(text) {
        stacks.insert(0, vec![place]);
    }
    Trace { thrown: Some(thrown), stacks }
}

/// `at f (place)`, `at async place`, `❯ f place` or `❯ place`.
fn call(line: &str) -> Option<Call<'_>> {
    let (function, place) = if let Some(rest) = line.strip_prefix("❯ ") {
        vitest_call(rest)
    } else {
        // An error's own properties open at the end of its last frame.
        let rest = line.strip_prefix("at ")?.trim_end_matches([' ', '{', ',']);
        let rest = rest.strip_prefix("async ").unwrap_or(rest);
        let named = rest.strip_suffix(')').and_then(|rest| rest.split_once(" ("));
        named.map_or((None, rest), |(function, place)| (Some(function), place))
    };
    let mut call = Call::at(place, function, is_library(place))?;
    // Loaders add a query to defeat the module cache.
    call.file = call.file.split('?').next().unwrap_or(call.file);
    Some(call)
}

/// Nothing but a space parts the function from the path, and both may hold spaces.
fn vitest_call(text: &str) -> (Option<&str>, &str) {
    let folder = text.find(['/', '\\']).unwrap_or(text.len());
    match text[..folder].rfind(' ') {
        Some(space) => (Some(&text[..space]), &text[space + 1..]),
        None => (None, text),
    }
}

fn is_native_call(line: &str) -> bool {
    line.starts_with("at ") && (line.contains("(<anonymous>)") || line.contains("(index "))
}

/// A file that does not parse is in no frame. Babel writes `SyntaxError: file: why (3:4)`, and
/// Node puts `file:3` on the first line.
fn syntax_error_place(text: &str) -> Option<Call<'_>> {
    let first = text.trim_start().lines().next()?;
    let Some(rest) = first.strip_prefix("SyntaxError: ") else {
        let is_syntax_error = text.contains("\nSyntaxError: ") && !first.contains(": ");
        return Call::at(first, None, is_library(first)).filter(|_| is_syntax_error);
    };
    let (file, why) = rest.split_once(": ")?;
    let (line, _) = why.strip_suffix(')')?.rsplit_once('(')?.1.split_once(':')?;
    Call::new(file, line, None, is_library(file))
}

fn is_library(place: &str) -> bool {
    ["node:", "internal/", "<", "eval at "].iter().any(|start| place.starts_with(start))
        || folders(place).any(|folder| matches!(folder, "node_modules" | ".yarn"))
}
