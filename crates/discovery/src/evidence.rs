//! The kinds of evidence and their weights, which docs/reference/detection.md lists.

use std::collections::BTreeMap;

use crate::Evidence;

const MOST_WITHOUT_PROOF: f64 = 0.99;

#[derive(Clone, Copy)]
pub struct EvidenceKind(&'static str, f64);

pub const DECLARED: EvidenceKind = EvidenceKind("config_declared", 0.9);
pub const GIVEN: EvidenceKind = EvidenceKind("given", 0.5);
pub const COMMAND_LINE: EvidenceKind = EvidenceKind("command_line", 0.6);
pub const PARENT_PROCESS: EvidenceKind = EvidenceKind("parent_process", 0.5);
pub const STDIO_PIPES: EvidenceKind = EvidenceKind("stdio_pipes", 0.3);
pub const LISTENING_SOCKET: EvidenceKind = EvidenceKind("listening_socket", 0.1);
pub const CONTAINER_LABEL: EvidenceKind = EvidenceKind("container_label", 0.7);
pub const CONTAINER_IMAGE: EvidenceKind = EvidenceKind("container_image", 0.6);
pub const CONTAINER_NAME: EvidenceKind = EvidenceKind("container_name", 0.3);
pub const PUBLISHED_PORT: EvidenceKind = EvidenceKind("published_port", 0.1);
pub const LOGIN_REQUIRED: EvidenceKind = EvidenceKind("login_required", 0.1);
pub const OAUTH_METADATA: EvidenceKind = EvidenceKind("oauth_metadata", 0.7);
pub const HANDSHAKE: EvidenceKind = EvidenceKind("handshake", 1.0);

impl EvidenceKind {
    pub fn seen(self, description: impl Into<String>) -> Evidence {
        Evidence { kind: self.0, description: description.into(), confidence: self.1 }
    }
}

/// `1 − Π(1 − w)` over the weight of each kind: the same sign seen twice says no more.
pub fn confidence(evidence: &[Evidence]) -> f64 {
    let weights: BTreeMap<_, _> = evidence.iter().map(|it| (it.kind, it.confidence)).collect();
    if weights.contains_key(HANDSHAKE.0) {
        return 1.0;
    }
    let doubt: f64 = weights.values().map(|weight| 1.0 - weight).product();
    // Rounded, so that --min-confidence compares the number that is shown.
    (((1.0 - doubt) * 100.0).round() / 100.0).min(MOST_WITHOUT_PROOF)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn without_a_handshake_nothing_is_certain() {
        let kinds = [DECLARED, CONTAINER_LABEL, CONTAINER_IMAGE, COMMAND_LINE];
        assert_eq!(confidence(&kinds.map(|kind| kind.seen(""))), 0.99);
    }
}
