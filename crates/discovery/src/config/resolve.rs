//! Turns an entry as written into what its client would start or contact.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::Value;

use super::entry::{self, Entry};
use super::variables::Expander;
use super::{Origin, env_file};
use crate::{Endpoint, Launch, Scope, Target};

pub struct Resolved {
    /// Or what it lacks.
    pub target: Result<Target, String>,
    pub secrets: Vec<String>,
    pub draws_on_project: bool,
}

pub fn resolve(entry: &Entry, origin: Origin) -> Resolved {
    let mut expander = Expander::new(origin);
    expander.missing = entry.fault.map(str::to_owned);
    for key in ["oauth", "auth", "settings", "apiKey", "bearer_token"] {
        expander.secrets.consider_all(key, &entry.fields[key]);
    }
    let target = match &entry.target {
        Target::Launch(written) => {
            Target::Launch(launch(written, entry.fields, origin, &mut expander))
        }
        Target::Endpoint(written) => {
            Target::Endpoint(endpoint(written, entry.fields, origin, &mut expander))
        }
    };
    // An entry that the user keeps for one project, or names, was written with it in mind.
    let is_for_any_project =
        matches!(origin.scope, Scope::User | Scope::Machine) && origin.kept_for.is_none();
    Resolved {
        target: expander.missing.map_or(Ok(target), Err),
        secrets: expander.secrets.into_vec(),
        draws_on_project: expander.uses_project && is_for_any_project,
    }
}

fn launch<'a>(
    written: &'a Launch,
    fields: &Value,
    origin: Origin,
    expander: &mut Expander<'a>,
) -> Launch {
    let base = working_folder(origin);
    let mut env = BTreeMap::new();
    if let Some(path) = entry::text(&fields["envFile"]) {
        let path = expander.expand(&path);
        expander.uses_project |=
            origin.project().is_some() && expander.path(&path, None).is_relative();
        let path = expander.path(&path, origin.project().or(base));
        env.extend(env_file::parse(&expander.file(&path).unwrap_or_default()));
    }
    // Codex and Goose name the variables to pass on, and do without those that are not set.
    let passed =
        ["env_vars", "env_keys"].into_iter().filter_map(|key| fields[key].as_array()).flatten();
    for name in passed.filter_map(|item| item.as_str().or(item["name"].as_str())) {
        env.extend(expander.variable(name).map(|value| (name.to_owned(), value)));
    }
    env.extend(written.env.iter().map(|(name, value)| (name.clone(), expander.expand(value))));
    env.iter().for_each(|(name, value)| expander.secrets.consider(name, value));

    let mut command = expander.expand(&written.command);
    if command.starts_with('~') {
        command = expander.path(&command, None).display().to_string();
    }
    let cwd = written.cwd.as_ref().map(|cwd| expander.expand(&cwd.to_string_lossy()));
    let cwd = cwd.map(|cwd| expander.path(&cwd, base)).or(base.map(Path::to_owned));
    expander.own = Some(&written.env);
    let args = written.args.iter().map(|arg| expander.expand(arg)).collect();
    Launch { command, args, env, cwd }
}

/// `npx` and `python -m` run code from the folder that they start in, so the user's own servers
/// start in a project only if it is trusted.
fn working_folder(origin: Origin<'_>) -> Option<&Path> {
    let places = origin.places;
    let home = Some(places.home.as_path()).filter(|home| home.is_dir());
    match origin.scope {
        Scope::Project => places.project.as_deref(),
        Scope::Named => origin.kept_for,
        Scope::User | Scope::Machine => {
            origin.kept_for.or(places.project.as_deref().filter(|_| places.trust_project)).or(home)
        }
    }
}

fn endpoint(
    written: &Endpoint,
    fields: &Value,
    origin: Origin,
    expander: &mut Expander,
) -> Endpoint {
    let url = expander.expand(&written.url);
    let mut headers: BTreeMap<_, _> = written
        .headers
        .iter()
        .map(|(name, value)| (name.clone(), expander.expand(value)))
        .collect();
    for (header, name) in entry::map(&fields["env_http_headers"]) {
        headers.extend(expander.variable(&name).map(|value| (header, value)));
    }
    let token =
        entry::text(&fields["bearer_token_env_var"]).and_then(|name| expander.required(&name));
    if let Some(token) = token {
        headers.retain(|name, _| !name.eq_ignore_ascii_case("authorization"));
        headers.insert("Authorization".to_owned(), format!("Bearer {token}"));
    }
    headers.iter().for_each(|(name, value)| expander.secrets.consider(name, value));

    if expander.borrowed && origin.fence().is_some() {
        let why =
            "a project's file would send it your variables or files; --trust-project allows that";
        expander.missing = Some(why.to_owned());
    }
    if !url::Url::parse(&url).is_ok_and(|url| matches!(url.scheme(), "http" | "https")) {
        expander.lack::<()>("its address is not an http or https URL".to_owned());
    }
    Endpoint { url, headers, sse: written.sse }
}
