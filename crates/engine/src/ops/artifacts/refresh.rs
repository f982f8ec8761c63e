//! Remaking stale documents, each with its own prompt.

use std::collections::BTreeMap;

use knockon_artifacts::prompt::{MAX_TYPES, Order};
use knockon_artifacts::provider::Provider;
use knockon_artifacts::{ArtifactType, Entry, Format};
use knockon_model::{Conflict, RepoPath};
use schemars::JsonSchema;
use serde::Deserialize;

use super::jobs::{self, Job};
use super::list::{check_is_known, is_at, with_states};
use super::{ArtifactRef, ArtifactState, GenerateOptions, Generated, LeftOut};
use crate::{Call, Error, Result};

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct RefreshInput {
    /// Only the stale artifacts at or below these paths
    pub paths: Vec<String>,
    /// Remake these, even if they are fresh
    pub artifact_ids: Vec<String>,
    /// Another model than each was made with
    pub model: Option<String>,
    /// Instead of `conflict` in knockon.toml
    pub conflict_strategy: Option<Conflict>,
    /// Only show what would be sent
    pub dry_run: bool,
    /// Only the command line may say where code is sent.
    #[serde(skip)]
    pub provider: Option<String>,
}

pub fn refresh(call: Call<'_>, input: RefreshInput) -> Result<Generated> {
    let tree = call.artifact_tree(&call.workspace.settings()?).resolving(input.conflict_strategy);
    let listing = tree.entries()?;
    let (entries, forced) = input.chosen(call, &listing.entries)?;
    let mut answer = Generated { warnings: listing.warnings, ..Generated::default() };
    let mut due = Vec::new();
    for (entry, artifact) in entries.iter().zip(with_states(call, &entries)?) {
        let is_forced = forced.contains(&entry.artifact_path);
        if (artifact.state == ArtifactState::Fresh || entry.superseded) && !is_forced {
            continue;
        }
        match job(entry, artifact.state, input.model.clone()) {
            Ok(job) if tree.keeps_versions() => {
                due.push((entry, Job { replaces: Vec::new(), ..job }));
            }
            Ok(job) => due.push((entry, job)),
            Err(error) if is_forced => {
                let message = format!("{} cannot be remade: {error}", entry.artifact_path);
                answer.fail(&entry.source_path, Error { message, ..error });
            }
            Err(Error { message, help, .. }) => {
                let (path, reason) = (entry.artifact_path.clone(), format!("{message}; {help}"));
                answer.skipped.push(LeftOut { path, reason });
            }
        }
    }
    if due.is_empty() {
        return answer.finish();
    }
    let provider = Provider::from_environment(input.provider.as_deref())?;
    // Such code may be meant to stay on the machine, and a default is no consent to send it.
    let was_private = |entry: &Entry| entry.options["provider"] == "openai";
    if provider.name() == "gemini" && input.provider.is_none() {
        for (entry, _) in due.extract_if(.., |(entry, _)| was_private(entry)) {
            let message =
                format!("{} was made by an OpenAI-compatible server", entry.artifact_path);
            let help = "pass --provider openai, or --provider gemini to send its source to Google";
            answer.fail(&entry.source_path, Error::new("PROVIDER_CHANGED", message, help));
        }
    }
    if due.is_empty() {
        return answer.finish();
    }
    for (entry, job) in &mut due {
        job.options.conflict_strategy = input.conflict_strategy;
        // One provider's model means nothing to another.
        if entry.options["provider"] != provider.name() {
            job.options.model = None;
        }
    }
    let jobs = merged(due.into_iter().map(|(_, job)| job));
    jobs::run(call, &provider, &jobs, &listing.entries, input.dry_run, answer)
}

impl RefreshInput {
    /// The entries to look at, and the paths of those among them that are named by id.
    fn chosen(&self, call: Call<'_>, all: &[Entry]) -> Result<(Vec<Entry>, Vec<RepoPath>)> {
        let by_id = |id: &String| {
            let wanted = ArtifactRef { artifact_id: Some(id.clone()), artifact_path: None };
            Ok(wanted.find(call, all)?.artifact_path.clone())
        };
        let forced: Vec<_> = self.artifact_ids.iter().map(by_id).collect::<Result<_>>()?;
        let paths: Vec<_> = self.paths.iter().map(|it| call.path(it)).collect::<Result<_>>()?;
        paths.iter().try_for_each(|path| check_is_known(call, all, path))?;
        let is_chosen = |entry: &&Entry| {
            (paths.is_empty() && forced.is_empty())
                || forced.contains(&entry.artifact_path)
                || paths.iter().any(|path| is_at(entry, path))
        };
        Ok((all.iter().filter(is_chosen).cloned().collect(), forced))
    }
}

fn job(entry: &Entry, state: ArtifactState, model: Option<String>) -> Result<Job> {
    let cannot = |why: &str, help: &str| Error::new("ARTIFACT_NOT_REFRESHABLE", why, help);
    let anew = "save or generate it anew";
    if state == ArtifactState::Orphaned {
        return Err(cannot("its source is gone", "`knockon artifacts clean` removes it"));
    }
    let prompt = entry.prompt.clone().filter(|prompt| !prompt.trim().is_empty());
    let prompt = prompt.ok_or_else(|| cannot("no prompt is recorded for it", anew))?;
    let mut options = GenerateOptions::from_recorded(&entry.options)
        .map_err(|error| cannot(&format!("its recorded options are not valid: {error}"), anew))?;
    let kind = ArtifactType::parse(&entry.kind)?.to_string();
    // The file keeps its name, so that decides.
    let is_json = entry.artifact_path.extension() == Some("json");
    options.format = is_json.then_some(Format::Json);
    options.model = model.clone().or(options.model);
    Ok(Job {
        target: entry.source_path.clone(),
        order: Order {
            prompt,
            types: vec![kind.clone()],
            format: options.format.unwrap_or_default(),
        },
        options,
        model,
        replaces: vec![(kind, entry.artifact_path.clone())],
    })
}

/// Documents that one request made are remade by one.
fn merged(jobs: impl Iterator<Item = Job>) -> Vec<Job> {
    let mut groups = BTreeMap::<_, Vec<Job>>::new();
    for mut job in jobs {
        let key = (job.target.clone(), job.order.prompt.clone(), format!("{:?}", job.options));
        let group = groups.entry(key).or_default();
        match group.last_mut().filter(|last| last.order.types.len() < MAX_TYPES) {
            Some(last) => {
                job.order.types.retain(|kind| !last.order.types.contains(kind));
                last.order.types.append(&mut job.order.types);
                last.replaces.append(&mut job.replaces);
            }
            None => group.push(job),
        }
    }
    groups.into_values().flatten().collect()
}
