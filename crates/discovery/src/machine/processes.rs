//! Joins each launcher with what it started, and weighs whether that is a server.

use std::collections::{BTreeMap, BTreeSet};

use super::Instance;
use super::command::{Command, SubjectKind, program, untitled};
use super::role::{self, Role};
use super::table::{self, Process, Table};
use crate::evidence::{COMMAND_LINE, PARENT_PROCESS, STDIO_PIPES};
use crate::{Evidence, Launch, Target};

struct Member<'a> {
    pid: u32,
    process: &'a Process,
    command: Command,
    role: Role,
}

struct Family<'a> {
    table: &'a Table,
    members: BTreeMap<u32, Member<'a>>,
    children: BTreeMap<u32, Vec<u32>>,
}

/// An instance for each program that runs, but for the scan, which is `own`, and its launchers.
pub fn instances(
    table: &Table,
    own: u32,
    are_two_way: impl Fn(u32, u32, u32) -> Option<bool>,
) -> Vec<Instance> {
    let family = Family::new(table);
    let mut taken = family.scan_and_launchers(own);
    let mut found = Vec::new();
    // Pids wrap around, so only the depth puts a launcher before its child.
    let mut in_order: Vec<&Member> = family.members.values().collect();
    in_order.sort_by_cached_key(|member| family.ancestors(member.pid).count());

    for first in in_order {
        if !taken.insert(first.pid) {
            continue;
        }
        let (mut chain, mut server) = (vec![first], first);
        while let Some(next) = family.started_by(server).filter(|next| taken.insert(next.pid)) {
            chain.push(next);
            server = next;
        }
        let workers = family.children(server).filter(|c| c.process.line == server.process.line);
        let workers = workers.map(|worker| worker.pid).filter(|&pid| taken.insert(pid));

        let command_lines: Vec<_> = chain.iter().map(|m| untitled(&m.process.line)).collect();
        let launch = command_lines[0].split_first().map(|(command, args)| Launch {
            command: command.clone(),
            args: args.to_vec(),
            ..Launch::default()
        });
        found.push(Instance {
            name: chain.iter().find(|m| m.role == Role::Server).unwrap_or(&server).name(),
            target: launch.map(Target::Launch),
            command_lines,
            cwd: server.process.cwd.clone(),
            pid: Some(server.pid),
            pids: chain.iter().map(|member| member.pid).chain(workers).collect(),
            evidence: family.evidence(&chain, &are_two_way),
            ..Instance::default()
        });
    }
    found
}

impl Member<'_> {
    fn name(&self) -> String {
        match (self.command.kind, self.process.line.first()) {
            (SubjectKind::Inline, Some(interpreter)) => program(interpreter),
            _ => role::name(&self.command),
        }
    }
}

impl<'a> Family<'a> {
    fn new(table: &'a Table) -> Self {
        let mut family = Self { table, members: BTreeMap::new(), children: BTreeMap::new() };
        for (&pid, process) in table {
            let Some(command) = Command::parse(&process.line) else { continue };
            family.members.insert(pid, Member { pid, process, role: role::of(&command), command });
            if let Some(parent) = process.parent {
                family.children.entry(parent).or_default().push(pid);
            }
        }
        family
    }

