//! The history's runs, written out in the order they were recorded.

use std::collections::{BTreeMap, HashMap};
use std::io::{self, BufWriter, Write};

use flate2::Compression;
use flate2::write::GzEncoder;
use knockon_model::{
    ContextPool, Evidence, Input, RecordedResult, RecordedTest, RunNumber, TestId, TestResult,
    TestTrace, Traces, lines_by_file,
};
use knockon_secrets::IdMasker;
use serde::Serialize;

use super::records::{CoverageRecord, FORMAT, Header, Record, RunRecord, TracesRecord, VERSION};
use crate::compact::CompactContexts;
use crate::{SeenCoverage, Store, StoreError, contents};

type Results<'a> = Vec<(&'a TestId, &'a RecordedTest, &'a RecordedResult)>;

impl Store {
    /// The inner error is that of `out`.
    pub fn export(&self, out: impl Write) -> Result<io::Result<()>, StoreError> {
        let mut out = BufWriter::new(GzEncoder::new(out, Compression::default()));
        let mut written = line(&mut out, &Header { format: FORMAT.to_owned(), version: VERSION });
        self.each_record(|record| {
            if written.is_ok() {
                written = line(&mut out, &record);
            }
        })?;
        Ok(written.and_then(|()| out.into_inner()?.finish()?.flush()))
    }

    fn each_record(&self, mut write: impl FnMut(Record)) -> Result<(), StoreError> {
        // One view of the history, whatever other processes record meanwhile.
        let _view = self.connection.unchecked_transaction()?;
        let evidence = self.evidence()?;
        write(Record::Reports(self.report_paths()?));
        for (file, needed) in contents::needed_by(&evidence) {
            let mut shapes = self.shapes(&file)?;
            for (id, hashes) in
                self.line_hashes(&file)?.into_iter().filter(|it| needed.contains(&it.0))
            {
                write(Record::Content { id, hashes, shape: shapes.remove(&id) });
            }
        }
        let mut by_run = results_by_run(&evidence);
        let (mut manifest, mut last, mut masker) = (0, None, IdMasker::from_environment());
        for &number in evidence.runs.keys() {
            let files = evidence.manifest(number);
            if last.replace(files.clone()).is_none_or(|last| last != files) {
                manifest += 1;
                write(Record::Manifest { number: manifest, files });
            }
            let results = by_run.remove(&number).unwrap_or_default();
            let mut record = self.run_record(&evidence, number, manifest, results)?;
            record.mask_ids(&mut masker);
            write(Record::Run(Box::new(record)));
        }
        Ok(())
    }

    pub(super) fn run_record(
        &self,
        evidence: &Evidence,
        number: RunNumber,
        manifest: i64,
        mut results: Results<'_>,
    ) -> Result<RunRecord, StoreError> {
        results.sort_by_key(|(.., result)| result.trace.as_ref().map(|trace| trace.position));
        let (run, mut errors) = (&evidence.runs[&number], self.errors(number)?);
        // An export is often a public artifact of CI, and variables hold whatever the tests handled.
        errors.values_mut().for_each(knockon_secrets::drop_variables);
        let result = |&(id, test, result): &(&TestId, &RecordedTest, &RecordedResult)| TestResult {
            id: id.clone(),
            file: test.file.clone(),
            outcome: result.outcome,
            flaky: result.flaky,
            seconds: result.seconds,
            failure: errors.remove(id).map(Box::new),
        };
        let lists = evidence.lists.values().flatten().filter(|seen| seen.runs.contains(number));
        let lists: Vec<_> = lists.map(|seen| seen.value.clone()).collect();
        let traces = traces(evidence, number, &results);
        Ok(RunRecord {
            about: run.about.clone(),
            digest: run.digest.clone(),
            manifest,
            results: results.iter().map(result).collect(),
            coverage: coverage(evidence, number, &traces),
            traces: run.tracing.as_ref().map(|tracing| TracesRecord {
                contexts: CompactContexts::of(&traces.files, &traces.contexts),
                tests: traces.tests,
                collected: lists.iter().flat_map(|list| list.tests.clone()).collect(),
                partly_collected: Vec::new(),
                packages: tracing.packages,
                process: tracing.process.clone(),
            }),
            lists: Some(lists),
            inputs: run.has_inputs.then(|| {
                let seen = |input: &Input| Some((input.clone(), evidence.input(input, number)?));
                evidence.inputs.keys().filter_map(seen).collect()
            }),
        })
    }
}

pub(super) fn results_by_run(evidence: &Evidence) -> HashMap<RunNumber, Results<'_>> {
    let mut by_run = HashMap::<_, Results<'_>>::new();
    for (id, test) in &evidence.tests {
        test.results.iter().for_each(|it| by_run.entry(it.run).or_default().push((id, test, it)));
    }
    by_run
}

/// The run's shared contexts and those of the results that are kept, numbered afresh.
fn traces(evidence: &Evidence, run: RunNumber, results: &Results<'_>) -> Traces {
    let mut pool = ContextPool::default();
    pool.add(&evidence.files, evidence.shared_contexts(run));
    let tests = results.iter().filter_map(|(id, test, result)| {
        let (trace, file) = (result.trace.as_ref()?, test.file.clone()?);
        let contexts = pool.add(&evidence.files, evidence.contexts_of(trace));
        Some(TestTrace { id: (*id).clone(), file, contexts, trusted: trace.trusted })
    });
    let tests = tests.collect();
    let (files, contexts) = pool.finish();
    Traces { files, contexts, tests, ..Traces::default() }
}

/// Lines that only pruned results ran are set apart, since no trace in the export accounts for them.
fn coverage(evidence: &Evidence, number: RunNumber, traces: &Traces) -> Option<CoverageRecord> {
    let (run, ran) = (&evidence.runs[&number], lines_by_file(traces.contexts.iter()));
    let ran: HashMap<_, _> =
        ran.iter().map(|(at, lines)| (&traces.files[*at as usize], lines)).collect();
    let (mut seen, mut superseded) = (SeenCoverage::default(), BTreeMap::new());
    seen.coverage.unmatched.clone_from(&run.unmatched);
    for (path, measurement) in evidence.measurements(number) {
        let lines = measurement.with_tests_running(ran.get(path).copied());
        let lost = measurement.lines.covered.difference(&lines.covered);
        superseded.extend((!lost.is_empty()).then(|| (path.clone(), lost)));
        seen.contents.extend(measurement.content.map(|content| (path.clone(), content)));
        seen.coverage.files.insert(path.clone(), lines);
    }
    Some(CoverageRecord { time: run.measured_at?, seen, superseded })
}

fn line(out: &mut impl Write, value: &impl Serialize) -> io::Result<()> {
    serde_json::to_writer(&mut *out, value)?;
    out.write_all(b"\n")
}
