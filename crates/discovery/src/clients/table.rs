//! One row for each client. docs/reference/clients.md says the same for people.

use super::Base::{App, Code, Home, LocalApp, Machine, Project, Variable, Xdg};
use super::Os::{Linux, MacOs, Windows};
use super::Syntax::{Bare, Braced, Editor, Env, OpenCode, Secrets};
use super::{
    Base, Client, DisableList, Environment, FieldNames, File, HookLayout, Hooks, Key, PROJECT,
    Place, Rule, Switch,
};

#[rustfmt::skip]
pub static CLIENTS: [Client; 21] = [
    Client {
        id: "claude-desktop", name: "Claude Desktop",
        files: &[
            usual(at(App, "Claude/claude_desktop_config.json")),
            usual(at(LocalApp, "Packages/Claude_*/LocalCache/Roaming/Claude/claude_desktop_config.json").on(&[Windows])),
        ],
        markers: &[at(App, "Claude"), at(LocalApp, "Packages/Claude_*").on(&[Windows])],
        spelling: FieldNames { url: None, ..USUAL },
        ..PLAIN
    },
    Client {
        id: "claude-code", name: "Claude Code",
        files: &[
            file(CLAUDE_JSON, &[SERVERS, &["projects", PROJECT, "mcpServers"]]),
            // Copilot CLI and VS Code read this one too. It counts once.
            file(at(Project, ".mcp.json"), &[SERVERS, TOP]),
            usual(at(Machine, "etc/claude-code/managed-mcp.json").on(&[Linux])),
            usual(at(Machine, "Library/Application Support/ClaudeCode/managed-mcp.json").on(&[MacOs])),
            usual(at(Machine, "Program Files/ClaudeCode/managed-mcp.json").on(&[Windows])),
        ],
        markers: &[CLAUDE_JSON, at(CLAUDE, "")],
        spelling: TYPED,
        disable_lists: &[
            disable_list(CLAUDE_JSON, &["projects", PROJECT, "disabledMcpServers"], Rule::Off),
            disable_list(CLAUDE_JSON, &["projects", PROJECT, "disabledMcpjsonServers"], Rule::OffInProjectFile),
            disable_list(at(CLAUDE, "settings.json"), REJECTED, Rule::OffInProjectFile),
            disable_list(at(Project, ".claude/settings.json"), REJECTED, Rule::OffInProjectFile),
            disable_list(at(Project, ".claude/settings.local.json"), REJECTED, Rule::OffInProjectFile),
        ],
        variables: &[Braced],
        starts_in_project: true,
        hooks: Some(Hooks {
            project_instructions: &[at(Project, ".claude/CLAUDE.md"), at(Project, "CLAUDE.md")],
            user_instructions: &[at(CLAUDE, "CLAUDE.md")],
            ..hooks(at(Project, ".claude/settings.json"), at(CLAUDE, "settings.json"), &["hooks", "Stop"])
        }),
        ..PLAIN
    },
    Client {
        id: "cursor", name: "Cursor",
        files: &[usual(at(Home, ".cursor/mcp.json")), usual(at(Project, ".cursor/mcp.json"))],
        markers: &[at(Home, ".cursor")],
        hooks: Some(Hooks {
            layout: HookLayout::Versioned,
            project_instructions: &[at(Project, ".cursor/rules/knockon.mdc")],
            ..hooks(at(Project, ".cursor/hooks.json"), at(Home, ".cursor/hooks.json"), &["hooks", "stop"])
        }),
        variables: &[Env, Editor],
        ..PLAIN
    },
    Client {
        id: "vscode", name: "VS Code",
        files: &[
            file(at(Code, "mcp.json"), &[&["servers"]]),
            file(at(Code, "profiles/*/mcp.json"), &[&["servers"]]),
            file(at(Code, "settings.json"), IN_SETTINGS),
            file(at(Project, ".vscode/mcp.json"), &[&["servers"]]),
            file(at(Project, ".vscode/settings.json"), IN_SETTINGS),
        ],
        markers: &[at(Code, "")],
        spelling: TYPED,
        variables: &[Env, Editor],
        ..PLAIN
    },
    Client {
        id: "windsurf", name: "Windsurf",
        files: &[usual(at(Home, ".codeium/windsurf/mcp_config.json"))],
        markers: &[at(Home, ".codeium/windsurf")],
        spelling: FieldNames { url: Some("serverUrl"), ..USUAL },
        switch: Switch::Disabled,
        variables: &[Env],
        ..PLAIN
    },
    Client {
        id: "devin", name: "Devin",
        files: &[
            usual(at(Home, ".config/devin/mcp_config.json").on(&[Linux, MacOs])),
            usual(at(App, "devin/mcp_config.json").on(&[Windows])),
            usual(at(Project, ".devin/mcp_config.json")),
            usual(at(Project, ".devin/mcp_config.local.json")),
            // Earlier versions keep the servers among their other settings.
            usual(at(Home, ".config/devin/config.json").on(&[Linux, MacOs])),
            usual(at(App, "devin/config.json").on(&[Windows])),
            usual(at(Project, ".devin/config.json")),
            usual(at(Project, ".devin/config.local.json")),
        ],
        markers: &[at(Home, ".config/devin"), at(App, "devin").on(&[Windows])],
        switch: Switch::Disabled,
        variables: &[Env],
        ..PLAIN
    },
    Client {
        id: "zed", name: "Zed",
        files: &[
            file(at(App, "zed/settings.json").on(&[Linux]), ZED),
            file(at(Home, ".config/zed/settings.json").on(&[MacOs]), ZED),
            file(at(App, "Zed/settings.json").on(&[Windows]), ZED),
            file(at(Project, ".zed/settings.json"), ZED),
        ],
        markers: &[at(App, "zed"), at(Home, ".config/zed"), at(App, "Zed")],
        switch: Switch::Enabled,
        ..PLAIN
    },
    Client {
        id: "cline", name: "Cline",
        files: &[
            usual(at(Code, "globalStorage/saoudrizwan.claude-dev/settings/cline_mcp_settings.json")),
            usual(at(Home, ".cline/data/settings/cline_mcp_settings.json")),
        ],
        markers: &[at(Code, "globalStorage/saoudrizwan.claude-dev"), at(Home, ".cline")],
        spelling: FieldNames { http_type: Some("streamableHttp"), ..USUAL },
        switch: Switch::Disabled,
        variables: &[Env],
        untyped_is_sse: true,
        ..PLAIN
    },
    Client {
        id: "roo-code", name: "Roo Code",
        files: &[
            usual(at(Code, "globalStorage/rooveterinaryinc.roo-cline/settings/mcp_settings.json")),
            usual(at(Project, ".roo/mcp.json")),
        ],
        markers: &[at(Code, "globalStorage/rooveterinaryinc.roo-cline")],
        spelling: FieldNames { http_type: Some("streamable-http"), ..USUAL },
        switch: Switch::Disabled,
        variables: &[Env],
        ..PLAIN
    },
    Client {
        id: "continue", name: "Continue",
        files: &[
            usual(at(Home, ".continue/config.yaml")),
            usual(at(Project, ".continue/mcpServers/*.yaml")),
            usual(at(Project, ".continue/mcpServers/*.yml")),
            usual(at(Project, ".continue/mcpServers/*.json")),
        ],
        markers: &[at(Home, ".continue")],
        spelling: FieldNames { listed: true, http_type: Some("streamable-http"), headers: &["requestOptions", "headers"], ..USUAL },
        variables: &[Secrets],
        ..PLAIN
    },
    Client {
        id: "codex", name: "Codex CLI",
        files: &[
            file(at(CODEX, "config.toml"), &[&["mcp_servers"]]),
            file(at(Project, ".codex/config.toml"), &[&["mcp_servers"]]),
            file(at(Machine, "etc/codex/config.toml").on(&[Linux, MacOs]), &[&["mcp_servers"]]),
        ],
        markers: &[at(CODEX, "")],
        environment: Environment::Listed("env_vars"),
        hooks: Some(Hooks {
            project_instructions: &[at(Project, "AGENTS.override.md"), at(Project, "AGENTS.md")],
            user_instructions: &[at(CODEX, "AGENTS.override.md"), at(CODEX, "AGENTS.md")],
            note: Some("Codex runs a hook only once you have trusted it, under /hooks"),
            ..hooks(at(Project, ".codex/hooks.json"), at(CODEX, "hooks.json"), &["hooks", "Stop"])
        }),
        spelling: FieldNames { headers: &["http_headers"], ..USUAL },
        switch: Switch::Enabled,
        starts_in_project: true,
        ..PLAIN
    },
    Client {
        id: "gemini-cli", name: "Gemini CLI",
        files: &[usual(GEMINI_USER), usual(GEMINI_PROJECT)],
        // The folder is no sign, since Antigravity has it too.
        markers: &[GEMINI_USER],
        environment: Environment::Referenced,
        hooks: Some(Hooks {
            units_per_second: 1000,
            project_instructions: &[at(Project, "GEMINI.md")],
            user_instructions: &[at(GEMINI, ".gemini/GEMINI.md")],
            ..hooks(GEMINI_PROJECT, GEMINI_USER, &["hooks", "AfterAgent"])
        }),
        spelling: FieldNames { http_type: Some("http"), ..USUAL },
        disable_lists: &[
            disable_list(GEMINI_USER, &["mcp", "excluded"], Rule::Off),
            disable_list(GEMINI_USER, &["mcp", "allowed"], Rule::Only),
            disable_list(GEMINI_PROJECT, &["mcp", "excluded"], Rule::Off),
            disable_list(GEMINI_PROJECT, &["mcp", "allowed"], Rule::Only),
            disable_list(at(GEMINI, ".gemini/mcp-server-enablement.json"), TOP, Rule::Enablement),
        ],
        variables: &[Braced, Bare],
        starts_in_project: true,
        ..PLAIN
    },
    Client {
        id: "antigravity", name: "Google Antigravity",
        files: &[
            usual(at(Home, ".gemini/config/mcp_config.json")),
            File {
                superseded_by: Some(at(Home, ".gemini/config/.migrated")),
                ..usual(at(Home, ".gemini/antigravity/mcp_config.json"))
            },
            usual(at(Project, ".agents/mcp_config.json")),
        ],
        markers: &[at(Home, ".gemini/config"), at(Home, ".gemini/antigravity")],
        hooks: Some(Hooks {
            layout: HookLayout::Flat,
            project_instructions: &[at(Project, "AGENTS.md")],
            user_instructions: &[at(Home, ".gemini/GEMINI.md")],
            ..hooks(at(Project, ".agents/hooks.json"), at(Home, ".gemini/config/hooks.json"), &["knockon", "Stop"])
        }),
        spelling: FieldNames { url: Some("serverUrl"), ..USUAL },
        switch: Switch::Disabled,
        ..PLAIN
    },
    Client {
        id: "kiro", name: "Kiro",
        files: &[usual(at(Home, ".kiro/settings/mcp.json")), usual(at(Project, ".kiro/settings/mcp.json"))],
        markers: &[at(Home, ".kiro")],
        switch: Switch::Disabled,
        variables: &[Braced],
        ..PLAIN
    },
    Client {
        id: "amazon-q", name: "Amazon Q",
        files: &[
            usual(at(Home, ".aws/amazonq/mcp.json")),
            usual(at(Home, ".aws/amazonq/default.json")),
            usual(at(Home, ".aws/amazonq/agents/default.json")),
            usual(at(Home, ".aws/amazonq/cli-agents/*.json")),
            usual(at(Project, ".amazonq/mcp.json")),
            usual(at(Project, ".amazonq/default.json")),
            usual(at(Project, ".amazonq/cli-agents/*.json")),
        ],
        markers: &[at(Home, ".aws/amazonq")],
        spelling: FieldNames { http_type: Some("http"), ..USUAL },
        switch: Switch::Disabled,
        variables: &[Env],
        ..PLAIN
    },
    Client {
        id: "goose", name: "Goose",
        files: &[
            file(at(Xdg, "goose/config.yaml").on(&[Linux, MacOs]), &[&["extensions"]]),
            file(at(Home, ".config/goose/config.yaml").on(&[Linux, MacOs]), &[&["extensions"]]),
            file(at(App, "Block/goose/config/config.yaml").on(&[Windows]), &[&["extensions"]]),
        ],
        markers: &[at(Xdg, "goose"), at(App, "Block/goose")],
        spelling: FieldNames { command: "cmd", env: "envs", http_type: Some("streamable_http"), url: Some("uri"), required: GOOSE, ..TYPED },
        switch: Switch::Enabled,
        variables: &[Braced],
        ..PLAIN
    },
    Client {
        id: "opencode", name: "OpenCode",
        files: &[
            file(at(Xdg, "opencode/opencode.json"), OPENCODE),
            file(at(Xdg, "opencode/opencode.jsonc"), OPENCODE),
            file(at(Home, ".config/opencode/opencode.json"), OPENCODE),
            file(at(Home, ".config/opencode/opencode.jsonc"), OPENCODE),
            file(at(Variable("OPENCODE_CONFIG", None), ""), OPENCODE),
            file(at(Project, "opencode.json"), OPENCODE),
            file(at(Project, "opencode.jsonc"), OPENCODE),
            file(at(Machine, "etc/opencode/opencode.json").on(&[Linux]), OPENCODE),
        ],
        markers: &[at(Xdg, "opencode")],
        spelling: FieldNames { stdio_type: Some("local"), args: None, env: "environment", http_type: Some("remote"), ..USUAL },
        switch: Switch::Enabled,
        variables: &[OpenCode],
        starts_in_project: true,
        ..PLAIN
    },
    Client {
        id: "copilot-cli", name: "GitHub Copilot CLI",
        files: &[usual(at(COPILOT, "mcp-config.json")), file(at(Project, ".github/mcp.json"), &[SERVERS, TOP])],
        markers: &[at(COPILOT, "")],
        spelling: FieldNames { stdio_type: Some("local"), required: &[("tools", r#"["*"]"#)], ..TYPED },
        switch: Switch::Ignored,
        disable_lists: &[disable_list(at(COPILOT, "settings.json"), &["disabledMcpServers"], Rule::Off)],
        variables: &[Braced],
        starts_in_project: true,
        ..PLAIN
    },
    Client {
        id: "lm-studio", name: "LM Studio",
        files: &[usual(at(Home, ".lmstudio/mcp.json")), usual(at(Home, ".cache/lm-studio/mcp.json"))],
        markers: &[at(Home, ".lmstudio"), at(Home, ".cache/lm-studio")],
        ..PLAIN
    },
    Client {
        id: "junie", name: "JetBrains Junie",
        files: &[usual(at(Home, ".junie/mcp/mcp.json")), usual(at(Project, ".junie/mcp/mcp.json"))],
        markers: &[at(Home, ".junie")],
        ..PLAIN
    },
    Client {
        id: "amp", name: "Amp",
        files: &[
            file(at(Home, ".config/amp/settings.json"), AMP),
            file(at(Home, ".config/amp/settings.jsonc"), AMP),
            file(at(Project, ".amp/settings.json"), AMP),
            file(at(Project, ".amp/settings.jsonc"), AMP),
        ],
        markers: &[at(Home, ".config/amp")],
        switch: Switch::Disabled,
        variables: &[Braced],
        ..PLAIN
    },
];

/// Stands for whichever client a file named with `--config` belongs to.
pub static CUSTOM: Client = Client {
    id: "custom",
    name: "Custom",
    variables: &[Braced, Env, Editor, Secrets, OpenCode],
    ..PLAIN
};

const PLAIN: Client = Client {
    id: "",
    name: "",
    files: &[],
    markers: &[],
    spelling: USUAL,
    switch: Switch::Unknown,
    disable_lists: &[],
    variables: &[],
    untyped_is_sse: false,
    starts_in_project: false,
    environment: Environment::Inherited,
    hooks: None,
};

const USUAL: FieldNames = FieldNames {
    listed: false,
    stdio_type: None,
    command: "command",
    args: Some("args"),
    env: "env",
    http_type: None,
    url: Some("url"),
    headers: &["headers"],
    required: &[],
};
const TYPED: FieldNames =
    FieldNames { stdio_type: Some("stdio"), http_type: Some("http"), ..USUAL };
const GOOSE: &[(&str, &str)] =
    &[("name", r#""knockon""#), ("description", r#""What a change affects""#), ("enabled", "true")];

const TOP: Key = &[];
const SERVERS: Key = &["mcpServers"];
const REJECTED: Key = &["disabledMcpjsonServers"];
const IN_SETTINGS: &[Key] = &[&["mcp", "servers"], &["mcp.servers"]];
const ZED: &[Key] = &[&["context_servers"]];
const OPENCODE: &[Key] = &[&["mcp"], &["mcp", "servers"]];
const AMP: &[Key] = &[&["amp.mcpServers"]];

const CLAUDE: Base = Variable("CLAUDE_CONFIG_DIR", Some(".claude"));
const CLAUDE_JSON: Place = at(Variable("CLAUDE_CONFIG_DIR", Some("")), ".claude.json");
const CODEX: Base = Variable("CODEX_HOME", Some(".codex"));
const COPILOT: Base = Variable("COPILOT_HOME", Some(".copilot"));
const GEMINI: Base = Variable("GEMINI_CLI_HOME", Some(""));
const GEMINI_USER: Place = at(GEMINI, ".gemini/settings.json");
const GEMINI_PROJECT: Place = at(Project, ".gemini/settings.json");

const fn at(base: Base, path: &'static str) -> Place {
    Place { base, path, systems: &[Linux, MacOs, Windows] }
}

const fn usual(place: Place) -> File {
    file(place, &[SERVERS])
}

const fn file(place: Place, keys: &'static [Key]) -> File {
    File { place, keys, superseded_by: None }
}

const fn hooks(project_file: Place, user_file: Place, key: Key) -> Hooks {
    Hooks {
        project_file,
        user_file,
        key,
        layout: HookLayout::Groups,
        units_per_second: 1,
        project_instructions: &[],
        user_instructions: &[],
        note: None,
    }
}

const fn disable_list(place: Place, key: Key, rule: Rule) -> DisableList {
    DisableList { place, key, rule }
}
