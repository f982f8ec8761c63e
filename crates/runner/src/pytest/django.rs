//! Where a Django project names its settings.

use knockon_model::RepoPath;

use super::config::Config;
use crate::findings::Findings;

const VARIABLE: &str = "DJANGO_SETTINGS_MODULE";

pub struct Django {
    /// A dotted module name.
    pub settings: String,
    /// False if only `manage.py` names the settings, which pytest does not run.
    pub is_known_to_pytest: bool,
}

pub fn detect(findings: &mut Findings, cwd: &RepoPath, config: &Config) -> Option<Django> {
    let from_env =
        config.list("env").iter().find_map(|entry| entry.split_once(VARIABLE)?.1.strip_prefix('='));
    let from_setting = config.list(VARIABLE).first().map(String::as_str);
    let configured = config.option("--ds").pop().or(from_env).or(from_setting).map(str::to_owned);
    let mut named_in = |name| settings_in(&findings.read(&cwd.join(name)?)?);
    let known =
        configured.or_else(|| named_in("conftest.py")).or_else(|| named_in("tests/conftest.py"));
    let is_known_to_pytest = known.is_some();
    let settings = known.or_else(|| named_in("manage.py")).or_else(|| named_in("src/manage.py"))?;
    Some(Django { settings, is_known_to_pytest })
}

/// The string that follows the variable's name, in `setdefault("…", "x")` or `["…"] = "x"`.
fn settings_in(source: &str) -> Option<String> {
    source.split(VARIABLE).skip(1).find_map(|after| {
        let mut pieces = after.split(['"', '\'']).skip(1);
        let (between, module) = (pieces.next()?, pieces.next()?);
        let is_assigned = between.chars().all(|c| c.is_whitespace() || ",]=".contains(c));
        let is_module = module.chars().all(|c| c.is_alphanumeric() || "._".contains(c));
        (is_assigned && is_module && !module.is_empty()).then(|| module.to_owned())
    })
}
