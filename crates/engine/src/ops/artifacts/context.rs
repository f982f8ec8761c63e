//! Chooses the files of a target that are sent, and says why each other one is not.

use std::cmp::Reverse;

use knockon_artifacts::content_hash;
use knockon_artifacts::prompt::{FileFacts, Sections};
use knockon_graph::{Edge, EdgeKind};
use knockon_model::{FileId, Globs, Language, RepoPath, Warning, text};
use schemars::JsonSchema;
use serde::Serialize;

use super::facts::Facts;
use super::ignored;
use crate::readable::{self, Withheld};
use crate::{Call, Error, Result};

/// How much of a target may be sent.
pub(super) struct Limits {
    pub files: usize,
    pub file_bytes: u64,
    pub tokens: usize,
    /// These narrow what the project's settings allow, and cannot widen it.
    pub include: Globs,
    pub exclude: Globs,
}

#[derive(Default)]
pub(super) struct Context {
    pub text: String,
    /// In the order sent, each with the hash of what was read.
    pub used: Vec<(RepoPath, String)>,
    pub left_out: Vec<LeftOut>,
    pub warnings: Vec<Warning>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, JsonSchema)]
pub struct LeftOut {
    pub path: RepoPath,
    pub reason: String,
}

const OVER_BUDGET: &str = "over the token budget";
/// After so many files that did not fit, the budget counts as full. Trying every file of a large
/// project would search its graph once for each.
const MAX_MISFITS: usize = 50;

impl Context {
    pub fn of(call: Call<'_>, facts: &Facts, target: &RepoPath, limits: &Limits) -> Result<Self> {
        let files = &*facts.snapshot.files;
        let (tree, max_bytes) = (files.tree(), limits.file_bytes);
        let is_file = tree.id(target).is_some();
        let what = if is_file {
            "file"
        } else if target.is_root() {
            "workspace"
        } else {
            "folder"
        };
        // Held back for the names of the files that do not fit.
        let spare = if is_file { 0 } else { limits.tokens / 10 };
        let mut sections = Sections::new(what, target, limits.tokens - spare);
        let (mut context, mut unseen) = (Self::default(), Vec::new());
        let is_hidden = |path: &RepoPath| {
            files.settings().artifacts.exclude.matches(path)
                || limits.exclude.matches(path)
                || readable::is_secret(path)
        };

        for file in most_central_first(facts, call.files_at(tree, target)?) {
            let path = tree.path(file);
            let reason = if let Some(reason) = barred(facts, path, limits, is_file) {
                reason
            } else if context.used.len() == limits.files {
                unseen.push(path);
                format!("over the limit of {}", text::count(limits.files, "file"))
            } else if unseen.len() >= MAX_MISFITS {
                unseen.push(path);
                OVER_BUDGET.to_owned()
            } else {
                match readable::read(files, path, max_bytes) {
                    Err(withheld) if is_file => return Err(refusal(&withheld, path)),
                    Err(withheld) => withheld.to_string(),
                    Ok(bytes) if !is_file && bytes.trim_ascii().is_empty() => "empty".to_owned(),
                    Ok(bytes) => {
                        if context.add(&mut sections, facts.of(file, is_hidden), &bytes) {
                            continue;
                        }
                        unseen.push(path);
                        OVER_BUDGET.to_owned()
                    }
                }
            };
            context.left_out.push(LeftOut { path: path.clone(), reason });
        }
        let links = tree.links().map(|(link, _)| link).filter(|link| link.is_in(target));
        let link =
            |path: &RepoPath| LeftOut { path: path.clone(), reason: Withheld::Link.to_string() };
        context.left_out.extend(links.map(link));
        if context.used.is_empty() {
            return Err(nothing_to_send(target, &context.left_out));
        }
        context.text = sections.finish(context.left_out.len(), &unseen, spare);
        // Last, since the model is not even told how many these are.
        context.left_out.extend(ignored::below(call, files, target));
        Ok(context)
    }

    /// Only the first file is ever cut: with it left out, the document would miss its subject.
    fn add(&mut self, sections: &mut Sections, known: FileFacts, bytes: &[u8]) -> bool {
        let source = text::decode(bytes);
        if !sections.add(&known.with_source(&source)) {
            let start = self.used.is_empty().then(|| known.with_start(&source, sections.room));
            let Some(cut) = start.flatten() else { return false };
            sections.add(&cut.text);
            let message = format!(
                "only the first {} of the {} lines of {} fit the token budget",
                cut.shown, cut.lines, known.path
            );
            self.warnings.push(Warning::new("file_cut", message).at(&known.path));
        }
        self.used.push((known.path, content_hash(bytes)));
        true
    }
}

/// Code before tests before the rest; within each, by how many files import one, then by how many
/// it imports. Tests do not count as importers, or the best tested file would pass for the core.
fn most_central_first(facts: &Facts, mut files: Vec<FileId>) -> Vec<FileId> {
    let snapshot = &facts.snapshot;
    let count = |edges: &[Edge]| {
        let stated = edges.iter().filter(|edge| edge.kind != EdgeKind::Package);
        stated.filter(|edge| !snapshot.suites.is_test_code(edge.file)).count()
    };
    files.sort_by_cached_key(|&file| {
        let path = snapshot.files.tree().path(file);
        let is_code = Language::of(path).is_some() || Language::is_other(path);
        (
            (!is_code, snapshot.suites.is_test_code(file)),
            Reverse(count(snapshot.graph.dependents(file))),
            Reverse(count(snapshot.graph.dependencies(file))),
            (!path.name().to_lowercase().starts_with("readme"), path.matches('/').count(), file),
        )
    });
    files
}

/// Why a file may not be sent, going by its name. One that `is_named` need not be included, but
/// an exclusion holds for it too.
fn barred(facts: &Facts, path: &RepoPath, limits: &Limits, is_named: bool) -> Option<String> {
    let settings = facts.snapshot.files.settings();
    let misses = |include: &Globs| !include.is_empty() && !include.matches(path);
    let reason = match () {
        () if settings.artifacts.exclude.matches(path) => "excluded in knockon.toml",
        () if limits.exclude.matches(path) => "excluded by a glob",
        () if is_named => return None,
        () if readable::is_secret(path) => return Some(Withheld::Secret.to_string()),
        () if settings.excludes(path) => "excluded in knockon.toml",
        () if misses(&settings.artifacts.include) => "not included in knockon.toml",
        () if misses(&limits.include) => "not included by a glob",
        () if knockon_insight::is_by_product(path) => "left by a test run",
        () => return None,
    };
    Some(reason.to_owned())
}

fn refusal(withheld: &Withheld, path: &RepoPath) -> Error {
    let mut error = withheld.error(path);
    if matches!(withheld, Withheld::TooLarge(_)) {
        error.help = "raise `artifacts.max_file_size_kb` in knockon.toml".to_owned();
    }
    error
}

fn nothing_to_send(target: &RepoPath, left_out: &[LeftOut]) -> Error {
    let too_large = left_out.iter().find(|it| it.reason == OVER_BUDGET);
    let help = match too_large {
        Some(_) => "raise the budget with --token-budget or `artifacts.token_budget`",
        None => "name source or text files that the globs and knockon.toml allow",
    };
    let message = match too_large.or(left_out.first()) {
        Some(it) if it.path == *target => format!("{target} is not sent: {}", it.reason),
        Some(it) => format!("no file of {target} can be sent ({}: {})", it.path, it.reason),
        None => format!("no file of {target} can be sent"),
    };
    Error::new("NOTHING_TO_SEND", message, help)
}
