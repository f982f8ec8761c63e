//! How today's files differ from the base, and from what each run saw.

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use knockon_model::{
    Change, ContentId, Definition, Evidence, FileId, Inputs, Language, Manifest, ManifestFormat,
    Outline, RepoPath, RunNumber, Shape, Span, Status, TestId, Versions,
};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Project;
use crate::edits::{Edits, Version};

/// All that a selection is made from.
#[derive(Clone, Copy)]
pub struct ChangeContext<'a> {
    /// Its tree also has the files that `changes` removes, and the [`missing_files`].
    pub project: Project<'a>,
    /// From the base, in path order.
    pub changes: &'a [Change],
    /// The modified source files and manifests as the base has them. One that is missing counts as rewritten.
    pub base_contents: &'a FxHashMap<RepoPath, Vec<u8>>,
    pub today: &'a Manifest,
    /// As they are here and now. One that is missing is absent.
    pub inputs: &'a Inputs,
    /// Whether the variables among them are those of the user's shell.
    pub has_shell: bool,
    /// Files that are no part of any change.
    pub reports: &'a BTreeSet<RepoPath>,
    pub evidence: &'a Evidence,
    /// Names that were registered as failing and fit no test, so that no run could overturn them.
    pub unknown_tests: &'a [TestId],
    /// What the history keeps of each content of a file.
    pub stored_shapes: &'a dyn Fn(&RepoPath) -> BTreeMap<ContentId, Shape>,
    /// A content that a run saw and no trace loaded, if git has it.
    pub committed_content: &'a dyn Fn(&RepoPath, ContentId) -> Option<Vec<u8>>,
    /// Whether to select only what `changes` touches, and not what the results call for.
    pub changes_only: bool,
    /// The label that the tests are about to run under. A pass under another excuses none of them.
    pub label: Option<&'a str>,
}

/// The earlier state that today is compared with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Since {
    Base,
    Run(RunNumber),
}

#[derive(Debug)]
pub(crate) enum Difference {
    /// A source file whose contents can be compared part by part.
    Within(Box<Edits>),
    /// A manifest or a lockfile, with the keys that only one of its contents has as they are.
    Keys(Vec<Definition>),
    /// Any other edit.
    Rewritten,
    AddedOrRemoved,
}

/// The files that differ from one earlier state.
pub(crate) type Diff = FxHashMap<FileId, Rc<Difference>>;

/// Where some of a file's lines of today were in a run. Nowhere, if it has changed as a whole.
pub(crate) fn lines_in_run(since_run: &Diff, file: FileId, today: Span) -> Vec<Span> {
    match since_run.get(&file).map(Rc::as_ref) {
        None => vec![today],
        Some(Difference::Within(edits)) => edits.old_spans(today).collect(),
        Some(_) => Vec::new(),
    }
}

/// The files that are gone today, and that some test's newest result or list saw.
pub fn missing_files<'a>(evidence: &'a Evidence, today: &Manifest) -> Vec<&'a RepoPath> {
    let results = evidence.tests.values().flat_map(|test| evidence.by_label(test));
    let lists = evidence.lists.keys().flat_map(|file| evidence.lists_by_label(file));
    let runs: BTreeSet<_> = results.map(|it| it[0].run).chain(lists.map(|it| it[0].0)).collect();
    let gone = evidence.versions.iter().filter(|(path, _)| today.get(path).is_none());
    let seen = gone.filter(|(_, versions)| runs.iter().any(|run| versions.at(*run).is_some()));
    seen.map(|(path, _)| path).collect()
}

/// Works out each difference once, however many runs saw the same content of a file.
pub(crate) struct Differences<'a> {
    context: ChangeContext<'a>,
    /// The files that some run saw otherwise than they are today.
    unsettled: Vec<FileHistory<'a>>,
    today: RefCell<FxHashMap<FileId, Rc<Option<Source>>>>,
    compared: RefCell<FxHashMap<OldFile, Rc<Difference>>>,
    diffs: RefCell<FxHashMap<Since, Rc<Diff>>>,
}

