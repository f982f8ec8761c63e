//! Source text to import paths, and to `go:embed` patterns, which have the kind `Asset`.

use knockon_syntax::go::parse;
use knockon_syntax::nodes::{line, text, walk};

use crate::EdgeKind;
use crate::imports::{Import, Imports};

const EMBED: &str = "//go:embed";

pub(super) fn scan(source: &str) -> Result<Imports, String> {
    // Imports come first, so the rest needs parsing only if it may embed, or if the cut fell
    // inside a comment.
    let head = if source.contains(EMBED) { source } else { head(source) };
    let mut tree = parse(head);
    if head.len() < source.len() && tree.as_ref().is_some_and(|it| it.root_node().has_error()) {
        tree = parse(source);
    }
    let tree = tree.ok_or("the Go parser could not be started")?;
    let mut imports = Imports::default();
    walk(&tree, |node| {
        match node.kind() {
            "import_spec" => {
                let path = node.child_by_field_name("path").map_or("", |it| text(it, source));
                push(&mut imports, EdgeKind::Import, path.trim_matches(['"', '`']), line(node));
            }
            "comment" => push_patterns(&mut imports, text(node, source), line(node)),
            _ => {}
        }
        true
    });
    if tree.root_node().has_error() {
        scan_lines(source, &mut imports);
    }
    Ok(imports)
}

/// The text before the first line that looks like a declaration.
fn head(source: &str) -> &str {
    let starts = memchr::memchr_iter(b'\n', source.as_bytes()).map(|at| at + 1);
    let mut declarations = starts.filter(|&at| is_declaration(&source[at..]));
    declarations.next().map_or(source, |at| &source[..at])
}

fn is_declaration(line: &str) -> bool {
    ["func ", "type ", "var ", "const "].iter().any(|keyword| line.starts_with(keyword))
}

/// The parser's recovery from an error may swallow imports, so each line is also read alone.
fn scan_lines(source: &str, imports: &mut Imports) {
    let mut in_imports = false;
    for (number, line) in (1..).zip(source.lines()) {
        in_imports = line.starts_with("import") || (in_imports && !is_declaration(line));
        push_patterns(imports, line.trim_start(), number);
        if in_imports {
            let code = line.split("//").next().unwrap_or_default();
            for path in code.split(['"', '`']).skip(1).step_by(2) {
                push(imports, EdgeKind::Import, path.trim_end(), number);
            }
        }
    }
}

fn push_patterns(imports: &mut Imports, comment: &str, line: u32) {
    let Some(mut rest) = comment.strip_prefix(EMBED).filter(|it| it.starts_with([' ', '\t']))
    else {
        return;
    };
    while let Some(start) = rest.find(|c: char| !c.is_whitespace()) {
        rest = &rest[start..];
        let (pattern, after) = match rest.chars().next() {
            Some(quote @ ('"' | '`')) => rest[1..].split_once(quote).unwrap_or((&rest[1..], "")),
            _ => rest.split_once(char::is_whitespace).unwrap_or((rest, "")),
        };
        push(imports, EdgeKind::Asset, pattern, line);
        rest = after;
    }
}

fn push(imports: &mut Imports, kind: EdgeKind, specifier: &str, line: u32) {
    if !specifier.is_empty() {
        imports.push(Import { kind, form: 0, line, specifier, detail: "" });
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    proptest! {
        #[test]
        fn a_broken_line_hides_no_other_import(junk in "[a(){}\"'`.,é ]{1,6}", at in 0..8_usize) {
            let mut lines =
                vec!["package p", "import (", "\t\"x/a\"", "\tb \"x/b\"", ")", "import \"x/c\"", "func f() {}"];
            lines.insert(at, &junk);
            let imports = super::scan(&lines.join("\n")).unwrap();
            for path in ["x/a", "x/b", "x/c"] {
                prop_assert!(imports.iter().any(|import| import.specifier == path), "{path}");
            }
        }
    }
}
