//! `knockon artifacts save`

use std::fs::File;
use std::io::{self, IsTerminal, Read};
use std::path::{Path, PathBuf};

use knockon_engine::ops::artifacts::{self, Format, MAX_DOCUMENT_BYTES, SaveInput};
use knockon_engine::{Error, Result};
use knockon_model::text;

use super::Context;
use super::text::done;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The file or folder that the document is about; `.` for the project
    path: String,
    /// The kind of document, such as summary or test-plan
    #[arg(long = "type", short = 't', value_name = "TYPE")]
    kind: String,
    /// Read the document from this file [default: standard input]
    #[arg(long, short)]
    file: Option<PathBuf>,
    /// The document's format [default: json for a .json file, else markdown]
    #[arg(long, value_parser = ["markdown", "json"], ignore_case = true)]
    format: Option<String>,
}

pub fn run(context: &Context, args: Args) -> Result<()> {
    let file = args.file.as_deref().filter(|file| *file != "-");
    let named = args.format.as_deref().or_else(|| file?.extension()?.to_str());
    let format = named.filter(|it| it.eq_ignore_ascii_case("json")).map(|_| Format::Json);
    let input = SaveInput { content: read(file)?, path: args.path, kind: args.kind, format };
    context.show(artifacts::save, input, |out, answer| {
        answer.artifacts.iter().for_each(|it| done(out, "Saved", it));
        out.warnings(&answer.warnings);
    })
}

fn read(file: Option<&Path>) -> Result<String> {
    let name = file.map_or_else(|| "standard input".to_owned(), |it| it.display().to_string());
    let refuse = |cause: String| {
        let help = "pipe the document in, or name it with --file, as text in UTF-8";
        Error::new("INVALID_ARTIFACT_CONTENT", format!("{name} {cause}"), help)
    };
    let (mut bytes, most) = (Vec::new(), MAX_DOCUMENT_BYTES + 1);
    match file {
        Some(file) => File::open(file).and_then(|it| it.take(most).read_to_end(&mut bytes)),
        None if io::stdin().is_terminal() => return Err(refuse("is a terminal".into())),
        None => io::stdin().take(most).read_to_end(&mut bytes),
    }
    .map_err(|error| refuse(format!("cannot be read: {error}")))?;
    if bytes.len() as u64 > MAX_DOCUMENT_BYTES {
        let message = format!("{name} is over the limit of {} MB", MAX_DOCUMENT_BYTES >> 20);
        return Err(Error::new("ARTIFACT_TOO_LARGE", message, "split or shorten it"));
    }
    let content = text::decode(&bytes);
    if content.contains(char::REPLACEMENT_CHARACTER) && str::from_utf8(&bytes).is_err() {
        return Err(refuse("is not UTF-8".into()));
    }
    Ok(content.into_owned())
}
