//! The lines of a `run` step, to a recorded run.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use knockon_model::{
    ContentId, Context, ContextKind, Counts, Failure, Filter, Frame, Inputs, LineHashes, Manifest,
    Outcome, RepoPath, Run, Scope, TestId, TestList, TestResult, TestTrace, Traces,
};
use knockon_store::{NewRun, NewTraces, Retention, Store};

pub type Texts = BTreeMap<RepoPath, String>;

/// What earlier runs said, which a later one need not repeat.
#[derive(Default)]
pub struct Script {
    /// The files of each run.
    pub seen: Vec<Texts>,
    /// What each test uses, by its id.
    tests: BTreeMap<String, String>,
    /// The same for what is shared, by `import PATH`, `fixture NAME` and the like.
    shared: BTreeMap<(String, String), String>,
}

impl Script {
    pub fn record(
        &mut self,
        store: &mut Store,
        (files, inputs): (&Texts, &Inputs),
        (branch, branches): (&str, BTreeSet<String>),
        options: &str,
        body: &str,
    ) {
        let has = |name| options.split(' ').any(|it| it == name);
        let value = |name| options.split(' ').find_map(|it| it.strip_prefix(name));
        let (mut results, mut lists) = (Vec::new(), BTreeMap::<String, TestList>::new());
        for line in body.lines().filter(|line| !line.is_empty()) {
            let mut words = line.splitn(3, ' ');
            let (verb, name, uses) = (words.next().unwrap(), words.next().unwrap(), words.next());
            let (id, file) = (TestId(name.to_owned()), name.split("::").next().unwrap());
            match verb {
                "import" | "cached" | "fixture" | "everyone" => {
                    self.shared
                        .insert((verb.to_owned(), name.to_owned()), uses.unwrap().to_owned());
                }
                "gone" => drop(self.tests.remove(name).unwrap()),
                "empty" => drop(lists.entry(name.to_owned()).or_default()),
                _ if !id.is_file() => {
                    let known = self.tests.entry(name.to_owned()).or_default();
                    *known = uses.map_or(known.clone(), str::to_owned);
                    lists
                        .entry(file.to_owned())
                        .or_default()
                        .deselected
                        .extend((verb == "deselected").then(|| id.clone()));
                }
                _ => {}
            }
            let outcomes = [
                ("passed", Outcome::Passed),
                ("failed", Outcome::Failed),
                ("skipped", Outcome::Skipped),
            ];
            if let Some((_, outcome)) = outcomes.into_iter().find(|(word, _)| *word == verb) {
                let file = Some(RepoPath::from_normal(file));
                results.push(TestResult {
                    id,
                    file,
                    outcome,
                    flaky: false,
                    seconds: None,
                    failure: uses.and_then(raised),
                });
            }
        }
        let lists = lists
            .into_iter()
            .filter(|_| !has("unlisted") && !has("report") && !has("short"))
            .map(|(file, list)| {
                let tests =
                    self.tests.keys().map(|id| TestId(id.clone())).filter(|id| id.file() == file);
                TestList { tests: tests.collect(), file: RepoPath::from_normal(&file), ..list }
            });
        let filters = [
            ("short", Filter::PartsOfTests("-short".to_owned())),
            ("first", Filter::FirstSelection),
        ];
        let filters = filters.into_iter().filter(|(name, _)| has(name)).map(|(_, filter)| filter);
        self.seen.push(files.clone());
        let second = |number: usize| Timestamp::from_second(number as i64).unwrap();
        let run = Run {
            id: self.seen.len().to_string(),
            time: second(2 * self.seen.len() + 1),
            started: Some(second(2 * self.seen.len() - 3 * usize::from(has("slow")))),
            branch: Some(branch.to_owned()),
            label: value("label=").unwrap_or_default().to_owned(),
            scope: if has("report") { Scope::Unknown } else { Scope::of(filters.collect()) },
            complete: !has("incomplete"),
            counts: Counts::of(&results),
            ..Run::default()
        };
        let traces = (!has("untraced") && !has("report"))
            .then(|| self.traces(files, &results, value("packages=")));
        let (manifest, lists) = (&manifest(files), &lists.collect::<Vec<_>>());
        let new = NewRun {
            inputs: Some(inputs),
            run: &run,
            manifest,
            results: &results,
            lists,
            digest: None,
            coverage: None,
            traces: traces.as_ref(),
        };
        store.record(new, &Retention::usual(branches)).unwrap();
    }

