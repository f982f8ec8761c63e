//! Cuts the difference between two texts into the smallest pieces that can be undone.

use std::ops::Range;

use knockon_model::{LineHashes, LineMap};
use rustc_hash::FxHashMap;

/// A larger hunk has its lines paired in order.
const MOST_COMPARISONS: usize = 40_000;
/// The share of their words that two lines must have in common to be versions of one.
const LEAST_LIKENESS: f32 = 0.4;

/// Old lines and the new ones in their place, counted from 0.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Piece {
    pub old: Range<usize>,
    pub new: Range<usize>,
}

pub(super) fn lines(bytes: &[u8]) -> Vec<&[u8]> {
    bytes.split_inclusive(|byte| *byte == b'\n').collect()
}

/// The pieces of each hunk, in order. A piece is one line, or lines that were deleted together.
pub(super) fn hunks<'a>(old: &[&'a [u8]], new: &[&'a [u8]]) -> Vec<Vec<Piece>> {
    let mut numbers = FxHashMap::default();
    let mut numbered = |lines: &[&'a [u8]]| -> LineHashes {
        let number = |line: &&'a [u8]| {
            let next = numbers.len() as u32;
            *numbers.entry(*line).or_insert(next)
        };
        lines.iter().map(number).collect()
    };
    let map = LineMap::between(&numbered(old), &numbered(new));
    let range = |start: u32, length: u32| start as usize - 1..(start + length) as usize - 1;
    let whole = map.hunks().iter().map(|hunk| Piece {
        old: range(hunk.old_start, hunk.old_len),
        new: range(hunk.new_start, hunk.new_len),
    });
    whole.map(|hunk| with_whole_deletions(split(hunk, old, new))).collect()
}

fn split(hunk: Piece, old: &[&[u8]], new: &[&[u8]]) -> Vec<Piece> {
    let alike = alike(&old[hunk.old.clone()], &new[hunk.new.clone()]);
    let stops = alike.into_iter().map(|(a, b)| (hunk.old.start + a, hunk.new.start + b));
    let (mut pieces, mut a, mut b) = (Vec::new(), hunk.old.start, hunk.new.start);
    for (old_stop, new_stop) in stops.chain([(hunk.old.end, hunk.new.end)]) {
        while a < old_stop || b < new_stop {
            let (next_a, next_b) = ((a + 1).min(old_stop), (b + 1).min(new_stop));
            pieces.push(Piece { old: a..next_a, new: b..next_b });
            (a, b) = (next_a, next_b);
        }
    }
    pieces
}

/// The pairs of lines, in order, that have the most in common.
fn alike(old: &[&[u8]], new: &[&[u8]]) -> Vec<(usize, usize)> {
    if old.len() * new.len() > MOST_COMPARISONS {
        return Vec::new();
    }
    let (old, new): (Vec<_>, Vec<_>) =
        (old.iter().map(|it| tokens(it)).collect(), new.iter().map(|it| tokens(it)).collect());
    let mut best = vec![vec![0.0f32; new.len() + 1]; old.len() + 1];
    for a in (0..old.len()).rev() {
        for b in (0..new.len()).rev() {
            let paired = best[a + 1][b + 1] + likeness(&old[a], &new[b]);
            best[a][b] = paired.max(best[a + 1][b]).max(best[a][b + 1]);
        }
    }
    let (mut pairs, mut a, mut b) = (Vec::new(), 0, 0);
    while a < old.len() && b < new.len() {
        let likeness = likeness(&old[a], &new[b]);
        if likeness > 0.0 && best[a][b] <= best[a + 1][b + 1] + likeness {
            pairs.push((a, b));
            (a, b) = (a + 1, b + 1);
        } else if best[a + 1][b] >= best[a][b + 1] {
            a += 1;
        } else {
            b += 1;
        }
    }
    pairs
}

/// A line's words and signs, sorted.
fn tokens(line: &[u8]) -> Vec<&[u8]> {
    let tokens = line.chunk_by(|a, b| is_letter(*a) && is_letter(*b));
    let mut tokens: Vec<_> = tokens.filter(|it| !it[0].is_ascii_whitespace()).collect();
    tokens.sort_unstable();
    tokens.dedup();
    tokens
}

pub(super) fn is_letter(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"_$".contains(&byte) || !byte.is_ascii()
}

/// 0 for lines that are not versions of one.
fn likeness(old: &[&[u8]], new: &[&[u8]]) -> f32 {
    let common = old.iter().filter(|token| new.binary_search(token).is_ok()).count();
    let share = 2.0 * common as f32 / (old.len() + new.len()).max(1) as f32;
    if share < LEAST_LIKENESS { 0.0 } else { share }
}

/// Lines that were deleted together stand at one place today, so their parts would tell no more.
fn with_whole_deletions(mut pieces: Vec<Piece>) -> Vec<Piece> {
    pieces.dedup_by(|next, deletion| {
        let is_part = next.new.is_empty() && deletion.new.is_empty();
        if is_part {
            deletion.old.end = next.old.end;
        }
        is_part
    });
    pieces
}

pub(super) fn indent(line: &[u8]) -> usize {
    line.len() - line.trim_ascii_start().len()
}
