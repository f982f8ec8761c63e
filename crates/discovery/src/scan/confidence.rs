//! Many pieces of evidence, one number.

use std::collections::BTreeMap;

use crate::Evidence;

const MOST_WITHOUT_PROOF: f64 = 0.99;

/// `1 − Π(1 − w)` over the strongest weight of each kind: the same sign seen twice says no more.
pub fn of(evidence: &[Evidence]) -> f64 {
    let mut strongest = BTreeMap::new();
    for piece in evidence {
        let weight = strongest.entry(piece.kind).or_insert(0.0);
        *weight = piece.confidence.max(*weight);
    }
    if strongest.contains_key("handshake") {
        return 1.0;
    }
    let doubt: f64 = strongest.values().map(|weight| 1.0 - weight).product();
    // Rounded, so that --min-confidence compares the number that is shown.
    (((1.0 - doubt) * 100.0).round() / 100.0).min(MOST_WITHOUT_PROOF)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn combined(pieces: &[(&'static str, f64)]) -> f64 {
        let piece = |&(kind, confidence)| Evidence { kind, description: String::new(), confidence };
        of(&pieces.iter().map(piece).collect::<Vec<_>>())
    }

    #[test]
    fn kinds_add_up_and_repeats_do_not() {
        assert_eq!(combined(&[]), 0.0);
        assert_eq!(combined(&[("a", 0.9), ("b", 0.5)]), 0.95);
        assert_eq!(combined(&[("a", 0.2), ("a", 0.9), ("a", 0.9)]), 0.9);
    }

    #[test]
    fn only_a_handshake_makes_it_certain() {
        assert_eq!(combined(&[("a", 0.9), ("b", 0.9), ("c", 0.9)]), 0.99);
        assert_eq!(combined(&[("handshake", 1.0)]), 1.0);
    }
}
