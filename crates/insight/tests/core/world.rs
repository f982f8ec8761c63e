//! A project, its base and its history, all in memory.

use std::collections::{BTreeMap, BTreeSet};

use knockon_graph::{Cache, build};
use knockon_insight::{ChangeContext, FailureContext, Project, missing_files, select, suspects};
use knockon_model::{
    Change, Coverage, FailureStatus, InputValue, Inputs, LineHashes, LineMap, MemoryFiles,
    Progress, RepoPath, Status,
};
use knockon_store::Store;

use crate::runs::{Script, Texts, manifest};

pub struct World {
    files: Texts,
    inputs: Inputs,
    base: Texts,
    branch: String,
    branches: BTreeMap<String, Texts>,
    store: Store,
    script: Script,
}

impl World {
    pub fn new() -> Self {
        let (files, inputs, base, branches, script) = Default::default();
        Self {
            files,
            inputs,
            base,
            branch: "main".to_owned(),
            branches,
            store: Store::in_memory().unwrap(),
            script,
        }
    }

    pub fn step(&mut self, verb: &str, argument: &str, body: &str) {
        let path = RepoPath::from_normal(argument);
        let side = |sign| {
            body.lines().filter_map(|it| it.strip_prefix(sign)).collect::<Vec<_>>().join("\n")
        };
        match verb {
            "note" => {}
            "file" => drop(self.files.insert(path, format!("{}\n", body.trim_end()))),
            "delete" => drop(self.files.remove(&path).unwrap()),
            "edit" => {
                let text = self.files.get_mut(&path).unwrap();
                assert!(text.contains(&side('-')), "{path} lacks {}", side('-'));
                *text = text.replacen(&side('-'), &side('+'), 1);
            }
            "set" => {
                let (input, value) = argument.split_once(' ').unwrap();
                let value = value.parse().map_or(InputValue::Absent, InputValue::Hash);
                self.inputs.insert(input.to_owned().try_into().unwrap(), value);
            }
            "commit" => self.base = self.files.clone(),
            "undo" => self.files = self.base.clone(),
            "switch" => {
                self.branches.insert(
                    std::mem::replace(&mut self.branch, argument.to_owned()),
                    self.files.clone(),
                );
                self.files =
                    self.branches.entry(self.branch.clone()).or_insert(self.files.clone()).clone();
            }
            "run" => {
                let branches = self.branches.keys().chain([&self.branch]).cloned().collect();
                self.script.record(
                    &mut self.store,
                    (&self.files, &self.inputs),
                    (&self.branch, branches),
                    argument,
                    body,
                );
            }
            _ => panic!("there is no step {verb}"),
        }
    }

    /// `argument` is a path to take as changed, or `label=NAME` for the selection of a run.
    pub fn check(&self, argument: &str) -> String {
        let (label, evidence) = (argument.strip_prefix("label="), self.store.evidence().unwrap());
        let named =
            (label.is_none() && !argument.is_empty()).then(|| RepoPath::from_normal(argument));
        let mut changes = changes(&self.base, &self.files);
        let mut base: Vec<_> = self
            .base
            .iter()
            .map(|(path, text)| (path.clone(), text.clone().into_bytes()))
            .collect();
        if let Some(path) = named.clone() {
            (changes, base) = (
                vec![Change { path, status: Status::Modified, from: None, hunks: Vec::new() }],
                Vec::new(),
            );
        }
        let today = manifest(&self.files);
        let gone = changes.iter().map(|it| &it.path).chain(missing_files(&evidence, &today));
        self.with_project(gone.filter(|it| today.get(it).is_none()).cloned().collect(), |project| {
            let selection = select(ChangeContext {
                project,
                changes: &changes,
                base_contents: &base.into_iter().collect(),
                today: &today,
                inputs: &self.inputs,
                has_shell: true,
                reports: &BTreeSet::new(),
                evidence: &evidence,
                unknown_tests: &[],
                stored_shapes: &|path| self.store.shapes(path).unwrap(),
                committed_content: &|_, _| None,
                changes_only: named.is_some(),
                label,
            });
            let mut lines = vec![format!(
                "{:?}",
                selection.verdict(selection.failures.values().any(|holds| *holds))
            )];
            for (suite, it) in project
                .suites
                .suites
                .iter()
                .zip(&selection.suites)
                .filter(|(_, it)| it.selected > 0 || !it.steps.is_empty())
            {
                lines.push(format!(
                    "{}: {} of {} by {:?}",
                    suite.name, it.selected, it.total, it.basis
                ));
                lines.extend(it.entries().map(|(file, test, state, reason)| {
                    format!(
                        "{state:?} {}: {reason}",
                        test.map_or(project.tree().path(file).as_str(), |it| it.as_str())
                    )
                }));
                let steps =
                    it.steps.iter().filter_map(|it| Some((it.state, &it.id, it.reason.as_ref()?)));
                lines.extend(steps.map(|(state, id, reason)| format!("{state:?} {id}: {reason}")));
            }
            lines.extend(selection.notes.iter().map(|note| format!("({})", note.code)));
            lines.join("\n")
        })
    }

    /// The first three.
    pub fn suspects(&self) -> String {
        let (evidence, records) =
            (self.store.evidence().unwrap(), self.store.failures(&[FailureStatus::New]).unwrap());
        let ranked = self.with_project(Vec::new(), |project| {
            suspects(FailureContext {
                project,
                evidence: &evidence,
                today: &manifest(&self.files),
                records: &records.iter().collect::<Vec<_>>(),
                since_base: &changes(&self.base, &self.files),
                since_run: &|run| changes(&self.script.seen[run as usize - 1], &self.files),
                line_map: &|path, content| {
                    let then = self.store.line_hashes(path).unwrap().remove(&content)?;
                    Some(LineMap::between(&then, &LineHashes::of(self.files.get(path)?.as_bytes())))
                },
                coverage: &Coverage::default(),
            })
        });
        let lines =
            ranked.ranked.iter().take(3).map(|it| format!("{}:{}: {}", it.path, it.line, it.why));
        lines.collect::<Vec<_>>().join("\n")
    }

    fn with_project<T>(&self, gone: Vec<RepoPath>, ask: impl FnOnce(Project<'_>) -> T) -> T {
        let files = &MemoryFiles::new(self.files.iter().map(|(path, text)| (path.as_str(), text)))
            .with_ghosts(&gone);
        let graph = &build(files, &mut Cache::default(), &Progress::default());
        ask(Project { files, graph, suites: &knockon_runner::find_suites(files) })
    }
}

fn changes(old: &Texts, new: &Texts) -> Vec<Change> {
    let change = |path: RepoPath| {
        let hashes =
            |files: &Texts| LineHashes::of(files.get(&path).map_or(&[], |text| text.as_bytes()));
        let status = match (old.contains_key(&path), new.contains_key(&path)) {
            (false, _) => Status::Added,
            (_, false) => Status::Deleted,
            _ => Status::Modified,
        };
        Change {
            hunks: LineMap::between(&hashes(old), &hashes(new)).hunks().to_vec(),
            path,
            status,
            from: None,
        }
    };
    manifest(old).differences(&manifest(new)).into_iter().map(change).collect()
}
