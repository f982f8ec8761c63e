//! The test files that a change calls for, each with its reason.

use knockon_graph::Reach;
use knockon_model::{FileId, Language, RepoPath, Suite, Warning};
use memchr::memmem;
use rustc_hash::{FxHashMap, FxHashSet};
use schemars::JsonSchema;
use serde::Serialize;

use crate::Project;
use crate::kind::Kind;
use crate::widening::Loaded;

#[derive(Debug)]
pub struct Selection {
    /// One for each suite, in the suites' order.
    pub picks: Vec<Pick>,
    /// Why suites were widened, and which files select nothing.
    pub notes: Vec<Warning>,
    /// Whether anything changed that a test could notice.
    pub matters: bool,
}

/// What is selected in one suite.
#[derive(Debug)]
pub struct Pick {
    pub basis: Basis,
    /// Why the whole suite must run, when it must.
    pub reason: Option<String>,
    /// In path order.
    pub tests: Vec<(FileId, String)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Basis {
    Imports,
    All,
}

pub fn select(project: Project<'_>, changed: &[FileId]) -> Selection {
    let (tree, suites) = (project.tree(), &project.suites.suites);
    let trail = Trail::follow(project, changed);
    let loaded = Loaded::new(project);
    let mut whole: Vec<Option<String>> = vec![None; suites.len()];
    let (mut notes, mut matters) = (Vec::new(), false);

    for &file in changed {
        let path = tree.path(file);
        if trail.is_idle_document(file) {
            let message = format!(
                "{path} is documentation that nothing imports or tests, so it selects no test"
            );
            notes.push(Warning::new("documentation", message).at(path));
            continue;
        }
        matters = true;
        for (suite, whole) in suites.iter().zip(&mut whole).filter(|(suite, _)| suite.blind) {
            whole.get_or_insert_with(|| {
                format!("{} does not import what it tests, and {path} changed", suite.name)
            });
        }
        if let Some(widening) = loaded.widening(file).filter(|widening| !widening.suites.is_empty())
        {
            let reason = format!("{path} {}", widening.why);
            for index in widening.suites {
                whole[index].get_or_insert_with(|| reason.clone());
            }
            notes.push(Warning::new("selection_widened", reason).at(path));
        }
    }
    let picks = suites.iter().zip(whole).map(|(suite, whole)| pick(suite, whole, &trail)).collect();
    Selection { picks, notes, matters }
}

fn pick(suite: &Suite, mut whole: Option<String>, trail: &Trail<'_>) -> Pick {
    let tree = trail.project.tree();
    let mut scopes = FxHashMap::default();
    for input in &suite.inputs {
        let Some(how) = trail.reason(input.file) else { continue };
        let reason = format!("{}, {}, {how}", tree.path(input.file), input.role);
        if suite.tests.iter().all(|&test| tree.path(test).is_in(&input.scope)) {
            whole.get_or_insert(reason);
        } else {
            scopes.entry(input.scope.as_str()).or_insert(reason);
        }
    }
    let reason = |test: FileId| {
        let by_input = || tree.path(test).folders().find_map(|folder| scopes.get(folder).cloned());
        trail.reason(test).or_else(by_input).or_else(|| whole.clone())
    };
    let tests = suite.tests.iter().filter_map(|&test| Some((test, reason(test)?))).collect();
    Pick { basis: if whole.is_some() { Basis::All } else { Basis::Imports }, reason: whole, tests }
}

/// The way from the changed files to all that may load them. Beyond the graph's edges it follows
/// doubts: an import that does not resolve, a file that was not read, a document named in a test.
struct Trail<'a> {
    project: Project<'a>,
    reach: Reach,
    mentions: FxHashMap<FileId, Vec<FileId>>,
}

