//! The inputs as they are now: ignored files, variables, installed packages, links and modes.

mod files;
mod packages;

use std::collections::BTreeSet;
use std::path::Path;

use jiff::Timestamp;
use knockon_model::{
    Files, Input, InputKind, InputValue, Inputs, Language, RepoPath, Suites, Traces,
};
use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64;

pub(crate) use files::last_change;

use crate::Call;

/// At the top of a package, these ignored folders hold what builds and test runs write.
const OUTPUTS: [&str; 10] =
    ["build", "coverage", "dist", "htmlcov", "log", "logs", "out", "target", "tmp", "venv"];

impl Call<'_> {
    /// What git counts as content besides the files' text. Call it after taking their manifest.
    pub(crate) fn links_and_modes(&self, files: &dyn Files) -> Inputs {
        let links = files.links().iter().map(|path| InputKind::Link.of(path.as_str()));
        let mut inputs = self.values(links.collect());
        let executables = self.executables().into_iter();
        inputs.extend(
            executables.map(|it| (InputKind::Executable.of(it.as_str()), InputValue::Hash(1))),
        );
        inputs
    }

    /// Those, all that a test may use unseen, and the `others`.
    pub(crate) fn inputs<'i>(
        &self,
        files: &dyn Files,
        suites: &'i Suites,
        others: impl Iterator<Item = &'i Input>,
    ) -> Inputs {
        let names = std::env::vars_os().filter_map(|(name, _)| name.into_string().ok());
        let variables = names.filter(|name| files.settings().compares_variable(name));
        let named = suites.suites.iter().flat_map(|suite| &suite.runtime).chain(others);
        let named = named.filter(|it| {
            matches!(
                it.kind,
                InputKind::File | InputKind::Listing | InputKind::Packages | InputKind::Program
            )
        });
        let all = variables
            .map(|name| InputKind::Variable.of(name))
            .chain(ignored(files))
            .chain(named.cloned());
        let mut inputs = self.values(all.collect());
        inputs.append(&mut self.links_and_modes(files));
        inputs
    }

    /// The inputs of a command that found them as `before` at its `start`, and left the files as `after`.
    pub(crate) fn inputs_after_run(
        &self,
        mut before: Inputs,
        start: Timestamp,
        after: &dyn Files,
    ) -> Inputs {
        let packages = before
            .keys()
            .filter(|input| matches!(input.kind, InputKind::Packages | InputKind::Program))
            .cloned();
        let now = self.values(ignored(after).chain(packages).collect());
        let settled = now.into_iter().map(|(input, value)| {
            let value = match before.get(&input) {
                _ if input.kind != InputKind::File || !self.has_changed_since(&input, start) => {
                    value
                }
                Some(known) if input.is_env_file() && *known != value => InputValue::Unknown,
                // The command has generated it for the tests.
                _ if input.is_env_file() || Language::of(&input.name).is_some() => value,
                _ => written(value),
            };
            (input, value)
        });
        let settled: Vec<_> = settled.collect();
        before.retain(|input, _| input.kind != InputKind::File);
        before.extend(settled);
        before
    }

    /// The inputs that tests which began at `start` were seen to use.
    pub(crate) fn used_inputs(
        &self,
        traces: &[Traces],
        others: &[Input],
        start: Timestamp,
    ) -> Inputs {
        let used =
            traces.iter().flat_map(|it| &it.contexts).flat_map(|it| &it.inputs).chain(others);
        let used = used.filter(|it| !matches!(it.kind, InputKind::Variable | InputKind::Package));
        let mut inputs = self.values(used.cloned().collect());
        let own: BTreeSet<_> = traces.iter().flat_map(|it| &it.written).collect();
        for (input, value) in &mut inputs {
            *value = match input.kind {
                InputKind::File if own.contains(input) => written(*value),
                InputKind::File if self.has_changed_since(input, start) => InputValue::Unknown,
                InputKind::Listing if self.has_changed_since(input, start) => written(*value),
                _ => *value,
            };
        }
        inputs
    }

    fn values(&self, inputs: BTreeSet<Input>) -> Inputs {
        let root = self.workspace.root();
        inputs
            .into_par_iter()
            .map(|input| (value(root, &input), input))
            .map(|(value, input)| (input, value))
            .collect()
    }

    fn has_changed_since(&self, input: &Input, start: Timestamp) -> bool {
        let path = self.workspace.root().join(&input.name);
        let changed = match input.kind {
            InputKind::Listing => path
                .metadata()
                .and_then(|it| it.modified())
                .ok()
                .and_then(|it| Timestamp::try_from(it).ok())
                .map(Timestamp::as_nanosecond),
            _ => last_change(&path).map(i128::from),
        };
        changed.is_some_and(|at| at >= start.as_nanosecond())
    }
}

fn value(root: &Path, Input { kind, name }: &Input) -> InputValue {
    let path = root.join(name);
    let hash = match kind {
        InputKind::File if path.is_dir() => files::folder(&path),
        InputKind::File => files::file(&path),
        // Short, so that it tells little of a secret.
        InputKind::Variable => {
            std::env::var_os(name).map(|it| xxh3_64(it.as_encoded_bytes()) >> 32)
        }
        InputKind::Packages => packages::digest(root, &path),
        InputKind::Listing if files::is_bookkeeping(name) => Some(0),
        InputKind::Listing => files::listing(&path),
        InputKind::Program if name == "python" => packages::of_active_python(root),
        InputKind::Program => {
            which::which(name).ok().and_then(|it| Some(it.metadata().ok()?.len()))
        }
        InputKind::Link => std::fs::read_link(path)
            .ok()
            .map(|it| xxh3_64(it.to_string_lossy().replace('\\', "/").as_bytes())),
        InputKind::Executable | InputKind::Package => None,
    };
    hash.map_or(InputValue::Absent, InputValue::Hash)
}

fn written(value: InputValue) -> InputValue {
    InputValue::Written(if let InputValue::Hash(hash) = value { hash } else { 0 })
}

fn ignored(files: &dyn Files) -> impl Iterator<Item = Input> {
    let is_output = |path: &RepoPath| {
        let folder = RepoPath::from_normal(path.folder());
        let has = |name| folder.join(name).is_some_and(|it| files.tree().id(&it).is_some());
        let is_at_top = || {
            folder.is_root()
                || ["package.json", "pyproject.toml", "Cargo.toml"].into_iter().any(has)
        };
        knockon_insight::is_by_product(path) || (OUTPUTS.contains(&path.name()) && is_at_top())
    };
    let inputs = files
        .ignored()
        .iter()
        .filter(move |path| !is_output(path))
        .map(|it| (it, InputKind::File.of(it.as_str())));
    // Other hidden ones are the caches and settings of tools.
    inputs
        .filter(|(path, input)| input.is_env_file() || !path.name().starts_with('.'))
        .map(|(_, input)| input)
}
