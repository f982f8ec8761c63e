//! JSON, with comments and trailing commas.

use jsonc_parser::ast::Value as Node;
use jsonc_parser::common::{Range, Ranged};
use jsonc_parser::tokens::Token;
use jsonc_parser::{CollectOptions, CommentCollectionStrategy, ParseOptions, parse_to_ast};
use serde_json::Value;

use super::{Splices, Step, append, inline, line_end, line_start, nest};

pub fn put(text: &str, mut path: &[Step], value: &Value) -> Option<Splices> {
    let collect = CollectOptions { tokens: true, ..CollectOptions::default() };
    let parsed = parse_to_ast(text, &collect, &ParseOptions::default()).ok()?;
    let Some(mut node) = parsed.value.as_ref() else {
        return Some(append(text, &block(&nest(path, value), "", "  ")));
    };
    let first = node.as_object().and_then(|top| top.properties.first());
    let unit = first.map(|it| indent_at(text, it.range.start)).filter(|it| !it.is_empty());
    let unit = unit.unwrap_or("  ");
    while let [step, rest @ ..] = path {
        let Some(members) = members(node, *step) else { break };
        let Some((_, inner)) = members.known else {
            let tokens = parsed.tokens.as_ref()?;
            let last = tokens.iter().rfind(|it| it.range.end < node.end())?;
            let on_one_line = first.is_some() && !text.trim().contains('\n');
            let style = Style { unit, on_one_line, trailing_comma: last.token == Token::Comma };
            let key = if let Step::Key(key) = step { Some(*key) } else { None };
            return Some(add(
                text,
                (node, members.all.last().copied()),
                key,
                &nest(rest, value),
                &style,
            ));
        };
        (node, path) = (inner, rest);
    }
    let new = block(&nest(path, value), indent_at(text, node.start()), unit);
    Some(vec![(node.start()..node.end(), new)])
}

/// `text` without the member at `path`, its comma, and the line that it had to itself.
pub fn remove(text: &str, path: &[Step]) -> Option<String> {
    let collect = CollectOptions { tokens: true, ..CollectOptions::default() };
    let parsed = parse_to_ast(text, &collect, &ParseOptions::default()).ok()?;
    let (last, outer) = path.split_last()?;
    let holder = outer
        .iter()
        .try_fold(parsed.value.as_ref()?, |node, step| Some(members(node, *step)?.known?.1))?;
    let members = members(holder, *last)?;
    let (member, tokens) = (members.all[members.known?.0], parsed.tokens.as_ref()?);
    let after = tokens.iter().find(|it| it.range.start >= member.end);
    let before = tokens.iter().rfind(|it| it.range.end <= member.start);
    let comma = after.into_iter().chain(before).find(|it| it.token == Token::Comma);
    let mut start = text[..member.start].trim_end().len();
    // A comment before it needs its line end.
    if text[member.end..line_end(text, member.end)]
        .contains(|it: char| it != ',' && !it.is_whitespace())
    {
        start = if text[start..member.start].contains('\n') { member.start } else { start };
    }
    let comma = comma.map(|it| it.range.start..it.range.end);
    let mut cuts: Vec<_> = comma.into_iter().chain(std::iter::once(start..member.end)).collect();
    cuts.sort_by_key(|it| std::cmp::Reverse(it.start));
    let mut edited = text.to_owned();
    cuts.iter().for_each(|cut| edited.replace_range(cut.clone(), ""));
    let inside = holder.start() + 1
        ..holder.end() - 1 - cuts.iter().map(ExactSizeIterator::len).sum::<usize>();
    if edited[inside.clone()].trim().is_empty() {
        edited.replace_range(inside, "");
    }
    Some(edited)
}

/// How many the text has.
pub fn comments(text: &str) -> usize {
    let collect = CollectOptions { tokens: true, comments: CommentCollectionStrategy::AsTokens };
    let parsed = parse_to_ast(text, &collect, &ParseOptions::default()).ok();
    let tokens = parsed.and_then(|it| it.tokens).into_iter().flatten();
    tokens.filter(|it| matches!(it.token, Token::CommentLine(_) | Token::CommentBlock(_))).count()
}

/// Of an object or a list.
struct Members<'n, 'a> {
    all: Vec<Range>,
    /// The one that a step leads to, with its index.
    known: Option<(usize, &'n Node<'a>)>,
}

/// `None` if the node is of another kind than the step is for.
fn members<'n, 'a>(node: &'n Node<'a>, step: Step) -> Option<Members<'n, 'a>> {
    Some(match (node, step) {
        (Node::Object(object), Step::Key(key)) => {
            // Of two equal keys, the last counts.
            let at = object.properties.iter().rposition(|it| it.name.as_str() == key);
            let all = object.properties.iter().map(|it| it.range).collect();
            Members { all, known: at.map(|at| (at, &object.properties[at].value)) }
        }
        (Node::Array(list), Step::Item(at)) => {
            let all = list.elements.iter().map(Ranged::range).collect();
            Members { all, known: list.elements.get(at).map(|it| (at, it)) }
        }
        _ => return None,
    })
}

struct Style<'a> {
    /// One level of indent.
    unit: &'a str,
    on_one_line: bool,
    trailing_comma: bool,
}

/// `last` is the last member that `holder` has. An item of a list has no `key`.
fn add(
    text: &str,
    (holder, last): (&Node, Option<Range>),
    key: Option<&str>,
    value: &Value,
    style: &Style,
) -> Splices {
    let (open, close) = (holder.start(), holder.end() - 1);
    let label = key.map(|key| format!("\"{key}\":")).unwrap_or_default();
    let mut splices = Splices::new();
    if let Some(last) = last.filter(|_| !style.trailing_comma) {
        splices.push((last.end..last.end, ",".to_owned()));
    }
    let comma = if style.trailing_comma { "," } else { "" };
    // After the comments, which belong to what is above them.
    let filled = text[..close].trim_end().len();
    let at = line_end(text, filled).min(close);
    let spread = text[open..close].contains('\n');
    if style.on_one_line || last.is_some() && !spread {
        splices.push((filled..filled, format!("{label}{value}{comma}")));
        return splices;
    }
    let outer = indent_at(text, open);
    let indent = match last.filter(|last| line_start(text, last.start) > open) {
        Some(last) => indent_at(text, last.start).to_owned(),
        None => format!("{outer}{}", style.unit),
    };
    let mut new = format!(
        "\n{indent}{label}{}{}{comma}",
        if key.is_some() { " " } else { "" },
        block(value, &indent, style.unit)
    );
    if !spread {
        new += &format!("\n{outer}");
    }
    splices.push((at..at, new));
    splices
}

fn block(value: &Value, indent: &str, unit: &str) -> String {
    let inner = format!("{indent}{unit}");
    if let Some(items) = value.as_array().filter(|it| it.iter().any(Value::is_object)) {
        let items = items.iter().map(|it| format!("{inner}{}", block(it, &inner, unit)));
        return format!("[\n{}\n{indent}]", Vec::from_iter(items).join(",\n"));
    }
    let Value::Object(map) = value else { return inline(value) };
    let fields =
        map.iter().map(|(key, it)| format!("{inner}\"{key}\": {}", block(it, &inner, unit)));
    format!("{{\n{}\n{indent}}}", Vec::from_iter(fields).join(",\n"))
}

fn indent_at(text: &str, at: usize) -> &str {
    let line = &text[line_start(text, at)..at];
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}
