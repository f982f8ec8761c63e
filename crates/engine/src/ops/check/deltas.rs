//! How today's files differ from the base, and from what each traced run saw.

use knockon_insight::{Delta, Difference, Edits, Recorded, Version};
use knockon_model::{ContentId, Files, Language, RepoPath, Shape, Status, TracedRun};
use knockon_repo::Git;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::survey::Survey;
use crate::{Call, Result};

/// A Python file that parses.
struct Source {
    text: String,
    shape: Shape,
}

type Sources<'a> = FxHashMap<&'a RepoPath, Source>;

/// The change from the base, and the traced runs with what has changed since each.
pub(super) fn of<'a>(call: Call<'_>, survey: &'a Survey) -> Result<(Delta, Vec<Recorded<'a>>)> {
    let Survey { traced, since_traced, changes, .. } = survey;
    if traced.runs.is_empty() {
        return Ok(Default::default());
    }
    let files = &*survey.snapshot.files;
    let modified = changes.iter().filter(|it| it.status == Status::Modified).map(|it| &it.path);
    let modified: Vec<_> = modified.collect();
    let now = today(files, modified.iter().copied().chain(since_traced.iter().flatten()));
    let base = at_base(call, survey, modified.iter().copied().filter(|it| now.contains_key(it)));
    let edits = |old: Option<Version<'_>>, path: &RepoPath| {
        let edits =
            old.zip(now.get(path)).and_then(|(old, new)| Edits::between(old, new.version()));
        edits.map_or(Difference::Rewritten, Difference::Within)
    };

    let mut change = Delta::new();
    for &file in &survey.changed {
        let path = files.tree().path(file);
        change.push(match modified.binary_search(&path) {
            Ok(_) => (file, edits(base.get(path).map(Source::version), path)),
            Err(_) => (file, Difference::Listed),
        });
    }
    change.sort_by_key(|(file, _)| *file);

    let mut runs = Vec::new();
    for (run, paths) in traced.runs.iter().zip(since_traced) {
        let mut since = Delta::new();
        for (path, file) in paths.iter().filter_map(|it| Some((it, files.tree().id(it)?))) {
            let Some(content) = run.manifest.get(path).filter(|_| !files.tree().is_ghost(file))
            else {
                since.push((file, Difference::Listed));
                continue;
            };
            let seen = base.get(path).filter(|it| ContentId::of(it.text.as_bytes()) == content);
            let stored = if now.contains_key(path) { traced.shape(content)? } else { None };
            let stored = stored.as_ref().map(|shape| Version { shape, text: None });
            since.push((file, edits(seen.map(Source::version).or(stored), path)));
        }
        runs.push(recorded(run, since));
    }
    Ok((change, runs))
}

fn recorded(run: &TracedRun, since: Delta) -> Recorded<'_> {
    let current = run.traces.tests.iter().filter(|test| run.current.contains(&test.id)).collect();
    Recorded { number: run.number, label: &run.run.label, traces: &run.traces, current, since }
}

fn today<'a>(files: &dyn Files, paths: impl Iterator<Item = &'a RepoPath>) -> Sources<'a> {
    let mut paths: Vec<_> = paths.filter(|it| Language::of(it) == Some(Language::Python)).collect();
    paths.sort_unstable();
    paths.dedup();
    let read = |path: &'a RepoPath| {
        let mut bytes = Vec::new();
        files.read(path, &mut bytes).ok()?;
        Some((path, Source::parse(bytes)?))
    };
    paths.into_par_iter().filter_map(read).collect()
}

/// A file that git cannot give counts as rewritten, which only selects more.
fn at_base<'a>(
    call: Call<'_>,
    survey: &Survey,
    paths: impl Iterator<Item = &'a RepoPath>,
) -> Sources<'a> {
    let paths: Vec<_> = paths.collect();
    let names: Vec<_> = paths.iter().copied().cloned().collect();
    let commit = survey.base.as_ref().and_then(|base| base.commit.as_deref());
    let contents = commit.and_then(|it| Git::open(&call.workspace.root)?.contents(it, &names).ok());
    let parse = |(path, bytes): (_, Option<_>)| Some((path, Source::parse(bytes?)?));
    paths.into_par_iter().zip(contents.unwrap_or_default()).filter_map(parse).collect()
}

impl Source {
    fn parse(bytes: Vec<u8>) -> Option<Self> {
        let shape = knockon_syntax::python_shape(&bytes)?;
        Some(Self { text: String::from_utf8(bytes).ok()?, shape })
    }

    fn version(&self) -> Version<'_> {
        Version { shape: &self.shape, text: Some(&self.text) }
    }
}
