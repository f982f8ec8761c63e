//! Which inputs differ today from what a run found, and which files may use them.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::rc::Rc;

use knockon_model::{FileId, Input, InputKind, InputValue, RepoPath, RunNumber};
use memchr::memmem;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::differences::ChangeContext;
use crate::file_role::{FileRole, LOCKFILE, module_name};
use crate::imports::ChangedFiles;
use crate::reason::Reason;

pub(crate) struct InputChanges<'a> {
    context: ChangeContext<'a>,
    /// The files that some run saw its tests write.
    outputs: BTreeSet<&'a Input>,
    /// Under each label, the newest run that recorded its environment.
    newest: FxHashMap<&'a str, RunNumber>,
    changed: RefCell<FxHashMap<RunNumber, Rc<[&'a Input]>>>,
    users: RefCell<FxHashMap<(&'a Input, Spelling), Users>>,
}

/// The files that hold the name of an input.
type Users = Rc<[FileId]>;

/// How a file may spell the name of a variable.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Spelling {
    Exact,
    /// As its words, apart and in any case. Settings libraries make `APP_DEBUG` of `app_` and `debug`.
    Words,
}

impl<'a> InputChanges<'a> {
    pub fn new(context: ChangeContext<'a>) -> Self {
        let evidence = context.evidence;
        let outputs = evidence
            .inputs
            .iter()
            .filter(|(_, all)| all.iter().any(|it| matches!(it.value, InputValue::Written(_))));
        let mut runs: Vec<_> =
            evidence.runs.iter().filter(|(_, it)| it.has_inputs && !it.about.assumed).collect();
        runs.sort_by_key(|(number, _)| evidence.run_order(**number));
        Self {
            context,
            outputs: outputs.map(|(input, _)| input).collect(),
            newest: runs
                .into_iter()
                .map(|(number, run)| (run.about.label.as_str(), *number))
                .collect(),
            changed: RefCell::default(),
            users: RefCell::default(),
        }
    }

    /// Sorted.
    pub fn since(&self, run: RunNumber) -> Rc<[&'a Input]> {
        let ChangeContext { evidence, inputs, reports, .. } = self.context;
        let find = || {
            let all: BTreeSet<_> = evidence.inputs.keys().chain(inputs.keys()).collect();
            all.into_iter()
                .filter(|it| {
                    evidence.runs[&run].has_inputs
                        && !reports.contains(it.name.as_str())
                        && self.differs(it, run)
                })
                .collect()
        };
        self.changed.borrow_mut().entry(run).or_insert_with(find).clone()
    }

    fn differs(&self, input: &Input, run: RunNumber) -> bool {
        let ChangeContext { evidence, inputs, label, has_shell, project, .. } = self.context;
        let (recorded, seen) = (&evidence.runs[&run], evidence.input(input, run));
        let here = inputs.get(input).copied().unwrap_or_default();
        let is_other = |today| match (seen, today) {
            // What tests write may differ each time, so it has changed only if no run left it so.
            (Some(InputValue::Written(_)), InputValue::Hash(hash)) => {
                evidence.inputs[input].iter().all(|it| it.value != InputValue::Written(hash))
            }
            (None | Some(InputValue::Written(_)), _) => false,
            (Some(seen), today) => seen != today,
        };
        // What a run records in full, it has found absent unless it says otherwise.
        let is_new = |today| seen.is_none() && today != InputValue::Absent;
        let is_about_to_run = label == Some(&recorded.about.label);
        // A job that only merges the runs of other machines has none of what they ran with.
        let is_far = recorded.is_imported && !is_about_to_run;
        match input.kind {
            InputKind::Link => is_other(here) || is_new(here),
            InputKind::Executable => cfg!(unix) && (is_other(here) || is_new(here)),
            // The command may yet install them, and pytest's plugin compares them then.
            InputKind::Packages => {
                is_other(here) && !(recorded.is_imported && here == InputValue::Absent)
            }
            InputKind::Listing => is_other(here) && !is_far,
            InputKind::Package => false,
            InputKind::File => {
                let ignored = project.files.ignored();
                let is_listed = ignored.binary_search_by(|it| it.as_str().cmp(&input.name)).is_ok();
                let has_appeared = is_new(here) && !recorded.about.assumed && !is_far && is_listed;
                !project.files.settings().excludes(&input.name)
                    && ((is_other(here) && !(is_far && here == InputValue::Absent))
                        || (has_appeared && !self.outputs.contains(input)))
            }
            InputKind::Variable | InputKind::Program if is_far || recorded.about.assumed => false,
            InputKind::Variable | InputKind::Program => {
                // A server's environment is not the shell's, and a label names one of its own.
                let is_here = is_about_to_run || (has_shell && recorded.about.label.is_empty());
                let newest = || evidence.input(input, *self.newest.get(&*recorded.about.label)?);
                let today = if is_here { Some(here) } else { newest() };
                match input.kind {
                    // A shell that lacks it, or has no environment activated, says nothing of it.
                    InputKind::Program => {
                        today.is_some_and(|it| it != InputValue::Absent && is_other(it))
                    }
                    _ => {
                        project.files.settings().compares_variable(&input.name)
                            && seen.unwrap_or_default() != today.unwrap_or_default()
                    }
                }
            }
        }
    }

