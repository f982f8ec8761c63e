//! What a compiler, a type checker or a linter printed, as a failure at its first error.

use std::sync::LazyLock;

use knockon_model::{Failure, Frame, MAX_LINE};
use regex::Regex;

use crate::{Project, clean, read_failure, regex};

/// `src/a.go:3:9` and `src/a.ts(3,9)`; or a path alone on its line, with `3:9` on the next.
static PLACE: LazyLock<Regex> =
    LazyLock::new(|| regex(r#"([^\s:()'"`]+\.\w+)(?::(\d+)|\((\d+),\d+\)|\n +(\d+):\d+)"#));
static ERROR: LazyLock<Regex> = LazyLock::new(|| regex(r"(?m)^error\b.*"));

pub fn read_diagnostic(output: &str, project: &Project) -> Failure {
    let output = clean::plain(output);
    // Rust prints its warnings first, and an error's place on the line below it.
    let heading = ERROR.find(&output);
    let start = heading.map_or(0, |it| it.start());
    let places = PLACE.captures_iter(&output[start..]).chain(PLACE.captures_iter(&output));
    let found = places.take(100).find_map(|place| {
        let line = place.iter().skip(2).flatten().next()?.as_str().parse::<u32>().ok()?;
        let path = project.find(place[1].trim_start_matches("./"))?;
        let frame = Frame {
            file: path.to_string(),
            path: Some(path.clone()),
            line: line.min(MAX_LINE),
            ..Frame::default()
        };
        Some((frame, place.get_match().as_str()))
    });
    let beside_place = || {
        let (_, rest) = output.split_once(found.as_ref()?.1)?;
        Some(
            rest.lines()
                .next()?
                .trim_start_matches(|it: char| it.is_ascii_digit() || ": -".contains(it)),
        )
    };
    let last = || output.lines().map(str::trim).rfind(|line| !line.is_empty());
    let message =
        heading.map(|it| it.as_str()).or_else(beside_place).or_else(last).unwrap_or_default();
    let mut failure = read_failure(None, message, &output, project);
    if let Some((frame, _)) = found.filter(|_| heading.is_some() || failure.location().is_none()) {
        failure.frames = vec![frame];
    }
    failure
}

#[cfg(test)]
mod tests {
    use knockon_model::{Files, MemoryFiles};
    use knockon_paths::PathMatcher;

    use super::*;

    #[test]
    fn the_first_error_gives_the_place() {
        let files =
            &MemoryFiles::new(["a.go", "src/a.ts", "src/a.rs", "src/b.rs"].map(|it| (it, "")));
        let project =
            Project { files, matcher: &PathMatcher::new(files.tree(), "/p"), hints: &[""] };
        let rust = "warning: unused\n --> src/b.rs:1:1\nerror[E0425]: no `x`\n --> src/a.rs:7:5\n";
        for (output, place, message) in [
            ("# ex/m\n./a.go:5:27: undefined: x\nFAIL\n", "a.go:5", "x"),
            ("src/a.ts(2,3): error TS2322: Type 'x'\n", "src/a.ts:2", "Type 'x'"),
            ("\n/p/src/a.ts\n  4:1  error  no x\n\n1 problem\n", "src/a.ts:4", "no x"),
            (rust, "src/a.rs:7", "no `x`"),
        ] {
            let failure = read_diagnostic(output, &project);
            let (path, frame) = failure.location().unwrap();
            assert_eq!(format!("{path}:{}", frame.line), place);
            assert!(failure.message.ends_with(message), "{}", failure.message);
        }
    }
}