    fn children(&self, of: &Member) -> impl Iterator<Item = &Member<'a>> {
        self.children.get(&of.pid).into_iter().flatten().filter_map(|pid| self.members.get(pid))
    }

    fn ancestors(&self, pid: u32) -> impl Iterator<Item = &Member<'a>> {
        table::ancestors(self.table, pid).filter_map(|pid| self.members.get(&pid))
    }

    fn scan_and_launchers(&self, own: u32) -> BTreeSet<u32> {
        if self.members.get(&own).is_some_and(|member| member.role == Role::Server) {
            return BTreeSet::new();
        }
        let launchers = self.ancestors(own).take_while(|member| member.command.launches);
        launchers.map(|member| member.pid).chain([own]).collect()
    }

    /// The one child that does the work of `parent`.
    fn started_by(&self, parent: &Member) -> Option<&Member<'a>> {
        let mut working = self.children(parent).filter(|child| child.role != Role::Bystander);
        let child = working.next().filter(|_| working.next().is_none())?;
        // The likes of a script from npm that picks the binary for this system.
        let is_shim = child.process.line != parent.process.line
            && child.command.args == parent.command.args
            && child.name() == parent.name();
        (parent.command.launches || is_shim).then_some(child)
    }

    fn evidence(
        &self,
        chain: &[&Member],
        are_two_way: impl Fn(u32, u32, u32) -> Option<bool>,
    ) -> Vec<Evidence> {
        let (first, server) = (chain[0], chain[chain.len() - 1]);
        let starts_several = server.command.launches
            && self.children(server).filter(|child| child.role != Role::Bystander).count() > 1;
        if starts_several || !matches!(server.role, Role::Server | Role::McpMode | Role::Unknown) {
            return Vec::new();
        }
        let with = |role| chain.iter().find(|member| member.role == role);
        let parent = self.ancestors(first.pid).next();
        let client = parent.and_then(|parent| match parent.role {
            Role::Client(client) => Some((client, parent.pid)),
            _ => None,
        });
        if client.is_none() && with(Role::Server).or(with(Role::McpMode)).is_none() {
            return Vec::new();
        }
        let two_way = parent.and_then(|parent| are_two_way(parent.pid, first.pid, server.pid));

        let mut evidence = Vec::new();
        if let Some(named) = with(Role::Server) {
            evidence.push(COMMAND_LINE.seen(format!("a process runs {}", named.name())));
        } else if let Some(named) = with(Role::McpMode).filter(|_| two_way != Some(false)) {
            evidence.push(COMMAND_LINE.seen(format!("{} runs in MCP mode", named.name())));
        }
        // A client has many other children, so with no sight of the streams it takes more.
        let fetches = |kind| matches!(kind, SubjectKind::Package | SubjectKind::Image);
        let is_fetched = chain.iter().any(|member| fetches(member.command.kind));
        if let Some((client, pid)) = client
            && (two_way.unwrap_or(is_fetched) || !evidence.is_empty())
        {
            evidence.push(PARENT_PROCESS.seen(format!("started by {client} (pid {pid})")));
        }
        if two_way == Some(true) {
            evidence.push(STDIO_PIPES.seen("its input and output are pipes or sockets"));
        }
        evidence
    }
}

#[cfg(test)]
mod tests {
    use super::super::command::words;
    use super::*;

    /// `table` has a row `pid parent line` for each process. The scan is pid 99.
    fn servers(table: &str, two_way: Option<bool>) -> String {
        let row = |row: &str| {
            let mut line = words(row);
            let (pid, parent) = (line.remove(0).parse().unwrap(), line.remove(0).parse().ok());
            (pid, Process { parent, line, cwd: None })
        };
        let found = instances(&table.split(", ").map(row).collect(), 99, |_, _, _| two_way);
        let describe = |it: &Instance| {
            let kinds: Vec<_> = it.evidence.iter().map(|evidence| evidence.kind).collect();
            format!("{} {:?} {}", it.name, it.pids, kinds.join(" "))
        };
        Vec::from_iter(found.iter().filter(|it| !it.evidence.is_empty()).map(describe)).join(", ")
    }

    #[test]
    fn a_launcher_and_its_children_are_one_though_pids_wrapped() {
        let table = "1 0 claude, 9 1 'npm exec @a/notes-mcp@2', 3 9 sh -c notes, \
            2 3 node /n/.bin/notes, 4 2 node /n/.bin/notes";
        let all = "@a/notes-mcp [9, 3, 2, 4] command_line parent_process stdio_pipes";
        assert_eq!(servers(table, Some(true)), all);
    }

    #[test]
    fn a_process_is_judged_with_its_family() {
        let editor = "1 0 Code.exe, 2 1 updater.exe, 3 1 cmd /c npx notes";
        let script = "1 0 sh all-mcp.sh, 2 1 mcp-a, 3 1 mcp-b";
        for (table, two_way, found) in [
            // A script that starts two servers is neither.
            (script, None, "mcp-a [2] command_line, mcp-b [3] command_line"),
            // A client's child needs streams, or else a package.
            (editor, None, "notes [3] parent_process"),
            (editor, Some(false), ""),
            // The scan itself is a server when it serves.
            ("99 1 knockon mcp", None, "knockon [99] command_line"),
            // Parents in a loop come to an end.
            ("1 2 npx mcp-a, 2 1 npx mcp-a", None, "mcp-a [1, 2] command_line"),
        ] {
            assert_eq!(servers(table, two_way), found, "{table}");
        }
    }
}
