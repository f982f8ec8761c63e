//! Annotations, as the workflow commands of GitHub Actions. Every line is one command.

use std::path::Path;

use knockon_engine::ops::check::Check;

use super::text::{self, TOLD_ELSEWHERE};
use crate::terminal::{PLAIN, Text};

/// Of each kind, unless `--limit` says otherwise.
const USUAL: usize = 50;
const LONGEST_MESSAGE: usize = 2000;

pub fn render(out: &mut Text, check: &Check) {
    let prefix = prefix(Path::new(&check.root));
    let at = |path: &str, lines: Option<(u32, u32)>| {
        let lines = lines.map(|(first, last)| format!("line={first},endLine={last},"));
        format!("file={},{}", property(&format!("{prefix}{path}")), lines.unwrap_or_default())
    };
    // GitHub shows only a step's first few of each level, so the summary leads.
    let failed = check.gate.as_ref().is_some_and(|gate| !gate.passed);
    let level = if failed { "error" } else { "notice" };
    out.line(PLAIN, command(level, "", "knockon", &text::coverage_summary(check)));

    let failures = check.failures.iter().filter(|it| !it.stale).map(|failure| {
        let it = &failure.summary;
        let place = it.file_path.as_ref().map(|path| at(path, it.line_number.map(|n| (n, n))));
        let message = format!("{}\n{}", it.test_name, it.error());
        command("error", &place.unwrap_or_default(), "Failing test", &message)
    });
    let suspects = check.suspects.iter().map(|it| {
        let mut named = check.failures.iter().flat_map(|failure| &failure.suspect);
        let title = match named.any(|named| (&named.path, named.line) == (&it.path, it.line)) {
            _ if it.proven => "Proven cause",
            true => "Suspect",
            false => "Possible cause",
        };
        command("notice", &at(&it.path, Some((it.line, it.line))), title, &it.why)
    });
    let mut lines = Vec::new();
    if let Some(coverage) = &check.coverage {
        for path in &coverage.lines.unmeasured {
            let message = "No coverage report measures this file";
            lines.push(command("warning", &at(path, None), "Not measured", message));
        }
        for file in &coverage.lines.files {
            let kinds = [
                (&file.uncovered_lines, "Untested", "No test ran"),
                (&file.stale_lines, "Stale coverage", "The coverage is older than"),
            ];
            for (set, title, fact) in kinds {
                lines.extend(set.ranges().iter().map(|&(first, last)| {
                    let message = if first == last {
                        format!("{fact} line {first}")
                    } else {
                        format!("{fact} lines {first}-{last}")
                    };
                    command("warning", &at(&file.path, Some((first, last))), title, &message)
                }));
            }
        }
    }
    let warnings = check.warnings.iter().filter(|it| {
        it.code == "no_coverage" || (it.path.is_none() && !TOLD_ELSEWHERE.contains(&&*it.code))
    });
    let warnings = warnings.map(|it| command("warning", "", "knockon", &it.message));

    let outdated = check.outdated_artifacts.iter().map(|it| {
        let message = format!("This change outdates the {} of {}", it.kind, it.source_path);
        command("notice", &at(&it.artifact_path, None), "Outdated artifact", &message)
    });

    let mut left = 0;
    for kind in
        [failures.collect(), warnings.collect(), lines, suspects.collect(), outdated.collect()]
    {
        let shown = out.page.slice(&kind, USUAL);
        shown.iter().for_each(|line| out.line(PLAIN, line));
        left += kind.len() - shown.len();
    }
    if left > 0 {
        let message = format!("{left} more not shown (--limit N shows more)");
        out.line(PLAIN, command("notice", "", "knockon", &message));
    }
}

/// The way from the git top level to the root, with a slash after each folder.
fn prefix(root: &Path) -> String {
    let top = root.ancestors().find(|folder| folder.join(".git").exists());
    let way = top.and_then(|top| root.strip_prefix(top).ok());
    way.into_iter().flatten().map(|name| format!("{}/", name.to_string_lossy())).collect()
}

fn command(level: &str, place: &str, title: &str, message: &str) -> String {
    let message: String = message.chars().take(LONGEST_MESSAGE).collect();
    format!("::{level} {place}title={title}::{}", data(&message))
}

fn data(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
