//! One reading of V8's counters for a script, as the lines that ran.

use knockon_model::LineSet;

use super::positions::Positions;

/// A function's offsets in its script.
pub(super) type Range = (u64, u64);

#[derive(Default)]
pub(super) struct Ran {
    /// Inside functions.
    pub lines: LineSet,
    pub top_level: LineSet,
    /// Whether the module was evaluated.
    pub is_loaded: bool,
    pub calls: Vec<Call>,
}

pub(super) struct Call {
    pub function: Range,
    /// False if it only went on, after an `await` or a `yield`.
    pub has_begun: bool,
    /// How often its busiest part ran.
    pub count: u64,
}

/// `functions` are as the log has them.
pub(super) fn read(positions: &Positions, functions: &[Vec<u64>]) -> Ran {
    let mut functions: Vec<_> =
        functions.iter().map(|it| it.as_chunks().0).filter(|it| !it.is_empty()).collect();
    functions.sort_by_key(|ranges: &&[[u64; 3]]| (ranges[0][0], std::cmp::Reverse(ranges[0][1])));
    let (mut ran, mut lines, mut top_level) = (Ran::default(), Vec::new(), Vec::new());
    for (at, ranges) in functions.iter().enumerate() {
        let ([start, end, calls], count) = (ranges[0], ranges.iter().map(|it| it[2]).max());
        let Some(count) = count.filter(|it| *it > 0) else { continue };
        let is_top_level = positions.is_top_level((start, end));
        let lines = if is_top_level { &mut top_level } else { &mut lines };
        // A function inside speaks for itself.
        let inner = functions[at + 1..].iter().map(|it| it[0]).take_while(|it| it[0] < end);
        let holes = inner.filter(|it| it[1] <= end && (it[0], it[1]) != (start, end));
        let mut parts: Vec<_> =
            ranges.iter().copied().chain(holes.map(|it| [it[0], it[1], 0])).collect();
        parts.sort_by_key(|it| (it[0], std::cmp::Reverse(it[1])));
        for (start, end) in counted(&parts) {
            lines.extend(positions.lines_in(start, end));
        }
        if is_top_level {
            ran.is_loaded = true;
        } else {
            lines.extend(positions.line_of((start, end)).filter(|_| calls > 0));
            ran.calls.push(Call { function: (start, end), has_begun: calls > 0, count });
        }
        lines.dedup();
    }
    Ran { lines: lines.into_iter().collect(), top_level: top_level.into_iter().collect(), ..ran }
}

/// The stretches whose innermost range has a count. `nested` is sorted, outer before inner.
fn counted(nested: &[[u64; 3]]) -> Vec<Range> {
    let (mut found, mut open, mut at) = (Vec::new(), Vec::<[u64; 3]>::new(), 0);
    let mut advance = |open: &mut Vec<[u64; 3]>, to: u64| {
        while let Some(&[_, end, count]) = open.last() {
            found.extend((count > 0 && at < end.min(to)).then_some((at, end.min(to))));
            at = at.max(end.min(to));
            if end > to {
                break;
            }
            open.pop();
        }
        at = at.max(to);
    };
    for &range in nested {
        advance(&mut open, range[0]);
        open.push(range);
    }
    advance(&mut open, u64::MAX);
    found
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// Ranges that nest, from a list of steps in and out.
    fn nested(steps: &[(bool, u64, u64)]) -> Vec<[u64; 3]> {
        let (mut all, mut open, mut at) = (Vec::<[u64; 3]>::new(), Vec::<usize>::new(), 0);
        for &(opens, gap, count) in steps {
            at += gap;
            match open.pop_if(|_| !opens) {
                Some(index) => all[index][1] = at,
                None => {
                    open.push(all.len());
                    all.push([at, 200, count]);
                }
            }
        }
        all
    }

    proptest! {
        #[test]
        fn the_innermost_range_decides(steps in prop::collection::vec((any::<bool>(), 0..4u64, 0..2u64), 0..30)) {
            let ranges = nested(&steps);
            let found = counted(&ranges);
            for at in 0..200 {
                let innermost = ranges.iter().rfind(|it| it[0] <= at && at < it[1]);
                let is_found = found.iter().any(|it| it.0 <= at && at < it.1);
                prop_assert_eq!(is_found, innermost.is_some_and(|it| it[2] > 0));
            }
        }
    }
}
