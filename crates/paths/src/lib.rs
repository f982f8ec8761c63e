//! Matches a path from a report or a traceback to a file of the project.
//!
//! A reported path and its file end alike. What comes before that shared end is an [`Anchor`]:
//! `/ci/app` stands for the root, say, or nothing stands for `packages/web`. This module lists the
//! files that a path could be; `election` picks one, or none, by how many paths share each anchor.

mod election;
mod installed;
mod reported_path;

use std::sync::OnceLock;

use knockon_model::{FileId, RepoPath, Tree};
use rustc_hash::FxHashMap;

use self::election::{Anchor, Candidate, FoundBy};
use self::installed::Installed;
use self::reported_path::ReportedPath;

/// Files that make their folder a package, which a tool may have been started in.
const MANIFESTS: [&str; 11] = [
    "package.json",
    "pyproject.toml",
    "setup.py",
    "setup.cfg",
    "requirements.txt",
    "Cargo.toml",
    "go.mod",
    "pom.xml",
    "build.gradle",
    "build.gradle.kts",
    "Dockerfile",
];

/// An ending that more files share says nothing, and listing them for each path is quadratic.
const MAX_NAMESAKES: usize = 256;

/// Finds project files by the paths that other programs, on any machine, give them.
pub struct PathMatcher<'a> {
    tree: &'a Tree,
    root: ReportedPath,
    /// Every file, sorted by its path read backwards.
    by_ending: OnceLock<Vec<FileId>>,
}

impl<'a> PathMatcher<'a> {
    /// `root` is the absolute path of the tree's root.
    pub fn new(tree: &'a Tree, root: &str) -> Self {
        Self { tree, root: ReportedPath::new(root), by_ending: OnceLock::new() }
    }

    /// The file that `reported` names; `None` if there is none, or if it could be several.
    /// `hints` are folders of the project that the path may be relative to, best first.
    pub fn find(&self, reported: &str, hints: &[&str]) -> Option<FileId> {
        self.find_all(&[reported], hints)[0]
    }

    /// [`find`](Self::find) for all the paths of one report, which explain each other.
    pub fn find_all(&self, reported: &[&str], hints: &[&str]) -> Vec<Option<FileId>> {
        // A path that is repeated has one vote.
        let spellings: Vec<_> = reported.iter().map(|path| ReportedPath::new(path)).collect();
        let mut paths = Vec::new();
        let mut places = FxHashMap::default();
        for path in &spellings {
            places.entry(path).or_insert_with(|| {
                paths.push(path);
                paths.len() - 1
            });
        }

        let mut folders: Vec<_> =
            hints.iter().copied().filter(|h| !["", "."].contains(h)).collect();
        folders.push("");
        let mut ballots: Vec<_> = paths.iter().map(|path| self.direct(path, &folders)).collect();
        let explained = |ballot: &Vec<Candidate>| ballot.iter().any(|c| c.anchor.prefix.is_empty());
        let open =
            |path: &ReportedPath| self.local(path).is_none() && installed::of(path).is_none();
        if paths.iter().zip(&ballots).any(|(path, ballot)| !explained(ballot) && open(path)) {
            for (path, ballot) in paths.iter().zip(&mut ballots).filter(|(path, _)| open(path)) {
                self.search(path, &folders, ballot);
            }
        }
        let winners = election::decide(&ballots, self.root.name());
        spellings.iter().map(|path| winners[places[path]]).collect()
    }