/// A file with an earlier content, or with `None` if it was added or removed since.
type OldFile = (FileId, Option<ContentId>);

struct FileHistory<'a> {
    path: &'a RepoPath,
    file: Option<FileId>,
    versions: Option<&'a Versions>,
    today: Option<ContentId>,
}

/// Today's text of a source file or a manifest, and the shapes of its contents.
struct Source {
    text: String,
    content: ContentId,
    shapes: BTreeMap<ContentId, Shape>,
    outline: OnceCell<Option<Outline>>,
}

impl<'a> Differences<'a> {
    pub fn new(context: ChangeContext<'a>) -> Self {
        let ChangeContext { evidence, today, .. } = context;
        let first_run = evidence.runs.keys().next();
        let added = today.0.iter().map(|(path, _)| path);
        let added = added.filter(|it| first_run.is_some() && !evidence.versions.contains_key(*it));
        let seen = evidence.versions.iter().map(|(path, versions)| (path, Some(versions)));
        let unsettled = seen.chain(added.map(|path| (path, None))).filter_map(|(path, versions)| {
            let today = today.get(path);
            let is_settled = versions.zip(first_run).is_some_and(|(versions, first_run)| {
                matches!(versions.0[..], [(first, content)] if first <= *first_run && content == today)
            });
            let file = || context.project.tree().id(path);
            (!is_settled && !context.reports.contains(path))
                .then(|| FileHistory { path, file: file(), versions, today })
        });
        Self {
            context,
            unsettled: unsettled.collect(),
            today: RefCell::default(),
            compared: RefCell::default(),
            diffs: RefCell::default(),
        }
    }

    /// The files that differ, without the work of telling how.
    pub fn files(&self, since: Since) -> Vec<FileId> {
        let tree = self.context.project.tree();
        match since {
            Since::Base => {
                let paths =
                    self.context.changes.iter().flat_map(|it| it.from.iter().chain([&it.path]));
                paths.filter_map(|path| tree.id(path)).collect()
            }
            Since::Run(run) => {
                self.since_run(run).filter_map(|(history, _)| history.file).collect()
            }
        }
    }

    /// Whether every file is as the run saw it.
    pub fn is_as_seen_by(&self, run: RunNumber) -> bool {
        self.since_run(run).next().is_none()
    }

