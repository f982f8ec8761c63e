//! Which tests a file has today, and whether those are known to be all.

use std::collections::{BTreeMap, BTreeSet};

use knockon_model::{FileId, Outcome, RunNumber, Scope, TestId, TestList, text};
use rustc_hash::FxHashMap;

use super::{CurrentResult, TestResults, Validity, declared};
use crate::differences::Since;
use crate::reason::Reason;

pub(crate) struct FileTests<'a> {
    /// By id, without those that were removed or renamed.
    pub tests: Vec<TestResults<'a>>,
    /// Whether it can have no other test, and a runner can be told of each.
    pub is_complete: bool,
    /// Why it is not complete, if anything was ever recorded of it.
    pub outdated: Option<Reason>,
    /// Why it must be collected again. Until then, `tests` are those that it had.
    pub to_collect: Option<Reason>,
    /// The run whose traces, if any, best show what collecting it uses.
    pub run: Option<RunNumber>,
}

type RunList<'a> = (RunNumber, &'a TestList);

impl<'a> Validity<'a> {
    pub fn file(&self, file: FileId) -> FileTests<'a> {
        let path = self.impacts.context.project.tree().path(file);
        let recorded = self.recorded.get(&Some(path)).into_iter().flatten();
        let mut tests: BTreeMap<_, _> =
            recorded.map(|&(id, test)| (id, self.test(Some(file), id, test))).collect();
        let all_lists = self.evidence.lists_by_label(path);
        let holding = |is_current: bool| -> Vec<_> {
            let holds = |run| {
                self.why_list_is_outdated(file, run).is_none()
                    && (!is_current || self.why_collect(file, run).is_none())
            };
            all_lists.iter().filter_map(|it| self.holding_list(holds, it)).collect()
        };
        let lists =
            Some(holding(true)).filter(|it| !it.is_empty()).unwrap_or_else(|| holding(false));
        let Some(&(run, _)) = lists.first() else {
            return self.unlisted_file(
                file,
                tests.into_values().collect(),
                all_lists.first().map(|it| it[0].0),
            );
        };
        let listed: BTreeSet<_> = lists.iter().flat_map(|(_, list)| &list.tests).collect();
        let unlisted: Vec<_> = tests.extract_if(.., |id, _| !listed.contains(id)).collect();
        for &id in &listed {
            tests.entry(id).or_insert(TestResults {
                id,
                by_label: Vec::new(),
                is_deselected: false,
            });
        }
        // Only a run without filters of the user's can tell, so it need not be the newest.
        let telling = all_lists.iter().flatten().filter(|(_, list)| !list.deselected.is_empty());
        let holds = |it| {
            self.why_list_is_outdated(file, it).is_none()
                && (it == run || self.why_collect(file, it).is_none())
        };
        for (_, list) in telling.filter(|(run, _)| holds(*run)) {
            list.deselected
                .iter()
                .for_each(|id| _ = tests.get_mut(id).map(|it| it.is_deselected = true));
        }
        let mut tests: Vec<_> = tests.into_values().collect();
        let newest = self.newest_by_function(&tests);
        for (id, mut test) in unlisted {
            test.by_label.retain(|it| self.is_unlisted_failure(file, (id, it), run, &newest));
            tests.extend((!test.by_label.is_empty()).then_some(test));
        }
        FileTests {
            is_complete: tests.len() == listed.len(),
            tests,
            outdated: None,
            to_collect: self.why_collect(file, run),
            run: Some(run),
        }
    }

    /// The newest list that holds. Parameters that differ in each process get other ids in each
    /// list, so one whose tests have run is preferred to a newer one with as many of each function.
    fn holding_list(
        &self,
        holds: impl Fn(RunNumber) -> bool,
        newest_first: &[RunList<'a>],
    ) -> Option<RunList<'a>> {
        let holds = |(run, _): &&RunList<'a>| holds(*run);
        let at = newest_first.iter().position(|it| holds(&it))?;
        let missing = |list: &TestList| {
            list.tests.iter().filter(|it| !self.evidence.tests.contains_key(it)).count()
        };
        let functions = |list: &'a TestList| {
            let mut functions: Vec<_> = list.tests.iter().map(TestId::without_parameters).collect();
            functions.sort_unstable();
            functions
        };
        let (newest, most) = (newest_first[at].1, missing(newest_first[at].1));
        let older = newest_first[at..].iter().filter(|(_, list)| {
            most > 0 && missing(list) < most && functions(list) == functions(newest)
        });
        Some(
            *older.filter(holds).min_by_key(|(_, list)| missing(list)).unwrap_or(&newest_first[at]),
        )
    }

    /// An edit that selects no test may still be why a later run crashed as it loaded the code.
    fn why_collect(&self, file: FileId, run: RunNumber) -> Option<Reason> {
        let is_doubted = self.before_crash.contains(&run)
            && self.evidence.runs[&run].tracing.is_some()
            && self.impacts.by_imports(Since::Base).on_file(file).is_some();
        self.impacts.why_collect(file, run).or(is_doubted.then_some(Reason::CollectedBeforeCrash))
    }

    fn why_list_is_outdated(&self, file: FileId, run: RunNumber) -> Option<Reason> {
        let touched = self.impacts.on_test_file(Since::Run(run), file, Some(run));
        touched.map(Reason::since_last_run).or_else(|| self.why_run_is_outdated(Some(file), run))
    }

    /// Whether a result that the list of `listed_in` lacks still counts: the failure of the file as
    /// a whole, of a test that was named without its parameters, or of one that an option collected.
    fn is_unlisted_failure(
        &self,
        file: FileId,
        (id, current): (&TestId, &CurrentResult<'_>),
        listed_in: RunNumber,
        newest_by_function: &FxHashMap<&str, Option<RunNumber>>,
    ) -> bool {
        let failed_in = current.result.run;
        let is_newer = |run| self.evidence.run_order(run) > self.evidence.run_order(failed_in);
        let cases = newest_by_function.get(id.without_parameters());
        let is_replaced = match cases {
            Some(newest) => newest.is_some_and(is_newer),
            None => is_newer(listed_in) && (id.is_file() || current.outdated.is_some()),
        };
        let had_other_tests = || {
            self.impacts.on_test_file(Since::Run(failed_in), file, Some(listed_in)).is_some()
                || (id.is_file() && self.impacts.imports_other_definitions(file, failed_in))
        };
        current.result.outcome == Outcome::Failed && !is_replaced && !had_other_tests()
    }

    /// For each test function, the newest run with a result for one of its cases.
    fn newest_by_function(
        &self,
        tests: &[TestResults<'a>],
    ) -> FxHashMap<&'a str, Option<RunNumber>> {
        let mut newest = FxHashMap::default();
        for test in tests {
            let known: &mut Option<_> = newest.entry(test.id.without_parameters()).or_default();
            let runs = test.by_label.iter().map(|it| it.result.run).chain(*known);
            *known = runs.max_by_key(|run| self.evidence.run_order(*run));
        }
        newest
    }

    /// A file of which no list holds. `listed_in` is the run that gave its newest.
    fn unlisted_file(
        &self,
        file: FileId,
        mut tests: Vec<TestResults<'a>>,
        listed_in: Option<RunNumber>,
    ) -> FileTests<'a> {
        let project = self.impacts.context.project;
        let path = project.tree().path(file);
        let all = || tests.iter().flat_map(|test| test.by_label.iter().map(|it| (test.id, it)));
        let holding: Vec<_> =
            all().filter(|(_, it)| it.outdated.is_none()).map(|(id, it)| (id, it.result)).collect();
        let traced = all().map(|(_, it)| it.traced).find(|it| it.trace.is_some());
        let run = listed_in.or(traced.map(|it| it.run));
        let outdated = listed_in.and_then(|run| self.why_list_is_outdated(file, run));
        let outdated = outdated.or_else(|| all().find_map(|(_, it)| it.outdated.clone()));
        if holding.is_empty() {
            return FileTests { tests, is_complete: false, outdated, to_collect: None, run };
        }

        let source = project.files.text(path).unwrap_or_default();
        let mut cases = FxHashMap::<_, Vec<_>>::default();
        for (id, result) in &holding {
            let is_new_id = self.evidence.tests[*id].results.len() == 1;
            cases
                .entry(id.without_parameters())
                .or_default()
                .push((self.evidence.order(result), is_new_id));
        }
        let mut sizes = FxHashMap::<_, usize>::default();
        all().for_each(|(id, it)| {
            *sizes.entry((id.without_parameters(), it.result.run)).or_default() += 1
        });
        for test in &mut tests {
            let (id, function) = (test.id, test.id.without_parameters());
            test.by_label.retain(|it| {
                let is_newer = |(order, _): &&(_, bool)| *order > self.evidence.order(it.result);
                let mut newer = cases.get(function).into_iter().flatten().filter(is_newer);
                let is_replaced = if id.is_file() {
                    cases.values().flatten().any(|case| is_newer(&case))
                } else if id.as_str() == function {
                    newer.next().is_some()
                } else {
                    // As many cases under new ids stand for those of its run.
                    let under_new_ids = newer.filter(|(_, is_new_id)| *is_new_id).count();
                    it.outdated.is_some() && under_new_ids >= sizes[&(function, it.result.run)]
                };
                let is_nameless = || !id.is_file() && !text::holds_name(&source, id.name());
                !(is_replaced || (it.outdated.is_some() && is_nameless()))
            });
        }
        tests.retain(|test| !test.by_label.is_empty());

        // Of a report that was only read, no scope is known. The file's text can then withhold a
        // pass, by declaring a test that the report lacks.
        let is_unscoped = |run| {
            self.evidence.run(run).scope == Scope::Unknown && !self.evidence.run(run).registered
        };
        let ran: Vec<_> = holding.iter().map(|(id, result)| (*id, result.outcome)).collect();
        let is_complete = match tests.iter().find(|test| test.id.is_file()) {
            Some(whole) => {
                tests.len() == 1
                    && whole
                        .by_label
                        .iter()
                        .all(|it| it.outdated.is_none() && it.result.outcome == Outcome::Skipped)
            }
            None => {
                holding.iter().any(|it| is_unscoped(it.1.run))
                    && !declared::lacks_a_test(path, &source, &ran)
            }
        };
        let outdated = (!is_complete).then(|| outdated.unwrap_or(Reason::RanInPart));
        FileTests { tests, is_complete, outdated, to_collect: None, run }
    }

    /// Whether a file of which nothing is recorded plainly has no test, like a new Django app's.
    pub fn declares_no_test(&self, file: FileId) -> bool {
        let project = self.impacts.context.project;
        let path = project.tree().path(file);
        project.files.text(path).is_some_and(|source| declared::is_without_tests(path, &source))
    }
}
