//! `knockon artifacts generate`

use std::process::ExitCode;

use knockon_engine::Result;
use knockon_engine::ops::artifacts::{self, Format, GenerateInput, GenerateOptions};

use super::{Context, generation};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The files or folders to write about, each in a request of its own; `.` for the project
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<String>,
    /// What to write
    #[arg(long, short, value_name = "TEXT", allow_hyphen_values = true)]
    prompt: String,
    /// A kind of document, such as summary or test-plan [default: chosen from the prompt]
    #[arg(long = "type", short = 't', value_name = "TYPE", value_delimiter = ',')]
    types: Vec<String>,
    /// The documents' format [default: markdown]
    #[arg(long, value_parser = ["markdown", "json"], ignore_case = true)]
    format: Option<String>,
    /// Send only those of a folder's files that match
    #[arg(long, value_name = "GLOB")]
    include: Vec<String>,
    /// Send no file that matches
    #[arg(long, value_name = "GLOB")]
    exclude: Vec<String>,
    /// Send at most this many of a folder's files [default: 20]
    #[arg(long, value_name = "N")]
    max_files: Option<u32>,
    /// Send about this many tokens of context at most, in each request [default: 100000]
    #[arg(long, value_name = "N")]
    token_budget: Option<u32>,
    /// From 0 to 2 [default: the model's]
    #[arg(long, value_name = "N")]
    temperature: Option<f64>,
    /// The most tokens that the model may spend on an answer [default: the model's]
    #[arg(long, value_name = "N")]
    max_output_tokens: Option<u32>,
    #[command(flatten)]
    sending: generation::Sending,
}

pub fn run(context: &Context, args: Args) -> Result<ExitCode> {
    let options = GenerateOptions {
        max_file_size_kb: None,
        conflict_strategy: None,
        model: args.sending.model,
        temperature: args.temperature,
        format: args.format.filter(|it| it.eq_ignore_ascii_case("json")).map(|_| Format::Json),
        max_output_tokens: args.max_output_tokens,
        max_files_per_folder: args.max_files,
        token_budget: args.token_budget,
        include_globs: args.include,
        exclude_globs: args.exclude,
        dry_run: Some(args.sending.dry_run),
    };
    let input = GenerateInput {
        prompt: args.prompt,
        paths: args.paths,
        artifact_types: Some(args.types),
        options: Some(options),
        provider: args.sending.provider,
    };
    generation::run(context, artifacts::generate, input)
}
