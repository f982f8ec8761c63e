//! A path as an import writes it, to the files that it may mean.

use globset::{Glob, GlobBuilder};
use knockon_model::{FileId, RepoPath, Tree};

/// What may follow a path with no extension. Tools disagree on the order within a group, so all
/// of its files count; a later group is tried only if the earlier ones held no code.
const IMPLIED: [&[&str]; 3] = [
    &[".ts", ".tsx", ".d.ts", ".js", ".jsx"],
    &[".mjs", ".mts", ".cjs", ".cts", ".json", ".vue", ".svelte", ".node"],
    &PLATFORMS,
];

/// React Native picks among these by platform.
const PLATFORMS: [&str; 16] = [
    ".native.ts",
    ".native.tsx",
    ".native.js",
    ".native.jsx",
    ".ios.ts",
    ".ios.tsx",
    ".ios.js",
    ".ios.jsx",
    ".android.ts",
    ".android.tsx",
    ".android.js",
    ".android.jsx",
    ".web.ts",
    ".web.tsx",
    ".web.js",
    ".web.jsx",
];

/// The files that an extension also stands for.
const WRITTEN_FOR: [(&str, &[&str]); 5] = [
    (".ts", &[".d.ts"]),
    (".js", &[".ts", ".tsx", ".d.ts", ".jsx"]),
    (".jsx", &[".tsx", ".ts", ".d.ts"]),
    (".mjs", &[".mts", ".d.mts"]),
    (".cjs", &[".cts", ".d.cts"]),
];

/// Bounds the nesting of braces, on which `globset` recurses.
const MAX_GLOB_BYTES: usize = 4096;

/// Gathers the files behind one specifier.
///
/// Each method says whether the search is over. Neither a declaration nor a deleted file ends it:
/// the code that the one describes, and the file that took the other's place, matter too.
pub(super) struct Probe<'a> {
    tree: &'a Tree,
    pub found: Vec<FileId>,
    /// Whether a file's twins for other platforms count even when it exists itself.
    pub platforms: bool,
    buffer: String,
}

impl<'a> Probe<'a> {
    pub fn new(tree: &'a Tree) -> Self {
        Self { tree, found: Vec::new(), platforms: false, buffer: String::new() }
    }

    pub fn file(&mut self, path: &str) -> bool {
        let mut done = self.any(path, &[""]);
        for (written, meant) in WRITTEN_FOR {
            if let Some(stem) = path.strip_suffix(written) {
                done |= self.any(stem, meant);
            }
        }
        // An extensionless script beside `name.js` must not hide it.
        if done && path.rsplit('/').next().is_some_and(|name| name.contains('.')) {
            return true;
        }
        if self.platforms {
            self.any(path, &PLATFORMS);
        }
        IMPLIED.iter().any(|group| self.any(path, group)) || done
    }

    pub fn index(&mut self, folder: &str) -> bool {
        self.file(&child(folder, "index"))
    }

    fn any(&mut self, stem: &str, endings: &[&str]) -> bool {
        let mut done = false;
        self.buffer.clear();
        self.buffer.push_str(stem);
        for ending in endings {
            self.buffer.truncate(stem.len());
            self.buffer.push_str(ending);
            if let Some(file) = self.tree.find(&self.buffer) {
                self.found.push(file);
                done |= !self.tree.is_ghost(file) && !is_declaration(&self.buffer);
            }
        }
        done
    }
}

pub(super) fn is_declaration(path: &str) -> bool {
    [".d.ts", ".d.mts", ".d.cts"].iter().any(|ending| path.ends_with(ending))
}

pub(super) fn is_relative(specifier: &str) -> bool {
    matches!(specifier.split(['/', '\\']).next(), Some("." | ".."))
}

/// The path that `relative` names from `folder`, unless it is absolute or outside the root.
pub(super) fn join(folder: &str, relative: &str) -> Option<String> {
    let mut path = String::with_capacity(folder.len() + relative.len() + 1);
    path.push_str(folder);
    RepoPath::push(&mut path, relative).then_some(path)
}

pub(super) fn child(folder: &str, name: &str) -> String {
    if folder.is_empty() { name.to_owned() } else { [folder, name].join("/") }
}

/// Compile it in a `GlobSet`, which gives an error where `compile_matcher` panics.
pub(super) fn glob(pattern: &str) -> Option<Glob> {
    let pattern = Some(pattern).filter(|it| it.len() <= MAX_GLOB_BYTES)?;
    GlobBuilder::new(pattern).literal_separator(true).build().ok()
}
