//! The MCP clients as data: where each keeps its servers, and how it spells them.

mod places;
mod table;

pub use self::places::{Base, Os, Place, Places};
pub use self::table::{CLIENTS, CUSTOM};

#[derive(Debug)]
pub struct Client {
    pub id: &'static str,
    pub name: &'static str,
    /// Of each scope, the first that applies to a system is the one to write.
    pub files: &'static [File],
    /// The client is installed if one of these exists.
    pub markers: &'static [Place],
    pub spelling: FieldNames,
    pub switch: Switch,
    pub disable_lists: &'static [DisableList],
    pub variables: &'static [Syntax],
    /// A URL with no type means legacy SSE.
    pub untyped_is_sse: bool,
    /// It runs in a terminal, and starts its servers in the folder that it was started in.
    pub starts_in_project: bool,
    pub environment: Environment,
    /// Present if it has a hook that can keep its agent working.
    pub hooks: Option<Hooks>,
}

/// How a server gets the variables of the client's own environment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Environment {
    Inherited,
    /// Those that this field of the entry lists.
    Listed(&'static str),
    /// Those that the entry's own variables refer to, as `$NAME`.
    Referenced,
}

#[derive(Debug)]
pub struct Hooks {
    pub project_file: Place,
    pub user_file: Place,
    /// Leads to the list of the hooks that run as the agent stops.
    pub key: Key,
    pub layout: HookLayout,
    /// Of a hook's `timeout`.
    pub units_per_second: u64,
    /// It reads the first that exists.
    pub project_instructions: &'static [Place],
    pub user_instructions: &'static [Place],
    /// What the user must do before a new hook runs.
    pub note: Option<&'static str>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HookLayout {
    /// Each item has a list of hooks.
    Groups,
    Flat,
    /// Flat, with no `type`, in a file that has a `version`.
    Versioned,
}

/// A file that declares servers. Its extension gives its [`Format`].
#[derive(Debug)]
pub struct File {
    pub place: Place,
    /// Where the servers may sit in it. The first is the one to write.
    pub keys: &'static [Key],
    /// The client ignores the file once this exists.
    pub superseded_by: Option<Place>,
}

/// The keys that lead from the top of a file to a value.
pub type Key = &'static [&'static str];

/// In a [`Key`], stands for the absolute path of a project.
pub const PROJECT: &str = "<project>";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// With comments and trailing commas.
    Json,
    Toml,
    Yaml,
}

/// How the client itself writes an entry. Reading accepts every spelling in every file.
#[derive(Clone, Copy, Debug)]
pub struct FieldNames {
    /// The servers are a list of entries with a `name`, and no map.
    pub listed: bool,
    /// The `type` of a local server, where the client wants one.
    pub stdio_type: Option<&'static str>,
    pub command: &'static str,
    /// `None` where the command is a list that holds the arguments.
    pub args: Option<&'static str>,
    pub env: &'static str,
    /// The `type` of a Streamable HTTP server, where the client wants one.
    pub http_type: Option<&'static str>,
    /// `None` where the file holds local servers only.
    pub url: Option<&'static str>,
    pub headers: Key,
    /// Other fields that a new entry needs, each with its value in JSON.
    pub required: &'static [(&'static str, &'static str)],
}

/// The field with which an entry turns itself off.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Switch {
    /// `disabled: true`
    Disabled,
    /// `enabled: false`
    Enabled,
    /// None is documented. Either field is then taken at its word.
    Unknown,
    /// The client starts the server whatever the entry says.
    Ignored,
}

/// Names, kept apart from the entries, that turn servers off.
#[derive(Debug)]
pub struct DisableList {
    pub place: Place,
    pub key: Key,
    pub rule: Rule,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rule {
    /// A list of the servers that are off.
    Off,
    /// The same, for the servers of a project's file only.
    OffInProjectFile,
    /// A list of the only servers that are on.
    Only,
    /// `{"<lower-case name>": {"enabled": false}}`
    Enablement,
}

/// A way to refer to a value that is not in the file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    /// `${X}` and `${X:-default}`
    Braced,
    /// `$X`, and `%X%` on Windows
    Bare,
    /// `${env:X}`
    Env,
    /// `${userHome}`, `${workspaceFolder}`, `${input:id}` and the like
    Editor,
    /// `${{ secrets.X }}`
    Secrets,
    /// `{env:X}` and `{file:path}`
    OpenCode,
}

impl Client {
    pub fn by_id(id: &str) -> Option<&'static Client> {
        CLIENTS.iter().find(|client| client.id == id)
    }

    pub fn is_installed(&self, places: &Places) -> bool {
        self.markers.iter().any(|marker| !places.existing(marker).is_empty())
    }
}

impl Format {
    pub fn of(path: &std::path::Path) -> Option<Format> {
        match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "json" | "jsonc" => Some(Format::Json),
            "toml" => Some(Format::Toml),
            "yaml" | "yml" => Some(Format::Yaml),
            _ => None,
        }
    }
}
