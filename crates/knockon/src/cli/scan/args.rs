//! The arguments of `knockon scan`, and which of them go together.

use std::path::PathBuf;
use std::time::Duration;

use clap::ValueEnum;
use knockon_engine::ops::scan::{
    Active, Interrogation, Options, ProbeOptions, Source, given_command, given_url,
};
use knockon_engine::{Error, Result};

use crate::cli::one_of;

const TIMEOUT: Duration = Duration::from_secs(10);
const MOST_SECONDS: f64 = 3600.0;
const MOST_ITEMS: usize = 1000;

const FINDING: &str = "Finding (passive, both)";
const PROBING: &str = "Probing (active, both)";
const LISTING: &str = "Interrogating";

#[derive(Debug, clap::Args)]
pub struct Args {
    /// passive starts and contacts nothing; active tests each --url and --command; both also tests
    /// what was found
    #[arg(long, value_enum, default_value = "passive")]
    mode: Mode,
    /// [default: by the name of --output, else text]
    #[arg(long, value_enum)]
    pub format: Option<Format>,
    /// Write the report to this file
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,

    /// Where to look [default: everywhere]
    #[arg(long, value_name = "NAMES", value_delimiter = ',', value_parser = one_of(Source::ALL), help_heading = FINDING)]
    sources: Vec<Source>,
    /// Also read this configuration file, in any client's form
    #[arg(long, value_name = "FILE", help_heading = FINDING)]
    config: Vec<PathBuf>,
    /// Leave out, and do not probe, what is found with less confidence (0 to 1)
    #[arg(long, value_name = "N", help_heading = FINDING)]
    min_confidence: Option<f64>,

    /// Test this address
    #[arg(long, help_heading = PROBING)]
    url: Vec<String>,
    /// Send "Name: value" to the one --url
    #[arg(long, requires = "url", help_heading = PROBING)]
    header: Vec<String>,
    /// Start and test this program, given with its arguments as one word
    #[arg(long, help_heading = PROBING)]
    command: Vec<String>,
    /// Set this variable, or pass it on, for the one --command
    #[arg(long, value_name = "NAME[=VALUE]", requires = "command", help_heading = PROBING)]
    env: Vec<String>,
    /// Also start the commands that the project's own files declare
    #[arg(long, help_heading = PROBING)]
    trust_project: bool,
    /// Also contact the declared URLs on other machines
    #[arg(long, help_heading = PROBING)]
    remote: bool,
    /// For each server's handshake [default: 10]
    #[arg(long, value_name = "SECONDS", value_parser = seconds, help_heading = PROBING)]
    timeout: Option<Duration>,

    /// List each server's tools, resources, templates and prompts. No tool is called
    #[arg(long, help_heading = LISTING)]
    interrogate: bool,
    /// Do not list tools
    #[arg(long, requires = "interrogate", help_heading = LISTING)]
    no_tools: bool,
    /// Do not list resources
    #[arg(long, requires = "interrogate", help_heading = LISTING)]
    no_resources: bool,
    /// Do not list resource templates
    #[arg(long, requires = "interrogate", help_heading = LISTING)]
    no_templates: bool,
    /// Do not list prompts
    #[arg(long, requires = "interrogate", help_heading = LISTING)]
    no_prompts: bool,
    /// The most tools to list of a server [default: 1000]
    #[arg(long, value_name = "N", requires = "interrogate", help_heading = LISTING)]
    max_tools: Option<usize>,
    /// The most resources, and the most templates [default: 1000]
    #[arg(long, value_name = "N", requires = "interrogate", help_heading = LISTING)]
    max_resources: Option<usize>,
    /// The most prompts [default: 1000]
    #[arg(long, value_name = "N", requires = "interrogate", help_heading = LISTING)]
    max_prompts: Option<usize>,
    /// For all the lists of a server [default: as --timeout]
    #[arg(long, value_name = "SECONDS", value_parser = seconds, requires = "interrogate", help_heading = LISTING)]
    interrogation_timeout: Option<Duration>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
enum Mode {
    Passive,
    Active,
    Both,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Text,
    Json,
    Html,
    Csv,
}

impl Args {
    pub fn options(&self) -> Result<Options> {
        self.refuse_idle_flags()?;
        let sources = match self.mode {
            Mode::Active => Vec::new(),
            _ if self.sources.is_empty() => Source::ALL.into(),
            _ => self.sources.clone(),
        };
        if !self.config.is_empty() && !sources.contains(&Source::Config) {
            let message = "--config does nothing without the source `config`";
            return Err(Error::invalid_arguments(message, "add config to --sources"));
        }
        Ok(Options {
            sources,
            project: None,
            trust_project: self.trust_project,
            config_files: self.config.clone(),
            min_confidence: self.min_confidence.unwrap_or_default(),
            active: (self.mode != Mode::Passive).then(|| self.active()).transpose()?,
        })
    }

