//! By itself, Go counts a line as covered only if a test of its own package runs it.

use std::process::{Command, Stdio};

use knockon_model::{Files, RepoPath};

use crate::command::request::{Request, Start};
use crate::findings::upwards;

/// Before this version, `-coverpkg` links every package that it names into each test program.
const MEASURES_WITHOUT_LINKING: u32 = 20;
/// Signs of a package that does something when it is linked, or imports one that may.
const EFFECTS: [&str; 6] = ["func init(", "_ \"", "flag.", "\"image/", "\"crypto/", "\"expvar\""];

/// The flags that measure all of the module in each package's tests, if that changes no outcome.
pub fn across_packages(request: &Request, start: &Start) -> Option<Vec<String>> {
    let (files, tree) = (request.files, request.files.tree());
    let folder = start.folder.join(start.arguments.value(&["-C"]).unwrap_or("."))?;
    let (folder, name) = module_of(files, &folder)?;
    let manifest = files.text(&folder.join("go.mod")?)?;

    let paths = tree.below(&folder).map(|(_, path)| path);
    let sources: Vec<_> = paths.filter(|it| it.ends_with(".go")).collect();
    if sources.iter().all(|path| path.folder() == sources[0].folder()) {
        return Some(Vec::new());
    }
    let is_inert = || {
        let texts = sources.iter().filter(|it| !it.ends_with("_test.go")).map(|it| files.text(it));
        !manifest.contains("require")
            && texts.flatten().all(|text| !EFFECTS.iter().any(|sign| text.contains(sign)))
    };
    (minor_version(request, start)? >= MEASURES_WITHOUT_LINKING || is_inert())
        .then(|| vec![format!("-coverpkg={name}/...")])
}

/// The folder and the name of the module that holds `folder`.
pub fn module_of(files: &dyn Files, folder: &RepoPath) -> Option<(RepoPath, String)> {
    let (folder, manifest) =
        upwards(folder).find_map(|it| Some((it.clone(), files.text(&it.join("go.mod")?)?)))?;
    let name = manifest.lines().find_map(|line| line.trim().strip_prefix("module"))?;
    Some((folder, name.split_whitespace().next()?.trim_matches('"').to_owned()))
}

fn minor_version(request: &Request, start: &Start) -> Option<u32> {
    let mut go = Command::new(&start.program);
    go.args(["env", "GOVERSION"]).current_dir(request.cwd).stdin(Stdio::null());
    let printed = String::from_utf8(go.output().ok()?.stdout).ok()?;
    printed.split_once("go1.")?.1.split(|it: char| !it.is_ascii_digit()).next()?.parse().ok()
}
