//! From offsets in the text that V8 ran to lines of the project's file.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use oxc_sourcemap::SourceMap;

use super::log::Script;

const INLINE_MAP: &str = "sourceMappingURL=data:";
/// Jest puts this before a module's first line, and does not tell V8.
const JEST_WRAPPER: &str = "({\"Object.<anonymous>\":function(";
/// A map is taken for another text's if fewer than one in so many of its words begin alike in both.
const LEAST_AGREEMENT: usize = 4;
/// Imports and exports are rewritten in any case, and a small module may have little else.
const FEW_WORDS: usize = 4;

/// Offsets count UTF-16 units, as V8's do.
pub(super) struct Positions {
    /// Where each word or literal of the script begins, and its line in the file. Sorted.
    words: Vec<(u64, u32)>,
    /// The same for all that the map has.
    marks: Vec<(u64, u32)>,
    first_line_end: u64,
    length: u64,
}

impl Positions {
    /// `None` if the script's text cannot be matched with the file's.
    pub fn of(script: &Script, text: &str, original: &str) -> Option<Self> {
        let original = original.strip_prefix('\u{feff}').unwrap_or(original);
        // Compilers end a line at these too, and git does not.
        let is_other_break = |it: &str| it.contains(['\r', '\u{2028}', '\u{2029}']);
        (!original.lines().any(is_other_break)).then_some(())?;
        let (made, own) = (Text::new(text), Text::new(original));
        let verbatim = text.find(original).map(|at| text[..at].encode_utf16().count());
        let marks: Vec<_> = match (verbatim, inline_map(text)) {
            (None, Some(map)) => mapped(script, (text, &made), &own, &map)?,
            // Node.js strips types by blanking them, so each word stays where it was.
            _ => own.word_starts().map(|at| (at + verbatim.unwrap_or(0), at)).collect(),
        };
        let is_word =
            |(at, _): &&(usize, usize)| made.units.get(*at).is_some_and(|it| is_in_word(*it));
        let agrees = |(at, own_at): &&(usize, usize)| made.units.get(*at) == own.units.get(*own_at);
        let words: Vec<_> = marks.iter().filter(is_word).collect();
        let agreeing = words.iter().copied().filter(agrees).count();
        ((agreeing + FEW_WORDS) * LEAST_AGREEMENT >= words.len()).then_some(())?;
        let placed = |&(at, own_at): &(usize, usize)| (at as u64, own.line(own_at));
        let mut positions = Self {
            words: words.into_iter().map(placed).collect(),
            marks: marks.iter().map(placed).collect(),
            first_line_end: made.starts.get(1).copied().unwrap_or(made.units.len()) as u64,
            length: made.units.len() as u64,
        };
        positions.words.sort_unstable();
        positions.marks.sort_unstable();
        Some(positions)
    }

    /// Whether the function with this range is the module's top level.
    pub fn is_top_level(&self, (start, end): (u64, u64)) -> bool {
        let ends = self.words.first().zip(self.words.last());
        let is_around_all = ends.is_none_or(|(first, last)| start < first.0 && last.0 < end);
        (start == 0 && end >= self.length) || (start < self.first_line_end && is_around_all)
    }

    pub fn lines_in(&self, start: u64, end: u64) -> impl Iterator<Item = u32> {
        let words = &self.words[self.words.partition_point(|it| it.0 < start)..];
        words.iter().take_while(move |it| it.0 < end).map(|it| it.1)
    }

    /// The line of a function, which may have no word. `None` for one that a compiler has added.
    pub fn line_of(&self, (start, end): (u64, u64)) -> Option<u32> {
        let next = self.marks.get(self.marks.partition_point(|it| it.0 < start))?;
        (next.0 < end).then_some(next.1)
    }
}

/// Each of the map's places as an offset in the script and one in the file.
fn mapped(
    script: &Script,
    (text, made): (&str, &Text),
    own: &Text,
    map: &str,
) -> Option<Vec<(usize, usize)>> {
    let map = SourceMap::from_json_string(map).ok()?;
    (map.get_sources().len() == 1).then_some(())?;
    let wrapper = text.strip_prefix(JEST_WRAPPER).and_then(|rest| rest.find("){"));
    let wrapper = wrapper.map_or(0, |at| JEST_WRAPPER.len() + at + 2) as i64;
    let indentation = if script.start_column == 0 { wrapper } else { -script.start_column };
    let tokens = map.get_tokens().filter(|it| it.get_source_id().is_some());
    let offsets = tokens.filter_map(|token| {
        let line = usize::try_from(i64::from(token.get_dst_line()) - script.start_line).ok()?;
        let column = i64::from(token.get_dst_col()) + if line == 0 { indentation } else { 0 };
        let own_line = own.starts.get(token.get_src_line() as usize)?;
        let at = made.starts.get(line)? + usize::try_from(column).ok()?;
        Some((at, own.within_line(token.get_src_line(), own_line + token.get_src_col() as usize)))
    });
    Some(offsets.collect()).filter(|all: &Vec<_>| !all.is_empty() || map.get_tokens().len() == 0)
}

fn inline_map(text: &str) -> Option<String> {
    let (_, url) = text.rsplit_once(INLINE_MAP)?;
    let (_, data) = url.lines().next()?.split_once("base64,")?;
    String::from_utf8(STANDARD.decode(data.split([' ', '*']).next()?).ok()?).ok()
}

struct Text {
    units: Vec<u16>,
    /// Where each line begins.
    starts: Vec<usize>,
}

impl Text {
    fn new(text: &str) -> Self {
        let units: Vec<_> = text.encode_utf16().collect();
        let ends = units.iter().enumerate().filter(|(_, it)| **it == u16::from(b'\n'));
        Self { starts: [0].into_iter().chain(ends.map(|(at, _)| at + 1)).collect(), units }
    }

    fn line(&self, offset: usize) -> u32 {
        self.starts.partition_point(|start| *start <= offset) as u32
    }

    /// A map may name a column past the end of its line.
    fn within_line(&self, line: u32, offset: usize) -> usize {
        self.starts.get(line as usize + 1).map_or(offset, |next| offset.min(next - 1))
    }

    /// Also each opening bracket, with which a function may begin.
    fn word_starts(&self) -> impl Iterator<Item = usize> {
        (0..self.units.len()).filter(|&at| {
            let follows_word = at > 0 && is_in_word(self.units[at - 1]);
            self.units[at] == u16::from(b'(') || (is_in_word(self.units[at]) && !follows_word)
        })
    }
}

/// Punctuation says little of where code runs: a block's range may end before its semicolon.
fn is_in_word(unit: u16) -> bool {
    u8::try_from(unit).map_or(true, |it| it.is_ascii_alphanumeric() || b"_$#'\"`<".contains(&it))
}
