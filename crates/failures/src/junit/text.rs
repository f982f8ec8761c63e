//! The text between a report's tags.
//!
//! The XML library holds each text whole, and captured output can run to gigabytes, so text is
//! taken from the stream before the library sees it.

use std::borrow::Cow;
use std::io::{self, BufRead};

use memchr::{memchr, memchr_iter, memrchr};
use quick_xml::escape::resolve_xml_entity;

use crate::clean::CUT;

/// How much is kept of each end of a text.
const KEPT: usize = 128 * 1024;

/// Passes on the text up to the next tag, in pieces.
pub fn read_text(input: &mut impl BufRead, mut take: impl FnMut(&[u8])) -> io::Result<()> {
    loop {
        let bytes = input.fill_buf()?;
        let end = memchr(b'<', bytes).unwrap_or(bytes.len());
        if end == 0 {
            return Ok(());
        }
        take(&bytes[..end]);
        input.consume(end);
    }
}

/// Passes on a CDATA section with its closing mark, if one is next. A section whose opening mark
/// straddles the end of the buffer is left to the XML library.
pub fn read_cdata(input: &mut impl BufRead, mut take: impl FnMut(&[u8])) -> io::Result<bool> {
    const OPEN: &[u8] = b"<![CDATA[";
    if !input.fill_buf()?.starts_with(OPEN) {
        return Ok(false);
    }
    input.consume(OPEN.len());
    let mut before = [0; 2];
    loop {
        let bytes = input.fill_buf()?;
        let two_before = |at: usize| match at {
            0 => before,
            1 => [before[1], bytes[0]],
            _ => [bytes[at - 2], bytes[at - 1]],
        };
        let close = memchr_iter(b'>', bytes).find(|&at| two_before(at) == *b"]]");
        let end = close.map_or(bytes.len(), |at| at + 1);
        before = two_before(end);
        take(&bytes[..end]);
        input.consume(end);
        if close.is_some() || end == 0 {
            return Ok(true);
        }
    }
}

/// The two ends of a text of any length.
#[derive(Default)]
pub struct HeadAndTail {
    bytes: Vec<u8>,
    is_cut: bool,
}

impl HeadAndTail {
    pub fn push(&mut self, piece: &[u8]) {
        self.bytes.extend_from_slice(piece);
        if self.bytes.len() > 3 * KEPT {
            self.bytes.drain(KEPT..self.bytes.len() - KEPT);
            self.is_cut = true;
        }
    }

    pub fn into_text(self) -> String {
        if !self.is_cut {
            return String::from_utf8_lossy(&self.bytes).into_owned();
        }
        // Half a line could pass for a frame, so the cut moves to line ends where there are any.
        let (head, tail) = self.bytes.split_at(KEPT);
        let head = &head[..memrchr(b'\n', head).filter(|at| *at > KEPT / 2).unwrap_or(KEPT)];
        let tail = &tail[memchr(b'\n', &tail[..KEPT / 2]).map_or(0, |at| at + 1)..];
        String::from_utf8_lossy(&[head, CUT.as_bytes(), tail].concat()).into_owned()
    }
}

/// Replaces character references and XML's five entities. Runners write references that XML
/// forbids, and bare ampersands, so neither is an error. Any other entity stays as it is written.
pub fn unescape(text: &str) -> Cow<'_, str> {
    let Some((first, rest)) = text.split_once('&') else { return text.into() };
    let mut plain = String::with_capacity(text.len());
    plain.push_str(first);
    for piece in rest.split('&') {
        match piece.split_once(';').and_then(|(name, rest)| Some((character(name)?, rest))) {
            Some((character, rest)) => {
                plain.push(character);
                plain.push_str(rest);
            }
            None => plain.extend(["&", piece]),
        }
    }
    plain.into()
}

fn character(name: &str) -> Option<char> {
    let Some(number) = name.strip_prefix('#') else {
        return resolve_xml_entity(name)?.chars().next();
    };
    let (digits, radix) = number.strip_prefix(['x', 'X']).map_or((number, 10), |hex| (hex, 16));
    char::from_u32(u32::from_str_radix(digits, radix).ok()?)
}
