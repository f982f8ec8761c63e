//! The graph's answers for a terminal.

use knockon_engine::ops::graph::{
    Cycles, Dependencies, DependencyPath, Direction, EdgeKind, GraphEdge, Hotspots, Matches,
    Orphans, Reached,
};
use knockon_model::text::count;
use knockon_model::{RepoPath, Warning};

use crate::terminal::{DIM, DOUBT, PLAIN, STRONG, Text, Ui};

const USUAL: usize = 30;

pub fn matches(out: &mut Text, answer: &Matches, ui: Ui) {
    if answer.matches.is_empty() {
        out.line(PLAIN, "No source file or imported file has that in its path");
    }
    paths(out, &answer.matches, "", ui);
}

pub fn dependencies(out: &mut Text, answer: &Dependencies, ui: Ui) {
    let (file, files) = (&answer.file, count(answer.total, "file"));
    let forward = answer.direction == Direction::Dependencies;
    let verb = if forward { "depends on" } else { "is used by" };
    out.line(STRONG, format_args!("{file} {verb} {files}"));
    let shown = ui.part(&answer.files, USUAL);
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
    warnings(out, &answer.warnings);
}

pub fn path(out: &mut Text, answer: &DependencyPath, ui: Ui) {
    let DependencyPath { from, to, .. } = answer;
    if answer.found {
        let steps = count(answer.edges.len(), "step");
        out.line(STRONG, format_args!("{from} depends on {to}, in {steps}"));
        edges(out, ui.part(&answer.edges, USUAL), answer.edges.len());
    } else {
        out.line(STRONG, format_args!("No chain of imports leads from {from} to {to}"));
        match answer.reverse_found {
            Some(true) => out.line(PLAIN, "  one leads the other way: swap the files to see it"),
            _ => out.line(PLAIN, "  none leads the other way either"),
        }
    }
    warnings(out, &answer.warnings);
}

pub fn cycles(out: &mut Text, answer: &Cycles, all_edges: bool, ui: Ui) {
    match answer.total {
        0 => out.add(STRONG, "No import cycles"),
        total => out.add(STRONG, count(total, "group")).add(STRONG, " with import cycles"),
    };
    out.line(DIM, if all_edges { "" } else { " at load time (--all-edges counts the rest)" });
    let shown = ui.part(&answer.cycles, 10);
    for group in shown {
        let which = if group.shortest { "shortest" } else { "shortest found" };
        out.end();
        out.line(PLAIN, format_args!("{}; the {which} cycle:", count(group.size, "file")));
        edges(out, &group.edges, group.edges.len());
    }
    out.more(shown.len(), answer.total);
    warnings(out, &answer.warnings);
}

pub fn hotspots(out: &mut Text, answer: &Hotspots, ui: Ui) {
    let shown = ui.part(&answer.hotspots, 20);
    if answer.hotspots.is_empty() {
        out.line(PLAIN, "No file imports another");
    } else {
        out.line(STRONG, "  score  dependents  commits  file");
    }
    for it in shown {
        let commits = it.commits.map_or("-".to_owned(), |commits| commits.to_string());
        let (score, dependents, path) = (it.score, it.dependents, &it.path);
        out.line(PLAIN, format_args!("{score:>7}  {dependents:>10}  {commits:>7}  {path}"));
    }
    out.more(shown.len(), answer.total);
    if answer.commits_read > 0 {
        let commits = count(answer.commits_read, "commit");
        out.line(DIM, format_args!("score = dependents × (commits + 1), over the last {commits}"));
    }
    warnings(out, &answer.warnings);
}

pub fn orphans(out: &mut Text, answer: &Orphans, ui: Ui) {
    out.line(STRONG, format_args!("{} that nothing imports", count(answer.total, "source file")));
    paths(out, &answer.orphans, "  ", ui);
    if !answer.entry_points.is_empty() {
        let entries = count(answer.entry_points.len(), "evident entry point");
        out.line(DIM, format_args!("Left out: tests, and {entries} (--json lists them)"));
    }
    if answer.total > 0 {
        out.line(DIM, "A file that is loaded by a computed name or from outside is listed too.");
    }
    warnings(out, &answer.warnings);
}

fn paths(out: &mut Text, paths: &[RepoPath], indent: &str, ui: Ui) {
    let shown = ui.part(paths, USUAL);
    for path in shown {
        out.line(PLAIN, format_args!("{indent}{path}"));
    }
    out.more(shown.len(), paths.len());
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

fn warnings(out: &mut Text, warnings: &[Warning]) {
    for warning in warnings {
        out.add(DOUBT, "warning:").line(PLAIN, format_args!(" {}", warning.message));
    }
}
