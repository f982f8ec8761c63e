//! `manage.py test`, which writes JUnit XML through a subclass of the project's own test runner.

use super::plugin;
use crate::command::launch::Launch;
use crate::command::request::Request;
use crate::command::words::name;

/// The words that may come before `manage.py`. Any other, such as `docker` or `-I`, may put the
/// subclass out of reach, and Django would then not start.
const HARMLESS: [&str; 9] =
    ["py", "uv", "poetry", "pdm", "pipenv", "pixi", "coverage", "run", "-m"];

pub fn instrument(request: &Request, launch: &mut Launch) {
    let words: Vec<_> = request.command.iter().map(|word| word.to_string_lossy()).collect();
    let is_harmless = |word: &str| {
        HARMLESS.contains(&name(word)) || name(word).starts_with("python") || word.starts_with("-W")
    };
    let Some(at) = words.iter().position(|word| !is_harmless(word)) else { return };
    let is_django = ["manage.py", "django-admin", "django"].contains(&name(&words[at]));
    if !is_django || words.get(at + 1).is_none_or(|word| word != "test") {
        return;
    }
    if words.iter().any(|word| word.starts_with("--testrunner")) {
        return;
    }
    let report = request.scratch.join("django.xml");
    let option = format!("--testrunner={}.django_runner.Runner", plugin::MODULE);
    launch.command.insert(at + 2, option.into());
    launch.env.push(("KNOCKON_DJANGO_REPORT".into(), report.clone().into()));
    launch.results = Some(report);
}
