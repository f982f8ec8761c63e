//! Makes a command that was meant for the project work on its copy, with the project's packages.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use knockon_model::Suites;
use knockon_runner::{Launch, runner_of};

/// Hooks set these for the project's own repository. Empty, they would be errors.
const GIT_VARIABLES: [&str; 4] = ["GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE"];

pub(crate) struct Environment {
    original: PathBuf,
    copy: PathBuf,
    /// Where a command of the user's runs, from the root.
    pub(super) folder: PathBuf,
    variables: RefCell<BTreeMap<OsString, OsString>>,
    /// For each launcher that was asked for its environment, whether it told.
    asked: RefCell<BTreeMap<Vec<OsString>, bool>>,
}

impl Environment {
    pub fn new(original: &Path, copy: &Path, suites: &Suites) -> Self {
        let of_runners = suites.suites.iter().flat_map(|suite| {
            runner_of(suite).variables_in_copy(&original.join(suite.cwd.as_str()))
        });
        let variables: BTreeMap<_, _> = of_runners.rev().collect();
        let folder =
            Some(crate::ops::run::plan::current_folder(original)).filter(|it| it.is_relative());
        Self {
            original: original.to_owned(),
            copy: copy.to_owned(),
            folder: folder.unwrap_or_default(),
            variables: RefCell::new(variables),
            asked: RefCell::default(),
        }
    }

    /// A launcher such as `poetry run` would make a new environment for the copy, or install the
    /// copy in the project's. So it is asked once for the project's, and then left out.
    pub(super) fn command(&self, words: &[OsString], folder: &Path) -> Vec<OsString> {
        let launcher = knockon_runner::pytest::environment_launcher(words);
        let ask = || {
            let told =
                knockon_runner::pytest::launched_variables(launcher, &self.original.join(folder));
            told.map(|variables| self.variables.borrow_mut().extend(variables)).is_some()
        };
        let is_known = !launcher.is_empty()
            && *self.asked.borrow_mut().entry(launcher.to_vec()).or_insert_with(ask);
        words[if is_known { launcher.len() } else { 0 }..].iter().map(|it| self.moved(it)).collect()
    }

    pub(super) fn apply(&self, launch: &mut Launch) {
        let own = self.variables.borrow().clone();
        let added = std::mem::take(&mut launch.env);
        let all: BTreeMap<_, _> = std::env::vars_os().chain(own.clone()).chain(added).collect();
        for (name, value) in
            all.into_iter().filter(|(name, _)| !GIT_VARIABLES.iter().any(|it| name == it))
        {
            // These name what is shared with the project on purpose.
            let is_shared =
                own.get(&name) == Some(&value) && name.to_string_lossy().starts_with("CARGO_");
            let value = if is_shared { value } else { self.moved(&value) };
            launch.env.push((name, value));
        }
    }

    /// `text` with each path into the project leading into the copy.
    fn moved(&self, text: &OsString) -> OsString {
        let moved = || Some(moved(text.to_str()?, self.original.to_str()?, self.copy.to_str()?));
        moved().map_or_else(|| text.clone(), Into::into)
    }
}

fn moved(text: &str, original: &str, copy: &str) -> String {
    let is_border = |letter: char| ":;,= \"'".contains(letter);
    let (mut result, mut done) = (String::new(), 0);
    for (at, _) in text.match_indices(original) {
        let rest = &text[at + original.len()..];
        let is_whole = text[..at].chars().next_back().is_none_or(is_border)
            && rest.chars().next().is_none_or(|it| is_border(it) || std::path::is_separator(it));
        // The temporary folder may be in the project, and environments are shared.
        let path = text[at..].split(is_border).next().unwrap_or_default();
        let is_kept = path.contains("knockon-copy-")
            || Path::new(path).ancestors().any(|it| it.join("pyvenv.cfg").exists());
        if is_whole && !is_kept {
            result.extend([&text[done..at], copy]);
            done = at + original.len();
        }
    }
    result + &text[done..]
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn only_paths_into_the_project_move() {
        let cases = [
            ("/work/shop", "/copy"),
            ("/usr/bin:/work/shop/src:/work/shop", "/usr/bin:/copy/src:/copy"),
            ("--rootdir=/work/shop", "--rootdir=/copy"),
            ("/work/shop2/src", "/work/shop2/src"),
            ("/old/work/shop", "/old/work/shop"),
            ("/work/shop/tmp/knockon-copy-1/a", "/work/shop/tmp/knockon-copy-1/a"),
        ];
        for (text, expected) in cases {
            assert_eq!(moved(text, "/work/shop", "/copy"), expected);
        }
    }

    proptest! {
        #[test]
        fn each_entry_of_a_list_moves_by_itself(entries in prop::collection::vec("(/p|/pp|/q|/é){1,3}", 1..5)) {
            let each: Vec<_> = entries.iter().map(|it| match Path::new(it).starts_with("/p") {
                true => it.replacen("/p", "/c", 1),
                false => it.clone(),
            }).collect();
            prop_assert_eq!(moved(&entries.join(":"), "/p", "/c"), each.join(":"));
        }
    }
}
