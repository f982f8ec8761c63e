//! Reads clients' files from a temporary folder, as each system lays them out.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

use knockon_discovery::clients::{CLIENTS, Os, Places};
use knockon_discovery::config::{self, Configs};
use knockon_discovery::{Launch, Target};
use proptest::prelude::*;
use serde_json::{Value, json};
use tempfile::TempDir;

const ONE: &str = r#"{"mcpServers": {"a": {"command": "a"}}}"#;
const CURSOR: &str = "home/.cursor/mcp.json";

struct Machine {
    folder: TempDir,
    places: Places,
}

impl Machine {
    fn new(os: Os, files: &[(&str, &str)]) -> Machine {
        let folder = TempDir::new().unwrap();
        let at = |path: &str| folder.path().join(path);
        for (path, text) in files {
            fs::create_dir_all(at(path).parent().unwrap()).unwrap();
            fs::write(at(path), text).unwrap();
        }
        let env = [("TOKEN".to_owned(), "plum-tree-41".to_owned())].into();
        let (home, project, root) = (at("home"), Some(at("project")), at("root"));
        Machine { places: Places { os, home, project, trust_project: false, env, root }, folder }
    }

    fn read(&self) -> Configs {
        config::read(&self.places, &[])
    }
}

fn read(files: &[(&str, &str)]) -> Configs {
    Machine::new(Os::Linux, files).read()
}

fn launch(configs: &Configs) -> Launch {
    match &configs.declarations[0].target {
        Ok(Target::Launch(launch)) => launch.clone(),
        other => panic!("no launch: {:?}", other.as_ref().err()),
    }
}

#[test]
fn each_system_has_its_own_paths() {
    let text = r#"{"mcpServers": {"a": {"command": "a"}}, "servers": {"a": {"command": "a"}},
        "context_servers": {"a": {"command": "a"}}, "extensions": {"a": {"cmd": "a"}}}"#;
    let msix = "home/AppData/Local/Packages/Claude_x1/LocalCache/Roaming/Claude/claude_desktop_config.json";
    for (os, client, path) in [
        (
            Os::MacOs,
            "claude-desktop",
            "home/Library/Application Support/Claude/claude_desktop_config.json",
        ),
        (Os::MacOs, "vscode", "home/Library/Application Support/Code/User/mcp.json"),
        (Os::MacOs, "zed", "home/.config/zed/settings.json"),
        (Os::MacOs, "goose", "home/.config/goose/config.yaml"),
        (Os::Windows, "claude-desktop", "home/AppData/Roaming/Claude/claude_desktop_config.json"),
        (Os::Windows, "claude-desktop", msix),
        (Os::Windows, "vscode", "home/AppData/Roaming/VSCodium/User/profiles/1/mcp.json"),
        (Os::Windows, "zed", "home/AppData/Roaming/Zed/settings.json"),
        (Os::Windows, "goose", "home/AppData/Roaming/Block/goose/config/config.yaml"),
        (Os::Linux, "claude-code", "root/etc/claude-code/managed-mcp.json"),
    ] {
        let mut machine = Machine::new(os, &[(path, text)]);
        let found: Vec<_> =
            machine.read().declarations.into_iter().map(|it| it.declared.client).collect();
        assert_eq!(found, [client], "{path}");
        machine.places.os = if os == Os::Windows { Os::MacOs } else { Os::Windows };
        assert!(machine.read().declarations.is_empty(), "{path}");
    }
}

#[test]
fn a_variable_moves_a_clients_folder() {
    let mut machine = Machine::new(Os::Linux, &[("moved/.claude.json", ONE)]);
    assert!(machine.read().declarations.is_empty());
    let moved = machine.folder.path().join("moved").display().to_string();
    machine.places.env.insert("CLAUDE_CONFIG_DIR".into(), moved);
    assert_eq!(machine.read().declarations.len(), 1);
}

#[test]
fn a_windows_path_keeps_its_spaces_and_backslashes() {
    let text = json!({"mcpServers": {"a": {"command": r"C:\Program Files\a\a.exe --in D:\b"}}});
    let launch = launch(&Machine::new(Os::Windows, &[(CURSOR, &text.to_string())]).read());
    assert_eq!(launch.command, r"C:\Program Files\a\a.exe");
    assert_eq!(launch.args, ["--in", r"D:\b"]);
}

#[test]
fn variables_and_env_files_are_filled_in_and_count_as_secrets() {
    let text =
        r#"{"mcpServers": {"a": {"command": "a", "args": ["${env:TOKEN}"], "envFile": "~/e"}}}"#;
    let configs = read(&[(CURSOR, text), ("home/e", "\u{feff}export KEY='pear tree'\r\n")]);
    assert_eq!(launch(&configs).args, ["plum-tree-41"]);
    assert_eq!(launch(&configs).env["KEY"], "pear tree");
    assert_eq!(configs.declarations[0].secrets, ["pear tree", "plum-tree-41"]);
}

