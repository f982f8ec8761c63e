//! Which variants to run, and what follows from them.

use std::collections::BTreeMap;

use knockon_model::RepoPath;

use super::edits::{EditId, Edits, Undone};

/// So many of the likeliest hunks are each undone alone at first.
const FIRST_GUESSES: usize = 2;
/// The same where undoing everything does not settle it, as for a test of new code.
const FURTHER_GUESSES: usize = 8;
/// A search of up to so many runs is confirmed by as many as make [`LEAST_RUNS`].
const SHORT_SEARCH: usize = 3;
const LEAST_RUNS: usize = 6;
/// A longer search has had more chances to be misled by a test that fails by chance.
const CONFIRMATIONS_OF_LONG_SEARCH: usize = 4;
const CONFIRMATIONS_IF_DOUBTFUL: usize = 12;

/// What became of the test in one variant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Observation {
    Passes,
    /// With the kind of error that it has today.
    Fails,
    FailsOtherwise,
    /// The variant does not build, hangs or lacks the test.
    NoResult,
}

/// No more runs can be made.
#[derive(Debug)]
pub struct Stopped;

/// About a test that has just failed with nothing undone.
pub struct Question<'a> {
    pub edits: &'a Edits,
    /// All the edits, likeliest first.
    pub order: &'a [EditId],
    pub test_file: Option<&'a RepoPath>,
    /// What has made other tests pass.
    pub known_causes: &'a [Undone],
    /// The test is known to have both passed and failed on one content.
    pub is_doubtful: bool,
    /// Other tests share the runs, so one with all edits undone is worth making first.
    pub is_one_of_many: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Conclusion {
    Proven {
        /// Together these break the test.
        cause: Undone,
        /// Those of them whose undoing was seen to make it pass.
        undone: Undone,
    },
    FailsWithAllUndone,
    NoResultWithAllUndone,
    Flaky,
    /// With the fewest edits whose undoing was seen to make it pass, if any was.
    Stopped(Option<Undone>),
}

/// `run` gives what became of the test in a variant's first, second or later run, counted from 0.
pub fn search(
    question: &Question<'_>,
    run: impl FnMut(&Undone, usize) -> Result<Observation, Stopped>,
) -> Conclusion {
    let seen = BTreeMap::from([(Undone::new(), vec![Observation::Fails])]);
    let mut search = Search { question, run, seen };
    search.conclude().unwrap_or_else(|Stopped| Conclusion::Stopped(search.smallest_pass()))
}

struct Search<'a, Run> {
    question: &'a Question<'a>,
    run: Run,
    seen: BTreeMap<Undone, Vec<Observation>>,
}

