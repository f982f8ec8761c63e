//! Dotted class names, as pytest, unittest and the JVM's runners write them, to files.

use knockon_model::Tree;
use rustc_hash::{FxHashMap, FxHashSet};

/// No real name has more parts, and trying each span of them is quadratic.
const MAX_PARTS: usize = 32;

pub struct Modules<'a> {
    /// Each ending of each path, by its dotted name. Folders may have dots in their own names,
    /// so a name cannot simply be turned into a path.
    endings: FxHashMap<String, &'a str>,
    folder_names: FxHashSet<&'a str>,
}

impl<'a> Modules<'a> {
    pub fn new(tree: &'a Tree) -> Self {
        let mut endings = FxHashMap::default();
        let mut folder_names = FxHashSet::default();
        for path in tree.paths() {
            let stem = match path.rsplit_once('.') {
                Some((stem, "py" | "java" | "kt" | "scala" | "groovy")) => stem,
                // pytest keeps the extension of any other file that it collects.
                Some((_, "txt" | "rst" | "md" | "ipynb" | "yml" | "yaml" | "test")) => path,
                _ => continue,
            };
            folder_names.extend(path.folder().split('/'));
            for start in [0].into_iter().chain(stem.match_indices('/').map(|(at, _)| at + 1)) {
                endings.entry(stem[start..].replace('/', ".")).or_insert(&path[start..]);
            }
        }
        Self { endings, folder_names }
    }

    /// Parts `tests.test_a.TestX.TestY` into `tests/test_a.py` and `TestX::TestY`.
    pub fn split(&self, dotted: &str) -> Option<(String, String)> {
        let marks = || dotted.match_indices(['.', '$']).map(|(at, _)| at).take(MAX_PARTS);
        let ends: Vec<usize> = marks().chain([dotted.len()]).collect();
        // The runner's root may lie above the project's, so the first folders may be unknown.
        [0].into_iter().chain(marks().map(|at| at + 1)).find_map(|start| {
            ends.iter().rev().filter(|&&end| end > start).find_map(|&end| {
                let ending = self.endings.get(&dotted[start..end])?;
                let path = dotted[..start].replace('.', "/") + ending;
                let groups = dotted.get(end + 1..).unwrap_or_default();
                // In `tests.test_gone` the module is missing: it is no class of a `tests.py`.
                let module = dotted[..end].rsplit('.').next()?;
                let is_gone = self.folder_names.contains(module)
                    && groups.starts_with(|c: char| c.is_ascii_lowercase());
                (!is_gone).then(|| (path, groups.replace(['.', '$'], "::")))
            })
        })
    }
}
