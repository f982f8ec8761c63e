//! JUnit XML to a [`Document`], in one pass. The counts that a report states are never used.

use std::io::{self, BufRead, BufReader, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;
use knockon_model::Outcome;
use quick_xml::errors::{Error, SyntaxError};
use quick_xml::events::attributes::AttrError;
use quick_xml::events::{BytesStart, Event};

use super::ReportFault;
use super::attributes::{attributes, seconds};
use super::document::{Case, Class, Document, Fault, Suite};
use super::text::{HeadAndTail, read_cdata, read_text, unescape};
use crate::clean;

pub const MAX_DEPTH: usize = 128;
/// A tag is held in memory, and may have a whole failure in its `message`.
pub const MAX_TAG_BYTES: u64 = 64 << 20;

pub fn parse(input: impl Read) -> Result<Document, ReportFault> {
    let mut decoder = DecodeReaderBytesBuilder::new();
    let input = decoder.encoding(Some(encoding_rs::UTF_8)).bom_override(true).build(input);
    let input = BufReader::with_capacity(1 << 16, input).take(0);
    let mut reader = quick_xml::Reader::from_reader(input);
    let mut parser = Parser::default();
    let mut buffer = Vec::new();
    loop {
        reader.get_mut().set_limit(u64::MAX);
        parser.text(&mut reader.stream())?;
        buffer.clear();
        let offset = reader.buffer_position();
        reader.get_mut().set_limit(MAX_TAG_BYTES);
        let event = reader.read_event_into(&mut buffer);
        if reader.get_ref().limit() == 0 {
            return Err(ReportFault::LongTag);
        }
        match event.map_err(|error| fault(error, offset))? {
            Event::Start(tag) => parser.open(&tag, offset)?,
            Event::Empty(tag) => {
                parser.open(&tag, offset)?;
                parser.close();
            }
            Event::End(_) => parser.close(),
            Event::CData(text) if parser.is_in_account() => parser.account.push(text.as_bytes()),
            Event::DocType(text) if text.trim().to_lowercase().starts_with("html") => {
                return Err(ReportFault::Html);
            }
            Event::Eof => return parser.finish(),
            _ => parser.has_markup = true,
        }
    }
}

fn fault(error: Error, offset: u64) -> ReportFault {
    match error {
        Error::Io(error) => io::Error::new(error.kind(), error).into(),
        Error::Syntax(error) if error != SyntaxError::InvalidBangMarkup => ReportFault::Truncated,
        error => {
            let reason = clean::stored(&clean::plain(&error.to_string()), 200).replace('\n', " ");
            ReportFault::Malformed { offset, reason }
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Element {
    Suites,
    Suite,
    Case,
    /// Its text tells of the case's first failure.
    Account,
    /// Its text tells of a further one.
    LaterAccount,
    Other,
}

#[derive(Default)]
struct Parser {
    document: Document,
    open: Vec<Element>,
    suite: Option<usize>,
    /// The open case is expected to fail.
    is_todo: bool,
    account: HeadAndTail,
    later: HeadAndTail,
    has_root: bool,
    has_markup: bool,
    has_loose_text: bool,
}

impl Parser {
    fn is_in_account(&self) -> bool {
        matches!(self.open.last(), Some(Element::Account | Element::LaterAccount))
    }

    fn text(&mut self, input: &mut impl BufRead) -> io::Result<()> {
        if !self.is_in_account() {
            let is_loose = self.open.is_empty();
            read_text(input, |text| {
                self.has_loose_text |= is_loose && !text.trim_ascii().is_empty();
            })?;
            while read_cdata(input, |_| ())? {
                read_text(input, |_| ())?;
            }
            return Ok(());
        }
        loop {
            let (mut text, mut data) = (HeadAndTail::default(), HeadAndTail::default());
            read_text(input, |piece| text.push(piece))?;
            self.account.push(unescape(&text.into_text()).as_bytes());
            if !read_cdata(input, |piece| data.push(piece))? {
                return Ok(());
            }
            self.account.push(data.into_text().trim_end_matches("]]>").as_bytes());
        }
    }

    fn open(&mut self, tag: &BytesStart, offset: u64) -> Result<(), ReportFault> {
        if tag.starts_with("<<<<<<") {
            return Err(ReportFault::Conflict);
        }
        if self.open.len() == MAX_DEPTH {
            return Err(ReportFault::TooDeep);
        }
        let name = tag.local_name().into_inner();
        let is = |wanted: &str| name.eq_ignore_ascii_case(wanted);
        if self.open.is_empty() && !is("testsuites") && !is("testsuite") {
            let root = clean::stored(&clean::plain(name), 60).replace('\n', " ");
            return Err(if is("html") {
                ReportFault::Html
            } else {
                ReportFault::NotAReport(format!("its root element is <{root}>"))
            });
        }
        self.has_root = true;
        let element = self.element(tag, is).map_err(|error| fault(error.into(), offset))?;
        self.open.push(element);
        Ok(())
    }

    fn element(
        &mut self,
        tag: &BytesStart,
        is: impl Fn(&str) -> bool,
    ) -> Result<Element, AttrError> {
        let is_fault = is("failure") || is("error");
        Ok(match self.open.last() {
            Some(Element::Account) if is("stackTrace") => Element::Account,
            _ if is("testcase") => self.case(tag)?,
            _ if is("testsuite") => {
                let [began] = attributes(tag, ["timestamp"])?;
                let starts = began.parse().ok().into_iter().chain(self.document.started);
                self.document.started = starts.min();
                let [name, file, path] = attributes(tag, ["name", "file", "filepath"])?;
                let file = if file.is_empty() { path } else { file }.into_owned();
                self.document.suites.push(Suite { name: name.into(), file, parent: self.suite });
                self.suite = Some(self.document.suites.len() - 1);
                Element::Suite
            }
            None => {
                let [title] = attributes(tag, ["name"])?;
                self.document.title = title.into_owned();
                Element::Suites
            }
            Some(Element::Case) if is_fault => self.fault(tag, Outcome::Failed)?,
            Some(Element::Case) if is("flakyFailure") || is("flakyError") => {
                self.fault(tag, Outcome::Passed)?
            }
            Some(Element::Case) if is("skipped") => {
                let [kind] = attributes(tag, ["type"])?;
                self.is_todo = kind == "todo";
                if let Some(case) = self.document.cases.last_mut()
                    && (case.outcome == Outcome::Passed || self.is_todo)
                {
                    (case.outcome, case.fault) = (Outcome::Skipped, None);
                }
                Element::Other
            }
            // Where a failure has no text, the runner may have left its account in the output.
            Some(Element::Case) if is("system-err") => match self.current_fault() {
                Some(fault) if fault.text.trim().is_empty() => Element::Account,
                _ => Element::Other,
            },
            // A suite that fails outside its tests must not pass for green.
            Some(Element::Suite | Element::Suites) if is_fault => {
                let name = self.suite.map_or("", |suite| &self.document.suites[suite].name);
                self.add_case("", "", name.to_owned(), None, Outcome::Passed);
                self.fault(tag, Outcome::Failed)?
            }
            _ => Element::Other,
        })
    }

    fn case(&mut self, tag: &BytesStart) -> Result<Element, AttrError> {
        let [class, file, name, time, status, result] =
            attributes(tag, ["classname", "file", "name", "time", "status", "result"])?;
        // GoogleTest, CTest and Bazel give the outcome in attributes.
        let outcome = match (&*status, &*result) {
            ("fail" | "failed", _) => Outcome::Failed,
            ("notrun" | "disabled" | "skipped", _) | (_, "skipped" | "suppressed") => {
                Outcome::Skipped
            }
            _ => Outcome::Passed,
        };
        self.add_case(&class, &file, name.into_owned(), seconds(&time), outcome);
        Ok(Element::Case)
    }

    fn add_case(
        &mut self,
        class: &str,
        file: &str,
        name: String,
        seconds: Option<f64>,
        outcome: Outcome,
    ) {
        let (suite, Document { classes, cases, .. }) = (self.suite, &mut self.document);
        let is_same = |last: &Class| last.name == class && last.file == file && last.suite == suite;
        if !classes.last().is_some_and(is_same) {
            classes.push(Class { name: class.to_owned(), file: file.to_owned(), suite });
        }
        cases.push(Case { class: classes.len() - 1, name, seconds, outcome, fault: None });
        self.is_todo = false;
    }

    /// Takes in a failure, or with `Outcome::Passed` an attempt that was retried.
    fn fault(&mut self, tag: &BytesStart, outcome: Outcome) -> Result<Element, AttrError> {
        let Some(case) = self.document.cases.last_mut().filter(|_| !self.is_todo) else {
            return Ok(Element::Other);
        };
        let [kind, message] = attributes(tag, ["type", "message"])?;
        match (case.fault.is_some(), case.outcome, outcome) {
            (true, Outcome::Failed, Outcome::Failed) => {
                self.later.push(format!("\n\n{message}\n").as_bytes());
                return Ok(Element::LaterAccount);
            }
            (true, _, Outcome::Passed) => return Ok(Element::Other),
            (_, _, Outcome::Failed) => case.outcome = outcome,
            _ => {}
        }
        let (kind, message) = (kind.into_owned(), message.into_owned());
        case.fault = Some(Box::new(Fault { kind, message, ..Fault::default() }));
        Ok(Element::Account)
    }

    fn current_fault(&mut self) -> Option<&mut Fault> {
        self.document.cases.last_mut()?.fault.as_deref_mut()
    }

    fn close(&mut self) {
        match self.open.pop() {
            Some(Element::Suite) => {
                self.suite = self.suite.and_then(|suite| self.document.suites[suite].parent);
            }
            Some(Element::Account) if !self.is_in_account() => {
                let text = std::mem::take(&mut self.account).into_text();
                if let Some(fault) = self.current_fault() {
                    fault.text = text;
                }
            }
            Some(Element::LaterAccount) => {
                self.later.push(std::mem::take(&mut self.account).into_text().as_bytes());
            }
            Some(Element::Case) => {
                let later = std::mem::take(&mut self.later);
                if let Some(fault) = self.current_fault() {
                    fault.later = later.into_text();
                }
            }
            _ => {}
        }
    }

    fn finish(self) -> Result<Document, ReportFault> {
        match self {
            Self { has_root: true, .. } if self.open.is_empty() => Ok(self.document),
            Self { has_root: true, .. } | Self { has_markup: true, .. } => {
                Err(ReportFault::Truncated)
            }
            Self { has_loose_text: true, .. } => {
                Err(ReportFault::NotAReport("it is not XML".to_owned()))
            }
            _ => Err(ReportFault::Empty),
        }
    }
}
