//! Which runs and results the history keeps.
//!
//! A result holds again when its content comes back, so older results are kept for the content that
//! is likely to: that before the last few edits, that of the last commit, and that of each branch.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use knockon_model::{
    Evidence, InputKind, InputValue, NumberSet, Outcome, RecordedResult, RepoPath, Run, RunNumber,
    SeenIn, TestId, TestList,
};

/// A crash puts earlier passes in doubt, so this many are remembered.
const CRASHES: usize = 30;

/// How much is kept beyond what answers rest on.
#[derive(Clone, Debug, Default)]
pub struct Retention {
    /// The newest runs that keep all their results.
    pub whole_runs: usize,
    /// The newest runs that keep their description and coverage.
    pub listed_runs: usize,
    /// On how many contents each test keeps a result, besides the newest.
    pub earlier_contents: usize,
    /// The branches that exist.
    pub branches: BTreeSet<String>,
}

impl Retention {
    /// What is kept after each run.
    pub fn usual(branches: BTreeSet<String>) -> Self {
        Self { whole_runs: 1, listed_runs: 100, earlier_contents: 2, branches }
    }
}

/// The runs that failure records refer to.
#[derive(Default)]
pub(crate) struct FailureRuns {
    /// Those of open failures, whose suspects need every trace in them.
    pub open: BTreeSet<RunNumber>,
    pub closed: BTreeSet<RunNumber>,
}

/// Drops all that is not to be kept.
pub(crate) fn apply(evidence: &mut Evidence, retention: &Retention, failures: &FailureRuns) {
    let policy = Policy::new(evidence, retention, failures);
    let mut list_runs: BTreeMap<_, _> =
        evidence.lists.keys().map(|file| (file.clone(), policy.lists(file))).collect();
    let listed = listed_tests(evidence, &list_runs);
    let mut runs = policy.runs(failures);
    let mut result_runs = Vec::new();
    for (id, test) in &evidence.tests {
        let mut kept: BTreeSet<_> =
            test.results.iter().map(|it| it.run).filter(|it| policy.whole.contains(it)).collect();
        for results in evidence.by_label(test) {
            let label = evidence.run(results[0].run).label.as_str();
            let lists = test.file.as_ref().and_then(|file| listed.get(&(file, label)));
            let is_removed = lists.is_some_and(|(newest, tests)| {
                evidence.run_order(*newest) > evidence.order(results[0])
                    && !tests.contains(id.as_str())
            });
            if !is_removed && test.file.as_ref().is_none_or(|file| policy.still_exists(file)) {
                kept.extend(policy.results(&results));
            }
        }
        result_runs.push(kept);
    }
    for (test, kept) in evidence.tests.values_mut().zip(result_runs) {
        test.results.retain(|result| kept.contains(&result.run));
        // A result is of use only with the list from its own content.
        if let Some(of_file) = test.file.as_ref().and_then(|file| list_runs.get_mut(file)) {
            of_file.extend(&kept);
        }
        runs.extend(kept);
    }
    evidence.tests.retain(|_, test| !test.results.is_empty());
    runs.extend(list_runs.values().flatten());
    keep_seen_in(&mut evidence.lists, |file, run| list_runs[file].contains(&run));
    keep_runs(evidence, runs);
}

/// For each file and label, the newest run with a list, and the tests of all the lists that are kept.
fn listed_tests<'a>(
    evidence: &'a Evidence,
    kept: &BTreeMap<RepoPath, BTreeSet<RunNumber>>,
) -> HashMap<(&'a RepoPath, &'a str), (RunNumber, HashSet<&'a str>)> {
    let mut listed = HashMap::new();
    for file in evidence.lists.keys() {
        for mut lists in evidence.lists_by_label(file) {
            let newest = lists[0].0;
            lists.retain(|(run, _)| kept[file].contains(run));
            lists.dedup_by(|a, b| std::ptr::eq(a.1, b.1));
            let tests = lists.iter().flat_map(|(_, list)| &list.tests);
            // A failure may be registered without its parameters.
            let names = tests.flat_map(|test| [test.as_str(), test.without_parameters()]);
            listed.insert((file, evidence.run(newest).label.as_str()), (newest, names.collect()));
        }
    }
    listed
}

