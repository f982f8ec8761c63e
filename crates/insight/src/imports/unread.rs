//! Components and style sheets that import files in a syntax that the graph does not read.

use knockon_model::{Ecosystem, FileId, Language, RepoPath};
use rustc_hash::FxHashMap;

use crate::Project;
use crate::file_role::module_name;

const FORMATS: [&str; 7] = ["astro", "mdx", "css", "scss", "sass", "less", "styl"];

/// Such files, by the last name of each path that they may import.
pub(crate) struct Importers(FxHashMap<String, Vec<FileId>>);

impl Importers {
    pub fn may_import(path: &RepoPath) -> bool {
        is_unread(path)
            || path.ends_with(".json")
            || Language::of(path).is_some_and(|it| it.ecosystem() == Ecosystem::Node)
    }

    pub fn find(project: Project<'_>) -> Self {
        let mut by_name = FxHashMap::<_, Vec<_>>::default();
        for (file, path) in project.tree().iter().filter(|(_, path)| is_unread(path)) {
            let text = project.files.text(path).unwrap_or_default();
            let is_import = |line: &&str| {
                ["import", "from", "@use", "@forward"].iter().any(|word| line.contains(word))
            };
            let lines = text.lines().filter(is_import);
            for path in lines.flat_map(|line| line.split(['"', '\'', '(', ')']).skip(1)) {
                let mut names = path.rsplit('/').filter_map(|name| name.split('.').next());
                let Some(name) = names.find(|name| *name != "index") else { continue };
                let importers = by_name.entry(bare(name).to_owned()).or_default();
                if importers.last() != Some(&file) {
                    importers.push(file);
                }
            }
        }
        Self(by_name)
    }

    pub fn of(&self, path: &RepoPath) -> &[FileId] {
        let folder = path.folder().rsplit('/').next().unwrap_or_default();
        let name = if path.name().starts_with("_index.") { folder } else { module_name(path) };
        self.0.get(bare(name)).map_or(&[], Vec::as_slice)
    }
}

/// Without an alias's sign, or the underscore of a Sass partial.
fn bare(name: &str) -> &str {
    name.trim_start_matches(['_', '@', '~', '#', '$'])
}

fn is_unread(path: &RepoPath) -> bool {
    path.extension().is_some_and(|extension| FORMATS.contains(&extension))
}
