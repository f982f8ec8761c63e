//! The pytest plugin, which ships inside the binary, and how pytest comes to load it.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use knockon_model::{SHELL_VARIABLES, TestId};
use serde_json::json;

use crate::command::launch::Launch;
use crate::command::request::Request;

/// The name that `pytest -p` takes.
pub const MODULE: &str = "knockon_pytest";

/// The file in a run's scratch folder in which the plugin keeps what it has parsed. The next run
/// starts faster if it is given a copy.
pub const ANALYSES: &str = "python-analyses.json";

macro_rules! sources {
    ($($name:literal),*) => {
        &[$(($name, include_str!(concat!("knockon_pytest/", $name)))),*]
    };
}

const SOURCES: &[(&str, &str)] = sources!(
    "__init__.py",
    "collected.py",
    "checkouts.py",
    "copies.py",
    "django_runner.py",
    "failure.py",
    "faults.py",
    "hiding.py",
    "keeping.py",
    "masked_ids.py",
    "packages.py",
    "recorder.py",
    "redaction.py",
    "run_file.py",
    "selection.py",
    "session.py",
    "settings.py",
    "skips.py",
    "snapshots.py",
    "tracing/__init__.py",
    "tracing/actors.py",
    "tracing/analysis.py",
    "tracing/audit.py",
    "tracing/callbacks.py",
    "tracing/calls.py",
    "tracing/child/__init__.py",
    "tracing/child/sitecustomize.py",
    "tracing/children.py",
    "tracing/entries.py",
    "tracing/environment.py",
    "tracing/executable.py",
    "tracing/frames.py",
    "tracing/hooks.py",
    "tracing/inputs.py",
    "tracing/lazy.py",
    "tracing/leftovers.py",
    "tracing/ledger.py",
    "tracing/library_files.py",
    "tracing/modules.py",
    "tracing/monitoring.py",
    "tracing/native.py",
    "tracing/paths.py",
    "tracing/plain.py",
    "tracing/process.py",
    "tracing/report.py",
    "tracing/slot.py",
    "tracing/sources.py",
    "tracing/state.py",
    "tracing/syntax.py",
    "values.py"
);

/// Writes the plugin's package into `dir`, over an earlier copy.
pub fn write(dir: &Path) -> io::Result<()> {
    let package = dir.join(MODULE);
    fs::create_dir_all(package.join("tracing").join("child"))?;
    SOURCES.iter().try_for_each(|(name, source)| fs::write(package.join(name), source))
}

/// Makes any pytest that the command starts load the plugin, since make, tox or a script may start
/// one. Gives the folder that its run files go to.
pub(crate) fn attach(
    request: &Request,
    untraced: &[TestId],
    launch: &mut Launch,
) -> io::Result<PathBuf> {
    let (plugin, runs) = (request.scratch.join("plugin"), request.scratch.join("runs"));
    write(&plugin)?;
    fs::create_dir_all(&runs)?;
    launch.env.extend(environment(&plugin, &runs)?);
    launch.env.push(("KNOCKON_ROOT".into(), request.root.into()));
    launch.env.push(("KNOCKON_TRACE".into(), if request.coverage { "1" } else { "0" }.into()));
    let inherited = request.scratch.join("environment.json");
    let (lines, also) = super::coverage::excluded_lines(request.files, &request.folder());
    let mut settings = inherited_variables(request, launch);
    settings["analyses"] = json!(request.scratch.join(ANALYSES).to_str());
    let versions: Vec<_> = SOURCES.iter().map(|(_, it)| crc32fast::hash(it.as_bytes())).collect();
    settings["plugin"] = json!(versions);
    settings["untraced"] = json!(untraced);
    settings["exclude_lines"] = json!(lines);
    settings["exclude_also"] = json!(also);
    fs::write(&inherited, settings.to_string())?;
    launch.env.push(("KNOCKON_ENVIRONMENT".into(), inherited.into()));
    Ok(runs)
}

/// By these hashes the plugin tells which variables the command has set on its way to pytest.
fn inherited_variables(request: &Request, launch: &Launch) -> serde_json::Value {
    let hash = |(name, value): (OsString, OsString)| {
        (name.to_string_lossy().into_owned(), crc32fast::hash(value.as_encoded_bytes()))
    };
    let own = request.files.settings().tests.ignore_variables.patterns().iter();
    let added = launch.env.iter().filter_map(|(name, _)| name.to_str());
    let ignored =
        SHELL_VARIABLES.split_whitespace().chain(own.map(|it| it.text.as_str())).chain(added);
    json!({
        "hashes": env::vars_os().map(hash).collect::<BTreeMap<_, _>>(),
        "ignored": ignored.collect::<Vec<_>>(),
    })
}

/// The variables under which any pytest loads the plugin [written](write) to `plugin_dir`, and
/// leaves its run file in `run_dir`. Both paths are absolute.
///
/// This registers an entry point in `plugin_dir`. Were the plugin named in `PYTEST_PLUGINS`, a
/// script that sets its own `PYTHONPATH` would make pytest fail to start.
fn environment(plugin_dir: &Path, run_dir: &Path) -> io::Result<Vec<(OsString, OsString)>> {
    let version = env!("CARGO_PKG_VERSION");
    let about = plugin_dir.join(format!("knockon-{version}.dist-info"));
    fs::create_dir_all(&about)?;
    let metadata = format!("Metadata-Version: 2.1\nName: knockon\nVersion: {version}\n");
    fs::write(about.join("METADATA"), metadata)?;
    fs::write(about.join("entry_points.txt"), format!("[pytest11]\n{MODULE} = {MODULE}\n"))?;

    let inherited = |name| env::var_os(name).filter(|value| !value.is_empty());
    let mut path: Vec<PathBuf> = vec![plugin_dir.to_owned()];
    path.extend(inherited("PYTHONPATH").iter().flat_map(env::split_paths));
    let mut variables = vec![
        ("PYTHONPATH".into(), env::join_paths(path).map_err(io::Error::other)?),
        ("KNOCKON_RUN_DIR".into(), run_dir.into()),
        // A test may itself call `knockon run`, and that run is meant to be recorded.
        ("KNOCKON_INSIDE_PYTEST".into(), OsString::new()),
    ];
    if inherited("PYTEST_DISABLE_PLUGIN_AUTOLOAD").is_some() {
        let names: Vec<_> =
            inherited("PYTEST_PLUGINS").into_iter().chain([MODULE.into()]).collect();
        variables.push(("PYTEST_PLUGINS".into(), names.join(",".as_ref())));
    }
    Ok(variables)
}
