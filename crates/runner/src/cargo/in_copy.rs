//! Lets a copy of a workspace use the dependencies that are built, and overwrite no build of the user's.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde::Deserialize;

use super::tracing::printed;

/// It starts rustc unchanged. Cargo names the builds of a workspace's own crates after their wrapper.
const PLAIN_WRAPPER: &str = "/usr/bin/env";

#[derive(Deserialize)]
struct Metadata {
    workspace_root: PathBuf,
    target_directory: PathBuf,
    /// Since Cargo 1.91.
    build_directory: Option<PathBuf>,
    packages: Vec<Package>,
}

#[derive(Deserialize)]
struct Package {
    manifest_path: PathBuf,
    dependencies: Vec<Dependency>,
}

#[derive(Deserialize)]
struct Dependency {
    path: Option<PathBuf>,
}

/// `cwd` is the suite's folder in the project itself.
pub fn variables(cwd: &Path) -> Vec<(OsString, OsString)> {
    let mut command = Command::new("cargo");
    command.args(["metadata", "--no-deps", "--offline", "--format-version=1"]);
    let metadata = printed(command, cwd).and_then(|it| serde_json::from_str::<Metadata>(&it).ok());
    // Whatever the user's settings say, nothing is then built in the user's folder.
    let target =
        metadata.as_ref().map_or("target".into(), |it| it.target_directory.join("knockon-copy"));
    let shared = metadata.filter(can_share).and_then(|it| it.build_directory);
    let wrapper = shared.as_ref().map(|_| ("RUSTC_WORKSPACE_WRAPPER", PLAIN_WRAPPER.into()));
    let folders =
        [("CARGO_BUILD_BUILD_DIR", shared.unwrap_or(target.clone())), ("CARGO_TARGET_DIR", target)];
    folders.into_iter().chain(wrapper).map(|(name, value)| (name.into(), value.into())).collect()
}

/// A local crate outside the workspace gets no wrapper, so its build would take the user's place.
fn can_share(metadata: &Metadata) -> bool {
    let is_member = |folder: &Path| {
        metadata.packages.iter().any(|it| it.manifest_path.parent() == Some(folder))
    };
    let mut local =
        metadata.packages.iter().flat_map(|it| &it.dependencies).flat_map(|it| &it.path);
    let settings = ["Cargo.toml", ".cargo/config.toml"].map(|name| {
        std::fs::read_to_string(metadata.workspace_root.join(name)).unwrap_or_default()
    });
    let replaces =
        |text: &String| ["[patch", "[replace", "paths"].iter().any(|it| text.contains(it));
    Path::new(PLAIN_WRAPPER).exists()
        && local.all(|it| is_member(it))
        && !settings.iter().any(replaces)
}
