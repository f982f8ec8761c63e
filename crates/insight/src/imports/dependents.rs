//! The way from the changed files to all that may load them.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;
use std::sync::Arc;

use knockon_graph::{EdgeKind, Reach};
use knockon_model::{FileId, Language, RepoPath};
use rustc_hash::FxHashMap;

use super::by_name::{Starters, TextReaders, loading_package, readers};
use super::loaded::LoadedFiles;
use super::unread::Importers;
use crate::Project;
use crate::file_role::{FileRole, is_only_a_test, module_name};
use crate::reason::{Reason, Use};

/// The files that changed. One that only behaves as if it had comes with the cause.
pub(crate) type ChangedFiles = BTreeMap<FileId, Option<Arc<Reason>>>;

/// The ways in which files may use each other beyond the graph's edges: an import that does not
/// resolve, a file that was not read, and those in [`super::by_name`]. Each is looked up once,
/// however many changes are followed.
pub(crate) struct HiddenUses<'a> {
    pub loaded: LoadedFiles<'a>,
    /// The files with an unresolved import, by the name that it ends in.
    unresolved: FxHashMap<&'a str, Vec<FileId>>,
    readers: RefCell<FxHashMap<FileId, Vec<FileId>>>,
    starters: OnceCell<Starters>,
    text_readers: OnceCell<TextReaders>,
    importers: OnceCell<Importers>,
}

/// All that may load some changed files, directly or not.
pub(super) struct Dependents<'a> {
    pub project: Project<'a>,
    changed: ChangedFiles,
    reach: Reach,
    /// For each step from a file to its user that is no edge of the graph.
    hidden: FxHashMap<(FileId, FileId), Use>,
}

impl<'a> HiddenUses<'a> {
    pub fn new(project: Project<'a>) -> Self {
        let mut unresolved = FxHashMap::<_, Vec<_>>::default();
        for import in &project.graph.unresolved {
            let importers = unresolved.entry(last_word(&import.specifier, &import.from));
            importers.or_default().extend(project.tree().id(&import.from));
        }
        Self {
            loaded: LoadedFiles::new(project),
            unresolved,
            readers: RefCell::default(),
            starters: OnceCell::new(),
            text_readers: OnceCell::new(),
            importers: OnceCell::new(),
        }
    }

    pub(super) fn dependents(&self, changed: ChangedFiles, is_traced: bool) -> Dependents<'a> {
        let (loaded, project) = (&self.loaded, self.loaded.project);
        let (tree, graph) = (project.tree(), project.graph);
        self.find_readers(&changed);
        let readers = self.readers.borrow();
        let mut unread: Vec<_> = graph.skipped.iter().filter_map(|it| tree.id(&it.path)).collect();
        let mut hidden = FxHashMap::default();
        let reach = Reach::search(tree.len(), changed.keys().copied(), |file| {
            let path = tree.path(file);
            let mut users = Vec::new();
            let mut add = |how, found: &[FileId]| {
                hidden.extend(found.iter().map(|&user| ((file, user), how)));
                users.extend_from_slice(found);
            };
            if changed.contains_key(&file) {
                add(Use::Names, &readers[&file]);
            }
            if Importers::may_import(path) {
                add(
                    Use::MayImport,
                    self.importers.get_or_init(|| Importers::find(project)).of(path),
                );
            }
            if let Some(language) = Language::of(path) {
                if !is_traced
                    && changed.get(&file).is_some_and(Option::is_none)
                    && !is_only_a_test(project, file)
                {
                    add(
                        Use::MayRead,
                        &self.text_readers.get_or_init(|| TextReaders::find(project)).of(path),
                    );
                }
                add(Use::MayLoad, loading_package(project, loaded, file).as_slice());
                if Starters::may_start(project, loaded, file) {
                    add(
                        Use::MayRun,
                        &self.starters.get_or_init(|| Starters::find(project)).of(path),
                    );
                }
                let is_kin = |other: &FileId| {
                    Language::of(tree.path(*other))
                        .is_some_and(|it| it.ecosystem() == language.ecosystem())
                };
                let importers = self.unresolved.get(module_name(path)).into_iter().flatten();
                users.extend(importers.copied().filter(is_kin));
                users.extend(unread.extract_if(.., |other| is_kin(other)));
            }
            graph.dependents(file).iter().map(|edge| edge.file).chain(users)
        });
        Dependents { project, changed, reach, hidden }
    }

    /// A search reads all the loaded code, so it is made for many files at once.
    fn find_readers(&self, changed: &ChangedFiles) {
        let mut known = self.readers.borrow_mut();
        let new: Vec<_> = changed.keys().copied().filter(|it| !known.contains_key(it)).collect();
        let mut found = readers(self.loaded.project, &self.loaded, &new);
        known.extend(new.into_iter().map(|file| (file, found.remove(&file).unwrap_or_default())));
    }

    /// Whether a changed file is a document that nothing imports, names or tests.
    pub(super) fn is_unused_document(&self, file: FileId) -> bool {
        let project = self.loaded.project;
        let path = project.tree().path(file);
        // A site serves its MDX, where a browser test may read it.
        let is_page = path.ends_with(".mdx") && project.suites.suites.iter().any(|it| it.blind);
        FileRole::of(path, project.tree()) == FileRole::Documentation
            && !is_page
            && project.graph.dependents(file).is_empty()
            && self.readers.borrow().get(&file).is_none_or(Vec::is_empty)
            && !project.is_in_a_suite(file)
    }
}

impl Dependents<'_> {
    pub fn contains(&self, file: FileId) -> bool {
        self.reach.contains(file)
    }

    /// How the change reaches `file`, if it does.
    pub fn reason(&self, file: FileId) -> Option<Reason> {
        let step = self.reach.step(file)?;
        let cause = self.changed[&step.origin].clone();
        if step.distance == 0 {
            return Some(cause.map_or(Reason::Changed, Arc::unwrap_or_clone));
        }
        let imports = self.project.graph.dependencies(file);
        let how = match imports.binary_search_by_key(&step.via, |edge| edge.file) {
            Ok(at) if imports[at].kind == EdgeKind::Declared => Use::Declared,
            Ok(_) => Use::Imports,
            Err(_) => self.hidden.get(&(step.via, file)).copied().unwrap_or(Use::MayImport),
        };
        let (via, origin) = (self.project.path(step.via), self.project.path(step.origin));
        Some(Reason::Uses { how, via, origin, cause })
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