fn keep_runs(evidence: &mut Evidence, mut runs: BTreeSet<RunNumber>) {
    // A shard needs the others of its split, or it would look incomplete.
    let shards = evidence.runs.iter().filter(|(_, run)| run.about.shard.is_some());
    let shards: Vec<_> = shards.map(|(number, run)| (*number, run.about.whole_id())).collect();
    let splits: HashSet<_> =
        shards.iter().filter(|it| runs.contains(&it.0)).map(|it| &it.1).collect();
    runs.extend(shards.iter().filter(|it| splits.contains(&it.1)).map(|it| it.0));

    evidence.runs.retain(|number, _| runs.contains(number));
    keep_seen_in(&mut evidence.coverage, |_, run| runs.contains(&run));
    keep_seen_in(&mut evidence.inputs, |_, run| runs.contains(&run));
    evidence.versions.retain(|_, versions| {
        let ends = versions.0.iter().skip(1).map(|(first, _)| *first).chain([RunNumber::MAX]);
        let spans = versions.0.iter().zip(ends);
        let seen = spans.filter(|((first, _), end)| runs.range(first..end).next().is_some());
        versions.0 = seen.map(|(version, _)| *version).skip_while(|it| it.1.is_none()).collect();
        versions.0.dedup_by_key(|(_, content)| *content);
        !versions.0.is_empty()
    });
}

fn keep_seen_in<K: Ord, T>(
    facts: &mut BTreeMap<K, Vec<SeenIn<T>>>,
    is_kept: impl Fn(&K, RunNumber) -> bool,
) {
    facts.retain(|file, facts| {
        facts.retain_mut(|fact| {
            fact.runs = fact.runs.iter().filter(|run| is_kept(file, *run)).collect::<NumberSet>();
            !fact.runs.is_empty()
        });
        !facts.is_empty()
    });
}

struct Policy<'a> {
    evidence: &'a Evidence,
    retention: &'a Retention,
    newest_first: Vec<RunNumber>,
    /// The last run on each branch that exists, and the last of all.
    tips: Vec<RunNumber>,
    whole: BTreeSet<RunNumber>,
    /// Those during which an input changed, so that their results may not hold even on their content.
    disturbed: HashSet<RunNumber>,
}

impl<'a> Policy<'a> {
    fn new(evidence: &'a Evidence, retention: &'a Retention, failures: &FailureRuns) -> Self {
        let mut newest_first: Vec<_> = evidence.runs.keys().copied().collect();
        newest_first.sort_by_key(|run| Reverse(evidence.run_order(*run)));
        let mut branches: HashSet<_> = retention.branches.iter().collect();
        let is_tip = |(at, run): &(usize, RunNumber)| {
            evidence.run(*run).branch.as_ref().is_some_and(|it| branches.remove(it)) || *at == 0
        };
        let tips = newest_first.iter().copied().enumerate().filter(is_tip);
        let tips = tips.map(|(_, run)| run).collect();
        // What was typed in cannot be made again.
        let registered = newest_first.iter().filter(|run| evidence.run(**run).registered);
        let whole = newest_first.iter().take(retention.whole_runs).chain(&failures.open);
        let whole = whole.chain(registered);
        let values =
            evidence.inputs.iter().flat_map(|(input, all)| all.iter().map(move |it| (input, it)));
        let changed = values.filter(|(input, seen)| match seen.value {
            InputValue::Written(_) => input.kind == InputKind::Listing,
            value => value == InputValue::Unknown,
        });
        let disturbed = changed.flat_map(|(_, seen)| seen.runs.iter()).collect();
        Self { evidence, retention, tips, whole: whole.copied().collect(), disturbed, newest_first }
    }

    /// The runs that are kept whether or not any of their results is.
    fn runs(&self, failures: &FailureRuns) -> BTreeSet<RunNumber> {
        let (evidence, all) = (self.evidence, || self.newest_first.iter());
        let measured = all().find(|run| evidence.runs[*run].measured_at.is_some());
        let crashes = all().filter(|run| evidence.run(**run).has_crashed()).take(CRASHES);
        let recent = all().take(self.retention.listed_runs).chain(measured).chain(crashes);
        recent.chain(&self.tips).chain(&self.whole).chain(&failures.closed).copied().collect()
    }

