//! The stretches of a file that are script: all of it, or a component's `<script>` blocks.

use knockon_model::Language;
use oxc_span::SourceType;

pub struct Block<'a> {
    /// Where `code` starts in the file.
    pub offset: usize,
    pub code: &'a str,
    pub syntax: SourceType,
    /// The file that a `src` attribute names.
    pub src: Option<&'a str>,
}

pub fn blocks<'a>(path: &str, source: &'a str) -> Vec<Block<'a>> {
    if matches!(Language::of(path), Some(Language::Vue | Language::Svelte)) {
        return component(source);
    }
    let syntax = SourceType::from_path(path).unwrap_or(SourceType::unambiguous());
    // Many projects keep JSX in `.js` files, and it cannot be mistaken for anything else there.
    let syntax = syntax.with_jsx(syntax.is_javascript());
    vec![Block { offset: 0, code: source, syntax, src: None }]
}

fn component(source: &str) -> Vec<Block<'_>> {
    let mut blocks = Vec::new();
    let mut rest = source;
    while let Some((_, tag)) = rest.split_once('<') {
        rest = tag;
        if let Some(comment) = tag.strip_prefix("!--") {
            rest = comment.split_once("-->").map_or(comment, |(_, after)| after);
            // With no end in sight, looking again from each later opener would be quadratic.
            if rest.len() == comment.len() {
                rest = comment.find("<script").map_or("", |at| &comment[at..]);
            }
            continue;
        }
        let Some(name) = ["script", "style"].into_iter().find(|name| opens(tag, name)) else {
            continue;
        };
        let (attributes, body) = split_tag(&tag[name.len()..]);
        let length = if attributes.ends_with('/') { 0 } else { body_length(body, name) };
        let syntax = match attribute(attributes, "lang") {
            Some("ts" | "typescript") => SourceType::ts(),
            Some("tsx") => SourceType::tsx(),
            _ => SourceType::jsx(),
        };
        blocks.push(Block {
            offset: source.len() - body.len(),
            code: if name == "script" { &body[..length] } else { "" },
            syntax: syntax.with_module(true),
            src: attribute(attributes, "src"),
        });
        rest = &body[length..];
    }
    blocks
}

fn opens(tag: &str, name: &str) -> bool {
    tag.split_at_checked(name.len()).is_some_and(|(start, after)| {
        start.eq_ignore_ascii_case(name)
            && after.starts_with(|next: char| next == '>' || next.is_ascii_whitespace())
    })
}

fn body_length(body: &str, name: &str) -> usize {
    let mut closers = body.match_indices("</").map(|(at, _)| at);
    closers.find(|at| opens(&body[at + 2..], name)).unwrap_or(body.len())
}

/// Splits at the `>` that ends a tag. One inside quotes, as in `generic="A<B>"`, does not.
fn split_tag(tag: &str) -> (&str, &str) {
    let mut quote = None;
    for (at, byte) in tag.bytes().enumerate() {
        match (quote, byte) {
            (None, b'>') => return (&tag[..at], &tag[at + 1..]),
            (None, b'"' | b'\'') => quote = Some(byte),
            _ if quote == Some(byte) => quote = None,
            _ => {}
        }
    }
    (tag, "")
}

pub fn attribute<'a>(attributes: &'a str, name: &str) -> Option<&'a str> {
    attributes.match_indices(name).find_map(|(at, _)| {
        attributes[..at].ends_with(char::is_whitespace).then_some(())?;
        let value = attributes[at + name.len()..].trim_start().strip_prefix('=')?.trim_start();
        match value.strip_prefix(['"', '\'']) {
            Some(quoted) => quoted.split(&value[..1]).next(),
            None => value.split_whitespace().next(),
        }
    })
}
