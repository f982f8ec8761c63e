//! `knockon serve`

use std::path::PathBuf;
use std::{env, io};

use knockon_engine::{Answer, Error, Result, Workspace};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use schemars::JsonSchema;
use serde::Serialize;
use uuid::Uuid;

use super::browser;
use crate::http::{self, Options, TOKEN_VARIABLE};
use crate::terminal::{PLAIN, STRONG, Text, Ui};

#[derive(Debug, clap::Args)]
#[command(after_help = "The bearer token is random, unless KNOCKON_TOKEN sets it.")]
pub struct Args {
    /// Show the dashboard in a browser: the program that BROWSER names, else the system's
    #[arg(long)]
    open: bool,
    /// The port, or 0 for any [default: the first free one of 6170 to 6179]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// Ask for no token, so that any program on this machine can use every route
    #[arg(long)]
    no_auth: bool,
    /// Stop when stdin closes, as it does when the program that started the server ends
    #[arg(long)]
    until_stdin_closes: bool,
}

#[derive(Serialize, JsonSchema)]
struct Address<'a> {
    url: &'a str,
    token: Option<&'a str>,
}

impl Answer for Address<'_> {}

pub fn run(workspace: Workspace, ui: Ui, args: Args) -> Result<()> {
    let chosen = if args.no_auth { None } else { chosen_token()? };
    let token = (!args.no_auth)
        .then(|| chosen.clone().unwrap_or_else(|| Uuid::new_v4().simple().to_string()));
    let options = Options {
        port: args.port,
        token: token.clone(),
        until_stdin_closes: args.until_stdin_closes,
    };
    let private_folder = args.open.then(|| private_folder(&workspace));
    let mut opened = None;
    http::serve(workspace, options, |url| {
        ui.show(&Address { url, token: token.as_deref() }, |text| {
            // A token that the user chose is theirs to keep off the screen.
            let printable = token.as_deref().filter(|_| chosen.is_none());
            text.add(PLAIN, "Page   ").line(STRONG, link(url, printable));
            let token = match (&chosen, &token) {
                (Some(_), _) => "as set by KNOCKON_TOKEN",
                (None, Some(random)) => random,
                (None, None) => "none",
            };
            text.line(PLAIN, format_args!("API    {url}"));
            text.line(PLAIN, format_args!("MCP    {url}/mcp"));
            text.line(PLAIN, format_args!("Token  {token}"));
        })?;
        if let Some(folder) = private_folder {
            let warn = move |error| warn_of_no_browser(ui, &error);
            opened = browser::open(&link(url, token.as_deref()), &folder, warn).map_err(warn).ok();
        }
        Ok(())
    })
}

/// A browser sends the fragment to no server.
fn link(url: &str, token: Option<&str>) -> String {
    match token {
        Some(token) => format!("{url}/#token={}", utf8_percent_encode(token, NON_ALPHANUMERIC)),
        None => format!("{url}/"),
    }
}

/// A browser that is a snap, as on Ubuntu, has a temporary folder of its own.
fn private_folder(workspace: &Workspace) -> PathBuf {
    let in_project = cfg!(target_os = "linux").then(|| workspace.create_state_folder().ok());
    in_project.flatten().unwrap_or_else(env::temp_dir)
}

fn warn_of_no_browser(ui: Ui, error: &io::Error) {
    let mut text = Text::default();
    text.line(PLAIN, format_args!("warning: no browser was opened: {error}"));
    text.line(PLAIN, "  help: open the printed address yourself, or set BROWSER to a program");
    ui.aside(&text);
}

fn chosen_token() -> Result<Option<String>> {
    let Some(value) = env::var_os(TOKEN_VARIABLE) else { return Ok(None) };
    // HTTP drops the space around a header's value, so it could never match.
    let token = value.to_string_lossy().trim().to_owned();
    let fault = if token.is_empty() {
        "is blank"
    } else if !token.bytes().all(|byte| matches!(byte, b' '..=b'~')) {
        "holds a character that is not printable ASCII"
    } else {
        return Ok(Some(token));
    };
    Err(Error::new(
        "INVALID_TOKEN",
        format!("{TOKEN_VARIABLE} {fault}"),
        "set it to a secret, unset it for a random token, or pass --no-auth for none",
    ))
}
