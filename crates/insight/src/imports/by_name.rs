//! How code uses a file that it does not import: it opens it, discovers it, or starts it.

use knockon_model::{FileId, Language, RepoPath};
use memchr::{memchr3_iter, memmem};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::loaded::LoadedFiles;
use crate::Project;
use crate::file_role::{FileRole, module_name, snapshot_owner};

const STARTS_PROGRAMS: [&str; 8] = [
    "subprocess",
    "runpy",
    "os.system",
    "pexpect",
    "child_process",
    "execa",
    "tinyexec",
    "os/exec",
];

const READS_FILES: [&str; 6] =
    ["readFile", "ReadFile", "read_to_string", "read_text", "read_bytes", "open("];

/// For each changed file that is not code, the loaded code with a string that ends in its name.
/// Test code also reads a document by naming its top folder, or a pattern such as `*.md`.
pub(crate) fn readers(
    project: Project<'_>,
    loaded: &LoadedFiles<'_>,
    changed: &[FileId],
) -> FxHashMap<FileId, Vec<FileId>> {
    let tree = project.tree();
    let mut found = FxHashMap::<_, Vec<_>>::default();
    // Each name's files, and whether it counts in test code alone.
    let mut names = FxHashMap::<Vec<u8>, Vec<(FileId, bool)>>::default();
    let mut gone = Vec::new();
    for &file in changed {
        let path = tree.path(file);
        let mut add = |name: &str, is_loose| {
            names.entry(name.as_bytes().to_owned()).or_default().push((file, is_loose));
        };
        match FileRole::of(path, tree) {
            FileRole::Documentation => {
                add(path.name(), false);
                path.extension().inspect(|extension| add(&format!("*.{extension}"), true));
                // Code may ask whether a page exists, by a name that it puts together.
                let is_gone = tree.is_ghost(file);
                path.split_once('/').inspect(|(top, _)| add(top, !is_gone));
                gone.extend(
                    path.split_once('/')
                        .filter(|_| is_gone)
                        .map(|(top, _)| (file, format!("{top}/"))),
                );
            }
            // Data that nothing imports widens the selection instead, unless it is excluded.
            FileRole::Data if loaded.contains(file) => add(path.name(), false),
            FileRole::Data
                if project.files.settings().excludes(path)
                    && snapshot_owner(path, tree).is_none() =>
            {
                add(path.name(), false)
            }
            FileRole::Data => {
                found.extend(snapshot_owner(path, tree).map(|test| (file, vec![test])))
            }
            _ => {}
        }
    }
    if names.is_empty() {
        return found;
    }
    let mut text = Vec::new();
    for (reader, path) in tree.iter() {
        let Some(language) = Language::of(path) else { continue };
        let is_test_code = project.suites.is_test_code(reader);
        if !(is_test_code || loaded.contains(reader))
            || project.files.read(path, &mut text).is_err()
        {
            continue;
        }
        for (file, _) in
            gone.iter().filter(|(_, top)| memmem::find(&text, top.as_bytes()).is_some())
        {
            found.entry(*file).or_default().push(reader);
        }
        let named: FxHashSet<_> = last_names(&text, language)
            .filter_map(|name| names.get_key_value(name))
            .map(|(name, _)| name)
            .collect();
        for &(file, is_loose) in named.into_iter().flat_map(|name| &names[name]) {
            if is_test_code || !is_loose {
                found.entry(file).or_default().push(reader);
            }
        }
    }
    found
}

/// The test code that reads files, by each part of the paths that it holds.
pub(crate) struct TextReaders(FxHashMap<Vec<u8>, Vec<FileId>>);

impl TextReaders {
    pub fn find(project: Project<'_>) -> Self {
        let (finders, tree) = (READS_FILES.map(memmem::Finder::new), project.tree());
        let parts = |text: &mut Vec<u8>, &file: &FileId| {
            Language::of(tree.path(file))?;
            project.files.read(tree.path(file), text).ok()?;
            finders.iter().find_map(|finder| finder.find(text))?;
            let lines = text.split(|byte| *byte == b'\n').map(<[u8]>::trim_ascii_start);
            let is_import = |line: &[u8]| {
                line.starts_with(b"import ")
                    || line.starts_with(b"} from ")
                    || memmem::find(line, b"require(").is_some()
                        && memmem::find(line, b"read").is_none()
            };
            let strings = lines
                .filter(|it| !is_import(it))
                .flat_map(|it| it.split(|byte| b"\"'`".contains(byte)).skip(1).step_by(2));
            let parts = strings.flat_map(|string| string.split(|byte| b"/\\".contains(byte)));
            Some((file, parts.map(<[u8]>::to_vec).collect::<FxHashSet<_>>()))
        };
        let found: Vec<_> =
            project.suites.test_code.par_iter().map_init(Vec::new, parts).flatten_iter().collect();
        let mut by_part = FxHashMap::<_, Vec<_>>::default();
        for (file, parts) in found {
            parts.into_iter().for_each(|part| by_part.entry(part).or_default().push(file));
        }
        Self(by_part)
    }

