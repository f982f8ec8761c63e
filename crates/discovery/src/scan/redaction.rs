//! Takes the secrets out of every text of a report. The patterns name each field, so that a new
//! one does not compile until it is handled.

use aho_corasick::{AhoCorasick, MatchKind};
use knockon_secrets::{is_secret_name, redact};
use serde_json::{Map, Value};

use super::credentials::{Credentials, is_secret_value};
use crate::{Description, Prompt, Report, Resource, ResourceTemplate, Server, Tool};

const MASK: &str = "[redacted]";

pub fn redact_report(report: &mut Report, credentials: &Credentials) {
    let redactor = Redactor::new(credentials.values());
    let Report { servers, collisions, errors, stats } = report;
    redactor.all(&mut stats.project);
    servers.iter_mut().for_each(|server| redactor.server(server));
    for collision in collisions {
        redactor.all(collision.servers.iter_mut().chain([&mut collision.tool]));
    }
    for problem in errors {
        redactor.all(problem.path.iter_mut().chain([&mut problem.message]));
    }
}

/// `None` if the secrets are too many to search for, and then every text is hidden.
struct Redactor(Option<AhoCorasick>);

impl Redactor {
    fn new<'a>(secrets: impl IntoIterator<Item = &'a String>) -> Self {
        Self(AhoCorasick::builder().match_kind(MatchKind::LeftmostLongest).build(secrets).ok())
    }

    fn server(&self, server: &mut Server) {
        let Server { name, command, args, url, not_probed, evidence, declared, errors, .. } =
            server;
        for at in (1..args.len()).rev() {
            if is_secret_value(&args[at - 1], &args[at]) {
                MASK.clone_into(&mut args[at]);
            }
        }
        self.all([name].into_iter().chain(command).chain(args).chain(url));
        self.all(errors.iter_mut().chain(not_probed));
        self.all(evidence.iter_mut().map(|it| &mut it.description));
        self.all(declared.iter_mut().flat_map(|it| [&mut it.name, &mut it.path]));
        self.description(&mut server.description);
    }

    fn description(&self, description: &mut Description) {
        let Description {
            server_name,
            server_version,
            protocol_version,
            capabilities,
            tools,
            resources,
            resource_templates,
            prompts,
            context_cost: _,
            truncated: _,
            interrogation_attempted: _,
            interrogation_successful: _,
        } = description;
        self.all([server_name, server_version, protocol_version].into_iter().flatten());
        self.object(capabilities, false);
        for Tool { name, description, input_schema, required_parameters, optional_parameters } in
            tools
        {
            self.all([name].into_iter().chain(description));
            self.all(required_parameters.iter_mut().chain(optional_parameters));
            self.object(input_schema, false);
        }
        for Resource { uri, name, description, mime_type } in resources {
            self.all([uri, name].into_iter().chain(description).chain(mime_type));
        }
        for ResourceTemplate { uri_template, name, description, mime_type, parameters } in
            resource_templates
        {
            self.all([uri_template, name].into_iter().chain(description).chain(mime_type));
            self.all(parameters);
        }
        for Prompt { name, description, arguments } in prompts {
            self.all([name].into_iter().chain(description));
            for argument in arguments {
                self.all([&mut argument.name].into_iter().chain(&mut argument.description));
            }
        }
    }

    /// `of_secret` says that this is the schema of a parameter such as `api_key`.
    fn object(&self, object: &mut Map<String, Value>, of_secret: bool) {
        for (key, mut value) in std::mem::take(object) {
            let is_sample = of_secret && matches!(key.as_str(), "default" | "const");
            self.value(&mut value, is_sample || is_secret_name(&key));
            object.insert(self.text(&key), value);
        }
    }

    fn value(&self, value: &mut Value, is_secret: bool) {
        match value {
            Value::String(text) if is_secret && !text.is_empty() => MASK.clone_into(text),
            Value::String(text) => *text = self.text(text),
            Value::Array(items) => items.iter_mut().for_each(|it| self.value(it, is_secret)),
            Value::Object(object) => self.object(object, is_secret),
            Value::Null | Value::Bool(_) | Value::Number(_) => {}
        }
    }

    fn all<'a>(&self, texts: impl IntoIterator<Item = &'a mut String>) {
        texts.into_iter().for_each(|text| *text = self.text(text));
    }

    /// Known values go first, since a pattern could take part of one and leave the rest.
    fn text(&self, text: &str) -> String {
        let Some(known) = &self.0 else { return MASK.to_owned() };
        let mut clean = String::new();
        known.replace_all_with(text, &mut clean, |_, _, clean| {
            clean.push_str(MASK);
            true
        });
        redact(&clean).into_owned()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::{Launch, Target};

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 64,
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn a_secret_from_an_argument_shows_in_no_other_text(
            secret in "K[0-9][a-zA-Z0-9]{18,30}",
            place in prop::sample::select(vec![
                "--key @@", "--api-key=@@", "-e ANY=@@", "--header X-Any:@@", "db://me:@@@host/a",
                "https://a.example/s/@@/mcp", "--to=https://a.example/?any=@@", "https://@@@a.example",
            ]),
            before in "\\PC{0,8}",
            after in "\\PC{0,8}",
        ) {
            let args = place.replacen("@@", &secret, 1).split(' ').map(str::to_owned).collect();
            let target = Target::Launch(Launch { args, ..Launch::default() });
            let redactor = Redactor::new(Credentials::of(&[], &[target], &[]).values());
            let shown = redactor.text(&format!("{before}{secret}{after}"));
            prop_assert!(!shown.contains(&secret), "{shown}");
        }
    }
}