    /// A file that the run saw and that the tree does not even have as a file that is gone.
    pub fn untracked_loss(&self, run: RunNumber) -> Option<&'a RepoPath> {
        self.since_run(run).find(|(history, _)| history.file.is_none()).map(|(it, _)| it.path)
    }

    pub fn diff(&self, since: Since) -> Rc<Diff> {
        let find = || match since {
            Since::Base => {
                self.files(since).into_iter().map(|it| (it, self.since_base(it))).collect()
            }
            Since::Run(run) => {
                let with_id = |(it, seen): (&FileHistory<'_>, _)| Some((it.file?, seen, it.today));
                let files = self.since_run(run).filter_map(with_id);
                files
                    .map(|(file, seen, today)| (file, self.compare(file, today.and(seen))))
                    .collect()
            }
        };
        self.diffs.borrow_mut().entry(since).or_insert_with(|| Rc::new(find())).clone()
    }

    /// The name of the function that holds a line of today's file.
    pub fn function_at(&self, file: FileId, line: u32) -> Option<String> {
        let source = self.source(file);
        let (source, path) = ((*source).as_ref()?, self.context.project.tree().path(file));
        let outline = source.outline.get_or_init(|| knockon_syntax::outline(path, &source.text));
        Some(outline.as_ref()?.function_at(line)?.name.clone())
    }

    fn since_run(
        &self,
        run: RunNumber,
    ) -> impl Iterator<Item = (&FileHistory<'a>, Option<ContentId>)> {
        let seen = self.unsettled.iter().map(move |it| (it, it.versions.and_then(|it| it.at(run))));
        seen.filter(|(history, seen)| *seen != history.today)
    }

    fn since_base(&self, file: FileId) -> Rc<Difference> {
        let ChangeContext { project, changes, base_contents, .. } = self.context;
        let path = project.tree().path(file);
        let change = changes.binary_search_by(|change| change.path.cmp(path));
        let is_modified = change.is_ok_and(|at| changes[at].status == Status::Modified);
        let content = base_contents.get(path).map_or(ContentId::UNKNOWN, |it| ContentId::of(it));
        self.compare(file, is_modified.then_some(content))
    }

    /// `old` is `None` if the file was added or removed.
    fn compare(&self, file: FileId, old: Option<ContentId>) -> Rc<Difference> {
        let edits = |old| self.edits(file, old).unwrap_or(Difference::Rewritten);
        let mut compared = self.compared.borrow_mut();
        let entry = compared.entry((file, old));
        entry.or_insert_with(|| Rc::new(old.map_or(Difference::AddedOrRemoved, edits))).clone()
    }

    fn edits(&self, file: FileId, old: ContentId) -> Option<Difference> {
        let (source, path) = (self.source(file), self.context.project.tree().path(file));
        let Source { text, content, shapes, .. } = (*source).as_ref()?;
        // The history keeps no text, and edits are told more exactly with it.
        let base = self.context.base_contents.get(path).filter(|bytes| ContentId::of(bytes) == old);
        let is_known = base.is_some() || shapes.contains_key(&old);
        let committed = (!is_known).then(|| (self.context.committed_content)(path, old)).flatten();
        let base = base.or(committed.as_ref());
        let parsed = base.and_then(|bytes| knockon_syntax::shape(path, bytes));
        let old = Version {
            shape: parsed.as_ref().or_else(|| shapes.get(&old))?,
            text: base.and_then(|bytes| str::from_utf8(bytes).ok()),
        };
        let new = Version { shape: shapes.get(content)?, text: Some(text) };
        if ManifestFormat::of(path).is_none() {
            let edits = match Language::of(path)? {
                Language::Python => Edits::between(old, new),
                _ => Edits::between_bodies(old.shape, new.shape),
            };
            return edits.map(|it| Difference::Within(it.into()));
        }
        let (old, new) = (old.shape.definitions.as_ref()?, new.shape.definitions.as_ref()?);
        let key = |it: &Definition| (it.kind.clone(), it.names.clone(), it.code);
        let [before, after] = [old, new].map(|all| all.iter().map(key).collect::<FxHashSet<_>>());
        let differs = |it: &&Definition| before.contains(&key(it)) != after.contains(&key(it));
        Some(Difference::Keys(old.iter().chain(new).filter(differs).cloned().collect()))
    }

    fn source(&self, file: FileId) -> Rc<Option<Source>> {
        let read = || {
            let (path, mut bytes) = (self.context.project.tree().path(file), Vec::new());
            knockon_syntax::has_shape(path).then_some(())?;
            self.context.project.files.read(path, &mut bytes).ok()?;
            let (content, mut shapes) = (ContentId::of(&bytes), (self.context.stored_shapes)(path));
            // Places in a script are found by parsing it, and must be those of its shape.
            let is_script = Language::of(path).is_some_and(|it| it != Language::Python);
            if is_script || shapes.get(&content).is_none_or(|shape| shape.definitions.is_none()) {
                shapes.insert(content, knockon_syntax::shape(path, &bytes)?);
            }
            Some(Source {
                text: String::from_utf8(bytes).ok()?,
                content,
                shapes,
                outline: OnceCell::new(),
            })
        };
        self.today.borrow_mut().entry(file).or_insert_with(|| Rc::new(read())).clone()
    }
}
