//! Which tests of one registry may rely on each other, by three general signs.
//!
//! - They overlap in time.
//! - One changes a variable that outlives it, and the other uses that.
//! - One runs a closure, or the rest of an asynchronous call, that the other has made.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use knockon_model::LineSet;
use knockon_syntax::js::{Value, Variable};
use rustc_hash::{FxHashMap, FxHashSet};

use super::counts::Range;
use super::log::Log;
use super::modules::Modules;
use super::seen::{Reading, Seen};

/// A function of a script.
type Function = (u32, Range);

/// Sets of tests, by their indexes in the log.
pub(super) struct Groups(Vec<usize>);

impl Groups {
    /// Also notes in `tests` which state each has changed. `outside` is all that ran for no test.
    pub fn of(
        modules: &Modules<'_>,
        (log, readings): (&Log, &[Reading]),
        tests: &mut [Seen],
        outside: &Seen,
    ) -> Self {
        let mut groups = Self((0..tests.len()).collect());
        log.stretches.iter().for_each(|it| groups.join(it.tests.iter().copied()));
        groups.join_by_variables(modules, tests, outside);
        groups.join_by_replacements(modules, log, tests);
        groups.join_by_closures(log, readings);
        groups
    }

    /// Those with more than one test.
    pub fn all(mut self) -> impl Iterator<Item = Vec<usize>> {
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        (0..self.0.len()).for_each(|test| groups.entry(self.first(test)).or_default().push(test));
        groups.into_values().filter(|it| it.len() > 1)
    }

    fn join_by_variables(&mut self, modules: &Modules<'_>, tests: &mut [Seen], outside: &Seen) {
        let variables = |file: &u32| {
            let state = modules.sources.get(file).and_then(|it| it.state.as_ref());
            state.into_iter().flat_map(|it| &it.variables)
        };
        let mut values = FxHashMap::default();
        for it in outside.loaded.iter().chain(&outside.opened).flat_map(variables) {
            for name in &it.names {
                values
                    .entry(name)
                    .and_modify(|known| *known = it.value.max(*known))
                    .or_insert(it.value);
            }
        }
        let (mut users, mut changed) = (FxHashMap::<_, Vec<_>>::default(), FxHashSet::default());
        for (test, seen) in tests.iter_mut().enumerate() {
            for (file, ran) in &seen.lines {
                // What a function captures outlives the test if the function has run outside it.
                let lasts = |it: &Variable| {
                    let outside = outside.lines.get(file);
                    it.function.is_none_or(|span| {
                        outside.is_some_and(|it| it.touches(span.first, span.last))
                    })
                };
                let path = &modules.project.tree().paths()[*file as usize];
                for it in variables(file).filter(|it| meet(&it.uses, ran) && lasts(it)) {
                    let value = it.names.iter().filter_map(|name| values.get(name)).max();
                    let changes = match *value.unwrap_or(&it.value).max(&it.value) {
                        Value::Fixed => &it.assignments,
                        Value::Container => &it.exposures,
                        Value::Opaque => &it.uses,
                    };
                    let local =
                        it.function.map(|span| format!("{path}:{}:{}", span.first, it.local));
                    for key in it.names.iter().chain(&local) {
                        let key = crc32fast::hash(key.as_bytes());
                        users.entry(key).or_default().push(test);
                        if meet(changes, ran) {
                            changed.insert(key);
                            // Lines move, so that is no part of what later runs compare.
                            seen.changed_state.insert(crc32fast::hash(it.local.as_bytes()));
                        }
                    }
                }
            }
        }
        changed.iter().for_each(|key| self.join(users[key].iter().copied()));
    }

    /// A mock, a fake timer or a global may be left in place for any later test of the file.
    fn join_by_replacements(&mut self, modules: &Modules<'_>, log: &Log, tests: &mut [Seen]) {
        let replacements =
            |file: &u32| Some(&modules.sources.get(file)?.state.as_ref()?.replacements);
        let mut files = BTreeMap::<_, (bool, Vec<_>)>::new();
        for (at, (test, seen)) in log.tests.iter().zip(tests).enumerate() {
            let (is_joined, all) = files.entry(&test.file).or_insert_with(|| {
                let own = modules.index(&test.file).and_then(|file| replacements(&file));
                (own.is_none_or(|it| !it.is_empty()), Vec::new())
            });
            // Of a file that does not parse, nothing is known.
            if seen
                .lines
                .iter()
                .any(|(file, ran)| replacements(file).is_none_or(|it| meet(it, ran)))
            {
                seen.changed_state.insert(0);
                *is_joined = true;
            }
            all.push(at);
        }
        files.into_values().filter(|it| it.0).for_each(|(_, all)| self.join(all.into_iter()));
    }

    fn join_by_closures(&mut self, log: &Log, readings: &[Reading]) {
        let calls = |reading: &'_ Reading| -> Vec<(Function, bool)> {
            let scripts = reading.calls.iter();
            scripts
                .flat_map(|(id, all)| all.iter().map(|it| ((*id, it.function), it.has_begun)))
                .collect()
        };
        let calls: Vec<_> = readings.iter().map(calls).collect();
        let makers = makers(calls.iter().flatten().map(|it| it.0));
        // For each function: whether it has begun outside tests, and the tests that have begun it.
        let mut begun = FxHashMap::<Function, (bool, Vec<usize>)>::default();
        for (stretch, calls) in log.stretches.iter().zip(&calls) {
            for (function, _) in calls.iter().filter(|it| it.1) {
                let (is_outside, by) = begun.entry(*function).or_default();
                *is_outside |= stretch.tests.is_empty();
                by.extend(&stretch.tests);
            }
            for (function, has_begun) in calls {
                let maker = if *has_begun { makers.get(function) } else { Some(function) };
                let Some((is_outside, by)) = maker.and_then(|it| begun.get_mut(it)) else {
                    continue;
                };
                let is_own = by.last().is_some_and(|last| stretch.tests.contains(last));
                if !(is_own || (*is_outside && *has_begun)) {
                    self.join(by.iter().chain(&stretch.tests).copied());
                    // They are one group now, and any of them stands for it.
                    by.truncate(1);
                }
            }
        }
    }

    fn join(&mut self, mut tests: impl Iterator<Item = usize>) {
        let Some(first) = tests.next().map(|it| self.first(it)) else { return };
        for test in tests {
            let other = self.first(test);
            self.0[other] = first;
        }
    }

    fn first(&mut self, mut test: usize) -> usize {
        while self.0[test] != test {
            self.0[test] = self.0[self.0[test]];
            test = self.0[test];
        }
        test
    }
}

/// For each function that lies in another, that one.
fn makers(functions: impl Iterator<Item = Function>) -> FxHashMap<Function, Function> {
    let sorted: BTreeSet<_> =
        functions.map(|(script, (start, end))| (script, start, Reverse(end))).collect();
    let (mut makers, mut open) = (FxHashMap::default(), Vec::<Function>::new());
    for (script, start, Reverse(end)) in sorted {
        while open.pop_if(|(other, range)| *other != script || range.1 < end).is_some() {}
        makers.extend(open.last().map(|maker| ((script, (start, end)), *maker)));
        open.push((script, (start, end)));
    }
    makers
}

fn meet(some: &LineSet, others: &LineSet) -> bool {
    some.ranges().iter().any(|(first, last)| others.touches(*first, *last))
}
