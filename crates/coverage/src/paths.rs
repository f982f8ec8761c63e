//! What a format adds to the matching of paths: Cobertura's sources, Go's and Java's modules.

use std::collections::BTreeSet;

use knockon_model::{FileId, Files, RepoPath};
use knockon_paths::PathMatcher;
use knockon_syntax::go::go_mod;
use rustc_hash::FxHashMap;

/// Each path is tried below each source. Past this many tries, the sources are left out.
const MAX_TRIES: usize = 2_000_000;

/// What a report says about its own paths.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PathContext {
    /// The folders that relative paths start from.
    pub sources: BTreeSet<String>,
    /// Whether a relative path is a Go package and a file's name.
    pub by_import_path: bool,
    /// Paths that several modules of one report have, so that the report's place says nothing.
    pub in_several_modules: BTreeSet<String>,
}

impl PathContext {
    /// The file of each path; `None` if there is none, or if it could be several.
    pub fn find_all(
        &self,
        paths: &[&str],
        files: &dyn Files,
        matcher: &PathMatcher,
        hints: &[&str],
    ) -> Vec<Option<FileId>> {
        let mut found = self.below_sources(paths, matcher, hints);
        let mut modules = None;
        for (path, file) in paths.iter().zip(&mut found) {
            if self.in_several_modules.contains(*path) {
                *file = matcher.find(path, &[]);
            } else if self.is_import_path(path, files) {
                let modules = modules.get_or_insert_with(|| GoModules::of(files));
                if !modules.folders.is_empty() {
                    *file = modules.find(path, files, hints);
                }
            }
        }
        found
    }

    fn below_sources(
        &self,
        paths: &[&str],
        matcher: &PathMatcher,
        hints: &[&str],
    ) -> Vec<Option<FileId>> {
        let count = self.sources.len();
        if count == 0 || count.saturating_mul(paths.len()) > MAX_TRIES {
            return matcher.find_all(paths, hints);
        }
        let join = |source: &str, path: &str| {
            let is_whole = source.is_empty() || is_absolute(path);
            if is_whole { path.to_owned() } else { format!("{source}/{path}") }
        };
        let tries: Vec<_> = paths
            .iter()
            .flat_map(|path| self.sources.iter().map(move |source| join(source, path)))
            .collect();
        let found = matcher.find_all(&tries.iter().map(String::as_str).collect::<Vec<_>>(), hints);
        let only = |files: &[Option<FileId>]| {
            let mut files = files.iter().flatten();
            files.next().copied().filter(|first| files.all(|other| other == first))
        };
        found.chunks(count).map(only).collect()
    }

    /// Converters carry import paths into other formats, where only a host tells them from files.
    fn is_import_path(&self, path: &str, files: &dyn Files) -> bool {
        let first = path.split_once('/').map_or("", |(first, _)| first);
        let has_host = || first.contains('.') && !files.tree().is_folder(first);
        path.ends_with(".go")
            && !is_absolute(path)
            && !["", ".", "..", "_"].contains(&first)
            && (self.by_import_path || has_host())
    }
}

fn is_absolute(path: &str) -> bool {
    matches!(path.as_bytes(), [b'/' | b'\\', ..] | [_, b':', b'/' | b'\\', ..])
}

struct GoModules<'a> {
    /// The folders whose `go.mod` declares each module path.
    folders: FxHashMap<String, Vec<&'a str>>,
}

impl<'a> GoModules<'a> {
    fn of(files: &'a dyn Files) -> Self {
        let mut folders = FxHashMap::<_, Vec<_>>::default();
        for (_, path) in files.tree().iter().filter(|(_, path)| path.name() == "go.mod") {
            let text = files.text(path).unwrap_or_default();
            let module = go_mod::directives(&text).into_iter().find(|it| it.verb == "module");
            if let Some(&name) = module.as_ref().and_then(|module| module.arguments.first()) {
                folders.entry(name.to_owned()).or_default().push(path.folder());
            }
        }
        Self { folders }
    }

    /// The module with the longest path owns the file. Of copies, the one that holds the report.
    fn find(&self, path: &str, files: &dyn Files, hints: &[&str]) -> Option<FileId> {
        let (folders, rest) = path
            .rmatch_indices('/')
            .find_map(|(at, _)| Some((self.folders.get(&path[..at])?, &path[at + 1..])))?;
        let file = |folder: &str| files.tree().find(&RepoPath::from_normal(folder).join(rest)?);
        if let Some(folder) = hints.iter().find(|hint| folders.contains(hint)) {
            return file(folder);
        }
        let mut found = folders.iter().filter_map(|folder| file(folder));
        found.next().filter(|_| found.next().is_none())
    }
}
