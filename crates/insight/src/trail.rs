//! The way from the changed files to all that may load them.

use std::cell::OnceCell;

use knockon_graph::{EdgeKind, Reach};
use knockon_model::{FileId, Language, RepoPath};
use rustc_hash::FxHashMap;

use crate::Project;
use crate::by_name::{Starters, loading_package, readers};
use crate::kind::Kind;
use crate::unread::Importers;
use crate::widening::Loaded;

/// Why files that did not change may behave otherwise. Each finishes "FILE …".
pub(crate) type Causes = FxHashMap<FileId, String>;

/// Beyond the graph's edges it follows doubts: an import that does not resolve, a file that was
/// not read, and the ways in [`crate::by_name`].
pub(crate) struct Trail<'a> {
    pub project: Project<'a>,
    reach: Reach,
    causes: Causes,
    readers: FxHashMap<FileId, Vec<FileId>>,
    /// The verb for each step, from a file to its user, that is no import of any kind.
    verbs: FxHashMap<(FileId, FileId), &'static str>,
}

impl<'a> Trail<'a> {
    pub fn follow(
        project: Project<'a>,
        loaded: &Loaded<'_>,
        changed: &[FileId],
        causes: Causes,
    ) -> Self {
        let (tree, graph) = (project.tree(), project.graph);
        let readers = readers(project, loaded, changed);
        let mut by_name: FxHashMap<&str, Vec<FileId>> = FxHashMap::default();
        for import in &graph.unresolved {
            by_name
                .entry(last_word(&import.specifier, &import.from))
                .or_default()
                .extend(tree.id(&import.from));
        }
        let mut unread: Vec<_> =
            graph.skipped.iter().filter_map(|skipped| tree.id(&skipped.path)).collect();
        let (starters, mut verbs) = (OnceCell::new(), FxHashMap::default());
        let mut importers = None;
        let reach = Reach::search(tree.len(), changed.iter().copied(), |file| {
            let path = tree.path(file);
            let mut doubts = Vec::new();
            let mut doubt = |verb, users: &[FileId]| {
                verbs.extend(users.iter().map(|&user| ((file, user), verb)));
                doubts.extend_from_slice(users);
            };
            doubt("names", readers.get(&file).map_or(&[], Vec::as_slice));
            if Importers::may_import(path) {
                doubt(
                    "may import",
                    &importers.get_or_insert_with(|| Importers::find(project)).take(path),
                );
            }
            if let Some(language) = Language::of(path) {
                doubt("may load", loading_package(project, loaded, file).as_slice());
                if Starters::may_start(project, loaded, file) {
                    doubt("may run", &starters.get_or_init(|| Starters::find(project)).of(path));
                }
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
        Self { project, reach, causes, readers, verbs }
    }

    pub fn cause(&self, file: FileId) -> Option<&str> {
        self.causes.get(&file).map(String::as_str)
    }

    /// Finishes "FILE …", if the change reaches it.
    pub fn reason(&self, file: FileId) -> Option<String> {
        let (tree, step) = (self.project.tree(), self.reach.step(file)?);
        let (origin, via) = (tree.path(step.origin), tree.path(step.via));
        let imports = self.project.graph.dependencies(file);
        let verb = match imports.binary_search_by_key(&step.via, |edge| edge.file) {
            Ok(at) if imports[at].kind == EdgeKind::Declared => "has an edge in knockon.toml to",
            Ok(_) => "imports",
            Err(_) => self.verbs.get(&(step.via, file)).unwrap_or(&"may import"),
        };
        let cause = self.cause(step.origin);
        let way = match step.distance {
            0 => return Some(cause.unwrap_or("changed").to_owned()),
            1 => format!("{verb} {origin}"),
            _ => format!("{verb} {via}, which depends on {origin}"),
        };
        Some(cause.map(|cause| format!("{way}, which {cause}")).unwrap_or(way))
    }

    pub fn is_idle_document(&self, file: FileId) -> bool {
        let Project { graph, suites, .. } = self.project;
        // A site serves its MDX, where a browser test may read it.
        let is_page = self.project.tree().path(file).ends_with(".mdx")
            && suites.suites.iter().any(|suite| suite.blind);
        Kind::of(self.project.tree().path(file), self.project.tree()) == Kind::Documentation
            && !is_page
            && graph.dependents(file).is_empty()
            && !self.readers.contains_key(&file)
            && !suites.suites.iter().any(|suite| suite.tests.binary_search(&file).is_ok())
    }
}

/// The name that an import of `path` ends in.
pub(crate) fn module_name(path: &RepoPath) -> &str {
    match path.name().split('.').next().unwrap_or_default() {
        _ if path.ends_with(".go") => path.folder().rsplit('/').next().unwrap_or_default(),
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
