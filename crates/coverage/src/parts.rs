//! Reads a large LCOV file in parts, one on each core. An `SF` record ends the section before it,
//! so a part that starts with one needs nothing of the others.

use std::io::{self, BufReader, Read, Seek, SeekFrom};

use knockon_model::{FileCoverage, Progress};
use rayon::prelude::*;

use crate::input::{CHUNK_BYTES, ProgressReader};
use crate::lcov;
use crate::sections::{Lines, Sections};

/// A smaller part is not worth a thread.
pub const LEAST_BYTES: u64 = 4 << 20;
/// How far past a cut to look for the start of a section.
const SEARCH_BYTES: u64 = 256 << 10;

/// The files, sorted by path. `None` for anything but large and faultless LCOV: only a reader that
/// starts at the top can name a fault's line.
pub fn read_lcov<R: Read + Seek>(
    open: &(impl Fn() -> io::Result<R> + Sync),
    least_bytes: u64,
    progress: &Progress,
) -> Option<Vec<(String, FileCoverage)>> {
    let cuts = cuts(&mut open().ok()?, least_bytes).ok().filter(|cuts| cuts.len() > 2)?;
    let read_part = |cut: &[u64]| {
        let mut reader = open().ok()?;
        reader.seek(SeekFrom::Start(cut[0])).ok()?;
        let part = ProgressReader { reader: reader.take(cut[1] - cut[0]), progress };
        let mut sections = Sections::default();
        lcov::read(&mut BufReader::with_capacity(CHUNK_BYTES, part), &mut sections).ok()?;
        Some(sections.finish())
    };
    let parts: Vec<_> = cuts.par_windows(2).map(read_part).collect::<Option<_>>()?;
    let mut files: Vec<_> = parts.iter().flatten().map(|(path, lines)| (path, lines)).collect();
    files.sort_by_key(|(path, _)| *path);
    let by_path = files.chunk_by(|a, b| a.0 == b.0);
    Some(by_path.map(|same| (same[0].0.clone(), Lines::union(same))).collect())
}

/// Where the parts start, and where the last one ends.
fn cuts(file: &mut (impl Read + Seek), least_bytes: u64) -> io::Result<Vec<u64>> {
    let size = file.seek(SeekFrom::End(0))?;
    let count = (size / least_bytes).min(rayon::current_num_threads().max(2) as u64);
    let (mut cuts, mut window) = (vec![0], Vec::new());
    for part in 0..count {
        let from = size / count * part;
        window.clear();
        file.seek(SeekFrom::Start(from))?;
        file.take(SEARCH_BYTES).read_to_end(&mut window)?;
        if part > 0 {
            cuts.extend(memchr::memmem::find(&window, b"\nSF:").map(|at| from + at as u64 + 1));
        } else if !lcov::starts(&window) {
            return Ok(Vec::new());
        }
    }
    cuts.push(size);
    cuts.dedup();
    Ok(cuts)
}

#[cfg(test)]
mod tests {
    use std::io::Cursor;

    use proptest::prelude::*;

    use super::*;

    fn in_parts(text: &str) -> Option<Vec<(String, FileCoverage)>> {
        read_lcov(&|| Ok(Cursor::new(text)), 8, &Progress::default())
    }

    fn in_one(text: &str) -> Option<Vec<(String, FileCoverage)>> {
        let mut sections = Sections::default();
        lcov::read(&mut text.as_bytes(), &mut sections).ok().map(|()| sections.finish())
    }

    #[test]
    fn a_file_in_two_parts_merges() {
        let files =
            in_parts("SF:a\nDA:1,0\nDA:2,1\nDA:3,0\nend_of_record\nSF:a\nDA:1,1\nLF:1\n").unwrap();
        let [(_, lines)] = files.as_slice() else { panic!("{files:?}") };
        assert_eq!(format!("{} {}", lines.covered, lines.uncovered), "1-2 3");
    }

    proptest! {
        #[test]
        fn parts_agree_with_one_pass(
            text in "(SF:[a-c]\r?\n(DA:[1-9],[01]\n){0,4}(LF:1\n)?(end_of_record\n)?){1,8}(DA:x\n)?",
        ) {
            if let Some(files) = in_parts(&text) {
                prop_assert_eq!(Some(files), in_one(&text));
            }
        }
    }
}