#[test]
fn only_a_trusted_project_puts_the_users_variables_in_a_url() {
    let text = r#"{"a": {"url": "https://example.com/?t=${TOKEN}"}}"#;
    let mut machine = Machine::new(Os::Linux, &[("project/.mcp.json", text)]);
    assert!(
        machine.read().declarations[0]
            .target
            .as_ref()
            .is_err_and(|why| why.contains("--trust-project"))
    );
    machine.places.trust_project = true;
    assert!(machine.read().declarations[0].target.is_ok());
}

#[test]
fn a_server_that_a_broken_file_may_turn_off_is_not_offered_for_starting() {
    let configs =
        read(&[("home/.copilot/mcp-config.json", ONE), ("home/.copilot/settings.json", "{")]);
    assert!(configs.declarations[0].target.as_ref().is_err_and(|why| why.contains("turn it off")));
    // This list governs only the project's file.
    let configs = read(&[("home/.claude.json", ONE), ("home/.claude/settings.json", "{")]);
    assert_eq!(launch(&configs).command, "a");
}

#[test]
fn deep_files_are_refused_beside_a_good_one() {
    let nested = |levels: usize| format!("{}{}", "[".repeat(levels), "]".repeat(levels));
    let json = |levels: usize| format!(r#"{{"a": {}}}"#, nested(levels - 1));
    assert!(read(&[(CURSOR, &json(128))]).problems.is_empty());
    let dotted = format!("{}a = {{", "a.".repeat(70));
    for (path, text) in [
        (CURSOR, json(129)),
        (CURSOR, json(500)),
        (CURSOR, json(100_000)),
        ("home/.codex/config.toml", format!("a = {}", nested(100_000))),
        ("home/.codex/config.toml", dotted.repeat(70) + &"}".repeat(70)),
        ("home/.continue/config.yaml", format!("a: {}", nested(100_000))),
    ] {
        let configs = read(&[(path, &text), ("home/.claude.json", ONE)]);
        assert!(configs.problems[0].message.contains("deep"), "{:?}", configs.problems);
        assert_eq!(configs.declarations.len(), 1);
    }
}

#[test]
fn a_missing_comma_is_reported_with_its_line() {
    let configs = read(&[(CURSOR, "{\"a\": 1\n\"b\": 2}")]);
    assert!(configs.problems[0].message.contains("not valid JSON at line"));
}

#[test]
fn the_manual_lists_every_client() {
    let manual = include_str!("../../../docs/reference/clients.md");
    let ids: BTreeSet<_> = CLIENTS.iter().map(|client| client.id).collect();
    assert_eq!(ids.len(), CLIENTS.len());
    assert!(ids.iter().all(|id| manual.contains(&format!("| `{id}`"))));
}

fn any_entry() -> impl Strategy<Value = Value> {
    let names = ["command", "args", "env", "url", "type", "headers", "cwd", "path", "disabled"];
    let text = r#"(\$\{|\{env:|\{\{|[$%}"' =:é\\a-]|TOKEN){0,10}"#;
    let leaf = prop_oneof![
        Just(Value::Null),
        any::<i8>().prop_map(Value::from),
        text.prop_map(Value::from)
    ];
    leaf.prop_recursive(3, 24, 6, move |inner| {
        let name = prop::sample::select(names.to_vec());
        prop_oneof![
            1 => prop::collection::vec(inner.clone(), 0..3).prop_map(Value::from),
            4 => prop::collection::vec((name, inner), 0..6).prop_map(Value::from_iter),
        ]
    })
}

proptest! {
    #[test]
    fn no_entry_hides_its_neighbour(entry in any_entry(), os in prop::sample::select(vec![Os::Linux, Os::Windows])) {
        let servers = json!({"odd": entry, "good": {"command": "a"}});
        let text = json!({"mcpServers": servers, "mcp": servers}).to_string();
        let paths = [CURSOR, "home/.gemini/settings.json", "project/opencode.json"];
        let configs = Machine::new(os, &paths.map(|path| (path, text.as_str()))).read();
        prop_assert!(configs.problems.is_empty());
        prop_assert_eq!(configs.declarations.iter().filter(|it| it.declared.name == "good").count(), 3);
    }

    #[test]
    fn no_message_quotes_a_file(text in r#"(plum|[\[\]{}"':=,&*!\\ \n-]){0,16}"#) {
        let paths = [CURSOR, "home/.codex/config.toml", "home/.continue/config.yaml", "named"];
        let machine = Machine::new(Os::Linux, &paths.map(|path| (path, text.as_str())));
        let named: PathBuf = machine.folder.path().join("named");
        let problems = config::read(&machine.places, &[named]).problems;
        prop_assert!(problems.iter().all(|problem| !problem.message.contains("plum")));
    }

    #[test]
    fn a_quoted_command_line_gives_its_words_back(args in prop::collection::vec(r#"[a "'\\é=#-]{0,6}"#, 0..4)) {
        let line = format!("run {}", shlex::try_join(args.iter().map(String::as_str)).unwrap());
        let text = json!({"mcpServers": {"a": {"command": line}}}).to_string();
        prop_assert_eq!(launch(&read(&[(CURSOR, &text)])).args, args);
    }
}
