//! Asking a model for documents about files, folders or the workspace.

use knockon_artifacts::prompt::{MAX_TYPES, Order};
use knockon_artifacts::provider::Provider;
use knockon_artifacts::{ArtifactType, Listing};
use knockon_model::Warning;
use knockon_secrets::redact_prose;
use schemars::JsonSchema;
use serde::Deserialize;

use super::generated::keep_first;
use super::jobs::{self, Job};
use super::{GenerateOptions, Generated};
use crate::{Call, Error, Result};

const MAX_TARGETS: usize = 200;
const MAX_PROMPT_BYTES: usize = 64 << 10;

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct GenerateInput {
    pub prompt: String,
    /// Files or folders; "." for the project
    pub paths: Vec<String>,
    /// Such as summary or test-plan. Default: chosen from the prompt
    pub artifact_types: Option<Vec<String>>,
    pub options: Option<GenerateOptions>,
    /// Only the command line may say where code is sent.
    #[serde(skip)]
    pub provider: Option<String>,
}

pub fn generate(call: Call<'_>, input: GenerateInput) -> Result<Generated> {
    let kind = |typed: &String| Ok(ArtifactType::parse(typed)?.to_string());
    let mut types: Vec<_> =
        input.artifact_types.iter().flatten().map(kind).collect::<Result<_>>()?;
    keep_first(&mut types);
    input.check_sizes(types.len())?;
    let mut targets: Vec<_> = input.paths.iter().map(|it| call.path(it)).collect::<Result<_>>()?;
    keep_first(&mut targets);
    let (options, settings) = (input.options.unwrap_or_default(), call.workspace.settings()?);
    options.limits(&settings.artifacts)?;
    // A tree that cannot take the documents should say so before they are paid for.
    let Listing { entries, mut warnings, .. } =
        call.artifact_tree(&settings).resolving(options.conflict_strategy).entries()?;
    // The prompt goes to the model, and into the index, which is committed.
    let prompt = redact_prose(&input.prompt, &[]).into_owned();
    if prompt != input.prompt {
        let message = "the prompt seems to hold a secret, which is neither sent nor recorded";
        warnings.push(Warning::new("secret_in_prompt", message));
    }

    let provider = Provider::from_environment(input.provider.as_deref())?;
    let order = Order { prompt, types, format: options.format.unwrap_or_default() };
    let job = |target| Job {
        target,
        order: order.clone(),
        options: options.clone(),
        model: options.model.clone(),
        replaces: Vec::new(),
    };
    let jobs: Vec<_> = targets.into_iter().map(job).collect();
    let answer = Generated { warnings, ..Generated::default() };
    jobs::run(call, &provider, &jobs, &entries, options.dry_run == Some(true), answer)
}

impl GenerateInput {
    fn check_sizes(&self, types: usize) -> Result<()> {
        let (message, help) = if self.prompt.trim().is_empty() {
            ("the prompt is empty".into(), "say what to write, such as \"Summarize this file\"")
        } else if self.prompt.len() > MAX_PROMPT_BYTES {
            (format!("the prompt is over the limit of {} KB", MAX_PROMPT_BYTES >> 10), "shorten it")
        } else if self.paths.is_empty() {
            ("no path is named".into(), "name a file or a folder, or `.` for the whole project")
        } else if self.paths.len() > MAX_TARGETS {
            (format!("more than {MAX_TARGETS} paths are named"), "name fewer, or their folder")
        } else if types > MAX_TYPES {
            (format!("more than {MAX_TYPES} types are named"), "ask for them in several calls")
        } else {
            return Ok(());
        };
        Err(Error::invalid_arguments(message, help))
    }
}
