//! Which failing and passing tests ran each candidate.

use rustc_hash::{FxHashMap, FxHashSet};

use super::carried::TracePair;
use super::paths::Paths;
use super::program::{Node, Program};

/// The tests that ran one candidate.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Spectrum {
    pub failing: u32,
    /// They pass, and run what they ran before.
    pub undisturbed: u32,
    /// They pass, but by another path. The fault probably reached them too.
    pub disturbed: u32,
    /// Those of them that part from their old path at this very statement.
    pub parted_here: u32,
}

/// Counts the passing tests. `watchers` has the candidates that each statement stands for.
pub(super) fn count_passing(
    program: &Program,
    watchers: &FxHashMap<Node, Vec<usize>>,
    passing: &[TracePair<'_>],
    spectra: &mut [Spectrum],
) {
    for traces in passing {
        // A pass says nothing of a line that was edited after it.
        let nodes = traces.now.lines().flat_map(|it| program.nodes_at(it.path, it.unedited()));
        let nodes: FxHashSet<_> = nodes.filter(|node| watchers.contains_key(node)).collect();
        if nodes.is_empty() {
            continue;
        }
        let paths = Paths::of(program, *traces);
        let is_disturbed = paths.differ();
        let mut ran: FxHashMap<usize, bool> = FxHashMap::default();
        for node in nodes {
            let parts = is_disturbed && (paths.turns(node) || paths.skips(node));
            watchers[&node].iter().for_each(|at| *ran.entry(*at).or_default() |= parts);
        }
        for (at, parts) in ran {
            spectra[at].undisturbed += u32::from(!is_disturbed);
            spectra[at].disturbed += u32::from(is_disturbed);
            spectra[at].parted_here += u32::from(parts);
        }
    }
}

impl Spectrum {
    /// The logarithm of Ochiai's measure, with its two factors weighed apart: how many of the
    /// failures the line can explain, and how many of the tests that ran it fail.
    pub fn weight(self, all_failing: u32) -> f64 {
        let [failing, undisturbed, disturbed] =
            [self.failing.max(1), self.undisturbed, self.disturbed].map(f64::from);
        let explained = failing / f64::from(all_failing);
        let telling = (failing + disturbed) / (failing + disturbed + undisturbed);
        let parted = f64::from(self.parted_here) / (disturbed + 1.0);
        // Tests that fail together mostly fail for one reason, so each clean pass counts again.
        4.0 * explained.ln() + telling.ln() - undisturbed.ln_1p() + parted
    }

    pub fn failing_words(self, all_failing: u32) -> String {
        match (self.failing, all_failing) {
            (_, 1) => "the failing test".to_owned(),
            (some, all) if some == all => format!("all {all} failing tests"),
            (some, all) => format!("{some} of {all} failing tests"),
        }
    }

    pub fn words(self, all_failing: u32) -> String {
        let failing = self.failing_words(all_failing);
        match self.undisturbed + self.disturbed {
            0 => format!("{failing} and no passing test"),
            1 => format!("{failing} and 1 passing test"),
            passing => format!("{failing} and {passing} passing tests"),
        }
    }
}