impl<Run: FnMut(&Undone, usize) -> Result<Observation, Stopped>> Search<'_, Run> {
    fn conclude(&mut self) -> Result<Conclusion, Stopped> {
        let Some(passing) = self.find_pass()? else {
            let all = self.question.edits.all();
            return Ok(match self.observe(&all)? {
                Observation::NoResult => Conclusion::NoResultWithAllUndone,
                _ if self.repeat(&all)? == Observation::Passes => Conclusion::Flaky,
                _ => Conclusion::FailsWithAllUndone,
            });
        };
        let mut undone = self.shrink(passing)?;
        let searched = self.runs();
        let cause = self.with_partners(&undone)?;
        if cause != undone && self.observe(&cause)? == Observation::Passes {
            undone = cause.clone();
        }
        let least_runs = match searched {
            _ if self.question.is_doubtful => self.runs() + CONFIRMATIONS_IF_DOUBTFUL,
            ..=SHORT_SEARCH if self.runs() <= searched + 1 => LEAST_RUNS,
            _ => self.runs() - 1 + CONFIRMATIONS_OF_LONG_SEARCH,
        };
        // Two of a kind in a row expose a test that fails every other time.
        for is_undone in [false, true, true, false].into_iter().cycle() {
            if self.runs() >= least_runs {
                break;
            }
            let variant = if is_undone { undone.clone() } else { Undone::new() };
            if (self.repeat(&variant)? == Observation::Passes) != is_undone {
                return Ok(Conclusion::Flaky);
            }
        }
        Ok(Conclusion::Proven { cause, undone })
    }

    /// Some variant in which the test passes, with as few edits undone as is quick to find.
    fn find_pass(&mut self) -> Result<Option<Undone>, Stopped> {
        let Question { edits, order, known_causes, .. } = self.question;
        if self.question.is_one_of_many && self.observe(&edits.all())? == Observation::Fails {
            return Ok(None);
        }
        let mut hunks = Vec::new();
        for edit in order.iter() {
            hunks.extend((!hunks.contains(&edits.hunk(*edit))).then(|| edits.hunk(*edit)));
            if hunks.len() == FIRST_GUESSES {
                break;
            }
        }
        let known = known_causes.iter().map(|it| Vec::from_iter(it.iter().copied()));
        for guess in known.chain(hunks.into_iter().map(Vec::from_iter)) {
            if self.passes(&guess)? {
                return self.narrow_pass();
            }
        }
        for ceiling in [self.all_but_the_test(&Undone::new()), edits.all()] {
            if self.observe(&ceiling)? == Observation::Passes {
                return self.narrow_pass();
            }
        }
        if self.observe(&edits.all())? != Observation::Fails {
            for edit in order.iter().take(FURTHER_GUESSES) {
                if self.passes(&[*edit])? {
                    break;
                }
            }
        }
        Ok(self.smallest_pass())
    }

    /// Narrows down the smallest variant in which the test has passed so far.
    fn narrow_pass(&mut self) -> Result<Option<Undone>, Stopped> {
        let passing = self.smallest_pass().unwrap_or_default();
        let order = self.question.order.iter().copied().filter(|edit| passing.contains(edit));
        self.narrow(order.collect(), |search, edits| search.passes(edits))?;
        Ok(self.smallest_pass())
    }

    /// Few of `order` for which `holds` is true, as it is for all and is not for none. Each round
    /// finds the shortest start of the list that is enough, whose last edit is then needed.
    fn narrow(
        &mut self,
        mut order: Vec<EditId>,
        holds: impl Fn(&mut Self, &[EditId]) -> Result<bool, Stopped>,
    ) -> Result<Vec<EditId>, Stopped> {
        let mut needed = Vec::new();
        while !order.is_empty() && (needed.is_empty() || !holds(self, &needed)?) {
            let (mut too_few, mut enough) = (0, order.len());
            while enough - too_few > 1 {
                // Doubling from the start finds a likely edit sooner than halving would.
                let size = (2 * too_few).max(1).min(too_few.midpoint(enough));
                match holds(self, &[&needed[..], &order[..size]].concat())? {
                    true => enough = size,
                    false => too_few = size,
                }
            }
            order.truncate(enough);
            needed.extend(order.pop());
        }
        Ok(needed)
    }

    /// Leaves out what only came along with a needed edit, or made up for undoing another.
    fn shrink(&mut self, mut passing: Undone) -> Result<Undone, Stopped> {
        let Question { edits, order, .. } = self.question;
        loop {
            let own = order.iter().copied().filter(|edit| passing.contains(edit));
            let alone =
                own.clone().take(FIRST_GUESSES).map(|edit| (edits.with_needed([edit]), true));
            let without = own.rev().map(|edit| (edits.all_but(&passing, &[edit].into()), false));
            let mut smaller = None;
            for (variant, is_alone) in alone.chain(without) {
                let is_worth_a_run = variant.len() < passing.len()
                    && variant.is_subset(&passing)
                    && (is_alone || !self.is_known_to_fail(&variant));
                if is_worth_a_run && self.observe(&variant)? == Observation::Passes {
                    smaller = Some(variant);
                    break;
                }
            }
            match smaller {
                Some(variant) => passing = variant,
                None => return Ok(passing),
            }
        }
    }

    /// `cause` with the edits without which it breaks nothing.
    fn with_partners(&mut self, cause: &Undone) -> Result<Undone, Stopped> {
        let others = self.all_but_the_test(cause);
        if self.observe(&others)? != Observation::Passes {
            return Ok(cause.clone());
        }
        let Question { edits, order, .. } = self.question;
        let order = order.iter().copied().filter(|edit| others.contains(edit)).collect();
        let partners = self.narrow(order, |search, kept| {
            let undone = edits.all_but(&others, &kept.iter().copied().collect());
            Ok(search.observe(&undone)? == Observation::Fails)
        })?;
        Ok(edits.with_needed(cause.iter().copied().chain(partners)))
    }

    /// All that can be undone while the test's own file and `kept` stay as they are.
    fn all_but_the_test(&self, kept: &Undone) -> Undone {
        let Question { edits, test_file, .. } = self.question;
        let mut others = edits.all();
        others.retain(|edit| Some(edits.path(*edit)) != *test_file);
        edits.all_but(&others, kept)
    }

    /// Whether the test passes with these undone, and with what must go with them.
    fn passes(&mut self, chosen: &[EditId]) -> Result<bool, Stopped> {
        let edits = self.question.edits;
        let variant = edits.with_needed(chosen.iter().copied());
        // Each part of a guess that has failed need not be tried.
        if !self.seen.contains_key(&variant)
            && self.is_known_to_fail(&variant)
            && self.smallest_pass().is_some()
        {
            return Ok(false);
        }
        Ok(match self.observe(&variant)? {
            Observation::Passes => true,
            Observation::Fails => false,
            Observation::FailsOtherwise | Observation::NoResult => {
                self.observe(&edits.with_related(&variant))? == Observation::Passes
            }
        })
    }

    fn observe(&mut self, variant: &Undone) -> Result<Observation, Stopped> {
        match self.seen.get(variant) {
            Some(seen) => Ok(seen[0]),
            None => self.repeat(variant),
        }
    }

    fn repeat(&mut self, variant: &Undone) -> Result<Observation, Stopped> {
        let observation = (self.run)(variant, self.seen.get(variant).map_or(0, Vec::len))?;
        self.seen.entry(variant.clone()).or_default().push(observation);
        Ok(observation)
    }

    fn runs(&self) -> usize {
        self.seen.values().map(Vec::len).sum()
    }

    /// Whether it has failed with even more undone.
    fn is_known_to_fail(&self, variant: &Undone) -> bool {
        self.seen
            .iter()
            .any(|(other, seen)| seen[0] == Observation::Fails && other.is_superset(variant))
    }

    fn smallest_pass(&self) -> Option<Undone> {
        let passing = self.seen.iter().filter(|(_, seen)| seen[0] == Observation::Passes);
        passing.map(|(variant, _)| variant).min_by_key(|it| it.len()).cloned()
    }
}
