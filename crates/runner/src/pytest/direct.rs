//! Tells a command that starts pytest and nothing else from one that may do more.

use std::env;

use knockon_model::DirectCommand;

use super::environment;
use super::launcher::ENVIRONMENTS;
use crate::command::request::Request;
use crate::command::words::name;
use crate::installation;

/// These choose the environment that a command runs in.
const VARIABLES: [&str; 4] = ["VIRTUAL_ENV", "CONDA_PREFIX", "UV_PYTHON", "UV_PROJECT_ENVIRONMENT"];
/// These run a program in the environment as it is.
const INSTALL_NOTHING: [&str; 3] = ["poetry", "pdm", "pipenv"];

pub fn direct_command(request: &Request) -> Option<DirectCommand> {
    let words: Vec<_> = request.command.iter().map(|word| word.to_str()).collect::<Option<_>>()?;
    let is_managed =
        ENVIRONMENTS.iter().any(|(_, run)| run.split(' ').eq(words.iter().copied().take(2)));
    let rest = words.iter().copied().skip(if is_managed { 2 } else { 0 });
    let mut rest = rest.skip_while(|word| is_managed && word.starts_with('-'));
    match name(rest.next()?) {
        "pytest" | "py.test" => {}
        python if python.starts_with("python") || python.starts_with("pypy") => {
            let mut rest =
                rest.skip_while(|word| word.starts_with('-') && !["-m", "-c"].contains(word));
            (rest.next()? == "-m" && rest.next()? == "pytest").then_some(())?;
        }
        _ => return None,
    }

    let program = installation::find(words[0], request.cwd);
    let inside = program.as_ref().and_then(|it| it.strip_prefix(request.root).ok());
    let is_a_script = inside.is_some_and(|it| {
        request.files.tree().id(&it.to_string_lossy().replace('\\', "/")).is_some()
    });
    let is_a_shim = program.as_ref().is_some_and(|it| it.iter().any(|part| part == "shims"));
    let own = environment::of_project(request.root, request.cwd);
    let all = format!("{:?}", (&words, request.cwd, &program, own, VARIABLES.map(env::var_os)));
    let is_certain = !is_a_shim && (!is_managed || words[0] == "uv");
    (!is_a_script).then(|| DirectCommand {
        digest: is_certain.then(|| crc32fast::hash(all.as_bytes())),
        installs: is_managed && !INSTALL_NOTHING.contains(&words[0]),
    })
}
