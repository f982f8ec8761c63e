//! What the terminal, the page and the table say alike.

use knockon_model::text::count;

use crate::{Declared, Problem, Scope, Server, Stats, Transport};

/// A tool, resource, template or prompt.
pub struct ListedItem<'a> {
    pub kind: &'static str,
    pub name: &'a str,
    /// Its parameters, with `?` after the optional ones, or its URI.
    pub signature: String,
    pub description: &'a str,
}

impl Server {
    pub fn status(&self) -> &'static str {
        if self.confirmed {
            "confirmed"
        } else if self.needs_login {
            "needs login"
        } else if self.probe_ms.is_some() {
            "not confirmed"
        } else if !self.declared.is_empty() && self.declared.iter().all(|it| it.disabled) {
            "disabled"
        } else if self.declared.is_empty() {
            "candidate"
        } else if self.pid.is_some() {
            "running"
        } else {
            "declared"
        }
    }

    /// Nothing but an open port speaks for it.
    pub fn is_bare_socket(&self) -> bool {
        let is_port = |kind| matches!(kind, "listening_socket" | "published_port");
        !self.needs_login && self.evidence.iter().all(|it| is_port(it.kind))
    }

    /// A cap left tools out of its list, though not out of their cost.
    pub fn has_unlisted_tools(&self) -> bool {
        self.description.truncated.iter().any(|list| list == "tools")
    }

    /// Its URL or its command line.
    pub fn address(&self) -> String {
        let quoted = |word: &String| {
            let is_plain = !word.is_empty() && !word.contains([' ', '\'', '"']);
            if is_plain { word.clone() } else { format!("'{}'", word.replace('\'', r"'\''")) }
        };
        let words: Vec<_> = self.command.iter().chain(&self.args).map(quoted).collect();
        self.url.clone().unwrap_or_else(|| words.join(" "))
    }

    /// `everything 2.0.0, protocol 2025-11-25`, once it has answered.
    pub fn identity(&self) -> Option<String> {
        let it = &self.description;
        let name = it.server_name.as_deref().unwrap_or("unnamed");
        let version = it.server_version.as_ref().map(|it| format!(" {it}")).unwrap_or_default();
        Some(format!("{name}{version}, protocol {}", it.protocol_version.as_ref()?))
    }

    /// How much it offers and what that costs, once it was interrogated.
    pub fn inventory(&self) -> Option<String> {
        let it = Some(&self.description).filter(|it| it.interrogation_attempted)?;
        let lists = [
            (it.tools.len(), "tool"),
            (it.resources.len(), "resource"),
            (it.resource_templates.len(), "template"),
            (it.prompts.len(), "prompt"),
        ];
        // An empty list may be one that was not asked for.
        let counts = lists.iter().filter(|list| list.0 > 0).map(|list| count(list.0, list.1));
        let counts = counts.collect::<Vec<_>>().join(", ");
        let mut parts = vec![if counts.is_empty() { "nothing listed".to_owned() } else { counts }];
        if let Some(cost) = it.context_cost.filter(|_| !it.tools.is_empty()) {
            let which = if self.has_unlisted_tools() { "all its" } else { "the" };
            parts.push(format!("{which} tools cost about {} tokens of context", cost.tokens));
        }
        if !it.truncated.is_empty() {
            parts.push(format!("cut short by a cap: {}", it.truncated.join(", ")));
        }
        Some(parts.join("; "))
    }

    pub fn offers(&self) -> Vec<ListedItem<'_>> {
        fn offer<'a>(
            kind: &'static str,
            name: &'a str,
            signature: String,
            description: &'a Option<String>,
        ) -> ListedItem<'a> {
            let description = description.as_deref().unwrap_or_default();
            ListedItem { kind, name, signature, description }
        }
        let it = &self.description;
        let tools = it.tools.iter().map(|tool| {
            let required = tool.required_parameters.iter().map(|name| (name, true));
            let optional = tool.optional_parameters.iter().map(|name| (name, false));
            offer("tool", &tool.name, parameters(required.chain(optional)), &tool.description)
        });
        let resources = it
            .resources
            .iter()
            .map(|it| offer("resource", &it.name, it.uri.clone(), &it.description));
        let templates = (it.resource_templates.iter())
            .map(|it| offer("template", &it.name, it.uri_template.clone(), &it.description));
        let prompts = it.prompts.iter().map(|prompt| {
            let arguments = prompt.arguments.iter().map(|it| (&it.name, it.required));
            offer("prompt", &prompt.name, parameters(arguments), &prompt.description)
        });
        tools.chain(resources).chain(templates).chain(prompts).collect()
    }

    /// The evidence that its declarations do not already state.
    pub fn signs(&self) -> Vec<&str> {
        let others = self.evidence.iter().filter(|it| it.kind != "config_declared");
        others.map(|it| it.description.as_str()).collect()
    }
}

fn parameters<'a>(all: impl Iterator<Item = (&'a String, bool)>) -> String {
    let marked = all.map(|(name, required)| format!("{name}{}", if required { "" } else { "?" }));
    format!("({})", marked.collect::<Vec<_>>().join(", "))
}

impl Transport {
    pub fn name(self) -> &'static str {
        match self {
            Self::Stdio => "stdio",
            Self::Http => "http",
            Self::Sse => "sse",
        }
    }
}

impl Declared {
    pub fn phrase(&self) -> String {
        let project = if self.scope == Scope::Project { ", by the project" } else { "" };
        let disabled = if self.disabled { ", disabled" } else { "" };
        format!("{} for {} in {}{project}{disabled}", self.name, self.client, self.path)
    }
}

impl Problem {
    pub fn phrase(&self) -> String {
        let place = self.path.as_ref().map(|path| format!("{path}: ")).unwrap_or_default();
        place + &self.message
    }
}

impl Stats {
    /// What was looked at, and how long it took.
    pub fn phrase(&self) -> String {
        let looked = self.sources.iter().map(|source| match *source {
            "config" => count(self.config_files, "configuration file"),
            "process" if self.processes == 1 => "1 process".to_owned(),
            "process" => format!("{} processes", self.processes),
            "network" => count(self.sockets, "socket"),
            _ => count(self.containers, "container"),
        });
        let mut sentences = Vec::new();
        if self.mode != "active" {
            let looked = looked.collect::<Vec<_>>().join(", ");
            sentences.push(format!("Looked at {looked} in {} ms.", self.passive_ms));
        }
        if self.mode != "passive" {
            let Self { probed, confirmed, active_ms, .. } = self;
            sentences.push(format!("Probed {probed} and confirmed {confirmed} in {active_ms} ms."));
        }
        if self.below_min_confidence > 0 {
            sentences.push(format!("Left out {} of low confidence.", self.below_min_confidence));
        }
        sentences.join(" ")
    }
}