    /// The files that `path` names when read from one of `folders`.
    fn direct<'p>(&'p self, path: &'p ReportedPath, folders: &[&str]) -> Vec<Candidate<'p>> {
        let local = self.local(path);
        let file = local.and_then(|rest| self.lookup("", rest, path));
        let installed = installed::of(path);
        let file = file.or_else(|| match installed {
            Some(Installed::PythonPackage(module)) => self.own_module(module, path),
            _ => None,
        });
        if let Some(file) = file {
            let anchor = Anchor { prefix: self.root.key(self.root.text.len()), base: "" };
            return vec![Candidate::new(file, anchor, FoundBy::Certain)];
        }
        if local.is_some() || (installed.is_some() && path.is_absolute()) {
            return Vec::new();
        }

        let mut found: Vec<Candidate> = Vec::new();
        for cut in path.cuts() {
            let (prefix, rest) = path.text.split_at(cut);
            if cut > 0 && (installed.is_some() || !self.may_drop(path, prefix, rest)) {
                continue;
            }
            for (rank, folder) in folders.iter().enumerate() {
                let Some(file) = self.lookup(folder, rest, path) else { continue };
                if found.iter().all(|other| other.file != file) {
                    found.push(self.candidate(path, cut, file, FoundBy::Folder(rank)));
                }
            }
        }
        found
    }

