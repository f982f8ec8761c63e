//! What a command's name tells of it.

use super::command::{
    Command, SubjectKind, after_options, is_among, is_shell, program, unversioned,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Its own name says that it is an MCP server.
    Server,
    /// It has `mcp` for a subcommand or a switch, which may as well manage servers as be one.
    McpMode,
    Client(&'static str),
    LanguageServer,
    /// An everyday tool, whose arguments mean nothing here.
    Bystander,
    Unknown,
}

/// Each client with the names of its programs and packages.
const CLIENTS: &[(&str, &str)] = &[
    ("Claude", "claude claude-desktop @anthropic-ai/claude-code"),
    ("Cursor", "cursor cursor-agent"),
    ("VS Code", "code code-insiders code-oss codium vscodium"),
    ("Windsurf", "windsurf"),
    ("Zed", "zed zed-editor zeditor"),
    ("Cline", "cline"),
    ("Continue", "cn @continuedev/cli"),
    ("Codex CLI", "codex @openai/codex"),
    ("Gemini CLI", "gemini @google/gemini-cli"),
    ("Google Antigravity", "antigravity"),
    ("Kiro", "kiro kiro-cli kiro-cli-chat"),
    ("Amazon Q", "q qchat"),
    ("Goose", "goose goosed"),
    ("OpenCode", "opencode opencode-ai"),
    ("GitHub Copilot CLI", "copilot @github/copilot"),
    ("LM Studio", "lm-studio"),
    ("JetBrains Junie", "junie"),
    ("Amp", "amp @sourcegraph/amp"),
];
const BYSTANDERS: &str = "cat tac tee tail head less more grep egrep fgrep rg ag sed awk gawk mawk \
    jq sort uniq wc cut tr find fd fzf xargs ls cp mv rm tar sleep watch man git gh ssh curl wget \
    make tmux screen vi vim nvim nano emacs hx ps pgrep top htop journalctl systemctl conhost \
    pip pip3 pytest esbuild";
const LANGUAGE_SERVERS: &str = "rust-analyzer gopls clangd ccls pylsp pyls jdtls zls nil nixd hls \
    metals texlab marksman omnisharp solargraph intelephense ruff ty biome taplo";
const LANGUAGE_SERVER_WORDS: &str = "lsp ls langserver languageserver language tsserver pyright \
    basedpyright pylance eslintserver typingsinstaller";
/// What editors give a language server.
const LANGUAGE_SERVER_OPTIONS: &str = "--node-ipc --clientProcessId --cancellationReceive --lsp";
/// Files and folders that many projects have, and that so name none.
const PLAIN_NAMES: &str = "index main __main__ server app cli run start stdio dist build src lib \
    bin out . ..";

pub fn of(command: &Command) -> Role {
    if command.kind == SubjectKind::Inline {
        return Role::Unknown;
    }
    let name = name(command).to_lowercase();
    let has_word = |listed| parts(&name).any(|word| is_among(listed, word));
    let operands = after_options(&command.args, |o| is_among("--root --limit --offset", o));
    let subcommand = operands.first().map_or("", String::as_str);
    let has_option = |listed| {
        command.args.iter().any(|arg| is_among(listed, arg.split('=').next().unwrap_or(arg)))
    };

    if name == "knockon" {
        if is_among("mcp serve", subcommand) { Role::Server } else { Role::Bystander }
    } else if mentions_mcp(&name) {
        if has_word("client inspector") { Role::Client("an MCP client") } else { Role::Server }
    } else if command.kind != SubjectKind::Image && (is_among(BYSTANDERS, &name) || is_shell(&name))
    {
        Role::Bystander
    } else if let Some(client) = client(&name) {
        let serves =
            subcommand == "mcp-server" || operands.starts_with(&["mcp", "serve"].map(String::from));
        if serves { Role::Server } else { Role::Client(client) }
    } else if is_among("mcp mcp-server serve-mcp", subcommand) || has_option("--mcp") {
        Role::McpMode
    } else if is_among(LANGUAGE_SERVERS, &name)
        || has_word(LANGUAGE_SERVER_WORDS)
        || has_option(LANGUAGE_SERVER_OPTIONS)
        || is_among("lsp language-server langserver", subcommand)
    {
        Role::LanguageServer
    } else {
        Role::Unknown
    }
}

/// What a user would call it: `weather` for `node /srv/weather/dist/index.js`.
pub fn name(command: &Command) -> String {
    match command.kind {
        SubjectKind::Package => unversioned(&command.subject).to_owned(),
        SubjectKind::Module | SubjectKind::Image => command.subject.clone(),
        SubjectKind::Program | SubjectKind::Inline => program(&command.subject),
        SubjectKind::Script => script_name(&command.subject),
    }
}

pub fn mentions_mcp(name: &str) -> bool {
    let is_mcp = |word: &str| {
        word.ends_with("mcp") || word.ends_with("mcpserver") || word == "modelcontextprotocol"
    };
    parts(&name.to_lowercase()).any(is_mcp)
}

fn parts(name: &str) -> impl Iterator<Item = &str> {
    name.split(|c: char| !c.is_ascii_alphanumeric())
}

fn script_name(path: &str) -> String {
    let mut steps = path.rsplit(['/', '\\']).filter(|step| !step.is_empty());
    let file = steps.next().unwrap_or(path);
    let stem = file.rsplit_once('.').map_or(file, |(stem, _)| stem);
    if !stem.is_empty() && !is_among(PLAIN_NAMES, stem) {
        return stem.to_owned();
    }
    match (steps.find(|step| !is_among(PLAIN_NAMES, step)), steps.next()) {
        (Some(package), Some(scope)) if scope.starts_with('@') => format!("{scope}/{package}"),
        (Some(folder), _) => folder.to_owned(),
        (None, _) => file.to_owned(),
    }
}

fn client(name: &str) -> Option<&'static str> {
    // On macOS an editor's extensions run in the likes of "Code Helper (Plugin)".
    let name = name.split(" helper").next()?.replace(" - ", "-").replace(' ', "-");
    CLIENTS.iter().find(|(_, programs)| is_among(programs, &name)).map(|(client, _)| *client)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::super::command::words;
    use super::super::secrets;
    use super::*;

    #[test]
    fn only_the_name_of_what_runs_counts() {
        for (line, role) in [
            ("node /srv/weather-mcp/dist/index.js", Role::Server),
            ("node /n/@modelcontextprotocol/server-memory/dist/index.js", Role::Server),
            ("python -m mcp_server_git", Role::Server),
            ("mcp-language-server", Role::Server),
            ("knockon --root mcp serve", Role::Server),
            ("claude mcp serve", Role::Server),
            ("gopls mcp", Role::McpMode),
            ("claude mcp list", Role::Client("Claude")),
            ("'/A/Code Helper (Plugin)' --type=utility", Role::Client("VS Code")),
            ("'/usr/share/code/code --type=utility --data=/a/mcp'", Role::Client("VS Code")),
            ("node /n/@anthropic-ai/claude-code/cli.js", Role::Client("Claude")),
            ("npx @modelcontextprotocol/inspector", Role::Client("an MCP client")),
            ("typescript-language-server --stdio", Role::LanguageServer),
            ("node /e/server.js --stdio --clientProcessId=4", Role::LanguageServer),
            ("knockon scan --command mcp-a", Role::Bystander),
            ("sh -c 'tail -f mcp.log'", Role::Bystander),
            ("grep mcp", Role::Bystander),
            ("-zsh", Role::Bystander),
            ("/home/a/mcp/bin/postgres", Role::Unknown),
            ("mcpelauncher", Role::Unknown),
            ("python -c 'import mcp'", Role::Unknown),
        ] {
            assert_eq!(of(&Command::parse(&words(line)).unwrap()), role, "{line}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { ..Default::default() })]

        #[test]
        fn any_line_is_read_and_a_wrapper_changes_nothing(
            line in prop::collection::vec(
                "npx|sh|-c|--|uv|run|docker|node|-m|/c|cd|--token|-é|[-=@/ ;|'a-zé]{0,5}", 0..7)
        ) {
            secrets::in_line(&line);
            let Some(bare) = Command::parse(&line) else { return Ok(()) };
            of(&bare);
            name(&bare);
            let wrapped = Command::parse(&[words("nohup --"), line.clone()].concat()).unwrap();
            if !line[0].contains('=') {
                prop_assert_eq!((wrapped.subject, wrapped.args), (bare.subject, bare.args));
            }
        }
    }
}
