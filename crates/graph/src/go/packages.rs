//! The files that Go compiles together: those of one folder.

use knockon_model::{FileId, RepoPath, Tree};
use rustc_hash::FxHashMap;

/// Past this size a group is joined through one of its files, since all pairs would be quadratic.
const MAX_PAIRED: usize = 32;

/// What the go tool hands to cgo, the assembler, SWIG or the linker.
const NATIVE: [&str; 19] = [
    "c", "cc", "cpp", "cxx", "m", "h", "hh", "hpp", "hxx", "f", "F", "for", "f90", "s", "S", "sx",
    "swig", "swigcxx", "syso",
];

/// Build constraints are not evaluated, so it has the files of every platform.
#[derive(Default)]
pub struct Package {
    pub sources: Vec<FileId>,
    /// Internal and external tests, which are linked into one program.
    tests: Vec<FileId>,
    native: Vec<FileId>,
}

/// The packages by folder.
pub fn find(tree: &Tree) -> FxHashMap<&str, Package> {
    let mut packages = FxHashMap::<_, Package>::default();
    let linked = tree.links().filter_map(|(link, target)| Some((tree.id(target)?, link)));
    let files: Vec<_> = match tree.paths().iter().any(|path| path.ends_with(".go")) {
        true => tree.iter().chain(linked).filter(|(_, path)| !is_ignored(path)).collect(),
        false => Vec::new(),
    };
    for &(file, path) in files.iter().filter(|(_, path)| path.ends_with(".go")) {
        let package = packages.entry(path.folder()).or_default();
        if is_test(path) { &mut package.tests } else { &mut package.sources }.push(file);
    }
    for (file, path) in files {
        if path.extension().is_some_and(|extension| NATIVE.contains(&extension)) {
            packages.entry(path.folder()).and_modify(|package| package.native.push(file));
        }
    }
    packages
}

impl Package {
    /// The files that `file` uses with no import, or some through which it reaches them all.
    pub fn siblings(&self, tree: &Tree, file: FileId) -> Vec<FileId> {
        let path = tree.path(file);
        if is_ignored(path) {
            return Vec::new();
        }
        // A deleted file has no edges, and a linked one has those of its own folder.
        let can_join = |&it: &FileId| !tree.is_ghost(it) && tree.path(it).folder() == path.folder();
        let mut siblings = Vec::new();
        let mut add = |group: &[FileId], extra: &[FileId]| {
            let hub = group.iter().copied().find(can_join);
            match hub.filter(|&hub| hub != file && group.len() + extra.len() > MAX_PAIRED) {
                Some(hub) => siblings.push(hub),
                None => siblings.extend(group.iter().chain(extra)),
            }
        };
        add(&self.sources, &self.native);
        if is_test(path) {
            add(&self.tests, &[]);
        }
        siblings
    }
}

fn is_test(path: &RepoPath) -> bool {
    path.ends_with("_test.go")
}

fn is_ignored(path: &RepoPath) -> bool {
    path.name().starts_with(['_', '.'])
}
