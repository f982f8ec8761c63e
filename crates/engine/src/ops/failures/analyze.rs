//! Failures in groups: by cause, by error type or by file.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use jiff::{SignedDuration, Timestamp, Zoned};
use knockon_model::{FailureRecord, FailureStatus, RepoPath, TestId};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Answer, Call, Result};

/// A group names this many of its failures, so that one large group leaves room for the others.
const EXAMPLES: usize = 3;
const TITLE_LETTERS: usize = 200;

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct AnalyzeInput {
    /// pattern is the cause: type, place and message
    pub group_by: GroupBy,
    /// When last seen
    pub time_range: TimeRange,
    pub include_resolved: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum GroupBy {
    ErrorType,
    FilePath,
    #[default]
    Pattern,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum TimeRange {
    #[default]
    All,
    Today,
    Week,
    Month,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Analysis {
    pub group_by: GroupBy,
    pub time_range: TimeRange,
    pub total_failures: usize,
    pub total_groups: usize,
    /// Open failures that were last seen before the time range, and are in no group.
    pub open_before_range: usize,
    /// The largest first.
    pub groups: Vec<FailureGroup>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct FailureGroup {
    pub group_id: String,
    /// The error type, the file, or the error with `#` and `…` for what varies.
    pub name: String,
    pub count: usize,
    /// How many of its failures are not resolved.
    pub open: usize,
    /// How many groups by cause its failures fall into.
    pub causes: usize,
    /// This and the next two are null unless all of its failures agree.
    pub error_type: Option<String>,
    pub file_path: Option<RepoPath>,
    pub line_number: Option<u32>,
    pub first_seen: Timestamp,
    pub last_seen: Timestamp,
    /// The first three failures.
    pub examples: Vec<GroupExample>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct GroupExample {
    pub id: String,
    pub test_name: TestId,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub label: String,
}

impl Answer for Analysis {
    const LISTS: &'static [&'static str] = &["groups"];
}

pub fn analyze(call: Call<'_>, input: AnalyzeInput) -> Result<Analysis> {
    let start = input.time_range.start(&Zoned::now());
    let (records, earlier): (Vec<_>, Vec<_>) = call
        .workspace
        .failures(input.include_resolved)?
        .into_iter()
        .partition(|it| it.last_seen >= start);
    let mut members = BTreeMap::<String, Vec<&FailureRecord>>::new();
    for record in &records {
        members.entry(input.group_by.id(record)).or_default().push(record);
    }
    let mut groups: Vec<_> =
        members.into_iter().map(|(id, members)| group(input.group_by, id, &members)).collect();
    groups.sort_by_cached_key(|it| {
        (Reverse(it.count), Reverse(it.last_seen), it.file_path.clone(), it.line_number)
    });
    Ok(Analysis {
        group_by: input.group_by,
        time_range: input.time_range,
        total_failures: records.len(),
        total_groups: groups.len(),
        open_before_range: earlier.iter().filter(|record| is_open(record)).count(),
        groups,
    })
}

pub(super) fn is_open(record: &FailureRecord) -> bool {
    record.status != FailureStatus::Resolved
}

fn group(by: GroupBy, group_id: String, members: &[&FailureRecord]) -> FailureGroup {
    let first = members[0];
    let example = |record: &&FailureRecord| GroupExample {
        id: record.id.clone(),
        test_name: record.test.clone(),
        label: record.label.clone(),
    };
    let place = |record: &FailureRecord| {
        record.failure.location().map(|(path, frame)| (path.clone(), frame.line))
    };
    FailureGroup {
        group_id,
        name: by.name(first).chars().take(TITLE_LETTERS).collect(),
        count: members.len(),
        open: members.iter().filter(|record| is_open(record)).count(),
        causes: match by {
            GroupBy::Pattern => 1,
            _ => members.iter().map(|it| GroupBy::Pattern.id(it)).collect::<BTreeSet<_>>().len(),
        },
        error_type: shared(members, |record| Some(record.failure.error_type.clone())),
        file_path: shared(members, |record| file(record).cloned()),
        line_number: shared(members, place).map(|(_, line)| line),
        first_seen: members.iter().map(|it| it.first_seen).fold(first.first_seen, Ord::min),
        last_seen: members.iter().map(|it| it.last_seen).fold(first.last_seen, Ord::max),
        examples: members.iter().take(EXAMPLES).map(example).collect(),
    }
}

fn shared<T: PartialEq>(
    members: &[&FailureRecord],
    value: impl Fn(&FailureRecord) -> Option<T>,
) -> Option<T> {
    let first = value(members.first()?);
    members.iter().all(|record| value(record) == first).then_some(first).flatten()
}

fn file(record: &FailureRecord) -> Option<&RepoPath> {
    record.failure.location().map(|(path, _)| path).or(record.test_file.as_ref())
}

impl GroupBy {
    pub(super) fn id(self, record: &FailureRecord) -> String {
        match self {
            Self::Pattern => knockon_failures::group_id(&record.test, &record.failure),
            Self::ErrorType => knockon_failures::id_of(&format!("type {}", self.name(record))),
            Self::FilePath => knockon_failures::id_of(&format!("file {}", self.name(record))),
        }
    }

    pub(super) fn name(self, record: &FailureRecord) -> String {
        let kind = &record.failure.error_type;
        match self {
            Self::ErrorType if kind.is_empty() => "(no error type)".to_owned(),
            Self::ErrorType => kind.clone(),
            Self::FilePath => file(record).map_or("(no file)", |path| path.as_str()).to_owned(),
            Self::Pattern => {
                let pattern = knockon_failures::pattern(&record.test, &record.failure);
                match (kind.is_empty(), pattern.is_empty()) {
                    (true, true) => "(no message)".to_owned(),
                    (false, false) => format!("{kind}: {pattern}"),
                    _ => format!("{kind}{pattern}"),
                }
            }
        }
    }
}

impl TimeRange {
    fn start(self, now: &Zoned) -> Timestamp {
        let days_ago = |days: i64| now.timestamp() - SignedDuration::from_hours(24 * days);
        match self {
            Self::All => Timestamp::MIN,
            Self::Today => now.start_of_day().map_or(days_ago(1), |day| day.timestamp()),
            Self::Week => days_ago(7),
            Self::Month => days_ago(30),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn today_begins_at_the_local_midnight() {
        let now = "2026-03-10T01:00+09:00[+09:00]".parse().unwrap();
        assert_eq!(TimeRange::Today.start(&now).to_string(), "2026-03-09T15:00:00Z");
        assert_eq!(TimeRange::Week.start(&now).to_string(), "2026-03-02T16:00:00Z");
    }
}