    /// The project's files that count as changed, because they may use an input that has. With
    /// `is_traced`, only for what a trace cannot have shown.
    pub fn as_changed_files(&self, run: RunNumber, is_traced: bool) -> ChangedFiles {
        let ChangeContext { evidence, project, .. } = self.context;
        let mut files = ChangedFiles::new();
        for &input in self.since(run).iter() {
            let is_unseen = match input.kind {
                InputKind::Executable => {
                    let cause = Some(Reason::ModeChanged.into());
                    files.extend(project.tree().id(&input.name).map(|file| (file, cause)));
                    false
                }
                // Code may have asked whether it exists, which leaves no trace.
                InputKind::File if evidence.input(input, run).is_none() => true,
                InputKind::File => !is_traced && !self.outputs.contains(input),
                InputKind::Variable => !is_traced,
                _ => false,
            };
            if is_unseen {
                let cause = Some(Reason::MayUseInput(input.clone()).into());
                files.extend(
                    self.users(input, Spelling::Exact).iter().map(|file| (*file, cause.clone())),
                );
            }
        }
        files
    }

    /// A changed input that is named anywhere in the project.
    pub fn named(
        &self,
        run: RunNumber,
        kinds: &[InputKind],
        spelling: Spelling,
    ) -> Option<&'a Input> {
        let changed = self.since(run);
        let mut changed = changed
            .iter()
            .copied()
            .filter(|it| kinds.contains(&it.kind) && !self.outputs.contains(it));
        changed.find(|input| !self.users(input, spelling).is_empty())
    }

    /// A changed input that any test of a suite may use unseen.
    pub fn for_all(&self, run: RunNumber, suite: Option<usize>) -> Option<&'a Input> {
        let ChangeContext { evidence, project, .. } = self.context;
        let suite = suite.map(|at| &project.suites.suites[at]);
        self.since(run).iter().copied().find(|input| match input.kind {
            InputKind::Link => true,
            InputKind::Packages if !input.name.ends_with("node_modules") => true,
            InputKind::File if input.is_env_file() && !self.outputs.contains(input) => {
                let folder = knockon_model::path::parent(&input.name);
                (!evidence.saw_all_reads(run) || evidence.input(input, run).is_none())
                    && suite.is_none_or(|suite| {
                        suite.cwd.is_in(folder) || folder.starts_with(&*suite.cwd)
                    })
            }
            _ => suite.is_some_and(|suite| suite.runtime.contains(input)),
        })
    }

    /// The code and the configuration that hold its name.
    fn users(&self, input: &'a Input, spelling: Spelling) -> Users {
        let (files, tree) = (self.context.project.files, self.context.project.tree());
        let find = || {
            let path = RepoPath::parse(&input.name).filter(|_| input.kind == InputKind::File);
            let is_code = path
                .as_ref()
                .is_some_and(|it| matches!(FileRole::of(it, tree), FileRole::Source(_)));
            let lower = input.name.to_ascii_lowercase();
            let words: Vec<&str> = match (&path, spelling) {
                (Some(path), _) if is_code => vec![module_name(path)],
                (Some(path), _) => vec![path.name()],
                (None, Spelling::Exact) => vec![&input.name],
                (None, Spelling::Words) => {
                    lower.split("__").take(1).flat_map(|it| it.split('_')).collect()
                }
            };
            let holds = |text: &mut Vec<u8>, (file, user): (u32, &RepoPath)| {
                // Hidden files and folders are the settings of git, editors and CI.
                let is_hidden = user.starts_with('.') || user.contains("/.");
                let role = FileRole::of(user, tree);
                (!is_hidden && role != FileRole::Documentation).then_some(())?;
                // A lockfile reads no variable, and its checksums spell any short name.
                let is_lockfile = matches!(role, FileRole::Setup(_, LOCKFILE));
                (!is_lockfile || input.kind != InputKind::Variable).then_some(())?;
                // A Go file is part of its package without being named.
                let is_sibling = user.ends_with(".go")
                    && path
                        .as_ref()
                        .is_some_and(|it| it.ends_with(".go") && it.folder() == user.folder());
                files.read(user, text).ok()?;
                if spelling == Spelling::Words {
                    text.make_ascii_lowercase();
                }
                let is_whole_name = path.is_none() && spelling == Spelling::Exact;
                let has = |word: &&str| match is_whole_name {
                    true => has_name(text, word),
                    false => memmem::find(text, word.as_bytes()).is_some(),
                };
                (is_sibling || words.iter().all(has)).then_some(FileId(file))
            };
            let all = (0..tree.len() as u32).into_par_iter().zip(tree.paths());
            all.map_init(Vec::new, holds).flatten_iter().collect::<Vec<_>>().into()
        };
        self.users.borrow_mut().entry((input, spelling)).or_insert_with(find).clone()
    }
}

/// Whether the text has the name, and not only as a part of a longer word.
fn has_name(text: &[u8], name: &str) -> bool {
    let is_letter = |at: usize| text.get(at).is_some_and(u8::is_ascii_alphanumeric);
    memmem::find_iter(text, name.as_bytes())
        .any(|at| !is_letter(at.wrapping_sub(1)) && !is_letter(at + name.len()))
}

#[cfg(test)]
mod tests {
    use super::has_name;

    #[test]
    fn a_variable_is_not_named_by_a_longer_word() {
        assert!(has_name(b"CI", "CI") && has_name(b"PRECISE = env.CI;", "CI"));
        assert!(!has_name(b"PRECISE = CITY", "CI"));
    }
}
