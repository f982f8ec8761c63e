//! The targets that the user names. An error never quotes one, since it may hold a secret.

use reqwest::header::{HeaderName, HeaderValue};
use url::Url;

use crate::config::launch_of;
use crate::{Endpoint, Target};

/// `headers` are `Name: value`.
pub fn given_url(url: &str, headers: &[String]) -> Result<Target, &'static str> {
    let url = url.trim();
    if !Url::parse(url).is_ok_and(|url| matches!(url.scheme(), "http" | "https")) {
        return Err("a --url is not an http or https URL, such as http://localhost:3000/mcp");
    }
    let header = |line: &String| {
        let (name, value) =
            line.split_once(':').map(|(name, value)| (name.trim(), value.trim()))?;
        let valid = HeaderName::try_from(name).is_ok() && HeaderValue::try_from(value).is_ok();
        valid.then(|| (name.to_owned(), value.to_owned()))
    };
    let headers: Option<_> = headers.iter().map(header).collect();
    let headers = headers.ok_or("a --header is not of the form \"Name: value\"")?;
    Ok(Target::Endpoint(Endpoint { url: url.to_owned(), headers, sse: false }))
}

/// `variables` are `NAME=value`, or `NAME` for the value that it has here.
pub fn given_command(line: &str, variables: &[String]) -> Result<Target, &'static str> {
    // On Windows a backslash is part of a path.
    let line = if cfg!(windows) { line.replace('\\', r"\\") } else { line.to_owned() };
    let words = shlex::split(&line).ok_or("a --command has a quote that is never closed")?;
    let mut launch = launch_of(words);
    if launch.command.is_empty() {
        return Err("a --command is empty");
    }
    for variable in variables {
        let (name, value) = match variable.split_once('=') {
            Some(("", _)) => return Err("an --env has no name before its ="),
            Some((name, value)) => (name, Ok(value.to_owned())),
            None => (variable.as_str(), std::env::var(variable)),
        };
        let value = value.or(Err("an --env names a variable that is not set"))?;
        launch.env.insert(name.to_owned(), value);
    }
    Ok(Target::Launch(launch))
}
