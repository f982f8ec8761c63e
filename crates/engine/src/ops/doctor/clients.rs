//! The MCP clients, and whether each would start knockon.

use std::path::Path;

use knockon_discovery::clients::Client;
use knockon_discovery::presence::{self, EntryStatus, Presence};
use knockon_discovery::{Declared, Scope};

use super::{Diagnosis, Level};

const CHECK: &str = "clients";

pub(super) fn check(project: Option<&Path>, found: &mut Diagnosis) {
    let (clients, unread) = presence::survey(project);
    if clients.is_empty() {
        let fix = "to give an agent the tools, run `knockon init --client NAME`";
        found.add(CHECK, Level::Note, "no MCP client was found", fix);
    }
    for Presence { client, entries } in &clients {
        if entries.is_empty() {
            let message =
                format!("{} is installed, and no entry for knockon was found", client.name);
            found.add(
                CHECK,
                Level::Note,
                message,
                format!("run `knockon init --client {}`", client.id),
            );
        }
        for (declared, status) in entries {
            entry(client, declared, status, found);
        }
    }
    for problem in unread {
        let path = problem.path.as_deref().unwrap_or("a client's file");
        let fix = "correct the file; its client may load no server from it";
        found.add(CHECK, Level::Warning, format!("{path}: {}", problem.message), fix);
    }
}

fn entry(client: &Client, declared: &Declared, status: &EntryStatus, found: &mut Diagnosis) {
    let has = format!("{} has {} in {}", client.name, declared.name, declared.path);
    let user = if declared.scope == Scope::Project { "" } else { " --user" };
    let rewrite = match declared.name.as_str() {
        "knockon" if declared.scope != Scope::Machine => {
            format!("run `knockon init --client {}{user}`", client.id)
        }
        _ => "correct the entry".to_owned(),
    };
    let (level, but, fix) = match status {
        EntryStatus::Ready => return found.ok(CHECK, has),
        EntryStatus::Disabled => {
            (Level::Warning, "it is turned off".into(), format!("turn it on in {}", client.name))
        }
        EntryStatus::Remote => {
            let fix = "keep `knockon serve` running at that address";
            (Level::Note, "it is a URL, which was not tried".into(), fix.into())
        }
        EntryStatus::NoCommand(command) => {
            (Level::Problem, format!("its command {command} is missing or not executable"), rewrite)
        }
        EntryStatus::NoServer => (Level::Problem, "its arguments lack `mcp`".into(), rewrite),
        EntryStatus::NoFolder(folder) => {
            (Level::Problem, format!("its folder {} does not exist", folder.display()), rewrite)
        }
        EntryStatus::OtherProject(root) => {
            let level = if declared.scope == Scope::Project { Level::Warning } else { Level::Note };
            (level, format!("for the project at {}", root.display()), rewrite)
        }
        EntryStatus::NoRoot => {
            (Level::Warning, "it has no `--root`, and may be started elsewhere".into(), rewrite)
        }
        EntryStatus::Unknown(why) => {
            (Level::Warning, format!("it could not be checked: {why}"), rewrite)
        }
    };
    found.add(CHECK, level, format!("{has}, but {but}"), fix);
}