    /// Adds the files in other folders that end as `path` does.
    fn search<'p>(
        &'p self,
        path: &'p ReportedPath,
        folders: &[&str],
        found: &mut Vec<Candidate<'p>>,
    ) {
        let ending = path.cuts().find_map(|cut| {
            let (prefix, rest) = path.text.split_at(cut);
            let files = self.ending_in(rest);
            (!files.is_empty() && (cut == 0 || self.may_drop(path, prefix, rest)))
                .then_some((cut, files))
        });
        let Some((cut, files)) = ending else { return };
        if cut > 0 && files.len() > MAX_NAMESAKES {
            return;
        }
        let rest = &path.text[cut..];
        // A report that lies in a package speaks of that package, but Java's span modules.
        let package = folders.iter().find(|folder| !path.is_jvm() && self.is_package(folder));
        let direct = found.len();
        for &file in files {
            let full = self.tree.path(file);
            let (base, end) = full.split_at(full.len() - rest.len());
            if (path.windows || end == rest)
                && (cut == 0 || self.is_package(base.trim_end_matches('/')))
                && package.is_none_or(|package| full.is_in(package))
                && found[..direct].iter().all(|other| other.file != file)
            {
                let rank = folders.iter().take_while(|folder| !full.is_in(folder)).count();
                found.push(self.candidate(path, cut, file, FoundBy::Search(rank)));
            }
        }
    }

    /// Whether `prefix` can stand for a folder that is outside the project.
    fn may_drop(&self, path: &ReportedPath, prefix: &str, rest: &str) -> bool {
        let is_above_root = || {
            let outer = self.root.text.strip_suffix(prefix.trim_end_matches('/'));
            outer.is_some_and(|outer| outer.ends_with('/'))
        };
        let climbs = || prefix.split_terminator('/').all(|part| part == "..");
        path.is_absolute()
            || path.text.ends_with(".go")
            || is_above_root()
            || (climbs() && !rest.starts_with("../"))
    }

    fn candidate<'p>(
        &'p self,
        path: &'p ReportedPath,
        cut: usize,
        file: FileId,
        found_by: FoundBy,
    ) -> Candidate<'p> {
        let full = self.tree.path(file);
        let pairs = path.text.rsplit('/').zip(full.rsplit('/'));
        let alike = pairs.take_while(|(ours, theirs)| path.same(ours, theirs));
        let (parts, bytes) =
            alike.fold((0, 0), |(parts, bytes), (part, _)| (parts + 1, bytes + part.len() + 1));
        let prefix_end = (path.text.len() + 1 - bytes).min(cut);
        let base = &full[..full.len().saturating_sub(bytes)];
        let anchor = Anchor { prefix: path.key(prefix_end), base };
        let doubtful = cut > 0 && self.is_doubtful(path, &path.text[..prefix_end], base, parts);
        let names_package = path.is_jvm() && cut == 0;
        Candidate { parts, doubtful, names_package, ..Candidate::new(file, anchor, found_by) }
    }

    /// Whether `prefix` may well be something else than another name of `base`.
    fn is_doubtful(&self, path: &ReportedPath, prefix: &str, base: &str, parts: usize) -> bool {
        let above: Vec<_> = prefix.rsplit('/').filter(|part| !part.is_empty()).collect();
        let Some(&last) = above.first() else { return false };
        // `/app`, `/usr/src/app` and `work/shop/shop` are where containers and CI put a checkout.
        let is_checkout = (path.is_absolute() && (above.len() == 1 || last == "app"))
            || above.get(1) == Some(&last)
            || last == self.root.name();
        if is_checkout {
            return false;
        }
        let is_module = prefix.split('/').next().is_some_and(|host| host.contains('.'))
            && !prefix.starts_with("..");
        if !path.is_absolute() && !is_module {
            return parts == 1 || last != "..";
        }
        // The path leads into one of the project's folders, to a file that is not there.
        let mut inner = above.iter().take(if base.is_empty() { 1 } else { 2 });
        inner.any(|part| self.tree.is_folder(part)) || (parts == 1 && !base.is_empty())
    }

    /// The source of `module`, if the project is what was installed.
    fn own_module(&self, module: &str, path: &ReportedPath) -> Option<FileId> {
        let mut sources = self.ending_in(module).iter().copied().filter(|&file| {
            let full = self.tree.path(file);
            let (base, end) = full.split_at(full.len() - module.len());
            let base = base.trim_end_matches('/');
            let (outer, name) = base.rsplit_once('/').unwrap_or(("", base));
            let project = if ["src", "lib", "python"].contains(&name) { outer } else { base };
            let is_built = MANIFESTS[1..4].iter().any(|name| self.has(project, name));
            path.same(end, module)
                && !self.has(base, "__init__.py")
                && (is_built || (project.is_empty() && module.contains('/')))
        });
        sources.next().filter(|_| sources.next().is_none())
    }

    /// What follows this machine's root in `path`.
    fn local<'p>(&self, path: &'p ReportedPath) -> Option<&'p str> {
        let root = self.root.text.trim_end_matches('/');
        let (start, rest) = path.text.split_at_checked(root.len())?;
        rest.strip_prefix('/').filter(|_| path.same(start, root))
    }

    fn lookup(&self, folder: &str, rest: &str, path: &ReportedPath) -> Option<FileId> {
        let mut full = folder.to_owned();
        if !RepoPath::push(&mut full, rest) {
            return None;
        }
        self.tree.find(&full).or_else(|| {
            let files = path.windows.then(|| self.ending_in(&full))?;
            // The shortest come first.
            let mut whole = files.iter().take_while(|&&f| self.tree.path(f).len() == full.len());
            whole.next().copied().filter(|_| whole.next().is_none())
        })
    }

    /// The files whose last parts are `ending`, in any letter case.
    fn ending_in(&self, ending: &str) -> &[FileId] {
        // The closing 0 sorts a whole path next to those that end in it, and before them.
        fn backwards(path: &str) -> impl Iterator<Item = u8> {
            let fold = |byte: u8| if byte == b'/' { 0 } else { byte.to_ascii_lowercase() };
            path.bytes().rev().map(fold).chain([0])
        }
        let key = |file: &FileId| backwards(self.tree.path(*file));
        let files = self.by_ending.get_or_init(|| {
            let mut files: Vec<_> = self.tree.iter().map(|(file, _)| file).collect();
            files.sort_unstable_by(|a, b| key(a).cmp(key(b)));
            files
        });
        let order = |file: &FileId| key(file).take(ending.len() + 1).cmp(backwards(ending));
        let files = &files[files.partition_point(|file| order(file).is_lt())..];
        &files[..files.partition_point(|file| order(file).is_eq())]
    }

    fn is_package(&self, folder: &str) -> bool {
        MANIFESTS.iter().any(|name| self.has(folder, name))
    }

    fn has(&self, folder: &str, name: &str) -> bool {
        self.tree.id(format!("{folder}/{name}").trim_start_matches('/')).is_some()
    }
}
