//! Picks each path's file by what the paths of a report say together.

use std::borrow::Cow;
use std::cmp::Reverse;

use knockon_model::FileId;
use rustc_hash::FxHashMap;

/// The claim that `prefix` in a report stands for the folder `base` of the project.
#[derive(PartialEq, Eq, Hash)]
pub struct Anchor<'a> {
    /// Empty, or ends in `/`.
    pub prefix: Cow<'a, str>,
    pub base: &'a str,
}

/// How a file was found. A number is the place of a hint; the root comes last.
#[derive(Clone, Copy, PartialEq)]
pub enum FoundBy {
    /// Below this machine's root, or the project's own installed package.
    Certain,
    /// Read from a hint.
    Folder(usize),
    /// Somewhere below a hint.
    Search(usize),
}

/// A file that a path could be.
pub struct Candidate<'a> {
    pub file: FileId,
    pub anchor: Anchor<'a>,
    pub found_by: FoundBy,
    /// How many last parts the path and the file share.
    pub parts: usize,
    /// Counts only if another path has the same anchor.
    pub doubtful: bool,
    /// The path is a Java package and a file, which holds in any source folder.
    pub names_package: bool,
}

impl<'a> Candidate<'a> {
    pub fn new(file: FileId, anchor: Anchor<'a>, found_by: FoundBy) -> Self {
        Self { file, anchor, found_by, parts: 0, doubtful: false, names_package: false }
    }

    fn is_searched(&self) -> bool {
        matches!(self.found_by, FoundBy::Search(_))
    }

    fn rank(&self) -> usize {
        match self.found_by {
            FoundBy::Certain => 0,
            FoundBy::Folder(rank) | FoundBy::Search(rank) => rank,
        }
    }
}

#[derive(Clone, Copy, Default)]
struct Tally {
    /// The paths that the anchor explains.
    votes: usize,
    /// Whether it explains one that no other anchor does.
    needed: bool,
}

/// The winner of each ballot, which lists the candidates of one path.
pub fn decide(ballots: &[Vec<Candidate>], root_name: &str) -> Vec<Option<FileId>> {
    let mut tallies = FxHashMap::<&Anchor, Tally>::default();
    for ballot in ballots {
        for candidate in ballot {
            let tally = tallies.entry(&candidate.anchor).or_default();
            tally.votes += 1;
            tally.needed |= ballot.len() == 1;
        }
    }
    let tally = |candidate: &Candidate| tallies[&candidate.anchor];
    let leaders: Vec<_> = ballots.iter().map(|ballot| leader(ballot, root_name, &tally)).collect();

    // An anchor that was not searched for needs one vote less to be the stronger.
    let strength = |c: &Candidate| (tally(c).votes, !c.is_searched());
    let mut strongest = FxHashMap::<&str, (usize, bool)>::default();
    for leader in leaders.iter().flatten() {
        let best = strongest.entry(&leader.anchor.prefix).or_default();
        *best = strength(leader).max(*best);
    }
    let foreign = strongest.iter().filter(|(prefix, _)| !prefix.is_empty());
    let most_foreign_votes = foreign.map(|(_, best)| best.0).max().unwrap_or(0);

    let holds = |leader: &&Candidate| {
        let prefix = &*leader.anchor.prefix;
        let votes = tally(leader).votes;
        if leader.found_by == FoundBy::Certain || leader.names_package {
            return true;
        }
        // By a better anchor, this is a deleted or generated file with a namesake.
        let mut outer = prefix.match_indices('/').map(|(at, _)| &prefix[..=at]);
        let is_inside = outer.any(|outer| {
            outer != prefix && strongest.get(outer).is_some_and(|best| best.0 >= votes)
        });
        let is_stray = leader.doubtful
            || (leader.is_searched() && strongest[prefix] > strength(leader))
            || (!prefix.is_empty() && leader.parts <= 2 && most_foreign_votes > 1);
        !is_inside && (votes > 1 || !is_stray)
    };
    leaders.iter().map(|leader| leader.filter(holds).map(|leader| leader.file)).collect()
}

/// The candidate that is better than all others of its ballot.
fn leader<'b, 'a>(
    ballot: &'b [Candidate<'a>],
    root_name: &str,
    tally: &impl Fn(&Candidate) -> Tally,
) -> Option<&'b Candidate<'a>> {
    // A file in the report's own package is not outvoted by a package that happens to have more.
    let nearest = ballot.iter().map(Candidate::rank).min()?;
    let direct = || ballot.iter().filter(|c| !c.is_searched());
    let is_settled = direct().any(|c| !c.anchor.base.is_empty() || tally(c).needed);
    let running =
        || ballot.iter().filter(move |c| !c.is_searched() || (!is_settled && c.rank() == nearest));
    let is_named = |c: &Candidate| c.anchor.prefix.rsplit('/').nth(1) == Some(root_name);
    let merit = |c: &Candidate| {
        let votes = if c.names_package { 0 } else { tally(c).votes };
        // Nothing is checked out at `/`, so there a longer shared end proves nothing.
        let parts = c.parts - usize::from(c.anchor.prefix == "/" && c.parts > 0);
        let parts = if is_named(c) { usize::MAX } else { parts };
        (votes, parts, !c.is_searched(), Reverse(c.rank()))
    };
    let best = running().max_by_key(|c| merit(c))?;
    // Reports of several packages that were joined into one leave their common paths open.
    let rivals = |other: &Candidate| {
        merit(other) == merit(best) || (best.is_searched() && tally(other).needed)
    };
    (!running().any(|other| other.file != best.file && rivals(other))).then_some(best)
}