impl<'a> Trail<'a> {
    fn follow(project: Project<'a>, changed: &[FileId]) -> Self {
        let (tree, graph) = (project.tree(), project.graph);
        let mentions = mentions(project, changed);
        let mut by_name: FxHashMap<&str, Vec<FileId>> = FxHashMap::default();
        for import in &graph.unresolved {
            by_name
                .entry(last_word(&import.specifier, &import.from))
                .or_default()
                .extend(tree.id(&import.from));
        }
        let mut unread: Vec<_> =
            graph.skipped.iter().filter_map(|skipped| tree.id(&skipped.path)).collect();
        let reach = Reach::search(tree.len(), changed.iter().copied(), |file| {
            let path = tree.path(file);
            let mut doubts = mentions.get(&file).cloned().unwrap_or_default();
            if let Some(language) = Language::of(path) {
                let is_kin = |other: &FileId| {
                    Language::of(tree.path(*other))
                        .is_some_and(|it| it.ecosystem() == language.ecosystem())
                };
                if let Some(importers) = by_name.get_mut(module_name(path)) {
                    doubts.extend(importers.extract_if(.., |other| is_kin(other)));
                }
                doubts.extend(unread.extract_if(.., |other| is_kin(other)));
            }
            graph.dependents(file).iter().map(|edge| edge.file).chain(doubts)
        });
        Self { project, reach, mentions }
    }

    /// Finishes "FILE …", if the change reaches it.
    fn reason(&self, file: FileId) -> Option<String> {
        let (tree, step) = (self.project.tree(), self.reach.step(file)?);
        let (origin, via) = (tree.path(step.origin), tree.path(step.via));
        let is_edge = self
            .project
            .graph
            .dependencies(file)
            .binary_search_by_key(&step.via, |edge| edge.file)
            .is_ok();
        let verb = match is_edge {
            true => "imports",
            false if self.mentions.contains_key(&step.via) => "names",
            false => "may import",
        };
        Some(match step.distance {
            0 => "changed".to_owned(),
            1 => format!("{verb} {origin}"),
            _ => format!("{verb} {via}, which depends on {origin}"),
        })
    }

    fn is_idle_document(&self, file: FileId) -> bool {
        let Project { graph, suites, .. } = self.project;
        Kind::of(self.project.tree().path(file), self.project.tree()) == Kind::Documentation
            && graph.dependents(file).is_empty()
            && !self.mentions.contains_key(&file)
            && !suites.suites.iter().any(|suite| suite.tests.binary_search(&file).is_ok())
    }
}

/// For each changed document, the test code that has its name at the end of a string.
fn mentions(project: Project<'_>, changed: &[FileId]) -> FxHashMap<FileId, Vec<FileId>> {
    let tree = project.tree();
    let mut documents: FxHashMap<&[u8], Vec<FileId>> = FxHashMap::default();
    let mut endings = FxHashSet::default();
    for &file in
        changed.iter().filter(|&&file| Kind::of(tree.path(file), tree) == Kind::Documentation)
    {
        let path = tree.path(file);
        documents.entry(path.name().as_bytes()).or_default().push(file);
        endings.insert(path.name().rfind('.').map_or(path.name(), |dot| &path.name()[dot..]));
    }
    let (mut found, mut text) = (FxHashMap::<_, Vec<_>>::default(), Vec::new());
    let is_bound = |byte: &u8| b"\"'`/\\\n".contains(byte);
    for &reader in project.suites.test_code.iter().filter(|_| !documents.is_empty()) {
        if Language::of(tree.path(reader)).is_none()
            || project.files.read(tree.path(reader), &mut text).is_err()
        {
            continue;
        }
        let ends = endings
            .iter()
            .flat_map(|ending| memmem::find_iter(&text, ending).map(|at| at + ending.len()));
        for end in ends.filter(|&end| text.get(end).is_some_and(|byte| b"\"'`".contains(byte))) {
            let name = text[..end].rsplit(is_bound).next().unwrap_or_default();
            for &document in documents.get(name).into_iter().flatten() {
                found.entry(document).or_default().push(reader);
            }
        }
    }
    found
}

/// The name that an import of `path` ends in.
fn module_name(path: &RepoPath) -> &str {
    match path.name().split('.').next().unwrap_or_default() {
        "index" | "__init__" => path.folder().rsplit('/').next().unwrap_or_default(),
        stem => stem,
    }
}

/// The counterpart of [`module_name`] in a specifier.
fn last_word<'a>(specifier: &'a str, from: &RepoPath) -> &'a str {
    let word = match Language::of(from) {
        Some(Language::Python) => specifier.rsplit('.').next(),
        _ => specifier
            .trim_end_matches("/index")
            .rsplit('/')
            .next()
            .and_then(|name| name.split('.').next()),
    };
    word.unwrap_or_default().trim_start_matches(['@', '~', '#', '$'])
}
