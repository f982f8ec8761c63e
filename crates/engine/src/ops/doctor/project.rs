//! The root, git, `knockon.toml`, and how much of the code is understood.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use knockon_model::text::count;
use knockon_model::{Language, SETTINGS_FILE, Settings};
use knockon_repo::{Checkout, Git, RepoError, config};

use super::{Diagnosis, Level};
use crate::Call;
use crate::included::only_included;
use crate::snapshot::Snapshot;

pub(super) fn root(call: Call<'_>, found: &mut Diagnosis) {
    let root = call.workspace.root().display();
    if call.workspace.is_marked() || Git::open(&call.workspace.root).is_some() {
        found.ok("root", root.to_string());
    } else {
        let message = format!("{root} has no repository, manifest or {SETTINGS_FILE}");
        found.add("root", Level::Note, message, "if the project is elsewhere, name it with --root");
    }
}

pub(super) fn git(call: Call<'_>, found: &mut Diagnosis) {
    if which::which("git").is_err() {
        return found.fail("git", RepoError::GitMissing);
    }
    let Some(git) = Git::open(&call.workspace.root) else {
        let message = "this is no git repository, so knockon cannot tell what changed";
        let fix = "run `git init`, or name the files: `knockon check PATH…`";
        return found.add("git", Level::Warning, message, fix);
    };
    let base = git.base(None, &|name| std::env::var(name).ok());
    match base.and_then(|base| git.changes_with(&base, &[]).map(|_| base)) {
        Ok(base) if base.commit.is_none() => {
            let message = "no commit comes before the change, so every file counts as added";
            found.add("git", Level::Note, message, "make a first commit");
        }
        Ok(base) => {
            found.ok("git", format!("changes count from {} ({})", base.reference, base.source));
        }
        Err(error) => found.fail("git", error),
    }
}

/// Where `knockon.toml` is broken, the defaults stand in for it.
pub(super) fn read(call: Call<'_>, found: &mut Diagnosis) -> (Settings, Option<Arc<Snapshot>>) {
    let root = &call.workspace.root;
    let loaded = call.workspace.settings();
    let settings = loaded.clone().unwrap_or_default();
    let checkout = Checkout::walk(root, settings.clone(), call.progress);
    let unmatched = loaded.and_then(|_| {
        let Ok(files) = &checkout else { return Ok(Vec::new()) };
        config::check_artifacts_root(files)?;
        Ok(config::audit(root, files)?)
    });
    match unmatched {
        Err(error) => found.fail("config", error),
        Ok(unmatched) if !unmatched.is_empty() => {
            found.warn("config", &unmatched, "correct that setting, or remove it");
        }
        Ok(_) if root.absolute(SETTINGS_FILE).exists() => {
            found.ok("config", format!("{SETTINGS_FILE} is valid"));
        }
        Ok(_) => found.ok("config", format!("no {SETTINGS_FILE}, so the defaults apply")),
    }
    match checkout.map_err(crate::Error::from).and_then(|checkout| call.snapshot_of(checkout)) {
        Ok(snapshot) => (settings, Some(Arc::new(snapshot))),
        Err(error) => {
            found.fail("files", error);
            ["languages", "imports", "runners"].into_iter().for_each(|it| found.unchecked(it));
            (settings, None)
        }
    }
}

pub(super) fn graph(whole: &Arc<Snapshot>, found: &mut Diagnosis) {
    let snapshot = only_included(whole.clone());
    let graph = &snapshot.graph;
    languages(&snapshot, found);
    if let Some(first) = graph.unresolved.first() {
        let message = format!(
            "{}, such as `{:.200}` at {}:{}",
            count(graph.unresolved.len(), "unresolved import"),
            first.specifier,
            first.from,
            first.line
        );
        let fix = "`knockon graph export` lists them; correct them, build what is generated, or \
            set `source_roots` in knockon.toml";
        found.add("imports", Level::Warning, message, fix);
    } else {
        found.ok("imports", "no unresolved import");
    }
    found.warn(
        "imports",
        &graph.warnings,
        "correct that file, or declare [[edges]] in knockon.toml",
    );
    if let Some(first) = graph.skipped.first() {
        let files = count(graph.skipped.len(), "skipped file");
        let message = format!("{files}, such as {}: {}", first.path, first.reason);
        let fix = "`knockon graph export` lists them; fix them, or `exclude` them in knockon.toml";
        found.add("files", Level::Warning, message, fix);
    } else {
        found.ok("files", format!("{}, none skipped", count(snapshot.files.tree().len(), "file")));
    }
}

fn languages(snapshot: &Snapshot, found: &mut Diagnosis) {
    let (mut read, mut unread) = (BTreeMap::new(), BTreeMap::new());
    for path in snapshot.files.tree().paths() {
        match (Language::of(path), path.extension()) {
            (Some(language), _) => *read.entry(format!("{language:?}")).or_default() += 1,
            (None, Some(extension)) if Language::is_other(path) => {
                *unread.entry(format!(".{}", extension.to_lowercase())).or_default() += 1;
            }
            _ => {}
        }
    }
    if read.is_empty() {
        let message = "no Python, JavaScript, TypeScript, Vue, Svelte, Rust or Go file was found";
        let fix = "check the root, .gitignore, and `include` and `exclude` in knockon.toml";
        found.add("languages", Level::Warning, message, fix);
    } else {
        found.ok("languages", tally(read));
    }
    if !unread.is_empty() {
        let message = format!("imports are not read in {}", tally(unread));
        let fix = "say what depends on such files with [[edges]] in knockon.toml";
        found.add("languages", Level::Note, message, fix);
    }
}

fn tally(counts: BTreeMap<String, usize>) -> String {
    let mut counts = Vec::from_iter(counts);
    counts.sort_by_key(|(_, files)| Reverse(*files));
    let parts = counts.iter().map(|(name, files)| count(*files, &format!("{name} file")));
    parts.collect::<Vec<_>>().join(", ")
}
