//! Which recorded coverage counts: for each test, that of the run which last measured it.

use std::collections::BTreeMap;

use jiff::Timestamp;
use knockon_model::{
    ContentId, Evidence, FileCoverage, Files, LineSet, Manifest, NumberSet, Outcome,
    RecordedResult, RepoPath, RunNumber, TestId, text,
};
use rustc_hash::{FxHashMap, FxHashSet};

/// What some runs measured in one file.
pub(super) struct CountedLines {
    pub content: Option<ContentId>,
    /// Without the lines that only replaced results ran.
    pub lines: FileCoverage,
    /// The lines that the traces of tests which still count show.
    pub traced: LineSet,
    pub runs: NumberSet,
    /// Of the newest of `runs`.
    pub time: Timestamp,
}

#[derive(Default)]
pub(super) struct Counted {
    /// The newest with coverage, and each that a test still counts by.
    pub runs: NumberSet,
    /// Newest first, for each file that exists.
    pub files: BTreeMap<RepoPath, Vec<CountedLines>>,
}

pub(super) fn counted(evidence: &Evidence, files: &dyn Files, today: &Manifest) -> Counted {
    let time = |run: RunNumber| evidence.runs[&run].measured_at;
    let mut chooser = Chooser {
        evidence,
        files,
        today,
        texts: FxHashMap::default(),
        edited: FxHashMap::default(),
    };
    let mut runs = FxHashSet::from_iter(
        evidence.runs.keys().copied().filter(|it| time(*it).is_some()).max_by_key(|it| time(*it)),
    );
    let mut ran = FxHashMap::<_, Vec<_>>::default();
    for (id, test) in &evidence.tests {
        for mut results in evidence.by_label(test) {
            results
                .retain(|result| result.outcome != Outcome::Skipped && time(result.run).is_some());
            let Some(result) = chooser
                .choose(&results)
                .filter(|it| chooser.exists(id, test.file.as_ref(), it.run))
            else {
                continue;
            };
            runs.insert(result.run);
            for (file, lines) in
                result.trace.iter().flat_map(|it| evidence.contexts_of(it)).flat_map(|it| &it.lines)
            {
                ran.entry((*file, result.run)).or_default().extend_from_slice(lines.ranges());
            }
        }
    }
    let mut by_content = FxHashMap::<_, Vec<_>>::default();
    for ((file, run), ranges) in ran {
        let path = &evidence.files[file as usize];
        by_content.entry((path, evidence.content(path, run))).or_default().extend(ranges);
    }
    let ran: FxHashMap<_, _> =
        by_content.into_iter().map(|(key, it)| (key, LineSet::from_ranges(it))).collect();

    let mut counted = Counted { runs: runs.into_iter().collect(), ..Counted::default() };
    for (path, measurements) in
        evidence.coverage.iter().filter(|(path, _)| files.tree().id(path).is_some())
    {
        let of_file = measurements.iter().filter_map(|seen| {
            let runs = seen.runs.intersection(&counted.runs);
            let traced = ran.get(&(path, evidence.content(path, runs.first()?)));
            Some(CountedLines {
                content: seen.value.content,
                lines: seen.value.with_tests_running(traced),
                traced: traced.cloned().unwrap_or_default(),
                time: runs.iter().filter_map(time).max()?,
                runs,
            })
        });
        let mut of_file: Vec<_> = of_file.collect();
        of_file.sort_by_key(|it| std::cmp::Reverse(it.time));
        counted.files.extend((!of_file.is_empty()).then(|| (path.clone(), of_file)));
    }
    counted
}

struct Chooser<'a> {
    evidence: &'a Evidence,
    files: &'a dyn Files,
    today: &'a Manifest,
    texts: FxHashMap<&'a RepoPath, Option<String>>,
    /// Whether a file of the traces differs today from what a run saw.
    edited: FxHashMap<(u32, RunNumber), bool>,
}

impl<'a> Chooser<'a> {
    /// The newest result that ran only files as they are today, or else the newest.
    fn choose(&mut self, newest_first: &[&'a RecordedResult]) -> Option<&'a RecordedResult> {
        let evidence = self.evidence;
        let mut is_of_today = |result: &RecordedResult| {
            result
                .trace
                .iter()
                .flat_map(|trace| evidence.contexts_of(trace))
                .flat_map(|context| &context.lines)
                .all(|&(at, _)| {
                    let path = &evidence.files[at as usize];
                    let differs = || evidence.content(path, result.run) != self.today.get(path);
                    !*self.edited.entry((at, result.run)).or_insert_with(differs)
                })
        };
        let traced =
            newest_first.iter().take_while(|it| newest_first.len() > 1 && it.trace.is_some());
        traced.copied().find(|result| is_of_today(result)).or(newest_first.first().copied())
    }

    /// A test is taken to exist while its file is unchanged or still holds its name.
    fn exists(&mut self, test: &TestId, file: Option<&'a RepoPath>, run: RunNumber) -> bool {
        let Some(file) = file else { return true };
        let text = || self.files.text(file);
        self.today
            .get(file)
            .is_some_and(|content| Some(content) == self.evidence.content(file, run))
            || self
                .texts
                .entry(file)
                .or_insert_with(text)
                .as_ref()
                .is_some_and(|it| text::holds_name(it, test.name()))
    }
}
