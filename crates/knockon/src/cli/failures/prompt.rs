//! `knockon failures prompt`

use knockon_engine::Result;
use knockon_engine::ops::failures::{PromptInput, PromptStyle, prompt};

use crate::cli::Context;
use crate::terminal::PLAIN;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The id of a failure or of a group, or its first letters
    id: String,
    /// What the prompt asks for, and how much evidence it holds
    #[arg(long, default_value = "detailed", ignore_case = true)]
    style: Style,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
#[value(rename_all = "snake_case")]
enum Style {
    Detailed,
    Concise,
    StepByStep,
    RootCause,
}

pub fn run(context: &Context, args: Args) -> Result<()> {
    let prompt_style = match args.style {
        Style::Detailed => PromptStyle::Detailed,
        Style::Concise => PromptStyle::Concise,
        Style::StepByStep => PromptStyle::StepByStep,
        Style::RootCause => PromptStyle::RootCause,
    };
    let input = PromptInput { failure_id: Some(args.id), group_id: None, prompt_style };
    let answer = context.ask(prompt, input)?;
    context.ui.show(&answer, |out| {
        answer.prompt.lines().for_each(|line| out.line(PLAIN, line.replace('\t', "    ")));
    })
}