    /// Those that may read a source file as text: they name it, a folder above it, or its kind.
    pub fn of(&self, path: &RepoPath) -> Vec<FileId> {
        let pattern = format!("*.{}", path.extension().unwrap_or_default());
        let names = path.split('/').chain([pattern.as_str()]);
        names.filter_map(|name| self.0.get(name.as_bytes())).flatten().copied().collect()
    }
}

/// What stands before each quote, back to a quote or a slash.
fn last_names(text: &[u8], language: Language) -> impl Iterator<Item = &[u8]> {
    // Python has backticks only in prose.
    let third = if language == Language::Python { b'"' } else { b'`' };
    memchr3_iter(b'"', b'\'', third, text).filter_map(|end| {
        let before = text[..end].strip_suffix(b"/").unwrap_or(&text[..end]);
        before.rsplit(|byte| b"\"'`/\\\n".contains(byte)).next()
    })
}

/// The nearest loaded `__init__.py` above a module that no test imports and that is no program.
/// Such a module is there to be found by name, as plugins, migrations and commands are.
pub(crate) fn loading_package(
    project: Project<'_>,
    loaded: &LoadedFiles<'_>,
    file: FileId,
) -> Option<FileId> {
    let tree = project.tree();
    let path = tree.path(file);
    if !path.ends_with(".py") || path.name() == "__main__.py" || loaded.contains(file) {
        return None;
    }
    let mut inits = path.folders().filter_map(|folder| tree.id(&format!("{folder}/__init__.py")));
    let package = inits.find(|&init| loaded.contains(init))?;
    let is_program = || project.files.text(path).is_some_and(|text| text.contains("__main__"));
    (!project.suites.is_test_code(file) && !is_program()).then_some(package)
}

/// The test code that starts other programs.
#[derive(Default)]
pub(crate) struct Starters {
    all: Vec<FileId>,
    by_word: FxHashMap<Vec<u8>, Vec<FileId>>,
}

impl Starters {
    /// Whether a test may run this source file as a program.
    pub fn may_start(project: Project<'_>, loaded: &LoadedFiles<'_>, file: FileId) -> bool {
        let path = project.tree().path(file);
        let is_script = path.folder().split('/').any(|folder| folder == "scripts");
        !project.suites.is_test_code(file)
            && (is_command(path) || is_script || !loaded.contains(file))
    }

    pub fn find(project: Project<'_>) -> Self {
        let finders = STARTS_PROGRAMS.map(memmem::Finder::new);
        let (mut starters, mut text) = (Self::default(), Vec::new());
        for &file in &project.suites.test_code {
            let path = project.tree().path(file);
            if Language::of(path).is_some()
                && project.files.read(path, &mut text).is_ok()
                && finders.iter().any(|finder| finder.find(&text).is_some())
            {
                starters.all.push(file);
                let is_gap = |byte: &u8| {
                    byte.is_ascii() && !byte.is_ascii_alphanumeric() && !b"_-".contains(byte)
                };
                for word in text.split(is_gap).collect::<FxHashSet<_>>() {
                    starters.by_word.entry(word.to_owned()).or_default().push(file);
                }
            }
        }
        starters
    }

    /// Those that hold the program's name. A command is installed under any name, so it has all.
    pub fn of(&self, program: &RepoPath) -> Vec<FileId> {
        if is_command(program) {
            return self.all.clone();
        }
        self.by_word.get(module_name(program).as_bytes()).cloned().unwrap_or_default()
    }
}

fn is_command(path: &RepoPath) -> bool {
    matches!(module_name(path), "__main__" | "cli" | "bin")
        || path.name() == "main.go"
        || path.folder().rsplit('/').next() == Some("bin")
}
