//! A reason in words. Most finish a sentence that begins with the test or the file.

use std::fmt::{self, Display, Formatter};

use knockon_model::{Input, InputKind, RepoPath, SETTINGS_FILE};

use super::{Reason, UnknownReach, Use};

impl Display for Reason {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Changed => f.write_str("changed"),
            Self::Uses { how, via, origin, cause } => {
                write!(f, "{how} {via}")?;
                if via != origin {
                    write!(f, ", which depends on {origin}")?;
                }
                cause.iter().try_for_each(|cause| write!(f, ", which {cause}"))
            }
            Self::RunnerLoads { file, role, cause } if role.ends_with(file.name()) => {
                write!(f, "{file} {cause}")
            }
            Self::RunnerLoads { file, role, cause } => write!(f, "{file}, {role}, {cause}"),
            Self::UnknownReach { file, why, cause: None } => write!(f, "{file} {why}"),
            Self::UnknownReach { file, why, cause: Some(cause) } => {
                write!(f, "{file} {cause}, and {why}")
            }
            Self::DrivesBrowser { suite, changed } => {
                suite.iter().try_for_each(|suite| write!(f, "{suite} "))?;
                write!(f, "does not import what it tests, and {changed} changed")
            }
            Self::AlwaysRuns => write!(f, "always runs, by `tests.always` in {SETTINGS_FILE}"),
            Self::Checks { file, cause } => write!(f, "checks {file}, which {cause}"),

            Self::RunsEdit { file, function: Some(name), .. } => {
                write!(f, "runs {name}() in {file}")
            }
            Self::RunsEdit { file, line, function: None } => write!(f, "runs {file}:{line}"),
            Self::RanRemovedFunction(file) => write!(f, "ran a function that is gone from {file}"),
            Self::UsesDefinition { file, name } => match name.split_once('.') {
                // A member that is new or gone changes its class for all that use it.
                Some((class, member)) => {
                    write!(f, "uses {class}, whose {member} changed in {file}")
                }
                None => write!(f, "uses {name}, which changed in {file}"),
            },
            Self::RunsMention { file, line, cause } => write!(f, "{cause} (at {file}:{line})"),
            Self::UsesCachedFunction { file, name, cause } => {
                write!(f, "uses {name}() in {file}, which {cause}")
            }
            Self::NamesFile(file) => write!(f, "names {file}, or a folder above it"),
            Self::UsesPackage { name, manifest } => {
                write!(f, "depends on the package {name}, which changed in {manifest}")
            }
            Self::MayHaveOtherTests => f.write_str("is collected again, as it may have new tests"),
            Self::CollectedBeforeCrash => f.write_str("is collected again, as a later run crashed"),
            Self::LoadsModule(module) => {
                write!(f, "is collected again, to show that {module} can still be imported")
            }
            Self::BuildsWith(file) => write!(f, "is built again, as it depends on {file}"),
            Self::Loads { module, cause } => write!(f, "loads {module}, which {cause}"),
            Self::SharesState(cause) => write!(f, "may share state with a test that {cause}"),
            Self::RunsCodeIn { file, cause } => write!(f, "runs code in {file}, which {cause}"),
            Self::Opens(file) => write!(f, "opens {file}"),
            Self::ListsFolderOf(file) => write!(f, "lists a folder above {file}"),
            Self::MayLoad { module, cause } => write!(f, "may load {module}, which {cause}"),
            Self::StartsProcess(file) => write!(f, "starts a process that may use {file}"),
            Self::UsesFixture { name, cause } => {
                write!(f, "uses the fixture {name}, which {cause}")
            }
            Self::UsesLazyValue(cause) => {
                write!(f, "uses what was left by earlier code that {cause}")
            }
            Self::SharedCode(cause) => write!(f, "code that all the tests share {cause}"),
            Self::TopLevelCode { module, cause } => part_of(f, module, "top-level code", cause),
            Self::CachedFunction { module, cause } => {
                part_of(f, module, "a cached function", cause)
            }

            Self::UsesInput(input) => write!(f, "uses {}, which changed", InputName(input)),
            Self::MayUseInput(input) => write!(f, "may use {}, which changed", InputName(input)),
            Self::ModeChanged => f.write_str("has gained or lost its executable bit"),

            Self::SinceLastRun(cause) => write!(f, "{cause} (since its last run)"),
            Self::FileIsGone(file) => write!(f, "may have used {file}, which is gone"),
            Self::OtherPackages => f.write_str(
                "last ran with other packages installed, or other variables set by its command",
            ),
            Self::FailedLastTime => f.write_str("failed last time"),
            Self::SetsUpFixture { fixture, failed } => {
                write!(f, "sets up the fixture {fixture}, whose end may have failed {failed}")
            }
            Self::NoResult => f.write_str("has no recorded result"),
            Self::RanInPart => f.write_str("has run only in part"),
            Self::CutShort => f.write_str("last passed in an incomplete run"),
            Self::RanWithout { module, registry } => {
                write!(f, "last ran without importing {module}, which may add to {registry}")
            }
            Self::Shortened(option) => {
                write!(f, "last ran with {option}, which may skip a part of it")
            }
        }
    }
}

/// The module was just named, so a function of its own needs no path.
fn part_of(f: &mut Formatter<'_>, module: &RepoPath, part: &str, cause: &Reason) -> fmt::Result {
    match cause {
        Reason::RunsEdit { file, function: Some(name), .. } if file == module => {
            write!(f, "has {part} that runs {name}()")
        }
        Reason::Loads { .. } | Reason::UsesPackage { .. } => cause.fmt(f),
        _ => write!(f, "has {part} that {cause}"),
    }
}

pub(crate) struct InputName<'a>(pub &'a Input);

impl Display for InputName<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let what = match self.0.kind {
            InputKind::File | InputKind::Executable => "the file",
            InputKind::Variable => "the environment variable",
            InputKind::Packages => "the packages in",
            InputKind::Program => "the program",
            InputKind::Listing => "the list of files in the folder",
            InputKind::Link => "the link",
            InputKind::Package => "the package",
        };
        write!(f, "{what} {}", if self.0.name.is_empty() { "." } else { &self.0.name })
    }
}

impl Display for Use {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Imports => "imports",
            Self::Declared => "has an edge in knockon.toml to",
            Self::Names => "names",
            Self::MayImport => "may import",
            Self::MayLoad => "may load",
            Self::MayRead => "may read",
            Self::MayRun => "may run",
        })
    }
}

impl Display for UnknownReach {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Settings => "changed, and it decides which tests are selected",
            Self::Setup(what) => return write!(f, "is {what}"),
            Self::NotImported => "is imported by no test, so it may be loaded by name",
            Self::OtherLanguage => "is in a language whose imports knockon does not read",
            Self::Data => "is not code, so any test may read it",
            Self::RustForOthers => {
                "is part of a Rust crate, which tests in other languages may run"
            }
        })
    }
}
