//! Whether knockon can work here, and what to do where it cannot. It is in no registry.
//!
//! No check returns an error: what goes wrong in one is a finding, and the others still run.

mod clients;
mod history;
mod project;
mod runners;

use knockon_artifacts::provider::Provider;
use knockon_model::{Settings, Warning};
use knockon_secrets::redact;
use schemars::JsonSchema;
use serde::Serialize;

use crate::{Answer, Call, Error, Result};

#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Diagnosis {
    pub problems: usize,
    pub warnings: usize,
    pub findings: Vec<Finding>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Finding {
    pub check: &'static str,
    pub level: Level,
    pub message: String,
    /// Absent only where all is well.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fix: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Ok,
    /// Something optional is not set up.
    Note,
    /// Answers are less complete than they could be.
    Warning,
    /// Some command will fail.
    Problem,
}

impl Answer for Diagnosis {
    const LISTS: &'static [&'static str] = &["findings"];
}

/// With `no_project`, the reason that there is none, only the machine is looked at.
pub fn diagnose(call: Call<'_>, no_project: Option<Error>) -> Result<Diagnosis> {
    let mut found = Diagnosis::default();
    let root = no_project.is_none().then(|| call.workspace.root());
    let settings = match no_project {
        Some(error) => {
            found.fail("root", error);
            Settings::default()
        }
        None => in_project(call, &mut found),
    };
    model(&settings, &mut found);
    clients::check(root, &mut found);
    Ok(found)
}

fn in_project(call: Call<'_>, found: &mut Diagnosis) -> Settings {
    project::root(call, found);
    project::git(call, found);
    let (settings, snapshot) = project::read(call, found);
    if let Some(snapshot) = &snapshot {
        project::graph(snapshot, found);
        runners::check(call, &snapshot.suites, found);
    }
    match (history::store(call, found), snapshot) {
        (true, Some(snapshot)) => history::evidence(call, &*snapshot.files, found),
        _ => found.unchecked("evidence"),
    }
    settings
}

/// Sends nothing, so it cannot tell whether a key is accepted.
fn model(settings: &Settings, found: &mut Diagnosis) {
    let described = Provider::from_environment(None).and_then(|provider| {
        provider.ready()?;
        let model = provider.model(None, settings.artifacts.model.as_deref())?;
        Ok(format!("{model} at {} is set up; no request was sent", provider.address()))
    });
    match described.map_err(Error::from) {
        Ok(message) => found.ok("model", message),
        Err(Error { code: "NO_API_KEY", message, help }) => {
            let message = format!("{message}, which only generating artifacts needs");
            found.add("model", Level::Note, message, help);
        }
        Err(error) => found.fail("model", error),
    }
}

impl Diagnosis {
    fn ok(&mut self, check: &'static str, message: impl AsRef<str>) {
        let message = redact(message.as_ref()).into_owned();
        self.findings.push(Finding { check, level: Level::Ok, message, fix: None });
    }

    fn add(
        &mut self,
        check: &'static str,
        level: Level,
        message: impl AsRef<str>,
        fix: impl Into<String>,
    ) {
        self.problems += usize::from(level == Level::Problem);
        self.warnings += usize::from(level == Level::Warning);
        let message = redact(message.as_ref()).into_owned();
        self.findings.push(Finding { check, level, message, fix: Some(fix.into()) });
    }

    fn fail(&mut self, check: &'static str, error: impl Into<Error>) {
        let Error { message, help, .. } = error.into();
        self.add(check, Level::Problem, message, help);
    }

    /// The first few of `warnings`.
    fn warn(&mut self, check: &'static str, warnings: &[Warning], fix: &str) {
        const SHOWN: usize = 5;
        for warning in warnings.iter().take(SHOWN) {
            self.add(check, Level::Warning, &warning.message, fix);
        }
        if let Some(more @ 1..) = warnings.len().checked_sub(SHOWN) {
            self.add(check, Level::Warning, format!("{more} more of this kind"), fix);
        }
    }

    fn unchecked(&mut self, check: &'static str) {
        self.add(
            check,
            Level::Warning,
            "not checked",
            "fix the problems above, and run `knockon doctor` again",
        );
    }
}
