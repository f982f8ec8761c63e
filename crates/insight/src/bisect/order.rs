//! The order in which to try the edits.

use knockon_model::{Evidence, FailureRecord, RepoPath};
use rustc_hash::{FxHashMap, FxHashSet};

use super::edits::{EditId, Edits, Part};
use super::{align, spectrum};
use crate::file_role::FileRole;
use crate::{Project, Suspect};

/// Ochiai's measure where, with one failing test, three others ran the line.
const SPECIFIC: f64 = 0.5;

/// The files that a failing test is known to depend on.
pub struct Usage<'a> {
    project: Project<'a>,
    /// What its trace shows it to run, load or open.
    traced: FxHashSet<&'a RepoPath>,
    imported: FxHashSet<&'a RepoPath>,
    /// Whether its trace shows all that it ran.
    is_whole: bool,
    /// Whether that trace is its own, and not its whole package's.
    is_fine: bool,
}

impl<'a> Usage<'a> {
    pub fn of(project: Project<'a>, evidence: &'a Evidence, record: &FailureRecord) -> Self {
        let results = evidence.tests.get(&record.test).into_iter().flat_map(|it| &it.results);
        let mut results = results.filter(|it| it.run == record.trail.failed_in);
        let trace = results.next().and_then(|it| it.trace.as_ref());
        let own = || trace.into_iter().flat_map(|it| evidence.contexts_of(it));
        let shared =
            trace.into_iter().flat_map(|_| evidence.shared_contexts(record.trail.failed_in));
        let traced = own().chain(shared).flat_map(|context| context.files());
        let reach = crate::suspects::loaded_for(project, record);
        let imported = reach.iter().flat_map(|reach| reach.iter());
        Self {
            project,
            traced: traced.map(|at| &evidence.files[at as usize]).collect(),
            imported: imported.map(|(file, _)| project.tree().path(file)).collect(),
            is_fine: trace.is_some()
                && !record.test.file().ends_with(".go")
                && !record.test.file().ends_with(".rs"),
            is_whole: trace.is_some_and(|it| it.trusted) && own().all(|it| !it.subprocess),
        }
    }

    /// Whether the test is known to load this file as code.
    pub fn loads(&self, path: &RepoPath) -> bool {
        self.is_source(path)
            && self.imported.contains(path)
            && (self.traced.is_empty() || self.traced.contains(path))
    }

    pub fn may_use(&self, path: &RepoPath) -> bool {
        let is_documentation = FileRole::of(path, self.project.tree()) == FileRole::Documentation;
        self.is_known(path) || !(is_documentation || (self.is_whole && self.is_source(path)))
    }

    fn is_known(&self, path: &RepoPath) -> bool {
        self.traced.contains(path) || self.imported.contains(path)
    }

    fn is_source(&self, path: &RepoPath) -> bool {
        matches!(FileRole::of(path, self.project.tree()), FileRole::Source(_))
    }
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Standing {
    /// Its old lines were run by the failing tests and few others. With its place among such edits.
    Specific(usize),
    /// With its place in either ranking.
    Suspect(usize),
    InUsedFile,
    InOtherFile,
    /// Undoing the test explains less than undoing what it tests.
    InOwnFile,
    Comment,
    InUnusedFile,
}

/// `suspects` are those of the test, likeliest first.
pub fn likeliest_first(
    edits: &Edits,
    (evidence, record): (&Evidence, &FailureRecord),
    usage: &Usage<'_>,
    suspects: &[Suspect],
) -> Vec<EditId> {
    let ranked = suspects.iter().enumerate().rev();
    let places: FxHashMap<_, _> =
        ranked.map(|(at, it)| ((&it.path, it.line as usize), at)).collect();
    let (test_file, scores) =
        (record.test_file.as_ref(), spectrum::of_old_lines(edits, evidence, record));
    let mut by_score = scores.clone();
    by_score.sort_by(|a, b| b.total_cmp(a));
    by_score.dedup();
    let place_by_score = |edit: EditId| by_score.partition_point(|it| *it > scores[edit]);
    // Without traces, many lines tie.
    let is_subject = |path: &RepoPath| {
        !usage.is_fine && test_file.is_some_and(|it| subject(it) == subject(path))
    };
    let mut standings = Vec::new();
    for (pair, own) in edits.files.iter().zip(&edits.of_file) {
        let path = pair.path();
        let [old, new] = [&pair.good, &pair.today]
            .map(|side| side.as_ref().map(|it| align::lines(&it.bytes)).unwrap_or_default());
        standings.extend(own.clone().map(|edit| {
            let (lines, is_comment) = match &edits.all[edit].part {
                Part::Lines { piece, .. } => {
                    let mut text = old[piece.old.clone()].iter().chain(&new[piece.new.clone()]);
                    // The suspect for a deletion may be the line before it or the one after.
                    let first = piece.new.start + usize::from(!piece.new.is_empty());
                    (first..=piece.new.start + 1, text.all(|line| is_comment(line)))
                }
                _ => (1..=new.len().max(1), false),
            };
            let place = lines.filter_map(|line| places.get(&(path, line))).min().copied();
            let is_scored = scores[edit] > 0.0;
            let by_both =
                place.into_iter().chain(is_scored.then(|| place_by_score(edit) + 1)).min();
            let standing = match by_both {
                _ if is_comment && usage.is_source(path) => Standing::Comment,
                _ if test_file == Some(path) => Standing::InOwnFile,
                _ if scores[edit] >= SPECIFIC => Standing::Specific(place_by_score(edit)),
                _ if is_subject(path) => Standing::Specific(0),
                Some(place) => Standing::Suspect(place),
                None if usage.is_known(path) => Standing::InUsedFile,
                None if usage.may_use(path) => Standing::InOtherFile,
                None => Standing::InUnusedFile,
            };
            (standing, place.unwrap_or(usize::MAX), edit)
        }));
    }
    standings.sort_unstable();
    standings.into_iter().map(|(.., edit)| edit).collect()
}

/// `cart` for `cart.go`, `cart_test.go`, `test_cart.py` and `cart.spec.ts`.
fn subject(path: &RepoPath) -> &str {
    let stem = path.name().split('.').next().unwrap_or_default();
    stem.trim_start_matches("test_").trim_end_matches("_test")
}

fn is_comment(line: &[u8]) -> bool {
    let code = line.trim_ascii();
    code.is_empty()
        || ["# ", "//", "/*", "* ", "*/"].iter().any(|it| code.starts_with(it.as_bytes()))
}
