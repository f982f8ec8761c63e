//! What a runtime takes from the machine, where no trace shows it.

use knockon_model::{Input, InputKind, Suite};

use crate::findings::upwards;

/// The C library reads these.
const FOR_ALL: &str = "TZ LC_ALL";

/// Each list is of names with spaces between.
pub fn of(programs: &str, variables: &str) -> Vec<Input> {
    let variables = variables.split_whitespace().chain(FOR_ALL.split(' '));
    let programs = programs.split_whitespace().map(|name| InputKind::Program.of(name));
    programs.chain(variables.map(|name| InputKind::Variable.of(name))).collect()
}

pub fn node(suite: &Suite) -> Vec<Input> {
    let folders = upwards(&suite.cwd).filter_map(|folder| folder.join("node_modules"));
    let packages = folders.map(|folder| InputKind::Packages.of(folder.as_str()));
    of("node", "LANG NODE_ENV NODE_OPTIONS NODE_PATH").into_iter().chain(packages).collect()
}