    fn traces(&self, files: &Texts, results: &[TestResult], packages: Option<&str>) -> NewTraces {
        let index = |path: &str| files.keys().position(|it| *it == path).map(|at| at as u32);
        let context = |kind, uses: &str| {
            let mut context = Context {
                kind,
                subprocess: uses.contains("process"),
                reads_environment: uses.contains("environment"),
                ..Context::default()
            };
            for (name, rest) in uses.split(' ').filter_map(|word| word.split_once(':')) {
                match name {
                    "raises" => {}
                    "uses" => context.inputs.push(rest.to_owned().try_into().unwrap()),
                    "opens" => context.opened.extend(index(rest)),
                    "lists" => context.listed.push(RepoPath::from_normal(rest)),
                    _ => context.lines.extend(index(name).map(|at| (at, rest.parse().unwrap()))),
                }
            }
            context
        };
        let packages = packages.map(|it| it.parse().unwrap());
        let mut traces =
            Traces { files: files.keys().cloned().collect(), packages, ..Traces::default() };
        traces.contexts.extend(self.shared.iter().map(|((verb, name), uses)| {
            match (verb.as_str(), index(name)) {
                ("import", Some(file)) => context(ContextKind::Import(file), uses),
                ("cached", Some(file)) => context(ContextKind::Cached(file), uses),
                ("fixture", _) => context(ContextKind::Fixture(name.clone()), uses),
                ("everyone", _) => context(ContextKind::Everyone, uses),
                _ => Context::default(),
            }
        }));
        for (result, uses) in
            results.iter().filter_map(|it| Some((it, self.tests.get(it.id.as_str())?)))
        {
            let fixtures = (0..)
                .zip(self.shared.keys())
                .filter(|(_, (_, name))| uses.contains(&format!("fixture:{name}")));
            let contexts = [traces.contexts.len() as u32]
                .into_iter()
                .chain(fixtures.map(|(at, _)| at))
                .collect();
            traces.contexts.push(context(ContextKind::Test, uses));
            let (id, file) = (result.id.clone(), result.file.clone().unwrap());
            traces.tests.push(TestTrace {
                id,
                file,
                contexts,
                trusted: !uses.contains("untrusted"),
            });
        }
        let contents =
            || files.values().map(|text| (ContentId::of(text.as_bytes()), text.as_bytes()));
        let hashes = contents().map(|(id, bytes)| (id, LineHashes::of(bytes))).collect();
        let shapes = contents()
            .filter_map(|(id, bytes)| Some((id, knockon_syntax::python_shape(bytes)?)))
            .collect();
        NewTraces { traces, hashes, shapes }
    }
}

pub fn manifest(files: &Texts) -> Manifest {
    Manifest(
        files.iter().map(|(path, text)| (path.clone(), ContentId::of(text.as_bytes()))).collect(),
    )
}

/// `raises:PATH:LINE` is the deepest frame of a failure.
fn raised(uses: &str) -> Option<Box<Failure>> {
    let (path, line) =
        uses.split(' ').find_map(|it| it.strip_prefix("raises:"))?.split_once(':')?;
    let frame = Frame {
        path: Some(RepoPath::from_normal(path)),
        line: line.parse().ok()?,
        ..Frame::default()
    };
    Some(Box::new(Failure { frames: vec![frame], ..Failure::default() }))
}
