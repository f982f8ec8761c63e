//! What could make a graph answer incomplete, in a few lines however large the project.

use knockon_graph::Graph;
use knockon_model::text::count;
use knockon_model::{Language, RepoPath, Warning};

/// Gaps in the files that `matters` accepts. With a `subject`, only imports in a language that
/// could load it count, and one that seems to name it is the example.
pub(super) fn gaps(
    graph: &Graph,
    subject: Option<&RepoPath>,
    matters: impl Fn(&RepoPath) -> bool,
) -> Vec<Warning> {
    let mut warnings = Vec::new();
    let skipped: Vec<_> = graph.skipped.iter().filter(|file| matters(&file.path)).collect();
    if let Some(first) = skipped.first() {
        let (files, path, reason) =
            (count(skipped.len(), "skipped file"), &first.path, &first.reason);
        let message =
            format!("this answer may lack the imports of {files}, such as {path}: {reason}");
        warnings.push(Warning::new("skipped_file", message).at(path));
    }
    let ecosystem = |path: &RepoPath| Language::of(path).map(Language::ecosystem);
    let wanted = subject.and_then(ecosystem);
    let could_mean_it = |from: &RepoPath| wanted.is_none() || ecosystem(from) == wanted;
    let unresolved =
        graph.unresolved.iter().filter(|it| matters(&it.from) && could_mean_it(&it.from));
    let unresolved: Vec<_> = unresolved.collect();
    let stem = subject.and_then(|path| path.name().split('.').next());
    let names_it = |specifier: &str| specifier.split(['.', '/', ':']).any(|it| Some(it) == stem);
    if let Some(first) = unresolved.iter().min_by_key(|it| !names_it(&it.specifier)) {
        let message = format!(
            "this answer may be incomplete because of {}, such as `{:.200}` at {}:{}",
            count(unresolved.len(), "unresolved import"),
            first.specifier,
            first.from,
            first.line
        );
        warnings.push(Warning::new("unresolved_import", message).at(&first.from));
    }
    if let Some((first, rest)) = graph.warnings.split_first() {
        let mut first = first.clone();
        if !rest.is_empty() {
            first.message += &format!(" (`knockon graph export` lists {} more)", rest.len());
        }
        warnings.push(first);
    }
    warnings
}
