//! The graph's answers for a terminal.

use knockon_engine::ops::graph::{
    Cycles, Dependencies, DependencyPath, Direction, EdgeKind, GraphEdge, Hotspots, Matches,
    Orphans, Reached,
};
use knockon_model::RepoPath;
use knockon_model::text::count;

use crate::terminal::{DIM, PLAIN, STRONG, Text};

const USUAL: usize = 30;

pub fn matches(out: &mut Text, answer: &Matches) {
    if answer.matches.is_empty() {
        out.line(PLAIN, "No source file or imported file has that in its path");
    }
    out.list(&answer.matches, USUAL, |out, path| out.line(PLAIN, path));
}

pub fn dependencies(out: &mut Text, answer: &Dependencies) {
    let (file, files) = (&answer.file, count(answer.total, "file"));
    let forward = answer.direction == Direction::Dependencies;
    let verb = if forward { "depends on" } else { "is used by" };
    out.line(STRONG, format_args!("{file} {verb} {files}"));
    let shown = out.page.slice(&answer.files, USUAL);
    let name = |it: &Reached| if forward { it.path.to_string() } else { place(&it.path, it.line) };
    let width = widest(shown.iter().map(name));
    for reached in shown {
        let source = match (forward, reached.distance) {
            (true, 1) if reached.line > 0 => format!("line {}", reached.line),
            (_, 1) => String::new(),
            (true, away) => format!("{away} away, via {}", place(&reached.via, reached.line)),
            (false, away) => format!("{away} away, via {}", reached.via),
        };
        row(out, &name(reached), width, &format!("{source} {}", kind(reached.kind)));
    }
    out.more(shown.len(), answer.total);
    if answer.beyond_depth > 0 {
        let further = count(answer.beyond_depth, "file");
        out.line(DIM, format_args!("  {further} further away (--depth 0 follows every import)"));
    }
    out.warnings(&answer.warnings);
}

pub fn path(out: &mut Text, answer: &DependencyPath) {
    let DependencyPath { from, to, .. } = answer;
    if answer.found {
        let steps = count(answer.edges.len(), "step");
        out.line(STRONG, format_args!("{from} depends on {to}, in {steps}"));
        edges(out, out.page.slice(&answer.edges, USUAL), answer.edges.len());
    } else {
        out.line(STRONG, format_args!("No chain of imports leads from {from} to {to}"));
        match answer.reverse_found {
            Some(true) => out.line(PLAIN, "  one leads the other way: swap the files to see it"),
            _ => out.line(PLAIN, "  none leads the other way either"),
        }
    }
    out.warnings(&answer.warnings);
}

pub fn cycles(out: &mut Text, answer: &Cycles, all_edges: bool) {
    match answer.total {
        0 => out.add(STRONG, "No import cycles"),
        total => out.add(STRONG, count(total, "group")).add(STRONG, " with import cycles"),
    };
    out.line(DIM, if all_edges { "" } else { " at load time (--all-edges counts the rest)" });
    out.list(&answer.cycles, 10, |out, group| {
        let which = if group.shortest { "shortest" } else { "shortest found" };
        out.end();
        out.line(PLAIN, format_args!("{}; the {which} cycle:", count(group.size, "file")));
        edges(out, &group.edges, group.edges.len());
    });
    out.warnings(&answer.warnings);
}

pub fn hotspots(out: &mut Text, answer: &Hotspots) {
    if answer.hotspots.is_empty() {
        out.line(PLAIN, "No file imports another");
    } else {
        out.line(STRONG, "  score  dependents  commits  file");
    }
    out.list(&answer.hotspots, 20, |out, it| {
        let commits = it.commits.map_or("-".to_owned(), |commits| commits.to_string());
        let (score, dependents, path) = (it.score, it.dependents, &it.path);
        out.line(PLAIN, format_args!("{score:>7}  {dependents:>10}  {commits:>7}  {path}"));
    });
    if answer.commits_read > 0 {
        let commits = count(answer.commits_read, "commit");
        out.line(DIM, format_args!("score = dependents × (commits + 1), over the last {commits}"));
    }
    out.warnings(&answer.warnings);
}

pub fn orphans(out: &mut Text, answer: &Orphans) {
    out.line(STRONG, format_args!("{} that nothing imports", count(answer.total, "source file")));
    out.list(&answer.orphans, USUAL, |out, path| out.line(PLAIN, format_args!("  {path}")));
    if !answer.entry_points.is_empty() {
        let entries = count(answer.entry_points.len(), "evident entry point");
        out.line(DIM, format_args!("Left out: tests, and {entries} (--json lists them)"));
    }
    if answer.total > 0 {
        out.line(DIM, "A file that is loaded by a computed name or from outside is listed too.");
    }
    out.warnings(&answer.warnings);
}

fn edges(out: &mut Text, shown: &[GraphEdge], total: usize) {
    let width = widest(shown.iter().map(|edge| place(&edge.from, edge.line)));
    for edge in shown {
        let step = format!("{:width$} → {}", place(&edge.from, edge.line), edge.to);
        row(out, &step, 0, &kind(edge.kind));
    }
    out.more(shown.len(), total);
}

fn row(out: &mut Text, name: &str, width: usize, note: &str) {
    match note.trim() {
        "" => out.line(PLAIN, format_args!("  {name}")),
        note => out.add(PLAIN, format_args!("  {name:width$}  ")).line(DIM, note),
    }
}

/// An implied edge may have no line.
fn place(path: &RepoPath, line: u32) -> String {
    if line == 0 { path.to_string() } else { format!("{path}:{line}") }
}

fn kind(kind: EdgeKind) -> String {
    if kind == EdgeKind::Import { String::new() } else { format!("({kind})") }
}

fn widest(cells: impl Iterator<Item = String>) -> usize {
    cells.map(|cell| cell.chars().count()).max().unwrap_or(0)
}