    fn still_exists(&self, file: &str) -> bool {
        let recent = self.newest_first.iter().take(self.retention.listed_runs);
        recent.chain(&self.tips).any(|run| self.evidence.content(file, *run).is_some())
    }

    /// The runs in which one test keeps its result. `results` are of one label, newest first.
    fn results(&self, results: &[&RecordedResult]) -> Vec<RunNumber> {
        let runs = &self.evidence.runs;
        // A shard may lack the rest of its split.
        let is_proof =
            |run: &Run| run.complete && run.shard.is_none() && run.scope.shortened_by().is_none();
        // A newer result that lacks one of these does not replace the newest that has it.
        let qualities: [&dyn Fn(&RecordedResult) -> bool; 5] = [
            &|it| it.outcome != Outcome::Skipped,
            &|it| is_proof(&runs[&it.run].about),
            &|it| runs[&it.run].measured_at.is_some(),
            &|it| it.trace.is_some(),
            &|it| it.trace.is_some() && it.outcome == Outcome::Passed,
        ];
        let best = qualities.iter().filter_map(|has| results.iter().find(|it| has(it)));
        let all: Vec<_> = results.iter().map(|it| it.run).collect();
        best.map(|it| it.run).chain(self.likely_to_return(&all)).collect()
    }

    /// The runs whose list of one file is kept.
    fn lists(&self, file: &str) -> BTreeSet<RunNumber> {
        let mut kept = BTreeSet::new();
        let has_result = |test: &TestId| self.evidence.tests.contains_key(test);
        for mut lists in self.evidence.lists_by_label(file) {
            let runs: Vec<_> = lists.iter().map(|(run, _)| *run).collect();
            kept.extend(runs.iter().filter(|run| self.whole.contains(run)));
            if self.still_exists(file) {
                kept.extend(self.likely_to_return(&runs));
                lists.dedup_by(|a, b| std::ptr::eq::<TestList>(a.1, b.1));
                let has_run = lists.iter().find(|(_, list)| list.tests.iter().all(has_result));
                let recent = lists.iter().take(1 + self.retention.earlier_contents);
                kept.extend(recent.chain(has_run).map(|(run, _)| run));
            }
        }
        kept
    }

    /// Those of `runs`, which are newest first, on whose content the project may be again.
    fn likely_to_return(&self, runs: &[RunNumber]) -> Vec<RunNumber> {
        let evidence = self.evidence;
        if runs.len() == 1 {
            return runs.to_vec();
        }
        let (mut distinct, mut contents) = (runs.to_vec(), HashSet::new());
        distinct.retain(|run| {
            let content = evidence.runs[run].content;
            content.is_none_or(|it| contents.insert((it, self.disturbed.contains(run))))
        });
        let mut kept: Vec<_> =
            distinct.iter().copied().take(1 + self.retention.earlier_contents).collect();
        for &tip in &self.tips {
            let (at_tip, until) = (evidence.run(tip), evidence.run_order(tip));
            let earlier = || runs.iter().filter(|run| evidence.run_order(**run) <= until);
            kept.extend(earlier().next());
            // A branch also rests on results from the one that it started from, whichever that was.
            let mut branches = HashSet::new();
            kept.extend(earlier().filter(|run| {
                let branch = evidence.run(**run).branch.as_ref();
                branch.is_some_and(|it| self.retention.branches.contains(it) && branches.insert(it))
            }));
            // The content of its last commit was tested just before the commit, or just after.
            let is_on_branch = |run: &&RunNumber| evidence.run(**run).branch == at_tip.branch;
            let is_on_commit = |run: &&RunNumber| evidence.run(**run).commit == at_tip.commit;
            kept.extend(earlier().filter(is_on_branch).find(|run| !is_on_commit(run)));
            kept.extend(runs.iter().filter(is_on_branch).rfind(is_on_commit));
        }
        kept
    }
}
