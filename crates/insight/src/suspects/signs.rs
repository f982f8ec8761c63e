//! What a failing test's failed can say about a line, and how much that counts.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Sign {
    Raised,
    OnTraceback,
    /// It runs before a frame of the traceback, in that frame's function.
    BeforeTraceback,
    Turns,
    Skips,
    /// As `Skips`, in a test that stopped early.
    MaySkip,
    /// A condition that comes out the one way that it always did.
    Steady,
    /// The last pass never got here, so something earlier made the difference.
    NewlyRun,
    AfterParting,
    FeedsParting,
    FeedsError,
    /// The test is not seen to use it, but it ran at import or for a cache.
    OnlyLoaded,
    Unchanged,
}

impl Sign {
    /// The logarithm of how much likelier the sign makes a line, roughly.
    pub fn weight(self) -> f64 {
        match self {
            Self::Raised => 2.0,
            Self::OnTraceback => 0.25,
            Self::BeforeTraceback => 0.75,
            Self::Turns => 4.0,
            Self::Skips => 2.0,
            Self::MaySkip => 0.5,
            Self::Steady => -3.0,
            Self::NewlyRun => -4.0,
            Self::AfterParting => -2.0,
            Self::FeedsParting => 0.25,
            Self::FeedsError => 1.0,
            Self::OnlyLoaded => -1.0,
            Self::Unchanged => -2.0,
        }
    }

    /// `None` for a sign that is not worth telling.
    pub fn words(self) -> Option<&'static str> {
        Some(match self {
            Self::Raised => "the error was raised here",
            Self::OnTraceback => "the traceback passes through this line",
            Self::BeforeTraceback => "the traceback passes through this function",
            Self::Turns => "from here the test takes another path than when it passed",
            Self::Skips => "the test now skips code that this line led to",
            Self::Steady => "this condition comes out as it did when the test passed",
            Self::NewlyRun => "the test did not get here when it passed",
            Self::FeedsParting => "it may decide a branch that the test now takes differently",
            Self::FeedsError => "its value can reach the line that failed",
            _ => return None,
        })
    }
}
