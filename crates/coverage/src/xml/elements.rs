//! What the elements of Cobertura, Clover and JaCoCo mean. Each is known by its parent.

use std::borrow::Cow;
use std::error::Error;
use std::{iter, mem};

use knockon_model::MAX_LINE;
use quick_xml::escape::unescape;
use quick_xml::events::BytesStart;
use rustc_hash::FxHashMap;

use crate::error::{Fault, MAX_DEPTH, MAX_RECORD_BYTES};
use crate::records::{is_positive, line_number};
use crate::sections::{Lines, Sections};

pub enum XmlFault {
    /// Of the report as a whole.
    Whole(Fault),
    /// Of the element at hand, whose place the reader knows.
    Here(String),
}

impl From<quick_xml::Error> for XmlFault {
    fn from(error: quick_xml::Error) -> Self {
        // The outermost error says only "ill-formed XML".
        let causes = iter::successors(Some(&error as &dyn Error), |error| (*error).source());
        Self::Here(causes.last().unwrap_or(&error).to_string())
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Element {
    /// The root of Cobertura and of Clover, and what lies between it and a file.
    Coverage,
    Source,
    Class,
    ClassLines,
    CloverFile,
    /// The root of JaCoCo, or a module in it.
    Group,
    Package,
    SourceFile,
    Other,
}

pub struct Walk<'a> {
    sections: &'a mut Sections,
    open: Vec<Element>,
    has_root: bool,
    /// The open file, or the text of the open `<source>`.
    path: String,
    lines: Lines,
    package: String,
    /// The number of the latest JaCoCo group, and the first group that named each path.
    group: usize,
    groups: FxHashMap<String, usize>,
}

impl<'a> Walk<'a> {
    pub fn new(sections: &'a mut Sections) -> Self {
        Self {
            sections,
            open: Vec::new(),
            has_root: false,
            path: String::new(),
            lines: Lines::default(),
            package: String::new(),
            group: 0,
            groups: FxHashMap::default(),
        }
    }

    pub fn is_complete(&self) -> bool {
        self.has_root && self.open.is_empty()
    }

    pub fn open(&mut self, tag: &BytesStart) -> Result<(), XmlFault> {
        if self.open.len() == MAX_DEPTH {
            return Err(XmlFault::Whole(Fault::TooDeep));
        }
        let name = tag.local_name().into_inner();
        let element = match self.open.last() {
            Some(&parent) => self.child(parent, name, tag)?,
            // A second report would have sources of its own.
            None if self.has_root => return Err(XmlFault::Here("a second document starts".into())),
            None => root(name).map_err(XmlFault::Whole)?,
        };
        self.has_root = true;
        self.open.push(element);
        Ok(())
    }

    fn child(
        &mut self,
        parent: Element,
        name: &str,
        tag: &BytesStart,
    ) -> Result<Element, XmlFault> {
        Ok(match (parent, name) {
            (Element::Coverage, "source") => Element::Source,
            (Element::Coverage, "class") => {
                self.path = path(tag, ["filename"])?;
                Element::Class
            }
            (Element::Coverage, "file") => {
                self.path = path(tag, ["path", "name"])?;
                Element::CloverFile
            }
            (Element::Coverage, _) => Element::Coverage,
            // A method repeats lines of its class, and may add its signature's.
            (Element::Class, "lines") => Element::ClassLines,
            (Element::ClassLines, "line") => {
                let [number, hits] = attributes(tag, ["number", "hits"])?;
                self.line(number, &[hits])?
            }
            (Element::CloverFile, "line") => {
                let [kind, number, counts @ ..] =
                    attributes(tag, ["type", "num", "count", "truecount", "falsecount"])?;
                // OpenClover gives a condition no count of its own.
                let counts = if counts[0].is_some() { &counts[..1] } else { &counts[1..] };
                let is_signature = kind.as_deref() == Some("method");
                if is_signature { Element::Other } else { self.line(number, counts)? }
            }
            (Element::Group, "group") => {
                self.group += 1;
                Element::Group
            }
            (Element::Group, "package") => {
                let [name] = attributes(tag, ["name"])?;
                self.package = name.unwrap_or_default().into_owned();
                Element::Package
            }
            (Element::Package, "sourcefile") => {
                let name = path(tag, ["name"])?;
                self.path = format!("{}/{name}", self.package).trim_start_matches('/').to_owned();
                if *self.groups.entry(self.path.clone()).or_insert(self.group) != self.group {
                    self.sections.path_context.in_several_modules.insert(self.path.clone());
                }
                Element::SourceFile
            }
            (Element::SourceFile, "line") => {
                let [number, instructions] = attributes(tag, ["nr", "ci"])?;
                self.line(number, &[instructions])?
            }
            _ => Element::Other,
        })
    }

    fn line(&mut self, number: Value, counts: &[Value]) -> Result<Element, XmlFault> {
        let number = number.and_then(|number| line_number(number.trim()));
        let hit = counts.iter().flatten().map(|count| is_positive(count.as_bytes())).max();
        let (Some(number), Some(Some(hit))) = (number, hit) else {
            return Err(XmlFault::Here("a <line> lacks its number or its count".into()));
        };
        if number > MAX_LINE {
            return Err(XmlFault::Whole(Fault::FileLineNumber(mem::take(&mut self.path))));
        }
        self.lines.record(number, hit);
        Ok(Element::Other)
    }

    /// `text` is still escaped.
    pub fn text(&mut self, text: &str) -> Result<(), XmlFault> {
        if self.open.last() == Some(&Element::Source) {
            if self.path.len() > MAX_RECORD_BYTES {
                return Err(XmlFault::Here("a <source> is longer than any path".into()));
            }
            self.path += &unescape(text).map_err(quick_xml::Error::from)?;
        }
        Ok(())
    }

    pub fn close(&mut self) {
        match self.open.pop() {
            Some(Element::Class | Element::CloverFile | Element::SourceFile) => {
                self.sections.add(mem::take(&mut self.path), &mut self.lines);
            }
            Some(Element::Source) => {
                self.sections
                    .path_context
                    .sources
                    .insert(mem::take(&mut self.path).trim().to_owned());
            }
            _ => {}
        }
    }
}

fn root(name: &str) -> Result<Element, Fault> {
    match name {
        "coverage" => Ok(Element::Coverage),
        "report" => Ok(Element::Group),
        "testsuites" | "testsuite" => Err(Fault::Unsupported("a JUnit test report")),
        _ if name.eq_ignore_ascii_case("html") => Err(Fault::Html),
        _ => Err(Fault::Unsupported("XML of another kind")),
    }
}

type Value<'a> = Option<Cow<'a, str>>;

/// The first of the named attributes that has a value.
fn path<const N: usize>(tag: &BytesStart, names: [&str; N]) -> Result<String, XmlFault> {
    let path = attributes(tag, names)?.into_iter().flatten().find(|path| !path.is_empty());
    path.map(Cow::into_owned).ok_or_else(|| XmlFault::Here("an element names no file".into()))
}

fn attributes<'a, const N: usize>(
    tag: &'a BytesStart,
    names: [&str; N],
) -> quick_xml::Result<[Value<'a>; N]> {
    let mut values = [const { None }; N];
    // The check for repeated attributes is quadratic.
    for attribute in tag.attributes().with_checks(false) {
        let attribute = attribute?;
        if let Some(at) = names.iter().position(|name| *name == attribute.key.0) {
            values[at] = Some(match attribute.value {
                Cow::Borrowed(value) => unescape(value)?,
                Cow::Owned(value) => unescape(&value)?.into_owned().into(),
            });
        }
    }
    Ok(values)
}
