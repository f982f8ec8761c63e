//! `knockon serve`

use std::env;

use knockon_engine::{Answer, Error, Result, Workspace};
use schemars::JsonSchema;
use serde::Serialize;
use uuid::Uuid;

use crate::http::{self, Options};
use crate::terminal::{PLAIN, STRONG, Ui};

const TOKEN_VARIABLE: &str = "KNOCKON_TOKEN";

#[derive(Debug, clap::Args)]
#[command(after_help = "The bearer token is random, unless KNOCKON_TOKEN sets it.")]
pub struct Args {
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
    http::serve(workspace, options, |url| {
        ui.show(&Address { url, token: token.as_deref() }, |text| {
            let token = match (&chosen, &token) {
                (Some(_), _) => "as set by KNOCKON_TOKEN",
                (None, Some(random)) => random,
                (None, None) => "none",
            };
            text.add(PLAIN, "API    ").line(STRONG, url);
            text.line(PLAIN, format_args!("MCP    {url}/mcp"));
            text.line(PLAIN, format_args!("Token  {token}"));
        })
    })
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