    fn refuse_idle_flags(&self) -> Result<()> {
        let flags = [
            (Mode::Passive, "--url", !self.url.is_empty()),
            (Mode::Passive, "--command", !self.command.is_empty()),
            (Mode::Passive, "--interrogate", self.interrogate),
            (Mode::Passive, "--remote", self.remote),
            (Mode::Passive, "--timeout", self.timeout.is_some()),
            (Mode::Active, "--sources", !self.sources.is_empty()),
            (Mode::Active, "--config", !self.config.is_empty()),
            (Mode::Active, "--min-confidence", self.min_confidence.is_some()),
            (Mode::Active, "--trust-project", self.trust_project),
        ];
        let idle = flags.iter().find(|(mode, _, given)| *mode == self.mode && *given);
        let (message, help) = match (self.mode, idle) {
            (Mode::Passive, Some((_, flag, _))) => (
                format!("{flag} does nothing in a passive scan, which starts and contacts nothing"),
                "add --mode active to test a --url or --command, or --mode both to test what is found",
            ),
            (_, Some((_, flag, _))) => (
                format!("{flag} does nothing with --mode active, which looks for no servers"),
                "use --mode both to find servers and test them",
            ),
            (Mode::Active, None) if self.url.is_empty() && self.command.is_empty() => (
                "--mode active has nothing to test".to_owned(),
                "give a --url or a --command, or use --mode both to test what is found",
            ),
            _ => return Ok(()),
        };
        Err(Error::invalid_arguments(message, help))
    }

    fn active(&self) -> Result<Active> {
        if self.url.len() > 1 && !self.header.is_empty()
            || self.command.len() > 1 && !self.env.is_empty()
        {
            let message = "--header and --env would give one server's credentials to several";
            let help = "scan each on its own, or declare them in a --config file";
            return Err(Error::invalid_arguments(message, help));
        }
        let urls = self.url.iter().map(|url| given_url(url, &self.header));
        let commands = self.command.iter().map(|line| given_command(line, &self.env));
        let refuse = |why| Error::invalid_arguments(why, "`knockon scan --help` shows its form");
        let given = urls.chain(commands).map(|it| it.map_err(refuse));
        let timeout = self.timeout.unwrap_or(TIMEOUT);
        let cap = |skip: bool, most: Option<usize>| (!skip).then(|| most.unwrap_or(MOST_ITEMS));
        let interrogation = self.interrogate.then(|| Interrogation {
            tools: cap(self.no_tools, self.max_tools),
            resources: cap(self.no_resources, self.max_resources),
            templates: cap(self.no_templates, self.max_resources),
            prompts: cap(self.no_prompts, self.max_prompts),
            timeout: self.interrogation_timeout.unwrap_or(timeout),
        });
        let probe = ProbeOptions { timeout, interrogation };
        Ok(Active { given: given.collect::<Result<_>>()?, remote: self.remote, probe })
    }
}

fn seconds(text: &str) -> std::result::Result<Duration, String> {
    let seconds = text.parse().ok().filter(|it| *it > 0.0 && *it <= MOST_SECONDS);
    let help = || format!("give a number of seconds above 0 and up to {MOST_SECONDS}, such as 2.5");
    seconds.map(Duration::from_secs_f64).ok_or_else(help)
}
