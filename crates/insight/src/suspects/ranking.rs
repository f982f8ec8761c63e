//! What the two ways of ranking take and give.

use knockon_model::{FailureRecord, RepoPath};
use rustc_hash::FxHashSet;
use schemars::JsonSchema;
use serde::Serialize;

use super::candidates::Candidate;
use super::carried::TracePair;
use crate::Project;

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Suspect {
    pub path: RepoPath,
    pub line: u32,
    pub function: Option<String>,
    /// From 0 to 1. It orders suspects and is no probability.
    pub score: f64,
    pub why: String,
    /// `knockon bisect` has shown that the test passes with this edit undone.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub proven: bool,
}

impl Suspect {
    pub fn proven(project: Project<'_>, path: &RepoPath, line: u32, why: String) -> Self {
        let outline = project.files.text(path).and_then(|it| knockon_syntax::outline(path, &it));
        let function = outline.and_then(|it| Some(it.function_at(line)?.name.clone()));
        Self { path: path.clone(), line, function, score: 1.0, why, proven: true }
    }
}

/// What the ranking says of one failure.
#[derive(Clone, Debug, Default)]
pub struct Blame {
    /// Present if one line stands out.
    pub suspect: Option<Suspect>,
    /// Otherwise the likeliest few, which the evidence does not tell apart.
    pub candidates: Vec<Suspect>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct FailedTest<'a> {
    pub record: &'a FailureRecord,
    /// Which list of changes has what changed since it last passed.
    pub changes: usize,
    pub traces: Option<TracePair<'a>>,
}

#[derive(Debug, Default)]
pub(super) struct Ranking {
    pub overall: Vec<Scored>,
    pub by_case: Vec<Contest>,
}

/// The likeliest candidates for one failure, in order.
#[derive(Debug, Default)]
pub(super) struct Contest {
    pub leaders: Vec<Scored>,
    /// Whether the first stands out.
    pub is_clear: bool,
}

impl Contest {
    const MOST_LEADERS: usize = 5;

    /// `weighed` has each candidate with its weight. The first stands out if it has no rival, or if
    /// `has_evidence` for it and it leads by `margin`.
    pub fn of<T: Copy>(
        candidates: &[Candidate],
        mut weighed: Vec<(f64, usize, T)>,
        (margin, has_evidence): (f64, impl Fn(T) -> bool),
        scored: impl Fn(f64, usize, T) -> Scored,
    ) -> Self {
        weighed.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
        let mut statements = FxHashSet::default();
        weighed.retain(|(_, at, _)| {
            statements.insert((&candidates[*at].path, candidates[*at].statement.first))
        });
        let is_clear = match weighed[..] {
            [(first, _, about), (second, ..), ..] => {
                has_evidence(about) && first - second >= margin
            }
            _ => true,
        };
        // The many lines of one file must not hide that another file is as likely.
        let mut files = FxHashSet::default();
        let (firsts, others): (Vec<_>, Vec<_>) =
            weighed.into_iter().partition(|(_, at, _)| files.insert(&candidates[*at].path));
        let leaders = firsts.into_iter().chain(others).take(Self::MOST_LEADERS);
        Self {
            leaders: leaders.map(|(weight, at, about)| scored(weight, at, about)).collect(),
            is_clear,
        }
    }
}

#[derive(Debug)]
pub(super) struct Scored {
    pub candidate: usize,
    pub score: f64,
    pub why: String,
}
