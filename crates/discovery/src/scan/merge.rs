//! Makes one entry of a server that was seen in several ways. Names never decide.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use url::Url;

use super::active::is_local;
use super::candidate::{Candidate, Origin, Route, settings};
use crate::config::Declaration;
use crate::machine::Instance;
use crate::{Launch, Target, evidence};

pub fn merge(declared: Vec<Declaration>, given: &[Target], seen: &[Instance]) -> Vec<Candidate> {
    let mut entries = Entries::default();
    for Declaration { declared, written, target, draws_on_project, .. } in declared {
        let origin = Origin::Declared {
            scope: declared.scope,
            disabled: declared.disabled,
            draws_on_project,
        };
        let entry = entries.add(&declared.name, Route { origin, target, written });
        let description = format!("declared for {} in {}", declared.client, declared.path);
        entry.add_evidence([evidence::DECLARED.seen(description)]);
        entry.server.declared.push(declared);
    }
    for target in given {
        let route =
            Route { origin: Origin::Given, target: Ok(target.clone()), written: target.clone() };
        let evidence = evidence::GIVEN.seen("named on the command line");
        entries.add(&name_of(target), route).add_evidence([evidence]);
    }
    let known = entries.all.len();
    for instance in seen {
        let mut matched = false;
        for entry in &mut entries.all[..known] {
            if entry.routes.iter().any(|route| is_instance(instance, route.known())) {
                add_instance(entry, instance);
                matched = true;
            }
        }
        if !matched && !instance.evidence.is_empty() {
            add_instance(entries.add_undeclared(instance), instance);
        }
    }
    entries.all
}

#[derive(Default)]
struct Entries {
    all: Vec<Candidate>,
    by_address: BTreeMap<Address, Vec<usize>>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Address {
    /// With the files that its relative words name: `node index.js` differs from folder to folder.
    Command(Vec<String>, Vec<PathBuf>),
    Url {
        url: String,
        sse: bool,
    },
}

impl Entries {
    fn add(&mut self, name: &str, route: Route) -> &mut Candidate {
        let mut address = Address::of(route.known());
        // A URL that the user gives says nothing of its transport.
        if let (Origin::Given, Address::Url { url, .. }) = (route.origin, &address) {
            let as_sse = Address::Url { url: url.clone(), sse: true };
            if self.by_address.contains_key(&as_sse) {
                address = as_sse;
            }
        }
        let alike = self.by_address.entry(address).or_default();
        let fits = |index: &usize| self.all[*index].routes.iter().all(|it| agree(it, &route));
        let index = alike.iter().copied().find(fits).unwrap_or(self.all.len());
        if index == self.all.len() {
            alike.push(index);
            self.all.push(Candidate::new(name.to_owned(), Some(&route.written)));
        }
        self.all[index].routes.push(route);
        &mut self.all[index]
    }

    fn add_undeclared(&mut self, instance: &Instance) -> &mut Candidate {
        let Some(written) = instance.target.clone() else {
            return self.all.push_mut(Candidate::new(instance.name.clone(), None));
        };
        let origin = if instance.container.is_some() { Origin::Container } else { Origin::Seen };
        let mut target = written.clone();
        if let Target::Launch(launch) = &mut target {
            launch.cwd.clone_from(&instance.cwd);
        }
        self.add(&instance.name, Route { origin, target: Ok(target), written })
    }
}

impl Address {
    fn of(target: &Target) -> Self {
        match target {
            Target::Launch(launch) => {
                let words: Vec<_> = [&launch.command].into_iter().chain(&launch.args).collect();
                let files = words.iter().filter_map(|word| relative_file(word, launch)).collect();
                Self::Command(words.into_iter().cloned().collect(), files)
            }
            Target::Endpoint(it) => Self::Url { url: plain_url(&it.url), sse: it.sse },
        }
    }
}

/// A bare word is more often a package or a subcommand than the folder of the same name.
fn relative_file(word: &str, launch: &Launch) -> Option<PathBuf> {
    if word == "." || !word.contains(['.', '/', '\\']) || Path::new(word).has_root() {
        return None;
    }
    launch.cwd.as_deref().unwrap_or(Path::new(".")).join(word).canonicalize().ok()
}

fn plain_url(written: &str) -> String {
    let Ok(mut url) = Url::parse(written) else { return written.to_owned() };
    if is_local(written) && matches!(url.host_str(), Some("127.0.0.1" | "[::1]" | "0.0.0.0")) {
        let _ = url.set_host(Some("localhost"));
    }
    let path = url.path().trim_end_matches('/').to_owned();
    url.set_path(&path);
    url.set_fragment(None);
    url.into()
}

/// One program with two values for a variable is two servers, such as two accounts or databases.
/// So is `npm start` in two folders.
fn agree(one: &Route, other: &Route) -> bool {
    let others = settings(other.known());
    let same_values = settings(one.known()).iter().all(|(name, value)| {
        others.iter().all(|it| !it.0.eq_ignore_ascii_case(name) || it.1 == value)
    });
    same_values && own_folder(one).zip(own_folder(other)).is_none_or(|(one, other)| one == other)
}

/// The folder that an entry names for itself, and not the one that it gets by default.
fn own_folder(route: &Route) -> Option<&Path> {
    match (&route.written, route.known()) {
        (Target::Launch(written), Target::Launch(known)) if written.cwd.is_some() => {
            known.cwd.as_deref()
        }
        _ => None,
    }
}

fn is_instance(instance: &Instance, target: &Target) -> bool {
    match target {
        Target::Launch(launch) => instance.runs(launch),
        Target::Endpoint(endpoint) => instance.serves(&endpoint.url),
    }
}

fn add_instance(entry: &mut Candidate, instance: &Instance) {
    entry.server.pid = entry.server.pid.or(instance.pid);
    entry.add_evidence(instance.evidence.iter().cloned());
}

fn name_of(target: &Target) -> String {
    match target {
        Target::Launch(launch) => {
            launch.command.rsplit(['/', '\\']).next().unwrap_or_default().to_owned()
        }
        Target::Endpoint(endpoint) => Url::parse(&endpoint.url)
            .map(|url| url[url::Position::BeforeHost..url::Position::AfterPort].to_owned())
            .unwrap_or_default(),
    }
}
